//! Commands that copy data.

use std::cell::RefMut;
use std::ops::Range;

use super::{CommandBuffer, Recorder};
use crate::descriptor::{Encoding, TextureRegion};
use crate::error::{Result, ensure};
use crate::fallible::try_zeroed;
use crate::llgl::context::DirtyBindings;
use crate::llgl::{Buffer, Texture, ffi};

/// Transfer commands. End any stream output and render condition before them. In a deferred buffer, each returns
/// [`Unsupported`](crate::ErrorKind::Unsupported) after a dispatch or a draw that uses storage, because LLGL cannot
/// record the barrier.
impl CommandBuffer {
    /// Writes `data` into a buffer at `offset_bytes`, in order with the other commands.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if `data` runs past the end.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for an index buffer in a deferred command buffer, since its
    ///   indices could then not be bounds-checked.
    pub fn update_buffer(&self, buffer: &Buffer, offset_bytes: usize, data: &[u8]) -> Result<()> {
        let mut this = self.record_transfer()?;
        buffer.check_range(offset_bytes, data.len())?;
        ensure!(
            this.is_immediate() || buffer.0.indices.is_none(),
            Unsupported,
            "a deferred command buffer cannot update an index buffer"
        );
        if !data.is_empty() {
            // SAFETY: the range is inside the buffer, which is kept. LLGL copies the data.
            unsafe { ffi::update_buffer(this.raw(), buffer.raw(), offset_bytes, data) };
            buffer.note_written(offset_bytes, data);
            this.keep(buffer);
        }
        Ok(())
    }

    /// Fills a byte range of a buffer with a 32-bit value.
    ///
    /// # Errors
    ///
    /// As for [`update_buffer`](Self::update_buffer), and [`InvalidArgument`](crate::ErrorKind::InvalidArgument)
    /// unless the range is non-empty and 4-byte aligned.
    pub fn fill_buffer(&self, buffer: &Buffer, bytes: Range<usize>, value: u32) -> Result<()> {
        let mut this = self.record_transfer()?;
        this.context().check_not_null("fill a buffer")?;
        let (start, length) = (bytes.start, bytes.len());
        buffer.check_range(start, length)?;
        ensure!(
            length > 0 && start.is_multiple_of(4) && length.is_multiple_of(4),
            InvalidArgument,
            "bytes {bytes:?} are not one or more aligned 4-byte words"
        );
        if buffer.0.indices.is_some() {
            ensure!(
                this.is_immediate(),
                Unsupported,
                "a deferred command buffer cannot fill an index buffer"
            );
            let mut words: Vec<u32> = try_zeroed(length / 4)?;
            words.fill(value);
            buffer.note_written(start, bytemuck::cast_slice(&words));
        }
        // SAFETY: the range is whole words inside the buffer, which is kept.
        unsafe { ffi::fill_buffer(this.raw(), buffer.raw(), start, value, length) };
        this.keep(buffer);
        Ok(())
    }

    /// Copies a texture region into a buffer at `offset_bytes`, tightly packed.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) unless the texels are inside both.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the offset is not a multiple of
    ///   the size of one channel.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for a compressed, depth, sRGB or multisampled
    ///   texture, or if `destination` is an index buffer.
    pub fn copy_buffer_from_texture(
        &self,
        destination: &Buffer,
        offset_bytes: usize,
        source: &Texture,
        source_region: &TextureRegion,
    ) -> Result<()> {
        let mut this = self.record_transfer()?;
        ensure!(destination.0.indices.is_none(), Unsupported, "cannot copy into an index buffer");
        let region = this.prepare_texels(destination, offset_bytes, source, source_region)?;
        // SAFETY: the texels are inside both, and both are kept.
        unsafe {
            ffi::copy_buffer_from_texture(
                this.raw(),
                destination.raw(),
                offset_bytes,
                source.raw(),
                &region,
            );
        }
        Ok(())
    }

    /// Copies tightly packed texels from a buffer at `offset_bytes` into a texture region.
    ///
    /// # Errors
    ///
    /// As for [`copy_buffer_from_texture`](Self::copy_buffer_from_texture), except that an index buffer is allowed.
    pub fn copy_texture_from_buffer(
        &self,
        destination: &Texture,
        destination_region: &TextureRegion,
        source: &Buffer,
        offset_bytes: usize,
    ) -> Result<()> {
        let mut this = self.record_transfer()?;
        let region = this.prepare_texels(source, offset_bytes, destination, destination_region)?;
        // SAFETY: the texels are inside both, and both are kept.
        unsafe {
            ffi::copy_texture_from_buffer(
                this.raw(),
                destination.raw(),
                &region,
                source.raw(),
                offset_bytes,
            );
        }
        Ok(())
    }

    /// Copies a byte range of `source` into `destination` at `offset_bytes`.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a range is empty or not in its buffer.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the two overlap.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if `destination` is an index buffer, since its indices
    ///   could then not be bounds-checked.
    pub fn copy_buffer(
        &self,
        destination: &Buffer,
        offset_bytes: usize,
        source: &Buffer,
        source_bytes: Range<usize>,
    ) -> Result<()> {
        let mut this = self.record_transfer()?;
        let (start, length) = (source_bytes.start, source_bytes.len());
        ensure!(length > 0, OutOfRange, "the range {source_bytes:?} to copy is empty");
        source.check_range(start, length)?;
        destination.check_range(offset_bytes, length)?;
        ensure!(
            destination != source || offset_bytes.abs_diff(start) >= length,
            InvalidArgument,
            "bytes {source_bytes:?} overlap their copy at {offset_bytes}"
        );
        ensure!(destination.0.indices.is_none(), Unsupported, "cannot copy into an index buffer");
        // SAFETY: the ranges are inside their buffers and apart, and both buffers are kept.
        unsafe {
            ffi::copy_buffer(
                this.raw(),
                destination.raw(),
                offset_bytes,
                source.raw(),
                start,
                length,
            );
        }
        this.keep(destination);
        this.keep(source);
        Ok(())
    }

