//! Ownership of driver objects, and their deferred release.

use std::cell::RefCell;
use std::rc::Rc;

use crate::driver::Id;
use crate::error::{Result, ensure};

/// The ids of dropped objects. Each device has its own queue, so it also identifies the device. A handle that
/// outlives its device pushes to a queue that is never read.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReleaseQueue(Rc<RefCell<Vec<Id>>>);

impl ReleaseQueue {
    pub fn own(&self, id: Id) -> Handle {
        Handle { id, queue: self.clone() }
    }

    pub fn len(&self) -> usize {
        self.0.borrow().len()
    }

    /// Exchanges the queued ids with an empty list.
    pub fn swap(&self, ids: &mut Vec<Id>) {
        std::mem::swap(&mut *self.0.borrow_mut(), ids);
    }

    /// The id of a user's handle, after checking that it belongs to this device.
    #[inline]
    pub fn id_of(&self, handle: &Handle, what: &str) -> Result<Id> {
        ensure!(
            Rc::ptr_eq(&self.0, &handle.queue.0),
            WrongDevice,
            "this {what} was created by a graphics device that has been dropped; create it again"
        );
        Ok(handle.id)
    }
}

/// Owns one driver object, and queues it for release when dropped.
#[derive(Debug)]
pub(crate) struct Handle {
    id: Id,
    queue: ReleaseQueue,
}

impl Handle {
    pub(super) fn id(&self) -> Id {
        self.id
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.queue.0.borrow_mut().push(self.id);
    }
}
