//! Windows's clipboard, whose lines end in CR LF where a game's end in LF.

use crate::error::Result;
use crate::platform::clipboard;

#[derive(Default)]
pub(super) struct Clipboard(clipboard::Clipboard);

impl Clipboard {
    pub fn text(&mut self) -> Result<Option<String>> {
        Ok(self.0.text()?.map(|text| text.replace("\r\n", "\n")))
    }

    pub fn set_text(&mut self, text: &str) -> Result<()> {
        self.0.set_text(&text.replace("\r\n", "\n").replace('\n', "\r\n"))
    }
}
