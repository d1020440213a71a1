//! How a draw's colours combine with the target's.

use std::ops::BitOr;

use crate::descriptor::{BlendArithmetic, BlendDescriptor, BlendOp, BlendTargetDescriptor};
use crate::error::Result;
use crate::graphics::{Capability, Color, GraphicsDevice};

translated! {
    /// What a colour is multiplied by before blending.
    Blend => BlendOp {
        /// 1.
        One => One,
        /// 0.
        Zero => Zero,
        /// The drawn colour.
        SourceColor => SrcColor,
        /// 1 − the drawn colour.
        InverseSourceColor => InvSrcColor,
        /// The drawn alpha.
        SourceAlpha => SrcAlpha,
        /// 1 − the drawn alpha.
        InverseSourceAlpha => InvSrcAlpha,
        /// The stored colour.
        DestinationColor => DstColor,
        /// 1 − the stored colour.
        InverseDestinationColor => InvDstColor,
        /// The stored alpha.
        DestinationAlpha => DstAlpha,
        /// 1 − the stored alpha.
        InverseDestinationAlpha => InvDstAlpha,
        /// [`BlendState::blend_factor`]. Needs [`Capability::BlendFactor`].
        BlendFactor => BlendFactor,
        /// 1 − [`BlendState::blend_factor`]. Needs [`Capability::BlendFactor`].
        InverseBlendFactor => InvBlendFactor,
        /// The lesser of the drawn alpha and 1 − the stored alpha; 1 for alpha itself.
        SourceAlphaSaturation => SrcAlphaSaturate,
    }
}

translated! {
    /// How the two scaled colours combine.
    BlendFunction => BlendArithmetic {
        /// Drawn + stored.
        Add => Add,
        /// Drawn − stored.
        Subtract => Subtract,
        /// Stored − drawn.
        ReverseSubtract => RevSubtract,
        /// The lesser, with no factors applied.
        Min => Min,
        /// The greater, with no factors applied.
        Max => Max,
    }
}

/// A set of colour channels. Combine them with `|`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ColorWriteChannels(u8);

impl ColorWriteChannels {
    /// No channel.
    pub const NONE: Self = Self(0);
    /// Red.
    pub const RED: Self = Self(1);
    /// Green.
    pub const GREEN: Self = Self(2);
    /// Blue.
    pub const BLUE: Self = Self(4);
    /// Alpha.
    pub const ALPHA: Self = Self(8);
    /// All four.
    pub const ALL: Self = Self(15);
}

impl BitOr for ColorWriteChannels {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

settings! {
    /// How a draw's colours combine with the target's. The default is [`OPAQUE`](Self::OPAQUE).
    ///
    /// ```
    /// use cna_llgl::{Blend, BlendState};
    ///
    /// const MULTIPLY: BlendState = BlendState::new(Blend::DestinationColor, Blend::Zero);
    /// assert_eq!(MULTIPLY.alpha_source_blend(), Blend::DestinationColor);
    /// ```
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[repr(C)]
    BlendState {
        /// Scales the drawn colour.
        color_source_blend, with_color_source_blend: Blend;
        /// Scales the stored colour.
        color_destination_blend, with_color_destination_blend: Blend;
        /// Combines the two colours.
        color_blend_function, with_color_blend_function: BlendFunction;
        /// Scales the drawn alpha.
        alpha_source_blend, with_alpha_source_blend: Blend;
        /// Scales the stored alpha.
        alpha_destination_blend, with_alpha_destination_blend: Blend;
        /// Combines the two alphas.
        alpha_blend_function, with_alpha_blend_function: BlendFunction;
        /// The channels that are written, for each render target slot.
        color_write_channels, with_color_write_channels: [ColorWriteChannels; 4];
        /// The colour of [`Blend::BlendFactor`]; white by default.
        blend_factor, with_blend_factor: Color;
        /// Bit n lets sample n of a multisampled target be written. Anything but all ones needs
        /// [`Capability::MultiSampleMask`].
        multi_sample_mask, with_multi_sample_mask: u32;
    }
}

impl BlendState {
    /// Replaces what is stored.
    pub const OPAQUE: Self = Self::new(Blend::One, Blend::Zero);
    /// Lays premultiplied colours over what is stored.
    pub const ALPHA_BLEND: Self = Self::new(Blend::One, Blend::InverseSourceAlpha);
    /// Lays straight-alpha colours over what is stored.
    pub const NON_PREMULTIPLIED: Self = Self::new(Blend::SourceAlpha, Blend::InverseSourceAlpha);
    /// Adds to what is stored.
    pub const ADDITIVE: Self = Self::new(Blend::SourceAlpha, Blend::One);

