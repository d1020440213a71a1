//! A decoded image, with any mip levels that its file had.

use glam::UVec2;

use super::{SurfaceFormat, Texture2D, TextureOptions};
use crate::error::Result;
use crate::graphics::GraphicsDevice;

pub(crate) struct Levels {
    pub format: SurfaceFormat,
    pub size: UVec2,
    /// From the largest. A compressed format has one or all.
    pub levels: Vec<Vec<u8>>,
    /// Whether the file has further levels, or asks for them to be made.
    pub wants_mipmaps: bool,
}

impl Levels {
    /// With `mipmaps`, the levels that are missing are generated.
    pub fn upload(&self, device: &mut GraphicsDevice, mipmaps: bool) -> Result<Texture2D> {
        let UVec2 { x: width, y: height } = self.size;
        if self.format == SurfaceFormat::Color && !mipmaps {
            return Texture2D::new(device, width, height, bytemuck::cast_slice(&self.levels[0]));
        }
        let options = TextureOptions::new().with_format(self.format).with_mipmaps(mipmaps);
        let texture = Texture2D::empty(device, width, height, options)?;
        texture.set_data(device, &self.levels[0])?;
        if self.levels.len() < texture.level_count() as usize {
            texture.generate_mips(device)?;
        }
        for (level, bytes) in (1..texture.level_count()).zip(&self.levels[1..]) {
            texture.set_region(device, level, None, bytes)?;
        }
        Ok(texture)
    }
}
