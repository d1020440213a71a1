//! A game under XWayland, on the Weston compositor.

use std::cell::{Cell, RefCell};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::DirBuilderExt;
use std::process::{Command, Stdio};

use cna_llgl::anyhow::{Context, Result};
use cna_llgl::game::{self, Key, PointerMode};
use cna_llgl::glam::{UVec2, vec2};
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};

use crate::child::is_child;
use crate::desktop::{check_clicks, large};
use crate::native_user::NativeUser;
use crate::pointer::{moves_by, set_mode};
use crate::script::*;
use crate::server::{Helper, OUTER_DISPLAY, in_process, with_xvfb};
use crate::user::*;

/// Runs the calling test in a new process, on the XWayland of a new Weston of 720x540.
fn on_weston(backend: &str, outer: Option<&str>) -> Result<()> {
    let folder = std::env::temp_dir().join(format!("weston-{backend}-{}", std::process::id()));
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
    std::fs::create_dir_all("/tmp/.X11-unix")?;
    let weston = Command::new("weston")
        .args(["--no-config", "--xwayland", "--use-pixman", "--width=720", "--height=540"])
        .arg(format!("--backend={backend}-backend.so"))
        .env("XDG_RUNTIME_DIR", &folder)
        .env("DISPLAY", outer.unwrap_or_default())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn();
    let mut weston = Helper(weston.context("these tests need weston and xwayland")?);
    let mut log = BufReader::new(weston.0.stderr.take().context("no pipe")?).lines();
    let name = |line: String| Some(line.split_once("xserver listening on display ")?.1.to_owned());
    let display = log.find_map(|line| name(line.ok()?)).context("weston started no XWayland")?;
    std::thread::spawn(|| log.for_each(drop));

    // A session has both variables. LLGL takes X11 even where the build has Wayland.
    let mut variables = vec![("DISPLAY", display.as_str())];
    let is_on_llgl =
        cfg!(feature = "llgl") && std::env::var("CNA_LLGL_DRIVER").as_deref() != Ok("builtin");
    if is_on_llgl || !cfg!(all(target_os = "linux", feature = "wayland")) {
        variables.push(("WAYLAND_DISPLAY", "wayland-1"));
        variables.push(("XDG_RUNTIME_DIR", folder.to_str().context("no folder")?));
    }
    // Left to itself, winit works out a scale of 13/12 from the size of Weston's output.
    variables.push(("WINIT_X11_SCALE_FACTOR", ""));
    variables.extend(outer.map(|outer| (OUTER_DISPLAY, outer)));
    in_process(&variables, || unreachable!())?;
    drop(weston);
    Ok(std::fs::remove_dir_all(folder)?)
}

fn check_scale_and_full_screen(user: &NativeUser, shown: Step<'_>) -> Result<()> {
    play(
        large().with_resizable(false),
        &[
            &|_| user.sees_window(),
            shown,
            &|context| Ok(context.device().display_scale() == 1.0),
            &|context| done(Ok(context.set_fullscreen(true)?)),
            &|context| Ok(context.device().back_buffer_size() == UVec2::new(720, 540)),
            &|context| done(Ok(context.set_fullscreen(false)?)),
            &|context| Ok(context.device().back_buffer_size() == UVec2::new(256, 128)),
            shown,
        ],
    )
}

/// A step that brings the pointer in from outside Weston's window, until the game has it at (40, 20).
/// Weston learns where the pointer is only as that comes in, and the place that X gives a new window
/// may not be its last.
fn comes_in(user: &NativeUser) -> impl Fn(&mut game::Context) -> Result<bool> {
    let (a_while, has_tried) = (pause(50), Cell::new(false));
    move |context| {
        if !a_while(context)? {
            return Ok(false);
        }
        // X has a stale place for a pointer that is outside its windows.
        let has_come = has_tried.replace(true)
            && context.is_active()
            && context.mouse().position() == Some(vec2(10.0, 5.0));
        if !has_come {
            user.point(799, 599).and_then(|()| user.point(40, 20))?;
        }
        Ok(has_come)
    }
}

/// A headless Weston has no seat. The pointer's input goes straight into XWayland, and no window
/// can have the keyboard's focus.
#[test]
fn a_game_runs_on_a_headless_compositor() -> Result<()> {
    if !is_child() {
        return on_weston("headless", None);
    }
    let user = &NativeUser::connect()?;
    check_scale_and_full_screen(user, &|_| {
        let image = user.x.get_image(ImageFormat::Z_PIXMAP, user.window()?, 255, 0, 1, 1, !0)?;
        Ok(image.reply().is_ok_and(|image| image.data[..3] == [0, 255, 0]))
    })?;
    // Weston moves a window's frame out of the corner soon after the first picture, or never.
    let a_second = pause(250);
    check_clicks(user, &|context| {
        let frame = user.x.query_tree(user.window()?)?.reply()?.parent;
        let place = user.x.get_geometry(frame)?.reply()?;
        Ok((place.x, place.y) != (0, 0) || a_second(context)?)
    })
}

/// Here input and pixels pass through Wayland, as a user's do: Weston is a window of an Xvfb.
#[test]
fn input_and_pixels_pass_through_the_compositor() -> Result<()> {
    if !is_child() {
        return with_xvfb(|display| on_weston("x11", Some(display)));
    }
    let user = &NativeUser::connect()?;
    user.point(799, 599)?;
    check_scale_and_full_screen(user, &|_| shows(user, [0, 0, 255, 127]))?;
    check_clicks(user, &|_| shows(user, [0, 0, 255, 127]))?;

    let text = RefCell::new(String::new());
    let [a, b, c] = ['a', 'b', 'c'].map(u32::from);
    let chords: [&[u32]; 4] = [&[a], &[CONTROL, c], &[SHIFT, a], &[b]];
    play(
        large(),
        &[
            &|_| shows(user, [0, 0, 255, 127]),
            &comes_in(user),
            &|_| done(chords.iter().try_for_each(|keys| user.chord(keys))),
            &|context| {
                *text.borrow_mut() += context.keyboard().text();
                Ok(context.keyboard().was_pressed(Key::B))
            },
        ],
    )?;
    assert_eq!(text.take(), "aAb");

    play(
        large(),
        &[
            &|_| shows(user, [0, 0, 255, 127]),
            &comes_in(user),
            &|_| done(user.click(1)),
            &pause(25),
            &|context| Ok(context.set_mouse_position(vec2(30.0, 20.0))?),
            &pause(25),
            // The compositor's own pointer has moved, so the next motion starts from there.
            &|_| done(user.nudge(4, 4)),
            &|context| Ok(context.mouse().position() == Some(vec2(31.0, 21.0))),
            &set_mode(PointerMode::Locked),
            &|context| Ok(context.is_pointer_held()),
            &pause(50),
            &|_| done((0..4).try_for_each(|_| user.nudge(5, 3))),
            &moves_by(vec2(20.0, 12.0)),
        ],
    )
}
