//! `ModelBatch`.

use std::fmt;

use super::billboards::{Billboard, BillboardMaterial, Line, RibbonPoint};
use super::cache::SceneCache;
use super::camera::Camera;
use super::decals::Decal;
use super::light::Light;
use super::lod::{LodGroup, LodState};
use super::options::SceneOptions;
use super::placed_part::PlacedModel;
use super::placement::{AnyModel, ModelPlacement};
use super::set::PlacementSet;
use super::settings::Settings;
use crate::error::{Result, ensure};
use crate::graphics::{Capability, DepthFormat, GraphicsDevice, Texture2D};
use crate::model::pose::Pose;
use crate::model::style::StyledView;

/// Draws models with glTF's physically based shading, lights and shadows.
///
/// Begin with a camera, draw models in any order, and end. The batch does frustum culling, draws the opaque meshes
/// of each material in one multi-draw call, and sorts blended meshes. It draws into the bound target and viewport,
/// and leaves its depth there for later draws.
///
/// ```
/// use cna_llgl::glam::{Mat4, Vec3, Vec4, camera::rh, vec3};
/// use cna_llgl::model::{MaterialData, ModelData, PrimitiveData};
/// use cna_llgl::scene::{Light, ModelBatch, SceneOptions};
/// use cna_llgl::*;
///
/// let device = &mut GraphicsDevice::hidden(DeviceOptions::new(64, 64).with_profile(Profile::Extended))?;
/// let ball = ModelData::from_shape(PrimitiveData::sphere(0.5, 32)?, MaterialData::matte(Vec4::ONE));
/// let ball = Model::new(device, &ball)?;
/// let pose = ball.rest_pose();
///
/// // Each frame:
/// let view = rh::view::look_at_mat4(vec3(0.0, 2.0, 5.0), Vec3::ZERO, Vec3::Y);
/// let projection = rh::proj::directx::perspective(0.8, 1.0, 0.1, 100.0);
/// device.clear(Color::CORNFLOWER_BLUE)?;
/// let mut batch = ModelBatch::begin(device, SceneOptions::new(view, projection))?;
/// batch.add_light(Light::directional(vec3(-1.0, -1.0, 0.0), Vec3::ONE, 3.0).with_shadows(true))?;
/// for x in [-1.0, 0.0, 1.0] {
///     batch.draw(&ball, &pose, Mat4::from_translation(Vec3::X * x))?;
/// }
/// batch.end()?;
/// # Ok::<(), Error>(())
/// ```
#[must_use = "a batch draws nothing until it is given models"]
pub struct ModelBatch<'a> {
    device: &'a mut GraphicsDevice,
    settings: Settings,
    /// `None` if the models' own lights are off, or else whether they cast shadows.
    model_lights: Option<bool>,
    /// `Some` until the batch has ended.
    cache: Option<Box<SceneCache>>,
}

