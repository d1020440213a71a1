//! What is particular to a native Wayland window.

use std::cell::Cell;

use cna_llgl::anyhow::Result;
use cna_llgl::game::{self, Context, CustomCursor, Event, Game, GameTime, Key, PointerMode};
use cna_llgl::glam::{UVec2, Vec2, ivec2, uvec2, vec2};
use cna_llgl::*;

use crate::desktop::{active, has_size, large};
use crate::desktops::on_sway;
use crate::events::Log;
use crate::pointer::{moves_by, set_mode};
use crate::script::*;
use crate::server::{in_process, on_server};
use crate::sway;
use crate::user::User;

#[test]
fn a_window_on_another_workspace_keeps_running_and_lets_go_of_its_input() -> Result<()> {
    on_sway(|user| {
        let frames = Cell::new(0);
        // A game that is late runs many updates in one frame, so this counts its presents.
        let presents = |context: &mut Context| {
            assert!(context.device().vsync());
            context.device().present()?;
            Ok(frames.replace(frames.get() + 1) == 30)
        };
        play(
            large(),
            &[
                &active,
                &|context| user.point(40, 20).map(|()| context.mouse().position().is_some()),
                &set_mode(PointerMode::Locked),
                &|_| done(user.key('w'.into(), true)),
                &|context| Ok(context.keyboard().is_down(Key::W) && context.is_pointer_held()),
                &|_| done(sway::command("workspace 2")),
                &|context| Ok(!context.is_active() && !user.sees_window()?),
                &presents,
                &|context| {
                    assert!(!context.keyboard().is_down(Key::W) && !context.is_pointer_held());
                    refused(context.set_clipboard_text("a"), ErrorKind::InvalidOperation, "active");
                    done(user.key('w'.into(), false).and(sway::command("workspace 1")))
                },
                &|context| user.nudge(0, 0).map(|()| context.is_pointer_held()),
                &|_| shows(user, [0, 0, 255, 127]),
            ],
        )
    })
}

#[test]
fn a_locked_pointer_gives_the_mouses_motion_and_comes_back_where_it_was() -> Result<()> {
    on_sway(|user| {
        let at =
            |x, y| move |context: &mut Context| Ok(context.mouse().position() == Some(vec2(x, y)));
        play(
            large(),
            &[
                &active,
                // It is not over the window yet.
                &|context| Ok(!context.set_mouse_position(Vec2::ONE)?),
                &set_mode(PointerMode::Locked),
                &during(25, |context| assert!(!context.is_pointer_held())),
                &|_| done(user.point(40, 20)),
                &|context| Ok(context.is_pointer_held()),
                &pause(25),
                &|_| done((0..4).try_for_each(|_| user.nudge(300, -3))),
                &moves_by(vec2(1200.0, -12.0)),
                &at(10.0, 5.0),
                &|context| Ok(context.set_mouse_position(vec2(20.0, 10.0))?),
                &set_mode(PointerMode::Free),
                &moves_by(Vec2::ZERO),
                &|_| done(user.nudge(4, 8)),
                &moves_by(vec2(4.0, 8.0)),
                &at(21.0, 12.0),
                &|context| Ok(context.set_mouse_position(vec2(32.0, 16.0))?),
                &moves_by(Vec2::ZERO),
                &|_| done(user.nudge(8, -4)),
                &moves_by(vec2(8.0, -4.0)),
                &at(34.0, 15.0),
                &set_mode(PointerMode::Confined),
                &pause(25),
                &|_| done(user.nudge(0, -500)),
                &at(34.0, 0.0),
            ],
        )
    })
}

#[test]
fn the_window_and_its_limits_follow_the_scale() -> Result<()> {
    on_sway(|user| {
        for resizable in [true, false] {
            let scale = |factor: u32| {
                move |_: &mut Context| done(sway::command(&format!("output * scale {factor}")))
            };
            play(
                options_of_size(130, 65).with_resizable(resizable),
                &[
                    &|context| has_size(user, context, [130, 65]),
                    &|_| done(sway::command("move position 10 10")),
                    &scale(2),
                    &|context| has_size(user, context, [260, 130]),
                    &|context| Ok(context.window_size() == uvec2(130, 65)),
                    &|_| shows(user, [0, 0, 259, 129]),
                    &|context| user.point(130, 64).map(|()| context.mouse().position().is_some()),
                    &|context| Ok(context.mouse().position().unwrap().round() == vec2(32.0, 16.0)),
                    &|context| done(Ok(context.set_min_window_size(Some(uvec2(150, 75)))?)),
                    &|context| has_size(user, context, [300, 150]),
                    &scale(1),
                    &|context| has_size(user, context, [150, 75]),
                    &|_| done(user.point(600, 400)),
                ],
            )?;
        }
        Ok(())
    })
}

