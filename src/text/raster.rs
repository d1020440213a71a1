//! Rasterises one glyph.

use glam::{IVec2, UVec2, Vec2, vec2};
use read_fonts::model::Font;
use read_fonts::model::glyph::outline::{DrawMemory, DrawOptions, PathSink};
use read_fonts::types::GlyphId;
use tiny_skia::{FillRule, Mask, Path, PathBuilder, Transform};

use super::scalable::ScalableFace;
use super::{color_glyph, outline, strike};
use crate::error::{Result, ensure, error};
use crate::fallible::try_collect;
use crate::graphics::Color;

/// The number of subpixel positions for a glyph along each axis.
pub(super) const PHASES: f32 = 4.0;
/// Up to this size, a glyph is supersampled 4×4, for 256 coverage levels on any edge.
const MAX_SUPERSAMPLED_SIDE: u32 = 256;
/// The maximum glyph size. With its border, such an image fills an atlas page.
pub(super) const MAX_SIDE: u32 = 4094;

pub(super) struct GlyphImage {
    /// The offset from the glyph's origin to the top left corner.
    pub offset: IVec2,
    pub size: UVec2,
    /// The texels, with premultiplied alpha.
    pub texels: Vec<Color>,
    /// Whether the image has its own colours, which the text colour does not tint.
    pub has_colors: bool,
    /// Whether the glyph's [`Layer::Foreground`] is drawn over this image.
    pub has_foreground: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layer {
    Outline,
    Glyph,
    /// The parts of a colour glyph that use the text colour.
    Foreground,
}

/// The settings that all images in one atlas share.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Style {
    /// Texels per logical pixel.
    pub scale: Vec2,
    /// The width of outlines, in logical pixels.
    pub outline: f32,
}

/// Identifies one image of a glyph.
#[derive(Clone, Copy)]
pub(super) struct Key {
    pub font: u8,
    pub id: u32,
    /// The origin's subpixel position, in steps of 1 / [`PHASES`].
    pub phase: [u8; 2],
    pub layer: Layer,
}

