//! Sampler state.

use super::CompareFunction;
use crate::descriptor::{SamplerAddressMode, SamplerDescriptor, SamplerFilter};
use crate::error::{Result, ensure};
use crate::graphics::{Capability, Color, GraphicsDevice};

translated! {
    /// The wrap mode: how texture coordinates outside 0…1 are sampled.
    TextureAddressMode => SamplerAddressMode {
        /// Repeats the texture.
        Wrap => Repeat,
        /// Clamps to the edge texel.
        Clamp => Clamp,
        /// Repeats the texture, mirrored at each edge.
        Mirror => Mirror,
        /// Returns the sampler's [`border_color`](SamplerState::border_color). Needs
        /// [`Capability::BorderAddressing`].
        Border => Border,
    }
}

/// The minification, magnification and mip filters of a sampler. Point means nearest-neighbour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureFilter {
    /// Linear for all three: trilinear filtering.
    Linear,
    /// Point for all three.
    Point,
    /// Trilinear and anisotropic, up to [`SamplerState::max_anisotropy`].
    Anisotropic,
    /// Linear minification and magnification, from the nearest mip level.
    LinearMipPoint,
    /// Point minification and magnification, blending between mip levels.
    PointMipLinear,
    /// Linear minification, point magnification, blending between mip levels.
    MinLinearMagPointMipLinear,
    /// Linear minification, point magnification, from the nearest mip level.
    MinLinearMagPointMipPoint,
    /// Point minification, linear magnification, blending between mip levels.
    MinPointMagLinearMipLinear,
    /// Point minification, linear magnification, from the nearest mip level.
    MinPointMagLinearMipPoint,
}

impl TextureFilter {
    const fn native(self) -> [SamplerFilter; 3] {
        use SamplerFilter::{Linear as L, Nearest as P};
        match self {
            Self::Linear | Self::Anisotropic => [L, L, L],
            Self::Point => [P, P, P],
            Self::LinearMipPoint => [L, L, P],
            Self::PointMipLinear => [P, P, L],
            Self::MinLinearMagPointMipLinear => [L, P, L],
            Self::MinLinearMagPointMipPoint => [L, P, P],
            Self::MinPointMagLinearMipLinear => [P, L, L],
            Self::MinPointMagLinearMipPoint => [P, L, P],
        }
    }

    pub(crate) fn magnifies_by_point(self) -> bool {
        self.native()[1] == SamplerFilter::Nearest
    }
}

settings! {
    /// How a texture is filtered and wrapped. The default is [`LINEAR_WRAP`](Self::LINEAR_WRAP).
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    SamplerState {
        /// The texture filter.
        filter, with_filter: TextureFilter;
        /// The wrap mode of the horizontal coordinate, U.
        address_u, with_address_u: TextureAddressMode;
        /// The wrap mode of the vertical coordinate, V.
        address_v, with_address_v: TextureAddressMode;
        /// The wrap mode of a volume texture's third coordinate, W.
        address_w, with_address_w: TextureAddressMode;
        /// The maximum anisotropy of [`TextureFilter::Anisotropic`]: at least 1, and 4 by default. It is clamped to
        /// the device's limit.
        max_anisotropy, with_max_anisotropy: u32;
        /// The index of the most detailed mip level that is sampled; 0, the full size, by default.
        max_mip_level, with_max_mip_level: u32;
        /// The LOD bias, which is added to the computed mip level; 0 by default.
        mip_map_level_of_detail_bias, with_mip_map_level_of_detail_bias: f32;
        /// The depth comparison for a `sampler2DShadow`, which returns 1 where the shader's depth passes against
        /// the texture's; `None` by default. Needs [`Capability::DepthSampling`].
        comparison, with_comparison: Option<CompareFunction>;
        /// The colour of [`TextureAddressMode::Border`]; white by default, as in MonoGame.
        border_color, with_border_color: Color;
        @private
        ignores_mips: bool;
    }
}

