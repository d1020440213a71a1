//! A parsed compiled effect.

use std::fmt;
use std::sync::Arc;

use cna_llgl_d3d9::{self as d3d9, ObjectRef, SamplerType, SlotState};

use crate::error::{Error, ErrorKind, Result};

/// A parsed compiled effect that needs no device, so it can be loaded on any thread.
///
/// Clones share the data. [`CompiledEffect::new`](super::CompiledEffect::new) creates an effect from it.
#[derive(Clone)]
pub struct CompiledEffectData(pub(super) Arc<d3d9::Effect>);

/// Converts the error. A `From` impl would make the other crate's type part of this crate's public API.
#[cold]
pub(super) fn convert_error(error: d3d9::Error) -> Error {
    let kind = match error.kind() {
        d3d9::ErrorKind::Damaged => ErrorKind::Content,
        d3d9::ErrorKind::Unsupported => ErrorKind::Unsupported,
        d3d9::ErrorKind::Limit => ErrorKind::OutOfRange,
    };
    Error::new(kind, error.to_string())
}

impl CompiledEffectData {
    /// Parses raw bytecode or MGFX that is not wrapped in an XNB file.
    pub(crate) fn read(bytes: &[u8]) -> Result<Self> {
        let effect = d3d9::Effect::read(bytes).map_err(convert_error)?;
        if let Some(pass) = effect.passes.iter().find(|pass| pass.has_legacy_states) {
            log::warn!(
                "pass {:?} of an effect sets states that XNA 4 does not have, such as the alpha \
                 test or fog, and they are ignored",
                pass.name
            );
        }
        Ok(Self(Arc::new(effect)))
    }

    /// Whether the shaders sample a texture parameter as 2D, cube or volume. HLSL's `texture` type does not say.
    pub(crate) fn texture_shape(&self, name: &str) -> Option<SamplerType> {
        let effect = &*self.0;
        let variable = &effect.variables[effect.find(name)?];
        let state = SlotState::Texture(ObjectRef::Fixed(variable.start));
        let shaders = (0..effect.objects.len()).filter_map(|object| effect.shader(object));
        let reader = shaders.flat_map(|shader| &shader.samplers).find(|sampler| {
            sampler.object.is_some_and(|object| effect.sampler_states(object).contains(&state))
        });
        let shape =
            reader.and_then(|sampler| sampler.shape).or(super::parameter::shape_of(variable.kind));
        variable.kind.is_texture().then(|| shape.unwrap_or_default())
    }
}

impl fmt::Debug for CompiledEffectData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let techniques = self.0.techniques.iter().map(|technique| &technique.name);
        f.debug_tuple("CompiledEffectData").field(&techniques.collect::<Vec<_>>()).finish()
    }
}
