//! Particles that are simulated on the CPU.

mod draw;
mod emitter;
mod gradient;
mod space;

use std::f32::consts::PI;
use std::fmt;

use cna_llgl::anyhow::{Result, ensure};
use cna_llgl::glam::Vec2;

use self::draw::GradientTable;
use self::emitter::MAX_VALUE;
pub use self::emitter::{Emitter, SpawnArea};
pub use self::gradient::{Gradient, GradientValue};
use self::space::Random;
pub use self::space::Space;

/// Simulates and draws the particles of an [`Emitter`]: sprites with `Vec2`, and billboards with `Vec3`.
///
/// It is deterministic for a given seed and sequence of calls, and trajectories do not depend on the frame rate. Only
/// [`new`](Self::new) and [`set_emitter`](Self::set_emitter) allocate.
#[doc(alias("ParticleEffect", "ParticleEmitter"))]
pub struct ParticleSystem<V = Vec2> {
    emitter: Emitter<V>,
    gradients: GradientTable,
    /// Oldest first.
    particles: Vec<Particle<V>>,
    random: Random,
    position: V,
    /// The emitter's position at the last update.
    last_position: Option<V>,
    is_emitting: bool,
    /// The fraction of a particle that the emission rate has accumulated.
    accumulator: f64,
}

#[derive(Clone, Copy)]
struct Particle<V> {
    position: V,
    velocity: V,
    /// The normalised age, from 0 to 1.
    life: f32,
    life_per_second: f32,
    size: f32,
    rotation: f32,
    spin: f32,
}

/// The closed-form solution for motion under constant acceleration and linear drag, over one time step.
struct Step<V> {
    seconds: f32,
    damping: f32,
    /// The distance travelled for an initial speed of 1.
    travel: f32,
    added_velocity: V,
    added_position: V,
}

impl<V: Space> Step<V> {
    fn new(emitter: &Emitter<V>, seconds: f32) -> Self {
        let (time, drag) = (f64::from(seconds), f64::from(emitter.drag));
        let (damping, travel, fall) = if drag * time < 1e-7 {
            (1.0, time, time * time / 2.0)
        } else {
            let lost = -(-drag * time).exp_m1();
            (1.0 - lost, lost / drag, (time - lost / drag) / drag)
        };
        Self {
            seconds,
            damping: damping as f32,
            travel: travel as f32,
            added_velocity: emitter.acceleration * travel as f32,
            added_position: emitter.acceleration * fall as f32,
        }
    }

    /// Advances a particle, and returns whether it is still alive.
    #[inline]
    fn apply(&self, particle: &mut Particle<V>) -> bool {
        particle.position =
            particle.position + (particle.velocity * self.travel + self.added_position);
        particle.velocity = particle.velocity * self.damping + self.added_velocity;
        particle.rotation += particle.spin * self.seconds;
        particle.life += particle.life_per_second * self.seconds;
        particle.life < 1.0
    }
}

fn check_position<V: Space>(position: V) -> Result<()> {
    ensure!(
        position.magnitude() <= MAX_VALUE,
        "the position {position:?} is not within {MAX_VALUE} of the origin"
    );
    Ok(())
}

impl<V: Space> ParticleSystem<V> {
    /// Creates an empty system at the origin. `seed` seeds its random numbers.
    ///
    /// # Errors
    ///
    /// If a value of the emitter is not finite or is out of range, or a range ends below its start. The message names
    /// the value.
    pub fn new(emitter: Emitter<V>, seed: u64) -> Result<Self> {
        emitter.check()?;
        let mut particles: Vec<Particle<V>> = Vec::new();
        particles.try_reserve_exact(emitter.capacity)?;
        Ok(Self {
            gradients: GradientTable::new(&emitter),
            emitter,
            particles,
            random: Random(seed),
            position: V::default(),
            last_position: None,
            is_emitting: true,
            accumulator: 0.0,
        })
    }

    /// The system's emitter.
    pub fn emitter(&self) -> &Emitter<V> {
        &self.emitter
    }

