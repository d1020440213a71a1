//! A user's own GLSL inside the shaders of a scene.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;

use glam::Vec4;

use super::programs::{Feature, NAMES, Variant};
use super::tone::check_strength;
use crate::effects::{DrawValues, ShaderParameters, ShaderVariant, UniformValue};
use crate::error::{Result, ensure};
use crate::graphics::{Capability, GraphicsDevice, SamplerState, Texture, digest};

/// A surface's code with none of these leaves its depth alone. Pasted tokens or a continued line could spell
/// any word. One that is found in vain costs only speed.
const DEPTH_WORDS: [&str; 5] = ["discard", "gl_FragDepth", "gl_SampleMask", "##", "\\"];

/// Your own GLSL that moves a model's vertices or changes its surface. The batch still skins, lights
/// and shadows it, and the shadow that it casts follows too.
///
/// A clone is the same shader. `docs/scenes.md` lists the fields of the two structs.
///
/// ```
/// use cna_llgl::scene::SurfaceShader;
/// use cna_llgl::{DeviceOptions, GraphicsDevice, Profile};
///
/// let mut device = GraphicsDevice::hidden(DeviceOptions::new(1, 1).with_profile(Profile::Extended))?;
/// let sway = "uniform float time;
///     void cna_ChangeVertex(inout cna_Vertex vertex) {
///         vertex.position.x += 0.1 * vertex.meshPosition.y * sin(time);
///     }";
/// let snow = "void cna_ChangeSurface(inout cna_Surface surface) {
///         surface.baseColor.rgb = mix(surface.baseColor.rgb, vec3(0.9), step(0.7, surface.normal.y));
///     }";
/// let shader = SurfaceShader::new(&mut device, Some(sway), Some(snow))?;
/// shader.set("time", 1.5)?;
/// # Ok::<(), cna_llgl::Error>(())
/// ```
#[derive(Clone)]
pub struct SurfaceShader(Rc<Shared>);

struct Shared {
    code: [Option<String>; 2],
    parameters: RefCell<ShaderParameters>,
    /// The last batch that was given the values as they now stand, by its catalog's revision.
    bound: Cell<Option<(u64, Binding)>>,
    has_instance_values: bool,
    changes_depth: bool,
    reads_scene_depth: bool,
    reach: Cell<Option<f32>>,
    variants: RefCell<HashMap<Variant, Rc<ShaderVariant>>>,
}

/// A shader's values, as one batch has them.
#[derive(Clone, Copy, Default)]
pub(super) struct Binding {
    /// Stands for the shader and the values that a draw shares.
    pub key: u64,
    /// Where an instance's own values start among the batch's vectors.
    pub values_start: u32,
}

impl SurfaceShader {
    /// Compiles GLSL 4.50 with no `#version` line. `vertex` defines `cna_ChangeVertex`, and `surface`
    /// defines `cna_ChangeSurface`. Each may have uniforms and functions of its own, and the first may
    /// hand values to the second by `out` and `in`.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if both are `None`.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) without [`Capability::ModelBatch`].
    /// - Those of [`ShaderEffect::new`](crate::ShaderEffect::new), with the line numbers of your own text.
    pub fn new(
        device: &mut GraphicsDevice,
        vertex: Option<&str>,
        surface: Option<&str>,
    ) -> Result<Self> {
        device.require(Capability::ModelBatch)?;
        ensure!(
            vertex.or(surface).is_some(),
            InvalidArgument,
            "a surface shader needs code for one stage at least"
        );
        let variant = Variant::default().with(Feature::BLEND, true).with(Feature::HEADER, true);
        let stages = variant.stages([vertex, surface])?;
        // The library's own text has the two definitions.
        let reads_scene_depth = stages[1].mentions(device, "cna_SceneDepth")? > 2;
        let parameters = ShaderParameters::new(device, stages)?;
        Ok(Self(Rc::new(Shared {
            code: [vertex, surface].map(|code| code.map(str::to_owned)),
            has_instance_values: !parameters.instance.is_empty(),
            parameters: RefCell::new(parameters),
            bound: Cell::new(None),
            reads_scene_depth,
            changes_depth: vertex.is_some()
                || surface.is_some_and(|code| DEPTH_WORDS.iter().any(|word| code.contains(word))),
            reach: Cell::new(None),
            variants: RefCell::default(),
        })))
    }

