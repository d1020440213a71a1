//! What `Profile::Extended` adds: a pixel test for each feature.

#[path = "../common/mod.rs"]
mod common;
#[path = "../effects/probes.rs"]
mod probes;

mod arrays;
mod bias;
mod compressed;
mod cubes;
mod custom;
mod edges;
mod formats;
mod instancing;
mod multisampling;
mod profile;
mod shaders;
mod shadows;
mod stencil;
mod targets;
mod volumes;

use common::device_with as multisampled_device;
