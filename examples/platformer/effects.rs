//! The particle effects.

use std::f32::consts::PI;

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Vec2, vec2};
use cna_llgl::{Color, SpriteBatch};
use cna_llgl_2d::{Atlas, Emitter, Frame, ParticleSystem, SpawnArea};

use crate::level::Level;
use crate::world::Cue;

/// The cue that sets off a burst, and its number of particles.
type Trigger = Option<(Cue, usize)>;

pub struct Effects {
    systems: Vec<(ParticleSystem, Vec<Frame>, Trigger)>,
}

impl Effects {
    pub fn new(atlas: &Atlas, level: &Level) -> Result<Self> {
        let one = |name: &str| atlas.frame(name).map(|frame| vec![frame.clone()]);
        let (puff, spark, glow) = (one("puff")?, one("spark")?, one("glow")?);
        let tumbling = atlas.animation("leaf")?.frames().iter().cycle().take(24).cloned().collect();
        let base = Emitter::new().with_capacity(200);
        let burst = base.clone().with_lifetime(0.3..=0.7).with_speed(25.0..=90.0).with_drag(2.0);
        let burst = burst
            .with_acceleration(Vec2::Y * 150.0)
            .with_size(3.0..=6.0)
            .with_scale([1.0, 1.0, 0.0]);
        let dust = burst
            .clone()
            .with_speed(10.0..=40.0)
            .with_spread(PI / 2.0)
            .with_acceleration(Vec2::ZERO);
        let dust = dust.with_color(Color::rgb(226, 200, 176)).with_opacity(0.6);
        let glitter = burst.clone().with_color([Color::WHITE, Color::GOLD, Color::GOLD]);
        let fireworks = glitter.clone().with_speed(60.0..=220.0).with_lifetime(0.8..=2.0);
        let bursts = [
            (Cue::Jump, 3, &puff, dust.clone()),
            (Cue::Land, 7, &puff, dust.clone()),
            (Cue::Spring, 14, &puff, dust),
            (Cue::Coin, 10, &spark, glitter),
            (Cue::Stomp, 16, &puff, burst.clone().with_color(Color::rgb(186, 110, 230))),
            (Cue::Fall, 24, &puff, burst.with_color(Color::rgb(245, 138, 58))),
            (
                Cue::Finish,
                150,
                &spark,
                fireworks.with_color([Color::WHITE, Color::GOLD, Color::HOT_PINK]),
            ),
        ];
        let mut systems = Vec::new();
        for (cue, count, frames, emitter) in bursts {
            systems.push((
                ParticleSystem::new(emitter, cue as u64)?,
                frames.clone(),
                Some((cue, count)),
            ));
        }

        let drift =
            base.with_lifetime(3.0..=5.0).with_speed(2.0..=9.0).with_opacity([0.0, 1.0, 1.0, 0.0]);
        let leaves =
            drift.clone().with_rate(2.5).with_area(SpawnArea::Ball(24.0)).with_size(3.0..=3.0);
        let leaves = leaves
            .with_acceleration(vec2(-9.0, 14.0))
            .with_drag(1.0)
            .with_color(Color::DARK_ORANGE);
        let smoke =
            drift.clone().with_rate(4.0).with_spread(0.3).with_acceleration(vec2(-2.0, -3.0));
        let smoke =
            smoke.with_scale([4.0, 14.0]).with_color(Color::THISTLE).with_opacity([0.5, 0.0]);
        let fireflies = drift.with_rate(24.0).with_area(SpawnArea::Box(level.size().with_y(80.0)));
        let fireflies =
            fireflies.with_size(5.0..=9.0).with_color(Color::rgb(150, 210, 40)).with_additive(true);
        let places = (level.find("leaves").map(|at| (at, &tumbling, &leaves)))
            .chain(level.find("chimney").map(|at| (at, &puff, &smoke)))
            .chain([(vec2(level.size().x / 2.0, 125.0), &glow, &fireflies)]);
        for (seed, (position, frames, emitter)) in (0..).zip(places) {
            let mut system = ParticleSystem::new(emitter.clone(), seed)?;
            system.set_position(position)?;
            system.update(5.0)?;
            systems.push((system, frames.clone(), None));
        }
        Ok(Self { systems })
    }

    pub fn update(&mut self, cues: &[(Cue, Vec2)], seconds: f32) -> Result<()> {
        for (system, _, trigger) in &mut self.systems {
            system.update(seconds)?;
            let Some((own, count)) = *trigger else { continue };
            for &(_, position) in cues.iter().filter(|(cue, _)| *cue == own) {
                system.burst(position, count)?;
            }
        }
        Ok(())
    }

    pub fn draw(&self, batch: &mut SpriteBatch) -> Result<()> {
        self.systems.iter().try_for_each(|(system, frames, _)| system.draw_animated(batch, frames))
    }
}
