//! The rules of the game. Positions are in pixels, at the middle of a thing's feet.

use cna_llgl::Color;
use cna_llgl::glam::{Vec2, vec2};

use crate::canvas::noise;
use crate::level::{Level, TILE};

const HALF_WIDTH: f32 = 4.0;
const HEIGHT: f32 = 13.0;
const RUN_SPEED: f32 = 96.0;
const ACCELERATION: f32 = 800.0;
const GRAVITY: f32 = 620.0;
const MAX_FALL_SPEED: f32 = 300.0;
const JUMP_SPEED: f32 = 230.0;
const SPRING_SPEED: f32 = 370.0;
const SLIME_SPEED: f32 = 16.0;
/// A jump still works this long after leaving a ledge, or when pressed this long before landing.
const GRACE_SECONDS: f32 = 0.1;

#[derive(Clone, Copy, Default)]
pub struct Controls {
    /// -1 is left and 1 right.
    pub run: f32,
    pub jump_pressed: bool,
    pub jump_held: bool,
}

#[derive(Default)]
pub struct Player {
    pub position: Vec2,
    pub velocity: Vec2,
    pub faces_left: bool,
    pub on_ground: bool,
    /// Whether letting go of the button cuts the rise short.
    jumping: bool,
    ledge_grace: f32,
    press_grace: f32,
}

pub struct Slime {
    pub position: Vec2,
    pub direction: f32,
}

pub struct Spark {
    pub position: Vec2,
    pub color: Color,
    pub seconds_left: f32,
    velocity: Vec2,
}

/// Something that has happened, and can be heard or felt.
#[derive(Clone, Copy, PartialEq)]
pub enum Cue {
    Jump,
    Coin,
    Stomp,
    Spring,
    Fall,
    Finish,
}

pub struct World {
    pub level: Level,
    pub player: Player,
    pub slimes: Vec<Slime>,
    pub coins: Vec<Vec2>,
    pub sparks: Vec<Spark>,
    /// Those of the last step.
    pub cues: Vec<Cue>,
    pub score: u32,
    pub falls: u32,
    pub seconds: f32,
    /// When the goal was reached.
    pub finished_at: Option<f32>,
    /// The last lantern passed.
    pub checkpoint: Vec2,
}

impl World {
    pub fn new(level: Level) -> Self {
        let start = level.find(b'P').next().unwrap_or_default();
        Self {
            player: Player { position: start, ..Player::default() },
            slimes: level.find(b's').map(|position| Slime { position, direction: -1.0 }).collect(),
            coins: level.find(b'o').collect(),
            sparks: Vec::new(),
            cues: Vec::new(),
            score: 0,
            falls: 0,
            seconds: 0.0,
            finished_at: None,
            checkpoint: start,
            level,
        }
    }

    pub fn step(&mut self, controls: Controls, seconds: f32) {
        self.seconds += seconds;
        self.cues.clear();
        self.steer(
            if self.finished_at.is_some() { Controls::default() } else { controls },
            seconds,
        );
        self.move_player(seconds);
        self.move_slimes(seconds);
        self.touch_things();
        self.sparks.retain_mut(|spark| {
            spark.velocity.y += GRAVITY * 0.3 * seconds;
            spark.position += spark.velocity * seconds;
            spark.seconds_left -= seconds;
            spark.seconds_left > 0.0
        });
    }

    /// Plays the game while nobody else does: runs right, and jumps at any trouble.
    pub fn autopilot(&self) -> Controls {
        let feet = self.player.position;
        let tile = |x, y| self.level.tile_at(feet + vec2(x, y));
        // A wall too high to jump has a spring at its foot.
        let wall = tile(22.0, -4.0) == b'#' && tile(22.0, -3.5 * TILE) != b'#';
        let pit = (0..8).any(|depth| tile(3.0, depth as f32 * TILE) == b'~');
        let ahead = feet + Vec2::X * 16.0;
        let slime = self.slimes.iter().any(|slime| slime.position.distance(ahead) < 14.0);
        let trouble = wall || pit || slime || tile(14.0, -4.0) == b'^';
        Controls { run: 1.0, jump_pressed: self.player.on_ground && trouble, jump_held: true }
    }

    fn steer(&mut self, controls: Controls, seconds: f32) {
        let player = &mut self.player;
        let change = controls.run * RUN_SPEED - player.velocity.x;
        player.velocity.x += change.clamp(-ACCELERATION * seconds, ACCELERATION * seconds);
        if controls.run != 0.0 {
            player.faces_left = controls.run < 0.0;
        }

        let grace = |renew, left: f32| if renew { GRACE_SECONDS } else { left - seconds };
        player.ledge_grace = grace(player.on_ground, player.ledge_grace);
        player.press_grace = grace(controls.jump_pressed, player.press_grace);
        if player.ledge_grace > 0.0 && player.press_grace > 0.0 {
            player.velocity.y = -JUMP_SPEED;
            self.cues.push(Cue::Jump);
            (player.jumping, player.ledge_grace, player.press_grace) = (true, 0.0, 0.0);
        }
        player.jumping &= player.velocity.y < 0.0;
        let gravity = if player.jumping && !controls.jump_held { GRAVITY * 3.0 } else { GRAVITY };
        player.velocity.y = (player.velocity.y + gravity * seconds).min(MAX_FALL_SPEED);
    }

