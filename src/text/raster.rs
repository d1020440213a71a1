//! The picture of one glyph.

use glam::{IVec2, UVec2, Vec2, vec2};
use image::imageops::{self, FilterType};
use image::{ImageFormat, ImageReader, Limits, RgbaImage};
use read_fonts::model::Font;
use read_fonts::model::glyph::bitmap::{BitmapGlyph, Origin, Pixels};
use read_fonts::model::glyph::outline::{DrawMemory, DrawOptions, PathSink};
use read_fonts::types::GlyphId;
use tiny_skia::{FillRule, LineCap, LineJoin, Mask, Path, PathBuilder, Stroke, Transform};

use super::color_glyph;
use super::scalable::ScalableFace;
use crate::error::{Result, check_room, collect_exact, ensure, error};
use crate::graphics::Color;

/// How many places within a pixel a glyph can be drawn for, along each axis.
pub(super) const PHASES: f32 = 4.0;
/// Up to this side, a glyph is drawn four times as large and averaged, for 256 shades on any edge.
const FINE_SIDE: u32 = 256;
const MAX_PICTURE_SIDE: u32 = 4096;

pub(super) struct Picture {
    /// From the glyph's origin to the top left corner.
    pub offset: IVec2,
    pub size: UVec2,
    /// Premultiplied.
    pub texels: Vec<Color>,
    /// Whether it has colours of its own, which the text's colour leaves alone.
    pub has_colors: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Request {
    pub id: u32,
    /// How far into its pixel the glyph's origin lies.
    pub shift: Vec2,
    /// With a width, the picture is of the glyph's outline.
    pub outline: Option<f32>,
    pub max_side: u32,
}

impl Request {
    /// From the font's units to pixels.
    pub fn transform(&self, face: &ScalableFace) -> Transform {
        let scale = face.pixels_per_unit;
        Transform::from_row(scale, 0.0, 0.0, -scale, self.shift.x, self.shift.y)
    }

