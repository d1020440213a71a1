//! A font file, at no particular size.

use std::fmt;
use std::path::Path;

use read_fonts::model::{Blob, Font};
use read_fonts::types::NameId;
use read_fonts::{FileRef, FontRef, ReadError, TableProvider};

use super::raster;
use crate::error::{Error, Result, bail, ensure, error};
use crate::file;

/// One font of a TTF, OTF or TTC file, at no particular size.
///
/// It needs no device, so it can be loaded on any thread. Clones share the file's data.
///
/// ```
/// use cna_llgl::{SpriteFont, text::Typeface};
///
/// let typeface = Typeface::built_in();
/// let (small, large) = (SpriteFont::new(&typeface, 12.0)?, SpriteFont::new(&typeface, 48.0)?);
/// assert_eq!(typeface.name(), "Hack Regular");
/// # Ok::<(), cna_llgl::Error>(())
/// ```
#[derive(Clone)]
pub struct Typeface {
    bytes: Blob,
    pub(super) font: Font,
    axes: Vec<FontAxis>,
    pub(crate) synthesis: Synthesis,
}

/// The synthetic styles that a `.spritefont` applies to a typeface.
#[derive(Clone, Copy, Default)]
pub(crate) struct Synthesis {
    pub is_emboldened: bool,
    pub is_slanted: bool,
    /// XNA's fonts have no kerning pairs.
    pub is_unkerned: bool,
}

/// A variation axis of a variable font, such as weight or width.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FontAxis {
    /// The axis's four-letter tag, such as `wght` for weight and `wdth` for width.
    pub tag: String,
    /// The minimum value.
    pub min: f32,
    /// The maximum value.
    pub max: f32,
    /// The current value in this typeface.
    pub value: f32,
}

impl Typeface {
    /// The built-in typeface, Hack, which is monospaced and has Latin, Greek, Cyrillic, arrows and box drawing.
    pub fn built_in() -> Self {
        Self::new(epaint_default_fonts::HACK_REGULAR.into(), 0).expect("the built-in font is valid")
    }

