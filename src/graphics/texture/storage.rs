//! The storage and validated transfers that every texture type shares.

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use bytemuck::Pod;

use super::SurfaceFormat;
use crate::descriptor::{TextureDescriptor, TextureRegion, TextureType};
use crate::driver::Id;
use crate::error::{Result, bail, ensure, error};
use crate::fallible::try_zeroed;
use crate::graphics::{
    Capability, GraphicsDevice, Handle, LinearLight, Readback, Rectangle, next_revision,
};

/// The maximum side of any texture. Viewport and scissor code relies on it.
pub(in crate::graphics) const MAX_TEXTURE_SIDE: u32 = 16384;
/// The layer count that OpenGL 4.5 guarantees.
const MAX_LAYERS: u32 = 2048;

settings! {
    /// The format and mipmapping of a new texture.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    TextureOptions {
        /// The pixel format; [`SurfaceFormat::Color`] by default.
        format, with_format: SurfaceFormat;
        /// Whether the texture has a full mip chain; off by default.
        mipmaps, with_mipmaps: bool;
    }
}

impl TextureOptions {
    /// The defaults: `Color`, with no mipmaps.
    pub const fn new() -> Self {
        Self { format: SurfaceFormat::Color, mipmaps: false }
    }
}

/// A texture of any type, to bind to a [`ShaderEffect`](crate::ShaderEffect). Convert it from a reference to a
/// texture or a render target.
#[derive(Clone, Debug)]
pub struct Texture(pub(crate) Rc<Storage>);

pub(crate) struct Storage {
    pub(in crate::graphics) handle: Handle,
    pub descriptor: TextureDescriptor,
    pub format: SurfaceFormat,
    /// Whether it is attached to the current render target.
    pub(in crate::graphics) is_bound: Cell<bool>,
    /// Whether it is the resolve target of a multisampled image, which would overwrite any upload.
    pub(super) is_resolved_into: Cell<bool>,
    /// Whether its lower mip levels were uploaded, and not generated.
    pub(super) has_own_mips: Cell<bool>,
    /// Whether those levels preserve alpha test coverage.
    #[cfg(feature = "gltf")]
    pub is_cut_out: Cell<bool>,
    /// An sRGB view of the same memory, created when a material first uses the texture as a colour map.
    pub(super) srgb_view: OnceCell<Rc<Self>>,
    pub linear_light: Cell<LinearLight>,
    /// The revision of its creation, or of the last operation that may have changed it.
    pub revision: Cell<u64>,
    /// A CPU copy of each level of each layer of a compressed texture, since LLGL cannot read those back.
    blocks: RefCell<Vec<Vec<u8>>>,
}

impl Storage {
    /// Validates the options and the size. For an array, `extent[2]` is the layer count.
    pub(super) fn describe(
        device: &GraphicsDevice,
        shape: TextureType,
        extent: [u32; 3],
        options: TextureOptions,
    ) -> Result<TextureDescriptor> {
        let (format, info) = (options.format, device.backlog.driver().info());
        let mut descriptor = TextureDescriptor::new(shape, format.native(), extent);
        if shape == TextureType::Texture2DArray {
            device.require(Capability::TextureArrays)?;
            let [width, height, layers] = extent;
            ensure!(
                (1..=MAX_LAYERS).contains(&layers),
                OutOfRange,
                "{layers} layers are outside the limit of 1 to {MAX_LAYERS}"
            );
            (descriptor.extent, descriptor.array_layers) = ([width, height, 1], layers);
        }
        let about =
            |error: crate::error::Error| error.about(format_args!("SurfaceFormat::{format:?}"));
        if format.native().is_compressed() {
            device.require(Capability::CompressedFormats).map_err(about)?;
            ensure!(
                shape != TextureType::Texture3D,
                Unsupported,
                "a Texture3D cannot be {format:?}"
            );
        } else if format != SurfaceFormat::Color {
            device.require(Capability::SurfaceFormats).map_err(about)?;
        }
        descriptor.check_size(MAX_TEXTURE_SIDE.min(match shape {
            TextureType::Texture3D => info.max_3d_texture_size,
            TextureType::TextureCube => info.max_cube_texture_size,
            _ => info.max_2d_texture_size,
        }))?;
        if options.mipmaps {
            descriptor.mip_levels = descriptor.full_mip_chain();
        }
        Ok(descriptor)
    }

