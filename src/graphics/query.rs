//! Occlusion queries.

use std::cell::Cell;
use std::rc::Rc;

use super::{GraphicsDevice, Handle};
use crate::descriptor::QueryType;
use crate::driver::Id;
use crate::error::{Result, ensure, error};

/// An occlusion query: counts the pixels that pass the depth and stencil tests between [`begin`](Self::begin) and
/// [`end`](Self::end). On a multisampled target it counts samples. Clones share the query.
#[derive(Clone, Debug)]
pub struct OcclusionQuery(Rc<Query>);

#[derive(Debug)]
struct Query {
    handle: Handle,
    ended: Cell<bool>,
}

impl OcclusionQuery {
    /// Creates a query, which can be reused any number of times.
    ///
    /// # Errors
    ///
    /// [`Driver`](crate::ErrorKind::Driver) if the driver cannot create it.
    pub fn new(device: &mut GraphicsDevice) -> Result<Self> {
        let handle = device.create(|driver| driver.create_query(QueryType::SamplesPassed))?;
        Ok(Self(Rc::new(Query { handle, ended: Cell::new(false) })))
    }

    /// Starts counting from zero.
    ///
    /// # Errors
    ///
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) while any query is running.
    pub fn begin(&self, device: &mut GraphicsDevice) -> Result<()> {
        let id = self.id(device)?;
        device.check_no_query("begin another")?;
        device.backlog.flushed()?.begin_query(id)?;
        self.0.ended.set(false);
        device.running_query = Some(self.clone());
        Ok(())
    }

    /// Stops counting.
    ///
    /// # Errors
    ///
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) unless this query is running.
    pub fn end(&self, device: &mut GraphicsDevice) -> Result<()> {
        let id = self.id(device)?;
        let running = device.running_query.take_if(|query| Rc::ptr_eq(&query.0, &self.0));
        ensure!(running.is_some(), InvalidOperation, "this occlusion query has not been begun");
        self.0.ended.set(true);
        device.backlog.flushed()?.end_query(id)
    }

    /// Returns the count if the GPU has finished, or `None`. It never blocks.
    ///
    /// # Errors
    ///
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) unless the query has been ended.
    #[doc(alias = "IsComplete")]
    pub fn poll(&self, device: &mut GraphicsDevice) -> Result<Option<u64>> {
        self.result(device, false)
    }

    /// Returns the count, blocking until the GPU has finished.
    ///
    /// # Errors
    ///
    /// As for [`poll`](Self::poll).
    pub fn pixel_count(&self, device: &mut GraphicsDevice) -> Result<u64> {
        self.result(device, true)?.ok_or_else(|| error!(Driver, "the query returned no result"))
    }

    fn result(&self, device: &mut GraphicsDevice, wait: bool) -> Result<Option<u64>> {
        let id = self.id(device)?;
        ensure!(self.0.ended.get(), InvalidOperation, "end the occlusion query before reading it");
        device.backlog.unordered().query_result(id, wait)
    }

    fn id(&self, device: &GraphicsDevice) -> Result<Id> {
        device.queue.id_of(&self.0.handle, "occlusion query")
    }
}

impl GraphicsDevice {
    /// Checks that no query is running. One that its owner has dropped could never be ended, so it is ended here.
    pub(super) fn check_no_query(&mut self, action: &str) -> Result<()> {
        if let Some(query) = self.running_query.take_if(|query| Rc::strong_count(&query.0) == 1) {
            self.backlog.flushed()?.end_query(query.0.handle.id())?;
        }
        ensure!(
            self.running_query.is_none(),
            InvalidOperation,
            "end the running occlusion query before you {action}"
        );
        Ok(())
    }
}
