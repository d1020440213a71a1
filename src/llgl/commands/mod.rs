//! Command buffers.
//!
//! A [`Recorder`] mirrors the bound state, for three reasons: to validate draws, to keep the bound objects alive,
//! and to rebind them after LLGL has changed OpenGL's bindings.

mod bindings;
mod clears;
mod debug_groups;
mod deferred;
mod draw;
mod indirect;
mod pass;
mod queries;
mod rectangles;
mod secondary;
mod stream_output;
mod transfers;
mod uniforms;

use std::any::Any;
use std::cell::{RefCell, RefMut};
use std::fmt;
use std::rc::Rc;

pub use bindings::StencilFace;
pub use clears::AttachmentClear;
pub use indirect::{
    DispatchIndirectArguments, DrawIndexedIndirectArguments, DrawIndirectArguments,
};
pub use pass::{PassTarget, RenderPassEncoder};
pub use queries::RenderConditionMode;
pub(super) use transfers::check_filterable;

use self::bindings::Bound;
use self::deferred::Recording;
use self::pass::OpenPass;
use super::context::{DirtyBindings, SystemState};
use super::object::Object;
use super::query::CHANNELS;
use super::{Buffer, QueryHeap, RenderSystem, ffi};
use crate::error::{Result, bail, ensure};

/// LLGL's `CommandBufferFlags`.
const SECONDARY: i64 = 1 << 0;
const IMMEDIATE_SUBMIT: i64 = 1 << 2;

/// When a command buffer's commands are executed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CommandBufferMode {
    /// As they are recorded, in order with all other calls. Only one immediate buffer can record at a time.
    Immediate,
    /// When the buffer is [submitted](super::CommandQueue::submit). It keeps the objects that it uses alive until
    /// it is begun again.
    Deferred,
    /// When another command buffer [executes](CommandBuffer::execute) this one. It can only bind state, and either
    /// draw or dispatch.
    Secondary,
}

/// Records GPU commands between [`begin`](Self::begin) and [`end`](Self::end).
///
/// Besides its listed errors, every command returns [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if the
/// buffer is not recording, or is [secondary](CommandBufferMode::Secondary) and does not allow the command.
///
/// Drawing and clearing are commands of a [`RenderPassEncoder`] only:
///
/// ```compile_fail,E0599
/// fn outside_a_pass(commands: &cna_llgl::llgl::CommandBuffer) {
///     let _ = commands.draw(0..3, 0..1);
/// }
/// ```
pub struct CommandBuffer(Rc<RefCell<Recorder>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    New,
    Recording,
    Ended,
}

struct Recorder {
    object: Object<ffi::CommandBuffer>,
    mode: CommandBufferMode,
    /// Whether commands reach OpenGL at once. The Null module defers even immediate ones.
    live: bool,
    phase: Phase,
    pass: Option<OpenPass>,
    /// Whether a secondary buffer is drawing into the pass of the buffer that will execute it.
    inherits_pass: bool,
    bound: Bound,
    /// The query that is running on each of [`CHANNELS`].
    queries: [Option<(QueryHeap, u32)>; CHANNELS.len()],
    /// The query that decides whether draws take place.
    condition: Option<(QueryHeap, u32)>,
    /// The targets of the active stream output, if any.
    stream_outputs: Vec<Buffer>,
    debug_groups: u32,
    /// The number of calls to `begin`.
    generation: u64,
    /// Stays empty while `live`.
    recording: Recording,
}

impl RenderSystem {
    /// Creates a command buffer.
    ///
    /// # Errors
    ///
    /// Only [the errors common to all methods](Self).
    pub fn create_command_buffer(&self, mode: CommandBufferMode) -> Result<CommandBuffer> {
        Ok(CommandBuffer(Rc::new(RefCell::new(Recorder {
            object: self.create_native_commands(mode)?,
            mode,
            live: mode == CommandBufferMode::Immediate && !self.0.is_null(),
            phase: Phase::New,
            pass: None,
            inherits_pass: false,
            bound: Bound::new(),
            queries: Default::default(),
            condition: None,
            stream_outputs: Vec::new(),
            debug_groups: 0,
            generation: 0,
            recording: Recording::default(),
        }))))
    }

    pub(super) fn create_native_commands(
        &self,
        mode: CommandBufferMode,
    ) -> Result<Object<ffi::CommandBuffer>> {
        let context = &self.0;
        context.ready()?;
        let flags = match mode {
            CommandBufferMode::Immediate => IMMEDIATE_SUBMIT,
            CommandBufferMode::Deferred => 0,
            CommandBufferMode::Secondary => SECONDARY,
        };
        // SAFETY: the context exists, and the command buffer is new.
        unsafe {
            let created = ffi::create_command_buffer(context.raw(), flags);
            Object::adopt(
                context,
                created,
                ffi::release_command_buffer,
                "creating a command buffer",
            )
        }
    }
}

