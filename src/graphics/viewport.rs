//! The viewport, and conversions between world and screen space.

use glam::{Mat4, Vec2, Vec3};

use super::Rectangle;
use crate::math::Ray;
use crate::math::frustum::is_reversed_perspective;

settings! {
    /// The rectangle of the target and the depth range that clip space maps to. On the back buffer it is in logical
    /// pixels.
    #[derive(Clone, Copy, Debug, PartialEq)]
    Viewport {
        /// The rectangle, relative to the target's top left.
        bounds, with_bounds: Rectangle;
        /// The depth of the near plane; 0 by default.
        min_depth, with_min_depth: f32;
        /// The depth of the far plane; 1 by default.
        max_depth, with_max_depth: f32;
    }
}

impl Viewport {
    /// A viewport with the depth range 0…1.
    pub const fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { bounds: Rectangle::new(x, y, width, height), min_depth: 0.0, max_depth: 1.0 }
    }

    /// The width divided by the height.
    pub fn aspect_ratio(&self) -> f32 {
        self.bounds.width as f32 / self.bounds.height as f32
    }

    /// Projects a point to its pixel position and depth, given `projection * view * world`. Returns `None` if the
    /// point is not in front of the camera.
    pub fn project(&self, point: Vec3, world_view_projection: Mat4) -> Option<Vec3> {
        let clip = world_view_projection * point.extend(1.0);
        let (scale, offset) = self.mapping();
        Some(clip.truncate() / clip.w * scale + offset).filter(|p| clip.w > 0.0 && p.is_finite())
    }

    /// Converts a pixel position and depth back to a point, given `projection * view * world`. Returns `None` if
    /// the matrix is singular or the point is not finite.
    pub fn unproject(&self, pixel: Vec3, world_view_projection: Mat4) -> Option<Vec3> {
        let (scale, offset) = self.mapping();
        let clip = ((pixel - offset) / scale).extend(1.0).as_dvec4();
        // Depth values cluster near 1, so single precision would lose distant points.
        let matrix = Some(world_view_projection.as_dmat4()).filter(|m| m.determinant() != 0.0)?;
        let point = matrix.inverse() * clip;
        Some((point.truncate() / point.w).as_vec3()).filter(|point| point.is_finite())
    }

    /// The picking ray through a pixel position, given `projection * view`. It starts on the near plane and has a
    /// unit direction. Returns `None` if the matrix is singular.
    ///
    /// A perspective projection may be reversed-Z. An orthographic one has its near plane at depth 0.
    pub fn ray(&self, pixel: Vec2, view_projection: Mat4) -> Option<Ray> {
        // Depth 0.5 is a finite point even with an infinite far plane.
        let whole = Self { min_depth: 0.0, max_depth: 1.0, ..*self };
        let is_reversed = is_reversed_perspective(view_projection.as_dmat4().try_inverse()?);
        let [near, further] =
            [is_reversed.into(), 0.5].map(|z| whole.unproject(pixel.extend(z), view_projection));
        Some(Ray::new(near?, (further? - near?).try_normalize()?))
    }

    /// The scale and offset from normalised device coordinates to pixels and depth.
    fn mapping(&self) -> (Vec3, Vec3) {
        let half = self.bounds.size().as_vec2() / 2.0;
        let scale = (half * Vec2::new(1.0, -1.0)).extend(self.max_depth - self.min_depth);
        (scale, (self.bounds.position().as_vec2() + half).extend(self.min_depth))
    }
}
