//! Maps a text's texels to the render target's physical pixels.
//!
//! A text is laid out in logical pixels, at the font's size. Its glyphs are rasterised at their final size,
//! after the sprite's scale, the batch's transform and the virtual size's scale, and are then drawn at one
//! texel per pixel.

use std::ops::RangeInclusive;

use glam::{Affine2, BVec2, Vec2, Vec4Swizzles, vec2};

use super::zooms::{Zooms, next_step, quantized};
use crate::error::{Result, ensure};
use crate::graphics::{Color, Rectangle, Texture2D};
use crate::sprite::{Sprite, SpriteBatch, SpriteEffects};

/// A text's bounding rectangle, transformed like one sprite.
#[derive(Clone, Copy)]
pub(super) struct TextRect {
    sprite: Sprite,
    size: Vec2,
    flipped: BVec2,
}

impl TextRect {
    pub fn new(mut sprite: Sprite, size: Vec2) -> Result<Self> {
        ensure!(sprite.source.is_none(), InvalidArgument, "text cannot have a source rectangle");
        if let Some(stretched) = sprite.size.take() {
            sprite.scale *= stretched / size.max(Vec2::ONE);
        }
        let flipped = match sprite.effects {
            SpriteEffects::None => BVec2::FALSE,
            SpriteEffects::FlipHorizontally => BVec2::new(true, false),
            SpriteEffects::FlipVertically => BVec2::new(false, true),
            SpriteEffects::FlipBoth => BVec2::TRUE,
        };
        Ok(Self { sprite, size, flipped })
    }

    #[inline(always)]
    pub fn add(
        &self,
        batch: &mut SpriteBatch<'_>,
        texture: &Texture2D,
        source: Rectangle,
        corner: Vec2,
        color: Color,
    ) -> Result<()> {
        let corner =
            Vec2::select(self.flipped, self.size - corner - source.size().as_vec2(), corner);
        let origin = self.sprite.origin - corner;
        batch.draw(texture, self.sprite.with_source(source).with_origin(origin).with_color(color))
    }

    /// The transform from the text's rectangle to the batch's coordinates.
    fn placement(&self) -> Affine2 {
        let Sprite { position, scale, rotation, origin, .. } = self.sprite;
        Affine2::from_scale_angle_translation(scale, rotation, position)
            * Affine2::from_translation(-origin)
    }
}

pub(super) struct Grid {
    /// Texels per logical pixel of the text.
    pub scale: Vec2,
    /// The text's rectangle, in texels.
    pub frame: TextRect,
    /// The transform from the text's logical pixels to the viewport, if it is known, and the viewport's size.
    view: Option<(Affine2, Vec2)>,
}

impl Grid {
    /// `scales` is the range of scales at which the font can be rasterised.
    pub fn new(
        batch: &SpriteBatch<'_>,
        frame: TextRect,
        scales: RangeInclusive<f32>,
        zooms: &mut Zooms,
    ) -> Self {
        let device = batch.device();
        let (view, pixels) = (device.viewport().bounds().size().as_vec2(), device.pixel_grid());
        let (fit, start) = (2.0 * pixels.xy().abs() / view, pixels.zw() - pixels.xy().abs());
        let allowed =
            |scale: Vec2| scale.max(Vec2::splat(*scales.start())).min(Vec2::splat(*scales.end()));
        let to_view = (batch.flat_transform(frame.sprite.depth))
            .map(|transform| transform * frame.placement())
            .filter(|to_view| to_view.is_finite() && to_view.matrix2.determinant().is_normal());
        let Some(to_view) = to_view else { return Self::at(frame, allowed(fit), None) };

        let to_pixels = Affine2::from_scale_angle_translation(fit, 0.0, start) * to_view;
        let (across, down) = (to_pixels.x_axis, to_pixels.y_axis);
        let exact = vec2(across.length(), down.length());
        let mut zoom = exact / fit;
        // A game that magnifies with point filtering wants visible texels.
        if batch.options().sampler.filter.magnifies_by_point() {
            zoom = zoom.min(Vec2::ONE);
        }
        if !zooms.is_steady(zoom, device.frame_number()) {
            zoom = zoom.map(next_step);
        }
        let mut grid = Self::at(frame, allowed(fit * zoom), Some((to_view, view)));

        let is_upright = [across, down].iter().all(|axis| {
            let axis = axis.abs();
            axis.min_element() <= 1e-5 * axis.max_element()
        });
        if is_upright && grid.scale.abs_diff_eq(exact, 2e-4 * exact.min_element()) {
            // Unscaled text keeps a fractional position, like any sprite.
            let is_unscaled = [fit, exact].map(quantized) == [Vec2::ONE; 2];
            let point = if is_unscaled { start } else { to_pixels.translation };
            let shift = to_pixels.matrix2.inverse() * (nearest_pixel(point) - point);
            grid.frame.sprite.origin -= shift * grid.scale;
            if !is_unscaled {
                grid.frame.size = nearest_pixel(grid.frame.size);
            }
        }
        grid
    }

    fn at(mut frame: TextRect, scale: Vec2, view: Option<(Affine2, Vec2)>) -> Self {
        let scale = if quantized(scale) == Vec2::ONE { Vec2::ONE } else { scale };
        frame.sprite.scale /= scale;
        frame.sprite.origin *= scale;
        frame.size *= scale;
        Self { scale, frame, view }
    }

    /// The minimum and maximum corners of the visible region, in texels.
    pub fn visible(&self) -> (Vec2, Vec2) {
        let Some((to_view, view)) = self.view else { return (Vec2::MIN, Vec2::MAX) };
        let from_view = to_view.inverse();
        let TextRect { size, flipped, .. } = self.frame;
        let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|corner| {
            let corner = from_view.transform_point2(corner * view) * self.scale;
            Vec2::select(flipped, size - corner, corner)
        });
        // Add a margin: snapping may have moved the text by half a pixel, and filtering reaches as far again.
        let fold = |pick: fn(Vec2, Vec2) -> Vec2| corners.into_iter().fold(corners[0], pick);
        (fold(Vec2::min) - 2.0, fold(Vec2::max) + 2.0)
    }
}

/// Rounds to the nearest pixel. Exact halves are common, so a bias keeps float error from changing their result.
#[inline]
pub(super) fn nearest_pixel(point: Vec2) -> Vec2 {
    (point + (0.5 + 1.0 / 64.0)).floor()
}
