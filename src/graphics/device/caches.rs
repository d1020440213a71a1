//! The device's caches of driver objects, and the deferred release of dropped resources.

use std::cell::Cell;
use std::hash::Hash;
use std::rc::Rc;

use foldhash::HashMap;

use super::GraphicsDevice;
use super::state::DrawState;
use crate::descriptor::GraphicsState;
use crate::driver::{DrawCommand, Id, MAX_TEXTURE_SLOTS};
use crate::error::Result;
use crate::graphics::geometry::{Inputs, Layout, MAX_STREAMS, MESH_STREAM_COUNT};
use crate::graphics::state::SamplerKey;
use crate::graphics::{
    Handle, PrimitiveType, Program, RenderTargetBinding, SamplerState, StockProgram, TargetKey,
};

/// The pipeline, sampler and framebuffer caches are emptied at this size, so that a value that changes every frame,
/// such as a bias, cannot exhaust memory.
const MAX_ENTRIES: usize = 1024;
/// Each instanced mesh has a buffer array (VAO), which is released with the mesh.
const MAX_ARRAYS: usize = 1 << 16;

#[derive(PartialEq, Eq, Hash)]
struct PipelineKey {
    program: Id,
    /// The packed primitive type, target count, depth bits and bias steps.
    shape: u32,
    /// The keys of the blend, depth-stencil and rasterizer states.
    states: (u128, u128, u128),
}

/// The buffers of a buffer array. A pooled mesh counts as one of a draw's streams.
pub(super) type ArrayKey = [Option<Id>; MESH_STREAM_COUNT + MAX_STREAMS - 1];

#[inline(always)]
fn is_same(a: &ArrayKey, b: &ArrayKey) -> bool {
    a.iter().zip(b).fold(true, |all, (a, b)| all & (a == b))
}

#[inline(always)]
pub(super) fn pair(first: Id, second: Id) -> ArrayKey {
    let mut key = ArrayKey::default();
    (key[0], key[1]) = (Some(first), Some(second));
    key
}

#[derive(Default)]
pub(in crate::graphics) struct Caches {
    pub programs: HashMap<StockProgram, Rc<Program>>,
    last_program: Option<(StockProgram, Rc<Program>)>,
    pipelines: HashMap<PipelineKey, Handle>,
    samplers: HashMap<SamplerKey, Handle>,
    last_samplers: [Option<(SamplerKey, Id)>; MAX_TEXTURE_SLOTS],
    arrays: HashMap<ArrayKey, Handle>,
    last_array: Option<(ArrayKey, Id)>,
    framebuffers: HashMap<TargetKey, Handle>,
    /// Scratch space for the ids that are being released.
    dropped: Vec<Id>,
    /// Scratch space for the rebased indices of a small draw.
    pub rebased_indices: Vec<u32>,
    /// Scratch space for the commands of a multi-draw.
    pub commands: Vec<DrawCommand>,
    /// The last layout that a slice had, and its validated inputs.
    last_layout: Cell<Option<(&'static Layout, Inputs)>>,
    /// The vertex buffer of the unit quad that sprites are drawn from.
    pub corners: Option<Handle>,
}

impl Caches {
    pub fn clear_pipelines(&mut self) {
        self.pipelines.clear();
    }

    #[inline(always)]
    pub fn program(&mut self, name: StockProgram) -> Option<Rc<Program>> {
        if self.last_program.as_ref().is_none_or(|(last, _)| *last != name) {
            self.last_program = Some((name, self.programs.get(&name)?.clone()));
        }
        self.last_program.as_ref().map(|(_, program)| program.clone())
    }
}

/// The cached entry for `key`, created by `make` on a miss. The cache is emptied when it reaches `limit`.
#[inline(always)]
fn cached<K: Hash + Eq>(
    cache: &mut HashMap<K, Handle>,
    (key, limit): (K, usize),
    make: impl FnOnce() -> Result<Handle>,
) -> Result<Id> {
    match cache.get(&key) {
        Some(handle) => Ok(handle.id()),
        None => add_entry(cache, (key, limit), make),
    }
}

#[cold]
fn add_entry<K: Hash + Eq>(
    cache: &mut HashMap<K, Handle>,
    (key, limit): (K, usize),
    make: impl FnOnce() -> Result<Handle>,
) -> Result<Id> {
    let handle = make()?;
    if cache.len() >= limit {
        cache.clear();
    }
    Ok(cache.entry(key).or_insert(handle).id())
}

impl GraphicsDevice {
    /// The pipeline of `program` with the current states and targets.
    #[inline(always)]
    pub(super) fn pipeline(
        &mut self,
        program: &Program,
        primitive_type: PrimitiveType,
    ) -> Result<Id> {
        let DrawState { blend, depth_stencil, rasterizer, bias_steps, is_preparing, .. } =
            &self.state;
        let rasterizer =
            rasterizer.with_scissor_test_enable(rasterizer.scissor_test_enable | is_preparing);
        let (target_count, depth_bits) =
            (self.targets.len().max(1), self.depth_format().depth_bits());
        let key = PipelineKey {
            program: program.handle.id(),
            shape: primitive_type as u32
                | (target_count as u32) << 8
                | depth_bits << 16
                | u32::from(bias_steps.cast_unsigned()) << 24,
            states: (blend.key(), depth_stencil.key(), rasterizer.key()),
        };
        let own_bias = if self.biases_in_shader(program) { 0.0 } else { rasterizer.depth_bias };
        cached(&mut self.caches.pipelines, (key, MAX_ENTRIES), || {
            let step = (depth_bits.min(24) as f32).exp2().recip();
            let rasterizer = rasterizer.with_depth_bias(own_bias + f32::from(*bias_steps) * step);
            let (depth, stencil) = depth_stencil.native();
            let state = GraphicsState {
                primitive_topology: primitive_type.native(),
                depth,
                stencil,
                rasterizer: rasterizer.native(self.bias_steps.of(depth_bits)),
                blend: blend.native(target_count, program.reflection.output_mask),
                built_ins: program.built_ins,
            };
            Ok(self
                .queue
                .own(self.backlog.unordered().create_pipeline(program.handle.id(), &state)?))
        })
    }

