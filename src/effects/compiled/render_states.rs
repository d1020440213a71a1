//! Direct3D 9's render states as changes to XNA's three state objects.

use std::fmt;

use cna_llgl_d3d9::{Number, RenderState};

use crate::error::{Result, error};
use crate::graphics::{
    Blend, BlendFunction, BlendState, Color, ColorWriteChannels, CompareFunction, CullMode,
    DepthStencilState, FillMode, GraphicsDevice, RasterizerState, StencilOperation,
};

// Each table is in the order of Direct3D's enum values, which start at 1.
const BLENDS: [Blend; 15] = {
    use Blend::*;
    [
        Zero,
        One,
        SourceColor,
        InverseSourceColor,
        SourceAlpha,
        InverseSourceAlpha,
        DestinationAlpha,
        InverseDestinationAlpha,
        DestinationColor,
        InverseDestinationColor,
        SourceAlphaSaturation,
        SourceAlpha,
        InverseSourceAlpha,
        BlendFactor,
        InverseBlendFactor,
    ]
};
const BLEND_FUNCTIONS: [BlendFunction; 5] = {
    use BlendFunction::*;
    [Add, Subtract, ReverseSubtract, Min, Max]
};
const COMPARISONS: [CompareFunction; 8] = {
    use CompareFunction::*;
    [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always]
};
const STENCIL_OPERATIONS: [StencilOperation; 8] = {
    use StencilOperation::*;
    [Keep, Zero, Replace, IncrementSaturation, DecrementSaturation, Invert, Increment, Decrement]
};
const CULL_MODES: [CullMode; 3] =
    [CullMode::None, CullMode::CullClockwiseFace, CullMode::CullCounterClockwiseFace];
/// As the source blend factor, these two also set the destination factor.
const BOTH_SOURCE_ALPHA: u32 = 12;
const BOTH_INVERSE_SOURCE_ALPHA: u32 = 13;

pub(super) fn lookup<T: Copy>(state: impl fmt::Debug, number: u32, values: &[T]) -> Result<T> {
    let value = values.get(number.wrapping_sub(1) as usize).copied();
    value.ok_or_else(|| {
        error!(InvalidArgument, "{state:?} is {number}; expected 1 to {}", values.len())
    })
}

pub(super) fn color(number: u32) -> Color {
    let [a, r, g, b] = number.to_be_bytes();
    Color { r, g, b, a }
}

fn channels(bits: u32) -> ColorWriteChannels {
    use ColorWriteChannels as Channels;
    let each =
        [Channels::RED, Channels::GREEN, Channels::BLUE, Channels::ALPHA].into_iter().enumerate();
    each.filter(|(bit, _)| bits >> bit & 1 != 0).fold(Channels::NONE, |all, (_, one)| all | one)
}

#[derive(Clone, Copy)]
pub(super) struct RenderStates {
    blend: BlendState,
    depth_stencil: DepthStencilState,
    rasterizer: RasterizerState,
}

impl RenderStates {
    pub fn of(device: &GraphicsDevice) -> Self {
        Self {
            blend: device.blend_state(),
            depth_stencil: device.depth_stencil_state(),
            rasterizer: device.rasterizer_state(),
        }
    }

    pub fn set(&self, device: &mut GraphicsDevice) -> Result<()> {
        device.set_blend_state(self.blend)?;
        device.set_depth_stencil_state(self.depth_stencil)?;
        device.set_rasterizer_state(self.rasterizer)
    }

    /// Applies a pass's render states. XNA has no enable flag for blending or for separate alpha blending, so
    /// each counts as enabled where the factors make a difference, unless the pass disables it.
    pub fn changed(mut self, changes: impl Iterator<Item = (RenderState, Number)>) -> Result<Self> {
        let equations = |blend: &BlendState| {
            let color = (
                blend.color_source_blend,
                blend.color_destination_blend,
                blend.color_blend_function,
            );
            [
                color,
                (
                    blend.alpha_source_blend,
                    blend.alpha_destination_blend,
                    blend.alpha_blend_function,
                ),
            ]
        };
        let [color, alpha] = equations(&self.blend);
        let (mut blends, mut is_separate) = (true, color != alpha);
        for (state, value) in changes {
            match state {
                RenderState::AlphaBlendEnable => blends = value.integer() != 0,
                RenderState::SeparateAlphaBlendEnable => is_separate = value.integer() != 0,
                _ => self.change(state, value)?,
            }
        }
        let blend = &mut self.blend;
        let [color, alpha] = equations(if blends { blend } else { &BlendState::OPAQUE });
        (blend.color_source_blend, blend.color_destination_blend, blend.color_blend_function) =
            color;
        (blend.alpha_source_blend, blend.alpha_destination_blend, blend.alpha_blend_function) =
            if is_separate { alpha } else { color };
        Ok(self)
    }

