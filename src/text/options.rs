//! How a layout wraps and aligns its text.

use crate::error::{Result, ensure};
use crate::graphics::settings;

/// Where the lines of a text lie in its width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextAlignment {
    /// On the side where each paragraph is read from: the left, or for Arabic and Hebrew the right.
    #[default]
    Start,
    /// On the other side.
    End,
    /// On the left, in any script.
    Left,
    /// In the middle.
    Center,
    /// On the right, in any script.
    Right,
}

/// The way in which a paragraph runs. Words in another script still run their own way inside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextDirection {
    /// As its first letter does.
    #[default]
    Auto,
    /// As English does.
    LeftToRight,
    /// As Arabic does, even if it starts with a player's Latin name.
    RightToLeft,
}

settings! {
    /// How a [`TextLayout`](super::TextLayout) wraps and aligns its text.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    LayoutOptions {
        /// The width that lines are wrapped to and aligned in. With `None`, the default, nothing is
        /// wrapped, and the longest line gives the width.
        width, with_width: Option<f32>;
        /// [`TextAlignment::Start`] by default.
        alignment, with_alignment: TextAlignment;
        /// [`TextDirection::Auto`] by default.
        direction, with_direction: TextDirection;
    }
}

impl LayoutOptions {
    /// The defaults, which are what [`draw_string`](crate::SpriteBatch::draw_string) does.
    pub const fn new() -> Self {
        Self { width: None, alignment: TextAlignment::Start, direction: TextDirection::Auto }
    }

    pub(super) fn check(&self) -> Result<()> {
        let width = self.width.unwrap_or(0.0);
        ensure!(width >= 0.0, InvalidArgument, "cannot wrap text to a width of {width}");
        Ok(())
    }
}
