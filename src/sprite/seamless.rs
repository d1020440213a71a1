//! Tiles whose outlines interlock, such as diamonds and hexagons.
//!
//! At an edge that two such tiles share, a filter gives them coverages that add up to 1. Blending one over the other
//! then lets through the product of the remainders, up to a quarter of the background. So the shader raises a
//! tile's transmittance to the power of its coverage. The product is then the transmittance of one whole tile,
//! however many tiles meet and whatever their opacity. Unlike an overlap baked into the art, this needs no knowledge
//! of the neighbours and leaves a tile at its own size unchanged.

use glam::Vec2;

use super::{Sprite, SpriteBatch};
use crate::error::{Result, ensure};
use crate::graphics::{BlendState, Texture2D};

impl SpriteBatch<'_> {
    /// Adds a sprite that interlocks with its neighbours without seams, as isometric and hexagonal tiles must.
    ///
    /// Such sprites meet along the outline of their non-transparent texels. No background shows between them at any
    /// position, zoom or opacity.
    ///
    /// It samples only the source rectangle of the texture's first mip level, which must have premultiplied alpha.
    /// With an effect, or a blend state other than [`BlendState::ALPHA_BLEND`], it is drawn as by
    /// [`draw`](Self::draw). Rectangular tiles do not need it.
    ///
    /// # Errors
    ///
    /// As for [`draw`](Self::draw), and [`OutOfRange`](crate::ErrorKind::OutOfRange) if the source rectangle is empty
    /// or not inside the texture.
    #[inline]
    #[doc(alias("isometric", "hexagonal", "seam"))]
    pub fn draw_seamless(&mut self, texture: &Texture2D, sprite: impl Into<Sprite>) -> Result<()> {
        let (sprite, bounds): (Sprite, _) = (sprite.into(), texture.bounds());
        let source = sprite.source.unwrap_or(bounds);
        ensure!(
            source.is_region_of(bounds.size()),
            OutOfRange,
            "the source {source:?} of a seamless sprite is empty or not inside the texture's {}x{}",
            bounds.width,
            bounds.height
        );
        let options = self.options();
        if options.blend != BlendState::ALPHA_BLEND
            || options.has_shared_effect()
            || options.stock_effect().is_some()
        {
            return self.draw(texture, sprite);
        }
        let (quad, size) = (Self::quad_of(texture, &sprite)?, texture.size().as_vec2());
        let extent = sprite.extent(size);
        if extent.cmpge(Vec2::ZERO).all() {
            return self.add_tile(texture, quad.into_tile(size));
        }
        let (as_is, reversed) = self.view().facing.copies((extent.x < 0.0) == (extent.y < 0.0));
        let mut copies = as_is.then_some(quad).into_iter().chain(reversed.then(|| quad.reversed()));
        copies.try_for_each(|copy| self.add_tile(texture, copy.into_tile(size)))
    }
}
