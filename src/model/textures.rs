//! Uploads each image once.

use std::collections::HashMap;
use std::rc::{Rc, Weak};

use super::image::ImageData;
use super::material::{AlphaMode, Material, MaterialData, NORMAL_MAPS};
use crate::error::Result;
use crate::graphics::{AlphaUse, GraphicsDevice, Storage, SurfaceFormat, Texture2D};

/// A texture cache that lets models share identical images. Images with the same bytes become one texture, whatever
/// their paths. The cache does not keep a texture alive after the last model that uses it is dropped.
///
/// ```no_run
/// # use cna_llgl::{DeviceOptions, GraphicsDevice, ModelOptions, model::SharedTextures};
/// # let device = &mut GraphicsDevice::hidden(DeviceOptions::new(64, 64))?;
/// let mut textures = SharedTextures::new();
/// let wall = textures.load(device, "kit/wall.gltf", &ModelOptions::new())?;
/// let door = textures.load(device, "kit/door.gltf", &ModelOptions::new())?;
/// # Ok::<(), cna_llgl::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct SharedTextures {
    /// The key is the image's hash, whether it has mipmaps (XNA's samplers cannot turn them off), the alpha use
    /// that the mipmaps were filtered for, and whether it is compressed.
    known: HashMap<(u64, bool, Option<AlphaUse>, bool), Weak<Storage>>,
    /// The number of live textures at the last sweep.
    swept: usize,
}

impl SharedTextures {
    /// An empty cache.
    pub fn new() -> Self {
        Self::default()
    }

    /// Removes dead entries, but only once the table has doubled, so that loading many models takes linear time.
    pub(super) fn forget_dropped(&mut self) {
        if self.known.len() > 2 * self.swept {
            self.known.retain(|_, texture| texture.strong_count() > 0);
            self.known.shrink_to_fit();
            self.swept = self.known.len();
        }
    }

    pub(super) fn material(
        &mut self,
        device: &mut GraphicsDevice,
        material: &MaterialData,
    ) -> Result<Material> {
        material.check()?;
        material.convert(|position, map| {
            map.sampler.check(device)?;
            let alpha = alpha_use(material).filter(|_| position == 0 && map.mipmaps);
            // DXT's block artefacts would be visible in a normal map.
            self.texture(device, &map.texture, map.mipmaps, alpha, !NORMAL_MAPS.contains(&position))
        })
    }

    fn texture(
        &mut self,
        device: &mut GraphicsDevice,
        image: &ImageData,
        mipmaps: bool,
        alpha: Option<AlphaUse>,
        may_compress: bool,
    ) -> Result<Texture2D> {
        let known = [false, may_compress].into_iter().find_map(|compressed| {
            let storage =
                self.known.get(&(image.identity(), mipmaps, alpha, compressed))?.upgrade()?;
            storage.usable_id(device, "shared").is_ok().then_some(storage)
        });
        if let Some(storage) = known {
            return Ok(Texture2D(storage));
        }
        let texture = image.upload(device, mipmaps, alpha, may_compress)?;
        let key = (image.identity(), mipmaps, alpha, texture.format() != SurfaceFormat::Color);
        self.known.insert(key, Rc::downgrade(&texture.0));
        Ok(texture)
    }
}

/// What a material does with the alpha of its base colour map.
fn alpha_use(material: &MaterialData) -> Option<AlphaUse> {
    match material.alpha_mode {
        AlphaMode::Opaque => None,
        AlphaMode::Blend | AlphaMode::Additive => Some(AlphaUse::Blend),
        AlphaMode::Mask => {
            let cutoff = material.alpha_cutoff / material.base_color.w;
            Some(AlphaUse::CutOut((cutoff * 255.0).ceil() as u8))
        }
    }
}
