//! A sunset, which is both the skybox and the environment light.

use cna_llgl::Result;
use cna_llgl::glam::{FloatExt, Vec3, Vec3Swizzles, vec2, vec3};
use cna_llgl::scene::Panorama;

use super::noise;

/// The direction towards the sun.
pub const SUN: Vec3 = vec3(-0.78, 0.4, -0.48);
pub const SUNLIGHT: Vec3 = vec3(1.0, 0.66, 0.38);
const ZENITH: Vec3 = vec3(0.05, 0.12, 0.38);
const ROSE: Vec3 = vec3(0.75, 0.4, 0.42);
const AMBER: Vec3 = vec3(1.5, 0.68, 0.25);

pub fn panorama() -> Result<Panorama> {
    Panorama::from_fn(1024, 512, |way| {
        let sunward = way.dot(SUN.normalize()) * 0.5 + 0.5;
        let horizon = ROSE.lerp(AMBER, sunward.powi(3));
        if way.y < 0.0 {
            return horizon.lerp(vec3(0.25, 0.16, 0.1), (-way.y * 6.0).min(1.0));
        }
        let clear = ZENITH.lerp(horizon, (1.0 - way.y).powf(4.0 - 2.0 * sunward));
        let overhead = way.xz() / (way.y + 0.15) * vec2(0.9, 1.8);
        let cloud = noise(overhead, 64.0).remap(0.5, 0.72, 0.0, 0.8).clamp(0.0, 0.8);
        let glare = 0.5 * sunward.powi(60) + 12.0 * sunward.powi(3000);
        clear.lerp(horizon * 1.1 + 0.08, cloud * (way.y * 8.0).min(1.0)) + SUNLIGHT * glare
    })
}
