//! The OpenGL program that LLGL shares among all pipelines with the same shaders, and how a layout
//! reaches it.

use std::cell::OnceCell;
use std::ptr::null_mut;
use std::rc::{Rc, Weak};

use glow::{NativeProgram, NativeUniformLocation};

use super::context::Disturbed;
use super::fixed_state::native_state;
use super::object::Object;
use super::{
    BindingDescriptor, BindingType, PipelineLayout, PipelineLayoutDescriptor, RenderSystem,
    Resource, Shader, ShaderType, UniformDescriptor, ffi,
};
use crate::descriptor::{
    GraphicsState, ProgramReflection, TextureReflection, TextureType, UniformType,
};
use crate::error::{Result, bail, ensure};

pub(super) struct LinkedShaders {
    /// A pipeline with no layout, which keeps LLGL's program for exactly as long as this record.
    probe: Object<ffi::PipelineState>,
    /// Made while this is being dropped, to be released after `probe`.
    last_pipeline: Option<Object<ffi::PipelineState>>,
    /// LLGL finds a pooled program by its shaders' names, so those must not be given out again.
    first: Shader,
    fragment: Option<Shader>,
    /// `None` with the Null module.
    name: Option<NativeProgram>,
    pub report: String,
    pub reflection: ProgramReflection,
    /// Bit n is set if the vertex shader reads location n, and in `integers` if as integers.
    pub locations: u32,
    pub integers: u32,
    /// Atomic counters are memory that the binding cannot supply.
    has_counters: bool,
    /// The one layout that pipelines of this program may have.
    pub interface: OnceCell<Interface>,
}

/// A layout, matched with a program.
pub(super) struct Interface {
    pub layout: PipelineLayout,
    /// For each of the layout's `heap_bindings`, `bindings` and `uniforms`.
    pub heap_needs: Vec<Need>,
    pub needs: Vec<Need>,
    pub uniforms: Vec<UniformRoute>,
    /// Bit n is set if the program uses `bindings[n]`. Slots allow no more than 112.
    pub required: u128,
    pub requires_heap: bool,
}

/// What a program asks of the resource in one binding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Unused,
    Any,
    Bytes(usize),
    Texture { texture_type: TextureType, integer: bool, comparison: bool },
}

/// How the data of one of a layout's uniforms gets into the program.
pub(super) struct UniformRoute {
    pub uniform_type: UniformType,
    /// What the layout declares, and how much of that the program uses.
    pub words: usize,
    pub active_words: usize,
    /// Set for a member of an array of structs, whose name LLGL cuts at the subscript.
    pub direct: Option<NativeUniformLocation>,
}

impl Need {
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
            _ => {}
        }
        Ok(())
    }
}

impl RenderSystem {
    /// The program of a vertex shader with an optional fragment shader, or of a compute shader.
    pub(super) fn program(
        &self,
        first: &Shader,
        fragment: Option<&Shader>,
    ) -> Result<Rc<LinkedShaders>> {
        first.0.programs.borrow_mut().retain(|program| program.strong_count() > 0);
        let same = |program: &Rc<LinkedShaders>| program.fragment.as_ref() == fragment;
        if let Some(program) = first.0.programs.borrow().iter().filter_map(Weak::upgrade).find(same)
        {
            return Ok(program);
        }

        let state = native_state(&GraphicsState::default())?;
        // SAFETY: the caller has checked the stages, and there is no layout or pass to outlive.
        let probe = unsafe { self.link(first, fragment, null_mut(), null_mut(), &state) }?;
        // SAFETY: the pipeline is alive.
        let ffi::Report { text, has_errors } = unsafe { ffi::pipeline_report(probe.raw()) };
        let report = text.trim_end().to_owned();
        ensure!(!has_errors, Shader, "{report}");

        let (mut name, mut reflection, mut has_counters) =
            (None, ProgramReflection::default(), false);
        if let Some(gl) = self.0.gl() {
            self.0.disturb(Disturbed::PIPELINE);
            // SAFETY: the pipeline is alive and has linked.
            self.0.run_now(|commands| unsafe { ffi::set_pipeline_state(commands, probe.raw()) });
            let Some(program) = gl.current_program() else {
                bail!(Driver, "LLGL bound no program for a pipeline that had linked");
            };
            (name, reflection) = (Some(program), gl.reflect(program));
            has_counters = reflection.uniforms.iter().any(|uniform| {
                uniform.uniform_type == UniformType::Undefined
                    && gl.location(program, &uniform.name).is_none()
            });
        }
        let mask = |integers_only: bool| {
            let inputs =
                reflection.attributes.iter().filter(|input| input.integer || !integers_only);
            inputs.fold(0, |mask, input| mask | 1u32.checked_shl(input.location).unwrap_or(0))
        };
        let program = Rc::new(LinkedShaders {
            probe,
            last_pipeline: None,
            first: first.clone(),
            fragment: fragment.cloned(),
            name,
            report,
            locations: mask(false),
            integers: mask(true),
            reflection,
            has_counters,
            interface: OnceCell::new(),
        });
        first.0.programs.borrow_mut().push(Rc::downgrade(&program));
        Ok(program)
    }

    /// Makes a native pipeline. A compute pipeline ignores `pass` and `state`.
    ///
    /// # Safety
    ///
    /// The shaders must be of the stages that [`Self::program`] names. They, and `layout` and
    /// `pass` unless null, must outlive the result.
    pub(super) unsafe fn link(
        &self,
        first: &Shader,
        fragment: Option<&Shader>,
        layout: *mut ffi::PipelineLayout,
        pass: *mut ffi::RenderPass,
        state: &ffi::GraphicsState,
    ) -> Result<Object<ffi::PipelineState>> {
        let (system, fragment) = (self.0.raw(), fragment.map_or(null_mut(), Shader::raw));
        // SAFETY: the caller vouches for the arguments, and the pipeline is new.
        unsafe {
            let created = if first.shader_type() == ShaderType::Compute {
                ffi::create_compute_pipeline(system, layout, first.raw())
            } else {
                ffi::create_graphics_pipeline(system, layout, pass, first.raw(), fragment, state)
            };
            Object::adopt(&self.0, created, ffi::release_pipeline, "creating a pipeline")
        }
    }
}