impl CommandBuffer {
    /// Starts recording with nothing bound, and discards any earlier recording.
    ///
    /// # Errors
    ///
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if the buffer is already recording, or if it is
    /// immediate and another immediate buffer is recording.
    pub fn begin(&self) -> Result<()> {
        let mut this = self.0.borrow_mut();
        let context = this.context();
        context.check_unmapped()?;
        ensure!(
            this.phase != Phase::Recording,
            InvalidOperation,
            "the buffer is already recording"
        );
        if this.is_immediate() {
            ensure!(
                !context.recording.replace(true),
                InvalidOperation,
                "another immediate command buffer is recording"
            );
            context.dirty.set(DirtyBindings::empty());
        }
        // SAFETY: the buffer is not recording. LLGL discards its commands here, so the objects that they use may be
        // dropped afterwards.
        unsafe { ffi::begin(this.raw()) };
        this.recording = Recording::default();
        this.generation += 1;
        this.phase = Phase::Recording;
        Ok(())
    }

    /// Stops recording. An immediate buffer's queries keep running, and its debug groups stay open.
    ///
    /// # Errors
    ///
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) inside a render pass, or if the
    /// buffer is deferred and has a query running or a debug group open.
    pub fn end(&self) -> Result<()> {
        let mut this = self.record()?;
        ensure!(!this.is_in_pass(), InvalidOperation, "end the render pass before the buffer");
        ensure!(
            this.is_immediate() || this.queries.iter().all(Option::is_none),
            InvalidOperation,
            "a deferred command buffer must end the queries that it begins"
        );
        ensure!(
            this.is_immediate() || this.debug_groups == 0,
            InvalidOperation,
            "a deferred command buffer must pop the debug groups that it pushes"
        );
        this.finish();
        Ok(())
    }

    /// Returns the recorder if it can accept a command now, after restoring any dirty bindings.
    #[inline]
    fn record(&self) -> Result<RefMut<'_, Recorder>> {
        let mut this = self.0.borrow_mut();
        if this.phase != Phase::Recording {
            bail!(InvalidOperation, "the command buffer is not recording; call begin first");
        }
        this.context().check_unmapped()?;
        this.restore();
        Ok(this)
    }

    /// Like `record`, for a command that a secondary buffer does not allow.
    #[inline]
    fn record_primary(&self) -> Result<RefMut<'_, Recorder>> {
        let this = self.record()?;
        ensure!(
            this.mode != CommandBufferMode::Secondary,
            InvalidOperation,
            "a secondary command buffer can only bind, draw and dispatch"
        );
        Ok(this)
    }
}

impl fmt::Debug for CommandBuffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let this = self.0.borrow();
        f.debug_tuple("CommandBuffer").field(&this.mode).field(&this.phase).finish()
    }
}

impl Recorder {
    fn raw(&self) -> *mut ffi::CommandBuffer {
        self.object.raw()
    }

    fn context(&self) -> &SystemState {
        &self.object.context
    }

    fn is_immediate(&self) -> bool {
        self.mode == CommandBufferMode::Immediate
    }

    fn is_in_pass(&self) -> bool {
        self.pass.is_some() || self.inherits_pass
    }

    /// Keeps a handle alive for as long as a recorded command refers to it.
    #[inline]
    fn keep(&mut self, handle: &(impl Any + Clone)) {
        if !self.live {
            self.recording.kept.push(Box::new(handle.clone()));
        }
    }

    #[inline]
    fn restore(&mut self) {
        if self.live && !self.context().dirty.get().is_empty() {
            let dirty = self.context().dirty.replace(DirtyBindings::empty());
            self.rebind(dirty);
        }
    }

    #[cold]
    fn rebind(&mut self, dirty: DirtyBindings) {
        self.bound.drop_rewritten_heap();
        if dirty.contains(DirtyBindings::TARGET) {
            self.enter_pass_again();
        }
        if dirty.contains(DirtyBindings::PIPELINE) {
            self.apply_pipeline();
        }
        if dirty.intersects(DirtyBindings::PIPELINE | DirtyBindings::RESOURCES) {
            self.apply_resources();
        }
        if dirty.contains(DirtyBindings::VERTICES) {
            self.apply_vertices();
            self.apply_indices();
        }
    }

    fn finish(&mut self) {
        let _previous = self.restore_blend_factors();
        self.unbind_independent_blend();
        // SAFETY: the buffer is recording, and outside a pass.
        unsafe { ffi::end(self.raw()) };
        self.apply_sample_mask(u32::MAX);
        self.bound.clear();
        self.phase = Phase::Ended;
        if self.is_immediate() {
            self.context().recording.set(false);
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if !self.is_immediate() {
            return;
        }
        // An immediate buffer's open queries, debug groups and state would otherwise remain in the context.
        let is_open = self.debug_groups > 0 || self.queries.iter().any(Option::is_some);
        if self.phase != Phase::Recording && is_open {
            // SAFETY: the buffer is not recording, and nothing but ending those follows.
            unsafe { ffi::begin(self.raw()) };
        }
        (0..self.queries.len()).for_each(|channel| self.end_query(channel));
        (0..self.debug_groups).for_each(|_| self.pop_debug_group());
        if self.phase == Phase::Recording {
            let _previous = self.restore_blend_factors();
            self.unbind_independent_blend();
            self.apply_sample_mask(u32::MAX);
            self.context().recording.set(false);
        }
    }
}
