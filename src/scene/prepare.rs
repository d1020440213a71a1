//! Precompiles a scene's shaders.
//!
//! It draws small batches that write no pixels, one for each combination of the features that shaders depend on. So
//! there is no list of variants to keep in step with the passes.

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::batch::ModelBatch;
use super::billboards::{Billboard, BillboardMaterial};
use super::cache::SceneCache;
use super::camera::Camera;
use super::decals::Decal;
use super::fullscreen::{FullscreenPass, FullscreenShader};
use super::light::Light;
use super::options::SceneOptions;
use super::placement::{AnyModel, ModelPlacement};
use crate::error::Result;
use crate::graphics::{Apply, Capability, GraphicsDevice, Inputs};

/// Selects the shader variants that [`ModelBatch::prepare`] compiles. A [`SceneOptions`] converts to one.
///
/// By default these are all the variants for the scene options: with and without shadows, with and without decals,
/// and with the model opaque and fading. Each feature that you turn off roughly halves the time.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct PrepareOptions<'a> {
    scene: SceneOptions<'a>,
    shadows: bool,
    decals: bool,
    fading: bool,
}

impl<'a> PrepareOptions<'a> {
    /// All the variants for `scene`, whose lights and camera position are ignored.
    pub const fn new(scene: SceneOptions<'a>) -> Self {
        Self { scene, shadows: true, decals: true, fading: true }
    }

    /// Whether to compile the variants for shadow-casting lights; true by default.
    pub const fn with_shadows(self, shadows: bool) -> Self {
        Self { shadows, ..self }
    }

    /// Whether to compile the variants for decals; true by default.
    pub const fn with_decals(self, decals: bool) -> Self {
        Self { decals, ..self }
    }

    /// Whether to compile the variants for an opacity below 1; true by default.
    pub const fn with_fading(self, fading: bool) -> Self {
        Self { fading, ..self }
    }

    /// Calls `draw` to fill each batch, with a matrix that places a unit sphere in view.
    fn draw_batches(
        self,
        device: &mut GraphicsDevice,
        mut draw: impl FnMut(&mut ModelBatch<'_>, Mat4) -> Result<()>,
    ) -> Result<()> {
        device.require(Capability::ModelBatch)?;
        let scene = self.scene.with_lights(&[]).with_model_lights(false);
        let in_view = in_view(&Camera::new(scene.view, scene.projection)?);
        let white = device.white_texture().clone();
        let mut draw_all = |device: &mut GraphicsDevice| {
            for shadows in off_and_on(self.shadows) {
                for decals in off_and_on(self.decals) {
                    let mut batch = ModelBatch::begin(device, scene)?;
                    let sun = Light::directional(Vec3::NEG_ONE, Vec3::ONE, 1.0);
                    batch.add_light(sun.with_shadows(shadows))?;
                    if decals {
                        batch.draw_decal(Decal::new(&white, in_view))?;
                    }
                    draw(&mut batch, in_view)?;
                    if shadows || decals { batch.end() } else { batch.end_with_depth().map(drop) }?;
                }
            }
            // This shader clears a moved caster's tile, so compile it even if nothing here received a shadow.
            let blank = FullscreenPass::new(FullscreenShader::BLANK, Vec4::ZERO);
            if self.shadows { blank.program(device, Inputs::default()).map(drop) } else { Ok(()) }
        };

        // The next frame's cascades and levels of detail must continue from the last real frame's.
        let mut cache = SceneCache::take(device);
        let kept = (std::mem::take(&mut cache.shadows), std::mem::take(&mut cache.lod_views));
        cache.put_back(device);
        let outcome = device.preparing(&mut draw_all);
        let mut cache = SceneCache::take(device);
        (cache.shadows, cache.lod_views) = kept;
        cache.put_back(device);
        outcome
    }
}

impl<'a> From<SceneOptions<'a>> for PrepareOptions<'a> {
    fn from(scene: SceneOptions<'a>) -> Self {
        Self::new(scene)
    }
}

