//! `ModelVertex`, and its conversion to and from the GPU's vertex streams.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use crate::error::Result;
use crate::fallible::try_with_capacity;
use crate::graphics::mesh_streams::{
    ColorStream, DeformationStream, MESH_STREAM_COUNT, PositionStream, SecondUvStream,
    SurfaceStream,
};
use crate::graphics::{
    GraphicsDevice, PooledMesh, Vertex, VertexDeclaration, VertexElement,
    VertexElementFormat as Format, VertexElementUsage as Usage,
};

/// A vertex of a [`ModelMeshPart`](super::ModelMeshPart), before morphing and skinning.
///
/// Its private fields occupy the blend weight, blend indices, and texture coordinate 2 and 3 attributes. A shader
/// reads those through `cna/model.glsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ModelVertex {
    /// The position, in mesh space.
    pub position: [f32; 3],
    /// The unit normal.
    pub normal: [f32; 3],
    /// The unit tangent, perpendicular to the normal, and in w the sign of the bitangent.
    pub tangent: [f32; 4],
    /// Texture coordinates 0 and 1.
    pub uv: [[f32; 2]; 2],
    /// The linear colour, in floats because 8 bits would cause banding.
    pub color: [f32; 4],
    pub(super) deformation: DeformationStream,
}

impl ModelVertex {
    /// Whether the vertex needs each optional stream: second UV set, colour and deformation.
    pub(super) fn extras(&self) -> [bool; 3] {
        [
            self.uv[1] != [0.0; 2],
            self.color != [1.0; 4],
            self.deformation != DeformationStream::NONE,
        ]
    }
}

const UNIT: f32 = i16::MAX as f32;

/// Packs vertices into the bytes of each stream. `extras` selects the three optional streams.
pub(super) fn pack(
    vertices: &[ModelVertex],
    extras: [bool; 3],
) -> Result<[Vec<u8>; MESH_STREAM_COUNT]> {
    fn stream<T: Pod>(
        vertices: &[ModelVertex],
        part: impl Fn(&ModelVertex) -> T,
    ) -> Result<Vec<u8>> {
        let mut bytes: Vec<u8> = try_with_capacity(vertices.len() * size_of::<T>())?;
        vertices
            .iter()
            .for_each(|vertex| bytes.extend_from_slice(bytemuck::bytes_of(&part(vertex))));
        Ok(bytes)
    }
    let snorm = |vector: Vec4| (vector * UNIT).round().to_array().map(|value| value as i16);
    let [uvs, colors, deformations] =
        extras.map(|is_wanted| if is_wanted { vertices } else { &[] });
    Ok([
        stream(vertices, |vertex| PositionStream(vertex.position))?,
        stream(vertices, |vertex| SurfaceStream {
            normal: snorm(Vec3::from(vertex.normal).extend(0.0)),
            tangent: snorm(vertex.tangent.into()),
            uv: vertex.uv[0],
        })?,
        stream(uvs, |vertex| SecondUvStream(vertex.uv[1]))?,
        stream(colors, |vertex| ColorStream(vertex.color))?,
        stream(deformations, |vertex| vertex.deformation)?,
    ])
}

pub(super) fn unpack(device: &mut GraphicsDevice, mesh: &PooledMesh) -> Result<Vec<ModelVertex>> {
    let positions: Vec<PositionStream> = mesh.stream(device, 0)?;
    let surfaces: Vec<SurfaceStream> = mesh.stream(device, 1)?;
    let uvs: Vec<SecondUvStream> = mesh.stream(device, 2)?;
    let colors: Vec<ColorStream> = mesh.stream(device, 3)?;
    let deformations: Vec<DeformationStream> = mesh.stream(device, 4)?;
    let float = |vector: [i16; 4]| Vec4::from(vector.map(f32::from)) / UNIT;
    let mut vertices: Vec<ModelVertex> = try_with_capacity(positions.len())?;
    vertices.extend(positions.iter().zip(&surfaces).enumerate().map(
        |(index, (position, surface))| ModelVertex {
            position: position.0,
            normal: float(surface.normal).truncate().into(),
            tangent: float(surface.tangent).into(),
            uv: [surface.uv, uvs.get(index).map_or([0.0; 2], |uv| uv.0)],
            color: colors.get(index).map_or([1.0; 4], |color| color.0),
            deformation: deformations.get(index).copied().unwrap_or(DeformationStream::NONE),
        },
    ));
    Ok(vertices)
}

/// Returns an orthonormal normal and tangent for any input, since a zero or NaN in either would shade black.
pub(super) fn frame(normal: Vec3, tangent: Vec4) -> (Vec3, Vec4) {
    let normal = normal.normalize_or(Vec3::Z);
    let across = tangent.truncate() - normal * normal.dot(tangent.truncate());
    let across = across.try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
    (normal, across.extend(if tangent.w < 0.0 { -1.0 } else { 1.0 }))
}

impl Vertex for ModelVertex {
    const DECLARATION: VertexDeclaration = VertexDeclaration::new(&[
        VertexElement::new(offset_of!(Self, position), Format::Vector3, Usage::Position),
        VertexElement::new(offset_of!(Self, normal), Format::Vector3, Usage::Normal),
        VertexElement::new(offset_of!(Self, tangent), Format::Vector4, Usage::Tangent),
        VertexElement::new(offset_of!(Self, uv), Format::Vector2, Usage::TextureCoordinate(0)),
        VertexElement::new(offset_of!(Self, uv) + 8, Format::Vector2, Usage::TextureCoordinate(1)),
        VertexElement::new(offset_of!(Self, color), Format::Vector4, Usage::Color(0)),
        VertexElement::new(
            offset_of!(Self, deformation.weights),
            Format::Vector4,
            Usage::BlendWeight,
        ),
        VertexElement::new(offset_of!(Self, deformation.bones), Format::Byte4, Usage::BlendIndices),
        VertexElement::new(
            offset_of!(Self, deformation.bones) + 4,
            Format::Byte4,
            Usage::TextureCoordinate(2),
        ),
        VertexElement::new(
            offset_of!(Self, deformation.record),
            Format::Short4,
            Usage::TextureCoordinate(3),
        ),
    ]);
}
