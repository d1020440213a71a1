//! Behaviour specific to Windows.

use std::cell::Cell;
use std::time::Duration;

use cna_llgl::anyhow::Result;
use cna_llgl::game::{Context, Event, Key, PointerMode, TimeStep};
use cna_llgl::glam::{IVec2, UVec2, Vec2, ivec2, uvec2, vec2};
use windows_sys::Win32::Foundation::RECT;
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleW, GetProcAddress};
use windows_sys::Win32::UI::WindowsAndMessaging::*;

use crate::desktop::{active, has_size, large};
use crate::native_user::NativeUser;
use crate::pointer::{moves_by, set_mode};
use crate::script::*;
use crate::server::{on_desktop, on_managed_desktop};
use crate::user::*;

const ALT: u32 = 0xFFE9;
const TAB: u32 = 0xFF09;
const ESCAPE: u32 = 0xFF1B;
const F4: u32 = 0xFFC1;
const F10: u32 = 0xFFC7;

cna_llgl::prefer_discrete_gpu!();

#[test]
fn the_program_exports_the_symbols_that_ask_for_the_faster_gpu() {
    for name in [c"NvOptimusEnablement", c"AmdPowerXpressRequestHighPerformance"] {
        // SAFETY: the name is a C string, and that of a `u32`.
        let value = unsafe {
            let symbol = GetProcAddress(GetModuleHandleW(std::ptr::null()), name.as_ptr().cast());
            symbol.map(|address| *(address as *const u32))
        };
        assert_eq!(value, Some(1), "{name:?}");
    }
}

fn is_in_menu(user: &NativeUser) -> Result<bool> {
    // SAFETY: zero is a valid result for Windows to fill, and it is told its size.
    unsafe {
        let mut thread =
            GUITHREADINFO { cbSize: size_of::<GUITHREADINFO>() as u32, ..std::mem::zeroed() };
        GetGUIThreadInfo(
            GetWindowThreadProcessId(user.window()?, std::ptr::null_mut()),
            &mut thread,
        );
        Ok(thread.flags & GUI_INMENUMODE != 0)
    }
}

/// The window's menu blocks its thread in a modal loop, as a drag does.
#[test]
fn the_game_goes_on_while_windows_holds_the_windows_thread_and_no_key_sticks() -> Result<()> {
    on_managed_desktop(|user| {
        play(
            large(),
            &[
                &active,
                &|_| done(user.key('w'.into(), true)),
                &|context| Ok(context.keyboard().is_down(Key::W)),
                &|_| done(user.post(WM_SYSCOMMAND, SC_KEYMENU as usize, ' ' as isize)),
                &|_| is_in_menu(user),
                &during(100, |context| {
                    context.set_title("Still running").unwrap();
                    assert!(is_in_menu(user).unwrap());
                }),
                &|_| done(user.key('w'.into(), false)),
                &|context| Ok(!context.keyboard().is_down(Key::W) && is_in_menu(user)?),
                &|_| done(user.chord(&[ESCAPE]).and(user.chord(&[ESCAPE]))),
                &|_| Ok(!is_in_menu(user)? && user.title()? == "Still running"),
            ],
        )
    })
}

#[test]
fn the_picture_follows_a_drag_of_the_corner_before_the_button_comes_up() -> Result<()> {
    on_desktop(|user| {
        let from_corner = (SC_SIZE + WMSZ_BOTTOMRIGHT) as usize;
        play(
            large().with_position(ivec2(100, 100)),
            &[
                &active,
                &|_| shows(user, [0, 0, 255, 127]),
                &|_| done(user.point(250, 120).and(user.button(1, true))),
                &|context| Ok(context.mouse().is_down(cna_llgl::game::MouseButton::Left)),
                &|_| done(user.post(WM_SYSCOMMAND, from_corner, 0)),
                &pause(50),
                &|_| done(user.nudge(64, 32)),
                &|context| has_size(user, context, [320, 160]),
                &|_| shows(user, [0, 0, 319, 159]),
                &|_| done(user.button(1, false)),
            ],
        )
    })
}

#[test]
fn alt_or_f10_alone_is_a_key_like_any_other_and_alt_f4_closes() -> Result<()> {
    on_managed_desktop(|user| {
        let is_closing = Cell::new(false);
        let tap = |symbol: u32| move |_: &mut Context| done(user.chord(&[symbol]));
        let came_up =
            |key: Key| move |context: &mut Context| Ok(context.keyboard().was_released(key));
        let types =
            |context: &mut Context| Ok(context.keyboard().text() == "a" && !is_in_menu(user)?);
        play(
            large(),
            &[
                &active,
                &tap(ALT),
                &came_up(Key::LeftAlt),
                &tap('a'.into()),
                &types,
                &tap(F10),
                &came_up(Key::F10),
                &tap('a'.into()),
                &types,
                &|_| done(user.chord(&[ALT, F4])).inspect(|_| is_closing.set(true)),
                &|_| Ok(false),
            ],
        )?;
        assert!(is_closing.get());
        Ok(())
    })
}