    /// Copies a region of one texture into another, without conversion. A format and its sRGB variant are
    /// compatible.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a region is not in its texture.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the formats or the extents
    ///   differ, or the regions overlap.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for a multisampled texture.
    pub fn copy_texture(
        &self,
        destination: &Texture,
        destination_region: &TextureRegion,
        source: &Texture,
        source_region: &TextureRegion,
    ) -> Result<()> {
        let mut this = self.record_transfer()?;
        let to = destination.native_region(destination_region)?;
        let from = source.native_region(source_region)?;
        let [to_format, from_format] = [destination, source].map(|t| t.descriptor().format);
        ensure!(
            (to_format.as_srgb(), to.extent) == (from_format.as_srgb(), from.extent),
            InvalidArgument,
            "{:?} texels of {from_format:?} cannot be copied into {:?} of {to_format:?}",
            from.extent,
            to.extent
        );
        let apart = destination != source
            || (to.mip_level, to.array_layer) != (from.mip_level, from.array_layer)
            || (0..3).any(|axis| to.offset[axis].abs_diff(from.offset[axis]) >= to.extent[axis]);
        ensure!(apart, InvalidArgument, "{source_region:?} overlaps its copy at {:?}", to.offset);
        // SAFETY: the regions are in their textures, alike and apart, and both textures are kept.
        unsafe { ffi::copy_texture(this.raw(), destination.raw(), &to, source.raw(), &from) };
        this.keep(destination);
        this.keep(source);
        Ok(())
    }

    /// Generates all of a texture's mip levels from level 0.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if the texture has several levels and a compressed, depth or
    /// integer format.
    pub fn generate_mips(&self, texture: &Texture) -> Result<()> {
        let mut this = self.record_transfer()?;
        if texture.descriptor().mip_levels == 1 {
            return Ok(());
        }
        check_filterable(texture)?;
        // SAFETY: the texture is kept.
        unsafe { ffi::generate_mips(this.raw(), texture.raw()) };
        this.keep(texture);
        Ok(())
    }

    /// Generates a range of mip levels from the first level of the range, in every layer.
    ///
    /// # Errors
    ///
    /// As for [`generate_mips`](Self::generate_mips), and [`OutOfRange`](crate::ErrorKind::OutOfRange) if the range
    /// is empty or outside the texture.
    pub fn generate_mip_range(&self, texture: &Texture, levels: Range<u32>) -> Result<()> {
        let mut this = self.record_transfer()?;
        let (layers, all) = (texture.descriptor().array_layers, texture.descriptor().mip_levels);
        ensure!(
            !levels.is_empty() && levels.end <= all,
            OutOfRange,
            "the mip range {levels:?} is empty or outside a texture of {all} levels"
        );
        if levels.len() == 1 {
            return Ok(());
        }
        check_filterable(texture)?;
        // SAFETY: the levels are in the texture, which is kept.
        unsafe {
            ffi::generate_mips_in(
                this.raw(),
                texture.raw(),
                layers,
                levels.start,
                levels.len() as u32,
            )
        };
        this.keep(texture);
        Ok(())
    }

    pub(super) fn record_transfer(&self) -> Result<RefMut<'_, Recorder>> {
        let this = self.record_primary()?;
        this.check_not_streaming("copying")?;
        // LLGL may bind a texture to work on it, and afterwards restores a view's placeholder.
        this.context().mark_dirty(DirtyBindings::RESOURCES);
        // OpenGL would skip some copies under a condition, and not others.
        ensure!(
            this.condition.is_none(),
            InvalidOperation,
            "end the render condition before copying"
        );
        ensure!(
            this.recording.stored.is_empty(),
            Unsupported,
            "a deferred command buffer cannot copy after a dispatch or a draw that uses storage; use a second one"
        );
        Ok(this)
    }
}

impl Recorder {
    /// Validates a copy between a buffer and a texture, and keeps both alive.
    fn prepare_texels(
        &mut self,
        buffer: &Buffer,
        offset_bytes: usize,
        texture: &Texture,
        region: &TextureRegion,
    ) -> Result<ffi::Region> {
        self.context().check_not_null("copy between a buffer and a texture")?;
        let (native, format) = (texture.native_region(region)?, texture.descriptor().format);
        ensure!(
            !(format.is_compressed() || format.is_depth() || format.encoding() == Encoding::Srgb),
            Unsupported,
            "LLGL cannot copy {format:?} between a buffer and a texture"
        );
        buffer.check_range(offset_bytes, region.size_bytes(format))?;
        let channel = format.size_bytes() / format.components();
        ensure!(
            offset_bytes.is_multiple_of(channel as usize),
            InvalidArgument,
            "the offset {offset_bytes} of {format:?} texels is not a multiple of {channel}"
        );
        self.keep(buffer);
        self.keep(texture);
        self.context().mark_dirty(DirtyBindings::RESOURCES);
        Ok(native)
    }
}

pub(in crate::llgl) fn check_filterable(texture: &Texture) -> Result<()> {
    let format = texture.descriptor().format;
    ensure!(
        !(format.is_compressed() || format.is_depth() || format.is_integer()),
        Unsupported,
        "mip levels of {format:?} cannot be generated"
    );
    Ok(())
}
