//! The interface between the device and effects: choosing a program and setting its parameters.

use std::rc::Rc;

use bytemuck::Pod;

use super::program::NameBinding;
use super::{
    Capability, Fingerprinted, GraphicsDevice, Inputs, PartPose, Placement, Primitives, Program,
    SamplerState, Storage, Texture2D, UniformGroup,
};
use crate::descriptor::{TextureReflection, TextureType};
use crate::driver::Id;
use crate::error::{Result, bail, ensure};

/// The shaders and parameters of a draw: a stock effect, a [`ShaderEffect`](crate::ShaderEffect), or a
/// `CompiledEffect` or one of its passes.
///
/// A draw uses the effect's values at the time of the call, so XNA's `Apply` is not needed. The trait is sealed.
#[allow(private_bounds, reason = "only this crate can have effects")]
pub trait Effect: Apply {}

pub(crate) trait Apply {
    /// The program for vertices that supply `inputs`.
    fn program(&self, device: &mut GraphicsDevice, inputs: Inputs) -> Result<Rc<Program>>;

    /// Sets the program's uniforms, uniform blocks and textures.
    fn apply(&self, parameters: &mut Parameters<'_>) -> Result<()>;

    /// Like `apply`, for one part of a posed model.
    #[cfg_attr(not(feature = "gltf"), allow(dead_code))]
    fn apply_to_part(&self, parameters: &mut Parameters<'_>, part: &PartPose<'_>) -> Result<()> {
        self.apply(parameters)?;
        part.apply(parameters)
    }

    /// Overridden by effects that need several draws or their own render states. If it returns `Some`, `program`
    /// and `apply` are not called.
    fn draw_passes(
        &self,
        _: &mut GraphicsDevice,
        _: &Primitives<'_>,
        _: Option<&PartPose<'_>>,
    ) -> Option<Result<()>> {
        None
    }

    /// Returns the placement if nothing else is known to have changed since `program` was last applied.
    fn placement_alone(&self, _program: &Program) -> Option<Placement> {
        None
    }
}

/// The bound program's parameters. Only those that change reach the driver.
pub(crate) struct Parameters<'a> {
    pub(super) device: &'a mut GraphicsDevice,
    pub(super) program: &'a Program,
    pub(super) placement: &'a mut Option<Placement>,
}

