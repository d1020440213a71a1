//! `ShaderEffect`: users' own GLSL.

mod compute;
mod linked;
mod sprite_vertex;
mod value;
#[cfg(feature = "gltf")]
mod variant;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use glam::{Mat4, Vec2};

pub use self::compute::ComputeEffect;
use self::linked::Linked;
pub(super) use self::value::Element;
pub use self::value::UniformValue;
pub(super) use self::value::Words;
#[cfg(feature = "gltf")]
pub(crate) use self::variant::{DrawValues, ShaderParameters, ShaderVariant};
use super::shared::{Fog, Lighting, Sink, WeightsPerVertex, put_bones, put_fog, put_transforms};
use super::stock::{NAMES, Name};
use crate::descriptor::UniformType;
use crate::error::{Result, bail};
use crate::graphics::{
    Apply, Capability, Effect, GraphicsDevice, Inputs, Parameters, PartPose, Program, Renderer,
    SamplerState, Texture, Texture2D,
};

/// An effect made of your own GLSL, compiled at run time.
///
/// A clone is the same effect, unlike in XNA: a parameter that is set through one is set for all.
/// For a second set of values, compile the source again.
///
/// The source goes to the OpenGL driver's compiler, which is not built to withstand an attack.
/// Compile only what you would trust as a program.
///
/// A source is at most 1 MiB. Without a `#version` it is 450. `docs/shaders.md` lists the inputs,
/// the values that are set for you, and the includes.
///
/// ```
/// use cna_llgl::*;
///
/// let mut device = GraphicsDevice::hidden(DeviceOptions::new(1, 1))?;
/// let invert = ShaderEffect::fragment(
///     &mut device,
///     "uniform sampler2D colorMap;
///      uniform float amount;
///      in vec2 vTexCoord;
///      out vec4 color;
///      void main() {
///          color = texture(colorMap, vTexCoord);
///          color.rgb = mix(color.rgb, 1.0 - color.rgb, amount);
///      }",
/// )?;
/// invert.set("amount", 1.0)?;
///
/// let red = Texture2D::new(&mut device, 1, 1, &[Color::RED])?;
/// let mut batch = SpriteBatch::begin(&mut device, SpriteOptions::new().with_effect(&invert))?;
/// batch.draw(&red, glam::Vec2::ZERO)?;
/// batch.end()?;
/// assert_eq!(device.back_buffer_data()?, [Color::CYAN]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct ShaderEffect(Rc<RefCell<Shared>>);

struct Shared {
    linked: Linked,
    /// The null renderer compiles nothing, so it cannot tell a wrong name.
    accepts_all: bool,
    /// All that has been set, for the next program.
    values: BTreeMap<String, (UniformType, Vec<u32>)>,
    textures: BTreeMap<String, (Texture, SamplerState)>,
    scratch: Vec<u32>,
}

impl ShaderEffect {
    /// Compiles a vertex and a fragment shader. It can shade sprites, and with
    /// [`Capability::CustomEffects3D`] any geometry.
    ///
    /// # Errors
    ///
    /// - [`Shader`](crate::ErrorKind::Shader), with the source's own line numbers, if they do not
    ///   compile or link.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for storage blocks, images, doubles, or
    ///   samplers of integers or of another shape than 2D, 3D and cube.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for more than 16 textures or 12 blocks, or a
    ///   block above 16 KiB.
    pub fn new(device: &mut GraphicsDevice, vertex: &str, fragment: &str) -> Result<Self> {
        Self::compile(device, Some(vertex), fragment)
    }

