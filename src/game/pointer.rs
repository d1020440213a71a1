//! Locking, confining, moving and hiding the pointer.

use glam::Vec2;
use winit::window::CursorGrabMode;

use super::Context;
use crate::error::{Result, ensure};

/// Where the pointer may go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PointerMode {
    /// Anywhere.
    #[default]
    Free,
    /// It stays in the window, as for a map that scrolls at the edges.
    Confined,
    /// It is hidden and stands still, and [`Mouse::motion`](super::Mouse::motion) is the mouse's
    /// own, as for looking around in first person.
    Locked,
}

#[derive(Debug, Default)]
pub(super) struct Pointer {
    wanted: PointerMode,
    /// It is `Free` while the window is not active, or another program has the pointer.
    held: PointerMode,
    hidden: bool,
}

impl Context {
    /// The mode that the game has asked for; at first [`PointerMode::Free`].
    pub fn pointer_mode(&self) -> PointerMode {
        self.pointer.wanted
    }

    /// Whether the pointer is confined or locked just now.
    pub fn is_pointer_held(&self) -> bool {
        self.pointer.held != PointerMode::Free
    }

    /// Frees, confines or locks the pointer. It is let go whenever the window loses the focus, and
    /// taken again once the window has that back and no other program holds the pointer.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn set_pointer_mode(&mut self, mode: PointerMode) -> Result<()> {
        self.pointer.wanted = mode;
        self.hold_pointer()
    }

    /// Shows or hides the pointer while it is over the window. It starts visible.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the display fails.
    #[doc(alias = "IsMouseVisible")]
    pub fn set_mouse_visible(&mut self, visible: bool) -> Result<()> {
        self.pointer.hidden = !visible;
        self.show_pointer()
    }

    /// Puts the pointer at a position in logical coordinates. The next update sees it there, and
    /// the jump is not [motion](super::Mouse::motion). Returns false, and leaves the pointer alone,
    /// while the window is not active, or on Wayland while the pointer is not over it.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the position is outside the picture.
    /// - [`Surface`](crate::ErrorKind::Surface) if the display fails.
    #[doc(alias = "SetPosition")]
    pub fn set_mouse_position(&mut self, position: Vec2) -> Result<bool> {
        let size = self.device.logical_size();
        ensure!(
            position.cmpge(Vec2::ZERO).all() && position.cmplt(size.as_vec2()).all(),
            OutOfRange,
            "a mouse position of {position} is outside the picture's {}x{}",
            size.x,
            size.y
        );
        let pixel = self.device.logical_to_window(position) * self.device.display_scale();
        let pixel =
            pixel.round().min(self.device.back_buffer_size().as_vec2() - 1.0).max(Vec2::ZERO);
        if self.focus.is_active && self.pointer.held == PointerMode::Locked {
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
        let visible = !self.pointer.hidden && self.pointer.held != PointerMode::Locked;
        self.window.desktop(|desktop, window| desktop.set_pointer_visible(window, visible))
    }

    /// Takes the pointer or lets it go, as the game's wish and the focus call for. While it stays
    /// locked, this reads the mouse's motion.
    pub(super) fn hold_pointer(&mut self) -> Result<()> {
        let mode = if self.focus.is_active && self.focus.has_keyboard {
            self.pointer.wanted
        } else {
            PointerMode::Free
        };
        if mode == self.pointer.held {
            let motion = self.window.desktop(|desktop, _| desktop.take_raw_motion())??;
            self.mouse.record_raw_motion(motion.as_vec2());
            return Ok(());
        }
        // A locked pointer comes back where the game last had it.
        if let Some(pixel) = self.mouse.unlock().filter(|_| self.focus.is_active) {
            self.warp(pixel)?;
        }
        let grab = match mode {
            PointerMode::Free => CursorGrabMode::None,
            PointerMode::Confined => CursorGrabMode::Confined,
            PointerMode::Locked => CursorGrabMode::Locked,
        };
        // After a refusal, the next frame asks again.
        let is_given =
            self.window.desktop(|desktop, window| desktop.grab_pointer(window, grab))??;
        self.pointer.held = if is_given { mode } else { PointerMode::Free };
        if self.pointer.held == PointerMode::Locked {
            let pixel = self.window.pointer_position().map(|pixel| pixel.as_vec2());
            self.mouse.lock_at(pixel.or(self.mouse.pixel()).unwrap_or_default());
        }
        self.show_pointer()
    }
}
