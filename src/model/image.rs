//! A material's image in memory.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, LazyLock, OnceLock};

use glam::UVec2;

use crate::error::{Result, ensure};
use crate::fallible::try_to_vec;
use crate::graphics::{
    AlphaUse, Capability, Color, GraphicsDevice, MipChain, SurfaceFormat, Texture2D,
};

/// An image file, which is decoded when its pixels are first needed.
pub(crate) trait Decode: Send + Sync {
    fn colors(&self) -> Result<MipChain>;

    /// The image transcoded to DXT, if that is nearly lossless.
    fn compressed(&self) -> Option<Result<MipChain>>;
}

/// A hash of an image's contents. The key is random, so a file cannot be crafted to collide with another.
pub(crate) fn identity_of(size: UVec2, bytes: &[u8]) -> u64 {
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    KEY.hash_one((size.to_array(), bytes))
}

/// The pixels of a material's texture, with straight alpha. Clones share them.
#[derive(Clone)]
pub struct ImageData(Arc<Image>);

struct Image {
    name: Option<String>,
    size: UVec2,
    identity: u64,
    file: Option<Box<dyn Decode>>,
    decoded: OnceLock<MipChain>,
}

impl ImageData {
    /// Creates an image from pixels in row order, top row first.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) unless there are `width * height`
    /// pixels, and at least one.
    pub fn new(width: u32, height: u32, pixels: &[Color]) -> Result<Self> {
        let (count, size) = (pixels.len(), UVec2::new(width, height));
        ensure!(
            count > 0 && count as u64 == u64::from(width) * u64::from(height),
            InvalidArgument,
            "an image of {width}x{height} needs width × height pixels, at least 1, but got {count} pixels"
        );
        let bytes = try_to_vec(bytemuck::cast_slice(pixels))?;
        let identity = identity_of(size, &bytes);
        let levels = MipChain {
            format: SurfaceFormat::Color,
            size,
            levels: vec![bytes],
            wants_mipmaps: false,
        };
        Ok(Self(Arc::new(Image { name: None, size, identity, file: None, decoded: levels.into() })))
    }

    pub(crate) fn of_file(
        name: Option<String>,
        size: UVec2,
        identity: u64,
        file: impl Decode + 'static,
    ) -> Self {
        let (file, decoded) = (Some(Box::new(file) as Box<dyn Decode>), OnceLock::new());
        Self(Arc::new(Image { name, size, identity, file, decoded }))
    }

    /// The image's file name, or else its name in the model.
    pub fn name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }

    /// The width and height, in pixels.
    pub fn size(&self) -> UVec2 {
        self.0.size
    }

    /// The pixels in row order, top row first. An image file is decoded on first use.
    ///
    /// # Errors
    ///
    /// [`Content`](crate::ErrorKind::Content) if the image file is corrupt. Loading has already checked the images
    /// that the active scene uses.
    pub fn pixels(&self) -> Result<&[Color]> {
        let levels = match (self.0.decoded.get(), &self.0.file) {
            (None, Some(file)) => {
                let levels = file.colors()?;
                self.0.decoded.get_or_init(|| levels)
            }
            _ => self.0.decoded.wait(),
        };
        Ok(bytemuck::cast_slice(&levels.levels[0]))
    }

    pub(super) fn identity(&self) -> u64 {
        self.0.identity
    }

    /// Uploads the image. A file that is not yet decoded is decoded without caching the pixels. `alpha` selects the
    /// mipmap filter, if there are mipmaps.
    pub(super) fn upload(
        &self,
        device: &mut GraphicsDevice,
        mipmaps: bool,
        alpha: Option<AlphaUse>,
        may_compress: bool,
    ) -> Result<Texture2D> {
        let file = self.0.file.as_ref();
        if may_compress
            && device.supports(Capability::CompressedFormats)
            && let Some(levels) = file.and_then(|file| file.compressed()).transpose()?
            && (levels.wants_mipmaps || !mipmaps)
        {
            return levels.upload(device, mipmaps);
        }
        let mut upload = |levels: &MipChain| match alpha {
            Some(usage) => levels.upload_for(device, usage),
            None => levels.upload(device, mipmaps),
        };
        match (self.0.decoded.get(), file) {
            (None, Some(file)) => upload(&file.colors()?),
            _ => upload(self.0.decoded.wait()),
        }
    }
}

/// Two images are equal if they were made of the same pixels, or the same file.
impl PartialEq for ImageData {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl fmt::Debug for ImageData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ImageData({:?}, {}x{})", self.name(), self.size().x, self.size().y)
    }
}
