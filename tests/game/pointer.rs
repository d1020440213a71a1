//! Locking, confining and moving the pointer.

use std::cell::Cell;

use cna_llgl::ErrorKind;
use cna_llgl::anyhow::Result;
use cna_llgl::game::{Context, MouseButton, PointerMode};
use cna_llgl::glam::{Vec2, vec2};

use crate::desktop::{active, large};
use crate::native_user::NativeUser;
use crate::script::*;
use crate::server::on_desktop;
use crate::user::User;

/// A step that waits until the motion adds up to `expected`, and has stayed so for a while.
pub fn moves_by(expected: Vec2) -> impl Fn(&mut Context) -> Result<bool> {
    let (sum, a_while, patience) = (Cell::new(Vec2::ZERO), pause(25), pause(1000));
    move |context| {
        sum.set(sum.get() + context.mouse().motion());
        assert!(!patience(context)?, "the motion is {}, not {expected}", sum.get());
        Ok(a_while(context)? && sum.get() == expected)
    }
}

pub fn set_mode(mode: PointerMode) -> impl Fn(&mut Context) -> Result<bool> {
    move |context| done(Ok(context.set_pointer_mode(mode)?))
}

pub fn is_inside(user: &NativeUser) -> Result<bool> {
    let ([x, y], [width, height]) = (user.pointer()?, user.size()?);
    Ok((0..width as i16).contains(&x) && (0..height as i16).contains(&y))
}

pub fn is_hidden(user: &NativeUser) -> Result<bool> {
    Ok(user.cursor()?.1.iter().all(|&pixel| pixel == 0))
}

#[test]
fn unlocking_shows_the_pointer_where_it_was_and_is_not_motion() -> Result<()> {
    on_desktop(|user| {
        let at = Some(vec2(10.0, 5.0));
        play(
            large(),
            &[
                &active,
                &|context| user.point(40, 20).map(|()| context.mouse().position() == at),
                &pause(25),
                &set_mode(PointerMode::Locked),
                &|_| done(user.nudge(70, 30)),
                &moves_by(vec2(70.0, 30.0)),
                &set_mode(PointerMode::Free),
                &during(25, |context| {
                    assert_eq!(
                        (context.mouse().position(), context.mouse().motion()),
                        (at, Vec2::ZERO)
                    )
                }),
                &|_| Ok(user.pointer()? == [40, 20] && !is_hidden(user)?),
                &|_| done(user.nudge(4, 8)),
                &moves_by(vec2(4.0, 8.0)),
            ],
        )
    })
}

#[test]
fn a_confined_pointer_stops_at_the_edge_and_still_clicks_and_scrolls() -> Result<()> {
    on_desktop(|user| {
        let wheel = Cell::new(Vec2::ZERO);
        play(
            large(),
            &[
                &active,
                &|context| user.point(40, 20).map(|()| context.mouse().position().is_some()),
                &set_mode(PointerMode::Confined),
                &|_| done(user.nudge(500, -500)),
                &|context| Ok(context.mouse().position() == Some(vec2(63.75, 0.0))),
                &|_| Ok(user.pointer()? == [255, 0] && !is_hidden(user)?),
                &|_| done(user.click(3)),
                &|context| Ok(context.mouse().was_pressed(MouseButton::Right)),
                &|_| done(user.click(4).and(user.click(4))),
                &|context| {
                    wheel.set(wheel.get() + context.mouse().wheel());
                    Ok(wheel.get().y >= 2.0)
                },
                &during(50, |context| wheel.set(wheel.get() + context.mouse().wheel())),
                &set_mode(PointerMode::Free),
                &|_| user.nudge(20, 0).and_then(|()| Ok(!is_inside(user)?)),
            ],
        )?;
        assert_eq!(wheel.get(), vec2(0.0, 2.0));
        Ok(())
    })
}

/// XNA's games implement mouse look by recentring the pointer at each update.
#[test]
fn a_warp_is_seen_at_once_and_is_not_motion() -> Result<()> {
    on_desktop(|user| {
        let (middle, travelled, moved) =
            (vec2(32.0, 16.0), Cell::new(Vec2::ZERO), Cell::new(Vec2::ZERO));
        let recenter = during(10, |context| {
            travelled.set(travelled.get() + context.mouse().position().unwrap() - middle);
            moved.set(moved.get() + context.mouse().motion());
            assert!(context.set_mouse_position(middle).unwrap());
        });
        let nudged = |context: &mut Context| Ok(recenter(context)? && done(user.nudge(8, -4))?);
        // A game that is late runs many updates before it reads events again.
        let noticed = |context: &mut Context| {
            Ok(context.mouse().position() != Some(middle) && recenter(context).is_ok())
        };
        play(
            large(),
            &[
                &active,
                &|context| {
                    user.point(40, 20).map(|()| context.mouse().position() == Some(vec2(10.0, 5.0)))
                },
                &|context| {
                    refused(
                        context.set_mouse_position(vec2(64.0, 0.0)),
                        ErrorKind::OutOfRange,
                        "64x32",
                    );
                    refused(context.set_mouse_position(Vec2::NAN), ErrorKind::OutOfRange, "NaN");
                    Ok(context.set_mouse_position(middle)?)
                },
                &nudged,
                &noticed,
                &nudged,
                &noticed,
                &nudged,
                &noticed,
                &recenter,
                &|_| Ok(user.pointer()? == [128, 64]),
            ],
        )?;
        assert_eq!((travelled.get(), moved.get()), (vec2(6.0, -3.0), vec2(24.0, -12.0)));
        Ok(())
    })
}
