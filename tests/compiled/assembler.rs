//! Assembles shaders and preshaders. Semicolons separate the instructions.

/// The opcodes from 0, and from 64. A dash marks an unused opcode.
const OPCODES: [&str; 2] = [
    "nop mov add sub mad mul rcp rsq dp3 dp4 min max slt sge exp log lit dst lrp frc m4x4 m4x3 m3x4 \
     m3x3 m3x2 call callnz loop ret endloop label dcl pow crs sgn abs nrm sincos rep endrep if ifc \
     else endif break breakc mova defb defi",
    "texcoord texkill tex texbem texbeml texreg2ar texreg2gb texm3x2pad texm3x2tex texm3x3pad \
     texm3x3tex - texm3x3spec texm3x3vspec expp logp cnd def texreg2rgb texdp3tex texm3x2depth texdp3 \
     texm3x3 texdepth cmp bem dp2add dsx dsy texldd setp texldl breakp",
];
const NO_DESTINATION: &str = "call callnz loop label rep if ifc breakc breakp";
const USAGES: &str = "position blendweight blendindices normal psize texcoord tangent binormal \
                      tessfactor positiont color fog depth sample";
const END: u32 = 0xFFFF;

fn place(list: &str, word: &str) -> Option<u32> {
    list.split_whitespace().position(|known| known == word).map(|at| at as u32)
}

/// `r12` is `r` and 12.
fn split_number(word: &str) -> (&str, u32) {
    let name = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (name, word[name.len()..].parse().unwrap_or(0))
}

fn components(letters: &str) -> impl Iterator<Item = u32> {
    letters.chars().map(|letter| "xyzw".find(letter).or("rgba".find(letter)).unwrap() as u32)
}

fn register(word: &str) -> u32 {
    let (kind, number) = match (word, split_number(word)) {
        ("oPos", _) => (4, 0),
        ("oFog", _) => (4, 1),
        ("oPts", _) => (4, 2),
        ("vFace", _) => (17, 1),
        (_, (name, number)) => {
            let kinds = "r v c t - oD o i oC oDepth s - - - b aL - vPos l p";
            let name = match name {
                "a" => "t",
                "oT" => "o",
                _ => name,
            };
            (place(kinds, name).expect(word), number)
        }
    };
    1 << 31 | (kind & 7) << 28 | (kind & 0x18) << 8 | number
}

/// Assembles an operand such as `-c4[a0.x]_abs.xy`. `modifiers` is `Some` for a destination.
fn operand(text: &str, modifiers: Option<u32>, major: u32) -> Vec<u32> {
    let (text, index) = match text.split_once('[') {
        Some((before, after)) => {
            let (inner, after) = after.split_once(']').unwrap();
            (format!("{before}{after}"), Some(operand(inner, None, major)[0]))
        }
        None => (text.to_owned(), None),
    };
    let (text, letters) = text.split_once('.').unwrap_or((&text, "xyzw"));
    let (text, suffix) = text.split_once('_').unwrap_or((text, ""));
    let name = text.trim_start_matches("1-").trim_start_matches(['-', '!']);
    let bits = modifiers.map_or_else(
        || {
            let known = ". - .bias -bias .bx2 -bx2 1- .x2 -x2 .dz .dw .abs -abs !";
            let prefix = Some(&text[..text.len() - name.len()]).filter(|prefix| !prefix.is_empty());
            let modifier = place(known, &format!("{}{suffix}", prefix.unwrap_or("."))).unwrap();
            let last = components(letters).last().unwrap();
            let swizzle = components(letters).chain([last; 4]).zip([16, 18, 20, 22]);
            swizzle.fold(modifier << 24, |bits, (component, shift)| bits | component << shift)
        },
        |modifiers| {
            components(letters).fold(modifiers, |bits, component| bits | 1 << (16 + component))
        },
    );
    let token = register(name) | bits | u32::from(index.is_some()) << 13;
    [token].into_iter().chain(index.filter(|_| major > 1)).collect()
}

