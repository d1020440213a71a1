//! What `Profile::Extended` adds: a pixel test for each feature.

#[path = "../common/mod.rs"]
mod common;
#[path = "../effects/probes.rs"]
mod probes;

mod arrays;
mod bias;
mod bounds;
mod bounds_model;
mod built_ins;
mod compressed;
mod compute;
mod cubes;
mod custom;
mod debugging;
mod edges;
mod formats;
mod instancing;
mod multisampling;
mod opengl;
mod private_memory;
mod profile;
mod readback;
mod shaders;
mod shadows;
mod stencil;
mod targets;
mod volumes;

use common::device_with as multisampled_device;
