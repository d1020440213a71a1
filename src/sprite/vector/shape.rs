//! One shape, as a game describes it.

use glam::{Affine2, Vec2};

use super::path::check_length;
use super::{FillRule, Path2D};
use crate::error::{Result, bail, ensure};
use crate::graphics::Rectangle;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Geometry<'a> {
    Ellipse { center: Vec2, radii: Vec2 },
    Rectangle { corner: Vec2, size: Vec2, radius: f32 },
    Arc { center: Vec2, radius: f32, start: f32, sweep: f32, is_sector: bool },
    Line { from: Vec2, to: Vec2 },
    Points { points: &'a [Vec2], is_closed: bool },
    Path(&'a Path2D),
}

/// A 2D shape for [`SpriteBatch::fill_shape`](crate::SpriteBatch::fill_shape) and
/// [`draw_shape`](crate::SpriteBatch::draw_shape).
///
/// It only borrows its points, so create one for each call. A [`Rectangle`] or a reference to a [`Path2D`] converts
/// into one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Shape2D<'a> {
    pub(super) geometry: Geometry<'a>,
    pub(super) transform: Option<Affine2>,
    pub(super) depth: f32,
    pub(super) fill_rule: FillRule,
    pub(super) is_antialiased: bool,
}

impl<'a> Shape2D<'a> {
    #[inline]
    const fn of(geometry: Geometry<'a>) -> Self {
        let fill_rule = FillRule::EvenOdd;
        Self { geometry, transform: None, depth: 0.0, fill_rule, is_antialiased: true }
    }

    /// A circle.
    #[inline]
    pub const fn circle(center: Vec2, radius: f32) -> Self {
        Self::ellipse(center, Vec2::splat(radius))
    }

    /// An axis-aligned ellipse, with its horizontal and vertical radii.
    #[inline]
    pub const fn ellipse(center: Vec2, radii: Vec2) -> Self {
        Self::of(Geometry::Ellipse { center, radii })
    }

    /// A rectangle, from its top left corner and its size.
    #[inline]
    pub const fn rectangle(corner: Vec2, size: Vec2) -> Self {
        Self::rounded_rectangle(corner, size, 0.0)
    }

    /// A rectangle with rounded corners. The radius is clamped to half the shorter side.
    #[inline]
    pub const fn rounded_rectangle(corner: Vec2, size: Vec2, radius: f32) -> Self {
        Self::of(Geometry::Rectangle { corner, size, radius })
    }

    /// An open circular arc.
    ///
    /// It starts at the angle `start`, in radians clockwise from the x axis, and spans `sweep` radians, anticlockwise
    /// if that is negative. The sweep is clamped to a full turn. Filling closes the arc with a chord.
    pub const fn arc(center: Vec2, radius: f32, start: f32, sweep: f32) -> Self {
        Self::of(Geometry::Arc { center, radius, start, sweep, is_sector: false })
    }

    /// A pie slice: an [`arc`](Self::arc) whose ends are joined to the centre.
    #[doc(alias = "pie")]
    pub const fn sector(center: Vec2, radius: f32, start: f32, sweep: f32) -> Self {
        Self::of(Geometry::Arc { center, radius, start, sweep, is_sector: true })
    }

    /// A line segment. It has no interior, so it can only be stroked.
    #[inline]
    pub const fn line(from: Vec2, to: Vec2) -> Self {
        Self::of(Geometry::Line { from, to })
    }

    /// A closed polygon, which may be concave or self-intersecting. For holes, use a [`Path2D`].
    pub const fn polygon(points: &'a [Vec2]) -> Self {
        Self::of(Geometry::Points { points, is_closed: true })
    }

    /// An open line through the points.
    pub const fn polyline(points: &'a [Vec2]) -> Self {
        Self::of(Geometry::Points { points, is_closed: false })
    }

    /// All the subpaths of a path.
    pub const fn path(path: &'a Path2D) -> Self {
        Self::of(Geometry::Path(path))
    }

    /// Sets a transform for the shape and its stroke, which is applied before the batch's transform.
    #[inline]
    pub const fn with_transform(mut self, transform: Affine2) -> Self {
        self.transform = Some(transform);
        self
    }

    /// Sets the layer depth, as [`Sprite::with_depth`](crate::Sprite::with_depth) does.
    #[inline]
    pub const fn with_depth(mut self, depth: f32) -> Self {
        self.depth = depth;
        self
    }

    /// Sets the fill rule; [`FillRule::EvenOdd`] by default.
    pub const fn with_fill_rule(mut self, fill_rule: FillRule) -> Self {
        self.fill_rule = fill_rule;
        self
    }

    /// Sets whether edges are antialiased; on by default.
    ///
    /// Without antialiasing, exactly the pixels whose centres are inside are drawn, which suits pixel art.
    pub const fn with_antialiasing(mut self, is_antialiased: bool) -> Self {
        self.is_antialiased = is_antialiased;
        self
    }

    #[inline]
    pub(super) fn check(&self) -> Result<()> {
        let is_finite = match self.geometry {
            Geometry::Ellipse { center, radii } => {
                check_length("radius", radii.min_element())?;
                center.is_finite() && radii.is_finite()
            }
            Geometry::Rectangle { corner, size, radius } => {
                check_length("side", size.min_element()).and(check_length("radius", radius))?;
                corner.is_finite() && size.is_finite() && radius.is_finite()
            }
            Geometry::Arc { center, radius, start, sweep, .. } => {
                check_length("radius", radius)?;
                center.is_finite() && [radius, start, sweep].iter().all(|n| n.is_finite())
            }
            Geometry::Line { from, to } => from.is_finite() && to.is_finite(),
            Geometry::Points { points, .. } => {
                if let Some(index) = points.iter().position(|point| !point.is_finite()) {
                    let point = points[index];
                    bail!(
                        InvalidArgument,
                        "a shape must be finite, but its point {index} is {point}"
                    );
                }
                true
            }
            Geometry::Path(path) => path.check().map(|()| true)?,
        };
        ensure!(is_finite, InvalidArgument, "a shape must be finite, but is {:?}", self.geometry);
        ensure!(
            self.depth.is_finite() && self.transform.is_none_or(|transform| transform.is_finite()),
            InvalidArgument,
            "a shape must be finite, but has depth {} and transform {}",
            self.depth,
            self.transform.unwrap_or_default()
        );
        Ok(())
    }
}

impl<'a> From<&'a Path2D> for Shape2D<'a> {
    fn from(path: &'a Path2D) -> Self {
        Self::path(path)
    }
}

impl From<Rectangle> for Shape2D<'_> {
    fn from(rectangle: Rectangle) -> Self {
        Self::rectangle(rectangle.position().as_vec2(), rectangle.size().as_vec2())
    }
}
