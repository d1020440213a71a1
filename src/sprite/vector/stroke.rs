//! Expands a stroke to its outline polygon, for the nonzero fill rule.
//!
//! It runs out along one side of a contour and back along the other. Its winding number at a point is the
//! number of lines, joins and caps that cover the point, so the fill is their union.

use std::f64::consts::PI;

use glam::DVec2;

use super::flatten::{Point, arc_steps, check_point_count};
use super::{LineCap, LineJoin, StrokeStyle};
use crate::error::Result;

pub(super) struct Stroker<'a> {
    pub style: StrokeStyle,
    pub tolerance: f64,
    /// The polygon so far.
    pub outline: &'a mut Vec<DVec2>,
    /// The number of points in the earlier polygons.
    pub count: usize,
}

impl Stroker<'_> {
    /// Calls `polygon` with one outline for an open contour, and with two for a closed one.
    pub fn stroke(
        &mut self,
        points: &[Point],
        is_closed: bool,
        mut polygon: impl FnMut(&[DVec2]),
    ) -> Result<()> {
        let count = points.len();
        let is_closed = is_closed && count > 1;
        self.outline.clear();
        for is_back in [false, true] {
            let point = |index: usize| {
                points[if is_back { count - 1 - index % count } else { index % count }]
            };
            for index in 1..if is_closed { count + 1 } else { count - 1 } {
                self.join(point(index - 1).at, point(index), point(index + 1).at);
                check_point_count(self.count + self.outline.len())?;
            }
            if !is_closed {
                let end = point(count - 1).at;
                // A contour of one point has caps all the same, which make a dot.
                let level = if is_back { DVec2::NEG_X } else { DVec2::X };
                self.cap(end, (end - point(count.saturating_sub(2)).at).normalize_or(level));
            }
            if is_closed || is_back {
                polygon(self.outline);
                self.count += self.outline.len();
                self.outline.clear();
            }
        }
        check_point_count(self.count)
    }

    fn half_width(&self) -> f64 {
        f64::from(self.style.width) / 2.0
    }

    fn join(&mut self, before: DVec2, point: Point, after: DVec2) {
        let (at, half) = (point.at, self.half_width());
        let (into, first_length) = (at - before).normalize_and_length();
        let (onward, second_length) = (after - at).normalize_and_length();
        let (sin, cos) = (into.perp_dot(onward), into.dot(onward));
        let (first, second) = (into.perp() * half, onward.perp() * half);
        let miter = || at + (first + second) / (1.0 + cos);
        if sin > 0.0 {
            // On the inner side, the two offset lines intersect if both segments are long enough. Otherwise, routing
            // the outline through the vertex itself keeps both segments covered.
            if 2.0 * half * sin < (1.0 + cos) * first_length.min(second_length) {
                self.outline.push(miter());
            } else {
                self.outline.extend([at + first, at, at + second]);
            }
            return;
        }
        // The square of a miter's length, in widths, is 2 / (1 + cos).
        let is_within = |limit: f64| 2.0 <= (1.0 + cos) * limit * limit;
        match if point.is_corner { self.style.join } else { LineJoin::Round } {
            LineJoin::Miter if is_within(self.style.miter_limit.into()) => {
                self.outline.push(miter())
            }
            LineJoin::Round if is_within(1.0 + (self.tolerance / half).min(0.02)) => {
                self.outline.push(miter());
            }
            LineJoin::Round => self.arc(at, first, -sin.abs().atan2(cos)),
            LineJoin::Miter | LineJoin::Bevel => self.outline.extend([at + first, at + second]),
        }
    }

    fn cap(&mut self, end: DVec2, direction: DVec2) {
        let ahead = direction * self.half_width();
        let side = ahead.perp();
        match self.style.cap {
            LineCap::Butt => self.outline.extend([end + side, end - side]),
            LineCap::Square => self.outline.extend([end + ahead + side, end + ahead - side]),
            LineCap::Round => self.arc(end, side, -PI),
        }
    }

    fn arc(&mut self, center: DVec2, mut spoke: DVec2, sweep: f64) {
        let steps = arc_steps(self.half_width(), sweep, self.tolerance);
        let turn = DVec2::from_angle(sweep / steps as f64);
        for _ in 0..=steps {
            self.outline.push(center + spoke);
            spoke = turn.rotate(spoke);
        }
    }
}
