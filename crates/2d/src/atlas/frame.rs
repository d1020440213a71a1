//! One image of an atlas.

use std::rc::Rc;

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{BVec2, IVec2, Vec2};
use cna_llgl::{Rectangle, Sprite, SpriteBatch, SpriteEffects, Texture2D};

/// One image of an [`Atlas`](crate::Atlas), or a whole texture. Clones are cheap.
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

    /// The frame's name in its sheet. For an Aseprite file, it is the frame's index, from 0.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The frame's size in pixels, before trimming.
    pub fn size(&self) -> Vec2 {
        self.size.as_vec2()
    }

    /// The pivot from the sheet, in pixels, or (0, 0) if it has none. Pass it to `Sprite::with_origin`.
    pub fn pivot(&self) -> Vec2 {
        self.pivot
    }

    /// The frame's duration in an animation, in seconds. It is 0.1 if the file has none.
    pub fn duration(&self) -> f32 {
        self.seconds
    }

    /// The texture that contains the frame.
    pub fn texture(&self) -> &Texture2D {
        &self.texture
    }

    /// The trimmed frame's rectangle in the texture, in texels. It is never rotated.
    pub fn source(&self) -> Rectangle {
        self.source
    }

    /// The number of pixels trimmed from the frame's left and top.
    pub fn trim_offset(&self) -> Vec2 {
        self.offset.as_vec2()
    }

    /// Draws the frame as `SpriteBatch::draw` would draw a texture of the untrimmed image.
    ///
    /// The sprite's origin and source are in the untrimmed image's pixels. A negative scale mirrors the frame about its
    /// origin.
    ///
    /// # Errors
    ///
    /// Any error of `SpriteBatch::draw`.
    #[inline]
    pub fn draw(&self, batch: &mut SpriteBatch<'_>, sprite: impl Into<Sprite>) -> Result<()> {
        let sprite: Sprite = sprite.into();
        let whole = sprite.source().unwrap_or(Rectangle::new(0, 0, self.size.x, self.size.y));
        let to_texture = self.source.position() - self.offset;
        let Some(kept) = whole.intersection(self.source.offset(-to_texture)) else { return Ok(()) };
        let (whole_size, kept_size) = (whole.size().as_vec2(), kept.size().as_vec2());
        let stretch = sprite.size().map_or(Vec2::ONE, |size| size / whole_size);
        let scale = sprite.scale() * stretch;

        // A negative scale becomes a flip, which looks the same and avoids the batch's slower mirroring path.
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
