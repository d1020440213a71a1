//! Text that comes from the desktop: the clipboard, and input methods.

use std::fmt;

use winit::dpi::{PhysicalPosition, PhysicalSize};

use super::Context;
use crate::error::{Error, Result, ensure, error};
use crate::graphics::Rectangle;

/// Text is handed over in one request, which X servers limit to 16 MiB.
const MAX_CLIPBOARD_BYTES: usize = 8 << 20;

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
        let before = std::mem::replace(&mut self.input_spot, spot);
        if before == spot {
            return Ok(());
        }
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
