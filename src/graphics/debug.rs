//! Debug groups and object labels for graphics debuggers.

use super::{Capability, GraphicsDevice, Handle};
use crate::descriptor::{check_debug_group, check_debug_name};
use crate::error::{Result, ensure};

impl GraphicsDevice {
    /// Opens a named debug group, which RenderDoc and apitrace show as a collapsible region. Draw calls do not
    /// merge across a group's boundaries.
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) without [`Capability::DebugNames`].
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if 31 groups are already open, or the name is not 1 to 255
    ///   bytes long.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the name contains a NUL.
    pub fn push_debug_group(&mut self, name: &str) -> Result<()> {
        self.require(Capability::DebugNames)?;
        check_debug_group(name, self.debug_groups)?;
        self.backlog.flushed()?.push_debug_group(name)?;
        self.debug_groups += 1;
        Ok(())
    }

    /// Closes the innermost debug group.
    ///
    /// # Errors
    ///
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if no group is open.
    pub fn pop_debug_group(&mut self) -> Result<()> {
        ensure!(self.debug_groups > 0, InvalidOperation, "there is no debug group to pop");
        self.backlog.flushed()?.pop_debug_group()?;
        self.debug_groups -= 1;
        Ok(())
    }

    /// Wraps the library's own work in a debug group, but only inside a user's group, so that it is otherwise free.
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

    /// Sets an object's debug label, for the public `set_name` methods.
    pub(crate) fn set_name(&mut self, object: &Handle, what: &str, name: &str) -> Result<()> {
        self.require(Capability::DebugNames)?;
        let id = self.queue.id_of(object, what)?;
        check_debug_name(name)?;
        self.backlog.unordered().set_name(id, name)
    }
}
