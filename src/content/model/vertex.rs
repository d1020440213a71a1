//! The one vertex that every model uses.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use crate::graphics::{
    Vertex, VertexDeclaration, VertexElement, VertexElementFormat as Format,
    VertexElementUsage as Usage,
};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ModelVertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub tangent: [f32; 4],
    pub uv: [[f32; 2]; 2],
    /// Linear, where eight bits would show bands.
    pub color: [f32; 4],
    pub weights: [f32; 4],
    pub bones: [u8; 4],
}

impl ModelVertex {
    /// Sets a unit normal and a unit tangent across it, whatever is given: a zero or NaN in either
    /// would be a black hole in the picture.
    pub fn set_frame(&mut self, normal: Vec3, tangent: Vec4) {
        let normal = normal.normalize_or(Vec3::Z);
        let across = tangent.truncate() - normal * normal.dot(tangent.truncate());
        let across = across.try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
        self.normal = normal.into();
        self.tangent = across.extend(if tangent.w < 0.0 { -1.0 } else { 1.0 }).into();
    }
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
    ]);
}
