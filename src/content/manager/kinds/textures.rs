//! Textures and environments as assets.

use super::plain_asset;
use crate::content::image::decode::DDS_SIGNATURE;
use crate::content::image::prepare;
use crate::content::manager::file::Contents;
use crate::content::pipeline::TextureProcessor;
use crate::content::texture::{TextureData, TextureShape};
use crate::content::{Asset, AssetFile, Dependencies};
use crate::error::Result;
use crate::graphics::{GraphicsDevice, Texture2D, Texture3D, TextureArray, TextureCube};
use crate::scene::{Environment, Panorama};

pub(super) const IMAGES: &[&str] =
    &["xnb", "dds", "png", "jpg", "jpeg", "webp", "bmp", "tga", "gif", "ktx2"];

/// Returns the texture's data, and whether to generate its mipmaps.
fn read_texture(file: &mut AssetFile<'_>, shape: TextureShape) -> Result<(TextureData, bool)> {
    let (formats, mut options) = (file.context.formats, file.context.image_options);
    let stored: TextureData = match file.contents()? {
        Contents::Xnb(xnb) => xnb.asset().get()?,
        Contents::Other(bytes) => {
            let item = file.project_item()?.filter(|_| shape == TextureShape::Texture2D);
            let processor =
                item.map(|item| TextureProcessor::of(&item, options)).transpose()?.flatten();
            options = processor.as_ref().map_or(options, |processor| processor.options);
            let processed = processor.map(|processor| processor.process(&bytes));
            let image = match processed {
                // A DDS file keeps its format and its mipmaps, unless its texels have to change.
                None | Some(Ok((_, false)) | Err(_)) if bytes.starts_with(DDS_SIGNATURE) => None,
                Some(processed) => Some(processed?.0),
                None => Some(prepare(&bytes, options, formats.compressed)?),
            };
            if let Some(image) = image {
                let mipmaps = image.wants_mipmaps;
                return Ok((TextureData::from(image).of_shape(shape)?, mipmaps));
            }
            TextureData::from_bytes(&bytes)?
        }
    };
    Ok(match shape {
        TextureShape::Texture2D => {
            (stored.of_shape(shape)?.converted_as_image(options, formats)?, options.mipmaps)
        }
        _ => (stored.of_shape(shape)?.converted_for(formats)?, false),
    })
}

macro_rules! texture_asset {
    ($($type:ident, $shape:ident, $extensions:expr;)+) => {$(
        impl Asset for $type {
            const EXTENSIONS: &[&str] = $extensions;
            type Data = (TextureData, bool);

            fn read(file: &mut AssetFile<'_>) -> anyhow::Result<Self::Data> {
                Ok(read_texture(file, TextureShape::$shape)?)
            }

            fn upload(
                (texture, mipmaps): Self::Data,
                device: &mut GraphicsDevice,
                _: &mut Dependencies<'_>,
            ) -> anyhow::Result<Self> {
                Ok(Self(texture.upload(device, mipmaps)?))
            }

            fn replace(
                &self,
                (texture, mipmaps): &Self::Data,
                device: &mut GraphicsDevice,
                _: &mut Dependencies<'_>,
            ) -> anyhow::Result<bool> {
                Ok(texture.replace(device, *mipmaps, &self.0)?)
            }
        }
    )+};
}

texture_asset! {
    Texture2D, Texture2D, IMAGES;
    TextureCube, Cube, &["xnb", "dds"];
    Texture3D, Volume, &["xnb", "dds"];
    TextureArray, Array, &["xnb", "dds"];
}

plain_asset! {
    [] Panorama, &["hdr"], |file| Self::from_bytes(&file.bytes()?);
}

impl Asset for Environment {
    const EXTENSIONS: &[&str] = Panorama::EXTENSIONS;
    type Data = Panorama;

    fn read(file: &mut AssetFile<'_>) -> anyhow::Result<Panorama> {
        Panorama::read(file)
    }

    fn upload(
        data: Panorama,
        device: &mut GraphicsDevice,
        _: &mut Dependencies<'_>,
    ) -> anyhow::Result<Self> {
        Ok(Self::new(device, &data)?)
    }
}
