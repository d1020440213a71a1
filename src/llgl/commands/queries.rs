//! Queries and conditional rendering.

use super::{CommandBuffer, Recorder, RenderPassEncoder};
use crate::descriptor::llgl_enum;
use crate::error::{Result, ensure};
use crate::llgl::query::{CHANNELS, can_be_condition};
use crate::llgl::{QueryHeap, ffi};

llgl_enum! {
    /// Whether conditional rendering waits for its query's result, and whether the condition is inverted.
    ///
    /// A `NoWait` mode draws if the result is not available yet.
    RenderConditionMode {
        Wait, NoWait, ByRegionWait, ByRegionNoWait,
        WaitInverted, NoWaitInverted, ByRegionWaitInverted, ByRegionNoWaitInverted,
    }
}

impl CommandBuffer {
    /// Begins a query. Only one query of each type can run at a time, and the occlusion types count as one.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the heap has no such query.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if a query of its type is running, or it is the
    ///   current render condition.
    pub fn begin_query(&self, heap: &QueryHeap, query: u32) -> Result<()> {
        let mut this = self.record_primary()?;
        heap.check_index(query)?;
        ensure!(
            this.condition.as_ref().is_none_or(|used| (&used.0, used.1) != (heap, query)),
            InvalidOperation,
            "query {query} is the render condition"
        );
        let channel = heap.channel();
        let elsewhere = this.is_immediate() && this.context().queries_running.get()[channel];
        ensure!(
            this.queries[channel].is_none() && !elsewhere,
            InvalidOperation,
            "{} query is already running",
            CHANNELS[channel]
        );
        // SAFETY: the heap has this query, and is held while it runs.
        unsafe { ffi::begin_query(this.raw(), heap.0.object.raw(), query) };
        this.queries[channel] = Some((heap.clone(), query));
        this.note_query(heap, query, true);
        Ok(())
    }

    /// Ends a query.
    ///
    /// # Errors
    ///
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) unless this buffer began the query.
    pub fn end_query(&self, heap: &QueryHeap, query: u32) -> Result<()> {
        let mut this = self.record()?;
        let running = this.queries[heap.channel()].as_ref();
        ensure!(
            running.is_some_and(|running| (&running.0, running.1) == (heap, query)),
            InvalidOperation,
            "query {query} is not running in this command buffer"
        );
        this.end_query(heap.channel());
        Ok(())
    }
}

impl RenderPassEncoder {
    /// Begins conditional rendering: draws and clears run only if the query's result is non-zero.
    ///
    /// An inverted `mode` reverses the test. The condition lasts until
    /// [`end_render_condition`](Self::end_render_condition) or the end of the pass.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) unless it is an occlusion or stream-output overflow
    ///   query.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the heap has no such query.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if a condition is already active, or the query
    ///   has not ended. A deferred buffer may report the latter only at submission.
    pub fn begin_render_condition(
        &self,
        heap: &QueryHeap,
        query: u32,
        mode: RenderConditionMode,
    ) -> Result<()> {
        let mut this = self.record_primary()?;
        heap.check_index(query)?;
        let (kind, used) = (heap.query_type(), (heap.clone(), query));
        ensure!(can_be_condition(kind), InvalidArgument, "a {kind:?} query cannot be a condition");
        ensure!(this.condition.is_none(), InvalidOperation, "there is a render condition already");
        let is_running = this.queries[heap.channel()].as_ref() == Some(&used);
        ensure!(!is_running, InvalidOperation, "query {query} has not ended");
        if this.is_immediate() {
            heap.check_ended(query)?;
        } else if !this.recording.queries.contains(&used) {
            this.recording.conditions.push(used.clone());
        }
        // SAFETY: the heap has this query, and is held.
        unsafe { ffi::begin_render_condition(this.raw(), heap.0.object.raw(), query, mode as u32) };
        this.keep(heap);
        this.condition = Some(used);
        Ok(())
    }

    /// Ends conditional rendering.
    ///
    /// # Errors
    ///
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if there is no condition.
    pub fn end_render_condition(&self) -> Result<()> {
        let mut this = self.record()?;
        ensure!(this.condition.is_some(), InvalidOperation, "there is no render condition to end");
        this.end_render_condition();
        Ok(())
    }
}

impl Recorder {
    pub(super) fn end_render_condition(&mut self) {
        if let Some(_held) = self.condition.take() {
            // SAFETY: the buffer is recording, and has a condition.
            unsafe { ffi::end_render_condition(self.raw()) };
        }
    }

    pub(super) fn end_query(&mut self, channel: usize) {
        let Some((heap, query)) = self.queries[channel].take() else { return };
        // SAFETY: this query is the running one.
        unsafe { ffi::end_query(self.raw(), heap.0.object.raw(), query) };
        self.note_query(&heap, query, false);
        if !self.live {
            self.recording.queries.push((heap, query));
        }
    }

    fn note_query(&self, heap: &QueryHeap, query: u32, running: bool) {
        if self.is_immediate() {
            let mut channels = self.context().queries_running.get();
            channels[heap.channel()] = running;
            self.context().queries_running.set(channels);
            heap.0.ended[query as usize].set(!running);
        }
    }
}
