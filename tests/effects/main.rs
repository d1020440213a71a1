//! 3D drawing: the stock effects against arithmetic on the CPU, the states, and geometry.

#[path = "../common/mod.rs"]
mod common;

mod basic;
mod bench;
mod blend;
mod depth;
mod geometry;
mod layouts;
mod merging;
mod order;
mod pbr;
mod probes;
mod random;
mod rasterizer;
mod reference;
mod refusals;
mod samplers;
mod skinning;
mod textured;
mod variants;
