//! Lit and shadowed scenes. [`ModelBatch`] is to models what `SpriteBatch` is to sprites.
//! Needs the feature `gltf`.
//!
//! Everything here needs [`Profile::Extended`](crate::Profile::Extended). `docs/scenes.md` is the guide.
//!
//! # How it works
//!
//! This is a clustered forward renderer with no scene graph. Each `draw` only queues instances, with their bounding
//! boxes and poses, and does frustum culling. A [`PlacementSet`] stores such instances in a bounding volume
//! hierarchy, which the batch queries for each view. `end` does the rest. It fits the shadow maps to what is in
//! view, assigns the lights and decals to a grid of clusters, and uploads them with the poses in one float texture.
//! So any number of each takes one upload and one texture slot.
//!
//! The passes follow. All shadow maps share one atlas, in which only the regions that changed since the last batch
//! are redrawn. Ambient occlusion comes next, from a depth pass of its own. A view with much overdraw gets a depth
//! prepass. Then come the opaque meshes, with one multi-draw for each material, and the sky. Blended surfaces,
//! billboards and glass come last, from back to front, and each layer of glass samples a copy of the target.
//! Lighting is linear. For an 8-bit target the shader tone-maps before the multisample resolve, which keeps edges
//! smooth; for a float target [`Finish`] does the tone mapping later.

mod atlas;
mod backdrop;
mod batch;
mod billboards;
mod bvh;
mod cache;
mod camera;
mod cascades;
mod caster_history;
mod decals;
mod depth;
mod draw_list;
mod drawn_sets;
mod environment;
mod fading;
mod finish;
mod frustum;
mod fullscreen;
mod glass_index;
mod group;
mod light;
mod light_grid;
mod lights;
mod lod;
mod occlusion;
mod options;
mod painter;
mod panorama;
mod passes;
mod placed_part;
mod placement;
mod prepare;
mod prepass;
mod programs;
mod queue;
mod rows;
mod set;
mod set_storage;
mod settings;
mod shading;
mod shadow_pass;
mod shadows;
mod sheets;
mod sorting;
mod surface;
pub(crate) mod tone;
mod transparency;
mod transparent_pass;

pub use batch::ModelBatch;
pub use billboards::{Billboard, BillboardMaterial, Line, RibbonPoint};
pub use decals::Decal;
pub use environment::Environment;
pub use finish::Finish;
pub use light::Light;
pub use lod::{LodGroup, LodState};
pub use occlusion::AmbientOcclusion;
pub use options::{SceneOptions, ShadowOptions};
pub use panorama::Panorama;
pub use placement::{AnyModel, ModelPlacement};
pub use prepare::PrepareOptions;
pub use set::{PlacementId, PlacementSet};
pub use surface::SurfaceShader;
pub use tone::ToneMapping;
