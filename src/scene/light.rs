//! `Light`: a directional, point or spot light.

use std::f32::consts::FRAC_PI_2;

use glam::{Mat4, Vec3};

use super::tone::check_strength;
use crate::error::{Result, ensure};
use crate::model::{LightData, LightKind};

/// A directional, point or spot light for a [`ModelBatch`](super::ModelBatch), in glTF's units.
///
/// At an exposure of 1, a directional light of π makes a white surface that faces it white. So does a
/// point or spot light of π at a distance of 1, and of 4π at a distance of 2.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Directional, point or spot.
    pub kind: LightKind,
    /// The world position of a point or spot light.
    pub position: Vec3,
    /// The direction in which a directional or spot light shines. It need not be normalised.
    pub direction: Vec3,
    /// The linear colour.
    pub color: Vec3,
    /// The intensity, in lux for a directional light and in candela for point and spot lights.
    pub intensity: f32,
    /// The distance at which a point or spot light falls to zero. With `None`, the default, the light is evaluated
    /// for every pixel.
    pub range: Option<f32>,
    /// Whether the light casts shadows; false by default.
    pub casts_shadows: bool,
}

impl Light {
    /// A directional light, such as the sun, with its intensity in lux.
    pub const fn directional(direction: Vec3, color: Vec3, intensity: f32) -> Self {
        Self {
            kind: LightKind::Directional,
            direction,
            ..Self::point(Vec3::ZERO, color, intensity)
        }
    }

    /// A point light, with its intensity in candela and no limit to its range.
    pub const fn point(position: Vec3, color: Vec3, intensity: f32) -> Self {
        let (kind, direction) = (LightKind::Point, Vec3::NEG_Z);
        Self { kind, position, direction, color, intensity, range: None, casts_shadows: false }
    }

    /// Makes this a spot light that fades out between two angles from `direction`, in radians up to π/2.
    #[must_use]
    #[doc(alias("spot"))]
    pub const fn with_cone(self, direction: Vec3, inner_angle: f32, outer_angle: f32) -> Self {
        Self { kind: LightKind::Spot { inner_angle, outer_angle }, direction, ..self }
    }

    /// Sets the [`range`](Self::range).
    #[must_use]
    pub const fn with_range(self, range: f32) -> Self {
        Self { range: Some(range), ..self }
    }

    /// Sets [`casts_shadows`](Self::casts_shadows).
    #[must_use]
    pub const fn with_shadows(self, casts_shadows: bool) -> Self {
        Self { casts_shadows, ..self }
    }

    /// Converts a model's light, given the world matrix of its node.
    pub fn from_data(data: &LightData, to_world: Mat4) -> Self {
        let LightData { kind, color, intensity, range, .. } = *data;
        // A node with zero scale has no direction.
        let direction =
            Some(-to_world.z_axis.truncate()).filter(|&z| z != Vec3::ZERO).unwrap_or(Vec3::NEG_Z);
        Self { kind, direction, range, ..Self::point(to_world.w_axis.truncate(), color, intensity) }
    }

    pub(super) fn is_directional(&self) -> bool {
        self.kind == LightKind::Directional
    }

    pub(super) fn unit_direction(&self) -> Vec3 {
        self.direction.as_dvec3().normalize_or(glam::DVec3::NEG_Z).as_vec3()
    }

    /// The centre and radius of the light's bounding sphere, or `None` if its range is unlimited.
    pub(super) fn reach(&self) -> Option<(Vec3, f32)> {
        let range = self.range.filter(|_| !self.is_directional())?;
        Some(match self.kind {
            // The sphere through the cone's apex and rim.
            LightKind::Spot { outer_angle, .. } if outer_angle.cos() > 0.5 => {
                let radius = range / (2.0 * outer_angle.cos());
                (self.position + self.unit_direction() * radius, radius)
            }
            _ => (self.position, range),
        })
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { kind, position, direction, color, intensity, range, .. } = *self;
        ensure!(position.is_finite(), InvalidArgument, "its position of {position} is not finite");
        let points = direction.is_finite() && (direction != Vec3::ZERO || kind == LightKind::Point);
        ensure!(points, InvalidArgument, "its direction of {direction} is zero or not finite");
        check_strength("its intensity", intensity)?;
        let is_color = (color * intensity).is_finite() && color.min_element() >= 0.0;
        ensure!(is_color, InvalidArgument, "its colour of {color} is negative or not finite");
        if let Some(range) = range {
            let fits = range > 0.0 && range.is_finite();
            ensure!(fits, InvalidArgument, "its range of {range} must be finite and above 0");
        }
        if let LightKind::Spot { inner_angle: inner, outer_angle: outer } = kind {
            // Exporters round a right angle up.
            ensure!(
                0.0 <= inner && inner <= outer && outer > 0.0 && outer <= FRAC_PI_2 + 1e-4,
                InvalidArgument,
                "its cone angles of {inner} and {outer} must satisfy 0 ≤ inner ≤ outer ≤ π/2, with outer above 0"
            );
        }
        Ok(())
    }
}
