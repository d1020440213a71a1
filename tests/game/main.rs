//! The game loop against real X servers and Wayland compositors, and under Wine.

#![cfg(feature = "game")]

#[path = "../common/child.rs"]
mod child;
mod desktop;
mod desktops;
mod events;
#[cfg(feature = "font")]
mod field;
#[cfg(target_os = "linux")]
mod frame;
#[cfg(feature = "gamepad")]
mod gamepad;
#[cfg(target_os = "linux")]
mod hotkeys;
#[cfg_attr(target_os = "linux", path = "x11_user.rs")]
#[cfg_attr(windows, path = "win32_user.rs")]
mod native_user;
#[cfg(all(target_os = "linux", feature = "wayland"))]
mod nested;
mod pointer;
mod report;
#[cfg(target_os = "linux")]
mod scale;
mod script;
#[cfg_attr(target_os = "linux", path = "x11_server.rs")]
#[cfg_attr(windows, path = "wine.rs")]
mod server;
#[cfg(all(target_os = "linux", feature = "wayland"))]
#[path = "../common/sway.rs"]
#[allow(dead_code, reason = "the window suite uses the rest")]
mod sway;
#[cfg(all(target_os = "linux", feature = "wayland"))]
mod sway_user;
#[cfg(target_os = "linux")]
mod text;
mod time;
#[cfg(windows)]
#[path = "../common/tool.rs"]
mod tool;
mod user;
#[cfg(all(target_os = "linux", feature = "wayland"))]
mod wayland;
#[cfg(target_os = "linux")]
mod weston;
#[cfg(windows)]
#[path = "../common/win32_window.rs"]
#[allow(dead_code, reason = "the other suites use the rest")]
mod window;
#[cfg(windows)]
mod windows;
#[cfg(target_os = "linux")]
mod x11;

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use cna_llgl::anyhow::{Result, bail};
use cna_llgl::game::{self, Game, GameOptions, GameTime, Key, MouseButton, TimeStep};
use cna_llgl::glam::{UVec2, Vec2};
use cna_llgl::{Color, ErrorKind, GraphicsDevice, Sprite, SpriteBatch, SpriteOptions, Texture2D};
use desktops::on_every_server;
use script::*;
use server::on_server;
use user::User;

#[test]
fn the_server_shows_the_presented_picture_and_the_title() -> Result<()> {
    on_every_server(|user| {
        play(
            options(),
            &[
                &|_| shows(user, [0, 0, 63, 31]),
                &|_| Ok(user.title()? == "Test"),
                &|context| {
                    let error = context.set_title("a\0b").unwrap_err();
                    assert_eq!(error.kind(), ErrorKind::InvalidArgument);
                    context.set_mouse_visible(false)?;
                    done(Ok(context.set_title("Žluťoučký")?))
                },
                &|_| Ok(user.title()? == "Žluťoučký"),
            ],
        )
    })
}

#[test]
fn each_real_key_press_reaches_exactly_one_update() -> Result<()> {
    on_server(&[], |user| {
        let (presses, releases, text) = (Cell::new(0), Cell::new(0), Cell::new(String::new()));
        play(
            options(),
            &[
                &|_| user.sees_window(),
                &|_| done(user.focus(user.window()?)),
                &|context| Ok(context.is_active()),
                &|_| {
                    done(
                        [true, false]
                            .repeat(3)
                            .into_iter()
                            .try_for_each(|down| user.key('a'.into(), down)),
                    )
                },
                &|context| {
                    let keyboard = context.keyboard();
                    presses.set(presses.get() + u32::from(keyboard.was_pressed(Key::A)));
                    releases.set(releases.get() + u32::from(keyboard.was_released(Key::A)));
                    text.set(text.take() + keyboard.text());
                    Ok(releases.get() == 3)
                },
                &|_| done(user.key(' '.into(), true)),
                &|context| Ok(context.keyboard().pressed_keys() == [Key::Space]),
                &|context| {
                    assert!(!context.keyboard().was_pressed(Key::Space));
                    assert_eq!(context.keyboard().down_keys(), [Key::Space]);
                    done(user.take_focus())
                },
                &|context| Ok(!context.is_active() && !context.keyboard().is_down(Key::Space)),
            ],
        )?;
        assert_eq!((presses.get(), text.take().as_str()), (3, "aaa"));
        Ok(())
    })
}

#[test]
fn a_resize_scales_the_picture_and_the_mouse_with_it() -> Result<()> {
    on_every_server(|user| {
        play(
            options(),
            &[
                &|_| shows(user, [0, 0, 63, 31]),
                // Four times the size, between bars 36 pixels high.
                &|_| done(user.resize(256, 200)),
                &|_| shows(user, [0, 36, 255, 163]),
                &|context| {
                    assert_eq!(context.device().back_buffer_size(), UVec2::new(256, 200));
                    assert_eq!([user.pixel(0, 35)?, user.pixel(255, 164)?], [[0; 3]; 2]);
                    done(user.point(40, 56))
                },
                &|context| Ok(context.mouse().position() == Some(Vec2::new(10.0, 5.0))),
                &|_| done(user.point(43, 10)),
                &|context| Ok(context.mouse().motion() == Vec2::new(3.0, -46.0)),
                &|context| {
                    assert_eq!(
                        (context.mouse().position(), context.mouse().motion()),
                        (None, Vec2::ZERO)
                    );
                    done(user.click(3))
                },
                &|context| Ok(context.mouse().was_released(MouseButton::Right)),
                &|_| done(user.click(4)),
                &|context| Ok(context.mouse().wheel().y > 0.0),
            ],
        )
    })
}

