//! DirectDraw Surface files.

use dds::header::{self, AlphaMode, ParseOptions, RawHeader};
use dds::{CubeMapFaces, Format, HeaderError};
use glam::UVec3;

use super::dds_masks::Masks;
use super::{Header, StoredAlpha, TextureData, TextureShape};
use crate::content::image::decode::DDS_SIGNATURE;
use crate::error::{Error, Result, bail, ensure, error};
use crate::fallible::{try_to_vec, try_with_capacity};
use crate::unwind::catch_panic;

fn damaged(cause: HeaderError) -> Error {
    error!(Content, "the DDS header is damaged or truncated: {cause}").caused_by(cause)
}

/// `bytes` start with the signature.
pub(in crate::content) fn read(bytes: &[u8]) -> Result<TextureData> {
    let mut rest = &bytes[DDS_SIGNATURE.len()..];
    let mut raw = RawHeader::read(&mut rest).map_err(|e| damaged(e.into()))?;
    let masks = Masks::of(&raw.pixel_format)?.map(|masks| masks.without_unused_alpha(rest));
    if let Some(masks) = masks {
        raw.pixel_format.rgb_bit_count = 8 * masks.texel_bytes as u32;
    }
    // Many writers get a count or a flag wrong. Given the file's length, the `dds` crate corrects them.
    let options = ParseOptions::new_permissive(Some(bytes.len() as u64));
    let file = catch_panic("the DDS header is damaged", || {
        header::Header::from_raw(&raw, &options).map_err(damaged)
    })?;
    let header = describe(&file, masks)?;
    header.check("DDS")?;
    let levels = (0..header.layers).flat_map(|_| 0..header.levels);
    let images = match masks {
        Some(masks) => {
            let sizes: Vec<UVec3> = levels.map(|level| header.level_size(level)).collect();
            masked_images(rest, &sizes, raw.pitch_or_linear_size as usize, masks)?
        }
        None => {
            let lengths = levels.map(|level| header.level_bytes(level));
            split(rest, lengths)?.map(try_to_vec).collect::<Result<_>>()?
        }
    };
    Ok(TextureData::new(header, images))
}

fn describe(file: &header::Header, masks: Option<Masks>) -> Result<Header> {
    let format = masks.map_or_else(|| Format::from_header(file), |masks| Ok(masks.format()));
    let format = format.map_err(|e| {
        error!(Unsupported, "the DDS file's format is not supported: {e}").caused_by(e)
    })?;
    let faces = file.dx9().and_then(header::Dx9Header::cube_map_faces).unwrap_or(CubeMapFaces::ALL);
    ensure!(faces == CubeMapFaces::ALL, Content, "the cube has {} of its 6 faces", faces.count());
    let (shape, layers) = match (file.is_cube_map(), file.is_volume(), file.array_size()) {
        (true, _, 0 | 1) => (TextureShape::Cube, 6),
        (true, _, count) => bail!(Unsupported, "an array of {count} cube maps is not supported"),
        (_, true, _) => (TextureShape::Volume, 1),
        (_, _, 0 | 1) => (TextureShape::Texture2D, 1),
        (_, _, count) => (TextureShape::Array, count),
    };
    let depth = file.depth().filter(|_| shape == TextureShape::Volume).unwrap_or(1);
    Ok(Header {
        shape,
        // The `dds` crate would un-premultiply these while decoding.
        format: match format {
            Format::BC2_UNORM_PREMULTIPLIED_ALPHA => Format::BC2_UNORM,
            Format::BC3_UNORM_PREMULTIPLIED_ALPHA => Format::BC3_UNORM,
            other => other,
        },
        size: UVec3::new(file.width(), file.height(), depth),
        layers,
        levels: file.mipmap_count().get(),
        alpha: match file.alpha_mode() {
            AlphaMode::Premultiplied => StoredAlpha::Premultiplied,
            AlphaMode::Custom => StoredAlpha::Data,
            _ if masks.is_some_and(|masks| masks.is_signed()) => StoredAlpha::Data,
            _ => StoredAlpha::Straight,
        },
    })
}

fn split(
    mut texels: &[u8],
    lengths: impl Iterator<Item = usize> + Clone,
) -> Result<impl Iterator<Item = &[u8]>> {
    let needed: usize = lengths.clone().sum();
    ensure!(
        needed <= texels.len(),
        Content,
        "the DDS file is truncated: it has {} of its {needed} bytes of texels",
        texels.len()
    );
    Ok(lengths.map(move |length| texels.split_off(..length).unwrap_or_default()))
}

fn masked_images(
    texels: &[u8],
    sizes: &[UVec3],
    pitch: usize,
    masks: Masks,
) -> Result<Vec<Vec<u8>>> {
    let row = |size: &UVec3| size.x as usize * masks.texel_bytes;
    let length = |size: &UVec3, alignment: usize| {
        row(size).next_multiple_of(alignment) * (size.y * size.z) as usize
    };
    // Some programs pad rows to 4 bytes, and others only declare such a pitch.
    let is_padded = pitch == row(&sizes[0]).next_multiple_of(4)
        && texels.len() == sizes.iter().map(|size| length(size, 4)).sum::<usize>();
    let alignment = if is_padded { 4 } else { 1 };
    let image = |(stored, size): (&[u8], &UVec3)| {
        let mut packed: Vec<u8> = try_with_capacity(length(size, 1))?;
        for padded in stored.chunks(row(size).next_multiple_of(alignment)) {
            packed.extend_from_slice(&padded[..row(size)]);
        }
        masks.convert(packed)
    };
    split(texels, sizes.iter().map(|size| length(size, alignment)))?.zip(sizes).map(image).collect()
}
