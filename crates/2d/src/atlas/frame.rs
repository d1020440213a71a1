//! One picture of an atlas.

use std::rc::Rc;

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{BVec2, IVec2, Vec2};
use cna_llgl::{Rectangle, Sprite, SpriteBatch, SpriteEffects, Texture2D};

/// One picture of an [`Atlas`](crate::Atlas), or a whole texture. Clones are cheap.
///
/// Its transparent margins may have been trimmed away, but it draws as if they were there.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias("TextureRegion", "Texture2DRegion"))]
pub struct Frame {
    pub(crate) name: Rc<str>,
    pub(crate) texture: Texture2D,
    pub(crate) source: Rectangle,
    pub(crate) offset: IVec2,
    pub(crate) size: IVec2,
    pub(crate) pivot: Vec2,
    pub(crate) seconds: f32,
}

/// Aseprite's default.
pub(crate) const DEFAULT_SECONDS: f32 = 0.1;

impl From<&Texture2D> for Frame {
    fn from(texture: &Texture2D) -> Self {
        Self::of_region(texture, texture.bounds())
    }
}

impl Frame {
    pub(crate) fn of_region(texture: &Texture2D, source: Rectangle) -> Self {
        Self {
            name: "".into(),
            texture: texture.clone(),
            source,
            offset: IVec2::ZERO,
            size: source.size(),
            pivot: Vec2::ZERO,
            seconds: DEFAULT_SECONDS,
        }
    }

    /// Its name in its sheet. In an Aseprite file it is the frame's number, from 0.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its size in pixels before any trimming.
    pub fn size(&self) -> Vec2 {
        self.size.as_vec2()
    }

    /// The pivot that its sheet gives, in pixels, or else its top left. Pass it to `Sprite::with_origin`.
    pub fn pivot(&self) -> Vec2 {
        self.pivot
    }

    /// For how many seconds an animation shows it. It is 0.1 if its file does not say.
    pub fn duration(&self) -> f32 {
        self.seconds
    }

    /// The texture that it lies in.
    pub fn texture(&self) -> &Texture2D {
        &self.texture
    }

    /// What is left of it after trimming, in the texture. It is never rotated there.
    pub fn source(&self) -> Rectangle {
        self.source
    }

    /// How many pixels have been trimmed from its left and its top.
    pub fn trim_offset(&self) -> Vec2 {
        self.offset.as_vec2()
    }

    /// Draws it as `SpriteBatch::draw` would draw a texture of the untrimmed picture. The sprite's origin
    /// and source are in that picture's pixels. A negative scale mirrors it about its origin.
    ///
    /// # Errors
    ///
    /// Those of `SpriteBatch::draw`.
    #[inline]
    pub fn draw(&self, batch: &mut SpriteBatch<'_>, sprite: impl Into<Sprite>) -> Result<()> {
        let sprite: Sprite = sprite.into();
        let whole = sprite.source().unwrap_or(Rectangle::new(0, 0, self.size.x, self.size.y));
        let to_texture = self.source.position() - self.offset;
        let Some(kept) = whole.intersection(self.source.offset(-to_texture)) else { return Ok(()) };
        let (whole_size, kept_size) = (whole.size().as_vec2(), kept.size().as_vec2());
        let stretch = sprite.size().map_or(Vec2::ONE, |size| size / whole_size);
        let scale = sprite.scale() * stretch;

        // The batch would cull a sprite with one negative axis, so that becomes a flip.
        let is_mirrored = scale.cmplt(Vec2::ZERO);
        let origin = Vec2::select(is_mirrored, whole_size - sprite.origin(), sprite.origin());
        let flips = flips_of(sprite.effects()) ^ is_mirrored;
        let before = kept.position().as_vec2() - whole.position().as_vec2();
        let before = Vec2::select(flips, whole_size - kept_size - before, before);
        let sprite = sprite
            .with_source(kept.offset(to_texture))
            .with_size(kept_size)
            .with_scale(scale.abs())
            .with_origin(origin - before)
            .with_effects(effects_of(flips));
        Ok(batch.draw(&self.texture, sprite)?)
    }
}

#[inline]
fn flips_of(effects: SpriteEffects) -> BVec2 {
    use SpriteEffects::{FlipBoth, FlipHorizontally, FlipVertically};
    BVec2::new(
        matches!(effects, FlipHorizontally | FlipBoth),
        matches!(effects, FlipVertically | FlipBoth),
    )
}

#[inline]
pub(crate) fn effects_of(flips: BVec2) -> SpriteEffects {
    use SpriteEffects::{FlipBoth, FlipHorizontally, FlipVertically};
    [SpriteEffects::None, FlipHorizontally, FlipVertically, FlipBoth][flips.bitmask() as usize]
}
