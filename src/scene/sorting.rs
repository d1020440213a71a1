//! Sorts blended meshes, glass and billboards together: by the game's draw order, and then back to front. `sheets`
//! corrects the result around large flat meshes.
//!
//! Glass writes depth, and refracts the render target as it was when the glass's layer began. So whatever its order,
//! anything behind a pane must be in an earlier layer than the pane.

use std::cmp::Reverse;

use glam::Vec3A;

use super::billboards::Billboards;
use super::camera::Camera;
use super::frustum::{Aabb, Extent};
use super::glass_index::GlassIndex;
use super::queue::{Drawn, Queue};
use super::rows::Rows;
use super::sheets::Sheets;
use super::transparency::Layering;
use crate::math::sort::ascending;

/// One instance of a mesh part that is alpha-blended or glass.
#[derive(Clone, Copy)]
pub(super) struct Transparent {
    /// The depth of the part's centre, or of its placement's centre if it is fading.
    pub depth: f32,
    /// The primary sort depth. It differs from `depth` only for a sheet and for what lies behind one.
    pub sort_depth: f32,
    /// The game's draw order, or 0 for glass.
    pub order: i16,
    pub is_glass: bool,
    pub is_fading: bool,
    /// The index of its group in the batch's order. `item` is its own index in the queue.
    pub row: u32,
    pub item: u32,
    /// Layer 0 has no glass.
    pub layer: u32,
    /// Its index in back-to-front order.
    pub place: u32,
}

impl Transparent {
    /// Whether this entry must be drawn after a quad.
    pub fn follows(&self, camera: &Camera, billboards: &Billboards, quad: u32) -> bool {
        let depth = camera.depth_of(billboards.position_of(quad));
        let sort_depth = billboards.sort_depth_of(quad).unwrap_or(depth);
        (billboards.order_of(quad), -sort_depth, -depth)
            < (self.order, -self.sort_depth, -self.depth)
    }
}

/// Kept between frames, so that a steady frame allocates nothing.
#[derive(Default)]
pub(super) struct Sorting {
    pub has_glass: bool,
    /// Sorted by layer, with each layer's glass first.
    entries: Vec<Transparent>,
    quads: Vec<u32>,
    /// If there is glass, the layer of each entry of `quads`.
    quad_layers: Vec<u32>,
    sheets: Sheets,
    layering: Layering,
    index: GlassIndex,
}

impl Sorting {
    pub fn sort(
        &mut self,
        camera: &Camera,
        queue: &Queue,
        rows: &Rows,
        billboards: &mut Billboards,
    ) {
        self.list(camera, queue, rows);
        billboards.sort(&mut self.quads, (camera, &self.sheets), &queue.vectors);
        self.quad_layers.clear();
        self.has_glass = self.entries.iter().any(|entry| entry.is_glass);
        let entries = &mut self.entries;
        // At equal depth, as for a label on its glass, the submission order decides.
        let far_first = |entry: &Transparent| {
            (Reverse([entry.sort_depth, entry.depth].map(ascending)), entry.item)
        };
        if !self.has_glass {
            return entries.sort_unstable_by_key(|entry| (entry.order, far_first(entry)));
        }
        entries.sort_unstable_by_key(far_first);
        self.layering.arrange(entries, camera, queue);
        if !self.quads.is_empty() || entries.iter().any(|entry| entry.order != 0) {
            self.index.fill(self.layering.panes());
            self.raise_layers(camera, queue, billboards);
        }
        self.entries
            .sort_unstable_by_key(|entry| (entry.layer, !entry.is_glass, entry.order, entry.place));
    }

    fn list(&mut self, camera: &Camera, queue: &Queue, rows: &Rows) {
        self.entries.clear();
        self.entries.extend(queue.transparent.iter().map(|&number| {
            let Drawn { item, mesh, group } = queue.drawn(number);
            let is_glass = group.is_transmissive();
            let depth = camera.depth_of(item.aabb.center);
            Transparent {
                depth,
                sort_depth: depth,
                order: if is_glass { 0 } else { item.order },
                is_glass,
                is_fading: group.fades_as_a_whole(),
                row: rows.places[mesh.group as usize][0],
                item: number,
                layer: 0,
                place: 0,
            }
        }));
        self.sheets.find(&self.entries, camera, queue);
        let item = |entry: &Transparent| &queue.items[entry.item as usize];
        for parts in self.entries.chunk_by_mut(|a, b| item(a).placement == item(b).placement) {
            let mut extent = Extent::EMPTY;
            for part in parts.iter().filter(|part| part.is_fading) {
                extent.include(&Extent::from(&item(part).aabb));
            }
            for part in parts {
                let Aabb { center, half } =
                    if part.is_fading { extent.aabb() } else { item(part).aabb };
                part.depth = camera.depth_of(center);
                part.sort_depth = self.sheets.sort_depth(center, part.depth, || half.length());
            }
        }
        self.sheets.place(&mut self.entries);
    }

    /// Raises each entry and quad to the latest layer of everything before it, unless it lies behind that layer's
    /// glass.
    fn raise_layers(&mut self, camera: &Camera, queue: &Queue, billboards: &mut Billboards) {
        let Self { entries, quads, quad_layers, index, .. } = self;
        entries.sort_unstable_by_key(|entry| (entry.order, entry.place));
        let (mut latest, mut waiting) = (0, quads.iter().peekable());
        let to_clip = camera.view_projection.as_mat4();
        let mut raise = |least: u32, ball: Option<(Vec3A, f32)>| {
            let (after, before) = ball.map_or((0, 0), |ball| index.layers_around(&to_clip, ball));
            latest = latest.max(least).max(after);
            latest.min(before).max(least)
        };
        for entry in entries.iter_mut().map(Some).chain([None]) {
            let is_due = |quad: &&u32| {
                entry.as_ref().is_none_or(|next| next.follows(camera, billboards, **quad))
            };
            while let Some(&quad) = waiting.next_if(is_due) {
                let ball =
                    (billboards.position_of(quad), billboards.radius_of(quad, &queue.vectors));
                quad_layers.push(raise(0, Some(ball)));
            }
            if let Some(entry) = entry {
                let aabb = queue.items[entry.item as usize].aabb;
                let ball = (!entry.is_glass).then(|| (aabb.center, aabb.half.length()));
                entry.layer = raise(entry.layer, ball);
            }
        }
        billboards.regroup(quads, |_, place, _| quad_layers[place]);
        quad_layers.sort_unstable();
    }

    /// The meshes and the quads of each layer.
    pub fn layers(&self) -> impl Iterator<Item = (&[Transparent], &[u32])> {
        let count = self.entries.last().map_or(0, |entry| entry.layer) + 1;
        (0..count).map(|layer| {
            let entry = |layer: u32| self.entries.partition_point(|entry| entry.layer < layer);
            let quad = |layer: u32| match self.has_glass {
                true => self.quad_layers.partition_point(|&own| own < layer),
                false => layer as usize * self.quads.len(),
            };
            (
                &self.entries[entry(layer)..entry(layer + 1)],
                &self.quads[quad(layer)..quad(layer + 1)],
            )
        })
    }
}
