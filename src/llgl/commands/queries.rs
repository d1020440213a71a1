//! Beginning and ending queries.

use super::{CommandBuffer, Recorder};
use crate::error::{Result, ensure};
use crate::llgl::query::CHANNELS;
use crate::llgl::{QueryHeap, ffi};

impl CommandBuffer {
    /// Starts measuring. One occlusion query and one timer query may run at a time.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the heap has no such query.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if one of its kind is running.
    pub fn begin_query(&self, heap: &QueryHeap, query: u32) -> Result<()> {
        let mut this = self.record()?;
        heap.check_index(query)?;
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

    /// Stops measuring.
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

impl Recorder {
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
