//! A camera for sprites.

use glam::{Mat4, Quat, Vec2};

use crate::graphics::Viewport;

/// A 2D camera with a position, zoom and rotation.
///
/// Pass its [`matrix`](Self::matrix) to [`SpriteOptions::with_transform`](crate::SpriteOptions::with_transform).
///
/// ```
/// use cna_llgl::glam::vec2;
/// use cna_llgl::{Camera2D, Viewport};
///
/// let mut camera = Camera2D::at(vec2(100.0, 50.0));
/// camera.zoom = 2.0;
/// let viewport = Viewport::new(0, 0, 640, 480);
/// assert_eq!(camera.world_to_screen(vec2(110.0, 50.0), viewport), vec2(340.0, 240.0));
/// assert_eq!(camera.screen_to_world(vec2(340.0, 240.0), viewport), vec2(110.0, 50.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera2D {
    /// The world position that appears at the viewport's centre.
    pub position: Vec2,
    /// Pixels per world unit; 1 by default.
    pub zoom: f32,
    /// The camera's clockwise rotation, in radians. The world appears to rotate the other way.
    pub rotation: f32,
}

impl Camera2D {
    /// Creates a camera with a zoom of 1 and no rotation.
    pub const fn at(position: Vec2) -> Self {
        Self { position, zoom: 1.0, rotation: 0.0 }
    }

    /// The view matrix, from world coordinates to the viewport's pixels. It leaves depth unchanged.
    pub fn matrix(&self, viewport: Viewport) -> Mat4 {
        let center = (viewport.bounds().size().as_vec2() / 2.0).extend(0.0);
        let (scale, turn) =
            (Vec2::splat(self.zoom).extend(1.0), Quat::from_rotation_z(-self.rotation));
        Mat4::from_scale_rotation_translation(scale, turn, center)
            * Mat4::from_translation(-self.position.extend(0.0))
    }

    /// Converts a world position to the render target's pixels.
    pub fn world_to_screen(&self, point: Vec2, viewport: Viewport) -> Vec2 {
        center(viewport)
            + Vec2::from_angle(-self.rotation).rotate(point - self.position) * self.zoom
    }

    /// Converts a position in the render target's pixels, such as the mouse's, to world coordinates.
    pub fn screen_to_world(&self, pixel: Vec2, viewport: Viewport) -> Vec2 {
        self.position + Vec2::from_angle(self.rotation).rotate(pixel - center(viewport)) / self.zoom
    }
}

impl Default for Camera2D {
    fn default() -> Self {
        Self::at(Vec2::ZERO)
    }
}

fn center(viewport: Viewport) -> Vec2 {
    viewport.bounds().position().as_vec2() + viewport.bounds().size().as_vec2() / 2.0
}
