//! Binds a texture and a sampler state to each sampler of a pass.

use cna_llgl_d3d9::{
    Effect, ObjectRef, SLOT_COUNT, Sampler, SamplerType, SlotState, StateValue, Values,
};
use glam::{Vec4, vec4};

use super::State;
use super::data::convert_error;
use super::draw::PassDraw;
use super::link::{FILLS, FIRST_SAMPLER};
use super::sampler_states::SamplerBuilder;
use crate::descriptor::TextureType;
use crate::error::{Result, ensure};
use crate::graphics::{
    Color, CubeMapFace, GraphicsDevice, Parameters, SamplerState, Storage, SurfaceFormat, Texture,
    Texture2D, Texture3D, TextureCube, TextureFilter, TextureOptions,
};

/// The resolved state of one texture slot in a pass.
#[derive(Clone, Copy, Default)]
pub(super) struct BoundSlot {
    sampler: SamplerState,
    /// The objects that may supply the texture: the sampler, and then the texture parameter.
    texture_sources: [Option<usize>; 2],
    /// Whether the state is independent of the parameters. It then stays valid while the device's sampler state
    /// equals `sampler`.
    is_constant: bool,
}

pub(super) fn texture_type(shape: SamplerType) -> TextureType {
    [TextureType::Texture2D, TextureType::TextureCube, TextureType::Texture3D][shape as usize]
}

/// The opaque black texture that Direct3D 9 samples from an empty slot.
pub(super) fn black_texture(device: &mut GraphicsDevice, shape: SamplerType) -> Result<Texture> {
    let (texel, options) = (&[Color::BLACK], TextureOptions::new());
    Ok(match shape {
        SamplerType::Texture2D => Texture::from(&Texture2D::new(device, 1, 1, texel)?),
        SamplerType::Cube => {
            let cube = TextureCube::empty(device, 1, options)?;
            CubeMapFace::ALL.into_iter().try_for_each(|face| cube.set_data(device, face, texel))?;
            Texture::from(&cube)
        }
        SamplerType::Volume => {
            let volume = Texture3D::empty(device, 1, 1, 1, options)?;
            volume.set_data(device, texel)?;
            Texture::from(&volume)
        }
    })
}

/// 1 in each colour channel that the format lacks, which is what Direct3D 9 samples there.
fn fill(texture: &Storage) -> Vec4 {
    use SurfaceFormat::*;
    match texture.format {
        _ if texture.descriptor.format.is_depth() => Vec4::ZERO,
        Single | HalfSingle => vec4(0.0, 1.0, 1.0, 0.0),
        Vector2 | HalfVector2 | Rg32 | NormalizedByte2 => vec4(0.0, 0.0, 1.0, 0.0),
        _ => Vec4::ZERO,
    }
}

/// Replaces anisotropic filtering with linear for a texture with no mipmaps. Drivers differ in that case, and
/// llvmpipe blurs even a magnified texture.
#[inline]
fn effective_sampler(sampler: SamplerState, texture: &Storage) -> SamplerState {
    let is_idle =
        sampler.filter == TextureFilter::Anisotropic && texture.descriptor.mip_levels == 1;
    if is_idle { sampler.with_filter(TextureFilter::Linear) } else { sampler }
}

struct Resolver<'a> {
    effect: &'a Effect,
    values: &'a mut Values,
    builder: SamplerBuilder,
    texture_sources: [Option<usize>; 2],
    is_constant: bool,
}

impl Resolver<'_> {
    fn choose(&mut self, choice: ObjectRef) -> Result<usize> {
        self.is_constant &= matches!(choice, ObjectRef::Fixed(_));
        self.values.choose(self.effect, choice).map_err(convert_error)
    }

    fn add(&mut self, state: SlotState) -> Result<()> {
        match state {
            SlotState::Texture(choice) => self.texture_sources[1] = Some(self.choose(choice)?),
            SlotState::Sampler(choice) => {
                let object = self.choose(choice)?;
                self.texture_sources[0] = Some(object);
                self.effect.sampler_states(object).iter().try_for_each(|&state| self.add(state))?;
            }
            SlotState::State(state, value) => {
                self.is_constant &= matches!(value, StateValue::Constant(_));
                self.builder.set(state, self.values.number(self.effect, value))?;
            }
        }
        Ok(())
    }
}

