//! What a KTX2 file's descriptor and metadata say about its texels.

use ::ktx2::{ColorModel, Reader};
use glam::UVec2;

use crate::error::{Result, bail};

/// Where each of red, green, blue and alpha comes from: one of those four, or 0, or 1.
type Swizzle = [usize; 4];

const SOURCES: &[u8; 6] = b"rgba01";
const IDENTITY: Swizzle = [0, 1, 2, 3];

// The Khronos Data Format's channel ids.
const ETC1S_RRR: u8 = 3;
const ETC1S_GGG: u8 = 4;
const UASTC_RRRG: u8 = 5;
const UASTC_RG: u8 = 6;

pub(super) struct Layout {
    pub is_premultiplied: bool,
    swizzle: Swizzle,
    /// Whether columns run to the left, and whether rows run up.
    is_reversed: [bool; 2],
}

impl Layout {
    pub fn of(reader: &Reader<&[u8]>) -> Result<Self> {
        let value = |key: &str| {
            let (_, value) = reader.key_value_data().find(|pair| pair.0 == key)?;
            value.split(|byte| *byte == 0).next()
        };
        let samples = reader.basic_dfd().into_iter().flat_map(|basic| &basic.sample_information);
        let channels: Vec<u8> = samples.map(|sample| sample.channel_type).collect();
        // Basis keeps the green of a two-channel image where alpha would be.
        let stored: Swizzle = match (reader.color_model(), &channels[..]) {
            (Some(ColorModel::ETC1S), [ETC1S_RRR, ETC1S_GGG])
            | (Some(ColorModel::UASTC), [UASTC_RRRG]) => [0, 3, 4, 5],
            (Some(ColorModel::UASTC), [UASTC_RG]) => [0, 1, 4, 5],
            _ => IDENTITY,
        };
        let letters = value("KTXswizzle").unwrap_or(b"rgba");
        let source = |letter: &u8| SOURCES.iter().position(|own| own == letter);
        let asked = letters.iter().map(source).collect::<Option<Vec<usize>>>();
        let Some(Ok(asked)) = asked.map(Swizzle::try_from) else {
            bail!(
                Content,
                "the KTXswizzle \"{}\" is not four of \"rgba01\"",
                letters.escape_ascii()
            );
        };
        let orientation = value("KTXorientation").unwrap_or_default();
        Ok(Self {
            is_premultiplied: reader.is_alpha_premultiplied() == Some(true),
            swizzle: asked.map(|source| stored.get(source).copied().unwrap_or(source)),
            is_reversed: [b'l', b'u'].map(|way| orientation.contains(&way)),
        })
    }

    /// Whether the stored texels are already RGBA, with the origin at the top left.
    pub fn is_plain(&self) -> bool {
        self.swizzle == IDENTITY && self.is_reversed == [false; 2]
    }

    pub fn swizzle(&self, texels: &mut [[u8; 4]]) {
        if self.swizzle != IDENTITY {
            for texel in texels {
                let [r, g, b, a] = *texel;
                *texel = self.swizzle.map(|source| [r, g, b, a, 0, u8::MAX][source]);
            }
        }
    }

    pub fn apply_orientation(&self, texels: &mut [[u8; 4]], size: UVec2) {
        let [runs_left, runs_up] = self.is_reversed;
        if runs_up {
            texels.reverse();
        }
        if runs_left != runs_up {
            texels.chunks_exact_mut(size.x as usize).for_each(<[_]>::reverse);
        }
    }
}
