//! What a test can do and see as the person at the desktop, on any window system.

use cna_llgl::anyhow::Result;

pub const SHIFT: u32 = 0xFFE1;
pub const CONTROL: u32 = 0xFFE3;
pub const BACKSPACE: u32 = 0xFF08;

/// Points are in the pixels of the game's window.
pub trait User {
    fn sees_window(&self) -> Result<bool>;

    fn size(&self) -> Result<[u16; 2]>;

    fn title(&self) -> Result<String>;

    /// The colour that the screen shows at a point.
    fn pixel(&self, x: i16, y: i16) -> Result<[u8; 3]>;

    fn resize(&self, width: u32, height: u32) -> Result<()>;

    /// Clicks the close button.
    fn close(&self) -> Result<()>;

    /// Presses or releases the key that has this symbol. That of a Latin letter is the letter.
    fn key(&self, symbol: u32, down: bool) -> Result<()>;

    fn set_layout(&self, layout: &str) -> Result<()>;

    /// The buttons have X's numbers, in which 4 to 7 are the wheel.
    fn button(&self, button: u8, down: bool) -> Result<()>;

    /// Moves the pointer to a point.
    fn point(&self, x: i16, y: i16) -> Result<()>;

    /// Moves the mouse itself, as a hand does.
    fn nudge(&self, x: i16, y: i16) -> Result<()>;

    /// Programs that copy their input and then stay, and that print what is copied.
    #[cfg(target_os = "linux")]
    fn clipboard_tools(&self) -> [&'static str; 2];

    /// Presses the keys in order, and releases them the other way round.
    fn chord(&self, symbols: &[u32]) -> Result<()> {
        symbols.iter().try_for_each(|&symbol| self.key(symbol, true))?;
        symbols.iter().rev().try_for_each(|&symbol| self.key(symbol, false))
    }

    fn click(&self, button: u8) -> Result<()> {
        self.button(button, true).and_then(|()| self.button(button, false))
    }
}
