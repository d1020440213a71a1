//! Billboards, ribbons and lines. Each becomes quads of one kind of instance, which are sorted with the blended
//! meshes and share draws.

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
