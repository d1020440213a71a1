//! How a layout wraps and aligns its text.

use crate::error::{Result, ensure};
use crate::graphics::settings;

/// The horizontal alignment of a layout's lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextAlignment {
    /// At the start of the paragraph's reading direction: left, or right for Arabic and Hebrew.
    #[default]
    Start,
    /// At the end of the paragraph's reading direction: right, or left for Arabic and Hebrew.
    End,
    /// On the left, in any script.
    Left,
    /// Centred.
    Center,
    /// On the right, in any script.
    Right,
}

/// The base direction of a paragraph. Words in another script keep their own direction inside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextDirection {
    /// The direction of the paragraph's first letter.
    #[default]
    Auto,
    /// Left to right, as in English.
    LeftToRight,
    /// Right to left, as in Arabic, even if the paragraph starts with a Latin word such as a player's name.
    RightToLeft,
}

settings! {
    /// How a [`TextLayout`](super::TextLayout) wraps and aligns its text.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    LayoutOptions {
        /// The width in logical pixels that lines are wrapped to and aligned in. With `None`, the default,
        /// nothing is wrapped, and lines are aligned in the width of the longest.
        width, with_width: Option<f32>;
        /// The horizontal alignment; [`TextAlignment::Start`] by default.
        alignment, with_alignment: TextAlignment;
        /// The base direction of each paragraph; [`TextDirection::Auto`] by default.
        direction, with_direction: TextDirection;
    }
}

impl LayoutOptions {
    /// The default options, which [`draw_string`](crate::SpriteBatch::draw_string) uses.
    pub const fn new() -> Self {
        Self { width: None, alignment: TextAlignment::Start, direction: TextDirection::Auto }
    }

    pub(super) fn check(&self) -> Result<()> {
        let width = self.width.unwrap_or(0.0);
        ensure!(width >= 0.0, InvalidArgument, "cannot wrap text to a width of {width}");
        Ok(())
    }
}
