//! The mouse cursor and the window icon.

use std::sync::Arc;

use glam::{IVec2, UVec2};
use winit::window::{CursorIcon, Icon};

use super::Context;
use crate::error::{Result, ensure, error};
use crate::graphics::Color;

const MAX_CURSOR_SIDE: u32 = 256;
const MAX_ICON_SIDE: u32 = 1024;

/// A standard mouse cursor from the system's theme. If the theme lacks it, a similar one is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cursor {
    /// The usual arrow.
    #[default]
    Arrow,
    /// The I-beam for text.
    Text,
    /// The pointing hand for links.
    Hand,
    /// A crosshair.
    Crosshair,
    /// The busy cursor, such as an hourglass.
    Wait,
    /// The cursor for a program that is busy but still takes input.
    Progress,
    /// A question mark.
    Help,
    /// The cursor for a forbidden action.
    NotAllowed,
    /// Arrows in all four directions.
    Move,
    /// An open hand.
    Grab,
    /// A closed hand.
    Grabbing,
    /// The drag-and-drop cursor for copying.
    Copy,
    /// A magnifying glass with a plus.
    ZoomIn,
    /// A magnifying glass with a minus.
    ZoomOut,
    /// Left-right resize arrows.
    ResizeHorizontal,
    /// Up-down resize arrows.
    ResizeVertical,
    /// Diagonal resize arrows, from bottom left to top right (CSS's `nesw-resize`).
    ResizeRising,
    /// Diagonal resize arrows, from top left to bottom right (CSS's `nwse-resize`).
    ResizeFalling,
}

impl Cursor {
    fn native(self) -> CursorIcon {
        match self {
            Self::Arrow => CursorIcon::Default,
            Self::Text => CursorIcon::Text,
            Self::Hand => CursorIcon::Pointer,
            Self::Crosshair => CursorIcon::Crosshair,
            Self::Wait => CursorIcon::Wait,
            Self::Progress => CursorIcon::Progress,
            Self::Help => CursorIcon::Help,
            Self::NotAllowed => CursorIcon::NotAllowed,
            Self::Move => CursorIcon::Move,
            Self::Grab => CursorIcon::Grab,
            Self::Grabbing => CursorIcon::Grabbing,
            Self::Copy => CursorIcon::Copy,
            Self::ZoomIn => CursorIcon::ZoomIn,
            Self::ZoomOut => CursorIcon::ZoomOut,
            Self::ResizeHorizontal => CursorIcon::EwResize,
            Self::ResizeVertical => CursorIcon::NsResize,
            Self::ResizeRising => CursorIcon::NeswResize,
            Self::ResizeFalling => CursorIcon::NwseResize,
        }
    }
}

fn check_image(what: &str, size: UVec2, pixels: &[Color], limit: u32) -> Result<()> {
    let (UVec2 { x: width, y: height }, count) = (size, pixels.len());
    ensure!(
        size.min_element() > 0 && size.max_element() <= limit,
        OutOfRange,
        "{what} of {width}x{height} is outside the limit of 1 to {limit} pixels per side"
    );
    ensure!(
        count == size.element_product() as usize,
        InvalidArgument,
        "{what} of {width}x{height} needs {} pixels, not {count}",
        size.element_product()
    );
    Ok(())
}

fn with_straight_alpha(pixels: &[Color]) -> Vec<u8> {
    let straight = |&Color { r, g, b, a }: &Color| {
        let [r, g, b] =
            [r, g, b].map(|c| (f32::from(c) * 255.0 / f32::from(a.max(1))).round() as u8);
        [r, g, b, a]
    };
    pixels.iter().flat_map(straight).collect()
}

/// A mouse cursor with a custom image. The system draws it, so it does not lag behind the mouse.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias("MouseCursor", "hardware_cursor"))]
pub struct CustomCursor {
    size: UVec2,
    hotspot: UVec2,
    pixels: Arc<[Color]>,
}

impl CustomCursor {
    /// Creates a cursor from premultiplied `pixels`, top row first, as in a loaded texture. `hotspot` is the pixel
    /// that marks the pointer's position.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the width or height is outside 1 to 256, or the hotspot is
    ///   outside the image.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) unless there are `width * height` pixels.
    pub fn new(width: u32, height: u32, pixels: &[Color], hotspot: UVec2) -> Result<Self> {
        let size = UVec2::new(width, height);
        check_image("a cursor", size, pixels, MAX_CURSOR_SIDE)?;
        ensure!(
            hotspot.cmplt(size).all(),
            OutOfRange,
            "a hotspot of {hotspot} is outside the cursor's {width}x{height}"
        );
        Ok(Self { size, hotspot, pixels: pixels.into() })
    }
}

