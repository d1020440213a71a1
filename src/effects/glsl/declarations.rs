//! The global declarations of one stage.
//!
//! Reflection reports only what the compiler kept, and not whether an input's location was explicit. This
//! module reads the rest from preprocessed tokens, and skips whatever it does not understand.

use std::collections::HashMap;
use std::rc::Rc;

use super::preprocess::{Preprocessed, integer};
use super::syntax::{QUALIFIERS, is_name};

/// Brackets and structs that nest deeper than this are skipped.
const MAX_DEPTH: usize = 64;

pub(super) type Tokens<'a> = &'a [&'a str];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// A built-in type, by its GLSL name.
    Basic(String),
    /// A struct or a block.
    Members(Rc<[Variable]>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    pub kind: Type,
    /// The length of each array dimension, outermost first. `None` if it could not be evaluated.
    pub lengths: Vec<Option<usize>>,
    pub qualifiers: Vec<String>,
    /// `Some(None)` is a location that could not be evaluated.
    pub location: Option<Option<usize>>,
}

impl Variable {
    pub fn is(&self, qualifier: &str) -> bool {
        self.qualifiers.iter().any(|own| own == qualifier)
    }
}

#[derive(Debug, Default)]
pub struct Declarations {
    /// A uniform block is listed under its block name, and each of its members is listed too.
    globals: Vec<Variable>,
    structs: HashMap<String, Type>,
    constants: HashMap<String, usize>,
    /// For each name used in a function, whether every use is certain to refer to a global.
    uses: HashMap<String, bool>,
    has_main: bool,
    is_whole: bool,
}

impl Declarations {
    pub fn read(source: &Preprocessed) -> Self {
        let mut this = Self { is_whole: source.fault.is_none(), ..Self::default() };
        let tokens: Vec<&str> = source.words().collect();
        for statement in statements(&tokens) {
            match statement {
                [declaration @ .., ";"] => {
                    let variables = this.declaration(declaration, 0);
                    this.globals.extend(variables);
                }
                function => this.function(function),
            }
        }
        this
    }

    /// The globals that have one of these qualifiers.
    pub fn with<'a>(&'a self, qualifiers: &'a [&str]) -> impl Iterator<Item = &'a Variable> {
        self.globals.iter().filter(|global| qualifiers.iter().any(|qualifier| global.is(qualifier)))
    }

    /// The type and the remaining array dimensions of a path such as `lights[1].color`.
    pub fn uniform(&self, path: &str) -> Option<(&Type, &[Option<usize>])> {
        let mut found: Option<(&Type, &[Option<usize>])> = None;
        for part in path.split('.') {
            let mut pieces = part.split('[');
            let name = pieces.next()?;
            let variable = match found {
                None => self.globals.iter().find(|v| v.name == name && v.is("uniform"))?,
                Some((Type::Members(members), [])) => members.iter().find(|v| v.name == name)?,
                Some(_) => return None,
            };
            let mut lengths = &variable.lengths[..];
            for piece in pieces {
                let index: usize = piece.strip_suffix(']')?.parse().ok()?;
                let (length, inner) = lengths.split_first()?;
                lengths = length.is_none_or(|length| index < length).then_some(inner)?;
            }
            found = Some((&variable.kind, lengths));
        }
        found
    }

    pub fn has_storage_block(&self, name: &str) -> bool {
        let is_block = |global: &Variable| {
            matches!(global.kind, Type::Members(_)) && global.lengths.is_empty()
        };
        self.with(&["buffer"]).any(|global| global.name == name && is_block(global))
    }

    /// The value of a constant expression, if it is simple.
    pub(super) fn constant(&self, tokens: Tokens<'_>) -> Option<usize> {
        self.number(tokens, 0)
    }

    /// Whether it is certain that the stage has no `main`.
    pub fn lacks_main(&self) -> bool {
        self.is_whole && !self.has_main
    }

    /// An input that this fragment stage definitely reads and `vertex` definitely does not declare.
    pub fn unmatched_input(&self, vertex: &Self) -> Option<&str> {
        let is_fed = |input: &Variable| {
            let mut outputs = vertex.with(&["out", "varying"]);
            outputs.any(|output| {
                output.name == input.name || output.location.is_some() && input.location.is_some()
            })
        };
        let is_read = |input: &Variable| self.uses.get(&input.name) == Some(&true);
        let mut inputs = self.with(&["in", "varying"]).filter(|_| self.is_whole && vertex.is_whole);
        let unfed = inputs.find(|&v| !v.name.starts_with("gl_") && is_read(v) && !is_fed(v));
        unfed.map(|input| input.name.as_str())
    }

    fn function(&mut self, tokens: Tokens<'_>) {
        self.has_main |= tokens.iter().take_while(|&&token| token != "(").last() == Some(&"main");
        for pair in tokens.windows(2).filter(|pair| is_name(pair[1]) && pair[0] != ".") {
            // After a type, a comma or a bracket, the name may declare a local that shadows the global.
            let may_declare =
                is_name(pair[0]) && pair[0] != "return" || [",", "]"].contains(&pair[0]);
            *self.uses.entry(pair[1].to_owned()).or_insert(true) &= !may_declare;
        }
    }

    /// Parses one declaration, without its semicolon, into variables.
    fn declaration(&mut self, mut tokens: Tokens<'_>, depth: usize) -> Vec<Variable> {
        let (mut qualifiers, mut location): (Vec<String>, _) = (Vec::new(), None);
        loop {
            tokens = match tokens {
                ["layout", rest @ ..] => {
                    for item in split(inside(group(rest)), ",") {
                        if let ["location", "=", value @ ..] = item {
                            location = Some(self.number(value, 0));
                        }
                    }
                    &rest[group(rest).len()..]
                }
                [word, rest @ ..] if QUALIFIERS.contains(word) => {
                    qualifiers.push((*word).to_owned());
                    rest
                }
                _ => break,
            };
        }
        let variable = |name: &str, kind: &Type, lengths: Vec<Option<usize>>| Variable {
            name: name.to_owned(),
            kind: kind.clone(),
            lengths,
            qualifiers: qualifiers.clone(),
            location,
        };
        let (kind, rest) = match tokens {
            _ if depth > MAX_DEPTH => return Vec::new(),
            ["struct", "{", ..] => {
                (Type::Members(self.members(&tokens[1..], depth)), past(&tokens[1..]))
            }
            ["struct", name, body @ ..] => {
                let kind = Type::Members(self.members(body, depth));
                self.structs.insert((*name).to_owned(), kind.clone());
                (kind, past(body))
            }
            [block, body @ ..] if body.first() == Some(&"{") => {
                let members = self.members(body, depth);
                let whole = variable(block, &Type::Members(members.clone()), Vec::new());
                let each = members.iter().map(|m| variable(&m.name, &m.kind, m.lengths.clone()));
                // Interface blocks are skipped, because only the linker can match them.
                return match whole.is("uniform") {
                    true => each.chain([whole]).collect(),
                    false => Vec::from_iter(whole.is("buffer").then_some(whole)),
                };
            }
            [name, rest @ ..] if *name != "precision" => (
                self.structs.get(*name).cloned().unwrap_or_else(|| Type::Basic(plain_name(name))),
                rest,
            ),
            _ => return Vec::new(),
        };
        let (type_lengths, rest) = self.lengths(rest);
        let mut variables: Vec<Variable> = Vec::new();
        for declarator in split(rest, ",") {
            let [name, rest @ ..] = declarator else { continue };
            let (mut lengths, rest) = self.lengths(rest);
            lengths.extend(&type_lengths);
            match rest {
                ["=", value @ ..] if lengths.first() == Some(&None) => {
                    lengths[0] = count_elements(value)
                }
                ["=", value @ ..] if qualifiers.iter().any(|qualifier| qualifier == "const") => {
                    let number = self.number(value, 0);
                    self.constants.extend(number.map(|number| ((*name).to_owned(), number)));
                }
                [] | ["=", ..] => {}
                // A function prototype.
                _ => continue,
            }
            variables.push(variable(name, &kind, lengths));
        }
        variables
    }

    /// Parses a member list. `tokens` starts at the opening brace.
    fn members(&mut self, tokens: Tokens<'_>, depth: usize) -> Rc<[Variable]> {
        let declarations = split(inside(group(tokens)), ";").into_iter();
        declarations.flat_map(|member| self.declaration(member, depth + 1)).collect()
    }

    /// Parses leading array dimensions, and returns them with the remaining tokens.
    fn lengths<'a>(&self, mut tokens: Tokens<'a>) -> (Vec<Option<usize>>, Tokens<'a>) {
        let mut lengths: Vec<Option<usize>> = Vec::new();
        while tokens.first() == Some(&"[") {
            lengths.push(self.number(inside(group(tokens)), 0));
            tokens = past(tokens);
        }
        (lengths, tokens)
    }

    /// Evaluates sums, differences and products of integer literals and constants.
    fn number(&self, tokens: Tokens<'_>, depth: usize) -> Option<usize> {
        let fold = |operator: &str, apply: fn(usize, usize) -> Option<usize>| {
            let parts = Some(split(tokens, operator)).filter(|parts| parts.len() > 1)?;
            let values = parts.into_iter().map(|part| self.number(part, depth + 1));
            values.reduce(|a, b| apply(a?, b?))
        };
        match tokens {
            _ if depth > MAX_DEPTH => None,
            [word] => self.constants.get(*word).copied().or_else(|| integer(word)?.try_into().ok()),
            ["(", ..] if past(tokens).is_empty() => self.number(inside(tokens), depth + 1),
            _ => fold("+", usize::checked_add)
                .or_else(|| fold("-", usize::checked_sub))
                .or_else(|| fold("*", usize::checked_mul))?,
        }
    }
}

