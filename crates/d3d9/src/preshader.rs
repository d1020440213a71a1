//! Preshaders: arithmetic on parameters alone, which the compiler moves out of a shader and onto the CPU. A
//! state's expression has the same format.

use crate::bytecode::comments;
use crate::constants::{Binding, ConstantTable};
use crate::effect::Effect;
use crate::error::{Result, bail, ensure};
use crate::reader::{Budget, Reader};
use crate::shader::RegisterSet;

const MAX_REGISTERS: usize = 4096;
const MAX_SOURCES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Table {
    Literal,
    Input,
    Temporary,
    Output(RegisterSet),
}

/// Offsets count components, of which a register has four.
#[derive(Clone, Copy, Debug)]
struct Operand {
    table: Table,
    offset: usize,
    /// Relative addressing: the location of a register offset to add.
    relative: Option<(Table, usize)>,
}

#[derive(Clone, Copy, Debug)]
enum Operation {
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
    Ternary(fn(f64, f64, f64) -> f64),
    Dot,
    /// A dot product that has a separate source for each component.
    SwizzledDot,
}

#[derive(Clone, Debug)]
struct Instruction {
    operation: Operation,
    components: usize,
    /// Whether the first source is a scalar that is used for all components.
    is_scalar: bool,
    sources: Vec<Operand>,
    destination: Operand,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Preshader {
    /// The parameters' bindings to the input registers, which are floats.
    pub bindings: Vec<Binding>,
    /// For each [`RegisterSet`], one past the last register that is written.
    pub output_counts: [usize; 3],
    input_count: usize,
    temporary_count: usize,
    literals: Vec<f64>,
    instructions: Vec<Instruction>,
}

/// A preshader's input and temporary registers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Workspace {
    pub inputs: Vec<u32>,
    temporaries: Vec<f32>,
}

fn operation(opcode: u32, sources: usize) -> Result<Operation> {
    use Operation::*;
    Ok(match (opcode, sources) {
        (0x100, 1) => Unary(|x| x),
        (0x101, 1) => Unary(|x| -x),
        (0x103, 1) => Unary(f64::recip),
        (0x104, 1) => Unary(|x| x - x.floor()),
        (0x105, 1) => Unary(f64::exp2),
        // Clamp as in a shader, so that zero raised to a power is zero and not NaN.
        (0x106, 1) => Unary(|x| x.abs().log2().max(f32::MIN.into())),
        (0x107, 1) => Unary(|x| x.abs().sqrt().recip()),
        (0x108, 1) => Unary(f64::sin),
        (0x109, 1) => Unary(f64::cos),
        (0x10A, 1) => Unary(f64::asin),
        (0x10B, 1) => Unary(f64::acos),
        (0x10C, 1) => Unary(f64::atan),
        (0x200, 2) => Binary(f64::min),
        (0x201, 2) => Binary(f64::max),
        (0x202, 2) => Binary(|a, b| f64::from(a < b)),
        (0x203, 2) => Binary(|a, b| f64::from(a >= b)),
        (0x204, 2) => Binary(|a, b| a + b),
        (0x205, 2) => Binary(|a, b| a * b),
        (0x206, 2) => Binary(f64::atan2),
        (0x208, 2) => Binary(|a, b| a / b),
        (0x300, 3) => Ternary(|test, a, b| if test >= 0.0 { a } else { b }),
        (0x301, 3) => Ternary(|test, a, b| if test != 0.0 { a } else { b }),
        (0x500, 2) => Dot,
        (0x70E, 4 | 6 | 8) => SwizzledDot,
        (0x502, _) => bail!(Unsupported, "a preshader calls noise(), which is not supported"),
        _ => bail!(Damaged, "no preshader opcode {opcode:#x} has {sources} sources"),
    })
}

fn place(reader: &mut Reader<'_>) -> Result<(Table, usize)> {
    let table = match reader.u32()? {
        1 => Table::Literal,
        2 => Table::Input,
        4 => Table::Output(RegisterSet::Float),
        5 => Table::Output(RegisterSet::Bool),
        6 => Table::Output(RegisterSet::Int),
        7 => Table::Temporary,
        other => bail!(Damaged, "a preshader has no register table {other}"),
    };
    let offset = reader.index()?;
    ensure!(
        offset < 4 * MAX_REGISTERS,
        Limit,
        "preshader register {} is past the limit of {MAX_REGISTERS}",
        offset / 4
    );
    // Offsets allow four components for a boolean register too.
    Ok((table, if table == Table::Output(RegisterSet::Bool) { offset / 4 } else { offset }))
}

fn operand(reader: &mut Reader<'_>) -> Result<Operand> {
    let relative = match reader.u32()? {
        0 => None,
        1 => Some(place(reader)?),
        other => bail!(Damaged, "a preshader's operand has {other} indices; the limit is 1"),
    };
    place(reader).map(|(table, offset)| Operand { table, offset, relative })
}

