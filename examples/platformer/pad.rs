//! The first player's gamepad: the left stick or the directional pad runs, and A jumps.

use cna_llgl::anyhow::Result;
use cna_llgl::game::{Context, DeadZone, GamePadButton};
use cna_llgl::glam::Vec2;

use crate::Input;
use crate::world::Cue;

/// The rumble strength, which decays after a hit.
#[derive(Default)]
pub struct Pad(f32);

impl Pad {
    pub fn read(&self, context: &Context, input: &mut Input) {
        let pad = context.gamepad(0);
        let held = |button: GamePadButton| f32::from(pad.is_down(button));
        let run = pad.left_stick(DeadZone::IndependentAxes).x + held(GamePadButton::DPadRight)
            - held(GamePadButton::DPadLeft);
        input.controls.run = (input.controls.run + run).clamp(-1.0, 1.0);
        input.controls.jump_pressed |= pad.was_pressed(GamePadButton::A);
        input.controls.jump_held |= pad.is_down(GamePadButton::A);
        input.restart |= pad.was_pressed(GamePadButton::Start);
        input.any |= !pad.pressed_buttons().is_empty();
    }

    pub fn shake(&mut self, context: &mut Context, cues: &[(Cue, Vec2)]) -> Result<()> {
        let knocked = cues.iter().any(|(cue, _)| matches!(cue, Cue::Fall | Cue::Stomp));
        self.0 =
            if knocked { 0.8 } else { (self.0 - 4.0 * context.time().elapsed_seconds()).max(0.0) };
        context.set_vibration(0, self.0, self.0 / 2.0)?;
        Ok(())
    }
}
