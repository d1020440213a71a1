//! A decoded image, with any mip levels that its file had.

use glam::UVec2;

use super::mipmaps::{AlphaUse, lower_levels};
use super::{Storage, SurfaceFormat, Texture2D, TextureOptions};
use crate::descriptor::TextureType;
use crate::error::Result;
use crate::graphics::GraphicsDevice;

pub(crate) struct MipChain {
    pub format: SurfaceFormat,
    pub size: UVec2,
    /// The mip levels, largest first. A compressed format has one level or the full chain.
    pub levels: Vec<Vec<u8>>,
    /// Whether the file has more levels, or asks for them to be generated.
    pub wants_mipmaps: bool,
}

impl MipChain {
    /// Alpha-aware mip levels below level 0, for straight alpha. Empty if the file has its own, or if those that
    /// [`upload`](Self::upload) generates would be as good.
    pub fn mipmaps_for(&self, usage: AlphaUse) -> Result<Vec<Vec<u8>>> {
        match (self.format, &self.levels[..]) {
            (SurfaceFormat::Color, [top]) => {
                lower_levels(self.size, bytemuck::cast_slice(top), usage)
            }
            _ => Ok(Vec::new()),
        }
    }

    /// Uploads with alpha-aware mipmaps. An alpha-tested texture's chain stops early.
    #[cfg(feature = "gltf")]
    pub fn upload_for(&self, device: &mut GraphicsDevice, usage: AlphaUse) -> Result<Texture2D> {
        let lower = self.mipmaps_for(usage)?;
        if lower.is_empty() {
            return self.upload(device, true);
        }
        let levels: Vec<&Vec<u8>> = self.levels.iter().chain(&lower).collect();
        let texture = self.texture_of(device, &levels, false)?;
        texture.0.is_cut_out.set(usage != AlphaUse::Blend);
        Ok(texture)
    }

    /// With `mipmaps`, missing levels are generated. Without, only level 0 is uploaded.
    pub fn upload(&self, device: &mut GraphicsDevice, mipmaps: bool) -> Result<Texture2D> {
        self.texture_of(device, if mipmaps { &self.levels } else { &self.levels[..1] }, mipmaps)
    }

    fn texture_of(
        &self,
        device: &mut GraphicsDevice,
        levels: &[impl AsRef<[u8]>],
        mipmaps: bool,
    ) -> Result<Texture2D> {
        let options = TextureOptions::new().with_format(self.format).with_mipmaps(mipmaps);
        let extent = self.size.extend(1).into();
        Storage::from_images(device, TextureType::Texture2D, extent, options, levels).map(Texture2D)
    }
}
