//! The description of a particle effect.

use std::f32::consts::PI;
use std::ops::RangeInclusive;

use cna_llgl::Color;
use cna_llgl::anyhow::{Result, ensure};
use cna_llgl::glam::{Vec2, Vec3};

use super::{Gradient, Space};

/// The limit of any emitter value, which keeps positions finite over the longest lifetime.
pub(super) const MAX_VALUE: f32 = 1e9;
const MAX_PARTICLES: usize = 1 << 24;

/// The area in which particles spawn, centred on the emitter's position.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum SpawnArea<V = Vec2> {
    /// Exactly at the emitter's position.
    Point,
    /// Anywhere in a rectangle or a box of this size.
    Box(V),
    /// Anywhere in a disc or a ball of this radius.
    Ball(f32),
    /// On a circle or a sphere of this radius.
    Shell(f32),
}

macro_rules! emitter {
    ($($(#[$doc:meta])+ $field:ident, $with:ident: $type:ty as $argument:ty = $default:expr;)+) => {
        /// A particle effect, as plain data. A [`ParticleSystem`](crate::ParticleSystem) runs it.
        ///
        /// Lengths are in world units or pixels, whichever it is drawn in. Times are in seconds, and angles in radians.
        /// For a range, each particle gets its own uniformly random value.
        #[derive(Clone, Debug, PartialEq)]
        #[must_use]
        #[non_exhaustive]
        pub struct Emitter<V = Vec2> {
            $($(#[$doc])+ pub $field: $type,)+
        }

        impl<V: Space> Default for Emitter<V> {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        impl<V: Space> Emitter<V> {
            $(
                #[doc = concat!("Sets [`", stringify!($field), "`](Self::", stringify!($field), ").")]
                pub fn $with(self, $field: $argument) -> Self {
                    Self { $field: $field.into(), ..self }
                }
            )+
        }
    };
}

emitter! {
    /// The emission rate in particles a second; 0 by default.
    rate, with_rate: f32 as f32 = 0.0;
    /// The maximum number of live particles; 10,000 by default, and at most 16,777,216.
    ///
    /// Memory for them is allocated up front. A full system spawns no more.
    capacity, with_capacity: usize as usize = 10_000;
    /// A particle's lifetime in seconds; 1 by default.
    lifetime, with_lifetime: RangeInclusive<f32> as RangeInclusive<f32> = 1.0..=1.0;
    /// The area in which particles spawn; a point by default.
    area, with_area: SpawnArea<V> as SpawnArea<V> = SpawnArea::Point;
    /// The direction of the initial velocity; up by default. It need not be normalised.
    direction, with_direction: V as V = V::UP;
    /// The maximum angle between the initial velocity and `direction`, from 0 to π. The default, π, emits in all
    /// directions.
    spread, with_spread: f32 as f32 = PI;
    /// The initial speed; 0 by default.
    speed, with_speed: RangeInclusive<f32> as RangeInclusive<f32> = 0.0..=0.0;
    /// An additional initial speed away from the area's centre, or towards it if negative; 0 by default.
    radial_speed, with_radial_speed: RangeInclusive<f32> as RangeInclusive<f32> = 0.0..=0.0;
    /// A constant acceleration, such as gravity or wind; zero by default.
    acceleration, with_acceleration: V as V = V::default();
    /// Linear drag, which multiplies the velocity by e^(−`drag`) each second; 0 by default.
    drag, with_drag: f32 as f32 = 0.0;
    /// A particle's width; 1 by default. Its height follows from the frame's aspect ratio.
    size, with_size: RangeInclusive<f32> as RangeInclusive<f32> = 1.0..=1.0;
    /// The initial clockwise rotation; 0 by default.
    rotation, with_rotation: RangeInclusive<f32> as RangeInclusive<f32> = 0.0..=0.0;
    /// The clockwise angular velocity, in radians a second; 0 by default.
    spin, with_spin: RangeInclusive<f32> as RangeInclusive<f32> = 0.0..=0.0;
    /// Velocity stretching in seconds, for sparks and rain; 0, which is off, by default.
    ///
    /// The top of a stretched particle points along its velocity, overriding its rotation, and the particle is
    /// lengthened by the distance that it travels in this time.
    stretch, with_stretch: f32 as f32 = 0.0;
    /// Multiplies a particle's size over its lifetime; 1 by default.
    scale, with_scale: Gradient<f32> as impl Into<Gradient<f32>> = 1.0.into();
    /// Tints a particle over its lifetime, as a sprite's colour does; white by default.
    color, with_color: Gradient<Color> as impl Into<Gradient<Color>> = Color::WHITE.into();
    /// A particle's opacity over its lifetime, from 0 to 1; 1 by default.
    opacity, with_opacity: Gradient<f32> as impl Into<Gradient<f32>> = 1.0.into();
    /// Whether particles blend additively; off by default. This works with the default blend state.
    is_additive, with_additive: bool as bool = false;
}

impl Emitter<Vec2> {
    /// Creates a 2D emitter with the defaults: stationary white particles of size 1 that live for a second and spawn
    /// only in bursts.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Emitter<Vec3> {
    /// Creates a 3D emitter, for billboards, with the same defaults as [`Emitter::new`].
    pub fn new_3d() -> Self {
        Self::default()
    }
}

fn check(name: &str, value: f32, least: f32, most: f32) -> Result<()> {
    ensure!(
        (least..=most).contains(&value),
        "the emitter's {name} of {value} is outside the range {least} to {most}"
    );
    Ok(())
}

impl<V: Space> Emitter<V> {
    pub(super) fn check(&self) -> Result<()> {
        let capacity = self.capacity;
        ensure!(
            (1..=MAX_PARTICLES).contains(&capacity),
            "the emitter's capacity of {capacity} is outside the range 1 to {MAX_PARTICLES}"
        );
        let extent = match self.area {
            SpawnArea::Point => 0.0,
            SpawnArea::Box(size) => size.magnitude(),
            SpawnArea::Ball(radius) | SpawnArea::Shell(radius) => radius,
        };
        for (name, value) in [
            ("rate", self.rate),
            ("area", extent),
            ("acceleration", self.acceleration.magnitude()),
            ("drag", self.drag),
            ("stretch", self.stretch),
        ] {
            check(name, value, 0.0, MAX_VALUE)?;
        }
        check("direction's length", self.direction.magnitude(), 1e-9, MAX_VALUE)?;
        check("spread", self.spread, 0.0, PI)?;
        for (name, range, least) in [
            ("lifetime", &self.lifetime, 1e-6),
            ("speed", &self.speed, -MAX_VALUE),
            ("radial speed", &self.radial_speed, -MAX_VALUE),
            ("size", &self.size, 0.0),
            ("rotation", &self.rotation, -MAX_VALUE),
            ("spin", &self.spin, -MAX_VALUE),
        ] {
            check(name, *range.start(), least, MAX_VALUE)?;
            check(name, *range.end(), *range.start(), MAX_VALUE)?;
        }
        for (name, gradient, most) in
            [("scale", &self.scale, MAX_VALUE), ("opacity", &self.opacity, 1.0)]
        {
            gradient.check_times(name)?;
            gradient.keys().iter().try_for_each(|key| check(name, key.1, 0.0, most))?;
        }
        self.color.check_times("color")
    }
}
