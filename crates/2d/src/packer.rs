//! Packs images into a few textures.
//!
//! Every frame and tile is repacked here, whatever sheet it came from, and has its border extruded. A filter that
//! samples past an edge then reads the edge texel, as it would from a separate clamped texture.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use cna_llgl::anyhow::{Result, ensure};
use cna_llgl::glam::{IVec2, ivec2};
use cna_llgl::{GraphicsDevice, Rectangle, Texture2D, bytemuck};

use crate::bitmap::{Bitmap, MAX_SIDE};

/// The extrusion in texels. Linear filtering needs one. Multisampling needs the second, because it shades a pixel at
/// its centre even if that is outside the sprite.
const BORDER: i32 = 2;
const PAGE_SIDE: i32 = 4096;
/// 1 GiB of RGBA.
const MAX_TEXELS: u64 = 1 << 28;

#[derive(Default)]
pub(crate) struct Packer {
    bitmaps: Vec<Bitmap>,
    by_hash: HashMap<u64, usize>,
    hasher: RandomState,
    texels: u64,
}

/// Where an image has been packed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Region {
    pub page: usize,
    pub source: Rectangle,
}

#[derive(Debug)]
pub(crate) struct Packed {
    /// With premultiplied alpha.
    pages: Vec<Bitmap>,
    /// Indexed by the values that [`Packer::add`] returned.
    pub regions: Vec<Region>,
}

impl Packer {
    /// Adds an image and returns its index.
    pub fn add(&mut self, bitmap: Bitmap) -> Result<usize> {
        self.count_pixels(bitmap.size + 2 * border_of(&bitmap))?;
        self.bitmaps.push(bitmap);
        Ok(self.bitmaps.len() - 1)
    }

    /// As [`add`](Self::add), but identical images share one index.
    pub fn add_shared(&mut self, bitmap: Bitmap) -> Result<usize> {
        let hash = self.hasher.hash_one(bytemuck::cast_slice::<_, u8>(&bitmap.pixels));
        if let Some(&known) = self.by_hash.get(&hash)
            && self.bitmaps[known] == bitmap
        {
            // Duplicates count too, which bounds a file's loading time.
            self.count_pixels(bitmap.size / 2)?;
            return Ok(known);
        }
        self.by_hash.insert(hash, self.bitmaps.len());
        self.add(bitmap)
    }

    fn count_pixels(&mut self, size: IVec2) -> Result<()> {
        self.texels += size.x as u64 * size.y as u64;
        ensure!(self.texels <= MAX_TEXELS, "the images are over the limit of {MAX_TEXELS} pixels");
        Ok(())
    }

    /// Shelf packing, from the tallest image to the shortest.
    pub fn pack(self) -> Packed {
        let mut order: Vec<usize> = (0..self.bitmaps.len()).collect();
        order.sort_by_key(|&number| Reverse(self.bitmaps[number].size.y));
        let widths = self.bitmaps.iter().map(|bitmap| bitmap.size.x + 2 * BORDER);
        let widest = widths.filter(|&width| width <= PAGE_SIDE).max().unwrap_or(0);
        let width = (self.texels.isqrt() as i32 * 9 / 8).clamp(widest, PAGE_SIDE);

        let mut regions = vec![Region::default(); order.len()];
        let mut sizes: Vec<IVec2> = Vec::new();
        let (mut open_page, mut cursor) = (None::<usize>, IVec2::ZERO);
        for number in order {
            let bitmap = &self.bitmaps[number];
            let border = border_of(bitmap);
            let size = bitmap.size + 2 * border;
            let (page, corner) = if size.max_element() > PAGE_SIDE {
                (sizes.len(), IVec2::ZERO)
            } else {
                if let Some(page) = open_page.filter(|_| cursor.x + size.x > width) {
                    cursor = ivec2(0, sizes[page].y);
                }
                if cursor.y + size.y > PAGE_SIDE {
                    (open_page, cursor) = (None, IVec2::ZERO);
                }
                cursor.x += size.x;
                (*open_page.get_or_insert(sizes.len()), cursor - size.with_y(0))
            };
            sizes.resize(sizes.len().max(page + 1), IVec2::ZERO);
            sizes[page] = sizes[page].max(corner + size);
            regions[number] = Region { page, source: bitmap.bounds().offset(corner + border) };
        }

        let mut pages: Vec<Bitmap> = sizes.into_iter().map(Bitmap::transparent).collect();
        for (bitmap, region) in self.bitmaps.into_iter().zip(&regions) {
            extrude(bitmap, &mut pages[region.page], region.source.position());
        }
        Packed { pages, regions }
    }
}

/// An image of the maximum texture size gets no border, and relies on the sampler's clamping.
fn border_of(bitmap: &Bitmap) -> IVec2 {
    ((MAX_SIDE - bitmap.size) / 2).min(IVec2::splat(BORDER))
}

fn extrude(mut bitmap: Bitmap, page: &mut Bitmap, corner: IVec2) {
    for pixel in bitmap.pixels.iter_mut().filter(|pixel| pixel.a < u8::MAX) {
        *pixel = pixel.premultiplied();
    }
    let (border, size) = (border_of(&bitmap), bitmap.size);
    let (side, width) = (border.x as usize, size.x as usize);
    for y in -border.y..size.y + border.y {
        let from = bitmap.row(y.clamp(0, size.y - 1));
        let to = &mut page.row_mut(corner.y + y)[corner.x as usize - side..][..width + 2 * side];
        to[..side].fill(from[0]);
        to[side..side + width].copy_from_slice(from);
        to[side + width..].fill(from[width - 1]);
    }
}

impl Packed {
    pub fn upload(&self, device: &mut GraphicsDevice) -> Result<Vec<Texture2D>> {
        let upload = |page: &Bitmap| {
            Ok(Texture2D::new(device, page.size.x as u32, page.size.y as u32, &page.pixels)?)
        };
        self.pages.iter().map(upload).collect()
    }
}
