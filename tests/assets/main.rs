//! XNB and DDS files, and `Content`. The tests make their own files, apart from those in `samples`.

#![cfg(feature = "content")]

mod background;
#[path = "../common/mod.rs"]
mod common;
mod custom;
mod damage;
mod dds;
#[path = "../common/files.rs"]
mod files;
mod growth;
mod manager;
mod models;
mod objects;
mod pipeline;
mod reloading;
mod samples;
mod shaders;
mod sounds;
mod sources;
mod textures;
mod writer;
