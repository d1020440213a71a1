//! Models as assets.

use std::collections::HashMap;

use super::compiled_effects::{load_material, request_material};
use super::plain_asset;
use super::textures::IMAGES;
use crate::content::image::decode::Encoded;
use crate::content::manager::file::Contents;
use crate::content::texture::{TextureData, TextureShape};
use crate::content::xna_model::XnaModel;
use crate::content::xna_upload::Textures;
use crate::content::xnb::effect::EffectKind;
use crate::content::xnb::model::LinkedModel;
use crate::content::xnb::{XnbObject, XnbReference};
use crate::content::{Asset, AssetFile, Content, Dependencies};
use crate::effects::CompiledEffect;
use crate::error::{Error, Result};
use crate::graphics::{Color, GraphicsDevice, Texture2D, TextureCube};
use crate::model::handle::Model;
use crate::model::{ImageData, ModelData};

const MODELS: &[&str] = &["xnb", "gltf", "glb"];

plain_asset! {
    [] ModelData, MODELS, |file| read_model(file);
    [] ImageData, IMAGES, |file| read_image(file);
}

impl ImageData {
    /// Decodes a PNG, JPEG, WebP, BMP, TGA, GIF or DDS image to straight-alpha RGBA, without a device.
    ///
    /// KTX2 also loads with the feature `ktx2`.
    ///
    /// Needs the feature `content`.
    ///
    /// # Errors
    ///
    /// As for [`Texture2D::from_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let image = Encoded::open(bytes)?.decode_upright()?;
        Self::new(image.size.x, image.size.y, bytemuck::cast_slice::<u8, Color>(&image.levels[0]))
    }
}

/// Reads an image with straight alpha, as materials use.
fn read_image(file: &mut AssetFile<'_>) -> Result<ImageData> {
    let stored: TextureData = match file.contents()? {
        Contents::Xnb(xnb) => xnb.asset().get()?,
        Contents::Other(bytes) => return ImageData::from_bytes(&bytes),
    };
    let texture = stored.of_shape(TextureShape::Texture2D)?;
    let (size, texels) = (texture.size(), texture.straight_texels()?);
    ImageData::new(size.x, size.y, bytemuck::cast_slice::<u8, Color>(&texels))
}

fn read_model(file: &mut AssetFile<'_>) -> Result<ModelData> {
    if !file.has_extension("xnb") {
        return ModelData::from_files(&file.bytes()?, file.files()?);
    }
    let mut images: HashMap<XnbReference, ImageData> = HashMap::new();
    file.xnb()?.to_model_data(|reference| {
        if !images.contains_key(reference) {
            let mut file = file.find(&reference.0, IMAGES)?;
            let image = read_image(&mut file).map_err(|e| e.about(file.name()))?;
            images.insert(reference.clone(), image);
        }
        Ok(images.get(reference).cloned())
    })
}

impl Asset for Model {
    const EXTENSIONS: &[&str] = MODELS;
    type Data = ModelData;

    fn read(file: &mut AssetFile<'_>) -> anyhow::Result<ModelData> {
        ModelData::read(file)
    }

    fn upload(
        data: ModelData,
        device: &mut GraphicsDevice,
        loaded: &mut Dependencies<'_>,
    ) -> anyhow::Result<Self> {
        Ok(loaded.0.model_textures.upload(device, &data).map_err(Error::in_content)?)
    }
}

/// A model's asset name, which its texture names are relative to.
struct Owner<'a>(&'a str, &'a mut Content);

impl Textures for Owner<'_> {
    fn compiled(
        &mut self,
        device: &mut GraphicsDevice,
        name: &str,
        values: &HashMap<String, XnbObject>,
    ) -> Result<CompiledEffect> {
        load_material(self.1, device, self.0, name, values)
    }

    fn texture_2d(
        &mut self,
        device: &mut GraphicsDevice,
        name: &XnbReference,
    ) -> Result<Texture2D> {
        self.1.load(device, &name.name_from(self.0))
    }

    fn cube(&mut self, device: &mut GraphicsDevice, name: &XnbReference) -> Result<TextureCube> {
        self.1.load(device, &name.name_from(self.0))
    }
}

/// An XNA model that has been read but not uploaded, and its asset name.
#[expect(missing_debug_implementations, reason = "no game can name it")]
pub struct ReadModel(LinkedModel, String);

impl Asset for XnaModel {
    const EXTENSIONS: &[&str] = &["xnb"];
    type Data = ReadModel;

    fn read(file: &mut AssetFile<'_>) -> anyhow::Result<ReadModel> {
        let model = LinkedModel::new(&file.xnb()?)?;
        for effect in &model.effects {
            let second = match &effect.kind {
                EffectKind::DualTexture { second } => second.as_ref(),
                _ => None,
            };
            for name in effect.texture.iter().chain(second) {
                file.request::<Texture2D>(&name.0);
            }
            if let EffectKind::EnvironmentMap { map: Some(name), .. } = &effect.kind {
                file.request::<TextureCube>(&name.0);
            }
            if let EffectKind::Compiled { name, parameters } = &effect.kind {
                request_material(file, name, parameters);
            }
        }
        Ok(ReadModel(model, file.name()))
    }

    fn upload(
        ReadModel(model, owner): ReadModel,
        device: &mut GraphicsDevice,
        loaded: &mut Dependencies<'_>,
    ) -> anyhow::Result<Self> {
        Ok(model.upload(device, &mut Owner(&owner, loaded.0))?)
    }
}
