//! Clearing inside a pass.

use super::RenderPassEncoder;
use crate::descriptor::{ClearValue, Format};
use crate::error::{Result, bail, ensure};
use crate::llgl::ffi;
use crate::llgl::render_pass::native_clear_value;

/// An attachment and the value to clear it to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum AttachmentClear {
    /// The colour attachment at this index, and its RGBA value.
    Color(u32, [f32; 4]),
    /// The depth value, from 0 to 1.
    Depth(f32),
    /// The stencil value.
    Stencil(u8),
    /// The depth and stencil values.
    DepthStencil(f32, u8),
}

/// LLGL's `ClearFlags`.
fn flags(value: &ClearValue) -> i64 {
    i64::from(value.color.is_some())
        | i64::from(value.depth.is_some()) << 1
        | i64::from(value.stencil.is_some()) << 2
}

/// LLGL would clear an integer attachment with float values.
fn check_clearable(format: Format) -> Result<()> {
    ensure!(!format.is_integer(), Unsupported, "an attachment of {format:?} cannot be cleared");
    Ok(())
}

impl RenderPassEncoder {
    /// Clears the whole target, ignoring the scissor and write masks. A value for an attachment that the target
    /// lacks is ignored.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for a NaN colour.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for depth outside 0…1.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for a colour on an integer attachment.
    pub fn clear(&self, value: ClearValue) -> Result<()> {
        let this = self.record_primary()?;
        let native = native_clear_value(&value)?;
        let colors = this.open_pass().target.formats().colors.into_iter().flatten();
        colors.filter(|_| value.color.is_some()).try_for_each(check_clearable)?;
        // SAFETY: the buffer is inside a pass.
        this.clearing(|| unsafe { ffi::clear(this.raw(), flags(&value), &native) });
        this.after_clear();
        Ok(())
    }

    /// Clears individual attachments, each to its own value, ignoring the scissor and write masks.
    ///
    /// # Errors
    ///
    /// As for [`clear`](Self::clear), and [`OutOfRange`](crate::ErrorKind::OutOfRange) for an
    /// attachment that the target lacks, or unless there are 1 to 16 clears.
    pub fn clear_attachments(&self, clears: &[AttachmentClear]) -> Result<()> {
        let this = self.record_primary()?;
        let (formats, count) = (this.open_pass().target.formats(), clears.len());
        ensure!(
            (1..=16).contains(&count),
            OutOfRange,
            "{count} clears are outside the limit of 1 to 16"
        );
        let convert = |&clear: &AttachmentClear| {
            let (color_attachment, color, depth, stencil) = match clear {
                AttachmentClear::Color(index, color) => (index, Some(color), None, None),
                AttachmentClear::Depth(depth) => (0, None, Some(depth), None),
                AttachmentClear::Stencil(stencil) => (0, None, None, Some(stencil)),
                AttachmentClear::DepthStencil(depth, stencil) => {
                    (0, None, Some(depth), Some(stencil))
                }
            };
            let format = match color {
                Some(_) => formats.colors.get(color_attachment as usize).copied().flatten(),
                None => formats.depth_stencil.filter(|f| f.has_stencil() || stencil.is_none()),
            };
            let Some(format) = format else {
                bail!(OutOfRange, "the target has no attachment for {clear:?}");
            };
            check_clearable(format)?;
            let value = ClearValue { color, depth, stencil };
            let native = native_clear_value(&value)?;
            Ok(ffi::AttachmentClear { flags: flags(&value), color_attachment, value: native })
        };
        let native = clears.iter().map(convert).collect::<Result<Vec<_>>>()?;
        // SAFETY: the buffer is inside a pass, whose target has these attachments.
        this.clearing(|| unsafe { ffi::clear_attachments(this.raw(), &native) });
        this.after_clear();
        Ok(())
    }
}
