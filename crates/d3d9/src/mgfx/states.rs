//! Converts MGFX's state objects, which use XNA's enum values, to Direct3D's states.

use crate::error::{Result, item};
use crate::reader::Reader;
use crate::state::{Number, RenderState, SamplerState, SlotState, StateValue};

/// How a field is stored.
#[derive(Clone, Copy)]
enum Field {
    /// A byte, with the Direct3D value for each XNA value.
    Enum(&'static [u32]),
    Byte,
    Integer,
    Float,
    /// Red, green, blue and alpha.
    Color,
}

const BLEND: Field = Field::Enum(&[2, 1, 3, 4, 5, 6, 9, 10, 7, 8, 14, 15, 11]);
const BLEND_FUNCTION: Field = Field::Enum(&[1, 2, 3, 4, 5]);
const COMPARISON: Field = Field::Enum(&[8, 1, 2, 4, 3, 7, 5, 6]);
const STENCIL_OPERATION: Field = Field::Enum(&[1, 2, 3, 7, 8, 4, 5, 6]);
const ADDRESS: Field = Field::Enum(&[1, 3, 2, 4]);
/// The minification, magnification and mip filters for each XNA filter.
const FILTERS: [[u32; 3]; 9] = [
    [2, 2, 2],
    [1, 1, 1],
    [3, 3, 2],
    [2, 2, 1],
    [1, 1, 2],
    [2, 1, 2],
    [2, 1, 1],
    [1, 2, 2],
    [1, 2, 1],
];

fn integer(number: u32) -> StateValue {
    StateValue::Constant(Number::Integer(number))
}

impl Field {
    fn read(self, reader: &mut Reader<'_>) -> Result<StateValue> {
        Ok(match self {
            Self::Enum(numbers) => integer(*item(numbers, reader.u8()?.into(), "state value")?),
            Self::Byte => integer(reader.u8()?.into()),
            Self::Integer => integer(reader.u32()?),
            Self::Float => StateValue::Constant(Number::Float(f32::from_bits(reader.u32()?))),
            Self::Color => {
                let [r, g, b, a] = reader.array()?;
                integer(u32::from_be_bytes([a, r, g, b]))
            }
        })
    }
}

pub(super) fn sampler_states(reader: &mut Reader<'_>) -> Result<Vec<SlotState>> {
    use SamplerState::*;
    let mut states: Vec<(SamplerState, StateValue)> = Vec::new();
    for (state, field) in
        [(AddressU, ADDRESS), (AddressV, ADDRESS), (AddressW, ADDRESS), (BorderColor, Field::Color)]
    {
        states.push((state, field.read(reader)?));
    }
    let filters = item(&FILTERS, reader.u8()?.into(), "texture filter")?;
    states.extend([MinFilter, MagFilter, MipFilter].into_iter().zip(filters.map(integer)));
    for (state, field) in [
        (MaxAnisotropy, Field::Integer),
        (MaxMipLevel, Field::Integer),
        (MipMapLodBias, Field::Float),
    ] {
        states.push((state, field.read(reader)?));
    }
    Ok(states.into_iter().map(|(state, value)| SlotState::State(state, value)).collect())
}

/// A pass contains each of the three state objects either completely or not at all.
pub(super) fn render_states(reader: &mut Reader<'_>) -> Result<Vec<(RenderState, StateValue)>> {
    use Field::{Byte, Color, Enum, Float, Integer};
    use RenderState::*;
    let blend = [
        (BlendOpAlpha, BLEND_FUNCTION),
        (DestBlendAlpha, BLEND),
        (SrcBlendAlpha, BLEND),
        (BlendFactor, Color),
        (BlendOp, BLEND_FUNCTION),
        (DestBlend, BLEND),
        (SrcBlend, BLEND),
        (ColorWriteEnable, Byte),
        (ColorWriteEnable1, Byte),
        (ColorWriteEnable2, Byte),
        (ColorWriteEnable3, Byte),
        (MultiSampleMask, Integer),
    ];
    let depth_stencil = [
        (CcwStencilZFail, STENCIL_OPERATION),
        (CcwStencilFail, STENCIL_OPERATION),
        (CcwStencilFunc, COMPARISON),
        (CcwStencilPass, STENCIL_OPERATION),
        (ZEnable, Byte),
        (ZFunc, COMPARISON),
        (ZWriteEnable, Byte),
        (StencilRef, Integer),
        (StencilZFail, STENCIL_OPERATION),
        (StencilEnable, Byte),
        (StencilFail, STENCIL_OPERATION),
        (StencilFunc, COMPARISON),
        (StencilMask, Integer),
        (StencilPass, STENCIL_OPERATION),
        (StencilWriteMask, Integer),
        (TwoSidedStencilMode, Byte),
    ];
    let rasterizer = [
        (CullMode, Enum(&[1, 2, 3])),
        (DepthBias, Float),
        (FillMode, Enum(&[3, 2])),
        (MultiSampleAntialias, Byte),
        (ScissorTestEnable, Byte),
        (SlopeScaleDepthBias, Float),
    ];
    let mut states: Vec<(RenderState, StateValue)> = Vec::new();
    for fields in [&blend[..], &depth_stencil, &rasterizer] {
        if reader.u8()? != 0 {
            for &(state, field) in fields {
                states.push(match (state, field.read(reader)?) {
                    // MonoGame's default mask is `i32::MAX`, which means all samples.
                    (MultiSampleMask, mask) if mask == integer(i32::MAX as u32) => {
                        (state, integer(u32::MAX))
                    }
                    other => other,
                });
            }
        }
    }
    if states.first().is_some_and(|&(state, _)| state == BlendOpAlpha) {
        states.push((SeparateAlphaBlendEnable, integer(1)));
    }
    Ok(states)
}
