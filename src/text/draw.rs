//! Draws text as sprites.

use glam::Vec2;

use super::arrangement::{Arrangement, PlacedGlyph};
use super::atlas::Atlas;
use super::bitmap::BitmapFace;
use super::fallback::{Face, FallbackChain};
use super::font::{MAX_SIZE, SpriteFont, State};
use super::glyph_caches::GlyphCache;
use super::grid::{Grid, TextRect, nearest_pixel};
use super::layout::TextLayout;
use super::options::LayoutOptions;
use super::raster::{self, Key, Layer, PHASES};
use crate::error::Result;
use crate::graphics::Color;
use crate::sprite::{Sprite, SpriteBatch};

/// Adding and then subtracting this rounds a float, at a fraction of the cost of a cast.
const ROUNDER: f32 = 12_582_912.0;
/// Glyphs magnified beyond this many texels per em are culled against the viewport before they are rasterised.
const CULLED_SIZE: f32 = 96.0;

impl SpriteBatch<'_> {
    /// Draws a string like a single sprite, of the size that [`SpriteFont::measure`] returns.
    ///
    /// All of `sprite` applies to the text as a whole, except that it must not have a source rectangle.
    ///
    /// Needs the feature `font`.
    ///
    /// Glyphs are rasterised at their size in physical pixels, so text is sharp at any display scale, virtual
    /// size and zoom. They are white with premultiplied alpha, which suits the default blend state. Colour
    /// emoji take only the sprite's alpha.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `sprite` has a source rectangle, or for the
    ///   reasons of [`SpriteFont::measure`].
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for a glyph of over 4094 pixels a side, or if the batch's
    ///   distinct glyphs of this font need more than 1 GiB.
    /// - [`Content`](crate::ErrorKind::Content) if a glyph is damaged.
    /// - The errors of [`draw`](Self::draw).
    pub fn draw_string(
        &mut self,
        font: &SpriteFont,
        text: &str,
        sprite: impl Into<Sprite>,
    ) -> Result<()> {
        font.state.borrow_mut().draw_string(self, text, sprite.into())
    }

    /// Draws a [`TextLayout`] like a single sprite, of the layout's size.
    ///
    /// Needs the feature `font`.
    ///
    /// # Errors
    ///
    /// Same as [`draw_string`](Self::draw_string).
    pub fn draw_layout(&mut self, layout: &TextLayout, sprite: impl Into<Sprite>) -> Result<()> {
        layout.font.state.borrow_mut().draw(self, &layout.arrangement, sprite.into())
    }
}

impl State {
    fn draw_string(
        &mut self,
        batch: &mut SpriteBatch<'_>,
        text: &str,
        sprite: Sprite,
    ) -> Result<()> {
        self.scratch.set(&mut self.shaper, self.metrics, text, LayoutOptions::new())?;
        let arrangement = std::mem::take(&mut self.scratch);
        let outcome = self.draw(batch, &arrangement, sprite);
        self.scratch = arrangement;
        outcome
    }

    fn draw(
        &mut self,
        batch: &mut SpriteBatch<'_>,
        text: &Arrangement,
        sprite: Sprite,
    ) -> Result<()> {
        let frame = TextRect::new(sprite, text.size)?;
        let (chain, ascent) = (&self.shaper.chain, self.metrics.ascent);
        if let [Face::Bitmap(face)] = &chain.faces[..] {
            let draw = |glyph| {
                draw_bitmap(batch, &frame, face, glyph, ascent, color_of(glyph, sprite.color))
            };
            return text.glyphs.iter().try_for_each(draw);
        }
        let (width, outline) = self.outline.unzip();
        let width = width.unwrap_or(0.0);
        let extents = chain.faces.iter().filter_map(Face::scalable).map(|face| face.extent);
        let extent = extents.fold(0.0, f32::max) + 2.0 * width;
        let most = (MAX_SIZE / chain.size).min(raster::MAX_SIDE as f32 / extent).max(1.0);
        let grid = Grid::new(batch, frame, 1.0 / chain.size..=most, &mut self.zooms);
        let cache = self.glyph_caches.select(grid.scale, width, batch.device().frame_number());
        let drawing =
            Drawing { chain, text, frame, grid, ascent, extent, color: sprite.color, outline };
        let shows_through = |outline: &Color| {
            let mut alphas = text.glyphs.iter().map(|glyph| color_of(glyph, sprite.color).a);
            alphas.any(|alpha| alpha > 0 && alpha.min(outline.a) < u8::MAX)
        };
        match outline.filter(shows_through) {
            Some(outline) => drawing.draw_tiles(batch, cache, outline),
            None => drawing.draw_glyphs(batch, cache),
        }
    }
}

/// The state of one text while it is drawn.
struct Drawing<'a> {
    chain: &'a FallbackChain,
    text: &'a Arrangement,
    /// The text's rectangle in logical pixels, in which bitmap glyphs are drawn.
    frame: TextRect,
    grid: Grid,
    ascent: f32,
    /// The maximum distance of any ink from its glyph's origin, in logical pixels.
    extent: f32,
    color: Color,
    outline: Option<Color>,
}

