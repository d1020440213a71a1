//! Arrays of two-dimensional textures.

use std::rc::Rc;

use bytemuck::Pod;
use glam::UVec2;

use super::storage::{Storage, TextureOptions, texture_basics};
use crate::descriptor::TextureType;
use crate::error::Result;
use crate::graphics::{GraphicsDevice, Rectangle};

/// An array of 2D textures of one size and format, which a shader reads as a `sampler2DArray`. It needs
/// [`Capability::TextureArrays`](crate::Capability::TextureArrays).
#[derive(Clone, Debug)]
pub struct TextureArray(pub(crate) Rc<Storage>);

texture_basics!(TextureArray);

impl TextureArray {
    /// Creates a zero-filled texture array.
    ///
    /// # Errors
    ///
    /// As for [`Texture2D::empty`](crate::Texture2D::empty), with all layers counted towards the size limit, and
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) unless there are 1 to 2048 layers.
    pub fn empty(
        device: &mut GraphicsDevice,
        width: u32,
        height: u32,
        layers: u32,
        options: TextureOptions,
    ) -> Result<Self> {
        let extent = [width, height, layers];
        let descriptor = Storage::describe(device, TextureType::Texture2DArray, extent, options)?;
        Storage::new(device, descriptor, options.format).map(Self)
    }

    /// The width and height of a layer, in texels.
    pub fn size(&self) -> UVec2 {
        UVec2::from_slice(&self.0.descriptor.extent)
    }

    /// The number of layers.
    pub fn layer_count(&self) -> u32 {
        self.0.descriptor.array_layers
    }

    /// Replaces mip level 0 of one layer.
    ///
    /// # Errors
    ///
    /// As for [`Texture2D::set_region`](crate::Texture2D::set_region).
    pub fn set_data<T: Pod>(
        &self,
        device: &mut GraphicsDevice,
        layer: u32,
        data: &[T],
    ) -> Result<()> {
        self.set_region(device, layer, 0, None, data)
    }

    /// Replaces a rectangle of one mip level of one layer, or the whole level with `None`.
    ///
    /// # Errors
    ///
    /// As for [`Texture2D::set_region`](crate::Texture2D::set_region).
    pub fn set_region<T: Pod>(
        &self,
        device: &mut GraphicsDevice,
        layer: u32,
        level: u32,
        rectangle: impl Into<Option<Rectangle>>,
        data: &[T],
    ) -> Result<()> {
        self.0.write(device, &self.0.layer_region(layer, level, rectangle.into())?, data)
    }

    /// Reads back mip level 0 of one layer.
    ///
    /// # Errors
    ///
    /// As for [`Texture2D::region`](crate::Texture2D::region).
    pub fn data<T: Pod>(&self, device: &mut GraphicsDevice, layer: u32) -> Result<Vec<T>> {
        self.region(device, layer, 0, None)
    }

    /// Reads back a rectangle of one mip level of one layer, or the whole level with `None`.
    ///
    /// # Errors
    ///
    /// As for [`Texture2D::region`](crate::Texture2D::region).
    pub fn region<T: Pod>(
        &self,
        device: &mut GraphicsDevice,
        layer: u32,
        level: u32,
        rectangle: impl Into<Option<Rectangle>>,
    ) -> Result<Vec<T>> {
        self.0.read(device, &self.0.layer_region(layer, level, rectangle.into())?)
    }
}
