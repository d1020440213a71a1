//! Render targets.
//!
//! LLGL destroys a target twice if it finds the framebuffer incomplete, so every rule of
//! completeness is checked here first.

use std::ptr::null_mut;
use std::rc::Rc;

use super::context::Disturbed;
use super::object::Object;
use super::{RenderSystem, Texture, ffi};
use crate::descriptor::{Extent2D, Format, TextureType};
use crate::error::{Result, bail, ensure};

/// One level of one layer of a texture.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AttachmentDescriptor {
    /// Of any type but 1D and 3D.
    pub texture: Texture,
    /// The level.
    pub mip_level: u32,
    /// The layer, or the face of a cube.
    pub array_layer: u32,
}

impl AttachmentDescriptor {
    /// An attachment.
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
            !matches!(texture.texture_type, TextureType::Texture1D | TextureType::Texture3D),
            Unsupported,
            "a {:?} cannot be attached",
            texture.texture_type
        );
        texture.check_region(&texture.region(self.mip_level, self.array_layer))?;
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

/// Which corner of the picture lands on the first texel of a render target's textures. Viewports
/// and scissors count from the top left with either.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ScreenOrigin {
    /// As in a window: rows, and `gl_FragCoord.y`, count from the bottom.
    LowerLeft,
    /// As LLGL has every render target: the texture is upright.
    #[default]
    UpperLeft,
}

/// Describes a render target. Its size and samples are those of its attachments.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenderTargetDescriptor {
    /// One for each output of the fragment shader.
    pub color_attachments: Vec<AttachmentDescriptor>,
    /// None, or one for each multisampled colour attachment. Ending a pass fills them.
    pub resolve_attachments: Vec<AttachmentDescriptor>,
    /// Depth, and stencil if the format has it.
    pub depth_stencil_attachment: Option<AttachmentDescriptor>,
    /// [`ScreenOrigin::LowerLeft`] lets the target stand in for a window.
    pub screen_origin: ScreenOrigin,
}

impl RenderTargetDescriptor {
    /// Returns the size and the samples.
    fn check(&self, max_colors: usize) -> Result<(Extent2D, u32)> {
        let (colors, resolves) = (&self.color_attachments, &self.resolve_attachments);
        let count = colors.len();
        ensure!(
            count <= max_colors,
            OutOfRange,
            "{count} colour attachments pass the limit of {max_colors}"
        );
        let drawn = || colors.iter().chain(&self.depth_stencil_attachment);
        let Some(first) = drawn().next() else {
            bail!(InvalidArgument, "a render target needs an attachment");
        };
        let (resolution, samples) = (first.resolution(), first.texture.descriptor().samples);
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
    /// Textures to draw into.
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
    /// Makes a render target.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if there is no attachment, they
    ///   differ in size or samples, one is there twice, or a format does not suit its place.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for too many attachments, or a level or layer
    ///   that a texture lacks.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for a 1D or 3D texture.
    pub fn create_render_target(
        &self,
        descriptor: &RenderTargetDescriptor,
    ) -> Result<RenderTarget> {
        let context = &self.0;
        let max_colors = context.ready()?.caps.limits.max_color_attachments as usize;
        let (resolution, samples) = descriptor.check(max_colors)?;
        let RenderTargetDescriptor { color_attachments, depth_stencil_attachment, .. } = descriptor;
        let [colors, resolves] = [color_attachments, &descriptor.resolve_attachments]
            .map(|list| list.iter().map(AttachmentDescriptor::native).collect::<Vec<_>>());
        let none = ffi::Attachment { texture: null_mut(), mip_level: 0, array_layer: 0 };
        let depth = depth_stencil_attachment.as_ref().map_or(none, AttachmentDescriptor::native);

        context.disturb(Disturbed::TARGET);
        // SAFETY: the attachments form a complete framebuffer. The target holds them and is new.
        let object = unsafe {
            let size = [resolution.width, resolution.height];
            let created =
                ffi::create_render_target(context.raw(), size, samples, &colors, &resolves, &depth);
            Object::adopt(context, created, ffi::release_render_target, "creating a render target")
        }?;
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
    /// What the target was made with.
    pub fn descriptor(&self) -> &RenderTargetDescriptor {
        &self.0.descriptor
    }

    /// The size of every attachment.
    pub fn resolution(&self) -> Extent2D {
        self.0.resolution
    }

    /// The samples of each pixel.
    pub fn samples(&self) -> u32 {
        self.0.samples
    }
}
