//! glTF's textures as device textures and sampler states.

use std::collections::HashMap;

use gltf::json::texture::{MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::{self, Index};

use super::document::{Document, item, known, label};
use crate::content::image::{Encoded, ImageOptions, TextureAlpha, upload};
use crate::error::{Result, ensure};
use crate::graphics::{
    Color, GraphicsDevice, SamplerState, Texture2D, TextureAddressMode, TextureFilter,
};

/// Loads each image when a material first needs it.
#[derive(Default)]
pub(super) struct Textures {
    /// By image and by whether it has mipmaps, since XNA's samplers cannot turn them off.
    loaded: HashMap<(usize, bool), Texture2D>,
}

impl Textures {
    pub fn get(
        &mut self,
        device: &mut GraphicsDevice,
        document: &Document<'_>,
        index: Index<json::Texture>,
    ) -> Result<(Texture2D, SamplerState)> {
        let root = &document.root;
        let texture = item(&root.textures, index, "texture")?;
        let sampler = texture.sampler.map(|i| item(&root.samplers, i, "sampler")).transpose()?;
        let (state, mipmaps) = translate(sampler.unwrap_or(&Sampler::default()))
            .map_err(|e| e.about(format_args!("the sampler of texture {index}")))?;

        // This is how the parser marks a source that is left out.
        let source = texture.source.value();
        ensure!(
            source != u32::MAX as usize,
            Unsupported,
            "texture {index} has no PNG or JPEG image"
        );
        let image = item(&root.images, texture.source, "image")?;
        if let Some(texture) = self.loaded.get(&(source, mipmaps)) {
            return Ok((texture.clone(), state));
        }
        let texture = load(device, document, image, mipmaps).map_err(|e| {
            let file = image.uri.clone().filter(|uri| !uri.starts_with("data:"));
            e.about(label("image", source, &file.or_else(|| image.name.clone())))
        })?;
        self.loaded.insert((source, mipmaps), texture.clone());
        Ok((texture, state))
    }
}

fn load(
    device: &mut GraphicsDevice,
    document: &Document<'_>,
    image: &json::Image,
    mipmaps: bool,
) -> Result<Texture2D> {
    let bytes = document.image(image)?;
    let encoded = Encoded::open(&bytes)?;
    document.spend::<Color>(encoded.pixel_count())?;
    let options = ImageOptions::new().with_alpha(TextureAlpha::Straight).with_mipmaps(mipmaps);
    upload(device, encoded.decode()?, options)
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