impl Key {
    pub fn packed(self) -> u64 {
        let rest = [self.font, self.phase[0], self.phase[1], self.layer as u8];
        u64::from(u32::from_le_bytes(rest)) << 32 | u64::from(self.id)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Request {
    id: u32,
    pub scale: Vec2,
    /// The origin's subpixel offset, in texels.
    pub shift: Vec2,
    /// The stroke width, if the image is of the glyph's outline.
    outline: Option<f32>,
}

impl Request {
    /// The transform from font units to texels.
    pub fn transform(&self, face: &ScalableFace) -> Transform {
        let scale = face.pixels_per_unit * self.scale;
        let left = self.shift.x + face.boldness * self.scale.x;
        Transform::from_row(scale.x, 0.0, face.slant * scale.x, -scale.y, left, self.shift.y)
    }

    /// The top left corner and size of the pixels that a rectangle touches, or `None` if it touches none.
    pub fn frame(&self, min: Vec2, max: Vec2) -> Result<Option<(IVec2, UVec2)>> {
        // Tolerate the float error that scaling leaves on an edge that lies on a pixel boundary.
        let (min, max) = ((min + 1e-3).floor(), (max - 1e-3).ceil());
        let (size, id) = ((max - min).as_uvec2(), self.id);
        ensure!(
            size.max_element() <= MAX_SIDE,
            OutOfRange,
            "glyph {id} is {}x{} pixels, over the limit of {MAX_SIDE} a side",
            size.x,
            size.y
        );
        Ok((size.min_element() > 0).then_some((min.as_ivec2(), size)))
    }
}

/// Rasterises a glyph. Returns `None` for a glyph without ink, such as a space.
pub(super) fn rasterize(face: &ScalableFace, key: Key, style: Style) -> Result<Option<GlyphImage>> {
    let (font, id) = (&face.font, GlyphId::new(key.id));
    let is_outline = key.layer == Layer::Outline;
    let request = Request {
        id: key.id,
        scale: style.scale,
        shift: Vec2::from(key.phase.map(f32::from)) / PHASES,
        outline: is_outline.then_some(style.outline),
    };
    let damaged = |e: crate::error::Error| e.about(format_args!("glyph {}", key.id));
    let layers = font.color_glyphs().get(id);
    if let Some(glyph) = layers.as_ref().filter(|_| !is_outline) {
        return color_glyph::paint(face, glyph, key.layer, request).map_err(damaged);
    }
    let own_path = || Ok(path(font, id)?.and_then(|path| path.transform(request.transform(face))));
    let size = face.size * style.scale.max_element();
    // Rounding error in the scale must not skip the bitmap strike of exactly this size.
    let bitmap = font.bitmap_strikes().select_bitmap(id, Some(size - 0.01));
    let path = match bitmap.filter(|_| layers.is_none()) {
        Some(glyph)
            if strike::is_for_other_size(face, &glyph, request)
                && let Some(path) = own_path().map_err(damaged)? =>
        {
            Some(path)
        }
        Some(glyph) if is_outline => strike::shape(face, &glyph, request),
        Some(glyph) => return strike::scaled(face, &glyph, request).map_err(damaged),
        None => own_path().map_err(damaged)?,
    };
    let width = request.outline.unwrap_or(0.0) + face.boldness;
    path.map_or(Ok(None), |path| {
        filled(&path, Request { outline: Some(width).filter(|&w| w > 0.0), ..request })
    })
}

/// A glyph's path in font units, with +Y up.
pub(super) fn path(font: &Font, id: GlyphId) -> Result<Option<Path>> {
    let Some(glyph) = font.outline_glyphs().get(id) else { return Ok(None) };
    let mut pen = Pen(PathBuilder::new());
    glyph
        .draw(&DrawOptions::new(), DrawMemory::Scratch, &mut pen)
        .map_err(|e| error!(Content, "its outline is damaged: {e}"))?;
    Ok(pen.0.finish())
}

fn filled(path: &Path, request: Request) -> Result<Option<GlyphImage>> {
    let (bounds, reach) = (path.bounds(), request.outline.unwrap_or(0.0) * request.scale);
    let (min, max) = (vec2(bounds.left(), bounds.top()), vec2(bounds.right(), bounds.bottom()));
    let Some((offset, size)) = request.frame(min - reach, max + reach)? else { return Ok(None) };
    let supersampling: u32 = if size.max_element() <= MAX_SUPERSAMPLED_SIDE { 4 } else { 1 };
    let Some(mut mask) = Mask::new(size.x * supersampling, size.y * supersampling) else {
        return Ok(None);
    };
    let scale = supersampling as f32;
    let transform =
        Transform::from_translate(-offset.x as f32, -offset.y as f32).post_scale(scale, scale);
    mask.fill_path(path, FillRule::Winding, true, transform);
    if let Some(stroked) =
        request.outline.and_then(|width| outline::stroked(path, width, request.scale))
    {
        mask.fill_path(&stroked, FillRule::Winding, true, transform);
    }
    let (supersampling, columns) = (supersampling as usize, size.x as usize);
    let texels = try_collect((0..columns * size.y as usize).map(|texel| {
        let corner = (texel / columns * columns * supersampling + texel % columns) * supersampling;
        let row = |y: usize| &mask.data()[corner + y * columns * supersampling..][..supersampling];
        let sum: usize = (0..supersampling).flat_map(row).map(|&part| usize::from(part)).sum();
        let coverage =
            ((sum + supersampling * supersampling / 2) / (supersampling * supersampling)) as u8;
        Ok(Color::rgba(coverage, coverage, coverage, coverage))
    }))?;
    Ok(Some(GlyphImage { offset, size, texels, has_colors: false, has_foreground: false }))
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