#[test]
fn a_display_scale_of_two_doubles_the_window_but_not_its_coordinates() -> Result<()> {
    on_server(&[("WINIT_X11_SCALE_FACTOR", "2")], |user| {
        play(
            options(),
            &[&|_| shows(user, [0, 0, 127, 63]), &|_| done(user.point(100, 20)), &|context| {
                Ok(context.mouse().position() == Some(Vec2::new(50.0, 10.0)))
            }],
        )
    })
}

#[test]
fn closing_the_window_ends_the_game_and_another_can_follow() -> Result<()> {
    on_every_server(|user| {
        for _ in 0..2 {
            play(
                options(),
                &[&|_| shows(user, [0, 0, 63, 31]), &|_| done(user.close()), &|_| Ok(false)],
            )?;
        }
        // The server may take a moment to read the request that destroys the window.
        let gone = (0..MAX_UPDATES).any(|_| user.sees_window().is_ok_and(|seen| !seen));
        assert!(gone, "the window outlived its game");
        Ok(())
    })
}

#[test]
fn a_panic_in_draw_reaches_the_caller_and_another_game_can_follow() -> Result<()> {
    struct Broken;
    impl Game for Broken {
        fn draw(&mut self, device: &mut GraphicsDevice, _: GameTime) -> Result<()> {
            let texture = Texture2D::new(device, 1, 1, &[Color::RED])?;
            let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
            batch.draw(&texture, Sprite::at(Vec2::ZERO))?;
            panic!("broken")
        }
    }
    on_every_server(|user| {
        let panic = catch_unwind(AssertUnwindSafe(|| game::run(options(), |_| Ok(Broken))));
        assert_eq!(panic.unwrap_err().downcast_ref(), Some(&"broken"));
        play(options(), &[&|_| shows(user, [0, 0, 63, 31])])
    })
}

#[test]
fn a_games_own_errors_come_back_unchanged() -> Result<()> {
    on_every_server(|_| {
        let from_load = game::run::<Script<'_>>(options(), |_| bail!("no level"));
        assert_eq!(from_load.unwrap_err().to_string(), "no level");
        assert_eq!(play(options(), &[&|_| bail!("no lives")]).unwrap_err().to_string(), "no lives");
        Ok(())
    })
}

#[test]
fn a_game_inside_a_game_or_on_a_second_thread_is_refused() -> Result<()> {
    on_every_server(|_| {
        let nested = Cell::new(None);
        play(
            options(),
            &[&|_| Ok(nested.replace(Some(refusal(play(options(), &[])).0)).is_none())],
        )?;
        assert_eq!(nested.get(), Some(ErrorKind::InvalidOperation));
        let elsewhere = std::thread::spawn(|| refusal(play(options(), &[])).0).join().unwrap();
        assert_eq!(elsewhere, ErrorKind::InvalidOperation);
        Ok(())
    })
}

#[test]
fn an_unpaced_game_sees_exact_times() -> Result<()> {
    on_every_server(|_| {
        let (hour, updates) = (Duration::from_secs(3600), Cell::new(0));
        play(
            options().with_time_step(TimeStep::Unpaced(hour)),
            &[&|context| {
                updates.set(updates.get() + 1);
                assert_eq!(
                    (context.time().elapsed(), context.time().total()),
                    (hour, hour * updates.get())
                );
                Ok(updates.get() == 5)
            }],
        )
    })
}

#[test]
fn the_options_choose_the_profile() -> Result<()> {
    use cna_llgl::Profile;
    on_every_server(|_| {
        play(options(), &[&|context| Ok(context.device().profile() == Profile::Cna)])?;
        let extended = options().with_profile(Profile::Extended);
        play(extended, &[&|context| Ok(context.device().profile() == Profile::Extended)])
    })
}

#[test]
fn bad_options_are_refused_before_a_window_opens() {
    let cases = [
        (GameOptions::new("a\0b", 64, 32), ErrorKind::InvalidArgument, "NUL"),
        (GameOptions::new("a".repeat(70_000), 64, 32), ErrorKind::OutOfRange, "70000 bytes"),
        (GameOptions::new("", 0, 32), ErrorKind::OutOfRange, "0x32"),
        (GameOptions::new("", 64, u32::MAX), ErrorKind::OutOfRange, "16384"),
        (options().with_time_step(TimeStep::Fixed(Duration::ZERO)), ErrorKind::OutOfRange, "0ns"),
    ];
    for (options, expected, words) in cases {
        let (kind, message) = refusal(play(options, &[]));
        assert!(kind == expected && message.contains(words), "{message}");
    }
}
