//! What only an X client can do to a game, or see of it.

use std::cell::Cell;
use std::path::Path;

use cna_llgl::anyhow::Result;
use cna_llgl::game::{
    self, Context, Cursor, CustomCursor, Event, Game, GameTime, MouseButton, PointerMode,
};
use cna_llgl::glam::{UVec2, Vec2, uvec2, vec2};
use cna_llgl::{Color, DeviceOptions, ErrorKind, GraphicsDevice, PresentationMode};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{self, ClientMessageEvent, ConnectionExt as _, EventMask};
use x11rb::wrapper::ConnectionExt as _;

use crate::desktop::{active, check_clicks, has_size, large};
use crate::events::Log;
use crate::pointer::{is_hidden, is_inside, moves_by, set_mode};
use crate::script::*;
use crate::server::{in_process, on_desktop, on_server};
use crate::user::User;

#[test]
fn the_picture_is_right_after_a_storm_of_resizes_and_minimising() -> Result<()> {
    on_server(&[], |user| {
        let (rounds, window) = (Cell::new(0), Cell::new(0));
        let count_to = |limit| Ok(rounds.replace(rounds.get() + 1) >= limit);
        play(
            options(),
            &[
                &|_| shows(user, [0, 0, 63, 31]),
                &|_| {
                    let mut random = fastrand::Rng::with_seed(rounds.get());
                    for _ in 0..10 {
                        user.resize(random.u32(1..500), random.u32(1..400))?;
                    }
                    count_to(60)
                },
                &|_| {
                    window.set(user.window()?);
                    user.resize(128, 64)?;
                    done(Ok(user.x.unmap_window(window.get())?.check()?))
                },
                &|_| count_to(90),
                &|_| done(Ok(user.x.map_window(window.get())?.check()?)),
                &|_| shows(user, [0, 0, 127, 63]),
            ],
        )
    })
}

#[test]
fn a_window_destroyed_from_outside_is_an_error_and_another_can_follow() -> Result<()> {
    on_server(&[], |user| {
        for resizes_first in [false, true] {
            let destroy = |_: &mut Context| {
                if resizes_first {
                    user.resize(100, 100)?;
                }
                done(Ok(user.x.destroy_window(user.window()?)?.check()?))
            };
            let outcome =
                play(options(), &[&|_| shows(user, [0, 0, 63, 31]), &destroy, &|_| Ok(false)]);
            let (kind, message) = refusal(outcome);
            assert!(kind == ErrorKind::Surface && message.contains("destroyed"), "{message}");
        }
        play(options(), &[&|_| shows(user, [0, 0, 63, 31])])
    })
}

#[test]
fn a_window_destroyed_with_a_resize_still_unread_is_an_error() -> Result<()> {
    struct Idle;
    impl Game for Idle {
        fn draw(&mut self, _: &mut GraphicsDevice, _: GameTime) -> Result<()> {
            Ok(())
        }
    }
    on_server(&[], |user| {
        // After loading, the loop reads events before it next touches the device.
        let (kind, message) = refusal(game::run(options(), |_| {
            user.resize(100, 100)?;
            user.x.destroy_window(user.window()?)?.check()?;
            Ok(Idle)
        }));
        assert!(kind == ErrorKind::Surface && message.contains("destroyed"), "{message}");
        play(options(), &[&|_| shows(user, [0, 0, 63, 31])])
    })
}

#[test]
fn no_display_is_an_error() -> Result<()> {
    in_process(&[("DISPLAY", "")], || {
        let (kind, message) = refusal(play(options(), &[]));
        assert!(kind == ErrorKind::Surface && message.contains("DISPLAY is not set"), "{message}");
        Ok(())
    })
}

#[test]
fn a_display_that_cannot_be_opened_is_named_every_time() -> Result<()> {
    // Without a colon this names no server at all, so nothing is contacted.
    in_process(&[("DISPLAY", "nonsense")], || {
        for _ in 0..2 {
            let (kind, message) = refusal(play(options(), &[]));
            assert!(kind == ErrorKind::Surface && message.contains("\"nonsense\""), "{message}");
        }
        Ok(())
    })
}

#[test]
fn so_they_do_with_no_window_manager() -> Result<()> {
    on_server(&[], |user| check_clicks(user, &|_| shows(user, [0, 0, 255, 127])))
}

#[test]
fn a_window_dragged_past_the_limit_keeps_its_game() -> Result<()> {
    // A window manager would clamp it to the size hints.
    on_server(&[], |user| {
        let native = |device: DeviceOptions| {
            device.with_presentation_mode(PresentationMode::NativeBackBuffer)
        };
        play(
            options().with_device(native),
            &[
                &|_| shows(user, [0, 0, 63, 31]),
                &|_| done(user.resize(20_000, 40)),
                &|context| Ok(context.device().back_buffer_size() == UVec2::new(16_384, 40)),
                &|_| shows(user, [0, 0, 63, 31]),
                &|_| done(user.resize(64, 32)),
                &|context| has_size(user, context, [64, 32]),
            ],
        )
    })
}

/// Plays a file manager's part in the XDND protocol.
#[test]
fn dropped_files_come_with_their_paths() -> Result<()> {
    on_desktop(|user| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).canonicalize()?;
        let paths = ["level one.txt", "é.png"].map(|name| folder.join(name));
        paths.iter().try_for_each(|path| std::fs::write(path, ""))?;
        let list =
            format!("file://{0}/level%20one.txt\r\nfile://{0}/%C3%A9.png\r\n", folder.display());
        let (source, log) = (user.open_window()?, Log::default());
        let tell = |kind: &str, [a, b, c, d]: [u32; 4]| {
            let event =
                ClientMessageEvent::new(32, user.window()?, user.atom(kind)?, [source, a, b, c, d]);
            done(Ok(user
                .x
                .send_event(false, user.window()?, EventMask::NO_EVENT, event)?
                .check()?))
        };
        let answer = |_: &mut Context| {
            let Some(x11rb::protocol::Event::SelectionRequest(asked)) = user.x.poll_for_event()?
            else {
                return Ok(false);
            };
            let xproto::SelectionRequestEvent {
                time, requestor, selection, target, property, ..
            } = asked;
            user.x.change_property8(
                xproto::PropMode::REPLACE,
                requestor,
                property,
                target,
                list.as_bytes(),
            )?;
            let response_type = xproto::SELECTION_NOTIFY_EVENT;
            let event = xproto::SelectionNotifyEvent {
                response_type,
                sequence: 0,
                time,
                requestor,
                selection,
                target,
                property,
            };
            done(Ok(user.x.send_event(false, requestor, EventMask::NO_EVENT, event)?.check()?))
        };
        user.x
            .set_selection_owner(source, user.atom("XdndSelection")?, x11rb::CURRENT_TIME)?
            .check()?;
        play(
            large(),
            &[
                &active,
                &|_| tell("XdndEnter", [5 << 24, user.atom("text/uri-list")?, 0, 0]),
                &|_| tell("XdndPosition", [0, 0, 0, user.atom("XdndActionCopy")?]),
                &answer,
                &|_| tell("XdndDrop", [0; 4]),
                &log.until(|event| matches!(event, Event::FileDropped(_))),
            ],
        )?;
        assert_eq!(log.take(), paths.map(Event::FileDropped));
        Ok(())
    })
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
