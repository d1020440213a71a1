//! Render targets.

use std::cell::Cell;
use std::ops::Deref;
use std::rc::Rc;

use glam::UVec2;

use super::{
    CubeMapFace, Storage, SurfaceFormat, Texture, Texture2D, TextureArray, TextureCube,
    TextureOptions,
};
use crate::descriptor::{Extent2D, Format, TextureDescriptor, TextureType, closest_sample_count};
use crate::driver::{Attachment, Id, TargetDescriptor};
use crate::error::{Result, bail, ensure};
use crate::graphics::device::DepthDirection;
use crate::graphics::{Capability, GraphicsDevice, Handle, LinearLight};

/// The most render targets that can be bound at once.
pub(in crate::graphics) const MAX_TARGETS: usize = 4;

/// The framebuffer cache's key for a set of bound targets.
pub(in crate::graphics) type TargetKey = [Option<(Id, u32)>; MAX_TARGETS];

/// The format of a render target's depth buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DepthFormat {
    /// No depth buffer: every pixel passes the depth test.
    #[default]
    None,
    /// 16 bits of depth.
    Depth16,
    /// 24 bits of depth.
    Depth24,
    /// 24 bits of depth and 8 of stencil, as the back buffer has.
    Depth24Stencil8,
    /// 32-bit float depth, which with a reversed-Z projection keeps its precision at any distance. Needs
    /// [`Capability::FloatDepth`].
    Depth32Float,
}

impl DepthFormat {
    pub(crate) const fn depth_bits(self) -> u32 {
        match self {
            Self::None => 0,
            Self::Depth16 => 16,
            Self::Depth24 | Self::Depth24Stencil8 => 24,
            Self::Depth32Float => 32,
        }
    }

    const fn native(self) -> Option<Format> {
        match self {
            Self::None => None,
            Self::Depth16 => Some(Format::D16UNorm),
            Self::Depth24 | Self::Depth24Stencil8 => Some(Format::D24UNormS8UInt),
            Self::Depth32Float => Some(Format::D32Float),
        }
    }
}

/// Whether binding a render target clears it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RenderTargetUsage {
    /// Binding clears the target to opaque black, depth 1 and stencil 0.
    #[default]
    DiscardContents,
    /// The target keeps its contents, even across frames.
    PreserveContents,
}

settings! {
    /// The formats, multisampling and usage of a new render target.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    RenderTargetOptions {
        /// The colour format; [`SurfaceFormat::Color`] by default.
        format, with_format: SurfaceFormat;
        /// The depth buffer's format; [`DepthFormat::None`] by default.
        depth_format, with_depth_format: DepthFormat;
        /// Whether the target has mipmaps, which are generated each time it is unbound; off by default.
        mipmaps, with_mipmaps: bool;
        /// The MSAA sample count; 1 by default. A request above 1 gets the highest supported count that does not
        /// exceed it, or failing that the lowest supported count above 1.
        #[doc(alias = "MultiSampleCount")]
        samples, with_samples: u32;
        /// Whether binding clears the target; [`RenderTargetUsage::DiscardContents`] by default.
        usage, with_usage: RenderTargetUsage;
        /// Whether a float target always stores linear colour; off by default.
        ///
        /// In such a target, `clear`, sprites and the stock effects decode their sRGB colours, unless their texture
        /// has a float format. A float target is also treated as linear once a `Finish` has created or read it, and
        /// from a `ModelBatch` until the next clear.
        linear_light, with_linear_light: bool;
    }
}

impl RenderTargetOptions {
    /// The defaults: `Color`, with no depth buffer, mipmaps or multisampling, and cleared when bound.
    pub const fn new() -> Self {
        Self {
            format: SurfaceFormat::Color,
            depth_format: DepthFormat::None,
            mipmaps: false,
            samples: 1,
            usage: RenderTargetUsage::DiscardContents,
            linear_light: false,
        }
    }
}

impl Default for RenderTargetOptions {
    fn default() -> Self {
        Self::new()
    }
}

#[derive(Debug)]
struct Target {
    color: Rc<Storage>,
    /// With multisampling, one multisampled image for each layer of `color`.
    multisampled: Vec<Handle>,
    /// Shared by all faces or layers.
    depth: Option<Rc<Storage>>,
    depth_direction: Cell<DepthDirection>,
    options: RenderTargetOptions,
}

