//! `ShaderEffect`: custom GLSL shaders.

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

/// A custom effect, compiled from GLSL source at run time.
///
/// Clones share their parameters, unlike in XNA. For a second set of values, compile the source again.
///
/// The source goes to the OpenGL driver's compiler, which is not hardened against malicious input. Compile only
/// source that you trust.
///
/// A source can be at most 1 MiB, and `#version` defaults to 450. `docs/shaders.md` lists the inputs, the
/// uniforms that are set automatically, and the includes.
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
    /// The null renderer compiles nothing, so it cannot detect an unknown name.
    accepts_all: bool,
    /// Everything that has been set, by name, so that a reload can restore it.
    values: BTreeMap<String, (UniformType, Vec<u32>)>,
    textures: BTreeMap<String, (Texture, SamplerState)>,
    scratch: Vec<u32>,
}

impl ShaderEffect {
    /// Compiles a vertex shader and a fragment shader.
    ///
    /// The effect can draw sprites, and with [`Capability::CustomEffects3D`] any geometry.
    ///
    /// # Errors
    ///
    /// - [`Shader`](crate::ErrorKind::Shader), with line numbers from the source, if the shaders do not compile
    ///   or link.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for storage blocks, images, doubles, or any sampler
    ///   type but `sampler2D`, `sampler2DShadow`, `sampler2DArray`, `sampler3D` and `samplerCube`.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for more than 16 textures or 12 uniform blocks, or a
    ///   block over 16 KiB.
    pub fn new(device: &mut GraphicsDevice, vertex: &str, fragment: &str) -> Result<Self> {
        Self::compile(device, Some(vertex), fragment)
    }

    /// Compiles a fragment shader for sprites. It can read `in vec2 vTexCoord`, `in vec4 vColor`
    /// and the sprite's texture, `uniform sampler2D colorMap`.
    ///
    /// # Errors
    ///
    /// Same as [`new`](Self::new).
    pub fn fragment(device: &mut GraphicsDevice, fragment: &str) -> Result<Self> {
        Self::compile(device, None, fragment)
    }

    fn compile(device: &mut GraphicsDevice, vertex: Option<&str>, fragment: &str) -> Result<Self> {
        let linked = Linked::new(device, vertex, fragment)?;
        Ok(Self(Rc::new(RefCell::new(Shared::new(device, linked)))))
    }

    /// Recompiles the effect from new source. Each parameter whose name and type still match keeps its value.
    ///
    /// With `None` for `vertex`, the effect uses the sprite vertex shader, as [`fragment`](Self::fragment) does.
    ///
    /// # Errors
    ///
    /// Same as [`new`](Self::new). After an error the effect keeps its old program.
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

    /// Sets the program's label in graphics debuggers. A reload clears it.
    ///
    /// # Errors
    ///
    /// Same as [`GraphicsDevice::push_debug_group`].
    pub fn set_name(&self, device: &mut GraphicsDevice, name: &str) -> Result<()> {
        self.linked_program().set_name(device, name)
    }

    /// Sets a uniform, or a member of a uniform block, by its name in the shader.
    ///
    /// For an array it sets the first elements, and the rest keep their values. Set a struct member by member,
    /// as in `lights[1].color`. A deferred sprite batch uses the values that are current when it ends.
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

    /// Binds a texture and a sampler state to a sampler uniform, by name.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for a texture that does not match the sampler's
    /// type, or a name that is not one of the shader's textures.
    pub fn set_texture(
        &self,
        name: &str,
        texture: impl Into<Texture>,
        sampler: SamplerState,
    ) -> Result<()> {
        self.0.borrow_mut().set_texture(name, texture.into(), sampler)
    }

    /// Sets the matrices of `cna/transform.glsl`, and the view depth that `cna/fog.glsl` uses.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the shader declares one of the
    /// include's names with another type.
    pub fn set_transforms(&self, world: Mat4, view: Mat4, projection: Mat4) -> Result<()> {
        put_transforms(&mut *self.0.borrow_mut(), world, view, projection)
    }

    /// Sets the light uniforms of `cna/lighting.glsl`.
    ///
    /// # Errors
    ///
    /// Same as [`set_transforms`](Self::set_transforms).
    pub fn set_lighting(&self, lighting: &Lighting) -> Result<()> {
        lighting.put(&mut *self.0.borrow_mut())
    }

    /// Sets the fog uniforms of `cna/fog.glsl`. `None` disables fog.
    ///
    /// # Errors
    ///
    /// Same as [`set_transforms`](Self::set_transforms).
    pub fn set_fog(&self, fog: Option<Fog>) -> Result<()> {
        put_fog(&mut *self.0.borrow_mut(), fog)
    }

    /// Sets the bone matrices of `cna/skinning.glsl`. Bones past the end of `bones` are the identity.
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
        // The first member of CNA's uniform block `PC`.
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
            // CNA binds the sprite's texture at binding 2.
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
                    "texture `{}` has not been set; a sprite batch binds only `colorMap`",
                    wanted.name
                ),
            }
        }
        Ok(())
    }
}

/// The values that a sprite batch passes to a custom effect.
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

    /// Applies the remembered values to a new program. A value that does not match is kept for later reloads.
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

    /// Sets a value and remembers it for reloads. Unless `strict`, the program need not declare it.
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

    /// Sets an automatic uniform, if the program uses it.
    fn supply(&mut self, name: &str, value: impl Words) -> Result<()> {
        if self.linked.is_active(name) { self.set(name, value, true) } else { Ok(()) }
    }
}

/// Inserts or replaces a value. It allocates only for a new name.
fn remember<T>(map: &mut BTreeMap<String, T>, name: &str, value: T) {
    match map.get_mut(name) {
        Some(entry) => *entry = value,
        None => drop(map.insert(name.to_owned(), value)),
    }
}

impl Sink for Shared {
    /// Always true, because a reloaded source may use the uniform.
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
