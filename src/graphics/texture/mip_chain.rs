//! A decoded image, with any mip levels that its file had.

use glam::UVec2;

use super::mipmaps::{AlphaUse, lower_levels};
use super::{SurfaceFormat, Texture2D, TextureOptions};
use crate::error::Result;
use crate::graphics::GraphicsDevice;

pub(crate) struct MipChain {
    pub format: SurfaceFormat,
    pub size: UVec2,
    /// From the largest. A compressed format has one or all.
    pub levels: Vec<Vec<u8>>,
    /// Whether the file has further levels, or asks for them to be made.
    pub wants_mipmaps: bool,
}

impl MipChain {
    /// The levels below the first that suit straight alpha. There are none if the file has its own, or
    /// if those that [`upload`](Self::upload) generates would do.
    pub fn mipmaps_for(&self, usage: AlphaUse) -> Result<Vec<Vec<u8>>> {
        match (self.format, &self.levels[..]) {
            (SurfaceFormat::Color, [top]) => {
                lower_levels(self.size, bytemuck::cast_slice(top), usage)
            }
            _ => Ok(Vec::new()),
        }
    }

    /// With the mipmaps that suit straight alpha. A cut-out's chain stops early.
    #[cfg(feature = "gltf")]
    pub fn upload_for(&self, device: &mut GraphicsDevice, usage: AlphaUse) -> Result<Texture2D> {
        use super::Storage;
        use crate::descriptor::{TextureDescriptor, TextureType};

        let lower = self.mipmaps_for(usage)?;
        if lower.is_empty() {
            return self.upload(device, true);
        }
        let (extent, options) = (self.size.extend(1).into(), TextureOptions::new());
        let top = Storage::describe(device, TextureType::Texture2D, extent, options)?;
        let descriptor =
            TextureDescriptor { mip_levels: 1 + lower.len() as u32, no_initial_data: true, ..top };
        let texture = Texture2D(Storage::new(device, descriptor, self.format)?);
        texture.0.is_cut_out.set(usage != AlphaUse::Blend);
        for (level, bytes) in (0..).zip(self.levels.iter().chain(&lower)) {
            texture.set_region(device, level, None, bytes)?;
        }
        Ok(texture)
    }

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
