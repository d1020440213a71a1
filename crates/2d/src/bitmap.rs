//! CPU-side RGBA images, before they are packed and uploaded.

use cna_llgl::anyhow::{Context, Result, ensure};
use cna_llgl::content::AssetFile;
use cna_llgl::glam::{IVec2, ivec2};
use cna_llgl::model::ImageData;
use cna_llgl::{Color, Rectangle};

use crate::aseprite::Aseprite;

/// The largest texture size that OpenGL 4.5 guarantees.
pub(crate) const MAX_SIDE: i32 = 16384;

/// An RGBA image, stored top row first. It has straight alpha until it is packed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Bitmap {
    pub size: IVec2,
    pub pixels: Vec<Color>,
}

impl Bitmap {
    pub fn transparent(size: IVec2) -> Self {
        let count = size.x as usize * size.y as usize;
        Self { size, pixels: cna_llgl::bytemuck::zeroed_vec(count) }
    }

    pub fn of(image: &ImageData) -> Result<Self> {
        let size = image.size();
        ensure!(
            size.max_element() <= MAX_SIDE as u32,
            "an image of {size} pixels is over the limit of {MAX_SIDE} a side"
        );
        Ok(Self { size: size.as_ivec2(), pixels: image.pixels()?.to_vec() })
    }

    /// Decodes an image file, or the first frame of an Aseprite file.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        if Aseprite::has_magic(bytes) {
            return Self::of(&Aseprite::from_bytes(bytes)?.frame_image(0)?);
        }
        Self::of(&ImageData::from_bytes(bytes)?)
    }

    /// Reads the image at `name`, which is relative to `file`.
    pub fn read(file: &AssetFile<'_>, name: &str) -> Result<Self> {
        let read = || Self::decode(&file.open(name)?.bytes()?);
        read().with_context(|| format!("the image {name:?}"))
    }

    pub fn bounds(&self) -> Rectangle {
        Rectangle::new(0, 0, self.size.x, self.size.y)
    }

    pub fn row(&self, y: i32) -> &[Color] {
        &self.pixels[y as usize * self.size.x as usize..][..self.size.x as usize]
    }

    pub fn row_mut(&mut self, y: i32) -> &mut [Color] {
        &mut self.pixels[y as usize * self.size.x as usize..][..self.size.x as usize]
    }

    /// Copies `other` with its top left at `corner`, clipped to this image.
    pub fn paste(&mut self, other: &Self, corner: IVec2) {
        let Some(area) = self.bounds().intersection(other.bounds().offset(corner)) else { return };
        let (width, from) = (area.width as usize, (area.x - corner.x) as usize);
        for y in area.y..area.bottom() {
            self.row_mut(y)[area.x as usize..][..width]
                .copy_from_slice(&other.row(y - corner.y)[from..][..width]);
        }
    }

    /// Crops to `area`. Pixels outside this image are transparent.
    pub fn part(&self, area: Rectangle) -> Self {
        let mut part = Self::transparent(area.size());
        part.paste(self, -area.position());
        part
    }

    /// As [`part`](Self::part), but a rectangle that is empty or not inside the image is an error.
    pub fn checked_part(&self, area: Rectangle) -> Result<Self> {
        ensure!(
            !area.is_empty() && self.bounds().contains_rectangle(area),
            "the rectangle at {} of size {} is empty or outside its image of {} pixels",
            area.position(),
            area.size(),
            self.size
        );
        Ok(self.part(area))
    }

    pub fn rotated_counterclockwise(&self) -> Self {
        let column = |x: i32| (0..self.size.y).map(move |y| self.row(y)[x as usize]);
        let pixels = (0..self.size.x).rev().flat_map(column).collect();
        Self { size: ivec2(self.size.y, self.size.x), pixels }
    }

    pub fn repeated(&self, times: IVec2) -> Self {
        let rows = (0..self.size.y).flat_map(|y| self.row(y).repeat(times.x as usize));
        let pixels = rows.collect::<Vec<Color>>().repeat(times.y as usize);
        Self { size: self.size * times, pixels }
    }

    /// The bounding box of all pixels that are not fully transparent.
    pub fn visible_bounds(&self) -> Option<Rectangle> {
        let rows = (0..self.size.y).filter_map(|y| {
            let first = self.row(y).iter().position(|pixel| pixel.a > 0)?;
            let last = self.row(y).iter().rposition(|pixel| pixel.a > 0)?;
            Some(Rectangle::new(first as i32, y, (last - first + 1) as i32, 1))
        });
        rows.reduce(|all, row| all.union(row))
    }

    /// Applies a colour key.
    pub fn make_transparent(&mut self, key: Color) {
        for pixel in self.pixels.iter_mut().filter(|pixel| **pixel == key) {
            *pixel = Color::TRANSPARENT;
        }
    }
}
