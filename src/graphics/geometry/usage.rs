//! Vertex semantics, and the attribute location of each.
//!
//! LLGL fixes a buffer's attribute locations when it is created, so they cannot depend on the shader. Sixteen
//! semantics have a fixed location each. Any other borrows one that its declaration leaves free, and a compiled
//! effect's shader is linked to match.

use std::fmt;

use crate::error::{Result, bail, ensure};

/// The shader input name that is bound to each location.
pub(crate) const ATTRIBUTE_NAMES: [&str; 16] = [
    "cna_Position",
    "cna_TexCoord0",
    "cna_Color0",
    "cna_Normal",
    "cna_BlendWeight",
    "cna_BlendIndices",
    "cna_Tangent",
    "cna_TexCoord1",
    "cna_TexCoord2",
    "cna_TexCoord3",
    "cna_TexCoord4",
    "cna_TexCoord5",
    "cna_TexCoord6",
    "cna_TexCoord7",
    "cna_Color1",
    "cna_Binormal",
];

/// The semantic of a vertex attribute. A shader reads the attribute by its location or by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VertexElementUsage {
    /// Location 0, `cna_Position`.
    Position,
    /// Set 0 is location 1, `cna_TexCoord0`. Sets 1 to 7 are locations 7 to 13.
    TextureCoordinate(u8),
    /// Colour 0 is location 2, `cna_Color0`. Colour 1 is location 14.
    Color(u8),
    /// Location 3, `cna_Normal`.
    Normal,
    /// Location 4, `cna_BlendWeight`.
    BlendWeight,
    /// Location 5, `cna_BlendIndices`. The stock effects read it as
    /// [`Byte4`](crate::VertexElementFormat::Byte4).
    BlendIndices,
    /// Location 6, `cna_Tangent`.
    Tangent,
    /// Location 15, `cna_Binormal`.
    Binormal,
    /// HLSL's `PSIZE`. This and the following usages have no fixed location, and only a `CompiledEffect` reads
    /// them.
    PointSize,
    /// HLSL's `FOG`.
    Fog,
    /// HLSL's `DEPTH`.
    Depth,
    /// HLSL's `SAMPLE`.
    Sample,
    /// HLSL's `TESSFACTOR`.
    TessellateFactor,
}

impl VertexElementUsage {
    pub(crate) const BY_LOCATION: [Self; 16] = {
        use VertexElementUsage::{TextureCoordinate as Uv, *};
        [
            Position,
            Uv(0),
            Color(0),
            Normal,
            BlendWeight,
            BlendIndices,
            Tangent,
            Uv(1),
            Uv(2),
            Uv(3),
            Uv(4),
            Uv(5),
            Uv(6),
            Uv(7),
            Color(1),
            Binormal,
        ]
    };

    pub(super) const fn location(self) -> Option<u32> {
        Some(match self {
            Self::Position => 0,
            Self::TextureCoordinate(0) => 1,
            Self::Color(0) => 2,
            Self::Normal => 3,
            Self::BlendWeight => 4,
            Self::BlendIndices => 5,
            Self::Tangent => 6,
            Self::TextureCoordinate(set @ 1..8) => 6 + set as u32,
            Self::Color(1) => 14,
            Self::Binormal => 15,
            _ => return None,
        })
    }
}

/// A usage with its index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct VertexSemantic(u8);

impl VertexSemantic {
    const USAGES: [VertexElementUsage; 13] = {
        use VertexElementUsage::*;
        [
            Position,
            Normal,
            BlendWeight,
            BlendIndices,
            Tangent,
            Binormal,
            TextureCoordinate(0),
            Color(0),
            PointSize,
            Fog,
            Depth,
            Sample,
            TessellateFactor,
        ]
    };