    /// Replaces the emitter. Live particles remain, and use the new forces and gradients.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn set_emitter(&mut self, emitter: Emitter<V>) -> Result<()> {
        emitter.check()?;
        self.particles.try_reserve_exact(emitter.capacity.saturating_sub(self.len()))?;
        (self.gradients, self.emitter) = (GradientTable::new(&emitter), emitter);
        Ok(())
    }

    /// The position at which particles spawn.
    pub fn position(&self) -> V {
        self.position
    }

    /// Moves the emitter, but not the live particles.
    ///
    /// The next update spreads its new particles along the path, so that a fast emitter leaves an even trail. To
    /// teleport, switch [emitting](Self::set_emitting) off and on again.
    ///
    /// # Errors
    ///
    /// If the position is not within 10⁹ of the origin.
    pub fn set_position(&mut self, position: V) -> Result<()> {
        check_position(position)?;
        self.position = position;
        Ok(())
    }

    /// Starts or stops continuous emission, which is on by default. Bursts are not affected.
    pub fn set_emitting(&mut self, is_emitting: bool) {
        self.is_emitting = is_emitting;
        self.last_position = self.last_position.filter(|_| is_emitting);
    }

    /// Spawns `count` particles at a position at once, and returns how many fitted within the capacity.
    ///
    /// # Errors
    ///
    /// If the position is not within 10⁹ of the origin.
    pub fn burst(&mut self, position: V, count: usize) -> Result<usize> {
        check_position(position)?;
        let count = count.min(self.emitter.capacity.saturating_sub(self.len()));
        for _ in 0..count {
            let particle = self.spawn(position);
            self.particles.push(particle);
        }
        Ok(count)
    }

    /// Advances the simulation by `seconds`. One long step prewarms an effect such as rain.
    ///
    /// # Errors
    ///
    /// If `seconds` is not from 0 to 10⁹.
    pub fn update(&mut self, seconds: f32) -> Result<()> {
        ensure!(
            (0.0..=MAX_VALUE).contains(&seconds),
            "a time step of {seconds} seconds is outside the range 0 to {MAX_VALUE}"
        );
        let step = Step::new(&self.emitter, seconds);
        // `retain_mut` would load each particle again right after storing its fields, which stalls.
        let (particles, mut kept) = (&mut self.particles[..], 0);
        for index in 0..particles.len() {
            let mut particle = particles[index];
            let lives = step.apply(&mut particle);
            particles[kept] = particle;
            kept += usize::from(lives);
        }
        self.particles.truncate(kept);
        let from = self.last_position.replace(self.position).unwrap_or(self.position);
        if self.is_emitting {
            self.emit(from, seconds.into());
        }
        Ok(())
    }

    /// Spawns the particles that were due in the last `seconds`, each with the age and position that it would have by
    /// now.
    fn emit(&mut self, from: V, seconds: f64) {
        let Emitter { rate, capacity, ref lifetime, .. } = self.emitter;
        let earned = self.accumulator + f64::from(rate) * seconds;
        self.accumulator = earned.fract();
        // Older particles would already be dead, and the attempts are capped at four times the capacity.
        let oldest = (f64::from(rate) * f64::from(*lifetime.end())).ceil();
        for later in (0..earned.min(oldest).min(4.0 * capacity as f64) as usize).rev() {
            if self.len() >= capacity {
                break;
            }
            let age = (later as f64 + self.accumulator) / f64::from(rate);
            let back = (age / seconds).min(1.0) as f32;
            let mut particle = self.spawn(self.position + (from - self.position) * back);
            if Step::new(&self.emitter, age as f32).apply(&mut particle) {
                self.particles.push(particle);
            }
        }
    }

    fn spawn(&mut self, position: V) -> Particle<V> {
        let Self { emitter, random, .. } = self;
        let offset = match emitter.area {
            SpawnArea::Point => V::default(),
            SpawnArea::Box(size) => size.random_in_box(random),
            SpawnArea::Shell(radius) => V::UP.random_in_cone(PI, random) * radius,
            SpawnArea::Ball(radius) => {
                let distance = radius * random.unit().powf(V::DIMENSIONS.recip());
                V::UP.random_in_cone(PI, random) * distance
            }
        };
        let unit = |vector: V| vector * vector.magnitude().recip();
        let direction = unit(emitter.direction).random_in_cone(emitter.spread, random);
        let outward = if offset.magnitude() > 1e-9 { unit(offset) } else { direction };
        Particle {
            position: position + offset,
            velocity: direction * random.within(&emitter.speed)
                + outward * random.within(&emitter.radial_speed),
            life: 0.0,
            life_per_second: random.within(&emitter.lifetime).recip(),
            size: random.within(&emitter.size),
            rotation: random.within(&emitter.rotation),
            spin: random.within(&emitter.spin),
        }
    }

    /// The number of live particles.
    pub fn len(&self) -> usize {
        self.particles.len()
    }

    /// Whether there are no live particles.
    pub fn is_empty(&self) -> bool {
        self.particles.is_empty()
    }

    /// Iterates over the positions of the live particles, oldest first.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = V> {
        self.particles.iter().map(|particle| particle.position)
    }

    /// Removes every particle.
    pub fn clear(&mut self) {
        self.particles.clear();
    }
}

impl<V: Space> fmt::Debug for ParticleSystem<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ParticleSystem({} particles at {:?})", self.len(), self.position)
    }
}
