//! glTF's textures as images and sampler states.

use std::collections::HashMap;

use glam::UVec2;

use super::container::{BASIS, require};
use super::document::Document;
use super::fields::Fields;
use crate::content::image::{Encoded, TextureAlpha, compressed};
use crate::error::{Error, Result, bail};
use crate::graphics::{Color, MipChain, SamplerState, TextureAddressMode, TextureFilter};
use crate::model::{Decode, ImageData, MaterialMap, identity_of, label};

/// Reads each image's file when a material first refers to it.
pub(super) struct Textures<'a> {
    document: &'a Document<'a>,
    images: HashMap<usize, Result<ImageData>>,
}

impl<'a> Textures<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        Self { document, images: HashMap::new() }
    }

    pub fn map(&mut self, index: usize) -> Result<MaterialMap<ImageData>> {
        let top = self.document.top();
        let texture = top.item("textures", index, "texture")?;
        let sampler =
            texture.index("sampler")?.map(|i| top.item("samplers", i, "sampler")).transpose()?;
        let (sampler, mipmaps) = translate(sampler.unwrap_or(Fields::NONE))
            .map_err(|e| e.about(format_args!("the sampler of texture {index}")))?;
        Ok(MaterialMap { sampler, mipmaps, ..MaterialMap::new(self.image_of(index, texture)?) })
    }

    /// Returns the texture's KTX2 or WebP image if that can be loaded, and otherwise its fallback image.
    fn image_of(&mut self, texture: usize, fields: Fields<'_>) -> Result<ImageData> {
        let mut image = |name: &str| match fields.extension(name).index("source")? {
            Some(source) => require(name).and_then(|()| self.image(source)).map(Some),
            None => Ok(None),
        };
        let preferred = match image(BASIS) {
            Ok(None) => image("EXT_texture_webp"),
            Err(error) => image("EXT_texture_webp")?.ok_or(error).map(Some),
            found => found,
        };
        match (preferred, fields.index("source")?) {
            (Ok(Some(image)), _) => Ok(image),
            (Ok(None), Some(source)) => self.image(source),
            (Err(error), Some(source)) => {
                log::warn!("{error}; texture {texture} uses its fallback image");
                self.image(source)
            }
            (Err(error), None) => Err(error),
            (Ok(None), None) => {
                bail!(Unsupported, "texture {texture} has no image that can be read")
            }
        }
    }

    fn image(&mut self, index: usize) -> Result<ImageData> {
        let document = self.document;
        let image = document.top().item("images", index, "image")?;
        let read = || {
            let file = image.text("uri")?.filter(|uri| !uri.starts_with("data:"));
            let name = file.or(image.text("name")?).map(str::to_owned);
            let subject = label("image", index, &name);
            let about = |error: Error| error.about(&subject);
            let bytes = document.image(image).map_err(about)?;
            let size: UVec2 = Encoded::open(&bytes).map_err(about)?.size();
            document.spend::<Color>(size.element_product() as usize).map_err(about)?;
            Ok(ImageData::of_file(name, size, identity_of(size, &bytes), File { subject, bytes }))
        };
        self.images.entry(index).or_insert_with(read).clone()
    }
}

struct File {
    subject: String,
    bytes: Vec<u8>,
}

impl Decode for File {
    fn colors(&self) -> Result<MipChain> {
        Encoded::open(&self.bytes).and_then(Encoded::decode).map_err(|e| e.about(&self.subject))
    }

    fn compressed(&self) -> Option<Result<MipChain>> {
        Some(compressed(&self.bytes, TextureAlpha::Straight)?.map_err(|e| e.about(&self.subject)))
    }
}

/// Converts a glTF sampler to a sampler state, and says whether it uses mipmaps.
fn translate(sampler: Fields<'_>) -> Result<(SamplerState, bool)> {
    // For each filter: whether it is linear within a mip level, and, if it uses mipmaps, between levels.
    let filters: [(u32, (bool, Option<bool>)); 6] = [
        (9728, (false, None)),
        (9729, (true, None)),
        (9984, (false, Some(false))),
        (9985, (true, Some(false))),
        (9986, (false, Some(true))),
        (9987, (true, Some(true))),
    ];
    let (mag, _) = sampler.choice("magFilter", &filters[..2])?.unwrap_or((true, None));
    let (min, mip) = sampler.choice("minFilter", &filters)?.unwrap_or((true, Some(true)));
    let filter = match (min, mag, mip.unwrap_or(min)) {
        (true, true, true) => TextureFilter::Linear,
        (false, false, false) => TextureFilter::Point,
        (true, true, false) => TextureFilter::LinearMipPoint,
        (false, false, true) => TextureFilter::PointMipLinear,
        (true, false, false) => TextureFilter::MinLinearMagPointMipPoint,
        (false, true, true) => TextureFilter::MinPointMagLinearMipLinear,
        (true, false, true) => TextureFilter::MinLinearMagPointMipLinear,
        (false, true, false) => TextureFilter::MinPointMagLinearMipPoint,
    };
    use TextureAddressMode::{Clamp, Mirror, Wrap};
    let modes: [(u32, TextureAddressMode); 3] = [(33071, Clamp), (33648, Mirror), (10497, Wrap)];
    let address = |key: &str| sampler.choice(key, &modes).map(|mode| mode.unwrap_or(Wrap));
    let state = SamplerState::new(filter, address("wrapS")?).with_address_v(address("wrapT")?);
    Ok((state, mip.is_some()))
}
