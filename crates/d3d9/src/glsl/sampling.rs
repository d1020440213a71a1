//! The texture instructions.

use super::translator::Translator;
use super::{MISSING_CHANNELS_UNIFORM, sampler_uniform};
use crate::bytecode::{Instruction, Opcode, Operand, Register, RegisterType, bump_register};
use crate::error::{Result, bail, ensure};
use crate::shader::{FIRST_VERTEX_SLOT, SamplerType, Stage};

/// The control bits of `texldp` and `texldb`.
const PROJECT: u8 = 1;
const BIAS: u8 = 2;

/// How a sample's mip level is chosen.
enum Level<'a> {
    Implicit,
    /// The coordinate's w is a bias.
    Biased,
    /// The coordinate's w is the level.
    Given,
    Gradients(&'a str, &'a str),
}

impl Translator<'_> {
    /// Returns the arguments of the `vec4(…)` that is the result, or `None` if the destination is not written.
    pub fn sampling(&mut self, instruction: &Instruction, to: &Operand) -> Result<Option<String>> {
        let (opcode, model) = (instruction.opcode, self.model);
        let is_pixel = model.stage == Stage::Pixel;
        match (opcode, &instruction.sources[..]) {
            (Opcode::TexKill, _) if is_pixel => self.kill(instruction, to).map(|()| None),
            _ if model.is_pixel_1() => self.sampling_in_model_1(instruction, to),
            (Opcode::Tex, [at, sampler]) if is_pixel => {
                let at = self.source(at)?;
                match instruction.control {
                    PROJECT => self.load(sampler, &format!("({at} / {at}.w)"), Level::Implicit),
                    BIAS => self.load(sampler, &at, Level::Biased),
                    _ => self.load(sampler, &at, Level::Implicit),
                }
            }
            (Opcode::TexLdl, [at, sampler]) => {
                self.source(at).and_then(|at| self.load(sampler, &at, Level::Given))
            }
            (Opcode::TexLdd, [at, sampler, across, down]) => {
                let (at, across, down) =
                    (self.source(at)?, self.source(across)?, self.source(down)?);
                self.load(sampler, &at, Level::Gradients(&across, &down))
            }
            _ => bail!(Damaged, "{model} has no instruction {opcode:?} with such operands"),
        }
    }

    fn kill(&mut self, instruction: &Instruction, operand: &Operand) -> Result<()> {
        let tested = match operand.register {
            Register { kind: RegisterType::Texture, number } => self.coordinates(number)?,
            _ => self.register(operand, 0)?,
        };
        let mask = if self.model.major == 1 { 7 } else { operand.mask() };
        let bits = [0, 1, 2, 3].map(|component| (mask >> component & 1).to_string()).join(", ");
        let mut counted = format!("vec4({bits})");
        if let Some(predicate) = &instruction.predicate {
            counted = format!("{counted} * vec4({})", self.predicate(predicate)?);
        }
        let below = format!("vec4(lessThan(vec4({tested}), vec4(0.0)))");
        self.line(&format!("if (dot({below}, {counted}) > 0.0) killed = true;"));
        Ok(())
    }

    /// Samples through a sampler operand, which may have a swizzle.
    fn load(&self, sampler: &Operand, at: &str, level: Level<'_>) -> Result<Option<String>> {
        let Register { kind, number } = sampler.register;
        ensure!(kind == RegisterType::Sampler, Damaged, "expected a sampler, but found {kind:?}");
        let first = if self.model.stage == Stage::Vertex { FIRST_VERTEX_SLOT } else { 0 };
        let swizzle: String = sampler.swizzle().map(|at| &"xyzw"[at..=at]).concat();
        Ok(Some(format!("{}.{swizzle}", self.sample(first + number, at, level)?)))
    }

    /// `at` is a `vec4`.
    fn sample(&self, slot: usize, at: &str, level: Level<'_>) -> Result<String> {
        let Some(sampler) = self.samplers.iter().find(|sampler| sampler.slot == slot) else {
            bail!(Damaged, "{} reads texture slot {slot}, which it does not declare", self.model);
        };
        let part = if sampler.shape == Some(SamplerType::Texture2D) { "xy" } else { "xyz" };
        let start = format!("{}, {at}.{part}", sampler_uniform(slot));
        let call = match level {
            Level::Implicit => format!("texture({start})"),
            Level::Biased => format!("texture({start}, {at}.w)"),
            Level::Given => format!("textureLod({start}, {at}.w)"),
            Level::Gradients(x, y) => format!("textureGrad({start}, {x}.{part}, {y}.{part})"),
        };
        Ok(format!("({call} + {MISSING_CHANNELS_UNIFORM}[{slot}])"))
    }

    /// `base`, perturbed by `offset` through the bump matrix of the destination's stage.
    pub fn bumped(&self, to: &Operand, base: &str, offset: &str) -> String {
        let matrix = self.bump_state(to, 0);
        format!("vec4({base}.xy + mat2({matrix}) * {offset}.xy, 0.0, 1.0)")
    }

    fn bump_state(&self, to: &Operand, which: usize) -> String {
        let register = bump_register(to.register.number) + which;
        format!("{}[{register}]", self.uniform(RegisterType::Constant))
    }

    fn write_depth(&mut self, z: &str, w: &str) {
        self.used.insert(Register { kind: RegisterType::DepthOutput, number: 0 });
        self.line(&format!("depth.x = {w} == 0.0 ? 1.0 : {z} / {w};"));
    }

    fn sampling_in_model_1(
        &mut self,
        instruction: &Instruction,
        to: &Operand,
    ) -> Result<Option<String>> {
        use Opcode::*;
        let (opcode, stage) = (instruction.opcode, to.register.number);
        let sources = instruction.sources.iter().map(|source| self.source(source));
        let sources: Vec<String> = sources.collect::<Result<_>>()?;
        let sample = |this: &Self, at: &str| this.sample(stage, at, Level::Implicit);
        if !self.model.is_before_pixel_1_4() {
            return match (opcode, &sources[..]) {
                (Tex, [at]) => sample(self, at).map(Some),
                (TexCoord, [at]) => Ok(Some(at.clone())),
                (TexDepth, []) => {
                    let name = format!("vec4({})", self.register(to, 0)?);
                    self.write_depth(&format!("{name}.x"), &format!("{name}.y"));
                    Ok(None)
                }
                _ => bail!(Damaged, "{} has no instruction {opcode:?}", self.model),
            };
        }
        let own = self.coordinates(stage)?;
        let row = match opcode {
            TexM3x2Pad => Some(0),
            TexM3x3Pad => Some(self.products.min(1)),
            TexM3x2Tex | TexM3x2Depth => Some(1),
            TexM3x3 | TexM3x3Tex | TexM3x3Spec | TexM3x3VSpec => Some(2),
            _ => None,
        };
        if let Some(row) = row {
            ensure!(
                row == self.products && row <= stage,
                Damaged,
                "{opcode:?} for stage {stage} follows {} rows of its matrix",
                self.products
            );
            self.line(&format!("products[{row}] = dot({own}.xyz, {}.xyz);", sources[0]));
            self.products = if matches!(opcode, TexM3x2Pad | TexM3x3Pad) { row + 1 } else { 0 };
        }
        Ok(Some(match (opcode, &sources[..]) {
            (TexM3x2Pad | TexM3x3Pad, _) => return Ok(None),
            (TexM3x2Depth, _) => {
                self.write_depth("products.x", "products.y");
                return Ok(None);
            }
            (Tex, _) => sample(self, &own)?,
            (TexCoord, _) => format!("clamp({own}.xyz, 0.0, 1.0), 1.0"),
            (TexBem, [offset]) => sample(self, &self.bumped(to, &own, offset))?,
            (TexBemL, [offset]) => {
                let (texel, light) =
                    (sample(self, &self.bumped(to, &own, offset))?, self.bump_state(to, 1));
                format!("{texel} * ({offset}.z * {light}.x + {light}.y)")
            }
            (TexReg2Ar, [at]) => sample(self, &format!("vec4({at}.wx, 0.0, 1.0)"))?,
            (TexReg2Gb, [at]) => sample(self, &format!("vec4({at}.yz, 0.0, 1.0)"))?,
            (TexReg2Rgb, [at]) => sample(self, at)?,
            (TexDp3, [by]) => format!("dot({own}.xyz, {by}.xyz)"),
            (TexDp3Tex, [by]) => {
                sample(self, &format!("vec4(dot({own}.xyz, {by}.xyz), 0.0, 0.0, 1.0)"))?
            }
            (TexM3x2Tex, _) => sample(self, "vec4(products.xy, 0.0, 1.0)")?,
            (TexM3x3, _) => "products.xyz, 1.0".into(),
            (TexM3x3Tex, _) => sample(self, "products")?,
            (TexM3x3Spec, [_, eye]) => sample(self, &format!("mirrored(products.xyz, {eye}.xyz)"))?,
            (TexM3x3VSpec, _) => {
                let (x, y) = (self.coordinates(stage - 2)?, self.coordinates(stage - 1)?);
                sample(self, &format!("mirrored(products.xyz, vec3({x}.w, {y}.w, {own}.w))"))?
            }
            _ => bail!(Damaged, "{} has no instruction {opcode:?}", self.model),
        }))
    }
}
