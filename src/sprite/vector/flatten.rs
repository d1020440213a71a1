//! Flattens a shape's curves into line segments.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::ops::Range;

use glam::{DVec2, Vec2, dvec2};

use super::path::Segment;
use super::shape::Geometry;
use crate::error::{Result, ensure};

/// The maximum number of points in a flattened shape, and in the outline of its stroke.
const MAX_POINTS: usize = 1 << 22;
/// The maximum number of segments for one curve. A circle stays within the tolerance up to a radius of 30 million
/// pixels.
const MAX_STEPS: f64 = 65536.0;

pub(super) fn check_point_count(count: usize) -> Result<()> {
    ensure!(
        count <= MAX_POINTS,
        OutOfRange,
        "a shape flattens to {count} or more points at this zoom, which is over the limit of {MAX_POINTS}"
    );
    Ok(())
}

/// How many chords keep an arc within `tolerance` of its circle.
pub(super) fn arc_steps(radius: f64, sweep: f64, tolerance: f64) -> usize {
    // Small circles get more than they need, as they would otherwise lose much of their area.
    let angle = (8.0 * tolerance / radius).sqrt().min(TAU / 16.0);
    (sweep.abs() / angle).ceil().clamp(1.0, MAX_STEPS) as usize
}

#[derive(Clone, Copy)]
pub(super) struct Point {
    pub at: DVec2,
    /// False within a curve, where a stroke has no join.
    pub is_corner: bool,
}

pub(super) struct Contour {
    /// At least one point. Consecutive points are distinct.
    pub points: Range<usize>,
    pub is_closed: bool,
}

#[derive(Default)]
pub(super) struct Flattener {
    pub points: Vec<Point>,
    pub contours: Vec<Contour>,
    /// Where the unfinished contour's points start.
    start: usize,
    /// Whether the unfinished contour has any segment besides a move.
    is_drawn: bool,
    tolerance: f64,
    /// A cap or a join is perpendicular to the last segment, so a stroked curve needs short segments at its ends.
    refines_ends: bool,
}

impl Flattener {
    /// `geometry` has been checked. No line strays further than `tolerance` from its curve.
    pub fn flatten(
        &mut self,
        geometry: Geometry<'_>,
        tolerance: f64,
        is_stroked: bool,
    ) -> Result<()> {
        self.points.clear();
        self.contours.clear();
        (self.start, self.is_drawn) = (0, false);
        (self.tolerance, self.refines_ends) = (tolerance, is_stroked);
        match geometry {
            Geometry::Ellipse { center, radii } => self.ellipse(center, radii),
            Geometry::Rectangle { corner, size, radius } => {
                let (corner, size) = (corner.as_dvec2(), size.as_dvec2());
                let radius = f64::from(radius).min(size.min_element() / 2.0);
                for (quarter, side) in (0..).zip([DVec2::ONE, DVec2::Y, DVec2::ZERO, DVec2::X]) {
                    let center = corner + radius + side * (size - 2.0 * radius);
                    self.arc(
                        center,
                        DVec2::splat(radius),
                        f64::from(quarter) * FRAC_PI_2,
                        FRAC_PI_2,
                    );
                }
                self.finish(true);
            }
            Geometry::Arc { center, radius, sweep, .. } if f64::from(sweep.abs()) >= TAU => {
                self.ellipse(center, Vec2::splat(radius));
            }
            Geometry::Arc { center, radius, start, sweep, is_sector } => {
                if is_sector {
                    self.line_to(center.as_dvec2());
                }
                self.segment(Segment::Arc { center, radius, start, sweep });
                self.finish(is_sector);
            }
            Geometry::Line { from, to } => self.polyline(&[from, to], false),
            Geometry::Points { points, is_closed } => {
                check_point_count(points.len())?;
                self.polyline(points, is_closed);
            }
            Geometry::Path(path) => {
                for &segment in &path.segments {
                    self.segment(segment);
                    check_point_count(self.points.len())?;
                }
                self.finish(false);
            }
        }
        Ok(())
    }

