//! Converts MGFX's GLSL 1.10 into a [`Body`].
//!
//! MonoGame's compiler writes one declaration per line. Inputs and outputs become plain global variables, and
//! uniforms are declared by the linker. In all other lines, the declared names and the names that GLSL 4.50 has
//! removed are replaced.

use std::collections::HashMap;

use super::REBUILD;
use crate::error::{Result, bail, ensure, error};
use crate::glsl::{Body, Port, REGISTER_UNIFORMS, Varying, sampler_uniform};
use crate::semantic::{Semantic, Usage};
use crate::shader::{RegisterSet, SamplerType, Stage};

const MAX_BYTES: usize = 1 << 20;
const MAX_REGISTERS: usize = 1024;
const MAX_VARYINGS: usize = 256;
/// MonoGame's remapping of depth to OpenGL's −w to w, which is removed because clip space here is 0 to w.
const DEPTH_FIXUP: &str = "gl_Position.z = gl_Position.z * 2.0 - gl_Position.w;";
/// MGFX rounds constants to six decimals. These ones do the range reduction for a sine, whose error a shader's
/// hash function multiplies by thousands, so their precision is restored.
const ROUNDED_CONSTANTS: [(&str, &str); 3] =
    [("0.159155", "0.15915494"), ("6.283185", "6.2831855"), ("-3.141593", "-3.1415927")];
/// Keywords that could affect the program outside the body.
const REFUSED_WORDS: [&str; 7] =
    ["uniform", "attribute", "varying", "layout", "buffer", "include", "version"];

pub(super) struct Interface {
    pub body: Body,
    pub inputs: Vec<Semantic>,
    pub register_counts: [usize; 3],
    /// Each declared sampler's index in the list, and its texture type.
    pub shapes: Vec<(usize, SamplerType)>,
}

/// The register set for a uniform array of this name.
pub(super) fn register_set(name: &str, stage: Stage) -> Option<RegisterSet> {
    match name.strip_prefix(["vs_uniforms_", "ps_uniforms_"][stage as usize])? {
        "vec4" => Some(RegisterSet::Float),
        "ivec4" => Some(RegisterSet::Int),
        "bool" => Some(RegisterSet::Bool),
        _ => None,
    }
}

fn is_word_part(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn varying(name: &str, others: &mut Vec<String>) -> Result<Varying> {
    let set = name.strip_prefix("vTexCoord").and_then(|set| set.parse().ok());
    Ok(Varying::Semantic(match (name, set) {
        ("vFrontColor", _) => Semantic::new(Usage::Color, 0),
        ("vFrontSecondaryColor", _) => Semantic::new(Usage::Color, 1),
        (_, Some(set @ ..16)) => Semantic::new(Usage::TextureCoordinate, set),
        _ => {
            let known = others.iter().position(|other| other == name);
            others.extend(known.is_none().then(|| name.to_owned()));
            ensure!(
                others.len() <= MAX_VARYINGS,
                Limit,
                "the varyings exceed the limit of {MAX_VARYINGS}"
            );
            return Ok(Varying::Other(known.unwrap_or(others.len() - 1)));
        }
    }))
}

/// The GLSL 4.50 replacement for a GLSL 1.10 name.
fn modern_name(word: &str) -> Option<&'static str> {
    let shapes = ["texture2D", "texture3D", "textureCube"];
    if let Some(rest) = shapes.into_iter().find_map(|shape| word.strip_prefix(shape)) {
        return match rest.trim_end_matches("ARB").trim_end_matches("EXT") {
            "" => Some("texture"),
            "Lod" => Some("textureLod"),
            "Proj" => Some("textureProj"),
            "Grad" => Some("textureGrad"),
            _ => None,
        };
    }
    Some(match word {
        "main" => "own_main",
        "gl_FragColor" => "colors[0]",
        "gl_FragData" => "colors",
        "gl_FragCoord" => "pixel_position",
        "dFdy" => "DOWNWARD_DERIVATIVE",
        _ => return None,
    })
}

struct Adapter<'a> {
    stage: Stage,
    attributes: &'a [(String, Semantic)],
    slots: &'a [(&'a str, usize)],
    other_varyings: &'a mut Vec<String>,
    /// What each declared name is replaced with.
    names: HashMap<&'a str, String>,
    interface: Interface,
}

/// `slots` has each sampler's name and slot. `other_varyings` is shared by an effect's shaders.
pub(super) fn adapt(
    bytes: &[u8],
    stage: Stage,
    attributes: &[(String, Semantic)],
    slots: &[(&str, usize)],
    other_varyings: &mut Vec<String>,
) -> Result<Interface> {
    let length = bytes.len();
    ensure!(length <= MAX_BYTES, Limit, "GLSL of {length} bytes is over the limit of {MAX_BYTES}");
    let is_plain =
        |byte: &u8| matches!(byte, b'\t' | b'\n' | b'\r' | b' '..=b'~') && *byte != b'\\';
    let text = str::from_utf8(bytes).ok().filter(|_| bytes.iter().all(is_plain));
    let Some(text) = text.filter(|text| !text.contains("##")) else {
        bail!(Damaged, "a shader's GLSL is not plain text");
    };
    let (body, inputs, register_counts, shapes) = Default::default();
    let interface = Interface { body, inputs, register_counts, shapes };
    let mut adapter =
        Adapter { stage, attributes, slots, other_varyings, names: HashMap::new(), interface };
    adapter.interface.body.text += "#define DOWNWARD_DERIVATIVE(x) (dFdy(x) * rows.x)\n";
    let (mut code, mut keeps_depth) = (Vec::new(), stage == Stage::Pixel);
    for line in text.lines().map(|line| line.split("//").next().unwrap_or_default().trim()) {
        let words = line.split(|letter| !is_word_part(letter));
        let words: Vec<&str> =
            words.filter(|word| !matches!(*word, "" | "highp" | "mediump" | "lowp")).collect();
        match words[..] {
            _ if line == DEPTH_FIXUP => keeps_depth = true,
            ["precision" | "extension", ..] => {}
            ["uniform" | "attribute" | "varying", ..] => adapter.declare(line, &words)?,
            _ if words.iter().any(|word| REFUSED_WORDS.contains(word)) => {
                return Err(unknown_glsl(line));
            }
            _ => code.push(line),
        }
    }
    code.into_iter().for_each(|line| adapter.add_line(&with_exact_constants(line)));
    let mut interface = adapter.interface;
    let restore = "gl_Position.z = (gl_Position.z + gl_Position.w) * 0.5;";
    let after = if keeps_depth { "" } else { restore };
    interface.body.text += &format!("void run() {{ own_main(); {after} }}\n");
    Ok(interface)
}

