//! A linked shader program, with a cache of its uniform values.

use std::cell::RefCell;
use std::rc::Rc;

use super::fingerprint::Fingerprint;
use super::geometry::{ATTRIBUTE_NAMES, Inputs};
use super::{Fingerprinted, GraphicsDevice, Handle, Placement, UniformGroup};
use crate::descriptor::{
    BufferUsage, BuiltInDescriptor, MAX_LOCATIONS, ProgramReflection, TextureReflection,
    TextureType, UniformType,
};
use crate::driver::{
    MAX_BLOCK_SLOTS, MAX_STORAGE_SLOTS, MAX_TEXTURE_SLOTS, ProgramError, ProgramSource,
};
use crate::error::{Result, bail, ensure};

/// The uniform block size that OpenGL guarantees.
const MAX_BLOCK_BYTES: usize = 16384;

/// A shader with none of these cannot observe the position of its vertices in a buffer or a draw. `##` is listed
/// because token pasting could spell any name. A false positive only costs speed.
const VERTEX_ID_NAMES: [&str; 4] = ["gl_VertexID", "gl_PrimitiveID", "gl_Base", "##"];

/// Identifies one variant of a stock shader: the source's number, and a bit for each `#define`.
pub(crate) type StockProgram = (u8, u32);

/// What one of the names that a program was linked with resolves to.
#[derive(Clone, Copy, Debug)]
pub(super) enum NameBinding {
    Absent,
    Uniform(usize),
    Texture(usize),
}

#[derive(Debug)]
pub(crate) struct Program {
    pub(super) handle: Handle,
    pub reflection: ProgramReflection,
    pub(super) inputs: Inputs,
    pub(super) bindings: Vec<NameBinding>,
    /// For each uniform, the value last sent to the driver; empty if none has been.
    pub(super) sent: RefCell<Vec<Vec<u32>>>,
    /// For each uniform block, its buffer and a copy of the contents.
    pub(super) blocks: Vec<(Handle, RefCell<Vec<u32>>)>,
    /// For each [`UniformGroup`], the fields that its uniforms were computed from.
    pub(super) fingerprints: RefCell<[Fingerprint; UniformGroup::COUNT]>,
    /// The indices of [`Placement::UNIFORMS`].
    pub(super) placement_uniforms: [Option<usize>; 3],
    /// Whether it has [`Placement::INPUTS`], which a draw need not supply.
    pub(super) takes_placements: bool,
    /// Whether it may read `gl_VertexID` or `gl_PrimitiveID`. If so, its vertices are not moved and its draws not
    /// merged.
    pub(super) reads_vertex_id: bool,
    pub(super) built_ins: BuiltInDescriptor,
    /// The index of [`Self::Y_FLIP_UNIFORM`].
    pub(super) rows_uniform: Option<usize>,
    /// The index of the uniform with the constant depth bias that the vertex shader adds.
    pub(super) bias_uniform: Option<usize>,
}

impl Program {
    /// A `vec2` that the device sets: the scale and offset that convert OpenGL's window y, which is bottom-up in
    /// the back buffer, to a top-down y on every target.
    pub const Y_FLIP_UNIFORM: &str = "cna_Rows";

    pub fn set_name(&self, device: &mut GraphicsDevice, name: &str) -> Result<()> {
        device.set_name(&self.handle, "effect", name)
    }

    /// Whether a group's uniforms have been set at all.
    #[inline(always)]
    pub fn has_applied(&self, group: UniformGroup) -> bool {
        self.fingerprints.borrow()[group as usize].is_applied
    }

    /// Whether a group's uniforms were last set from these fields.
    #[inline(always)]
    pub fn holds(&self, group: UniformGroup, fields: &impl Fingerprinted) -> bool {
        self.fingerprints.borrow_mut()[group as usize].matches(fields)
    }
}

