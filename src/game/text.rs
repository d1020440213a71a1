//! The clipboard and input methods (IMEs).

use std::time::{Duration, Instant};

use winit::dpi::{PhysicalPosition, PhysicalSize};

use super::{Context, Event};
use crate::error::{Result, ensure};
use crate::graphics::Rectangle;

/// Some display servers take no more than 16 MiB in one request.
const MAX_CLIPBOARD_BYTES: usize = 8 << 20;
/// Moving an input method's candidate window while key events are in flight can hang it permanently, so the move
/// waits for a pause of this length in the typing.
const TYPING_PAUSE: Duration = Duration::from_millis(250);

/// Input method state. A spot (XIM's term) is the candidate window's position in window pixels, and is `None` while
/// the input method is off.
#[derive(Debug, Default)]
pub(super) struct InputMethod {
    wanted_spot: Option<[i16; 2]>,
    reported_spot: Option<[i16; 2]>,
    is_composing: bool,
    last_typed: Option<Instant>,
}

impl Context {
    /// The clipboard's text, or `None` if it contains no text.
    ///
    /// This waits for the program that owns the clipboard, for several seconds if that hangs, so call it on a paste
    /// and not in every update.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn clipboard_text(&mut self) -> Result<Option<String>> {
        self.window.desktop(|desktop, _| desktop.clipboard_text())?
    }

    /// Copies `text` to the clipboard. On Linux it is lost when the game ends, unless a clipboard manager keeps it.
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
            "text of {length} bytes is over the clipboard's limit of {MAX_CLIPBOARD_BYTES}"
        );
        self.window.desktop(|desktop, window| desktop.set_clipboard_text(window, text))?
    }

    /// Enables the input method (IME) with a caret rectangle in logical coordinates, or disables it with `None`,
    /// the default.
    ///
    /// The candidate window appears beside the caret. It follows a moved caret at the next pause in the typing.
    ///
    /// Keys that an enabled input method consumes do not reach the game. They arrive as
    /// [`Composition`](super::Event::Composition) events, and finally as text. Plain typing and dead keys need no
    /// input method.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the display fails.
    #[doc(alias("IME", "StartTextInput"))]
    pub fn set_text_input(&mut self, caret: Option<Rectangle>) -> Result<()> {
        let spot = caret.map(|caret| {
            let below = self.device.logical_to_window(
                caret.position().as_vec2() + glam::Vec2::Y * caret.height as f32,
            );
            (below * self.device.display_scale()).as_i16vec2().to_array()
        });
        self.input_method.wanted_spot = spot;
        if spot.is_some() == self.input_method.reported_spot.is_some() {
            Ok(())
        } else {
            self.update_input_method()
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
        let is_quiet = !method.is_composing
            && method.last_typed.is_none_or(|last| last.elapsed() > TYPING_PAUSE);
        if is_quiet && method.wanted_spot != method.reported_spot {
            self.update_input_method()
        } else {
            Ok(())
        }
    }

    fn update_input_method(&mut self) -> Result<()> {
        let spot = self.input_method.wanted_spot;
        self.input_method.reported_spot = spot;
        self.window.desktop(|desktop, window| {
            window.set_ime_allowed(spot.is_some());
            if let Some(spot) = spot.map(PhysicalPosition::<i32>::from) {
                window.set_ime_cursor_area(spot, PhysicalSize::new(1, 1));
            }
            desktop.flush_input_method();
        })
    }
}
