//! glTF's textures as images and sampler states.

use std::collections::HashMap;

use glam::UVec2;
use gltf::json::Index;
use gltf::json::texture::{MagFilter, MinFilter, Sampler, WrappingMode};

use super::container::{BASIS, require};
use super::document::{Document, item, known};
use crate::content::image::{Encoded, compressed};
use crate::error::{Error, Result, bail};
use crate::graphics::{Color, Levels, SamplerState, TextureAddressMode, TextureFilter};
use crate::model::{Decode, ImageData, MaterialMap, identity_of, label};

/// Reads each image's file when a material first names it.
pub(super) struct Textures<'a> {
    document: &'a Document<'a>,
    images: HashMap<usize, Result<ImageData>>,
}

impl<'a> Textures<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        Self { document, images: HashMap::new() }
    }

    pub fn map(&mut self, index: u32) -> Result<MaterialMap<ImageData>> {
        let root = &self.document.root;
        let texture = item(&root.textures, Index::new(index), "texture")?;
        let sampler = texture.sampler.map(|i| item(&root.samplers, i, "sampler")).transpose()?;
        let (sampler, mipmaps) = translate(sampler.unwrap_or(&Sampler::default()))
            .map_err(|e| e.about(format_args!("the sampler of texture {index}")))?;
        Ok(MaterialMap { sampler, mipmaps, ..MaterialMap::new(self.image_of(index)?) })
    }

    /// An extension's image is taken if it can be, and otherwise the plain one.
    fn image_of(&mut self, texture: u32) -> Result<ImageData> {
        let fields = self.document.fields("textures", texture as usize);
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
                log::warn!("{error}; texture {texture} takes its plain image");
                self.image(source)
            }
            (Err(error), None) => Err(error),
            (Ok(None), None) => {
                bail!(Unsupported, "texture {texture} has no image that can be read")
            }
        }
    }

    fn image(&mut self, index: u32) -> Result<ImageData> {
        let document = self.document;
        let image = item(&document.root.images, Index::new(index), "image")?;
        let read = || {
            let file = image.uri.clone().filter(|uri| !uri.starts_with("data:"));
            let name = file.or_else(|| image.name.clone());
            let subject = label("image", index as usize, &name);
            let about = |error: Error| error.about(&subject);
            let bytes = document.image(image).map_err(about)?;
            let size: UVec2 = Encoded::open(&bytes).map_err(about)?.size();
            document.spend::<Color>(size.element_product() as usize).map_err(about)?;
            Ok(ImageData::of_file(name, size, identity_of(size, &bytes), File { subject, bytes }))
        };
        self.images.entry(index as usize).or_insert_with(read).clone()
    }
}

struct File {
    subject: String,
    bytes: Vec<u8>,
}

impl Decode for File {
    fn colors(&self) -> Result<Levels> {
        Encoded::open(&self.bytes).and_then(Encoded::decode).map_err(|e| e.about(&self.subject))
    }

    fn compressed(&self) -> Option<Result<Levels>> {
        Some(compressed(&self.bytes, true)?.map_err(|e| e.about(&self.subject)))
    }
}

/// The state, and whether it uses mipmaps.
fn translate(sampler: &Sampler) -> Result<(SamplerState, bool)> {
    use MinFilter::{
        LinearMipmapLinear, LinearMipmapNearest, NearestMipmapLinear, NearestMipmapNearest,
    };
    let mag =
        sampler.mag_filter.as_ref().map_or(Ok(MagFilter::Linear), |f| known(f, "magFilter"))?;
    let min =
        sampler.min_filter.as_ref().map_or(Ok(LinearMipmapLinear), |f| known(f, "minFilter"))?;
    let filter = match (min, mag) {
        (MinFilter::Linear | LinearMipmapLinear, MagFilter::Linear) => TextureFilter::Linear,
        (MinFilter::Nearest | NearestMipmapNearest, MagFilter::Nearest) => TextureFilter::Point,
        (LinearMipmapNearest, MagFilter::Linear) => TextureFilter::LinearMipPoint,
        (NearestMipmapLinear, MagFilter::Nearest) => TextureFilter::PointMipLinear,
        (LinearMipmapNearest, MagFilter::Nearest) => TextureFilter::MinLinearMagPointMipPoint,
        (NearestMipmapLinear, MagFilter::Linear) => TextureFilter::MinPointMagLinearMipLinear,
        (_, MagFilter::Nearest) => TextureFilter::MinLinearMagPointMipLinear,
        (_, MagFilter::Linear) => TextureFilter::MinPointMagLinearMipPoint,
    };
    let address = |mode| match mode {
        WrappingMode::ClampToEdge => TextureAddressMode::Clamp,
        WrappingMode::MirroredRepeat => TextureAddressMode::Mirror,
        WrappingMode::Repeat => TextureAddressMode::Wrap,
    };
    let state = SamplerState::new(filter, address(known(&sampler.wrap_s, "wrapS")?))
        .with_address_v(address(known(&sampler.wrap_t, "wrapT")?));
    Ok((state, !matches!(min, MinFilter::Nearest | MinFilter::Linear)))
}
