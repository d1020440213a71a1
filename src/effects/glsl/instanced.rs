//! Converts plain uniforms into per-instance values.
//!
//! `uniform vec2 wind;` becomes `vec2 wind = vec2(cna_Value(4), cna_Value(5));`, and the library's shader code
//! defines `cna_Value`. The rest of the user's source is unchanged.

use std::fmt::Write;

use super::Glsl;
use super::declarations::{Tokens, group, split, statements};
use crate::descriptor::UniformType;
use crate::error::Result;
use crate::graphics::GraphicsDevice;

/// The maximum number of floats per instance. Uniforms that do not fit stay uniforms.
const MAX_FLOATS: usize = 64;
const PRECISIONS: [&str; 3] = ["lowp", "mediump", "highp"];
/// The types that a `UniformValue` can have.
const KINDS: [UniformType; 16] = {
    use UniformType::*;
    [
        Float1, Float2, Float3, Float4, Int1, Int2, Int3, Int4, UInt1, UInt2, UInt3, UInt4, Bool1,
        Float2x2, Float3x3, Float4x4,
    ]
};

#[derive(Debug)]
struct Value {
    name: String,
    kind: UniformType,
    /// The index of the first float. With an initialiser, the float before it is 1 once the value has been set.
    start: usize,
    has_initializer: bool,
}

/// Which uniforms are stored per instance, and the offset of each among the instance's floats.
#[derive(Debug, Default)]
pub(crate) struct InstanceLayout {
    values: Vec<Value>,
    float_count: usize,
}

/// A global statement that declares uniforms of a scalar, vector or matrix type.
struct Statement<'a> {
    kind: UniformType,
    declarators: Vec<Tokens<'a>>,
}

impl<'a> Statement<'a> {
    fn read(mut tokens: Tokens<'a>) -> Option<Self> {
        let (mut is_uniform, mut has_layout) = (false, false);
        let (type_name, rest) = loop {
            tokens = match tokens {
                ["layout", rest @ ..] => {
                    has_layout = true;
                    &rest[group(rest).len()..]
                }
                ["uniform", rest @ ..] => {
                    is_uniform = true;
                    rest
                }
                [word, rest @ ..] if PRECISIONS.contains(word) => rest,
                [name, rest @ .., ";"] if rest.first() != Some(&"[") => break (*name, rest),
                _ => return None,
            };
        };
        let kind = KINDS.into_iter().find(|kind| kind.glsl_name() == type_name)?;
        let declarators = split(rest, ",");
        // A declaration with a layout qualifier cannot be split into several statements.
        (is_uniform && (!has_layout || declarators.len() == 1))
            .then_some(Self { kind, declarators })
    }
}

/// The name and initialiser of a declarator, unless it is an array or a `cna_` uniform.
fn single<'a>(declarator: Tokens<'a>) -> Option<(&'a str, Tokens<'a>)> {
    match declarator {
        [name, ..] if name.starts_with("cna_") => None,
        [name] => Some((name, &[])),
        [name, "=", value @ ..] if value.first() != Some(&"{") => Some((name, value)),
        _ => None,
    }
}

fn declares_sampler_array(statement: Tokens<'_>) -> bool {
    ["uniform", "["].iter().all(|word| statement.contains(word))
        && statement.iter().any(|word| word.starts_with("sampler"))
}

/// A float texture can store a 32-bit integer exactly only as two 16-bit halves.
fn is_integer(kind: UniformType) -> bool {
    kind.glsl_name().starts_with(['i', 'u'])
}

fn float_count(kind: UniformType) -> usize {
    kind.size_bytes() / 4 * (1 + usize::from(is_integer(kind)))
}

