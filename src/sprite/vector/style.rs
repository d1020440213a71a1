//! How a shape is filled or stroked.

use crate::error::{Result, ensure};
use crate::graphics::settings;

/// What counts as inside where outlines nest or cross.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FillRule {
    /// Each outline that is crossed changes between inside and outside. So an outline within
    /// another is a hole, whichever way it winds.
    #[default]
    EvenOdd,
    /// Outlines that wind the same way add up, and only one that winds the other way is a hole.
    NonZero,
}

/// The outer side of a stroke's corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LineJoin {
    /// Pointed, or bevelled past the [miter limit](StrokeStyle::miter_limit).
    #[default]
    Miter,
    /// Rounded.
    Round,
    /// Cut off.
    Bevel,
}

/// The end of an open stroke.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LineCap {
    /// It stops at the end point.
    #[default]
    Butt,
    /// Half a circle around the end point.
    Round,
    /// It goes on for half its width.
    Square,
}

settings! {
    /// The line that outlines a shape, with the meanings and defaults of SVG. A width converts into one.
    #[derive(Clone, Copy, Debug, PartialEq)]
    StrokeStyle {
        /// In the shape's units, with half on each side of the outline.
        width, with_width: f32;
        /// [`LineJoin::Miter`] by default.
        join, with_join: LineJoin;
        /// [`LineCap::Butt`] by default.
        cap, with_cap: LineCap;
        /// The longest miter, in widths; at least 1, and 4 by default.
        miter_limit, with_miter_limit: f32;
    }
}

impl StrokeStyle {
    /// The defaults, with this width.
    pub const fn new(width: f32) -> Self {
        Self { width, join: LineJoin::Miter, cap: LineCap::Butt, miter_limit: 4.0 }
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { width, miter_limit, .. } = *self;
        ensure!(
            width > 0.0 && width.is_finite(),
            OutOfRange,
            "a stroke width of {width} is not finite and above 0"
        );
        ensure!(
            miter_limit >= 1.0 && miter_limit.is_finite(),
            OutOfRange,
            "a miter limit of {miter_limit} is not finite and at least 1"
        );
        Ok(())
    }
}

impl From<f32> for StrokeStyle {
    fn from(width: f32) -> Self {
        Self::new(width)
    }
}
