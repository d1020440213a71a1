//! Real input and real window changes, under a window manager.

use std::cell::{Cell, RefCell};

use cna_llgl::anyhow::Result;
use cna_llgl::game::{Context, GameOptions, Key, MouseButton};
use cna_llgl::glam::{UVec2, Vec2, vec2};

use crate::desktops::on_every_desktop;
use crate::script::*;
use crate::server::on_desktop;
use crate::user::*;

const ALT: u32 = 0xFFE9;
const SUPER: u32 = 0xFFEB;
const ALT_GR: u32 = 0xFE03;

/// The usual test image at four times its size, which is above a window manager's minimum.
pub fn large() -> GameOptions {
    options_of_size(256, 128)
}

pub fn has_size(user: &dyn User, context: &mut Context, [width, height]: [u16; 2]) -> Result<bool> {
    let back_buffer = context.device().back_buffer_size();
    Ok(user.size()? == [width, height] && back_buffer == UVec2::new(width.into(), height.into()))
}

pub fn active(context: &mut Context) -> Result<bool> {
    Ok(context.is_active())
}

/// With the pointer resting at (10, 5), clicks each button and turns the wheel each way.
/// `placed` says when the window has come to where it stays.
pub fn check_clicks(user: &dyn User, placed: Step<'_>) -> Result<()> {
    let ([x, y], at) = ([40, 20], Some(vec2(10.0, 5.0)));
    let (presses, wheel) = (Cell::new(0), Cell::new(Vec2::ZERO));
    let rest = during(25, |context| {
        let mouse = context.mouse();
        assert_eq!((mouse.position(), mouse.motion()), (at, Vec2::ZERO));
        let buttons = [MouseButton::Left, MouseButton::Middle, MouseButton::Right];
        presses.set(presses.get() + buttons.iter().filter(|&&b| mouse.was_pressed(b)).count());
        wheel.set(wheel.get() + mouse.wheel());
    });
    let rest_until = |context: &mut Context, expected| {
        Ok(rest(context)? && (presses.get(), wheel.get()) == expected)
    };
    play(
        large(),
        &[
            &|_| user.sees_window(),
            placed,
            &|context| user.point(x, y).map(|()| context.mouse().position() == at),
            &|_| done(user.button(1, true)),
            &|context| Ok(rest(context)? && context.mouse().is_down(MouseButton::Left)),
            &|_| done(user.button(1, false).and(user.click(2)).and(user.click(3))),
            &|context| rest_until(context, (3, Vec2::ZERO)),
            &|_| done([4, 4, 4, 5, 7].into_iter().try_for_each(|button| user.click(button))),
            &|context| rest_until(context, (3, vec2(1.0, 2.0))),
            &|context| rest_until(context, (3, vec2(1.0, 2.0))),
            &|_| done(user.point(x + 260, y)),
            &|context| Ok(context.mouse().position().is_none()),
        ],
    )
}

#[test]
fn clicks_and_wheel_notches_keep_the_position_and_count_once() -> Result<()> {
    on_every_desktop(|user| check_clicks(user, &|_| shows(user, [0, 0, 255, 127])))
}

#[test]
fn a_drag_goes_on_outside_the_window() -> Result<()> {
    on_every_desktop(|user| {
        let motion = Cell::new(Vec2::ZERO);
        let moved_by = |context: &mut Context, x: f32| {
            motion.set(motion.get() + context.mouse().motion());
            Ok(motion.get() == vec2(x, 0.0))
        };
        play(
            large(),
            &[
                &active,
                &|_| shows(user, [0, 0, 255, 127]),
                &|_| done(user.point(200, 20).and(user.button(1, true))),
                &|context| Ok(context.mouse().is_down(MouseButton::Left)),
                &|_| done(user.point(300, 20)),
                &|context| Ok(moved_by(context, 100.0)? && context.mouse().position().is_none()),
                &|_| done(user.point(320, 20).and(user.point(100, 20))),
                &|context| moved_by(context, -100.0),
                &|_| done(user.point(300, 20).and(user.button(1, false))),
                &|context| Ok(context.mouse().was_released(MouseButton::Left)),
            ],
        )
    })
}

#[test]
fn what_comes_up_in_the_frame_that_loses_the_focus_is_released_once() -> Result<()> {
    on_desktop(|user| {
        let (window, releases) = (Cell::new(0), Cell::new(0));
        let held = |context: &Context| {
            [context.keyboard().is_down(Key::W), context.mouse().is_down(MouseButton::Left)]
        };
        let count = during(25, |context| {
            let key = context.keyboard().was_released(Key::W);
            let button = context.mouse().was_released(MouseButton::Left);
            releases.set(releases.get() + u32::from(key) + 10 * u32::from(button));
        });
        play(
            large(),
            &[
                &active,
                &|_| {
                    done(user.point(9, 9).and(user.key('w'.into(), true)).and(user.button(1, true)))
                },
                &|context| Ok(held(context) == [true; 2]),
                &|_| {
                    window.set(user.minimise()?);
                    done(user.key('w'.into(), false).and(user.button(1, false)))
                },
                &|context| Ok(count(context)? && !context.is_active()),
                &|_| done(user.activate(window.get())),
                &|context| Ok(count(context)? && context.is_active()),
                &|context| {
                    assert_eq!((held(context), releases.get()), ([false; 2], 11));
                    Ok(true)
                },
            ],
        )
    })
}

