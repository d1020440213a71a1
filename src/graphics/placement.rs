//! The per-instance data of a stock effect, world matrix and colour: all that may differ between merged draws.
//!
//! The same program serves single and instanced draws. It reads the placement from uniforms or from vertex
//! attributes; see `shaders/placement.glsl`. So merging compiles nothing, and produces identical depths.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

use super::geometry::Inputs;
use super::{
    Vertex, VertexDeclaration, VertexElement, VertexElementFormat::Vector4,
    VertexElementUsage as Usage,
};
use crate::error::{Error, error};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Placement {
    pub(super) world: Mat4,
    /// The diffuse colour, and alpha.
    pub(super) paint: Vec4,
}

impl Vertex for Placement {
    const DECLARATION: VertexDeclaration = VertexDeclaration::new(&[
        VertexElement::new(0, Vector4, Usage::TextureCoordinate(4)),
        VertexElement::new(16, Vector4, Usage::TextureCoordinate(5)),
        VertexElement::new(32, Vector4, Usage::TextureCoordinate(6)),
        VertexElement::new(48, Vector4, Usage::TextureCoordinate(7)),
        VertexElement::new(offset_of!(Self, paint), Vector4, Usage::Color(1)),
    ])
    .with_instance_frequency(1);
}

impl Placement {
    /// The locations of the declaration above.
    pub const INPUTS: Inputs = Inputs::floats(0b11111 << 10);
    /// The uniforms for the two fields, and the flag that selects the instance attributes instead.
    pub(super) const UNIFORMS: [&str; 3] = ["cna_World", "cna_Paint", "cna_Instanced"];

    #[inline]
    pub fn new(world: Mat4, diffuse_color: Vec3, alpha: f32) -> Self {
        Self { world, paint: diffuse_color.extend(alpha) }
    }

    #[inline(always)]
    pub(super) fn is_finite(&self) -> bool {
        let Mat4 { x_axis, y_axis, z_axis, w_axis } = self.world;
        // A finite number times zero is zero; infinity or NaN times zero is NaN.
        (x_axis * 0.0 + y_axis * 0.0) + (z_axis * 0.0 + w_axis * 0.0) + self.paint * 0.0
            == Vec4::ZERO
    }

    #[cold]
    pub(super) fn not_finite(self) -> Error {
        let values: &[f32; 20] = bytemuck::cast_ref(&self);
        let index = values.iter().position(|value| !value.is_finite()).unwrap_or_default();
        let name = match index {
            ..16 => "World",
            16..19 => "DiffuseColor",
            _ => "Alpha",
        };
        error!(InvalidArgument, "the effect's {name} comes to {}; it must be finite", values[index])
    }
}
