//! A colour texture's twin in an sRGB format, which is decoded before it is filtered.
//!
//! The stock effects filter first, as CNA does, so one texture cannot serve both. LLGL has no way
//! to sample the same texels as another format outside a resource heap.

use super::{Storage, Texture2D};
use crate::descriptor::TextureDescriptor;
use crate::error::Result;
use crate::graphics::GraphicsDevice;

impl Texture2D {
    /// Makes the twin, or brings it up to date, if the format has one.
    pub(crate) fn update_srgb_twin(&self, device: &mut GraphicsDevice) -> Result<()> {
        let Storage { descriptor, srgb_twin, is_twin_stale, has_own_mips, .. } = &*self.0;
        let format = descriptor.format.as_srgb();
        if format == descriptor.format || !is_twin_stale.get() {
            return Ok(());
        }
        let source = self.0.usable_id(device, "sampled")?;
        if srgb_twin.get().is_none() {
            let whole = TextureDescriptor::new(descriptor.texture_type, format, descriptor.extent);
            let like = TextureDescriptor { mip_levels: descriptor.mip_levels, ..whole };
            let twin = Storage::new(device, like, self.format())?;
            srgb_twin.get_or_init(|| twin);
        }
        let twin = self.for_colors();
        if has_own_mips.get() || format.is_compressed() {
            for region in (0..descriptor.mip_levels).map(|level| descriptor.region(level, 0)) {
                let texels: Vec<u8> = self.0.read(device, &region)?;
                twin.write(device, &region, &texels)?;
            }
        } else {
            let region = descriptor.region(0, 0);
            device.backlog.flushed()?.copy_texture(twin.handle.id(), source, &region)?;
            if descriptor.mip_levels > 1 {
                twin.generate_mips(device)?;
            }
        }
        is_twin_stale.set(false);
        Ok(())
    }

    /// The twin if there is one, and otherwise the texture itself.
    pub(crate) fn for_colors(&self) -> &Storage {
        self.0.srgb_twin.get().unwrap_or(&self.0)
    }
}
