//! The clipboard of X11 or Windows. On X11 the copying program serves the text, so this is kept until the game
//! ends.

use crate::error::{Error, Result, error};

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

    pub fn text(&mut self) -> Result<Option<String>> {
        use arboard::Error::{ContentNotAvailable, ConversionFailure};
        match self.open()?.get_text() {
            Ok(text) => Ok(Some(text)),
            Err(ContentNotAvailable | ConversionFailure) => Ok(None),
            Err(cause) => Err(failed(cause)),
        }
    }

    pub fn set_text(&mut self, text: &str) -> Result<()> {
        self.open()?.set_text(text).map_err(failed)
    }
}
