//! Pipeline states.

use std::ptr::null_mut;
use std::rc::Rc;

use super::fixed_state::{check_supported, is_dual_source, native_state};
use super::interface::Interface;
use super::object::Object;
use super::program::{LinkedShaders, Parts};
use super::stages::{Stages, list_of};
use super::{
    AttachmentFormatDescriptor, AttachmentLoadOp, PipelineCache, PipelineLayout, RenderPass,
    RenderPassDescriptor, RenderSystem, Shader, ffi,
};
use crate::descriptor::{
    BlendOp, BlendTargetDescriptor, Format, GraphicsState, PrimitiveTopology, ProgramReflection,
};
use crate::error::{Result, bail};
use crate::opengl::blend_factors;

/// Describes a graphics pipeline. The pipeline can be used with any render target.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GraphicsPipelineDescriptor<'a> {
    /// The vertex shader.
    pub vertex_shader: &'a Shader,
    /// The tessellation control shader, which requires an evaluation shader.
    pub tess_control_shader: Option<&'a Shader>,
    /// The tessellation evaluation shader, which requires a patch topology.
    pub tess_evaluation_shader: Option<&'a Shader>,
    /// The geometry shader. Its input primitive must match the topology or the tessellator's output.
    pub geometry_shader: Option<&'a Shader>,
    /// The fragment shader. Without one, only depth and stencil output is defined.
    pub fragment_shader: Option<&'a Shader>,
    /// The layout, which must bind every block and texture that the shaders use.
    ///
    /// A pipeline without one can always be created and [reflected](PipelineState::reflection), but can draw only
    /// if its shaders use no resources.
    pub pipeline_layout: Option<&'a PipelineLayout>,
    /// A cache to load the linked program from, or to store it in.
    pub pipeline_cache: Option<&'a PipelineCache>,
    /// The topology and fixed-function state.
    pub state: GraphicsState,
}

impl<'a> GraphicsPipelineDescriptor<'a> {
    /// Describes a pipeline with no layout and LLGL's default state.
    pub fn new(vertex_shader: &'a Shader, fragment_shader: Option<&'a Shader>) -> Self {
        Self {
            vertex_shader,
            tess_control_shader: None,
            tess_evaluation_shader: None,
            geometry_shader: None,
            fragment_shader,
            pipeline_layout: None,
            pipeline_cache: None,
            state: GraphicsState::default(),
        }
    }
}

handle! {
    /// Linked shaders with their layout and fixed-function state.
    ///
    /// Pipelines created from the same [`Shader`] handles share one program, and so its uniform values.
    PipelineState(PipelineData)
}

/// Identifies the pipelines of a program that differ only in their blend factors.
#[derive(Clone, Copy)]
pub(super) struct Blending {
    /// A hash of all the other state.
    pub others: u64,
    pub factors: [u32; 4],
}

impl Blending {
    /// `None` unless it blends all attachments alike from one source, and has no stencil reference to restore.
    fn of(mut state: GraphicsState) -> Option<Self> {
        let (first, blend) = (state.blend.targets[0], &mut state.blend);
        if !first.blend_enabled
            || blend.independent_blend_enabled
            || is_dual_source(blend)
            || state.stencil.test_enabled
        {
            return None;
        }
        blend.targets.fill(BlendTargetDescriptor {
            src_color: BlendOp::One,
            dst_color: BlendOp::One,
            src_alpha: BlendOp::One,
            dst_alpha: BlendOp::One,
            ..first
        });
        Some(Self { others: state.digest(), factors: blend_factors(&first) })
    }
}

pub(super) struct PipelineData {
    pub object: Object<ffi::PipelineState>,
    /// LLGL begins stream output with the primitive type of the bound pipeline's topology. If the last stage
    /// outputs another type, this pipeline has that type, and is bound just for that call.
    pub stream_pipeline: Option<Object<ffi::PipelineState>>,
    /// Keeps the shaders and the layout alive.
    pub program: Rc<LinkedShaders>,
    has_layout: bool,
    /// `None` for a compute pipeline.
    pub state: Option<GraphicsState>,
    /// The primitive type that reaches stream output.
    pub output: PrimitiveTopology,
    pub is_dual_source: bool,
    pub uses_blend_factor: bool,
    pub blending: Option<Blending>,
    /// Whether the shaders use storage.
    pub stores: bool,
    _blend_pass: Option<RenderPass>,
}

impl RenderSystem {
    /// Creates a graphics pipeline.
    ///
    /// # Errors
    ///
    /// - [`Shader`](crate::ErrorKind::Shader) if the shaders do not link. The message is the
    ///   linker's, with nothing added.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a shader is of the wrong stage, a number is not
    ///   finite, the layout, the topology or the cache does not match the shaders, or a live pipeline has the same
    ///   shaders with another layout.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for a colour mask above `0xF`, or a line width outside the
    ///   device's limits.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) during stream output.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if there is a layout and the shaders use storage, atomic
    ///   counters or an unsupported texture type. Also for state that the device does not support.
    pub fn create_graphics_pipeline_state(
        &self,
        descriptor: &GraphicsPipelineDescriptor<'_>,
    ) -> Result<PipelineState> {
        self.create_graphics(descriptor, false)
    }

    /// Creates a graphics pipeline whose shaders may use storage buffers and images. A draw's writes are visible to
    /// all later commands.
    ///
    /// # Safety
    ///
    /// As for [`create_compute_pipeline_state`](Self::create_compute_pipeline_state), at every draw.
    ///
    /// # Errors
    ///
    /// As for [`create_graphics_pipeline_state`](Self::create_graphics_pipeline_state), except
    /// that storage is allowed.
    pub unsafe fn create_graphics_pipeline_state_with_storage(
        &self,
        descriptor: &GraphicsPipelineDescriptor<'_>,
    ) -> Result<PipelineState> {
        self.create_graphics(descriptor, true)
    }

