//! The shapes that the sprite shader draws analytically, as one quad.

use std::f32::consts::SQRT_2;

use glam::{DMat2, Mat2, Vec2, vec2};

use super::shape::Geometry;
use super::{LineCap, LineJoin, Shape2D, StrokeStyle};
use crate::graphics::Color;
use crate::sprite::Sprite;
use crate::sprite::quad::Quad;

/// The quad extends this many pixels past the box, as `shaders/sprite.glsl` expects.
const MARGIN: f32 = 1.0;
/// In pixels. Below this range the signed distance approximates coverage badly, and above it floats are too coarse.
const HALF_LENGTHS: std::ops::RangeInclusive<f32> = 1.5..=4096.0;
/// In pixels. The quad of a larger outline would shade too many transparent pixels.
const MAX_HOLE_AREA: f32 = 96.0 * 96.0;

pub(super) struct RoundedBox {
    center: Vec2,
    /// The direction of its x axis.
    axis: Vec2,
    half_size: Vec2,
    radius: f32,
    /// The outline's thickness, measured inwards. It is 0 for a fill.
    thickness: f32,
}

impl RoundedBox {
    #[inline]
    pub fn of(geometry: Geometry<'_>, stroke: Option<StrokeStyle>) -> Option<Self> {
        let (center, half_size, radius) = match geometry {
            Geometry::Ellipse { center, radii } if radii.x == radii.y => (center, radii, radii.x),
            Geometry::Rectangle { corner, size, radius } => {
                (corner + size / 2.0, size / 2.0, radius.min(size.min_element() / 2.0))
            }
            Geometry::Line { from, to } => {
                let StrokeStyle { width, cap, .. } = stroke?;
                let past = if cap == LineCap::Butt { 0.0 } else { width };
                return Some(Self {
                    center: from.midpoint(to),
                    axis: (to - from).try_normalize()?,
                    half_size: vec2(from.distance(to) + past, width) / 2.0,
                    radius: if cap == LineCap::Round { width / 2.0 } else { 0.0 },
                    thickness: 0.0,
                });
            }
            _ => return None,
        };
        let filled = Self { center, axis: Vec2::X, half_size, radius, thickness: 0.0 };
        let Some(StrokeStyle { width, join, miter_limit, .. }) = stroke else {
            return Some(filled);
        };
        let radius = match join {
            _ if half_size.min_element() == 0.0 => return None,
            _ if radius > 0.0 => radius + width / 2.0,
            LineJoin::Round => width / 2.0,
            LineJoin::Miter if miter_limit >= SQRT_2 => 0.0,
            LineJoin::Miter | LineJoin::Bevel => return None,
        };
        Some(Self { half_size: half_size + width / 2.0, radius, thickness: width, ..filled })
    }

    /// `None` unless the transforms keep circles round, and the size suits the shader.
    #[inline]
    pub fn quad(
        mut self,
        shape: &Shape2D<'_>,
        to_pixels: DMat2,
        color: Color,
        fades_alpha_alone: bool,
    ) -> Option<Quad> {
        let zoom = uniform_scale(to_pixels.as_mat2())?;
        let mut scale = zoom;
        if let Some(transform) = shape.transform {
            scale *= uniform_scale(transform.matrix2)?;
            self.center = transform.transform_point2(self.center);
            self.axis = transform.matrix2 * self.axis;
        }
        let (half_size, thickness) = (self.half_size * scale, self.thickness * scale);
        let hole = 2.0 * (half_size - thickness).max(Vec2::ZERO);
        if !HALF_LENGTHS.contains(&half_size.max_element())
            || half_size.min_element() < 1e-3
            || (self.thickness > 0.0
                && (thickness < 1e-3 || hole.element_product() > MAX_HOLE_AREA))
        {
            return None;
        }
        let sprite = Sprite::at(self.center)
            .with_size(2.0 * (half_size + MARGIN) / zoom)
            .with_origin(Vec2::splat(0.5))
            .with_rotation(if self.axis.y == 0.0 { 0.0 } else { self.axis.to_angle() })
            .with_color(color)
            .with_depth(shape.depth);
        let quad = Quad::new(&sprite, Vec2::ONE)?;
        Some(quad.into_box(half_size, self.radius * scale, thickness, fades_alpha_alone))
    }
}

/// The scale of a matrix that only rotates, mirrors and scales uniformly.
#[inline]
fn uniform_scale(matrix: Mat2) -> Option<f32> {
    let (x_axis, y_axis) = (matrix.x_axis, matrix.y_axis);
    let squared = x_axis.length_squared();
    let error = (squared - y_axis.length_squared()).abs() + x_axis.dot(y_axis).abs();
    (error < 1e-5 * squared).then(|| squared.sqrt())
}
