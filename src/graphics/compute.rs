//! Linking and dispatching compute programs.

use std::rc::Rc;

use super::{BufferBinding, GraphicsDevice, Program, SamplerState, Texture};
use crate::descriptor::StorageReflection;
use crate::driver::{
    Dispatch, Id, MAX_BLOCK_SLOTS, MAX_STORAGE_SLOTS, MAX_TEXTURE_SLOTS, ProgramError,
};
use crate::error::{Result, bail, ensure};

/// The work group count that OpenGL guarantees on each axis.
const MAX_GROUPS: u32 = 65535;

/// The inputs of a dispatch. Each list is in the order of the program's reflection.
pub(crate) struct ComputeInputs<'a> {
    pub uniforms: &'a [Vec<u32>],
    pub blocks: &'a [Vec<u32>],
    /// Each has passed [`BufferBinding::check`], and each image has the declared format.
    pub buffers: &'a [Option<BufferBinding>],
    pub textures: &'a [Option<(Texture, SamplerState)>],
}

impl BufferBinding {
    /// Rejects a buffer above the device's storage block limit, of which a shader would see only a part.
    pub(super) fn check_size(bytes: usize, max_bytes: usize) -> Result<()> {
        ensure!(
            bytes <= max_bytes,
            OutOfRange,
            "a buffer of {bytes} bytes exceeds this device's limit of {max_bytes} for a storage block"
        );
        Ok(())
    }

    /// Checks that the buffer is large enough for the storage block `name`, and that its element size is
    /// compatible.
    pub(crate) fn check(
        &self,
        name: &str,
        block: StorageReflection,
        max_bytes: usize,
    ) -> Result<()> {
        let (item, needed) = (self.0.item_bytes, block.size_bytes);
        let held = item * self.0.count as usize;
        Self::check_size(held, max_bytes)?;
        ensure!(
            held >= needed,
            OutOfRange,
            "`{name}` needs {needed} bytes, but the buffer has {held}"
        );
        let suits = |element: &usize| element.is_multiple_of(item) || item.is_multiple_of(*element);
        if let Some(element) = block.element_bytes.filter(|element| !suits(element)) {
            bail!(
                InvalidArgument,
                "`{name}` has elements of {element} bytes, but the buffer's have {item}; GLSL aligns a \
                 vec3 to 16"
            );
        }
        Ok(())
    }
}

impl GraphicsDevice {
    /// Links a compute program. It may be dispatched only if `source` clamps every array index into its storage.
    pub(crate) fn link_compute(&mut self, source: &str) -> Result<Rc<Program>, ProgramError> {
        self.release_dropped().map_err(ProgramError::Other)?;
        let (id, reflection) = self.backlog.unordered().create_compute_program(source)?;
        self.adopt(self.queue.own(id), reflection, &[]).map(Rc::new).map_err(ProgramError::Other)
    }

    pub(crate) fn run_compute(
        &mut self,
        program: &Program,
        inputs: ComputeInputs<'_>,
        groups: [u32; 3],
    ) -> Result<()> {
        let (id, reflection) = (self.queue.id_of(&program.handle, "effect")?, &program.reflection);
        ensure!(
            groups.iter().all(|&count| count <= MAX_GROUPS),
            OutOfRange,
            "{groups:?} work groups exceed the limit of {MAX_GROUPS} per axis"
        );
        let mut buffers: [Id; MAX_STORAGE_SLOTS] = [id; _];
        for ((slot, given), name) in
            buffers.iter_mut().zip(inputs.buffers).zip(&reflection.storage_blocks)
        {
            let Some(buffer) = given else {
                bail!(InvalidOperation, "buffer `{name}` has not been set")
            };
            *slot = buffer.0.id(self)?;
        }
        // Release now, so that the samplers created below are not released before they are used.
        self.release_dropped()?;
        let mut textures: [(Id, Option<Id>); MAX_TEXTURE_SLOTS] = [(id, None); _];
        for (index, (wanted, given)) in reflection.textures.iter().zip(inputs.textures).enumerate()
        {
            let what = if wanted.storage { "image" } else { "texture" };
            let Some((Texture(texture), sampler)) = given else {
                bail!(InvalidOperation, "{what} `{}` has not been set", wanted.name);
            };
            textures[index] = if wanted.storage {
                (texture.usable_id(self, "written")?, None)
            } else {
                sampler.check(self)?;
                (self.sampled_id(wanted, texture, sampler)?, Some(self.sampler(index, sampler)?))
            };
        }
        let mut blocks: [Id; MAX_BLOCK_SLOTS] = [id; _];
        for ((slot, (buffer, _)), words) in
            blocks.iter_mut().zip(&program.blocks).zip(inputs.blocks)
        {
            *slot = buffer.id();
            self.backlog.write_block(*slot, words)?;
        }

        let given = reflection.textures.iter().zip(inputs.textures.iter().flatten());
        given
            .filter(|(wanted, _)| wanted.storage)
            .for_each(|(_, (image, _))| image.0.note_change());
        self.end_pass()?;
        self.backlog.flushed()?.dispatch(&Dispatch {
            program: id,
            uniforms: inputs.uniforms,
            blocks: &blocks[..inputs.blocks.len()],
            buffers: &buffers[..inputs.buffers.len()],
            textures: &textures[..inputs.textures.len()],
            groups,
        })
    }
}
