//! The stock vertex structs.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::{Vertex, VertexDeclaration, VertexElement, VertexElementFormat, VertexElementUsage};
use crate::graphics::Color;

/// For each field name: its type, and with `@element` its format and usage.
macro_rules! field {
    (position) => {
        Vec3
    };
    (normal) => {
        Vec3
    };
    (color) => {
        Color
    };
    (texture_coordinate) => {
        Vec2
    };
    (texture_coordinate2) => {
        Vec2
    };
    // Not `Vec4`, whose alignment of 16 would pad the struct.
    (tangent) => {
        [f32; 4]
    };
    (blend_weights) => {
        [f32; 4]
    };
    (blend_indices) => {
        [u8; 4]
    };
    (@element position) => {
        (Format::Vector3, Usage::Position)
    };
    (@element normal) => {
        (Format::Vector3, Usage::Normal)
    };
    (@element color) => {
        (Format::Color, Usage::Color(0))
    };
    (@element texture_coordinate) => {
        (Format::Vector2, Usage::TextureCoordinate(0))
    };
    (@element texture_coordinate2) => {
        (Format::Vector2, Usage::TextureCoordinate(1))
    };
    (@element tangent) => {
        (Format::Vector4, Usage::Tangent)
    };
    (@element blend_weights) => {
        (Format::Vector4, Usage::BlendWeight)
    };
    (@element blend_indices) => {
        (Format::Byte4, Usage::BlendIndices)
    };
    (@doc position) => {
        "The position, in model space."
    };
    (@doc normal) => {
        "The normal, in model space."
    };
    (@doc color) => {
        "The vertex colour, which multiplies the effect's colour."
    };
    (@doc texture_coordinate) => {
        "The texture coordinate (UV), with the origin at the texture's top left."
    };
    (@doc texture_coordinate2) => {
        "The second texture coordinate (UV), with the origin at the texture's top left."
    };
    (@doc tangent) => {
        "The tangent (the direction of increasing U) in xyz, and the bitangent's sign in w."
    };
    (@doc blend_weights) => {
        "The skinning weight of each of the four bones."
    };
    (@doc blend_indices) => {
        "The indices of four bones, each below 72."
    };
}

macro_rules! vertices {
    ($($name:ident, $bytes:literal { $($field:ident),+ })+) => {$(
        #[doc = concat!("A stock vertex of ", $bytes, " bytes.")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
        #[repr(C)]
        pub struct $name {
            $(
                #[doc = field!(@doc $field)]
                pub $field: field!($field),
            )+
        }

        const _: () = assert!(size_of::<$name>() == $bytes);

        impl $name {
            /// Creates a vertex from its fields.
            pub const fn new($($field: field!($field)),+) -> Self {
                Self { $($field),+ }
            }
        }

        impl Vertex for $name {
            const DECLARATION: VertexDeclaration = VertexDeclaration::new(&[$(const {
                use {VertexElementFormat as Format, VertexElementUsage as Usage};
                let (format, usage) = field!(@element $field);
                VertexElement::new(offset_of!($name, $field), format, usage)
            }),+]);
        }
    )+};
}

vertices! {
    VertexPositionColor, 16 { position, color }
    VertexPositionTexture, 20 { position, texture_coordinate }
    VertexPositionColorTexture, 24 { position, color, texture_coordinate }
    VertexPositionDualTexture, 28 { position, texture_coordinate, texture_coordinate2 }
    VertexPositionNormalTexture, 32 { position, normal, texture_coordinate }
    VertexPositionNormalTangentTexture, 48 { position, normal, tangent, texture_coordinate }
    VertexPositionNormalTextureSkinned, 52 {
        position, normal, texture_coordinate, blend_weights, blend_indices
    }
    VertexPositionNormalTextureSkinnedColor, 56 {
        position, normal, texture_coordinate, blend_weights, blend_indices, color
    }
    VertexPositionNormalTangentTextureSkinned, 68 {
        position, normal, tangent, texture_coordinate, blend_weights, blend_indices
    }
}
