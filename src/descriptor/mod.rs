//! Plain data in LLGL's vocabulary, shared by the binding and the driver trait.
//!
//! Discriminants equal LLGL's, so the binding passes them on as numbers; `cpp/pin.h` checks them against the
//! installed headers.

// The binding re-exports all of this. Without it, the drivers use only a part.
#![cfg_attr(not(feature = "llgl"), allow(dead_code))]

/// Declares an enum whose variants are documented by LLGL's enum of the same name.
macro_rules! llgl_enum {
    ($(#[$meta:meta])* $name:ident { $($variant:ident $(= $value:literal)?),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(
                #[doc = concat!("`LLGL::", stringify!($name), "::", stringify!($variant), "`.")]
                $variant $(= $value)?,
            )+
        }
    };
}

mod buffer;
mod debug;
mod draw;
mod format;
mod index_shadow;
mod reflection;
mod state;
mod texture;

pub use buffer::*;
pub(crate) use debug::{check_debug_group, check_debug_name};
pub(crate) use draw::{check_range, indexed_vertices};
pub use format::*;
pub(crate) use index_shadow::IndexShadow;
#[cfg(feature = "llgl")]
pub(crate) use llgl_enum;
pub use reflection::*;
pub use state::*;
pub use texture::*;
