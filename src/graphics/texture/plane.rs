//! Two-dimensional textures.

use std::rc::Rc;

use bytemuck::Pod;
use glam::UVec2;

use super::storage::{Storage, TextureOptions, texture_basics};
use crate::descriptor::TextureType;
use crate::error::Result;
use crate::graphics::{Color, GraphicsDevice, Readback, Rectangle};

/// A 2D texture on the GPU. Clones share it, and it is freed after the last one is dropped.
///
/// Texel data is tightly packed, top row first, and can be passed as any `Pod` type.
///
/// ```
/// use cna_llgl::{Color, DeviceOptions, GraphicsDevice, Rectangle, Texture2D};
///
/// let mut device = GraphicsDevice::hidden(DeviceOptions::new(1, 1))?;
/// let texture = Texture2D::new(&mut device, 2, 1, &[Color::RED; 2])?;
/// texture.set_region(&mut device, 0, Rectangle::new(1, 0, 1, 1), &[Color::BLUE])?;
/// assert_eq!(texture.data::<Color>(&mut device)?, [Color::RED, Color::BLUE]);
/// # Ok::<(), cna_llgl::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Texture2D(pub(crate) Rc<Storage>);

texture_basics!(Texture2D);

impl Texture2D {
    /// Whether a clone exists, such as one in a batch that has not been drawn yet.
    #[cfg(feature = "font")]
    pub(crate) fn is_shared(&self) -> bool {
        Rc::strong_count(&self.0) > 1
    }

    /// Creates a `Color` texture without mipmaps from `pixels`, which are uploaded unchanged.
    ///
    /// # Errors
    ///
    /// As for [`empty`](Self::empty), and [`InvalidArgument`](crate::ErrorKind::InvalidArgument)
    /// unless there are `width * height` pixels.
    pub fn new(
        device: &mut GraphicsDevice,
        width: u32,
        height: u32,
        pixels: &[Color],
    ) -> Result<Self> {
        let (extent, options) = ([width, height, 1], TextureOptions::new());
        let image: &[u8] = bytemuck::cast_slice(pixels);
        Storage::from_images(device, TextureType::Texture2D, extent, options, &[image]).map(Self)
    }

    /// Creates a zero-filled texture.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for a side of 0 or above 16384, or if mip level 0 would
    ///   exceed 1 GiB.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for a format that the profile or the hardware does not
    ///   support.
    /// - [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if the driver cannot allocate the texture.
    pub fn empty(
        device: &mut GraphicsDevice,
        width: u32,
        height: u32,
        options: TextureOptions,
    ) -> Result<Self> {
        let descriptor =
            Storage::describe(device, TextureType::Texture2D, [width, height, 1], options)?;
        Storage::new(device, descriptor, options.format).map(Self)
    }

    /// The width in texels.
    #[inline]
    pub fn width(&self) -> u32 {
        self.0.descriptor.extent[0]
    }

    /// The height in texels.
    #[inline]
    pub fn height(&self) -> u32 {
        self.0.descriptor.extent[1]
    }

    /// The width and height in texels.
    #[inline]
    pub fn size(&self) -> UVec2 {
        UVec2::new(self.width(), self.height())
    }

    /// The rectangle that covers mip level 0.
    pub fn bounds(&self) -> Rectangle {
        Rectangle::from_size(self.size())
    }

    /// Replaces mip level 0. Earlier draws keep the old texels.
    ///
    /// # Errors
    ///
    /// As for [`set_region`](Self::set_region).
    pub fn set_data<T: Pod>(&self, device: &mut GraphicsDevice, data: &[T]) -> Result<()> {
        self.set_region(device, 0, None, data)
    }

    /// Replaces a rectangle of one mip level, or the whole level with `None`.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the rectangle is empty or out of bounds, or the level does
    ///   not exist.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the size of `data` does not match the rectangle,
    ///   or the rectangle is not aligned to the 4×4 blocks of a compressed format.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) for a bound or multisampled
    ///   target, or a depth texture.
    pub fn set_region<T: Pod>(
        &self,
        device: &mut GraphicsDevice,
        level: u32,
        rectangle: impl Into<Option<Rectangle>>,
        data: &[T],
    ) -> Result<()> {
        self.0.write(device, &self.0.layer_region(0, level, rectangle.into())?, data)
    }

    /// Reads back mip level 0, blocking until the GPU has finished drawing into it.
    ///
    /// # Errors
    ///
    /// As for [`region`](Self::region).
    #[doc(alias = "GetData")]
    pub fn data<T: Pod>(&self, device: &mut GraphicsDevice) -> Result<Vec<T>> {
        self.region(device, 0, None)
    }

    /// Reads back a rectangle of one mip level, or the whole level with `None`.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the rectangle is empty or out of bounds, or the level does
    ///   not exist.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the size of the data is not a multiple of the
    ///   size of `T`, or the rectangle is not aligned to the 4×4 blocks of a compressed format.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) for a bound target.
    pub fn region<T: Pod>(
        &self,
        device: &mut GraphicsDevice,
        level: u32,
        rectangle: impl Into<Option<Rectangle>>,
    ) -> Result<Vec<T>> {
        self.0.read(device, &self.0.layer_region(0, level, rectangle.into())?)
    }

    /// Starts an asynchronous readback of the current contents of a rectangle, or of the whole level with `None`.
    ///
    /// # Errors
    ///
    /// As for [`region`](Self::region), and [`Unsupported`](crate::ErrorKind::Unsupported) for a depth texture, for
    /// a format that is not renderable, or without [`Capability::Readback`](crate::Capability::Readback).
    pub fn read_back<T: Pod>(
        &self,
        device: &mut GraphicsDevice,
        level: u32,
        rectangle: impl Into<Option<Rectangle>>,
    ) -> Result<Readback<T>> {
        self.0.read_back(device, &self.0.layer_region(0, level, rectangle.into())?)
    }
}