fn instruction(line: &str, major: u32) -> Vec<u32> {
    let (is_co_issued, line) = (line.starts_with('+'), line.trim_start_matches('+'));
    let (predicate, line) = match line.strip_prefix('(').and_then(|rest| rest.split_once(") ")) {
        Some((predicate, line)) => (operand(predicate, None, major), line),
        None => (Vec::new(), line),
    };
    let (head, operands) = line.split_once(' ').unwrap_or((line, ""));
    let mut parts = head.split('_');
    let (name, mut control) = match parts.next().unwrap() {
        "texld" => ("tex", 0),
        "texldp" => ("tex", 1),
        "texldb" => ("tex", 2),
        "texcrd" => ("texcoord", 0),
        "phase" => return vec![0xFFFD],
        name => (name, 0),
    };
    let (mut modifiers, mut meaning) = (0, 1 << 31);
    for part in parts {
        let (usage, index) = split_number(part);
        if let Some(comparison) = place("- gt eq ge lt ne le", part) {
            control = comparison;
        } else if let Some(bit) = place("sat pp centroid", part) {
            modifiers |= 1 << (20 + bit);
        } else if let Some(shift) = place("d8 d4 d2 - x2 x4 x8", part) {
            modifiers |= (shift.wrapping_sub(3) & 15) << 24;
        } else if let Some(shape) = place("- - 2d cube volume", part) {
            meaning |= shape << 27;
        } else {
            meaning |= place(USAGES, usage).expect(part) | index << 16;
        }
    }
    let mut words: Vec<u32> = Vec::from_iter((name == "dcl").then_some(meaning));
    for (index, text) in
        operands.split(',').map(str::trim).filter(|text| !text.is_empty()).enumerate()
    {
        match (index, name) {
            (0, _) if place(NO_DESTINATION, name).is_none() => {
                words.extend(operand(text, Some(modifiers), major).iter().chain(&predicate));
            }
            (_, "def") => words.push(text.parse::<f32>().unwrap().to_bits()),
            (_, "defi" | "defb") => words.push(text.parse::<i32>().unwrap() as u32),
            _ => words.extend(operand(text, None, major)),
        }
    }
    let opcode = place(OPCODES[0], name).or(place(OPCODES[1], name).map(|at| 64 + at)).expect(name);
    let length = if major > 1 { words.len() as u32 } else { 0 };
    let flags = u32::from(!predicate.is_empty()) << 28 | u32::from(is_co_issued) << 30;
    [opcode | control << 16 | length << 24 | flags].into_iter().chain(words).collect()
}

fn lines(source: &str) -> impl Iterator<Item = &str> {
    source.split(';').map(str::trim).filter(|line| !line.is_empty())
}

pub fn comment(tag: &[u8; 4], body: &[u32]) -> Vec<u32> {
    [&[0xFFFE | (body.len() as u32 + 1) << 16, u32::from_le_bytes(*tag)], body].concat()
}

/// The first line is the model, such as `ps_2_0`. `comments` follow that.
pub fn assemble(source: &str, comments: &[u32]) -> Vec<u32> {
    let model = lines(source).next().unwrap().as_bytes();
    let [major, minor] = [model[3], model[5]].map(|digit| u32::from(digit - b'0'));
    let version = if model[0] == b'v' { 0xFFFE << 16 } else { 0xFFFF << 16 } | major << 8 | minor;
    let code = lines(source).skip(1).flat_map(|line| instruction(line, major));
    [version].into_iter().chain(comments.iter().copied()).chain(code).chain([END]).collect()
}

/// Such as `mul.s3 o4, l0, c8[r1]`, for three components with a scalar first source. The letter of an
/// operand is its table, and its number counts components: `l`iteral, `c` for an input, `o`utput,
/// `b`oolean, `i`nteger, and `r` for a temporary.
pub fn assemble_preshader(source: &str, literals: &[f64], table: &[u32]) -> Vec<u32> {
    let groups = [
        (0x100, "mov neg - rcp frc exp log rsq sin cos asin acos atan"),
        (0x200, "min max lt ge add mul atan2 - div"),
        (0x300, "cmp movc"),
        (0x500, "dot - noise"),
        (0x70E, "dotswiz"),
    ];
    let address = |word: &str| {
        let (table, offset) = split_number(word);
        [place("- l c - o b i r", table).expect(word), offset]
    };
    let mut code = vec![lines(source).count() as u32];
    for line in lines(source) {
        let (head, operands) = line.split_once(' ').unwrap();
        let (name, shape) = head.split_once('.').unwrap_or((head, "1"));
        let opcode = groups.iter().find_map(|(first, names)| Some(first + place(names, name)?));
        let mut operands: Vec<&str> = operands.split(',').map(str::trim).collect();
        operands.rotate_left(1);
        let (scalar, components) = split_number(shape);
        code.push(u32::from(scalar == "s") << 31 | opcode.expect(name) << 20 | components);
        code.push(operands.len() as u32 - 1);
        for text in operands {
            match text.trim_end_matches(']').split_once('[') {
                Some((base, index)) => {
                    code.extend([&[1][..], &address(index), &address(base)].concat())
                }
                None => code.extend([0].into_iter().chain(address(text))),
            }
        }
    }
    let literals = [&[literals.len() as u32], cna_llgl::bytemuck::cast_slice(literals)].concat();
    [&[0x4658_0200], table, &comment(b"CLIT", &literals), &comment(b"FXLC", &code), &[END]].concat()
}
