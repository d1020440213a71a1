//! Lit and shadowed scenes. [`ModelBatch`] is to models what `SpriteBatch` is to sprites.
//! Needs the feature `gltf`.
//!
//! All of it needs [`Profile::Extended`](crate::Profile::Extended). `docs/scenes.md` is the guide.

mod backdrop;
mod batch;
mod camera;
mod cascades;
mod cells;
mod environment;
mod finish;
mod frustum;
mod light;
mod lights;
mod memory;
mod options;
mod painter;
mod panorama;
mod passes;
mod placement;
mod programs;
mod queue;
mod screen;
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
