//! `ComputeEffect`: custom compute shaders.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::rc::Rc;

use glam::UVec3;

use super::linked::Linked;
use super::{Shared, UniformValue, remember};
use crate::descriptor::TextureReflection;
use crate::effects::glsl::{Glsl, Guarded, MAX_PRIVATE_BYTES, explain, rewriting_failed};
use crate::error::{Result, bail, ensure};
use crate::graphics::{
    BufferBinding, Capability, ComputeInputs, GraphicsDevice, Renderer, SamplerState, Texture,
};

/// A GLSL compute shader that reads and writes buffers and textures.
///
/// All later work sees its writes, so no memory barriers are needed.
///
/// Source, parameters and clones work as for a [`ShaderEffect`](crate::ShaderEffect). Array indices are
/// bounds-checked: an out-of-bounds write is ignored, and an out-of-bounds read returns the last element.
///
/// ```
/// use cna_llgl::*;
///
/// let mut device = GraphicsDevice::hidden(DeviceOptions::new(1, 1).with_profile(Profile::Extended))?;
/// let scale = ComputeEffect::new(
///     &mut device,
///     "layout(local_size_x = 64) in;
///      layout(std430) buffer Numbers { float numbers[]; };
///      uniform float factor;
///      void main() {
///          uint i = gl_GlobalInvocationID.x;
///          if (i < numbers.length()) numbers[i] *= factor;
///      }",
/// )?;
/// let numbers = StorageBuffer::new(&mut device, &[1.0f32, 2.0, 3.0])?;
/// scale.set_buffer("Numbers", &numbers)?;
/// scale.set("factor", 10.0)?;
/// device.dispatch(&scale, scale.groups_for([3, 1, 1]))?;
/// assert_eq!(numbers.data(&mut device)?, [10.0, 20.0, 30.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct ComputeEffect(Rc<RefCell<Compute>>);

struct Compute {
    /// `shared.textures` has only sampled textures, while the program's texture list includes images.
    shared: Shared,
    image_formats: HashMap<String, String>,
    max_buffer_bytes: usize,
    /// The buffer bound to each of the program's storage blocks.
    bound: Vec<Option<BufferBinding>>,
    /// Everything that has been set, by name, so that a reload can restore it.
    buffers: BTreeMap<String, BufferBinding>,
    images: BTreeMap<String, Texture>,
}

impl ComputeEffect {
    /// Compiles a compute shader.
    ///
    /// # Errors
    ///
    /// - [`Shader`](crate::ErrorKind::Shader), with line numbers from `source`, if it does not compile or link.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) without [`Capability::Compute`], and for double
    ///   uniforms, integer textures, arrays of blocks, subroutines or bindless textures.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for more than 8 storage blocks, 8 images, 16 textures and
    ///   images together, or 12 uniform blocks, or for local and global arrays of more than 64 KiB.
    pub fn new(device: &mut GraphicsDevice, source: &str) -> Result<Self> {
        let (linked, image_formats) = link(device, source)?;
        let bound = vec![None; linked.program.reflection.storage_blocks.len()];
        let (shared, (buffers, images)) = (Shared::new(device, linked), Default::default());
        let max_buffer_bytes = device.max_storage_buffer_bytes();
        let compute = Compute { shared, image_formats, max_buffer_bytes, bound, buffers, images };
        Ok(Self(Rc::new(RefCell::new(compute))))
    }

    /// Recompiles the effect from new source. Each parameter whose name and type still match keeps its value.
    ///
    /// # Errors
    ///
    /// Same as [`new`](Self::new). After an error the effect keeps its old program.
    pub fn reload(&self, device: &mut GraphicsDevice, source: &str) -> Result<()> {
        let (linked, image_formats) = link(device, source)?;
        let this = &mut *self.0.borrow_mut();
        this.bound = vec![None; linked.program.reflection.storage_blocks.len()];
        this.image_formats = image_formats;
        let is_image = |name: &str| texture(&linked, name).is_some_and(|found| found.storage);
        this.shared.textures.retain(|name, _| !is_image(name));
        this.shared.relink(linked);
        for (name, buffer) in this.buffers.clone() {
            let _ = this.set_buffer(&name, buffer);
        }
        for (name, image) in this.images.clone() {
            let _ = this.set_image(&name, image);
        }
        Ok(())
    }

