//! Debug groups, which graphics debuggers show as a tree of commands.

use super::{CommandBuffer, Recorder};
use crate::descriptor::check_debug_group;
use crate::error::{Result, ensure};
use crate::llgl::ffi;

impl CommandBuffer {
    /// Opens a named group of commands, for graphics debuggers such as RenderDoc.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if 31 groups are already open, or the name is not 1 to 255
    ///   bytes long.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the name contains a NUL.
    pub fn push_debug_group(&self, name: &str) -> Result<()> {
        let mut this = self.record_primary()?;
        let shared = &this.context().debug_groups;
        check_debug_group(
            name,
            if this.is_immediate() { shared.get() } else { this.debug_groups },
        )?;
        shared.update(|depth| depth + u32::from(this.is_immediate()));
        // SAFETY: the buffer is recording, and LLGL copies the name.
        unsafe { ffi::push_debug_group(this.context().raw(), this.raw(), name) };
        this.debug_groups += 1;
        Ok(())
    }

    /// Closes the innermost debug group.
    ///
    /// # Errors
    ///
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if this buffer has none open.
    pub fn pop_debug_group(&self) -> Result<()> {
        let mut this = self.record()?;
        ensure!(this.debug_groups > 0, InvalidOperation, "there is no debug group to pop");
        this.pop_debug_group();
        Ok(())
    }
}

impl Recorder {
    pub(super) fn pop_debug_group(&mut self) {
        self.context().debug_groups.update(|depth| depth - u32::from(self.is_immediate()));
        self.debug_groups -= 1;
        // SAFETY: the buffer is recording, and has a group open.
        unsafe { ffi::pop_debug_group(self.context().raw(), self.raw()) };
    }
}
