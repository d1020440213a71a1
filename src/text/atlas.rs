//! The textures that hold the glyphs drawn so far.
//!
//! A full page is never repacked. Up to the largest size, a larger one takes its place and fills as
//! glyphs are asked for again, while sprites that are already queued keep the old one alive. From
//! then on pages are added.

use foldhash::HashMap;
use glam::{UVec2, Vec2};

use super::raster::{self, PHASES, Picture, Request};
use super::scalable::ScalableFace;
use super::shelves::Shelves;
use crate::error::{Result, ensure};
use crate::graphics::{GraphicsDevice, Rectangle, Texture2D, TextureOptions};

const MIN_SIDE: u32 = 64;
const MAX_SIDE: u32 = 4096;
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
}

/// One picture of a glyph.
#[derive(Clone, Copy)]
pub(super) struct Key {
    pub font: u8,
    pub id: u32,
    /// How far into its pixel the origin lies, in [`PHASES`].
    pub phase: UVec2,
    /// The width of its outline, which must be the same for as long as the atlas lives.
    pub outline: Option<f32>,
}

impl Key {
    fn packed(self) -> u64 {
        let rest =
            [self.font, self.phase.x as u8, self.phase.y as u8, self.outline.is_some().into()];
        u64::from(u32::from_le_bytes(rest)) << 32 | u64::from(self.id)
    }
}

pub(super) struct Atlas {
    /// There is at least one, and `shelves` packs the last.
    pages: Vec<Texture2D>,
    shelves: Shelves,
    /// `None` for a glyph without ink.
    slots: HashMap<u64, Option<Slot>>,
}

impl Atlas {
    /// An atlas with room for a few dozen glyphs of `font_size`.
    pub fn new(device: &mut GraphicsDevice, font_size: f32) -> Result<Self> {
        let side = (font_size as u32 * 4).next_power_of_two().clamp(MIN_SIDE, max_side(device));
        Self::with_side(device, side)
    }

    fn with_side(device: &mut GraphicsDevice, side: u32) -> Result<Self> {
        let pages = vec![Texture2D::empty(device, side, side, TextureOptions::new())?];
        Ok(Self { pages, shelves: Shelves::new(side), slots: HashMap::default() })
    }

    pub fn side(&self) -> u32 {
        self.shelves.side()
    }

    /// The texture of the slot that was last asked for.
    pub fn texture(&self, slot: Slot) -> &Texture2D {
        &self.pages[slot.page]
    }

    /// Finds or adds a glyph.
    #[inline]
    pub fn slot(
        &mut self,
        device: &mut GraphicsDevice,
        face: &ScalableFace,
        key: Key,
    ) -> Result<Option<Slot>> {
        self.slots.get(&key.packed()).copied().map_or_else(|| self.rasterize(device, face, key), Ok)
    }

    #[cold]
    fn rasterize(
        &mut self,
        device: &mut GraphicsDevice,
        face: &ScalableFace,
        key: Key,
    ) -> Result<Option<Slot>> {
        let (shift, max_side) = (key.phase.as_vec2() / PHASES, max_side(device) - 2 * BORDER);
        let picture =
            raster::picture(face, Request { id: key.id, shift, outline: key.outline, max_side })?;
        let slot = picture.map(|picture| self.add(device, &picture)).transpose()?;
        self.slots.insert(key.packed(), slot);
        Ok(slot)
    }

    fn add(&mut self, device: &mut GraphicsDevice, picture: &Picture) -> Result<Slot> {
        let padded = picture.size + 2 * BORDER;
        // This ends because any picture fits in an empty page of the largest size.
        let corner = loop {
            match self.shelves.place(padded) {
                Some(corner) => break corner,
                None if self.side() == max_side(device) => self.add_page(device)?,
                None => *self = Self::with_side(device, (self.side() * 2).min(max_side(device)))?,
            }
        };
        let page = self.pages.len() - 1;
        let inside = rectangle(corner + BORDER, picture.size);
        self.pages[page].set_region(device, 0, inside, &picture.texels)?;
        let offset = picture.offset.as_vec2() - BORDER as f32;
        Ok(Slot { page, source: rectangle(corner, padded), offset, has_colors: picture.has_colors })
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
             {side}x{side}; end the batch sooner, or scale a smaller font"
        );
        self.pages.push(Texture2D::empty(device, side, side, TextureOptions::new())?);
        self.shelves = Shelves::new(side);
        Ok(())
    }
}

fn max_side(device: &GraphicsDevice) -> u32 {
    device.max_texture_size().min(MAX_SIDE)
}

fn rectangle(corner: UVec2, size: UVec2) -> Rectangle {
    Rectangle::new(corner.x as i32, corner.y as i32, size.x as i32, size.y as i32)
}
