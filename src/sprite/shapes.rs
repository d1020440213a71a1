//! Lines and rectangles, as sprites of one white texel.

use glam::Vec2;

use super::{Sprite, SpriteBatch};
use crate::error::{Result, ensure};
use crate::graphics::{Color, Rectangle};

/// These draw at depth 0. For another depth, a rotation or fractions of a pixel, draw
/// [`GraphicsDevice::white_texture`](crate::GraphicsDevice::white_texture) as a sprite.
impl SpriteBatch<'_> {
    /// Fills a rectangle with a solid colour.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) for a negative width or height.
    pub fn fill_rectangle(&mut self, rectangle: Rectangle, color: Color) -> Result<()> {
        check_sides(rectangle)?;
        self.solid(Sprite::in_rectangle(rectangle), color)
    }

    /// Draws a border of `thickness` pixels just inside a rectangle. No pixel is drawn twice.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) for a negative width or height, or a thickness that is not finite
    /// and positive.
    pub fn draw_rectangle(
        &mut self,
        rectangle: Rectangle,
        thickness: f32,
        color: Color,
    ) -> Result<()> {
        check_sides(rectangle).and(check_thickness(thickness))?;
        let (corner, size) = (rectangle.position().as_vec2(), rectangle.size().as_vec2());
        let border = (size / 2.0).min(Vec2::splat(thickness));
        let (across, down) = (size.with_y(border.y), border.with_y(size.y - 2.0 * border.y));
        let sides = [
            (Vec2::ZERO, across),
            (Vec2::new(0.0, size.y - border.y), across),
            (border.with_x(0.0), down),
            (border.with_x(size.x - border.x), down),
        ];
        sides
            .into_iter()
            .try_for_each(|(at, size)| self.solid(Sprite::at(corner + at).with_size(size), color))
    }

    /// Draws a line of `thickness` pixels between two points, with flat ends and no antialiasing.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for a thickness that is not finite and positive.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a point is not finite.
    pub fn draw_line(&mut self, from: Vec2, to: Vec2, thickness: f32, color: Color) -> Result<()> {
        check_thickness(thickness)?;
        let line = Sprite::at(from).with_size(Vec2::new(from.distance(to), thickness));
        self.solid(
            line.with_origin(Vec2::new(0.0, 0.5)).with_rotation((to - from).to_angle()),
            color,
        )
    }

    fn solid(&mut self, sprite: Sprite, color: Color) -> Result<()> {
        let white = self.device().white_texture().clone();
        self.draw(&white, sprite.with_color(color))
    }
}

fn check_sides(rectangle: Rectangle) -> Result<()> {
    ensure!(
        rectangle.size().min_element() >= 0,
        OutOfRange,
        "{rectangle:?} has a negative width or height"
    );
    Ok(())
}

fn check_thickness(thickness: f32) -> Result<()> {
    ensure!(
        thickness > 0.0 && thickness.is_finite(),
        OutOfRange,
        "a thickness of {thickness} must be finite and greater than 0"
    );
    Ok(())
}
