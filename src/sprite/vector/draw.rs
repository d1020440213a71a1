//! Adds a shape to a batch.

use std::cell::Cell;

use glam::{DAffine2, DVec2, Vec4};

use super::coverage::Sweep;
use super::flatten::Flattener;
use super::rounded_box::RoundedBox;
use super::shape::Geometry;
use super::stroke::Stroker;
use super::{FillRule, Shape2D, StrokeStyle};
use crate::error::{Result, ensure};
use crate::graphics::{Blend, BlendFunction, Color, HighWaterMark, Scratch};
use crate::sprite::triangles::check_triangle_count;
use crate::sprite::view::uses_vertex_colors;
use crate::sprite::{SpriteBatch, SpriteOptions, Vertex2D};

/// The maximum distance of a flattened curve from the true curve, in pixels.
const TOLERANCE: f64 = 0.04;

/// How coverage is applied to the colour of a partly covered pixel.
#[derive(Clone, Copy, PartialEq)]
enum Fade {
    /// No colour leaves the target unchanged under this blend state, so the edge is hard.
    None,
    AllChannels,
    AlphaAlone,
}

impl Fade {
    #[inline]
    fn under(options: &SpriteOptions) -> Self {
        let blend = &options.blend;
        let keeps_target = matches!(
            blend.color_blend_function,
            BlendFunction::Add | BlendFunction::ReverseSubtract
        );
        match (blend.color_source_blend, blend.color_destination_blend) {
            _ if !keeps_target || !uses_vertex_colors(options) => Self::None,
            (Blend::SourceAlpha, Blend::One | Blend::InverseSourceAlpha) => Self::AlphaAlone,
            (_, Blend::One | Blend::InverseSourceAlpha | Blend::InverseSourceColor) => {
                Self::AllChannels
            }
            _ => Self::None,
        }
    }
}

/// The scratch buffers for tessellation.
#[derive(Default)]
struct Tessellator {
    flattener: Flattener,
    outline: Vec<DVec2>,
    sweep: Sweep,
    needed: HighWaterMark,
}

impl Scratch for Tessellator {
    fn trim(&mut self) {
        let points = self.flattener.points.capacity() * size_of::<DVec2>();
        if self.needed.is_far_below(points + self.sweep.allocated_bytes()) {
            *self = Self::default();
        }
    }
}

impl Tessellator {
    /// `plane` transforms the batch's coordinates to pixels, and `bounds` is the visible area in pixels.
    fn tessellate(
        &mut self,
        shape: &Shape2D<'_>,
        stroke: Option<StrokeStyle>,
        (plane, bounds): (DAffine2, [DVec2; 2]),
        (color, fade): (Color, Fade),
        added: &mut Vec<Vertex2D>,
    ) -> Result<()> {
        let Self { flattener, outline, sweep, needed } = self;
        let to_pixels = shape.transform.map_or(plane, |own| plane * own.as_daffine2());
        if !to_pixels.matrix2.determinant().is_normal() {
            return Ok(());
        }
        let tolerance = TOLERANCE / largest_scale(&to_pixels);
        flattener.flatten(shape.geometry, tolerance, stroke.is_some())?;

        sweep.start(bounds);
        let mut stroker = stroke.map(|style| Stroker { style, tolerance, outline, count: 0 });
        for contour in &flattener.contours {
            let points = &flattener.points[contour.points.clone()];
            match &mut stroker {
                None => sweep
                    .add_polygon(points.iter().map(|point| to_pixels.transform_point2(point.at))),
                Some(stroker) => stroker.stroke(points, contour.is_closed, |polygon| {
                    sweep.add_polygon(
                        polygon.iter().map(|&point| to_pixels.transform_point2(point)),
                    );
                })?,
            }
        }
        needed.record(flattener.points.len() * size_of::<DVec2>() + sweep.used_bytes());

        let (from_pixels, to_texture) =
            (plane.inverse(), to_unit_square(flattener) * to_pixels.inverse());
        let whole = Vec4::from(color);
        let vertex = |(pixel, coverage): (DVec2, f32)| {
            let faded = whole * coverage.clamp(0.0, 1.0);
            let color = if fade == Fade::AlphaAlone { whole.with_w(faded.w) } else { faded };
            Vertex2D::new(from_pixels.transform_point2(pixel).as_vec2(), color.into())
                .with_texture_coordinate(to_texture.transform_point2(pixel).as_vec2())
        };
        let count = Cell::new(0);
        sweep.run(
            if stroke.is_some() { FillRule::NonZero } else { shape.fill_rule },
            fade != Fade::None,
            &mut |trapezoid| {
                let [a, b, c, d] = trapezoid.map(vertex);
                added.extend([a, b, c, c, b, d]);
                count.set(added.len() / 3);
            },
            &|| check_triangle_count(count.get()),
        )
    }
}