    /// Moves along one axis at a time, so that the player slides along whatever is hit.
    fn move_player(&mut self, seconds: f32) {
        let (level, player) = (&self.level, &mut self.player);
        let blocked = |feet: Vec2| {
            let corners = [-HALF_WIDTH, HALF_WIDTH].map(|x| [vec2(x, -0.01), vec2(x, -HEIGHT)]);
            corners.as_flattened().iter().any(|&corner| level.tile_at(feet + corner) == b'#')
        };

        let x = player.position.x + player.velocity.x * seconds;
        let across = player.position.with_x(x.clamp(HALF_WIDTH, level.size().x - HALF_WIDTH));
        if blocked(across) {
            player.velocity.x = 0.0;
        } else {
            player.position = across;
        }

        let down = player.position + Vec2::Y * player.velocity.y * seconds;
        let floor = (down.y / TILE).floor() * TILE;
        let holds = |x| matches!(level.tile_at(down + Vec2::X * x), b'#' | b'=');
        let crosses_floor = player.velocity.y > 0.0 && player.position.y <= floor;
        player.on_ground = crosses_floor && (holds(-HALF_WIDTH) || holds(HALF_WIDTH));
        if player.on_ground {
            player.position.y = floor;
            if std::mem::take(&mut player.velocity.y) > 150.0 {
                self.burst(self.player.position, Color::rgb(226, 200, 176), 5, 30.0);
            }
        } else if blocked(down) {
            player.velocity.y = 0.0;
        } else {
            player.position = down;
        }
    }

    fn move_slimes(&mut self, seconds: f32) {
        for slime in &mut self.slimes {
            let ahead = |y| self.level.tile_at(slime.position + vec2(slime.direction * 7.0, y));
            if ahead(4.0) != b'#' || matches!(ahead(-4.0), b'#' | b'^' | b'L' | b'J') {
                slime.direction = -slime.direction;
            }
            slime.position.x += slime.direction * SLIME_SPEED * seconds;
        }
    }

    fn touch_things(&mut self) {
        let feet = self.player.position;
        let near = |other: Vec2, reach: Vec2| (other - feet).abs().cmplt(reach).all();

        if let Some(index) = self.coins.iter().position(|&coin| near(coin, vec2(10.0, 13.0))) {
            let coin = self.coins.swap_remove(index);
            self.score += 10;
            self.cues.push(Cue::Coin);
            self.burst(coin - Vec2::Y * 8.0, Color::rgb(255, 226, 120), 10, 60.0);
        }
        if let Some(index) = self.slimes.iter().position(|s| near(s.position, vec2(9.0, 9.0))) {
            if self.player.velocity.y <= 0.0 {
                return self.fall();
            }
            let slime = self.slimes.swap_remove(index);
            self.score += 50;
            self.cues.push(Cue::Stomp);
            self.player.velocity.y = -JUMP_SPEED * 0.7;
            self.burst(slime.position - Vec2::Y * 4.0, Color::rgb(186, 110, 230), 16, 70.0);
        }
        if let Some(lantern) = self.level.find(b'L').take_while(|at| at.x <= feet.x).last() {
            self.checkpoint = if lantern.x > self.checkpoint.x { lantern } else { self.checkpoint };
        }
        let is_low = (feet.y - 1.0).rem_euclid(TILE) > TILE / 2.0;
        match self.level.tile_at(feet - Vec2::Y) {
            b'^' | b'~' if is_low => self.fall(),
            b'J' if is_low => {
                (self.player.velocity.y, self.player.jumping) = (-SPRING_SPEED, false);
                self.cues.push(Cue::Spring);
            }
            _ => {}
        }
        if self.finished_at.is_none() && self.level.find(b'F').any(|goal| goal.x <= feet.x) {
            self.finished_at = Some(self.seconds);
            self.score += 500;
            self.cues.push(Cue::Finish);
            self.burst(feet - Vec2::Y * 24.0, Color::rgb(255, 170, 150), 60, 110.0);
        }
    }

    fn fall(&mut self) {
        self.burst(self.player.position - Vec2::Y * 6.0, Color::rgb(240, 130, 60), 24, 90.0);
        self.falls += 1;
        self.cues.push(Cue::Fall);
        self.player = Player { position: self.checkpoint, ..Player::default() };
    }

    fn burst(&mut self, position: Vec2, color: Color, count: i32, speed: f32) {
        let seed = (self.seconds * 60.0) as i32;
        self.sparks.extend((0..count).map(|index| {
            let direction = Vec2::from_angle(noise(index, seed) * std::f32::consts::TAU);
            let velocity = (direction * (0.4 + noise(seed, index)) - Vec2::Y * 0.5) * speed;
            Spark { position, color, seconds_left: 0.3 + noise(index, -seed) * 0.4, velocity }
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn world() -> World {
        World::new(Level::parse(include_str!("Content/level.txt")).unwrap())
    }

    #[test]
    fn the_level_can_be_finished_without_a_fall() {
        let mut world = world();
        while world.finished_at.is_none() {
            world.step(world.autopilot(), 1.0 / 60.0);
            let at = world.player.position / TILE;
            assert!(world.falls == 0 && world.seconds < 60.0, "stopped near tile {at}");
        }
        assert!(world.score > 600, "scored only {}", world.score);
    }

    #[test]
    fn running_into_water_returns_the_player_to_the_last_lantern() {
        let mut world = world();
        world.player.position = vec2(16.5, 9.0) * TILE;
        while world.falls == 0 && world.seconds < 5.0 {
            world.step(Controls { run: 1.0, ..Controls::default() }, 1.0 / 60.0);
        }
        assert_eq!(world.player.position, vec2(14.5, 9.0) * TILE);
    }
}
