//! Vertex declarations, and the buffers of a model.

use std::mem::offset_of;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use super::input::XnbInput;
use super::object::{XnbObject, XnbValue};
use super::primitives::color;
use crate::error::{Result, bail, ensure};
use crate::fallible::{try_collect, try_to_vec};
use crate::graphics::{
    Color, Vertex, VertexDeclaration, VertexElement, VertexElementFormat as Format,
    VertexElementUsage as Usage,
};

const MAX_VERTICES: usize = 1 << 23;
const MAX_INDICES: usize = 1 << 26;
const MAX_ELEMENTS: usize = 64;

/// The vertex type of an [`XnaModel`](crate::content::XnaModel).
///
/// Attributes that the file lacks are zero, except that the colour is white, the normal is +Z and the first weight
/// is 1.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct XnaVertex {
    /// The position, in the space of the mesh's bone.
    pub position: Vec3,
    /// The surface normal.
    pub normal: Vec3,
    /// The tangent, for normal mapping.
    pub tangent: Vec3,
    /// The binormal (bitangent), for normal mapping.
    pub binormal: Vec3,
    /// Texture coordinates 0 and 1.
    pub uv: [Vec2; 2],
    /// The vertex colour (usage index 0).
    pub color: Color,
    /// The indices of the `SkinnedEffect` bones that influence the vertex.
    pub blend_indices: [u8; 4],
    /// The weight of each of those bones.
    pub blend_weights: [f32; 4],
}

impl Vertex for XnaVertex {
    const DECLARATION: VertexDeclaration = VertexDeclaration::new(&[
        VertexElement::new(offset_of!(Self, position), Format::Vector3, Usage::Position),
        VertexElement::new(offset_of!(Self, normal), Format::Vector3, Usage::Normal),
        VertexElement::new(offset_of!(Self, tangent), Format::Vector3, Usage::Tangent),
        VertexElement::new(offset_of!(Self, binormal), Format::Vector3, Usage::Binormal),
        VertexElement::new(offset_of!(Self, uv), Format::Vector2, Usage::TextureCoordinate(0)),
        VertexElement::new(offset_of!(Self, uv) + 8, Format::Vector2, Usage::TextureCoordinate(1)),
        VertexElement::new(offset_of!(Self, color), Format::Color, Usage::Color(0)),
        VertexElement::new(offset_of!(Self, blend_indices), Format::Byte4, Usage::BlendIndices),
        VertexElement::new(offset_of!(Self, blend_weights), Format::Vector4, Usage::BlendWeight),
    ]);
}

#[derive(Clone)]
pub(super) struct Declaration {
    pub stride: usize,
    /// The elements that `XnaVertex` has a field for, each with its offset.
    elements: Vec<(usize, Format, Usage)>,
    version: u8,
}

/// A vertex buffer as read. In XNA 4.0 it has its own declaration; in XNA 3.1 each mesh part supplies one.
#[derive(Clone)]
pub(super) enum VertexFile {
    Known(Vertices),
    Bytes(Arc<Vec<u8>>),
}

#[derive(Clone)]
pub(in crate::content) struct Vertices {
    pub list: Arc<Vec<XnaVertex>>,
    pub has_normals: bool,
}

#[derive(Clone)]
pub(in crate::content) struct Indices(pub Arc<Vec<u32>>);

impl XnbValue for Declaration {}
impl XnbValue for VertexFile {}
impl XnbValue for Indices {}

fn format(number: u32, version: u8) -> Result<Format> {
    use Format::*;
    const FORMATS: [Format; 12] = [
        Single,
        Vector2,
        Vector3,
        Vector4,
        Color,
        Byte4,
        Short2,
        Short4,
        NormalizedShort2,
        NormalizedShort4,
        HalfVector2,
        HalfVector4,
    ];
    let place = match (version, number) {
        (4, 8 | 11..=14) => u32::MAX,
        (4, 9 | 10) => number - 1,
        (4, 15..) => number - 5,
        _ => number,
    };
    let Some(&format) = FORMATS.get(place as usize) else {
        bail!(Unsupported, "vertex element format {number} is not supported");
    };
    Ok(format)
}

fn usage(number: u32, index: u32, version: u8) -> Option<Usage> {
    use Usage::*;
    // XNA 3.1's numbers for the usages, in XNA 4.0's order.
    const OLD: [u32; 8] = [0, 10, 5, 3, 7, 6, 2, 1];
    let place =
        if version == 4 { OLD.iter().position(|&old| old == number)? } else { number as usize };
    let uv = TextureCoordinate(index as u8);
    let usages = [Position, Color(0), uv, Normal, Binormal, Tangent, BlendIndices, BlendWeight];
    usages.get(place).copied().filter(|&usage| index <= u32::from(usage == uv))
}

pub(super) fn read_declaration(input: &mut XnbInput<'_>) -> Result<Declaration> {
    let version = input.version;
    let stride = if version == 4 { None } else { Some(input.read::<u32>()? as usize) };
    let count = input.count()?;
    ensure!(
        count <= MAX_ELEMENTS,
        OutOfRange,
        "{count} vertex elements are over the limit of {MAX_ELEMENTS}"
    );
    let (mut elements, mut end) = (Vec::new(), 0);
    for _ in 0..count {
        let [offset, kind, meaning, index]: [u32; 4] = if version == 4 {
            let (_stream, offset) = (input.read::<u16>()?, input.read::<u16>()?);
            let [kind, _method, meaning, index] = input.read::<u32>()?.to_le_bytes().map(u32::from);
            [offset.into(), kind, meaning, index]
        } else {
            [input.read()?, input.read()?, input.read()?, input.read()?]
        };
        let format = format(kind, version)?;
        end = end.max(offset as usize + format.native().size_bytes() as usize);
        match usage(meaning, index, version) {
            Some(usage) => elements.push((offset as usize, format, usage)),
            None => log::warn!(
                "an XnaVertex has no field for element usage {meaning} with index {index}"
            ),
        }
    }
    let stride = stride.unwrap_or(end);
    ensure!(
        (1..=stride).contains(&end),
        Content,
        "a vertex's elements take {end} bytes, and its stride is {stride}"
    );
    Ok(Declaration { stride, elements, version })
}

