//! `Line`.

use glam::{Vec3, Vec4, vec4};

use super::list::Billboards;
use super::material::BillboardMaterial;
use super::quad::{Packed, Quad, QuadKind};
use crate::error::{Result, ensure};
use crate::graphics::{Color, GraphicsDevice, Rectangle};
use crate::math::bounds::BoundingBox;
use crate::scene::camera::Camera;
use crate::scene::frustum::{Aabb, planes_of};
use crate::scene::placed_part::check_pose_count;

const MAX_WIDTH: f32 = 256.0;

/// A 3D debug line with a constant width on screen. See
/// [`ModelBatch::draw_lines`](crate::scene::ModelBatch::draw_lines).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Line {
    ends: [Vec3; 2],
    color: Color,
    width: f32,
    is_on_top: bool,
}

impl Line {
    /// Creates a line that is one pixel wide.
    pub const fn new(from: Vec3, to: Vec3, color: Color) -> Self {
        Self { ends: [from, to], color, width: 1.0, is_on_top: false }
    }

    /// Creates the twelve edges of a bounding box.
    pub fn edges(BoundingBox { min, max }: BoundingBox, color: Color) -> [Self; 12] {
        std::array::from_fn(|edge| {
            let (along, mut from) = (edge / 4, min);
            for (bit, axis) in [(1, (along + 1) % 3), (2, (along + 2) % 3)] {
                from[axis] = if edge & bit == 0 { min[axis] } else { max[axis] };
            }
            let mut to = from;
            to[along] = max[along];
            Self::new(from, to, color)
        })
    }

    /// Sets the width in the render target's pixels, above 0 and at most 256; 1 by default.
    pub const fn with_width(self, width: f32) -> Self {
        Self { width, ..self }
    }

    /// Sets whether the line is drawn on top of everything in front of it; off by default.
    pub const fn with_on_top(self, is_on_top: bool) -> Self {
        Self { is_on_top, ..self }
    }
}

impl Billboards {
    pub fn push_line(
        &mut self,
        device: &GraphicsDevice,
        (camera, vectors): (&Camera, &mut Vec<Vec4>),
        Line { ends: [from, to], color, width, is_on_top }: Line,
    ) -> Result<()> {
        ensure!(
            from.is_finite() && to.is_finite(),
            InvalidArgument,
            "a line from {from} to {to} is not finite"
        );
        ensure!(
            width > 0.0 && width <= MAX_WIDTH,
            OutOfRange,
            "a width of {width} must be greater than 0 and at most {MAX_WIDTH}"
        );
        // The width is added in screen space, so the line is clipped to the near plane first.
        let (near, [from, to]) =
            (planes_of(camera.view_projection)[4], [from, to].map(|at| at.as_dvec3()));
        let [a, b] = [from, to].map(|end| near.dot(end.extend(1.0)));
        if a.max(b) <= 0.0 {
            return Ok(());
        }
        let cut = || from.lerp(to, a / (a - b));
        let [from, to] =
            [(a, from), (b, to)].map(|(side, end)| if side < 0.0 { cut() } else { end }.as_vec3());

        let order = if is_on_top { i16::MAX } else { 0 };
        let material = self.list_material(device, &BillboardMaterial::plain().with_order(order))?;
        let depth = if is_on_top { f32::from(camera.is_reversed) } else { -1.0 };
        // A line on top is sorted as if it were at the camera, so that glass does not hide it.
        let middle = from.midpoint(to);
        let sorted_at =
            if is_on_top { camera.center_at(camera.depth_at(0.0)).as_vec3() } else { middle };
        let packed = Packed::new(QuadKind::Line, material.number, color, Rectangle::default());
        let quad = Quad {
            size_and_intensity: vec4(width, depth, 1.0, 0.0),
            ..Quad::between(packed, sorted_at, vectors.len())
        };
        vectors.extend([from.extend(0.0), to.extend(0.0)]);
        check_pose_count(vectors)?;
        let half = (to / 2.0 - from / 2.0).abs().into();
        self.push(camera, &material, quad, Aabb { center: middle.into(), half })
    }
}
