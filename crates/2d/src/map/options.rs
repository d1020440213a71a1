//! How a map is drawn.

use cna_llgl::anyhow::{Result, ensure};
use cna_llgl::glam::{Affine2, Mat4, Vec2, Vec4Swizzles};
use cna_llgl::{Color, SpriteBatch};

/// How a [`TileMap`](crate::TileMap) is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct MapOptions {
    pub(super) seconds: f32,
    pub(super) position: Vec2,
    pub(super) color: Color,
    pub(super) depth: f32,
    pub(super) has_parallax: bool,
    view: Option<[Vec2; 2]>,
}

impl Default for MapOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl MapOptions {
    /// The defaults: time 0, the position (0, 0), white, depth 0 and parallax on.
    pub const fn new() -> Self {
        Self {
            seconds: 0.0,
            position: Vec2::ZERO,
            color: Color::WHITE,
            depth: 0.0,
            has_parallax: true,
            view: None,
        }
    }

    /// Sets the playback time of animated tiles, in seconds.
    pub const fn with_time(self, seconds: f32) -> Self {
        Self { seconds, ..self }
    }

    /// Sets where the map's origin is drawn.
    pub const fn with_position(self, position: Vec2) -> Self {
        Self { position, ..self }
    }

    /// Sets a tint that multiplies everything drawn, as a sprite's colour does.
    pub const fn with_color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Sets the depth of all the map's sprites, for a batch that sorts by depth.
    pub const fn with_depth(self, depth: f32) -> Self {
        Self { depth, ..self }
    }

    /// Sets whether layers scroll by their parallax factors.
    pub const fn with_parallax(self, has_parallax: bool) -> Self {
        Self { has_parallax, ..self }
    }

    /// Sets the visible area, in the coordinates before the batch's transform.
    ///
    /// The map is culled to this area, and its centre is the camera position for parallax.
    ///
    /// By default the area is derived from the batch's transform and the viewport. Set it if a perspective, a stock
    /// effect or a custom vertex shader positions the sprites.
    pub const fn with_view(self, top_left: Vec2, bottom_right: Vec2) -> Self {
        Self { view: Some([top_left, bottom_right]), ..self }
    }

    /// Validates the options and returns the visible area, or `None` if the transform is singular.
    pub(super) fn view(&self, batch: &SpriteBatch<'_>) -> Result<Option<[Vec2; 2]>> {
        let Self { seconds, position, depth, view, .. } = *self;
        ensure!(
            seconds.is_finite() && position.is_finite() && depth.is_finite(),
            "a map's time {seconds}, position {position} and depth {depth} must be finite"
        );
        if let Some([min, max]) = view {
            ensure!(
                (max - min).is_finite() && min.cmple(max).all(),
                "a map's view from {min} to {max} must be finite, and run from the top left to the bottom right"
            );
            return Ok(view);
        }
        let Mat4 { x_axis, y_axis, z_axis, w_axis } = batch.options().transform();
        let origin = w_axis + z_axis * depth;
        ensure!(
            [x_axis.w, y_axis.w, origin.w] == [0.0, 0.0, 1.0]
                && batch.options().stock_effect().is_none(),
            "the batch has a perspective or a stock effect, so the map needs `MapOptions::with_view`"
        );
        let to_world = Affine2::from_cols(x_axis.xy(), y_axis.xy(), origin.xy()).inverse();
        let size = batch.device().viewport().bounds().size().as_vec2();
        let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];
        let corners = corners.map(|corner| to_world.transform_point2(corner * size));
        let min = corners.into_iter().fold(Vec2::INFINITY, Vec2::min);
        let max = corners.into_iter().fold(Vec2::NEG_INFINITY, Vec2::max);
        Ok((to_world.is_finite() && (max - min).is_finite()).then_some([min, max]))
    }
}
