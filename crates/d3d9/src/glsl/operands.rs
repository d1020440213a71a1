//! Registers as GLSL expressions.

use super::REGISTER_UNIFORMS;
use super::translator::Translator;
use crate::bytecode::{Operand, Register, RegisterType};
use crate::error::{Result, bail, ensure};

const NOT: u32 = 13;

fn swizzle(operand: &Operand) -> String {
    operand.swizzle().into_iter().map(|component| ['x', 'y', 'z', 'w'][component]).collect()
}

/// Rust prints the shortest decimal that reads back as the same float.
fn float(word: u32) -> String {
    match f32::from_bits(word) {
        number if number.is_finite() => format!("{number:?}"),
        _ => format!("uintBitsToFloat({word}u)"),
    }
}

impl Translator<'_> {
    pub fn uniform(&self, kind: RegisterType) -> &'static str {
        let [floats, ints, bools] = REGISTER_UNIFORMS[self.model.stage as usize];
        match kind {
            RegisterType::Integer => ints,
            RegisterType::Boolean => bools,
            _ => floats,
        }
    }

    /// Declares a register's global variables, if it has any.
    pub fn declaration(&self, Register { kind, number }: Register) -> String {
        match kind {
            RegisterType::Temporary => format!("vec4 r{number} = vec4(0.0);\n"),
            RegisterType::Texture => format!("vec4 coordinates{number}, t{number} = vec4(0.0);\n"),
            RegisterType::RasterizerOutput => format!("vec4 raster{number} = vec4(0.0);\n"),
            RegisterType::VertexColor => format!("vec4 oD{number} = vec4(0.0, 0.0, 0.0, 1.0);\n"),
            RegisterType::DepthOutput => "vec4 depth = vec4(0.0);\n".into(),
            _ => String::new(),
        }
    }

    /// The interpolated texture coordinates of a stage.
    pub fn coordinates(&mut self, number: usize) -> Result<String> {
        ensure!(number < 8, Damaged, "texture stage {number} is past the limit of 7");
        self.used.insert(Register { kind: RegisterType::Texture, number });
        Ok(format!("coordinates{number}"))
    }

    /// The register `offset` after an operand's, with no swizzle and no modifier.
    pub fn register(&mut self, operand: &Operand, offset: usize) -> Result<String> {
        use RegisterType::*;
        let register @ Register { kind, number } =
            Register { number: operand.register.number + offset, ..operand.register };
        let at = match operand.relative {
            None => None,
            Some((Address, component)) => Some(format!("a0[{component}] + {number}")),
            Some((LoopCounter, _)) => Some(format!("aL + {number}")),
            Some((other, _)) => {
                bail!(Damaged, "a register of type {other:?} cannot be used as an index")
            }
        };
        ensure!(
            offset == 0 || matches!(kind, Constant | Temporary) || (kind == Input && number < 16),
            Damaged,
            "a matrix cannot be stored in {register:?}"
        );
        self.used.insert(register);
        let defined = self.code.definitions.iter().find(|entry| entry.0 == register);
        Ok(match (kind, at, defined.map(|entry| entry.1)) {
            (Constant, Some(at), _) => format!("constant_at({at})"),
            (Input, Some(at), _) => format!("v[clamp({at}, 0, 15)]"),
            (Output, Some(at), _) => format!("o[clamp({at}, 0, 11)]"),
            (_, Some(_), _) => bail!(Damaged, "{register:?} cannot be indexed"),
            (Constant, _, Some(value)) => format!("vec4({})", value.map(float).join(", ")),
            (Integer, _, Some(value)) => {
                format!("ivec4({})", value.map(|word| format!("{word}u")).join(", "))
            }
            (Boolean, _, Some([word, ..])) => (word != 0).to_string(),
            (Constant | Integer | Boolean, ..) => format!("{}[{number}]", self.uniform(kind)),
            (Temporary, ..) => format!("r{number}"),
            (Input, ..) => format!("v[{number}]"),
            (Output, ..) => format!("o[{number}]"),
            (Texture, ..) if self.model.is_before_pixel_1_4() => format!("t{number}"),
            (Texture, ..) => format!("coordinates{number}"),
            (RasterizerOutput, ..) => format!("raster{number}"),
            (VertexColor, ..) => format!("oD{number}"),
            (ColorOutput, ..) => format!("colors[{number}]"),
            (DepthOutput, ..) => "depth".into(),
            (Address, ..) => "a0".into(),
            (LoopCounter, ..) => "aL".into(),
            (Predicate, ..) => "p0".into(),
            (Miscellaneous, ..) if number == 0 => "pixel_position".into(),
            (Miscellaneous, ..) => "vec4(gl_FrontFacing ? 1.0 : -1.0)".into(),
            (Sampler | Label, ..) => bail!(Damaged, "expected a value, but found {register:?}"),
        })
    }

    /// A source operand as a `vec4` expression that can take a swizzle.
    pub fn source(&mut self, operand: &Operand) -> Result<String> {
        self.source_at(operand, 0)
    }

    pub fn source_at(&mut self, operand: &Operand, offset: usize) -> Result<String> {
        let name = self.register(operand, offset)?;
        let name = match operand.register.kind {
            RegisterType::Constant if self.model.is_pixel_1() => {
                format!("clamp({name}, -1.0, 1.0)")
            }
            RegisterType::Address
            | RegisterType::LoopCounter
            | RegisterType::Integer
            | RegisterType::Boolean
            | RegisterType::Predicate => format!("vec4({name})"),
            _ => name,
        };
        let x = format!("{name}.{}", swizzle(operand));
        Ok(match operand.modifier() {
            0 => x,
            1 => format!("(-{x})"),
            2 => format!("({x} - 0.5)"),
            3 => format!("(0.5 - {x})"),
            4 => format!("(2.0 * {x} - 1.0)"),
            5 => format!("(1.0 - 2.0 * {x})"),
            6 => format!("(1.0 - {x})"),
            7 => format!("(2.0 * {x})"),
            8 => format!("(-2.0 * {x})"),
            9 => format!("({x}.z == 0.0 ? vec4(1.0) : {x} / {x}.z)"),
            10 => format!("({x}.w == 0.0 ? vec4(1.0) : {x} / {x}.w)"),
            11 => format!("abs({x})"),
            12 => format!("(-abs({x}))"),
            other => bail!(Damaged, "a numeric operand cannot have the source modifier {other}"),
        })
    }

    /// A `bvec4`, from the predicate or a boolean constant.
    pub fn predicate(&mut self, operand: &Operand) -> Result<String> {
        let Register { kind, .. } = operand.register;
        ensure!(
            matches!(kind, RegisterType::Predicate | RegisterType::Boolean),
            Damaged,
            "expected a condition, but found {:?}",
            operand.register
        );
        let value = format!("bvec4({}).{}", self.register(operand, 0)?, swizzle(operand));
        Ok(if operand.modifier() == NOT { format!("not({value})") } else { value })
    }
}

/// A `bvec4` that compares two `vec4`s.
pub(super) fn comparison(control: u8, a: &str, b: &str) -> Result<String> {
    let function = match control & 7 {
        1 => "greaterThan",
        2 => "equal",
        3 => "greaterThanEqual",
        4 => "lessThan",
        5 => "notEqual",
        6 => "lessThanEqual",
        other => bail!(Damaged, "comparison {other} is not one of 1 to 6"),
    };
    Ok(format!("{function}({a}, {b})"))
}
