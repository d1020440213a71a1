//! The one vertex that every model uses.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use crate::graphics::{
    Vertex, VertexDeclaration, VertexElement, VertexElementFormat as Format,
    VertexElementUsage as Usage,
};

/// The vertex of a [`ModelMeshPart`](super::ModelMeshPart), at rest.
///
/// Its private fields take the blend weights, the blend indices, and texture coordinates 2 and 3.
/// A shader reads those through `cna/model.glsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ModelVertex {
    /// In the mesh's space.
    pub position: [f32; 3],
    /// Of unit length.
    pub normal: [f32; 3],
    /// A unit vector across the normal, and then the sign of the bitangent.
    pub tangent: [f32; 4],
    /// Texture coordinates 0 and 1.
    pub uv: [[f32; 2]; 2],
    /// Linear, where eight bits would show bands.
    pub color: [f32; 4],
    pub(super) weights: [f32; 4],
    /// The low bytes of its first four bones' numbers, and their high bytes.
    pub(super) bones: [[u8; 4]; 2],
    /// Where the rest is in the part's table; `shaders/cna/model.glsl` has the details.
    pub(super) record: [u16; 4],
}

/// A unit normal and a unit tangent across it, whatever is given: a zero or NaN in either would be
/// a black hole in the picture.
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
        VertexElement::new(offset_of!(Self, weights), Format::Vector4, Usage::BlendWeight),
        VertexElement::new(offset_of!(Self, bones), Format::Byte4, Usage::BlendIndices),
        VertexElement::new(offset_of!(Self, bones) + 4, Format::Byte4, Usage::TextureCoordinate(2)),
        VertexElement::new(offset_of!(Self, record), Format::Short4, Usage::TextureCoordinate(3)),
    ]);
}
