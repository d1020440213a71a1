//! Render targets.
//!
//! LLGL destroys a target twice if its framebuffer is incomplete, so every completeness rule is checked here first.

use std::ptr::null_mut;
use std::rc::Rc;

use super::context::DirtyBindings;
use super::object::Object;
use super::{RenderSystem, RenderingLimits, Texture, ffi};
use crate::descriptor::{Extent2D, Format, TextureType};
use crate::error::{Result, bail, ensure};

/// The size that OpenGL guarantees for a framebuffer with no attachments.
const MAX_SIDE: u32 = 16384;

/// A render target attachment: one mip level of one layer of a texture.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AttachmentDescriptor {
    /// The texture, of any type but a 1D array.
    pub texture: Texture,
    /// The mip level.
    pub mip_level: u32,
    /// The layer, the face of a cube, or the slice of a volume.
    pub array_layer: u32,
}

impl AttachmentDescriptor {
    /// Describes an attachment.
    pub fn new(texture: &Texture, mip_level: u32, array_layer: u32) -> Self {
        Self { texture: texture.clone(), mip_level, array_layer }
    }

    fn format(&self) -> Format {
        self.texture.descriptor().format
    }

    fn resolution(&self) -> Extent2D {
        let [width, height, _] = self.texture.descriptor().mip_extent(self.mip_level);
        Extent2D::new(width, height)
    }

    fn check(&self, resolution: Extent2D, samples: u32) -> Result<()> {
        let texture = self.texture.descriptor();
        ensure!(
            texture.texture_type != TextureType::Texture1DArray,
            Unsupported,
            "a Texture1DArray cannot be attached: LLGL mistakes its layer count for its height"
        );
        let mut region = texture.region(self.mip_level, self.array_layer);
        if texture.texture_type == TextureType::Texture3D {
            (region.array_layer, region.offset[2], region.extent[2]) = (0, self.array_layer, 1);
        }
        texture.check_region(&region)?;
        ensure!(
            (self.resolution(), texture.samples) == (resolution, samples),
            InvalidArgument,
            "an attachment has {:?} and {} samples, where {resolution:?} and {samples} are needed",
            self.resolution(),
            texture.samples
        );
        Ok(())
    }

    fn native(&self) -> ffi::Attachment {
        let Self { ref texture, mip_level, array_layer } = *self;
        ffi::Attachment { texture: texture.raw(), mip_level, array_layer }
    }
}

/// Which corner of the rendered image is the first texel of a render target's textures.
///
/// Viewports and scissors are measured from the top left with either origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ScreenOrigin {
    /// Rows and `gl_FragCoord.y` count from the bottom, as in an OpenGL window.
    LowerLeft,
    /// Rows count from the top, as in all of LLGL's render targets. The default.
    #[default]
    UpperLeft,
}

/// Describes a render target. Its size and sample count are those of its attachments, if it has any.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenderTargetDescriptor {
    /// The colour attachments, one for each output of the fragment shader.
    pub color_attachments: Vec<AttachmentDescriptor>,
    /// The MSAA resolve targets: none, or one for each colour attachment. Ending a pass resolves into them.
    pub resolve_attachments: Vec<AttachmentDescriptor>,
    /// The depth attachment, with stencil if its format has that.
    pub depth_stencil_attachment: Option<AttachmentDescriptor>,
    /// The row order. [`ScreenOrigin::LowerLeft`] makes the target behave like a window.
    pub screen_origin: ScreenOrigin,
    /// The size of a target with no attachments, for draws that only write storage or feed queries.
    pub resolution: Option<Extent2D>,
    /// The sample count of a target with no attachments. 0 means 1.
    pub samples: u32,
}