impl Target {
    fn new(
        device: &mut GraphicsDevice,
        shape: TextureType,
        extent: [u32; 3],
        mut options: RenderTargetOptions,
    ) -> Result<Rc<Self>> {
        if options.depth_format == DepthFormat::Depth32Float {
            device.require(Capability::FloatDepth)?;
        }
        let depth_format = options.depth_format.native();
        let RenderTargetOptions { format, mipmaps, .. } = options;
        let mut color =
            Storage::describe(device, shape, extent, TextureOptions { format, mipmaps })?;
        ensure!(format.is_renderable(), Unsupported, "a render target cannot be {format:?}");
        ensure!(
            format.is_float() || !options.linear_light,
            InvalidArgument,
            "a target of linear light needs a float format, not {format:?}"
        );
        color.no_initial_data = true;

        let mut counts = device.backlog.driver().sample_counts(color.format);
        if let Some(depth_counts) =
            depth_format.map(|format| device.backlog.driver().sample_counts(format))
        {
            counts.retain(|count| depth_counts.contains(count));
        }
        let samples = closest_sample_count(counts.into_iter(), options.samples);
        options.samples = samples;
        TextureDescriptor { samples, ..color }.check_size(u32::MAX)?;
        let image = |format| {
            let shape = if samples > 1 { TextureType::Texture2DMS } else { TextureType::Texture2D };
            let plain = TextureDescriptor::new(shape, format, color.extent);
            TextureDescriptor { samples, no_initial_data: true, ..plain }
        };
        depth_format.map(|format| image(format).check_size(u32::MAX)).transpose()?;

        let layers = (0..color.array_layers).filter(|_| samples > 1);
        let multisampled =
            layers.map(|_| device.create(|d| d.create_texture(&image(color.format))));
        let multisampled = multisampled.collect::<Result<_>>()?;
        let depth =
            depth_format.map(|format| Storage::new(device, image(format), SurfaceFormat::Single));
        let depth = depth.transpose()?;
        let color = Storage::new(device, color, format)?;
        color.is_resolved_into.set(samples > 1);
        color.linear_light.set(if options.linear_light {
            LinearLight::Always
        } else {
            LinearLight::No
        });

        let depth_direction = Cell::default();
        let target = Rc::new(Self { color, multisampled, depth, depth_direction, options });
        for layer in 0..target.color.descriptor.array_layers {
            device.initialize_target(RenderTargetBinding { target: target.clone(), layer })?;
        }
        target.fill_mips(device).map(|()| target)
    }

    fn fill_mips(&self, device: &mut GraphicsDevice) -> Result<()> {
        let has_mips = self.color.descriptor.mip_levels > 1;
        if has_mips {
            device.backlog.flushed()?.generate_mips(self.color.mip_source_id())
        } else {
            Ok(())
        }
    }
}

/// A [`Texture2D`] that can be rendered to. It starts as transparent black, with depth 1.
///
/// It can be sampled and read whenever it is not bound.
///
/// ```
/// use cna_llgl::{Color, DeviceOptions, GraphicsDevice, RenderTarget2D, RenderTargetOptions};
///
/// let mut device = GraphicsDevice::hidden(DeviceOptions::new(8, 8))?;
/// let target = RenderTarget2D::new(&mut device, 2, 1, RenderTargetOptions::new())?;
/// device.set_render_target(&target)?;
/// device.clear(Color::RED)?;
/// device.set_back_buffer()?;
/// assert_eq!(target.data::<Color>(&mut device)?, [Color::RED; 2]);
/// # Ok::<(), cna_llgl::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RenderTarget2D {
    texture: Texture2D,
    target: Rc<Target>,
}

