//! The rules of the game. Positions are in pixels, at the bottom centre of each entity.

use cna_llgl::glam::{Vec2, vec2};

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
/// Coyote time and jump buffering: a jump works this long after leaving a ledge, or when pressed this long before
/// landing.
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

/// A game event that triggers particles, sound or rumble.
#[derive(Clone, Copy, PartialEq)]
pub enum Cue {
    Jump,
    Land,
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
    /// The cues of the last step, each with its position.
    pub cues: Vec<(Cue, Vec2)>,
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
        let start = level.find("start").next().unwrap_or_default();
        Self {
            player: Player { position: start, ..Player::default() },
            slimes: level
                .find("slime")
                .map(|position| Slime { position, direction: -1.0 })
                .collect(),
            coins: level.find("coin").collect(),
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
    }

    /// Plays the game while nobody else does: runs right, and jumps at any trouble.
    pub fn autopilot(&self) -> Controls {
        let feet = self.player.position;
        let tile = |x, y| self.level.class_at(feet + vec2(x, y));
        // A wall too high to jump has a spring at its foot.
        let wall = tile(22.0, -4.0) == "ground" && tile(22.0, -3.5 * TILE) != "ground";
        let pit = (0..8).any(|depth| tile(3.0, depth as f32 * TILE) == "water");
        let ahead = feet + Vec2::X * 16.0;
        let slime = self.slimes.iter().any(|slime| slime.position.distance(ahead) < 14.0);
        let trouble = wall || pit || slime || tile(14.0, -4.0) == "spikes";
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
            self.cues.push((Cue::Jump, player.position));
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
            corners.as_flattened().iter().any(|&corner| level.class_at(feet + corner) == "ground")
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
        let holds = |x| matches!(level.class_at(down + Vec2::X * x), "ground" | "plank");
        let crosses_floor = player.velocity.y > 0.0 && player.position.y <= floor;
        player.on_ground = crosses_floor && (holds(-HALF_WIDTH) || holds(HALF_WIDTH));
        if player.on_ground {
            player.position.y = floor;
            if std::mem::take(&mut player.velocity.y) > 150.0 {
                self.cues.push((Cue::Land, player.position));
            }
        } else if blocked(down) {
            player.velocity.y = 0.0;
        } else {
            player.position = down;
        }
    }

    fn move_slimes(&mut self, seconds: f32) {
        for slime in &mut self.slimes {
            let nose = slime.position + Vec2::X * slime.direction * 7.0;
            let ahead = |y| self.level.class_at(nose + Vec2::Y * y);
            let at_lantern = self.level.find("lantern").any(|at| at.distance(nose) < TILE / 2.0);
            if ahead(4.0) != "ground"
                || matches!(ahead(-4.0), "ground" | "spikes" | "spring")
                || at_lantern
            {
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
            self.cues.push((Cue::Coin, coin - Vec2::Y * 8.0));
        }
        if let Some(index) = self.slimes.iter().position(|s| near(s.position, vec2(9.0, 9.0))) {
            if self.player.velocity.y <= 0.0 {
                return self.fall();
            }
            let slime = self.slimes.swap_remove(index);
            self.score += 50;
            self.cues.push((Cue::Stomp, slime.position - Vec2::Y * 4.0));
            self.player.velocity.y = -JUMP_SPEED * 0.7;
        }
        let passed = self.level.find("lantern").filter(|lantern| lantern.x <= feet.x);
        self.checkpoint =
            passed.fold(self.checkpoint, |last, at| if at.x > last.x { at } else { last });
        let is_low = (feet.y - 1.0).rem_euclid(TILE) > TILE / 2.0;
        match self.level.class_at(feet - Vec2::Y) {
            "spikes" | "water" if is_low => self.fall(),
            "spring" if is_low => {
                (self.player.velocity.y, self.player.jumping) = (-SPRING_SPEED, false);
                self.cues.push((Cue::Spring, feet));
            }
            _ => {}
        }
        if self.finished_at.is_none() && self.level.find("goal").any(|goal| goal.x <= feet.x) {
            self.finished_at = Some(self.seconds);
            self.score += 500;
            self.cues.push((Cue::Finish, feet - Vec2::Y * 40.0));
        }
    }

    fn fall(&mut self) {
        self.falls += 1;
        self.cues.push((Cue::Fall, self.player.position - Vec2::Y * 6.0));
        self.player = Player { position: self.checkpoint, ..Player::default() };
    }
}

#[cfg(test)]
mod tests {
    use cna_llgl::content::Content;
    use cna_llgl::{DeviceOptions, GraphicsDevice, Renderer};

    use super::*;

    fn with_world(test: impl FnOnce(World)) {
        static ONE_DEVICE: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _lock = ONE_DEVICE.lock();
        let options = DeviceOptions::new(1, 1).with_renderer(Renderer::Null);
        let device = &mut GraphicsDevice::hidden(options).unwrap();
        let map = Content::new("examples/platformer/Content").unwrap().load(device, "level");
        test(World::new(Level::new(map.unwrap()).unwrap()));
    }

    #[test]
    fn the_level_can_be_finished_without_a_fall() {
        with_world(|mut world| {
            while world.finished_at.is_none() {
                world.step(world.autopilot(), 1.0 / 60.0);
                let at = world.player.position / TILE;
                assert!(world.falls == 0 && world.seconds < 60.0, "stopped near tile {at}");
            }
            assert!(world.score > 600, "scored only {}", world.score);
        });
    }

    #[test]
    fn running_into_water_returns_the_player_to_the_last_lantern() {
        with_world(|mut world| {
            world.player.position = vec2(16.5, 9.0) * TILE;
            while world.falls == 0 && world.seconds < 5.0 {
                world.step(Controls { run: 1.0, ..Controls::default() }, 1.0 / 60.0);
            }
            assert_eq!(world.player.position, vec2(14.5, 9.0) * TILE);
        });
    }
}
