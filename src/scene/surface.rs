//! A user's own GLSL inside the shaders of a scene.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;

use super::programs::{Feature, NAMES, Variant};
use super::tone::check_strength;
use crate::effects::{ShaderEffect, ShaderVariant, UniformValue};
use crate::error::{Result, ensure};
use crate::graphics::{Capability, GraphicsDevice, SamplerState, Texture};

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
    parameters: ShaderEffect,
    changes_depth: bool,
    reach: Cell<Option<f32>>,
    variants: RefCell<HashMap<Variant, Rc<ShaderVariant>>>,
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
    /// - Those of [`ShaderEffect::new`], with the line numbers of your own text.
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
        let stages = Variant::default().with(Feature::BLEND, true).stages([vertex, surface])?;
        Ok(Self(Rc::new(Shared {
            code: [vertex, surface].map(|code| code.map(str::to_owned)),
            parameters: ShaderEffect::for_parameters(device, stages)?,
            changes_depth: vertex.is_some()
                || surface.is_some_and(|code| DEPTH_WORDS.iter().any(|word| code.contains(word))),
            reach: Cell::new(None),
            variants: RefCell::default(),
        })))
    }

    /// As [`ShaderEffect::set`]. A batch uses the values that stand when it ends.
    ///
    /// # Errors
    ///
    /// As for [`ShaderEffect::set`], or if the name starts with `cna_`.
    pub fn set<T: UniformValue>(&self, name: &str, value: T) -> Result<()> {
        check_name(name).and_then(|()| self.0.parameters.set(name, value))
    }

    /// As [`ShaderEffect::set_texture`].
    ///
    /// # Errors
    ///
    /// As for [`ShaderEffect::set_texture`], or if the name starts with `cna_`.
    pub fn set_texture(
        &self,
        name: &str,
        texture: impl Into<Texture>,
        sampler: SamplerState,
    ) -> Result<()> {
        check_name(name).and_then(|()| self.0.parameters.set_texture(name, texture, sampler))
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

    pub(super) fn parameters(&self) -> &ShaderEffect {
        &self.0.parameters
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
        let compiled = Rc::new(ShaderVariant::new(device, stages, NAMES)?);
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
        f.debug_tuple("SurfaceShader").field(&self.0.parameters).finish()
    }
}
