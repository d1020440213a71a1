//! A font's pictures for each scale that it is drawn at, and when those are let go.

use glam::Vec2;

use super::atlas::Atlas;
use super::raster::Style;
use super::tiles::Tiles;
use super::zooms::quantized;

/// The most that is kept beside the sheet in use.
const MAX_SHEETS: usize = 48;
const MAX_TEXELS: u64 = 64 << 20;
/// The most of that which neither this frame nor the last has used, and for how long it is kept.
const MAX_IDLE_SHEETS: usize = 16;
const MAX_IDLE_TEXELS: u64 = 4 << 20;
const MAX_IDLE_FRAMES: u64 = 600;

/// The pictures of one style.
pub(super) struct Sheet {
    pub style: Style,
    pub glyphs: Option<Atlas>,
    pub tiles: Tiles,
    last_frame: u64,
}

impl Sheet {
    fn texels(&self) -> u64 {
        self.glyphs.as_ref().map_or(0, Atlas::texels) + self.tiles.texels()
    }
}

/// The one that was used last is first.
#[derive(Default)]
pub(super) struct Sheets(Vec<Sheet>);

impl Sheets {
    pub fn latest(&self) -> Option<&Sheet> {
        self.0.first()
    }

    pub fn texels(&self) -> u64 {
        self.0.iter().map(Sheet::texels).sum()
    }

    pub fn select(&mut self, scale: Vec2, outline: f32, frame: u64) -> &mut Sheet {
        let style = Style { scale: quantized(scale), outline };
        let index = self.0.iter().take_while(|sheet| sheet.style != style).count();
        let is_due = index == self.0.len() || self.0[0].last_frame != frame;
        if index == self.0.len() {
            self.0.push(Sheet { style, glyphs: None, tiles: Tiles::default(), last_frame: frame });
        }
        self.0[..=index].rotate_right(1);
        self.0[0].last_frame = frame;
        if is_due {
            self.trim(frame);
        }
        &mut self.0[0]
    }

    /// Sprites that are queued keep their textures alive, so any sheet can go at any time.
    fn trim(&mut self, frame: u64) {
        let (mut texels, mut idle, mut idle_texels) = (0, 0, 0);
        let kept = self.0[1..].iter().take(MAX_SHEETS).take_while(|sheet| {
            let age = frame.abs_diff(sheet.last_frame);
            texels += sheet.texels();
            if age > 1 {
                (idle, idle_texels) = (idle + 1, idle_texels + sheet.texels());
            }
            texels <= MAX_TEXELS
                && idle <= MAX_IDLE_SHEETS
                && idle_texels <= MAX_IDLE_TEXELS
                && age <= MAX_IDLE_FRAMES
        });
        let kept = kept.count();
        self.0.truncate(1 + kept);
        self.0.iter_mut().for_each(|sheet| sheet.tiles.drop_if_idle(frame, MAX_IDLE_FRAMES));
    }
}