    fn segment(&mut self, segment: Segment) {
        match segment {
            Segment::MoveTo(point) => {
                self.finish(false);
                self.push(point.as_dvec2(), true);
            }
            Segment::LineTo(end) => self.line_to(end.as_dvec2()),
            Segment::QuadraticTo(control, end) => {
                let (control, end) = (control.as_dvec2(), end.as_dvec2());
                let start = self.current().unwrap_or(control);
                self.cubic([
                    start,
                    start.lerp(control, 2.0 / 3.0),
                    end.lerp(control, 2.0 / 3.0),
                    end,
                ]);
            }
            Segment::CubicTo(first, second, end) => {
                let [first, second, end] = [first, second, end].map(|point| point.as_dvec2());
                self.cubic([self.current().unwrap_or(first), first, second, end]);
            }
            Segment::Arc { center, radius, start, sweep } => {
                let (radii, sweep) =
                    (DVec2::splat(radius.into()), f64::from(sweep).clamp(-TAU, TAU));
                self.arc(center.as_dvec2(), radii, start.into(), sweep);
            }
            Segment::Close => {
                let Some(&first) = self.points.get(self.start) else { return };
                self.finish(true);
                self.push(first.at, true);
            }
        }
    }

    fn polyline(&mut self, points: &[Vec2], is_closed: bool) {
        points.iter().for_each(|point| self.line_to(point.as_dvec2()));
        self.finish(is_closed);
    }

    fn ellipse(&mut self, center: Vec2, radii: Vec2) {
        self.refines_ends = false;
        self.arc(center.as_dvec2(), radii.as_dvec2(), 0.0, TAU);
        self.points[self.start].is_corner = false;
        self.finish(true);
    }

    fn arc(&mut self, center: DVec2, radii: DVec2, start: f64, sweep: f64) {
        let steps = arc_steps(radii.max_element(), sweep, self.tolerance);
        self.curve(steps, |t| center + radii * DVec2::from_angle(start + sweep * t));
    }

    fn cubic(&mut self, [a, b, c, d]: [DVec2; 4]) {
        // Wang's formula.
        let bend = dvec2((a - 2.0 * b + c).length(), (b - 2.0 * c + d).length()).max_element();
        let steps = (0.75 * bend / self.tolerance).sqrt().ceil().clamp(1.0, MAX_STEPS);
        self.curve(steps as usize, |t| {
            let s = 1.0 - t;
            a * (s * s * s) + b * (3.0 * s * s * t) + c * (3.0 * s * t * t) + d * (t * t * t)
        });
    }

    fn curve(&mut self, steps: usize, at: impl Fn(f64) -> DVec2) {
        let steps = steps.max(2);
        let step = 1.0 / steps as f64;
        let ends: &[f64] = if self.refines_ends { &[0.0625, 0.125, 0.25, 0.5] } else { &[] };
        let first = ends.iter().map(|part| part * step);
        let last = ends.iter().rev().map(|part| 1.0 - part * step);
        self.line_to(at(0.0));
        for t in first.chain((1..steps).map(|index| index as f64 * step)).chain(last) {
            self.push(at(t), false);
        }
        self.line_to(at(1.0));
    }

    fn current(&self) -> Option<DVec2> {
        self.points[self.start..].last().map(|point| point.at)
    }

    fn line_to(&mut self, end: DVec2) {
        self.push(end, true);
        self.is_drawn = true;
    }

    /// A segment too short to see would still rotate a join, in the direction of a rounding error.
    fn is_same(&self, a: DVec2, b: DVec2) -> bool {
        a.abs_diff_eq(b, self.tolerance / 32.0)
    }

    fn push(&mut self, at: DVec2, is_corner: bool) {
        if self.current().is_some_and(|last| self.is_same(last, at)) {
            let last = self.points.len() - 1;
            self.points[last].is_corner |= is_corner;
        } else {
            self.points.push(Point { at, is_corner });
        }
    }

    fn finish(&mut self, is_closed: bool) {
        while is_closed
            && let [first, .., last] = self.points[self.start..]
            && self.is_same(first.at, last.at)
        {
            self.points.pop();
        }
        if std::mem::take(&mut self.is_drawn) {
            self.contours.push(Contour { points: self.start..self.points.len(), is_closed });
        } else {
            self.points.truncate(self.start);
        }
        self.start = self.points.len();
    }
}
