//! Translates a shader's instructions into a [`Body`].
//!
//! Every register is a global `vec4`. Every instruction is one expression of all four components, and the
//! assignment keeps those in the write mask. The GLSL compiler removes the others, and a destination can also
//! be a source.

use std::collections::BTreeSet;

use super::flow::Flow;
use super::{Body, Port, Varying, components};
use crate::bytecode::{Bytecode, Instruction, Model, Opcode, Operand, Register, RegisterType};
use crate::error::{Result, bail, ensure};
use crate::semantic::{Semantic, Usage};
use crate::shader::{Sampler, Shader, Stage};

/// The helper functions and globals. Direct3D 9 returns the largest float where IEEE returns infinity, so that
/// a product with zero is zero.
const FUNCTIONS: &str = "\
const float LARGEST = 3.4028234e38;
float rcp(float x) { return x == 0.0 ? LARGEST : 1.0 / x; }
float rsq(float x) { return x == 0.0 ? LARGEST : inversesqrt(abs(x)); }
float logarithm(float x) { return x == 0.0 ? -LARGEST : log2(abs(x)); }
float power(float x, float y) { return y == 0.0 ? 1.0 : x == 0.0 && y > 0.0 ? 0.0 : pow(abs(x), y); }
vec4 lit(vec4 v) {
    float shine = v.x > 0.0 && v.y > 0.0 ? pow(v.y, clamp(v.w, -127.9961, 127.9961)) : 0.0;
    return vec4(1.0, max(v.x, 0.0), shine, 1.0);
}
vec4 mirrored(vec3 normal, vec3 eye) {
    return vec4(2.0 * dot(normal, eye) * rcp(dot(normal, normal)) * normal - eye, 1.0);
}
vec4 v[16], o[12], pending, products;
ivec4 a0 = ivec4(0);
bvec4 p0 = bvec4(false);
int aL = 0;
bool killed = false;
";

pub(super) struct Translator<'a> {
    pub code: &'a Bytecode,
    pub model: Model,
    pub samplers: &'a [Sampler],
    pub float_count: usize,
    /// The statements so far.
    pub text: String,
    pub flow: Flow,
    /// The registers that the shader refers to.
    pub used: BTreeSet<Register>,
    /// How many dot products of a `texm3x2` or `texm3x3` have been computed.
    pub products: usize,
}

/// Every one of `samplers` must have its texture type set.
pub(super) fn translate(code: &Bytecode, shader: &Shader, samplers: &[Sampler]) -> Result<Body> {
    let mut translator = Translator {
        code,
        model: code.model,
        samplers,
        float_count: shader.register_counts[0],
        text: String::from("void start() {\n"),
        flow: Flow::new(code),
        used: BTreeSet::new(),
        products: 0,
    };
    let mut instructions = code.instructions.iter().peekable();
    while let Some(instruction) = instructions.next() {
        match instructions.next_if(|next| next.is_co_issued) {
            Some(second) => translator.pair(instruction, second)?,
            None => translator.instruction(instruction)?,
        }
    }
    translator.finish()
}

