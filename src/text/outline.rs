//! The band around a glyph.

use glam::{Vec2, vec2};
use tiny_skia::{LineCap, Path, PathBuilder, PathSegment, Point, Stroke, Transform};

/// How far a line may stray from the curve that it stands for, in texels.
const TOLERANCE: f32 = 0.04;
const MAX_LINES_PER_CURVE: f32 = 64.0;

/// All points within `width` logical pixels of the edges of a path, which is in texels.
///
/// The stroke of a whole contour turns inside out where a curve is tighter than the width, and the
/// windings there cancel. That of one straight line is convex, and all wind the same way.
pub(super) fn band(path: &Path, width: f32, scale: Vec2) -> Option<Path> {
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
    let band = lines.finish()?.stroke(&stroke, 4.0 * scale.max_element())?;
    band.transform(Transform::from_scale(scale.x, scale.y))
}
