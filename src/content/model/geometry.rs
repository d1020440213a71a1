//! One glTF primitive as vertices and indices.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};
use gltf::json::accessor::Type;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;

use super::accessor::Accessor;
use super::bounds::BoundingBox;
use super::document::{Document, known};
use super::shading;
use super::vertex::ModelVertex;
use crate::error::{Result, bail, check_room, collect_exact, ensure, with_room, zeros};
use crate::graphics::PrimitiveType;

/// What a primitive's material and node ask of its vertices.
#[derive(Clone, Copy)]
pub(super) struct Needs {
    /// The file's UV sets that become a vertex's two.
    pub uv_sets: [Option<u32>; 2],
    /// Which of those two a normal map uses.
    pub normal_map_set: Option<usize>,
    /// How many bones a draw can have, or `None` if the node has no skin.
    pub max_bones: Option<usize>,
}

pub(super) struct Geometry {
    pub vertices: Vec<ModelVertex>,
    /// A list of lines or clockwise triangles.
    pub indices: Vec<u32>,
    pub primitive_type: PrimitiveType,
    /// Whether the file gives them. Triangles have flat ones otherwise.
    pub has_normals: bool,
    pub has_colors: bool,
    pub bounds: BoundingBox,
    /// The joints that move these vertices, which index this list. Empty without a skin.
    pub bones: Vec<Bone>,
}

pub(super) struct Bone {
    /// The index in a skin's joints.
    pub joint: u32,
    /// Around the vertices that the joint moves.
    pub bounds: BoundingBox,
}

impl Geometry {
    /// `None` for a primitive with nothing to draw, which glTF says to pass over.
    pub fn read(document: &Document<'_>, source: &Primitive, needs: Needs) -> Result<Option<Self>> {
        let Some(attributes) = Attributes::open(document, source, needs)? else { return Ok(None) };
        // Without indices all vertices are used, so too many can be refused before any work.
        let certain = if source.indices.is_none() { attributes.position.count() } else { 0 };
        document.spend::<ModelVertex>(certain)?;
        check_room(certain * size_of::<ModelVertex>())?;
        let (corners, mut indices) = read_indices(document, source, attributes.position.count())?;
        if indices.is_empty() {
            return Ok(None);
        }

        // Primitives often share one long array of vertices, so each takes only those that it uses.
        let used = renumber(&mut indices, attributes.position.count())?;
        document.spend::<ModelVertex>(used.len().saturating_sub(certain))?;
        let mut palette = Palette::default();
        let read = |&index: &u32| attributes.vertex(index as usize, &mut palette);
        let mut vertices = collect_exact(used.iter().map(read))?;
        let (count, limit) = (palette.bones.len(), needs.max_bones.unwrap_or(0));
        ensure!(count <= limit, Unsupported, "it uses {count} joints, over the limit of {limit}");

        let lacks_normals = attributes.normal.is_none();
        let tangent_set =
            needs.normal_map_set.filter(|_| lacks_normals || attributes.tangent.is_none());
        if corners == 3 {
            if lacks_normals || tangent_set.is_some() {
                document.spend::<ModelVertex>(indices.len())?;
                let mut list = collect_exact(indices.iter().map(|&i| Ok(vertices[i as usize])))?;
                if lacks_normals {
                    shading::flat_normals(&mut list);
                }
                if let Some(uv_set) = tangent_set {
                    shading::tangents(&mut list, uv_set)?;
                }
                (vertices, indices) = shading::weld(&list)?;
            }
            // glTF's front faces are counter-clockwise, and XNA's clockwise.
            indices.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }

        let mut bounds = BoundingBox::EMPTY;
        vertices.iter().for_each(|vertex| bounds.include(vertex.position.into()));
        Ok(Some(Self {
            vertices,
            indices,
            primitive_type: if corners == 3 {
                PrimitiveType::TriangleList
            } else {
                PrimitiveType::LineList
            },
            has_normals: !lacks_normals,
            has_colors: attributes.color.is_some(),
            bounds,
            bones: palette.bones,
        }))
    }
}