impl Drawing<'_> {
    fn draw_glyphs(&self, batch: &mut SpriteBatch<'_>, cache: &mut GlyphCache) -> Result<()> {
        let magnification = self.grid.scale.max_element();
        let (size, style) = (self.chain.size * magnification, cache.style);
        let atlas = match &mut cache.glyphs {
            Some(atlas) => atlas,
            // The first page fits a few dozen glyphs.
            none => none.insert(Atlas::new(batch.device_mut(), 4 * size as u32)?),
        };
        let visible = (magnification > 1.0 && size > CULLED_SIZE).then(|| self.grid.visible());
        self.each_image(visible, |glyph, mut key, origin| {
            let color = color_of(glyph, self.color);
            let face = match &self.chain.faces[usize::from(glyph.font)] {
                Face::Scalable(face) => face,
                Face::Bitmap(face) => {
                    return draw_bitmap(batch, &self.frame, face, glyph, self.ascent, color);
                }
            };
            while let Some(slot) = atlas
                .slot(batch.device_mut(), key.packed(), || raster::rasterize(face, key, style))?
            {
                let color = match self.outline {
                    Some(outline) if key.layer == Layer::Outline => faded(outline, color),
                    _ if slot.has_colors => faded(Color::WHITE, color),
                    _ => color,
                };
                self.grid.frame.add(
                    batch,
                    atlas.texture(slot),
                    slot.source,
                    origin + slot.offset,
                    color,
                )?;
                if !slot.has_foreground {
                    break;
                }
                key.layer = Layer::Foreground;
            }
            Ok(())
        })
    }

    fn draw_tiles(
        &self,
        batch: &mut SpriteBatch<'_>,
        cache: &mut GlyphCache,
        outline: Color,
    ) -> Result<()> {
        let (visible, style) = (self.grid.visible(), cache.style);
        cache.tiles.start(batch.device().frame_number());
        self.each_image(Some(visible), |glyph, key, origin| match glyph.color {
            Some(Color::TRANSPARENT) => Ok(()),
            color => cache.tiles.add((self.chain, style), (key, origin), color, visible),
        })?;
        cache.tiles.draw(batch, &self.grid, self.color, outline)
    }

    /// Visits all outlines and then all glyphs, so that no outline covers a neighbouring glyph. `visit` gets
    /// the texel of each origin. Glyphs that cannot overlap `visible` are culled.
    #[inline(always)]
    fn each_image(
        &self,
        visible: Option<(Vec2, Vec2)>,
        mut visit: impl FnMut(&PlacedGlyph, Key, Vec2) -> Result<()>,
    ) -> Result<()> {
        let (scale, skipped) = (self.grid.scale, usize::from(self.outline.is_none()));
        for &layer in &[Layer::Outline, Layer::Glyph][skipped..] {
            for line in &self.text.lines {
                for glyph in self.text.glyphs_of(line) {
                    let (origin, phase) = origin_of(glyph, line.position.y + self.ascent, scale);
                    if let Some((min, max)) = visible
                        && ((min - origin).max(origin - max) / scale).max_element() > self.extent
                    {
                        continue;
                    }
                    visit(glyph, Key { font: glyph.font, id: glyph.id, phase, layer }, origin)?;
                }
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn color_of(glyph: &PlacedGlyph, sprite: Color) -> Color {
    glyph.color.map_or(sprite, |own| faded(own, sprite))
}

fn faded(color: Color, by: Color) -> Color {
    color * (f32::from(by.a) / 255.0)
}

/// The texel of a glyph's origin, and its subpixel phase.
#[inline(always)]
fn origin_of(glyph: &PlacedGlyph, baseline: f32, scale: Vec2) -> (Vec2, [u8; 2]) {
    let mut position = glyph.position;
    if scale != Vec2::ONE {
        position *= scale;
        if !glyph.is_subpixel {
            return (nearest_pixel(position), [0; 2]);
        }
        let baseline = Vec2::Y * baseline * scale;
        position += nearest_pixel(baseline) - baseline;
    } else if position + ROUNDER - ROUNDER == position {
        return (position, [0; 2]);
    }
    let steps = (position * PHASES).round();
    let texel = (steps / PHASES).floor();
    (texel, (steps - texel * PHASES).to_array().map(|phase| phase as u8))
}

#[inline(always)]
fn draw_bitmap(
    batch: &mut SpriteBatch<'_>,
    frame: &TextRect,
    face: &BitmapFace,
    placed: &PlacedGlyph,
    ascent: f32,
    color: Color,
) -> Result<()> {
    let glyph = &face.glyphs[placed.id as usize];
    if glyph.source.width == 0 || glyph.source.height == 0 {
        return Ok(());
    }
    let corner = placed.position + glyph.offset - Vec2::Y * ascent;
    frame.add(batch, &face.pages[glyph.page], glyph.source, corner, color)
}
