//! Draws translucent text that has an outline.
//!
//! Drawn glyph by glyph, an outline would show through its letter and its neighbours, and be darker where two
//! overlap. So such a text is composited on the CPU, in square tiles that are cached by a hash of their
//! contents. A tile has a layer for each tint, and so stays valid while the text fades or changes colour.

use std::collections::hash_map::Entry;
use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use foldhash::quality::FixedState;
use glam::{IVec2, Vec2, Vec4};

use super::atlas::Atlas;
use super::fallback::FallbackChain;
use super::grid::Grid;
use super::raster::{self, GlyphImage, Key, Layer, Style};
use crate::error::{Result, ensure};
use crate::graphics::{BlendState, Color, Rectangle};
use crate::sprite::SpriteBatch;

/// With two texels of padding on each side, a tile is 128 texels square.
const SIDE: i32 = 124;
/// The glyph images are freed before the next text if they total more texels than this.
const KEPT_TEXELS: u64 = 4 << 20;
const MAX_TEXELS: u64 = 256 << 20;
const KEPT_PIECES: usize = 1 << 20;
/// The limit on coordinates. Within it a position plus a size cannot overflow, and beyond it `f32` cannot
/// resolve texels.
const MAX_PLACE: f32 = (1 << 24) as f32;

/// A glyph or its outline, in one of the tiles that it touches.
struct Piece {
    tile: IVec2,
    /// The drawing order within the text.
    order: usize,
    key: Key,
    corner: IVec2,
    size: IVec2,
    /// The glyph's colour from `TextLayout::set_color`.
    color: Option<Color>,
}

#[derive(Default)]
pub(super) struct Tiles {
    atlas: Option<Atlas>,
    images: HashMap<u64, Option<GlyphImage>>,
    image_texels: u64,
    pieces: Vec<Piece>,
    frame: u64,
    /// The number of texels drawn in `frame`, and in the last frame before it that drew any.
    drawn: [u64; 2],
}

/// A texel's coverage for each tint.
#[derive(Clone, Copy, Default)]
struct Coverage {
    outline: f32,
    /// The coverage in the sprite's colour.
    ink: f32,
    /// The colour from emoji and from a layout's colour ranges.
    colors: Vec4,
}

impl Tiles {
    pub fn texels(&self) -> u64 {
        self.atlas.as_ref().map_or(0, Atlas::texels) + self.image_texels
    }

    pub fn drop_if_idle(&mut self, frame: u64, frames: u64) {
        if frame.abs_diff(self.frame) > frames && self.texels() > 0 {
            *self = Self::default();
        }
    }

    /// Starts a text.
    pub fn start(&mut self, frame: u64) {
        if std::mem::replace(&mut self.frame, frame) != frame {
            self.drawn = [0, self.drawn[0]];
        }
        if self.image_texels > KEPT_TEXELS {
            (self.images, self.image_texels) = Default::default();
        }
        if self.pieces.capacity() > KEPT_PIECES {
            self.pieces = Vec::new();
        }
        self.pieces.clear();
        // A text that keeps changing leaves stale tiles, which must not grow the atlas without bound.
        let room = u64::from(self.atlas_side()).pow(2);
        self.atlas.take_if(|atlas| atlas.texels() > room);
    }

    /// An atlas size that fits the tiles of several frames.
    fn atlas_side(&self) -> u32 {
        let drawn = self.drawn[0].max(self.drawn[1]);
        ((4 * drawn).isqrt().clamp(256, 1 << 16) as u32).next_power_of_two()
    }

    /// Adds a glyph or an outline on top of the earlier ones, clipped to `visible`.
    pub fn add(
        &mut self,
        (chain, style): (&FallbackChain, Style),
        (key, origin): (Key, Vec2),
        color: Option<Color>,
        visible: (Vec2, Vec2),
    ) -> Result<()> {
        let image = match self.images.entry(key.packed()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(room) => {
                ensure!(
                    self.image_texels <= MAX_TEXELS,
                    OutOfRange,
                    "the distinct glyphs of one translucent text with an outline are over the limit of \
                     {MAX_TEXELS} pixels"
                );
                let image = raster::rasterize(chain.scalable(key.font), key, style)?;
                self.image_texels += image.as_ref().map_or(0, |p| p.texels.len() as u64);
                room.insert(image)
            }
        };
        let Some(image) = image else { return Ok(()) };
        let (corner, size) = (origin + image.offset.as_vec2(), image.size.as_ivec2());
        // The transparent border is drawn too, so that filtering smooths the edges.
        let min = (corner - 1.0).max(visible.0).max(Vec2::splat(-MAX_PLACE));
        let max = (corner + size.as_vec2()).min(visible.1).min(Vec2::splat(MAX_PLACE));
        if min.cmpgt(max).any() {
            return Ok(());
        }
        let [first, last] =
            [min, max].map(|at| at.floor().as_ivec2().div_euclid(IVec2::splat(SIDE)));
        for y in first.y..=last.y {
            for x in first.x..=last.x {
                let (tile, order) = (IVec2::new(x, y), self.pieces.len());
                self.pieces.push(Piece {
                    tile,
                    order,
                    key,
                    corner: corner.as_ivec2(),
                    size,
                    color,
                });
            }
        }
        if image.has_foreground {
            let key = Key { layer: Layer::Foreground, ..key };
            self.add((chain, style), (key, origin), color, visible)?;
        }
        Ok(())
    }

