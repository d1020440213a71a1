//! Rasterises the layered colour glyphs of a COLR table, which most emoji fonts use.

use glam::vec2;
use read_fonts::model::Font;
use read_fonts::model::glyph::color::{
    Brush, ColorGlyph, ColorStop, CompositeMode, Extend, PaintSink,
};
use read_fonts::types::{BoundingBox, GlyphId, Matrix};
use tiny_skia::{
    BlendMode, Color, FillRule, GradientStop, LinearGradient, Mask, Paint, Path, PathBuilder,
    Pixmap, PixmapPaint, Point, RadialGradient, Rect, Shader, SpreadMode, SweepGradient, Transform,
};

use super::raster::{self, GlyphImage, Layer, Request};
use super::scalable::ScalableFace;
use crate::error::{Result, error};

pub(super) fn paint(
    face: &ScalableFace,
    glyph: &ColorGlyph<'_>,
    wanted: Layer,
    request: Request,
) -> Result<Option<GlyphImage>> {
    let damaged = |e| error!(Content, "its colour layers are damaged: {e}");
    let ink = glyph.extents().map_err(damaged)?;
    let scale = face.pixels_per_unit * request.scale;
    let corner = vec2(ink.x_bearing, -ink.y_bearing) * scale + request.shift;
    let extent = vec2(ink.width, ink.height).abs() * scale;
    let Some((offset, size)) = request.frame(corner, corner + extent)? else { return Ok(None) };
    let Some(layer) = Pixmap::new(size.x, size.y) else { return Ok(None) };
    let transform = request.transform(face).post_translate(-offset.x as f32, -offset.y as f32);
    let painted = |foreground: Color| {
        let mut painter = Painter {
            font: &face.font,
            layer: layer.clone(),
            below: vec![],
            transform,
            outer: vec![],
            clips: vec![],
            foreground,
            has_colors: false,
            has_foreground: false,
        };
        glyph.paint(&mut painter).map(|()| painter).map_err(damaged)
    };
    let Painter { layer: mut white, has_colors, has_foreground, .. } = painted(Color::WHITE)?;
    let is_mixed = has_colors && has_foreground;
    if is_mixed {
        let black = painted(Color::BLACK)?.layer;
        let black = bytemuck::cast_slice(black.data());
        for (white, &black) in bytemuck::cast_slice_mut(white.data_mut()).iter_mut().zip(black) {
            *white = separated(*white, black, wanted);
        }
    }
    let (texels, is_base) = (bytemuck::cast_slice(white.data()).to_vec(), wanted == Layer::Glyph);
    let (has_colors, has_foreground) = (has_colors && is_base, is_mixed && is_base);
    Ok(Some(GlyphImage { offset, size, texels, has_colors, has_foreground }))
}

/// Splits a texel into one of two layers, given its values with white and with black text. Drawing the
/// foreground layer in the text colour over the other layer reproduces the texel.
fn separated(white: [u8; 4], black: [u8; 4], wanted: Layer) -> [u8; 4] {
    let foreground = white[1].saturating_sub(black[1]);
    if wanted == Layer::Foreground {
        return [foreground; 4];
    }
    let [r, g, b, a] = black;
    let left = u32::from(u8::MAX - foreground).max(1);
    [r, g, b, a.saturating_sub(foreground)]
        .map(|c| ((u32::from(c) * 255 + left / 2) / left).min(255) as u8)
}

struct Painter<'a> {
    font: &'a Font,
    layer: Pixmap,
    below: Vec<Pixmap>,
    transform: Transform,
    /// The stack of saved transforms.
    outer: Vec<Transform>,
    /// The clip stack. Each mask is already intersected with those before it.
    clips: Vec<Mask>,
    /// The colour used for the text colour.
    foreground: Color,
    has_colors: bool,
    has_foreground: bool,
}

