//! Variants of a stock shader that all embed the same user code, and the values of that code's parameters.
//!
//! A draw keeps the values that were current when it was queued. Most values are stored per instance, so draws
//! that differ in them still merge. Arrays, structs, blocks and textures are shared by a whole draw call.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use glam::Vec4;

use super::linked::{Linked, check_count, check_type};
use super::{Shared, UniformValue, remember};
use crate::descriptor::UniformType;
use crate::effects::glsl::{Glsl, InstanceLayout};
use crate::error::{Result, bail};
use crate::graphics::{GraphicsDevice, Parameters, Program, SamplerState, Texture, digest};

/// The values that all instances of a draw call share.
#[derive(Clone, Default)]
pub(crate) struct DrawValues {
    values: BTreeMap<String, (UniformType, Vec<u32>)>,
    textures: BTreeMap<String, (Texture, SamplerState)>,
    /// A hash of the values. Textures are hashed by address, so it is valid only while they are alive.
    pub digest: u64,
}

/// The current parameter values.
pub(crate) struct ShaderParameters {
    /// A program that is never drawn with. It validates names and types, and stores the shared values.
    checker: Shared,
    layout: InstanceLayout,
    pub instance: Vec<Vec4>,
    shared: Rc<DrawValues>,
    is_shared_stale: bool,
}

impl ShaderParameters {
    pub fn new(device: &mut GraphicsDevice, stages: [Glsl; 2]) -> Result<Self> {
        let layout = InstanceLayout::new(device, &stages)?;
        let [vertex, fragment] = stages;
        let linked = Linked::of_stages(device, vertex, fragment, &[])?;
        Ok(Self {
            checker: Shared::new(device, linked),
            instance: vec![Vec4::ZERO; layout.float_count().div_ceil(4)],
            layout,
            shared: Rc::default(),
            is_shared_stale: false,
        })
    }

    pub fn set<T: UniformValue>(&mut self, name: &str, value: T) -> Result<()> {
        let Some((place, kind)) = self.layout.find(name) else {
            self.is_shared_stale = true;
            return if self.checker.accepts_all {
                Ok(())
            } else {
                self.checker.set(name, value, true)
            };
        };
        let words = &mut self.checker.scratch;
        words.clear();
        value.append_to(words);
        if T::TYPE != kind || words.len() * 4 != kind.size_bytes() {
            check_type(name, kind.glsl_name(), T::TYPE)?;
            check_count(name, words.len() * 4 / kind.size_bytes(), 1)?;
        }
        self.layout.write(place, words, bytemuck::cast_slice_mut(&mut self.instance));
        Ok(())
    }

    pub fn set_texture(
        &mut self,
        name: &str,
        texture: Texture,
        sampler: SamplerState,
    ) -> Result<()> {
        self.is_shared_stale = true;
        self.checker.set_texture(name, texture, sampler)
    }

    /// The shared values. They are copied on write, so an earlier result does not change.
    #[inline]
    pub fn shared(&mut self) -> &Rc<DrawValues> {
        if std::mem::take(&mut self.is_shared_stale) {
            Rc::make_mut(&mut self.shared).copy_from(&self.checker);
        }
        &self.shared
    }

    /// Compiles a variant. `names` are the parameters that the caller sets itself.
    pub fn variant(
        &self,
        device: &mut GraphicsDevice,
        [vertex, fragment]: [Glsl; 2],
        names: &[&str],
    ) -> Result<ShaderVariant> {
        let (vertex, fragment) =
            (self.layout.rewrite(device, vertex)?, self.layout.rewrite(device, fragment)?);
        Linked::of_stages(device, vertex, fragment, names).map(RefCell::new).map(ShaderVariant)
    }
}

impl DrawValues {
    /// Copies the values. It allocates only for a new name.
    fn copy_from(&mut self, source: &Shared) {
        self.digest = 0;
        for (name, (kind, words)) in &source.values {
            match self.values.get_mut(name) {
                Some((_, own)) => own.clone_from(words),
                None => drop(self.values.insert(name.clone(), (*kind, words.clone()))),
            }
            self.digest = digest((self.digest, name, words));
        }
        for (name, (texture, sampler)) in &source.textures {
            remember(&mut self.textures, name, (texture.clone(), *sampler));
            self.digest = digest((self.digest, name, Rc::as_ptr(&texture.0), sampler.key()));
        }
    }
}

pub(crate) struct ShaderVariant(RefCell<Linked>);

impl ShaderVariant {
    pub fn program(&self) -> Rc<Program> {
        self.0.borrow().program.clone()
    }

    /// Sets the user's uniforms and textures, but not the library's `cna_` ones.
    pub fn apply(&self, values: &DrawValues, parameters: &mut Parameters<'_>) -> Result<()> {
        let linked = &mut *self.0.borrow_mut();
        // Sorting may have put a draw with later values before this one.
        linked.reset();
        for (name, (kind, words)) in &values.values {
            if linked.is_active(name) {
                linked.set(name, *kind, words)?;
            }
        }
        for (index, words) in
            linked.uniforms.iter().enumerate().filter(|(_, words)| !words.is_empty())
        {
            parameters.set_uniform(index, words)?;
        }
        for (index, words) in linked.blocks.iter().enumerate() {
            parameters.set_block(index, words)?;
        }
        let wanted = linked.program.reflection.textures.iter().enumerate();
        for (index, wanted) in wanted.filter(|(_, wanted)| !wanted.name.starts_with("cna_")) {
            let Some((texture, sampler)) = values.textures.get(&wanted.name) else {
                bail!(
                    InvalidOperation,
                    "texture `{}` had not been set when the draw was queued",
                    wanted.name
                );
            };
            sampler.check(parameters.device())?;
            parameters.set_texture(index, &texture.0, sampler)?;
        }
        Ok(())
    }
}
