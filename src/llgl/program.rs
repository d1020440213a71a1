//! The OpenGL program that LLGL shares among all pipelines with the same shaders.

use std::cell::OnceCell;
use std::ptr::null_mut;
use std::rc::{Rc, Weak};

use glow::NativeProgram;

use super::context::{DirtyBindings, SystemState};
use super::fixed_state::native_state;
use super::interface::Interface;
use super::object::Object;
use super::stages::{PrimitiveFlow, Stages};
use super::{PipelineCache, RenderSystem, ffi};
use crate::descriptor::{GraphicsState, PrimitiveTopology, ProgramReflection, UniformType};
use crate::error::{Result, bail, ensure};

pub(super) struct LinkedShaders {
    /// A pipeline with no layout, which keeps LLGL's program alive for exactly as long as this struct.
    probe: Object<ffi::PipelineState>,
    /// Created during `drop`, to be released after `probe`.
    last_pipeline: Option<Object<ffi::PipelineState>>,
    /// LLGL finds a pooled program by its shaders' OpenGL names, so those must not be reused.
    pub stages: Stages,
    /// `None` with the Null module.
    pub name: Option<NativeProgram>,
    pub report: String,
    pub reflection: ProgramReflection,
    pub flow: PrimitiveFlow,
    /// For each buffer that it streams vertices into, the index and the stride.
    pub stream_outputs: Vec<[i32; 2]>,
    /// Bit n is set if the vertex shader reads location n, and in `integers` if as integers.
    pub locations: u32,
    pub integers: u32,
    /// The binding cannot supply buffers for atomic counters.
    pub has_counters: bool,
    /// The one layout that pipelines of this program may have.
    pub interface: OnceCell<Interface>,
}

/// The objects that a native pipeline borrows. Each is null or outlives the pipeline.
#[derive(Clone, Copy)]
pub(super) struct Parts {
    pub layout: *mut ffi::PipelineLayout,
    pub pass: *mut ffi::RenderPass,
    pub cache: *mut ffi::PipelineCache,
}

impl Parts {
    pub const NONE: Self = Self { layout: null_mut(), pass: null_mut(), cache: null_mut() };
}

/// LLGL's default state, with a topology that suits the shaders.
fn plain_state(stages: &Stages) -> Result<ffi::GraphicsState> {
    let mut state = GraphicsState::default();
    if stages.tessellates() {
        state.primitive_topology = PrimitiveTopology::Patches3;
    }
    native_state(&state)
}

impl RenderSystem {
    /// Returns the program of these shaders. If none is alive, it is linked or loaded from `cache`.
    pub(super) fn program(
        &self,
        stages: Stages,
        cache: Option<&PipelineCache>,
    ) -> Result<Rc<LinkedShaders>> {
        cache.map_or(Ok(()), |cache| cache.check_shaders(&stages))?;
        let programs = &stages.first.0.programs;
        programs.borrow_mut().retain(|program| program.strong_count() > 0);
        let same = |program: &Rc<LinkedShaders>| program.stages == stages;
        if let Some(program) = programs.borrow().iter().filter_map(Weak::upgrade).find(same) {
            return Ok(program);
        }
        self.0.check_can_link()?;

        let parts = Parts { cache: cache.map_or(null_mut(), |c| c.0.object.raw()), ..Parts::NONE };
        // SAFETY: LLGL uses the cache only during the call, and the program holds the shaders.
        let probe = unsafe { self.link(&stages, parts, &plain_state(&stages)?) }?;
        // SAFETY: the pipeline is alive.
        let ffi::Report { text, has_errors } = unsafe { ffi::pipeline_report(probe.raw()) };
        let report = text.trim_end().to_owned();
        ensure!(!has_errors, Shader, "{report}");
        cache.inspect(|cache| cache.note_shaders(&stages));

        let mut program = LinkedShaders {
            probe,
            last_pipeline: None,
            stages,
            name: None,
            report,
            reflection: ProgramReflection::default(),
            flow: PrimitiveFlow::default(),
            stream_outputs: Vec::new(),
            locations: 0,
            integers: 0,
            has_counters: false,
            interface: OnceCell::new(),
        };
        program.reflect()?;
        let program = Rc::new(program);
        program.stages.first.0.programs.borrow_mut().push(Rc::downgrade(&program));
        Ok(program)
    }

