//! Converts the channels of a BMFont page to premultiplied glyph and outline coverage, called ink here.
//!
//! BMFont fills each channel with the glyph, its outline, both, or a constant, and the file says which. It does not
//! say whether a channel is inverted, or which glyphs are imported colour images. Other tools write the same
//! channel settings for pages of any colour. So each glyph is checked against the declared settings, and one that
//! does not match is treated as a colour image with straight alpha.

use glam::UVec2;

use crate::error::Result;
use crate::fallible::try_with_capacity;
use crate::graphics::{Color, Rectangle};

const ALPHA: usize = 3;
/// The largest error that DXT adds to a channel: a sixth of its range, plus rounding.
const DXT_ERROR: u8 = 48;

/// What a channel contains.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ChannelContent {
    Glyph,
    Outline,
    /// The outline in the lower half of its values, and the glyph in the upper.
    Both,
    Zero,
    One,
}

impl ChannelContent {
    pub fn from_number(number: u8) -> Option<Self> {
        [Self::Glyph, Self::Outline, Self::Both, Self::Zero, Self::One]
            .get(usize::from(number))
            .copied()
    }

    fn is_constant(self) -> bool {
        matches!(self, Self::Zero | Self::One)
    }
}

/// The channel settings that a font declares for all its pages.
#[derive(Clone, Copy, Default)]
pub(super) struct Channels {
    /// Red, green, blue and alpha.
    pub contents: Option<[ChannelContent; 4]>,
    pub has_outline: bool,
}

/// A decoded page, with straight alpha.
pub(super) struct Page<'a> {
    pub texels: &'a mut [[u8; 4]],
    pub size: UVec2,
    pub is_alpha_only: bool,
    pub is_lossy: bool,
}

/// What a texel of a page is part of.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Gap,
    Image,
    Ink,
}

impl Page<'_> {
    /// Converts the page to premultiplied alpha, with white glyphs and black outlines. `packed` is the channel that
    /// contains `glyphs`, if the font packs different glyphs into each channel.
    pub fn into_ink(
        self,
        channels: Channels,
        packed: Option<usize>,
        glyphs: &[Rectangle],
    ) -> Result<()> {
        let (width, bounds) = (self.size.x as usize, Rectangle::from_size(self.size));
        let rows = |glyph: &Rectangle| {
            let area = glyph.intersection(bounds).unwrap_or(Rectangle::new(0, 0, 0, 0));
            let start = move |y: i32| y as usize * width + area.x as usize;
            (area.y..area.bottom()).map(move |y| start(y)..start(y) + area.width as usize)
        };
        let mut parts: Vec<Part> = try_with_capacity(self.texels.len())?;
        parts.resize(self.texels.len(), Part::Gap);
        glyphs.iter().flat_map(rows).for_each(|row| parts[row].fill(Part::Image));

        let mut decoder = self.decoder(channels, packed);
        if channels.contents.is_some() {
            decoder.is_inverted = std::array::from_fn(|channel| {
                decoder.contents[channel].is_some_and(|content| !content.is_constant())
                    && self.is_inverted(channel, &parts, decoder.tolerance)
            });
        }
        let mut has_ink = false;
        for glyph in glyphs {
            if rows(glyph).flatten().all(|index| decoder.ink(self.texels[index]).is_some()) {
                rows(glyph).for_each(|row| parts[row].fill(Part::Ink));
                has_ink = true;
            }
        }
        for (texel, part) in self.texels.iter_mut().zip(parts) {
            // Texture filtering also samples the texels between glyphs.
            let is_ink = part == Part::Ink || part == Part::Gap && has_ink;
            let ink = is_ink.then(|| decoder.ink(*texel)).flatten();
            let color = ink.unwrap_or_else(|| bytemuck::cast::<_, Color>(*texel).premultiplied());
            *texel = bytemuck::cast(color);
        }
        Ok(())
    }

    fn decoder(&self, channels: Channels, packed: Option<usize>) -> TexelDecoder {
        let mut stated = channels.contents.unwrap_or([ChannelContent::Glyph; 4]);
        for content in stated.iter_mut().filter(|content| !content.is_constant()) {
            *content = if channels.has_outline { *content } else { ChannelContent::Glyph };
        }
        let is_grey = || self.texels.iter().all(|&[r, g, b, a]| [g, b, a] == [r, r, u8::MAX]);
        let only = if self.is_alpha_only { Some(ALPHA) } else { is_grey().then_some(0).or(packed) };
        let contents = match only {
            // An 8-bit page, and each channel of a packed page, has the alpha channel's content.
            Some(only) => {
                let content = [stated[ALPHA], stated[0]].into_iter().find(|c| !c.is_constant());
                std::array::from_fn(|channel| {
                    (channel == only).then_some(content.unwrap_or(ChannelContent::Glyph))
                })
            }
            None => stated.map(Some),
        };
        let tolerance = if self.is_lossy { DXT_ERROR } else { 0 };
        TexelDecoder { contents, is_inverted: [false; 4], tolerance }
    }

    /// Whether a channel is at its maximum between the glyphs, and lower inside them.
    fn is_inverted(&self, channel: usize, parts: &[Part], tolerance: u8) -> bool {
        let is_full = |is_between: bool| {
            let texels = self.texels.iter().zip(parts);
            let own = texels.filter(move |pair| (*pair.1 == Part::Gap) == is_between);
            own.map(|pair| pair.0[channel] >= u8::MAX - tolerance)
        };
        is_full(true).next().is_some()
            && is_full(true).all(|full| full)
            && !is_full(false).all(|full| full)
    }
}

/// Decodes the texels of one page.
struct TexelDecoder {
    /// `None` for a channel that is skipped.
    contents: [Option<ChannelContent>; 4],
    is_inverted: [bool; 4],
    tolerance: u8,
}

impl TexelDecoder {
    /// Returns the premultiplied colour, or `None` if the texel does not match the channel settings.
    fn ink(&self, texel: [u8; 4]) -> Option<Color> {
        let (mut glyph, mut outline, mut both) = (None, None, None);
        // Alpha is first, as DXT preserves it best.
        for channel in [ALPHA, 0, 1, 2] {
            let value = if self.is_inverted[channel] { !texel[channel] } else { texel[channel] };
            let expected = match self.contents[channel] {
                None => continue,
                Some(ChannelContent::Glyph) => *glyph.get_or_insert(value),
                Some(ChannelContent::Outline) => *outline.get_or_insert(value),
                Some(ChannelContent::Both) => *both.get_or_insert(value),
                // A TGA image whose alpha is all zero is read as opaque.
                Some(ChannelContent::Zero) if channel == ALPHA && value == u8::MAX => value,
                Some(ChannelContent::Zero) => 0,
                Some(ChannelContent::One) => u8::MAX,
            };
            if value.abs_diff(expected) > self.tolerance {
                return None;
            }
        }
        if let Some(both) = both {
            let half = both << 1 | both >> 6 & 1;
            glyph.get_or_insert(if both > 127 { half } else { 0 });
            outline.get_or_insert(if both > 127 { u8::MAX } else { half });
        }
        let (glyph, alpha) = (glyph.or(outline)?, outline.or(glyph)?);
        let is_black = both.is_none() && self.contents[..ALPHA] == [Some(ChannelContent::Zero); 3];
        let white = if is_black { 0 } else { glyph.min(alpha) };
        (glyph.saturating_sub(alpha) <= self.tolerance)
            .then_some(Color::rgba(white, white, white, alpha))
    }
}
