//! The textures that hold the glyphs drawn so far.
//!
//! A full page is never repacked. Up to the largest size, a larger one takes its place and fills as
//! glyphs are asked for again, while sprites that are already queued keep the old one alive. From
//! then on pages are added.

use std::collections::HashMap;

use glam::{UVec2, Vec2};

use super::face::{Bitmap, Face};
use super::shelves::Shelves;
use crate::error::{Result, collect_exact, ensure};
use crate::graphics::{Color, GraphicsDevice, Rectangle, Texture2D, TextureOptions};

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
    /// From the pen to the top left corner of `source`.
    pub offset: Vec2,
}

pub(super) struct Atlas {
    /// There is at least one, and `shelves` packs the last.
    pages: Vec<Texture2D>,
    shelves: Shelves,
    /// `None` for a glyph without ink.
    slots: HashMap<u16, Option<Slot>>,
}

impl Atlas {
    /// An atlas with room for a few dozen glyphs of `font_size`.
    pub fn new(device: &mut GraphicsDevice, font_size: f32) -> Result<Self> {
        let side = (font_size as u32 * 4).next_power_of_two().clamp(MIN_SIDE, max_side(device));
        Self::with_side(device, side)
    }

    fn with_side(device: &mut GraphicsDevice, side: u32) -> Result<Self> {
        let pages = vec![Texture2D::empty(device, side, side, TextureOptions::new())?];
        Ok(Self { pages, shelves: Shelves::new(side), slots: HashMap::new() })
    }

    pub fn side(&self) -> u32 {
        self.shelves.side()
    }

    /// The texture of the slot that was last asked for.
    pub fn texture(&self, slot: Slot) -> &Texture2D {
        &self.pages[slot.page]
    }

    /// Finds or adds a glyph.
    pub fn slot(
        &mut self,
        device: &mut GraphicsDevice,
        face: &Face,
        id: u16,
    ) -> Result<Option<Slot>> {
        if let Some(&slot) = self.slots.get(&id) {
            return Ok(slot);
        }
        let bitmap = face.rasterize(id, max_side(device) - 2 * BORDER)?;
        let slot = bitmap.map(|bitmap| self.add(device, &bitmap)).transpose()?;
        self.slots.insert(id, slot);
        Ok(slot)
    }

    fn add(&mut self, device: &mut GraphicsDevice, bitmap: &Bitmap) -> Result<Slot> {
        let padded = bitmap.size + 2 * BORDER;
        // This ends because any bitmap fits in an empty page of the largest size.
        let corner = loop {
            match self.shelves.place(padded) {
                Some(corner) => break corner,
                None if self.side() == max_side(device) => self.add_page(device)?,
                None => *self = Self::with_side(device, (self.side() * 2).min(max_side(device)))?,
            }
        };
        // White, premultiplied.
        let texels = collect_exact(bitmap.coverage.iter().map(|&c| Ok(Color::rgba(c, c, c, c))))?;
        let page = self.pages.len() - 1;
        self.pages[page].set_region(device, 0, rectangle(corner + BORDER, bitmap.size), &texels)?;
        let offset = bitmap.offset.as_vec2() - BORDER as f32;
        Ok(Slot { page, source: rectangle(corner, padded), offset })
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
