//! Lit and shadowed scenes. [`ModelBatch`] is to models what `SpriteBatch` is to sprites.
//! Needs the feature `gltf`.
//!
//! All of it needs [`Profile::Extended`](crate::Profile::Extended). `docs/scenes.md` is the guide.
//!
//! # How it works
//!
//! This is a clustered forward renderer with no scene graph. Each `draw` only adds an instance, with its
//! bounding box and its pose, to the group of its mesh and material. `end` does the rest. It fits the shadow
//! maps to what is in view, assigns the lights to a grid of clusters, and uploads lights and poses in one
//! float texture. So any number of either takes one upload and one texture slot.
//!
//! The passes follow, each with its own frustum culling. All shadow maps are drawn into one atlas. Then come
//! the opaque groups, sorted by shader and material, with one instanced draw each, and the sky. Blended
//! surfaces and glass come last, from far to near, and each layer of glass samples a copy of the target.
//! Lighting is linear. Into an 8-bit target the shader tone-maps each sample itself, which keeps
//! multisampling right; into a float target [`Finish`] does that later.

mod backdrop;
mod batch;
mod cache;
mod camera;
mod cascades;
mod environment;
mod finish;
mod frustum;
mod fullscreen;
mod light;
mod light_grid;
mod lights;
mod options;
mod painter;
mod panorama;
mod passes;
mod placement;
mod programs;
mod queue;
mod shading;
mod shadows;
mod surface;
pub(crate) mod tone;
mod transparency;

pub use batch::ModelBatch;
pub use environment::Environment;
pub use finish::Finish;
pub use light::Light;
pub use options::{SceneOptions, ShadowOptions};
pub use panorama::Panorama;
pub use placement::{AnyModel, ModelPlacement};
pub use surface::SurfaceShader;
pub use tone::ToneMapping;