    /// Compiles a fragment shader for sprites. It can read `in vec2 vTexCoord`, `in vec4 vColor`
    /// and the sprite's texture, `uniform sampler2D colorMap`.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn fragment(device: &mut GraphicsDevice, fragment: &str) -> Result<Self> {
        Self::compile(device, None, fragment)
    }

    fn compile(device: &mut GraphicsDevice, vertex: Option<&str>, fragment: &str) -> Result<Self> {
        let linked = Linked::new(device, vertex, fragment)?;
        Ok(Self(Rc::new(RefCell::new(Shared::new(device, linked)))))
    }

    /// Replaces the source. `None` is the vertex shader of [`fragment`](Self::fragment). Each
    /// parameter that keeps its name and type keeps its value.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new). The effect then goes on with its old program.
    pub fn reload(
        &self,
        device: &mut GraphicsDevice,
        vertex: Option<&str>,
        fragment: &str,
    ) -> Result<()> {
        let linked = Linked::new(device, vertex, fragment)?;
        self.0.borrow_mut().relink(linked);
        Ok(())
    }

    /// Names its program in graphics debuggers, until it is reloaded.
    ///
    /// # Errors
    ///
    /// As for [`GraphicsDevice::push_debug_group`].
    pub fn set_name(&self, device: &mut GraphicsDevice, name: &str) -> Result<()> {
        self.linked_program().set_name(device, name)
    }

    /// Sets a uniform, or a member of a uniform block, by its name in the shader. For an array it
    /// sets the first elements, and the rest keep their values. A struct is set member by member,
    /// as `lamps[1].color`. A deferred batch uses the values that stand when it ends.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for a value of another type, a
    ///   whole struct, or a name that the shader does not declare; the message lists the names.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for no elements or too many.
    #[doc(alias = "SetValue")]
    pub fn set<T: UniformValue>(&self, name: &str, value: T) -> Result<()> {
        let shared = &mut *self.0.borrow_mut();
        if shared.accepts_all { Ok(()) } else { shared.set(name, value, true) }
    }

    /// Sets a texture and its sampler by the name in the shader.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for a texture of another shape, or a
    /// name that is not one of the shader's textures.
    pub fn set_texture(
        &self,
        name: &str,
        texture: impl Into<Texture>,
        sampler: SamplerState,
    ) -> Result<()> {
        self.0.borrow_mut().set_texture(name, texture.into(), sampler)
    }

    /// Sets what `cna/transform.glsl` reads, and the depth that `cna/fog.glsl` reads.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the shader declares one of the
    /// include's names with another type.
    pub fn set_transforms(&self, world: Mat4, view: Mat4, projection: Mat4) -> Result<()> {
        put_transforms(&mut *self.0.borrow_mut(), world, view, projection)
    }

    /// Sets what `cna/lighting.glsl` reads.
    ///
    /// # Errors
    ///
    /// As for [`set_transforms`](Self::set_transforms).
    pub fn set_lighting(&self, lighting: &Lighting) -> Result<()> {
        lighting.put(&mut *self.0.borrow_mut())
    }

    /// Sets what `cna/fog.glsl` reads.
    ///
    /// # Errors
    ///
    /// As for [`set_transforms`](Self::set_transforms).
    pub fn set_fog(&self, fog: Option<Fog>) -> Result<()> {
        put_fog(&mut *self.0.borrow_mut(), fog)
    }

    /// Sets what `cna/skinning.glsl` reads. Bones past the end of `bones` are the identity.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) for more than [`MAX_BONES`](crate::MAX_BONES).
    pub fn set_bones(&self, bones: &[Mat4], weights: WeightsPerVertex) -> Result<()> {
        put_bones(&mut *self.0.borrow_mut(), bones, weights)
    }

    pub(crate) fn linked_program(&self) -> Rc<Program> {
        self.0.borrow().linked.program.clone()
    }

    /// Whether a batch must apply its transform to the vertices, as CNA's shaders expect.
    pub(crate) fn wants_pixel_positions(&self) -> bool {
        !self.0.borrow().linked.is_active(NAMES[usize::from(Name::SpriteMatrix)])
    }

    pub(crate) fn has_own_vertex_shader(&self) -> bool {
        self.0.borrow().linked.has_own_vertex_shader
    }

    pub(crate) fn apply_with(
        &self,
        parameters: &mut Parameters<'_>,
        sprite: Option<SpriteInputs<'_>>,
    ) -> Result<()> {
        self.apply_all(parameters, sprite, None)
    }

    fn apply_all(
        &self,
        parameters: &mut Parameters<'_>,
        sprite: Option<SpriteInputs<'_>>,
        part: Option<&PartPose<'_>>,
    ) -> Result<()> {
        let shared = &mut *self.0.borrow_mut();
        if let Some(part) = part {
            shared.supply(PartPose::LAYOUT, part.layout)?;
        }
        let size: Vec2 = parameters.device().viewport().bounds().size().as_vec2();
        shared.supply("cna_ViewportSize", size)?;
        // The first member of CNA's uniform block.
        shared.supply("vpSize_pad", size.extend(0.0).extend(0.0))?;
        if let Some(sprite) = sprite {
            shared.supply(NAMES[usize::from(Name::SpriteMatrix)], sprite.matrix)?;
            shared.supply(NAMES[usize::from(Name::PixelGrid)], parameters.device().pixel_grid())?;
        }

        let linked = &shared.linked;
        for (index, words) in
            linked.uniforms.iter().enumerate().filter(|(_, words)| !words.is_empty())
        {
            let uniform = &linked.program.reflection.uniforms[index];
            match part.filter(|_| uniform.name == NAMES[usize::from(Name::World)]) {
                Some(part) if words.len() == 16 => {
                    let world = Mat4::from_cols_slice(bytemuck::cast_slice(words)) * part.placement;
                    parameters.set_uniform(index, bytemuck::cast_ref::<_, [u32; 16]>(&world))?;
                }
                _ => parameters.set_uniform(index, words)?,
            }
        }
        for (index, words) in linked.blocks.iter().enumerate() {
            parameters.set_block(index, words)?;
        }
        let wanted = &linked.program.reflection.textures;
        for (index, (wanted, given)) in wanted.iter().zip(&linked.textures).enumerate() {
            if let Some(texture) = part.and_then(|part| part.texture(&wanted.name)) {
                parameters.set_texture(index, &texture.0, &SamplerState::POINT_CLAMP)?;
                continue;
            }
            // CNA has the sprite's texture at binding 2.
            let is_sprites = wanted.name == "colorMap" || (wanted.slot == 2 && given.is_none());
            match (sprite.filter(|_| is_sprites), given) {
                (Some(sprite), _) => {
                    let sampler = parameters.device().sampler_states()[0];
                    parameters.set_texture(index, &sprite.texture.0, &sampler)?;
                }
                (None, Some((texture, sampler))) => {
                    sampler.check(parameters.device())?;
                    parameters.set_texture(index, &texture.0, sampler)?;
                }
                (None, None) => bail!(
                    InvalidOperation,
                    "texture `{}` has not been set; only `colorMap` is, by a sprite batch",
                    wanted.name
                ),
            }
        }
        Ok(())
    }
}

