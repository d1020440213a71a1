//! Commands that copy data.

use std::cell::RefMut;
use std::ops::Range;

use super::{CommandBuffer, Recorder};
use crate::descriptor::TextureRegion;
use crate::error::{Result, ensure};
use crate::llgl::context::Disturbed;
use crate::llgl::{Buffer, Texture, ffi};

/// A deferred buffer refuses each of these after a [`dispatch`](Self::dispatch) that has storage
/// bound, with [`Unsupported`](crate::ErrorKind::Unsupported): LLGL has no barrier between the two.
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

    /// Copies a region of one texture into a region of another.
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
            (to_format, to.extent) == (from_format, from.extent),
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
        this.context().disturb(Disturbed::RESOURCES);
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
        let format = texture.descriptor().format;
        ensure!(
            !(format.is_compressed() || format.is_depth() || format.is_integer()),
            Unsupported,
            "levels of {format:?} cannot be generated"
        );
        // SAFETY: the texture is kept.
        unsafe { ffi::generate_mips(this.raw(), texture.raw()) };
        this.keep(texture);
        Ok(())
    }

    pub(super) fn record_transfer(&self) -> Result<RefMut<'_, Recorder>> {
        let this = self.record()?;
        ensure!(
            this.recording.stored.is_empty(),
            Unsupported,
            "a deferred command buffer cannot copy after a dispatch; use a second buffer"
        );
        Ok(this)
    }
}