    fn create_graphics(
        &self,
        descriptor: &GraphicsPipelineDescriptor<'_>,
        may_store: bool,
    ) -> Result<PipelineState> {
        check_supported(&descriptor.state.rasterizer, &self.0.ready()?.caps)?;
        native_state(&descriptor.state)?;
        let rest = [
            descriptor.tess_control_shader,
            descriptor.tess_evaluation_shader,
            descriptor.geometry_shader,
            descriptor.fragment_shader,
        ];
        let stages = Stages::graphics(descriptor.vertex_shader, rest)?;
        let (program, layout) =
            (self.program(stages, descriptor.pipeline_cache)?, descriptor.pipeline_layout);
        if let Some(name) = program.storage().filter(|_| layout.is_some() && !may_store) {
            bail!(
                Unsupported,
                "{name:?} is storage, which needs create_graphics_pipeline_state_with_storage"
            );
        }
        self.create_pipeline(program, layout, Some(descriptor.state))
    }

    /// Creates a compute pipeline.
    ///
    /// # Safety
    ///
    /// At every dispatch, the shader's storage buffer accesses must be in bounds, and each storage texture must
    /// have the format that the shader declares. OpenGL checks neither, and on a software rasterizer they are in
    /// this process's memory.
    ///
    /// # Errors
    ///
    /// As for [`create_graphics_pipeline_state`](Self::create_graphics_pipeline_state), except
    /// that storage is allowed.
    pub unsafe fn create_compute_pipeline_state(
        &self,
        compute_shader: &Shader,
        pipeline_layout: Option<&PipelineLayout>,
    ) -> Result<PipelineState> {
        self.0.ready()?;
        self.create_pipeline(
            self.program(Stages::compute(compute_shader)?, None)?,
            pipeline_layout,
            None,
        )
    }

    /// Creates a compute pipeline, with a cache to load the linked program from or store it in.
    ///
    /// # Safety
    ///
    /// As for [`create_compute_pipeline_state`](Self::create_compute_pipeline_state).
    ///
    /// # Errors
    ///
    /// As for [`create_compute_pipeline_state`](Self::create_compute_pipeline_state).
    pub unsafe fn create_compute_pipeline_state_with_cache(
        &self,
        compute_shader: &Shader,
        pipeline_layout: Option<&PipelineLayout>,
        pipeline_cache: &PipelineCache,
    ) -> Result<PipelineState> {
        self.0.ready()?;
        let program = self.program(Stages::compute(compute_shader)?, Some(pipeline_cache))?;
        self.create_pipeline(program, pipeline_layout, None)
    }

    fn create_pipeline(
        &self,
        program: Rc<LinkedShaders>,
        layout: Option<&PipelineLayout>,
        state: Option<GraphicsState>,
    ) -> Result<PipelineState> {
        let attachments = self.0.ready()?.caps.limits.max_color_attachments as usize;
        let fixed = state.unwrap_or_default();
        let (native, topology) = (native_state(&fixed)?, fixed.primitive_topology);
        let output = program.flow.output(topology)?;
        layout.map_or(Ok(()), |layout| program.adopt(layout))?;

        // LLGL blends independently only the attachments that the pipeline's pass would clear. This pass is never
        // begun.
        let blend_pass = native.independent_blend.then(|| {
            let cleared =
                AttachmentFormatDescriptor::new(Format::RGBA8UNorm, AttachmentLoadOp::Clear);
            let color_attachments = vec![cleared; attachments];
            self.create_render_pass(&RenderPassDescriptor {
                color_attachments,
                ..Default::default()
            })
        });
        let blend_pass = blend_pass.transpose()?;
        let parts = Parts {
            layout: layout.map_or(null_mut(), |layout| layout.0.object.raw()),
            pass: blend_pass.as_ref().map_or(null_mut(), |pass| pass.0.object.raw()),
            ..Parts::NONE
        };
        // SAFETY: the pipeline holds its pass and its program, which holds the shaders and the layout.
        let link = |state: &ffi::GraphicsState| unsafe { self.link(&program.stages, parts, state) };
        let differs = list_of(topology).unwrap_or(PrimitiveTopology::TriangleList) != output;
        let stream_pipeline = (differs && !program.stream_outputs.is_empty())
            .then(|| link(&ffi::GraphicsState { topology: output as u32, ..native }));
        let uses_blend_factor = fixed.blend.targets.iter().any(|target| {
            let factors = [target.src_color, target.dst_color, target.src_alpha, target.dst_alpha];
            factors.iter().any(|op| matches!(op, BlendOp::BlendFactor | BlendOp::InvBlendFactor))
        });
        Ok(PipelineState(Rc::new(PipelineData {
            object: link(&native)?,
            stream_pipeline: stream_pipeline.transpose()?,
            has_layout: layout.is_some(),
            state,
            output,
            is_dual_source: is_dual_source(&fixed.blend),
            uses_blend_factor,
            blending: state
                .filter(|_| {
                    layout.is_some() && program.stream_outputs.is_empty() && !uses_blend_factor
                })
                .and_then(Blending::of),
            stores: program.storage().is_some(),
            program,
            _blend_pass: blend_pass,
        })))
    }
}

impl PipelineState {
    /// The active attributes, uniforms and resources of the linked program. It is empty with the Null module.
    pub fn reflection(&self) -> &ProgramReflection {
        &self.0.program.reflection
    }

    /// The linker's warnings, or an empty string.
    pub fn report(&self) -> &str {
        &self.0.program.report
    }

    #[inline]
    pub(super) fn interface(&self) -> Option<&Interface> {
        self.0.program.interface.get().filter(|_| self.0.has_layout)
    }
}