/// The most that a transform stretches any direction.
fn largest_scale(transform: &DAffine2) -> f64 {
    let (x, y) = (transform.matrix2.x_axis, transform.matrix2.y_axis);
    ((x + y.perp()).length() + (x - y.perp()).length()) / 2.0
}

/// Maps the shape's bounding box to the unit square, which an effect receives as the texture coordinate.
fn to_unit_square(flattener: &Flattener) -> DAffine2 {
    let points = flattener.points.iter().map(|point| point.at);
    let (least, most) =
        points.fold((DVec2::MAX, DVec2::MIN), |(least, most), at| (least.min(at), most.max(at)));
    let scale = (most - least).map(|side| if side > 0.0 { side.recip() } else { 0.0 });
    DAffine2::from_scale(scale) * DAffine2::from_translation(-least)
}

impl SpriteBatch<'_> {
    /// Fills a shape, with antialiased edges. It is sorted with the sprites and shares their draw calls.
    ///
    /// ```
    /// use cna_llgl::glam::vec2;
    /// use cna_llgl::*;
    ///
    /// let mut device = GraphicsDevice::hidden(DeviceOptions::new(16, 16))?;
    /// let mut batch = SpriteBatch::begin(&mut device, SpriteOptions::new())?;
    /// batch.fill_shape(Shape2D::circle(vec2(8.0, 8.0), 6.0), Color::RED)?;
    /// batch.end()?;
    /// let pixels = device.back_buffer_data()?;
    /// assert_eq!((pixels[0], pixels[8 * 16 + 8]), (Color::BLACK, Color::RED));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Nothing is added on any of these errors:
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a number is not finite, or for a
    ///   [`Shape2D::line`].
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for a negative radius or side, for more than 4,194,304 points
    ///   after flattening curves, for edges that span more than 16,777,216 pixel rows in total, or for exceeding the
    ///   batch's [triangle limit](Self::draw_mesh).
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if the batch's effect has a custom vertex shader, or the shape
    ///   is tilted in perspective.
    ///
    /// In [`SpriteSortMode::Immediate`](crate::SpriteSortMode::Immediate), also any error of [`end`](Self::end).
    #[doc(alias("fill_circle", "fill_ellipse", "fill_polygon", "fill_path"))]
    pub fn fill_shape<'s>(&mut self, shape: impl Into<Shape2D<'s>>, color: Color) -> Result<()> {
        let shape: Shape2D<'_> = shape.into();
        ensure!(
            !matches!(shape.geometry, Geometry::Line { .. }),
            InvalidArgument,
            "a line has no interior to fill; use draw_shape"
        );
        self.add_shape(&shape, None, color)
    }

    /// Strokes a shape's outline with a width or a [`StrokeStyle`].
    ///
    /// No pixel is drawn twice, even where the outline intersects itself.
    ///
    /// # Errors
    ///
    /// As for [`fill_shape`](Self::fill_shape), except that a line is valid. Also
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) for a width that is not finite and positive, or a miter limit below
    /// 1.
    #[doc(alias(
        "stroke",
        "draw_circle",
        "draw_arc",
        "draw_polygon",
        "draw_polyline",
        "draw_path"
    ))]
    pub fn draw_shape<'s>(
        &mut self,
        shape: impl Into<Shape2D<'s>>,
        stroke: impl Into<StrokeStyle>,
        color: Color,
    ) -> Result<()> {
        let stroke: StrokeStyle = stroke.into();
        stroke.check()?;
        self.add_shape(&shape.into(), Some(stroke), color)
    }

    fn add_shape(
        &mut self,
        shape: &Shape2D<'_>,
        stroke: Option<StrokeStyle>,
        color: Color,
    ) -> Result<()> {
        shape.check()?;
        let view = self.view();
        let (plane, bounds) = (view.plane(shape.depth)?, view.bounds);
        let options = self.options();
        let fade = if shape.is_antialiased { Fade::under(options) } else { Fade::None };

        // A box needs the built-in sprite shader, and its quad's transparent corners must write no depth or stencil.
        let depth = &options.depth_stencil;
        let writes_corners =
            depth.stencil_enable || (depth.depth_buffer_enable && depth.depth_buffer_write_enable);
        let has_effect = options.has_shared_effect() || options.stock_effect().is_some();
        if fade != Fade::None
            && !writes_corners
            && !has_effect
            && let Some(rounded) = RoundedBox::of(shape.geometry, stroke)
            && let Some(quad) = rounded.quad(shape, plane.matrix2, color, fade == Fade::AlphaAlone)
        {
            return self.add_box(quad);
        }

        let mut tessellator = self.device_mut().take_scratch::<Tessellator>();
        let outcome = self.add_triangles(None, shape.depth, |added| {
            tessellator.tessellate(shape, stroke, (plane, bounds), (color, fade), added)
        });
        self.device_mut().keep_scratch(tessellator);
        outcome
    }
}
