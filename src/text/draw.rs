//! Text as sprites.

use glam::{BVec2, Vec2};

use super::arrangement::{Arrangement, PlacedGlyph};
use super::atlas::{Atlas, Key};
use super::chain::Face;
use super::font::{SpriteFont, State};
use super::layout::TextLayout;
use super::options::LayoutOptions;
use super::raster::PHASES;
use crate::error::{Result, ensure};
use crate::graphics::{Color, Rectangle, Texture2D};
use crate::sprite::{Sprite, SpriteBatch, SpriteEffects};

impl SpriteBatch<'_> {
    /// Adds a text as if it were one picture, of the size that [`SpriteFont::measure`] gives.
    /// Everything about `sprite` applies to that picture, except that it can have no source.
    ///
    /// Needs the feature `font`.
    ///
    /// Glyphs are white and premultiplied, which suits the default blend state. Colour emoji take only
    /// the sprite's alpha.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `sprite` has a source, or as
    ///   for [`SpriteFont::measure`].
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for a glyph of over 4094 pixels a side, or
    ///   if the batch's different glyphs of this font need more than 1 GiB.
    /// - [`Content`](crate::ErrorKind::Content) if a glyph is damaged.
    /// - Those of [`draw`](Self::draw).
    pub fn draw_string(
        &mut self,
        font: &SpriteFont,
        text: &str,
        sprite: impl Into<Sprite>,
    ) -> Result<()> {
        font.state.borrow_mut().draw_string(self, text, sprite.into())
    }

    /// Adds a layout as if it were one picture, of the layout's size.
    ///
    /// Needs the feature `font`.
    ///
    /// # Errors
    ///
    /// As for [`draw_string`](Self::draw_string).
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
        let frame = Frame::new(sprite, text.size)?;
        let faded = |color: Color| color * (f32::from(sprite.color.a) / 255.0);
        let color_of = |glyph: &PlacedGlyph| glyph.color.map_or(sprite.color, faded);
        // All outlines come first, so that none covers its neighbour.
        if let Some((width, color)) = self.outline {
            for glyph in &text.glyphs {
                let color = color * (f32::from(color_of(glyph).a) / 255.0);
                self.draw_glyph(batch, &frame, glyph, color, Some(width))?;
            }
        }
        text.glyphs
            .iter()
            .try_for_each(|glyph| self.draw_glyph(batch, &frame, glyph, color_of(glyph), None))
    }

    #[inline(always)]
    fn draw_glyph(
        &mut self,
        batch: &mut SpriteBatch<'_>,
        frame: &Frame,
        &PlacedGlyph { font, id, position, .. }: &PlacedGlyph,
        color: Color,
        outline: Option<f32>,
    ) -> Result<()> {
        let face = match &self.shaper.chain.faces[usize::from(font)] {
            Face::Scalable(face) => face,
            Face::Bitmap(face) => {
                let glyph = &face.glyphs[id as usize];
                if glyph.source.width == 0 || glyph.source.height == 0 {
                    return Ok(());
                }
                let corner = position + glyph.offset - Vec2::Y * self.metrics.ascent;
                return frame.add(batch, &face.pages[glyph.page], glyph.source, corner, color);
            }
        };
        let atlas = match &mut self.atlas {
            Some(atlas) => atlas,
            None => self.atlas.insert(Atlas::new(batch.device_mut(), face.size)?),
        };
        let mut pixel = position.as_ivec2().as_vec2();
        let mut key = Key { font, id, phase: glam::UVec2::ZERO, outline };
        if pixel != position {
            let steps = (position * PHASES).round();
            pixel = (steps / PHASES).floor();
            key.phase = (steps - pixel * PHASES).as_uvec2();
        }
        let Some(slot) = atlas.slot(batch.device_mut(), face, key)? else { return Ok(()) };
        let color =
            if slot.has_colors { Color::rgba(color.a, color.a, color.a, color.a) } else { color };
        frame.add(batch, atlas.texture(slot), slot.source, pixel + slot.offset, color)
    }
}

/// The picture that a text is drawn as.
struct Frame {
    sprite: Sprite,
    size: Vec2,
    flipped: BVec2,
}

impl Frame {
    fn new(mut sprite: Sprite, size: Vec2) -> Result<Self> {
        ensure!(sprite.source.is_none(), InvalidArgument, "text cannot have a source rectangle");
        if let Some(stretched) = sprite.size.take() {
            sprite.scale *= stretched / size.max(Vec2::ONE);
        }
        let flipped = match sprite.effects {
            SpriteEffects::None => BVec2::FALSE,
            SpriteEffects::FlipHorizontally => BVec2::new(true, false),
            SpriteEffects::FlipVertically => BVec2::new(false, true),
            SpriteEffects::FlipBoth => BVec2::TRUE,
        };
        Ok(Self { sprite, size, flipped })
    }

    #[inline(always)]
    fn add(
        &self,
        batch: &mut SpriteBatch<'_>,
        texture: &Texture2D,
        source: Rectangle,
        corner: Vec2,
        color: Color,
    ) -> Result<()> {
        let corner =
            Vec2::select(self.flipped, self.size - corner - source.size().as_vec2(), corner);
        let origin = self.sprite.origin - corner;
        batch.draw(texture, self.sprite.with_source(source).with_origin(origin).with_color(color))
    }
}
