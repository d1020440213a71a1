//! One sprite, as a game describes it.

use glam::Vec2;

use crate::graphics::{Color, Rectangle};

/// Flips a sprite's image, without changing its position or origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum SpriteEffects {
    /// No flip.
    #[default]
    None,
    /// Swaps left and right.
    FlipHorizontally,
    /// Swaps top and bottom.
    FlipVertically,
    /// Flips both horizontally and vertically.
    FlipBoth,
}

/// Where and how a texture is drawn: the arguments of every overload of XNA's `SpriteBatch.Draw`.
///
/// A position or a [`Rectangle`] converts into one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Sprite {
    pub(crate) position: Vec2,
    /// `None` uses the source's size.
    pub(crate) size: Option<Vec2>,
    pub(crate) scale: Vec2,
    pub(crate) source: Option<Rectangle>,
    pub(crate) color: Color,
    pub(crate) rotation: f32,
    pub(crate) origin: Vec2,
    pub(crate) effects: SpriteEffects,
    pub(crate) depth: f32,
}

impl Sprite {
    /// Creates a sprite of the whole texture at its own size, with its origin at `position`. Positions are not rounded
    /// to pixels.
    #[inline]
    pub const fn at(position: Vec2) -> Self {
        Self {
            position,
            size: None,
            scale: Vec2::ONE,
            source: None,
            color: Color::WHITE,
            rotation: 0.0,
            origin: Vec2::ZERO,
            effects: SpriteEffects::None,
            depth: 0.0,
        }
    }

    /// Creates a sprite of the whole texture, stretched to a rectangle, with its origin at the top left corner.
    #[inline]
    pub fn in_rectangle(destination: Rectangle) -> Self {
        Self::at(destination.position().as_vec2()).with_size(destination.size().as_vec2())
    }

    /// Stretches the source to this many pixels, before any scale.
    #[inline]
    pub const fn with_size(mut self, size: Vec2) -> Self {
        self.size = Some(size);
        self
    }

    /// Scales the sprite about its origin; 1 by default.
    ///
    /// A negative component mirrors the sprite about the origin. Unlike in XNA, a mirrored sprite is never culled.
    #[inline]
    pub const fn with_scale(mut self, scale: Vec2) -> Self {
        self.scale = scale;
        self
    }

    /// Sets the source rectangle, in texels. The sampler's address mode applies outside the texture.
    #[inline]
    pub const fn with_source(mut self, source: Rectangle) -> Self {
        self.source = Some(source);
        self
    }

    /// Sets the tint, which multiplies the texels; white by default.
    #[inline]
    pub const fn with_color(mut self, color: Color) -> Self {
        self.color = color;
        self
    }

    /// Rotates the sprite clockwise about its origin, in radians.
    #[inline]
    pub const fn with_rotation(mut self, radians: f32) -> Self {
        self.rotation = radians;
        self
    }

    /// Sets the pivot that is placed at the position, in texels from the source's top left; (0, 0) by default.
    #[inline]
    pub const fn with_origin(mut self, origin: Vec2) -> Self {
        self.origin = origin;
        self
    }

    /// Flips the sprite's image horizontally, vertically or both.
    #[inline]
    pub const fn with_effects(mut self, effects: SpriteEffects) -> Self {
        self.effects = effects;
        self
    }

    /// Sets the layer depth, from 0 (the front, and the default) to 1 (the back).
    ///
    /// Sorted batches order by it, and the depth test uses it. As in XNA, a sprite outside that range after the batch's
    /// transform is clipped.
    #[inline]
    pub const fn with_depth(mut self, depth: f32) -> Self {
        self.depth = depth;
        self
    }

    /// The signed width and height, after scaling.
    #[inline(always)]
    pub(super) fn extent(&self, texture_size: Vec2) -> Vec2 {
        let texels = self.source.map_or(texture_size, |source| source.size().as_vec2());
        self.size.unwrap_or(texels) * self.scale
    }

    /// The size in pixels before scaling, or `None` if the source's size is used.
    pub const fn size(&self) -> Option<Vec2> {
        self.size
    }

    /// The scale about the origin.
    pub const fn scale(&self) -> Vec2 {
        self.scale
    }

    /// The source rectangle in texels, or `None` for the whole texture.
    pub const fn source(&self) -> Option<Rectangle> {
        self.source
    }

    /// The pivot, in texels from the source's top left.
    pub const fn origin(&self) -> Vec2 {
        self.origin
    }

    /// How the image is flipped.
    pub const fn effects(&self) -> SpriteEffects {
        self.effects
    }
}

impl From<Vec2> for Sprite {
    #[inline]
    fn from(position: Vec2) -> Self {
        Self::at(position)
    }
}

impl From<Rectangle> for Sprite {
    #[inline]
    fn from(destination: Rectangle) -> Self {
        Self::in_rectangle(destination)
    }
}
