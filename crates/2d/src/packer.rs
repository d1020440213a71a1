//! Packs pictures into a few textures.
//!
//! Every frame and tile goes through here, whatever sheet it came from, and has its border extruded. So a
//! filter that reaches past its edge finds the edge again, as with a clamped texture of its own.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use cna_llgl::anyhow::{Result, ensure};
use cna_llgl::glam::{IVec2, ivec2};
use cna_llgl::{GraphicsDevice, Rectangle, Texture2D, bytemuck};

use crate::picture::{MAX_SIDE, Picture};

/// One texel serves linear filtering. The second serves multisampling, which shades a pixel at its
/// centre even if that is outside the sprite.
const BORDER: i32 = 2;
const PAGE_SIDE: i32 = 4096;
/// A gibibyte.
const MAX_TEXELS: u64 = 1 << 28;

#[derive(Default)]
pub(crate) struct Packer {
    pictures: Vec<Picture>,
    by_hash: HashMap<u64, usize>,
    hasher: RandomState,
    texels: u64,
}

/// Where a picture has been put.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Region {
    pub page: usize,
    pub source: Rectangle,
}

#[derive(Debug)]
pub(crate) struct Packed {
    /// With premultiplied alpha.
    pages: Vec<Picture>,
    /// By the numbers that the pictures were given.
    pub regions: Vec<Region>,
}

impl Packer {
    /// Returns the picture's number.
    pub fn add(&mut self, picture: Picture) -> Result<usize> {
        self.charge(picture.size + 2 * border_of(&picture))?;
        self.pictures.push(picture);
        Ok(self.pictures.len() - 1)
    }

    /// As [`add`](Self::add), but equal pictures have one number.
    pub fn add_shared(&mut self, picture: Picture) -> Result<usize> {
        let hash = self.hasher.hash_one(bytemuck::cast_slice::<_, u8>(&picture.pixels));
        if let Some(&known) = self.by_hash.get(&hash)
            && self.pictures[known] == picture
        {
            // This bounds the time that a file can ask for.
            self.charge(picture.size / 2)?;
            return Ok(known);
        }
        self.by_hash.insert(hash, self.pictures.len());
        self.add(picture)
    }

    fn charge(&mut self, size: IVec2) -> Result<()> {
        self.texels += size.x as u64 * size.y as u64;
        ensure!(self.texels <= MAX_TEXELS, "its images are over the limit of {MAX_TEXELS} pixels");
        Ok(())
    }

    /// Fills shelves, from the tallest picture down.
    pub fn pack(self) -> Packed {
        let mut order: Vec<usize> = (0..self.pictures.len()).collect();
        order.sort_by_key(|&number| Reverse(self.pictures[number].size.y));
        let widths = self.pictures.iter().map(|picture| picture.size.x + 2 * BORDER);
        let widest = widths.filter(|&width| width <= PAGE_SIDE).max().unwrap_or(0);
        let width = (self.texels.isqrt() as i32 * 9 / 8).clamp(widest, PAGE_SIDE);

        let mut regions = vec![Region::default(); order.len()];
        let mut sizes: Vec<IVec2> = Vec::new();
        let (mut open_page, mut cursor) = (None::<usize>, IVec2::ZERO);
        for number in order {
            let picture = &self.pictures[number];
            let border = border_of(picture);
            let size = picture.size + 2 * border;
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
            regions[number] = Region { page, source: picture.bounds().offset(corner + border) };
        }

        let mut pages: Vec<Picture> = sizes.into_iter().map(Picture::transparent).collect();
        for (picture, region) in self.pictures.into_iter().zip(&regions) {
            extrude(picture, &mut pages[region.page], region.source.position());
        }
        Packed { pages, regions }
    }
}

/// A picture that fills the largest texture has none, and the sampler clamps it.
fn border_of(picture: &Picture) -> IVec2 {
    ((MAX_SIDE - picture.size) / 2).min(IVec2::splat(BORDER))
}

fn extrude(mut picture: Picture, page: &mut Picture, corner: IVec2) {
    for pixel in picture.pixels.iter_mut().filter(|pixel| pixel.a < u8::MAX) {
        *pixel = pixel.premultiplied();
    }
    let (border, size) = (border_of(&picture), picture.size);
    let (side, width) = (border.x as usize, size.x as usize);
    for y in -border.y..size.y + border.y {
        let from = picture.row(y.clamp(0, size.y - 1));
        let to = &mut page.row_mut(corner.y + y)[corner.x as usize - side..][..width + 2 * side];
        to[..side].fill(from[0]);
        to[side..side + width].copy_from_slice(from);
        to[side + width..].fill(from[width - 1]);
    }
}

impl Packed {
    pub fn upload(&self, device: &mut GraphicsDevice) -> Result<Vec<Texture2D>> {
        let upload = |page: &Picture| {
            Ok(Texture2D::new(device, page.size.x as u32, page.size.y as u32, &page.pixels)?)
        };
        self.pages.iter().map(upload).collect()
    }
}
