//! The shadow atlas: one texture that contains all shadow maps, and caches them between batches.
//!
//! A shadow view that is unchanged since the last batch keeps its tile. Only the texels under changed casters are
//! stale, and only those are cleared and redrawn.

use std::cmp::Reverse;

use glam::{Mat3A, UVec2, Vec2, Vec3A, uvec2};

use super::depth::depth_target;
use super::frustum::Aabb;
use super::shadows::ShadowView;
use super::transparency::Footprint;
use crate::error::Result;
use crate::graphics::{DepthFormat, GraphicsDevice, HighWaterMark, Rectangle, RenderTarget2D};

/// The atlas's maximum width, in cells of the smallest tile size.
const COLUMNS: u32 = 16;
/// A view with more changed casters than this is redrawn entirely.
const MAX_CHANGES: usize = 32;

/// A shadow view and its square in the atlas.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    pub view: ShadowView,
    pub corner: UVec2,
    /// The region that must be redrawn, relative to `corner`.
    pub stale: Option<Rectangle>,
    /// Whether the tile is known to contain no caster.
    pub is_blank: bool,
}

impl Tile {
    fn new(view: ShadowView) -> Self {
        Self { view, corner: UVec2::ZERO, stale: Some(view.bounds()), is_blank: false }
    }

    pub fn is_all_stale(&self) -> bool {
        self.stale == Some(self.view.bounds())
    }

    fn mark_stale(&mut self, changes: &[Aabb]) {
        let (view, side) = (self.view, self.view.side as f32);
        let to_clip = view.clip_from_origin();
        // Pad each box by the float rounding error at its distance from the world origin.
        let widened = |aabb: &Aabb| Aabb {
            half: aabb.half + 1e-6 * aabb.center.abs().max_element(),
            ..*aabb
        };
        for (count, aabb) in
            changes.iter().map(widened).filter(|aabb| view.casters.touches(aabb)).enumerate()
        {
            let (center, axes) =
                (aabb.center - Vec3A::from(view.origin), Mat3A::from_diagonal(aabb.half.into()));
            let Footprint { min, max, .. } = Footprint::new(to_clip, center, axes);
            let texel = |x: f32, y: f32| Vec2::new(1.0 + x, 1.0 - y) * side / 2.0;
            let [start, end] = [texel(min.x, max.y) - 1.0, texel(max.x, min.y) + 2.0]
                .map(|at| at.clamp(Vec2::ZERO, Vec2::splat(side)).as_ivec2());
            if start.cmplt(end).all() {
                let texels = Rectangle::new(start.x, start.y, end.x - start.x, end.y - start.y);
                self.stale = Some(self.stale.map_or(texels, |stale| stale.union(texels)));
            }
            let texels = self.stale.map_or(0, |stale| stale.size().element_product());
            if count == MAX_CHANGES || 2.0 * texels as f32 > side * side || !(min + max).is_finite()
            {
                self.stale = Some(view.bounds());
                return;
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Atlas {
    pub target: Option<RenderTarget2D>,
    /// One tile for each of the batch's shadow views.
    pub tiles: Vec<Tile>,
    last_tiles: Vec<Tile>,
    /// The side of the smallest tile.
    cell: u32,
    /// The tiles that still need space, largest first.
    unplaced: Vec<usize>,
    /// For each row of cells, a bit mask of the occupied cells.
    rows: Vec<u32>,
    bytes: HighWaterMark,
}

impl Atlas {
    pub fn size(&self) -> UVec2 {
        self.target.as_ref().map_or(UVec2::ZERO, |target| target.size())
    }

    pub fn trim(&mut self) {
        if self.bytes.is_far_below(bytes_of(self.size())) {
            *self = Self::default();
        }
    }

    /// Allocates a tile for each view. `changes` comes from [`CasterHistory`](super::caster_history::CasterHistory).
    pub fn arrange(
        &mut self,
        device: &mut GraphicsDevice,
        views: &[ShadowView],
        cell: u32,
        changes: Option<&[Aabb]>,
    ) -> Result<()> {
        std::mem::swap(&mut self.tiles, &mut self.last_tiles);
        if std::mem::replace(&mut self.cell, cell) != cell || changes.is_none() {
            self.last_tiles.clear();
        }
        self.tiles.clear();
        self.unplaced.clear();
        self.rows.clear();
        self.rows.resize((self.size().y / cell) as usize, 0);
        for (index, view) in views.iter().enumerate() {
            let mut near_first = self.last_tiles.iter().skip(index).chain(&self.last_tiles);
            match near_first.find(|tile| tile.view.is_same_as(view)).copied() {
                Some(mut tile) => {
                    tile.mark_stale(changes.unwrap_or_default());
                    self.occupy(tile.corner / cell, view.side / cell);
                    self.tiles.push(tile);
                }
                None => {
                    self.unplaced.push(index);
                    self.tiles.push(Tile::new(*view));
                }
            }
        }
        let size = self.size();
        if !self.place_tiles(COLUMNS.min(size.x / cell)) {
            // The free space is too fragmented, so repack all the tiles.
            self.tiles.iter_mut().for_each(|tile| *tile = Tile::new(tile.view));
            self.unplaced.clear();
            self.unplaced.extend(0..views.len());
            self.rows.clear();
            self.rows.resize(views.iter().map(|view| (view.side / cell) as usize).sum(), 0);
            self.place_tiles(COLUMNS);
        }
        let needed =
            self.tiles.iter().fold(UVec2::ONE, |size, tile| size.max(tile.corner + tile.view.side));
        // The atlas shrinks only after a delay, so that lights can come and go without reallocating it.
        self.bytes.record(views.iter().map(|view| bytes_of(UVec2::splat(view.side))).sum());
        if size.max(needed) != size {
            self.target = None;
            let target = depth_target(device, size.max(needed), DepthFormat::Depth32Float)
                .inspect_err(|_| self.tiles.clear());
            self.target = Some(
                target
                    .map_err(|e| e.about("the shadow maps need a smaller ShadowOptions::size"))?,
            );
        }
        Ok(())
    }

    /// Puts each unplaced tile in the first free square. Returns whether all of them fit.
    fn place_tiles(&mut self, columns: u32) -> bool {
        self.unplaced.sort_unstable_by_key(|&index| (Reverse(self.tiles[index].view.side), index));
        for place in 0..self.unplaced.len() {
            let (index, rows) = (self.unplaced[place], &self.rows);
            let side = self.tiles[index].view.side / self.cell;
            let squares = (0..rows.len() as u32 / side)
                .flat_map(|y| (0..columns / side).map(move |x| uvec2(x, y) * side));
            let is_free = |at: &UVec2| {
                rows[at.y as usize..][..side as usize].iter().all(|row| row & mask(*at, side) == 0)
            };
            let Some(at) = squares.into_iter().find(is_free) else { return false };
            self.occupy(at, side);
            self.tiles[index].corner = at * self.cell;
        }
        true
    }

    fn occupy(&mut self, at: UVec2, side: u32) {
        self.rows[at.y as usize..][..side as usize]
            .iter_mut()
            .for_each(|row| *row |= mask(at, side));
    }
}

/// The bit mask of one row of a square of cells.
fn mask(at: UVec2, side: u32) -> u32 {
    ((1 << side) - 1) << at.x
}

fn bytes_of(size: UVec2) -> usize {
    4 * size.x as usize * size.y as usize
}
