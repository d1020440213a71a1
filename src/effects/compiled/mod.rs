//! `CompiledEffect`: an XNA game's custom effects.
//!
//! The crate `cna-llgl-d3d9` parses an effect, stores its parameter values and generates its GLSL. This module
//! wraps that in XNA's API and connects it to the device.
//!
//! An `Instance` is one set of parameter values. A `CompiledEffect` owns one, and its parameters, techniques
//! and passes are reference-counted handles to the same instance. Cloning the effect copies the instance, and
//! all copies share the file's data and the linked programs.

mod annotation;
mod data;
mod draw;
mod link;
mod numbers;
mod parameter;
mod render_states;
mod sampler_states;
mod slots;
mod technique;
mod transforms;

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use cna_llgl_d3d9::{self as d3d9, FIRST_VERTEX_SLOT, Values};
pub use cna_llgl_d3d9::{
    ParameterClass as EffectParameterClass, ParameterType as EffectParameterType,
};
use foldhash::HashMap;

pub use self::annotation::EffectAnnotation;
pub use self::data::CompiledEffectData;
use self::draw::BoundPass;
pub(crate) use self::draw::PassSelection;
use self::link::Programs;
pub use self::parameter::EffectParameter;
pub use self::technique::{EffectPass, EffectTechnique};
use self::transforms::Transform;
use super::UniformValue;
use crate::error::{Error, Result, error};
use crate::graphics::{GraphicsDevice, Texture};

/// An HLSL effect compiled for Direct3D 9, or by MonoGame for OpenGL. This is XNA's `Effect`.
///
/// Needs the feature `content`. The guide is `docs/compiled-effects.md`.
///
/// A draw runs each pass of the current technique. Sprites can be drawn in any profile, and other geometry
/// needs [`Capability::CustomEffects3D`](crate::Capability::CustomEffects3D).
///
/// A clone has its own parameter values, as with XNA's `Clone`, and shares the compiled programs. The programs
/// belong to the device that first draws with any of the clones.
///
/// ```no_run
/// use cna_llgl::{content::Content, glam::Vec2, *};
///
/// # let device = &mut GraphicsDevice::hidden(DeviceOptions::new(64, 64))?;
/// # let scene = device.white_texture().clone();
/// let bloom: CompiledEffect = Content::new("Content")?.load(device, "Effects/BloomExtract")?;
/// bloom.set("BloomThreshold", 0.25)?;
/// let mut batch = SpriteBatch::begin(device, SpriteOptions::new().with_compiled_effect(&bloom))?;
/// batch.draw(&scene, Vec2::ZERO)?;
/// batch.end()?;
/// # Ok::<(), Error>(())
/// ```
#[doc(alias("Effect", "HLSL", "fxb", "MGFX"))]
pub struct CompiledEffect(Rc<Instance>);

/// The state that all clones of an effect share.
struct Shared {
    data: CompiledEffectData,
    /// The variable index of each top-level parameter.
    names: HashMap<String, usize>,
    transforms: Vec<(usize, Transform)>,
    programs: RefCell<Programs>,
}

struct Instance {
    shared: Rc<Shared>,
    state: RefCell<State>,
}

#[derive(Clone)]
struct State {
    values: Values,
    technique: usize,
    /// By object index: the value of a texture parameter, or a texture set directly on a sampler.
    textures: Vec<Option<Texture>>,
    slot_textures: [Option<Texture>; FIRST_VERTEX_SLOT],
    /// By pass index: the bindings of its last draw.
    bound: Vec<Option<BoundPass>>,
    scratch: Vec<u32>,
    /// Scratch space that saves the world matrices while a model part overrides them.
    world_matrices: Vec<glam::Mat4>,
}

impl Instance {
    #[inline]
    fn effect(&self) -> &d3d9::Effect {
        &self.shared.data.0
    }

    #[inline]
    fn find(&self, name: &str) -> Result<usize> {
        let effect = self.effect();
        self.shared.names.get(name).copied().or_else(|| effect.find(name)).ok_or_else(|| {
            let names = effect.parameters.iter().map(|&index| &*effect.variables[index].name);
            missing("parameter", name, names)
        })
    }
}

#[cold]
fn missing<'a>(kind: &str, name: &str, names: impl Iterator<Item = &'a str>) -> Error {
    error!(InvalidArgument, "there is no {kind} {name:?} among {:?}", names.collect::<Vec<_>>())
}

impl CompiledEffect {
    /// Creates an effect with the file's default parameter values and its first technique selected.
    ///
    /// No shader is translated or compiled until a draw or [`prepare`](Self::prepare).
    pub fn new(data: CompiledEffectData) -> Self {
        let effect = &*data.0;
        let state = State {
            values: Values::new(effect),
            technique: 0,
            textures: vec![None; effect.objects.len()],
            slot_textures: Default::default(),
            bound: vec![None; effect.passes.len()],
            scratch: Vec::new(),
            world_matrices: Vec::new(),
        };
        // If two parameters have the same name, the first wins.
        let named = effect.parameters.iter().rev();
        let names = named.map(|&index| (effect.variables[index].name.clone(), index)).collect();
        let (transforms, programs) = (Transform::find_all(effect), RefCell::default());
        let shared = Rc::new(Shared { data, names, transforms, programs });
        Self(Rc::new(Instance { shared, state: RefCell::new(state) }))
    }