/// Normalises a square matrix name, such as `mat3x3` to `mat3`.
fn plain_name(name: &str) -> String {
    let is_square = ["mat2x2", "mat3x3", "mat4x4"].contains(&name);
    (if is_square { &name[..4] } else { name }).to_owned()
}

/// The number of elements in an initialiser list or an array constructor.
fn count_elements(mut value: Tokens<'_>) -> Option<usize> {
    while !past(value).is_empty() {
        value = past(value);
    }
    let elements = split(inside(value), ",").into_iter().filter(|element| !element.is_empty());
    Some(elements.count()).filter(|&count| count > 0)
}

/// Splits a stage into its global statements and functions.
pub(super) fn statements<'a>(mut tokens: Tokens<'a>) -> impl Iterator<Item = Tokens<'a>> {
    std::iter::from_fn(move || {
        let mut end = 0;
        while let Some(&token) = tokens.get(end) {
            let is_body = token == "{" && end > 0 && tokens[end - 1] == ")";
            end += group(&tokens[end..]).len();
            if token == ";" || is_body {
                break;
            }
        }
        tokens.split_off(..end).filter(|statement| !statement.is_empty())
    })
}

/// The first token, or the whole bracketed group if that token is an opening bracket.
pub(super) fn group<'a>(tokens: Tokens<'a>) -> Tokens<'a> {
    let mut depth: usize = 0;
    let closes = |token: &&str| {
        match *token {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0
    };
    &tokens[..tokens.iter().position(closes).map_or(tokens.len(), |last| last + 1)]
}

