//! A compiled effect that has been read.

use std::fmt;
use std::sync::Arc;

use cna_llgl_d3d9::{self as d3d9, Choice, SlotState, TextureShape};

use crate::error::{Error, ErrorKind, Result};

/// A compiled effect as plain data. It needs no device and can go between threads, and its clones
/// share it. [`CompiledEffect::new`](super::CompiledEffect::new) makes it ready to draw.
#[derive(Clone)]
pub struct CompiledEffectData(pub(super) Arc<d3d9::Effect>);

/// Not a `From`, which would make the other crate's type a part of this one's interface.
#[cold]
pub(super) fn own_error(error: d3d9::Error) -> Error {
    let kind = match error.kind() {
        d3d9::ErrorKind::Damaged => ErrorKind::Content,
        d3d9::ErrorKind::Unsupported => ErrorKind::Unsupported,
        d3d9::ErrorKind::Limit => ErrorKind::OutOfRange,
    };
    Error::new(kind, error.to_string())
}

impl CompiledEffectData {
    /// Reads bytecode or MGFX with nothing around it.
    pub(crate) fn read(bytes: &[u8]) -> Result<Self> {
        let effect = d3d9::Effect::read(bytes).map_err(own_error)?;
        if let Some(pass) = effect.passes.iter().find(|pass| pass.has_legacy_states) {
            log::warn!(
                "pass {:?} of an effect sets states that XNA 4 does not have, such as the alpha \
                 test or fog, and they are ignored",
                pass.name
            );
        }
        Ok(Self(Arc::new(effect)))
    }

    /// The shape that the shaders sample a texture parameter as. HLSL's `texture` does not say.
    pub(crate) fn texture_shape(&self, name: &str) -> Option<TextureShape> {
        let effect = &*self.0;
        let variable = &effect.variables[effect.find(name)?];
        let state = SlotState::Texture(Choice::Fixed(variable.start));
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
