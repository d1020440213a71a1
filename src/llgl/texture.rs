//! Textures.

use std::rc::Rc;

use super::context::DirtyBindings;
use super::object::{Object, bind, caught};
use super::{RenderSystem, RenderingCapabilities, ffi};
use crate::descriptor::{MAX_TEXTURE_BYTES, TextureDescriptor, TextureRegion, TextureType};
use crate::error::{Result, ensure};

/// LLGL's `MiscFlags`.
const FIXED_SAMPLES: i64 = 1 << 1;
const NO_INITIAL_DATA: i64 = 1 << 3;

handle! {
    /// A texture, which can be sampled, copied and, if its format allows, rendered into.
    Texture(TextureData)
}

pub(super) struct TextureData {
    pub object: Object<ffi::Texture>,
    descriptor: TextureDescriptor,
}

impl RenderSystem {
    /// Creates a texture, to be filled with [`write_texture`](Self::write_texture).
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the size, mip level count or layer count is outside its
    ///   limit.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a field is invalid for the texture type.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if the device lacks the type, the format
    ///   or the [sample count](Self::sample_counts).
    /// - [`OutOfMemory`](crate::ErrorKind::OutOfMemory).
    pub fn create_texture(&self, descriptor: &TextureDescriptor) -> Result<Texture> {
        const ACTION: &str = "creating a texture";
        let context = &self.0;
        check_descriptor(descriptor, &context.ready()?.caps)?;
        let TextureDescriptor { texture_type, format, samples, .. } = *descriptor;
        if samples > 1 {
            let offered = self.sample_counts(format)?;
            ensure!(
                offered.contains(&samples),
                Unsupported,
                "a texture of {format:?} cannot have {samples} samples, only {offered:?}"
            );
        }
        // The Null module would hand out uninitialised memory.
        let initialise = samples == 1 && (!descriptor.no_initial_data || context.is_null());
        let mut bind_flags = bind::SAMPLED | bind::COPY;
        if format.is_depth() {
            bind_flags |= bind::DEPTH_STENCIL_ATTACHMENT;
        } else if format.is_color_renderable() {
            bind_flags |= bind::COLOR_ATTACHMENT | if samples == 1 { bind::STORAGE } else { 0 };
        }
        let native = ffi::TextureDesc {
            kind: texture_type as u32,
            format: format as u32,
            extent: descriptor.extent,
            array_layers: descriptor.array_layers,
            mip_levels: descriptor.mip_levels,
            samples,
            bind_flags,
            // LLGL's own initialisation misses some formats and all lower levels.
            misc_flags: FIXED_SAMPLES
                | if initialise && format.is_depth() { 0 } else { NO_INITIAL_DATA },
        };
        context.mark_dirty(DirtyBindings::RESOURCES);
        // SAFETY: the descriptor has been checked against the device, and the texture is new.
        let object = context.checked(ACTION, || unsafe {
            let created = ffi::create_texture(context.raw(), &native);
            Object::adopt(context, created, ffi::release_texture, ACTION)
        })?;
        let texture = Texture(Rc::new(TextureData { object, descriptor: *descriptor }));
        if initialise && !format.is_depth() {
            let write = |region: &_, zeros: &_| self.write_texture(&texture, region, zeros);
            context.checked(ACTION, || descriptor.write_zeros(write))?;
        }
        Ok(texture)
    }

    /// Writes `data`, which is in the texture's own format, into a region.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the region is not in the texture.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `data` is not of the region's
    ///   size, or the region splits a compressed block.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for depth and multisampled textures.
    pub fn write_texture(
        &self,
        texture: &Texture,
        region: &TextureRegion,
        data: &[u8],
    ) -> Result<()> {
        let region = self.prepare_transfer(texture, region, data.len())?;
        // SAFETY: the region is in the texture, and `data` is of exactly its size.
        unsafe { self.write_rows(texture, &region, data, 0) }
    }

    /// Like [`write_texture`](Self::write_texture), but with a row pitch of `row_stride_bytes`, as for part of a
    /// larger image.
    ///
    /// `data` starts at the first row, and may extend past the last.
    ///
    /// # Errors
    ///
    /// As for [`write_texture`](Self::write_texture), and
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the format is compressed, or the
    /// stride is shorter than a row or not a whole number of texels.
    pub fn write_texture_strided(
        &self,
        texture: &Texture,
        region: &TextureRegion,
        data: &[u8],
        row_stride_bytes: u32,
    ) -> Result<()> {
        let format = texture.descriptor().format;
        self.0.check_not_null("write rows with a stride")?;
        let native = self.prepare_transfer(texture, region, region.size_bytes(format))?;
        let [width, height, depth] = region.extent.map(u64::from);
        let (texel, stride) = (u64::from(format.size_bytes()), u64::from(row_stride_bytes));
        ensure!(
            !format.is_compressed()
                && stride.is_multiple_of(texel)
                && (width * texel..=MAX_TEXTURE_BYTES).contains(&stride),
            InvalidArgument,
            "rows of {width} texels of {format:?} cannot be {stride} bytes apart"
        );
        let (needed, given) = (stride * (height * depth - 1) + width * texel, data.len() as u64);
        ensure!(given >= needed, InvalidArgument, "the rows take {needed} bytes, not {given}");
        // SAFETY: the region is in the texture, and `data` reaches to the end of its last row.
        unsafe { self.write_rows(texture, &native, data, row_stride_bytes) }
    }

