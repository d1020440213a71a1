//! How each kind of asset is read, and then put on the device.

use std::collections::HashMap;

use super::Content;
use super::job::Request;
use super::source::{Contents, Source};
use crate::content::bmfont::BmFont;
use crate::content::image::decode::{DDS_SIGNATURE, Encoded};
use crate::content::image::prepare;
use crate::content::texture::{TextureData, TextureShape};
use crate::content::xna_model::{Textures, XnaModel};
use crate::content::xnb::effect::EffectKind;
use crate::content::xnb::font::FontData;
use crate::content::xnb::model::LinkedModel;
use crate::content::xnb::{Xnb, XnbReference, XnbValue};
use crate::error::{Error, Result};
use crate::file;
use crate::graphics::{Color, GraphicsDevice, Texture2D, Texture3D, TextureArray, TextureCube};
use crate::model::handle::Model;
use crate::model::{ImageData, ModelData};
use crate::scene::{Environment, Panorama};
use crate::text::Typeface;
use crate::text::font::SpriteFont;

/// What [`Content`] can load.
///
/// | Type | Files |
/// |---|---|
/// | `Texture2D` | XNB, DDS, PNG, JPEG, WebP, BMP, TGA, GIF and KTX2 |
/// | `TextureCube`, `Texture3D`, `TextureArray` | XNB and DDS |
/// | `SpriteFont` | XNB and BMFont |
/// | `Typeface` | TTF, OTF and TTC |
/// | [`XnaModel`] | XNB |
/// | `Model`, `ModelData` | glTF, GLB and XNB |
/// | `Environment`, `Panorama` | Radiance HDR |
/// | `SoundEffect`, `Song` | XNB, WAV, Ogg Vorbis, MP3 and FLAC |
/// | [`Xnb`], and any [`XnbValue`] | XNB |
#[allow(private_bounds, reason = "a game's own types are XnbValues")]
pub trait Asset: Load {}

impl<T: Load> Asset for T {}

pub(super) trait Load: Clone + 'static {
    /// Those that a name may leave out, in lower case.
    const EXTENSIONS: &[&str];

    type Data: Send + 'static;

    /// All the work that needs no device.
    fn read(source: &mut Source<'_>) -> Result<Self::Data>;

    /// The assets that `upload` will ask `content` for, which are loaded before it.
    fn needs(_data: &Self::Data) -> Vec<Request> {
        Vec::new()
    }

    fn upload(data: Self::Data, device: &mut GraphicsDevice, content: &mut Content)
    -> Result<Self>;

    /// Puts new data into the asset, so that its clones have it, and returns whether it could.
    fn replace(&self, _data: &Self::Data, _device: &mut GraphicsDevice) -> Result<bool> {
        Ok(false)
    }
}

/// For the assets that have nothing on the device.
macro_rules! plain_asset {
    ($([$($generics:tt)*] $type:ty, $extensions:expr, |$source:ident| $read:expr;)+) => {$(
        impl<$($generics)*> Load for $type {
            const EXTENSIONS: &[&str] = $extensions;
            type Data = Self;

            fn read($source: &mut Source<'_>) -> Result<Self> {
                $read
            }

            fn upload(data: Self, _: &mut GraphicsDevice, _: &mut Content) -> Result<Self> {
                Ok(data)
            }
        }
    )+};
}

const IMAGES: &[&str] = &["xnb", "dds", "png", "jpg", "jpeg", "webp", "bmp", "tga", "gif", "ktx2"];
const MODELS: &[&str] = &["xnb", "gltf", "glb"];

plain_asset! {
    [T: XnbValue] T, &["xnb"], |source| source.xnb()?.asset().get();
    [] Xnb, &["xnb"], |source| source.xnb();
    [] Typeface, &["ttf", "otf", "ttc"], |source| Self::from_bytes(&file::read(&source.path)?);
    [] Panorama, &["hdr"], |source| Self::from_bytes(&file::read(&source.path)?);
    [] ModelData, MODELS, |source| read_model(source);
}

/// With whether its mipmaps are to be made.
fn read_texture(source: &mut Source<'_>, shape: TextureShape) -> Result<(TextureData, bool)> {
    let (formats, options) = (source.library.formats, source.library.image_options);
    let stored: TextureData = match source.open()? {
        Contents::Xnb(file) => file.asset().get()?,
        Contents::Other(bytes) if bytes.starts_with(DDS_SIGNATURE) => {
            TextureData::from_bytes(&bytes)?
        }
        Contents::Other(bytes) => {
            let image = prepare(&bytes, options, formats.compressed)?;
            let mipmaps = image.wants_mipmaps;
            return Ok((TextureData::from(image).of_shape(shape)?, mipmaps));
        }
    };
    Ok(match shape {
        TextureShape::Texture2D => {
            (stored.of_shape(shape)?.fitted_as_image(options, formats)?, options.mipmaps)
        }
        _ => (stored.of_shape(shape)?.fitted(formats)?, false),
    })
}

