//! Compiles the shaders of sprites ahead of their first use.

use glam::Vec2;

use super::shading::MAX_SLOTS;
use super::tuning::Tuning;
use super::{Sprite, SpriteBatch, SpriteOptions};
use crate::error::Result;
use crate::graphics::{Decoding, GraphicsDevice, SurfaceFormat, Texture2D, TextureOptions};

impl SpriteBatch<'_> {
    /// Compiles the shaders that a batch with these options can need, for any number of sprites and textures, so
    /// that its first frame has no hitch. Call it while loading, with the kind of target bound that the sprites
    /// will go into. No pixel and no state changes.
    ///
    /// # Errors
    ///
    /// Those of [`begin`](Self::begin) and [`end`](Self::end).
    #[doc(alias("warm_up", "precompile"))]
    pub fn prepare(device: &mut GraphicsDevice, options: SpriteOptions) -> Result<()> {
        // Into a target of linear light, float textures take shaders of their own.
        let has_two = device.decoding() != Decoding::None;
        let formats = [SurfaceFormat::Color, SurfaceFormat::HalfVector4];
        formats[..1 + usize::from(has_two)]
            .iter()
            .try_for_each(|&format| Self::prepare_format(device, &options, format))
    }

    fn prepare_format(
        device: &mut GraphicsDevice,
        options: &SpriteOptions,
        format: SurfaceFormat,
    ) -> Result<()> {
        let format = TextureOptions::new().with_format(format);
        let textures = (0..MAX_SLOTS).map(|_| Texture2D::empty(device, 1, 1, format));
        let textures: Vec<Texture2D> = textures.collect::<Result<_>>()?;
        let whole = Sprite::at(Vec2::ZERO);
        let long = Some(Tuning::of(device).least_for_fours).filter(|&count| count < usize::MAX);
        device.preparing(|device| {
            for slots in (0..=MAX_SLOTS.ilog2()).map(|power| &textures[..1 << power]) {
                for count in long.into_iter().chain([slots.len()]) {
                    for sprite in [whole, whole.with_source(slots[0].bounds())] {
                        let mut batch = SpriteBatch::begin(device, options.clone())?;
                        let mut in_turn = slots.iter().cycle().take(count);
                        in_turn.try_for_each(|texture| batch.draw(texture, sprite))?;
                        batch.end()?;
                    }
                }
            }
            Ok(())
        })
    }
}
