//! A `Color` texture's twin in `ColorSrgb`, which is decoded before it is filtered.
//!
//! The stock effects filter first, as CNA does, so one texture cannot serve both. LLGL has no way
//! to sample the same texels as another format outside a resource heap.

use super::{Storage, SurfaceFormat, Texture2D, TextureOptions};
use crate::descriptor::TextureDescriptor;
use crate::error::Result;
use crate::graphics::GraphicsDevice;

impl Texture2D {
    /// Makes the twin, unless there is one or can be none. Later writes reach it too.
    pub(crate) fn make_srgb_twin(&self, device: &mut GraphicsDevice) -> Result<()> {
        let Storage { srgb_twin, is_target, has_own_mips, .. } = &*self.0;
        if srgb_twin.get().is_some() || self.format() != SurfaceFormat::Color || is_target.get() {
            return Ok(());
        }
        let mipmaps = self.level_count() > 1;
        let options =
            TextureOptions::new().with_format(SurfaceFormat::ColorSrgb).with_mipmaps(mipmaps);
        // A file's chain of levels may stop early.
        let TextureDescriptor { texture_type, extent, mip_levels, .. } = self.0.descriptor;
        let whole = Storage::describe(device, texture_type, extent, options)?;
        let descriptor = TextureDescriptor { mip_levels, ..whole };
        let twin = Self(Storage::new(device, descriptor, options.format)?);
        for level in 0..if has_own_mips.get() { self.level_count() } else { 1 } {
            let texels: Vec<u8> = self.region(device, level, None)?;
            twin.set_region(device, level, None, &texels)?;
        }
        if mipmaps && !has_own_mips.get() {
            twin.generate_mips(device)?;
        }
        srgb_twin.get_or_init(|| twin.0);
        Ok(())
    }

    /// The twin if there is one that is up to date, and otherwise the texture itself.
    pub(crate) fn for_colors(&self) -> &Storage {
        self.0.srgb_twin.get().filter(|_| !self.0.is_target.get()).unwrap_or(&self.0)
    }
}