macro_rules! texture_asset {
    ($($type:ident, $shape:ident, $extensions:expr;)+) => {$(
        impl Load for $type {
            const EXTENSIONS: &[&str] = $extensions;
            type Data = (TextureData, bool);

            fn read(source: &mut Source<'_>) -> Result<Self::Data> {
                read_texture(source, TextureShape::$shape)
            }

            fn upload(data: Self::Data, device: &mut GraphicsDevice, _: &mut Content) -> Result<Self> {
                data.0.upload(device, data.1).map(Self)
            }

            fn replace(&self, data: &Self::Data, device: &mut GraphicsDevice) -> Result<bool> {
                data.0.replace(device, data.1, &self.0)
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

pub(super) enum FontFile {
    Xnb(FontData),
    BmFont(BmFont),
}

impl Load for SpriteFont {
    const EXTENSIONS: &[&str] = &["xnb", "fnt"];
    type Data = FontFile;

    fn read(source: &mut Source<'_>) -> Result<FontFile> {
        match source.open()? {
            Contents::Xnb(file) => {
                let mut font: FontData = file.asset().get()?;
                font.texture = font.texture.upgraded()?.fitted(source.library.formats)?;
                Ok(FontFile::Xnb(font))
            }
            Contents::Other(bytes) => {
                let read_page = |page: &str| file::read(&source.find(page, &[])?.path);
                BmFont::read(&bytes, read_page).map(FontFile::BmFont)
            }
        }
    }

    fn upload(data: FontFile, device: &mut GraphicsDevice, _: &mut Content) -> Result<Self> {
        match data {
            FontFile::Xnb(font) => font.upload(device),
            FontFile::BmFont(font) => font.upload(device),
        }
    }
}

/// A material has straight alpha.
fn read_image(source: &mut Source<'_>) -> Result<ImageData> {
    let (size, texels) = match source.open()? {
        Contents::Xnb(file) => {
            let texture = file.asset().get::<TextureData>()?.of_shape(TextureShape::Texture2D)?;
            (texture.size().truncate(), texture.straight_texels()?)
        }
        Contents::Other(bytes) => {
            let mut image = Encoded::open(&bytes)?.decode_upright()?;
            (image.size, image.levels.swap_remove(0))
        }
    };
    ImageData::new(size.x, size.y, bytemuck::cast_slice::<u8, Color>(&texels))
}

fn read_model(source: &mut Source<'_>) -> Result<ModelData> {
    if !source.is_xnb() {
        return ModelData::from_files(&file::read(&source.path)?, source.files()?);
    }
    let mut images: HashMap<XnbReference, ImageData> = HashMap::new();
    source.xnb()?.to_model_data(|reference| {
        if !images.contains_key(reference) {
            let mut source = source.find(&reference.0, IMAGES)?;
            let image = read_image(&mut source).map_err(|e| e.about(source.name()))?;
            images.insert(reference.clone(), image);
        }
        Ok(images.get(reference).cloned())
    })
}

impl Load for Model {
    const EXTENSIONS: &[&str] = MODELS;
    type Data = ModelData;

    fn read(source: &mut Source<'_>) -> Result<ModelData> {
        read_model(source)
    }

    fn upload(data: ModelData, device: &mut GraphicsDevice, content: &mut Content) -> Result<Self> {
        content.model_textures.upload(device, &data).map_err(Error::in_content)
    }
}

/// A model's own name, from which it finds its textures.
struct Owner<'a>(&'a str, &'a mut Content);

impl Textures for Owner<'_> {
    fn plane(&mut self, device: &mut GraphicsDevice, name: &XnbReference) -> Result<Texture2D> {
        self.1.load(device, &name.name_from(self.0))
    }

    fn cube(&mut self, device: &mut GraphicsDevice, name: &XnbReference) -> Result<TextureCube> {
        self.1.load(device, &name.name_from(self.0))
    }
}

impl Load for XnaModel {
    const EXTENSIONS: &[&str] = &["xnb"];
    type Data = (LinkedModel, String);

    fn read(source: &mut Source<'_>) -> Result<Self::Data> {
        Ok((LinkedModel::new(&source.xnb()?)?, source.name()))
    }

    fn needs((model, owner): &Self::Data) -> Vec<Request> {
        let plane = |name: &XnbReference| Request::new::<Texture2D>(name.name_from(owner));
        let mut needs: Vec<Request> = Vec::new();
        for effect in &model.effects {
            needs.extend(effect.texture.as_ref().map(plane));
            needs.extend(match &effect.kind {
                EffectKind::DualTexture { second } => second.as_ref().map(plane),
                EffectKind::EnvironmentMap { map: Some(name), .. } => {
                    Some(Request::new::<TextureCube>(name.name_from(owner)))
                }
                _ => None,
            });
        }
        needs
    }

    fn upload(
        (model, owner): Self::Data,
        device: &mut GraphicsDevice,
        content: &mut Content,
    ) -> Result<Self> {
        model.upload(device, &mut Owner(&owner, content))
    }
}

impl Load for Environment {
    const EXTENSIONS: &[&str] = Panorama::EXTENSIONS;
    type Data = Panorama;

    fn read(source: &mut Source<'_>) -> Result<Panorama> {
        Panorama::read(source)
    }

    fn upload(data: Panorama, device: &mut GraphicsDevice, _: &mut Content) -> Result<Self> {
        Self::new(device, &data)
    }
}
