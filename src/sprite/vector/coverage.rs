//! A scanline sweep that decomposes polygons into trapezoids, each with the coverage at its vertices.
//!
//! Between vertices and intersections, pixel rows form a band in which every edge is one straight line. There the
//! coverage is a sum of linear ramps, one across each edge, so a few trapezoids represent it however tall the band is.
//! A row that contains a vertex or an intersection is supersampled on 16 scanlines instead, and becomes runs of pixels
//! of equal coverage. Bands and rows meet between pixels, so no pixel centre lies in two trapezoids.

use glam::{DVec2, dvec2};

use super::FillRule;
use crate::error::{Result, ensure};

const SCANLINES: i32 = 16;
/// The horizontal subpixel precision of a scanline's crossings.
const SUBPIXELS: i32 = 256;
/// The maximum number of pixel rows that a shape's edges may span, summed over the edges.
const MAX_EDGE_ROWS: f64 = (1 << 24) as f64;
/// Geometry left or right of the viewport is clamped to this distance, from which no ramp reaches a pixel.
const MARGIN: f64 = 2.0;

/// Top left, top right, bottom left and bottom right, each with its coverage.
pub(super) type Trapezoid = [(DVec2, f32); 4];

#[derive(Clone, Copy)]
struct Edge {
    top: DVec2,
    bottom: f64,
    /// dx/dy.
    slope: f64,
    winding: i32,
}

impl Edge {
    #[inline]
    fn x(&self, y: f64) -> f64 {
        self.top.x + (y - self.top.y) * self.slope
    }
}

/// A straight line through a band, with the change of winding, coverage or gradient across it.
#[derive(Clone, Copy)]
struct Line {
    /// At the band's top.
    x: f64,
    slope: f64,
    change: f64,
}

/// Sorts lines from left to right, and returns how far down they stay in that order.
fn sort_lines(lines: &mut [Line]) -> f64 {
    // Lines that start at one point are told apart a little below it.
    let key = |line: &Line| line.x + line.slope * 1e-6;
    lines.sort_unstable_by(|a, b| key(a).total_cmp(&key(b)));
    let converging = lines.windows(2).filter(|pair| pair[0].slope > pair[1].slope);
    converging
        .map(|pair| (pair[1].x - pair[0].x + 1e-6) / (pair[0].slope - pair[1].slope))
        .fold(f64::MAX, f64::min)
}

/// Follows the winding number along a scanline.
struct Winding(FillRule, i32);

impl Winding {
    /// Crosses an edge. Returns 1 on entering the shape, -1 on leaving it, and otherwise 0.
    #[inline]
    fn cross(&mut self, winding: i32) -> i32 {
        let is_inside = |count: i32| match self.0 {
            FillRule::EvenOdd => i32::from(count & 1 != 0),
            FillRule::NonZero => i32::from(count != 0),
        };
        let change = is_inside(self.1 + winding) - is_inside(self.1);
        self.1 += winding;
        change
    }
}

#[derive(Default)]
pub(super) struct Sweep {
    bounds: [DVec2; 2],
    edges: Vec<Edge>,
    /// The edges that intersect the current row.
    active: Vec<Edge>,
    lines: Vec<Line>,
    /// Where the ramps of a band start and end, with the change of the coverage's gradient.
    knots: Vec<Line>,
    /// On one scanline: twice the subpixel, plus 1 for an edge that runs down.
    crossings: Vec<i32>,
    /// For each pixel of a row, its coverage minus the previous pixel's. All zero between rows.
    steps: Vec<i32>,
    /// One bit for each entry of `steps` that may be non-zero.
    touched: Vec<u64>,
}

impl Sweep {
    /// Starts a shape, of which only the pixels within `bounds` matter.
    pub fn start(&mut self, bounds: [DVec2; 2]) {
        self.edges.clear();
        self.bounds = [bounds[0] - DVec2::X * MARGIN, bounds[1] + DVec2::X * MARGIN];
        let width = (self.bounds[1].x - self.bounds[0].x) as usize + 2;
        self.steps.resize(self.steps.len().max(width), 0);
        self.touched.resize(self.steps.len().div_ceil(64), 0);
    }