/// What a sprite batch gives a `ShaderEffect`.
#[derive(Clone, Copy)]
pub(crate) struct SpriteInputs<'a> {
    pub matrix: Mat4,
    pub texture: &'a Texture2D,
}

impl Shared {
    fn new(device: &GraphicsDevice, linked: Linked) -> Self {
        let (values, textures, scratch) = Default::default();
        Self { linked, accepts_all: device.renderer() == Renderer::Null, values, textures, scratch }
    }

    /// A value that no longer fits is kept for the next source, in case that takes it again.
    fn relink(&mut self, linked: Linked) {
        self.linked = linked;
        for (name, (kind, words)) in &self.values {
            let _ = self.linked.set(name, *kind, words);
        }
        for (name, (texture, sampler)) in &self.textures {
            let _ = self.linked.set_texture(name, texture, *sampler);
        }
    }

    fn set_texture(&mut self, name: &str, texture: Texture, sampler: SamplerState) -> Result<()> {
        if !self.accepts_all {
            self.linked.set_texture(name, &texture, sampler)?;
        }
        remember(&mut self.textures, name, (texture, sampler));
        Ok(())
    }

    /// Sets a value and remembers it. Unless `strict`, the program need not declare it.
    fn set<T: Words>(&mut self, name: &str, value: T, strict: bool) -> Result<()> {
        self.scratch.clear();
        value.append_to(&mut self.scratch);
        if strict || self.linked.is_active(name) {
            self.linked.set(name, T::TYPE, &self.scratch)?;
        }
        match self.values.get_mut(name).filter(|(kind, _)| *kind == T::TYPE) {
            Some((_, words)) if words.len() >= self.scratch.len() => {
                words[..self.scratch.len()].copy_from_slice(&self.scratch);
            }
            _ => drop(self.values.insert(name.to_owned(), (T::TYPE, self.scratch.clone()))),
        }
        Ok(())
    }

    /// Sets a value of the device's, if the program reads it.
    fn supply(&mut self, name: &str, value: impl Words) -> Result<()> {
        if self.linked.is_active(name) { self.set(name, value, true) } else { Ok(()) }
    }
}

/// Allocates only for a new name.
fn remember<T>(map: &mut BTreeMap<String, T>, name: &str, value: T) {
    match map.get_mut(name) {
        Some(entry) => *entry = value,
        None => drop(map.insert(name.to_owned(), value)),
    }
}

impl Sink for Shared {
    /// A later source may.
    fn wants(&self, _: Name) -> bool {
        true
    }

    fn put<T: Element + bytemuck::Pod>(&mut self, name: Name, values: &[T]) -> Result<()> {
        self.set(NAMES[usize::from(name)], values, false)
    }
}

impl Effect for ShaderEffect {}

impl Apply for ShaderEffect {
    fn program(&self, device: &mut GraphicsDevice, _: Inputs) -> Result<Rc<Program>> {
        device.require(Capability::CustomEffects3D)?;
        if !self.has_own_vertex_shader() {
            bail!(InvalidOperation, "an effect with no vertex shader can shade only a SpriteBatch");
        }
        Ok(self.linked_program())
    }

    fn apply(&self, parameters: &mut Parameters<'_>) -> Result<()> {
        self.apply_all(parameters, None, None)
    }

    fn apply_to_part(&self, parameters: &mut Parameters<'_>, part: &PartPose<'_>) -> Result<()> {
        self.apply_all(parameters, None, Some(part))
    }
}

impl fmt::Debug for ShaderEffect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shared = self.0.borrow();
        f.debug_struct("ShaderEffect")
            .field("values", &shared.values.keys())
            .field("textures", &shared.textures.keys())
            .finish_non_exhaustive()
    }
}
