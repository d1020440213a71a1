//! One character, the hero or a foe: where it is, and which clip it plays.

use std::f32::consts::FRAC_PI_2;

use cna_llgl::glam::{Mat4, Quat, Vec2, Vec3, vec3};
use cna_llgl::model::AnimationPlayer;
use cna_llgl::{Model, Result};

use crate::art::figure::MUZZLE;
use crate::art::stage::{BRAZIERS, POOL_RADIUS, RADIUS};

pub const GIRTH: f32 = 0.45;
const FADE_SECONDS: f32 = 0.2;

pub struct Robot {
    pub model: Model,
    pub player: AnimationPlayer,
    /// The position on the ground, as X and Z.
    pub at: Vec2,
    /// The unit direction that the robot faces.
    pub facing: Vec2,
    /// From 1 down to 0.
    pub health: f32,
    /// The hit flash, which decays from 1 to 0.
    pub flash: f32,
    /// Seconds since the robot spawned, or since it fell.
    pub age: f32,
    /// Seconds until it can strike or fire.
    pub wait: f32,
}

impl Robot {
    pub fn new(model: &Model, at: Vec2, facing: Vec2) -> Self {
        let (player, model) = (AnimationPlayer::new(model), model.clone());
        Self { model, player, at, facing, health: 1.0, flash: 0.0, age: 0.0, wait: 0.0 }
    }

    pub fn stands(&self) -> bool {
        self.health > 0.0
    }

    pub fn chest(&self) -> Vec3 {
        vec3(self.at.x, 1.25, self.at.y)
    }

    /// The world matrix. A robot grows to full size as it spawns.
    pub fn world(&self) -> Mat4 {
        let size = if self.stands() { (0.2 + 3.0 * self.age).min(1.0) } else { 1.0 };
        let turn = Quat::from_rotation_y(self.facing.angle_to(Vec2::NEG_Y));
        Mat4::from_scale_rotation_translation(Vec3::splat(size), turn, self.chest().with_y(0.0))
    }

    /// A fallen robot fades out after a while.
    pub fn opacity(&self) -> f32 {
        if self.stands() { 1.0 } else { ((3.0 - self.age) / 1.5).clamp(0.0, 1.0) }
    }

    /// Cross-fades to a looping clip, unless the robot has fallen.
    pub fn act(&mut self, clip: &str, speed: f32) -> Result<()> {
        if self.stands() {
            self.player.play(self.model.clip(clip)?, FADE_SECONDS)?;
            self.player.set_speed(speed)?;
        }
        Ok(())
    }

    pub fn hurt(&mut self, damage: f32) -> Result<()> {
        (self.health, self.flash) = (self.health - damage, 1.0);
        if !self.stands() {
            self.age = 0.0;
            self.player.set_speed(1.0)?;
            self.player.play_once(self.model.clip("Fall")?, FADE_SECONDS / 2.0)?;
        }
        Ok(())
    }

    pub fn turn_to(&mut self, way: Vec2, seconds: f32) {
        if way != Vec2::ZERO {
            self.facing = self.facing.rotate_towards(way, 12.0 * seconds).normalize();
        }
    }

    /// Moves, and slides round the pool, the braziers and the edge.
    pub fn step(&mut self, by: Vec2) {
        self.at += by;
        for (middle, radius) in
            BRAZIERS.map(|at| (at, 0.6)).into_iter().chain([(Vec2::ZERO, POOL_RADIUS)])
        {
            self.keep_from(middle, radius + GIRTH);
        }
        self.at = self.at.clamp_length_max(RADIUS);
    }

    pub fn keep_from(&mut self, point: Vec2, distance: f32) {
        if self.at.distance(point) < distance {
            self.at = point + (self.at - point).normalize_or(Vec2::X) * distance;
        }
    }

    pub fn advance(&mut self, seconds: f32) -> Result<()> {
        (self.age, self.wait) = (self.age + seconds, (self.wait - seconds).max(0.0));
        self.flash = (self.flash - 4.0 * seconds).max(0.0);
        self.player.advance(seconds)
    }

    /// Blends the right arm towards an aiming pose by `share`, from 0 to 1, on top of the current clip.
    pub fn aim(&mut self, pitch: f32, share: f32) -> Result<()> {
        for (joint, swing) in [("right shoulder", FRAC_PI_2 + pitch), ("right elbow", 0.15)] {
            let (node, pose) = (self.model.node_index(joint)?, self.player.pose_mut());
            let mut place = pose.local(node)?;
            place.rotation = place.rotation.slerp(Quat::from_rotation_x(swing), share);
            pose.set_local(node, place)?;
        }
        Ok(())
    }

    pub fn muzzle(&self) -> Result<Vec3> {
        let elbow = self.player.pose().absolute(self.model.node_index("right elbow")?)?;
        Ok((self.world() * elbow).transform_point3(MUZZLE))
    }
}
