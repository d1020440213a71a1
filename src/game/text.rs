//! Text that comes from the desktop: the clipboard, and input methods.

use std::fmt;
use std::time::{Duration, Instant};

use winit::dpi::{PhysicalPosition, PhysicalSize};

use super::{Context, Event};
use crate::error::{Error, Result, ensure, error};
use crate::graphics::Rectangle;

/// Text is handed over in one request, which X servers limit to 16 MiB.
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

/// On X11, copied text lives in the program that copied it, so this is kept until the game ends.
#[derive(Default)]
pub(super) struct Clipboard(Option<arboard::Clipboard>);

fn failed(cause: arboard::Error) -> Error {
    error!(Surface, "cannot use the clipboard: {cause}")
}

impl Clipboard {
    fn open(&mut self) -> Result<&mut arboard::Clipboard> {
        match &mut self.0 {
            Some(clipboard) => Ok(clipboard),
            none => Ok(none.insert(arboard::Clipboard::new().map_err(failed)?)),
        }
    }
}

impl fmt::Debug for Clipboard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Clipboard")
    }
}

impl Context {
    /// The clipboard's text, or `None` if it holds none. It asks the program that copied the text,
    /// and waits some seconds if that hangs, so call it on a paste and not in every update.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the X server cannot be asked.
    pub fn clipboard_text(&mut self) -> Result<Option<String>> {
        match self.clipboard.open()?.get_text() {
            Ok(text) => Ok(Some(text)),
            Err(arboard::Error::ContentNotAvailable | arboard::Error::ConversionFailure) => {
                Ok(None)
            }
            Err(cause) => Err(failed(cause)),
        }
    }

    /// Copies `text`. It stays until something else is copied or the game ends, and after that if
    /// the desktop has a clipboard manager.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for more than 8 MiB.
    /// - [`Surface`](crate::ErrorKind::Surface) if the X server cannot be asked.
    pub fn set_clipboard_text(&mut self, text: &str) -> Result<()> {
        let length = text.len();
        ensure!(
            length <= MAX_CLIPBOARD_BYTES,
            OutOfRange,
            "a text of {length} bytes is past the clipboard's limit of {MAX_CLIPBOARD_BYTES}"
        );
        self.clipboard.open()?.set_text(text).map_err(failed)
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
    /// [`Surface`](crate::ErrorKind::Surface) if the X server cannot be asked.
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
        self.window.request(|window| {
            window.set_ime_allowed(spot.is_some());
            if let Some(spot) = spot.map(PhysicalPosition::<i32>::from) {
                window.set_ime_cursor_area(spot, PhysicalSize::new(1, 1));
            }
        })?;
        // winit acts on these only after the next event, which must not be the first key.
        self.desktop.cause_event();
        Ok(())
    }
}