    pub(in crate::graphics) fn new(
        device: &mut GraphicsDevice,
        descriptor: TextureDescriptor,
        format: SurfaceFormat,
    ) -> Result<Rc<Self>> {
        let handle = device.create(|driver| driver.create_texture(&descriptor))?;
        let mut blocks: Vec<Vec<u8>> = Vec::new();
        if descriptor.format.is_compressed() {
            let levels = (0..descriptor.array_layers).flat_map(|_| 0..descriptor.mip_levels);
            let sizes =
                levels.map(|level| descriptor.region(level, 0).size_bytes(descriptor.format));
            blocks = sizes.map(try_zeroed).collect::<Result<_>>()?;
        }
        Ok(Self::owning(handle, descriptor, format, blocks))
    }

    pub(super) fn owning(
        handle: Handle,
        descriptor: TextureDescriptor,
        format: SurfaceFormat,
        blocks: Vec<Vec<u8>>,
    ) -> Rc<Self> {
        Rc::new(Self {
            handle,
            descriptor,
            format,
            is_bound: Cell::new(false),
            is_resolved_into: Cell::new(false),
            has_own_mips: Cell::new(false),
            #[cfg(feature = "gltf")]
            is_cut_out: Cell::new(false),
            srgb_view: OnceCell::new(),
            linear_light: Cell::default(),
            revision: Cell::new(next_revision()),
            blocks: RefCell::new(blocks),
        })
    }

    pub(in crate::graphics) fn note_change(&self) {
        self.revision.set(next_revision());
    }

    /// Creates a texture from images: for each layer, the same number of mip levels, largest first. If `options`
    /// asks for mipmaps, the missing levels are generated.
    pub fn from_images(
        device: &mut GraphicsDevice,
        shape: TextureType,
        extent: [u32; 3],
        options: TextureOptions,
        images: &[impl AsRef<[u8]>],
    ) -> Result<Rc<Self>> {
        let mut descriptor = Self::describe(device, shape, extent, options)?;
        check_length(options.format, &descriptor.region(0, 0), images[0].as_ref().len())?;
        descriptor.no_initial_data = true;
        descriptor.mip_levels =
            descriptor.mip_levels.max(images.len() as u32 / descriptor.array_layers);
        let storage = Self::new(device, descriptor, options.format)?;
        storage.write_images(device, images).map(|()| storage)
    }

    pub fn write_images(
        &self,
        device: &mut GraphicsDevice,
        images: &[impl AsRef<[u8]>],
    ) -> Result<()> {
        let TextureDescriptor { array_layers, mip_levels, .. } = self.descriptor;
        let given_levels = images.len() as u32 / array_layers;
        for level in 0..given_levels {
            for layer in 0..array_layers {
                let image = images[(layer * given_levels + level) as usize].as_ref();
                self.write(device, &self.descriptor.region(level, layer), image)?;
            }
            // This overwrites all lower levels, so the supplied ones are uploaded after it.
            if level == 0 && given_levels < mip_levels {
                self.generate_mips(device)?;
            }
        }
        Ok(())
    }

    /// A small index that is unique among the device's live textures.
    #[inline]
    pub fn number(&self) -> usize {
        self.handle.id().number()
    }

    /// Returns the id, unless the texture is bound as a render target or belongs to another device.
    #[inline]
    pub fn usable_id(&self, device: &GraphicsDevice, action: &str) -> Result<Id> {
        let id = device.queue.id_of(&self.handle, "texture")?;
        ensure!(
            !self.is_bound.get(),
            InvalidOperation,
            "a render target cannot be {action} while it is bound; bind another target first"
        );
        Ok(id)
    }

