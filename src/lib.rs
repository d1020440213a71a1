//! An XNA-style 2D and 3D renderer for Linux and Windows, on a thin safe binding of LLGL.
//!
//! A game implements [`game::Game`], and draws through the [`GraphicsDevice`] that it is given. The
//! manual in the repository's `docs/` has guides that start from whole programs. If you know XNA,
//! search this reference for its names.
//!
//! # By task
//!
//! | To | Start with | See also | Feature |
//! |---|---|---|---|
//! | Open a window and read input | [`game::run`], [`game::Game`] | [`game::Context`], [`game::GameOptions`] | `game` |
//! | Draw in your own window, or off screen | [`GraphicsDevice`] | [`DeviceOptions`], [`Profile`], [`Capability`], [`PresentationMode`], [`GraphicsAdapter`] | |
//! | Draw sprites | [`SpriteBatch`] | [`Sprite`], [`SpriteOptions`], [`Camera2D`], [`Color`], [`Rectangle`] | |
//! | Make textures | [`Texture2D`] | [`TextureCube`], [`Texture3D`], [`TextureArray`], [`TextureOptions`], [`SurfaceFormat`] | |
//! | Load and save images | [`Texture2D::from_file`] | [`ImageOptions`], [`Texture2D::save_png`] | `image` |
//! | Draw shapes, panels and pixel art | [`Shape2D`] | [`Path2D`], [`StrokeStyle`], [`Mesh2D`], [`NineSlice`], [`PixelCanvas`] | |
//! | Draw text | [`SpriteFont`] | [`SpriteBatch::draw_string`], [`text`], [`game::TextField`] | `font` |
//! | Load and animate models | [`Model`] | [`Pose`], [`model::AnimationPlayer`], [`model`] | `gltf` |
//! | Light a scene, with shadows | [`scene::ModelBatch`] | [`scene::Light`], [`scene::Environment`], [`scene::Finish`] | `gltf` |
//! | Draw your own triangles | [`GraphicsDevice::draw_primitives`] | [`Primitives`], [`VertexBuffer`], [`IndexBuffer`], [`Vertex`] | |
//! | Shade them | [`BasicEffect`] | [`AlphaTestEffect`], [`DualTextureEffect`], [`EnvironmentMapEffect`], [`SkinnedEffect`], [`PbrEffect`], [`Lighting`], [`Fog`] | |
//! | Set how things are drawn | [`BlendState`] | [`DepthStencilState`], [`RasterizerState`], [`SamplerState`], [`Viewport`] | |
//! | Draw into a texture | [`RenderTarget2D`] | [`RenderTargetOptions`], [`RenderTargetCube`], [`RenderTargetArray`], [`Readback`] | |
//! | Write GLSL | [`ShaderEffect`] | [`ComputeEffect`], [`StorageBuffer`] | |
//! | Pick and cull | [`math::Ray`] | [`Viewport::ray`], [`BoundingBox`], [`math`], [`OcclusionQuery`] | |
//! | Measure a frame | [`FrameStatistics`] | [`GraphicsDevice::push_debug_group`] | |
//! | Cache assets, pack them, or load XNA's | `content::Content` | `content::ContentSource`, `content::Asset`, `content::XnaModel` | `content` |
//! | Save a game or its settings | [`storage::Storage`] | [`game::GameOptions::with_error_report`] | `storage` |
//! | Play sound | `audio::Audio` | `audio::SoundEffect`, `audio::MediaPlayer` | `audio` |
//! | Use LLGL alone | `llgl::RenderSystem` | | `llgl` |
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
//! | `storage` | yes | Save files and settings, in the user's folder for the game |
//! | `image` | yes | Textures from image files, and PNG saving |
//! | `font` | yes | `SpriteFont`, with a default font, and text in every script |
//! | `gltf` | yes | `Model`, with skins, morph targets and animation, and `ModelBatch` |
//! | `content` | no | `Content`, which caches assets and loads them in the background, zip archives, and XNB and DDS files |
//! | `dictionaries` | no | Lines of Thai, Lao, Khmer and Burmese that break between words |
//! | `draco`, `meshopt` | no | glTF files whose meshes are packed in these ways |
//! | `ktx2` | no | KTX2 textures, Basis Universal among them |
//! | `wayland` | no | Native Wayland windows, on the built-in driver |
//! | `audio` | no | Sound effects and music. On Linux it needs ALSA's headers to build |
//! | `gamepad` | no | Gamepads in the game loop. On Linux it needs udev's headers to build |
//! | `llgl` | no | The binding, and the driver on it. It needs an installed LLGL |

#![deny(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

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
mod fallible;
#[cfg(any(feature = "audio", feature = "image", feature = "storage"))]
mod file;
#[cfg(feature = "game")]
pub mod game;
mod graphics;
#[cfg(feature = "llgl")]
#[allow(unsafe_code)]
pub mod llgl;
#[cfg(all(doctest, feature = "game", feature = "content"))]
mod manual;
#[doc(alias(
    "MathHelper",
    "Vector2",
    "Vector3",
    "Vector4",
    "Matrix",
    "Quaternion",
    "Point",
    "CreateLookAt",
    "CreatePerspectiveFieldOfView"
))]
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
#[cfg(feature = "storage")]
pub mod storage;
#[cfg(feature = "font")]
pub mod text;
#[cfg(any(feature = "audio", feature = "content", feature = "game"))]
mod unwind;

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
