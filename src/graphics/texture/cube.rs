//! Cube textures.

use std::rc::Rc;

use bytemuck::Pod;
use glam::{Mat3, Mat4, Vec3};

use super::storage::{Storage, TextureOptions, texture_basics};
use crate::descriptor::TextureType;
use crate::error::Result;
use crate::graphics::{GraphicsDevice, Rectangle};

/// One face of a cube map, named by the axis that points at it.
///
/// Faces are oriented as in XNA and Direct3D. Seen from inside a left-handed world, the four
/// sides have +Y up, `PositiveY` has −Z up and `NegativeY` has +Z up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CubeMapFace {
    /// +X; columns run towards −Z.
    PositiveX,
    /// −X; columns run towards +Z.
    NegativeX,
    /// +Y; columns run towards +X.
    PositiveY,
    /// −Y; columns run towards +X.
    NegativeY,
    /// +Z; columns run towards +X.
    PositiveZ,
    /// −Z; columns run towards −X.
    NegativeZ,
}

impl CubeMapFace {
    /// All six, in XNA's order.
    pub const ALL: [Self; 6] = [
        Self::PositiveX,
        Self::NegativeX,
        Self::PositiveY,
        Self::NegativeY,
        Self::PositiveZ,
        Self::NegativeZ,
    ];

    /// The view matrix for rendering this face of a cube map centred on `eye`, with a square right-handed
    /// projection of 90°. It mirrors the scene, so draw with
    /// [`RasterizerState::CULL_CLOCKWISE`](crate::RasterizerState::CULL_CLOCKWISE).
    pub fn view(self, eye: Vec3) -> Mat4 {
        let (forward, up) = match self {
            Self::PositiveX => (Vec3::X, Vec3::Y),
            Self::NegativeX => (Vec3::NEG_X, Vec3::Y),
            Self::PositiveY => (Vec3::Y, Vec3::NEG_Z),
            Self::NegativeY => (Vec3::NEG_Y, Vec3::Z),
            Self::PositiveZ => (Vec3::Z, Vec3::Y),
            Self::NegativeZ => (Vec3::NEG_Z, Vec3::Y),
        };
        let rotation = Mat3::from_cols(up.cross(forward), up, -forward).transpose();
        Mat4::from_mat3(rotation) * Mat4::from_translation(-eye)
    }
}

/// A cube map: six square faces. Sampling it needs [`Capability::CubeSampling`](crate::Capability::CubeSampling).
#[derive(Clone, Debug)]
pub struct TextureCube(pub(crate) Rc<Storage>);

texture_basics!(TextureCube);

impl TextureCube {
    /// Creates a zero-filled cube map with faces of `size` × `size` texels.
    ///
    /// # Errors
    ///
    /// As for [`Texture2D::empty`](crate::Texture2D::empty).
    pub fn empty(device: &mut GraphicsDevice, size: u32, options: TextureOptions) -> Result<Self> {
        let descriptor =
            Storage::describe(device, TextureType::TextureCube, [size, size, 1], options)?;
        Storage::new(device, descriptor, options.format).map(Self)
    }

    /// The width and height of a face, in texels.
    pub fn size(&self) -> u32 {
        self.0.descriptor.extent[0]
    }

    /// Replaces mip level 0 of one face.
    ///
    /// # Errors
    ///
    /// As for [`Texture2D::set_region`](crate::Texture2D::set_region).
    pub fn set_data<T: Pod>(
        &self,
        device: &mut GraphicsDevice,
        face: CubeMapFace,
        data: &[T],
    ) -> Result<()> {
        self.set_region(device, face, 0, None, data)
    }

    /// Replaces a rectangle of one mip level of one face, or the whole level with `None`.
    ///
    /// # Errors
    ///
    /// As for [`Texture2D::set_region`](crate::Texture2D::set_region).
    pub fn set_region<T: Pod>(
        &self,
        device: &mut GraphicsDevice,
        face: CubeMapFace,
        level: u32,
        rectangle: impl Into<Option<Rectangle>>,
        data: &[T],
    ) -> Result<()> {
        self.0.write(device, &self.0.layer_region(face as u32, level, rectangle.into())?, data)
    }

    /// Reads back mip level 0 of one face.
    ///
    /// # Errors
    ///
    /// As for [`Texture2D::region`](crate::Texture2D::region).
    pub fn data<T: Pod>(&self, device: &mut GraphicsDevice, face: CubeMapFace) -> Result<Vec<T>> {
        self.region(device, face, 0, None)
    }

    /// Reads back a rectangle of one mip level of one face, or the whole level with `None`.
    ///
    /// # Errors
    ///
    /// As for [`Texture2D::region`](crate::Texture2D::region).
    pub fn region<T: Pod>(
        &self,
        device: &mut GraphicsDevice,
        face: CubeMapFace,
        level: u32,
        rectangle: impl Into<Option<Rectangle>>,
    ) -> Result<Vec<T>> {
        self.0.read(device, &self.0.layer_region(face as u32, level, rectangle.into())?)
    }
}
