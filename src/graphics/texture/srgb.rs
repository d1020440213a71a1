//! An sRGB view of a colour texture, so that texels are decoded before they are filtered.
//!
//! The stock effects filter first, as CNA does, so the texture itself cannot have that format.

use super::{Storage, Texture2D};
use crate::descriptor::TextureDescriptor;
use crate::error::Result;
use crate::graphics::GraphicsDevice;

impl Texture2D {
    /// Creates the view, if the format has an sRGB form. From then on, mipmaps are generated in linear space.
    #[inline]
    pub(crate) fn prepare_srgb_view(&self, device: &mut GraphicsDevice) -> Result<()> {
        let Storage { descriptor, srgb_view, has_own_mips, .. } = &*self.0;
        let (format, id) = (descriptor.format.as_srgb(), self.0.usable_id(device, "sampled")?);
        if format == descriptor.format || srgb_view.get().is_some() {
            return Ok(());
        }
        let handle = device.create(|driver| driver.create_srgb_view(id))?;
        let descriptor = TextureDescriptor { format, ..*descriptor };
        srgb_view.get_or_init(|| Storage::owning(handle, descriptor, self.format(), Vec::new()));
        if descriptor.mip_levels > 1 && !has_own_mips.get() && !format.is_compressed() {
            // Alpha does not change, so keep the revision, and with it any cached shadow.
            let revision = self.0.revision.get();
            self.0.generate_mips(device)?;
            self.0.revision.set(revision);
        }
        Ok(())
    }

    /// The view if there is one, and otherwise the texture itself.
    pub(crate) fn for_colors(&self) -> &Storage {
        self.0.srgb_view.get().unwrap_or(&self.0)
    }
}