/// The corners of each shape, and the shapes as a plain list.
fn read_indices(
    document: &Document<'_>,
    source: &Primitive,
    vertex_count: usize,
) -> Result<(usize, Vec<u32>)> {
    let accessor =
        source.indices.map(|i| Accessor::open(document, i, &[Type::Scalar])).transpose()?;
    let count = accessor.as_ref().map_or(vertex_count, Accessor::count);
    let mode = known(&source.mode, "mode")?;
    let (corners, shapes) = match mode {
        Mode::Points => bail!(Unsupported, "it is made of points, which are not supported"),
        Mode::Lines => (2, count / 2),
        Mode::LineLoop if count > 1 => (2, count),
        Mode::LineStrip | Mode::LineLoop => (2, count.saturating_sub(1)),
        Mode::Triangles => (3, count / 3),
        Mode::TriangleStrip | Mode::TriangleFan => (3, count.saturating_sub(2)),
    };
    document.spend::<u32>(shapes * corners)?;
    let index = |listed: usize| {
        let (shape, corner) = (listed / corners, listed % corners);
        let at = match mode {
            Mode::Points | Mode::Lines | Mode::Triangles => listed,
            Mode::LineStrip | Mode::LineLoop => (shape + corner) % count,
            Mode::TriangleStrip => shape + [0, 1 + shape % 2, 2 - shape % 2][corner],
            Mode::TriangleFan => [shape + 1, shape + 2, 0][corner],
        };
        let [index] = accessor.as_ref().map_or(Ok([at as u32]), |indices| indices.integers(at))?;
        ensure!(
            (index as usize) < vertex_count,
            Content,
            "index {index} is past its {vertex_count} vertices"
        );
        Ok(index)
    };
    Ok((corners, collect_exact((0..shapes * corners).map(index))?))
}

/// Numbers the vertices in the order of first use, and returns their old numbers.
fn renumber(indices: &mut [u32], vertex_count: usize) -> Result<Vec<u32>> {
    // A table of all the vertices is quickest, unless it is far longer than the indices.
    let use_table = vertex_count <= 16 * indices.len();
    let mut table: Vec<u32> = zeros(if use_table { vertex_count } else { 0 })?;
    let mut few: HashMap<u32, u32> = HashMap::new();
    let mut used: Vec<u32> = with_room(indices.len().min(vertex_count))?;
    for index in indices {
        // One more than the new number.
        let entry =
            if use_table { &mut table[*index as usize] } else { few.entry(*index).or_default() };
        if *entry == 0 {
            used.push(*index);
            *entry = used.len() as u32;
        }
        *index = *entry - 1;
    }
    Ok(used)
}

struct Attributes<'a> {
    position: Accessor<'a>,
    normal: Option<Accessor<'a>>,
    tangent: Option<Accessor<'a>>,
    uv: [Option<Accessor<'a>>; 2],
    color: Option<Accessor<'a>>,
    /// Joints and weights, four to a set.
    influences: Vec<(Accessor<'a>, Accessor<'a>)>,
}

