//! A font's embedded bitmaps, which OpenType calls strikes.

use glam::{UVec2, Vec2, vec2};
use image::imageops::{self, FilterType};
use image::{ImageFormat, ImageReader, Limits, RgbaImage};
use read_fonts::model::glyph::bitmap::{BitmapGlyph, Origin, Pixels};
use tiny_skia::{Path, PathBuilder, Rect};

use super::raster::{GlyphImage, Request};
use super::scalable::ScalableFace;
use crate::error::{Result, error};
use crate::graphics::Color;

const MAX_SIDE: u32 = 4096;

/// Whether a monochrome bitmap was made for another size. It is hinted for one size, so the outline is better
/// at others.
pub(super) fn is_for_other_size(
    face: &ScalableFace,
    glyph: &BitmapGlyph<'_>,
    request: Request,
) -> bool {
    matches!(glyph.pixels(), Pixels::Mask(_))
        && !(face.size * request.scale).abs_diff_eq(pixels_per_em(glyph), 0.01)
}

fn pixels_per_em(glyph: &BitmapGlyph<'_>) -> Vec2 {
    vec2(glyph.ppem_x().into(), glyph.ppem_y().into()).max(Vec2::ONE)
}

/// The top left corner and the size, in whole texels, of a bitmap of `size` after scaling.
fn place(
    face: &ScalableFace,
    glyph: &BitmapGlyph<'_>,
    size: UVec2,
    request: Request,
) -> (Vec2, Vec2) {
    let scale = face.size * request.scale / pixels_per_em(glyph);
    let extent = size.as_vec2() * scale;
    let mut corner = vec2(glyph.x_bearing() as f32, -glyph.y_bearing() as f32)
        * (face.pixels_per_unit * request.scale)
        + vec2(glyph.inner_x_bearing() as f32, -glyph.inner_y_bearing() as f32) * scale;
    corner.y -= if glyph.origin() == Origin::BottomLeft { extent.y } else { 0.0 };
    ((corner + request.shift).round(), extent.round())
}

/// Decodes a bitmap, and scales it to the requested size.
pub(super) fn scaled(
    face: &ScalableFace,
    glyph: &BitmapGlyph<'_>,
    request: Request,
) -> Result<Option<GlyphImage>> {
    let (width, height) = (glyph.width(), glyph.height());
    let mut image = match glyph.pixels() {
        Pixels::Png(file) => {
            let mut limits = Limits::default();
            (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE), Some(MAX_SIDE));
            let mut reader = ImageReader::with_format(std::io::Cursor::new(file), ImageFormat::Png);
            reader.limits(limits);
            let damaged = |e| error!(Content, "its bitmap is damaged: {e}");
            let mut image = reader.decode().map_err(damaged)?.into_rgba8();
            let texels: &mut [Color] = bytemuck::cast_slice_mut(&mut image);
            texels.iter_mut().for_each(|texel| *texel = texel.premultiplied());
            image
        }
        Pixels::Bgra(texels) => RgbaImage::from_fn(width, height, |x, y| {
            let [b, g, r, a] = texels.pixel(x, y).unwrap_or_default();
            [r, g, b, a].into()
        }),
        Pixels::Mask(mask) => {
            RgbaImage::from_fn(width, height, |x, y| [mask.pixel(x, y).unwrap_or(0); 4].into())
        }
    };
    let own = UVec2::from(image.dimensions());
    let (corner, extent) = place(face, glyph, own, request);
    let Some((offset, size)) = request.frame(corner, corner + extent)? else { return Ok(None) };
    let has_colors = !matches!(glyph.pixels(), Pixels::Mask(_));
    if !has_colors {
        // Upscale with nearest-neighbour first, so that the pixels stay sharp squares.
        let whole = own * (size.as_vec2() / own.as_vec2()).ceil().as_uvec2();
        image = imageops::resize(&image, whole.x, whole.y, FilterType::Nearest);
    }
    let image = imageops::resize(&image, size.x, size.y, FilterType::Triangle);
    Ok(Some(GlyphImage {
        offset,
        size,
        texels: bytemuck::cast_slice(&image).to_vec(),
        has_colors,
        has_foreground: false,
    }))
}

/// A path around the pixels of a monochrome bitmap that are over half covered, in texels. `None` for a colour
/// bitmap.
pub(super) fn shape(
    face: &ScalableFace,
    glyph: &BitmapGlyph<'_>,
    request: Request,
) -> Option<Path> {
    let Pixels::Mask(mask) = glyph.pixels() else { return None };
    let size = UVec2::new(glyph.width(), glyph.height());
    let (corner, extent) = place(face, glyph, size, request);
    let at = |x: u32, y: u32| corner + UVec2::new(x, y).as_vec2() * extent / size.as_vec2();
    let mut path = PathBuilder::new();
    for y in 0..size.y {
        let mut x = 0;
        while x < size.x {
            let run = (x..size.x).take_while(|&x| mask.pixel(x, y) > Some(127)).count() as u32;
            if run > 0 {
                let (min, max) = (at(x, y), at(x + run, y + 1));
                path.push_rect(Rect::from_ltrb(min.x, min.y, max.x, max.y)?);
            }
            x += run + 1;
        }
    }
    path.finish()
}
