//! Images, fonts and glTF models.

#[cfg(feature = "font")]
mod font;
#[cfg(feature = "image")]
mod image;
#[cfg(feature = "gltf")]
mod model;

#[cfg(feature = "image")]
pub use self::image::{ImageOptions, TextureAlpha};
#[cfg(feature = "font")]
pub use font::SpriteFont;
#[cfg(feature = "gltf")]
pub use model::{
    AnimationClip, BoundingBox, Model, ModelEffect, ModelNode, ModelOptions, NodeTransform, Pose,
};
