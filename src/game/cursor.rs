//! The pictures that the desktop shows for a game: its cursor and its icon.

use std::sync::Arc;

use glam::{IVec2, UVec2};
use winit::window::{CursorIcon, Icon};

use super::Context;
use crate::error::{Result, ensure, error};
use crate::graphics::Color;

const MAX_CURSOR_SIDE: u32 = 256;
const MAX_ICON_SIDE: u32 = 1024;

/// A cursor of the desktop's theme. If the theme lacks it, a plain one of a like shape is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cursor {
    /// The usual arrow.
    #[default]
    Arrow,
    /// The beam over text.
    Text,
    /// The hand over a link.
    Hand,
    /// A thin cross.
    Crosshair,
    /// The program is busy.
    Wait,
    /// The program is busy, but can be used.
    Progress,
    /// A question mark.
    Help,
    /// This cannot be done here.
    NotAllowed,
    /// Arrows in all four directions.
    Move,
    /// An open hand.
    Grab,
    /// A closed hand.
    Grabbing,
    /// Dropping here makes a copy.
    Copy,
    /// A lens with a plus.
    ZoomIn,
    /// A lens with a minus.
    ZoomOut,
    /// Arrows to the left and right.
    ResizeHorizontal,
    /// Arrows up and down.
    ResizeVertical,
    /// Arrows to the bottom left and top right.
    ResizeRising,
    /// Arrows to the top left and bottom right.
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

fn check_picture(what: &str, size: UVec2, pixels: &[Color], limit: u32) -> Result<()> {
    let (UVec2 { x: width, y: height }, count) = (size, pixels.len());
    ensure!(
        size.min_element() > 0 && size.max_element() <= limit,
        OutOfRange,
        "{what} of {width}x{height} is outside the limit of 1 to {limit} a side"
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

/// A cursor of the game's own. The desktop draws it, so it does not lag behind the mouse.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CustomCursor {
    size: UVec2,
    hotspot: UVec2,
    pixels: Arc<[Color]>,
}

impl CustomCursor {
    /// A cursor of premultiplied `pixels` in rows from the top, as a loaded texture has them.
    /// `hotspot` is the pixel that points.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for a side outside 1 to 256, or a hotspot
    ///   outside the picture.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for another number of pixels.
    pub fn new(width: u32, height: u32, pixels: &[Color], hotspot: UVec2) -> Result<Self> {
        let size = UVec2::new(width, height);
        check_picture("a cursor", size, pixels, MAX_CURSOR_SIDE)?;
        ensure!(
            hotspot.cmplt(size).all(),
            OutOfRange,
            "a hotspot of {hotspot} is outside the cursor's {width}x{height}"
        );
        Ok(Self { size, hotspot, pixels: pixels.into() })
    }
}

/// A lens with a plus or a minus in it, in black with a white edge.
fn lens(has_plus: bool) -> CustomCursor {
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
pub(super) enum Shown {
    #[default]
    Inherited,
    Standard(Cursor),
    Custom(CustomCursor),
}

impl Context {
    /// Sets the cursor that is shown over the window. Setting the one that it has costs nothing.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn set_cursor(&mut self, cursor: Cursor) -> Result<()> {
        if self.cursor == Shown::Standard(cursor) {
            return Ok(());
        }
        let available =
            self.window.desktop(|desktop, _| desktop.available_cursor(cursor.native()))?;
        match (available, cursor) {
            (None, Cursor::ZoomIn | Cursor::ZoomOut) => {
                self.set_custom_cursor(&lens(cursor == Cursor::ZoomIn))?
            }
            (icon, _) => {
                self.window.request(|window| window.set_cursor(icon.unwrap_or(cursor.native())))?
            }
        }
        self.cursor = Shown::Standard(cursor);
        Ok(())
    }

    /// Like [`set_cursor`](Self::set_cursor), for one of the game's own.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn set_custom_cursor(&mut self, cursor: &CustomCursor) -> Result<()> {
        if matches!(&self.cursor, Shown::Custom(shown) if shown == cursor) {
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
        self.cursor = Shown::Custom(cursor.clone());
        Ok(())
    }

    /// Sets the window's icon, from premultiplied `pixels` in rows from the top. A desktop may show
    /// another: Wayland's take that of the `.desktop` file that has the program's name.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for a side outside 1 to 1,024.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for another number of pixels.
    /// - [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn set_icon(&mut self, width: u32, height: u32, pixels: &[Color]) -> Result<()> {
        check_picture("an icon", UVec2::new(width, height), pixels, MAX_ICON_SIDE)?;
        let icon = Icon::from_rgba(with_straight_alpha(pixels), width, height);
        let icon = icon.map_err(|cause| error!(InvalidArgument, "{cause}"))?;
        self.window.desktop(|desktop, window| desktop.set_icon(window, icon))
    }
}