    /// Adds with these factors, for colour and alpha alike.
    pub const fn new(source: Blend, destination: Blend) -> Self {
        Self {
            color_source_blend: source,
            color_destination_blend: destination,
            color_blend_function: BlendFunction::Add,
            alpha_source_blend: source,
            alpha_destination_blend: destination,
            alpha_blend_function: BlendFunction::Add,
            color_write_channels: [ColorWriteChannels::ALL; 4],
            blend_factor: Color::WHITE,
            multi_sample_mask: u32::MAX,
        }
    }

    /// Every field but the blend factor, which is no part of a pipeline.
    #[inline(always)]
    pub(crate) fn key(&self) -> u128 {
        let [a, b, c, d] = self.color_write_channels.map(|channels| channels.0);
        let [m0, m1, m2, m3] = self.multi_sample_mask.to_le_bytes();
        u128::from_le_bytes([
            self.color_source_blend as u8,
            self.color_destination_blend as u8,
            self.color_blend_function as u8,
            self.alpha_source_blend as u8,
            self.alpha_destination_blend as u8,
            self.alpha_blend_function as u8,
            a,
            b,
            c,
            d,
            0,
            0,
            m0,
            m1,
            m2,
            m3,
        ])
    }

    fn factors(&self) -> [Blend; 4] {
        [
            self.color_source_blend,
            self.color_destination_blend,
            self.alpha_source_blend,
            self.alpha_destination_blend,
        ]
    }

    #[inline]
    pub(crate) fn uses_blend_factor(&self) -> bool {
        self.factors().iter().any(|f| matches!(f, Blend::BlendFactor | Blend::InverseBlendFactor))
    }

    #[inline]
    pub(crate) fn check(&self, device: &GraphicsDevice) -> Result<()> {
        if self.uses_blend_factor() {
            device.require(Capability::BlendFactor)?;
        }
        if self.multi_sample_mask != u32::MAX {
            device.require(Capability::MultiSampleMask)?;
        }
        Ok(())
    }

    /// A slot that the shader does not write would get undefined colours, so it is masked.
    pub(crate) fn native(&self, target_count: usize, output_mask: u8) -> BlendDescriptor {
        let functions = [self.color_blend_function, self.alpha_blend_function];
        let replaces =
            self.factors() == Self::OPAQUE.factors() && functions == [BlendFunction::Add; 2];
        let [src_color, dst_color, src_alpha, dst_alpha] = self.factors().map(Blend::native);
        let targets: [BlendTargetDescriptor; 8] = std::array::from_fn(|slot| {
            let slot = if slot < target_count { slot } else { 0 };
            let written = output_mask >> slot & 1 != 0;
            BlendTargetDescriptor {
                blend_enabled: !replaces,
                src_color,
                dst_color,
                color_arithmetic: functions[0].native(),
                src_alpha,
                dst_alpha,
                alpha_arithmetic: functions[1].native(),
                color_mask: if written { self.color_write_channels[slot].0 } else { 0 },
            }
        });
        BlendDescriptor {
            independent_blend_enabled: targets.iter().any(|target| *target != targets[0]),
            sample_mask: self.multi_sample_mask,
            targets,
            ..BlendDescriptor::default()
        }
    }
}

impl Default for BlendState {
    fn default() -> Self {
        Self::OPAQUE
    }
}
