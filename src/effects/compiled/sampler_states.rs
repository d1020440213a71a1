//! Direct3D 9's sampler states as changes to a `SamplerState`.

use cna_llgl_d3d9::{Number, SamplerState as State};

use super::render_states::{color, lookup};
use crate::error::{Result, bail};
use crate::graphics::{SamplerState, TextureAddressMode, TextureFilter};

// Direct3D's filter values. Those above `ANISOTROPIC` are treated as linear.
const NONE: u32 = 0;
const POINT: u32 = 1;
const LINEAR: u32 = 2;
const ANISOTROPIC: u32 = 3;
const GAUSSIAN: u32 = 7;

/// Each XNA filter, with its minification, magnification and mip filters.
const FILTERS: [(TextureFilter, [u32; 3]); 9] = [
    (TextureFilter::Linear, [LINEAR, LINEAR, LINEAR]),
    (TextureFilter::Point, [POINT, POINT, POINT]),
    (TextureFilter::Anisotropic, [ANISOTROPIC, LINEAR, LINEAR]),
    (TextureFilter::LinearMipPoint, [LINEAR, LINEAR, POINT]),
    (TextureFilter::PointMipLinear, [POINT, POINT, LINEAR]),
    (TextureFilter::MinLinearMagPointMipLinear, [LINEAR, POINT, LINEAR]),
    (TextureFilter::MinLinearMagPointMipPoint, [LINEAR, POINT, POINT]),
    (TextureFilter::MinPointMagLinearMipLinear, [POINT, LINEAR, LINEAR]),
    (TextureFilter::MinPointMagLinearMipPoint, [POINT, LINEAR, POINT]),
];

/// A sampler state whose minification, magnification and mip filters can be set separately.
pub(super) struct SamplerBuilder {
    sampler: SamplerState,
    filters: [u32; 3],
}

impl SamplerBuilder {
    pub fn new(sampler: SamplerState) -> Self {
        let known = FILTERS.iter().find(|entry| entry.0 == sampler.filter);
        let [min, mag, mip] = known.expect("all are listed").1;
        // Direct3D 9 has no comparison samplers.
        let sampler = sampler.with_comparison(None);
        Self { sampler, filters: [min, mag, if sampler.ignores_mips { NONE } else { mip }] }
    }

    pub fn set(&mut self, state: State, value: Number) -> Result<()> {
        use TextureAddressMode::*;
        let (sampler, number) = (&mut self.sampler, value.integer());
        let address = || match number {
            5 => bail!(Unsupported, "{state:?} is MirrorOnce, which is not supported"),
            _ => lookup(state, number, &[Wrap, Mirror, Clamp, Border]),
        };
        let filter = || match number {
            NONE..=ANISOTROPIC => Ok(number),
            4..=GAUSSIAN => Ok(LINEAR),
            _ => bail!(InvalidArgument, "{state:?} is {number}; expected 0 to {GAUSSIAN}"),
        };
        match state {
            State::AddressU => sampler.address_u = address()?,
            State::AddressV => sampler.address_v = address()?,
            State::AddressW => sampler.address_w = address()?,
            State::BorderColor => sampler.border_color = color(number),
            State::MinFilter => self.filters[0] = filter()?.max(POINT),
            State::MagFilter => self.filters[1] = filter()?.clamp(POINT, LINEAR),
            State::MipFilter => self.filters[2] = filter()?.min(LINEAR),
            State::MipMapLodBias => sampler.mip_map_level_of_detail_bias = value.float(),
            State::MaxMipLevel => sampler.max_mip_level = number,
            State::MaxAnisotropy => sampler.max_anisotropy = number.max(1),
        }
        Ok(())
    }

    pub fn build(&self) -> SamplerState {
        let [min, mag, mip] = self.filters;
        let find = |filters: [u32; 3]| FILTERS.iter().find(|entry| entry.1 == filters);
        // XNA's anisotropic filter implies linear magnification and mip filters.
        let known = find([min, mag, mip.max(POINT)]).or(find([LINEAR, mag, mip.max(POINT)]));
        let filter = known.expect("all are listed").0;
        SamplerState { filter, ignores_mips: mip == NONE, ..self.sampler }
    }
}
