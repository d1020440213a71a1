//! A glTF mesh as lists of vertices and indices.

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use super::accessor::{Accessor, Type};
use super::container::{DRACO, require};
use super::document::Document;
use super::fields::Fields;
use super::read::VARIANTS;
use crate::error::{Result, ensure, error};
use crate::fallible::{try_collect, try_with_capacity, try_zeroed};
use crate::graphics::PrimitiveType;
use crate::model::{MaterialData, MeshData, ModelVertex, MorphDelta, PrimitiveData};

const MAX_UV_SETS: usize = 64;

#[derive(Clone, Copy)]
enum Mode {
    Points,
    Lines,
    LineLoop,
    LineStrip,
    Triangles,
    TriangleStrip,
    TriangleFan,
}

const MODES: [(u32, Mode); 7] = [
    (0, Mode::Points),
    (1, Mode::Lines),
    (2, Mode::LineLoop),
    (3, Mode::LineStrip),
    (4, Mode::Triangles),
    (5, Mode::TriangleStrip),
    (6, Mode::TriangleFan),
];

/// A primitive that Draco has decoded.
#[cfg_attr(not(feature = "draco"), expect(dead_code))]
pub(super) struct DracoPrimitive {
    /// A list of counter-clockwise triangles.
    pub indices: Vec<u32>,
    pub attributes: Vec<(String, Vec<u8>)>,
}

pub(super) fn read(
    document: &Document<'_>,
    source: Fields<'_>,
    materials: &[MaterialData],
    is_skinned: bool,
) -> Result<MeshData> {
    let mut primitives: Vec<PrimitiveData> = Vec::new();
    for (number, fields) in source.list("primitives")?.enumerate() {
        let primitive = unpack(document, fields).and_then(|unpacked| {
            Reader { document, fields, unpacked }.primitive(materials, is_skinned)
        });
        primitives.push(primitive.map_err(|e| e.about(format_args!("primitive {number}")))?);
    }
    // glTF has no field for morph target names, so exporters put them in `extras.targetNames`.
    let extras = source.extras();
    let parsed: Option<serde_json::Value> = extras.as_ref().and_then(|text| text.parse().ok());
    let names = parsed.iter().filter_map(|extras| extras["targetNames"].as_array()).flatten();
    Ok(MeshData {
        primitives,
        morph_weights: source.numbers("weights")?,
        morph_names: names.map(|name| name.as_str().unwrap_or_default().to_owned()).collect(),
        extras,
        ..MeshData::default()
    })
}

fn unpack(document: &Document<'_>, fields: Fields<'_>) -> Result<Option<DracoPrimitive>> {
    if !fields.extension(DRACO).exists() {
        return Ok(None);
    }
    #[cfg(feature = "draco")]
    return require(DRACO)
        .and(super::draco::unpack(document, fields, fields.extension(DRACO)).map(Some));
    #[cfg(not(feature = "draco"))]
    {
        let is_stored = |&(_, index): &(&str, usize)| {
            matches!(document.accessor(index).and_then(|a| a.index("bufferView")), Ok(Some(_)))
        };
        if fields.object("attributes").named_indices()?.iter().all(is_stored) {
            Ok(None)
        } else {
            require(DRACO).map(|()| None)
        }
    }
}

struct Reader<'a> {
    document: &'a Document<'a>,
    fields: Fields<'a>,
    unpacked: Option<DracoPrimitive>,
}

/// The joints and the weights of each vertex.
type Influences = (Vec<[u16; 8]>, Vec<[f32; 8]>);

