//! Pipeline states.

use std::ptr::null_mut;
use std::rc::Rc;

use super::fixed_state::native_state;
use super::object::Object;
use super::program::{Interface, LinkedShaders};
use super::{
    AttachmentFormatDescriptor, AttachmentLoadOp, PipelineLayout, RenderPass, RenderPassDescriptor,
    RenderSystem, Shader, ShaderType, ffi,
};
use crate::descriptor::{Format, GraphicsState, ProgramReflection};
use crate::error::{Result, ensure};

/// Describes a graphics pipeline. It suits any render target.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GraphicsPipelineDescriptor<'a> {
    /// The vertex shader.
    pub vertex_shader: &'a Shader,
    /// Without one, only depth and stencil are meaningful.
    pub fragment_shader: Option<&'a Shader>,
    /// It must bind every block and texture that the shaders use. A pipeline without one can
    /// always be made and [reflected](PipelineState::reflection), but draws only if they use none.
    pub pipeline_layout: Option<&'a PipelineLayout>,
    /// Everything else.
    pub state: GraphicsState,
}

impl<'a> GraphicsPipelineDescriptor<'a> {
    /// A pipeline with no layout, and LLGL's default state.
    pub fn new(vertex_shader: &'a Shader, fragment_shader: Option<&'a Shader>) -> Self {
        let state = GraphicsState::default();
        Self { vertex_shader, fragment_shader, pipeline_layout: None, state }
    }
}

handle! {
    /// Linked shaders with their layout and fixed-function state.
    ///
    /// Pipelines that are made of the same [`Shader`] handles share one program, and so the values
    /// of its uniforms.
    PipelineState(PipelineData)
}

pub(super) struct PipelineData {
    pub object: Object<ffi::PipelineState>,
    /// It holds the shaders and the layout.
    pub program: Rc<LinkedShaders>,
    has_layout: bool,
    /// `None` for a compute pipeline.
    pub state: Option<GraphicsState>,
    _blend_pass: Option<RenderPass>,
}

impl RenderSystem {
    /// Makes a graphics pipeline.
    ///
    /// # Errors
    ///
    /// - [`Shader`](crate::ErrorKind::Shader) if the shaders do not link. The message is the
    ///   linker's, with nothing added.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a shader is of the wrong stage,
    ///   a number is not finite, the layout does not match the shaders, or a live pipeline has the
    ///   same shaders with another layout.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for a colour mask above `0xF`.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if there is a layout and the shaders use
    ///   storage, atomic counters or a type of texture that is not bound.
    pub fn create_graphics_pipeline_state(
        &self,
        descriptor: &GraphicsPipelineDescriptor<'_>,
    ) -> Result<PipelineState> {
        let GraphicsPipelineDescriptor { vertex_shader, fragment_shader, pipeline_layout, state } =
            *descriptor;
        check_stage(vertex_shader, ShaderType::Vertex)?;
        fragment_shader.map_or(Ok(()), |shader| check_stage(shader, ShaderType::Fragment))?;
        self.create_pipeline(vertex_shader, fragment_shader, pipeline_layout, Some(state))
    }

    /// Makes a compute pipeline.
    ///
    /// # Safety
    ///
    /// Whenever the pipeline is dispatched, the shader must stay inside the storage buffers that
    /// are bound, and each storage texture must have the format that the shader declares. OpenGL
    /// checks neither, and on a software rasterizer they are this process's memory.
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
        check_stage(compute_shader, ShaderType::Compute)?;
        self.create_pipeline(compute_shader, None, pipeline_layout, None)
    }

    fn create_pipeline(
        &self,
        first: &Shader,
        fragment: Option<&Shader>,
        layout: Option<&PipelineLayout>,
        state: Option<GraphicsState>,
    ) -> Result<PipelineState> {
        let attachments = self.0.ready()?.caps.limits.max_color_attachments as usize;
        let native = native_state(&state.unwrap_or_default())?;
        let program = self.program(first, fragment)?;
        layout.map_or(Ok(()), |layout| program.adopt(layout))?;

        // LLGL gives a blend state of its own only to each attachment that the pipeline's pass
        // would clear. This pass is never begun.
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
        let raw_layout = layout.map_or(null_mut(), |layout| layout.0.object.raw());
        let raw_pass = blend_pass.as_ref().map_or(null_mut(), |pass| pass.0.object.raw());
        // SAFETY: the stages have been checked, and the pipeline holds its pass and its program,
        // which holds the shaders and the layout.
        let object = unsafe { self.link(first, fragment, raw_layout, raw_pass, &native) }?;
        let has_layout = layout.is_some();
        let data = PipelineData { object, program, has_layout, state, _blend_pass: blend_pass };
        Ok(PipelineState(Rc::new(data)))
    }
}

fn check_stage(shader: &Shader, stage: ShaderType) -> Result<()> {
    let given = shader.shader_type();
    ensure!(given == stage, InvalidArgument, "expected a {stage:?} shader, not a {given:?} one");
    Ok(())
}

impl PipelineState {
    /// Everything that is active in the linked shaders. It is empty with the Null module.
    pub fn reflection(&self) -> &ProgramReflection {
        &self.0.program.reflection
    }

    /// The linker's warnings, or nothing.
    pub fn report(&self) -> &str {
        &self.0.program.report
    }

    #[inline]
    pub(super) fn interface(&self) -> Option<&Interface> {
        self.0.program.interface.get().filter(|_| self.0.has_layout)
    }
}
