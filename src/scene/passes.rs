//! Uploads a batch's data and runs its passes: shadow maps, ambient occlusion, and then the colour passes.

use glam::Vec2;

use super::cache::{FrameLists, SceneCache};
use super::cascades::Receivers;
use super::depth::viewport_grid;
use super::group::Group;
use super::painter::Painter;
use super::settings::Settings;
use super::shading::{Scene, SceneFeatures};
use super::shadows::append_views;
use super::tone::LINEAR;
use crate::error::Result;
use crate::graphics::GraphicsDevice;

impl SceneCache {
    pub fn draw(&mut self, device: &mut GraphicsDevice, settings: &Settings) -> Result<()> {
        let (camera, has_shadows) = (&settings.camera, self.lights.cast_shadows());
        let brdf_lut = self.brdf_lut(device)?;
        let Self {
            queue,
            sets,
            lights,
            shadows,
            atlas,
            programs,
            frame,
            backdrops,
            billboards,
            decals,
            depths,
            occlusion,
            ..
        } = self;
        let FrameLists { history, casters, rows, draws, sorting, table } = frame;
        let receivers = has_shadows.then(|| Receivers::new(queue, billboards.receivers(), camera));
        if let Some(receivers) = &receivers {
            shadows.start(settings.shadows, receivers);
            if lights.suns().next().is_some() {
                shadows.cascades.fit(
                    &settings.shadows,
                    camera,
                    (queue, sets),
                    receivers,
                    lights.suns(),
                );
            }
        }
        let origin =
            camera.center_at(receivers.map_or(camera.depth_at(0.0), |seen| seen.nearest)).as_vec3();
        let lists = lights.append(camera, origin, shadows, &mut queue.vectors)?;
        let decals = decals.append(device, (camera, origin), &mut queue.vectors)?;
        billboards.upload(device, &mut queue.vectors)?;
        let views_start = queue.vectors.len();
        if has_shadows {
            let changes = history.advance(device, queue, sets);
            atlas.arrange(device, &shadows.views, settings.shadows.size / 4, changes)?;
            append_views(atlas, origin, &mut queue.vectors);
            casters.find(device, &atlas.tiles, queue, sets)?;
        }
        let targets = |options| occlusion.for_viewport(device, options).map(|own| (options, own));
        let occlusion = settings.ambient_occlusion.map(targets).transpose()?;
        let reads_depth =
            billboards.has_soft() || queue.catalog.groups.iter().any(Group::reads_scene_depth);
        let opaque_depth = reads_depth.then(|| depths.target(device)).transpose()?;
        let features = SceneFeatures {
            shadows: has_shadows,
            decals: decals.is_some(),
            occlusion: occlusion.is_some(),
        };
        rows.fill(device, programs, &queue.catalog.groups, features)?;
        table.write(device, &queue.vectors)?;

        let target = atlas.target.clone().filter(|_| has_shadows);
        let depth = target.as_ref().map(|target| target.depth_texture(device)).transpose()?;
        let scene = &Scene {
            camera,
            origin,
            table: table.or(&brdf_lut),
            lists,
            shadows,
            atlas: depth.map(|depth| (depth, views_start)),
            environment: &settings.environment.filtered,
            environment_setting: Vec2::from_angle(settings.environment_rotation)
                .extend(settings.environment_intensity),
            brdf_lut: &brdf_lut,
            fog: settings.fog,
            max_anisotropy: settings.max_anisotropy,
            opaque_depth: opaque_depth.as_deref(),
            viewport_grid: viewport_grid(device),
            occlusion: occlusion
                .as_ref()
                .map(|(options, own)| (&*own.result, options.setting(camera))),
            decals,
        };
        sorting.sort(camera, queue, rows, billboards);
        let mut painter = Painter { scene, settings, queue, billboards, rows, lists: draws };
        if let Some(target) = target.filter(|_| atlas.tiles.iter().any(|tile| tile.stale.is_some()))
        {
            device.in_subgroup("Shadow maps", |device| {
                let drawn = device
                    .internal_pass(&target, |device| painter.shadow_maps(device, atlas, casters));
                drawn.inspect_err(|_| atlas.tiles.clear())
            })?;
        }
        if let Some(occlusion) = &occlusion {
            device.in_subgroup("Ambient occlusion", |device| {
                painter.ambient_occlusion(device, programs, occlusion)
            })?;
        }
        if settings.tone == LINEAR {
            device.note_linear_light();
        }
        device.preserving_states(|device| {
            painter.opaque(device, programs, sorting.has_glass.then_some(&mut *backdrops))?;
            opaque_depth.iter().try_for_each(|target| depths.fill(device, camera, target))?;
            painter.transparent(device, sorting, backdrops)
        })
    }
}