impl Reader<'_> {
    fn primitive(&self, materials: &[MaterialData], is_skinned: bool) -> Result<PrimitiveData> {
        let mut primitive = PrimitiveData::new(PrimitiveType::TriangleList, Vec::new(), Vec::new());
        primitive.material = self.fields.index("material")?;
        primitive.extras = self.fields.extras();
        for mapping in self.fields.extension(VARIANTS).list("mappings")? {
            let material = mapping.required_index("material")?;
            let variants = mapping.indices("variants")?.into_iter();
            primitive.variant_materials.extend(variants.map(|variant| (variant, material)));
        }
        // glTF says to skip a primitive with no positions.
        let Some(positions) = self.attribute("POSITION", &[Type::Vec3])? else {
            return Ok(primitive);
        };
        (primitive.primitive_type, primitive.indices) = self.indices(positions.count())?;
        // Primitives often share one long array of vertices, so each takes only those that it uses.
        let used = &renumber(&mut primitive.indices, positions.count())?;
        self.document.spend::<[ModelVertex; 2]>(used.len())?;

        primitive.positions = gather(used, |i| positions.finite(i).map(Vec3::from))?;
        primitive.normals = self.list("NORMAL", &[Type::Vec3], used, Accessor::floats::<3>)?;
        primitive.tangents = self.list("TANGENT", &[Type::Vec4], used, Accessor::floats::<4>)?;
        primitive.colors =
            self.list("COLOR_0", &[Type::Vec3, Type::Vec4], used, Accessor::finite::<4>)?;
        let own = primitive.materials().filter_map(|material| materials.get(material));
        let tangent_set = own.clone().find_map(MaterialData::tangent_set);
        let needed: Vec<usize> =
            own.flat_map(|m| m.used_maps()).map(|(_, map)| map.uv_set).collect();
        primitive.uvs = self.uvs(used, &needed)?;
        match self.influences(used) {
            Err(error) if !is_skinned => log::warn!("{error}; no skin uses it, so it is ignored"),
            influences => (primitive.joints, primitive.weights) = influences?,
        }
        primitive.morph_targets = self.morph_targets(used, positions.count(), &needed)?;

        if primitive.is_incomplete(tangent_set) {
            // At worst, every index gets its own vertex.
            let deltas: usize = primitive.morph_targets.iter().map(Vec::len).sum();
            self.document.spend::<ModelVertex>(primitive.indices.len())?;
            self.document
                .spend::<MorphDelta>(deltas.saturating_mul(primitive.indices.len() / used.len()))?;
            primitive.complete(tangent_set)?;
        }
        Ok(primitive)
    }

    fn attribute(&self, name: &str, types: &[Type]) -> Result<Option<Accessor<'_>>> {
        let Some(index) = self.fields.object("attributes").index(name)? else { return Ok(None) };
        let accessor = Accessor::open(self.document, index, types).map_err(|e| e.about(name))?;
        #[cfg(feature = "draco")]
        if let Some((_, bytes)) =
            self.unpacked.iter().flat_map(|u| &u.attributes).find(|a| a.0 == name)
        {
            return Ok(Some(accessor.with_data(bytes)));
        }
        Ok(Some(accessor))
    }

    /// Reads an attribute for the `used` vertices. The result is empty if the primitive lacks the attribute.
    fn list<'a, T: From<[f32; N]>, const N: usize>(
        &'a self,
        name: &str,
        types: &[Type],
        used: &[u32],
        read: fn(&Accessor<'a>, usize) -> Result<[f32; N]>,
    ) -> Result<Vec<T>> {
        let Some(accessor) = self.attribute(name, types)? else { return Ok(Vec::new()) };
        gather(used, |index| read(&accessor, index).map(T::from)).map_err(|e| e.about(name))
    }

    fn uvs(&self, used: &[u32], needed: &[usize]) -> Result<Vec<Vec<Vec2>>> {
        let mut sets: Vec<Vec<Vec2>> = Vec::new();
        for name in self.fields.object("attributes").keys() {
            let Some(Ok(set)) = name.strip_prefix("TEXCOORD_").map(str::parse::<usize>) else {
                continue;
            };
            let read = || {
                ensure!(
                    set < MAX_UV_SETS,
                    OutOfRange,
                    "{name} is over the limit of {MAX_UV_SETS} UV sets"
                );
                self.document.spend::<Vec2>(used.len())?;
                self.list(name, &[Type::Vec2], used, Accessor::floats::<2>)
            };
            match read() {
                Err(error) if !needed.contains(&set) => {
                    log::warn!("{error}; no material uses it, so it is ignored")
                }
                uvs => {
                    let uvs = uvs?;
                    sets.resize(sets.len().max(set + 1), Vec::new());
                    sets[set] = uvs;
                }
            }
        }
        Ok(sets)
    }

    /// Returns the indices as a point, line or triangle list, expanding strips, loops and fans.
    fn indices(&self, vertex_count: usize) -> Result<(PrimitiveType, Vec<u32>)> {
        let stored = self.fields.index("indices")?.filter(|_| self.unpacked.is_none());
        let accessor =
            stored.map(|i| Accessor::open(self.document, i, &[Type::Scalar])).transpose()?;
        let (mode, count) = match &self.unpacked {
            Some(unpacked) => (Mode::Triangles, unpacked.indices.len()),
            None => (
                self.fields.choice("mode", &MODES)?.unwrap_or(Mode::Triangles),
                accessor.as_ref().map_or(vertex_count, Accessor::count),
            ),
        };
        let (arity, shapes) = match mode {
            Mode::Points => (1, count),
            Mode::Lines => (2, count / 2),
            Mode::LineLoop if count > 1 => (2, count),
            Mode::LineStrip | Mode::LineLoop => (2, count.saturating_sub(1)),
            Mode::Triangles => (3, count / 3),
            Mode::TriangleStrip | Mode::TriangleFan => (3, count.saturating_sub(2)),
        };
        self.document.spend::<[u32; 2]>(shapes * arity)?;
        let index = |listed: usize| {
            // glTF's front faces are counter-clockwise, and XNA's clockwise.
            let (shape, vertex) = (listed / arity, listed % arity);
            let vertex = if arity == 3 { [0, 2, 1][vertex] } else { vertex };
            let at = match mode {
                Mode::Points | Mode::Lines | Mode::Triangles => shape * arity + vertex,
                Mode::LineStrip | Mode::LineLoop => (shape + vertex) % count,
                Mode::TriangleStrip => shape + [0, 1 + shape % 2, 2 - shape % 2][vertex],
                Mode::TriangleFan => [shape + 1, shape + 2, 0][vertex],
            };
            let index = match (&self.unpacked, &accessor) {
                (Some(unpacked), _) => unpacked.indices[at],
                (None, Some(accessor)) => accessor.integers::<1>(at)?[0],
                (None, None) => at as u32,
            };
            let fits = (index as usize) < vertex_count;
            ensure!(fits, Content, "index {index} is out of range for {vertex_count} vertices");
            Ok(index)
        };
        let kinds =
            [PrimitiveType::PointList, PrimitiveType::LineList, PrimitiveType::TriangleList];
        Ok((kinds[arity - 1], try_collect((0..shapes * arity).map(index))?))
    }

    /// Reads each vertex's joints and weights. If there are more than eight, the strongest are kept.
    fn influences(&self, used: &[u32]) -> Result<Influences> {
        let (mut all_joints, mut all_weights): Influences = Default::default();
        for set in 0.. {
            let joints = self.attribute(&format!("JOINTS_{set}"), &[Type::Vec4])?;
            let weights = self.attribute(&format!("WEIGHTS_{set}"), &[Type::Vec4])?;
            let is_paired = joints.is_some() == weights.is_some();
            ensure!(is_paired, Content, "it has only one of JOINTS_{set} and WEIGHTS_{set}");
            let Some((joints, weights)) = joints.zip(weights) else { break };
            self.document.spend::<[u16; 48]>(used.len())?;
            if set == 0 {
                (all_joints, all_weights) = (try_zeroed(used.len())?, try_zeroed(used.len())?);
            }
            for ((&vertex, kept), kept_weights) in
                used.iter().zip(&mut all_joints).zip(&mut all_weights)
            {
                let pairs = joints.integers::<4>(vertex as usize)?.into_iter();
                for (number, (joint, weight)) in
                    pairs.zip(weights.finite::<4>(vertex as usize)?).enumerate()
                {
                    let weakest =
                        || (0..8).min_by(|&a, &b| kept_weights[a].total_cmp(&kept_weights[b]));
                    let slot = if set < 2 { set * 4 + number } else { weakest().unwrap_or(0) };
                    if weight > kept_weights[slot] {
                        let past =
                            |_| error!(Content, "joint {joint} is over the limit of {}", u16::MAX);
                        (kept[slot], kept_weights[slot]) =
                            (joint.try_into().map_err(past)?, weight);
                    }
                }
            }
        }
        Ok((all_joints, all_weights))
    }

    /// Reads the morph targets. `needed` lists the UV sets that the primitive's materials use.
    fn morph_targets(
        &self,
        used: &[u32],
        vertex_count: usize,
        needed: &[usize],
    ) -> Result<Vec<Vec<MorphDelta>>> {
        let open = |target: Fields<'_>| -> Result<Target<'_>> {
            for set in needed.iter().filter(|&&set| set > 1) {
                let is_morphed = target.index(&format!("TEXCOORD_{set}"))?.is_some();
                ensure!(
                    !is_morphed,
                    Unsupported,
                    "it morphs UV set {set}; the limit is sets 0 and 1"
                );
            }
            let open = |name: &str, types: &[Type]| {
                let Some(index) = target.index(name)? else { return Ok(None) };
                let accessor = Accessor::open(self.document, index, types)?;
                let count = accessor.count();
                ensure!(
                    count >= vertex_count,
                    Content,
                    "accessor {index} has {count} elements for {vertex_count} vertices"
                );
                Ok(Some(accessor))
            };
            // Some exporters give tangents their fourth component here too.
            let wide = |name: &str| open(name, &[Type::Vec3, Type::Vec4]);
            let uvs = |name: &str| open(name, &[Type::Vec2]);
            let lists = [
                wide("POSITION")?,
                wide("NORMAL")?,
                wide("TANGENT")?,
                uvs("TEXCOORD_0")?,
                uvs("TEXCOORD_1")?,
                wide("COLOR_0")?,
            ];
            let counts = lists
                .iter()
                .flatten()
                .map(|list| list.sparse_only_entries().map_or(used.len(), <[_]>::len));
            self.document.spend::<MorphDelta>(counts.sum::<usize>().min(used.len()))?;
            Ok(lists)
        };
        let name = |number: usize| {
            move |e: crate::error::Error| e.about(format_args!("morph target {number}"))
        };
        // All targets are charged to the memory budget before any is read.
        let targets = self.fields.list("targets")?.enumerate();
        let targets =
            targets.map(|(i, target)| open(target).map_err(name(i))).collect::<Result<Vec<_>>>()?;
        targets
            .iter()
            .enumerate()
            .map(|(i, target)| deltas(target, used).map_err(name(i)))
            .collect()
    }
}

