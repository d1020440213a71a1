//! The LLGL binding alone, on a real LLGL and a real display.

#![cfg(feature = "llgl")]

mod buffers;
#[path = "../common/child.rs"]
mod child;
mod commands;
mod compute;
mod draws;
mod lifetime;
#[path = "../common/names.rs"]
mod names;
mod null;
mod pipelines;
mod quirks;
mod resources;
mod rig;
mod states;
mod surfaces;
mod system;
mod targets;
mod textures;
