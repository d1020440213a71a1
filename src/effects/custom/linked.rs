//! A user's linked program and its parameter values.

use std::collections::HashMap;
use std::rc::Rc;

use super::sprite_vertex::sprite_vertex;
use crate::descriptor::{BlockMember, ProgramReflection, UniformReflection, UniformType};
use crate::effects::glsl::{Adapted, Declarations, Glsl, Type, explain, rewriting_failed};
use crate::effects::stock::NAMES;
use crate::error::{Result, bail, ensure, error};
use crate::graphics::{ATTRIBUTE_NAMES, GraphicsDevice, Program, Renderer, SamplerState, Texture};

/// The maximum length of a uniform array.
const MAX_ARRAY_LENGTH: usize = 4096;

/// Where a named parameter's value is stored.
#[derive(Clone, Copy, Debug)]
enum Destination {
    Uniform(usize),
    /// The indices of a uniform block and of its member.
    Member(usize, usize),
    Texture(usize),
}

#[derive(Debug)]
pub(super) struct Linked {
    pub program: Rc<Program>,
    pub has_own_vertex_shader: bool,
    /// Each entry is empty until it is set, so that the shader's initialiser applies.
    pub uniforms: Vec<Vec<u32>>,
    pub blocks: Vec<Vec<u32>>,
    pub textures: Vec<Option<(Texture, SamplerState)>>,
    places: HashMap<String, Destination>,
    /// The declarations of each stage. The compiler removes unused uniforms, but setting one is not an error.
    pub declared: Vec<Declarations>,
}

impl Linked {
    pub fn new(device: &mut GraphicsDevice, vertex: Option<&str>, fragment: &str) -> Result<Self> {
        let fragment = Glsl::new("fragment", fragment, None, &[])?;
        let has_own_vertex_shader = vertex.is_some();
        let vertex = match vertex {
            Some(source) => Glsl::new("vertex", source, None, &[])?,
            None => {
                sprite_vertex(&fragment, &fragment.declarations(device)?, device.pixel_center())?
            }
        };
        Ok(Self { has_own_vertex_shader, ..Self::of_stages(device, vertex, fragment, NAMES)? })
    }

    pub fn of_stages(
        device: &mut GraphicsDevice,
        vertex: Glsl,
        fragment: Glsl,
        names: &[&str],
    ) -> Result<Self> {
        let declared = [vertex.declarations(device)?, fragment.declarations(device)?];
        let program = link(device, [&vertex, &fragment], &declared, names)?;
        if device.renderer() != Renderer::Null {
            check_stages(&program.reflection, &declared)?;
        }
        Ok(Self::of_program(program, declared.into()))
    }

    pub fn of_program(program: Rc<Program>, declared: Vec<Declarations>) -> Self {
        let reflection = &program.reflection;
        let mut places: HashMap<String, Destination> = HashMap::new();
        for (block_index, block) in reflection.blocks.iter().enumerate() {
            for (index, member) in block.members.iter().enumerate() {
                let (name, place) = (&member.uniform.name, Destination::Member(block_index, index));
                let short = name.strip_prefix(&format!("{}.", block.name)).unwrap_or(name);
                places.entry(short.to_owned()).or_insert(place);
                places.insert(name.clone(), place);
            }
        }
        places.extend(
            (0..).zip(&reflection.uniforms).map(|(i, u)| (u.name.clone(), Destination::Uniform(i))),
        );
        places.extend(
            (0..).zip(&reflection.textures).map(|(i, t)| (t.name.clone(), Destination::Texture(i))),
        );
        Self {
            has_own_vertex_shader: true,
            uniforms: vec![Vec::new(); reflection.uniforms.len()],
            blocks: reflection.blocks.iter().map(|b| vec![0; b.size_bytes.div_ceil(4)]).collect(),
            textures: vec![None; reflection.textures.len()],
            places,
            declared,
            program,
        }
    }

    /// Resets every uniform to the value that it had when the program was linked.
    #[cfg(feature = "gltf")]
    pub fn reset(&mut self) {
        for (words, uniform) in self.uniforms.iter_mut().zip(&self.program.reflection.uniforms) {
            let initial = uniform.initial_words.iter().chain(std::iter::repeat(&0));
            words.iter_mut().zip(initial).for_each(|(word, initial)| *word = *initial);
        }
        self.blocks.iter_mut().for_each(|block| block.fill(0));
    }

