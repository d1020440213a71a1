//! glTF's metallic-roughness material, with CNA's geometry term.

use std::f32::consts::PI;

use cna_llgl::glam::{Mat3, Mat4, Vec2, Vec3, Vec4};
use cna_llgl::*;

use super::{Fragment, Reference, Scene, blend_bones, scene};
use crate::bench::FullVertex;

fn texel(f: &Fragment<'_>, map: &PbrMap) -> Vec4 {
    // glTF rotates counter-clockwise in an image whose V runs down.
    let turned = Vec2::from_angle(-map.rotation).rotate(f.uv(map.uv_set.into()) * map.scale);
    f.texel(&map.texture, turned + map.offset)
}

fn linear(texel: Vec4, is_srgb: bool) -> Vec3 {
    let decode = |c: f32| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    if is_srgb { texel.truncate().map(decode) } else { texel.truncate() }
}

fn encode(c: f32) -> f32 {
    if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 }
}

fn normal(effect: &PbrEffect, f: &Fragment<'_>) -> Vec3 {
    let mut normal = f.mix(|p| p.normal).normalize();
    if effect.normal_map.texture.is_some() {
        let tangent = f.mix(|p| p.tangent).reject_from_normalized(normal).normalize();
        let bitangent = normal.cross(tangent) * f.mix(|p| p.handedness);
        let tilt = texel(f, &effect.normal_map) * 2.0 - 1.0;
        let across = (tangent * tilt.x + bitangent * tilt.y) * effect.normal_scale;
        normal = (across + normal * tilt.z).normalize();
    }
    let mirrored = (effect.view * effect.world).determinant() < 0.0;
    if effect.double_sided && f.clockwise == mirrored { -normal } else { normal }
}

fn radiance(effect: &PbrEffect, f: &Fragment<'_>, albedo: Vec3) -> Vec3 {
    let surface = texel(f, &effect.metallic_roughness_map);
    let r = (surface.y * effect.roughness_factor).clamp(0.045, 1.0);
    let m = (surface.z * effect.metallic_factor).clamp(0.0, 1.0);
    let s = effect.specular_factor * texel(f, &effect.specular_map).w;
    let tint = linear(texel(f, &effect.specular_color_map), effect.specular_color_is_srgb);
    let head_on = ((effect.ior - 1.0) / (effect.ior + 1.0)).powi(2);
    let f0 = ((head_on * effect.specular_color * tint).min(Vec3::ONE) * s).lerp(albedo, m);
    let f90 = s + (1.0 - s) * m;

    let (n, e) = (normal(effect, f), (f.eye - f.mix(|p| p.position)).normalize());
    let ne = n.dot(e).max(1e-4);
    let k = (r + 1.0).powi(2) / 8.0;
    let g = |x: f32| x / (x * (1.0 - k) + k);
    let direct = effect.lighting.lights.iter().filter(|light| light.enabled).map(|light| {
        let l = -light.direction.normalize();
        let h = (e + l).normalize();
        let [nl, nh, eh] = [n.dot(l), n.dot(h), e.dot(h)].map(|x| x.max(0.0));
        let d = r.powi(4) / (PI * (nh * nh * (r.powi(4) - 1.0) + 1.0).powi(2) + 1e-7);
        let fresnel = f0 + (f90 - f0) * (1.0 - eh).powi(5);
        let specular = d * g(ne) * g(nl) * fresnel / (4.0 * ne * nl).max(1e-4);
        ((1.0 - fresnel) * albedo * (1.0 - m) / PI + specular) * light.diffuse_color * nl
    });
    let open = 1.0 + effect.occlusion_strength * (texel(f, &effect.occlusion_map).x - 1.0);
    let glow = linear(texel(f, &effect.emissive_map), effect.emissive_is_srgb);
    direct.sum::<Vec3>()
        + effect.lighting.ambient_color * albedo * open
        + effect.emissive_color * glow
}

impl Reference for PbrEffect {
    fn scene(&self) -> Scene {
        scene!(self)
    }

    fn shade(&self, f: &Fragment<'_>) -> Option<Vec4> {
        let (base, color) = (texel(f, &self.base_color_map), f.color(self.vertex_color_enabled));
        let albedo = linear(base, self.base_color_is_srgb) * self.diffuse_color * color.truncate();
        let alpha = base.w * self.alpha * color.w;
        if self.alpha_cutoff.is_some_and(|cutoff| alpha < cutoff) {
            return None;
        }
        let rgb = if self.unlit { albedo } else { radiance(self, f, albedo) };
        let rgb = rgb.lerp(
            self.fog.map_or(rgb, |fog| linear(fog.color.extend(1.0), self.output_is_srgb)),
            f.mix(|p| p.fog),
        );
        let rgb = if self.output_is_srgb { rgb.map(encode) } else { rgb };
        Some(rgb.extend(if self.opaque { 1.0 } else { alpha }))
    }
}

impl Reference for SkinnedPbrEffect {
    fn scene(&self) -> Scene {
        self.pbr.scene()
    }

    fn skin(&self, vertex: &FullVertex) -> (Mat4, Mat3) {
        let bone = blend_bones(&self.bones, self.weights_per_vertex, vertex);
        (bone, Mat3::from_mat4(bone).inverse().transpose())
    }

    fn shade(&self, fragment: &Fragment<'_>) -> Option<Vec4> {
        self.pbr.shade(fragment)
    }
}
