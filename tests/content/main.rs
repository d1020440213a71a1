//! Images and models. The tests make their own files, apart from those in `samples`.

#![cfg(all(feature = "font", feature = "gltf"))]

mod allocations;
mod animation;
mod assembly;
mod builder;
#[path = "../common/mod.rs"]
mod common;
mod costs;
mod data;
mod deformation;
mod extensions;
#[path = "../common/files.rs"]
mod files;
mod gltf_files;
#[path = "../common/heap.rs"]
mod heap;
mod images;
mod layers;
mod mipmaps;
mod models;
mod packed;
mod picking;
mod samples;
mod styles;

use files::{assert_refused, damaged, folder};
