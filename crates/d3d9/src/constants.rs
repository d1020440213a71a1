//! The layout of parameters in constant registers, and the constant table (`CTAB`) that describes it.

use crate::effect::Effect;
use crate::error::{Result, bail, ensure, item};
use crate::parameter::{Parameter, ParameterClass, ParameterType};
use crate::reader::{Budget, Reader};
use crate::shader::{RegisterSet, SamplerType};

/// The constant table's class for a row-major matrix, which has a row in each register.
const ROW_MAJOR: u16 = 2;
const SAMPLER_SET: u16 = 3;

/// Copies one scalar, vector or matrix into registers.
#[derive(Clone, Copy, Debug)]
struct Transfer {
    first_word: usize,
    first_register: usize,
    registers: usize,
    components: usize,
    /// The stride in words between registers, and between components.
    strides: [usize; 2],
    kind: ParameterType,
}

/// The registers that one parameter occupies in one register set.
#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub root: usize,
    pub set: RegisterSet,
    /// One past the last register.
    pub end: usize,
    next: usize,
    transfers: Vec<Transfer>,
}

impl Binding {
    /// `registers` may be fewer than the parameter needs. The rest of its value is then omitted.
    pub fn new(root: usize, set: RegisterSet, registers: std::ops::Range<usize>) -> Self {
        Self { root, set, end: registers.end, next: registers.start, transfers: Vec::new() }
    }

    pub fn is_full(&self) -> bool {
        self.next >= self.end
    }

    /// Assigns the next registers to a variable that is not an array or a struct.
    pub fn add(&mut self, variable: &Parameter, is_row_major: bool) {
        let &Parameter { rows, columns, start, kind, class, .. } = variable;
        let (lines, length, [across, along]) = if class == ParameterClass::Matrix && !is_row_major {
            (columns, rows, [1, columns])
        } else {
            (rows, columns, [columns, 1])
        };
        let is_bool = self.set == RegisterSet::Bool;
        let mut push = |first_word: usize, count: usize, components: usize, strides: [usize; 2]| {
            let (first_register, registers) =
                (self.next, count.min(self.end.saturating_sub(self.next)));
            self.next += registers;
            if registers > 0 {
                let transfer =
                    Transfer { first_word, first_register, registers, components, strides, kind };
                self.transfers.push(transfer);
            }
        };
        if is_bool {
            (0..lines).for_each(|line| push(start + line * across, length, 1, [along, 0]));
        } else {
            push(start, lines, length, [across, along]);
        }
    }

    /// Copies the parameter's value. `registers` must extend to [`end`](Self::end).
    #[inline]
    pub fn write(&self, words: &[u32], registers: &mut [u32]) {
        let (width, to) = (self.set.width(), self.set.kind());
        for transfer in &self.transfers {
            let from = &words[transfer.first_word..];
            let into = &mut registers[transfer.first_register * width..];
            if let (ParameterType::Single, RegisterSet::Float, 4, [1, 4]) =
                (transfer.kind, self.set, transfer.components, transfer.strides)
                && let Some(matrix) = from.first_chunk::<16>()
            {
                let columns: [[u32; 4]; 4] =
                    std::array::from_fn(|column| [0, 4, 8, 12].map(|row| matrix[row + column]));
                let into = into.as_chunks_mut().0.iter_mut().take(transfer.registers);
                into.zip(columns).for_each(|(register, column)| *register = column);
                continue;
            }
            let [across, along] = transfer.strides;
            for register in 0..transfer.registers {
                for component in 0..transfer.components {
                    let word = from[register * across + component * along];
                    into[register * width + component] = transfer.kind.convert(word, to);
                }
            }
        }
    }
}

impl RegisterSet {
    pub fn kind(self) -> ParameterType {
        [ParameterType::Single, ParameterType::Int32, ParameterType::Bool][self as usize]
    }
}