    /// The parsed data that the effect was created from.
    pub fn data(&self) -> &CompiledEffectData {
        &self.0.shared.data
    }

    /// The top-level parameters in file order, including samplers and shaders.
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = EffectParameter> {
        self.0.effect().parameters.iter().map(|&index| EffectParameter::new(&self.0, index))
    }

    /// Finds a parameter by name, or an element or member by a path such as `Lights[1].Color`.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for an unknown name. The message lists the valid
    /// names.
    pub fn parameter(&self, name: &str) -> Result<EffectParameter> {
        self.0.find(name).map(|index| EffectParameter::new(&self.0, index))
    }

    /// Finds the first parameter with this semantic, ignoring case.
    #[doc(alias = "GetParameterBySemantic")]
    pub fn parameter_by_semantic(&self, semantic: &str) -> Option<EffectParameter> {
        self.parameters()
            .find(|each| each.semantic().is_some_and(|own| own.eq_ignore_ascii_case(semantic)))
    }

    /// Sets a numeric parameter by name. See [`EffectParameter::set`] for the accepted values.
    ///
    /// # Errors
    ///
    /// The errors of [`parameter`](Self::parameter) and [`EffectParameter::set`].
    #[inline]
    #[doc(alias = "SetValue")]
    pub fn set<T: UniformValue>(&self, name: &str, value: T) -> Result<()> {
        self.0.set(self.0.find(name)?, &value)
    }

    /// Sets a texture or sampler parameter by name. See [`EffectParameter::set_texture`].
    ///
    /// # Errors
    ///
    /// The errors of [`parameter`](Self::parameter) and [`EffectParameter::set_texture`].
    pub fn set_texture(&self, name: &str, texture: impl Into<Texture>) -> Result<()> {
        self.0.set_texture(self.0.find(name)?, Some(texture.into()))
    }

    /// Binds a texture to a pixel shader slot, like XNA's `GraphicsDevice.Textures[slot]`.
    ///
    /// A sampler in `register(s1)` reads slot 1, unless it names a texture parameter that has been set.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) for a slot above 15.
    #[doc(alias("Textures", "TextureCollection"))]
    pub fn set_slot_texture(&self, slot: usize, texture: impl Into<Texture>) -> Result<()> {
        self.put_in_slot(slot, Some(texture.into()))
    }

    /// Unbinds the texture of a pixel shader slot.
    ///
    /// # Errors
    ///
    /// Same as [`set_slot_texture`](Self::set_slot_texture).
    pub fn clear_slot_texture(&self, slot: usize) -> Result<()> {
        self.put_in_slot(slot, None)
    }

    fn put_in_slot(&self, slot: usize, texture: Option<Texture>) -> Result<()> {
        let past = || error!(OutOfRange, "texture slot {slot} is past the limit of 15");
        *self.0.state.borrow_mut().slot_textures.get_mut(slot).ok_or_else(past)? = texture;
        Ok(())
    }

    /// The techniques in file order.
    pub fn techniques(&self) -> impl ExactSizeIterator<Item = EffectTechnique> {
        (0..self.0.effect().techniques.len()).map(|index| EffectTechnique::new(&self.0, index))
    }

    /// Finds the first technique with this name.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for an unknown name. The message lists the valid
    /// names.
    pub fn technique(&self, name: &str) -> Result<EffectTechnique> {
        let names = self.0.effect().techniques.iter().map(|technique| &*technique.name);
        let index = names.clone().position(|own| own == name);
        index
            .map(|at| EffectTechnique::new(&self.0, at))
            .ok_or_else(|| missing("technique", name, names))
    }

    /// The technique that draws use. It is `None` only if the effect has no techniques.
    pub fn current_technique(&self) -> Option<EffectTechnique> {
        self.techniques().nth(self.0.state.borrow().technique)
    }

    /// Selects the current technique by name.
    ///
    /// # Errors
    ///
    /// Same as [`technique`](Self::technique).
    #[doc(alias = "CurrentTechnique")]
    pub fn set_technique(&self, name: &str) -> Result<()> {
        self.technique(name).map(|technique| technique.make_current())
    }

    /// Precompiles every pass of every technique. See [`EffectPass::prepare`].
    ///
    /// # Errors
    ///
    /// Same as [`EffectPass::prepare`].
    pub fn prepare(&self, device: &mut GraphicsDevice) -> Result<()> {
        (0..self.0.effect().passes.len()).try_for_each(|pass| self.0.prepare(device, pass))
    }

    /// The number of shader programs that this effect and its clones have compiled.
    pub fn program_count(&self) -> usize {
        self.0.shared.programs.borrow().count()
    }
}

impl Clone for CompiledEffect {
    fn clone(&self) -> Self {
        Self(Rc::new(Instance { shared: self.0.shared.clone(), state: self.0.state.clone() }))
    }
}

impl fmt::Debug for CompiledEffect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CompiledEffect")
            .field("parameters", &self.parameters().collect::<Vec<_>>())
            .field("techniques", &self.techniques().collect::<Vec<_>>())
            .finish()
    }
}
