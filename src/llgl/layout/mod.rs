//! Pipeline layouts.

mod descriptor;

use std::rc::Rc;

pub use self::descriptor::*;
use super::object::Object;
use super::sampler::native_sampler;
use super::shader::check_name;
use super::{RenderSystem, ffi};
use crate::error::{Result, ensure};

/// `BarrierFlags::Storage`.
const STORAGE_BARRIERS: i64 = 3;
/// The most elements that a layout may declare for one uniform.
const MAX_ARRAY_SIZE: usize = 1 << 16;
/// The total number of slots of all binding types.
const MAX_BINDINGS: usize = 112;

/// One slot as the shaders see it, and the binding that fills it.
pub(super) struct Slot {
    /// The position among the heap's bindings and then the others; `None` for a static sampler.
    pub source: Option<usize>,
    pub binding: BindingDescriptor,
}

impl PipelineLayoutDescriptor {
    /// The heap's bindings, then the others.
    pub(super) fn all_bindings(&self) -> impl Iterator<Item = &BindingDescriptor> + Clone {
        self.heap_bindings.iter().chain(&self.bindings)
    }

    /// Each binding has its own slot, or else those of the combinations that name it.
    fn slots(&self) -> Result<Vec<Slot>> {
        let combined = &self.combined_texture_samplers;
        let count = (self.all_bindings().count() + self.static_samplers.len()).max(combined.len());
        ensure!(
            count <= MAX_BINDINGS,
            OutOfRange,
            "{count} bindings exceed the limit of {MAX_BINDINGS}"
        );
        let fixed = self.static_samplers.iter();
        let fixed =
            fixed.map(|s| (None, BindingDescriptor::new(&s.name, BindingType::Sampler, s.slot)));
        let mut slots: Vec<Slot> = Vec::new();
        for (source, binding) in (0..).map(Some).zip(self.all_bindings().cloned()).chain(fixed) {
            check_name(&binding.name)?;
            let before = slots.len();
            for pair in combined {
                let named = match binding.binding_type {
                    BindingType::Texture => &pair.texture_name,
                    BindingType::Sampler => &pair.sampler_name,
                    _ => continue,
                };
                if *named == binding.name {
                    let binding =
                        BindingDescriptor::new(&pair.name, binding.binding_type, pair.slot);
                    slots.push(Slot { source, binding });
                }
            }
            ensure!(
                slots.len() <= before + 1 || source.is_none_or(|at| at >= self.heap_bindings.len()),
                Unsupported,
                "{:?} is in a heap, where LLGL binds it for only the first of its combinations",
                binding.name
            );
            if slots.len() == before {
                slots.push(Slot { source, binding });
            }
        }
        for CombinedTextureSamplerDescriptor { name, texture_name, sampler_name, .. } in combined {
            let has = |name: &str, kind| {
                self.all_bindings().any(|b| b.name == name && b.binding_type == kind)
            };
            let is_static =
                self.static_samplers.iter().any(|sampler| sampler.name == *sampler_name);
            ensure!(
                has(texture_name, BindingType::Texture)
                    && (is_static || has(sampler_name, BindingType::Sampler)),
                InvalidArgument,
                "{name:?} needs a Texture named {texture_name:?} and a Sampler named {sampler_name:?}"
            );
        }
        Ok(slots)
    }