impl Parameters<'_> {
    pub fn device(&self) -> &GraphicsDevice {
        self.device
    }

    /// Sets the draw's placement, which the device sends as uniforms or as instance data.
    #[inline(always)]
    pub fn place(&mut self, placement: Placement) -> Result<()> {
        *self.placement = Some(placement);
        if placement.is_finite() { Ok(()) } else { Err(placement.not_finite()) }
    }

    /// Calls `set`, unless its last successful call for this group had the same fields.
    #[inline(always)]
    pub fn set_group(
        &mut self,
        group: UniformGroup,
        fields: &impl Fingerprinted,
        set: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if self.program.holds(group, fields) {
            return Ok(());
        }
        self.change_group(group, fields, set)
    }

    #[inline(never)]
    fn change_group(
        &mut self,
        group: UniformGroup,
        fields: &impl Fingerprinted,
        set: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.program.fingerprints.borrow_mut()[group as usize].replace(fields);
        set(self)?;
        self.program.fingerprints.borrow_mut()[group as usize].is_applied = true;
        Ok(())
    }

    /// Whether the program uses this name, given as an index into the names that it was linked with.
    #[inline]
    pub fn reads(&self, name: impl Into<usize>) -> bool {
        !matches!(self.program.bindings[name.into()], NameBinding::Absent)
    }

    /// Sets a float uniform by its name's index, if the program uses it.
    #[inline]
    pub fn set(&mut self, name: impl Into<usize>, values: &[impl Pod]) -> Result<()> {
        let NameBinding::Uniform(index) = self.program.bindings[name.into()] else { return Ok(()) };
        let words: &[u32] = bytemuck::cast_slice(values);
        if self.holds(index, words) { Ok(()) } else { self.send_finite(index, words) }
    }

    /// Sets a uniform of any type by its name's index, if the program uses it.
    #[cfg(feature = "content")]
    #[inline]
    pub fn set_words(&mut self, name: usize, words: &[u32]) -> Result<()> {
        let NameBinding::Uniform(index) = self.program.bindings[name] else { return Ok(()) };
        self.set_uniform(index, words)
    }

    /// Stores an already validated sampler state in one of the device's slots.
    #[cfg(feature = "content")]
    pub fn keep_sampler(&mut self, slot: usize, sampler: SamplerState) {
        self.device.samplers[slot] = sampler;
    }

    /// Sets a uniform by its index in the reflection.
    pub fn set_uniform(&mut self, index: usize, words: &[u32]) -> Result<()> {
        if self.holds(index, words) { Ok(()) } else { self.send(index, words) }
    }

    #[inline]
    fn holds(&self, index: usize, words: &[u32]) -> bool {
        self.program.sent.borrow()[index] == words
    }

    fn send_finite(&mut self, index: usize, words: &[u32]) -> Result<()> {
        if let Some(value) = words.iter().map(|&word| f32::from_bits(word)).find(|v| !v.is_finite())
        {
            let name = self.program.reflection.uniforms[index].name.trim_start_matches("cna_");
            bail!(InvalidArgument, "the effect's {name} comes to {value}; it must be finite");
        }
        self.send(index, words)
    }

    fn send(&mut self, index: usize, words: &[u32]) -> Result<()> {
        // The compiler may drop the unused tail of an array.
        let uniform = &self.program.reflection.uniforms[index];
        let active = &words[..uniform.array_size * uniform.uniform_type.size_bytes() / 4];
        self.device.backlog.set_uniform(index, active)?;
        words.clone_into(&mut self.program.sent.borrow_mut()[index]);
        Ok(())
    }

    /// Sets a whole uniform block by its index in the reflection.
    pub fn set_block(&mut self, index: usize, words: &[u32]) -> Result<()> {
        let (buffer, held) = &self.program.blocks[index];
        if *held.borrow() != words {
            self.device.backlog.write_block(buffer.id(), words)?;
            held.borrow_mut().copy_from_slice(words);
        }
        self.device.bind_block(index, buffer.id())
    }

    /// Binds a texture by its name's index, if the program uses it, with the device's sampler for `slot`. `None`
    /// binds a white texture.
    #[inline(always)]
    pub fn sample(
        &mut self,
        name: impl Into<usize>,
        texture: Option<&Storage>,
        slot: usize,
    ) -> Result<()> {
        let NameBinding::Texture(index) = self.program.bindings[name.into()] else { return Ok(()) };
        self.sample_at(index, texture, slot)
    }

    /// Like `sample`, with an explicit sampler.
    #[cfg(feature = "gltf")]
    pub fn sample_with(
        &mut self,
        name: impl Into<usize>,
        texture: &Storage,
        sampler: &SamplerState,
    ) -> Result<()> {
        let NameBinding::Texture(index) = self.program.bindings[name.into()] else { return Ok(()) };
        self.set_texture(index, texture, sampler)
    }

    fn sample_at(&mut self, index: usize, texture: Option<&Storage>, slot: usize) -> Result<()> {
        let sampler = self.device.samplers[slot];
        match texture {
            Some(texture) => self.set_texture(index, texture, &sampler),
            None => {
                let white: Texture2D = self.device.white_texture().clone();
                self.set_texture(index, &white.0, &SamplerState::POINT_CLAMP)
            }
        }
    }

    /// Sets a texture by its index in the reflection.
    pub fn set_texture(
        &mut self,
        index: usize,
        texture: &Storage,
        sampler: &SamplerState,
    ) -> Result<()> {
        let id =
            self.device.sampled_id(&self.program.reflection.textures[index], texture, sampler)?;
        self.device.bind_texture(index, id, sampler)
    }
}

impl GraphicsDevice {
    /// Checks the texture and sampler against the shader's declaration, and returns the texture's id.
    #[inline(always)]
    pub(super) fn sampled_id(
        &self,
        wanted: &TextureReflection,
        texture: &Storage,
        sampler: &SamplerState,
    ) -> Result<Id> {
        let (name, shape) = (&wanted.name, texture.descriptor.texture_type);
        let id = texture.usable_id(self, "sampled")?;
        match shape {
            TextureType::TextureCube => self.require(Capability::CubeSampling)?,
            TextureType::Texture3D => self.require(Capability::VolumeSampling)?,
            _ => {}
        }
        if let Some(wanted) = wanted.texture_type.filter(|&wanted| wanted != shape) {
            bail!(InvalidArgument, "`{name}` samples a {wanted:?}, but was given a {shape:?}");
        }
        let compares = sampler.comparison.is_some();
        ensure!(
            wanted.comparison == compares && (!compares || texture.descriptor.format.is_depth()),
            InvalidArgument,
            "`{name}`: a sampler2DShadow needs a depth texture and a sampler with a comparison, \
             and no other sampler may have one"
        );
        Ok(id)
    }
}
