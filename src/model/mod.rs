//! Model data, materials, animation and picking: the types that go with a [`Model`](crate::Model). Needs the
//! feature `gltf`.
//!
//! | To | Use |
//! |---|---|
//! | Read, change or build a model with no device | [`ModelData`], [`PrimitiveData`] |
//! | Tint one character, change its material or hide its sword | [`StyledModel`] |
//! | Draw with an effect of your choice | [`Model::draw_with`](crate::Model::draw_with), [`ModelMesh`] |
//! | Find what is under the mouse | [`Model::intersect`](crate::Model::intersect) |
//! | Play clips, and cross-fade between them | [`AnimationPlayer`] |
//! | Animate part of a body with another clip | [`JointMask`] |
//! | Share textures between models | [`SharedTextures`] |

mod assemble;
mod buffers;
mod cameras_and_lights;
mod check;
pub(crate) mod clip;
mod clip_data;
mod cpu_mesh;
mod data;
pub(crate) mod deformation;
mod deformed_bounds;
pub(crate) mod draw;
mod draw_list;
mod fade;
pub(crate) mod handle;
mod image;
mod layers;
mod material;
mod oriented_bounds;
pub(crate) mod part;
mod pick;
mod player;
pub(crate) mod pose;
mod prepare;
mod primitive;
mod procedural;
mod retarget;
pub(crate) mod rig;
pub(crate) mod stock;
pub(crate) mod style;
mod tangents;
mod textures;
pub(crate) mod triangle_order;
mod upload;
mod vertex;

pub use self::image::ImageData;
pub(crate) use self::image::{Decode, identity_of};
pub use buffers::{PartIndices, PartVertices};
pub use cameras_and_lights::{CameraData, CameraKind, LightData, LightKind};
pub(crate) use check::label;
pub use clip_data::{ChannelData, ChannelTarget, ClipData, Interpolation};
pub use data::{MeshData, ModelData, NodeData, SceneData, SkinData};
pub use layers::JointMask;
pub use material::{AlphaMode, Material, MaterialData, MaterialMap};
pub(crate) use material::{MAP_COUNT, NORMAL_MAPS};
pub use part::{ModelMesh, ModelMeshPart};
pub use pick::ModelHit;
pub use player::AnimationPlayer;
pub use primitive::{MorphDelta, PrimitiveData};
pub(crate) use retarget::PoseFollower;
pub use style::StyledModel;
pub use textures::SharedTextures;
pub use vertex::ModelVertex;