    pub(super) fn write<T: Pod>(
        &self,
        device: &mut GraphicsDevice,
        region: &TextureRegion,
        data: &[T],
    ) -> Result<()> {
        let id = self.usable_id(device, "written")?;
        ensure!(
            !self.descriptor.format.is_depth() && !self.is_resolved_into.get(),
            InvalidOperation,
            "a depth texture or a multisampled render target can only be drawn into"
        );
        self.descriptor.check_region(region)?;
        check_length(self.format, region, size_of_val(data))?;
        // The length check has rejected zero-sized types, so this cast cannot panic.
        let data: &[u8] = bytemuck::cast_slice(data);
        let unpacked = self.format.packing().map(|packing| packing.unpack(data)).transpose()?;
        let native = unpacked.as_deref().unwrap_or(data);
        device.backlog.flushed()?.write_texture(id, region, native)?;
        device.frame().count_upload(native.len());
        if self.descriptor.format.is_compressed() {
            self.for_block_rows(region, |stored, row| stored.copy_from_slice(&data[row]));
        }
        self.has_own_mips.set(self.has_own_mips.get() || region.mip_level > 0);
        self.note_change();
        Ok(())
    }

    pub(super) fn read<T: Pod>(
        &self,
        device: &mut GraphicsDevice,
        region: &TextureRegion,
    ) -> Result<Vec<T>> {
        let (id, count) = self.check_read::<T>(device, region)?;
        let mut items: Vec<T> = try_zeroed(count)?;
        let data: &mut [u8] = bytemuck::cast_slice_mut(&mut items);
        if self.descriptor.format.is_compressed() {
            self.for_block_rows(region, |stored, row| data[row].copy_from_slice(stored));
        } else if let Some(packing) = self.format.packing() {
            let mut wide: Vec<u8> = try_zeroed(data.len() * 2)?;
            device.backlog.flushed()?.read_texture(id, region, &mut wide)?;
            packing.pack(&wide, data);
        } else {
            device.backlog.flushed()?.read_texture(id, region, data)?;
        }
        Ok(items)
    }

    pub(super) fn read_back<T: Pod>(
        &self,
        device: &mut GraphicsDevice,
        region: &TextureRegion,
    ) -> Result<Readback<T>> {
        let (id, count) = self.check_read::<T>(device, region)?;
        let is_depth = self.descriptor.format.is_depth();
        ensure!(
            self.format.is_renderable() && !is_depth,
            Unsupported,
            "asynchronous readback needs a renderable colour format, not {}",
            if is_depth { "depth".to_owned() } else { format!("{:?}", self.format) }
        );
        Readback::begin(device, count, |driver, copy| driver.copy_texels(copy, id, region))
    }

    /// Validates a read. Returns the id, and the region's size in `T`s.
    fn check_read<T>(
        &self,
        device: &GraphicsDevice,
        region: &TextureRegion,
    ) -> Result<(Id, usize)> {
        let id = self.usable_id(device, "read")?;
        self.descriptor.check_region(region)?;
        let (length, item) = (size_bytes(self.format, region), size_of::<T>());
        ensure!(
            length.is_multiple_of(item),
            InvalidArgument,
            "{length} bytes of {:?} do not divide into items of {item} bytes",
            self.format
        );
        Ok((id, length / item))
    }