/// A pipeline that has linked holds its program twice, so LLGL's pool, which waits to see one
/// holder left, never frees it. A pipeline that has not linked holds it once. So the program is made
/// to fail, and the last pipeline to be released is one that has seen that.
impl Drop for LinkedShaders {
    fn drop(&mut self) {
        let system = RenderSystem(self.probe.context.clone());
        let (Some(gl), Some(program)) = (system.0.gl(), self.name) else { return };
        let Ok(state) = native_state(&GraphicsState::default()) else { return };
        gl.spoil(program);
        let (first, fragment) = (&self.first, self.fragment.as_ref());
        // SAFETY: these shaders have been linked before, and are dropped after the pipeline.
        match unsafe { system.link(first, fragment, null_mut(), null_mut(), &state) } {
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

    /// Makes `layout` this program's. LLGL remembers by address which slots it has given to a
    /// program, so a second layout could be left with those of the first.
    pub fn adopt(&self, layout: &PipelineLayout) -> Result<()> {
        if let Some(interface) = self.interface.get() {
            ensure!(
                interface.layout == *layout,
                InvalidArgument,
                "these shaders are in use with another layout; compile them again for this one"
            );
            return Ok(());
        }
        let descriptor = layout.descriptor();
        self.check_coverage(descriptor)?;
        let uniforms = descriptor.uniforms.iter().map(|uniform| self.route(uniform));
        let uniforms = uniforms.collect::<Result<_>>()?;
        let need = |binding: &BindingDescriptor| self.need(descriptor, binding);
        let heap_needs: Vec<_> = descriptor.heap_bindings.iter().map(need).collect();
        let needs: Vec<_> = descriptor.bindings.iter().map(need).collect();
        let required =
            needs.iter().rfold(0, |bits, &need| bits << 1 | u128::from(need != Need::Unused));
        let requires_heap = heap_needs.iter().any(|&need| need != Need::Unused);

        self.assign_slots(descriptor);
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
    fn check_coverage(&self, layout: &PipelineLayoutDescriptor) -> Result<()> {
        let ProgramReflection { blocks, textures, storage_blocks, .. } = &self.reflection;
        ensure!(!self.has_counters, Unsupported, "atomic counters are not bound");
        let slot_of = |name: &str, binding_type: BindingType| {
            ensure!(
                !binding_type.is_storage() || self.first.shader_type() == ShaderType::Compute,
                Unsupported,
                "{name:?} is a {binding_type:?}, which only a compute shader may use"
            );
            match layout.all_bindings().find(|b| b.name == name && b.binding_type == binding_type) {
                Some(binding) => Ok(binding.slot),
                None => bail!(InvalidArgument, "the layout has no {binding_type:?} named {name:?}"),
            }
        };
        for block in blocks {
            slot_of(&block.name, BindingType::ConstantBuffer)?;
        }
        for name in storage_blocks {
            slot_of(name, BindingType::StorageBuffer)?;
        }
        for texture @ TextureReflection { name, .. } in textures {
            ensure!(
                texture.texture_type.is_some(),
                Unsupported,
                "the type of {name:?} is not bound"
            );
            let slot = slot_of(name, binding_type_of(texture))?;
            let is_sampler =
                |b: &BindingDescriptor| (b.binding_type, b.slot) == (BindingType::Sampler, slot);
            ensure!(
                !is_filtered(texture) || layout.all_bindings().any(is_sampler),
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

    fn need(&self, layout: &PipelineLayoutDescriptor, binding: &BindingDescriptor) -> Need {
        let need = match binding.binding_type {
            BindingType::ConstantBuffer => self
                .block(binding)
                .map(|index| Need::Bytes(self.reflection.blocks[index].size_bytes)),
            BindingType::StorageBuffer => self.block(binding).map(|_| Need::Any),
            BindingType::Texture | BindingType::StorageTexture => {
                self.texture(binding).and_then(|t| {
                    let TextureReflection { texture_type, integer, comparison, .. } = *t;
                    Some(Need::Texture { texture_type: texture_type?, integer, comparison })
                })
            }
            BindingType::Sampler => {
                let beside = layout.all_bindings().filter(|other| other.slot == binding.slot);
                beside.filter_map(|other| self.texture(other)).any(is_filtered).then_some(Need::Any)
            }
        };
        need.unwrap_or(Need::Unused)
    }

    /// LLGL does this too, but its pool takes two layouts for equal if only their names and slots
    /// are, and then assigns a block as a texture.
    fn assign_slots(&self, layout: &PipelineLayoutDescriptor) {
        let (Some(gl), Some(program)) = (self.probe.context.gl(), self.name) else { return };
        for binding @ BindingDescriptor { name, slot, .. } in layout.all_bindings() {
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
        let (Some(gl), Some(program)) = (self.probe.context.gl(), self.name) else {
            return Ok(route);
        };
        // LLGL would put the data of an unused uniform into the next one.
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
    if texture.storage { BindingType::StorageTexture } else { BindingType::Texture }
}

/// Whether a sampler applies. Without one of its own, a texture would get whichever was there.
fn is_filtered(texture: &TextureReflection) -> bool {
    !texture.storage && texture.texture_type != Some(TextureType::Texture2DMS)
}