    /// Creates a native pipeline. A compute pipeline ignores the pass and `state`.
    ///
    /// # Safety
    ///
    /// The shaders, the layout and the pass must outlive the result, and the cache must be alive.
    pub(super) unsafe fn link(
        &self,
        stages: &Stages,
        Parts { layout, pass, cache }: Parts,
        state: &ffi::GraphicsState,
    ) -> Result<Object<ffi::PipelineState>> {
        let system = self.0.raw();
        // SAFETY: the caller vouches for the arguments, and the pipeline is new.
        unsafe {
            let created = if stages.is_compute() {
                ffi::create_compute_pipeline(system, layout, stages.first.raw(), cache)
            } else {
                ffi::create_graphics_pipeline(system, layout, pass, &stages.native(), state, cache)
            };
            Object::adopt(&self.0, created, ffi::release_pipeline, "creating a pipeline")
        }
    }
}

/// A linked pipeline has two references to its program, so LLGL's pool, which frees a program when one reference is
/// left, never does. A pipeline that failed to link has one. So the program is made to fail linking, and the last
/// pipeline released is one created after that.
impl Drop for LinkedShaders {
    fn drop(&mut self) {
        let system = RenderSystem(self.probe.context.clone());
        let (Some(gl), Some(program)) = (system.0.gl(), self.name) else { return };
        let Ok(state) = plain_state(&self.stages) else { return };
        gl.force_link_failure(program);
        // SAFETY: these shaders have been linked before, and are dropped after the pipeline.
        match unsafe { system.link(&self.stages, Parts::NONE, &state) } {
            Ok(pipeline) => self.last_pipeline = Some(pipeline),
            Err(error) => log::error!(target: "llgl", "a program cannot be freed: {error}"),
        }
    }
}

impl LinkedShaders {
    /// A pipeline of this program with LLGL's default state. It is valid while `self` lives.
    pub fn plain_pipeline(&self) -> *mut ffi::PipelineState {
        self.probe.raw()
    }

    /// Whether the program can run with nothing bound.
    pub fn is_self_contained(&self) -> bool {
        let ProgramReflection { blocks, textures, storage_blocks, .. } = &self.reflection;
        blocks.is_empty() && textures.is_empty() && storage_blocks.is_empty() && !self.has_counters
    }

    /// The first storage block or image that the shaders use.
    pub fn storage(&self) -> Option<&str> {
        let images = self.reflection.textures.iter().filter(|texture| texture.storage);
        let mut names =
            self.reflection.storage_blocks.iter().chain(images.map(|image| &image.name));
        names.next().map(String::as_str)
    }

    pub fn context(&self) -> &SystemState {
        &self.probe.context
    }

    /// Finds the OpenGL program by binding it, and reflects it.
    fn reflect(&mut self) -> Result<()> {
        let context = &self.probe.context;
        let Some(gl) = context.gl() else { return Ok(()) };
        context.mark_dirty(DirtyBindings::PIPELINE);
        // SAFETY: the pipeline is alive and has linked.
        context.run_now(|commands| unsafe { ffi::set_pipeline_state(commands, self.probe.raw()) });
        let Some(program) = gl.current_program() else {
            bail!(Driver, "LLGL bound no program for a pipeline that had linked");
        };
        self.name = Some(program);
        self.reflection = if self.stages.is_compute() {
            gl.reflect_compute(program)
        } else {
            gl.reflect(program)
        };
        self.flow = PrimitiveFlow::of(gl, program, &self.stages);
        self.stream_outputs = gl.stream_output_strides(program);
        self.has_counters = self.reflection.uniforms.iter().any(|uniform| {
            uniform.uniform_type == UniformType::Undefined
                && gl.location(program, &uniform.name).is_none()
        });
        for input in &self.reflection.attributes {
            let bit = 1u32.checked_shl(input.location).unwrap_or(0);
            self.locations |= bit;
            self.integers |= if input.integer { bit } else { 0 };
        }
        Ok(())
    }
}
