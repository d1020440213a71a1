//! Texture atlases, animations, tile maps and particles for a `cna_llgl` game. `docs/2d.md` is the guide.
//!
//! | To | Start with | Files |
//! |---|---|---|
//! | Draw and animate sprites from a sheet | [`Atlas`], [`Animation`], [`Animator`] | Aseprite, and the JSON of Aseprite and TexturePacker |
//! | Choose the layers of an Aseprite file | [`Aseprite`] | Aseprite |
//! | Draw, query and change a level | [`TileMap`] | Tiled's TMX and JSON |
//! | Load many levels at once | [`MapWorld`] | LDtk, and Tiled's worlds |
//! | Make fire, smoke and sparks | [`Emitter`], [`ParticleSystem`] | |
//!
//! Files load through `Content`, which provides archives, background loading and hot reload. Textures have
//! premultiplied alpha, as a `SpriteBatch` expects by default.
//!
//! ```no_run
//! use cna_llgl::{anyhow::Result, content::Content, glam::*, *};
//! use cna_llgl_2d::*;
//!
//! # let (device, seconds) = (&mut GraphicsDevice::hidden(DeviceOptions::new(64, 64))?, 0.0);
//! let mut content = Content::beside_program("Content")?;
//! let map: TileMap = content.load(device, "level.tmx")?;
//! let run = content.load::<Atlas>(device, "hero.aseprite")?.animation("run")?.clone();
//!
//! let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
//! map.draw(&mut batch, MapOptions::new().with_time(seconds))?;
//! run.frame_at(seconds).draw(&mut batch, vec2(40.0, 96.0))?;
//! batch.end()?;
//! # Ok::<(), cna_llgl::anyhow::Error>(())
//! ```

#![forbid(unsafe_code)]

mod aseprite;
mod atlas;
mod bitmap;
mod document;
mod ldtk;
mod map;
mod packer;
mod particles;
mod tiled;
mod timeline;

pub use aseprite::{Aseprite, AsepriteLayer};
pub use atlas::{Animation, Animator, Atlas, Frame, Slice};
pub use map::{
    Grid, Layer, LayerKey, LayerKind, MapObject, MapOptions, MapWorld, ObjectShape, Orientation,
    Properties, Property, StaggerAxis, StaggerIndex, Tile, TileInfo, TileMap, Tileset,
};
pub use particles::{Emitter, Gradient, GradientValue, ParticleSystem, Space, SpawnArea};

/// Compiles the manual's snippets.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/2d.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/guides/tile-map.md")]
struct Guide;