impl<'a> ModelBatch<'a> {
    /// Starts a batch. An 8-bit target receives tone-mapped sRGB. A float target receives linear HDR colour, for
    /// [`Finish`](super::Finish) to tone-map.
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) without [`Capability::ModelBatch`].
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a camera matrix or an option is not finite, or a
    ///   camera matrix is not invertible; [`OutOfRange`](crate::ErrorKind::OutOfRange) if an option is outside its
    ///   range.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if the target has no depth buffer, if several
    ///   targets are bound, or if reversed and ordinary depth would be mixed in the target.
    /// - The errors of [`add_light`](Self::add_light).
    pub fn begin(device: &'a mut GraphicsDevice, options: SceneOptions<'_>) -> Result<Self> {
        device.require(Capability::ModelBatch)?;
        let has_depth = device.target_formats().1 != DepthFormat::None;
        ensure!(has_depth, InvalidOperation, "a model batch needs a target with a depth format");
        let count = device.render_targets().len();
        ensure!(
            count <= 1,
            InvalidOperation,
            "a model batch draws into one target, but {count} are bound"
        );
        let mut cache = SceneCache::take(device);
        let lit = options.lights.iter().try_for_each(|&light| cache.lights.push(light));
        match lit.and_then(|()| Settings::new(device, &mut cache, &options)) {
            Ok(settings) => {
                cache.sets.view = cache.lod_views.view(&settings.camera, device.viewport_area());
                let model_lights = options.model_lights.then_some(options.model_light_shadows);
                Ok(Self { device, settings, model_lights, cache: Some(cache) })
            }
            Err(error) => {
                cache.put_back(device);
                Err(error)
            }
        }
    }

    /// Adds a light. It lights the whole batch, including models that were added earlier.
    ///
    /// # Errors
    ///
    /// Each error names the light by its index in the batch.
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a value is not finite, the colour or intensity
    ///   is negative, or the direction, range or cone angles are invalid.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) above 1,024 lights, 32 shadow-casting lights, or 2
    ///   shadow-casting directional lights.
    pub fn add_light(&mut self, light: Light) -> Result<()> {
        self.cache.as_mut().expect("the batch has not ended").lights.push(light)
    }

    /// Adds a model and its lights. The pose, the overrides and any shader's values are captured by this call, so
    /// they can be changed for the next draw.
    ///
    /// # Errors
    ///
    /// A failed draw adds nothing, and the batch stays usable.
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the pose belongs to another model, or the
    ///   placement or a material is not finite.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the opacity or depth layer is outside its range, a shader
    ///   is assigned to a material that the model lacks, or the batch is full.
    /// - [`WrongDevice`](crate::ErrorKind::WrongDevice) if another device made the model.
    /// - The errors of [`add_light`](Self::add_light), for the model's lights.
    #[inline]
    pub fn draw<'m, 'p>(
        &mut self,
        model: impl Into<AnyModel<'m>>,
        pose: &Pose,
        placement: impl Into<ModelPlacement<'p>>,
    ) -> Result<()> {
        self.add(model.into(), pose, &placement.into())
    }

    fn add(
        &mut self,
        AnyModel(view): AnyModel<'_>,
        pose: &Pose,
        placement: &ModelPlacement<'_>,
    ) -> Result<()> {
        self.transaction(|device, cache, camera, model_lights| {
            let model = cache.place(view, pose, placement, model_lights)?;
            cache.queue.push(device, model, &camera.frustum)
        })
    }

    /// Adds the level of detail that suits the object's screen size, and returns its index, or `None` below the cutoff.
    ///
    /// `state` is this object's own, kept between frames. `pose` is a pose of the most detailed model.
    ///
    /// # Errors
    ///
    /// As for [`draw`](Self::draw).
    pub fn draw_lod<'p>(
        &mut self,
        group: &LodGroup,
        state: &mut LodState,
        pose: &Pose,
        placement: impl Into<ModelPlacement<'p>>,
    ) -> Result<Option<usize>> {
        let placement: ModelPlacement<'_> = placement.into();
        let (mut next, mut picked) = (*state, None);
        self.transaction(|device, cache, camera, model_lights| {
            let sphere = group.sphere_at(&placement.world);
            let world = placement.world;
            ensure!(sphere.is_finite(), InvalidArgument, "the world matrix {world} is not finite");
            let level = group.sizes.pick(&cache.sets.view, sphere, &mut next);
            picked = Some(level).filter(|&level| level < group.level_count());
            if picked.is_none() || !group.finest().model.placed_lights.is_empty() {
                cache.place(group.finest(), pose, &placement, model_lights)?;
            }
            let Some(level) = picked else { return Ok(()) };
            group.with_level_posed(level, pose, |model, pose| {
                let model = cache.place(model, pose, &placement, None)?;
                cache.queue.push(device, model, &camera.frustum)
            })
        })?;
        *state = next;
        Ok(picked)
    }

    /// Adds the models of a [`PlacementSet`], and those of their lights that reach the view.
    ///
    /// # Errors
    ///
    /// A failed draw adds nothing, and the batch stays usable.
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the batch is full.
    /// - [`WrongDevice`](crate::ErrorKind::WrongDevice) if another device made one of the models.
    /// - The errors of [`add_light`](Self::add_light), for the models' lights.
    pub fn draw_set(&mut self, set: &PlacementSet) -> Result<()> {
        self.transaction(|device, cache, camera, model_lights| {
            let SceneCache { queue, sets, lights, .. } = cache;
            if let Some(shadows) = model_lights {
                sets.lights_in(&set.0, &camera.frustum)
                    .try_for_each(|light| lights.push(light.with_shadows(shadows)))?;
            }
            sets.show(device, queue, &set.0, &camera.frustum)
        })
    }

    /// Adds one billboard. For many, [`draw_billboards`](Self::draw_billboards) is faster.
    ///
    /// # Errors
    ///
    /// As for [`draw_billboards`](Self::draw_billboards).
    #[inline]
    pub fn draw_billboard(
        &mut self,
        material: &BillboardMaterial,
        billboard: Billboard,
    ) -> Result<()> {
        let billboards = &mut self.cache.as_mut().expect("the batch has not ended").billboards;
        let material = billboards.list_material(self.device, material)?;
        billboards.push_billboard(&self.settings.camera, &material, billboard)
    }

    /// Adds billboards that share one material.
    ///
    /// # Errors
    ///
    /// A failed call adds no billboards, and the batch stays usable. An error names the billboard by its index.
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a value is not finite, an intensity or the
    ///   softness is negative, or an axis has zero length.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for an opacity outside 0 to 1, a source rectangle outside the
    ///   texture, or more than 4,194,304 billboards in view.
    /// - [`WrongDevice`](crate::ErrorKind::WrongDevice) if another device made the texture, and
    ///   [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if it is the bound target.
    pub fn draw_billboards(
        &mut self,
        material: &BillboardMaterial,
        billboards: impl IntoIterator<Item = Billboard>,
    ) -> Result<()> {
        self.quad_transaction(|device, cache, camera| {
            let material = cache.billboards.list_material(device, material)?;
            billboards.into_iter().enumerate().try_for_each(|(number, billboard)| {
                let pushed = cache.billboards.push_billboard(camera, &material, billboard);
                pushed.map_err(|e| e.about(format_args!("billboard {number}")))
            })
        })
    }

    /// Adds a ribbon (trail): a camera-facing strip through `points`. The texture's U runs along the strip, and
    /// each segment is sorted like a billboard.
    ///
    /// # Errors
    ///
    /// As for [`draw_billboards`](Self::draw_billboards), or for a negative width.
    pub fn draw_ribbon(
        &mut self,
        material: &BillboardMaterial,
        points: impl IntoIterator<Item = RibbonPoint>,
    ) -> Result<()> {
        self.quad_transaction(|device, SceneCache { billboards, queue, .. }, camera| {
            let material = billboards.list_material(device, material)?;
            billboards.push_ribbon((camera, &mut queue.vectors), &material, points.into_iter())
        })
    }

    /// Adds unlit lines, which are sorted like billboards.
    ///
    /// # Errors
    ///
    /// A failed call adds no lines, and the batch stays usable. An error names the line by its index.
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if an end point is not finite.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a width is outside its range, or the batch is full.
    pub fn draw_lines(&mut self, lines: impl IntoIterator<Item = Line>) -> Result<()> {
        self.quad_transaction(|device, SceneCache { billboards, queue, .. }, camera| {
            lines.into_iter().enumerate().try_for_each(|(number, line)| {
                let pushed = billboards.push_line(device, (camera, &mut queue.vectors), line);
                pushed.map_err(|e| e.about(format_args!("line {number}")))
            })
        })
    }

    /// Adds a decal. It is projected onto every mesh in the batch that [receives
    /// decals](ModelPlacement::with_decals), including those added earlier.
    ///
    /// # Errors
    ///
    /// A failed call adds nothing, and the batch stays usable.
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a value is not finite, or the decal's box has no
    ///   volume.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a value is outside its range, more than 65,536 decals are
    ///   in view, an image is over 4096 texels a side, or the distinct images in view do not fit in an atlas of
    ///   8192×8192.
    /// - The texture errors of [`draw_billboards`](Self::draw_billboards).
    pub fn draw_decal(&mut self, decal: Decal<'_>) -> Result<()> {
        let decals = &mut self.cache.as_mut().expect("the batch has not ended").decals;
        decals.push(self.device, &self.settings.camera, &decal).map_err(|e| e.about("the decal"))
    }

    #[inline(always)]
    fn quad_transaction(
        &mut self,
        add: impl FnOnce(&GraphicsDevice, &mut SceneCache, &Camera) -> Result<()>,
    ) -> Result<()> {
        let cache = self.cache.as_mut().expect("the batch has not ended");
        let (count, vector_count) = (cache.billboards.len(), cache.queue.vectors.len());
        add(self.device, cache, &self.settings.camera).inspect_err(|_| {
            cache.billboards.truncate(count);
            cache.queue.vectors.truncate(vector_count);
        })
    }

    /// Runs `add`, and rolls back everything that it added if it fails.
    #[inline(always)]
    fn transaction(
        &mut self,
        add: impl FnOnce(&GraphicsDevice, &mut SceneCache, &Camera, Option<bool>) -> Result<()>,
    ) -> Result<()> {
        let cache = self.cache.as_mut().expect("the batch has not ended");
        let (checkpoint, light_count) = (cache.queue.checkpoint(), cache.lights.count());
        add(self.device, cache, &self.settings.camera, self.model_lights).inspect_err(|_| {
            cache.queue.roll_back(checkpoint);
            cache.lights.truncate(light_count);
        })
    }

    /// Ends the batch, and draws everything in it.
    ///
    /// The device's stencil, scissor, fill mode and colour mask apply, and its states are restored afterwards.
    /// Dropping a batch also ends it, and the next `present` then reports any error.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a material needs more textures than a shader can bind, the
    ///   shadow atlas is too large, or the lights or the decals together cover the view more than 600 times.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if a [`SurfaceShader`](super::SurfaceShader)'s
    ///   texture was not set when its model was added.
    /// - The errors of [`GraphicsDevice::draw_primitives`].
    pub fn end(mut self) -> Result<()> {
        self.finish()
    }

    /// Ends the batch, and returns the scene's linear depth as a texture for your own shaders. The target may be
    /// multisampled.
    ///
    /// The texture has [`SurfaceFormat::Single`](crate::SurfaceFormat::Single), with one texel for each pixel of
    /// the viewport. A texel is the surface's distance along the camera's view axis. Where nothing was drawn it is
    /// the far plane's distance, or 10³⁰ if that is infinite. The texture is not overwritten while you keep it.
    ///
    /// # Errors
    ///
    /// As for [`end`](Self::end).
    pub fn end_with_depth(mut self) -> Result<Texture2D> {
        self.finish()?;
        let mut cache = SceneCache::take(self.device);
        let depth = cache.depths.target(self.device).and_then(|target| {
            cache
                .depths
                .fill(self.device, &self.settings.camera, &target)
                .map(|()| (*target).clone())
        });
        cache.put_back(self.device);
        depth
    }

    fn finish(&mut self) -> Result<()> {
        let Some(mut cache) = self.cache.take() else { return Ok(()) };
        let outcome =
            self.device.in_subgroup("ModelBatch", |device| cache.draw(device, &self.settings));
        cache.put_back(self.device);
        outcome
    }
}

impl SceneCache {
    /// Validates a draw, and adds the model's lights if model lights are on.
    #[inline(always)]
    fn place<'m>(
        &mut self,
        model: StyledView<'m>,
        pose: &'m Pose,
        placement: &'m ModelPlacement<'m>,
        model_lights: Option<bool>,
    ) -> Result<PlacedModel<'m>> {
        let Self { queue, lights, .. } = self;
        let model = PlacedModel::new(model, pose, placement, &mut queue.matrices)?;
        if let Some(shadows) = model_lights {
            model.for_each_light(&queue.matrices, |light| {
                lights.push(light.with_shadows(shadows))
            })?;
        }
        Ok(model)
    }
}

impl Drop for ModelBatch<'_> {
    fn drop(&mut self) {
        if !std::thread::panicking()
            && let Err(error) = self.finish()
        {
            self.device.unreported_error.get_or_insert(error.about("ending a dropped model batch"));
        }
    }
}

impl fmt::Debug for ModelBatch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lights = self.cache.as_ref().map_or(0, |cache| cache.lights.count());
        f.debug_struct("ModelBatch").field("lights", &lights).finish_non_exhaustive()
    }
}
