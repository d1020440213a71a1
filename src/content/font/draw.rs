//! Text as sprites.

use glam::{BVec2, Vec2};

use super::atlas::Atlas;
use super::{SpriteFont, State};
use crate::error::{Result, ensure};
use crate::sprite::{Sprite, SpriteBatch, SpriteEffects};

impl SpriteBatch<'_> {
    /// Adds a text as if it were one picture, of the size that [`SpriteFont::measure`] gives.
    /// Everything about `sprite` applies to that picture, except that it can have no source.
    ///
    /// Glyphs are white and premultiplied, which suits the default blend state.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `sprite` has a source, or as
    ///   for [`SpriteFont::measure`].
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for a glyph of over 4094 pixels a side, or
    ///   if the batch's different glyphs of this font need more than 1 GiB.
    /// - Those of [`draw`](Self::draw).
    pub fn draw_string(
        &mut self,
        font: &SpriteFont,
        text: &str,
        sprite: impl Into<Sprite>,
    ) -> Result<()> {
        let mut sprite: Sprite = sprite.into();
        ensure!(sprite.source.is_none(), InvalidArgument, "text cannot have a source rectangle");
        let State { layout, atlas, placed } = &mut *font.state.borrow_mut();
        placed.clear();
        let size = layout.arrange(text, |id, pen| placed.push((id, pen)))?;
        if let Some(stretched) = sprite.size.take() {
            sprite.scale *= stretched / size.max(Vec2::ONE);
        }
        let flipped = match sprite.effects {
            SpriteEffects::None => BVec2::FALSE,
            SpriteEffects::FlipHorizontally => BVec2::new(true, false),
            SpriteEffects::FlipVertically => BVec2::new(false, true),
            SpriteEffects::FlipBoth => BVec2::TRUE,
        };

        let atlas = match atlas {
            Some(atlas) => atlas,
            None => atlas.insert(Atlas::new(self.device_mut(), font.size)?),
        };
        for &(id, pen) in placed.iter() {
            let Some(slot) = atlas.slot(self.device_mut(), &layout.face, id)? else { continue };
            let corner = pen + slot.offset;
            let corner =
                Vec2::select(flipped, size - corner - slot.source.size().as_vec2(), corner);
            self.draw(
                atlas.texture(slot),
                sprite.with_source(slot.source).with_origin(sprite.origin - corner),
            )?;
        }
        Ok(())
    }
}