    /// As [`ShaderEffect::set`](crate::ShaderEffect::set). The value holds for the draws that come after this call.
    ///
    /// Draws that differ only in numbers, vectors and matrices are still one draw, for the first 64 floats
    /// that the shader declares. A change to an array, a struct, a block or a texture starts another.
    ///
    /// # Errors
    ///
    /// As for [`ShaderEffect::set`](crate::ShaderEffect::set), or if the name starts with `cna_`.
    pub fn set<T: UniformValue>(&self, name: &str, value: T) -> Result<()> {
        check_name(name)?;
        self.0.bound.set(None);
        self.0.parameters.borrow_mut().set(name, value)
    }

    /// As [`ShaderEffect::set_texture`](crate::ShaderEffect::set_texture), for the draws that come after this call.
    ///
    /// # Errors
    ///
    /// As for [`ShaderEffect::set_texture`](crate::ShaderEffect::set_texture), or if the name starts with `cna_`.
    pub fn set_texture(
        &self,
        name: &str,
        texture: impl Into<Texture>,
        sampler: SamplerState,
    ) -> Result<()> {
        check_name(name)?;
        self.0.bound.set(None);
        self.0.parameters.borrow_mut().set_texture(name, texture.into(), sampler)
    }

    /// How far in the world it moves a vertex at most, so that nothing is culled too soon. Until this
    /// is set, that is taken to be the diagonal of each primitive's bounds.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it is negative or not finite.
    pub fn set_reach(&self, distance: f32) -> Result<()> {
        check_strength("a reach", distance).map(|()| self.0.reach.set(Some(distance)))
    }

    pub(super) fn moves_vertices(&self) -> bool {
        self.0.code[0].is_some()
    }

    /// Whether it can change where an opaque surface has depth.
    pub(super) fn changes_depth(&self) -> bool {
        self.0.changes_depth
    }

    pub(super) fn reach_for(&self, diagonal: f32) -> f32 {
        if self.moves_vertices() { self.0.reach.get().unwrap_or(diagonal) } else { 0.0 }
    }

    pub(super) fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    pub(super) fn reads_scene_depth(&self) -> bool {
        self.0.reads_scene_depth
    }

    pub(super) fn has_instance_values(&self) -> bool {
        self.0.has_instance_values
    }

    /// Gives a batch the values as they now stand, unless it has them.
    #[inline]
    pub(super) fn bind(&self, batch: u64, vectors: &mut Vec<Vec4>) -> Binding {
        if let Some((_, binding)) = self.0.bound.get().filter(|bound| bound.0 == batch) {
            return binding;
        }
        let parameters = &mut *self.0.parameters.borrow_mut();
        let key = digest((self.address(), parameters.shared().digest));
        let binding = Binding { key, values_start: vectors.len() as u32 };
        vectors.extend_from_slice(&parameters.instance);
        self.0.bound.set(Some((batch, binding)));
        binding
    }

    pub(super) fn draw_values(&self) -> Rc<DrawValues> {
        self.0.parameters.borrow_mut().shared().clone()
    }

    /// Compiles it on first use.
    pub(super) fn variant(
        &self,
        device: &mut GraphicsDevice,
        variant: Variant,
    ) -> Result<Rc<ShaderVariant>> {
        if let Some(known) = self.0.variants.borrow().get(&variant) {
            return Ok(known.clone());
        }
        let stages = variant.stages(self.0.code.each_ref().map(Option::as_deref))?;
        let compiled = Rc::new(self.0.parameters.borrow().variant(device, stages, NAMES)?);
        self.0.variants.borrow_mut().insert(variant, compiled.clone());
        Ok(compiled)
    }
}

fn check_name(name: &str) -> Result<()> {
    ensure!(!name.starts_with("cna_"), InvalidArgument, "`{name}` is set by the batch");
    Ok(())
}

impl fmt::Debug for SurfaceShader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SurfaceShader").finish_non_exhaustive()
    }
}
