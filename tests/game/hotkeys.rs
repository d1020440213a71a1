//! Keys and buttons while the desktop has grabbed the keyboard.

use std::cell::RefCell;

use cna_llgl::anyhow::{Result, ensure};
use cna_llgl::game::{Context, Event, Key, MouseButton, PointerMode};
use x11rb::protocol::xproto::{ConnectionExt as _, GrabMode, GrabStatus, ModMask};

use crate::desktop::{active, large};
use crate::native_user::NativeUser;
use crate::pointer::set_mode;
use crate::script::*;
use crate::server::on_desktop;
use crate::user::*;

/// One frame has at most 125 updates of 4 ms, so events are read at least once during these.
const PAST_A_FRAME: u32 = 126;
const VOLUME_UP: u32 = 0x1008_FF13;
const VOLUME_UP_CODE: u8 = 123;

fn make_hotkey(user: &NativeUser) -> Result<()> {
    let mode = GrabMode::ASYNC;
    Ok(user.x.grab_key(false, user.root, ModMask::ANY, VOLUME_UP_CODE, mode, mode)?.check()?)
}

/// Holds Shift, W and the left button.
fn hold(user: &NativeUser) -> Result<bool> {
    done(
        user.point(9, 9)
            .and(user.key(SHIFT, true))
            .and(user.key('w'.into(), true))
            .and(user.button(1, true)),
    )
}

fn let_go(user: &NativeUser) -> Result<()> {
    user.key('w'.into(), false).and(user.key(SHIFT, false)).and(user.button(1, false))
}

fn held(context: &Context) -> [bool; 4] {
    let (keyboard, mouse) = (context.keyboard(), context.mouse());
    let shift = [keyboard.is_down(Key::LeftShift), keyboard.modifiers().shift];
    [keyboard.is_down(Key::W), shift[0], shift[1], mouse.is_down(MouseButton::Left)]
}

#[test]
fn a_hotkey_releases_nothing_and_does_not_take_the_focus() -> Result<()> {
    on_desktop(|user| {
        make_hotkey(user)?;
        let unchanged = during(PAST_A_FRAME, |context| {
            assert_eq!((held(context), context.is_active()), ([true; 4], true));
            let is_change = |event: &&Event| matches!(event, Event::Focus(_) | Event::Modifiers(_));
            assert_eq!(context.events().iter().find(is_change), None);
            assert!(!context.keyboard().was_pressed(Key::W));
        });
        play(
            large(),
            &[
                &active,
                &|_| hold(user),
                &|context| Ok(held(context) == [true; 4]),
                &|_| done(user.key(VOLUME_UP, true)),
                &unchanged,
                &|_| done(user.key(VOLUME_UP, false)),
                &unchanged,
                &|_| done(user.chord(&[VOLUME_UP])),
                &unchanged,
                &|_| done(let_go(user)),
                &|context| Ok(held(context) == [false; 4]),
            ],
        )
    })
}

#[test]
fn what_comes_up_during_a_grab_is_released_once() -> Result<()> {
    on_desktop(|user| {
        make_hotkey(user)?;
        let releases = RefCell::new(Vec::new());
        let note = during(PAST_A_FRAME, |context| {
            releases.borrow_mut().extend(context.events().iter().filter_map(|event| match event {
                Event::Key(key) if !key.down => Some(format!("{:?}", key.key.unwrap())),
                Event::MouseButton { button, down: false, .. } => Some(format!("{button:?}")),
                _ => None,
            }));
        });
        let check = |context: &mut Context| {
            assert_eq!((held(context), context.is_active()), ([false; 4], true));
            assert_eq!(releases.take(), ["W", "LeftShift", "Left"]);
            Ok(true)
        };
        play(
            large(),
            &[
                &active,
                // The whole grab comes between two frames.
                &|_| hold(user),
                &|context| Ok(held(context) == [true; 4]),
                &|_| {
                    done(
                        user.key(VOLUME_UP, true).and(let_go(user)).and(user.key(VOLUME_UP, false)),
                    )
                },
                &note,
                &check,
                // The game lets its locked pointer go, and the desktop takes that too.
                &set_mode(PointerMode::Locked),
                &|context| Ok(context.is_pointer_held()),
                &|_| hold(user),
                &|context| Ok(held(context) == [true; 4]),
                &|_| done(user.key(VOLUME_UP, true)),
                &|_| user.grab(),
                &|_| done(let_go(user)),
                &note,
                &check,
            ],
        )
    })
}

#[test]
fn a_focus_that_moves_during_a_grab_releases_everything() -> Result<()> {
    on_desktop(|user| {
        let other = user.open_window()?;
        let grab = |_: &mut Context| {
            let grab =
                user.x.grab_keyboard(false, user.root, 0u32, GrabMode::ASYNC, GrabMode::ASYNC)?;
            ensure!(grab.reply()?.status == GrabStatus::SUCCESS);
            Ok(true)
        };
        play(
            large(),
            &[
                &active,
                &|_| hold(user),
                &|context| Ok(held(context) == [true; 4]),
                &grab,
                &during(PAST_A_FRAME, |context| assert_eq!(held(context), [true; 4])),
                &|_| done(user.focus(other)),
                &|context| {
                    let is_lost = context.events().contains(&Event::Focus(false));
                    assert_eq!((held(context), context.is_active()), ([!is_lost; 4], !is_lost));
                    Ok(is_lost)
                },
            ],
        )
    })
}
