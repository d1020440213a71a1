//! What a pipeline layout is made of.

use crate::descriptor::{SamplerDescriptor, UniformType};
use crate::llgl::object::bind;

/// LLGL's `ResourceType`.
const BUFFER: u32 = 1;
const TEXTURE: u32 = 2;
const SAMPLER: u32 = 3;

/// What a binding takes. It stands for LLGL's resource type together with its bind flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BindingType {
    /// A uniform block, in a slot below 32.
    ConstantBuffer,
    /// A shader storage block, in a slot below 8.
    StorageBuffer,
    /// A sampled texture, in a slot below 32.
    Texture,
    /// The top level of a texture as an image, in a slot below 8.
    StorageTexture,
    /// The sampler of the texture that has the same slot.
    Sampler,
    /// A `samplerBuffer`, in a slot below 8 that no texture and no storage buffer has.
    TexelBuffer,
    /// An `imageBuffer`, in a slot below 8 that no storage texture and no storage buffer has.
    StorageTexelBuffer,
}

impl BindingType {
    /// LLGL indexes arrays of 32 with slots, and OpenGL promises only 8 for storage.
    pub(super) fn slots(self) -> u32 {
        if self.is_storage() || self.is_texel() { 8 } else { 32 }
    }

    pub(in crate::llgl) fn is_storage(self) -> bool {
        matches!(self, Self::StorageBuffer | Self::StorageTexture | Self::StorageTexelBuffer)
    }

    pub(in crate::llgl) fn is_texel(self) -> bool {
        matches!(self, Self::TexelBuffer | Self::StorageTexelBuffer)
    }

    /// A bit for each kind of slot that it takes. LLGL binds a texel buffer that the shaders do not
    /// use as a storage buffer.
    pub(super) fn slot_kinds(self) -> u32 {
        match self {
            Self::TexelBuffer => Self::Texture.slot_kinds() | Self::StorageBuffer.slot_kinds(),
            Self::StorageTexelBuffer => {
                Self::StorageTexture.slot_kinds() | Self::StorageBuffer.slot_kinds()
            }
            _ => 1 << self as u32,
        }
    }

    pub(super) fn native(self) -> (u32, i64) {
        match self {
            Self::ConstantBuffer => (BUFFER, bind::CONSTANT_BUFFER),
            Self::StorageBuffer | Self::StorageTexelBuffer => (BUFFER, bind::STORAGE),
            Self::TexelBuffer => (BUFFER, bind::SAMPLED),
            Self::Texture => (TEXTURE, bind::SAMPLED),
            Self::StorageTexture => (TEXTURE, bind::STORAGE),
            Self::Sampler => (SAMPLER, 0),
        }
    }

    pub(in crate::llgl) fn from_native(resource_type: u32, flags: i64) -> Option<Self> {
        match (resource_type, flags & bind::STORAGE != 0) {
            (BUFFER, true) => Some(Self::StorageBuffer),
            (BUFFER, false) if flags & bind::SAMPLED != 0 => Some(Self::TexelBuffer),
            (BUFFER, false) => (flags & bind::CONSTANT_BUFFER != 0).then_some(Self::ConstantBuffer),
            (TEXTURE, true) => Some(Self::StorageTexture),
            (TEXTURE, false) => Some(Self::Texture),
            (SAMPLER, _) => Some(Self::Sampler),
            _ => None,
        }
    }
}

/// Gives a slot to one of a shader's resources. It overrides the shader's own `binding`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BindingDescriptor {
    /// The name of the block or uniform, with a subscript if it is an element of an array. A
    /// sampler's name is only a label.
    pub name: String,
    /// What it takes.
    pub binding_type: BindingType,
    /// Each type of binding has slots of its own.
    pub slot: u32,
}

impl BindingDescriptor {
    /// A binding.
    pub fn new(name: impl Into<String>, binding_type: BindingType, slot: u32) -> Self {
        Self { name: name.into(), binding_type, slot }
    }
}

/// Names a uniform outside any block. One that a program does not use takes its data and drops it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UniformDescriptor {
    /// The name, without a final `[0]`.
    pub name: String,
    /// The type of one element.
    pub uniform_type: UniformType,
    /// 1 if it is not an array.
    pub array_size: usize,
}

impl UniformDescriptor {
    /// A uniform.
    pub fn new(name: impl Into<String>, uniform_type: UniformType, array_size: usize) -> Self {
        Self { name: name.into(), uniform_type, array_size }
    }
}

/// A sampler that is part of a layout, and so is never set.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StaticSamplerDescriptor {
    /// A label, by which a [`CombinedTextureSamplerDescriptor`] can name it.
    pub name: String,
    /// The slot of the texture that it samples.
    pub slot: u32,
    /// How it samples.
    pub sampler: SamplerDescriptor,
}

/// One that holds a NaN is unequal to itself, and no layout can be made of it.
impl Eq for StaticSamplerDescriptor {}

impl StaticSamplerDescriptor {
    /// A static sampler.
    pub fn new(name: impl Into<String>, slot: u32, sampler: SamplerDescriptor) -> Self {
        Self { name: name.into(), slot, sampler }
    }
}

/// Feeds one of a shader's samplers from a texture binding and a sampler binding. Either can then
/// serve several, and its own slot is not used.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CombinedTextureSamplerDescriptor {
    /// The name in the shader.
    pub name: String,
    /// The name of a [`BindingType::Texture`].
    pub texture_name: String,
    /// The name of a [`BindingType::Sampler`], or of a static sampler.
    pub sampler_name: String,
    /// A texture slot.
    pub slot: u32,
}

impl CombinedTextureSamplerDescriptor {
    /// A combination.
    pub fn new(
        name: impl Into<String>,
        texture_name: impl Into<String>,
        sampler_name: impl Into<String>,
        slot: u32,
    ) -> Self {
        Self {
            name: name.into(),
            texture_name: texture_name.into(),
            sampler_name: sampler_name.into(),
            slot,
        }
    }
}

/// Describes a pipeline layout.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PipelineLayoutDescriptor {
    /// What a [`ResourceHeap`](crate::llgl::ResourceHeap) supplies.
    pub heap_bindings: Vec<BindingDescriptor>,
    /// What [`set_resource`](crate::llgl::CommandBuffer::set_resource) supplies, by position.
    pub bindings: Vec<BindingDescriptor>,
    /// What [`set_uniforms`](crate::llgl::CommandBuffer::set_uniforms) supplies, by position.
    pub uniforms: Vec<UniformDescriptor>,
    /// Samplers that binding a pipeline sets.
    pub static_samplers: Vec<StaticSamplerDescriptor>,
    /// Pairs of textures and samplers.
    pub combined_texture_samplers: Vec<CombinedTextureSamplerDescriptor>,
}
