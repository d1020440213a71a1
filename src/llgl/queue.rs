//! The command queue and fences.

use std::cell::Cell;
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use super::context::SystemState;
use super::object::Object;
use super::{CommandBuffer, QueryHeap, QueryPipelineStatistics, RenderSystem, ffi};
use crate::descriptor::QueryType;
use crate::error::{Result, ensure};

handle! {
    /// A GPU fence, which is signalled when the work submitted before it has finished.
    Fence(FenceData)
}

pub(super) struct FenceData {
    object: Object<ffi::Fence>,
    submitted: Cell<bool>,
}

/// Submits deferred command buffers and fences, waits for the GPU, and reads query results.
#[derive(Clone)]
pub struct CommandQueue(Rc<SystemState>);

impl RenderSystem {
    /// The render system's only command queue.
    pub fn command_queue(&self) -> CommandQueue {
        CommandQueue(self.0.clone())
    }

    /// Creates a fence.
    ///
    /// # Errors
    ///
    /// Only [the errors common to all methods](Self).
    pub fn create_fence(&self) -> Result<Fence> {
        let context = &self.0;
        context.ready()?;
        // SAFETY: the context exists, and the fence is new.
        let object = unsafe {
            let created = ffi::create_fence(context.raw());
            Object::adopt(context, created, ffi::release_fence, "creating a fence")
        }?;
        Ok(Fence(Rc::new(FenceData { object, submitted: Cell::new(false) })))
    }
}

impl CommandQueue {
    /// Executes a deferred command buffer, which can be submitted any number of times.
    ///
    /// It does nothing for an immediate buffer, whose commands have already run.
    ///
    /// # Errors
    ///
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if the buffer has not been
    ///   ended, an immediate buffer is recording, or it would begin a query of a kind that is
    ///   running. Also if it is secondary, or executes one that has been begun again.
    /// - The errors of [`set_resource_heap`](CommandBuffer::set_resource_heap), if a heap has been
    ///   rewritten since.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if an index buffer has been rewritten since a draw was
    ///   recorded, and its indices are now out of range.
    /// - [`Surface`](crate::ErrorKind::Surface) if a window has been destroyed.
    pub fn submit(&self, commands: &CommandBuffer) -> Result<()> {
        self.0.ready()?;
        commands.submit()
    }

    /// Inserts a fence after all work submitted so far.
    ///
    /// # Errors
    ///
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) while a buffer is mapped.
    pub fn submit_fence(&self, fence: &Fence) -> Result<()> {
        self.0.ready()?;
        // SAFETY: the fence is alive.
        unsafe { ffi::submit_fence(self.0.raw(), fence.0.object.raw()) };
        fence.0.submitted.set(true);
        Ok(())
    }

    /// Waits up to `timeout` for a fence, and returns whether it was signalled.
    ///
    /// # Errors
    ///
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if it has never been submitted.
    pub fn wait_fence(&self, fence: &Fence, timeout: Duration) -> Result<bool> {
        self.0.ready()?;
        ensure!(fence.0.submitted.get(), InvalidOperation, "the fence has not been submitted");
        let nanoseconds = u64::try_from(timeout.as_nanos()).unwrap_or(u64::MAX);
        // SAFETY: the fence is alive and has been submitted.
        Ok(unsafe { ffi::wait_fence(self.0.raw(), fence.0.object.raw(), nanoseconds) })
    }

    /// Waits until all submitted work has finished.
    ///
    /// # Errors
    ///
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) before the first swap chain.
    pub fn wait_idle(&self) -> Result<()> {
        self.0.ready()?;
        // SAFETY: the context exists.
        unsafe { ffi::wait_idle(self.0.raw()) };
        Ok(())
    }

    /// A query's result, or `None` if it is not available yet. It does not block.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the heap has no such query.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if it is running or never ran.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for pipeline statistics.
    pub fn query_result(&self, heap: &QueryHeap, query: u32) -> Result<Option<u64>> {
        Ok(self.read_query(heap, query)?.map(|[result]| result))
    }

    /// Like [`query_result`](Self::query_result), for a heap of [`QueryType::PipelineStatistics`].
    ///
    /// # Errors
    ///
    /// As for [`query_result`](Self::query_result), which takes every other type.
    pub fn query_pipeline_statistics(
        &self,
        heap: &QueryHeap,
        query: u32,
    ) -> Result<Option<QueryPipelineStatistics>> {
        Ok(self.read_query(heap, query)?.map(QueryPipelineStatistics::new))
    }

    fn read_query<const N: usize>(&self, heap: &QueryHeap, query: u32) -> Result<Option<[u64; N]>> {
        self.0.ready()?;
        heap.check_index(query)?;
        let kind = heap.query_type();
        ensure!(
            (kind == QueryType::PipelineStatistics) == (N > 1),
            InvalidArgument,
            "a {kind:?} query is read with {}",
            if N > 1 { "query_result" } else { "query_pipeline_statistics" }
        );
        heap.check_ended(query)?;
        let mut result = [0; N];
        // SAFETY: the heap is alive and has this query, and `result` is of its type's size.
        let known =
            unsafe { ffi::query_result(self.0.raw(), heap.0.object.raw(), query, &mut result) };
        Ok(known.then_some(result))
    }
}

impl fmt::Debug for CommandQueue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("CommandQueue")
    }
}
