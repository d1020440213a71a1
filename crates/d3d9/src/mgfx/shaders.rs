//! MGFX's shaders and constant buffers. They come before the parameters that they refer to, so they
//! are read first and put together afterwards.

use super::glsl::{self, Interface};
use super::{Parser, REBUILD, states};
use crate::constants::Binding;
use crate::effect::Object;
use crate::error::{Result, bail, ensure, item};
use crate::semantic::{Semantic, Usage};
use crate::shader::{Code, FIRST_VERTEX_SLOT, SLOT_COUNT, Sampler, Shader, Stage};
use crate::state::{ObjectRef, SlotState};

const REGISTER_BYTES: usize = 16;

pub(super) struct ConstantBuffer {
    name: String,
    /// Each parameter's first register, and its index.
    members: Vec<(usize, usize)>,
}

struct SamplerRecord {
    name: String,
    slot: usize,
    states: Vec<SlotState>,
    parameter: usize,
}

pub(super) struct ShaderRecord<'a> {
    stage: Stage,
    text: &'a [u8],
    samplers: Vec<SamplerRecord>,
    buffers: Vec<usize>,
    attributes: Vec<(String, Semantic)>,
}

impl<'a> Parser<'a> {
    pub(super) fn constant_buffer(&mut self) -> Result<ConstantBuffer> {
        let (name, _size) = (self.text()?, self.reader.u16()?);
        let mut members = self.list(|parser| {
            let parameter = parser.number()?;
            Ok((usize::from(parser.reader.u16()?) / REGISTER_BYTES, parameter))
        })?;
        members.sort_unstable();
        Ok(ConstantBuffer { name, members })
    }

    pub(super) fn shader(&mut self) -> Result<ShaderRecord<'a>> {
        let stage = if self.byte()? != 0 { Stage::Vertex } else { Stage::Pixel };
        if self.version >= 11 {
            let (_file, _entry_point) = (self.text()?, self.text()?);
        }
        let length = self.reader.index()?;
        let text = self.reader.bytes(length)?;
        self.budget.spend(length / 4)?;
        let count = self.byte()?;
        let samplers = self.several(count, |parser| {
            let [_shape, register, _state_slot, has_states] = parser.reader.array()?;
            let states = (has_states != 0).then(|| states::sampler_states(&mut parser.reader));
            let (first, end) = match stage {
                Stage::Vertex => (FIRST_VERTEX_SLOT, SLOT_COUNT),
                Stage::Pixel => (0, FIRST_VERTEX_SLOT),
            };
            let (slot, states) = (first + usize::from(register), states.transpose()?);
            ensure!(
                slot < end,
                Damaged,
                "there is no sampler {register}; the stage has {}",
                end - first
            );
            let (name, parameter) = (parser.text()?, parser.byte()?);
            Ok(SamplerRecord { name, slot, states: states.unwrap_or_default(), parameter })
        })?;
        let count = self.byte()?;
        let buffers = self.several(count, Self::byte)?;
        let count = self.byte()?;
        let attributes = self.several(count, |parser| {
            use Usage::*;
            let usages = [
                [Position, Color, TextureCoordinate, Normal, Binormal, Tangent].as_slice(),
                &[BlendIndices, BlendWeight, Depth, Fog, PointSize, Sample, TessellateFactor],
            ];
            let (name, usage) = (parser.text()?, *item(&usages.concat(), parser.byte()?, "usage")?);
            let (index, _location) = (parser.byte()?, parser.reader.u16()?);
            Ok((name, Semantic::from_numbers(usage as usize, index)?))
        })?;
        Ok(ShaderRecord { stage, text, samplers, buffers, attributes })
    }

    /// Returns the object index of each shader.
    pub(super) fn add_shaders(
        &mut self,
        records: &[ShaderRecord<'_>],
        buffers: &[ConstantBuffer],
    ) -> Result<Vec<usize>> {
        let mut varyings: Vec<String> = Vec::new();
        let add = |record| {
            let shader = self.assemble(record, buffers, &mut varyings)?;
            Ok(self.effect.add_object(Object::Shader(Some(shader.into()))))
        };
        records.iter().map(add).collect()
    }

    fn assemble(
        &mut self,
        record: &ShaderRecord<'_>,
        buffers: &[ConstantBuffer],
        varyings: &mut Vec<String>,
    ) -> Result<Shader> {
        let stage = record.stage;
        let slots: Vec<(&str, usize)> =
            record.samplers.iter().map(|sampler| (&*sampler.name, sampler.slot)).collect();
        let Interface { body, inputs, register_counts, shapes } =
            glsl::adapt(record.text, stage, &record.attributes, &slots, varyings)?;
        self.budget.spend(4 * register_counts.iter().sum::<usize>() + 64)?;
        let mut samplers: Vec<Sampler> = Vec::new();
        for (index, shape) in shapes {
            let SamplerRecord { slot, states, parameter, .. } = &record.samplers[index];
            let texture = *item(&self.effect.parameters, *parameter, "parameter")?;
            let (texture, mut states) = (&self.effect.variables[texture], states.clone());
            ensure!(
                !texture.kind.is_number() && samplers.iter().all(|earlier| earlier.slot != *slot),
                Damaged,
                "`{}` cannot be the texture of slot {slot}",
                texture.name
            );
            states.push(SlotState::Texture(ObjectRef::Fixed(texture.start)));
            let object = Some(self.effect.add_object(Object::Sampler(states)));
            samplers.push(Sampler { slot: *slot, shape: Some(shape), object });
        }
        let mut bindings: Vec<Binding> = Vec::new();
        for &index in &record.buffers {
            let ConstantBuffer { name, members } = item(buffers, index, "constant buffer")?;
            let Some(set) = glsl::register_set(name, stage) else {
                bail!(Unsupported, "the MGFX has a constant buffer named {name:?}; {REBUILD}");
            };
            let count = register_counts[set as usize];
            for (place, &(first, parameter)) in members.iter().enumerate() {
                let end = members.get(place + 1).map_or(count, |next| next.0.min(count));
                let root = *item(&self.effect.parameters, parameter, "parameter")?;
                let mut binding = Binding::new(root, set, first..end);
                self.bind(root, &mut binding)?;
                bindings.push(binding);
            }
        }
        let (code, preshader, definitions) = (Code::Glsl(body), None, Vec::new());
        Ok(Shader {
            stage,
            inputs,
            samplers,
            code,
            register_counts,
            bindings,
            preshader,
            definitions,
        })
    }

    fn bind(&mut self, index: usize, binding: &mut Binding) -> Result<()> {
        let variable = &self.effect.variables[index];
        let parts = [&variable.elements[..], &variable.members].concat();
        if parts.is_empty() {
            binding.add(variable, false);
        }
        self.budget.spend(8 + parts.len())?;
        parts.into_iter().try_for_each(|part| self.bind(part, binding))
    }
}
