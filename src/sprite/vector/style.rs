//! How a shape is filled or stroked.

use crate::error::{Result, ensure};
use crate::graphics::settings;

/// Decides which areas are filled where subpaths nest or intersect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FillRule {
    /// A point is inside if a ray from it crosses an odd number of edges. A nested subpath is a hole in either winding
    /// order.
    #[default]
    EvenOdd,
    /// A point is inside if its winding number is not zero. A nested subpath is a hole only if it winds the other way.
    NonZero,
}

/// The shape of a stroke's corners.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LineJoin {
    /// A sharp corner, or a bevel past the [miter limit](StrokeStyle::miter_limit).
    #[default]
    Miter,
    /// A rounded corner.
    Round,
    /// A corner that is cut off flat.
    Bevel,
}

/// The shape of an open stroke's ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LineCap {
    /// A flat end at the end point.
    #[default]
    Butt,
    /// A semicircle around the end point.
    Round,
    /// A flat end, half the stroke's width past the end point.
    Square,
}

settings! {
    /// How a shape is stroked, with SVG's meanings and defaults. An `f32` width converts into one.
    #[derive(Clone, Copy, Debug, PartialEq)]
    StrokeStyle {
        /// The width in the shape's units, centred on the outline.
        width, with_width: f32;
        /// The shape of corners; [`LineJoin::Miter`] by default.
        join, with_join: LineJoin;
        /// The shape of open ends; [`LineCap::Butt`] by default.
        cap, with_cap: LineCap;
        /// The maximum ratio of a miter's length to the width; at least 1, and 4 by default.
        miter_limit, with_miter_limit: f32;
    }
}

impl StrokeStyle {
    /// Creates a style with this width and the default join, cap and miter limit.
    pub const fn new(width: f32) -> Self {
        Self { width, join: LineJoin::Miter, cap: LineCap::Butt, miter_limit: 4.0 }
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { width, miter_limit, .. } = *self;
        ensure!(
            width > 0.0 && width.is_finite(),
            OutOfRange,
            "a stroke width of {width} must be finite and greater than 0"
        );
        ensure!(
            miter_limit >= 1.0 && miter_limit.is_finite(),
            OutOfRange,
            "a miter limit of {miter_limit} must be finite and at least 1"
        );
        Ok(())
    }
}

impl From<f32> for StrokeStyle {
    fn from(width: f32) -> Self {
        Self::new(width)
    }
}