    /// Draws the text in `color`, and its outline in `outline`.
    pub fn draw(
        &mut self,
        batch: &mut SpriteBatch<'_>,
        grid: &Grid,
        color: Color,
        outline: Color,
    ) -> Result<()> {
        // With the default blend state, the first layer carries the alpha of all three, and the others are
        // additive. Alpha-blending each layer would let the background show where they share a texel.
        let options = batch.options();
        let adds = options.blend == BlendState::ALPHA_BLEND
            && options.effect().is_none()
            && options.stock_effect().is_none();
        let fade = f32::from(color.a) / 255.0;
        let first = if adds { Color { a: u8::MAX, ..outline } } else { outline };
        let tints = [first * fade, color, Color::WHITE * fade];
        let opacity = f32::from(outline.a) / 255.0;
        let texel = |layer: usize, Coverage { outline, ink, colors }: Coverage| -> Color {
            let share = [Vec4::splat(outline), Vec4::splat(ink), colors][layer];
            match layer {
                _ if !adds => share,
                0 => share.with_w(outline * opacity + ink + colors.w),
                _ => share.with_w(0.0),
            }
            .into()
        };

        let side = self.atlas_side();
        let atlas = match &mut self.atlas {
            Some(atlas) => atlas,
            None => self.atlas.insert(Atlas::new(batch.device_mut(), side)?),
        };
        self.pieces.sort_unstable_by_key(|piece| (piece.tile.y, piece.tile.x, piece.order));
        for pieces in self.pieces.chunk_by(|a, b| a.tile == b.tile) {
            let tile = pieces[0].tile * SIDE;
            let min = pieces.iter().fold(IVec2::MAX, |min, p| min.min(p.corner - 1)).max(tile);
            let max = pieces.iter().fold(IVec2::MIN, |max, p| max.max(p.corner + p.size + 1));
            // Pad with one texel of the neighbouring tiles, so that filtering leaves no seam.
            let (corner, size) = (min - 1, max.min(tile + SIDE) - min + 2);
            let mut contents = FixedState::default().build_hasher();
            (size, adds, outline.a).hash(&mut contents);
            for piece in pieces {
                (piece.key.packed(), piece.corner - corner, piece.color).hash(&mut contents);
            }
            let mut coverage = None;
            for (layer, tint) in tints.into_iter().enumerate() {
                let key = contents.finish() ^ layer as u64;
                let slot = atlas.slot(batch.device_mut(), key, || {
                    let coverage =
                        coverage.get_or_insert_with(|| compose(&self.images, pieces, corner, size));
                    let texels: Vec<Color> =
                        coverage.iter().map(|&coverage| texel(layer, coverage)).collect();
                    let has_ink = texels.iter().any(|&texel| texel != Color::TRANSPARENT);
                    let (offset, size) = (IVec2::ZERO, size.as_uvec2());
                    Ok(has_ink.then_some(GlyphImage {
                        offset,
                        size,
                        texels,
                        has_colors: false,
                        has_foreground: false,
                    }))
                })?;
                let Some(slot) = slot else { continue };
                let Rectangle { x, y, .. } = slot.source;
                let (start, inside) = (IVec2::new(x, y) - slot.offset.as_ivec2() + 1, size - 2);
                let source = Rectangle::new(start.x, start.y, inside.x, inside.y);
                self.drawn[0] += slot.source.size().element_product() as u64;
                grid.frame.add(batch, atlas.texture(slot), source, min.as_vec2(), tint)?;
            }
        }
        Ok(())
    }
}

/// Composites the pieces in a rectangle. Each piece replaces what is under it.
fn compose(
    images: &HashMap<u64, Option<GlyphImage>>,
    pieces: &[Piece],
    corner: IVec2,
    size: IVec2,
) -> Vec<Coverage> {
    let mut coverage = vec![Coverage::default(); size.element_product() as usize];
    for piece in pieces {
        let Some(image) = &images[&piece.key.packed()] else { continue };
        let own = piece.color.map(Vec4::from);
        let opacity = own.map_or(1.0, |own| own.w);
        let tint = if image.has_colors { Some(Vec4::splat(opacity)) } else { own };
        let start = piece.corner - corner;
        let (from, to) = (start.max(IVec2::ZERO), (start + piece.size).min(size));
        for (x, y) in (from.y..to.y).flat_map(|y| (from.x..to.x).map(move |x| (x, y))) {
            let texel = image.texels[((y - start.y) * piece.size.x + x - start.x) as usize];
            let (texel, coverage) = (Vec4::from(texel), &mut coverage[(y * size.x + x) as usize]);
            if piece.key.layer == Layer::Outline {
                coverage.outline += texel.w * (opacity - coverage.outline).max(0.0);
                continue;
            }
            let left = 1.0 - texel.w;
            coverage.outline *= left;
            coverage.ink = coverage.ink * left + if tint.is_none() { texel.w } else { 0.0 };
            coverage.colors = coverage.colors * left + texel * tint.unwrap_or_default();
        }
    }
    coverage
}