impl<'a> Attributes<'a> {
    fn open(document: &'a Document<'_>, source: &Primitive, needs: Needs) -> Result<Option<Self>> {
        let open = |semantic: Semantic, types: &[Type]| {
            let name = semantic.to_string();
            let index = source.attributes.get(&Checked::Valid(semantic));
            index
                .map(|&i| Accessor::open(document, i, types).map_err(|e| e.about(name)))
                .transpose()
        };
        let Some(position) = open(Semantic::Positions, &[Type::Vec3])? else { return Ok(None) };
        let mut influences = Vec::new();
        for set in (0..).take_while(|_| needs.max_bones.is_some()) {
            let joints = open(Semantic::Joints(set), &[Type::Vec4])?;
            let weights = open(Semantic::Weights(set), &[Type::Vec4])?;
            ensure!(
                joints.is_some() == weights.is_some(),
                Content,
                "it has only one of JOINTS_{set} and WEIGHTS_{set}"
            );
            let Some(pair) = joints.zip(weights) else { break };
            influences.push(pair);
        }
        let [first, second] = needs
            .uv_sets
            .map(|set| set.map_or(Ok(None), |set| open(Semantic::TexCoords(set), &[Type::Vec2])));
        Ok(Some(Self {
            position,
            normal: open(Semantic::Normals, &[Type::Vec3])?,
            tangent: open(Semantic::Tangents, &[Type::Vec4])?,
            uv: [first?, second?],
            color: open(Semantic::Colors(0), &[Type::Vec3, Type::Vec4])?,
            influences,
        }))
    }

    fn vertex(&self, index: usize, palette: &mut Palette) -> Result<ModelVertex> {
        fn read<const N: usize>(source: &Option<Accessor<'_>>, index: usize) -> Result<[f32; N]> {
            source.as_ref().map_or(Ok([0.0; N]), |accessor| accessor.floats(index))
        }
        // Exporters do write NaN for the normals, tangents and UVs of degenerate faces.
        let uv = |set: usize| {
            let uv = read(&self.uv[set], index)?;
            Ok::<_, crate::error::Error>(if Vec2::from(uv).is_finite() { uv } else { [0.0; 2] })
        };
        let mut vertex = ModelVertex {
            position: self.position.finite(index)?,
            uv: [uv(0)?, uv(1)?],
            color: self.color.as_ref().map_or(Ok([1.0; 4]), |color| color.finite(index))?,
            ..bytemuck::Zeroable::zeroed()
        };
        let (normal, tangent) = (read(&self.normal, index)?, read(&self.tangent, index)?);
        vertex.set_frame(Vec3::from(normal), Vec4::from(tangent));

        if !self.influences.is_empty() {
            for (slot, (joint, weight)) in self.strongest(index)?.into_iter().enumerate() {
                if weight > 0.0 {
                    // A number that does not fit is refused once the joints have been counted.
                    vertex.bones[slot] = palette.bone(joint, vertex.position.into()) as u8;
                    vertex.weights[slot] = weight;
                }
            }
        }
        Ok(vertex)
    }

    /// A vertex's four strongest joints, with weights that add up to 1.
    fn strongest(&self, index: usize) -> Result<[(u32, f32); 4]> {
        let mut best = [(0, 0.0f32); 4];
        for (joints, weights) in &self.influences {
            let (joints, weights) = (joints.integers::<4>(index)?, weights.finite::<4>(index)?);
            for (joint, weight) in joints.into_iter().zip(weights) {
                if let Some(rank) = best.iter().position(|&(_, known)| weight > known) {
                    best[rank..].rotate_right(1);
                    best[rank] = (joint, weight);
                }
            }
        }
        // A vertex that was never weighted follows the first joint, rather than collapsing.
        if best[0].1 == 0.0 {
            best[0].1 = 1.0;
        }
        let total: f64 = best.iter().map(|&(_, weight)| f64::from(weight)).sum();
        Ok(best.map(|(joint, weight)| (joint, (f64::from(weight) / total) as f32)))
    }
}

/// Numbers the joints that a primitive uses, so that a large skeleton still fits in each draw.
#[derive(Default)]
struct Palette {
    bones: Vec<Bone>,
    numbers: HashMap<u32, usize>,
}

impl Palette {
    fn bone(&mut self, joint: u32, position: Vec3) -> usize {
        let number = *self.numbers.entry(joint).or_insert(self.bones.len());
        if number == self.bones.len() {
            self.bones.push(Bone { joint, bounds: BoundingBox::EMPTY });
        }
        self.bones[number].bounds.include(position);
        number
    }
}
