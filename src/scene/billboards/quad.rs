//! The per-quad data that `shaders/scene/billboard_vertex.glsl` reads.
//!
//! Quads are uploaded to a float texture in call order, and an instance is only a quad's index. Gathering them in
//! sorted order would cause a CPU cache miss for each, and cost more than everything else together.

use bytemuck::{Pod, Zeroable};
use glam::{UVec4, Vec3, Vec4, uvec4};

use crate::graphics::{
    Color, Rectangle, Vertex, VertexDeclaration, VertexElement, VertexElementFormat,
    VertexElementUsage,
};

/// Setting this bit makes 30 packed bits a normal float, which a texture stores unchanged. The exception is an exponent
/// of all ones, which no texture is large enough to produce.
const NORMAL: u32 = 1 << 30;

/// The discriminants must match the shader's constants.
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
    /// For a ribbon segment or a line, the midpoint, by which it is sorted.
    pub position_and_rotation: Vec4,
    /// For a ribbon segment or a line, X is the index of its first point in the batch's vectors.
    pub axis_and_opacity: Vec4,
    /// For a line, X is the width in pixels, and Y is a fixed depth to draw at, or −1.
    pub size_and_intensity: Vec4,
    pub packed: Packed,
}

/// The source's position and size, at 15 bits a component; the RGB colour; and the material's index, the alpha and the
/// kind.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Packed(UVec4);

impl Packed {
    /// An empty source means the whole texture.
    #[inline(always)]
    pub fn new(kind: QuadKind, material: u16, color: Color, source: Rectangle) -> Self {
        let (Rectangle { x, y, width, height }, color) = (source, bytemuck::cast::<_, u32>(color));
        let last = u32::from(material) | color >> 24 << 16 | (kind as u32) << 24;
        Self(
            uvec4((x | y << 15) as u32, (width | height << 15) as u32, color & 0xFF_FFFF, last)
                | NORMAL,
        )
    }

    #[inline]
    pub fn material(self) -> usize {
        (self.0.w & 0xFFFF) as usize
    }

    pub fn is(self, kind: QuadKind) -> bool {
        self.0.w >> 24 & 7 == kind as u32
    }
}

impl Quad {
    /// Creates the quad of a ribbon segment or a line.
    pub fn between(packed: Packed, middle: Vec3, first_vector: usize) -> Self {
        Self {
            position_and_rotation: middle.extend(0.0),
            axis_and_opacity: Vec4::new(first_vector as f32, 0.0, 0.0, 1.0),
            size_and_intensity: Vec4::Z,
            packed,
        }
    }
}

/// A quad's index. The top byte is its texture's slot plus 1, or 0 if the slot is the texture's index.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct QuadInstance(pub u32);

impl Vertex for QuadInstance {
    const DECLARATION: VertexDeclaration = VertexDeclaration::new(&[VertexElement::new(
        0,
        VertexElementFormat::Byte4,
        VertexElementUsage::TextureCoordinate(3),
    )])
    .with_instance_frequency(1);
}