impl Translator<'_> {
    pub fn line(&mut self, statement: &str) {
        self.text.extend([statement, "\n"]);
    }

    fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        let Some(destination) = &instruction.destination else {
            return self.control(instruction);
        };
        self.flow.count_instruction();
        let value = match self.arithmetic(instruction, destination)? {
            Some(value) => Some(value),
            None => self.sampling(instruction, destination)?,
        };
        value.map_or(Ok(()), |value| self.write(instruction, destination, &value))
    }

    /// Translates two co-issued instructions. Both read their sources before either writes.
    fn pair(&mut self, first: &Instruction, second: &Instruction) -> Result<()> {
        if let Some(destination) = &first.destination
            && let Some(value) = self.arithmetic(first, destination)?
        {
            self.line(&format!("pending = vec4({value});"));
            self.instruction(second)?;
            return self.write(first, destination, "pending");
        }
        self.instruction(first).and_then(|()| self.instruction(second))
    }

    fn write(&mut self, instruction: &Instruction, to: &Operand, value: &str) -> Result<()> {
        use RegisterType::*;
        let (kind, opcode) = (to.register.kind, instruction.opcode);
        let is_writable = match kind {
            Temporary | RasterizerOutput | VertexColor | Output | ColorOutput | DepthOutput => true,
            Texture => self.model.is_before_pixel_1_4(),
            Address => matches!(opcode, Opcode::Mov | Opcode::MovA),
            _ => kind == Predicate,
        };
        ensure!(
            is_writable && to.mask() != 0 && (kind == Predicate) == (opcode == Opcode::SetP),
            Damaged,
            "{opcode:?} cannot write to {:?} with the mask {:04b}",
            to.register,
            to.mask()
        );
        let (name, mask) = (self.register(to, 0)?, components(to.mask()));
        let mut value = format!("vec4({value})");
        if to.shift() != 0 {
            value = format!("({value} * {:?})", 2f32.powi(to.shift()));
        }
        if to.saturates() {
            value = format!("clamp({value}, 0.0, 1.0)");
        }
        if (kind, opcode) == (Address, Opcode::Mov) {
            value = format!("floor({value})");
        }
        if let Some(predicate) = &instruction.predicate {
            value = format!("mix(vec4({name}), {value}, {})", self.predicate(predicate)?);
        }
        let cast = match kind {
            Address => "ivec4",
            Predicate => "bvec4",
            _ => "",
        };
        self.line(&format!("{name}.{mask} = {cast}({value}).{mask};"));
        Ok(())
    }

    fn finish(mut self) -> Result<Body> {
        let mut text = String::from(FUNCTIONS) + &self.flow.finish()?;
        let (mut body, mut before, mut after) = (Body::default(), String::new(), String::new());
        if self.model.is_pixel_1() {
            self.used.insert(Register { kind: RegisterType::Temporary, number: 0 });
            after += "colors[0] = r0;\n";
            body.color_mask = 1;
        }
        for &register in &self.used {
            text += &self.declaration(register);
            self.connect_by_type(register, &mut body, &mut after)?;
        }
        self.connect_by_declaration(&mut body, &mut after)?;
        if self.float_count > 0 {
            let (name, count) = (self.uniform(RegisterType::Constant), self.float_count);
            text += &format!(
                "vec4 constant_at(int at) {{\n\
                 return uint(at) < {count}u ? {name}[clamp(at, 0, {count} - 1)] : vec4(0.0);\n}}\n"
            );
        }
        if self.model.stage == Stage::Vertex {
            before.extend((0..12).map(|index| format!("o[{index}] = vec4(0.0, 0.0, 0.0, 1.0);\n")));
        } else if self.code.instructions.iter().any(|each| each.opcode == Opcode::TexKill) {
            // Discard only at the end, because neighbouring pixels need this one for derivatives.
            after += "if (killed) discard;\n";
        }
        body.text = format!("{text}{}}}\nvoid run() {{\n{before}start();\n{after}}}\n", self.text);
        Ok(body)
    }

    /// Before shader model 3, and for a pixel shader's outputs, a register's type implies its semantic.
    fn connect_by_type(
        &self,
        register: Register,
        body: &mut Body,
        after: &mut String,
    ) -> Result<()> {
        use RegisterType::*;
        let (number, is_early) = (register.number, self.model.major < 3);
        let port =
            |usage: Usage, name: String| Port::whole(Semantic::new(usage, number as u8), name);
        match (register.kind, number) {
            (Input, _) if is_early && self.model.stage == Stage::Pixel => {
                body.inputs.push(port(Usage::Color, format!("v[{number}]")));
            }
            (Texture, _) => {
                body.inputs.push(port(Usage::TextureCoordinate, format!("coordinates{number}")));
            }
            (Output, _) if is_early => {
                body.outputs.push(port(Usage::TextureCoordinate, format!("o[{number}]")));
            }
            (VertexColor, _) => {
                body.outputs.push(port(Usage::Color, format!("clamp(oD{number}, 0.0, 1.0)")));
            }
            (RasterizerOutput, 0) => *after += "gl_Position = raster0;\n",
            (RasterizerOutput, 1) => {
                body.outputs.push(Port::whole(Semantic::new(Usage::Fog, 0), "raster1"));
            }
            (RasterizerOutput, _) => {
                *after += "gl_PointSize = raster2.x;\n";
                body.writes_point_size = true;
            }
            (ColorOutput, _) => body.color_mask |= 1 << number,
            (DepthOutput, _) => *after += "gl_FragDepth = depth.x;\n",
            (Input, _)
                if !self.code.declarations.iter().any(|each| each.0.register == register) =>
            {
                bail!(Damaged, "{} reads v{number}, which it does not declare", self.model);
            }
            _ => {}
        }
        Ok(())
    }

    fn connect_by_declaration(&self, body: &mut Body, after: &mut String) -> Result<()> {
        let (is_vertex, is_late) = (self.model.stage == Stage::Vertex, self.model.major == 3);
        for &(operand, token) in &self.code.declarations {
            let (Register { kind, number }, mask) = (operand.register, operand.mask());
            let is_centroid = operand.is_centroid();
            let port = |name: &str| {
                ensure!(mask != 0, Damaged, "{name}{number} is declared with no components");
                let varying = Varying::Semantic(Semantic::of_declaration(token)?);
                Ok(Port { varying, variable: format!("{name}[{number}]"), mask, is_centroid })
            };
            match kind {
                RegisterType::Input if is_vertex || is_late => body.inputs.push(port("v")?),
                RegisterType::Output if is_late => match Semantic::of_declaration(token)? {
                    Semantic { usage: Usage::Position, index: 0 } => {
                        *after += &format!("gl_Position = o[{number}];\n");
                    }
                    Semantic { usage: Usage::PointSize, index: 0 } => {
                        *after += &format!("gl_PointSize = o[{number}].x;\n");
                        body.writes_point_size = true;
                    }
                    _ => body.outputs.push(port("o")?),
                },
                RegisterType::Texture if is_centroid => {
                    let name = format!("coordinates{number}");
                    let ports = body.inputs.iter_mut().filter(|port| port.variable == name);
                    ports.for_each(|port| port.is_centroid = true);
                }
                _ => {}
            }
        }
        ensure!(
            !is_vertex || after.contains("gl_Position"),
            Damaged,
            "a vertex shader writes no position"
        );
        Ok(())
    }
}