impl RenderTargetDescriptor {
    /// Returns the size and the samples.
    fn check(&self, limits: &RenderingLimits) -> Result<(Extent2D, u32)> {
        let max_colors = limits.max_color_attachments as usize;
        let (colors, resolves) = (&self.color_attachments, &self.resolve_attachments);
        let count = colors.len();
        ensure!(
            count <= max_colors,
            OutOfRange,
            "{count} colour attachments exceed the limit of {max_colors}"
        );
        let drawn = || colors.iter().chain(&self.depth_stencil_attachment);
        let first = drawn().next();
        let Some(resolution) = self.resolution.or(first.map(AttachmentDescriptor::resolution))
        else {
            bail!(InvalidArgument, "a render target needs an attachment or a resolution");
        };
        let samples = match (self.samples, first) {
            (0, Some(first)) => first.texture.descriptor().samples,
            (samples, _) => samples.max(1),
        };
        let most = limits.max_no_attachment_samples;
        let sides = [resolution.width, resolution.height];
        ensure!(
            first.is_some() || sides.iter().all(|n| (1..=MAX_SIDE).contains(n)) && samples <= most,
            OutOfRange,
            "{resolution:?} and {samples} samples are outside the limits of 1 to {MAX_SIDE} and {most}"
        );
        for (index, attachment) in drawn().enumerate() {
            let format = attachment.format();
            let (place, suits) = match index < count {
                true => ("colour", format.is_color_renderable()),
                false => ("depth", format.is_depth()),
            };
            ensure!(suits, InvalidArgument, "{format:?} cannot be a {place} attachment");
            attachment.check(resolution, samples)?;
        }
        ensure!(
            resolves.is_empty() || resolves.len() == count && samples > 1,
            InvalidArgument,
            "{} resolve attachments do not match {count} colour attachments of {samples} samples",
            resolves.len()
        );
        for (resolve, color) in resolves.iter().zip(colors) {
            let (to, from) = (resolve.format(), color.format());
            ensure!(to == from, InvalidArgument, "{from:?} cannot be resolved into {to:?}");
            resolve.check(resolution, 1)?;
        }
        for list in [colors, resolves] {
            let repeats = (1..list.len()).any(|index| list[..index].contains(&list[index]));
            ensure!(!repeats, InvalidArgument, "a render target has one attachment twice");
        }
        Ok((resolution, samples))
    }
}

/// The formats of whatever a pass draws into.
pub(super) struct TargetFormats {
    pub colors: [Option<Format>; 8],
    pub depth_stencil: Option<Format>,
}

impl TargetFormats {
    pub const SWAP_CHAIN: Self = Self {
        colors: [Some(Format::RGBA8UNorm), None, None, None, None, None, None, None],
        depth_stencil: Some(Format::D24UNormS8UInt),
    };
}

handle! {
    /// An off-screen framebuffer of texture attachments.
    RenderTarget(RenderTargetData)
}

pub(super) struct RenderTargetData {
    pub object: Object<ffi::RenderTarget>,
    descriptor: RenderTargetDescriptor,
    pub formats: TargetFormats,
    resolution: Extent2D,
    samples: u32,
}

impl RenderSystem {
    /// Creates a render target.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if there is no size, attachments differ in size or
    ///   sample count, one is attached twice, or a format is invalid for its attachment.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for too many attachments, or a level or layer
    ///   that a texture lacks.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for a 1D array.
    pub fn create_render_target(
        &self,
        descriptor: &RenderTargetDescriptor,
    ) -> Result<RenderTarget> {
        let context = &self.0;
        let (resolution, samples) = descriptor.check(&context.ready()?.caps.limits)?;
        let RenderTargetDescriptor { color_attachments, depth_stencil_attachment, .. } = descriptor;
        let [colors, resolves] = [color_attachments, &descriptor.resolve_attachments]
            .map(|list| list.iter().map(AttachmentDescriptor::native).collect::<Vec<_>>());
        let none = ffi::Attachment { texture: null_mut(), mip_level: 0, array_layer: 0 };
        let depth = depth_stencil_attachment.as_ref().map_or(none, AttachmentDescriptor::native);

        context.mark_dirty(DirtyBindings::TARGET | DirtyBindings::RESOURCES);
        // With no attachments, LLGL binds the framebuffer without updating its state cache.
        let is_bare = colors.is_empty() && depth_stencil_attachment.is_none();
        let bound = context.gl().filter(|_| is_bare).map(|gl| (gl, gl.framebuffers()));
        // SAFETY: the attachments form a complete framebuffer. The target holds them and is new.
        let object = unsafe {
            let size = [resolution.width, resolution.height];
            let created =
                ffi::create_render_target(context.raw(), size, samples, &colors, &resolves, &depth);
            Object::adopt(context, created, ffi::release_render_target, "creating a render target")
        }?;
        bound.inspect(|(gl, framebuffers)| gl.bind_framebuffers(*framebuffers));
        let formats = TargetFormats {
            colors: std::array::from_fn(|i| {
                color_attachments.get(i).map(AttachmentDescriptor::format)
            }),
            depth_stencil: depth_stencil_attachment.as_ref().map(AttachmentDescriptor::format),
        };
        let descriptor = descriptor.clone();
        let data = RenderTargetData { object, descriptor, formats, resolution, samples };
        Ok(RenderTarget(Rc::new(data)))
    }
}

impl RenderTarget {
    /// The descriptor that the target was created with.
    pub fn descriptor(&self) -> &RenderTargetDescriptor {
        &self.0.descriptor
    }

    /// The size in pixels.
    pub fn resolution(&self) -> Extent2D {
        self.0.resolution
    }

    /// The number of samples per pixel.
    pub fn samples(&self) -> u32 {
        self.0.samples
    }
}
