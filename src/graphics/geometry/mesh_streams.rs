//! The vertex streams of a pooled mesh. Every mesh has the first two, which take 36 bytes per vertex.
//!
//! A shader may read a stream that its mesh lacks. It then gets a constant, from a one-element buffer with a huge
//! instance divisor.

use bytemuck::{Pod, Zeroable};

use super::VertexElementFormat::{Byte4, NormalizedShort4, Short4, Vector2, Vector3, Vector4};
use super::VertexElementUsage::{self as Usage, TextureCoordinate};
use super::{Inputs, Layout, Vertex, VertexDeclaration, VertexElement};

pub(crate) const MESH_STREAM_COUNT: usize = 5;

/// Positions have their own stream, so that a depth pass fetches nothing else.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PositionStream(pub [f32; 3]);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SurfaceStream {
    pub normal: [i16; 4],
    pub tangent: [i16; 4],
    pub uv: [f32; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SecondUvStream(pub [f32; 2]);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ColorStream(pub [f32; 4]);

/// The skinning and morphing attributes that `shaders/cna/model.glsl` reads.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DeformationStream {
    pub weights: [f32; 4],
    /// The low bytes of the first four bone indices, and then their high bytes.
    pub bones: [[u8; 4]; 2],
    /// Where the vertex's remaining data is in the part's table.
    pub record: [u16; 4],
}

impl DeformationStream {
    pub const NONE: Self =
        Self { weights: [1.0, 0.0, 0.0, 0.0], bones: [[0; 4]; 2], record: [0; 4] };
}

macro_rules! declare {
    ($($stream:ty: $(($offset:literal, $format:expr, $usage:expr)),+;)+) => {
        $(impl Vertex for $stream {
            const DECLARATION: VertexDeclaration =
                VertexDeclaration::new(&[$(VertexElement::new($offset, $format, $usage)),+]);
        })+

        pub(in crate::graphics) static MESH_LAYOUTS: [&Layout; MESH_STREAM_COUNT] =
            [$(Layout::of::<$stream>()),+];
        /// The locations of each stream.
        pub(in crate::graphics) const MESH_STREAM_INPUTS: [Inputs; MESH_STREAM_COUNT] =
            [$(<$stream>::DECLARATION.inputs()),+];
    };
}

declare! {
    PositionStream: (0, Vector3, Usage::Position);
    SurfaceStream:
        (0, NormalizedShort4, Usage::Normal), (8, NormalizedShort4, Usage::Tangent),
        (16, Vector2, TextureCoordinate(0));
    SecondUvStream: (0, Vector2, TextureCoordinate(1));
    ColorStream: (0, Vector4, Usage::Color(0));
    DeformationStream:
        (0, Vector4, Usage::BlendWeight), (16, Byte4, Usage::BlendIndices),
        (20, Byte4, TextureCoordinate(2)), (24, Short4, TextureCoordinate(3));
}

/// The constant that a shader reads for a stream that the mesh lacks.
pub(in crate::graphics) fn absent_value(stream: usize) -> &'static [u8] {
    match stream {
        2 => bytemuck::bytes_of(&SecondUvStream([0.0; 2])),
        3 => bytemuck::bytes_of(&ColorStream([1.0; 4])),
        _ => bytemuck::bytes_of(&DeformationStream::NONE),
    }
}

/// The locations of all the streams.
pub(super) const MESH_INPUTS: Inputs = {
    let [a, b, c, d, e] = MESH_STREAM_INPUTS;
    a.union(b).union(c).union(d).union(e)
};
