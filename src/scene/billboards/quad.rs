//! What `shaders/scene/billboard_vertex.glsl` makes a quad of.
//!
//! Quads are uploaded to a float texture in the order of the calls, and an instance is only a quad's number.
//! Gathering them in sorted order would miss the processor's cache for each, and cost more than all the rest.

use bytemuck::{Pod, Zeroable};
use glam::{UVec4, Vec3, Vec4, uvec4};

use crate::graphics::{
    Color, Rectangle, Vertex, VertexDeclaration, VertexElement, VertexElementFormat,
    VertexElementUsage,
};

/// With this bit above 30 others, they are a normal float, which a texture holds unchanged. Only an exponent of all
/// ones is not, and no side of a texture is that long.
const NORMAL: u32 = 1 << 30;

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
    /// Of a line, X is the width in pixels, and Y the depth that it is drawn at or −1.
    pub size_and_intensity: Vec4,
    pub packed: Packed,
}

/// The source's corner and its size, at 15 bits a number; the colour without its alpha; and the material's
/// number, the alpha and the kind.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Packed(UVec4);

impl Packed {
    /// A source with no size is the whole texture.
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
    /// A ribbon's segment or a line.
    pub fn between(packed: Packed, middle: Vec3, first_vector: usize) -> Self {
        Self {
            position_and_rotation: middle.extend(0.0),
            axis_and_opacity: Vec4::new(first_vector as f32, 0.0, 0.0, 1.0),
            size_and_intensity: Vec4::Z,
            packed,
        }
    }
}

/// A quad's number. The top byte may hold its texture's slot plus 1; otherwise that is its texture's number.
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
