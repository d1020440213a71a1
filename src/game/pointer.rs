//! Locking, confining, moving and hiding the pointer.

use glam::Vec2;
use winit::window::CursorGrabMode;

use super::Context;
use crate::error::{Result, ensure};

/// Whether the mouse pointer is free, confined to the window, or locked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PointerMode {
    /// The pointer can leave the window. The default.
    #[default]
    Free,
    /// The pointer is kept inside the window, as for edge scrolling.
    Confined,
    /// The pointer is hidden and frozen, and [`Mouse::motion`](super::Mouse::motion) is raw relative motion, as for
    /// first-person mouse look.
    Locked,
}

#[derive(Debug, Default)]
pub(super) struct Pointer {
    wanted: PointerMode,
    /// The mode in effect: `Free` while the window is inactive, or another program has grabbed the pointer.
    active: PointerMode,
    hidden: bool,
}

impl Context {
    /// The requested pointer mode. The default is [`PointerMode::Free`].
    pub fn pointer_mode(&self) -> PointerMode {
        self.pointer.wanted
    }

    /// Whether the pointer is currently confined or locked.
    #[doc(alias = "grabbed")]
    pub fn is_pointer_held(&self) -> bool {
        self.pointer.active != PointerMode::Free
    }

    /// Frees, confines or locks the pointer.
    ///
    /// The grab is released whenever the window loses focus, and restored once it has focus again and no other
    /// program has grabbed the pointer.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the display fails.
    #[doc(alias("grab", "capture", "relative_mouse"))]
    pub fn set_pointer_mode(&mut self, mode: PointerMode) -> Result<()> {
        self.pointer.wanted = mode;
        self.update_pointer_grab()
    }

    /// Shows or hides the pointer while it is over the window. It is visible by default.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the display fails.
    #[doc(alias = "IsMouseVisible")]
    pub fn set_mouse_visible(&mut self, visible: bool) -> Result<()> {
        self.pointer.hidden = !visible;
        self.show_pointer()
    }

    /// Warps the pointer to a position in logical coordinates.
    ///
    /// The next update sees it there, and the jump does not count as [motion](super::Mouse::motion). Returns
    /// `false` and does nothing while the window is inactive, or on Wayland while the pointer is outside it.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the position is outside the [logical
    ///   size](crate::GraphicsDevice::logical_size).
    /// - [`Surface`](crate::ErrorKind::Surface) if the display fails.
    #[doc(alias = "SetPosition")]
    pub fn set_mouse_position(&mut self, position: Vec2) -> Result<bool> {
        let size = self.device.logical_size();
        ensure!(
            position.cmpge(Vec2::ZERO).all() && position.cmplt(size.as_vec2()).all(),
            OutOfRange,
            "a mouse position of {position} is outside the logical size of {}x{}",
            size.x,
            size.y
        );
        let pixel = self.device.logical_to_window(position) * self.device.display_scale();
        let pixel =
            pixel.round().min(self.device.back_buffer_size().as_vec2() - 1.0).max(Vec2::ZERO);
        if self.focus.is_active && self.pointer.active == PointerMode::Locked {
            self.mouse.lock_at(pixel);
            return Ok(true);
        }
        Ok(self.focus.is_active && self.warp(pixel)?)
    }

    fn warp(&mut self, pixel: Vec2) -> Result<bool> {
        let moved =
            self.window.desktop(|desktop, window| desktop.warp_pointer(window, pixel.as_ivec2()));
        self.show_pointer()?;
        let has_moved = moved??;
        if has_moved {
            self.mouse.record_warp(pixel.floor());
        }
        Ok(has_moved)
    }

    fn show_pointer(&self) -> Result<()> {
        let visible = !self.pointer.hidden && self.pointer.active != PointerMode::Locked;
        self.window.desktop(|desktop, window| desktop.set_pointer_visible(window, visible))
    }

    /// Grabs or releases the pointer to match the requested mode and the focus. While the mode is unchanged, it
    /// reads the raw motion.
    pub(super) fn update_pointer_grab(&mut self) -> Result<()> {
        let mode = if self.focus.is_active && self.focus.has_keyboard {
            self.pointer.wanted
        } else {
            PointerMode::Free
        };
        if mode == self.pointer.active {
            let motion = self.window.desktop(|desktop, _| desktop.take_raw_motion())??;
            self.mouse.record_raw_motion(motion.as_vec2());
            return Ok(());
        }
        // On unlocking, the pointer returns to the position that the game last saw.
        if let Some(pixel) = self.mouse.unlock().filter(|_| self.focus.is_active) {
            self.warp(pixel)?;
        }
        let grab = match mode {
            PointerMode::Free => CursorGrabMode::None,
            PointerMode::Confined => CursorGrabMode::Confined,
            PointerMode::Locked => CursorGrabMode::Locked,
        };
        // If the grab is refused, the next frame tries again.
        let is_grabbed =
            self.window.desktop(|desktop, window| desktop.grab_pointer(window, grab))??;
        self.pointer.active = if is_grabbed { mode } else { PointerMode::Free };
        if self.pointer.active == PointerMode::Locked {
            let pixel = self.window.pointer_position().map(|pixel| pixel.as_vec2());
            self.mouse.lock_at(pixel.or(self.mouse.pixel()).unwrap_or_default());
        }
        self.show_pointer()
    }
}