/// A morph target's positions, normals, tangents, two sets of UVs, and colours.
type Target<'a> = [Option<Accessor<'a>>; 6];

/// The vertices that a target changes.
fn deltas(target: &Target<'_>, used: &[u32]) -> Result<Vec<MorphDelta>> {
    let sparse: Option<Vec<&[[u32; 2]]>> =
        target.iter().flatten().map(Accessor::sparse_only_entries).collect();
    let candidates: Vec<u32> = match sparse {
        None => (0..used.len() as u32).collect(),
        Some(lists) => {
            let places = lists.into_iter().flatten();
            let mut vertices: Vec<u32> = places
                .filter_map(|place| Some(used.binary_search(&place[0]).ok()? as u32))
                .collect();
            vertices.sort_unstable();
            vertices.dedup();
            vertices
        }
    };
    let mut deltas: Vec<MorphDelta> = try_with_capacity(candidates.len())?;
    for vertex in candidates {
        let (index, [position, normal, tangent, uv0, uv1, color]) =
            (used[vertex as usize] as usize, target);
        let offset = |list: &Option<Accessor<'_>>| -> Result<Vec4> {
            let Some(list) = list else { return Ok(Vec4::ZERO) };
            let mut offset = Vec4::from(list.floats(index)?);
            offset.w *= f32::from(list.layout().1 == 4);
            Ok(offset.map(|number| if number.is_finite() { number } else { 0.0 }))
        };
        let position = position.as_ref().map_or(Ok([0.0; 3]), |list| list.finite(index))?.into();
        let delta = MorphDelta {
            vertex,
            position,
            normal: offset(normal)?.xyz(),
            tangent: offset(tangent)?.xyz(),
            uvs: [offset(uv0)?.xy(), offset(uv1)?.xy()],
            color: offset(color)?,
        };
        if delta != MorphDelta::new(vertex, Vec3::ZERO) {
            deltas.push(delta);
        }
    }
    deltas.shrink_to_fit();
    Ok(deltas)
}

fn gather<T>(used: &[u32], read: impl Fn(usize) -> Result<T>) -> Result<Vec<T>> {
    try_collect(used.iter().map(|&index| read(index as usize)))
}

/// Compacts `indices` to number only the used vertices, in order, and returns those vertices' original indices.
fn renumber(indices: &mut [u32], vertex_count: usize) -> Result<Vec<u32>> {
    let mut used: Vec<u32> = try_with_capacity(indices.len())?;
    // A remap table is fastest, unless there are far more vertices than indices.
    if vertex_count > 16 * indices.len() {
        used.extend_from_slice(indices);
        used.sort_unstable();
        used.dedup();
        indices
            .iter_mut()
            .for_each(|index| *index = used.partition_point(|old| old < index) as u32);
        return Ok(used);
    }
    let mut table: Vec<u32> = try_zeroed(vertex_count)?;
    indices.iter().for_each(|&index| table[index as usize] = 1);
    for (entry, old) in table.iter_mut().zip(0..).filter(|(entry, _)| **entry != 0) {
        *entry = used.len() as u32;
        used.push(old);
    }
    indices.iter_mut().for_each(|index| *index = table[*index as usize]);
    Ok(used)
}
