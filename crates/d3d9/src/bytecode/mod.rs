//! Decodes a shader's tokens into instructions, and finds its inputs, samplers and constants.

mod interface;
mod opcode;
mod operand;

use std::fmt;

pub(crate) use self::interface::{bump_register, read_shader};
pub(crate) use self::opcode::Opcode;
pub(crate) use self::operand::{Operand, Register, RegisterType};
use crate::error::{Result, bail, ensure};
use crate::reader::{Budget, Reader};
use crate::shader::Stage;

/// The maximum instruction count of any shader model 3 device.
pub(crate) const MAX_INSTRUCTIONS: usize = 32768;
const COMMENT: u16 = 0xFFFE;
const END: u16 = 0xFFFF;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Model {
    pub stage: Stage,
    pub major: u8,
    pub minor: u8,
}

impl Model {
    pub fn is_pixel_1(self) -> bool {
        self.stage == Stage::Pixel && self.major == 1
    }

    /// Before ps_1_4, a texture instruction's destination also selects its coordinates.
    pub fn is_before_pixel_1_4(self) -> bool {
        self.is_pixel_1() && self.minor < 4
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}s_{}_{}", ["v", "p"][self.stage as usize], self.major, self.minor)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub opcode: Opcode,
    /// A comparison, or the kind of a `texld`.
    pub control: u8,
    /// Whether the instruction is co-issued with the previous one.
    pub is_co_issued: bool,
    pub destination: Option<Operand>,
    pub predicate: Option<Operand>,
    pub sources: Vec<Operand>,
}

#[derive(Clone, Debug)]
pub(crate) struct Bytecode {
    pub model: Model,
    /// Each `dcl`, with the token that contains its usage or its texture type.
    pub declarations: Vec<(Operand, u32)>,
    /// Each `def`, `defi` and `defb`.
    pub definitions: Vec<(Register, [u32; 4])>,
    pub instructions: Vec<Instruction>,
}

/// A comment's FourCC tag and its payload.
type Comment<'a> = ([u8; 4], &'a [u8]);

fn comment<'a>(token: u32, reader: &mut Reader<'a>) -> Result<Option<Comment<'a>>> {
    let bytes = reader.bytes(4 * (token >> 16 & 0x7FFF) as usize)?;
    Ok(bytes.split_first_chunk().map(|(tag, body)| (*tag, body)))
}

/// The comments between the version token and the first instruction.
pub(crate) fn comments(bytes: &[u8]) -> Result<Vec<Comment<'_>>> {
    let (mut reader, mut found) = (Reader::new(bytes).at(4), Vec::new());
    while let Some(token) = reader.u32().ok().filter(|&token| token as u16 == COMMENT) {
        found.extend(comment(token, &mut reader)?);
    }
    Ok(found)
}

impl Bytecode {
    fn read<'a>(bytes: &'a [u8], budget: &mut Budget) -> Result<(Self, Vec<Comment<'a>>)> {
        let reader = &mut Reader::new(bytes);
        let model = match reader.array()? {
            [minor, major @ 1..=3, 0xFE, 0xFF] => Model { stage: Stage::Vertex, major, minor },
            [minor, major @ 1..=3, 0xFF, 0xFF] => Model { stage: Stage::Pixel, major, minor },
            other => {
                bail!(Damaged, "a shader starts with {other:02X?}; expected shader model 1 to 3")
            }
        };
        let (declarations, definitions, instructions) = Default::default();
        let (mut code, mut comments) =
            (Self { model, declarations, definitions, instructions }, Vec::new());
        let mut count = 0;
        loop {
            budget.spend(4)?;
            match reader.u32()? {
                token if token as u16 == END => return Ok((code, comments)),
                token if token as u16 == COMMENT => comments.extend(comment(token, reader)?),
                token => {
                    count += 1;
                    ensure!(
                        count <= MAX_INSTRUCTIONS,
                        Limit,
                        "a shader has more instructions than the limit of {MAX_INSTRUCTIONS}"
                    );
                    let before = reader.rest().len();
                    code.read_instruction(token, reader)?;
                    let (read, stated) = ((before - reader.rest().len()) / 4, token >> 24 & 15);
                    ensure!(
                        model.major == 1 || read == stated as usize,
                        Damaged,
                        "instruction {count} states a length of {stated}, but has {read} operands"
                    );
                }
            }
        }
    }

    fn read_instruction(&mut self, token: u32, reader: &mut Reader<'_>) -> Result<()> {
        let model = self.model;
        let Some((opcode, destinations, sources)) = Opcode::from_number(token as u16) else {
            bail!(Damaged, "{model} has no opcode {}", token as u16);
        };
        let defined = match opcode {
            Opcode::Dcl => {
                let meaning = reader.u32()?;
                self.declarations.push((Operand::read(reader, model)?, meaning));
                return Ok(());
            }
            Opcode::Def => Some((RegisterType::Constant, 4)),
            Opcode::DefI => Some((RegisterType::Integer, 4)),
            Opcode::DefB => Some((RegisterType::Boolean, 1)),
            _ => None,
        };
        if let Some((kind, count)) = defined {
            let (register, mut value) = (Operand::read(reader, model)?.register, [0; 4]);
            ensure!(register.kind == kind, Damaged, "{opcode:?} defines {register:?}");
            for word in &mut value[..count] {
                *word = reader.u32()?;
            }
            self.definitions.retain(|(earlier, _)| *earlier != register);
            self.definitions.push((register, value));
            return Ok(());
        }
        let sources = match opcode {
            Opcode::Tex | Opcode::TexCoord if model.is_before_pixel_1_4() => 0,
            Opcode::Tex if model.major == 1 => 1,
            Opcode::SinCos if model.major < 3 => 3,
            // The two scratch registers of `sgn` may be omitted.
            Opcode::Sgn if token >> 24 & 15 == 2 => 1,
            _ => sources,
        };
        let mut operand = || Operand::read(reader, model);
        let destination = (destinations == 1).then(&mut operand).transpose()?;
        let predicate = (token >> 28 & 1 != 0).then(&mut operand).transpose()?;
        self.instructions.push(Instruction {
            opcode,
            control: (token >> 16) as u8,
            is_co_issued: token >> 30 & 1 != 0 && model.is_pixel_1(),
            destination,
            predicate,
            sources: (0..sources).map(|_| operand()).collect::<Result<_>>()?,
        });
        Ok(())
    }
}
