//! Translates the arithmetic instructions.

use super::operands::comparison;
use super::translator::Translator;
use crate::bytecode::{Instruction, Opcode, Operand, RegisterType};
use crate::error::Result;
use crate::shader::Stage;

impl Translator<'_> {
    /// Returns the arguments of the `vec4(…)` that is the result, or `None` for a non-arithmetic instruction. A
    /// scalar source is read from w, since it is either replicated or unswizzled.
    pub fn arithmetic(
        &mut self,
        instruction: &Instruction,
        destination: &Operand,
    ) -> Result<Option<String>> {
        use Opcode::*;
        let (opcode, sources) = (instruction.opcode, &instruction.sources);
        if sources.iter().any(|source| source.register.kind == RegisterType::Sampler) {
            return Ok(None);
        }
        let mut values: [String; 3] = Default::default();
        for (value, source) in values.iter_mut().zip(sources) {
            *value = self.source(source)?;
        }
        let [a, b, c] = values;
        if let Some((columns, rows)) = opcode.matrix_shape() {
            let (part, mut products) = (&"xyzw"[..columns], vec![String::from("0.0"); 4]);
            for (row, product) in products[..rows].iter_mut().enumerate() {
                *product = format!("dot({a}.{part}, {}.{part})", self.source_at(&sources[1], row)?);
            }
            return Ok(Some(products.join(", ")));
        }
        let is_pixel = self.model.stage == Stage::Pixel;
        Ok(Some(match opcode {
            Mov => a,
            MovA => format!("sign({a}) * floor(abs({a}) + 0.5)"),
            Add => format!("{a} + {b}"),
            Sub => format!("{a} - {b}"),
            Mul => format!("{a} * {b}"),
            Mad => format!("{a} * {b} + {c}"),
            Lrp => format!("{a} * ({b} - {c}) + {c}"),
            Min => format!("min({a}, {b})"),
            Max => format!("max({a}, {b})"),
            Abs => format!("abs({a})"),
            Sgn => format!("sign({a})"),
            Frc => format!("fract({a})"),
            Slt => format!("lessThan({a}, {b})"),
            Sge => format!("greaterThanEqual({a}, {b})"),
            SetP => comparison(instruction.control, &a, &b)?,
            Cmp => format!("mix({c}, {b}, greaterThanEqual({a}, vec4(0.0)))"),
            Cnd => format!("mix({c}, {b}, greaterThan({a}, vec4(0.5)))"),
            Rcp => format!("rcp({a}.w)"),
            Rsq => format!("rsq({a}.w)"),
            ExpP if self.model.major == 1 => {
                format!("exp2(floor({a}.w)), fract({a}.w), exp2({a}.w), 1.0")
            }
            Exp | ExpP => format!("exp2({a}.w)"),
            Log | LogP => format!("logarithm({a}.w)"),
            Pow => format!("power({a}.w, {b}.w)"),
            SinCos => format!("cos({a}.w), sin({a}.w), 0.0, 0.0"),
            Dp2Add => format!("dot({a}.xy, {b}.xy) + {c}.w"),
            Dp3 => format!("dot({a}.xyz, {b}.xyz)"),
            Dp4 => format!("dot({a}, {b})"),
            Crs => format!("cross({a}.xyz, {b}.xyz), 0.0"),
            Nrm => format!("{a} * rsq(dot({a}.xyz, {a}.xyz))"),
            Lit => format!("lit({a})"),
            Dst => format!("1.0, {a}.y * {b}.y, {a}.z, {b}.w"),
            Dsx if is_pixel => format!("dFdx({a})"),
            Dsy if is_pixel => format!("dFdy({a}) * rows.x"),
            Bem if self.model.is_pixel_1() => self.bumped(destination, &a, &b),
            _ => return Ok(None),
        }))
    }
}
