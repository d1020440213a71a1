//! The `Asset` implementations of the built-in asset types.

mod compiled_effects;
mod fonts;
mod models;
mod plain;
mod shaders;
#[cfg(feature = "audio")]
mod sounds;
mod textures;

pub use plain::{Bytes, Text};
pub use shaders::ShaderSource;

/// Implements `Asset` for types that have no GPU resources.
macro_rules! plain_asset {
    ($([$($generics:tt)*] $type:ty, $extensions:expr, |$file:ident| $read:expr;)+) => {$(
        impl<$($generics)*> $crate::content::Asset for $type {
            const EXTENSIONS: &[&str] = $extensions;
            type Data = Self;

            fn read($file: &mut $crate::content::AssetFile<'_>) -> anyhow::Result<Self> {
                Ok($read?)
            }

            fn upload(
                data: Self,
                _: &mut $crate::GraphicsDevice,
                _: &mut $crate::content::Dependencies<'_>,
            ) -> anyhow::Result<Self> {
                Ok(data)
            }
        }
    )+};
}

use plain_asset;