    /// The corner and the size of the pixels that a rectangle touches, if it touches any.
    pub fn frame(&self, min: Vec2, max: Vec2) -> Result<Option<(IVec2, UVec2)>> {
        // Scaling leaves an edge that is on a pixel's a hair beside it.
        let (min, max) = ((min + 1e-3).floor(), (max - 1e-3).ceil());
        let (size, Self { id, max_side, .. }) = ((max - min).as_uvec2(), self);
        ensure!(
            size.max_element() <= *max_side,
            OutOfRange,
            "glyph {id} is {}x{} pixels, over the limit of {max_side} a side",
            size.x,
            size.y
        );
        // The largest pictures are worked on in several layers.
        check_room(size.element_product() as usize * 16)?;
        Ok((size.min_element() > 0).then_some((min.as_ivec2(), size)))
    }
}

/// `None` for a glyph without ink, such as a space.
pub(super) fn picture(face: &ScalableFace, request: Request) -> Result<Option<Picture>> {
    let (font, id) = (&face.font, GlyphId::new(request.id));
    let damaged = |e: crate::error::Error| e.about(format_args!("glyph {}", request.id));
    if let Some(glyph) = font.color_glyphs().get(id) {
        if request.outline.is_none() {
            return color_glyph::paint(face, &glyph, request).map_err(damaged);
        }
    } else if let Some(glyph) = font.bitmap_strikes().select_bitmap(id, Some(face.size)) {
        return if request.outline.is_some() {
            Ok(None)
        } else {
            scaled(face, &glyph, request).map_err(damaged)
        };
    }
    let path =
        path(font, id).map_err(damaged)?.and_then(|path| path.transform(request.transform(face)));
    path.map_or(Ok(None), |path| filled(&path, request))
}

/// In the font's units, with +Y up.
pub(super) fn path(font: &Font, id: GlyphId) -> Result<Option<Path>> {
    let Some(glyph) = font.outline_glyphs().get(id) else { return Ok(None) };
    let mut pen = Pen(PathBuilder::new());
    glyph
        .draw(&DrawOptions::new(), DrawMemory::Scratch, &mut pen)
        .map_err(|e| error!(Content, "its outline is damaged: {e}"))?;
    Ok(pen.0.finish())
}

fn filled(path: &Path, request: Request) -> Result<Option<Picture>> {
    let (bounds, reach) = (path.bounds(), request.outline.unwrap_or(0.0));
    let (min, max) = (vec2(bounds.left(), bounds.top()), vec2(bounds.right(), bounds.bottom()));
    let Some((offset, size)) = request.frame(min - reach, max + reach)? else { return Ok(None) };
    let fineness: u32 = if size.max_element() <= FINE_SIDE { 4 } else { 1 };
    let Some(mut mask) = Mask::new(size.x * fineness, size.y * fineness) else { return Ok(None) };
    let scale = fineness as f32;
    let transform =
        Transform::from_translate(-offset.x as f32, -offset.y as f32).post_scale(scale, scale);
    mask.fill_path(path, FillRule::Winding, true, transform);
    let stroke = |width: f32| {
        let (line_cap, line_join) = (LineCap::Round, LineJoin::Round);
        path.stroke(&Stroke { width: 2.0 * width, line_cap, line_join, ..Stroke::default() }, scale)
    };
    if let Some(band) = request.outline.and_then(stroke) {
        mask.fill_path(&band, FillRule::Winding, true, transform);
    }
    let (fineness, columns) = (fineness as usize, size.x as usize);
    let texels = collect_exact((0..columns * size.y as usize).map(|texel| {
        let corner = (texel / columns * columns * fineness + texel % columns) * fineness;
        let row = |y: usize| &mask.data()[corner + y * columns * fineness..][..fineness];
        let sum: usize = (0..fineness).flat_map(row).map(|&part| usize::from(part)).sum();
        let coverage = ((sum + fineness * fineness / 2) / (fineness * fineness)) as u8;
        Ok(Color::rgba(coverage, coverage, coverage, coverage))
    }))?;
    Ok(Some(Picture { offset, size, texels, has_colors: false }))
}

/// A picture that the font holds, brought to the face's size.
fn scaled(
    face: &ScalableFace,
    glyph: &BitmapGlyph<'_>,
    request: Request,
) -> Result<Option<Picture>> {
    let (width, height) = (glyph.width(), glyph.height());
    let image = match glyph.pixels() {
        Pixels::Png(file) => {
            let mut limits = Limits::default();
            (limits.max_image_width, limits.max_image_height) =
                (Some(MAX_PICTURE_SIDE), Some(MAX_PICTURE_SIDE));
            let mut reader = ImageReader::with_format(std::io::Cursor::new(file), ImageFormat::Png);
            reader.limits(limits);
            let damaged = |e| error!(Content, "its picture is damaged: {e}");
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
    let scale = face.size / vec2(glyph.ppem_x().into(), glyph.ppem_y().into()).max(Vec2::ONE);
    let extent = UVec2::from(image.dimensions()).as_vec2() * scale;
    let mut corner = vec2(glyph.x_bearing() as f32, -glyph.y_bearing() as f32)
        * face.pixels_per_unit
        + vec2(glyph.inner_x_bearing() as f32, -glyph.inner_y_bearing() as f32) * scale;
    corner.y -= if glyph.origin() == Origin::BottomLeft { extent.y } else { 0.0 };
    let corner = (corner + request.shift).round();
    let Some((offset, size)) = request.frame(corner, corner + extent.round())? else {
        return Ok(None);
    };
    let image = imageops::resize(&image, size.x, size.y, FilterType::Triangle);
    let has_colors = !matches!(glyph.pixels(), Pixels::Mask(_));
    Ok(Some(Picture { offset, size, texels: bytemuck::cast_slice(&image).to_vec(), has_colors }))
}

struct Pen(PathBuilder);

impl PathSink for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}
