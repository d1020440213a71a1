//! Lit and shadowed scenes. [`ModelBatch`] is to models what `SpriteBatch` is to sprites.
//! Needs the feature `gltf`.
//!
//! All of it needs [`Profile::Extended`](crate::Profile::Extended). `docs/scenes.md` is the guide.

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
