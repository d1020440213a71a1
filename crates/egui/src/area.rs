//! The screen area that the UI covers.

use cna_llgl::glam::{IVec2, Vec2};
use cna_llgl::{GraphicsDevice, Rectangle};
use egui::{Pos2, Rect};

pub(crate) struct Area {
    pub pixels: Rectangle,
    pub pixels_per_point: f32,
}

impl Area {
    /// The part of the back buffer inside any letterbox bars, which are painted over the rest.
    pub fn of_back_buffer(device: &GraphicsDevice, pixels_per_point: f32) -> Self {
        let [start, end] = [Vec2::ZERO, device.logical_size().as_vec2()].map(|corner| {
            let pixel = device.logical_to_window(corner) * device.display_scale();
            (pixel - 0.5).ceil().as_ivec2().clamp(IVec2::ZERO, device.back_buffer_size().as_ivec2())
        });
        Self {
            pixels: Rectangle::new(start.x, start.y, end.x - start.x, end.y - start.y),
            pixels_per_point,
        }
    }

    pub fn screen(&self) -> Rect {
        let size = self.pixels.size().as_vec2() / self.pixels_per_point;
        Rect::from_min_size(Pos2::ZERO, size.to_array().into())
    }

    pub fn point_at(&self, pixel: Vec2) -> Pos2 {
        ((pixel - self.pixels.position().as_vec2()) / self.pixels_per_point).to_array().into()
    }

    pub fn pixel_at(&self, point: Pos2) -> Vec2 {
        self.pixels.position().as_vec2() + Vec2::new(point.x, point.y) * self.pixels_per_point
    }

    /// Converts a rectangle from points to pixels, clipped to the area. `None` if nothing is left.
    pub fn pixels_of(&self, points: Rect) -> Option<Rectangle> {
        let points = points.intersect(self.screen());
        let [start, end] =
            [points.min, points.max].map(|point| self.pixel_at(point).round().as_ivec2());
        let size = end.saturating_sub(start);
        (size.min_element() > 0).then(|| Rectangle::new(start.x, start.y, size.x, size.y))
    }
}