impl GraphicsDevice {
    /// Links a program. [`Parameters`](super::Parameters) can then set its uniforms and textures
    /// by their positions in `names`.
    pub(crate) fn link(
        &mut self,
        vertex: &str,
        fragment: &str,
        names: &[&str],
        takes_placements: bool,
    ) -> Result<Rc<Program>, ProgramError> {
        self.link_with([vertex, fragment], names, takes_placements, BuiltInDescriptor::default())
    }

    /// Links the sources without adding the depth bias epilogue.
    pub(super) fn link_as_written(
        &mut self,
        [vertex, fragment]: [&str; 2],
        names: &[&str],
        takes_placements: bool,
        built_ins: BuiltInDescriptor,
    ) -> Result<Rc<Program>, ProgramError> {
        self.release_dropped().map_err(ProgramError::Other)?;
        let source = ProgramSource { vertex, fragment, attribute_names: &ATTRIBUTE_NAMES };
        let (id, reflection) = self.backlog.unordered().create_program(source)?;
        let handle = self.queue.own(id);
        check_no_storage(&reflection).map_err(ProgramError::Other)?;
        let mut program = self.adopt(handle, reflection, names).map_err(ProgramError::Other)?;
        program.built_ins = built_ins;
        program.reads_vertex_id =
            VERTEX_ID_NAMES.iter().any(|word| vertex.contains(word) || fragment.contains(word));
        if takes_placements {
            program.takes_placements = true;
            program.inputs = program.inputs.without(Placement::INPUTS);
        }
        Ok(Rc::new(program))
    }

    /// Links shaders that expect a non-default semantic at the locations in the mask `borrowed`.
    #[cfg(feature = "content")]
    pub(crate) fn link_borrowing(
        &mut self,
        borrowed: u16,
        texts: [&str; 2],
        names: &[&str],
        built_ins: BuiltInDescriptor,
    ) -> Result<Rc<Program>, ProgramError> {
        let mut linked = self.link_with(texts, names, false, built_ins)?;
        let program = Rc::get_mut(&mut linked).expect("it is new");
        program.inputs = program.inputs.borrowing(borrowed);
        Ok(linked)
    }

    pub(super) fn adopt(
        &mut self,
        handle: Handle,
        reflection: ProgramReflection,
        names: &[&str],
    ) -> Result<Program> {
        self.frame().compiled_programs += 1;
        let inputs = check_interface(&reflection)?;
        let uniform =
            |name: &str| reflection.uniforms.iter().position(|uniform| uniform.name == name);
        let binding = |name: &&str| {
            let texture = reflection.textures.iter().position(|texture| texture.name == *name);
            uniform(name)
                .map(NameBinding::Uniform)
                .or(texture.map(NameBinding::Texture))
                .unwrap_or(NameBinding::Absent)
        };
        let mut blocks: Vec<(Handle, RefCell<Vec<u32>>)> = Vec::new();
        for block in &reflection.blocks {
            let zeros = vec![0u32; block.size_bytes.div_ceil(4)];
            let id = self
                .backlog
                .unordered()
                .create_buffer(BufferUsage::Constant, bytemuck::cast_slice(&zeros))?;
            blocks.push((self.queue.own(id), RefCell::new(zeros)));
        }
        let sent = RefCell::new(vec![Vec::new(); reflection.uniforms.len()]);
        Ok(Program {
            handle,
            inputs,
            bindings: names.iter().map(binding).collect(),
            sent,
            blocks,
            fingerprints: RefCell::new([Fingerprint::NONE; UniformGroup::COUNT]),
            placement_uniforms: Placement::UNIFORMS.map(uniform),
            takes_placements: false,
            reads_vertex_id: false,
            built_ins: BuiltInDescriptor::default(),
            bias_uniform: uniform("cna_DepthBias"),
            rows_uniform: uniform(Program::Y_FLIP_UNIFORM)
                .filter(|&index| reflection.uniforms[index].uniform_type == UniformType::Float2),
            reflection,
        })
    }

