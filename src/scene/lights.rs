//! A batch's lights, as `shaders/scene/lights.glsl` reads them.

use glam::{Vec2, Vec3, Vec4};

use super::camera::Camera;
use super::frustum::Aabb;
use super::light::Light;
use super::light_grid::LightGrid;
use super::shadows::Shadows;
use crate::error::{Result, ensure};
use crate::model::LightKind;

const MAX_LIGHTS: usize = 1024;
const MAX_SHADOW_LIGHTS: usize = 32;
const MAX_DIRECTIONAL_SHADOW_LIGHTS: usize = 2;

#[derive(Default)]
pub(super) struct Lights {
    all: Vec<Light>,
    /// The lights that pass frustum culling, each with its index in `all`.
    seen: Vec<(usize, Light)>,
    cells: LightGrid,
}

/// The values of `cna_LightLists` and `cna_CellDepths`.
#[derive(Clone, Copy, Default)]
pub(super) struct Lists {
    pub starts: Vec4,
    pub depths: Vec2,
}

impl Lights {
    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn truncate(&mut self, count: usize) {
        self.all.truncate(count);
    }

    pub fn cast_shadows(&self) -> bool {
        self.all.iter().any(|light| light.casts_shadows)
    }

    /// The directions of the directional lights that cast shadows.
    pub fn suns(&self) -> impl Iterator<Item = Vec3> + Clone {
        self.all
            .iter()
            .filter(|light| light.casts_shadows && light.is_directional())
            .map(Light::unit_direction)
    }

    pub fn push(&mut self, light: Light) -> Result<()> {
        let check = || {
            light.check()?;
            ensure!(
                self.all.len() < MAX_LIGHTS,
                OutOfRange,
                "a batch has a limit of {MAX_LIGHTS} lights"
            );
            let shadowing =
                self.all.iter().take_while(|_| light.casts_shadows).filter(|l| l.casts_shadows);
            ensure!(
                shadowing.clone().count() < MAX_SHADOW_LIGHTS,
                OutOfRange,
                "a batch has a limit of {MAX_SHADOW_LIGHTS} shadow-casting lights"
            );
            ensure!(
                !light.is_directional()
                    || shadowing.filter(|l| l.is_directional()).count()
                        < MAX_DIRECTIONAL_SHADOW_LIGHTS,
                OutOfRange,
                "a batch has a limit of {MAX_DIRECTIONAL_SHADOW_LIGHTS} shadow-casting directional lights"
            );
            Ok(())
        };
        check().map_err(|e| e.about(format_args!("light {}", self.all.len())))?;
        self.all.push(light);
        Ok(())
    }

    /// Appends the lights that reach the view, and adds shadow views for those that cast shadows.
    pub fn append(
        &mut self,
        camera: &Camera,
        origin: Vec3,
        shadows: &mut Shadows,
        vectors: &mut Vec<Vec4>,
    ) -> Result<Lists> {
        let is_seen = |(_, light): &(usize, Light)| {
            light.color * light.intensity != Vec3::ZERO
                && light
                    .reach()
                    .is_none_or(|sphere| camera.frustum.touches(&Aabb::of_sphere(sphere)))
        };
        self.seen.clear();
        self.seen.extend(self.all.iter().copied().enumerate().filter(is_seen));
        self.seen.sort_unstable_by_key(|(number, light)| {
            (!light.is_directional(), light.reach().is_some(), *number)
        });

        let first = vectors.len();
        for (_, light) in &self.seen {
            let place = match light.kind {
                LightKind::Directional => (-light.unit_direction()).extend(0.0),
                _ => (light.position - origin)
                    .extend(light.range.map_or(0.0, |range| range.powi(-2).min(f32::MAX))),
            };
            let cone = match light.kind {
                LightKind::Spot { inner_angle, outer_angle } => {
                    let steepness = 1.0 / (inner_angle.cos() - outer_angle.cos()).max(0.001);
                    light.unit_direction().extend(outer_angle.cos()) * -steepness
                }
                _ => Vec4::W,
            };
            let shadow = if light.casts_shadows { shadows.add(light, camera) } else { -1.0 };
            vectors.extend([place, (light.color * light.intensity).extend(shadow), cone]);
        }

        let lights = self.seen.iter().map(|(_, light)| light);
        let directional = lights.clone().filter(|light| light.is_directional()).count();
        let everywhere = lights.clone().filter(|light| light.reach().is_none()).count();
        let starts =
            [first, directional, everywhere, vectors.len()].map(|count| count as f32).into();
        let spheres =
            lights.enumerate().filter_map(|(number, light)| Some((number, light.reach()?)));
        let depths =
            self.cells.append(camera, spheres, vectors).map_err(|e| e.about("the lights"))?;
        Ok(Lists { starts, depths: depths.into() })
    }
}
