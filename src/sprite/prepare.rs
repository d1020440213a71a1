//! Compiles the shaders of sprites ahead of their first use.

use glam::Vec2;

use super::shading::MAX_SLOTS;
use super::tuning::Tuning;
use super::{Shape2D, Sprite, SpriteBatch, SpriteOptions};
use crate::error::Result;
use crate::graphics::{Color, Decoding, GraphicsDevice, SurfaceFormat, Texture2D, TextureOptions};

/// What a batch contains besides plain sprites.
#[derive(Clone, Copy)]
enum Extra {
    None,
    Shape(Shape2D<'static>),
    Tile,
}

impl SpriteBatch<'_> {
    /// Precompiles the shaders that a batch with these options can need, so that its first frame has no hitch.
    ///
    /// It covers any number of sprites and textures. Call it while loading, with the kind of render target bound that
    /// the sprites will be drawn into. It changes no pixel and no state.
    ///
    /// # Errors
    ///
    /// Any error of [`begin`](Self::begin) and [`end`](Self::end).
    #[doc(alias("warm_up", "precompile"))]
    pub fn prepare(device: &mut GraphicsDevice, options: SpriteOptions) -> Result<()> {
        Self::prepare_formats(device, &options, Extra::None)
    }

    /// Precompiles the additional shaders for a batch that contains [shapes](Self::fill_shape).
    ///
    /// # Errors
    ///
    /// Any error of [`prepare`](Self::prepare) and [`fill_shape`](Self::fill_shape).
    pub fn prepare_shapes(device: &mut GraphicsDevice, options: SpriteOptions) -> Result<()> {
        // Only a circle of a few pixels is sure to take the rounded-box path instead of being tessellated.
        let radius = 8.0 / options.transform.x_axis.truncate().truncate().length().max(1e-30);
        Self::prepare_formats(device, &options, Extra::Shape(Shape2D::circle(Vec2::ZERO, radius)))
    }

    /// Precompiles the additional shaders for a batch that contains [seamless tiles](Self::draw_seamless).
    ///
    /// # Errors
    ///
    /// As for [`prepare`](Self::prepare).
    pub fn prepare_seamless(device: &mut GraphicsDevice, options: SpriteOptions) -> Result<()> {
        Self::prepare_formats(device, &options, Extra::Tile)
    }

    fn prepare_formats(
        device: &mut GraphicsDevice,
        options: &SpriteOptions,
        extra: Extra,
    ) -> Result<()> {
        // With a linear render target, float textures need their own shader variants.
        let has_two = device.decoding() != Decoding::None;
        let formats = [SurfaceFormat::Color, SurfaceFormat::HalfVector4];
        formats[..1 + usize::from(has_two)]
            .iter()
            .try_for_each(|&format| Self::prepare_format(device, options, format, extra))
    }

    fn prepare_format(
        device: &mut GraphicsDevice,
        options: &SpriteOptions,
        format: SurfaceFormat,
        extra: Extra,
    ) -> Result<()> {
        let format = TextureOptions::new().with_format(format);
        let textures = (0..MAX_SLOTS).map(|_| Texture2D::empty(device, 1, 1, format));
        let mut textures: Vec<Texture2D> = textures.collect::<Result<_>>()?;
        // A shape takes a slot for its white texel.
        if matches!(extra, Extra::Shape(_)) && !textures[0].format().samples_linear() {
            textures[0] = device.white_texture().clone();
        }
        let whole = Sprite::at(Vec2::ZERO);
        let long = Some(Tuning::of(device).min_quads_for_fours).filter(|&count| count < usize::MAX);
        device.preparing(|device| {
            for slots in (0..=MAX_SLOTS.ilog2()).map(|power| &textures[..1 << power]) {
                for count in long.into_iter().chain([slots.len()]) {
                    for sprite in [whole, whole.with_source(slots[0].bounds())] {
                        let mut batch = SpriteBatch::begin(device, options.clone())?;
                        let mut in_turn = slots.iter().cycle().take(count);
                        in_turn.try_for_each(|texture| batch.draw(texture, sprite))?;
                        match extra {
                            Extra::None => {}
                            Extra::Shape(shape) => batch.fill_shape(shape, Color::WHITE)?,
                            Extra::Tile => batch.draw_seamless(&slots[0], sprite)?,
                        }
                        batch.end()?;
                    }
                }
            }
            Ok(())
        })
    }
}
