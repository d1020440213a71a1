//! Scales the virtual resolution to the window.

use glam::{DVec2, UVec2, Vec2};

use super::Rectangle;
use crate::error::{Result, ensure};
use crate::platform::MAX_SURFACE_SIDE;

/// How the virtual resolution is scaled to the back buffer. The image is centred, and any area that it leaves
/// uncovered is black. Render targets are never scaled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PresentationMode {
    /// Scales to fit inside the back buffer, keeping the aspect ratio, with black bars.
    Letterbox,
    /// Scales to fill the back buffer, keeping the aspect ratio, and crops the excess.
    Overscan,
    /// Stretches to fill the back buffer, ignoring the aspect ratio.
    Stretch,
    /// Ignores the virtual resolution: one logical pixel is one physical pixel.
    NativeBackBuffer,
    /// Keeps the virtual height, and widens the logical size to fill a wider window. A narrower window is
    /// letterboxed.
    #[default]
    FixedHeightDynamicWidth,
    /// Scales by the largest integer factor that fits, aligned to pixels, for pixel art. In a window smaller than
    /// the virtual resolution it shrinks as `Letterbox` does. Draws are still rasterized at the window's
    /// resolution; use a [`PixelCanvas`](crate::PixelCanvas) to render at the virtual one.
    IntegerScale,
}

/// The mapping from a target's logical pixels to its physical ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Canvas {
    pub physical: UVec2,
    pub logical: UVec2,
    corner: DVec2,
    scale: DVec2,
}

impl Canvas {
    pub fn unscaled(size: UVec2) -> Self {
        Self { physical: size, logical: size, corner: DVec2::ZERO, scale: DVec2::ONE }
    }

    /// Neither size may have a side of 0.
    pub fn new(mode: PresentationMode, virtual_size: Option<UVec2>, physical: UVec2) -> Self {
        let (mut logical, surface) = (virtual_size.unwrap_or(physical), physical.as_dvec2());
        match mode {
            PresentationMode::NativeBackBuffer => logical = physical,
            PresentationMode::FixedHeightDynamicWidth => {
                let width = (surface.x * f64::from(logical.y) / surface.y).round();
                logical.x = logical.x.max(width as u32);
            }
            _ => {}
        }
        let ratio = surface / logical.as_dvec2();
        let whole = mode == PresentationMode::IntegerScale && ratio.min_element() >= 1.0;
        let scale = match mode {
            PresentationMode::Stretch => ratio,
            PresentationMode::Overscan => DVec2::splat(ratio.max_element()),
            _ if whole => DVec2::splat(ratio.min_element().floor()),
            _ => DVec2::splat(ratio.min_element()),
        };
        let corner = (surface - logical.as_dvec2() * scale) / 2.0;
        Self { physical, logical, corner: if whole { corner.floor() } else { corner }, scale }
    }

    pub fn physical_point(&self, logical: DVec2) -> DVec2 {
        self.corner + logical * self.scale
    }

    /// `None` outside the image or the window. The right and bottom edges are exclusive.
    pub fn logical_point(&self, physical: Vec2) -> Option<Vec2> {
        let inside =
            |p: Vec2, size: UVec2| p.cmpge(Vec2::ZERO).all() && p.cmplt(size.as_vec2()).all();
        let logical = ((physical.as_dvec2() - self.corner) / self.scale).as_vec2();
        (inside(logical, self.logical) && inside(physical, self.physical)).then_some(logical)
    }

    /// The physical pixels whose centres lie in a logical rectangle.
    pub fn pixels(&self, logical: Rectangle) -> Rectangle {
        let edge = |point: DVec2| {
            let pixel = (self.physical_point(point) - 0.5).ceil();
            pixel.clamp(DVec2::ZERO, self.physical.as_dvec2()).as_ivec2()
        };
        let corner = logical.position().as_dvec2();
        let (start, end) = (edge(corner), edge(corner + logical.size().as_dvec2()));
        Rectangle::new(start.x, start.y, end.x - start.x, end.y - start.y)
    }

    /// The letterbox bars: the physical pixels outside the image.
    pub fn bars(&self) -> impl Iterator<Item = Rectangle> + use<> {
        let all = Rectangle::from_size(self.physical);
        let picture = self.pixels(Rectangle::from_size(self.logical));
        let bars = [
            Rectangle { height: picture.y, ..all },
            Rectangle { y: picture.bottom(), ..all },
            Rectangle { x: 0, width: picture.x, ..picture },
            Rectangle { x: picture.right(), width: all.width, ..picture },
        ];
        bars.into_iter().filter_map(move |bar| bar.intersection(all))
    }
}

pub(super) fn check_virtual_size(size: Option<UVec2>) -> Result<()> {
    let UVec2 { x, y } = size.unwrap_or(UVec2::ONE);
    ensure!(
        x.min(y) > 0 && x.max(y) <= MAX_SURFACE_SIDE,
        OutOfRange,
        "a virtual size of {x}x{y} is outside the limit of 1 to {MAX_SURFACE_SIDE} per side"
    );
    Ok(())
}
