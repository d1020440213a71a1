//! The semantics of shader inputs and outputs.

use std::fmt;

use crate::error::{Result, ensure, item};

/// The usage of a semantic: Direct3D's `D3DDECLUSAGE`, in the same order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is the HLSL semantic of its name")]
pub enum Usage {
    Position,
    BlendWeight,
    BlendIndices,
    Normal,
    PointSize,
    TextureCoordinate,
    Tangent,
    Binormal,
    TessellateFactor,
    TransformedPosition,
    Color,
    Fog,
    Depth,
    Sample,
}

const USAGES: [(Usage, &str); 14] = [
    (Usage::Position, "POSITION"),
    (Usage::BlendWeight, "BLENDWEIGHT"),
    (Usage::BlendIndices, "BLENDINDICES"),
    (Usage::Normal, "NORMAL"),
    (Usage::PointSize, "PSIZE"),
    (Usage::TextureCoordinate, "TEXCOORD"),
    (Usage::Tangent, "TANGENT"),
    (Usage::Binormal, "BINORMAL"),
    (Usage::TessellateFactor, "TESSFACTOR"),
    (Usage::TransformedPosition, "POSITIONT"),
    (Usage::Color, "COLOR"),
    (Usage::Fog, "FOG"),
    (Usage::Depth, "DEPTH"),
    (Usage::Sample, "SAMPLE"),
];

/// An HLSL semantic: a usage with its index, such as `TEXCOORD1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Semantic {
    /// The usage, such as `TEXCOORD`.
    pub usage: Usage,
    /// The usage index, from 0 to 15.
    pub index: u8,
}

impl Semantic {
    pub(crate) const fn new(usage: Usage, index: u8) -> Self {
        Self { usage, index }
    }

    pub(crate) fn from_numbers(usage: usize, index: usize) -> Result<Self> {
        ensure!(index < 16, Damaged, "usage index {index} is past the limit of 15");
        Ok(Self::new(item(&USAGES, usage, "usage")?.0, index as u8))
    }
}

impl fmt::Display for Semantic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", USAGES[self.usage as usize].1, self.index)
    }
}