#[test]
fn a_minimised_full_screen_window_is_not_active() -> Result<()> {
    on_desktop(|user| {
        let window = Cell::new(0);
        play(
            large(),
            &[
                &active,
                &|context| done(user.point(9, 9).and(Ok(context.set_fullscreen(true)?))),
                &|context| has_size(user, context, [800, 600]),
                &|_| done(user.minimise().map(|minimised| window.set(minimised))),
                &|context| Ok(!context.is_active()),
                &during(50, |context| assert!(!context.is_active())),
                &|_| done(user.activate(window.get())),
                &active,
            ],
        )
    })
}

#[test]
fn shortcuts_type_nothing_while_shift_and_alt_gr_do() -> Result<()> {
    on_every_desktop(|user| {
        user.set_layout("de")?;
        let (text, shortcuts) = (RefCell::new(String::new()), Cell::new(0));
        let [a, b, c, e, q] = ['a', 'b', 'c', 'e', 'q'].map(u32::from);
        let chords: [&[u32]; 9] = [
            &[a],
            &[CONTROL, c],
            &[ALT, c],
            &[SUPER, c],
            &[CONTROL, SHIFT, c],
            &[SHIFT, a],
            &[ALT_GR, q],
            &[ALT_GR, e],
            &[b],
        ];
        play(
            large(),
            &[
                &active,
                &|_| done(chords.iter().try_for_each(|keys| user.chord(keys))),
                &|context| {
                    *text.borrow_mut() += context.keyboard().text();
                    shortcuts
                        .set(shortcuts.get() + u32::from(context.keyboard().was_pressed(Key::C)));
                    Ok(context.keyboard().was_pressed(Key::B))
                },
            ],
        )?;
        assert_eq!((text.take().as_str(), shortcuts.get()), ("aA@€b", 4));
        Ok(())
    })
}

#[test]
fn a_window_of_fixed_size_goes_full_screen_and_comes_back_fixed() -> Result<()> {
    on_desktop(|user| {
        play(
            large().with_resizable(false),
            &[
                &active,
                &|context| done(user.point(100, 100).and(Ok(context.set_fullscreen(true)?))),
                &|context| has_size(user, context, [800, 600]),
                &|_| shows(user, [0, 100, 799, 499]),
                &|context| done(Ok(context.set_fullscreen(false)?)),
                &|context| has_size(user, context, [256, 128]),
                &|_| done(user.resize(300, 300)),
                &during(50, |_| assert_eq!(user.size().unwrap(), [256, 128])),
                &|_| shows(user, [0, 0, 255, 127]),
            ],
        )
    })
}

#[test]
fn the_position_follows_a_window_that_changes_under_a_resting_pointer() -> Result<()> {
    on_desktop(|user| {
        play(
            large(),
            &[
                &active,
                &|context| done(Ok(context.set_fullscreen(true)?)),
                &|context| has_size(user, context, [800, 600]),
                &pause(50),
                // The middle of the screen, where openbox has the window's place too.
                &|_| done(user.point(400, 300)),
                &|context| Ok(context.mouse().position() == Some(vec2(32.0, 16.0))),
                &|context| done(Ok(context.set_fullscreen(false)?)),
                &|context| has_size(user, context, [256, 128]),
                &|context| {
                    let pointer = user.pointer()?.map(f32::from);
                    Ok(context.mouse().position() == Some(Vec2::from(pointer) / 4.0))
                },
            ],
        )
    })
}

#[test]
fn resizing_the_device_resizes_the_window_unless_that_is_full_screen() -> Result<()> {
    on_every_desktop(|user| {
        for resizable in [true, false] {
            play(
                large().with_resizable(resizable),
                &[
                    &active,
                    &|context| done(Ok(context.device().resize(192, 96)?)),
                    &|context| has_size(user, context, [192, 96]),
                    &|_| shows(user, [0, 0, 191, 95]),
                    &|context| done(Ok(context.set_fullscreen(true)?)),
                    &|context| has_size(user, context, [800, 600]),
                    &pause(50),
                    &|context| done(Ok(context.device().resize(320, 160)?)),
                    &|context| {
                        assert!(has_size(user, context, [800, 600])?);
                        done(Ok(context.set_fullscreen(false)?))
                    },
                    &|context| has_size(user, context, [320, 160]),
                    &|_| shows(user, [0, 0, 319, 159]),
                ],
            )?;
        }
        Ok(())
    })
}