impl RenderTarget2D {
    /// Creates a render target of `width` × `height` pixels.
    ///
    /// # Errors
    ///
    /// As for [`Texture2D::empty`], with samples counted towards the limit of 1 GiB. A format that is not
    /// renderable is [`Unsupported`](crate::ErrorKind::Unsupported), and `linear_light` without a float format is
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument).
    pub fn new(
        device: &mut GraphicsDevice,
        width: u32,
        height: u32,
        options: RenderTargetOptions,
    ) -> Result<Self> {
        let target = Target::new(device, TextureType::Texture2D, [width, height, 1], options)?;
        Ok(Self { texture: Texture2D(target.color.clone()), target })
    }

    /// Whether any other handle to the target or its texture exists.
    #[cfg(feature = "gltf")]
    pub(crate) fn is_shared(&self) -> bool {
        Rc::strong_count(&self.texture.0) > 2 || Rc::strong_count(&self.target) > 1
    }

    /// The options in effect, with the actual sample count.
    pub fn options(&self) -> RenderTargetOptions {
        self.target.options
    }

    /// The depth buffer as a read-only texture of [`SurfaceFormat::Single`], for shadow maps.
    ///
    /// It samples as `(depth, depth, depth, 1)`, unlike other textures of that format, with depth from 0 at the
    /// near plane to 1 at the far plane. A `sampler2DShadow` returns the result of its comparison.
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) without [`Capability::DepthSampling`].
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if the target has no depth
    ///   buffer or is multisampled.
    pub fn depth_texture(&self, device: &GraphicsDevice) -> Result<Texture2D> {
        device.require(Capability::DepthSampling)?;
        let RenderTargetOptions { depth_format, samples, .. } = self.target.options;
        match &self.target.depth {
            Some(depth) if samples == 1 => Ok(Texture2D(depth.clone())),
            _ => bail!(
                InvalidOperation,
                "a depth texture needs a depth format and 1 sample; this target has \
                 DepthFormat::{depth_format:?} and {samples}"
            ),
        }
    }
}

impl Deref for RenderTarget2D {
    type Target = Texture2D;

    fn deref(&self) -> &Texture2D {
        &self.texture
    }
}

impl From<&RenderTarget2D> for Texture {
    fn from(target: &RenderTarget2D) -> Self {
        Self::from(&target.texture)
    }
}

/// A [`TextureCube`] whose faces can be rendered to. They share one depth buffer.
#[derive(Clone, Debug)]
pub struct RenderTargetCube {
    texture: TextureCube,
    target: Rc<Target>,
}

impl RenderTargetCube {
    /// Creates a cube render target with faces of `size` × `size` pixels.
    ///
    /// # Errors
    ///
    /// As for [`RenderTarget2D::new`]. It needs [`Capability::RenderTargetCube`].
    pub fn new(
        device: &mut GraphicsDevice,
        size: u32,
        options: RenderTargetOptions,
    ) -> Result<Self> {
        device.require(Capability::RenderTargetCube)?;
        let target = Target::new(device, TextureType::TextureCube, [size, size, 1], options)?;
        Ok(Self { texture: TextureCube(target.color.clone()), target })
    }

    /// The options in effect, with the actual sample count.
    pub fn options(&self) -> RenderTargetOptions {
        self.target.options
    }

    /// One face, to bind with [`GraphicsDevice::set_render_target`].
    pub fn face(&self, face: CubeMapFace) -> RenderTargetBinding {
        RenderTargetBinding { target: self.target.clone(), layer: face as u32 }
    }
}

impl Deref for RenderTargetCube {
    type Target = TextureCube;

    fn deref(&self) -> &TextureCube {
        &self.texture
    }
}

impl From<&RenderTargetCube> for Texture {
    fn from(target: &RenderTargetCube) -> Self {
        Self::from(&target.texture)
    }
}

/// A [`TextureArray`] whose layers can be rendered to. They share one depth buffer.
#[derive(Clone, Debug)]
pub struct RenderTargetArray {
    texture: TextureArray,
    target: Rc<Target>,
}

impl RenderTargetArray {
    /// Creates an array of `layers` render targets, each of `width` × `height` pixels.
    ///
    /// # Errors
    ///
    /// As for [`RenderTarget2D::new`] and [`TextureArray::empty`].
    pub fn new(
        device: &mut GraphicsDevice,
        width: u32,
        height: u32,
        layers: u32,
        options: RenderTargetOptions,
    ) -> Result<Self> {
        let target =
            Target::new(device, TextureType::Texture2DArray, [width, height, layers], options)?;
        Ok(Self { texture: TextureArray(target.color.clone()), target })
    }

