//! The graphics device, its resources and its states. This layer implements XNA's rules, and validates every call.

/// Declares a value with private fields, and for each field a getter and a `with_` method.
macro_rules! settings {
    ($(#[$meta:meta])* $name:ident {
        $($(#[$doc:meta])* $field:ident, $with:ident: $type:ty;)+
        $(@private $($other:ident: $other_type:ty;)+)?
    }) => {
        $(#[$meta])*
        #[must_use]
        pub struct $name {
            $(pub(crate) $field: $type,)+
            $($(pub(crate) $other: $other_type,)+)?
        }

        impl $name {
            $(
                $(#[$doc])*
                pub const fn $field(&self) -> $type {
                    self.$field
                }

                #[doc = concat!("Returns a copy with [`", stringify!($field), "`](Self::", stringify!($field), ") replaced.")]
                pub const fn $with(mut self, $field: $type) -> Self {
                    self.$field = $field;
                    self
                }
            )+
        }
    };
}

mod backlog;
mod capability;
mod color;
mod color_names;
mod compute;
mod debug;
mod device;
mod effect;
mod fingerprint;
mod geometry;
mod handle;
mod options;
mod part_pose;
mod placement;
mod presentation;
mod program;
mod query;
mod readback;
mod rectangle;
#[cfg_attr(not(feature = "gltf"), allow(dead_code))]
mod revision;
pub(crate) mod srgb;
mod state;
mod statistics;
mod texture;
mod viewport;

pub use capability::{Capability, Profile};
pub use color::Color;
pub(crate) use compute::ComputeInputs;
pub use device::{Clear, GraphicsDevice};
pub(crate) use device::{Decoding, HighWaterMark, LinearLight, QuadShape, Redirection, Scratch};
#[cfg(feature = "gltf")]
pub(crate) use device::{MeshList, TargetCopies};
pub use effect::Effect;
pub(crate) use effect::{Apply, Parameters};
pub(crate) use fingerprint::{FingerprintWriter, Fingerprinted, UniformGroup};
pub use geometry::*;
pub(crate) use handle::Handle;
pub use options::{DeviceOptions, DriverKind, PixelCenter, Renderer};
pub(crate) use part_pose::PartPose;
pub(crate) use placement::Placement;
pub use presentation::PresentationMode;
pub(crate) use program::{Program, StockProgram};
pub use query::OcclusionQuery;
pub use readback::Readback;
pub use rectangle::Rectangle;
#[cfg(feature = "gltf")]
pub(crate) use revision::digest;
pub(crate) use revision::next_revision;
pub(crate) use settings;
pub use state::*;
pub use statistics::FrameStatistics;
pub use texture::*;
pub use viewport::Viewport;
