//! An orbit camera. The viewer scales each model to fit a sphere of radius 1.

use cna_llgl::game::{Mouse, MouseButton};
use cna_llgl::glam::camera::rh::{proj, view};
use cna_llgl::glam::{Mat4, Quat, Vec3};

const FIELD_OF_VIEW: f32 = 0.6;
/// A narrower window widens the view, so that the model still fits across.
const MIN_ASPECT_RATIO: f32 = 1.5;

#[derive(Clone, Copy)]
pub struct Orbit {
    target: Vec3,
    yaw: f32,
    pitch: f32,
    pub distance: f32,
}

impl Orbit {
    /// Just far enough away to see all of a box of this size around the origin.
    pub fn framing(size: Vec3) -> Self {
        let orbit = Self { target: Vec3::ZERO, yaw: 0.55, pitch: 0.3, distance: 0.0 };
        let needed = |corner: u32| {
            let signs = Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -0.5 } else { 0.5 }));
            let seen = orbit.rotation().inverse() * (size * signs);
            seen.z + seen.y.abs().max(seen.x.abs() / MIN_ASPECT_RATIO) / (FIELD_OF_VIEW / 2.0).tan()
        };
        Self { distance: (0..8).map(needed).fold(1.0, f32::max), ..orbit }
    }

    pub fn steer(&mut self, mouse: &Mouse) {
        let motion = mouse.motion();
        if mouse.is_down(MouseButton::Left) {
            self.yaw -= motion.x * 0.008;
            self.pitch = (self.pitch + motion.y * 0.008).clamp(-1.5, 1.5);
        } else if mouse.is_down(MouseButton::Right) || mouse.is_down(MouseButton::Middle) {
            let slide = Vec3::new(-motion.x, motion.y, 0.0) * self.distance * 0.0009;
            self.target += self.rotation() * slide;
        }
        self.distance = (self.distance * 0.88f32.powf(mouse.wheel().y)).clamp(0.01, 30.0);
    }

    /// From the camera's space to the world's.
    fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch)
    }

    pub fn view(&self) -> Mat4 {
        let eye = self.target + self.rotation() * Vec3::Z * self.distance;
        view::look_at_mat4(eye, self.target, Vec3::Y)
    }

    pub fn projection(&self, aspect_ratio: f32) -> Mat4 {
        let angle =
            2.0 * ((FIELD_OF_VIEW / 2.0).tan() * (MIN_ASPECT_RATIO / aspect_ratio).max(1.0)).atan();
        proj::directx::perspective(angle, aspect_ratio, self.distance * 0.02, self.distance + 20.0)
    }
}
