//! Ownership of a driver's objects, and the queue that releases them.

use std::cell::RefCell;
use std::rc::Rc;

use crate::driver::Id;
use crate::error::{Result, ensure};

/// The objects that nothing holds any more. Each device has its own, so it also tells devices
/// apart. A handle that outlives its device queues an id that no one reads.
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

    /// The id of a handle that came from a user, and so perhaps from another device.
    #[inline]
    pub fn id_of(&self, handle: &Handle, what: &str) -> Result<Id> {
        ensure!(
            Rc::ptr_eq(&self.0, &handle.queue.0),
            WrongDevice,
            "this {what} was made by a graphics device that has been dropped; make it again"
        );
        Ok(handle.id)
    }
}

/// Owns one object of a driver, and queues it when dropped.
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
