//! `CompiledEffect`: an XNA game's own effects.
//!
//! The crate `cna-llgl-d3d9` reads an effect, keeps its values and writes its GLSL. This module gives
//! that XNA's shape, and connects it to the device.
//!
//! An `Instance` is one set of values. A `CompiledEffect` owns one, and its parameters, techniques and
//! passes are counted handles on the same. Cloning the effect copies the instance, and all copies share
//! the file's data and the linked programs.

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

/// XNA's `Effect`: HLSL that has been compiled for Direct3D 9, or by MonoGame for OpenGL. It needs the
/// feature `content`, and `docs/compiled-effects.md` is the guide.
///
/// A draw runs each pass of the current technique. On sprites that works in any profile, and on other
/// geometry it needs [`Capability::CustomEffects3D`](crate::Capability::CustomEffects3D).
///
/// A clone has values of its own, as XNA's `Clone` gives, and shares the compiled programs. Those
/// belong to the device that first draws with one of them.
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

/// What all clones of an effect share.
struct Shared {
    data: CompiledEffectData,
    /// The variable of each parameter at the top.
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
    /// By object: what a texture parameter holds, or a sampler in place of its own.
    textures: Vec<Option<Texture>>,
    slot_textures: [Option<Texture>; FIRST_VERTEX_SLOT],
    /// By pass, what it was last drawn with.
    bound: Vec<Option<BoundPass>>,
    scratch: Vec<u32>,
    /// Room for what a part of a model changes for a moment.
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
    /// An effect with the file's default values, and with its first technique current. No shader is
    /// translated or compiled yet.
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
        // The first of two with one name wins.
        let named = effect.parameters.iter().rev();
        let names = named.map(|&index| (effect.variables[index].name.clone(), index)).collect();
        let (transforms, programs) = (Transform::find_all(effect), RefCell::default());
        let shared = Rc::new(Shared { data, names, transforms, programs });
        Self(Rc::new(Instance { shared, state: RefCell::new(state) }))
    }

    /// What it was made from.
    pub fn data(&self) -> &CompiledEffectData {
        &self.0.shared.data
    }

    /// Its parameters in the file's order, with its samplers and shaders among them.
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = EffectParameter> {
        self.0.effect().parameters.iter().map(|&index| EffectParameter::new(&self.0, index))
    }

    /// A parameter by its name, or a part of one, such as `Lights[1].Color`.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument), with the names that there are.
    pub fn parameter(&self, name: &str) -> Result<EffectParameter> {
        self.0.find(name).map(|index| EffectParameter::new(&self.0, index))
    }

    /// The first parameter that has this semantic, in any letter case.
    #[doc(alias = "GetParameterBySemantic")]
    pub fn parameter_by_semantic(&self, semantic: &str) -> Option<EffectParameter> {
        self.parameters()
            .find(|each| each.semantic().is_some_and(|own| own.eq_ignore_ascii_case(semantic)))
    }

    /// Sets a [`parameter`](Self::parameter), as [`EffectParameter::set`] does.
    ///
    /// # Errors
    ///
    /// Those of both.
    #[inline]
    #[doc(alias = "SetValue")]
    pub fn set<T: UniformValue>(&self, name: &str, value: T) -> Result<()> {
        self.0.set(self.0.find(name)?, &value)
    }

    /// Sets a [`parameter`](Self::parameter), as [`EffectParameter::set_texture`] does.
    ///
    /// # Errors
    ///
    /// Those of both.
    pub fn set_texture(&self, name: &str, texture: impl Into<Texture>) -> Result<()> {
        self.0.set_texture(self.0.find(name)?, Some(texture.into()))
    }

    /// Stands for XNA's `GraphicsDevice.Textures[slot]`: a pixel shader's sampler in `register(s1)` reads
    /// slot 1, unless it names a texture parameter that has been set.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) for a slot above 15.
    #[doc(alias("Textures", "TextureCollection"))]
    pub fn set_slot_texture(&self, slot: usize, texture: impl Into<Texture>) -> Result<()> {
        self.put_in_slot(slot, Some(texture.into()))
    }

    /// Empties a slot.
    ///
    /// # Errors
    ///
    /// As for [`set_slot_texture`](Self::set_slot_texture).
    pub fn clear_slot_texture(&self, slot: usize) -> Result<()> {
        self.put_in_slot(slot, None)
    }

    fn put_in_slot(&self, slot: usize, texture: Option<Texture>) -> Result<()> {
        let past = || error!(OutOfRange, "texture slot {slot} is past the limit of 15");
        *self.0.state.borrow_mut().slot_textures.get_mut(slot).ok_or_else(past)? = texture;
        Ok(())
    }

    /// Its techniques in the file's order.
    pub fn techniques(&self) -> impl ExactSizeIterator<Item = EffectTechnique> {
        (0..self.0.effect().techniques.len()).map(|index| EffectTechnique::new(&self.0, index))
    }

    /// The first technique of this name.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument), with the names that there are.
    pub fn technique(&self, name: &str) -> Result<EffectTechnique> {
        let names = self.0.effect().techniques.iter().map(|technique| &*technique.name);
        let index = names.clone().position(|own| own == name);
        index
            .map(|at| EffectTechnique::new(&self.0, at))
            .ok_or_else(|| missing("technique", name, names))
    }

    /// The technique that a draw runs. It is `None` only if the effect has none.
    pub fn current_technique(&self) -> Option<EffectTechnique> {
        self.techniques().nth(self.0.state.borrow().technique)
    }

    /// Makes a [`technique`](Self::technique) the current one.
    ///
    /// # Errors
    ///
    /// As for [`technique`](Self::technique).
    #[doc(alias = "CurrentTechnique")]
    pub fn set_technique(&self, name: &str) -> Result<()> {
        self.technique(name).map(|technique| technique.make_current())
    }

    /// [Prepares](EffectPass::prepare) every pass of every technique.
    ///
    /// # Errors
    ///
    /// Those of [`EffectPass::prepare`].
    pub fn prepare(&self, device: &mut GraphicsDevice) -> Result<()> {
        (0..self.0.effect().passes.len()).try_for_each(|pass| self.0.prepare(device, pass))
    }

    /// How many programs it and its clones have compiled so far.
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