    pub fn allocated_bytes(&self) -> usize {
        self.edges.capacity() * size_of::<Edge>()
    }

    pub fn used_bytes(&self) -> usize {
        size_of_val(&self.edges[..])
    }

    /// Adds a closed polygon, in pixels.
    pub fn add_polygon(&mut self, mut points: impl Iterator<Item = DVec2>) {
        let Some(first) = points.next() else { return };
        let last = points.fold(first, |from, to| {
            self.add_edge(from, to);
            to
        });
        self.add_edge(last, first);
    }

    fn add_edge(&mut self, from: DVec2, to: DVec2) {
        let [least, most] = self.bounds;
        let (top, bottom, winding) = if from.y < to.y { (from, to, 1) } else { (to, from, -1) };
        let (start, end) = (top.y.max(least.y), bottom.y.min(most.y));
        let slope = (bottom.x - top.x) / (bottom.y - top.y);
        if start >= end || !slope.is_finite() {
            return;
        }
        // The end nearer the origin gives the more precise result.
        let anchor =
            if top.abs().max_element() < bottom.abs().max_element() { top } else { bottom };
        let x = |y: f64| (anchor.x + (y - anchor.y) * slope).clamp(least.x, most.x);
        let [left, right] = [least.x, most.x].map(|side| match slope {
            0.0 => start,
            _ => (anchor.y + (side - anchor.x) / slope).clamp(start, end),
        });
        for pair in [start, left.min(right), left.max(right), end].windows(2) {
            let (top, bottom) = (dvec2(x(pair[0]), pair[0]), pair[1]);
            if top.y < bottom {
                let slope = (x(bottom) - top.x) / (bottom - top.y);
                self.edges.push(Edge { top, bottom, slope, winding });
            }
        }
    }

    /// Emits the shape's interior as trapezoids, from the top down.
    pub fn run(
        &mut self,
        rule: FillRule,
        is_antialiased: bool,
        emit: &mut dyn FnMut(Trapezoid),
        check: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        let rows: f64 = self.edges.iter().map(|edge| edge.bottom.ceil() - edge.top.y.floor()).sum();
        ensure!(
            rows <= MAX_EDGE_ROWS,
            OutOfRange,
            "a shape's edges span a total of {rows} pixel rows, which is over the limit of {MAX_EDGE_ROWS}"
        );
        self.edges.sort_unstable_by(|a, b| a.top.y.total_cmp(&b.top.y));
        self.active.clear();
        let (mut next, mut y) = (0, 0.0);
        loop {
            self.active.retain(|edge| edge.bottom > y);
            if self.active.is_empty() {
                let Some(edge) = self.edges.get(next) else { return Ok(()) };
                y = edge.top.y.floor();
            }
            while let Some(&edge) = self.edges.get(next).filter(|edge| edge.top.y < y + 1.0) {
                self.active.push(edge);
                next += 1;
            }
            let next_top = self.edges.get(next).map_or(f64::MAX, |edge| edge.top.y);
            let ends = self.active.iter().map(|edge| if edge.top.y > y { y } else { edge.bottom });
            let mut height = (ends.fold(next_top, f64::min) - y).floor();
            if height >= 1.0 {
                height = self.band(y, height, rule, is_antialiased, emit);
            }
            if height < 1.0 {
                self.row(y, rule, is_antialiased, emit);
            }
            y += height.max(1.0);
            check()?;
        }
    }