impl Preshader {
    /// `bytes` start with a version token, like a shader.
    pub fn read(bytes: &[u8], effect: &Effect, budget: &mut Budget) -> Result<Self> {
        let mut this = Self::default();
        for (tag, body) in comments(bytes)? {
            let mut reader = Reader::new(body);
            match &tag {
                b"CTAB" => {
                    let limits = [MAX_REGISTERS, 0, 0];
                    this.bindings = ConstantTable::read(body, effect, limits, budget)?.bindings;
                    this.bindings.retain(|binding| binding.set == RegisterSet::Float);
                }
                b"CLIT" => {
                    let count = reader.index()?;
                    let numbers = reader.bytes(count.saturating_mul(8))?.as_chunks().0;
                    this.literals = numbers.iter().copied().map(f64::from_le_bytes).collect();
                }
                b"FXLC" => {
                    (0..reader.u32()?).try_for_each(|_| this.read_instruction(&mut reader))?;
                }
                _ => {}
            }
        }
        this.input_count = this.bindings.iter().map(|binding| binding.end).max().unwrap_or(0);
        let outputs: usize = this.output_counts.iter().sum();
        budget.spend(4 * (this.input_count + this.temporary_count + outputs))?;
        Ok(this)
    }

    fn read_instruction(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        let (token, count) = (reader.u32()?, reader.index()?);
        let (operation, components) = (operation(token >> 20 & 0x7FF, count)?, token as u16);
        ensure!(
            (1..=4).contains(&components),
            Damaged,
            "a preshader's instruction has {components} components; expected 1 to 4"
        );
        let sources = (0..count).map(|_| operand(reader)).collect::<Result<_>>()?;
        let (destination, components) = (operand(reader)?, usize::from(components));
        let end = destination.offset + if let Operation::Dot = operation { 1 } else { components };
        let (count, width) = match (destination.table, destination.relative) {
            (Table::Temporary, None) => (&mut self.temporary_count, 4),
            (Table::Output(set), None) => (&mut self.output_counts[set as usize], set.width()),
            _ => bail!(Damaged, "a preshader writes to {destination:?}"),
        };
        *count = end.div_ceil(width).max(*count);
        let is_scalar = token >> 31 != 0;
        self.instructions.push(Instruction {
            operation,
            components,
            is_scalar,
            sources,
            destination,
        });
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.instructions.is_empty()
    }

    pub fn workspace(&self) -> Workspace {
        Workspace {
            inputs: vec![0; 4 * self.input_count],
            temporaries: vec![0.0; 4 * self.temporary_count],
        }
    }

    /// Each of `outputs` must have at least the registers in [`output_counts`](Self::output_counts).
    pub fn run(&self, workspace: &mut Workspace, outputs: &mut [Vec<u32>; 3]) {
        for instruction in &self.instructions {
            let Instruction { operation, components, is_scalar, ref sources, destination } =
                *instruction;
            let load = |table: Table, offset: usize| self.load(workspace, outputs, table, offset);
            let mut starts = [0usize; MAX_SOURCES];
            for (start, source) in starts.iter_mut().zip(sources) {
                let registers = source.relative.map_or(0.0, |(t, at)| load(t, at).round());
                *start = source.offset.wrapping_add_signed(4 * isize::from(registers as i16));
            }
            let read = |source: usize, component: usize| {
                let step = if is_scalar && source == 0 { 0 } else { component };
                load(sources[source].table, starts[source].wrapping_add(step))
            };
            let mut results = [0.0; 4];
            let count = if let Operation::Dot = operation { 1 } else { components };
            for (at, result) in results[..count].iter_mut().enumerate() {
                *result = match operation {
                    Operation::Unary(apply) => apply(read(0, at)),
                    Operation::Binary(apply) => apply(read(0, at), read(1, at)),
                    Operation::Ternary(apply) => apply(read(0, at), read(1, at), read(2, at)),
                    Operation::Dot => (0..components).map(|at| read(0, at) * read(1, at)).sum(),
                    Operation::SwizzledDot => {
                        let half = sources.len() / 2;
                        (0..half).map(|term| read(term, at) * read(half + term, at)).sum()
                    }
                };
            }
            for (offset, &result) in (destination.offset..).zip(&results[..count]) {
                match destination.table {
                    Table::Output(set) => {
                        outputs[set as usize][offset] = match set {
                            RegisterSet::Float => (result as f32).to_bits(),
                            RegisterSet::Int => result.round() as i32 as u32,
                            RegisterSet::Bool => u32::from(result != 0.0),
                        };
                    }
                    _ => workspace.temporaries[offset] = result as f32,
                }
            }
        }
    }

    /// An out-of-bounds read returns zero.
    #[inline]
    fn load(&self, space: &Workspace, outputs: &[Vec<u32>; 3], table: Table, at: usize) -> f64 {
        let float = |&word: &u32| f64::from(f32::from_bits(word));
        let value = match table {
            Table::Literal => self.literals.get(at).copied(),
            Table::Input => space.inputs.get(at).map(float),
            Table::Temporary => space.temporaries.get(at).map(|&number| number.into()),
            Table::Output(RegisterSet::Float) => outputs[0].get(at).map(float),
            Table::Output(set) => outputs[set as usize].get(at).map(|&word| (word as i32).into()),
        };
        value.unwrap_or(0.0)
    }
}