#[derive(Default)]
pub(crate) struct ConstantTable {
    pub bindings: Vec<Binding>,
    /// Each sampler register, with its sampler object and its declared texture type.
    pub samplers: Vec<(usize, usize, Option<SamplerType>)>,
}

impl ConstantTable {
    /// `limits` has the number of registers in each [`RegisterSet`].
    pub fn read(
        bytes: &[u8],
        effect: &Effect,
        limits: [usize; 3],
        budget: &mut Budget,
    ) -> Result<Self> {
        let (file, mut table) = (Reader::new(bytes), Self::default());
        let mut header = file.at(12);
        let count = header.index()?;
        let mut entry = file.at(header.index()?);
        for _ in 0..count {
            let name = budget.text(file.at(entry.index()?).rest())?;
            let [set, first, count, _] = [entry.u16()?, entry.u16()?, entry.u16()?, entry.u16()?];
            let (type_info, _default) = (file.at(entry.index()?), entry.u32()?);
            let registers = usize::from(first)..usize::from(first) + usize::from(count);
            budget.spend(effect.parameters.len() / 16)?;
            let Some(variable) = effect.find(&name) else {
                bail!(Damaged, "a shader reads {name:?}, which is not one of the parameters");
            };
            let mut walk = Walk { effect, budget };
            if set == SAMPLER_SET {
                let mut registers = registers;
                walk.leaves(variable, type_info, &mut |leaf, _, kind| {
                    if leaf.kind.is_sampler() {
                        let entry = |register| (register, leaf.start, shape_of(kind));
                        table.samplers.extend(registers.next().map(entry));
                    }
                    !registers.is_empty()
                })?;
                continue;
            }
            let sets = [RegisterSet::Bool, RegisterSet::Int, RegisterSet::Float];
            let set = *item(&sets, set.into(), "register set")?;
            let limit = limits[set as usize];
            ensure!(
                registers.end <= limit,
                Damaged,
                "{name:?} takes the {set:?} registers {registers:?}; there are {limit}"
            );
            let mut binding = Binding::new(effect.variables[variable].root, set, registers);
            walk.leaves(variable, type_info, &mut |leaf, class, _| {
                binding.add(leaf, class == ROW_MAJOR);
                !binding.is_full()
            })?;
            table.bindings.push(binding);
        }
        Ok(table)
    }
}

fn shape_of(kind: u16) -> Option<SamplerType> {
    match ParameterType::ALL.get(usize::from(kind))? {
        ParameterType::Sampler1D | ParameterType::Sampler2D => Some(SamplerType::Texture2D),
        ParameterType::Sampler3D => Some(SamplerType::Volume),
        ParameterType::SamplerCube => Some(SamplerType::Cube),
        _ => None,
    }
}

struct Walk<'a> {
    effect: &'a Effect,
    budget: &'a mut Budget,
}

impl Walk<'_> {
    /// Visits each part that is not an array or a struct, with its class and type from the table, until `visit`
    /// returns false.
    fn leaves(
        &mut self,
        variable: usize,
        type_info: Reader<'_>,
        visit: &mut dyn FnMut(&Parameter, u16, u16) -> bool,
    ) -> Result<bool> {
        self.budget.spend(4)?;
        let (variable, mut info) = (&self.effect.variables[variable], type_info);
        let (class, kind, _shape) = (info.u16()?, info.u16()?, info.bytes(8)?);
        let mut member_info = info.index().map(|offset| info.at(offset))?;
        for &element in &variable.elements {
            if !self.leaves(element, type_info, visit)? {
                return Ok(false);
            }
        }
        for &member in &variable.members {
            let (_name, offset) = (member_info.u32()?, member_info.index()?);
            if !self.leaves(member, info.at(offset), visit)? {
                return Ok(false);
            }
        }
        let is_leaf = variable.elements.is_empty() && variable.members.is_empty();
        Ok(!is_leaf || visit(variable, class, kind))
    }
}
