//! The crate against arithmetic on files that the tests write, and against the editors' own exports.

mod aseprite;
mod atlases;
mod drawing;
#[path = "../../examples/map/export.rs"]
mod export;
mod gathered;
mod ldtk;
mod loading;
mod particles;
mod support;
mod tiled;