    pub fn is_active(&self, name: &str) -> bool {
        self.places.contains_key(name)
    }

    /// The GLSL type name and array length of a declared uniform or texture.
    fn declaration(&self, name: &str) -> Result<(&str, usize)> {
        let found = self.declared.iter().find_map(|stage| stage.uniform(name));
        match found {
            Some((Type::Basic(kind), [])) => Ok((kind, 1)),
            Some((Type::Basic(kind), [length])) if !is_texture(kind) => {
                Ok((kind, length.unwrap_or(MAX_ARRAY_LENGTH)))
            }
            Some((Type::Members(members), [])) => {
                let members: Vec<&str> =
                    members.iter().map(|member| member.name.as_str()).collect();
                bail!(
                    InvalidArgument,
                    "`{name}` is a struct or a block; set its members {members:?} one by one"
                )
            }
            Some(_) => bail!(InvalidArgument, "`{name}` is set element by element, as `{name}[0]`"),
            None => {
                let mut names: Vec<String> =
                    self.places.keys().filter(|name| !name.starts_with("cna_")).cloned().collect();
                names.sort();
                bail!(InvalidArgument, "the effect has no parameter {name:?}; it has {names:?}")
            }
        }
    }

    /// Sets the first elements of a uniform. A rejected value changes nothing.
    pub fn set(&mut self, name: &str, kind: UniformType, words: &[u32]) -> Result<()> {
        let reflection = &self.program.reflection;
        match self.places.get(name) {
            None => {
                let (declared, length) = self.declaration(name)?;
                ensure!(
                    !is_texture(declared),
                    InvalidArgument,
                    "`{name}` is a texture; use set_texture"
                );
                if let Some((array, _)) =
                    name.strip_suffix(']').and_then(|rest| rest.rsplit_once('['))
                {
                    ensure!(
                        !self.is_active(array),
                        InvalidArgument,
                        "`{name}` is one element; set `{array}`, from its first element on"
                    );
                }
                check_type(name, declared, kind)?;
                check_count(name, words.len() * 4 / kind.size_bytes(), length)?;
            }
            Some(Destination::Texture(_)) => {
                bail!(InvalidArgument, "`{name}` is a texture; use set_texture")
            }
            Some(&Destination::Uniform(index)) => {
                let uniform = &reflection.uniforms[index];
                let words = self.check(uniform, kind, words)?;
                let held = &mut self.uniforms[index];
                if held.is_empty() {
                    held.extend(&uniform.initial_words);
                    held.resize(uniform.array_size * kind.size_bytes() / 4, 0);
                }
                held[..words.len()].copy_from_slice(words);
            }
            Some(&Destination::Member(block, index)) => {
                let member = &reflection.blocks[block].members[index];
                let words = self.check(&member.uniform, kind, words)?;
                scatter(&mut self.blocks[block], member, words);
            }
        }
        Ok(())
    }

    /// Returns the part of `words` that the program reads.
    fn check<'a>(
        &self,
        uniform: &UniformReflection,
        kind: UniformType,
        words: &'a [u32],
    ) -> Result<&'a [u32]> {
        let UniformReflection { name, uniform_type, array_size, .. } = uniform;
        check_type(name, uniform_type.glsl_name(), kind)?;
        let element = kind.size_bytes() / 4;
        let count = words.len() / element;
        if !(1..=*array_size).contains(&count) {
            // The compiler may have removed the unused end of an array.
            let declared = self.declaration(name).map_or(0, |(_, length)| length);
            check_count(name, count, declared.max(*array_size))?;
        }
        Ok(&words[..count.min(*array_size) * element])
    }

    pub fn set_texture(
        &mut self,
        name: &str,
        texture: &Texture,
        sampler: SamplerState,
    ) -> Result<()> {
        match self.places.get(name) {
            None if is_texture(self.declaration(name)?.0) => {}
            Some(&Destination::Texture(index)) => {
                let given = texture.0.descriptor.texture_type;
                let wanted = self.program.reflection.textures[index].texture_type.unwrap_or(given);
                ensure!(
                    wanted == given,
                    InvalidArgument,
                    "`{name}` samples a {wanted:?}, but was given a {given:?}"
                );
                self.textures[index] = Some((texture.clone(), sampler));
            }
            _ => bail!(InvalidArgument, "`{name}` is not a texture; use set"),
        }
        Ok(())
    }
}

