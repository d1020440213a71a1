//! The glyph atlas: textures that contain the glyphs drawn so far.
//!
//! A full page is never repacked. Up to the maximum size, it is replaced by a larger empty page that fills as
//! glyphs are requested again, while queued sprites keep the old page alive. At the maximum size, pages are
//! added.

use foldhash::HashMap;
use glam::{UVec2, Vec2};

use super::raster::{self, GlyphImage};
use super::shelves::Shelves;
use crate::error::{Result, ensure};
use crate::graphics::{GraphicsDevice, Rectangle, Texture2D, TextureOptions};

const MIN_SIDE: u32 = 64;
/// OpenGL 4.5 guarantees textures of four times this size.
const MAX_SIDE: u32 = raster::MAX_SIDE + 2 * BORDER;
/// From this many pages on, adding a page evicts one that no batch is using.
const KEPT_PAGES: usize = 4;
/// The maximum number of pages that one batch can use.
const MAX_PAGES: usize = 16;
/// Transparent padding around each glyph. It is drawn too, so that filtering smooths the glyph's edges.
const BORDER: u32 = 1;

/// Where a glyph is in the atlas.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    page: usize,
    pub source: Rectangle,
    /// The offset from the pixel of the glyph's origin to the top left corner of `source`.
    pub offset: Vec2,
    pub has_colors: bool,
    pub has_foreground: bool,
}

pub(super) struct Atlas {
    /// There is at least one page, and `shelves` packs the last.
    pages: Vec<Texture2D>,
    shelves: Shelves,
    /// `None` for a glyph without ink.
    slots: HashMap<u64, Option<Slot>>,
}

impl Atlas {
    /// Creates an atlas whose first page is about `side` texels square.
    pub fn new(device: &mut GraphicsDevice, side: u32) -> Result<Self> {
        Self::with_side(device, side.clamp(MIN_SIDE, MAX_SIDE).next_power_of_two())
    }

    fn with_side(device: &mut GraphicsDevice, side: u32) -> Result<Self> {
        let pages = vec![Texture2D::empty(device, side, side, TextureOptions::new())?];
        Ok(Self { pages, shelves: Shelves::new(side), slots: HashMap::default() })
    }

    pub fn side(&self) -> u32 {
        self.shelves.side()
    }

    pub fn texels(&self) -> u64 {
        self.pages.len() as u64 * u64::from(self.side()).pow(2)
    }

    /// The page of a slot. Only the most recently returned slot is guaranteed to be valid.
    pub fn texture(&self, slot: Slot) -> &Texture2D {
        &self.pages[slot.page]
    }

    /// Looks up a glyph image, or creates it with `make` and uploads it.
    #[inline]
    pub fn slot(
        &mut self,
        device: &mut GraphicsDevice,
        key: u64,
        make: impl FnOnce() -> Result<Option<GlyphImage>>,
    ) -> Result<Option<Slot>> {
        self.slots.get(&key).copied().map_or_else(|| self.insert(device, key, make), Ok)
    }

    #[cold]
    fn insert(
        &mut self,
        device: &mut GraphicsDevice,
        key: u64,
        make: impl FnOnce() -> Result<Option<GlyphImage>>,
    ) -> Result<Option<Slot>> {
        let slot = make()?.map(|image| self.add(device, &image)).transpose()?;
        self.slots.insert(key, slot);
        Ok(slot)
    }

    fn add(&mut self, device: &mut GraphicsDevice, image: &GlyphImage) -> Result<Slot> {
        let padded = image.size + 2 * BORDER;
        // The loop ends, because any image fits in an empty page of the maximum size.
        let corner = loop {
            match self.shelves.place(padded) {
                Some(corner) => break corner,
                None if self.side() == MAX_SIDE => self.add_page(device)?,
                None => *self = Self::with_side(device, self.side() * 2)?,
            }
        };
        let page = self.pages.len() - 1;
        let inside = rectangle(corner + BORDER, image.size);
        self.pages[page].set_region(device, 0, inside, &image.texels)?;
        let offset = image.offset.as_vec2() - BORDER as f32;
        let GlyphImage { has_colors, has_foreground, .. } = *image;
        Ok(Slot { page, source: rectangle(corner, padded), offset, has_colors, has_foreground })
    }

    fn add_page(&mut self, device: &mut GraphicsDevice) -> Result<()> {
        while self.pages.len() >= KEPT_PAGES
            && let Some(idle) = self.pages.iter().position(|page| !page.is_shared())
        {
            self.pages.remove(idle);
            self.slots.retain(|_, slot| slot.is_none_or(|slot| slot.page != idle));
            for slot in self.slots.values_mut().flatten().filter(|slot| slot.page > idle) {
                slot.page -= 1;
            }
            // The page that `shelves` describes may have been evicted, and allocating the new one may fail.
            self.shelves.close();
        }
        let side = self.side();
        ensure!(
            self.pages.len() < MAX_PAGES,
            OutOfRange,
            "one batch's glyphs of this font fill more than the limit of {MAX_PAGES} textures of \
             {side}x{side}; end the batch sooner"
        );
        self.pages.push(Texture2D::empty(device, side, side, TextureOptions::new())?);
        self.shelves = Shelves::new(side);
        Ok(())
    }
}

fn rectangle(corner: UVec2, size: UVec2) -> Rectangle {
    Rectangle::new(corner.x as i32, corner.y as i32, size.x as i32, size.y as i32)
}
