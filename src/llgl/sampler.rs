//! Samplers.

use std::rc::Rc;

use super::object::Object;
use super::{RenderSystem, ffi};
use crate::descriptor::SamplerDescriptor;
use crate::error::{Result, ensure};

handle! {
    /// A sampler object, which sets how a texture is filtered and addressed.
    Sampler(SamplerData)
}

pub(super) struct SamplerData {
    pub object: Object<ffi::Sampler>,
}

impl RenderSystem {
    /// Creates a sampler.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a number is not finite, or
    ///   `min_lod` is above `max_lod`.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if `max_anisotropy` is outside 1 to the device's limit.
    pub fn create_sampler(&self, descriptor: &SamplerDescriptor) -> Result<Sampler> {
        let context = &self.0;
        let limit = context.ready()?.caps.limits.max_anisotropy;
        let native = native_sampler(descriptor, limit)?;
        // SAFETY: every enum has one of LLGL's values, and the sampler is new.
        let object = unsafe {
            let created = ffi::create_sampler(context.raw(), &native);
            Object::adopt(context, created, ffi::release_sampler, "creating a sampler")
        }?;
        Ok(Sampler(Rc::new(SamplerData { object })))
    }
}

/// `limit` is the device's maximum anisotropy.
pub(super) fn native_sampler(
    descriptor: &SamplerDescriptor,
    limit: u32,
) -> Result<ffi::SamplerDesc> {
    let SamplerDescriptor {
        mip_map_lod_bias, min_lod, max_lod, max_anisotropy, border_color, ..
    } = *descriptor;
    let numbers = [mip_map_lod_bias, min_lod, max_lod].into_iter().chain(border_color);
    ensure!(
        numbers.into_iter().all(f32::is_finite) && min_lod <= max_lod,
        InvalidArgument,
        "a sampler's LOD range {min_lod}..={max_lod}, bias {mip_map_lod_bias} and border \
             {border_color:?} must be finite and in order"
    );
    ensure!(
        (1..=limit).contains(&max_anisotropy),
        OutOfRange,
        "an anisotropy of {max_anisotropy} is outside the limit of 1 to {limit}"
    );
    Ok(ffi::SamplerDesc {
        address_modes: descriptor.address_modes.map(|mode| mode as u32),
        min_filter: descriptor.min_filter as u32,
        mag_filter: descriptor.mag_filter as u32,
        mip_map_filter: descriptor.mip_map_filter as u32,
        mip_map_lod_bias,
        min_lod,
        max_lod,
        max_anisotropy,
        compare_enabled: descriptor.compare_op.is_some(),
        compare_op: descriptor.compare_op.map_or(0, |op| op as u32),
        border_color,
    })
}