    /// The cached stock program of this name. `link` creates it on first use.
    #[inline(always)]
    pub(crate) fn stock_program(
        &mut self,
        name: StockProgram,
        link: impl FnOnce(&mut Self) -> Result<Rc<Program>>,
    ) -> Result<Rc<Program>> {
        if let Some(program) = self.caches.program(name) {
            return Ok(program);
        }
        let program = link(self)?;
        self.caches.programs.insert(name, program.clone());
        Ok(program)
    }
}

fn check_no_storage(reflection: &ProgramReflection) -> Result<()> {
    let ProgramReflection { textures, storage_blocks, .. } = reflection;
    ensure!(
        storage_blocks.is_empty(),
        Unsupported,
        "storage blocks are not supported outside a ComputeEffect: {storage_blocks:?}"
    );
    if let Some(TextureReflection { name, .. }) = textures.iter().find(|texture| texture.storage) {
        bail!(Unsupported, "`{name}` is an image, which only a ComputeEffect can have");
    }
    Ok(())
}

fn check_interface(reflection: &ProgramReflection) -> Result<Inputs> {
    let ProgramReflection { attributes, uniforms, blocks, textures, storage_blocks, .. } =
        reflection;
    if let Some(name) = storage_blocks.iter().find(|name| name.contains('[')) {
        bail!(Unsupported, "`{name}`: arrays of storage blocks are not supported");
    }
    for (count, limit, what) in [
        (storage_blocks.len(), MAX_STORAGE_SLOTS, "storage blocks"),
        (textures.iter().filter(|texture| texture.storage).count(), MAX_STORAGE_SLOTS, "images"),
        (textures.len(), MAX_TEXTURE_SLOTS, "textures"),
        (blocks.len(), MAX_BLOCK_SLOTS, "uniform blocks"),
    ] {
        ensure!(count <= limit, OutOfRange, "the shader has {count} {what}; the limit is {limit}");
    }
    for block in blocks {
        let (name, size) = (&block.name, block.size_bytes);
        ensure!(
            size <= MAX_BLOCK_BYTES,
            OutOfRange,
            "block `{name}` takes {size} bytes; the limit is {MAX_BLOCK_BYTES}"
        );
        ensure!(
            !name.contains('['),
            Unsupported,
            "`{name}`: arrays of uniform blocks are not supported"
        );
    }
    let members = blocks.iter().flat_map(|block| &block.members).map(|member| &member.uniform);
    for uniform in uniforms.iter().chain(members) {
        let name = &uniform.name;
        ensure!(
            uniform.uniform_type != UniformType::Undefined && !name.starts_with("gl_"),
            Unsupported,
            "uniform `{name}` cannot be set: doubles, counters and built-in state are not supported"
        );
    }
    for texture in textures {
        use TextureType::{Texture2D, Texture2DArray, Texture3D, TextureCube};
        let known = match texture.texture_type {
            Some(Texture2D | Texture2DArray | Texture3D | TextureCube) => true,
            // Users cannot obtain a multisampled texture, but the library samples a target's depth.
            Some(TextureType::Texture2DMS) => texture.name == "cna_Samples",
            _ => false,
        };
        ensure!(
            known && !texture.integer,
            Unsupported,
            "`{}` must be {}",
            texture.name,
            match texture.storage {
                true => "an image2D, image2DArray, image3D or imageCube",
                false => "a sampler2D, sampler2DShadow, sampler2DArray, sampler3D or samplerCube",
            }
        );
    }
    attributes.iter().try_fold(Inputs::default(), |inputs, attribute| {
        let (name, location) = (&attribute.name, attribute.location);
        ensure!(
            location < MAX_LOCATIONS,
            OutOfRange,
            "input `{name}` is at location {location}; the limit is 15"
        );
        inputs
            .join(Inputs::single(location, attribute.integer))
            .map_err(|e| e.about(format_args!("input `{name}`")))
    })
}