    /// # Safety
    ///
    /// `region` must be in the texture, and `data` must contain its rows. A stride of 0 means tightly packed.
    unsafe fn write_rows(
        &self,
        texture: &Texture,
        region: &ffi::Region,
        data: &[u8],
        stride: u32,
    ) -> Result<()> {
        let format = texture.descriptor().format;
        ensure!(!format.is_depth(), Unsupported, "a texture of {format:?} cannot be written");
        // SAFETY: the caller vouches for the region and the data.
        let written = unsafe {
            ffi::write_texture(self.0.raw(), texture.raw(), region, format as u32, data, stride)
        };
        caught(written, "writing a texture")
    }

    /// Reads a region into `data`, after waiting for submitted work. Texels are in the texture's own format, except
    /// that depth is `f32`.
    ///
    /// # Errors
    ///
    /// As for [`write_texture`](Self::write_texture), except that compressed textures are unsupported and depth
    /// textures are supported.
    pub fn read_texture(
        &self,
        texture: &Texture,
        region: &TextureRegion,
        data: &mut [u8],
    ) -> Result<()> {
        let mut format = texture.descriptor().format;
        ensure!(
            !(format.is_compressed() || format.is_depth() && self.0.is_null()),
            Unsupported,
            "LLGL's {} module cannot read a texture of {format:?}",
            self.descriptor().module.name()
        );
        let region = self.prepare_transfer(texture, region, data.len())?;
        if format.is_depth() {
            format = crate::descriptor::Format::D32Float;
        }
        // SAFETY: the region is in the texture, and `data` is of exactly its size.
        let read =
            unsafe { ffi::read_texture(self.0.raw(), texture.raw(), &region, format as u32, data) };
        caught(read, "reading a texture")
    }

    fn prepare_transfer(
        &self,
        texture: &Texture,
        region: &TextureRegion,
        length: usize,
    ) -> Result<ffi::Region> {
        self.0.ready()?;
        let native = texture.native_region(region)?;
        let format = texture.descriptor().format;
        let needed = region.size_bytes(format);
        ensure!(
            length == needed,
            InvalidArgument,
            "a region of {:?} texels of {format:?} takes {needed} bytes, not {length}",
            region.extent
        );
        self.0.mark_dirty(DirtyBindings::RESOURCES);
        Ok(native)
    }
}

impl Texture {
    /// The descriptor that the texture was created with.
    pub fn descriptor(&self) -> &TextureDescriptor {
        &self.0.descriptor
    }

    pub(super) fn raw(&self) -> *mut ffi::Texture {
        self.0.object.raw()
    }

    /// Checks that `region` can take part in a transfer.
    pub(super) fn native_region(&self, region: &TextureRegion) -> Result<ffi::Region> {
        let samples = self.descriptor().samples;
        ensure!(samples == 1, Unsupported, "a texture of {samples} samples must be resolved first");
        self.descriptor().check_region(region)?;
        let TextureRegion { mip_level, array_layer, offset, extent } = *region;
        Ok(ffi::Region { mip_level, array_layer, offset, extent })
    }
}

fn check_descriptor(descriptor: &TextureDescriptor, caps: &RenderingCapabilities) -> Result<()> {
    use TextureType::*;
    let RenderingCapabilities { features: has, limits } = caps;
    let TextureDescriptor {
        texture_type, format, extent, array_layers, mip_levels, samples, ..
    } = *descriptor;
    let (flat, cube) = (limits.max_2d_texture_size, limits.max_cube_texture_size);
    let most = limits.max_texture_array_layers;
    let (offered, axes, max_side, layers) = match texture_type {
        Texture1D => (true, 1, flat, 1..=1),
        Texture2D => (true, 2, flat, 1..=1),
        Texture3D => (has.has_3d_textures, 3, limits.max_3d_texture_size, 1..=1),
        TextureCube => (has.has_cube_textures, 2, cube, 6..=6),
        Texture1DArray => (has.has_array_textures, 1, flat, 1..=most),
        Texture2DArray => (has.has_array_textures, 2, flat, 1..=most),
        TextureCubeArray => (has.has_cube_array_textures, 2, cube, 6..=most),
        Texture2DMS => (has.has_multi_sample_textures, 2, flat, 1..=1),
        Texture2DMSArray => (has.has_multi_sample_textures, 2, flat, 1..=most),
    };
    ensure!(offered, Unsupported, "the device has no {texture_type:?}");
    ensure!(
        has.has_compressed_formats || !format.is_compressed(),
        Unsupported,
        "the device has no {format:?}"
    );
    ensure!(
        axes == 2 || !(format.is_compressed() || format.is_depth()),
        InvalidArgument,
        "a {texture_type:?} cannot have the format {format:?}"
    );
    ensure!(
        layers.contains(&array_layers),
        OutOfRange,
        "a {texture_type:?} has {layers:?} layers, not {array_layers}"
    );
    ensure!(
        !texture_type.is_cube() || array_layers.is_multiple_of(6),
        InvalidArgument,
        "{array_layers} layers are not a whole number of cubes"
    );
    let multisampled = texture_type.is_multisampled();
    ensure!(
        samples > 0 && (samples > 1) == multisampled,
        InvalidArgument,
        "a {texture_type:?} cannot have {samples} samples"
    );
    descriptor.check_size(max_side)?;
    ensure!(
        extent[axes..].iter().all(|&side| side == 1)
            && (!texture_type.is_cube() || extent[0] == extent[1]),
        InvalidArgument,
        "a {texture_type:?} cannot have the extent {extent:?}"
    );
    let levels = if multisampled { 1 } else { descriptor.full_mip_chain() };
    ensure!(
        (1..=levels).contains(&mip_levels),
        OutOfRange,
        "a {texture_type:?} of {extent:?} has 1 to {levels} levels, not {mip_levels}"
    );
    Ok(())
}
