//! Render passes, which say which attachments are cleared when drawing into a target begins.

use std::rc::Rc;

use super::object::Object;
use super::render_target::TargetFormats;
use super::{RenderSystem, ffi};
use crate::descriptor::{ClearValue, Format, llgl_enum};
use crate::error::{Result, bail, ensure};

/// LLGL looks up a colour attachment for every value, in an array of this length.
const MAX_CLEAR_VALUES: usize = 8;

llgl_enum! {
    /// What happens to an attachment when a pass begins.
    AttachmentLoadOp { Undefined, Load, Clear }
}

/// One attachment of a render pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AttachmentFormatDescriptor {
    /// The format that the target must have.
    pub format: Format,
    /// Whether the attachment is loaded or cleared.
    pub load_op: AttachmentLoadOp,
}

impl AttachmentFormatDescriptor {
    /// Describes an attachment. Its contents are always stored at the end of the pass.
    pub const fn new(format: Format, load_op: AttachmentLoadOp) -> Self {
        Self { format, load_op }
    }
}

/// Describes a render pass.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenderPassDescriptor {
    /// The target's colour attachments, in order. It may list only the first few.
    pub color_attachments: Vec<AttachmentFormatDescriptor>,
    /// The depth attachment. `None` preserves its contents.
    pub depth_attachment: Option<AttachmentFormatDescriptor>,
    /// The stencil attachment. `None` preserves its contents.
    pub stencil_attachment: Option<AttachmentFormatDescriptor>,
}

handle! {
    /// Specifies which attachments are cleared when a pass begins.
    RenderPass(RenderPassData)
}

pub(super) struct RenderPassData {
    pub object: Object<ffi::RenderPass>,
    descriptor: RenderPassDescriptor,
}

fn clears(attachment: &AttachmentFormatDescriptor) -> bool {
    attachment.load_op == AttachmentLoadOp::Clear
}

impl RenderSystem {
    /// Creates a render pass.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for too many colour attachments.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for a format that is invalid for its attachment.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for clearing an integer attachment, which LLGL would do
    ///   with float values.
    pub fn create_render_pass(&self, descriptor: &RenderPassDescriptor) -> Result<RenderPass> {
        let context = &self.0;
        let limit = context.ready()?.caps.limits.max_color_attachments as usize;
        let count = descriptor.color_attachments.len();
        ensure!(
            count <= limit,
            OutOfRange,
            "{count} colour attachments exceed the limit of {limit}"
        );
        let convert = |attachment: Option<&AttachmentFormatDescriptor>,
                       suits: fn(Format) -> bool| {
            let Some(attachment @ &AttachmentFormatDescriptor { format, load_op }) = attachment
            else {
                return Ok(ffi::PassAttachment { format: 0, load_op: 0 });
            };
            ensure!(suits(format), InvalidArgument, "{format:?} is invalid for its attachment");
            ensure!(
                !(format.is_integer() && clears(attachment)),
                Unsupported,
                "an attachment of {format:?} cannot be cleared"
            );
            Ok(ffi::PassAttachment { format: format as u32, load_op: load_op as u32 })
        };
        let colors = descriptor.color_attachments.iter();
        let colors = colors.map(|color| convert(Some(color), Format::is_color_renderable));
        let colors = colors.collect::<Result<Vec<_>>>()?;
        let depth = convert(descriptor.depth_attachment.as_ref(), Format::is_depth)?;
        let stencil = convert(descriptor.stencil_attachment.as_ref(), Format::has_stencil)?;
        // SAFETY: there are at most 8 colours, and the pass is new.
        let object = unsafe {
            let created = ffi::create_render_pass(context.raw(), &colors, &depth, &stencil);
            Object::adopt(context, created, ffi::release_render_pass, "creating a render pass")
        }?;
        Ok(RenderPass(Rc::new(RenderPassData { object, descriptor: descriptor.clone() })))
    }
}

impl RenderPass {
    /// The descriptor that the pass was created with.
    pub fn descriptor(&self) -> &RenderPassDescriptor {
        &self.0.descriptor
    }

    /// Checks the pass against a target and its clear values, and converts those.
    pub(super) fn prepare(
        &self,
        target: &TargetFormats,
        values: &[ClearValue],
    ) -> Result<[ffi::ClearValue; MAX_CLEAR_VALUES]> {
        let RenderPassDescriptor { color_attachments, depth_attachment, stencil_attachment } =
            self.descriptor();
        let colors = color_attachments.iter().zip(target.colors);
        let rest = depth_attachment.iter().chain(stencil_attachment);
        for (wanted, found) in colors.chain(rest.zip([target.depth_stencil; 2])) {
            let wanted = wanted.format;
            ensure!(
                found == Some(wanted),
                InvalidArgument,
                "the render pass has an attachment of {wanted:?} where the target has {found:?}"
            );
        }

        let colors = color_attachments.iter().filter(|color| clears(color)).count();
        let [depth, stencil] = [depth_attachment, stencil_attachment].map(|a| a.iter().any(clears));
        let (needed, given) = (colors + usize::from(depth || stencil), values.len());
        ensure!(
            given <= MAX_CLEAR_VALUES,
            OutOfRange,
            "{given} clear values exceed the limit of {MAX_CLEAR_VALUES}"
        );
        ensure!(
            given == needed,
            InvalidArgument,
            "the pass takes {needed} clear values, not {given}"
        );
        let mut native = [native_clear_value(&ClearValue::default())?; MAX_CLEAR_VALUES];
        for (index, value) in values.iter().enumerate() {
            let parts = if index < colors { [true, false, false] } else { [false, depth, stencil] };
            if parts != [value.color.is_some(), value.depth.is_some(), value.stencil.is_some()] {
                bail!(
                    InvalidArgument,
                    "clear value {index} must have (colour, depth, stencil) as {parts:?}: {value:?}"
                );
            }
            native[index] = native_clear_value(value)?;
        }
        Ok(native)
    }
}

pub(super) fn native_clear_value(value: &ClearValue) -> Result<ffi::ClearValue> {
    let (color, depth) = (value.color.unwrap_or_default(), value.depth.unwrap_or(1.0));
    ensure!(!color.iter().any(|n| n.is_nan()), InvalidArgument, "colour {color:?} contains a NaN");
    ensure!((0.0..=1.0).contains(&depth), OutOfRange, "depth {depth} is outside 0 to 1");
    Ok(ffi::ClearValue { color, depth, stencil: value.stencil.unwrap_or(0).into() })
}
