//! DirectDraw Surface files.

use dds::header::{self, AlphaMode, ParseOptions};
use dds::{CubeMapFaces, Format};
use glam::UVec3;

use super::{Header, TextureData, TextureShape};
use crate::error::{Result, bail, copy_of, ensure, error, guarded};

pub(in crate::content) fn read(bytes: &[u8]) -> Result<TextureData> {
    let mut rest = bytes;
    // Many writers get a count or a flag wrong. With the file's length, the crate mends those.
    let options = ParseOptions::new_permissive(Some(bytes.len() as u64));
    let file = guarded("the DDS header is damaged", || {
        header::Header::read(&mut rest, &options).map_err(|e| {
            error!(Content, "the DDS header is damaged or cut short: {e}").caused_by(e)
        })
    })?;
    let format = Format::from_header(&file)
        .map_err(|e| error!(Unsupported, "the DDS file's format is not read: {e}").caused_by(e))?;
    let faces = file.dx9().and_then(header::Dx9Header::cube_map_faces).unwrap_or(CubeMapFaces::ALL);
    ensure!(faces == CubeMapFaces::ALL, Content, "the cube has {} of its 6 faces", faces.count());
    let (shape, layers) = match (file.is_cube_map(), file.is_volume(), file.array_size()) {
        (true, _, 0 | 1) => (TextureShape::Cube, 6),
        (true, _, count) => bail!(Unsupported, "an array of {count} cubes is not read"),
        (_, true, _) => (TextureShape::Volume, 1),
        (_, _, 0 | 1) => (TextureShape::Texture2D, 1),
        (_, _, count) => (TextureShape::Array, count),
    };
    let depth = file.depth().filter(|_| shape == TextureShape::Volume).unwrap_or(1);
    let header = Header {
        shape,
        format,
        size: UVec3::new(file.width(), file.height(), depth),
        layers,
        levels: file.mipmap_count().get(),
        is_finished: matches!(file.alpha_mode(), AlphaMode::Premultiplied | AlphaMode::Custom),
    };
    header.check("DDS")?;
    let lengths = (0..layers).flat_map(|_| 0..header.levels).map(|level| header.level_bytes(level));
    let needed: usize = lengths.clone().sum();
    ensure!(
        needed <= rest.len(),
        Content,
        "the DDS file is cut short: it has {} of its {needed} bytes of texels",
        rest.len()
    );
    let images = lengths.map(|length| copy_of(rest.split_off(..length).unwrap_or_default()));
    Ok(TextureData::new(header, images.collect::<Result<_>>()?))
}
