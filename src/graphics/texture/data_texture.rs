//! An array of `vec4`s in a float texture, which a shader reads with `texelFetch`. It is internal, so it needs no
//! capability.

use glam::Vec4;

use super::{Storage, SurfaceFormat, Texture2D};
use crate::descriptor::{TextureDescriptor, TextureType};
use crate::error::{Result, ensure};
use crate::graphics::{GraphicsDevice, Rectangle};

#[derive(Debug, Default)]
pub(crate) struct DataTexture(Option<Texture2D>);

impl DataTexture {
    /// The vectors per row. It must match `cna_Fetch` in `shaders/cna/model.glsl`.
    pub const WIDTH: usize = 4096;
    const MAX_ROWS: usize = 16384;

    /// Overwrites the start of the array, growing it if needed. Earlier draws keep the old data.
    pub fn write(&mut self, device: &mut GraphicsDevice, vectors: &[Vec4]) -> Result<()> {
        let (count, limit) = (vectors.len(), Self::WIDTH * Self::MAX_ROWS);
        ensure!(count <= limit, OutOfRange, "{count} vectors of data exceed the limit of {limit}");
        if count == 0 {
            return Ok(());
        }
        let room = self.0.as_ref().map_or(0, |texture| texture.size().element_product() as usize);
        let texture = match &self.0 {
            Some(texture) if count <= room => texture,
            // Grow geometrically, to avoid frequent reallocation.
            _ => self.0.insert(Self::make(device, count.max(room * 2).min(limit))?),
        };
        let (rows, rest) = vectors.split_at(count - count % Self::WIDTH);
        let (width, height) = (Self::WIDTH as i32, (count / Self::WIDTH) as i32);
        if !rows.is_empty() {
            texture.set_region(device, 0, Rectangle::new(0, 0, width, height), rows)?;
        }
        if !rest.is_empty() {
            texture.set_region(device, 0, Rectangle::new(0, height, rest.len() as i32, 1), rest)?;
        }
        Ok(())
    }

    fn make(device: &mut GraphicsDevice, count: usize) -> Result<Texture2D> {
        let extent = [count.min(Self::WIDTH), count.div_ceil(Self::WIDTH), 1].map(|n| n as u32);
        let format = SurfaceFormat::Vector4;
        let descriptor = TextureDescriptor::new(TextureType::Texture2D, format.native(), extent);
        Storage::new(device, descriptor, format).map(Texture2D)
    }

    /// The texture, or `blank` if nothing has been written yet.
    pub fn or<'a>(&'a self, blank: &'a Texture2D) -> &'a Texture2D {
        self.0.as_ref().unwrap_or(blank)
    }
}
