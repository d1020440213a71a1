//! Matches a pipeline layout against a linked program, and derives what each bound resource must satisfy.

use glow::NativeUniformLocation;

use super::layout::Slot;
use super::program::LinkedShaders;
use super::{
    BindingDescriptor, BindingType, PipelineLayout, RenderingLimits, Resource, ResourceHeap,
    UniformDescriptor,
};
use crate::descriptor::{
    BufferUsage, ProgramReflection, TextureReflection, TextureType, UniformType,
};
use crate::error::{Result, bail, ensure};

/// A layout, matched with a program.
pub(super) struct Interface {
    pub layout: PipelineLayout,
    /// For each of the layout's `heap_bindings`, `bindings` and `uniforms`.
    pub heap_needs: Vec<Requirement>,
    pub needs: Vec<Requirement>,
    pub uniforms: Vec<UniformRoute>,
    /// Bit n is set if the program uses `bindings[n]`. Slots allow no more than 112.
    pub required: u128,
    pub requires_heap: bool,
}

/// A program's requirement for the resource in one binding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Requirement {
    Unused,
    Any,
    Bytes(usize),
    Storage { max_bytes: u64 },
    Texture { texture_type: TextureType, integer: bool, comparison: bool },
    Texels { integer: bool },
}

/// How one of a layout's uniforms is uploaded to the program.
pub(super) struct UniformRoute {
    pub uniform_type: UniformType,
    /// The declared size in 32-bit words, and how many of those the program uses.
    pub words: usize,
    pub active_words: usize,
    /// Set for a member of an array of structs, whose name LLGL truncates at the array index.
    pub direct: Option<NativeUniformLocation>,
}

impl Requirement {
    /// `size_bytes` is how much of a buffer is bound.
    #[inline]
    pub fn check(self, name: &str, resource: &Resource, size_bytes: usize) -> Result<()> {
        match (self, resource) {
            (Self::Bytes(needed), _) => {
                ensure!(
                    size_bytes >= needed,
                    OutOfRange,
                    "block {name:?} takes {needed} bytes, but {size_bytes} are bound"
                );
            }
            (Self::Storage { max_bytes }, _) => {
                ensure!(
                    size_bytes as u64 <= max_bytes,
                    OutOfRange,
                    "{size_bytes} bytes are bound to block {name:?}; the device's limit is {max_bytes}"
                );
            }
            (Self::Texture { texture_type, integer, comparison }, Resource::Texture(texture)) => {
                let (given, format) =
                    (texture.descriptor().texture_type, texture.descriptor().format);
                ensure!(
                    given == texture_type
                        && format.is_integer() == integer
                        && (format.is_depth() || !comparison),
                    InvalidArgument,
                    "{name:?} reads a {texture_type:?} of {}, not a {given:?} of {format:?}",
                    if comparison {
                        "depth"
                    } else if integer {
                        "integers"
                    } else {
                        "floats"
                    }
                );
            }
            (_, Resource::TextureView(view)) => {
                self.check(name, &view.placeholder().into(), size_bytes)?
            }
            (Self::Texels { integer }, Resource::Buffer(buffer)) => {
                let usage = &buffer.descriptor().usage;
                ensure!(
                    matches!(usage, BufferUsage::Texel(format) if format.is_integer() == integer),
                    InvalidArgument,
                    "{name:?} reads {}, not {usage:?}",
                    if integer { "integers" } else { "floats" }
                );
            }
            _ => {}
        }
        Ok(())
    }
}

impl Interface {
    /// Validates one descriptor set of a heap against the program's requirements.
    pub fn check_heap(&self, heap: &ResourceHeap, set: u32, immediate: bool) -> Result<()> {
        ensure!(
            heap.0.layout == self.layout,
            InvalidArgument,
            "the heap was created for another layout"
        );
        let count = heap.num_descriptor_sets();
        ensure!(set < count, OutOfRange, "set {set} is out of range for a heap of {count} sets");
        let bindings = &self.layout.descriptor().heap_bindings;
        for ((need, entry), binding) in self.heap_needs.iter().zip(&*heap.set(set)).zip(bindings) {
            need.check(&binding.name, &entry.resource, entry.bytes.len())?;
            ensure!(
                immediate || entry.view.is_none(),
                Unsupported,
                "only an immediate command buffer can bind the texture view for {:?}",
                binding.name
            );
        }
        Ok(())
    }
}