impl InstanceLayout {
    pub fn new(device: &mut GraphicsDevice, stages: &[Glsl; 2]) -> Result<Self> {
        let mut found: Vec<Value> = Vec::new();
        // An initialiser in one stage also applies to the other, which only a real uniform can do.
        let mut shared: Vec<String> = Vec::new();
        for stage in stages {
            let tokens: Vec<&str> = stage.expanded(device)?.words().collect();
            // A sampler array's index must be dynamically uniform, and may come from any value.
            if statements(&tokens).any(declares_sampler_array) {
                return Ok(Self::default());
            }
            for Statement { kind, declarators } in statements(&tokens).filter_map(Statement::read) {
                for (name, value) in declarators.into_iter().filter_map(single) {
                    let (name, has_initializer) = (name.to_owned(), !value.is_empty());
                    match found.iter().find(|known| known.name == name) {
                        Some(known) if known.has_initializer != has_initializer => {
                            shared.push(name)
                        }
                        Some(_) => {}
                        None => found.push(Value { name, kind, start: 0, has_initializer }),
                    }
                }
            }
        }
        let mut layout = Self::default();
        for value in found.into_iter().filter(|value| !shared.contains(&value.name)) {
            let start = layout.float_count + usize::from(value.has_initializer);
            if start + float_count(value.kind) <= MAX_FLOATS {
                layout.float_count = start + float_count(value.kind);
                layout.values.push(Value { start, ..value });
            }
        }
        Ok(layout)
    }

    pub fn float_count(&self) -> usize {
        self.float_count
    }

    /// The index and type of a per-instance value.
    #[inline]
    pub fn find(&self, name: &str) -> Option<(usize, UniformType)> {
        let place = self.values.iter().position(|value| value.name == name)?;
        Some((place, self.values[place].kind))
    }

    /// `words` contains one value of the type that [`find`](Self::find) returned.
    pub fn write(&self, place: usize, words: &[u32], floats: &mut [f32]) {
        let Value { kind, start, has_initializer, .. } = self.values[place];
        if has_initializer {
            floats[start - 1] = 1.0;
        }
        for (index, &word) in words.iter().enumerate() {
            match kind {
                UniformType::Bool1 => floats[start + index] = word as f32,
                _ if is_integer(kind) => floats[start + 2 * index..][..2]
                    .copy_from_slice(&[(word >> 16) as f32, (word & 0xFFFF) as f32]),
                _ => floats[start + index] = f32::from_bits(word),
            }
        }
    }

    /// Rewrites a stage to read its per-instance values through `cna_Value`.
    pub fn rewrite(&self, device: &mut GraphicsDevice, stage: Glsl) -> Result<Glsl> {
        if self.values.is_empty() {
            return Ok(stage);
        }
        let expanded = stage.expanded(device)?;
        let (tokens, mut text): (Vec<&str>, _) =
            (expanded.words().collect(), expanded.head.clone());
        for whole in statements(&tokens) {
            let own = |declarator: Tokens<'_>, kind: UniformType| {
                let (name, initializer) = single(declarator)?;
                let (place, _) = self.find(name).filter(|found| found.1 == kind)?;
                Some(self.values[place].declaration(&initializer.join(" ")))
            };
            let Some(Statement { kind, declarators }) = Statement::read(whole)
                .filter(|read| read.declarators.iter().any(|one| own(one, read.kind).is_some()))
            else {
                let _ = writeln!(text, "{}", whole.join(" "));
                continue;
            };
            text.extend(declarators.into_iter().map(|declarator| {
                own(declarator, kind).unwrap_or_else(|| {
                    format!("uniform {} {};\n", kind.glsl_name(), declarator.join(" "))
                })
            }));
        }
        Glsl::new(stage.stage, &text, None, &[])
    }
}

impl Value {
    fn declaration(&self, initializer: &str) -> String {
        let Self { name, kind, start, has_initializer } = self;
        let component = |index: usize| match is_integer(*kind) {
            true => {
                let high = start + 2 * index;
                format!("uint(cna_Value({high})) << 16 | uint(cna_Value({}))", high + 1)
            }
            false => format!("cna_Value({})", start + index),
        };
        let components: Vec<String> = (0..kind.size_bytes() / 4).map(component).collect();
        let kind = kind.glsl_name();
        let mut value = format!("{kind}({})", components.join(", "));
        if *has_initializer && !initializer.is_empty() {
            value = format!("cna_Value({}) != 0.0 ? {value} : {kind}({initializer})", start - 1);
        }
        format!("{kind} {name} = {value};\n")
    }
}
