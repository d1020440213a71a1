//! Uncompressed DDS texels, whose channels are given by bit masks.

use dds::Format;
use dds::header::{PixelFormatFlags as Flags, RawPixelFormat};

use crate::error::{Result, ensure};
use crate::fallible::try_with_capacity;

const PALETTE: Flags = Flags::from_bits_retain(0x28);

/// The layouts that need no conversion: bytes per texel, masks, and the unsigned and signed formats.
const STORED: [(usize, [u32; 4], Format, Option<Format>); 14] = [
    (1, [0, 0, 0, 0xFF], Format::A8_UNORM, None),
    (1, [0xFF, 0xFF, 0xFF, 0], Format::R8_UNORM, None),
    (2, [0xFFFF, 0xFFFF, 0xFFFF, 0], Format::R16_UNORM, None),
    (2, [0xFF, 0xFF00, 0, 0], Format::R8G8_UNORM, Some(Format::R8G8_SNORM)),
    (2, [0xF800, 0x7E0, 0x1F, 0], Format::B5G6R5_UNORM, None),
    (2, [0x7C00, 0x3E0, 0x1F, 0x8000], Format::B5G5R5A1_UNORM, None),
    (2, [0xF00, 0xF0, 0xF, 0xF000], Format::B4G4R4A4_UNORM, None),
    (3, [0xFF, 0xFF00, 0xFF_0000, 0], Format::R8G8B8_UNORM, None),
    (3, [0xFF_0000, 0xFF00, 0xFF, 0], Format::B8G8R8_UNORM, None),
    (4, [0xFF_0000, 0xFF00, 0xFF, 0], Format::B8G8R8X8_UNORM, None),
    (4, [0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000], Format::B8G8R8A8_UNORM, None),
    (
        4,
        [0xFF, 0xFF00, 0xFF_0000, 0xFF00_0000],
        Format::R8G8B8A8_UNORM,
        Some(Format::R8G8B8A8_SNORM),
    ),
    (4, [0x3FF, 0xF_FC00, 0x3FF0_0000, 0xC000_0000], Format::R10G10B10A2_UNORM, None),
    (4, [0xFFFF, 0xFFFF_0000, 0, 0], Format::R16G16_UNORM, Some(Format::R16G16_SNORM)),
];

#[derive(Clone, Copy)]
pub(super) struct Masks {
    pub texel_bytes: usize,
    /// Red, green, blue and alpha. Grey has the same mask three times.
    channels: [u32; 4],
    /// How many of the channels, counting from red, are signed.
    signed: usize,
    /// Whether there is an alpha mask but no alpha flag.
    alpha_in_doubt: bool,
}

impl Masks {
    /// `None` for a format that is named by a FourCC.
    pub fn of(format: &RawPixelFormat) -> Result<Option<Self>> {
        let RawPixelFormat { flags, rgb_bit_count: mut bits, .. } = *format;
        if flags.contains(Flags::FOURCC) || !matches!(bits, 8 | 16 | 24 | 32) {
            return Ok(None);
        }
        ensure!(
            !flags.intersects(PALETTE | Flags::YUV),
            Unsupported,
            "a DDS file with a palette, or with masks for YUV, is not supported; save it as RGBA"
        );
        let stated = [format.r_bit_mask, format.g_bit_mask, format.b_bit_mask, format.a_bit_mask];
        let [mut red, mut green, mut blue, mut alpha] = stated;
        let fits = |masks: [u32; 4], bits: u32| masks.iter().all(|m| u64::from(*m) >> bits == 0);
        if flags.contains(Flags::LUMINANCE) && bits <= 16 && !fits(stated, bits) {
            // Some programs give L8 and A8L8 the masks of 32 bits, and others count 8 bits in A8L8.
            (red, green, blue) = (0xFF, 0, 0);
            (alpha, bits) = if alpha == 0 { (0, bits) } else { (0xFF00, 16) };
        }
        if flags == Flags::ALPHA && alpha != 0 {
            (red, green, blue) = (0, 0, 0);
        }
        if green | blue == 0 {
            (green, blue) = (red, red);
        }
        let channels = [red, green, blue, alpha];
        ensure!(
            channels != [0; 4] && fits(channels, bits),
            Content,
            "the DDS file's masks {stated:X?} define no channels within its {bits} bits"
        );
        let has_alpha = flags.intersects(Flags::ALPHAPIXELS | Flags::ALPHA);
        let signed = match (flags.contains(Flags::BUMP_DUDV), has_alpha) {
            (true, true) => 3,
            (true, false) => 4,
            _ if flags.contains(Flags::BUMP_LUMINANCE) => 2,
            _ => 0,
        };
        let alpha_in_doubt = alpha != 0 && red | green | blue != 0 && !has_alpha && signed == 0;
        Ok(Some(Self { texel_bytes: bits as usize / 8, channels, signed, alpha_in_doubt }))
    }

