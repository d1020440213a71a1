//! Locking, confining, moving and hiding the pointer.

use glam::{IVec2, Vec2};
use winit::dpi::PhysicalPosition;
use winit::window::CursorGrabMode;

use super::Context;
use crate::error::{Result, ensure, error};
use crate::platform::desktop::RawMouse;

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
    /// There is one while it is held locked.
    raw: Option<RawMouse>,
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
    /// [`Surface`](crate::ErrorKind::Surface) if the X server cannot be asked.
    pub fn set_pointer_mode(&mut self, mode: PointerMode) -> Result<()> {
        self.pointer.wanted = mode;
        self.hold_pointer()
    }

    /// Shows or hides the pointer while it is over the window. It starts visible.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the X server cannot be asked.
    #[doc(alias = "IsMouseVisible")]
    pub fn set_mouse_visible(&mut self, visible: bool) -> Result<()> {
        self.pointer.hidden = !visible;
        self.show_pointer()
    }

    /// Puts the pointer at a position in logical coordinates. The next update sees it there, and
    /// the jump is not [motion](super::Mouse::motion). Returns false, and leaves the pointer alone,
    /// while the window is not active.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the position is outside the picture.
    /// - [`Surface`](crate::ErrorKind::Surface) if the X server cannot be asked.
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
        match self.pointer.held {
            _ if !self.focus.is_active => {}
            PointerMode::Locked => self.mouse.lock_at(pixel),
            _ => self.warp(pixel)?,
        }
        Ok(self.focus.is_active)
    }

    fn warp(&mut self, pixel: Vec2) -> Result<()> {
        let position = PhysicalPosition::<i32>::from(pixel.as_ivec2().to_array());
        let hides = self.desktop.warps_only_hidden_pointer();
        let outcome = self.window.request(|window| {
            if hides {
                window.set_cursor_visible(false);
            }
            window.set_cursor_position(position)
        })?;
        self.show_pointer()?;
        outcome.map_err(|cause| error!(Surface, "cannot move the pointer: {cause}"))?;
        self.mouse.record_warp(pixel.floor());
        // Once the server has answered this, the warp's event is among the next that are read.
        self.window.size().map(drop)
    }

    fn show_pointer(&self) -> Result<()> {
        let visible = !self.pointer.hidden && self.pointer.held != PointerMode::Locked;
        self.window.request(|window| window.set_cursor_visible(visible))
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
            let motion = self.pointer.raw.as_mut().map(RawMouse::take_motion).transpose()?;
            self.mouse.record_raw_motion(motion.unwrap_or_default().as_vec2());
            return Ok(());
        }
        self.pointer.raw = None;
        // X cannot lock a pointer. It is confined and hidden, and put back afterwards.
        if let Some(pixel) = self.mouse.unlock().filter(|_| self.focus.is_active) {
            self.warp(pixel)?;
        }
        let grab =
            if mode == PointerMode::Free { CursorGrabMode::None } else { CursorGrabMode::Confined };
        // A refusal means that another program has the pointer. The next frame asks again.
        let is_given = self.window.request(|window| window.set_cursor_grab(grab))?.is_ok();
        self.pointer.held = if is_given { mode } else { PointerMode::Free };
        if self.pointer.held == PointerMode::Locked {
            self.pointer.raw = Some(RawMouse::open()?);
            let pixel = self.desktop.pointer().map(|pixel| IVec2::from(pixel).as_vec2());
            self.mouse.lock_at(pixel.or(self.mouse.pixel()).unwrap_or_default());
        }
        self.show_pointer()
    }
}