impl LinkedShaders {
    /// Assigns `layout` to this program. LLGL caches a program's slot assignments by address, so a second layout
    /// could be left with the first one's slots.
    pub fn adopt(&self, layout: &PipelineLayout) -> Result<()> {
        if let Some(interface) = self.interface.get() {
            ensure!(
                interface.layout == *layout,
                InvalidArgument,
                "these shaders are in use with another layout; compile them again for this one"
            );
            return Ok(());
        }
        let (descriptor, slots) = (layout.descriptor(), &layout.0.slots[..]);
        self.check_coverage(slots)?;
        let uniforms = descriptor.uniforms.iter().map(|uniform| self.route(uniform));
        let uniforms = uniforms.collect::<Result<_>>()?;
        let limits = &self.context().ready()?.caps.limits;
        let mut heap_needs = vec![Requirement::Unused; descriptor.all_bindings().count()];
        for Slot { source, binding } in slots {
            let (Some(source), need) = (*source, self.need(slots, binding, limits)) else {
                continue;
            };
            let held = &mut heap_needs[source];
            ensure!(
                [*held, Requirement::Unused].contains(&need) || *held == Requirement::Unused,
                InvalidArgument,
                "{:?} shares its texture with a sampler of another type",
                binding.name
            );
            if need != Requirement::Unused {
                *held = need;
            }
        }
        let needs = heap_needs.split_off(descriptor.heap_bindings.len());
        let required = needs
            .iter()
            .rfold(0, |bits, &need| bits << 1 | u128::from(need != Requirement::Unused));
        let requires_heap = heap_needs.iter().any(|&need| need != Requirement::Unused);

        self.assign_slots(slots);
        let layout = layout.clone();
        self.interface.get_or_init(|| Interface {
            layout,
            heap_needs,
            needs,
            uniforms,
            required,
            requires_heap,
        });
        Ok(())
    }

    /// Checks that the layout has a binding for everything that the program would read or write.
    fn check_coverage(&self, slots: &[Slot]) -> Result<()> {
        let ProgramReflection { blocks, textures, storage_blocks, .. } = &self.reflection;
        ensure!(!self.has_counters, Unsupported, "atomic counters are not supported");
        let bindings = || slots.iter().map(|slot| &slot.binding);
        let slot_of = |name: &str, binding_type: BindingType| match bindings()
            .find(|b| b.name == name && b.binding_type == binding_type)
        {
            Some(binding) => Ok(binding.slot),
            None => bail!(InvalidArgument, "the layout has no {binding_type:?} named {name:?}"),
        };
        for block in blocks {
            slot_of(&block.name, BindingType::ConstantBuffer)?;
        }
        for name in storage_blocks {
            slot_of(name, BindingType::StorageBuffer)?;
        }
        for texture @ TextureReflection { name, .. } in textures {
            ensure!(
                texture.texture_type.is_some() || texture.buffer,
                Unsupported,
                "the type of {name:?} is not supported"
            );
            let slot = slot_of(name, binding_type_of(texture))?;
            let is_sampler =
                |b: &BindingDescriptor| (b.binding_type, b.slot) == (BindingType::Sampler, slot);
            ensure!(
                !is_filtered(texture) || bindings().any(is_sampler),
                InvalidArgument,
                "the layout has no Sampler in slot {slot}, for {name:?}"
            );
        }
        Ok(())
    }

    fn texture(&self, binding: &BindingDescriptor) -> Option<&TextureReflection> {
        let mut textures = self.reflection.textures.iter();
        textures.find(|t| t.name == binding.name && binding_type_of(t) == binding.binding_type)
    }