fn past<'a>(tokens: Tokens<'a>) -> Tokens<'a> {
    &tokens[group(tokens).len()..]
}

/// A group without its brackets.
pub(super) fn inside<'a>(group: Tokens<'a>) -> Tokens<'a> {
    if let [_, inner @ .., _] = group { inner } else { &[] }
}

/// Splits at each `separator` that is outside all brackets.
pub(super) fn split<'a>(tokens: Tokens<'a>, separator: &str) -> Vec<Tokens<'a>> {
    let (mut parts, mut start, mut at): (Vec<Tokens<'a>>, usize, usize) = (Vec::new(), 0, 0);
    while at < tokens.len() {
        if tokens[at] == separator {
            parts.push(&tokens[start..at]);
            start = at + 1;
        }
        at += group(&tokens[at..]).len();
    }
    parts.push(&tokens[start..]);
    parts
}

#[cfg(test)]
mod tests {
    use super::super::preprocess::preprocess;
    use super::*;

    fn read(source: &str) -> Declarations {
        Declarations::read(&preprocess(source, &|_| 0, &mut |_, _| false))
    }

    #[test]
    fn lengths_come_from_macros_constants_and_initialisers() {
        let declared = read(
            "#define N 3
            const uint M = 2u * (N + 1) - 1;
            uniform float a[N], b[M][2], c[] = float[](1, max(2, 3)), d[010];
            uniform vec2[4] e = { vec2(1), vec2(2), vec2(3), vec2(4), };",
        );
        let lengths =
            ["a", "b", "b[6]", "c", "d", "e"].map(|path| declared.uniform(path).unwrap().1);
        let expected: [&[_]; 6] =
            [&[Some(3)], &[Some(7), Some(2)], &[Some(2)], &[Some(2)], &[Some(8)], &[Some(4)]];
        assert_eq!(lengths, expected);
        assert_eq!(["b[7]", "a.x", "M", "float", "a[", ""].map(|p| declared.uniform(p)), [None; 6]);
    }

    /// A driver may remove an unused block, and setting it must not be an error.
    #[test]
    fn a_storage_block_is_found_by_its_own_name() {
        let declared =
            read("struct S { int n; }; buffer Items { S first; } items; uniform U { int m; };");
        let found = ["Items", "items", "first", "U"].map(|name| declared.has_storage_block(name));
        assert_eq!(found, [true, false, false, false]);
    }

    /// Mesa's linker rejects these, but NVIDIA's does not.
    #[test]
    fn a_missing_main_and_an_input_that_nothing_feeds_are_found() {
        assert!(read("void other() {} void main();").lacks_main());
        assert!(!read("void main(void) {}").lacks_main());
        let vertex = read("out vec2 uv; layout(location = 3) out vec4 color; void main() {}");
        let unfed = |source: &str| read(source).unmatched_input(&vertex).map(str::to_owned);
        assert_eq!(unfed("in vec4 tint; void main() { c = vec4(tint); }").unwrap(), "tint");
        for fine in [
            "in vec2 uv; layout(location = 3) in vec4 tint; void main() { c = tint * uv.x; }",
            "in vec4 tint; void main() { c = lamp.tint; }",
            "in vec4 tint; void main() { vec4 tint = vec4(1); c = tint; }",
        ] {
            assert_eq!(unfed(fine), None, "{fine}");
        }
    }

    #[test]
    fn any_jumble_of_tokens_is_read_without_a_panic() {
        let words: Vec<&str> =
            "struct layout location uniform const S a 1 = ( ) [ ] { } ; , + *".split(' ').collect();
        let mut random = fastrand::Rng::with_seed(9);
        let found = (0..5000).filter(|_| {
            let tokens =
                (0..random.usize(..12)).map(|_| words[random.usize(..words.len())].to_owned());
            let tokens = tokens.chain([";".to_owned()]).collect();
            !Declarations::read(&Preprocessed { tokens, ..Preprocessed::default() })
                .globals
                .is_empty()
        });
        assert!(found.count() > 0);
    }
}
