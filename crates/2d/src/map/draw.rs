//! Draws a map's layers in order, applying group tints and parallax.

use std::iter::successors;
use std::ops::{Bound, RangeBounds};

use cna_llgl::anyhow::{Context, Result, ensure};
use cna_llgl::glam::{Vec2, Vec4};
use cna_llgl::{BlendState, SpriteBatch};

use super::painter::Painter;
use super::{Layer, LayerKey, LayerKind, MapOptions, TileMap};
use crate::timeline::microseconds;

impl TileMap {
    /// Draws the visible layers, culled to the view. The batch's transform is the camera.
    ///
    /// # Errors
    ///
    /// - If an option is not finite, or the batch requires [`MapOptions::with_view`].
    /// - If a layer has a [blend mode](Layer::blend_mode) other than `normal` or `add`, and the batch has the default
    ///   blend state. Draw that layer in a separate batch.
    /// - Any error of `SpriteBatch::draw`.
    pub fn draw(&self, batch: &mut SpriteBatch<'_>, options: MapOptions) -> Result<()> {
        self.draw_layers(batch, .., options)
    }

    /// Draws one layer, or all the layers of a group, if it is visible.
    ///
    /// # Errors
    ///
    /// If there is no such layer, and as for [`draw`](Self::draw).
    pub fn draw_layer<'a>(
        &self,
        batch: &mut SpriteBatch<'_>,
        layer: impl Into<LayerKey<'a>>,
        options: MapOptions,
    ) -> Result<()> {
        let first = self.layer_index(layer)?;
        let is_inside = |layer: &&Layer| layer.group.is_some_and(|group| group >= first);
        let count = self.layers[first + 1..].iter().take_while(is_inside).count();
        self.draw_layers(batch, first..=first + count, options)
    }

    /// Draws the visible layers in a range of indices, so that a game can draw its own sprites between two
    /// calls.
    ///
    /// # Errors
    ///
    /// If the range is not within the layers, and as for [`draw`](Self::draw).
    pub fn draw_layers(
        &self,
        batch: &mut SpriteBatch<'_>,
        indices: impl RangeBounds<usize>,
        options: MapOptions,
    ) -> Result<()> {
        let range: (Bound<usize>, Bound<usize>) =
            (indices.start_bound().cloned(), indices.end_bound().cloned());
        let layers = self.layers.get(range).with_context(|| {
            format!("the range {range:?} is not within the map's {} layers", self.layers.len())
        })?;
        let Some(view) = options.view(batch)? else { return Ok(()) };
        let shown = layers.iter().filter(|layer| {
            layer.kind != LayerKind::Group && self.ancestry(layer).all(|layer| layer.is_visible)
        });
        if batch.options().blend() == BlendState::ALPHA_BLEND {
            for Layer { name, blend_mode, .. } in shown.clone() {
                ensure!(
                    matches!(&**blend_mode, "normal" | "add"),
                    "the layer {name:?} has the blend mode {blend_mode:?}; draw it in a separate batch \
                     with a matching `BlendState`"
                );
            }
        }
        shown.into_iter().try_for_each(|layer| {
            let painted = self.painter(batch, layer, view, options).paint();
            painted.with_context(|| format!("the layer {:?}", layer.name))
        })
    }

    /// Iterates over the layer and then its enclosing groups.
    fn ancestry<'a>(&'a self, layer: &'a Layer) -> impl Iterator<Item = &'a Layer> {
        // A game can swap layers between maps, so the group indices may form a cycle.
        successors(Some(layer), |layer| self.layers.get(layer.group?)).take(self.layers.len())
    }

    fn painter<'a, 'b>(
        &'a self,
        batch: &'a mut SpriteBatch<'b>,
        layer: &'a Layer,
        [min, max]: [Vec2; 2],
        options: MapOptions,
    ) -> Painter<'a, 'b> {
        let tint: Vec4 = self.ancestry(layer).map(|layer| layer.tint).product();
        let mut color = tint.with_w(1.0) * tint.w * Vec4::from(options.color);
        if layer.blend_mode == "add" && batch.options().blend() == BlendState::ALPHA_BLEND {
            color.w = 0.0;
        }
        let mut shift = options.position;
        if options.has_parallax {
            let camera = min.midpoint(max) - options.position + layer.parallax_origin;
            shift += (1.0 - layer.parallax) * camera;
        }
        Painter {
            batch,
            layer,
            tilesets: &self.tilesets,
            images: &self.images,
            view: [min, max],
            shift,
            color,
            depth: options.depth,
            time: microseconds(options.seconds.into()),
        }
    }
}
