//! Volume textures.

use std::rc::Rc;

use bytemuck::Pod;
use glam::UVec3;

use super::storage::{Storage, TextureOptions, texture_basics};
use crate::descriptor::{TextureRegion, TextureType};
use crate::error::Result;
use crate::graphics::GraphicsDevice;

/// A 3D (volume) texture. Its data is ordered by slice from the front, and then by row from the top. Sampling it
/// needs [`Capability::VolumeSampling`](crate::Capability::VolumeSampling).
#[derive(Clone, Debug)]
pub struct Texture3D(pub(crate) Rc<Storage>);

texture_basics!(Texture3D);

impl Texture3D {
    /// Creates a zero-filled volume texture.
    ///
    /// # Errors
    ///
    /// As for [`Texture2D::empty`](crate::Texture2D::empty), with the device's own limit per side, which is at
    /// least 2048. Block-compressed formats are not supported.
    pub fn empty(
        device: &mut GraphicsDevice,
        width: u32,
        height: u32,
        depth: u32,
        options: TextureOptions,
    ) -> Result<Self> {
        let extent = [width, height, depth];
        let descriptor = Storage::describe(device, TextureType::Texture3D, extent, options)?;
        Storage::new(device, descriptor, options.format).map(Self)
    }

    /// The width, height and depth in texels.
    pub fn size(&self) -> UVec3 {
        self.0.descriptor.extent.into()
    }

    /// Replaces mip level 0.
    ///
    /// # Errors
    ///
    /// As for [`Texture2D::set_region`](crate::Texture2D::set_region).
    pub fn set_data<T: Pod>(&self, device: &mut GraphicsDevice, data: &[T]) -> Result<()> {
        self.set_region(device, 0, UVec3::ZERO, self.size(), data)
    }

    /// Replaces a box of one mip level, given by its minimum corner and its size.
    ///
    /// # Errors
    ///
    /// As for [`Texture2D::set_region`](crate::Texture2D::set_region).
    pub fn set_region<T: Pod>(
        &self,
        device: &mut GraphicsDevice,
        level: u32,
        corner: UVec3,
        size: UVec3,
        data: &[T],
    ) -> Result<()> {
        self.0.write(device, &region(level, corner, size), data)
    }

    /// Reads back mip level 0.
    ///
    /// # Errors
    ///
    /// As for [`Texture2D::region`](crate::Texture2D::region).
    pub fn data<T: Pod>(&self, device: &mut GraphicsDevice) -> Result<Vec<T>> {
        self.region(device, 0, UVec3::ZERO, self.size())
    }

    /// Reads back a box of one mip level, given by its minimum corner and its size.
    ///
    /// # Errors
    ///
    /// As for [`Texture2D::region`](crate::Texture2D::region).
    pub fn region<T: Pod>(
        &self,
        device: &mut GraphicsDevice,
        level: u32,
        corner: UVec3,
        size: UVec3,
    ) -> Result<Vec<T>> {
        self.0.read(device, &region(level, corner, size))
    }
}

fn region(mip_level: u32, corner: UVec3, size: UVec3) -> TextureRegion {
    TextureRegion { mip_level, array_layer: 0, offset: corner.into(), extent: size.into() }
}
