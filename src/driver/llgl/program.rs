//! A vertex and fragment shader pair, and the pipeline layout derived from their reflection.

use std::cell::OnceCell;

use crate::driver::{ProgramError, ProgramSource};
use crate::error::{Error, ErrorKind, Result};
use crate::llgl::{
    BindingDescriptor, BindingType, GraphicsPipelineDescriptor, GraphicsState, PipelineLayout,
    PipelineLayoutDescriptor, PipelineState, ProgramReflection, RenderSystem, Shader,
    ShaderDescriptor, ShaderType, TextureReflection, UniformDescriptor,
};

pub(super) struct ShaderPair {
    vertex: Shader,
    fragment: Shader,
    /// A pipeline with no layout, which keeps the linked program and its uniforms' values.
    pub linked: PipelineState,
    /// Created with the first pipeline, because an interface that `graphics` rejects may have no valid layout.
    layout: OnceCell<PipelineLayout>,
}

/// The binding index of a texture. Its sampler has the next one, and the blocks follow all textures.
pub(super) fn texture_binding(index: usize) -> u32 {
    2 * index as u32
}

/// Attributes a shader compiler's error to `stage`.
pub(super) fn shader_error(stage: fn(String) -> ProgramError) -> impl Fn(Error) -> ProgramError {
    move |error| match error.kind() {
        ErrorKind::Shader => stage(error.to_string()),
        _ => ProgramError::Other(error),
    }
}

impl ShaderPair {
    pub fn new(system: &RenderSystem, source: ProgramSource<'_>) -> Result<Self, ProgramError> {
        let mut vertex = ShaderDescriptor::new(ShaderType::Vertex, source.vertex);
        vertex.input_attribs = source.attribute_names;
        let vertex = system.create_shader(&vertex).map_err(shader_error(ProgramError::Vertex))?;
        let fragment = ShaderDescriptor::new(ShaderType::Fragment, source.fragment);
        let fragment =
            system.create_shader(&fragment).map_err(shader_error(ProgramError::Fragment))?;
        let linked = system
            .create_graphics_pipeline_state(&GraphicsPipelineDescriptor::new(
                &vertex,
                Some(&fragment),
            ))
            .map_err(shader_error(ProgramError::Link))?;
        Ok(Self { vertex, fragment, linked, layout: OnceCell::new() })
    }

    pub fn reflection(&self) -> &ProgramReflection {
        self.linked.reflection()
    }

    pub fn pipeline(&self, system: &RenderSystem, state: &GraphicsState) -> Result<PipelineState> {
        if self.layout.get().is_none() {
            let layout = system.create_pipeline_layout(&layout_for(self.reflection()))?;
            self.layout.get_or_init(|| layout);
        }
        let mut descriptor = GraphicsPipelineDescriptor::new(&self.vertex, Some(&self.fragment));
        descriptor.pipeline_layout = self.layout.get();
        descriptor.state = *state;
        system.create_graphics_pipeline_state(&descriptor)
    }
}

/// Binds each sampler and block to the slot of its index in the reflection, and each image to its index among the
/// images. The bindings are ordered: textures, uniform blocks, storage blocks.
pub(super) fn layout_for(reflection: &ProgramReflection) -> PipelineLayoutDescriptor {
    let mut layout = PipelineLayoutDescriptor::default();
    let mut images = 0;
    for (slot, TextureReflection { name, storage, .. }) in (0..).zip(&reflection.textures) {
        if *storage {
            layout.bindings.push(BindingDescriptor::new(name, BindingType::StorageTexture, images));
            images += 1;
        } else {
            let binding = |binding_type| BindingDescriptor::new(name, binding_type, slot);
            layout.bindings.extend([BindingType::Texture, BindingType::Sampler].map(binding));
        }
    }
    for (slot, block) in (0..).zip(&reflection.blocks) {
        layout.bindings.push(BindingDescriptor::new(
            &block.name,
            BindingType::ConstantBuffer,
            slot,
        ));
    }
    for (slot, name) in (0..).zip(&reflection.storage_blocks) {
        layout.bindings.push(BindingDescriptor::new(name, BindingType::StorageBuffer, slot));
    }
    for uniform in &reflection.uniforms {
        let (name, count) = (&uniform.name, uniform.array_size);
        layout.uniforms.push(UniformDescriptor::new(name, uniform.uniform_type, count));
    }
    layout
}
