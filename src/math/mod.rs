//! Rays, and the volumes that they are tested against.

pub(crate) mod bounds;
mod ray;

pub use ray::Ray;
