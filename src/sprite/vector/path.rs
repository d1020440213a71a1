//! Vector paths of lines and curves.

use glam::Vec2;

use crate::error::{Result, ensure};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Segment {
    MoveTo(Vec2),
    LineTo(Vec2),
    QuadraticTo(Vec2, Vec2),
    CubicTo(Vec2, Vec2, Vec2),
    Arc { center: Vec2, radius: f32, start: f32, sweep: f32 },
    Close,
}

/// A vector path: any number of subpaths, made of lines, Bézier curves and arcs.
///
/// A path is plain data, and its numbers are validated when it is drawn. A reference converts into a
/// [`Shape2D`](super::Shape2D). A line or curve with no current point starts at its own first point.
///
/// ```
/// use cna_llgl::{Path2D, glam::vec2};
///
/// let mut leaf = Path2D::new();
/// leaf.move_to(vec2(0.0, 0.0))
///     .quadratic_to(vec2(40.0, 0.0), vec2(40.0, 40.0))
///     .quadratic_to(vec2(0.0, 40.0), vec2(0.0, 0.0))
///     .close();
/// // A hole.
/// leaf.circle(vec2(20.0, 20.0), 5.0);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path2D {
    pub(super) segments: Vec<Segment>,
}

impl Path2D {
    /// Creates an empty path.
    pub const fn new() -> Self {
        Self { segments: Vec::new() }
    }

    /// Removes every subpath, and keeps the allocation.
    pub fn clear(&mut self) -> &mut Self {
        self.segments.clear();
        self
    }

    /// Starts a new subpath at a point.
    pub fn move_to(&mut self, point: Vec2) -> &mut Self {
        self.add(Segment::MoveTo(point))
    }

    /// Adds a straight line.
    pub fn line_to(&mut self, end: Vec2) -> &mut Self {
        self.add(Segment::LineTo(end))
    }

    /// Adds a quadratic Bézier curve.
    pub fn quadratic_to(&mut self, control: Vec2, end: Vec2) -> &mut Self {
        self.add(Segment::QuadraticTo(control, end))
    }

    /// Adds a cubic Bézier curve, with two control points.
    pub fn cubic_to(&mut self, first: Vec2, second: Vec2, end: Vec2) -> &mut Self {
        self.add(Segment::CubicTo(first, second, end))
    }

    /// Adds a line to the start of a circular arc, and then the arc. The angles are as for
    /// [`Shape2D::arc`](super::Shape2D::arc).
    pub fn arc(&mut self, center: Vec2, radius: f32, start: f32, sweep: f32) -> &mut Self {
        self.add(Segment::Arc { center, radius, start, sweep })
    }

    /// Closes the subpath with a line to its start. Filling closes subpaths implicitly, but stroking does not.
    pub fn close(&mut self) -> &mut Self {
        self.add(Segment::Close)
    }

    /// Adds a closed subpath through the points.
    pub fn polygon(&mut self, points: &[Vec2]) -> &mut Self {
        let Some((&first, rest)) = points.split_first() else { return self };
        self.move_to(first).segments.extend(rest.iter().copied().map(Segment::LineTo));
        self.close()
    }

    /// Adds a clockwise circle as a separate subpath.
    pub fn circle(&mut self, center: Vec2, radius: f32) -> &mut Self {
        self.move_to(center + Vec2::X * radius)
            .arc(center, radius, 0.0, std::f32::consts::TAU)
            .close()
    }

    fn add(&mut self, segment: Segment) -> &mut Self {
        self.segments.push(segment);
        self
    }

    pub(super) fn check(&self) -> Result<()> {
        for (index, segment) in self.segments.iter().enumerate() {
            let is_finite = match *segment {
                Segment::MoveTo(a) | Segment::LineTo(a) => a.is_finite(),
                Segment::QuadraticTo(a, b) => a.is_finite() && b.is_finite(),
                Segment::CubicTo(a, b, c) => a.is_finite() && b.is_finite() && c.is_finite(),
                Segment::Arc { center, radius, start, sweep } => {
                    check_length("radius", radius)?;
                    center.is_finite() && [radius, start, sweep].iter().all(|n| n.is_finite())
                }
                Segment::Close => true,
            };
            ensure!(
                is_finite,
                InvalidArgument,
                "a path must be finite, but its segment {index} is {segment:?}"
            );
        }
        Ok(())
    }
}

/// NaN passes this check, and is rejected later with the other non-finite numbers.
#[inline]
pub(super) fn check_length(name: &str, length: f32) -> Result<()> {
    ensure!(length >= 0.0 || length.is_nan(), OutOfRange, "a {name} of {length} is negative");
    Ok(())
}
