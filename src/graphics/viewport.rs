//! The part of a target that draws land in.

use glam::{Mat4, Vec2, Vec3};

use super::Rectangle;
use crate::math::Ray;

settings! {
    /// Where clip space lands: a rectangle of the target, and a range of depth. On the back
    /// buffer it is in logical pixels.
    #[derive(Clone, Copy, Debug, PartialEq)]
    Viewport {
        /// The rectangle.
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

    /// Width over height.
    pub fn aspect_ratio(&self) -> f32 {
        self.bounds.width as f32 / self.bounds.height as f32
    }

    /// The pixel position and depth of a point, given `projection * view * world`.
    /// `None` if the point is not in front of the eye.
    pub fn project(&self, point: Vec3, world_view_projection: Mat4) -> Option<Vec3> {
        let clip = world_view_projection * point.extend(1.0);
        let (scale, offset) = self.mapping();
        Some(clip.truncate() / clip.w * scale + offset).filter(|p| clip.w > 0.0 && p.is_finite())
    }

    /// The point that has this pixel position and depth, given `projection * view * world`.
    /// `None` if there is no single finite one.
    pub fn unproject(&self, pixel: Vec3, world_view_projection: Mat4) -> Option<Vec3> {
        let (scale, offset) = self.mapping();
        let clip = ((pixel - offset) / scale).extend(1.0).as_dvec4();
        // Depth crowds towards 1, so single precision would lose far points.
        let matrix = Some(world_view_projection.as_dmat4()).filter(|m| m.determinant() != 0.0)?;
        let point = matrix.inverse() * clip;
        Some((point.truncate() / point.w).as_vec3()).filter(|point| point.is_finite())
    }

    /// The ray from the near plane through a pixel position, given `projection * view`. Its
    /// direction has length 1. `None` if the matrix has no inverse.
    pub fn ray(&self, pixel: Vec2, view_projection: Mat4) -> Option<Ray> {
        // Half the depth is finite even where the far plane is not.
        let whole = Self { min_depth: 0.0, max_depth: 1.0, ..*self };
        let [near, further] = [0.0, 0.5].map(|z| whole.unproject(pixel.extend(z), view_projection));
        Some(Ray::new(near?, (further? - near?).try_normalize()?))
    }

    /// The scale and offset from normalised device coordinates to pixels and depth.
    fn mapping(&self) -> (Vec3, Vec3) {
        let half = self.bounds.size().as_vec2() / 2.0;
        let scale = (half * Vec2::new(1.0, -1.0)).extend(self.max_depth - self.min_depth);
        (scale, (self.bounds.position().as_vec2() + half).extend(self.min_depth))
    }
}