fn link(
    device: &mut GraphicsDevice,
    [vertex, fragment]: [&Glsl; 2],
    declared: &[Declarations; 2],
    names: &[&str],
) -> Result<Rc<Program>> {
    let adapted = Adapted::new(vertex.expanded(device)?, fragment.expanded(device)?, &declared[0]);
    let fault = match adapted {
        Err(fault) => fault,
        Ok(Adapted { vertex: new_vertex, fragment: new_fragment, state }) => {
            let texts = [(&new_vertex, vertex), (&new_fragment, fragment)]
                .map(|(new, old)| new.as_deref().unwrap_or(&old.text));
            match device.link_with(texts, names, false, state) {
                Ok(program) => return Ok(program),
                Err(failure) if new_vertex.is_none() && new_fragment.is_none() => {
                    return Err(explain(failure, vertex, fragment));
                }
                Err(failure) => {
                    let cause = rewriting_failed(failure);
                    error!(
                        Unsupported,
                        "the shaders' built-in variables cannot be adapted: {cause}"
                    )
                }
            }
        }
    };
    // Report an error in the user's source first, with the compiler's message and the source's line numbers.
    let written = device.link(&vertex.text, &fragment.text, names, false);
    let program = written.map_err(|failure| explain(failure, vertex, fragment))?;
    // The null renderer accepts any source.
    if device.renderer() == Renderer::Null {
        return Ok(program);
    }
    check_stages(&program.reflection, declared).and(Err(fault))
}

/// Rejects errors that only some drivers' linkers catch, and vertex inputs with no defined location.
fn check_stages(
    reflection: &ProgramReflection,
    [vertex, fragment]: &[Declarations; 2],
) -> Result<()> {
    for (stage, declared) in [("vertex", vertex), ("fragment", fragment)] {
        ensure!(!declared.lacks_main(), Shader, "the {stage} shader has no function `main`");
    }
    if let Some(name) = fragment.unmatched_input(vertex) {
        bail!(Shader, "the shaders do not link: the vertex shader has no output `{name}`");
    }
    for input in vertex.with(&["in", "attribute"]).filter(|input| input.location.is_none()) {
        let name = input.name.as_str();
        let is_read =
            reflection.attributes.iter().any(|read| read.name.trim_end_matches("[0]") == name);
        ensure!(
            !is_read || ATTRIBUTE_NAMES.contains(&name),
            Shader,
            "vertex input `{name}` needs a layout(location = …), or one of the names {ATTRIBUTE_NAMES:?}"
        );
    }
    Ok(())
}

fn is_texture(glsl_type: &str) -> bool {
    glsl_type.contains("sampler") || glsl_type.contains("image")
}

pub(super) fn check_type(name: &str, declared: &str, given: UniformType) -> Result<()> {
    let given = given.glsl_name();
    ensure!(
        declared == given,
        InvalidArgument,
        "`{name}` is a {declared}, but was given a {given}"
    );
    Ok(())
}

pub(super) fn check_count(name: &str, count: usize, limit: usize) -> Result<()> {
    ensure!(
        (1..=limit).contains(&count),
        OutOfRange,
        "`{name}` was given {count} elements; it takes 1 to {limit}"
    );
    Ok(())
}

/// Copies tightly packed, column-major elements into the block's memory layout.
fn scatter(block: &mut [u32], member: &BlockMember, words: &[u32]) {
    let (columns, rows) = member.uniform.uniform_type.shape();
    for (index, &word) in words.iter().enumerate() {
        let (element, column, row) =
            (index / (columns * rows), index / rows % columns, index % rows);
        let (major, minor) =
            if member.row_major && columns > 1 { (row, column) } else { (column, row) };
        let start = member.offset_bytes + element * member.array_stride_bytes;
        block[(start + major * member.matrix_stride_bytes) / 4 + minor] = word;
    }
}