    /// Loads a TTF or OTF file, or the first font of a collection.
    ///
    /// # Errors
    ///
    /// Same as [`from_bytes`](Self::from_bytes). It also fails if the file is unreadable or over 2 GiB. The
    /// message starts with the path.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        file::load(path.as_ref(), |bytes| Self::new(bytes.into(), 0))
    }

    /// Loads a TTF or OTF font from memory, or the first font of a collection.
    ///
    /// # Errors
    ///
    /// [`Content`](crate::ErrorKind::Content) if the font is damaged, of another format, or has no glyphs that
    /// can be drawn.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::new(bytes.to_vec().into(), 0)
    }

    fn new(bytes: Blob, index: u32) -> Result<Self> {
        check_file(&bytes, index)?;
        let Some(font) = Font::new(bytes.clone(), index) else {
            bail!(Content, "this is not a readable TTF or OTF font");
        };
        ensure!(
            !font.outline_glyphs().is_empty() || !font.bitmap_strikes().is_empty(),
            Content,
            "the font has no readable outlines or bitmaps"
        );
        let has_outline = |id: u32| matches!(raster::path(&font, id.into()), Ok(Some(_)));
        ensure!(
            font.tables().svg().is_err()
                || !font.bitmap_strikes().is_empty()
                || (1..font.num_glyphs()).any(has_outline),
            Content,
            "the font's glyphs are SVG images, which are not supported; use its COLR or CBDT version"
        );
        ensure!(font.charmap().has_unicode(), Content, "the font has no Unicode character map");
        let has_height = font.metrics().h_line().is_some_and(|line| line.ascender > line.descender);
        ensure!(has_height, Content, "the font's ascent is not above its descent");
        let axes = font.axes().iter().map(|axis| FontAxis {
            tag: axis.tag().to_string(),
            min: axis.min_value(),
            max: axis.max_value(),
            value: axis.default_value(),
        });
        Ok(Self { axes: axes.collect(), bytes, font, synthesis: Synthesis::default() })
    }

    /// The font's full name, such as "Noto Sans Bold", or the empty string if the file has none.
    pub fn name(&self) -> String {
        let name = self.font.names().get(NameId::FULL_NAME).and_then(|n| n.english_or_first());
        name.map(|name| name.name().chars().collect()).unwrap_or_default()
    }

    /// Whether the font is bold, and whether it is italic.
    #[cfg(feature = "content")]
    pub(crate) fn style(&self) -> [bool; 2] {
        let axis = |tag: &str| self.axes.iter().find(|axis| axis.tag == tag).map(|axis| axis.value);
        let (tables, bit) = (self.font.tables(), |bits: u16, bit: u16| bits >> bit & 1 == 1);
        let flags = tables.head().map_or(0, |head| head.mac_style().bits());
        let weight = axis("wght").or(tables.os2().ok().map(|os2| os2.us_weight_class().into()));
        [bit(flags, 0) || weight.is_some_and(|weight| weight >= 600.0), bit(flags, 1)]
    }

    /// The number of fonts in the file. Only a collection (TTC) has more than one.
    pub fn collection_len(&self) -> u32 {
        match FileRef::new(&self.bytes) {
            Ok(FileRef::Collection(collection)) => collection.len(),
            _ => 1,
        }
    }

    /// Returns the font at `index` in the same collection.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) unless `index` is below
    ///   [`collection_len`](Self::collection_len).
    /// - [`Content`](crate::ErrorKind::Content) if that font is damaged.
    pub fn with_index(&self, index: u32) -> Result<Self> {
        let count = self.collection_len();
        ensure!(index < count, OutOfRange, "there is no font {index}; the file has {count}");
        Self::new(self.bytes.clone(), index)
    }

    /// The variation axes of a variable font. The slice is empty for a static font.
    pub fn axes(&self) -> &[FontAxis] {
        &self.axes
    }

    /// Returns this variable font with one axis changed. For example, `with_axis("wght", 700.0)` is bold.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the font has no such axis.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if `value` is outside the axis's range.
    pub fn with_axis(&self, tag: &str, value: f32) -> Result<Self> {
        let mut axes = self.axes.clone();
        let Some(axis) = axes.iter_mut().find(|axis| axis.tag == tag) else {
            let tags: Vec<&String> = self.axes.iter().map(|axis| &axis.tag).collect();
            bail!(InvalidArgument, "the font has no axis {tag:?}; its axes are {tags:?}");
        };
        let FontAxis { min, max, .. } = *axis;
        ensure!(
            (min..=max).contains(&value),
            OutOfRange,
            "{value} is outside the axis {tag:?}, which runs from {min} to {max}"
        );
        axis.value = value;
        let values = self.font.axes().iter().zip(&axes).map(|(of, axis)| (of.tag(), axis.value));
        let font = self.font.instance_builder().variations(values).build();
        Ok(Self { bytes: self.bytes.clone(), font, axes, synthesis: self.synthesis })
    }
}

impl fmt::Debug for Typeface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Typeface")
            .field("name", &self.name())
            .field("axes", &self.axes)
            .finish_non_exhaustive()
    }
}

/// Rejects the files that would otherwise load and then draw nothing.
fn check_file(bytes: &[u8], index: u32) -> Result<()> {
    file::check_content(bytes)?;
    ensure!(
        !bytes.starts_with(b"wOF"),
        Content,
        "this is a WOFF web font; convert it to TTF or OTF"
    );
    let start = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
    ensure!(
        !["BMF", "info ", "<?xml", "<font"].iter().any(|word| start.starts_with(word.as_bytes())),
        Content,
        "this is not a TTF or OTF font; if it is a BMFont, load it with SpriteFont::from_bmfont"
    );
    let unreadable = |e: ReadError| -> Error {
        error!(Content, "this is not a readable TTF or OTF font: {e}").caused_by(e)
    };
    let font = FontRef::from_index(bytes, index).map_err(unreadable)?;
    for table in font.table_directory().table_records() {
        let end = u64::from(table.offset()) + u64::from(table.length());
        ensure!(
            end <= bytes.len() as u64,
            Content,
            "the font is truncated: its table {} ends at byte {end} of {}",
            table.tag(),
            bytes.len()
        );
    }
    font.head().and(font.hhea()).and(font.maxp()).map(drop).map_err(unreadable)
}