    /// Checks that a compute shader can write the texture, and returns its GLSL image format.
    pub fn image_format(&self) -> Result<&'static str> {
        ensure!(
            !self.descriptor.format.is_depth() && !self.is_resolved_into.get(),
            InvalidOperation,
            "a depth texture or a multisampled render target can only be drawn into"
        );
        let format = self.format;
        format
            .in_glsl()
            .ok_or_else(|| error!(Unsupported, "a compute shader's image cannot be {format:?}"))
    }

    pub(super) fn generate_mips(&self, device: &mut GraphicsDevice) -> Result<()> {
        self.usable_id(device, "mipmapped")?;
        let TextureDescriptor { format, mip_levels, extent, .. } = self.descriptor;
        ensure!(
            !format.is_compressed(),
            Unsupported,
            "mips of {:?} cannot be generated",
            self.format
        );
        ensure!(
            mip_levels > 1 || extent == [1; 3],
            InvalidOperation,
            "this texture has no mip levels; create it with TextureOptions::with_mipmaps"
        );
        self.has_own_mips.set(false);
        self.note_change();
        if mip_levels > 1 {
            device.backlog.flushed()?.generate_mips(self.mip_source_id())
        } else {
            Ok(())
        }
    }

    /// The texture or sRGB view through which mipmaps are generated.
    pub(super) fn mip_source_id(&self) -> Id {
        self.srgb_view.get().map_or(&self.handle, |view| &view.handle).id()
    }

    /// Calls `visit` with each stored row of blocks in `region`, and that row's byte range in the region's data.
    fn for_block_rows(
        &self,
        region: &TextureRegion,
        mut visit: impl FnMut(&mut [u8], Range<usize>),
    ) {
        let descriptor = &self.descriptor;
        let bytes = |texels: u32| (texels.div_ceil(4) * descriptor.format.size_bytes()) as usize;
        let pitch = bytes(descriptor.mip_extent(region.mip_level)[0]);
        let (left, length) = (bytes(region.offset[0]), bytes(region.extent[0]));
        let image = (region.array_layer * descriptor.mip_levels + region.mip_level) as usize;
        let mut blocks = self.blocks.borrow_mut();
        let rows = blocks[image].chunks_exact_mut(pitch).skip(region.offset[1] as usize / 4);
        for (index, row) in rows.take(region.extent[1].div_ceil(4) as usize).enumerate() {
            visit(&mut row[left..left + length], index * length..(index + 1) * length);
        }
    }

    /// `None` is the whole level.
    pub(super) fn layer_region(
        &self,
        layer: u32,
        level: u32,
        rectangle: Option<Rectangle>,
    ) -> Result<TextureRegion> {
        let whole = self.descriptor.region(level, layer);
        let Some(rectangle @ Rectangle { x, y, width, height }) = rectangle else {
            return Ok(whole);
        };
        let [Ok(x), Ok(y), Ok(width), Ok(height)] = [x, y, width, height].map(u32::try_from) else {
            bail!(OutOfRange, "{rectangle:?} has a negative position or size");
        };
        Ok(TextureRegion { offset: [x, y, 0], extent: [width, height, 1], ..whole })
    }
}

impl fmt::Debug for Storage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let TextureDescriptor { extent: [width, height, depth], mip_levels, .. } = self.descriptor;
        write!(f, "{width}x{height}x{depth} {:?}, {mip_levels} levels", self.format)
    }
}

fn size_bytes(format: SurfaceFormat, region: &TextureRegion) -> usize {
    region.size_bytes(format.native()) / if format.packing().is_some() { 2 } else { 1 }
}

fn check_length(format: SurfaceFormat, region: &TextureRegion, given: usize) -> Result<()> {
    let ([width, height, depth], needed) = (region.extent, size_bytes(format, region));
    ensure!(
        given == needed,
        InvalidArgument,
        "{given} bytes were given, but {width}x{height}x{depth} texels of {format:?} need {needed}"
    );
    Ok(())
}

/// Implements the methods that every texture type has. The type must wrap an `Rc<Storage>`.
macro_rules! texture_basics {
    ($name:ident) => {
        impl $name {
            /// The pixel format.
            pub fn format(&self) -> $crate::SurfaceFormat {
                self.0.format
            }

            /// The number of mip levels.
            pub fn level_count(&self) -> u32 {
                self.0.descriptor.mip_levels
            }

            /// Generates every lower mip level from level 0.
            ///
            /// # Errors
            ///
            /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if the texture was created without
            ///   mipmaps, or is a bound render target.
            /// - [`Unsupported`](crate::ErrorKind::Unsupported) for a compressed format.
            pub fn generate_mips(&self, device: &mut $crate::GraphicsDevice) -> $crate::Result<()> {
                self.0.generate_mips(device)
            }

            /// Sets the label that graphics debuggers show for this texture.
            ///
            /// # Errors
            ///
            /// As for [`GraphicsDevice::push_debug_group`](crate::GraphicsDevice::push_debug_group).
            pub fn set_name(
                &self,
                device: &mut $crate::GraphicsDevice,
                name: &str,
            ) -> $crate::Result<()> {
                device.set_name(&self.0.handle, "texture", name)
            }
        }

        /// Compares identity, not contents: a texture equals only its clones.
        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                std::rc::Rc::ptr_eq(&self.0, &other.0)
            }
        }

        impl Eq for $name {}

        impl From<&$name> for $crate::Texture {
            fn from(texture: &$name) -> Self {
                Self(texture.0.clone())
            }
        }
    };
}

pub(super) use texture_basics;
