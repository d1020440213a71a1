//! Typefaces, bitmap fonts and text layouts, for drawing text with a [`SpriteFont`](crate::SpriteFont).
//!
//! Needs the feature `font`. The guide is `docs/text.md`.

mod arrangement;
mod atlas;
mod bitmap;
mod breaks;
mod color_glyph;
mod draw;
mod fallback;
pub(crate) mod font;
mod glyph_caches;
mod grid;
mod kerning;
mod layout;
mod options;
mod outline;
mod raster;
mod runs;
mod scalable;
mod shaper;
mod shelves;
mod strike;
mod tiles;
mod typeface;
pub(crate) mod unicode;
mod zooms;

pub use arrangement::{PlacedGlyph, TextLine};
pub use bitmap::{BitmapFont, BitmapGlyph};
pub use layout::TextLayout;
pub use options::{LayoutOptions, TextAlignment, TextDirection};
pub use typeface::{FontAxis, Typeface};

pub(crate) use bitmap::{MAX_GLYPHS, MAX_KERNING_PAIRS, MAX_PAGES, check_counts};
#[cfg(feature = "content")]
pub(crate) use typeface::Synthesis;
