//! Locking, confining and moving the pointer, and its cursors.

use std::cell::Cell;

use cna_llgl::anyhow::Result;
use cna_llgl::game::{Context, Cursor, CustomCursor, MouseButton, PointerMode};
use cna_llgl::glam::{UVec2, Vec2, uvec2, vec2};
use cna_llgl::{Color, ErrorKind};

use crate::desktop::{active, large};
use crate::script::*;
use crate::server::{on_desktop, on_server};
use crate::user::User;
use crate::x11_user::X11User;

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

fn is_inside(user: &X11User) -> Result<bool> {
    let ([x, y], [width, height]) = (user.pointer()?, user.size()?);
    Ok((0..width as i16).contains(&x) && (0..height as i16).contains(&y))
}

fn is_hidden(user: &X11User) -> Result<bool> {
    Ok(user.cursor()?.1.iter().all(|&pixel| pixel == 0))
}

#[test]
fn a_lock_lets_go_with_the_focus_and_is_taken_again_when_it_can_be() -> Result<()> {
    on_desktop(|user| {
        let (game, other) = (Cell::new(0), user.open_window()?);
        let nudge = |x, y, times| {
            move |_: &mut Context| done((0..times).try_for_each(|_| user.nudge(x, y)))
        };
        let at = Some(vec2(10.0, 10.0));
        play(
            options_of_size(400, 300).with_device(|device| device.with_virtual_size(400, 300)),
            &[
                &active,
                &|context| user.point(10, 10).map(|()| context.mouse().position() == at),
                &pause(25),
                &set_mode(PointerMode::Locked),
                &moves_by(Vec2::ZERO),
                &nudge(5, -3, 4),
                &moves_by(vec2(20.0, -12.0)),
                &|context| {
                    Ok(context.is_pointer_held()
                        && context.mouse().position() == at
                        && is_hidden(user)?
                        && !user.grab()?)
                },
                &|_| done(user.click(1)),
                &|context| Ok(context.mouse().was_pressed(MouseButton::Left)),
                &|_| done(user.window().map(|window| game.set(window)).and(user.activate(other))),
                &|context| {
                    Ok(!context.is_active() && !context.is_pointer_held() && !is_hidden(user)?)
                },
                &|_| done(user.point(-30, 100)),
                &pause(25),
                &nudge(-50, 0, 1),
                &moves_by(Vec2::ZERO),
                &|_| Ok(!is_inside(user)? && user.grab()?),
                &|_| done(user.activate(game.get())),
                &active,
                &during(50, |context| {
                    assert!(
                        !context.is_pointer_held() && context.pointer_mode() == PointerMode::Locked
                    )
                }),
                &|_| done(user.ungrab()),
                &|context| Ok(context.is_pointer_held()),
                &moves_by(Vec2::ZERO),
                &nudge(300, 0, 2),
                &moves_by(vec2(600.0, 0.0)),
                &|_| is_inside(user),
            ],
        )
    })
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
                &during(50, |context| wheel.set(wheel.get() + context.mouse().wheel())),
                &set_mode(PointerMode::Free),
                &|_| user.nudge(20, 0).and_then(|()| Ok(!is_inside(user)?)),
            ],
        )?;
        assert_eq!(wheel.get(), vec2(0.0, 2.0));
        Ok(())
    })
}

/// XNA's games look around by putting the pointer back in the middle at each update.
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

#[test]
fn the_screen_shows_standard_and_custom_cursors() -> Result<()> {
    let pixels = [Color::RED, Color::rgba(0, 64, 0, 128), Color::TRANSPARENT, Color::BLUE];
    refused(CustomCursor::new(2, 2, &pixels, uvec2(2, 0)), ErrorKind::OutOfRange, "hotspot");
    refused(CustomCursor::new(2, 3, &pixels, UVec2::ZERO), ErrorKind::InvalidArgument, "6 pixels");
    refused(CustomCursor::new(257, 1, &pixels, UVec2::ZERO), ErrorKind::OutOfRange, "256");
    let custom = CustomCursor::new(2, 2, &pixels, uvec2(1, 0))?;
    on_desktop(|user| {
        let shown = ([1, 0], vec![0xFFFF_0000, 0x8000_4000, 0, 0xFF00_00FF]);
        let seen = std::cell::RefCell::new(vec![shown.clone()]);
        let standard = |cursor: Cursor| {
            let seen = &seen;
            move |context: &mut Context| {
                context.set_cursor(cursor)?;
                let now = user.cursor()?;
                let is_new = !seen.borrow().contains(&now);
                seen.borrow_mut().push(now);
                Ok(is_new)
            }
        };
        play(
            large(),
            &[
                &active,
                &|context| user.point(40, 20).map(|()| context.mouse().position().is_some()),
                &|context| Ok(context.set_custom_cursor(&custom).is_ok() && user.cursor()? == shown),
                &|context| Ok(context.set_mouse_visible(false).is_ok() && is_hidden(user)?),
                &|context| Ok(context.set_mouse_visible(true).is_ok() && user.cursor()? == shown),
                &standard(Cursor::Arrow),
                &standard(Cursor::Text),
                &standard(Cursor::Hand),
                &standard(Cursor::Crosshair),
                &standard(Cursor::ResizeHorizontal),
                &|context| Ok(context.set_custom_cursor(&custom).is_ok() && user.cursor()? == shown),
            ],
        )
    })
}

#[test]
fn with_no_cursor_theme_no_cursor_shows_as_the_default_pointer() -> Result<()> {
    use Cursor::*;
    on_server(&[("XCURSOR_PATH", "/nonexistent")], |user| {
        let others = [
            Text,
            Hand,
            Crosshair,
            Wait,
            Progress,
            Help,
            NotAllowed,
            Move,
            Grab,
            Grabbing,
            Copy,
            ZoomIn,
            ZoomOut,
            ResizeHorizontal,
            ResizeVertical,
            ResizeRising,
            ResizeFalling,
        ];
        let check = |context: &mut Context| {
            let inherited = user.cursor()?;
            let mut shown = |cursor: Cursor| {
                // The server has taken the cursor once it has answered the next request.
                context.set_cursor(cursor).and_then(|()| context.window_position())?;
                user.cursor()
            };
            let mut seen = vec![inherited, shown(Arrow)?];
            for cursor in others {
                let now = shown(cursor)?;
                // X's font has one watch and one cross of arrows.
                let unlike =
                    if matches!(cursor, Progress | Grab | Grabbing) { 2 } else { seen.len() };
                assert!(!seen[..unlike].contains(&now), "{cursor:?}");
                seen.push(now);
            }
            Ok(true)
        };
        play(large(), &[&|_| shows(user, [0, 0, 255, 127]), &|_| done(user.point(40, 20)), &check])
    })
}

#[test]
fn a_remote_desktop_that_sends_positions_moves_a_locked_pointer_by_their_differences() -> Result<()>
{
    on_desktop(|user| {
        play(
            large(),
            &[
                &active,
                &|context| user.point(40, 20).map(|()| context.mouse().position().is_some()),
                &set_mode(PointerMode::Locked),
                &|context| Ok(context.is_pointer_held()),
                &pause(10),
                &|_| done(user.point(40, 20).and(user.point(50, 25)).and(user.point(70, 15))),
                &moves_by(vec2(30.0, -5.0)),
                &|_| done(user.nudge(-4, 3)),
                &moves_by(vec2(-4.0, 3.0)),
            ],
        )
    })
}
