//! A shader's inputs, samplers and constant registers.

use super::{Bytecode, Opcode, RegisterType};
use crate::constants::ConstantTable;
use crate::effect::Effect;
use crate::error::{Result, bail, ensure};
use crate::preshader::Preshader;
use crate::reader::Budget;
use crate::semantic::Semantic;
use crate::shader::{Code, FIRST_VERTEX_SLOT, RegisterSet, Sampler, SamplerType, Shader, Stage};

/// The number of registers in each [`RegisterSet`].
const LIMITS: [usize; 3] = [256, 16, 16];

/// The first bump-mapping register of a texture stage. Shader model 1 has eight float constants, and each stage
/// gets two after those: its bump matrix, and then its luminance scale and offset.
pub(crate) fn bump_register(stage: usize) -> usize {
    8 + 2 * stage
}

impl Semantic {
    pub(crate) fn of_declaration(token: u32) -> Result<Self> {
        Self::from_numbers((token & 31) as usize, (token >> 16 & 15) as usize)
    }
}

pub(crate) fn read_shader(bytes: &[u8], effect: &Effect, budget: &mut Budget) -> Result<Shader> {
    let (code, comments) = Bytecode::read(bytes, budget)?;
    let (mut table, mut preshader) = (ConstantTable::default(), None);
    for (tag, body) in comments {
        match &tag {
            b"CTAB" => table = ConstantTable::read(body, effect, LIMITS, budget)?,
            b"PRES" => preshader = Some(Preshader::read(body, effect, budget)?),
            _ => {}
        }
    }
    let preshader = preshader.filter(|preshader| !preshader.is_empty());
    let (mut counts, is_indexed) = code.registers_read();
    let mut reach =
        |set: RegisterSet, end: usize| counts[set as usize] = end.max(counts[set as usize]);
    table.bindings.iter().for_each(|binding| reach(binding.set, binding.end));
    for (set, end) in
        RegisterSet::ALL.into_iter().zip(preshader.iter().flat_map(|p| p.output_counts))
    {
        reach(set, end);
    }
    let mut definitions: Vec<(usize, [u32; 4])> = Vec::new();
    if is_indexed {
        let floats = code.definitions.iter().filter(|entry| entry.0.kind == RegisterType::Constant);
        definitions.extend(floats.map(|&(register, value)| (register.number, value)));
        definitions.iter().for_each(|&(register, _)| reach(RegisterSet::Float, register + 1));
        // Without a constant table, the array's length is unknown.
        if table.bindings.is_empty() {
            reach(RegisterSet::Float, LIMITS[0]);
        }
    }
    for ((set, count), limit) in RegisterSet::ALL.into_iter().zip(counts).zip(LIMITS) {
        ensure!(
            count <= limit,
            Damaged,
            "a shader has {count} {set:?} registers; the limit is {limit}"
        );
    }
    budget.spend(4 * counts[0] + 64)?;
    Ok(Shader {
        stage: code.model.stage,
        inputs: code.vertex_inputs()?,
        samplers: code.samplers(&table)?,
        code: Code::Bytecode(code),
        register_counts: counts,
        bindings: table.bindings,
        preshader,
        definitions,
    })
}

impl Bytecode {
    /// How many registers of each set the instructions read from outside the shader, and whether they use
    /// relative addressing.
    fn registers_read(&self) -> ([usize; 3], bool) {
        let (mut counts, mut is_indexed) = ([0; 3], false);
        for instruction in &self.instructions {
            for (place, source) in instruction.sources.iter().enumerate() {
                let set = match source.register.kind {
                    RegisterType::Constant => RegisterSet::Float,
                    RegisterType::Integer => RegisterSet::Int,
                    RegisterType::Boolean => RegisterSet::Bool,
                    _ => continue,
                };
                let matrix = instruction.opcode.matrix_shape().filter(|_| place == 1);
                let is_defined = self.definitions.iter().any(|entry| entry.0 == source.register);
                is_indexed |= source.relative.is_some();
                if matrix.is_some() || source.relative.is_some() || !is_defined {
                    let end = source.register.number + matrix.map_or(1, |(_, rows)| rows);
                    counts[set as usize] = end.max(counts[set as usize]);
                }
            }
            if let (Opcode::TexBem | Opcode::TexBemL | Opcode::Bem, Some(destination)) =
                (instruction.opcode, instruction.destination)
            {
                counts[0] = counts[0].max(bump_register(destination.register.number + 1));
            }
        }
        (counts, is_indexed)
    }

    fn vertex_inputs(&self) -> Result<Vec<Semantic>> {
        let mut inputs: Vec<Semantic> = Vec::new();
        for &(operand, token) in &self.declarations {
            if (self.model.stage, operand.register.kind) == (Stage::Vertex, RegisterType::Input) {
                let semantic = Semantic::of_declaration(token)?;
                if !inputs.contains(&semantic) {
                    inputs.push(semantic);
                }
            }
        }
        ensure!(
            inputs.len() <= 16,
            Damaged,
            "a shader has {} inputs; the limit is 16",
            inputs.len()
        );
        Ok(inputs)
    }

    fn samplers(&self, table: &ConstantTable) -> Result<Vec<Sampler>> {
        let mut used: Vec<(usize, Option<SamplerType>)> = Vec::new();
        for &(operand, token) in &self.declarations {
            if operand.register.kind == RegisterType::Sampler {
                let shape = match token >> 27 & 15 {
                    0..=2 => SamplerType::Texture2D,
                    3 => SamplerType::Cube,
                    4 => SamplerType::Volume,
                    other => bail!(Damaged, "a sampler has type {other}; expected 2 to 4"),
                };
                used.push((operand.register.number, Some(shape)));
            }
        }
        if self.model.is_pixel_1() {
            let sampling = self.instructions.iter().filter(|each| each.opcode.samples_own_slot());
            used.extend(
                sampling.filter_map(|each| Some((each.destination?.register.number, None))),
            );
        }
        used.sort_by_key(|&(register, _)| register);
        used.dedup_by_key(|&mut (register, _)| register);
        let first = if self.model.stage == Stage::Vertex { FIRST_VERTEX_SLOT } else { 0 };
        let sampler = |(register, shape): (usize, Option<SamplerType>)| {
            ensure!(register < 16, Damaged, "sampler {register} is past the limit of 15");
            let entry = table.samplers.iter().find(|entry| entry.0 == register);
            let shape = shape.or(entry.and_then(|entry| entry.2));
            Ok(Sampler { slot: first + register, shape, object: entry.map(|entry| entry.1) })
        };
        used.into_iter().map(sampler).collect()
    }
}
