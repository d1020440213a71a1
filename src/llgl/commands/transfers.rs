//! Commands that copy data.

use std::cell::RefMut;
use std::ops::Range;

use super::{CommandBuffer, Recorder};
use crate::descriptor::{Encoding, TextureRegion};
use crate::error::{Result, ensure};
use crate::fallible::try_zeroed;
use crate::llgl::context::Disturbed;
use crate::llgl::{Buffer, Texture, ffi};

/// A deferred buffer refuses each of these after a dispatch or a draw that uses storage, with
/// [`Unsupported`](crate::ErrorKind::Unsupported): LLGL has no barrier between the two. Stream output
/// and render conditions must end before any of them.
impl CommandBuffer {
    /// Replaces bytes from `offset_bytes` on, in order with the other commands.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if `data` runs past the end.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for an index buffer in a deferred command
    ///   buffer, whose draws could then not be checked.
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

    /// Repeats a 32-bit value over some bytes.
    ///
    /// # Errors
    ///
    /// As for [`update_buffer`](Self::update_buffer), and
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) unless the range is one or more whole
    /// words.
    pub fn fill_buffer(&self, buffer: &Buffer, bytes: Range<usize>, value: u32) -> Result<()> {
        let mut this = self.record_transfer()?;
        this.context().check_not_null("fill a buffer")?;
        let (start, length) = (bytes.start, bytes.len());
        buffer.check_range(start, length)?;
        ensure!(
            length > 0 && start.is_multiple_of(4) && length.is_multiple_of(4),
            InvalidArgument,
            "bytes {bytes:?} are not one or more whole words of 4"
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

    /// Copies a region of a texture into a buffer, from `offset_bytes` on and with no padding.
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

    /// Fills a region of a texture from a buffer, from `offset_bytes` on and with no padding.
    ///
    /// # Errors
    ///
    /// As for [`copy_buffer_from_texture`](Self::copy_buffer_from_texture), but any buffer serves.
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

    /// Copies bytes of `source` into `destination`, from `offset_bytes` on.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a range is empty or not in its buffer.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the two overlap.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if `destination` is an index buffer, whose
    ///   draws could then not be checked.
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

    /// Copies a region of one texture into a region of another. A format and its sRGB form count as
    /// the same, and the bytes are copied as they are.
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

    /// Fills the lower levels from the top one.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if there are lower levels and the format is
    /// compressed, depth or integers.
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

    /// Fills some levels from the first of them, in every layer.
    ///
    /// # Errors
    ///
    /// As for [`generate_mips`](Self::generate_mips), and
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if the levels are none or not in the texture.
    pub fn generate_mip_range(&self, texture: &Texture, levels: Range<u32>) -> Result<()> {
        let mut this = self.record_transfer()?;
        let (layers, all) = (texture.descriptor().array_layers, texture.descriptor().mip_levels);
        ensure!(
            !levels.is_empty() && levels.end <= all,
            OutOfRange,
            "levels {levels:?} are empty or not in a texture of {all}"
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
        // LLGL may bind a texture to work on it, and afterwards puts back a view's stand-in.
        this.context().disturb(Disturbed::RESOURCES);
        // OpenGL would skip some copies under a condition, and not others.
        ensure!(
            this.condition.is_none(),
            InvalidOperation,
            "end the render condition before copying"
        );
        ensure!(
            this.recording.stored.is_empty(),
            Unsupported,
            "a deferred command buffer cannot copy after a dispatch or a draw that stores; use a second buffer"
        );
        Ok(this)
    }
}

impl Recorder {
    /// Checks a copy between a buffer and a texture, and keeps both.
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
        self.context().disturb(Disturbed::RESOURCES);
        Ok(native)
    }
}

pub(in crate::llgl) fn check_filterable(texture: &Texture) -> Result<()> {
    let format = texture.descriptor().format;
    ensure!(
        !(format.is_compressed() || format.is_depth() || format.is_integer()),
        Unsupported,
        "levels of {format:?} cannot be generated"
    );
    Ok(())
}
