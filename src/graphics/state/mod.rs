//! XNA's four state objects, and their translation to LLGL's descriptors.

/// Declares one of XNA's enums, with the driver's value for each variant.
macro_rules! translated {
    ($(#[$meta:meta])* $name:ident => $native:ty {
        $($(#[$doc:meta])* $variant:ident => $value:ident,)+
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant,)+
        }

        impl $name {
            pub(crate) const fn native(self) -> $native {
                match self {
                    $(Self::$variant => <$native>::$value,)+
                }
            }
        }
    };
}

mod blend;
mod depth_stencil;
mod rasterizer;
mod sampler;

pub use blend::{Blend, BlendFunction, BlendState, ColorWriteChannels};
pub use depth_stencil::{CompareFunction, DepthStencilState, StencilOperation};
pub use rasterizer::{CullMode, FillMode, RasterizerState};
pub(super) use sampler::SamplerKey;
pub use sampler::{SamplerState, TextureAddressMode, TextureFilter};
pub(super) use translated;