    /// The index of the uniform or storage block that `binding` names.
    fn block(&self, binding: &BindingDescriptor) -> Option<usize> {
        let ProgramReflection { blocks, storage_blocks, .. } = &self.reflection;
        match binding.binding_type {
            BindingType::ConstantBuffer => {
                blocks.iter().position(|block| block.name == binding.name)
            }
            BindingType::StorageBuffer => {
                storage_blocks.iter().position(|name| *name == binding.name)
            }
            _ => None,
        }
    }

    fn need(
        &self,
        slots: &[Slot],
        binding: &BindingDescriptor,
        limits: &RenderingLimits,
    ) -> Requirement {
        let need = match binding.binding_type {
            BindingType::ConstantBuffer => self
                .block(binding)
                .map(|index| Requirement::Bytes(self.reflection.blocks[index].size_bytes)),
            BindingType::StorageBuffer => self
                .block(binding)
                .map(|_| Requirement::Storage { max_bytes: limits.max_storage_buffer_size }),
            BindingType::Texture | BindingType::StorageTexture => {
                self.texture(binding).and_then(|t| {
                    let TextureReflection { texture_type, integer, comparison, .. } = *t;
                    Some(Requirement::Texture { texture_type: texture_type?, integer, comparison })
                })
            }
            BindingType::TexelBuffer | BindingType::StorageTexelBuffer => {
                self.texture(binding).map(|texels| Requirement::Texels { integer: texels.integer })
            }
            BindingType::Sampler => {
                let beside = slots.iter().filter(|other| other.binding.slot == binding.slot);
                let mut textures = beside.filter_map(|other| self.texture(&other.binding));
                textures.any(is_filtered).then_some(Requirement::Any)
            }
        };
        need.unwrap_or(Requirement::Unused)
    }

    fn assign_slots(&self, slots: &[Slot]) {
        let (Some(gl), Some(program)) = (self.context().gl(), self.name) else { return };
        for Slot { binding: binding @ BindingDescriptor { name, slot, .. }, .. } in slots {
            match self.block(binding) {
                Some(index) if binding.binding_type.is_storage() => {
                    gl.assign_storage_slot(program, index, *slot);
                }
                Some(index) => gl.assign_block_slot(program, index, *slot),
                None if self.texture(binding).is_some() => {
                    gl.assign_texture_slot(program, name, *slot)
                }
                None => {}
            }
        }
    }

    fn route(&self, declared: &UniformDescriptor) -> Result<UniformRoute> {
        let UniformDescriptor { ref name, uniform_type, array_size } = *declared;
        let element = uniform_type.size_bytes() / 4;
        let mut route = UniformRoute {
            uniform_type,
            words: element * array_size,
            active_words: 0,
            direct: None,
        };
        let (Some(gl), Some(program)) = (self.context().gl(), self.name) else {
            return Ok(route);
        };
        // LLGL would write the data of an unused uniform to the next one.
        let Some(location) = gl.location(program, name) else { return Ok(route) };
        let Some(active) = self.reflection.uniforms.iter().find(|active| active.name == *name)
        else {
            bail!(
                InvalidArgument,
                "{name:?} is a texture or one element of an array, not a uniform"
            );
        };
        ensure!(
            active.uniform_type == uniform_type && active.array_size <= array_size,
            InvalidArgument,
            "the layout declares {name:?} as {array_size} of {}, but the shaders use {} of {}",
            uniform_type.glsl_name(),
            active.array_size,
            active.uniform_type.glsl_name()
        );
        route.active_words = element * active.array_size;
        route.direct = name.contains('[').then_some(location);
        Ok(route)
    }
}

fn binding_type_of(texture: &TextureReflection) -> BindingType {
    match (texture.buffer, texture.storage) {
        (false, false) => BindingType::Texture,
        (false, true) => BindingType::StorageTexture,
        (true, false) => BindingType::TexelBuffer,
        (true, true) => BindingType::StorageTexelBuffer,
    }
}

/// Whether the texture needs a sampler. Without its own, it would use whichever was bound last.
fn is_filtered(texture: &TextureReflection) -> bool {
    !texture.storage && texture.texture_type.is_some_and(|shape| !shape.is_multisampled())
}
