//! A model's cameras and lights.

use glam::camera::rh::proj::directx;
use glam::{Mat4, Vec3};

/// A camera of a model. It looks down the −Z of its node, so its view matrix is the inverse of
/// [`Pose::absolute`](crate::Pose::absolute) for that node.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CameraData {
    /// Its name.
    pub name: Option<String>,
    /// How it projects.
    pub kind: CameraKind,
    /// The distance of the near plane.
    pub near: f32,
    /// The distance of the far plane. That of a perspective camera may be infinite.
    pub far: f32,
    /// Its own JSON.
    pub extras: Option<String>,
}

/// How a [`CameraData`] projects.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum CameraKind {
    /// Far things are smaller.
    Perspective {
        /// From the bottom to the top, in radians.
        field_of_view: f32,
        /// Width over height, if the camera has its own.
        aspect_ratio: Option<f32>,
    },
    /// All rays are parallel.
    Orthographic {
        /// Half of the view's width.
        half_width: f32,
        /// Half of the view's height.
        half_height: f32,
    },
}

impl CameraData {
    /// A camera with no name.
    pub fn new(kind: CameraKind, near: f32, far: f32) -> Self {
        Self { name: None, kind, near, far, extras: None }
    }

    /// Its projection matrix. `aspect_ratio` serves where the camera has none of its own.
    pub fn projection(&self, aspect_ratio: f32) -> Mat4 {
        let Self { near, far, .. } = *self;
        match self.kind {
            CameraKind::Orthographic { half_width: x, half_height: y } => {
                directx::orthographic(-x, x, -y, y, near, far)
            }
            CameraKind::Perspective { field_of_view, aspect_ratio: own } => {
                let aspect_ratio = own.unwrap_or(aspect_ratio);
                if far.is_finite() {
                    directx::perspective(field_of_view, aspect_ratio, near, far)
                } else {
                    directx::perspective_infinite(field_of_view, aspect_ratio, near)
                }
            }
        }
    }
}

/// A light of a model, as `KHR_lights_punctual` has it. It shines down the −Z of its node.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LightData {
    /// Its name.
    pub name: Option<String>,
    /// How it spreads.
    pub kind: LightKind,
    /// Linear.
    pub color: Vec3,
    /// In lux for a directional light, and in candela for the others.
    pub intensity: f32,
    /// The distance at which it has faded to nothing. `None` is no limit.
    pub range: Option<f32>,
    /// Its own JSON.
    pub extras: Option<String>,
}

impl LightData {
    /// A light with no name and no limit to its range.
    pub fn new(kind: LightKind, color: Vec3, intensity: f32) -> Self {
        Self { name: None, kind, color, intensity, range: None, extras: None }
    }
}

/// How a light spreads.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// In parallel rays, as from the sun.
    Directional,
    /// From a point, in all directions.
    Point,
    /// From a point, in a cone. The angles are from its axis, in radians.
    Spot {
        /// Where it starts to fade.
        inner_angle: f32,
        /// Where it has faded to nothing; at most π/2.
        outer_angle: f32,
    },
}
