//! A pad's two motors.
//!
//! gilrs adds its effects up once in each tick of 50 ms, and one that comes and goes between two
//! ticks is never played. So when a motor slows down soon after it sped up, the difference becomes an
//! effect that lasts for one tick.

use std::time::{Duration, Instant};

use gilrs::ff::{BaseEffect, BaseEffectType, Effect, EffectBuilder, Repeat, Replay, Ticks};
use gilrs::{GamepadId, Gilrs};

/// A tick, and some time for gilrs's thread to be late.
const SEEN_AFTER: Duration = Duration::from_millis(60);

#[derive(Clone, Copy, Default)]
struct Motor {
    speed: u16,
    /// The speed that it last rose to, and when.
    peak: Option<(u16, Instant)>,
}

impl Motor {
    /// Returns what must be added for one tick, so that the latest peak is felt.
    fn set(&mut self, speed: u16, now: Instant) -> u16 {
        self.peak = self.peak.filter(|&(_, since)| now - since < SEEN_AFTER);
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
    /// The steady one and the one for a tick. Each ends when it is dropped.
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
    // gilrs plays a tick more than it is asked to, which the delay makes a still one.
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
    /// Returns whether gilrs took the speeds.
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

    /// What a motor is given at each tick from `phase` ms on, if it is set to a speed at each time.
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
