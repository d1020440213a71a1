//! Strokes a glyph's path, for outlined text.

use glam::{Vec2, vec2};
use tiny_skia::{LineCap, Path, PathBuilder, PathSegment, Point, Stroke, Transform};

/// The maximum error when flattening a curve into line segments, in texels.
const TOLERANCE: f32 = 0.04;
const MAX_LINES_PER_CURVE: f32 = 64.0;

/// The region within `width` logical pixels of the edges of `path`, which is in texels.
///
/// Each line segment is stroked separately. The stroke of a whole contour inverts where a curve is tighter than
/// the width, and its windings cancel there. The stroke of one segment is convex, and all wind the same way.
pub(super) fn stroked(path: &Path, width: f32, scale: Vec2) -> Option<Path> {
    let mut lines = PathBuilder::new();
    let (mut start, mut pen) = (Vec2::ZERO, Vec2::ZERO);
    let at = |point: Point| vec2(point.x, point.y);
    for segment in path.segments() {
        let straight = |to: Vec2| [pen, pen.lerp(to, 1.0 / 3.0), pen.lerp(to, 2.0 / 3.0), to];
        let [a, b, c, d] = match segment {
            PathSegment::MoveTo(to) => {
                (start, pen) = (at(to), at(to));
                continue;
            }
            PathSegment::LineTo(to) => straight(at(to)),
            PathSegment::Close => straight(start),
            PathSegment::QuadTo(control, to) => {
                let toward = |end: Vec2| end.lerp(at(control), 2.0 / 3.0);
                [pen, toward(pen), toward(at(to)), at(to)]
            }
            PathSegment::CubicTo(first, second, to) => [pen, at(first), at(second), at(to)],
        };
        // Wang's formula.
        let bend = (a - 2.0 * b + c).length().max((b - 2.0 * c + d).length());
        let count = (0.75 * bend / TOLERANCE).sqrt().ceil().clamp(1.0, MAX_LINES_PER_CURVE);
        for step in 1..=count as u32 {
            let t = step as f32 / count;
            let (ab, bc, cd) = (a.lerp(b, t), b.lerp(c, t), c.lerp(d, t));
            let next = ab.lerp(bc, t).lerp(bc.lerp(cd, t), t);
            let [from, to] = [pen, next].map(|point| point / scale);
            lines.move_to(from.x, from.y);
            lines.line_to(to.x, to.y);
            pen = next;
        }
    }
    let stroke = Stroke { width: 2.0 * width, line_cap: LineCap::Round, ..Stroke::default() };
    let stroked = lines.finish()?.stroke(&stroke, 4.0 * scale.max_element())?;
    stroked.transform(Transform::from_scale(scale.x, scale.y))
}