impl Painter<'_> {
    fn push_clip(&mut self, path: Option<Path>) {
        let empty =
            || Mask::new(self.layer.width(), self.layer.height()).expect("a layer has pixels");
        let mut mask = self.clips.last().filter(|_| path.is_some()).cloned().unwrap_or_else(empty);
        match path {
            Some(path) if self.clips.is_empty() => {
                mask.fill_path(&path, FillRule::Winding, true, self.transform)
            }
            Some(path) => mask.intersect_path(&path, FillRule::Winding, true, self.transform),
            None => {}
        }
        self.clips.push(mask);
    }

    /// An index that is not in the palette means the text colour.
    fn color(&mut self, index: u16, alpha: f32) -> Color {
        let palette = self.font.palettes().get(0);
        let entry = palette.and_then(|palette| palette.colors().get(usize::from(index)));
        self.has_colors |= entry.is_some();
        self.has_foreground |= entry.is_none();
        let mut color =
            entry.map_or(self.foreground, |c| Color::from_rgba8(c.red, c.green, c.blue, c.alpha));
        color.apply_opacity(alpha);
        color
    }

    fn stops(&mut self, stops: &[ColorStop]) -> Vec<GradientStop> {
        let stop = |stop: &ColorStop| {
            GradientStop::new(stop.offset, self.color(stop.palette_index, stop.alpha))
        };
        stops.iter().map(stop).collect()
    }

    fn shader(&mut self, brush: Brush<'_>) -> Option<Shader<'static>> {
        let point = |point: read_fonts::types::Point<f32>| Point::from_xy(point.x, point.y);
        let spread = |extend: Extend| match extend {
            Extend::Repeat => SpreadMode::Repeat,
            Extend::Reflect => SpreadMode::Reflect,
            _ => SpreadMode::Pad,
        };
        let transform = self.transform;
        match brush {
            Brush::Solid { palette_index, alpha } => {
                Some(Shader::SolidColor(self.color(palette_index, alpha)))
            }
            Brush::LinearGradient { p0, p1, color_stops, extend } => LinearGradient::new(
                point(p0),
                point(p1),
                self.stops(color_stops),
                spread(extend),
                transform,
            ),
            Brush::RadialGradient { c0, r0, c1, r1, color_stops, extend } => {
                let (r0, r1, stops) = (r0.max(0.0), r1.max(0.0), self.stops(color_stops));
                RadialGradient::new(point(c0), r0, point(c1), r1, stops, spread(extend), transform)
            }
            // tiny-skia's angles run clockwise, as they do when +Y is down.
            Brush::SweepGradient { c0, start_angle, end_angle, color_stops, extend } => {
                let (center, flipped) =
                    (Point::from_xy(c0.x, -c0.y), transform.pre_scale(1.0, -1.0));
                SweepGradient::new(
                    center,
                    start_angle,
                    end_angle,
                    self.stops(color_stops),
                    spread(extend),
                    flipped,
                )
            }
        }
    }
}

impl PaintSink for Painter<'_> {
    fn push_transform(&mut self, Matrix { xx, yx, xy, yy, dx, dy }: Matrix<f32>) {
        self.outer.push(self.transform);
        self.transform = self.transform.pre_concat(Transform::from_row(xx, yx, xy, yy, dx, dy));
    }

    fn pop_transform(&mut self) {
        self.transform = self.outer.pop().unwrap_or(self.transform);
    }

    fn push_clip_glyph(&mut self, glyph: GlyphId) {
        self.push_clip(raster::path(self.font, glyph).ok().flatten());
    }

    fn push_clip_box(&mut self, BoundingBox { x_min, y_min, x_max, y_max }: BoundingBox<f32>) {
        self.push_clip(Rect::from_ltrb(x_min, y_min, x_max, y_max).map(PathBuilder::from_rect));
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn fill(&mut self, brush: Brush<'_>) {
        let whole =
            Rect::from_xywh(0.0, 0.0, self.layer.width() as f32, self.layer.height() as f32);
        if let (Some(shader), Some(whole)) = (self.shader(brush), whole) {
            let paint = Paint { shader, anti_alias: false, ..Paint::default() };
            self.layer.fill_rect(whole, &paint, Transform::identity(), self.clips.last());
        }
    }

    fn push_layer(&mut self, _: CompositeMode) {
        self.below.push(self.layer.clone());
        self.layer.fill(Color::TRANSPARENT);
    }

    fn pop_layer_with_mode(&mut self, mode: CompositeMode) {
        let Some(below) = self.below.pop() else { return };
        let top = std::mem::replace(&mut self.layer, below);
        let blend_mode = BLEND_MODES.get(mode as usize).copied().unwrap_or_default();
        let paint = PixmapPaint { blend_mode, ..PixmapPaint::default() };
        self.layer.draw_pixmap(0, 0, top.as_ref(), &paint, Transform::identity(), None);
    }
}

/// The blend modes, indexed by their values in the COLR table.
const BLEND_MODES: [BlendMode; 28] = {
    use BlendMode::*;
    [
        Clear,
        Source,
        Destination,
        SourceOver,
        DestinationOver,
        SourceIn,
        DestinationIn,
        SourceOut,
        DestinationOut,
        SourceAtop,
        DestinationAtop,
        Xor,
        Plus,
        Screen,
        Overlay,
        Darken,
        Lighten,
        ColorDodge,
        ColorBurn,
        HardLight,
        SoftLight,
        Difference,
        Exclusion,
        Multiply,
        Hue,
        Saturation,
        BlendMode::Color,
        Luminosity,
    ]
};
