//! Setting uniforms.

use super::{CommandBuffer, Recorder};
use crate::error::{Result, bail, ensure};
use crate::llgl::ffi;
use crate::llgl::interface::{Interface, UniformRoute};

impl CommandBuffer {
    /// Sets consecutive [`uniforms`](crate::llgl::PipelineLayoutDescriptor::uniforms) of the bound layout, starting
    /// at index `first`.
    ///
    /// `data` is tightly packed 32-bit values, and its length decides how many uniforms are set.
    ///
    /// # Errors
    ///
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) with no layout bound.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if `data` runs past the last uniform.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it is empty, is not aligned to
    ///   4 bytes, or stops inside a uniform.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for an array, or a member of an element of
    ///   one, in a deferred buffer. LLGL would record one element and later read them all.
    pub fn set_uniforms<T: bytemuck::NoUninit>(&self, first: u32, data: &[T]) -> Result<()> {
        let Ok(words @ [_, ..]) = bytemuck::try_cast_slice(data) else {
            bail!(InvalidArgument, "uniform data must be one or more aligned 32-bit words");
        };
        self.record()?.set_uniforms(first as usize, words)
    }
}

impl Recorder {
    #[inline]
    fn set_uniforms(&self, first: usize, words: &[u32]) -> Result<()> {
        let Interface { layout, uniforms, .. } = self.bound.interface()?;
        let (mut end, mut left) = (first, words.len());
        while left > 0 {
            let Some(route) = uniforms.get(end) else {
                bail!(
                    OutOfRange,
                    "uniform {end} is out of range for a layout of {} uniforms",
                    uniforms.len()
                );
            };
            let name = || &layout.descriptor().uniforms[end].name;
            ensure!(
                (1..=left).contains(&route.words),
                InvalidArgument,
                "uniform {:?} takes {} bytes, but {} are left for it",
                name(),
                route.words * 4,
                left * 4
            );
            ensure!(
                self.is_immediate()
                    || route.direct.is_none() && route.words * 4 == route.uniform_type.size_bytes(),
                Unsupported,
                "a deferred command buffer cannot set the array {:?}; use a constant buffer",
                name()
            );
            (end, left) = (end + 1, left - route.words);
        }

        let mut rest = words;
        for (index, route) in (first as u32..).zip(&uniforms[first..end]) {
            let UniformRoute { uniform_type, words, active_words, direct } = route;
            match (direct, self.context().gl()) {
                _ if *active_words == 0 => {}
                (Some(location), Some(gl)) => {
                    gl.set_current_uniform(location, *uniform_type, &rest[..*active_words]);
                }
                // SAFETY: LLGL reads every active element, and `rest` contains them all. It then advances by one
                // element, so passing that size makes it stop.
                _ => unsafe {
                    let element_bytes = uniform_type.size_bytes() as u16;
                    ffi::set_uniforms(self.raw(), index, rest.as_ptr(), element_bytes);
                },
            }
            rest = &rest[*words..];
        }
        Ok(())
    }
}