fn from_half(bits: u16) -> f32 {
    // A half float's bits, shifted into an `f32`, represent its value divided by 2¹¹².
    let scale = f32::from_bits((127 + 112) << 23);
    f32::from_bits(u32::from(bits & 0x8000) << 16 | u32::from(bits & 0x7FFF) << 13) * scale
}

impl Declaration {
    fn value(&self, format: Format, bytes: &[u8]) -> Vec4 {
        let bytes = &bytes[..format.native().size_bytes() as usize];
        let mut value = [0.0; 4];
        let mut of_shorts = |convert: fn(i16) -> f32| {
            let shorts = bytes.as_chunks().0.iter().map(|&short| i16::from_le_bytes(short));
            value.iter_mut().zip(shorts).for_each(|(to, short)| *to = convert(short));
        };
        match format {
            Format::Color => {
                return color(bytemuck::pod_read_unaligned(bytes), self.version).into();
            }
            Format::Byte4 => value = [0, 1, 2, 3].map(|at| bytes[at].into()),
            Format::Short2 | Format::Short4 => of_shorts(f32::from),
            Format::NormalizedShort2 | Format::NormalizedShort4 => {
                of_shorts(|short| (f32::from(short) / 32767.0).max(-1.0));
            }
            Format::HalfVector2 | Format::HalfVector4 => of_shorts(|short| from_half(short as u16)),
            _ => bytemuck::bytes_of_mut(&mut value)[..bytes.len()].copy_from_slice(bytes),
        }
        value.into()
    }

    /// `total` counts the vertices of the whole file.
    pub fn convert(&self, bytes: &[u8], total: &mut usize) -> Result<Vertices> {
        *total += bytes.len() / self.stride;
        ensure!(
            *total <= MAX_VERTICES,
            OutOfRange,
            "{total} vertices are over the limit of {MAX_VERTICES}"
        );
        let blend_weights = [1.0, 0.0, 0.0, 0.0];
        let blank =
            XnaVertex { normal: Vec3::Z, color: Color::WHITE, blend_weights, ..Zeroable::zeroed() };
        let list = try_collect(bytes.chunks_exact(self.stride).map(|bytes| {
            let mut vertex = blank;
            for &(offset, format, usage) in &self.elements {
                let value = self.value(format, &bytes[offset..]);
                match usage {
                    Usage::Position => vertex.position = value.truncate(),
                    Usage::Normal => vertex.normal = value.truncate(),
                    Usage::Tangent => vertex.tangent = value.truncate(),
                    Usage::Binormal => vertex.binormal = value.truncate(),
                    Usage::TextureCoordinate(set) => {
                        vertex.uv[usize::from(set)] = Vec2::new(value.x, value.y)
                    }
                    Usage::Color(_) if format == Format::Vector3 => {
                        vertex.color = value.truncate().into()
                    }
                    Usage::Color(_) => vertex.color = value.into(),
                    Usage::BlendIndices => {
                        vertex.blend_indices = value.to_array().map(|bone| bone as u8)
                    }
                    Usage::BlendWeight => vertex.blend_weights = value.into(),
                    _ => unreachable!("a declaration keeps only what a vertex has room for"),
                }
            }
            Ok(vertex)
        }))?;
        let has_normals = self.elements.iter().any(|element| element.2 == Usage::Normal);
        Ok(Vertices { list: Arc::new(list), has_normals })
    }
}

pub(super) fn read_buffer(input: &mut XnbInput<'_>) -> Result<VertexFile> {
    input.refuse_xbox("a model")?;
    if input.version == 4 {
        return Ok(VertexFile::Bytes(Arc::new(try_to_vec(input.counted_bytes()?)?)));
    }
    let declaration = read_declaration(input)?;
    let count = input.count()?;
    let bytes = input.bytes(count.saturating_mul(declaration.stride))?;
    declaration.convert(bytes, &mut input.vertices).map(VertexFile::Known)
}

pub(super) fn read_indices(input: &mut XnbInput<'_>) -> Result<Indices> {
    let size = if input.read()? { 2 } else { 4 };
    let stored = input.counted_bytes()?.chunks_exact(size);
    let count = stored.len();
    ensure!(
        count <= MAX_INDICES,
        OutOfRange,
        "{count} indices are over the limit of {MAX_INDICES}"
    );
    let number =
        |bytes: &[u8]| Ok(bytes.iter().rfold(0, |index, &byte| index << 8 | u32::from(byte)));
    Ok(Indices(Arc::new(try_collect(stored.map(number))?)))
}

/// Returns the vertices of an XNA 4.0 buffer.
pub(super) fn known(object: &XnbObject) -> Result<Vertices> {
    match object.get()? {
        VertexFile::Known(vertices) => Ok(vertices),
        VertexFile::Bytes(_) => bail!(Content, "a vertex buffer has no declaration"),
    }
}
