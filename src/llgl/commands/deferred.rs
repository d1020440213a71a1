//! The state that a deferred command buffer keeps until it is submitted.

use std::any::Any;
use std::ops::Range;

use super::{CommandBuffer, CommandBufferMode, Phase};
use crate::error::{Result, ensure};
use crate::llgl::object::caught;
use crate::llgl::query::CHANNELS;
use crate::llgl::{Buffer, PipelineState, QueryHeap, Resource, ResourceHeap, SwapChain, ffi};

#[derive(Default)]
pub(super) struct Recording {
    /// Keeps alive every handle that a command refers to.
    pub kept: Vec<Box<dyn Any>>,
    pub indexed_draws: Vec<IndexedDraw>,
    pub heaps: Vec<HeapUse>,
    /// The executed secondary buffers, each with its generation at that time.
    pub secondaries: Vec<(CommandBuffer, u64)>,
    /// In the order of their passes.
    pub swap_chains: Vec<SwapChain>,
    /// Whether an off-screen pass runs on whichever window is current at submission.
    pub draws_before_swap_chain: bool,
    pub queries: Vec<(QueryHeap, u32)>,
    /// The queries used as render conditions before this buffer has ended them.
    pub conditions: Vec<(QueryHeap, u32)>,
    /// The buffers whose vertices its stream output counts.
    pub counted: Vec<Buffer>,
    /// The storage resources that shaders may have written.
    pub stored: Vec<Resource>,
    /// Whether a secondary buffer draws, dispatches, or uses dual-source blending.
    pub draws: bool,
    pub dispatches: bool,
    pub is_dual_source: bool,
}

impl Recording {
    /// Revalidates everything that can have changed since recording.
    pub fn check(&self) -> Result<()> {
        for draw in &self.indexed_draws {
            let rewritten =
                draw.buffer.0.indices.iter().filter(|now| now.version.get() != draw.version);
            for indices in rewritten {
                indices.check(&draw.range, draw.vertex_offset, draw.vertex_count)?;
            }
        }
        for HeapUse { pipeline, heap, set, version } in &self.heaps {
            let is_rewritten = heap.0.versions[*set as usize].get() != *version;
            let Some(interface) = pipeline.interface().filter(|_| is_rewritten) else { continue };
            interface.check_heap(heap, *set, false)?;
            ensure!(
                !pipeline.0.stores,
                InvalidOperation,
                "a heap with storage bindings has been rewritten; record the command buffer again"
            );
        }
        for (secondary, generation) in &self.secondaries {
            let secondary = secondary.0.borrow();
            ensure!(
                secondary.generation == *generation,
                InvalidOperation,
                "a secondary command buffer has been begun again since it was executed"
            );
            secondary.recording.check()?;
        }
        Ok(())
    }

    pub fn note_stored(&mut self, resource: &Resource) {
        if !self.stored.contains(resource) {
            self.stored.push(resource.clone());
        }
    }
}

/// A descriptor set that was validated against a pipeline, and may be rewritten before submission.
pub(super) struct HeapUse {
    pub pipeline: PipelineState,
    pub heap: ResourceHeap,
    pub set: u32,
    pub version: u64,
}

/// A draw that was validated against indices which may change before it runs.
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
        ensure!(
            this.mode != CommandBufferMode::Secondary,
            InvalidOperation,
            "a secondary command buffer is executed by another, and not submitted"
        );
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
        for (heap, query) in &recording.conditions {
            heap.check_ended(*query)?;
        }
        recording.check()?;
        if recording.draws_before_swap_chain {
            context.check_window()?;
        }
        for swap_chain in &recording.swap_chains {
            swap_chain.surface().check_alive()?;
        }

        if let Some(gl) = context.gl() {
            gl.set_built_ins(Default::default());
        }
        // SAFETY: the buffer has ended and keeps its objects alive, and its draws are in range.
        let submitted = unsafe { ffi::submit(context.raw(), this.raw()) };
        if let Some(swap_chain) = recording.swap_chains.last() {
            swap_chain.note_current();
        }
        for (heap, query) in &recording.queries {
            heap.0.ended[*query as usize].set(true);
        }
        recording.counted.iter().for_each(|buffer| buffer.0.counted.set(true));
        if let Some(gl) = context.gl().filter(|_| !recording.stored.is_empty()) {
            gl.full_barrier();
        }
        caught(submitted, "running a command buffer")
    }
}
