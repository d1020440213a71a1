//! XNA's five effects.

use cna_llgl::glam::{Mat3, Mat4, Vec3, Vec4};
use cna_llgl::*;

use super::{Fragment, Point, Reference, Scene, blend_bones, scene};
use crate::bench::FullVertex;

/// The diffuse light with the ambient, and the specular light.
fn light(lighting: &Lighting, normal: Vec3, to_eye: Vec3, power: f32) -> [Vec3; 2] {
    let (mut diffuse, mut specular) = (lighting.ambient_color, Vec3::ZERO);
    for light in lighting.lights.iter().filter(|light| light.enabled) {
        let to_light = -light.direction.normalize();
        if normal.dot(to_light) >= 0.0 {
            diffuse += normal.dot(to_light) * light.diffuse_color;
            let half = (to_eye + to_light).normalize();
            specular += normal.dot(half).max(0.0).powf(power) * light.specular_color;
        }
    }
    [diffuse, specular]
}

/// XNA multiplies by the vertex colour, and clamps the result to between 0 and 1, before it interpolates.
fn per_vertex(f: &Fragment<'_>, colors: bool, material: impl Fn(&Point) -> Vec4) -> Vec4 {
    f.mix(|p| (material(p) * if colors { p.color } else { Vec4::ONE }).saturate())
}

fn fogged(color: Vec4, fog: Option<Fog>, fragment: &Fragment<'_>) -> Vec4 {
    let fog_color = fog.map_or(Vec3::ZERO, |fog| fog.color);
    color.truncate().lerp(fog_color * color.w, fragment.mix(|point| point.fog)).extend(color.w)
}

impl Reference for BasicEffect {
    fn scene(&self) -> Scene {
        scene!(self)
    }

    fn shade(&self, f: &Fragment<'_>) -> Option<Vec4> {
        let at = |lighting, position: Vec3, normal: Vec3| {
            light(lighting, normal.normalize(), (f.eye - position).normalize(), self.specular_power)
        };
        let material = |light: Vec3| (self.diffuse_color * light + self.emissive_color).extend(1.0);
        let colors = self.vertex_color_enabled;
        let (surface, specular) = match &self.lighting {
            None => (per_vertex(f, colors, |_| material(Vec3::ONE) * self.alpha), Vec3::ZERO),
            Some(lighting) if self.prefer_per_pixel_lighting => {
                let [diffuse, specular] = at(lighting, f.mix(|p| p.position), f.mix(|p| p.normal));
                (f.color(colors) * material(diffuse) * self.alpha, self.specular_color * specular)
            }
            Some(lighting) => (
                per_vertex(f, colors, |p| {
                    material(at(lighting, p.position, p.normal)[0]) * self.alpha
                }),
                f.mix(|p| (self.specular_color * at(lighting, p.position, p.normal)[1]).saturate()),
            ),
        };
        let color = f.texel(&self.texture, f.uv(0)) * surface;
        Some(fogged(color + (specular * color.w).extend(0.0), self.fog, f))
    }
}

impl Reference for SkinnedEffect {
    fn scene(&self) -> Scene {
        scene!(self)
    }

    fn skin(&self, vertex: &FullVertex) -> (Mat4, Mat3) {
        let bone = blend_bones(&self.bones, self.weights_per_vertex, vertex);
        (bone, Mat3::from_mat4(bone))
    }

    fn shade(&self, fragment: &Fragment<'_>) -> Option<Vec4> {
        let mut basic = BasicEffect::default();
        basic.fog = self.fog;
        basic.lighting = Some(self.lighting);
        basic.diffuse_color = self.diffuse_color;
        basic.emissive_color = self.emissive_color;
        basic.specular_color = self.specular_color;
        basic.specular_power = self.specular_power;
        basic.alpha = self.alpha;
        basic.texture = self.texture.clone();
        basic.vertex_color_enabled = self.vertex_color_enabled;
        basic.prefer_per_pixel_lighting = self.prefer_per_pixel_lighting;
        basic.shade(fragment)
    }
}

impl Reference for AlphaTestEffect {
    fn scene(&self) -> Scene {
        scene!(self)
    }

    fn shade(&self, f: &Fragment<'_>) -> Option<Vec4> {
        let tint = per_vertex(f, self.vertex_color_enabled, |_| {
            self.diffuse_color.extend(1.0) * self.alpha
        });
        let color = f.texel(&self.texture, f.uv(0)) * tint;
        let (a, r, t) = (color.w, f32::from(self.reference_alpha) / 255.0, 0.5 / 255.0);
        let keeps = match self.alpha_function {
            CompareFunction::Less => a < r - t,
            CompareFunction::LessEqual => a < r + t,
            CompareFunction::GreaterEqual => a >= r - t,
            CompareFunction::Greater => a >= r + t,
            CompareFunction::Equal => (a - r).abs() < t,
            CompareFunction::NotEqual => (a - r).abs() >= t,
            other => other == CompareFunction::Always,
        };
        keeps.then(|| fogged(color, self.fog, f))
    }
}

impl Reference for DualTextureEffect {
    fn scene(&self) -> Scene {
        scene!(self)
    }

    fn shade(&self, f: &Fragment<'_>) -> Option<Vec4> {
        let first = f.texel(&self.texture, f.uv(0)) * Vec4::new(2.0, 2.0, 2.0, 1.0);
        let tint = per_vertex(f, self.vertex_color_enabled, |_| {
            self.diffuse_color.extend(1.0) * self.alpha
        });
        Some(fogged(first * f.texel(&self.texture2, f.uv(1)) * tint, self.fog, f))
    }
}

impl Reference for EnvironmentMapEffect {
    fn scene(&self) -> Scene {
        scene!(self)
    }

    fn shade(&self, f: &Fragment<'_>) -> Option<Vec4> {
        let to_eye = |position: Vec3| (f.eye - position).normalize();
        let lit = per_vertex(f, false, |p| {
            let diffuse = light(&self.lighting, p.normal, to_eye(p.position), 1.0)[0];
            (self.diffuse_color * diffuse + self.emissive_color).extend(1.0) * self.alpha
        });
        let color = f.texel(&self.texture, f.uv(0)) * lit;
        let direction = f.mix(|p| (-to_eye(p.position)).reflect(p.normal));
        let mirror = f.cube_texel(&self.environment_map, direction) * color.w;
        let fresnel = f.mix(|p| {
            let grazing = (1.0 - to_eye(p.position).dot(p.normal).abs()).max(0.0);
            (self.environment_map_amount * grazing.powf(self.fresnel_factor)).clamp(0.0, 1.0)
        });
        let rgb = color.lerp(mirror, fresnel).truncate();
        Some(fogged((rgb + self.environment_map_specular * mirror.w).extend(color.w), self.fog, f))
    }
}