    /// Whether the texels are signed vectors, not colours.
    pub fn is_signed(&self) -> bool {
        self.signed > 0
    }

    /// Drops an unflagged alpha mask if every texel's alpha is zero. Some programs write real alpha without its
    /// flag, and others zeros under an unused mask.
    pub fn without_unused_alpha(mut self, texels: &[u8]) -> Self {
        if self.alpha_in_doubt && self.words(texels).all(|word| word & self.channels[3] == 0) {
            self.channels[3] = 0;
        }
        self
    }

    fn stored_format(&self) -> Option<Format> {
        let layout = (self.texel_bytes, self.channels);
        let &(.., unsigned, signed) = STORED.iter().find(|row| (row.0, row.1) == layout)?;
        let is_all_signed = self.channels[self.signed..].iter().all(|mask| *mask == 0);
        if self.is_signed() { signed.filter(|_| is_all_signed) } else { Some(unsigned) }
    }

    /// The format that [`convert`](Self::convert) produces.
    pub fn format(&self) -> Format {
        let is_wide = self.channels.iter().any(|mask| mask.count_ones() > 8);
        let rgba = if is_wide { Format::R16G16B16A16_UNORM } else { Format::R8G8B8A8_UNORM };
        self.stored_format().unwrap_or(rgba)
    }

    pub fn convert(&self, texels: Vec<u8>) -> Result<Vec<u8>> {
        if self.stored_format().is_some() {
            return Ok(texels);
        }
        let width = if self.format() == Format::R8G8B8A8_UNORM { 1 } else { 2 };
        let full = (1 << (8 * width)) - 1;
        let mut rgba: Vec<u8> = try_with_capacity(texels.len() / self.texel_bytes * 4 * width)?;
        for word in self.words(&texels) {
            for channel in 0..4 {
                rgba.extend_from_slice(&self.value(word, channel, full).to_le_bytes()[..width]);
            }
        }
        Ok(rgba)
    }

    fn words(&self, texels: &[u8]) -> impl Iterator<Item = u32> {
        let word = |texel: &[u8]| texel.iter().rfold(0, |word, byte| word << 8 | u32::from(*byte));
        texels.chunks_exact(self.texel_bytes).map(word)
    }

    /// Extracts one channel of a texel, scaled from 0 to `full`. A signed channel has its 0 in the middle.
    fn value(&self, word: u32, channel: usize, full: u64) -> u64 {
        let mask = self.channels[channel];
        if mask == 0 {
            return if channel == 3 { full } else { 0 };
        }
        let [mut value, mut most] =
            [word & mask, mask].map(|bits| u64::from(bits >> mask.trailing_zeros()));
        if channel < self.signed && most > 1 {
            // The two lowest numbers both stand for -1.
            value = (value ^ (1 << most.ilog2())).saturating_sub(1);
            most -= 1;
        }
        (value.min(most) * full + most / 2) / most
    }
}
