//! Pipeline layouts.

use std::rc::Rc;

use super::object::{Object, bind};
use super::shader::check_name;
use super::{RenderSystem, ffi};
use crate::descriptor::UniformType;
use crate::error::{Result, ensure};

/// LLGL's `ResourceType`.
const BUFFER: u32 = 1;
const TEXTURE: u32 = 2;
const SAMPLER: u32 = 3;
/// `BarrierFlags::Storage`.
const STORAGE_BARRIERS: i64 = 3;

/// The most elements that a layout may declare for one uniform.
const MAX_ARRAY_SIZE: usize = 1 << 16;

/// What a binding takes. It stands for LLGL's resource type together with its bind flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BindingType {
    /// A uniform block, in a slot below 32.
    ConstantBuffer,
    /// A shader storage block, in a slot below 8. Only compute shaders may use one.
    StorageBuffer,
    /// A sampled texture, in a slot below 32.
    Texture,
    /// The top level of a texture as an image, in a slot below 8. Only compute shaders may use one.
    StorageTexture,
    /// The sampler of the texture that has the same slot.
    Sampler,
}

impl BindingType {
    /// LLGL indexes arrays of 32 with slots, and OpenGL promises only 8 for storage.
    fn slots(self) -> u32 {
        if self.is_storage() { 8 } else { 32 }
    }

    pub(super) fn is_storage(self) -> bool {
        matches!(self, Self::StorageBuffer | Self::StorageTexture)
    }

    fn native(self) -> (u32, i64) {
        match self {
            Self::ConstantBuffer => (BUFFER, bind::CONSTANT_BUFFER),
            Self::StorageBuffer => (BUFFER, bind::STORAGE),
            Self::Texture => (TEXTURE, bind::SAMPLED),
            Self::StorageTexture => (TEXTURE, bind::STORAGE),
            Self::Sampler => (SAMPLER, 0),
        }
    }

    pub(super) fn from_native(resource_type: u32, flags: i64) -> Option<Self> {
        match (resource_type, flags & bind::STORAGE != 0) {
            (BUFFER, true) => Some(Self::StorageBuffer),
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

/// Describes a pipeline layout.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PipelineLayoutDescriptor {
    /// What a [`ResourceHeap`](super::ResourceHeap) supplies.
    pub heap_bindings: Vec<BindingDescriptor>,
    /// What [`set_resource`](super::CommandBuffer::set_resource) supplies, by position.
    pub bindings: Vec<BindingDescriptor>,
    /// What [`set_uniforms`](super::CommandBuffer::set_uniforms) supplies, by position.
    pub uniforms: Vec<UniformDescriptor>,
}

impl PipelineLayoutDescriptor {
    /// The heap's bindings, then the others.
    pub(super) fn all_bindings(&self) -> impl Iterator<Item = &BindingDescriptor> + Clone {
        self.heap_bindings.iter().chain(&self.bindings)
    }

    fn check(&self) -> Result<()> {
        for (index, binding) in self.all_bindings().enumerate() {
            let BindingDescriptor { ref name, binding_type, slot } = *binding;
            check_name(name)?;
            let slots = binding_type.slots();
            ensure!(slot < slots, OutOfRange, "slot {slot} of {name:?} is not below {slots}");
            let is_named =
                |binding: &BindingDescriptor| binding.binding_type != BindingType::Sampler;
            for earlier in self.all_bindings().take(index) {
                ensure!(
                    (earlier.binding_type, earlier.slot) != (binding_type, slot),
                    InvalidArgument,
                    "{:?} and {name:?} both take {binding_type:?} slot {slot}",
                    earlier.name
                );
                ensure!(
                    !(earlier.name == *name && is_named(earlier) && is_named(binding)),
                    InvalidArgument,
                    "{name:?} is bound twice"
                );
            }
        }
        for UniformDescriptor { name, array_size, .. } in &self.uniforms {
            ensure!(
                !name.is_empty() && !name.contains('\0'),
                InvalidArgument,
                "the name {name:?} is empty or holds a NUL"
            );
            ensure!(
                (1..=MAX_ARRAY_SIZE).contains(array_size),
                OutOfRange,
                "{name:?} has {array_size} elements; the limit is 1 to {MAX_ARRAY_SIZE}"
            );
        }
        Ok(())
    }
}

handle! {
    /// The resources and uniforms that a pipeline takes.
    PipelineLayout(PipelineLayoutData)
}

pub(super) struct PipelineLayoutData {
    pub object: Object<ffi::PipelineLayout>,
    descriptor: PipelineLayoutDescriptor,
}

impl RenderSystem {
    /// Makes a pipeline layout.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a slot or an array size is.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a name is unusable, or a name or
    ///   slot is bound twice.
    pub fn create_pipeline_layout(
        &self,
        descriptor: &PipelineLayoutDescriptor,
    ) -> Result<PipelineLayout> {
        let context = &self.0;
        context.ready()?;
        descriptor.check()?;
        let convert = |binding: &BindingDescriptor| {
            let (resource_type, bind_flags) = binding.binding_type.native();
            ffi::Binding {
                name: binding.name.clone(),
                resource_type,
                bind_flags,
                slot: binding.slot,
            }
        };
        let heap: Vec<_> = descriptor.heap_bindings.iter().map(convert).collect();
        let bindings: Vec<_> = descriptor.bindings.iter().map(convert).collect();
        // The OpenGL module takes an array's size from the program, and is told one element's.
        let uniform = |uniform: &UniformDescriptor| ffi::Uniform {
            name: uniform.name.clone(),
            kind: uniform.uniform_type as u32,
            array_size: 0,
        };
        let uniforms: Vec<_> = descriptor.uniforms.iter().map(uniform).collect();
        let stores = descriptor.all_bindings().any(|binding| binding.binding_type.is_storage());
        let barriers = if stores { STORAGE_BARRIERS } else { 0 };
        // SAFETY: the slots are in range, the shim has LLGL copy the names, and the layout is new.
        let object = unsafe {
            let created =
                ffi::create_pipeline_layout(context.raw(), &heap, &bindings, &uniforms, barriers);
            Object::adopt(context, created, ffi::release_pipeline_layout, "creating a layout")
        }?;
        Ok(PipelineLayout(Rc::new(PipelineLayoutData { object, descriptor: descriptor.clone() })))
    }
}

impl PipelineLayout {
    /// What the layout was made with.
    pub fn descriptor(&self) -> &PipelineLayoutDescriptor {
        &self.0.descriptor
    }
}
