//! The decal texture atlas, which is cached between batches.
//!
//! Each image has a square, power-of-two tile that is aligned to its own size, so its mip levels never mix with
//! another image's. Tiles are allocated along a Z-order curve.

use foldhash::HashMap;
use glam::{UVec2, Vec4, vec4};

use crate::error::{Result, ensure};
use crate::graphics::{
    GraphicsDevice, Rectangle, RenderTarget2D, RenderTargetOptions, Texture2D, Viewport,
};
use crate::scene::cache::SuspendDetector;
use crate::scene::fullscreen::{FullscreenPass, FullscreenShader, as_vector};

const MIN_SIDE: u64 = 256;
const MAX_SIDE: u64 = 8192;
const MAX_IMAGE_SIDE: i32 = 4096;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ImageKind {
    Premultiplied,
    Straight,
    Normals,
}

/// The texture's revision identifies both the texture and its contents.
type ImageKey = (u64, Rectangle, ImageKind);

struct Image {
    texture: Texture2D,
    key: ImageKey,
}

fn tile_side(key: &ImageKey) -> u32 {
    (key.1.size().max_element() as u32).next_power_of_two()
}

fn tile_area(key: &ImageKey) -> u64 {
    u64::from(tile_side(key)).pow(2)
}

#[derive(Default)]
pub(super) struct DecalAtlas {
    /// This batch's images, their indices, and the total area of their tiles.
    images: Vec<Image>,
    numbers: HashMap<ImageKey, u32>,
    area: u64,
    pub target: Option<RenderTarget2D>,
    corners: HashMap<ImageKey, UVec2>,
    /// How much of the Z-order curve is allocated, in texels.
    used: u64,
    /// The images that have a tile but have not been copied into it yet.
    new: Vec<u32>,
    sleep: SuspendDetector,
}

impl DecalAtlas {
    /// Ends a batch.
    pub fn clear(&mut self) {
        self.images.clear();
        self.numbers.clear();
        self.area = 0;
    }

    /// Adds an image if it is new, and returns its index in this batch.
    pub fn add(&mut self, texture: &Texture2D, source: Rectangle, kind: ImageKind) -> Result<u32> {
        let key = (texture.0.revision.get(), source, kind);
        if let Some(&known) = self.numbers.get(&key) {
            return Ok(known);
        }
        let Rectangle { width, height, .. } = source;
        ensure!(
            width.max(height) <= MAX_IMAGE_SIDE,
            OutOfRange,
            "an image of {width}x{height} is over the limit of {MAX_IMAGE_SIDE} texels a side"
        );
        ensure!(
            self.area + tile_area(&key) <= MAX_SIDE * MAX_SIDE,
            OutOfRange,
            "with this {width}x{height} image, the visible decals overflow the atlas of \
             {MAX_SIDE}x{MAX_SIDE}"
        );
        self.area += tile_area(&key);
        self.numbers.insert(key, self.images.len() as u32);
        self.images.push(Image { texture: texture.clone(), key });
        Ok(self.images.len() as u32 - 1)
    }

    /// An image's position and size in the atlas.
    pub fn place_of(&self, image: u32) -> Vec4 {
        let key = &self.images[image as usize].key;
        (self.corners[key].as_vec2(), key.1.size().as_vec2()).into()
    }

    /// Copies the batch's new images into the atlas, which is repacked or enlarged if necessary.
    pub fn update(&mut self, device: &mut GraphicsDevice) -> Result<()> {
        let side = self.target.as_ref().map_or(0, |target| u64::from(target.width()));
        if self.sleep.was_suspended() || !self.place_new(side) || side == 0 {
            // Leave spare room, so that later frames can add images without a repack.
            let wanted = (3 * self.area / 2).isqrt().next_power_of_two().min(MAX_SIDE / 2);
            let needed = (self.area.saturating_sub(1).isqrt() + 1).next_power_of_two();
            let new_side = wanted.max(needed).max(side).max(MIN_SIDE);
            self.corners.clear();
            self.used = 0;
            if new_side != side {
                self.target = None;
                let options = RenderTargetOptions::new().with_mipmaps(true);
                let target =
                    RenderTarget2D::new(device, new_side as u32, new_side as u32, options)?;
                target.prepare_srgb_view(device)?;
                self.target = Some(target);
            }
            self.place_new(new_side);
        }
        let Some(target) = self.target.clone().filter(|_| !self.new.is_empty()) else {
            return Ok(());
        };
        let copied = device.internal_pass(&target, |device| {
            self.new.iter().try_for_each(|&image| self.copy(device, &self.images[image as usize]))
        });
        copied.inspect_err(|_| self.corners.clear())
    }

    /// Allocates tiles for the new images, and returns whether all of them fit.
    fn place_new(&mut self, side: u64) -> bool {
        let Self { images, corners, new, used, .. } = self;
        new.clear();
        new.extend(
            (0..)
                .zip(&*images)
                .filter(|(_, own)| !corners.contains_key(&own.key))
                .map(|pair| pair.0),
        );
        new.sort_unstable_by_key(|&image| {
            (std::cmp::Reverse(tile_side(&images[image as usize].key)), image)
        });
        new.iter().all(|&image| {
            let key = images[image as usize].key;
            let start = used.next_multiple_of(tile_area(&key));
            let every_other =
                |bits: u64| (0..16).map(|bit| (bits >> (2 * bit) & 1) << bit).sum::<u64>();
            corners
                .insert(key, UVec2::new(every_other(start) as u32, every_other(start >> 1) as u32));
            *used = start + tile_area(&key);
            *used <= side * side
        })
    }

    fn copy(&self, device: &mut GraphicsDevice, Image { texture, key }: &Image) -> Result<()> {
        let (corner, side) = (self.corners[key].as_ivec2(), tile_side(key) as i32);
        device.set_viewport(Viewport::new(corner.x, corner.y, side, side))?;
        let is_normals = key.2 == ImageKind::Normals;
        let is_encoded = if is_normals {
            texture.format().lacks_normal_z()
        } else {
            !texture.format().is_float()
        };
        let [a, b, c] = [is_normals, is_encoded, key.2 == ImageKind::Straight].map(f32::from);
        let values = [as_vector(key.1), vec4(side as f32, a, b, c)];
        FullscreenPass::reading(FullscreenShader::DECAL_TILE, texture, &values).draw(device)
    }
}
