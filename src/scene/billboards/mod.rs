//! Billboards, ribbons and lines. All become instanced quads of one layout, which are sorted with the transparent
//! meshes and share draw calls.

mod billboard;
mod draw;
mod line;
mod list;
mod material;
mod quad;
mod ribbon;

pub use billboard::Billboard;
pub(super) use billboard::check_source;
pub use line::Line;
pub(super) use list::Billboards;
pub use material::BillboardMaterial;
pub use ribbon::RibbonPoint;
