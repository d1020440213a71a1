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

/// A line in the world that is equally wide on screen at any distance, for debugging. See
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
    /// One that is a pixel wide.
    pub const fn new(from: Vec3, to: Vec3, color: Color) -> Self {
        Self { ends: [from, to], color, width: 1.0, is_on_top: false }
    }

    /// The twelve edges of a box.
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

    /// In the target's pixels, up to 256.
    pub const fn with_width(self, width: f32) -> Self {
        Self { width, ..self }
    }

    /// Whether it shows through all that is in front of it. By default it does not.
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
            "a width of {width} is not above 0 and at most {MAX_WIDTH}"
        );
        // Its width is added on screen, where only what lies past the near plane has a place.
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
        // So that glass does not hide it, one on top counts as lying at the eye.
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
