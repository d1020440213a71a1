//! The rules: waves of foes run at the hero, who shoots what is under the crosshair.

use std::f32::consts::TAU;

use cna_llgl::Result;
use cna_llgl::glam::camera::rh::view::look_to_mat4;
use cna_llgl::glam::{Mat4, Quat, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use cna_llgl::math::Ray;

use crate::art::stage::RADIUS;
use crate::art::{Art, FOE_GLOW, HERO_GLOW, random};
use crate::controls::Input;
use crate::robot::{GIRTH, Robot};

const RUN_SPEED: f32 = 5.0;
const SHOT_SECONDS: f32 = 0.3;
const BOLT_SPEED: f32 = 45.0;
const STRIKE_REACH: f32 = 1.3;
const STRIKE_SECONDS: f32 = 0.9;
pub const SCORCH_SECONDS: f32 = 30.0;
const MOST_FOES: usize = 12;

/// Something that makes a sound.
#[derive(Clone, Copy, PartialEq)]
pub enum Cue {
    Shot,
    Hit,
    Fall,
    Arrival,
}

/// A bolt, or a spark that it has struck.
pub struct Spark {
    pub at: Vec3,
    pub velocity: Vec3,
    pub color: Vec3,
    pub seconds_left: f32,
    pub is_bolt: bool,
}

/// Where a bolt has struck the stone, or a foe has fallen.
pub struct Scorch {
    pub at: Vec3,
    pub normal: Vec3,
    pub size: f32,
    pub age: f32,
}

pub struct World {
    pub hero: Robot,
    pub foes: Vec<Robot>,
    pub sparks: Vec<Spark>,
    pub scorches: Vec<Scorch>,
    /// What has happened in this update, and where.
    pub cues: Vec<(Cue, Vec3)>,
    /// The camera's yaw (to the left) and pitch (upwards), in radians.
    pub look: Vec2,
    /// The foe under the crosshair.
    pub target: Option<usize>,
    pub wave: u32,
    pub score: u32,
    pub best: u32,
    /// The animation time, which wraps after an hour to keep its precision.
    pub clock: f32,
    foes_to_come: u32,
    seconds_to_next: f32,
    /// The aim blend, from 0 with the arm down to 1.
    aiming: f32,
    dice: u32,
}

impl World {
    pub fn new(art: &Art) -> Result<Self> {
        let mut hero = Robot::new(&art.hero, vec2(2.0, 10.0), Vec2::NEG_Y);
        hero.age = 1.0;
        hero.act("Idle", 1.0)?;
        let (foes, sparks, scorches, cues, target) = Default::default();
        let (wave, score, best, clock, aiming, dice) = Default::default();
        let (look, foes_to_come, seconds_to_next) = (vec2(0.0, -0.1), 0, 0.0);
        Ok(Self {
            hero,
            foes,
            sparks,
            scorches,
            cues,
            look,
            target,
            wave,
            score,
            best,
            clock,
            foes_to_come,
            seconds_to_next,
            aiming,
            dice,
        })
    }

    fn roll(&mut self) -> f32 {
        self.dice = self.dice.wrapping_add(1);
        random(self.dice)
    }

    fn camera_turn(&self) -> Quat {
        Quat::from_rotation_y(self.look.x) * Quat::from_rotation_x(self.look.y)
    }

    /// The ray from the over-the-shoulder camera through the crosshair.
    pub fn sight(&self) -> Ray {
        let turn = self.camera_turn();
        let eye = self.hero.chest() + turn * vec3(1.0, 0.75, 4.4);
        Ray::new(eye.with_y(eye.y.max(0.5)), turn * Vec3::NEG_Z)
    }

    pub fn view(&self) -> Mat4 {
        look_to_mat4(self.sight().position, self.sight().direction, Vec3::Y)
    }

    pub fn update(&mut self, art: &Art, input: &Input, seconds: f32) -> Result<()> {
        if !self.hero.stands() && self.hero.age > 3.0 {
            *self = Self { best: self.best, dice: self.dice, ..Self::new(art)? };
        }
        self.clock = (self.clock + seconds) % 3600.0;
        self.look =
            vec2((self.look.x + input.turn.x) % TAU, (self.look.y + input.turn.y).clamp(-0.9, 0.5));
        self.move_hero(input, seconds)?;
        self.bring_foes(art, seconds);
        self.move_foes(seconds)?;
        let (point, normal) = self.pick(art)?;
        if input.fire && self.hero.stands() && self.hero.wait == 0.0 && self.aiming > 0.6 {
            self.fire(point, normal)?;
        }
        self.move_sparks(seconds);
        self.scorches.iter_mut().for_each(|scorch| scorch.age += seconds);
        self.scorches.retain(|scorch| scorch.age < SCORCH_SECONDS);
        Ok(())
    }

    fn move_hero(&mut self, input: &Input, seconds: f32) -> Result<()> {
        let (ahead, hero) = (self.sight().direction.xz().normalize(), &mut self.hero);
        let run = ahead * input.run.y + ahead.perp() * input.run.x;
        let is_firing = hero.stands() && (input.fire || hero.wait > 0.0);
        self.aiming = (self.aiming + seconds * if is_firing { 10.0 } else { -1.5 }).clamp(0.0, 1.0);
        if hero.stands() {
            hero.step(run * RUN_SPEED * seconds);
            hero.turn_to(if self.aiming > 0.0 { ahead } else { run }, seconds);
            hero.health = (hero.health + 0.02 * seconds).min(1.0);
        }
        match run.length() {
            0.0 => hero.act("Idle", 1.0)?,
            // Backing away, the clip runs backwards.
            pace => hero.act("Run", pace.max(0.5).copysign(run.dot(hero.facing) + 0.3 * pace))?,
        }
        hero.advance(seconds)?;
        hero.aim(self.look.y, self.aiming)
    }

    fn bring_foes(&mut self, art: &Art, seconds: f32) {
        self.foes.retain(|foe| foe.stands() || foe.age < 3.0);
        if self.foes_to_come == 0 && !self.foes.iter().any(Robot::stands) {
            self.wave += 1;
            self.foes_to_come = 4 + 2 * self.wave;
        }
        self.seconds_to_next -= seconds;
        if self.foes_to_come > 0 && self.seconds_to_next <= 0.0 && self.foes.len() < MOST_FOES {
            // Foes spawn on the side opposite the hero.
            let across = -self.hero.at.normalize_or(Vec2::X);
            let way = across.rotate(Vec2::from_angle(2.4 * self.roll() - 1.2));
            let foe = Robot::new(&art.foe, way * RADIUS, -way);
            self.cues.push((Cue::Arrival, foe.chest()));
            self.burst(foe.chest(), FOE_GLOW, 12);
            self.foes.push(foe);
            (self.foes_to_come, self.seconds_to_next) = (self.foes_to_come - 1, 0.45);
        }
    }

    fn move_foes(&mut self, seconds: f32) -> Result<()> {
        let speed = (2.2 + 0.25 * self.wave as f32).min(RUN_SPEED);
        for index in 0..self.foes.len() {
            let (others, rest) = self.foes.split_at_mut(index);
            let (foe, hero) = (&mut rest[0], &mut self.hero);
            foe.advance(seconds)?;
            if !foe.stands() {
                continue;
            }
            foe.turn_to(hero.at - foe.at, seconds);
            if !hero.stands() {
                foe.act("Cheer", 1.0)?;
            } else if foe.at.distance(hero.at) > STRIKE_REACH {
                foe.act("Run", speed / RUN_SPEED + 0.2)?;
                // Drift a little sideways, so that a foe does not get stuck behind a brazier.
                foe.step((foe.facing + foe.facing.perp() * 0.15) * speed * seconds);
                foe.wait = 0.7 * STRIKE_SECONDS;
            } else if foe.wait > 0.0 {
                foe.act("Strike", 1.0)?;
            } else {
                foe.wait = STRIKE_SECONDS;
                hero.hurt(0.15)?;
                self.cues.push((if hero.stands() { Cue::Hit } else { Cue::Fall }, hero.chest()));
            }
            for other in others.iter().chain([&*hero]).filter(|other| other.stands()) {
                foe.keep_from(other.at, 2.0 * GIRTH);
            }
        }
        Ok(())
    }

    /// Finds the target, and returns the point under the crosshair, with its normal if it is on the stage.
    fn pick(&mut self, art: &Art) -> Result<(Vec3, Option<Vec3>)> {
        // Ignore anything between the camera and the hero.
        let sight = Ray::new(self.sight().at(4.0), self.sight().direction);
        let scenery = art.stage.intersect(&art.stage.rest_pose(), Mat4::IDENTITY, sight)?;
        let mut distance = scenery.map_or(60.0, |hit| hit.distance.min(60.0));
        self.target = None;
        for (index, foe) in self.foes.iter().enumerate().filter(|(_, foe)| foe.stands()) {
            let hit = foe.model.intersect(foe.player.pose(), foe.world(), sight)?;
            if let Some(hit) = hit.filter(|hit| hit.distance < distance) {
                (self.target, distance) = (Some(index), hit.distance);
            }
        }
        Ok((
            sight.at(distance),
            scenery.filter(|hit| hit.distance == distance).map(|hit| hit.normal),
        ))
    }

    fn fire(&mut self, point: Vec3, normal: Option<Vec3>) -> Result<()> {
        let at = self.hero.muzzle()?;
        let (way, distance) = (point - at).normalize_and_length();
        let (velocity, seconds_left) = (way * BOLT_SPEED, distance / BOLT_SPEED);
        self.sparks.push(Spark { at, velocity, color: HERO_GLOW, seconds_left, is_bolt: true });
        self.cues.push((Cue::Shot, at));
        self.hero.wait = SHOT_SECONDS;
        // A negative age hides the mark until the bolt arrives.
        self.scorches.extend(normal.map(|normal| Scorch {
            at: point,
            normal,
            size: 0.9,
            age: -seconds_left,
        }));
        if let Some(foe) = self.target.map(|index| &mut self.foes[index]) {
            foe.hurt(0.34)?;
            self.cues.push((if foe.stands() { Cue::Hit } else { Cue::Fall }, point));
            self.score += if foe.stands() { 10 } else { 100 };
            self.best = self.best.max(self.score);
            if !foe.stands() {
                self.scorches.push(Scorch {
                    at: foe.chest().with_y(0.0),
                    normal: Vec3::Y,
                    size: 2.8,
                    age: 0.0,
                });
            }
            self.burst(point, FOE_GLOW, 10);
        }
        Ok(())
    }

    fn burst(&mut self, at: Vec3, color: Vec3, count: u32) {
        for _ in 0..count {
            let velocity =
                (vec3(self.roll(), self.roll(), self.roll()) - vec3(0.5, 0.2, 0.5)) * 6.0;
            let seconds_left = 0.3 + 0.4 * self.roll();
            self.sparks.push(Spark { at, velocity, color, seconds_left, is_bolt: false });
        }
    }

    fn move_sparks(&mut self, seconds: f32) {
        for index in 0..self.sparks.len() {
            let spark = &mut self.sparks[index];
            spark.at += spark.velocity * seconds.min(spark.seconds_left);
            spark.velocity.y -= if spark.is_bolt { 0.0 } else { 9.8 * seconds };
            spark.seconds_left -= seconds;
            if let Spark { at, color, is_bolt: true, seconds_left: ..=0.0, .. } = *spark {
                self.burst(at, color, 6);
            }
        }
        self.sparks.retain(|spark| spark.seconds_left > 0.0);
    }
}

#[cfg(test)]
mod tests {
    use cna_llgl::scene::Environment;
    use cna_llgl::{DeviceOptions, GraphicsDevice, Model, Profile};

    use super::*;
    use crate::art::MODELS;
    use crate::art::sheet::Sheet;
    use crate::controls::autopilot;

    #[test]
    fn the_autopilot_wins_a_wave_and_a_hero_who_stands_still_falls() -> Result<()> {
        let device =
            &mut GraphicsDevice::hidden(DeviceOptions::new(8, 8).with_profile(Profile::Extended))?;
        let [hero, foe, stage] = MODELS.map(|make| Model::new(device, &make().unwrap()).unwrap());
        let (sky, sheet) = (Environment::uniform(device, Vec3::ONE)?, Sheet::new(device)?);
        let art = Art { hero, foe, stage, sky, sheet };
        let (mut world, step) = (World::new(&art)?, 1.0 / 20.0);
        for _ in 0..20 * 20 {
            world.update(&art, &autopilot(&world, step), step)?;
        }
        // Six foes, each of which takes three hits.
        assert!(world.wave > 1 && world.score >= 6 * 120, "{}", world.score);
        let best = world.best;
        for _ in 0..20 * 20 {
            world.update(&art, &Input::default(), step)?;
        }
        assert_eq!((world.score, world.wave, world.best), (0, 1, best));
        Ok(())
    }
}
