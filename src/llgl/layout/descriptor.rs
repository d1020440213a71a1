//! The descriptors of a pipeline layout.

use crate::descriptor::{SamplerDescriptor, UniformType};
use crate::llgl::object::bind;

/// LLGL's `ResourceType`.
const BUFFER: u32 = 1;
const TEXTURE: u32 = 2;
const SAMPLER: u32 = 3;

/// The type of resource that a binding accepts. It combines LLGL's resource type and bind flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BindingType {
    /// A uniform block, in a slot below 32.
    ConstantBuffer,
    /// A shader storage block, in a slot below 8.
    StorageBuffer,
    /// A sampled texture, in a slot below 32.
    Texture,
    /// Mip level 0 of a texture as a load/store image, in a slot below 8.
    StorageTexture,
    /// The sampler of the texture that has the same slot.
    Sampler,
    /// A `samplerBuffer`, in a slot below 8 that no texture and no storage buffer has.
    TexelBuffer,
    /// An `imageBuffer`, in a slot below 8 that no storage texture and no storage buffer has.
    StorageTexelBuffer,
}

impl BindingType {
    /// LLGL indexes arrays of 32 by slot, and OpenGL guarantees only 8 for storage.
    pub(super) fn slots(self) -> u32 {
        if self.is_storage() || self.is_texel() { 8 } else { 32 }
    }

    pub(in crate::llgl) fn is_storage(self) -> bool {
        matches!(self, Self::StorageBuffer | Self::StorageTexture | Self::StorageTexelBuffer)
    }

    pub(in crate::llgl) fn is_texel(self) -> bool {
        matches!(self, Self::TexelBuffer | Self::StorageTexelBuffer)
    }

    /// A bit for each kind of slot that this type occupies. LLGL binds an unused texel buffer as a storage buffer.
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

/// Assigns a slot to one of a shader's resources, overriding any `layout(binding)` in the shader.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BindingDescriptor {
    /// The name of the block or uniform, with the array index for an element of an array. A sampler's name is only
    /// a label.
    pub name: String,
    /// The type of resource to bind.
    pub binding_type: BindingType,
    /// The slot. Each binding type has its own range of slots.
    pub slot: u32,
}

impl BindingDescriptor {
    /// Describes a binding.
    pub fn new(name: impl Into<String>, binding_type: BindingType, slot: u32) -> Self {
        Self { name: name.into(), binding_type, slot }
    }
}

/// Declares a uniform outside any block. Data for a uniform that the program does not use is ignored.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UniformDescriptor {
    /// The name, without a final `[0]`.
    pub name: String,
    /// The type of one element.
    pub uniform_type: UniformType,
    /// The number of elements; 1 if it is not an array.
    pub array_size: usize,
}

impl UniformDescriptor {
    /// Describes a uniform.
    pub fn new(name: impl Into<String>, uniform_type: UniformType, array_size: usize) -> Self {
        Self { name: name.into(), uniform_type, array_size }
    }
}

/// An immutable sampler that is part of a layout, and needs no binding command.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StaticSamplerDescriptor {
    /// A label, by which a [`CombinedTextureSamplerDescriptor`] can name it.
    pub name: String,
    /// The slot of the texture that it samples.
    pub slot: u32,
    /// The filtering and addressing state.
    pub sampler: SamplerDescriptor,
}

/// A descriptor that contains a NaN is not equal to itself, but no layout can be created from it.
impl Eq for StaticSamplerDescriptor {}

impl StaticSamplerDescriptor {
    /// Describes a static sampler.
    pub fn new(name: impl Into<String>, slot: u32, sampler: SamplerDescriptor) -> Self {
        Self { name: name.into(), slot, sampler }
    }
}

/// Combines a texture binding and a sampler binding into one of a shader's GLSL samplers.
///
/// Either binding can then be used in several combinations, and its own slot is ignored.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CombinedTextureSamplerDescriptor {
    /// The name in the shader.
    pub name: String,
    /// The name of a [`BindingType::Texture`].
    pub texture_name: String,
    /// The name of a [`BindingType::Sampler`], or of a static sampler.
    pub sampler_name: String,
    /// The texture slot of the combination.
    pub slot: u32,
}

impl CombinedTextureSamplerDescriptor {
    /// Describes a combined texture and sampler.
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
    /// The bindings that a [`ResourceHeap`](crate::llgl::ResourceHeap) fills.
    pub heap_bindings: Vec<BindingDescriptor>,
    /// The bindings that [`set_resource`](crate::llgl::CommandBuffer::set_resource) fills, by index.
    pub bindings: Vec<BindingDescriptor>,
    /// The uniforms that [`set_uniforms`](crate::llgl::CommandBuffer::set_uniforms) sets, by index.
    pub uniforms: Vec<UniformDescriptor>,
    /// The samplers that are bound with the pipeline.
    pub static_samplers: Vec<StaticSamplerDescriptor>,
    /// Pairs of textures and samplers.
    pub combined_texture_samplers: Vec<CombinedTextureSamplerDescriptor>,
}
