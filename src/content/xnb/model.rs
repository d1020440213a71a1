//! `Model`: its bones and meshes, and then the buffers and effects that its parts share.

use std::collections::HashMap;
use std::ops::Range;

use glam::Mat4;

use super::Xnb;
use super::effect::{EffectData, EffectKind};
use super::input::XnbInput;
use super::object::{XnbObject, XnbValue};
use super::vertices::{self, Declaration, VertexFile};
pub(in crate::content) use super::vertices::{Indices, Vertices};
use crate::content::xna_model::XnaBone;
use crate::error::{Result, bail, ensure};
use crate::math::BoundingSphere;

const MAX_INDICES: u64 = 1 << 26;

/// A model's bones and meshes. `P` is how each part refers to its buffers and effect.
#[derive(Clone)]
pub(in crate::content) struct Hierarchy<P> {
    pub bones: Vec<XnaBone>,
    pub meshes: Vec<Mesh<P>>,
    pub root: Option<usize>,
    pub tag: XnbObject,
}

#[derive(Clone)]
pub(in crate::content) struct Mesh<P> {
    pub name: Option<String>,
    pub bone: Option<usize>,
    pub bounds: BoundingSphere,
    pub tag: XnbObject,
    pub parts: Vec<Part<P>>,
}

#[derive(Clone)]
pub(in crate::content) struct Part<P> {
    pub base_vertex: u32,
    pub indices: Range<u32>,
    pub tag: XnbObject,
    pub resources: P,
}

#[derive(Clone)]
pub(in crate::content) enum Buffers {
    Shared([Option<usize>; 2]),
    /// XNA 3.1 stores the buffers in the mesh.
    Own(Vertices, Indices),
}

/// A model as read, with shared-resource indices that are not yet resolved.
#[derive(Clone)]
pub(in crate::content) struct ModelFile(Hierarchy<(Buffers, Option<usize>)>);

impl XnbValue for ModelFile {}

pub(in crate::content) struct Resources {
    pub vertices: Vertices,
    pub indices: Indices,
    /// The index in the model's effects.
    pub effect: usize,
}

/// A validated model, with its shared resources resolved.
pub(in crate::content) struct LinkedModel {
    pub hierarchy: Hierarchy<Resources>,
    pub effects: Vec<EffectData>,
}

fn read_bone(input: &mut XnbInput<'_>, count: usize) -> Result<Option<usize>> {
    let number =
        if count < 255 { input.read::<u8>()?.into() } else { input.read::<u32>()? as usize };
    ensure!(number <= count, Content, "it names bone {number}, and the model has {count}");
    Ok(number.checked_sub(1))
}

fn read_bones(input: &mut XnbInput<'_>) -> Result<Vec<XnaBone>> {
    let mut bones = input.counted(|input| {
        let (name, transform): (_, Mat4) = (input.object()?, input.read()?);
        Ok(XnaBone { name, transform, parent: None, children: Vec::new() })
    })?;
    let count = bones.len();
    for index in 0..count {
        bones[index].parent = read_bone(input, count)?;
        if let Some(parent) = bones[index].parent {
            ensure!(
                parent < index,
                Content,
                "bone {index} has bone {parent} as its parent; that must come before it, or they could form a cycle"
            );
            bones[parent].children.push(index);
        }
        input.counted(|input| read_bone(input, count).map(drop))?;
    }
    Ok(bones)
}

/// Reads a part's base vertex, vertex count, start index and triangle count.
fn read_range(input: &mut XnbInput<'_>) -> Result<(u32, Range<u32>)> {
    let [base_vertex, _, start, triangles]: [u32; 4] =
        [input.read()?, input.read()?, input.read()?, input.read()?];
    Ok((base_vertex, start..start.saturating_add(triangles.saturating_mul(3))))
}

type FilePart = Part<(Buffers, Option<usize>)>;

fn read_part(input: &mut XnbInput<'_>) -> Result<FilePart> {
    let ((base_vertex, indices), tag) = (read_range(input)?, input.any_object()?);
    let buffers = Buffers::Shared([input.shared()?, input.shared()?]);
    Ok(Part { base_vertex, indices, tag, resources: (buffers, input.shared()?) })
}

