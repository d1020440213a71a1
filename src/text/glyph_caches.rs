//! A font's glyph cache for each scale that it is drawn at, and the eviction of those caches.

use glam::Vec2;

use super::atlas::Atlas;
use super::raster::Style;
use super::tiles::Tiles;
use super::zooms::quantized;

/// The limits on the caches other than the one in use.
const MAX_CACHES: usize = 48;
const MAX_TEXELS: u64 = 64 << 20;
/// The limits on the caches that neither this frame nor the last has used, and how many frames they are kept.
const MAX_IDLE_CACHES: usize = 16;
const MAX_IDLE_TEXELS: u64 = 4 << 20;
const MAX_IDLE_FRAMES: u64 = 600;

/// The cached glyph images of one style.
pub(super) struct GlyphCache {
    pub style: Style,
    pub glyphs: Option<Atlas>,
    pub tiles: Tiles,
    last_frame: u64,
}

impl GlyphCache {
    fn texels(&self) -> u64 {
        self.glyphs.as_ref().map_or(0, Atlas::texels) + self.tiles.texels()
    }
}

/// The caches, most recently used first.
#[derive(Default)]
pub(super) struct GlyphCaches(Vec<GlyphCache>);

impl GlyphCaches {
    pub fn latest(&self) -> Option<&GlyphCache> {
        self.0.first()
    }

    pub fn texels(&self) -> u64 {
        self.0.iter().map(GlyphCache::texels).sum()
    }

    pub fn select(&mut self, scale: Vec2, outline: f32, frame: u64) -> &mut GlyphCache {
        let style = Style { scale: quantized(scale), outline };
        let index = self.0.iter().take_while(|cache| cache.style != style).count();
        let is_due = index == self.0.len() || self.0[0].last_frame != frame;
        if index == self.0.len() {
            self.0.push(GlyphCache {
                style,
                glyphs: None,
                tiles: Tiles::default(),
                last_frame: frame,
            });
        }
        self.0[..=index].rotate_right(1);
        self.0[0].last_frame = frame;
        if is_due {
            self.trim(frame);
        }
        &mut self.0[0]
    }

    /// Evicts caches. Queued sprites keep their textures alive, so any cache can be evicted at any time.
    fn trim(&mut self, frame: u64) {
        let (mut texels, mut idle, mut idle_texels) = (0, 0, 0);
        let kept = self.0[1..].iter().take(MAX_CACHES).take_while(|cache| {
            let age = frame.abs_diff(cache.last_frame);
            texels += cache.texels();
            if age > 1 {
                (idle, idle_texels) = (idle + 1, idle_texels + cache.texels());
            }
            texels <= MAX_TEXELS
                && idle <= MAX_IDLE_CACHES
                && idle_texels <= MAX_IDLE_TEXELS
                && age <= MAX_IDLE_FRAMES
        });
        let kept = kept.count();
        self.0.truncate(1 + kept);
        self.0.iter_mut().for_each(|cache| cache.tiles.drop_if_idle(frame, MAX_IDLE_FRAMES));
    }
}
