//! The sprites that a batch has yet to draw.

use super::quad::Quad;
use super::sort::Order;
use super::{SpriteSortMode, Vertex2D};
use crate::error::Result;
use crate::graphics::{GraphicsDevice, Texture2D};

#[derive(Default)]
pub(super) struct Queue {
    pub quads: Vec<Quad>,
    /// Three for each triangle. Placeholder quads refer to ranges of them.
    pub vertices: Vec<Vertex2D>,
    pub order: Order,
    /// The distinct textures. These references let their owners drop them at any time.
    pub textures: Vec<Texture2D>,
    /// Maps a texture's number to its index in `textures`. An entry may be stale.
    indices: Vec<u32>,
    /// Whether any sprite of the batch has had a source rectangle.
    pub has_sources: bool,
    /// Whether the batch has had a rounded box.
    pub has_boxes: bool,
    /// Whether the batch has had a seamless tile.
    pub has_tiles: bool,
}

impl Queue {
    #[inline(always)]
    pub fn push(
        &mut self,
        device: &GraphicsDevice,
        texture: &Texture2D,
        mut quad: Quad,
        mode: SpriteSortMode,
    ) -> Result<()> {
        let mut index = self.indices.get(texture.0.number()).copied().unwrap_or(u32::MAX);
        if self.textures.get(index as usize) != Some(texture) {
            index = self.add_texture(device, texture)?;
        }
        quad.slot = index as f32;
        self.order.push(mode, &quad);
        self.quads.push(quad);
        Ok(())
    }

    #[inline]
    pub fn index_of(&self, texture: &Texture2D) -> Option<u32> {
        let index = *self.indices.get(texture.0.number())?;
        (self.textures.get(index as usize) == Some(texture)).then_some(index)
    }

    fn add_texture(&mut self, device: &GraphicsDevice, texture: &Texture2D) -> Result<u32> {
        texture.0.usable_id(device, "sampled")?;
        let (number, index) = (texture.0.number(), self.textures.len() as u32);
        self.indices.resize(self.indices.len().max(number + 1), 0);
        self.indices[number] = index;
        self.textures.push(texture.clone());
        Ok(index)
    }

    #[inline]
    pub fn clear(&mut self) {
        self.quads.clear();
        self.vertices.clear();
        self.order.clear();
        self.textures.clear();
    }
}
