//! `SurfaceShader`: a user's GLSL hooks in the scene's shaders.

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

/// Surface code with none of these cannot affect depth. Token pasting or a line continuation could spell any word.
/// A false positive costs only speed.
const DEPTH_WORDS: [&str; 5] = ["discard", "gl_FragDepth", "gl_SampleMask", "##", "\\"];

/// Custom GLSL hooks that displace a model's vertices or modify its surface. The batch still skins, lights and
/// shadows the model, and its shadow follows the changes.
///
/// Clones share the shader and its values. `docs/scenes.md` lists the fields of `cna_Vertex` and `cna_Surface`.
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
    /// The last batch that received the current values, identified by its catalog's revision.
    bound: Cell<Option<(u64, Binding)>>,
    has_instance_values: bool,
    changes_depth: bool,
    reads_scene_depth: bool,
    reach: Cell<Option<f32>>,
    variants: RefCell<HashMap<Variant, Rc<ShaderVariant>>>,
}

/// A shader's values within one batch.
#[derive(Clone, Copy, Default)]
pub(super) struct Binding {
    /// A hash of the shader and the values that all the instances of a draw share.
    pub key: u64,
    /// The start of the per-instance values in the batch's vectors.
    pub values_start: u32,
}

impl SurfaceShader {
    /// Compiles the hooks, in GLSL 4.50 with no `#version` line.
    ///
    /// `vertex` defines `cna_ChangeVertex`, and `surface` defines `cna_ChangeSurface`. Each may declare its own
    /// uniforms and functions, and the first may pass values to the second with `out` and `in`.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if both are `None`.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) without [`Capability::ModelBatch`].
    /// - The errors of [`ShaderEffect::new`](crate::ShaderEffect::new), with line numbers in your own source.
    pub fn new(
        device: &mut GraphicsDevice,
        vertex: Option<&str>,
        surface: Option<&str>,
    ) -> Result<Self> {
        device.require(Capability::ModelBatch)?;
        ensure!(
            vertex.or(surface).is_some(),
            InvalidArgument,
            "a surface shader needs code for at least one stage"
        );
        let variant = Variant::default().with(Feature::BLEND, true).with(Feature::HEADER, true);
        let stages = variant.stages([vertex, surface])?;
        // The library's own source mentions it twice, in its two definitions.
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

    /// Sets a uniform for subsequent draws, as [`ShaderEffect::set`](crate::ShaderEffect::set) does.
    ///
    /// Draws that differ only in scalars, vectors and matrices are still one draw call, for the first 64 floats
    /// that the shader declares. Changing an array, a struct, a block or a texture starts another call.
    ///
    /// # Errors
    ///
    /// As for [`ShaderEffect::set`](crate::ShaderEffect::set), or if the name starts with `cna_`.
    pub fn set<T: UniformValue>(&self, name: &str, value: T) -> Result<()> {
        check_name(name)?;
        self.0.bound.set(None);
        self.0.parameters.borrow_mut().set(name, value)
    }

    /// Sets a texture for subsequent draws, as [`ShaderEffect::set_texture`](crate::ShaderEffect::set_texture) does.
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

    /// Sets the maximum vertex displacement, in world units, by which bounds are padded for culling. The default is
    /// the diagonal of each primitive's bounds.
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

    /// Whether the shader can affect an opaque surface's depth or coverage.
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

    /// Appends the current per-instance values to a batch's vectors, unless the batch already has them.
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

    /// Returns a variant, which is compiled on first use.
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