    fn check(&self, slots: &[Slot]) -> Result<()> {
        for (index, Slot { binding, .. }) in slots.iter().enumerate() {
            let BindingDescriptor { ref name, binding_type, slot } = *binding;
            check_name(name)?;
            let limit = binding_type.slots();
            ensure!(slot < limit, OutOfRange, "slot {slot} of {name:?} is not below {limit}");
            ensure!(
                !(binding_type.is_texel() && name.contains('[')),
                Unsupported,
                "{name:?}: LLGL mistakes the elements of an array of texel buffers for storage blocks"
            );
            let is_named =
                |binding: &BindingDescriptor| binding.binding_type != BindingType::Sampler;
            for Slot { binding: earlier, .. } in &slots[..index] {
                ensure!(
                    earlier.slot != slot
                        || earlier.binding_type.slot_kinds() & binding_type.slot_kinds() == 0,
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
        // LLGL sorts a heap's buffers by slot, but not its list of which ones are texel buffers.
        let buffers = self.heap_bindings.iter().filter(|binding| {
            binding.binding_type.is_texel() || binding.binding_type == BindingType::StorageBuffer
        });
        ensure!(
            buffers.clone().is_sorted_by_key(|binding| binding.slot)
                || !buffers.clone().any(|binding| binding.binding_type.is_texel()),
            Unsupported,
            "LLGL needs a heap's texel and storage buffers in the order of their slots"
        );
        for UniformDescriptor { name, array_size, .. } in &self.uniforms {
            ensure!(
                !name.is_empty() && !name.contains('\0'),
                InvalidArgument,
                "the name {name:?} is empty or contains a NUL"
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

/// The name passed to LLGL. Its pool treats layouts as equal if their names and slots are, and would then bind a
/// buffer through a table that it has not built. Since this crate assigns the slots, LLGL needs the real name only
/// to find a texel buffer.
fn native_name(name: &str, binding_type: BindingType) -> String {
    if binding_type.is_texel() { name.to_owned() } else { format!("{name}:{binding_type:?}") }
}

handle! {
    /// The resource bindings and uniforms of a pipeline.
    PipelineLayout(PipelineLayoutData)
}

pub(super) struct PipelineLayoutData {
    pub object: Object<ffi::PipelineLayout>,
    descriptor: PipelineLayoutDescriptor,
    pub slots: Vec<Slot>,
}

impl RenderSystem {
    /// Creates a pipeline layout.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a slot, an array size or the number of bindings is outside
    ///   its limit.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a name is invalid or unknown, or a name or slot
    ///   is bound twice.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for an array of texel buffers, a heap with a texel buffer
    ///   whose storage and texel buffers are not in slot order, or a heap binding that is in several combinations.
    /// - The errors of [`create_sampler`](Self::create_sampler), for a static sampler.
    pub fn create_pipeline_layout(
        &self,
        descriptor: &PipelineLayoutDescriptor,
    ) -> Result<PipelineLayout> {
        let context = &self.0;
        let max_anisotropy = context.ready()?.caps.limits.max_anisotropy;
        let slots = descriptor.slots()?;
        descriptor.check(&slots)?;
        let binding = |&BindingDescriptor { ref name, binding_type, slot }: &BindingDescriptor| {
            let (resource_type, bind_flags) = binding_type.native();
            ffi::Binding { name: native_name(name, binding_type), resource_type, bind_flags, slot }
        };
        // The OpenGL module takes an array's size from the program, and is told one element's.
        let uniform = |uniform: &UniformDescriptor| ffi::Uniform {
            name: uniform.name.clone(),
            kind: uniform.uniform_type as u32,
            array_size: 0,
        };
        let fixed = |StaticSamplerDescriptor { name, slot, sampler }: &StaticSamplerDescriptor| {
            let (name, sampler) =
                (native_name(name, BindingType::Sampler), native_sampler(sampler, max_anisotropy)?);
            Ok(ffi::StaticSampler { name, slot: *slot, sampler })
        };
        let combined = |pair: &CombinedTextureSamplerDescriptor| ffi::Combined {
            name: native_name(&pair.name, BindingType::Texture),
            texture: native_name(&pair.texture_name, BindingType::Texture),
            sampler: native_name(&pair.sampler_name, BindingType::Sampler),
            slot: pair.slot,
        };
        let stores = descriptor.all_bindings().any(|binding| binding.binding_type.is_storage());
        let native = ffi::Layout {
            heap_bindings: descriptor.heap_bindings.iter().map(binding).collect(),
            bindings: descriptor.bindings.iter().map(binding).collect(),
            uniforms: descriptor.uniforms.iter().map(uniform).collect(),
            static_samplers: descriptor.static_samplers.iter().map(fixed).collect::<Result<_>>()?,
            combined: descriptor.combined_texture_samplers.iter().map(combined).collect(),
            barrier_flags: if stores { STORAGE_BARRIERS } else { 0 },
        };
        // SAFETY: the slots are in range, the shim has LLGL copy the names, and the layout is new.
        let object = unsafe {
            let created = ffi::create_pipeline_layout(context.raw(), &native);
            Object::adopt(context, created, ffi::release_pipeline_layout, "creating a layout")
        }?;
        let descriptor = descriptor.clone();
        Ok(PipelineLayout(Rc::new(PipelineLayoutData { object, descriptor, slots })))
    }
}

impl PipelineLayout {
    /// The descriptor that the layout was created with.
    pub fn descriptor(&self) -> &PipelineLayoutDescriptor {
        &self.0.descriptor
    }
}