    pub fn of(usage: VertexElementUsage, index: Option<u8>) -> Result<Self> {
        use VertexElementUsage::{Color, TextureCoordinate};
        let (plain, own_index) = match usage {
            TextureCoordinate(set) => (TextureCoordinate(0), set),
            Color(set) => (Color(0), set),
            _ => (usage, 0),
        };
        ensure!(
            index.is_some() || own_index == 0 || usage.location().is_some(),
            OutOfRange,
            "{usage:?} exceeds the limit of 8 texture coordinates and 2 colours; a compiled effect \
             reads more through with_usage_index"
        );
        let index = index.unwrap_or(own_index);
        ensure!(index < 16, OutOfRange, "usage index {index} of {usage:?} exceeds the limit of 15");
        let place = Self::USAGES.iter().position(|&known| known == plain).expect("all are listed");
        Ok(Self((place as u8) << 4 | index))
    }

    fn parts(self) -> (VertexElementUsage, u8) {
        (Self::USAGES[usize::from(self.0 >> 4)], self.0 & 15)
    }

    fn own_location(self) -> Option<u32> {
        match self.parts() {
            (VertexElementUsage::TextureCoordinate(_), set) => {
                VertexElementUsage::TextureCoordinate(set).location()
            }
            (VertexElementUsage::Color(_), set) => VertexElementUsage::Color(set).location(),
            (usage, index) => usage.location().filter(|_| index == 0),
        }
    }

    /// The location to borrow if it is free. The choices avoid clashes between semantics that usually come in
    /// separate streams: an instance's matrix, and each morph target.
    fn preferred_location(self) -> u32 {
        match self.parts() {
            (VertexElementUsage::BlendWeight, index @ ..4) => 8 + u32::from(index),
            (VertexElementUsage::Position, index @ 1..4) => 15 - 2 * u32::from(index),
            (VertexElementUsage::Normal, index @ 1..4) => 14 - 2 * u32::from(index),
            _ => 14,
        }
    }
}

impl fmt::Debug for VertexSemantic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.parts() {
            (VertexElementUsage::TextureCoordinate(_), set) => {
                write!(f, "TextureCoordinate({set})")
            }
            (VertexElementUsage::Color(_), set) => write!(f, "Color({set})"),
            (usage, 0) => write!(f, "{usage:?}"),
            (usage, index) => write!(f, "{usage:?} with usage index {index}"),
        }
    }
}

/// For each element, its location and whether that is borrowed.
pub(super) type Locations = [(u32, bool); 16];

pub(super) fn locate(
    semantics: impl Iterator<Item = Result<VertexSemantic>> + Clone,
    is_per_instance: bool,
) -> Result<Locations> {
    // XNA's instancing puts a matrix in blend weights 0 to 3, while the model may have blend weights too.
    let is_weight =
        |semantic: VertexSemantic| semantic.parts().0 == VertexElementUsage::BlendWeight;
    let has_matrix = is_per_instance
        && semantics.clone().flatten().any(|each| is_weight(each) && each.own_location().is_none());
    let own = |semantic: VertexSemantic| {
        semantic.own_location().filter(|_| !(has_matrix && is_weight(semantic)))
    };
    let mut taken = semantics.clone().flatten().filter_map(own).fold(0u16, |all, at| all | 1 << at);
    let mut locations: Locations = [(0, false); 16];
    for (place, semantic) in semantics.clone().enumerate() {
        let semantic = semantic?;
        ensure!(
            !semantics.clone().take(place).any(|earlier| earlier == Ok(semantic)),
            InvalidArgument,
            "the vertices have {semantic:?} twice"
        );
        let preferred = [semantic.preferred_location()].into_iter();
        let free = preferred.chain((0..15).rev()).chain([15]).find(|at| taken >> at & 1 == 0);
        let entry = match (own(semantic), free) {
            (Some(location), _) => (location, false),
            (None, Some(location)) => (location, true),
            (None, None) => {
                bail!(
                    OutOfRange,
                    "a vertex's {} elements are over the limit of 16",
                    semantics.count()
                )
            }
        };
        // Locations are unique, so `place` is below 16.
        (locations[place], taken) = (entry, taken | 1 << entry.0);
    }
    Ok(locations)
}
