//! Finds the glass panes that an object overlaps on screen, fast enough for many billboards.

use glam::{Mat4, Vec2, Vec3A, Vec4, Vec4Swizzles};

use super::transparency::{CELLS, Footprint};

/// One instance of a transmissive part.
#[derive(Clone, Copy)]
pub(super) struct Pane {
    pub layer: u32,
    pub footprint: Footprint,
    /// A plane whose positive side is in front of the pane.
    pub front: Vec4,
}

#[derive(Default)]
pub(super) struct GlassIndex {
    panes: Vec<Pane>,
    /// For each 64 panes, and each column and row of screen cells: a bit mask of the panes that start there or
    /// before, and one of those that end there or after.
    sets: Vec<[[[u64; 2]; CELLS.x as usize]; 2]>,
}

impl GlassIndex {
    pub fn fill(&mut self, panes: impl Iterator<Item = Pane>) {
        self.panes.clear();
        self.panes.extend(panes);
        self.sets.clear();
        self.sets.resize(self.panes.len().div_ceil(64), [[[0; 2]; CELLS.x as usize]; 2]);
        for (number, pane) in self.panes.iter().enumerate() {
            let [first, last] = pane.footprint.corner_cells();
            for (axis, cells) in self.sets[number / 64].iter_mut().enumerate() {
                for (cell, [started, unended]) in (0..).zip(cells) {
                    *started |= u64::from(first[axis] <= cell) << (number % 64);
                    *unended |= u64::from(last[axis] >= cell) << (number % 64);
                }
            }
        }
    }

    /// The first and last glass layer in which a sphere can be drawn, given which panes its centre is in front of
    /// and behind.
    #[inline]
    pub fn layers_around(&self, to_clip: &Mat4, (center, radius): (Vec3A, f32)) -> (u32, u32) {
        let center = center.extend(1.0);
        let clip = *to_clip * center;
        let reach = (to_clip.x_axis.abs() + to_clip.y_axis.abs() + to_clip.z_axis.abs()) * radius;
        let mut footprint = Footprint::WHOLE;
        if clip.w > reach.w {
            let ends = |at: Vec2| (at / (clip.w - reach.w), at / (clip.w + reach.w));
            let (low, high) = (ends(clip.xy() - reach.xy()), ends(clip.xy() + reach.xy()));
            (footprint.min, footprint.max) = (low.0.min(low.1), high.0.max(high.1));
        }
        let [first, last] = footprint.corner_cells();
        let (mut earliest, mut latest) = (0, u32::MAX);
        for (sets, panes) in self.sets.iter().zip(self.panes.chunks(64)) {
            let along = |axis: usize| {
                sets[axis][last[axis] as usize][0] & sets[axis][first[axis] as usize][1]
            };
            let mut overlapping = along(0) & along(1);
            while overlapping != 0 {
                let pane = &panes[overlapping.trailing_zeros() as usize];
                if pane.front.dot(center) < 0.0 {
                    latest = latest.min(pane.layer - 1);
                } else {
                    earliest = earliest.max(pane.layer);
                }
                overlapping &= overlapping - 1;
            }
        }
        (earliest, latest)
    }
}
