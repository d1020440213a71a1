//! The groups and names that graphics debuggers show.

use super::{Capability, GraphicsDevice, Handle};
use crate::descriptor::{check_debug_group, check_debug_name};
use crate::error::{Result, ensure};

impl GraphicsDevice {
    /// Opens a named group of work, which RenderDoc and apitrace show as one fold. Draws do not merge
    /// across the edges of a group.
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) without [`Capability::DebugNames`].
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if 31 groups are open, or unless the name has 1
    ///   to 255 bytes.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it holds a NUL.
    pub fn push_debug_group(&mut self, name: &str) -> Result<()> {
        self.require(Capability::DebugNames)?;
        check_debug_group(name, self.debug_groups)?;
        self.backlog.flushed()?.push_debug_group(name)?;
        self.debug_groups += 1;
        Ok(())
    }

    /// Closes the last one.
    ///
    /// # Errors
    ///
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if none is open.
    pub fn pop_debug_group(&mut self) -> Result<()> {
        ensure!(self.debug_groups > 0, InvalidOperation, "there is no debug group to pop");
        self.backlog.flushed()?.pop_debug_group()?;
        self.debug_groups -= 1;
        Ok(())
    }

    /// Gives work of the library's own a group, inside a user's. Without that it costs nothing.
    #[cfg(feature = "gltf")]
    pub(crate) fn in_subgroup(
        &mut self,
        name: &str,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if self.debug_groups == 0 || check_debug_group(name, self.debug_groups).is_err() {
            return work(self);
        }
        self.push_debug_group(name)?;
        work(self).and(self.pop_debug_group())
    }

    /// Names an object for a user.
    pub(crate) fn set_name(&mut self, object: &Handle, what: &str, name: &str) -> Result<()> {
        self.require(Capability::DebugNames)?;
        let id = self.queue.id_of(object, what)?;
        check_debug_name(name)?;
        self.backlog.unordered().set_name(id, name)
    }
}