#[test]
fn full_screen_goes_to_the_chosen_monitor_and_a_place_is_refused() -> Result<()> {
    on_sway(|user| {
        sway::command("create_output")?;
        sway::command("output HEADLESS-2 resolution 640x480 position 800 0")?;
        let fill = |name: &'static str| {
            move |context: &mut Context| {
                let monitors = context.monitors()?;
                let monitor = monitors.iter().find(|monitor| monitor.name == name).unwrap();
                assert_eq!(monitors.iter().filter(|monitor| monitor.is_primary).count(), 1);
                context.set_fullscreen_on(monitor)?;
                Ok(context.is_fullscreen())
            }
        };
        let fills = |name: &'static str, size: [u16; 2]| {
            move |context: &mut Context| {
                let is_on = context.current_monitor()?.is_some_and(|monitor| monitor.name == name);
                Ok(is_on && has_size(user, context, size)?)
            }
        };
        play(
            large().with_position(ivec2(5, 5)),
            &[
                &active,
                &|context| {
                    refused(context.window_position(), ErrorKind::Unsupported, "Wayland");
                    refused(
                        context.set_window_position(ivec2(1, 1)),
                        ErrorKind::Unsupported,
                        "Wayland",
                    );
                    done(Ok(context.set_icon(1, 1, &[Color::RED])?))
                },
                &fill("HEADLESS-2"),
                &fills("HEADLESS-2", [640, 480]),
                &fill("HEADLESS-1"),
                &fills("HEADLESS-1", [800, 600]),
                &|context| done(Ok(context.set_fullscreen(false)?)),
                &|context| Ok(!context.is_fullscreen() && has_size(user, context, [256, 128])?),
                &|_| done(sway::command("fullscreen enable")),
                &|context| Ok(context.is_fullscreen()),
            ],
        )?;
        play(
            large().with_fullscreen(true).with_resizable(false),
            &[
                &|context| Ok(context.is_fullscreen() && has_size(user, context, [800, 600])?),
                &|context| done(Ok(context.set_fullscreen(false)?)),
                &|context| has_size(user, context, [256, 128]),
            ],
        )
    })
}

#[test]
fn an_input_method_composes_only_while_a_field_asks_for_it() -> Result<()> {
    on_sway(|user| {
        let (method, log) = (&user.start_input_method()?, Log::default());
        let composes = |wanted: &'static str| {
            log.until(
                move |event| matches!(event, Event::Composition { text, .. } if text == wanted),
            )
        };
        play(
            large(),
            &[
                &active,
                &during(25, |_| assert!(!user.is_input_method_wanted().unwrap())),
                &|context| done(Ok(context.set_text_input(Some(Rectangle::new(4, 4, 1, 8)))?)),
                &|_| user.is_input_method_wanted(),
                &|_| done(user.compose(method, "", "하")),
                &composes("하"),
                &|_| done(user.compose(method, "한", "").and(user.compose(method, "", "ㄱ"))),
                &composes("ㄱ"),
                &|context| done(Ok(context.set_text_input(None)?)),
                &composes(""),
                &|_| Ok(!user.is_input_method_wanted()?),
            ],
        )?;
        let text = |event| if let Event::Text(text) = event { Some(text) } else { None };
        assert_eq!(log.take().into_iter().filter_map(text).collect::<Vec<_>>(), ["한"]);
        Ok(())
    })
}

#[test]
fn a_custom_cursor_is_blended_as_premultiplied() -> Result<()> {
    let cursor = CustomCursor::new(8, 8, &[Color::rgba(0, 100, 0, 128); 64], UVec2::splat(4))?;
    on_sway(|user| {
        play(
            large(),
            &[
                &|context| user.point(40, 20).map(|()| context.mouse().position().is_some()),
                &|context| done(Ok(context.set_custom_cursor(&cursor)?)),
                // It lies over red.
                &|_| Ok(matches!(user.pixel(38, 18)?, [127, 99..=100, 0])),
                &|context| done(Ok(context.set_mouse_visible(false)?)),
                &|_| Ok(user.pixel(38, 18)? == [255, 0, 0]),
            ],
        )
    })
}

#[test]
fn the_desktop_does_not_show_through_a_transparent_clear() -> Result<()> {
    struct Faint<'a>(&'a dyn User, usize);
    impl Game for Faint<'_> {
        fn update(&mut self, context: &mut Context) -> Result<()> {
            self.1 += 1;
            assert!(self.1 < MAX_UPDATES, "the screen shows {:?}", self.0.pixel(9, 9)?);
            if self.0.pixel(9, 9)? == [40, 0, 0] {
                context.exit();
            }
            Ok(())
        }

        fn draw(&mut self, device: &mut GraphicsDevice, _: GameTime) -> Result<()> {
            Ok(device.clear(Color::rgba(40, 0, 0, 40))?)
        }
    }
    on_sway(|user| game::run(large(), |_| Ok(Faint(user, 0))))
}

#[test]
fn a_compositor_that_ends_is_an_error() -> Result<()> {
    on_sway(|_| {
        let end = |_: &mut Context| {
            // It may end before it has answered.
            let _ = sway::command("exit");
            Ok(true)
        };
        let (kind, message) = refusal(play(large(), &[&active, &end, &|_| Ok(false)]));
        assert_eq!(kind, ErrorKind::Surface, "{message}");
        Ok(())
    })
}

#[test]
fn a_wayland_display_that_cannot_be_opened_is_named() -> Result<()> {
    let variables =
        [("DISPLAY", ""), ("WAYLAND_DISPLAY", "/nonexistent"), ("CNA_LLGL_DRIVER", "builtin")];
    in_process(&variables, || {
        let (kind, message) = refusal(play(options(), &[]));
        assert!(kind == ErrorKind::Surface && message.contains("\"/nonexistent\""), "{message}");
        Ok(())
    })
}

#[test]
fn or_gives_way_to_an_x_display() -> Result<()> {
    on_server(&[("WAYLAND_DISPLAY", "/nonexistent")], |user| {
        play(options(), &[&|_| shows(user, [0, 0, 63, 31])])
    })
}