impl ModelBatch<'_> {
    /// Precompiles every shader that a model can need in a batch with these options.
    ///
    /// The model then causes no hitch when it first appears, casts a shadow, receives a decal or fades. Call this
    /// while loading, with the same kind of target bound that the scene will use. It changes no pixels and no
    /// device state.
    ///
    /// The placement's shaders and [`with_decals`](ModelPlacement::with_decals) matter, and its world matrix does
    /// not. The shaders serve any number of instances, in a set or not, and other models with the same kinds of
    /// material.
    ///
    /// ```
    /// use cna_llgl::{glam::Mat4, scene::*, *};
    ///
    /// fn load(device: &mut GraphicsDevice, options: SceneOptions<'_>, level: &Model, enemy: &Model) -> Result<()> {
    ///     ModelBatch::prepare(device, options, enemy, Mat4::IDENTITY)?;
    ///     ModelBatch::prepare(device, PrepareOptions::new(options).with_fading(false), level, Mat4::IDENTITY)
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// The errors of [`begin`](Self::begin), [`draw`](Self::draw) and [`end`](Self::end), so a
    /// [`SurfaceShader`](super::SurfaceShader)'s textures must already be set.
    #[doc(alias("warm_up", "precompile"))]
    pub fn prepare<'o, 'm, 'p>(
        device: &mut GraphicsDevice,
        options: impl Into<PrepareOptions<'o>>,
        model: impl Into<AnyModel<'m>>,
        placement: impl Into<ModelPlacement<'p>>,
    ) -> Result<()> {
        let (options, AnyModel(model)): (PrepareOptions<'_>, _) = (options.into(), model.into());
        let mut placement: ModelPlacement<'_> = placement.into();
        placement.check(model)?;
        model.with_all_shown(|model, pose| {
            let bounds = model.bounds(pose)?;
            let radius = Some(bounds.size().length() / 2.0).filter(|radius| radius.is_normal());
            let to_unit = Mat4::from_scale(Vec3::splat(radius.map_or(1.0, f32::recip)))
                * Mat4::from_translation(-bounds.center());
            options.draw_batches(device, |batch, in_view| {
                placement.world = in_view * to_unit;
                off_and_on(options.fading).try_for_each(|fades| {
                    let opacity = if fades { 0.5 } else { 1.0 };
                    batch.draw(AnyModel(model), pose, placement.with_opacity(opacity))
                })
            })
        })
    }

    /// Precompiles the shaders for a material's billboards and ribbons, and for lines. See [`prepare`](Self::prepare).
    ///
    /// # Errors
    ///
    /// The errors of [`begin`](Self::begin), [`draw_billboards`](Self::draw_billboards) and [`end`](Self::end).
    pub fn prepare_billboards<'o>(
        device: &mut GraphicsDevice,
        options: impl Into<PrepareOptions<'o>>,
        material: &BillboardMaterial,
    ) -> Result<()> {
        let options = options.into().with_decals(false);
        // The shader depends on whether any of a batch's materials is lit, and on whether they have several textures.
        let (plain, white) =
            (BillboardMaterial::plain(), BillboardMaterial::new(device.white_texture()));
        let mixes: [&[&BillboardMaterial]; 4] =
            [&[material], &[material, &plain, &white], &[&plain], &[&plain, &white]];
        mixes.into_iter().try_for_each(|materials| {
            options.draw_batches(device, |batch, in_view| {
                let size = Vec2::splat(in_view.x_axis.length());
                let billboard = Billboard::new(in_view.w_axis.truncate(), size);
                materials.iter().try_for_each(|material| batch.draw_billboard(material, billboard))
            })
        })
    }
}

fn off_and_on(may_be_on: bool) -> impl Iterator<Item = bool> {
    [false, true].into_iter().take(1 + usize::from(may_be_on))
}

/// A matrix that moves a unit sphere at the origin to the middle of the view.
fn in_view(camera: &Camera) -> Mat4 {
    let (near, far) = (camera.depth_at(0.0), camera.depth_at(1.0));
    let room = ((far - near) / 2.0).min(near.abs().max(1.0));
    let radius = (camera.radius_at(near + room) / 4.0).min(room / 2.0);
    Mat4::from_translation(camera.center_at(near + room).as_vec3())
        * Mat4::from_scale(Vec3::splat((radius * camera.to_world.x_axis.length()) as f32))
}