    /// Emits up to `height` whole rows from `y` on, in which no edge starts or ends. Returns how many.
    fn band(
        &mut self,
        y: f64,
        height: f64,
        rule: FillRule,
        is_antialiased: bool,
        emit: &mut dyn FnMut(Trapezoid),
    ) -> f64 {
        let Self { active, lines, knots, .. } = self;
        let line =
            |edge: &Edge| Line { x: edge.x(y), slope: edge.slope, change: edge.winding.into() };
        lines.clear();
        lines.extend(active.iter().map(line));
        let mut height = height.min(sort_lines(lines).floor());
        if height < 1.0 {
            return 0.0;
        }
        let mut winding = Winding(rule, 0);
        lines.retain_mut(|line| {
            line.change = winding.cross(line.change as i32).into();
            line.change != 0.0
        });
        let ends = |line: &Line, height: f64| dvec2(line.x, line.x + line.slope * height);
        let mut cell = |xs: [DVec2; 2], coverages: [DVec2; 2], height: f64| {
            emit([(0, 0), (1, 0), (0, 1), (1, 1)].map(|(side, end)| {
                (dvec2(xs[side][end], y + height * end as f64), coverages[side][end] as f32)
            }));
        };
        if !is_antialiased {
            for [left, right] in lines.as_chunks::<2>().0 {
                cell([ends(left, height), ends(right, height)], [DVec2::ONE; 2], height);
            }
            return height;
        }

        knots.clear();
        for &Line { x, slope, change } in &*lines {
            // A ramp is one pixel wide, measured perpendicular to its edge.
            let width = (1.0 + slope * slope).sqrt();
            knots.extend([-1.0, 1.0].map(|side| Line {
                x: x + side * width / 2.0,
                slope,
                change: -side * change / width,
            }));
        }
        height = height.min(sort_lines(knots).floor());
        if height < 1.0 {
            return 0.0;
        }
        // In each vector, x is the value at the band's top and y the value at its bottom.
        let (mut coverage, mut gradient) = (DVec2::ZERO, 0.0);
        for pair in knots.windows(2) {
            let xs = [ends(&pair[0], height), ends(&pair[1], height)];
            gradient += pair[0].change;
            let after = coverage + gradient * (xs[1] - xs[0]);
            if coverage.max(after).max_element() > 1e-3 && (xs[1] - xs[0]).max_element() > 1e-6 {
                cell(xs, [coverage, after], height);
            }
            coverage = after;
        }
        height
    }

    fn row(
        &mut self,
        y: f64,
        rule: FillRule,
        is_antialiased: bool,
        emit: &mut dyn FnMut(Trapezoid),
    ) {
        let Self { active, crossings, steps, touched, bounds: [least, most], .. } = self;
        let scanlines = if is_antialiased { SCANLINES } else { 1 };
        for scanline in 0..scanlines {
            let y = y + (f64::from(scanline) + 0.5) / f64::from(scanlines);
            crossings.clear();
            for edge in active.iter().filter(|edge| edge.top.y <= y && y < edge.bottom) {
                let x = edge.x(y).clamp(least.x, most.x) - least.x;
                let x = if is_antialiased { x } else { (x - 0.5).ceil() };
                crossings.push(
                    2 * (x * f64::from(SUBPIXELS) + 0.5) as i32 + i32::from(edge.winding > 0),
                );
            }
            crossings.sort_unstable();
            let mut winding = Winding(rule, 0);
            for &crossing in &*crossings {
                let change = winding.cross(2 * (crossing & 1) - 1);
                let (pixel, part) = ((crossing / 2 / SUBPIXELS) as usize, crossing / 2 % SUBPIXELS);
                for (pixel, amount) in [(pixel, SUBPIXELS - part), (pixel + 1, part)] {
                    steps[pixel] += change * amount;
                    touched[pixel / 64] |= 1 << (pixel % 64);
                }
            }
        }

        let (mut start, mut sum) = (0.0, 0);
        for (word, bits) in touched.iter_mut().enumerate() {
            while *bits != 0 {
                let pixel = 64 * word + bits.trailing_zeros() as usize;
                *bits &= *bits - 1;
                let step = std::mem::take(&mut steps[pixel]);
                if step == 0 {
                    continue;
                }
                let (end, coverage) =
                    (least.x + pixel as f64, sum as f32 / (scanlines * SUBPIXELS) as f32);
                if sum > 0 {
                    let corners = [(start, y), (end, y), (start, y + 1.0), (end, y + 1.0)];
                    emit(corners.map(|(x, y)| (dvec2(x, y), coverage)));
                }
                (start, sum) = (end, sum + step);
            }
        }
    }
}