    fn change(&mut self, state: RenderState, value: Number) -> Result<()> {
        use RenderState as S;
        let Self { blend, depth_stencil: depth, rasterizer } = self;
        let (number, is_on) = (value.integer(), value.integer() != 0);
        let (factor, function) =
            (|| lookup(state, number, &BLENDS), || lookup(state, number, &BLEND_FUNCTIONS));
        let comparison = || lookup(state, number, &COMPARISONS);
        let operation = || lookup(state, number, &STENCIL_OPERATIONS);
        match state {
            S::SrcBlend => {
                blend.color_source_blend = factor()?;
                match number {
                    BOTH_SOURCE_ALPHA => blend.color_destination_blend = Blend::InverseSourceAlpha,
                    BOTH_INVERSE_SOURCE_ALPHA => blend.color_destination_blend = Blend::SourceAlpha,
                    _ => {}
                }
            }
            S::DestBlend => blend.color_destination_blend = factor()?,
            S::BlendOp => blend.color_blend_function = function()?,
            S::SrcBlendAlpha => blend.alpha_source_blend = factor()?,
            S::DestBlendAlpha => blend.alpha_destination_blend = factor()?,
            S::BlendOpAlpha => blend.alpha_blend_function = function()?,
            S::BlendFactor => blend.blend_factor = color(number),
            S::MultiSampleMask => blend.multi_sample_mask = number,
            S::ColorWriteEnable => blend.color_write_channels[0] = channels(number),
            S::ColorWriteEnable1 => blend.color_write_channels[1] = channels(number),
            S::ColorWriteEnable2 => blend.color_write_channels[2] = channels(number),
            S::ColorWriteEnable3 => blend.color_write_channels[3] = channels(number),
            S::AlphaBlendEnable | S::SeparateAlphaBlendEnable => {}

            S::ZEnable => depth.depth_buffer_enable = is_on,
            S::ZWriteEnable => depth.depth_buffer_write_enable = is_on,
            S::ZFunc => depth.depth_buffer_function = comparison()?,
            S::StencilEnable => depth.stencil_enable = is_on,
            S::StencilFunc => depth.stencil_function = comparison()?,
            S::StencilPass => depth.stencil_pass = operation()?,
            S::StencilFail => depth.stencil_fail = operation()?,
            S::StencilZFail => depth.stencil_depth_buffer_fail = operation()?,
            S::TwoSidedStencilMode => depth.two_sided_stencil_mode = is_on,
            S::CcwStencilFunc => depth.counter_clockwise_stencil_function = comparison()?,
            S::CcwStencilPass => depth.counter_clockwise_stencil_pass = operation()?,
            S::CcwStencilFail => depth.counter_clockwise_stencil_fail = operation()?,
            S::CcwStencilZFail => depth.counter_clockwise_stencil_depth_buffer_fail = operation()?,
            S::StencilRef => depth.reference_stencil = number as u8,
            S::StencilMask => depth.stencil_mask = number as u8,
            S::StencilWriteMask => depth.stencil_write_mask = number as u8,

            S::CullMode => rasterizer.cull_mode = lookup(state, number, &CULL_MODES)?,
            S::FillMode => {
                let modes = [None, Some(FillMode::WireFrame), Some(FillMode::Solid)];
                let points = || error!(Unsupported, "FillMode is Point, which is not supported");
                rasterizer.fill_mode = lookup(state, number, &modes)?.ok_or_else(points)?;
            }
            S::ScissorTestEnable => rasterizer.scissor_test_enable = is_on,
            S::MultiSampleAntialias => rasterizer.multi_sample_anti_alias = is_on,
            S::DepthBias => rasterizer.depth_bias = value.float(),
            S::SlopeScaleDepthBias => rasterizer.slope_scale_depth_bias = value.float(),
        }
        Ok(())
    }
}
