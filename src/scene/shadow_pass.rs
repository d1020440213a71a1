//! Finds the casters in the stale regions of the shadow atlas, and draws them.

use std::ops::Range;

use glam::Vec4;

use super::atlas::{Atlas, Tile};
use super::drawn_sets::DrawnSets;
use super::frustum::Aabb;
use super::fullscreen::{FullscreenPass, FullscreenShader};
use super::painter::{NO_COLOR, Painter};
use super::queue::Queue;
use super::shading::Pass;
use crate::error::Result;
use crate::graphics::{
    Clear, CompareFunction, DepthStencilState, GraphicsDevice, PixelCenter, RasterizerState,
    Rectangle, Viewport,
};

/// Both faces cast shadows, so that a leaf or a single-plane wall has one. The slope bias covers the slope within a
/// texel, and the shader's normal offset covers the rest.
const CASTING: RasterizerState =
    RasterizerState::CULL_NONE.with_slope_scale_depth_bias(-1.0).with_scissor_test_enable(true);

#[derive(Default)]
pub(super) struct ShadowCasters {
    /// The casters' queue indices, and each tile's range of them.
    items: Vec<u32>,
    ranges: Vec<Range<usize>>,
    /// The queue's casters within a point light's range, which its six views share.
    near: Vec<u32>,
}

impl ShadowCasters {
    pub fn find(
        &mut self,
        device: &GraphicsDevice,
        tiles: &[Tile],
        queue: &mut Queue,
        sets: &mut DrawnSets,
    ) -> Result<()> {
        let Self { items, ranges, near } = self;
        items.clear();
        ranges.clear();
        let mut last_reach: Option<Aabb> = None;
        for Tile { view, stale, .. } in tiles {
            let start = items.len();
            if let Some(frustum) = stale.map(|texels| view.casters_of(texels)) {
                let aabb = |item: u32| &queue.items[item as usize].aabb;
                if let Some(reach) =
                    view.reach.filter(|&reach| last_reach.replace(reach) != Some(reach))
                {
                    near.clear();
                    near.extend(queue.casters.iter().filter(|&&item| reach.touches(aabb(item))));
                }
                let candidates = if view.reach.is_some() { &*near } else { &queue.casters };
                items.extend(candidates.iter().filter(|&&item| frustum.touches(aabb(item))));
                sets.cast(device, queue, &frustum, items)?;
            }
            ranges.push(start..items.len());
        }
        Ok(())
    }
}

impl Painter<'_> {
    /// Redraws the stale regions. The atlas must be the bound target.
    pub fn shadow_maps(
        &mut self,
        device: &mut GraphicsDevice,
        atlas: &mut Atlas,
        casters: &ShadowCasters,
    ) -> Result<()> {
        let depth = DepthStencilState::DEFAULT;
        let stale_texels: u64 = atlas
            .tiles
            .iter()
            .filter(|tile| tile.is_all_stale())
            .map(|tile| u64::from(tile.view.side).pow(2))
            .sum();
        // Clearing the whole atlas is fastest, if that erases no cached tile.
        let clears_all = 2 * stale_texels >= u64::from(atlas.size().element_product())
            && atlas.tiles.iter().all(|tile| tile.is_all_stale() || tile.is_blank)
            && !self.settings.is_preparing;
        device.set_blend_state(NO_COLOR)?;
        if clears_all {
            device.clear_with(Clear::new().with_depth(0.0))?;
        } else {
            device.set_depth_stencil_state(
                depth.with_depth_buffer_function(CompareFunction::Always),
            )?;
            device.set_rasterizer_state(RasterizerState::CULL_NONE)?;
            for bounds in
                atlas.tiles.iter().filter(|tile| !tile.is_blank).filter_map(stale_in_atlas)
            {
                device.set_viewport(Viewport { bounds, min_depth: 0.0, max_depth: 0.0 })?;
                FullscreenPass::new(FullscreenShader::BLANK, Vec4::ZERO).draw(device)?;
            }
        }
        device.set_depth_stencil_state(
            depth.with_depth_buffer_function(CompareFunction::GreaterEqual),
        )?;
        for (tile, range) in atlas.tiles.iter_mut().zip(&casters.ranges) {
            let (Some(scissor), Tile { view, corner, .. }) = (stale_in_atlas(tile), *tile) else {
                continue;
            };
            tile.is_blank = range.is_empty() && (tile.is_blank || tile.is_all_stale());
            if !range.is_empty() {
                let side = view.side as i32;
                device.set_viewport(Viewport::new(corner.x as i32, corner.y as i32, side, side))?;
                device.set_scissor_rectangle(scissor)?;
                device.set_rasterizer_state(CASTING.with_depth_clip_enable(!view.clamps_depth))?;
                let pass = Pass::new(
                    view.origin,
                    view.to_clip,
                    view.to_clip.determinant().signum() as f32,
                );
                let (rows, queue) = (self.rows, self.queue);
                let list = &mut self.lists.sorted;
                list.sort(queue, &casters.items[range.clone()], rows.depth_only.len(), |mesh| {
                    rows.places[mesh.group as usize][1]
                });
                for (row, run) in self.lists.sorted.runs() {
                    self.draw(device, (pass, PixelCenter::OpenGl), &rows.depth_only[row], run)?;
                }
            }
            tile.stale = None;
        }
        Ok(())
    }
}

fn stale_in_atlas(tile: &Tile) -> Option<Rectangle> {
    let (corner, Rectangle { x, y, width, height }) = (tile.corner.as_ivec2(), tile.stale?);
    Some(Rectangle::new(corner.x + x, corner.y + y, width, height))
}
