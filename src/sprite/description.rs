//! One sprite, as a game describes it.

use glam::Vec2;

use crate::graphics::{Color, Rectangle};

/// Mirrors a sprite's picture. Its place and origin stay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum SpriteEffects {
    /// As it is.
    #[default]
    None,
    /// Left for right.
    FlipHorizontally,
    /// Top for bottom.
    FlipVertically,
    /// Both.
    FlipBoth,
}

/// Where and how a texture is drawn: the arguments of all of XNA's `SpriteBatch.Draw`.
///
/// A position or a [`Rectangle`] converts into one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Sprite {
    pub(crate) position: Vec2,
    /// `None` is the source's.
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
    /// The whole texture at its own size, with its origin on `position`. Fractions are honoured.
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

    /// The whole texture stretched to a rectangle's size, with its origin on the corner.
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

    /// Scales about the origin. A negative axis mirrors the sprite about the origin, and
    /// unlike in XNA, such a sprite is never culled.
    #[inline]
    pub const fn with_scale(mut self, scale: Vec2) -> Self {
        self.scale = scale;
        self
    }

    /// Draws only these texels. The sampler decides what lies outside the texture.
    #[inline]
    pub const fn with_source(mut self, source: Rectangle) -> Self {
        self.source = Some(source);
        self
    }

    /// Multiplies the texels; white by default.
    #[inline]
    pub const fn with_color(mut self, color: Color) -> Self {
        self.color = color;
        self
    }

    /// Turns clockwise about the origin, in radians.
    #[inline]
    pub const fn with_rotation(mut self, radians: f32) -> Self {
        self.rotation = radians;
        self
    }

    /// The point that lands on the position, in texels from the source's top left.
    #[inline]
    pub const fn with_origin(mut self, origin: Vec2) -> Self {
        self.origin = origin;
        self
    }

    /// Mirrors the picture.
    #[inline]
    pub const fn with_effects(mut self, effects: SpriteEffects) -> Self {
        self.effects = effects;
        self
    }

    /// From 0, the front and the default, to 1. It orders sorted batches and feeds the depth
    /// test. As in XNA, a sprite outside that range after the batch's transform is clipped.
    #[inline]
    pub const fn with_depth(mut self, depth: f32) -> Self {
        self.depth = depth;
        self
    }

    /// Its width and height, with their signs.
    #[inline(always)]
    pub(super) fn extent(&self, texture_size: Vec2) -> Vec2 {
        let texels = self.source.map_or(texture_size, |source| source.size().as_vec2());
        self.size.unwrap_or(texels) * self.scale
    }

    /// What [`with_size`](Self::with_size) has set.
    pub const fn size(&self) -> Option<Vec2> {
        self.size
    }

    /// What [`with_scale`](Self::with_scale) has set.
    pub const fn scale(&self) -> Vec2 {
        self.scale
    }

    /// What [`with_source`](Self::with_source) has set.
    pub const fn source(&self) -> Option<Rectangle> {
        self.source
    }

    /// What [`with_origin`](Self::with_origin) has set.
    pub const fn origin(&self) -> Vec2 {
        self.origin
    }

    /// What [`with_effects`](Self::with_effects) has set.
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