    /// The options in effect, with the actual sample count.
    pub fn options(&self) -> RenderTargetOptions {
        self.target.options
    }

    /// One layer, to bind with [`GraphicsDevice::set_render_target`].
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if there is no such layer.
    pub fn layer(&self, layer: u32) -> Result<RenderTargetBinding> {
        let count = self.layer_count();
        ensure!(
            layer < count,
            OutOfRange,
            "layer {layer} is out of range; the layer count is {count}"
        );
        Ok(RenderTargetBinding { target: self.target.clone(), layer })
    }
}

impl Deref for RenderTargetArray {
    type Target = TextureArray;

    fn deref(&self) -> &TextureArray {
        &self.texture
    }
}

impl From<&RenderTargetArray> for Texture {
    fn from(target: &RenderTargetArray) -> Self {
        Self::from(&target.texture)
    }
}

/// A surface to render to: a [`RenderTarget2D`], a face of a [`RenderTargetCube`], or a layer of a
/// [`RenderTargetArray`].
#[derive(Clone, Debug)]
pub struct RenderTargetBinding {
    target: Rc<Target>,
    layer: u32,
}

impl From<&RenderTarget2D> for RenderTargetBinding {
    fn from(target: &RenderTarget2D) -> Self {
        Self { target: target.target.clone(), layer: 0 }
    }
}

impl PartialEq for RenderTargetBinding {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.target, &other.target) && self.layer == other.layer
    }
}

impl Eq for RenderTargetBinding {}

impl RenderTargetBinding {
    pub(in crate::graphics) fn options(&self) -> RenderTargetOptions {
        self.target.options
    }

    /// The target's width and height.
    pub fn size(&self) -> UVec2 {
        UVec2::from_slice(&self.target.color.descriptor.extent)
    }

    pub(in crate::graphics) fn handle(&self) -> &Handle {
        &self.target.color.handle
    }

    /// The colour texture, and the bound layer.
    #[cfg(feature = "gltf")]
    pub(in crate::graphics) fn color(&self) -> (&Rc<Storage>, u32) {
        (&self.target.color, self.layer)
    }

    #[cfg(feature = "gltf")]
    pub(in crate::graphics) fn depth(&self) -> Option<&Rc<Storage>> {
        self.target.depth.as_ref()
    }

    pub(in crate::graphics) fn depth_direction(&self) -> &Cell<DepthDirection> {
        &self.target.depth_direction
    }

    #[inline]
    pub(in crate::graphics) fn linear_light(&self) -> &Cell<LinearLight> {
        &self.target.color.linear_light
    }

    pub(in crate::graphics) fn set_bound(&self, bound: bool) {
        for storage in self.target.depth.iter().chain([&self.target.color]) {
            storage.is_bound.set(bound);
            storage.note_change();
        }
    }

    pub(in crate::graphics) fn fill_mips(&self, device: &mut GraphicsDevice) -> Result<()> {
        self.target.fill_mips(device)
    }

    pub(in crate::graphics) fn key(set: &[Self]) -> TargetKey {
        std::array::from_fn(|slot| {
            set.get(slot).map(|binding| (binding.handle().id(), binding.layer))
        })
    }

    /// The first target supplies the depth buffer.
    pub(in crate::graphics) fn describe(set: &[Self]) -> TargetDescriptor {
        let texture = |b: &Self| Attachment { texture: b.handle().id(), array_layer: b.layer };
        let samples = |binding: &Self| {
            let image = binding.target.multisampled.get(binding.layer as usize)?;
            Some(Attachment { texture: image.id(), array_layer: 0 })
        };
        let textures: Vec<Attachment> = set.iter().map(texture).collect();
        let (colors, resolves) = match set.iter().map(samples).collect() {
            Some(multisampled) => (multisampled, textures),
            None => (textures, Vec::new()),
        };
        let size = Extent2D::new(set[0].size().x, set[0].size().y);
        let depth_stencil = set[0].target.depth.as_ref().map(|depth| depth.handle.id());
        TargetDescriptor { size, colors, resolves, depth_stencil, bottom_up: false }
    }
}
