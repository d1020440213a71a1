//! The description of a particle effect.

use std::f32::consts::PI;
use std::ops::RangeInclusive;

use cna_llgl::Color;
use cna_llgl::anyhow::{Result, ensure};
use cna_llgl::glam::{Vec2, Vec3};

use super::{Gradient, Space};

/// Positions stay finite over the longest life with values up to this.
pub(super) const MAX_VALUE: f32 = 1e9;
const MAX_PARTICLES: usize = 1 << 24;

/// Where about the emitter's position a particle starts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum SpawnArea<V = Vec2> {
    /// On it.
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
        /// Lengths are in the units that it is drawn in, times are in seconds, and angles are in radians.
        /// Each particle draws its own value from a range.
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
    /// New particles a second; 0 by default.
    rate, with_rate: f32 as f32 = 0.0;
    /// The most that live at once, for which memory is set aside; 10,000 by default. While there are that many,
    /// no more are born.
    capacity, with_capacity: usize as usize = 10_000;
    /// How long a particle lives.
    lifetime, with_lifetime: RangeInclusive<f32> as RangeInclusive<f32> = 1.0..=1.0;
    /// Where it starts.
    area, with_area: SpawnArea<V> as SpawnArea<V> = SpawnArea::Point;
    /// Which way it starts; up by default. Its length does not matter.
    direction, with_direction: V as V = V::UP;
    /// By how much it may miss that direction. The default is π, which is every way.
    spread, with_spread: f32 as f32 = PI;
    /// How fast it starts in that direction.
    speed, with_speed: RangeInclusive<f32> as RangeInclusive<f32> = 0.0..=0.0;
    /// How fast it also starts away from the middle of the area. A negative speed leads inward.
    radial_speed, with_radial_speed: RangeInclusive<f32> as RangeInclusive<f32> = 0.0..=0.0;
    /// Gravity or wind.
    acceleration, with_acceleration: V as V = V::default();
    /// Air resistance: in a second, the velocity shrinks by a factor of e to this power.
    drag, with_drag: f32 as f32 = 0.0;
    /// Its width. Its height follows from its picture.
    size, with_size: RangeInclusive<f32> as RangeInclusive<f32> = 1.0..=1.0;
    /// How far it is turned clockwise at first.
    rotation, with_rotation: RangeInclusive<f32> as RangeInclusive<f32> = 0.0..=0.0;
    /// How far it turns in a second.
    spin, with_spin: RangeInclusive<f32> as RangeInclusive<f32> = 0.0..=0.0;
    /// If above 0, its picture's top points along its velocity, in place of any rotation, and it is longer by
    /// the way that it goes in this many seconds. This makes sparks and rain.
    stretch, with_stretch: f32 as f32 = 0.0;
    /// Multiplies its size over its life.
    scale, with_scale: Gradient<f32> as impl Into<Gradient<f32>> = 1.0.into();
    /// Multiplies its picture over its life, as a sprite's colour does.
    color, with_color: Gradient<Color> as impl Into<Gradient<Color>> = Color::WHITE.into();
    /// From 0 to 1, over its life.
    opacity, with_opacity: Gradient<f32> as impl Into<Gradient<f32>> = 1.0.into();
    /// Whether it adds its light to what is behind it. This needs no other blend state than the default.
    is_additive, with_additive: bool as bool = false;
}

impl Emitter<Vec2> {
    /// The defaults, for sprites: white particles of size 1 that stand still for a second, and come only in
    /// bursts.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Emitter<Vec3> {
    /// The same defaults, for billboards.
    pub fn new_3d() -> Self {
        Self::default()
    }
}

fn check(name: &str, value: f32, least: f32, most: f32) -> Result<()> {
    ensure!(
        (least..=most).contains(&value),
        "the emitter's {name} of {value} is outside the limit of {least} to {most}"
    );
    Ok(())
}

impl<V: Space> Emitter<V> {
    pub(super) fn check(&self) -> Result<()> {
        let capacity = self.capacity;
        ensure!(
            (1..=MAX_PARTICLES).contains(&capacity),
            "the emitter's capacity of {capacity} is outside the limit of 1 to {MAX_PARTICLES}"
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
