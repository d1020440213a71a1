//! The player's input, from the keyboard, the mouse and a gamepad, or from the autopilot.

use cna_llgl::game::{Context, Event, Key, MouseButton};
use cna_llgl::glam::{IVec2, Vec2, Vec3Swizzles, ivec2, vec2};

use crate::robot::Robot;
use crate::world::World;

#[derive(Default)]
pub struct Input {
    /// The movement: x is right and y is forwards, with a length of at most 1.
    pub run: Vec2,
    /// The change of yaw (to the left) and pitch (upwards), in radians.
    pub turn: Vec2,
    pub fire: bool,
}

pub struct Controls {
    pub input: Input,
    /// Whether any key or button was pressed.
    pub any: bool,
    pub pause: bool,
    /// Whether the window lost the focus, or the gamepad was disconnected.
    pub has_left: bool,
    /// Menu navigation: x is right and y is down.
    pub step: IVec2,
    pub choose: bool,
}

impl Controls {
    pub fn read(context: &Context, look_speed: f32, seconds: f32) -> Self {
        let (keys, mouse) = (context.keyboard(), context.mouse());
        let held =
            |more: Key, less: Key| f32::from(keys.is_down(more)) - f32::from(keys.is_down(less));
        let pressed = |more: Key, less: Key| {
            i32::from(keys.was_pressed(more)) - i32::from(keys.was_pressed(less))
        };
        let is_press = |event: &Event| match event {
            Event::Key(key) => key.down && key.key != Some(Key::F11),
            event => matches!(event, Event::MouseButton { down: true, .. }),
        };
        let arrows = vec2(held(Key::Left, Key::Right), held(Key::Up, Key::Down));
        let controls = Self {
            input: Input {
                run: vec2(held(Key::D, Key::A), held(Key::W, Key::S)).normalize_or_zero(),
                turn: (arrows * 1.5 * seconds - mouse.motion() * 0.002) * look_speed,
                fire: mouse.is_down(MouseButton::Left)
                    || mouse.was_pressed(MouseButton::Left)
                    || keys.is_down(Key::Space)
                    || keys.was_pressed(Key::Space),
            },
            any: context.events().iter().any(is_press),
            pause: keys.was_pressed(Key::Escape),
            has_left: context.events().contains(&Event::Focus(false)),
            step: ivec2(pressed(Key::Right, Key::Left), pressed(Key::Down, Key::Up)),
            choose: keys.was_pressed(Key::Enter),
        };
        #[cfg(feature = "gamepad")]
        let controls = controls.with_pad(context.gamepad(0), look_speed * seconds);
        controls
    }

    #[cfg(feature = "gamepad")]
    fn with_pad(mut self, pad: &cna_llgl::game::GamePad, turn: f32) -> Self {
        use cna_llgl::game::{DeadZone, GamePadButton as Button};
        let pressed = |more: Button, less: Button| {
            i32::from(pad.was_pressed(more)) - i32::from(pad.was_pressed(less))
        };
        self.input.run =
            (self.input.run + pad.left_stick(DeadZone::Circular)).clamp_length_max(1.0);
        self.input.turn += pad.right_stick(DeadZone::Circular) * vec2(-2.8, 1.6) * turn;
        self.input.fire |=
            pad.is_down(Button::RightTrigger) || pad.was_pressed(Button::RightTrigger);
        self.any |= !pad.pressed_buttons().is_empty();
        self.pause |= pad.was_pressed(Button::Start);
        self.has_left |= pad.was_pulled_out();
        self.step += ivec2(
            pressed(Button::DPadRight, Button::DPadLeft),
            pressed(Button::DPadDown, Button::DPadUp),
        );
        self.choose |= pad.was_pressed(Button::A);
        self
    }
}

/// Aims at the nearest foe, and circles the pool while none is close.
pub fn autopilot(world: &World, seconds: f32) -> Input {
    let (hero, sight) = (world.hero.at, world.sight());
    let distance = |foe: &Robot| foe.at.distance(hero);
    let standing = world.foes.iter().filter(|foe| foe.stands());
    let Some(foe) = standing.min_by(|a, b| distance(a).total_cmp(&distance(b))) else {
        return Input::default();
    };
    let (ahead, wanted) =
        (sight.direction.xz().normalize(), (foe.chest() - sight.position).normalize());
    let error = vec2(wanted.xz().angle_to(ahead), wanted.y.asin() - world.look.y);
    let circling = hero.perp().normalize_or_zero() * 0.5
        + hero.normalize_or_zero() * (10.0 - hero.length()) * 0.3;
    let way = circling - ahead * (4.0 - distance(foe)).clamp(0.0, 1.0);
    Input {
        run: vec2(way.dot(ahead.perp()), way.dot(ahead)).clamp_length_max(1.0),
        turn: (error * (14.0 * seconds).min(1.0)).clamp_length_max(2.5 * seconds),
        fire: error.length() < 0.1 && distance(foe) < 11.0,
    }
}