impl PassDraw<'_> {
    fn resolve(
        &self,
        values: &mut Values,
        sampler: &Sampler,
        base: SamplerState,
    ) -> Result<BoundSlot> {
        let (effect, builder) = (self.instance.effect(), SamplerBuilder::new(base));
        let mut resolver =
            Resolver { effect, values, builder, texture_sources: [None; 2], is_constant: true };
        let of_pass = self.pass().slot_states.iter().filter(|entry| entry.0 == sampler.slot);
        let own = sampler.object.map(|object| SlotState::Sampler(ObjectRef::Fixed(object)));
        of_pass.map(|entry| entry.1).chain(own).try_for_each(|state| resolver.add(state))?;
        let Resolver { builder, texture_sources, is_constant, .. } = resolver;
        Ok(BoundSlot { sampler: builder.build(), texture_sources, is_constant })
    }

    #[inline]
    fn texture<'a>(
        &'a self,
        state: &'a State,
        sampler: &Sampler,
        bound: &BoundSlot,
    ) -> Option<&'a Storage> {
        let is_plane = sampler.shape.unwrap_or_default() == SamplerType::Texture2D;
        if let Some(sprite) = self.sprite.filter(|_| sampler.slot == 0 && is_plane) {
            return Some(&sprite.texture.0);
        }
        let held =
            bound.texture_sources.iter().find_map(|&object| state.textures.get(object?)?.as_ref());
        held.or_else(|| state.slot_textures.get(sampler.slot)?.as_ref()).map(|texture| &*texture.0)
    }

    /// The type of the texture that a sampler currently reads.
    pub fn shape_in_slot(&self, state: &mut State, sampler: &Sampler) -> Result<SamplerType> {
        let bound = self.resolve(&mut state.values, sampler, SamplerState::default())?;
        Ok(
            match self
                .texture(state, sampler, &bound)
                .map(|texture| texture.descriptor.texture_type)
            {
                Some(TextureType::TextureCube) => SamplerType::Cube,
                Some(TextureType::Texture3D) => SamplerType::Volume,
                _ => SamplerType::Texture2D,
            },
        )
    }

    /// Updates each slot's sampler state. Returns whether the device's states may differ from the result.
    #[inline]
    fn update_slots(&self, state: &mut State, device: &GraphicsDevice) -> Result<bool> {
        let bound = state.bound[self.index].as_mut().expect("`program` has bound it");
        let mut has_changed = false;
        for ((sampler, _), slot) in bound.linked.samplers.iter().zip(&mut bound.slots) {
            // The device has no sampler states for a vertex shader's slots.
            let base = device.sampler_states().get(sampler.slot);
            if !slot.is_constant || base.is_some_and(|base| base.key() != slot.sampler.key()) {
                let resolved =
                    self.resolve(&mut state.values, sampler, base.copied().unwrap_or_default());
                let checked = resolved.and_then(|new| new.sampler.check(device).map(|()| new));
                *slot = checked.map_err(|error| error.about(self.describe(sampler)))?;
                has_changed = true;
            }
        }
        Ok(has_changed)
    }

    #[inline]
    pub fn bind_slots(&self, state: &mut State, parameters: &mut Parameters<'_>) -> Result<()> {
        let has_changed = self.update_slots(state, parameters.device())?;
        let bound = state.bound[self.index].as_ref().expect("`program` has bound it");
        let (slots, has_fills) =
            (bound.linked.samplers.iter().zip(&bound.slots), &bound.linked.has_fills);
        for (place, ((sampler, blank), slot)) in slots.clone().enumerate() {
            if !parameters.reads(FIRST_SAMPLER + place) {
                continue;
            }
            let texture = self.texture(state, sampler, slot).unwrap_or(&blank.0);
            let (wanted, given) =
                (blank.0.descriptor.texture_type, texture.descriptor.texture_type);
            ensure!(
                wanted == given,
                InvalidArgument,
                "{} samples a {wanted:?}, but was given a {given:?}",
                self.describe(sampler)
            );
            has_fills.set(has_fills.get() || fill(texture) != Vec4::ZERO);
            parameters
                .sample_with(
                    FIRST_SAMPLER + place,
                    texture,
                    &effective_sampler(slot.sampler, texture),
                )
                .map_err(|error| error.about(self.describe(sampler)))?;
        }
        if has_fills.get() {
            let mut fills = [Vec4::ZERO; SLOT_COUNT];
            for ((sampler, _), slot) in slots.clone() {
                fills[sampler.slot] = self.texture(state, sampler, slot).map_or(Vec4::ZERO, fill);
            }
            parameters.set(FILLS, &fills)?;
        }
        if has_changed {
            let count = parameters.device().sampler_states().len();
            for ((sampler, _), slot) in slots.filter(|((sampler, _), _)| sampler.slot < count) {
                parameters.keep_sampler(sampler.slot, slot.sampler);
            }
        }
        Ok(())
    }

    #[cold]
    fn describe(&self, sampler: &Sampler) -> String {
        let mut variables = self.instance.effect().variables.iter();
        match variables.find(|each| each.kind.is_sampler() && Some(each.start) == sampler.object) {
            Some(variable) => format!("sampler `{}`", variable.name),
            None => format!("the sampler of slot {}", sampler.slot),
        }
    }
}
