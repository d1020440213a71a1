//! A model's cameras and lights.

use glam::camera::rh::proj::directx;
use glam::{Mat4, Vec3};

/// A camera in a model. It looks down its node's −Z axis, so its view matrix is the inverse of
/// [`Pose::absolute`](crate::Pose::absolute) for that node.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CameraData {
    /// The camera's name.
    pub name: Option<String>,
    /// Perspective or orthographic.
    pub kind: CameraKind,
    /// The distance to the near plane.
    pub near: f32,
    /// The distance to the far plane, which may be infinite for a perspective camera.
    pub far: f32,
    /// The camera's glTF `extras`, as JSON text.
    pub extras: Option<String>,
}

/// The projection of a [`CameraData`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum CameraKind {
    /// A perspective projection.
    Perspective {
        /// The vertical field of view, in radians.
        field_of_view: f32,
        /// Width divided by height, if the camera specifies it.
        aspect_ratio: Option<f32>,
    },
    /// An orthographic projection.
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

    /// The projection matrix, with depth from 0 to 1. `aspect_ratio` is used if a perspective camera specifies none.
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

/// A light in a model, as defined by `KHR_lights_punctual`. It points down its node's −Z axis.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LightData {
    /// The light's name.
    pub name: Option<String>,
    /// Directional, point or spot.
    pub kind: LightKind,
    /// The linear colour.
    pub color: Vec3,
    /// The intensity, in lux for a directional light and in candela for point and spot lights.
    pub intensity: f32,
    /// The distance at which the light falls to zero. `None` is unlimited.
    pub range: Option<f32>,
    /// The light's glTF `extras`, as JSON text.
    pub extras: Option<String>,
}

impl LightData {
    /// A light with no name and unlimited range.
    pub fn new(kind: LightKind, color: Vec3, intensity: f32) -> Self {
        Self { name: None, kind, color, intensity, range: None, extras: None }
    }
}

/// The type of a light: directional, point or spot.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// Parallel rays, as from the sun.
    Directional,
    /// Light from a point, in all directions.
    Point,
    /// Light from a point, in a cone. The angles are measured from the cone's axis, in radians.
    Spot {
        /// The angle at which the falloff begins.
        inner_angle: f32,
        /// The angle at which the light falls to zero; at most π/2.
        outer_angle: f32,
    },
}
