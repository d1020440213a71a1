//! Draws fading placements, so that only the nearest surface of each is visible.
//!
//! Each part is two instances: the first writes only depth, and the second blends where the depth is its own. So
//! any number of placements of one material are one draw. A placement with several materials needs all its depth
//! before any of its colour, so it shares draws only with placements that it does not overlap on screen.

use glam::Mat3A;

use super::frustum::Extent;
use super::painter::Painter;
use super::queue::Drawn;
use super::shading::Pass;
use super::sorting::Transparent;
use super::transparency::{CELLS, Footprint};
use crate::error::Result;
use crate::graphics::GraphicsDevice;

/// One instance to draw. The field order is the sort order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    /// Placements in one wave overlap only if they have the same single row.
    wave: u32,
    /// False for the depth instances of a placement with several rows, which come first.
    is_late: bool,
    row: u32,
    placement: u32,
    is_color: bool,
    item: u32,
}

/// Scratch memory, reused so that a steady frame allocates nothing.
#[derive(Default)]
pub(super) struct FadingSchedule {
    steps: Vec<Step>,
    /// For each screen cell, the wave of the last placement that covers it, and that placement's row if it has only
    /// one.
    cells: Vec<Option<(u32, Option<u32>)>>,
}

impl Painter<'_> {
    /// `entries` must be sorted from back to front.
    pub fn fading(
        &mut self,
        device: &mut GraphicsDevice,
        pass: Pass<'_>,
        entries: &[Transparent],
    ) -> Result<()> {
        let mut schedule = std::mem::take(&mut self.lists.fading);
        self.schedule(entries, &mut schedule);
        for run in schedule.steps.chunk_by(|a, b| a.row == b.row) {
            self.lists.sequence.clear();
            for step in run {
                let Drawn { item, mesh, .. } = self.queue.drawn(step.item);
                let half = if step.is_color { item.instance } else { item.instance.first_half() };
                self.lists.sequence.push(mesh, half);
            }
            let row = &self.rows.seen[run[0].row as usize];
            self.paint(device, pass, row, self.lists.sequence.run(), None)?;
        }
        self.lists.fading = schedule;
        Ok(())
    }

    fn schedule(
        &self,
        entries: &[Transparent],
        FadingSchedule { steps, cells }: &mut FadingSchedule,
    ) {
        let single_row = |entries: &[Transparent]| {
            Some(entries[0].row).filter(|&row| entries.iter().all(|entry| entry.row == row))
        };
        let has_waves = single_row(entries).is_none();
        steps.clear();
        cells.clear();
        cells.resize(if has_waves { CELLS.element_product() as usize } else { 0 }, None);
        let item = |entry: &Transparent| &self.queue.items[entry.item as usize];
        let to_clip = self.scene.camera.view_projection.as_mat4();
        let placements = entries.chunk_by(|a, b| item(a).placement == item(b).placement);
        for (placement, parts) in (0..).zip(placements) {
            let (own_row, mut wave) = (single_row(parts), 0);
            if has_waves {
                let mut extent = Extent::EMPTY;
                parts.iter().for_each(|part| extent.include(&Extent::from(&item(part).aabb)));
                let aabb = extent.aabb();
                let footprint =
                    Footprint::new(to_clip, aabb.center, Mat3A::from_diagonal(aabb.half.into()));
                let under = footprint.cells().filter_map(|cell| cells[cell]);
                let after = |(wave, row): (u32, Option<u32>)| {
                    wave + u32::from(row.is_none() || row != own_row)
                };
                wave = under.map(after).max().unwrap_or(0);
                footprint.cells().for_each(|cell| cells[cell] = Some((wave, own_row)));
            }
            for is_color in [false, true] {
                let is_late = is_color || own_row.is_some();
                steps.extend(parts.iter().map(|&Transparent { row, item, .. }| Step {
                    wave,
                    is_late,
                    row,
                    placement,
                    is_color,
                    item,
                }));
            }
        }
        if has_waves {
            steps.sort_unstable();
        }
    }
}
