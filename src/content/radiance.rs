//! Panoramas from Radiance's `.hdr` files.

use std::path::Path;

use glam::{UVec2, Vec3};
use image::codecs::hdr::HdrDecoder;
use image::{ImageDecoder, ImageFormat};

use super::image::decode::{check_size, undecodable};
use crate::error::{Result, ensure};
use crate::fallible::try_zeroed;
use crate::file;
use crate::graphics::GraphicsDevice;
use crate::scene::{Environment, Panorama};

impl Panorama {
    /// Loads a Radiance `.hdr` file.
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](Self::from_bytes), or if the file is unreadable or over 2 GiB. The
    /// message starts with the path.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        file::load(path.as_ref(), |bytes| Self::from_bytes(&bytes))
    }

    /// Decodes a Radiance `.hdr` file stored top row first, as all common programs write them.
    ///
    /// # Errors
    ///
    /// - [`Content`](crate::ErrorKind::Content) if the file is damaged or of another format.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a side is over 16384.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        file::check_content(bytes)?;
        ensure!(
            bytes.starts_with(b"#?"),
            Content,
            "this is not a Radiance .hdr image; convert it to one"
        );
        let damaged = |cause| undecodable(ImageFormat::Hdr, cause);
        // The strict decoder would reject the signature `#?RGBE`.
        let decoder = HdrDecoder::new_nonstrict(bytes).map_err(damaged)?;
        let size = UVec2::from(decoder.dimensions());
        check_size("HDR", size)?;
        let mut pixels: Vec<Vec3> = try_zeroed(size.element_product() as usize)?;
        decoder.read_image(bytemuck::cast_slice_mut(&mut pixels)).map_err(damaged)?;
        Self::new(size.x, size.y, pixels).map_err(crate::error::Error::in_content)
    }
}

impl Environment {
    /// Loads a Radiance `.hdr` panorama, and prefilters it for image-based lighting.
    ///
    /// # Errors
    ///
    /// The errors of [`Panorama::from_file`] and of [`new`](Self::new).
    pub fn from_file(device: &mut GraphicsDevice, path: impl AsRef<Path>) -> Result<Self> {
        Self::new(device, &Panorama::from_file(path)?)
    }
}
