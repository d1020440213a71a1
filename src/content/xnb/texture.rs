//! Textures of all three shapes.

use dds::Format;
use glam::UVec3;

use super::input::XnbInput;
use super::object::XnbValue;
use crate::content::texture::{Header, StoredAlpha, TextureData, TextureShape};
use crate::error::{Result, bail, ensure};
use crate::fallible::try_to_vec;

impl XnbValue for TextureData {}

/// XNA 4.0's `SurfaceFormat`, and from 20 on MonoGame's.
fn format(number: i32) -> Result<Format> {
    Ok(match number {
        0 | 30 => Format::R8G8B8A8_UNORM,
        1 => Format::B5G6R5_UNORM,
        2 => Format::B5G5R5A1_UNORM,
        3 => Format::B4G4R4A4_UNORM,
        4 | 33 | 70 => Format::BC1_UNORM,
        5 | 34 => Format::BC2_UNORM,
        6 | 35 => Format::BC3_UNORM,
        7 => Format::R8G8_SNORM,
        8 => Format::R8G8B8A8_SNORM,
        9 => Format::R10G10B10A2_UNORM,
        10 => Format::R16G16_UNORM,
        11 => Format::R16G16B16A16_UNORM,
        12 => Format::A8_UNORM,
        13 => Format::R32_FLOAT,
        14 => Format::R32G32_FLOAT,
        15 => Format::R32G32B32A32_FLOAT,
        16 => Format::R16_FLOAT,
        17 => Format::R16G16_FLOAT,
        18 | 19 => Format::R16G16B16A16_FLOAT,
        20 | 31 => Format::B8G8R8X8_UNORM,
        21 | 32 => Format::B8G8R8A8_UNORM,
        50..=53 | 60 | 80 | 81 | 90.. => bail!(
            Unsupported,
            "surface format {number} is a mobile format (PVRTC, ETC, ATC or ASTC); build the content for DesktopGL"
        ),
        _ => bail!(Unsupported, "surface format {number} is not one of XNA's or MonoGame's"),
    })
}

/// XNA 3.1 numbers them as Direct3D 9 orders them, and its `Color` has blue first.
fn old_format(number: i32) -> Result<Format> {
    Ok(match number {
        1 => Format::B8G8R8A8_UNORM,
        2 => Format::B8G8R8X8_UNORM,
        4 => Format::R8G8B8A8_UNORM,
        6 => Format::R10G10B10A2_UNORM,
        7 => Format::R16G16_UNORM,
        8 => Format::R16G16B16A16_UNORM,
        9 => Format::B5G6R5_UNORM,
        10 => Format::B5G5R5A1_UNORM,
        12 => Format::B4G4R4A4_UNORM,
        15 => Format::A8_UNORM,
        17 => Format::B8G8R8_UNORM,
        18 => Format::R8G8_SNORM,
        19 => Format::R8G8B8A8_SNORM,
        22..=27 => format(number - 9)?,
        28 => Format::BC1_UNORM,
        29 | 30 => Format::BC2_UNORM,
        31 | 32 => Format::BC3_UNORM,
        33 => Format::R8_UNORM,
        34 => Format::R16_UNORM,
        _ => bail!(
            Unsupported,
            "XNA 3.1's surface format {number} is not supported; build it as Color"
        ),
    })
}

/// The size of the words that are byte-swapped in an Xbox 360 file.
fn word_bytes(format: Format) -> Option<usize> {
    use Format::*;
    match format {
        A8_UNORM => Some(1),
        BC1_UNORM | BC2_UNORM | BC3_UNORM | B5G6R5_UNORM | B5G5R5A1_UNORM | B4G4R4A4_UNORM => {
            Some(2)
        }
        R8G8B8A8_UNORM | B8G8R8A8_UNORM => Some(4),
        _ => None,
    }
}

pub(super) fn read(input: &mut XnbInput<'_>, shape: TextureShape) -> Result<TextureData> {
    let number = input.read()?;
    let format = if input.version == 4 { old_format(number)? } else { format(number)? };
    let width = input.read()?;
    let (size, layers) = match shape {
        TextureShape::Cube => (UVec3::new(width, width, 1), 6),
        TextureShape::Volume => (UVec3::new(width, input.read()?, input.read()?), 1),
        _ => (UVec3::new(width, input.read()?, 1), 1),
    };
    // XNA 3.1's formats 29 and 31 are DXT2 and DXT4.
    let is_straight = input.version == 4 && !matches!(number, 29 | 31);
    let alpha = if is_straight { StoredAlpha::Xna3 } else { StoredAlpha::Premultiplied };
    let header = Header { shape, format, size, layers, levels: input.read()?, alpha };
    header.check("XNB")?;
    if word_bytes(format).is_none() {
        input.refuse_xbox(&format!("a texture of {format:?}"))?;
    }
    let swapped = word_bytes(format).filter(|_| input.is_for_xbox);
    let image = |level: u32| {
        let (stored, needed) = (input.counted_bytes()?, header.level_bytes(level));
        // Some versions of MonoGame pad small levels.
        ensure!(
            stored.len() >= needed,
            Content,
            "level {level} of a {format:?} texture of {size} has {} of its {needed} bytes",
            stored.len()
        );
        let mut image = try_to_vec(&stored[..needed])?;
        if let Some(word) = swapped {
            image.chunks_exact_mut(word).for_each(<[u8]>::reverse);
        }
        Ok(image)
    };
    let images = (0..layers).flat_map(|_| 0..header.levels).map(image).collect::<Result<_>>()?;
    Ok(TextureData::new(header, images))
}
