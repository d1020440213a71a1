//! A library for writing 2D and 3D games on Linux and Windows, in the style of Microsoft's XNA.
//!
//! It provides a window and game loop, input, sound, sprites, shapes, text in any script, and animated glTF models in
//! lit and shadowed scenes. There is no entity system: you keep your own structs, implement [`game::Game`], and draw
//! through the [`GraphicsDevice`] that it receives. Rendering needs OpenGL 4.5.
//!
#![cfg_attr(all(feature = "game", feature = "font"), doc = "```no_run")]
#![cfg_attr(not(all(feature = "game", feature = "font")), doc = "```ignore")]
//! use cna_llgl::game::{self, Game, GameOptions, GameTime};
//! use cna_llgl::{anyhow::Result, glam::vec2, *};
//!
//! struct Hello(SpriteFont);
//!
//! impl Game for Hello {
//!     fn draw(&mut self, device: &mut GraphicsDevice, _: GameTime) -> Result<()> {
//!         device.clear(Color::CORNFLOWER_BLUE)?;
//!         let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
//!         batch.draw_string(&self.0, "Hello, XNA!", vec2(260.0, 200.0))?;
//!         Ok(batch.end()?)
//!     }
//! }
//!
//! fn main() -> Result<()> {
//!     game::run(GameOptions::new("Hello", 800, 480), |_| Ok(Hello(SpriteFont::built_in(48.0)?)))
//! }
//! ```
//!
//! The repository's `docs/` folder has the manual, with guides that start from whole programs. If you know XNA,
//! search this reference for its names.
//!
//! # By task
//!
//! | To | Start with | See also | Feature |
//! |---|---|---|---|
//! | Open a window and read input | [`game::run`], [`game::Game`] | [`game::Context`], [`game::GameOptions`] | `game` |
//! | Draw in your own window, or off screen | [`GraphicsDevice`] | [`DeviceOptions`], [`Profile`], [`Capability`], [`PresentationMode`], [`GraphicsAdapter`] | |
//! | Draw sprites | [`SpriteBatch`] | [`Sprite`], [`SpriteOptions`], [`Camera2D`], [`Color`], [`Rectangle`] | |
//! | Create textures | [`Texture2D`] | [`TextureCube`], [`Texture3D`], [`TextureArray`], [`TextureOptions`], [`SurfaceFormat`] | |
//! | Load and save images | [`Texture2D::from_file`] | [`ImageOptions`], [`Texture2D::save_png`] | `image` |
//! | Draw shapes, panels and pixel art | [`Shape2D`] | [`Path2D`], [`StrokeStyle`], [`Mesh2D`], [`NineSlice`], [`PixelCanvas`] | |
//! | Draw text | [`SpriteFont`] | [`SpriteBatch::draw_string`], [`text`], [`game::TextField`] | `font` |
//! | Load and animate models | [`Model`] | [`Pose`], [`model::AnimationPlayer`], [`model`] | `gltf` |
//! | Light a scene, with shadows | [`scene::ModelBatch`] | [`scene::Light`], [`scene::Environment`], [`scene::Finish`] | `gltf` |
//! | Draw your own triangles | [`GraphicsDevice::draw_primitives`] | [`Primitives`], [`VertexBuffer`], [`IndexBuffer`], [`Vertex`] | |
//! | Shade them | [`BasicEffect`] | [`AlphaTestEffect`], [`DualTextureEffect`], [`EnvironmentMapEffect`], [`SkinnedEffect`], [`PbrEffect`], [`Lighting`], [`Fog`] | |
//! | Set render states | [`BlendState`] | [`DepthStencilState`], [`RasterizerState`], [`SamplerState`], [`Viewport`] | |
//! | Render to a texture | [`RenderTarget2D`] | [`RenderTargetOptions`], [`RenderTargetCube`], [`RenderTargetArray`], [`Readback`] | |
//! | Write GLSL shaders | [`ShaderEffect`] | [`ComputeEffect`], [`StorageBuffer`] | |
//! | Pick and cull | [`math::Ray`] | [`Viewport::ray`], [`BoundingBox`], [`math`], [`OcclusionQuery`] | |
//! | Profile a frame | [`FrameStatistics`] | [`GraphicsDevice::push_debug_group`] | |
//! | Cache assets, pack them, or load XNA's | `content::Content` | `content::ContentSource`, `content::Asset`, `content::XnaModel` | `content` |
//! | Save a game or its settings | [`storage::Storage`] | [`game::GameOptions::with_error_report`] | `storage` |
//! | Play sound | `audio::Audio` | `audio::SoundEffect`, `audio::MediaPlayer` | `audio` |
//! | Use LLGL directly | `llgl::RenderSystem` | | `llgl` |
//!
//! # Conventions
//!
//! - **Coordinates** are XNA's. The world is right-handed with +Y up, and the camera looks down −Z. Pixel and texture
//!   coordinates start at the top left. Front faces are clockwise.
//! - **Matrices** are [`glam`]'s, which multiply in the opposite order to XNA's: `world * view * projection` becomes
//!   `projection * view * world`. Clip depth runs from 0 to 1, so take projections from
//!   `glam::camera::rh::proj::directx`.
//! - **Resources** such as textures and buffers are reference-counted handles. Clones share the resource, and they can
//!   be dropped in any order. A process has one device at a time, and it stays on one thread.
//! - **Errors** are returned as an [`Error`], and a call that fails validation has no effect. The game loop uses
//!   [`anyhow::Result`], so that a game can return its own errors too.
//!
//! # Profiles and drivers
//!
//! The default, [`Profile::Cna`], allows only what the renderer of CNA, a C++ reimplementation of XNA, supports. Choose
//! [`Profile::Extended`] for stencil, instancing, float formats, compute shaders and [`scene::ModelBatch`].
//!
//! A plain build renders through a built-in OpenGL driver. The `llgl` feature adds a driver on the C++ library LLGL,
//! and makes it the default. Both draw alike, but only the built-in one runs on Wayland, or headless on Linux.
//!
//! # Features
//!
//! | Feature | Default | Provides |
//! |---|---|---|
//! | `game` | yes | A window, a game loop, keyboard and mouse |
//! | `storage` | yes | Save files and settings, in the game's per-user folder |
//! | `image` | yes | Loading textures from image files, and saving PNGs |
//! | `font` | yes | `SpriteFont`, with a default font, and text in every script |
//! | `gltf` | yes | `Model`, with skins, morph targets and animation, and `ModelBatch` |
//! | `content` | no | `Content`, an asset cache with background loading; zip archives; XNB and DDS files; compiled effects |
//! | `dictionaries` | no | Line breaking between words in Thai, Lao, Khmer and Burmese |
//! | `draco`, `meshopt` | no | glTF meshes compressed with Draco or meshoptimizer |
//! | `ktx2` | no | KTX2 textures, including Basis Universal |
//! | `wayland` | no | Native Wayland windows, on the built-in driver |
//! | `audio` | no | Sound effects and music. On Linux it needs ALSA's headers to build |
//! | `gamepad` | no | Gamepads in the game loop. On Linux it needs udev's headers to build |
//! | `llgl` | no | A safe binding of LLGL, and the driver on it. It needs an installed LLGL |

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