    /// Sets a uniform, as [`ShaderEffect::set`](crate::ShaderEffect::set) does.
    ///
    /// # Errors
    ///
    /// Same as [`ShaderEffect::set`](crate::ShaderEffect::set).
    pub fn set<T: UniformValue>(&self, name: &str, value: T) -> Result<()> {
        let shared = &mut self.0.borrow_mut().shared;
        if shared.accepts_all { Ok(()) } else { shared.set(name, value, true) }
    }

    /// Binds a texture and a sampler state to a sampler uniform, by name.
    ///
    /// # Errors
    ///
    /// Same as [`ShaderEffect::set_texture`](crate::ShaderEffect::set_texture).
    pub fn set_texture(
        &self,
        name: &str,
        texture: impl Into<Texture>,
        sampler: SamplerState,
    ) -> Result<()> {
        let shared = &mut self.0.borrow_mut().shared;
        let is_image = self::texture(&shared.linked, name).is_some_and(|found| found.storage);
        ensure!(!is_image, InvalidArgument, "`{name}` is an image; use set_image");
        shared.set_texture(name, texture.into(), sampler)
    }

    /// Binds a texture's mip level 0 to an image uniform, for `imageLoad` and `imageStore`.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for a texture of another type or format than
    ///   the shader declares, or a name that is not one of its images.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for a format that a render target cannot have.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) for a depth texture or a multisampled target.
    pub fn set_image(&self, name: &str, texture: impl Into<Texture>) -> Result<()> {
        self.0.borrow_mut().set_image(name, texture.into())
    }

    /// Binds a buffer to a shader storage block, by the block's name.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for a name that the shader does not declare, or
    ///   if the block is an array whose stride does not match the buffer's elements.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the buffer is smaller than the block, or larger than
    ///   [`max_storage_buffer_bytes`](GraphicsDevice::max_storage_buffer_bytes).
    pub fn set_buffer(&self, name: &str, buffer: impl Into<BufferBinding>) -> Result<()> {
        self.0.borrow_mut().set_buffer(name, buffer.into())
    }

    /// Sets the program's label in graphics debuggers. A reload clears it.
    ///
    /// # Errors
    ///
    /// Same as [`GraphicsDevice::push_debug_group`].
    pub fn set_name(&self, device: &mut GraphicsDevice, name: &str) -> Result<()> {
        self.0.borrow().shared.linked.program.set_name(device, name)
    }

    /// The shader's `local_size`: the number of invocations in a work group along each axis.
    pub fn work_group_size(&self) -> UVec3 {
        self.0.borrow().shared.linked.program.reflection.work_group_size.into()
    }

    /// The number of work groups needed for at least `runs` invocations along each axis.
    ///
    /// The count is rounded up, so the shader must allow for extra invocations.
    pub fn groups_for(&self, runs: impl Into<UVec3>) -> UVec3 {
        let (runs, size): (UVec3, UVec3) = (runs.into(), self.work_group_size());
        UVec3::from_array([0, 1, 2].map(|axis| runs[axis].div_ceil(size[axis])))
    }
}

