//! An XNA-style 2D and 3D renderer for Linux/X11, on a thin safe binding of LLGL.
//!
//! Start with [`GraphicsDevice`], which draws, and [`SpriteBatch`]. The `game` module gives a
//! window and a loop, and the `llgl` module is the binding on its own.
//!
//! # Conventions
//!
//! They are XNA's. The world is right-handed with +Y up, and the eye looks down −Z. Pixels and
//! texture coordinates start at the top left. Front faces are clockwise. Clip depth runs from 0
//! to 1, so take projections from `glam::camera::rh::proj::directx`. glam multiplies the other
//! way round: XNA's `world * view * projection` is `projection * view * world`.
//!
//! Every fallible call returns an [`Error`], and a refused call has changed nothing.
//!
//! # Features
//!
//! | Feature | Default | Gives |
//! |---|---|---|
//! | `game` | yes | A window, a game loop, keyboard and mouse |
//! | `image` | yes | Textures from image files, and PNG saving |
//! | `font` | yes | `SpriteFont`, with a default font, and text in every script |
//! | `gltf` | yes | `Model`, with skins, morph targets and animation, and `ModelBatch` |
//! | `content` | yes | `Content`, which caches assets and loads them in the background, and XNB and DDS files |
//! | `draco`, `meshopt` | no | glTF files whose meshes are packed in these ways |
//! | `ktx2` | no | KTX2 textures, Basis Universal among them |
//! | `audio` | no | Sound effects and music. It needs ALSA's headers to build |
//! | `gamepad` | no | Gamepads in the game loop. It needs udev's headers to build |
//! | `llgl` | no | The binding, and the driver on it. It needs an installed LLGL |

#![deny(unsafe_code)]

#[cfg(feature = "audio")]
pub mod audio;
#[cfg(feature = "content")]
pub mod content;
#[cfg(not(feature = "content"))]
mod content;
mod descriptor;
mod driver;
mod effects;
mod error;
#[cfg(any(feature = "audio", feature = "image"))]
mod file;
#[cfg(feature = "game")]
pub mod game;
mod graphics;
#[cfg(feature = "llgl")]
#[allow(unsafe_code)]
pub mod llgl;
pub mod math;
#[cfg(feature = "gltf")]
pub mod model;
#[allow(unsafe_code)]
mod opengl;
#[allow(unsafe_code)]
mod platform;
#[cfg(feature = "gltf")]
pub mod scene;
mod sprite;
#[cfg(feature = "font")]
pub mod text;

#[cfg(feature = "gltf")]
pub use content::gltf::ModelOptions;
#[cfg(feature = "image")]
pub use content::image::{ImageOptions, TextureAlpha};
pub use effects::*;
pub use error::{Error, ErrorKind, Result};
pub use graphics::*;
pub use math::bounds::BoundingBox;
#[cfg(feature = "gltf")]
pub use model::{
    clip::AnimationClip, draw::ModelEffect, handle::Model, pose::Pose, rig::ModelNode,
    rig::NodeTransform,
};
pub use platform::GraphicsAdapter;
pub use sprite::*;
#[cfg(feature = "font")]
pub use text::font::SpriteFont;
pub use {anyhow, bytemuck, glam, raw_window_handle};

/// Compiles the README's program.
#[cfg(all(doctest, feature = "game", feature = "font"))]
#[doc = include_str!("../README.md")]
struct Readme;
