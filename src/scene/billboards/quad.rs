//! The instance that `shaders/scene/billboard_vertex.glsl` makes a quad of.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use crate::graphics::{
    Color, Vertex, VertexDeclaration, VertexElement, VertexElementFormat as Format,
    VertexElementUsage as Usage,
};

/// The shader has these numbers too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum QuadKind {
    Facing,
    Axial,
    Stretched,
    Ribbon,
    Line,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Quad {
    /// Of a ribbon's segment or a line, the middle, by which it is sorted.
    pub position_and_rotation: Vec4,
    /// Of those two, X is where their points start among the batch's vectors.
    pub axis_and_opacity: Vec4,
    /// Of a line, the width in pixels, and the depth that it is drawn at or −1.
    pub size_and_intensity: Vec3,
    pub color: Color,
    /// The corner and the size, in texels. With no size, it is the whole texture.
    pub source: [i16; 4],
    /// Its material's number in the batch, its kind, and its texture's slot in the draw.
    pub material: u16,
    pub kind: u16,
    pub slot: u16,
    pub unused: u16,
}

impl Vertex for Quad {
    const DECLARATION: VertexDeclaration = VertexDeclaration::new(&[
        VertexElement::new(0, Format::Vector4, Usage::TextureCoordinate(4)),
        VertexElement::new(16, Format::Vector4, Usage::TextureCoordinate(5)),
        VertexElement::new(32, Format::Vector3, Usage::TextureCoordinate(6)),
        VertexElement::new(44, Format::Color, Usage::Color(0)),
        VertexElement::new(48, Format::Short4, Usage::TextureCoordinate(7)),
        VertexElement::new(56, Format::Short4, Usage::TextureCoordinate(3)),
    ])
    .with_instance_frequency(1);
}

impl Quad {
    /// A ribbon's segment or a line.
    pub fn between(kind: QuadKind, middle: Vec3, first_vector: usize) -> Self {
        Self {
            position_and_rotation: middle.extend(0.0),
            axis_and_opacity: Vec4::new(first_vector as f32, 0.0, 0.0, 1.0),
            size_and_intensity: Vec3::Z,
            kind: kind as u16,
            ..Self::zeroed()
        }
    }
}