/// Returns the linked program and the declared format of each image.
fn link(device: &mut GraphicsDevice, source: &str) -> Result<(Linked, HashMap<String, String>)> {
    device.require(Capability::Compute)?;
    let glsl = Glsl::new("compute", source, None, &[])?;
    let expanded = glsl.expanded(device)?;
    let guarded = Guarded::new(expanded);
    let memory = guarded.as_ref().map(|guarded| guarded.memory).unwrap_or_default();
    ensure!(
        memory.bytes <= MAX_PRIVATE_BYTES,
        OutOfRange,
        "the compute shader's local and global arrays and structs take {} bytes for each invocation; \
         the limit is {MAX_PRIVATE_BYTES}",
        memory.bytes
    );
    let guarded = guarded.and_then(|Guarded { text, image_formats, .. }| {
        Ok((device.link_compute(&text).map_err(rewriting_failed)?, image_formats))
    });
    // In that case a static assertion on an array's size has failed, and linking the source without the
    // assertion could hang the driver.
    ensure!(
        guarded.is_ok() || memory.unknown == 0 || !glsl.compiles(device),
        OutOfRange,
        "a local or global array of the compute shader exceeds its share of the limit of \
         {MAX_PRIVATE_BYTES} bytes for each invocation"
    );
    // Compile the original source too, so that error messages refer to what the user wrote.
    let written =
        device.link_compute(&glsl.text).map_err(|failure| explain(failure, &glsl, &glsl))?;
    let (program, image_formats) = match guarded {
        Ok(guarded) => guarded,
        // The null renderer accepts any source and runs none.
        Err(_) if device.renderer() == Renderer::Null => (written, HashMap::new()),
        Err(cause) => {
            bail!(Unsupported, "the compute shader's array indices cannot be checked: {cause}")
        }
    };
    Ok((Linked::of_program(program, vec![glsl.declarations(device)?]), image_formats))
}

fn texture<'a>(linked: &'a Linked, name: &str) -> Option<&'a TextureReflection> {
    linked.program.reflection.textures.iter().find(|texture| texture.name == name)
}

impl Compute {
    fn set_image(&mut self, name: &str, image: Texture) -> Result<()> {
        let (linked, given) = (&mut self.shared.linked, image.0.image_format()?);
        let is_sampled = texture(linked, name).is_some_and(|found| !found.storage);
        ensure!(!is_sampled, InvalidArgument, "`{name}` is a sampler; use set_texture");
        let declared = self.image_formats.get(name.split('[').next().unwrap_or(name));
        if let Some(declared) = declared.filter(|declared| *declared != given) {
            let format = image.0.format;
            bail!(
                InvalidArgument,
                "`{name}` is {declared}, but was given {format:?}, which is {given}"
            );
        }
        if !self.shared.accepts_all {
            linked.set_texture(name, &image, SamplerState::POINT_CLAMP)?;
        }
        remember(&mut self.images, name, image);
        Ok(())
    }

    fn set_buffer(&mut self, name: &str, buffer: BufferBinding) -> Result<()> {
        let Linked { program, declared, .. } = &self.shared.linked;
        let blocks = &program.reflection.storage_blocks;
        if let Some(index) = blocks.iter().position(|block| block == name) {
            buffer.check(name, program.reflection.storage_layouts[index], self.max_buffer_bytes)?;
            self.bound[index] = Some(buffer.clone());
        } else {
            ensure!(
                self.shared.accepts_all || declared[0].has_storage_block(name),
                InvalidArgument,
                "the effect has no storage block {name:?}; it has {blocks:?}"
            );
        }
        remember(&mut self.buffers, name, buffer);
        Ok(())
    }
}

impl GraphicsDevice {
    /// Runs a compute effect with its current parameters, over `groups` work groups along each axis.
    ///
    /// [`groups_for`](ComputeEffect::groups_for) computes `groups` from a number of items or pixels.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for more than 65535 groups along an axis.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if a buffer, a texture or an image
    ///   has not been set, or is a bound render target.
    pub fn dispatch(&mut self, effect: &ComputeEffect, groups: impl Into<UVec3>) -> Result<()> {
        let Compute { shared, bound, .. } = &*effect.0.borrow();
        let Linked { program, uniforms, blocks, textures, .. } = &shared.linked;
        let inputs = ComputeInputs { uniforms, blocks, buffers: bound, textures };
        self.run_compute(program, inputs, groups.into().to_array())
    }
}

impl fmt::Debug for ComputeEffect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let this = self.0.borrow();
        f.debug_struct("ComputeEffect")
            .field("values", &this.shared.values.keys())
            .field("buffers", &this.buffers.keys())
            .field("images", &this.images.keys())
            .finish_non_exhaustive()
    }
}
