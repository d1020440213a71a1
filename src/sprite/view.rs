//! The mapping from a batch's coordinates to the target's physical pixels, and the winding order that is not culled.

use glam::{DAffine2, DMat4, DVec2, DVec4, Vec4Swizzles, dvec2};

use super::SpriteOptions;
use crate::effects::StockEffect;
use crate::error::{Result, bail, ensure};
use crate::graphics::{CullMode, GraphicsDevice, PixelCenter};

/// The winding order, in the batch's coordinates, that is not culled. An ordinary sprite is clockwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Facing {
    Either,
    Clockwise,
    CounterClockwise,
    /// A vertex shader or a perspective decides, so a triangle is submitted in both orders and one is culled.
    Unknown,
}

impl Facing {
    /// Returns whether to submit a triangle as it is, and whether to submit it reversed, so that it is drawn exactly
    /// once.
    #[inline]
    pub fn copies(self, is_clockwise: bool) -> (bool, bool) {
        match self {
            Self::Either => (true, false),
            Self::Clockwise => (is_clockwise, !is_clockwise),
            Self::CounterClockwise => (!is_clockwise, is_clockwise),
            Self::Unknown => (true, true),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct View {
    /// The transform to homogeneous pixels, or `None` under a custom vertex shader.
    to_pixels: Option<DMat4>,
    /// The minimum and maximum corners of the viewport, in pixels.
    pub bounds: [DVec2; 2],
    pub facing: Facing,
}

impl View {
    /// Uses the device's current rasterizer state.
    pub fn new(device: &GraphicsDevice, options: &SpriteOptions) -> Self {
        let grid = device.pixel_grid().as_dvec4();
        let (reach, mut center) = (grid.xy().abs(), grid.zw());
        let bounds = [(center - reach).floor(), (center + reach).ceil()]
            .map(|corner| corner.clamp(DVec2::ZERO, DVec2::splat(16384.0)));

        let mut transform = options.transform.as_dmat4();
        let to_clip = match options.stock_effect() {
            Some(effect) => {
                if device.pixel_center() == PixelCenter::Direct3D9 {
                    center += 0.5;
                }
                // The effect gets x, y and depth alone.
                (transform.x_axis.w, transform.y_axis.w) = (0.0, 0.0);
                (transform.z_axis.w, transform.w_axis.w) = (0.0, 1.0);
                Some(effect.world_view_projection())
            }
            None if options.has_vertex_shader() => None,
            None => {
                let size = device.viewport().bounds().size().as_dvec2();
                Some(scale_then_offset(dvec2(2.0, -2.0) / size, dvec2(-1.0, 1.0)))
            }
        };
        let to_pixels = to_clip.map(|it| scale_then_offset(grid.xy(), center) * it * transform);

        let is_mirrored = (to_pixels.and_then(|matrix| affine_at(&matrix, 0.0)))
            .map(|plane| plane.matrix2.determinant() < 0.0);
        let facing = match (device.rasterizer_state().cull_mode, is_mirrored) {
            (CullMode::None, _) => Facing::Either,
            (_, None) => Facing::Unknown,
            (CullMode::CullCounterClockwiseFace, Some(false))
            | (CullMode::CullClockwiseFace, Some(true)) => Facing::Clockwise,
            _ => Facing::CounterClockwise,
        };
        Self { to_pixels, bounds, facing }
    }

    /// The transform from the batch's coordinates at one depth to pixels.
    #[inline]
    pub fn plane(&self, depth: f32) -> Result<DAffine2> {
        let Some(to_pixels) = &self.to_pixels else {
            bail!(
                Unsupported,
                "a shape is tessellated in screen space, so it cannot be drawn with a custom vertex shader; \
                 use only a fragment shader, or draw the shape into a render target first"
            );
        };
        ensure!(to_pixels.is_finite(), InvalidArgument, "the effect's matrices are not finite");
        let Some(plane) = affine_at(to_pixels, depth) else {
            bail!(
                Unsupported,
                "a shape is tessellated in screen space, so it cannot be tilted in perspective or lie \
                 behind the camera; draw it into a render target first"
            );
        };
        Ok(plane)
    }

    /// Whether the transform to pixels has no scale, rotation or flip.
    pub fn is_unscaled(&self, depth: f32) -> bool {
        (self.to_pixels.and_then(|matrix| affine_at(&matrix, depth)))
            .is_some_and(|plane| plane.matrix2.abs_diff_eq(glam::DMat2::IDENTITY, 1e-6))
    }
}

/// Whether the batch's effect uses vertex colours.
pub(super) fn uses_vertex_colors(options: &SpriteOptions) -> bool {
    match options.stock_effect() {
        None => true,
        Some(StockEffect::Basic(effect)) => effect.vertex_color_enabled,
        Some(StockEffect::AlphaTest(effect)) => effect.vertex_color_enabled,
        Some(_) => false,
    }
}

fn scale_then_offset(scale: DVec2, offset: DVec2) -> DMat4 {
    let origin = offset.extend(0.0).extend(1.0);
    DMat4::from_cols(DVec4::X * scale.x, DVec4::Y * scale.y, DVec4::Z, origin)
}

#[inline]
fn affine_at(matrix: &DMat4, depth: f32) -> Option<DAffine2> {
    let DMat4 { x_axis, y_axis, z_axis, w_axis } = *matrix;
    let origin = w_axis + z_axis * f64::from(depth);
    (x_axis.w == 0.0 && y_axis.w == 0.0 && origin.w > 0.0).then(|| {
        let [x, y, origin] = [x_axis, y_axis, origin].map(|column| column.xy() / origin.w);
        DAffine2::from_cols(x, y, origin)
    })
}