impl SamplerState {
    /// Nearest-neighbour filtering, clamped to the edge.
    pub const POINT_CLAMP: Self = Self::new(TextureFilter::Point, TextureAddressMode::Clamp);
    /// Nearest-neighbour filtering, repeating.
    pub const POINT_WRAP: Self = Self::new(TextureFilter::Point, TextureAddressMode::Wrap);
    /// Linear filtering, clamped to the edge.
    pub const LINEAR_CLAMP: Self = Self::new(TextureFilter::Linear, TextureAddressMode::Clamp);
    /// Linear filtering, repeating.
    pub const LINEAR_WRAP: Self = Self::new(TextureFilter::Linear, TextureAddressMode::Wrap);
    /// Anisotropic filtering, clamped to the edge.
    pub const ANISOTROPIC_CLAMP: Self = Self::LINEAR_CLAMP.with_filter(TextureFilter::Anisotropic);
    /// Anisotropic filtering, repeating.
    pub const ANISOTROPIC_WRAP: Self = Self::LINEAR_WRAP.with_filter(TextureFilter::Anisotropic);

    /// A sampler with one address mode for all three axes.
    pub const fn new(filter: TextureFilter, address: TextureAddressMode) -> Self {
        Self {
            filter,
            address_u: address,
            address_v: address,
            address_w: address,
            max_anisotropy: 4,
            max_mip_level: 0,
            mip_map_level_of_detail_bias: 0.0,
            comparison: None,
            border_color: Color::WHITE,
            ignores_mips: false,
        }
    }

    pub(crate) fn check(&self, device: &GraphicsDevice) -> Result<()> {
        let bias = self.mip_map_level_of_detail_bias;
        ensure!(
            bias.is_finite(),
            InvalidArgument,
            "a level-of-detail bias of {bias} is not finite"
        );
        ensure!(
            self.max_anisotropy > 0,
            OutOfRange,
            "a max_anisotropy of 0 is below the limit of 1"
        );
        if self.filter == TextureFilter::Anisotropic {
            device.require(Capability::AnisotropicFiltering)?;
        }
        if self.has_border() {
            device.require(Capability::BorderAddressing)?;
        }
        if self.comparison.is_some() { device.require(Capability::DepthSampling) } else { Ok(()) }
    }

    fn has_border(&self) -> bool {
        [self.address_u, self.address_v, self.address_w].contains(&TextureAddressMode::Border)
    }

    /// A cache key of every field.
    #[inline(always)]
    pub(crate) fn key(&self) -> SamplerKey {
        let Self {
            filter,
            address_u,
            address_v,
            address_w,
            max_anisotropy,
            max_mip_level,
            mip_map_level_of_detail_bias: bias,
            comparison,
            border_color,
            ignores_mips,
        } = *self;
        let filter = filter as u8 | u8::from(ignores_mips) << 7;
        let modes = u32::from_le_bytes([filter, address_u as u8, address_v as u8, address_w as u8]);
        let numbers = bytemuck::cast([modes, max_anisotropy, max_mip_level, bias.to_bits()]);
        (numbers, bytemuck::cast(border_color), comparison)
    }

    pub(crate) fn native(&self, device_anisotropy: u32) -> SamplerDescriptor {
        let [min_filter, mag_filter, mip_map_filter] = self.filter.native();
        let anisotropic = self.filter == TextureFilter::Anisotropic;
        // No texture has more levels.
        let min_lod = self.max_mip_level.min(16) as f32;
        // Above `min_lod`, so that the minification filter still applies, but not enough to reach the next level.
        let max_lod =
            if self.ignores_mips { min_lod + 0.25 } else { SamplerDescriptor::default().max_lod };
        SamplerDescriptor {
            address_modes: [self.address_u, self.address_v, self.address_w].map(|a| a.native()),
            min_filter,
            mag_filter,
            mip_map_filter,
            mip_map_lod_bias: self.mip_map_level_of_detail_bias,
            min_lod,
            max_lod,
            max_anisotropy: if anisotropic {
                self.max_anisotropy.min(device_anisotropy)
            } else {
                1
            },
            compare_op: self.comparison.map(CompareFunction::native),
            border_color: glam::Vec4::from(self.border_color).into(),
            ..SamplerDescriptor::default()
        }
    }
}

pub(crate) type SamplerKey = (u128, u32, Option<CompareFunction>);

impl Default for SamplerState {
    fn default() -> Self {
        Self::LINEAR_WRAP
    }
}
