//! Gamepads, from their events on. No physical pad takes part.

use cna_llgl::ErrorKind;
use cna_llgl::anyhow::Result;
use cna_llgl::game::GamePadEvent::*;
use cna_llgl::game::{Context, DeadZone, GamePadAxis, GamePadButton, GamePadEvent, MAX_GAMEPADS};
use cna_llgl::glam::{Vec2, vec2};

use crate::script::*;
use crate::server::on_server;

/// Players that a pad on the test machine would not be given.
const FIRST: usize = MAX_GAMEPADS - 2;
const SECOND: usize = MAX_GAMEPADS - 1;

fn send(context: &mut Context, player: usize, events: &[GamePadEvent]) -> Result<bool> {
    done(events.iter().try_for_each(|event| Ok(context.send_gamepad_event(player, event.clone())?)))
}

/// Pressed, down and released.
fn edges(context: &Context, player: usize, button: GamePadButton) -> [bool; 3] {
    let pad = context.gamepad(player);
    [pad.was_pressed(button), pad.is_down(button), pad.was_released(button)]
}

#[test]
fn a_pad_that_is_pulled_out_comes_to_rest_and_upsets_no_other() -> Result<()> {
    use GamePadButton::{A, B, LeftThumbstickRight, RightTrigger};
    let analog = |context: &Context| {
        let pad = context.gamepad(FIRST);
        (pad.left_stick(DeadZone::default()), pad.right_trigger(DeadZone::default()))
    };
    on_server(&[], |_| {
        play(
            options(),
            &[
                &|context| {
                    assert!(
                        context.gamepad_failure().is_none()
                            && !context.gamepad(usize::MAX).is_connected()
                    );
                    send(context, SECOND, &[Connected("two".into()), Button(B, true)])?;
                    let tilted =
                        [Axis(GamePadAxis::LeftX, 1.0), Axis(GamePadAxis::RightTrigger, 1.0)];
                    send(context, FIRST, &[Connected("one".into()), Button(A, true)])
                        .and(send(context, FIRST, &tilted))
                },
                &|context| {
                    assert_eq!(
                        (context.gamepad(FIRST).name(), analog(context)),
                        (Some("one"), (Vec2::X, 1.0))
                    );
                    assert_eq!(
                        context.gamepad(FIRST).pressed_buttons(),
                        [A, LeftThumbstickRight, RightTrigger]
                    );
                    assert!(
                        context.gamepad(FIRST).was_plugged_in()
                            && !context.set_vibration(FIRST, 1.0, 0.5)?
                    );
                    send(context, FIRST, &[Disconnected])
                },
                &|context| {
                    assert!(
                        !context.gamepad(FIRST).is_connected()
                            && context.gamepad(FIRST).was_pulled_out()
                    );
                    assert_eq!(
                        (edges(context, FIRST, A), analog(context)),
                        ([false, false, true], (Vec2::ZERO, 0.0))
                    );
                    assert_eq!(edges(context, SECOND, B), [false, true, false]);
                    send(context, FIRST, &[Connected("one".into())])
                },
                &during(3, |context| {
                    assert!(
                        context.gamepad(FIRST).is_connected()
                            && !context.gamepad(FIRST).was_pulled_out()
                    );
                    assert_eq!(
                        [A, RightTrigger].map(|button| edges(context, FIRST, button)),
                        [[false; 3]; 2]
                    );
                }),
            ],
        )
    })
}

#[test]
fn each_tap_reaches_one_update_and_a_trembling_stick_presses_once() -> Result<()> {
    use GamePadButton::{RightThumbstickDown, X};
    on_server(&[], |_| {
        let taps = [true, false, true, false].map(|down| Button(X, down));
        let tremble =
            [-0.28, -0.25, -0.28, -0.22, -0.6].map(|tilt| Axis(GamePadAxis::RightY, tilt));
        play(
            options(),
            &[
                &|context| {
                    send(context, FIRST, &[Connected(String::new())])
                        .and(send(context, FIRST, &taps))
                },
                &during(2, |context| assert_eq!(edges(context, FIRST, X), [true, false, true])),
                &|context| {
                    assert_eq!(edges(context, FIRST, X), [false; 3]);
                    send(context, FIRST, &tremble).and(send(
                        context,
                        FIRST,
                        &[Axis(GamePadAxis::LeftTrigger, 0.1)],
                    ))
                },
                &|context| {
                    assert_eq!(edges(context, FIRST, RightThumbstickDown), [true, true, false]);
                    let pad = context.gamepad(FIRST);
                    // XNA's dead zone of 8,689 in 32,768.
                    assert!(
                        pad.right_stick(DeadZone::Circular).abs_diff_eq(vec2(0.0, -0.4557), 1e-4)
                    );
                    assert_eq!(
                        [DeadZone::None, DeadZone::Circular].map(|zone| pad.left_trigger(zone)),
                        [0.1, 0.0]
                    );
                    Ok(true)
                },
                &|context| {
                    assert_eq!(edges(context, FIRST, RightThumbstickDown), [false, true, false]);
                    let nan = Axis(GamePadAxis::LeftX, f32::NAN);
                    refused(context.send_gamepad_event(FIRST, nan), ErrorKind::OutOfRange, "NaN");
                    refused(
                        context.send_gamepad_event(SECOND, Button(X, true)),
                        ErrorKind::InvalidOperation,
                        "no pad",
                    );
                    refused(context.set_vibration(FIRST, 0.0, 1.5), ErrorKind::OutOfRange, "1.5");
                    refused(
                        context.set_vibration(MAX_GAMEPADS, 0.0, 0.0),
                        ErrorKind::OutOfRange,
                        "15",
                    );
                    Ok(true)
                },
            ],
        )
    })
}

#[test]
fn each_dead_zone_starts_from_zero_and_reaches_one() {
    for (raw, circular, independent) in [
        (vec2(0.1, 0.2), Vec2::ZERO, Vec2::ZERO),
        (vec2(0.3, 0.4), vec2(0.2, 0.2667), vec2(0.0667, 0.2)),
        (vec2(1.0, 0.1), vec2(0.995, 0.0995), Vec2::X),
        (Vec2::NEG_ONE, -Vec2::ONE.normalize(), Vec2::NEG_ONE),
    ] {
        assert!(DeadZone::Circular.apply(raw, 0.25).abs_diff_eq(circular, 1e-3), "{raw}");
        assert!(DeadZone::IndependentAxes.apply(raw, 0.25).abs_diff_eq(independent, 1e-3), "{raw}");
        assert_eq!(
            (DeadZone::None.apply(raw, 0.25), DeadZone::Circular.apply(raw, 1.0)),
            (raw, Vec2::ZERO)
        );
    }
}
