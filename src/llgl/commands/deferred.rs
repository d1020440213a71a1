//! What a deferred command buffer must remember until it is submitted.

use std::any::Any;
use std::ops::Range;

use super::{CommandBuffer, Phase};
use crate::error::{Result, ensure};
use crate::llgl::object::caught;
use crate::llgl::query::CHANNELS;
use crate::llgl::{Buffer, QueryHeap, Resource, SwapChain, ffi};

#[derive(Default)]
pub(super) struct Recording {
    /// Every handle that a command names.
    pub kept: Vec<Box<dyn Any>>,
    pub indexed_draws: Vec<IndexedDraw>,
    /// In the order of their passes.
    pub swap_chains: Vec<SwapChain>,
    /// Whether a pass runs on whichever window the context is on at submission.
    pub draws_before_swap_chain: bool,
    pub queries: Vec<(QueryHeap, u32)>,
    /// What dispatches may have written.
    pub stored: Vec<Resource>,
}

/// A draw that was checked against indices which may change before it runs.
pub(super) struct IndexedDraw {
    pub buffer: Buffer,
    pub version: u64,
    pub range: Range<u32>,
    pub vertex_offset: i32,
    pub vertex_count: u32,
}

impl CommandBuffer {
    pub(in crate::llgl) fn submit(&self) -> Result<()> {
        let this = self.0.borrow();
        ensure!(
            this.phase == Phase::Ended,
            InvalidOperation,
            "the command buffer has not been ended"
        );
        if this.is_immediate() {
            return Ok(());
        }
        let (context, recording) = (this.context(), &this.recording);
        ensure!(
            !context.recording.get(),
            InvalidOperation,
            "end the immediate command buffer before submitting a deferred one"
        );
        for (heap, _) in &recording.queries {
            let (running, kind) = (context.queries_running.get(), CHANNELS[heap.channel()]);
            ensure!(!running[heap.channel()], InvalidOperation, "{kind} query is already running");
        }
        for draw in &recording.indexed_draws {
            let rewritten =
                draw.buffer.0.indices.iter().filter(|now| now.version.get() != draw.version);
            for indices in rewritten {
                indices.check(&draw.range, draw.vertex_offset, draw.vertex_count)?;
            }
        }
        if recording.draws_before_swap_chain {
            context.check_window()?;
        }
        for swap_chain in &recording.swap_chains {
            swap_chain.surface().check_alive()?;
        }

        // SAFETY: the buffer has ended and keeps all that it names, and its draws are in range.
        let submitted = unsafe { ffi::submit(context.raw(), this.raw()) };
        if let Some(swap_chain) = recording.swap_chains.last() {
            swap_chain.note_current();
        }
        for (heap, query) in &recording.queries {
            heap.0.ended[*query as usize].set(true);
        }
        if let Some(gl) = context.gl().filter(|_| !recording.stored.is_empty()) {
            gl.full_barrier();
        }
        caught(submitted, "running a command buffer")
    }
}