#[test]
fn alt_tab_leaves_full_screen_with_the_pointer_free_and_no_key_down() -> Result<()> {
    on_desktop(|user| {
        let (game, other) = (Cell::new(0), user.open_window()?);
        play(
            large().with_fullscreen(true),
            &[
                &|context| Ok(context.is_active() && has_size(user, context, [800, 600])?),
                &set_mode(PointerMode::Locked),
                &|context| Ok(context.is_pointer_held()),
                &|_| done(user.key(ALT, true)),
                &|context| Ok(context.keyboard().is_down(Key::LeftAlt)),
                &|_| {
                    game.set(user.window()?);
                    done(user.activate(other).and(user.chord(&[TAB])).and(user.key(ALT, false)))
                },
                &|context| {
                    let keyboard = context.keyboard();
                    let is_idle = keyboard.down_keys().is_empty() && !keyboard.modifiers().alt;
                    Ok(is_idle && !context.is_active() && !context.is_pointer_held())
                },
                &|_| done(user.point(700, 20)),
                &|_| Ok(user.pointer()? == [700, 20]),
                &|_| done(user.activate(game.get())),
                &|context| Ok(context.is_pointer_held() && has_size(user, context, [800, 600])?),
                &during(25, |context| assert_eq!(context.keyboard().down_keys(), [])),
                &|_| shows(user, [0, 100, 799, 499]),
            ],
        )
    })
}

#[test]
fn a_minimised_window_has_no_size_keeps_its_place_and_takes_changes_when_it_is_back() -> Result<()>
{
    on_managed_desktop(|user| {
        let (window, place) = (Cell::new(0), ivec2(120, 90));
        play(
            large().with_position(place),
            &[
                &active,
                &|context| Ok(context.window_position()? == place && shows(user, [0, 0, 255, 127])?),
                &|_| done(user.minimise().map(|minimised| window.set(minimised))),
                &|context| Ok(context.events().contains(&Event::Resized(UVec2::ZERO))),
                &|context| {
                    assert_eq!(context.window_position()?, place);
                    done(Ok(context.set_resizable(false)?))
                },
                &|_| done(user.activate(window.get())),
                &|context| {
                    Ok(has_size(user, context, [256, 128])? && shows(user, [0, 0, 255, 127])?)
                },
                &|_| done(user.minimise().map(drop)),
                &|context| Ok(context.device().back_buffer_size() == UVec2::ZERO),
                &|context| done(Ok(context.set_window_size(uvec2(320, 160))?)),
                &|context| done(Ok(context.set_window_position(ivec2(200, 150))?)),
                &|_| done(user.activate(window.get())),
                &|context| {
                    Ok(has_size(user, context, [320, 160])? && shows(user, [0, 0, 319, 159])?)
                },
                &|context| Ok(context.window_position()? == ivec2(200, 150)),
            ],
        )
    })
}

/// Tells the window that it has come to a monitor of another scale, as Windows does.
fn change_dpi(user: &NativeUser, dpi: usize) -> Result<()> {
    let suggested: RECT = user.frame()?;
    // SAFETY: the message takes a `RECT`, which lives until it has been handled.
    unsafe {
        SendMessageW(user.window()?, WM_DPICHANGED, dpi << 16 | dpi, &raw const suggested as isize)
    };
    Ok(())
}

#[test]
fn a_window_keeps_its_size_in_points_on_a_monitor_of_another_scale() -> Result<()> {
    on_desktop(|user| {
        for resizable in [true, false] {
            let has_scale = |context: &mut Context, scale: f32, size: [u16; 2]| {
                let is_scaled = context.device().display_scale() == scale;
                Ok(is_scaled
                    && has_size(user, context, size)?
                    && context.window_size() == uvec2(256, 128))
            };
            play(
                large().with_resizable(resizable).with_position(ivec2(50, 50)),
                &[
                    &|_| shows(user, [0, 0, 255, 127]),
                    &|_| done(change_dpi(user, 144)),
                    &|context| has_scale(context, 1.5, [384, 192]),
                    &|_| shows(user, [0, 0, 383, 191]),
                    &|context| {
                        user.point(60, 30)
                            .map(|()| context.mouse().position() == Some(vec2(10.0, 5.0)))
                    },
                    &|_| done(change_dpi(user, 96)),
                    &|context| has_scale(context, 1.0, [256, 128]),
                ],
            )?;
        }
        Ok(())
    })
}

