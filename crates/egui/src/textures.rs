//! The textures that egui's meshes refer to.

use std::collections::HashMap;

use cna_llgl::anyhow::{Context, Result};
use cna_llgl::{
    GraphicsDevice, Rectangle, SamplerState, Texture2D, TextureAddressMode, TextureFilter,
    TextureOptions,
};
use egui::epaint::ImageDelta;
use egui::{ImageData, TextureId, TextureWrapMode, TexturesDelta};

#[derive(Debug, Default)]
pub(crate) struct Textures {
    known: HashMap<TextureId, (Texture2D, SamplerState)>,
    /// Textures to release once the frame that freed them has been painted or replaced.
    freed: Vec<TextureId>,
    registered: u64,
}

impl Textures {
    pub fn get(&self, id: TextureId) -> Result<&(Texture2D, SamplerState)> {
        self.known
            .get(&id)
            .with_context(|| format!("texture {id:?} is not registered, or has been freed"))
    }

    pub fn register(&mut self, texture: &Texture2D, sampler: SamplerState) -> TextureId {
        self.registered += 1;
        let id = TextureId::User(self.registered);
        self.known.insert(id, (texture.clone(), sampler));
        id
    }

    pub fn unregister(&mut self, id: TextureId) -> bool {
        let is_users = matches!(id, TextureId::User(_))
            && self.known.contains_key(&id)
            && !self.freed.contains(&id);
        self.freed.extend(is_users.then_some(id));
        is_users
    }

    pub fn release_freed(&mut self) {
        self.freed.drain(..).for_each(|id| drop(self.known.remove(&id)));
    }

    /// A failure in one texture does not stop the others from being updated.
    pub fn update(&mut self, device: &mut GraphicsDevice, delta: &mut TexturesDelta) -> Result<()> {
        self.release_freed();
        self.freed.extend(delta.free.drain());
        let mut outcome = Ok(());
        for (id, changes) in delta.set.drain() {
            let set = changes.iter().try_for_each(|change| self.set(device, id, change));
            outcome = outcome.and(set.with_context(|| format!("egui's texture {id:?}")));
        }
        outcome
    }

    fn set(
        &mut self,
        device: &mut GraphicsDevice,
        id: TextureId,
        change: &ImageDelta,
    ) -> Result<()> {
        let ImageData::Color(image) = &change.image;
        let [width, height] =
            image.resolution().map(|side| i32::try_from(side).unwrap_or(i32::MAX));
        let [x, y] = change.pos.unwrap_or_default().map(|at| i32::try_from(at).unwrap_or(i32::MAX));
        let texture = match change.pos {
            Some(_) => self.get(id)?.0.clone(),
            None => {
                // egui allows an empty image, but a texture needs at least one pixel.
                let options =
                    TextureOptions::new().with_mipmaps(change.options.mipmap_mode.is_some());
                Texture2D::empty(device, width.max(1) as u32, height.max(1) as u32, options)?
            }
        };
        if !image.pixels().is_empty() {
            texture.set_region(device, 0, Rectangle::new(x, y, width, height), image.pixels())?;
        }
        if texture.level_count() > 1 {
            texture.generate_mips(device)?;
        }
        self.known.insert(id, (texture, sampler(change.options)));
        Ok(())
    }
}

fn sampler(options: egui::TextureOptions) -> SamplerState {
    use egui::TextureFilter::{Linear, Nearest};
    let filter =
        match (options.minification, options.magnification, options.mipmap_mode.unwrap_or(Nearest))
        {
            (Linear, Linear, Linear) => TextureFilter::Linear,
            (Linear, Linear, Nearest) => TextureFilter::LinearMipPoint,
            (Linear, Nearest, Linear) => TextureFilter::MinLinearMagPointMipLinear,
            (Linear, Nearest, Nearest) => TextureFilter::MinLinearMagPointMipPoint,
            (Nearest, Linear, Linear) => TextureFilter::MinPointMagLinearMipLinear,
            (Nearest, Linear, Nearest) => TextureFilter::MinPointMagLinearMipPoint,
            (Nearest, Nearest, Linear) => TextureFilter::PointMipLinear,
            (Nearest, Nearest, Nearest) => TextureFilter::Point,
        };
    let address = match options.wrap_mode {
        TextureWrapMode::ClampToEdge => TextureAddressMode::Clamp,
        TextureWrapMode::Repeat => TextureAddressMode::Wrap,
        TextureWrapMode::MirroredRepeat => TextureAddressMode::Mirror,
    };
    SamplerState::new(filter, address)
}
