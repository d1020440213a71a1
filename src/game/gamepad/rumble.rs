//! A gamepad's two rumble motors.
//!
//! gilrs sums its force feedback effects once per 50 ms tick, so one that starts and stops between two ticks is
//! never played. When a motor slows down soon after speeding up, the difference is therefore played as a one-tick
//! effect.

use std::time::{Duration, Instant};

use gilrs::ff::{BaseEffect, BaseEffectType, Effect, EffectBuilder, Repeat, Replay, Ticks};
use gilrs::{GamepadId, Gilrs};

/// One tick, plus slack for gilrs's thread.
const TICK_WITH_SLACK: Duration = Duration::from_millis(60);

#[derive(Clone, Copy, Default)]
struct Motor {
    speed: u16,
    /// The most recent peak speed, and its time.
    peak: Option<(u16, Instant)>,
}

impl Motor {
    /// Returns the speed to add for one tick, so that the latest peak is felt.
    fn set(&mut self, speed: u16, now: Instant) -> u16 {
        self.peak = self.peak.filter(|&(_, since)| now - since < TICK_WITH_SLACK);
        if speed > self.speed {
            self.peak = Some((self.peak.map_or(speed, |(peak, _)| peak.max(speed)), now));
        }
        self.speed = speed;
        self.peak.map_or(0, |(peak, _)| peak - speed)
    }
}

#[derive(Default)]
pub(super) struct Rumble {
    motors: [Motor; 2],
    /// The steady effect and the one-tick effect. Dropping an effect stops it.
    _effects: [Option<Effect>; 2],
}

fn play(
    gilrs: &mut Gilrs,
    pad: GamepadId,
    [strong, weak]: [u16; 2],
    repeat: Repeat,
) -> Result<Option<Effect>, gilrs::ff::Error> {
    if [strong, weak] == [0, 0] {
        return Ok(None);
    }
    // gilrs plays one tick more than requested. The delay makes that tick silent.
    let with_delay = Ticks::from_ms(u32::from(repeat != Repeat::Infinitely));
    let scheduling = Replay { with_delay, ..Replay::default() };
    let of = |kind: BaseEffectType| BaseEffect { kind, scheduling, ..BaseEffect::default() };
    let effect = EffectBuilder::new()
        .add_effect(of(BaseEffectType::Strong { magnitude: strong }))
        .add_effect(of(BaseEffectType::Weak { magnitude: weak }))
        .repeat(repeat)
        .gamepads(&[pad])
        .finish(gilrs)?;
    effect.play().map(|()| Some(effect))
}

impl Rumble {
    /// Returns whether gilrs accepted the speeds.
    pub fn set(&mut self, gilrs: &mut Gilrs, pad: GamepadId, speeds: [u16; 2]) -> bool {
        if speeds == self.motors.map(|motor| motor.speed) {
            return true;
        }
        let (mut motors, now) = (self.motors, Instant::now());
        let extra = [0, 1].map(|side| motors[side].set(speeds[side], now));
        let steady = play(gilrs, pad, speeds, Repeat::Infinitely);
        let brief = play(gilrs, pad, extra, Repeat::For(Ticks::from_ms(0)));
        let (Ok(steady), Ok(brief)) = (steady, brief) else { return false };
        *self = Self { motors, _effects: [steady, brief] };
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The motor's speed at each tick from `phase` ms on, given `(time, speed)` changes.
    fn felt(changes: &[(u64, u16)], phase: u64) -> Vec<u16> {
        let (start, mut motor, mut extra) = (Instant::now(), Motor::default(), 0);
        let tick = |time: u64| {
            for &(_, speed) in changes.iter().filter(|(at, _)| *at == time) {
                extra = motor.set(speed, start + Duration::from_millis(time));
            }
            (time % 50 == phase).then(|| motor.speed + std::mem::take(&mut extra))
        };
        (0..300).filter_map(tick).collect()
    }

    #[test]
    fn a_pulse_of_one_frame_or_of_none_is_felt_between_any_two_ticks() {
        let fading = [(10, 900), (26, 600), (42, 300), (58, 0)];
        for changes in [&[(10, 900), (26, 0)][..], &[(10, 900), (10, 0)], &fading] {
            for phase in 0..50 {
                let felt = felt(changes, phase);
                assert_eq!(felt.iter().max(), Some(&900), "{changes:?} from {phase} ms");
                assert_eq!(felt[3..], [0; 3]);
            }
        }
    }

    #[test]
    fn a_long_rumble_stops_when_it_is_told_to() {
        assert_eq!(felt(&[(0, 900), (120, 200), (160, 0)], 5), [900, 900, 900, 200, 0, 0]);
    }
}
