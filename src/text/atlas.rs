//! The textures that hold the glyphs drawn so far.
//!
//! A full page is never repacked. Up to the largest size, a larger one takes its place and fills as
//! glyphs are asked for again, while sprites that are already queued keep the old one alive. From
//! then on pages are added.

use foldhash::HashMap;
use glam::{UVec2, Vec2};

use super::raster::{self, Picture};
use super::shelves::Shelves;
use crate::error::{Result, ensure};
use crate::graphics::{GraphicsDevice, Rectangle, Texture2D, TextureOptions};

const MIN_SIDE: u32 = 64;
/// OpenGL 4.5 promises textures of four times this side.
const MAX_SIDE: u32 = raster::MAX_SIDE + 2 * BORDER;
/// With this many pages, one that no batch is using goes for each that is added.
const KEPT_PAGES: usize = 4;
/// The most that one batch can use.
const MAX_PAGES: usize = 16;
/// Clear texels around each glyph. They are drawn too, so that filtering softens its edges.
const BORDER: u32 = 1;

/// Where a glyph is in the atlas.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    page: usize,
    pub source: Rectangle,
    /// From the pixel of the glyph's origin to the top left corner of `source`.
    pub offset: Vec2,
    pub has_colors: bool,
    pub has_foreground: bool,
}

pub(super) struct Atlas {
    /// There is at least one, and `shelves` packs the last.
    pages: Vec<Texture2D>,
    shelves: Shelves,
    /// `None` for a glyph without ink.
    slots: HashMap<u64, Option<Slot>>,
}

impl Atlas {
    /// An atlas that starts with a page of about this side.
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

    /// The texture of the slot that was last asked for.
    pub fn texture(&self, slot: Slot) -> &Texture2D {
        &self.pages[slot.page]
    }

    /// Finds a picture, or makes and adds it.
    #[inline]
    pub fn slot(
        &mut self,
        device: &mut GraphicsDevice,
        key: u64,
        make: impl FnOnce() -> Result<Option<Picture>>,
    ) -> Result<Option<Slot>> {
        self.slots.get(&key).copied().map_or_else(|| self.insert(device, key, make), Ok)
    }

    #[cold]
    fn insert(
        &mut self,
        device: &mut GraphicsDevice,
        key: u64,
        make: impl FnOnce() -> Result<Option<Picture>>,
    ) -> Result<Option<Slot>> {
        let slot = make()?.map(|picture| self.add(device, &picture)).transpose()?;
        self.slots.insert(key, slot);
        Ok(slot)
    }

    fn add(&mut self, device: &mut GraphicsDevice, picture: &Picture) -> Result<Slot> {
        let padded = picture.size + 2 * BORDER;
        // This ends because any picture fits in an empty page of the largest size.
        let corner = loop {
            match self.shelves.place(padded) {
                Some(corner) => break corner,
                None if self.side() == MAX_SIDE => self.add_page(device)?,
                None => *self = Self::with_side(device, self.side() * 2)?,
            }
        };
        let page = self.pages.len() - 1;
        let inside = rectangle(corner + BORDER, picture.size);
        self.pages[page].set_region(device, 0, inside, &picture.texels)?;
        let offset = picture.offset.as_vec2() - BORDER as f32;
        let Picture { has_colors, has_foreground, .. } = *picture;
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
            // The page that the shelves were of may have gone, and the new one may fail.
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