#[test]
fn the_frame_has_its_place_its_limits_and_its_border() -> Result<()> {
    on_desktop(|user| {
        let is_at = |context: &Context, place: IVec2| {
            let frame = user.frame()?;
            Ok(ivec2(frame.left, frame.top) == place && context.window_position()? == place)
        };
        let has_border =
            || Ok::<_, cna_llgl::anyhow::Error>(user.on_screen(0, 0)?.1 as i32 > user.frame()?.top);
        play(
            large().with_position(ivec2(30, 40)),
            &[
                &active,
                &|context| is_at(context, ivec2(30, 40)),
                &|context| done(Ok(context.set_window_position(ivec2(200, 150))?)),
                &|context| done(Ok(context.set_fullscreen_on(&context.monitors()?[0])?)),
                &|context| has_size(user, context, [800, 600]),
                &|context| {
                    let monitor = context.current_monitor()?.unwrap();
                    assert_eq!((monitor.size, monitor.is_primary), (uvec2(800, 600), true));
                    done(Ok(context.set_fullscreen(false)?))
                },
                &|context| {
                    Ok(is_at(context, ivec2(200, 150))? && has_size(user, context, [256, 128])?)
                },
                &pause(50),
                &|context| done(Ok(context.set_min_window_size(Some(uvec2(300, 100)))?)),
                &pause(50),
                &|context| has_size(user, context, [300, 128]),
                &|_| done(user.resize(150, 50)),
                &|context| Ok(has_size(user, context, [300, 100])? && has_border()?),
                &|context| done(Ok(context.set_borderless(true)?)),
                &|context| Ok(!has_border()? && has_size(user, context, [300, 100])?),
                &|context| done(Ok(context.set_borderless(false)?)),
                &|context| Ok(has_border()? && has_size(user, context, [300, 100])?),
            ],
        )
    })
}

#[test]
fn a_maximised_window_comes_back_from_full_screen_maximised() -> Result<()> {
    on_desktop(|user| {
        // SAFETY: the call takes no pointer.
        let is_maximised = |_: &mut Context| Ok(unsafe { IsZoomed(user.window()?) } != 0);
        play(
            large(),
            &[
                &active,
                &|_| done(user.post(WM_SYSCOMMAND, SC_MAXIMIZE as usize, 0)),
                &is_maximised,
                &pause(50),
                &|context| done(Ok(context.set_fullscreen(true)?)),
                &|context| has_size(user, context, [800, 600]),
                &pause(50),
                &|context| done(Ok(context.set_fullscreen(false)?)),
                &pause(50),
                &is_maximised,
                &|context| done(Ok(context.set_window_size(uvec2(320, 160))?)),
                &|context| has_size(user, context, [320, 160]),
            ],
        )
    })
}

/// A game that draws its own cursor does this. winit alone would pin the pointer to the middle.
#[test]
fn a_pointer_that_is_hidden_and_confined_moves_within_the_window_as_that_grows() -> Result<()> {
    on_desktop(|user| {
        play(
            large().with_position(ivec2(100, 100)),
            &[
                &active,
                &|context| user.point(40, 20).map(|()| context.mouse().position().is_some()),
                &set_mode(PointerMode::Confined),
                &|context| done(Ok(context.set_mouse_visible(false)?)),
                &pause(25),
                &|_| done(user.nudge(8, 4)),
                &|context| Ok(context.mouse().position() == Some(vec2(12.0, 6.0))),
                &|context| done(Ok(context.set_window_size(uvec2(512, 256))?)),
                &|_| user.nudge(600, 0).and_then(|()| Ok(user.pointer()?[0] == 511)),
            ],
        )
    })
}

#[test]
fn a_locked_pointer_gives_the_mouses_motion_and_stays_in_the_window() -> Result<()> {
    on_desktop(|user| {
        let at = Some(vec2(10.0, 5.0));
        play(
            large(),
            &[
                &active,
                &|context| user.point(40, 20).map(|()| context.mouse().position() == at),
                &pause(25),
                &set_mode(PointerMode::Locked),
                &moves_by(Vec2::ZERO),
                &|_| done((0..4).try_for_each(|_| user.nudge(300, -3))),
                &moves_by(vec2(1200.0, -12.0)),
                &|context| Ok(context.mouse().position() == at && user.pointer()? == [40, 20]),
            ],
        )
    })
}

#[test]
fn the_clipboard_has_windowss_line_ends_and_the_game_its_own() -> Result<()> {
    on_desktop(|_| {
        let pass = |context: &mut Context| {
            let mut other = arboard::Clipboard::new()?;
            assert_eq!(context.clipboard_text()?, None);
            context.set_clipboard_text("é€😀\ntwo\r\n")?;
            assert_eq!(other.get_text()?, "é€😀\r\ntwo\r\n");
            other.set_text("from\r\nNotepad")?;
            Ok(context.clipboard_text()?.as_deref() == Some("from\nNotepad"))
        };
        let pastes_outside = |_: &mut Context| {
            let pasted = crate::tool::run(&["xclip", "-selection", "clipboard", "-out"], &[]);
            Ok(pasted.is_ok_and(|text| text == b"from\nNotepad"))
        };
        play(large(), &[&active, &pass, &pastes_outside])
    })
}

#[test]
fn a_game_with_long_steps_still_closes() -> Result<()> {
    on_desktop(|user| {
        let options = large().with_time_step(TimeStep::Fixed(Duration::from_secs(30)));
        play(options, &[&|_| done(user.close()), &|_| panic!("it slept until its next step")])
    })
}
