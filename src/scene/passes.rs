//! Readies what a batch has gathered, and has its passes drawn: the shadow maps, and then the picture.

use glam::{Vec2, Vec3};

use super::cache::SceneCache;
use super::camera::Camera;
use super::cascades::Receivers;
use super::environment::Environment;
use super::options::ShadowOptions;
use super::painter::{Painter, Row};
use super::programs::{Variant, link};
use super::shading::{Scene, Shader, variant};
use crate::error::Result;
use crate::graphics::GraphicsDevice;
use crate::model::label;

/// A batch's options, checked and in the shaders' terms.
pub(super) struct Settings {
    pub camera: Camera,
    pub environment: Environment,
    pub environment_intensity: f32,
    pub environment_rotation: f32,
    pub sky: bool,
    pub shadows: ShadowOptions,
    pub fog: (Vec3, f32, f32),
    pub tone: Vec2,
    pub max_anisotropy: u32,
}

impl SceneCache {
    pub fn draw(&mut self, device: &mut GraphicsDevice, settings: &Settings) -> Result<()> {
        let (camera, has_shadows) = (&settings.camera, self.lights.cast_shadows());
        self.queue.gather();
        self.sort(device, has_shadows)?;
        let brdf_lut = self.brdf_lut(device)?;
        let Self { queue, lights, shadows, order, table, backdrops, .. } = self;
        let receivers = has_shadows.then(|| Receivers::new(queue, camera));
        if let Some(receivers) = &receivers {
            shadows.start(settings.shadows, receivers);
            if lights.suns().next().is_some() {
                shadows.cascades.fit(&settings.shadows, camera, (queue, receivers), lights.suns());
            }
        }
        let origin =
            camera.center_at(receivers.map_or(camera.depth_at(0.0), |seen| seen.nearest)).as_vec3();
        let lists = lights.append(camera, origin, shadows, &mut queue.vectors);
        let views_start = queue.vectors.len();
        if has_shadows {
            shadows.append(device, origin, &mut queue.vectors)?;
        }
        table.write(device, &queue.vectors)?;

        let atlas = shadows.atlas.as_ref().filter(|_| has_shadows);
        let scene = &Scene {
            camera,
            origin,
            table: table.or(&brdf_lut),
            lists,
            shadows,
            atlas: atlas
                .map(|atlas| atlas.depth_texture(device))
                .transpose()?
                .map(|depth| (depth, views_start)),
            environment: &settings.environment.filtered,
            environment_setting: Vec2::from_angle(settings.environment_rotation)
                .extend(settings.environment_intensity),
            brdf_lut: &brdf_lut,
            fog: settings.fog,
            max_anisotropy: settings.max_anisotropy,
        };
        let mut painter =
            Painter { scene, settings, queue, rows: &order.rows, instances: &mut order.instances };
        if let Some(atlas) = atlas.filter(|_| !shadows.views.is_empty()) {
            device.in_subgroup("Shadow maps", |device| {
                device.internal_pass(atlas, |device| painter.shadow_maps(device))
            })?;
        }

        device
            .preserving_states(|device| painter.picture(device, &mut order.transparency, backdrops))
    }

    /// Also compiles what is new, so that a shader that fails has drawn nothing.
    fn sort(&mut self, device: &mut GraphicsDevice, has_shadows: bool) -> Result<()> {
        let groups = &self.queue.groups;
        for (index, group) in groups.iter().enumerate().filter(|(_, group)| !group.items.is_empty())
        {
            let mut shader = |has_shadows: Option<bool>| -> Result<(Variant, Shader)> {
                let variant = variant(device, group, has_shadows)?;
                let shader = match (&group.shader, self.programs.get(&variant)) {
                    (Some(own), _) => Shader::Own(own.variant(device, variant)?),
                    (None, Some(known)) => Shader::Stock(known.clone()),
                    (None, None) => {
                        let program = link(device, variant.stages([None; 2])?)?;
                        Shader::Stock(self.programs.entry(variant).or_insert(program).clone())
                    }
                };
                Ok((variant, shader))
            };
            let name = |e: crate::error::Error| {
                e.about(label("material", group.part().material(), &group.material().name))
            };
            let (variant, seen) = shader(Some(has_shadows)).map_err(name)?;
            let cast = (has_shadows && group.casts_shadows || group.is_transmissive())
                .then(|| shader(None))
                .transpose()
                .map_err(name)?;
            self.order.rows.push(Row {
                variant,
                group: index,
                seen,
                depth_only: cast.map(|(_, shader)| shader),
            });
        }
        self.order.rows.sort_unstable_by_key(|row| {
            (row.variant, groups[row.group].material_number, row.group)
        });
        Ok(())
    }
}
