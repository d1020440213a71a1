//! Blend state.

use std::ops::BitOr;

use crate::descriptor::{BlendArithmetic, BlendDescriptor, BlendOp, BlendTargetDescriptor};
use crate::error::Result;
use crate::graphics::{Capability, Color, GraphicsDevice};

translated! {
    /// A blend factor. The source is the fragment being drawn, and the destination is the target's pixel.
    Blend => BlendOp {
        /// 1.
        One => One,
        /// 0.
        Zero => Zero,
        /// The source colour.
        SourceColor => SrcColor,
        /// 1 − the source colour.
        InverseSourceColor => InvSrcColor,
        /// The source alpha.
        SourceAlpha => SrcAlpha,
        /// 1 − the source alpha.
        InverseSourceAlpha => InvSrcAlpha,
        /// The destination colour.
        DestinationColor => DstColor,
        /// 1 − the destination colour.
        InverseDestinationColor => InvDstColor,
        /// The destination alpha.
        DestinationAlpha => DstAlpha,
        /// 1 − the destination alpha.
        InverseDestinationAlpha => InvDstAlpha,
        /// [`BlendState::blend_factor`]. Needs [`Capability::BlendFactor`].
        BlendFactor => BlendFactor,
        /// 1 − [`BlendState::blend_factor`]. Needs [`Capability::BlendFactor`].
        InverseBlendFactor => InvBlendFactor,
        /// min(source alpha, 1 − destination alpha) for colour, and 1 for alpha.
        SourceAlphaSaturation => SrcAlphaSaturate,
    }
}

translated! {
    /// A blend equation: how source and destination combine, each after multiplying by its blend factor.
    BlendFunction => BlendArithmetic {
        /// Source + destination.
        Add => Add,
        /// Source − destination.
        Subtract => Subtract,
        /// Destination − source.
        ReverseSubtract => RevSubtract,
        /// The minimum of source and destination. The blend factors are ignored.
        Min => Min,
        /// The maximum of source and destination. The blend factors are ignored.
        Max => Max,
    }
}

/// A colour write mask. Combine channels with `|`.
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
    /// How drawn colours are blended with the render target's. The default is [`OPAQUE`](Self::OPAQUE).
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
        /// The blend factor of the source colour.
        color_source_blend, with_color_source_blend: Blend;
        /// The blend factor of the destination colour.
        color_destination_blend, with_color_destination_blend: Blend;
        /// The blend equation for colour.
        color_blend_function, with_color_blend_function: BlendFunction;
        /// The blend factor of the source alpha.
        alpha_source_blend, with_alpha_source_blend: Blend;
        /// The blend factor of the destination alpha.
        alpha_destination_blend, with_alpha_destination_blend: Blend;
        /// The blend equation for alpha.
        alpha_blend_function, with_alpha_blend_function: BlendFunction;
        /// The colour write mask of each render target slot; all channels by default.
        color_write_channels, with_color_write_channels: [ColorWriteChannels; 4];
        /// The constant colour that [`Blend::BlendFactor`] uses; white by default.
        blend_factor, with_blend_factor: Color;
        /// The sample mask: bit n enables writes to sample n of a multisampled target. Any value but the default,
        /// `u32::MAX`, needs [`Capability::MultiSampleMask`].
        multi_sample_mask, with_multi_sample_mask: u32;
    }
}

impl BlendState {
    /// No blending: the source overwrites the destination.
    pub const OPAQUE: Self = Self::new(Blend::One, Blend::Zero);
    /// Alpha blending for premultiplied colours.
    pub const ALPHA_BLEND: Self = Self::new(Blend::One, Blend::InverseSourceAlpha);
    /// Alpha blending for straight (non-premultiplied) colours.
    pub const NON_PREMULTIPLIED: Self = Self::new(Blend::SourceAlpha, Blend::InverseSourceAlpha);
    /// Additive blending: adds the source, multiplied by its alpha, to the destination.
    pub const ADDITIVE: Self = Self::new(Blend::SourceAlpha, Blend::One);

    /// A state with these blend factors and [`BlendFunction::Add`], for both colour and alpha.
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

    /// A cache key of every field except the blend factor, which is dynamic state and not part of a pipeline.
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