/// Reads the rest of an XNA 3.1 mesh, starting at its buffers. Returns its tag and its parts.
fn read_old_mesh(
    input: &mut XnbInput<'_>,
    declarations: &[Declaration],
) -> Result<(XnbObject, Vec<FilePart>)> {
    let (VertexFile::Bytes(bytes), buffer) = (input.object()?, input.object::<Indices>()?) else {
        bail!(Content, "a vertex buffer is of another version than its model");
    };
    let tag = input.any_object()?;
    let mut converted: HashMap<[usize; 2], Vertices> = HashMap::new();
    let parts = input.counted(|input| {
        let (offset, (base_vertex, indices)) = (input.read::<u32>()? as usize, read_range(input)?);
        let number = input.read::<u32>()? as usize;
        let Some((declaration, bytes)) = declarations.get(number).zip(bytes.get(offset..)) else {
            bail!(
                Content,
                "a part names declaration {number} and byte {offset}, which the model lacks"
            );
        };
        let vertices = match converted.get(&[number, offset]) {
            Some(known) => known.clone(),
            None => declaration.convert(bytes, &mut input.vertices)?,
        };
        converted.insert([number, offset], vertices.clone());
        let buffers = Buffers::Own(vertices, buffer.clone());
        Ok(Part {
            base_vertex,
            indices,
            tag: input.any_object()?,
            resources: (buffers, input.shared()?),
        })
    })?;
    Ok((tag, parts))
}

pub(super) fn read(input: &mut XnbInput<'_>) -> Result<ModelFile> {
    let bones = read_bones(input)?;
    let declarations = (input.version == 4).then(|| input.counted(XnbInput::object)).transpose()?;
    let meshes = input.counted(|input| {
        let (name, bone, bounds) = (input.object()?, read_bone(input, bones.len())?, input.read()?);
        let (tag, parts) = match &declarations {
            Some(declarations) => read_old_mesh(input, declarations)?,
            None => (input.any_object()?, input.counted(read_part)?),
        };
        Ok(Mesh { name, bone, bounds, tag, parts })
    })?;
    let (root, tag) = (read_bone(input, bones.len())?, input.any_object()?);
    Ok(ModelFile(Hierarchy { bones, meshes, root, tag }))
}

impl LinkedModel {
    pub fn new(file: &Xnb) -> Result<Self> {
        let Hierarchy { bones, meshes, root, tag } = file.asset().get::<ModelFile>()?.0;
        let null = XnbObject::default();
        let shared = |index: Option<usize>| index.map_or(Ok(&null), |index| file.shared(index));
        let (mut effects, mut effect_indices) = (Vec::new(), HashMap::new());
        let mut index_count = 0;
        let mut link = |part: FilePart| {
            let Part { base_vertex, indices: range, tag, resources: (buffers, effect) } = part;
            let (vertices, indices) = match buffers {
                Buffers::Own(vertices, indices) => (vertices, indices),
                Buffers::Shared([v, i]) => (vertices::known(shared(v)?)?, shared(i)?.get()?),
            };
            index_count += range.len() as u64;
            ensure!(
                index_count <= MAX_INDICES,
                OutOfRange,
                "{index_count} indices are over the limit of {MAX_INDICES}"
            );
            check_range(&range, base_vertex, &indices.0, &vertices)?;
            let effect_index = *effect_indices.entry(effect).or_insert(effects.len());
            if effect_index == effects.len() {
                let data: Option<EffectData> = shared(effect)?.get()?;
                effects.push(data.unwrap_or_else(|| EffectData::new(EffectKind::Basic, None)));
            }
            Ok(Part {
                base_vertex,
                indices: range,
                tag,
                resources: Resources { vertices, indices, effect: effect_index },
            })
        };
        let link_mesh = |(index, mesh): (usize, Mesh<_>)| {
            let Mesh { name, bone, bounds, tag, parts } = mesh;
            let parts = parts.into_iter().filter(|part: &FilePart| !part.indices.is_empty());
            let parts: Result<Vec<_>> = parts.map(&mut link).collect();
            let parts = parts.map_err(|e| e.about(crate::model::label("mesh", index, &name)))?;
            Ok(Mesh { name, bone, bounds, tag, parts })
        };
        let meshes = meshes.into_iter().enumerate().map(link_mesh).collect::<Result<_>>()?;
        Ok(Self { hierarchy: Hierarchy { bones, meshes, root, tag }, effects })
    }
}

fn check_range(
    range: &Range<u32>,
    base_vertex: u32,
    indices: &[u32],
    vertices: &Vertices,
) -> Result<()> {
    let Some(used) = indices.get(range.start as usize..range.end as usize) else {
        bail!(Content, "a part has indices {range:?}, and its buffer {}", indices.len());
    };
    let last = used.iter().max().map_or(0, |&index| index as usize) + base_vertex as usize;
    let count = vertices.list.len();
    ensure!(last < count, Content, "a part names vertex {last}, and its buffer has {count}");
    Ok(())
}
