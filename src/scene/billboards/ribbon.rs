//! Ribbons.

use glam::{Vec3, Vec3A, Vec4};

use super::list::{Billboards, ListedMaterial};
use super::quad::{Packed, Quad, QuadKind};
use crate::error::{Result, ensure};
use crate::graphics::{Color, Rectangle};
use crate::scene::camera::Camera;
use crate::scene::frustum::Aabb;
use crate::scene::placed_part::check_pose_count;
use crate::scene::tone::{check_opacity, check_strength};

/// A point of a ribbon: a camera-facing strip, such as a trail. See
/// [`ModelBatch::draw_ribbon`](crate::scene::ModelBatch::draw_ribbon).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[doc(alias = "Trail")]
pub struct RibbonPoint {
    position: Vec3,
    width: f32,
    color: Color,
    opacity: f32,
    coordinate: Option<f32>,
}

impl RibbonPoint {
    /// Creates a white, opaque point. The width is in world units.
    pub const fn new(position: Vec3, width: f32) -> Self {
        Self { position, width, color: Color::WHITE, opacity: 1.0, coordinate: None }
    }

    /// Sets the tint, which multiplies the texture as a sprite's colour does; white by default.
    pub const fn with_color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Sets the opacity, from 0 to 1; 1 by default.
    pub const fn with_opacity(self, opacity: f32) -> Self {
        Self { opacity, ..self }
    }

    /// Sets the U texture coordinate at this point.
    ///
    /// By default U runs evenly from 0 to 1 along the ribbon's length. The texture repeats if the material's sampler
    /// wraps.
    pub const fn with_coordinate(self, coordinate: f32) -> Self {
        Self { coordinate: Some(coordinate), ..self }
    }

    fn check(&self) -> Result<()> {
        let (position, u) = (self.position, self.coordinate.unwrap_or_default());
        ensure!(position.is_finite(), InvalidArgument, "a position of {position} is not finite");
        ensure!(u.is_finite(), InvalidArgument, "a coordinate of {u} is not finite");
        check_strength("a width", self.width).and_then(|()| check_opacity(self.opacity))
    }
}

impl Billboards {
    /// Each point takes three vectors: its position and U, the offset to its edge and its opacity, and its colour.
    pub fn push_ribbon(
        &mut self,
        (camera, vectors): (&Camera, &mut Vec<Vec4>),
        material: &ListedMaterial,
        points: impl Iterator<Item = RibbonPoint>,
    ) -> Result<()> {
        let mut own = std::mem::take(&mut self.points);
        own.clear();
        for (number, point) in points.enumerate() {
            point.check().map_err(|e| e.about(format_args!("the ribbon's point {number}")))?;
            ensure!(
                number < Self::MAX_QUADS,
                OutOfRange,
                "the ribbon's points are over the limit of {}",
                Self::MAX_QUADS
            );
            own.push(point);
        }
        let length: f32 =
            own.windows(2).map(|pair| pair[0].position.distance(pair[1].position)).sum();
        ensure!(
            length.is_finite(),
            InvalidArgument,
            "the ribbon's length of {length} is not finite"
        );

        let (first, mut walked) = (vectors.len(), 0.0);
        // A stationary trail repeats its points, so each run of equal points is one joint.
        let mut joints = own.chunk_by(|a, b| a.position == b.position).peekable();
        let mut incoming = Vec3A::ZERO;
        while let Some(joint) = joints.next() {
            let position = joint[0].position;
            let outgoing =
                joints.peek().map_or(Vec3::ZERO, |next| next[0].position - position).into();
            let side = mitre(camera.way_to_eye(position.into()), incoming, outgoing);
            for point in joint {
                let u = point.coordinate.unwrap_or(walked / length.max(f32::MIN_POSITIVE));
                let edge = (side * point.width / 2.0).extend(point.opacity);
                vectors.extend([position.extend(u), edge, point.color.into()]);
            }
            (incoming, walked) = (outgoing, walked + outgoing.length());
        }
        check_pose_count(vectors)?;
        let packed =
            Packed::new(QuadKind::Ribbon, material.number, Color::WHITE, Rectangle::default());
        for (index, pair) in own.windows(2).enumerate() {
            let [from, to] = [pair[0].position, pair[1].position];
            if from != to {
                let middle = from.midpoint(to);
                let half = ((to - from).abs() / 2.0 + pair[0].width.max(pair[1].width)).into();
                let quad = Quad::between(packed, middle, first + 3 * index);
                self.push(camera, material, quad, Aabb { center: middle.into(), half })?;
            }
        }
        self.points = own;
        Ok(())
    }
}

/// The offset from a joint to the ribbon's edge, for a width of 2. Its length is limited to 2, however sharp the bend.
fn mitre(to_eye: Vec3A, incoming: Vec3A, outgoing: Vec3A) -> Vec3A {
    let [before, after] = [incoming, outgoing].map(|way| to_eye.cross(way).normalize_or_zero());
    // A ribbon that doubles back must not twist.
    let between =
        if before.dot(after) < -0.999 { before } else { (before + after).normalize_or_zero() };
    between / between.dot(before).max(between.dot(after)).max(0.5)
}
