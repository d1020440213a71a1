//! Rays, planes, bounding volumes and animation curves. Shapes that only touch count as intersecting.
//!
//! Vectors, matrices and quaternions come from [`glam`]. [`BoundingBox`](crate::BoundingBox) is at the crate's
//! root.
//!
//! ```
//! use cna_llgl::glam::{Vec3, camera::rh::proj::directx};
//! use cna_llgl::math::{BoundingFrustum, BoundingSphere, ContainmentType};
//!
//! let seen = BoundingFrustum::new(directx::perspective(1.0, 1.5, 0.1, 100.0))?;
//! let ship = BoundingSphere::new(Vec3::new(0.0, 0.0, -20.0), 2.0);
//! assert_eq!(seen.contains_sphere(ship), ContainmentType::Contains);
//! # Ok::<(), cna_llgl::Error>(())
//! ```

pub(crate) mod bounds;
mod curve;
pub(crate) mod frustum;
mod plane;
mod ray;
pub(crate) mod sort;
mod sphere;

pub use curve::{Curve, CurveContinuity, CurveKey, CurveLoopType, CurveTangent};
pub use frustum::BoundingFrustum;
pub use plane::{Plane, PlaneIntersectionType};
pub use ray::Ray;
pub use sphere::BoundingSphere;

/// The result of testing whether one volume contains another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ContainmentType {
    /// The volumes do not overlap.
    Disjoint,
    /// The other volume is entirely inside.
    Contains,
    /// The other volume is partly inside.
    Intersects,
}

impl ContainmentType {
    fn of(contains: bool, intersects: impl FnOnce() -> bool) -> Self {
        match contains {
            true => Self::Contains,
            false if intersects() => Self::Intersects,
            false => Self::Disjoint,
        }
    }
}
