//! Compute programs and their dispatch.

use std::cell::OnceCell;

use super::LlglDriver;
use super::program::{layout_for, shader_error};
use crate::driver::{Dispatch, ProgramError};
use crate::error::Result;
use crate::llgl::{
    PipelineLayout, PipelineState, RenderSystem, Resource, Shader, ShaderDescriptor, ShaderType,
};

pub(super) struct ComputeProgram {
    shader: Shader,
    /// A pipeline with no layout, for reflection.
    pub linked: PipelineState,
    /// Created at the first dispatch, because an interface that `graphics` rejects may have no valid layout.
    pipeline: OnceCell<PipelineState>,
}

#[allow(unsafe_code)]
fn pipeline(
    system: &RenderSystem,
    shader: &Shader,
    layout: Option<&PipelineLayout>,
) -> Result<PipelineState> {
    // SAFETY: by the driver's contract, a dispatched program clamps every array index into its storage, each buffer
    // is large enough for its block, and each image has its declared format.
    unsafe { system.create_compute_pipeline_state(shader, layout) }
}

impl ComputeProgram {
    pub fn new(system: &RenderSystem, source: &str) -> Result<Self, ProgramError> {
        let descriptor = ShaderDescriptor::new(ShaderType::Compute, source);
        let shader =
            system.create_shader(&descriptor).map_err(shader_error(ProgramError::Compute))?;
        let linked = pipeline(system, &shader, None).map_err(shader_error(ProgramError::Link))?;
        Ok(Self { shader, linked, pipeline: OnceCell::new() })
    }

    fn pipeline(&self, system: &RenderSystem) -> Result<&PipelineState> {
        if let Some(pipeline) = self.pipeline.get() {
            return Ok(pipeline);
        }
        let layout = system.create_pipeline_layout(&layout_for(self.linked.reflection()))?;
        let made = pipeline(system, &self.shader, Some(&layout))?;
        Ok(self.pipeline.get_or_init(|| made))
    }
}

impl LlglDriver {
    pub(super) fn run(&self, dispatch: &Dispatch<'_>) -> Result<()> {
        let Self { commands, objects, system, .. } = self;
        commands.set_pipeline_state(objects[dispatch.program].compute().pipeline(system)?)?;
        for (index, words) in (0..).zip(dispatch.uniforms).filter(|(_, words)| !words.is_empty()) {
            commands.set_uniforms(index, words)?;
        }
        let textures = dispatch.textures.iter().flat_map(|&(texture, sampler)| {
            let sampler = sampler.map(|sampler| Resource::from(objects[sampler].sampler()));
            let texture = &objects[texture];
            std::iter::once(if sampler.is_some() {
                texture.sampled()
            } else {
                texture.texture().into()
            })
            .chain(sampler)
        });
        let buffers = dispatch.blocks.iter().chain(dispatch.buffers);
        let resources = textures.chain(buffers.map(|&buffer| objects[buffer].buffer().into()));
        (0..).zip(resources).try_for_each(|(index, each)| commands.set_resource(index, each))?;
        commands.dispatch(dispatch.groups)
    }
}