fn with_exact_constants(line: &str) -> String {
    let pieces = line.split_inclusive(['(', ',', ' ', ')']).flat_map(|piece| {
        let number = piece.trim_end_matches([',', ')']);
        let known = ROUNDED_CONSTANTS.iter().find(|entry| entry.0 == number);
        [known.map_or(number, |entry| entry.1), &piece[number.len()..]]
    });
    pieces.collect()
}

fn unknown_glsl(line: &str) -> crate::Error {
    let start: String = line.chars().take(80).collect();
    error!(
        Unsupported,
        "the MGFX has GLSL that no release of MonoGame writes ({start:?}); {REBUILD}"
    )
}

impl<'a> Adapter<'a> {
    fn declare(&mut self, line: &str, words: &[&'a str]) -> Result<()> {
        let Interface { body, inputs, register_counts, shapes } = &mut self.interface;
        let variable = format!("port{}", self.names.len());
        let (name, replacement) = match *words {
            // MonoGame uses it to flip the image in a render target, and for a half-pixel offset.
            ["uniform", "vec4", name @ "posFixup"] => (name, "vec4(1.0, 1.0, 0.0, 0.0)".into()),
            ["uniform", _, name, count] => {
                let set =
                    register_set(name, self.stage).ok_or_else(|| unknown_glsl(line))? as usize;
                let count = count.parse().ok().filter(|count| (1..=MAX_REGISTERS).contains(count));
                register_counts[set] = count.ok_or_else(|| unknown_glsl(line))?;
                (name, REGISTER_UNIFORMS[self.stage as usize][set].into())
            }
            ["uniform", kind, name] => {
                let shape = match kind {
                    "sampler2D" => SamplerType::Texture2D,
                    "samplerCube" => SamplerType::Cube,
                    "sampler3D" => SamplerType::Volume,
                    _ => return Err(unknown_glsl(line)),
                };
                let place = self.slots.iter().position(|slot| slot.0 == name);
                let place = place.ok_or_else(|| unknown_glsl(line))?;
                shapes.push((place, shape));
                (name, sampler_uniform(self.slots[place].1))
            }
            ["attribute", "vec4", name] if self.stage == Stage::Vertex => {
                let found = self.attributes.iter().find(|attribute| attribute.0 == name);
                let &(_, semantic) = found.ok_or_else(|| unknown_glsl(line))?;
                if !inputs.contains(&semantic) {
                    inputs.push(semantic);
                }
                ensure!(inputs.len() <= 16, Limit, "a shader has more inputs than the limit of 16");
                body.inputs.push(Port::whole(semantic, &variable));
                body.text += &format!("vec4 {variable};\n");
                (name, variable)
            }
            ["varying", kind @ ("float" | "vec2" | "vec3" | "vec4"), name] => {
                let count = kind.strip_prefix("vec").and_then(|count| count.parse().ok());
                let part = &"xyzw"[..count.unwrap_or(1)];
                let varying = varying(name, self.other_varyings)?;
                let port =
                    Port { varying, variable: variable.clone(), mask: 15, is_centroid: false };
                if self.stage == Stage::Vertex { &mut body.outputs } else { &mut body.inputs }
                    .push(port);
                body.text += &format!("vec4 {variable} = vec4(0.0, 0.0, 0.0, 1.0);\n");
                (name, format!("{variable}.{part}"))
            }
            _ => return Err(unknown_glsl(line)),
        };
        let earlier = self.names.insert(name, replacement);
        ensure!(earlier.is_none(), Damaged, "a shader's GLSL declares {name:?} twice");
        Ok(())
    }

    fn add_line(&mut self, line: &str) {
        let (body, mut rest) = (&mut self.interface.body, line);
        while let Some(start) = rest.find(is_word_part) {
            let (before, from) = rest.split_at(start);
            let word;
            (word, rest) = from.split_at(from.find(|c| !is_word_part(c)).unwrap_or(from.len()));
            match (word, rest.as_bytes()) {
                ("gl_FragColor", _) => body.color_mask |= 1,
                ("gl_FragData", &[b'[', index @ b'0'..=b'3', ..]) => {
                    body.color_mask |= 1 << (index - b'0');
                }
                ("gl_PointSize", _) => body.writes_point_size = true,
                _ => {}
            }
            let replacement = self.names.get(word).map(String::as_str).or(modern_name(word));
            body.text.extend([before, replacement.unwrap_or(word)]);
        }
        body.text.extend([rest, "\n"]);
    }
}