/// A magnifying glass with a plus or a minus, in black with a white outline.
fn magnifier(has_plus: bool) -> CustomCursor {
    const SIDE: i32 = 24;
    const MIDDLE: IVec2 = IVec2::splat(9);
    let is_inked = |pixel: IVec2| {
        let (from_middle, IVec2 { x, y }) = (pixel - MIDDLE, (pixel - MIDDLE).abs());
        let is_ring = (42..=68).contains(&from_middle.length_squared());
        let is_handle =
            (6..=13).contains(&from_middle.x) && from_middle.y > 0 && (x - y).abs() <= 1;
        is_ring || is_handle && y <= 13 || y == 0 && x <= 3 || has_plus && x == 0 && y <= 3
    };
    let color = |index: i32| {
        let pixel = IVec2::new(index % SIDE, index / SIDE);
        match (0..9).any(|near| is_inked(pixel + IVec2::new(near % 3, near / 3) - 1)) {
            true if is_inked(pixel) => Color::BLACK,
            true => Color::WHITE,
            false => Color::TRANSPARENT,
        }
    };
    let pixels = (0..SIDE * SIDE).map(color).collect();
    CustomCursor { size: UVec2::splat(SIDE as u32), hotspot: MIDDLE.as_uvec2(), pixels }
}

/// The cursor that the game has set.
#[derive(Debug, Default, PartialEq)]
pub(super) enum ActiveCursor {
    #[default]
    Inherited,
    Standard(Cursor),
    Custom(CustomCursor),
}

impl Context {
    /// Sets the cursor shown over the window. Setting the same cursor again costs nothing.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn set_cursor(&mut self, cursor: Cursor) -> Result<()> {
        if self.cursor == ActiveCursor::Standard(cursor) {
            return Ok(());
        }
        let available =
            self.window.desktop(|desktop, _| desktop.available_cursor(cursor.native()))?;
        match (available, cursor) {
            (None, Cursor::ZoomIn | Cursor::ZoomOut) => {
                self.set_custom_cursor(&magnifier(cursor == Cursor::ZoomIn))?
            }
            (icon, _) => {
                self.window.request(|window| window.set_cursor(icon.unwrap_or(cursor.native())))?
            }
        }
        self.cursor = ActiveCursor::Standard(cursor);
        Ok(())
    }

    /// Like [`set_cursor`](Self::set_cursor), but shows a custom image.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn set_custom_cursor(&mut self, cursor: &CustomCursor) -> Result<()> {
        if matches!(&self.cursor, ActiveCursor::Custom(shown) if shown == cursor) {
            return Ok(());
        }
        let bytes = match self.window.desktop(|desktop, _| desktop.takes_premultiplied_cursor())? {
            true => bytemuck::cast_slice(&cursor.pixels).to_vec(),
            false => with_straight_alpha(&cursor.pixels),
        };
        let ([width, height], [x, y]) =
            (cursor.size.as_u16vec2().to_array(), cursor.hotspot.as_u16vec2().to_array());
        let source = winit::window::CustomCursor::from_rgba(bytes, width, height, x, y);
        let source = source.map_err(|cause| error!(InvalidArgument, "{cause}"))?;
        self.window.set_custom_cursor(source)?;
        self.cursor = ActiveCursor::Custom(cursor.clone());
        Ok(())
    }

    /// Sets the window icon from premultiplied `pixels`, top row first.
    ///
    /// Wayland ignores it, and takes the icon from the `.desktop` file that is named after the program.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the width or height is outside 1 to 1,024.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) unless there are `width * height` pixels.
    /// - [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn set_icon(&mut self, width: u32, height: u32, pixels: &[Color]) -> Result<()> {
        check_image("an icon", UVec2::new(width, height), pixels, MAX_ICON_SIDE)?;
        let icon = Icon::from_rgba(with_straight_alpha(pixels), width, height);
        let icon = icon.map_err(|cause| error!(InvalidArgument, "{cause}"))?;
        self.window.desktop(|desktop, window| desktop.set_icon(window, icon))
    }
}