    /// Validates a layout, and returns the inputs that it supplies.
    #[inline]
    pub(in crate::graphics) fn inputs_of(&self, layout: &'static Layout) -> Result<Inputs> {
        match self.caches.last_layout.get() {
            Some((last, inputs)) if std::ptr::eq(last, layout) => Ok(inputs),
            _ => layout.check().inspect(|&fed| self.caches.last_layout.set(Some((layout, fed)))),
        }
    }

    /// The sampler object for `state`. `index` selects a one-entry cache, so that an unchanged draw hashes nothing.
    #[inline]
    pub(in crate::graphics) fn sampler(
        &mut self,
        index: usize,
        state: &SamplerState,
    ) -> Result<Id> {
        match self.caches.last_samplers[index] {
            Some((last, id)) if last == state.key() => Ok(id),
            _ => self.find_sampler(index, state),
        }
    }

    fn find_sampler(&mut self, index: usize, state: &SamplerState) -> Result<Id> {
        let id = cached(&mut self.caches.samplers, (state.key(), MAX_ENTRIES), || {
            let descriptor = state.native(self.backlog.driver().info().max_anisotropy);
            Ok(self.queue.own(self.backlog.unordered().create_sampler(&descriptor)?))
        })?;
        self.caches.last_samplers[index] = Some((state.key(), id));
        Ok(id)
    }

    #[inline(always)]
    pub(super) fn buffer_array(&mut self, key: ArrayKey) -> Result<Id> {
        match self.caches.last_array {
            Some((ref last, id)) if is_same(last, &key) => Ok(id),
            _ => self.find_buffer_array(key),
        }
    }

    fn find_buffer_array(&mut self, key: ArrayKey) -> Result<Id> {
        let id = cached(&mut self.caches.arrays, (key, MAX_ARRAYS), || {
            let buffers: Vec<Id> = key.into_iter().flatten().collect();
            Ok(self.queue.own(self.backlog.unordered().create_buffer_array(&buffers)?))
        })?;
        self.caches.last_array = Some((key, id));
        Ok(id)
    }

    /// The framebuffer for a pass on these targets, or on the back buffer if there are none.
    pub(super) fn framebuffer(&mut self, targets: &[RenderTargetBinding]) -> Result<Option<Id>> {
        if targets.is_empty() {
            return Ok(self.back_buffer_target());
        }
        let id = cached(
            &mut self.caches.framebuffers,
            (RenderTargetBinding::key(targets), MAX_ENTRIES),
            || {
                let descriptor = RenderTargetBinding::describe(targets);
                Ok(self.queue.own(self.backlog.unordered().create_render_target(&descriptor)?))
            },
        );
        id.map(Some)
    }

    /// Releases dropped objects, after flushing the work that used them. It must not be called while a draw is
    /// being set up.
    pub(in crate::graphics) fn release_dropped(&mut self) -> Result<()> {
        if self.queue.len() == 0 {
            return Ok(());
        }
        self.end_pass()?;
        let driver = self.backlog.flushed()?;
        let Caches { pipelines, arrays, last_array, framebuffers, last_samplers, dropped, .. } =
            &mut self.caches;
        self.queue.swap(dropped);
        dropped.sort_unstable();
        let lives = |id: &Id| dropped.binary_search(id).is_err();
        pipelines.retain(|key, _| lives(&key.program));
        arrays.retain(|key, _| key.iter().flatten().all(lives));
        framebuffers.retain(|key, _| key.iter().flatten().all(|(id, _)| lives(id)));
        last_samplers.fill(None);
        *last_array = None;
        dropped.drain(..).for_each(|id| driver.release(id));
        // Evicting cache entries has queued the objects that were built on the dropped ones. Both drivers keep an
        // object's parts alive while they need them, so releasing these second is safe.
        self.queue.swap(dropped);
        dropped.drain(..).for_each(|id| driver.release(id));
        Ok(())
    }
}
