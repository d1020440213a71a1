//! Text that comes from the desktop: the clipboard, and input methods.

use std::time::{Duration, Instant};

use winit::dpi::{PhysicalPosition, PhysicalSize};

use super::{Context, Event};
use crate::error::{Result, ensure};
use crate::graphics::Rectangle;

/// Some display servers take no more than 16 MiB in one request.
const MAX_CLIPBOARD_BYTES: usize = 8 << 20;
/// Telling an input method of a new place while keys are on their way can jam it for good, so that
/// waits for this long a pause in the typing.
const QUIET: Duration = Duration::from_millis(250);

/// Its spots are where it shows its candidates, in the window's pixels, and `None` while it is off.
#[derive(Debug, Default)]
pub(super) struct InputMethod {
    wanted_spot: Option<[i16; 2]>,
    told_spot: Option<[i16; 2]>,
    is_composing: bool,
    last_typed: Option<Instant>,
}

impl Context {
    /// The clipboard's text, or `None` if it holds none. It asks the program that copied the text,
    /// and waits some seconds if that hangs, so call it on a paste and not in every update.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn clipboard_text(&mut self) -> Result<Option<String>> {
        self.window.desktop(|desktop, _| desktop.clipboard_text())?
    }

    /// Copies `text`. It stays until something else is copied or the game ends, and after that if
    /// the desktop has a clipboard manager.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for more than 8 MiB.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) on Wayland while the window is not active.
    /// - [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn set_clipboard_text(&mut self, text: &str) -> Result<()> {
        let length = text.len();
        ensure!(
            length <= MAX_CLIPBOARD_BYTES,
            OutOfRange,
            "a text of {length} bytes is past the clipboard's limit of {MAX_CLIPBOARD_BYTES}"
        );
        self.window.desktop(|desktop, window| desktop.set_clipboard_text(window, text))?
    }

    /// Switches the user's input method on while a text field has the caret, and with `None`, as at
    /// first, off. The method shows its candidates beside `caret`, which is in logical coordinates.
    /// They follow a caret that has moved at the next pause in the typing.
    ///
    /// While it is on, the keys that it takes do not reach the game. They come as
    /// [`Composition`](super::Event::Composition)s, and at last as text. Plain typing and dead keys
    /// need none of this.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn set_text_input(&mut self, caret: Option<Rectangle>) -> Result<()> {
        let spot = caret.map(|caret| {
            let below = self.device.logical_to_window(
                caret.position().as_vec2() + glam::Vec2::Y * caret.height as f32,
            );
            (below * self.device.display_scale()).as_i16vec2().to_array()
        });
        self.input_method.wanted_spot = spot;
        if spot.is_some() == self.input_method.told_spot.is_some() {
            Ok(())
        } else {
            self.tell_input_method()
        }
    }

    /// Called once the window's events have been read.
    pub(super) fn follow_caret(&mut self) -> Result<()> {
        let method = &mut self.input_method;
        for event in &self.pending {
            match event {
                Event::Composition { text, .. } => method.is_composing = !text.is_empty(),
                Event::Key(_) | Event::Text(_) => {}
                _ => continue,
            }
            method.last_typed = Some(Instant::now());
        }
        let is_quiet =
            !method.is_composing && method.last_typed.is_none_or(|last| last.elapsed() > QUIET);
        if is_quiet && method.wanted_spot != method.told_spot {
            self.tell_input_method()
        } else {
            Ok(())
        }
    }

    fn tell_input_method(&mut self) -> Result<()> {
        let spot = self.input_method.wanted_spot;
        self.input_method.told_spot = spot;
        self.window.desktop(|desktop, window| {
            window.set_ime_allowed(spot.is_some());
            if let Some(spot) = spot.map(PhysicalPosition::<i32>::from) {
                window.set_ime_cursor_area(spot, PhysicalSize::new(1, 1));
            }
            desktop.flush_input_method();
        })
    }
}
