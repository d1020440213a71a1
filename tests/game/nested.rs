//! Native Wayland windows on KWin and Weston, each of which is a window of an Xvfb. sway has neither
//! fractional scales, nor windows that must draw their own frame.

use std::cell::Cell;
use std::os::unix::fs::DirBuilderExt;
use std::process::{Command, Stdio};

use cna_llgl::anyhow::{Context, Result, ensure};
use cna_llgl::glam::{IVec2, ivec2, uvec2, vec2};
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};

use crate::child::is_child;
use crate::desktop::large;
use crate::native_user::NativeUser;
use crate::script::*;
use crate::server::{Helper, OUTER_DISPLAY, in_process, with_xvfb};
use crate::user::User;

/// Runs the calling test in a new process on this compositor. The game has no X display.
fn on_compositor(command: &str, test: impl FnOnce(&NativeUser) -> Result<()>) -> Result<()> {
    if is_child() {
        return test(&NativeUser::connect_to(Some(&std::env::var(OUTER_DISPLAY)?))?);
    }
    with_xvfb(|display| {
        let folder = std::env::temp_dir().join(format!("nested-{}{display}", std::process::id()));
        std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
        let command = command.replace("$DISPLAY", display);
        let mut words = command.split(' ');
        // A container may forbid the capability that KWin's file asks for, which a copy has not.
        let (name, missing) = (words.next().unwrap(), || format!("these tests need {command}"));
        std::fs::copy(format!("/usr/bin/{name}"), folder.join(name)).with_context(missing)?;
        let compositor = Command::new(folder.join(name))
            .args(words)
            .envs(["XDG_RUNTIME_DIR", "HOME"].map(|name| (name, &folder)))
            .envs([
                ("DISPLAY", display),
                ("KWIN_COMPOSE", "Q"),
                ("DBUS_SESSION_BUS_ADDRESS", "disabled:"),
            ])
            .env_remove("WAYLAND_DISPLAY")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
        let compositor = Helper(compositor?);
        let is_ready = |_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            folder.join("nested").exists()
        };
        ensure!((0..3000).any(is_ready), "{command} did not start");
        let variables = [
            ("XDG_RUNTIME_DIR", folder.to_str().unwrap()),
            ("WAYLAND_DISPLAY", "nested"),
            ("DISPLAY", ""),
            ("CNA_LLGL_DRIVER", "builtin"),
            (OUTER_DISPLAY, display),
        ];
        in_process(&variables, || unreachable!())?;
        drop(compositor);
        Ok(std::fs::remove_dir_all(folder)?)
    })
}

/// Where the screen has the picture's red quarter, and how large that is.
fn red_quarter(user: &NativeUser) -> Result<Option<(IVec2, IVec2)>> {
    let image = user.x.get_image(ImageFormat::Z_PIXMAP, user.root, 0, 0, 800, 600, !0)?.reply()?;
    let pixels = (0..).zip(image.data.chunks(4));
    let mut reds =
        pixels.filter(|(_, bgr)| bgr[..3] == [0, 0, 255]).map(|(at, _)| ivec2(at % 800, at / 800));
    Ok(reds.next().zip(reds.last()).map(|(first, last)| (first, last - first + 1)))
}

#[test]
fn a_fractional_scale_gets_a_pixel_for_each_of_the_screens() -> Result<()> {
    let kwin = "kwin_wayland --x11-display $DISPLAY --width 520 --height 390 --scale 1.5 \
        --no-lockscreen --no-global-shortcuts --socket nested";
    on_compositor(kwin, |user| {
        let corner = Cell::new(IVec2::ZERO);
        let sharp = |device: cna_llgl::DeviceOptions| {
            device.with_presentation_mode(cna_llgl::PresentationMode::NativeBackBuffer)
        };
        play(
            large().with_borderless(true).with_device(sharp),
            &[
                &|context| Ok(context.device().display_scale() == 1.5),
                &|context| Ok(context.device().back_buffer_size() == uvec2(384, 192)),
                &|context| Ok(context.window_size() == uvec2(256, 128)),
                // Had the compositor stretched it, it would be 48x24.
                &|_| {
                    let found = red_quarter(user)?.filter(|&(_, size)| size == ivec2(32, 16));
                    Ok(found.map(|(at, _)| corner.set(at)).is_some())
                },
                &|context| {
                    user.point(corner.get().x as i16 + 150, corner.get().y as i16 + 90)?;
                    let position = context.mouse().position();
                    Ok(position.is_some_and(|at| at.distance(vec2(150.0, 90.0)) < 1.5))
                },
            ],
        )
    })
}

#[test]
fn a_window_draws_its_own_title_bar_whose_button_closes_it() -> Result<()> {
    let weston = "weston --no-config --use-pixman --backend=x11-backend.so --width=800 --height=600 --socket=nested";
    on_compositor(weston, |user| {
        let (corner, a_while) = (Cell::new(IVec2::ZERO), pause(25));
        let closes = |context: &mut cna_llgl::game::Context| {
            if a_while(context)? {
                let (x, y) = (corner.get().x as i16 + 256 - 17, corner.get().y as i16 - 17);
                // Weston follows the pointer by its steps, and may start elsewhere. A corner aligns the two.
                user.point(799, 599).and(user.point(0, 0))?;
                user.point(x + 1, y).and(user.point(x, y)).and(user.click(1))?;
            }
            Ok(false)
        };
        play(
            large(),
            &[
                // Linear filtering takes two pixels from its inner edges.
                &|_| {
                    let found = red_quarter(user)?.filter(|&(_, size)| size == ivec2(126, 62));
                    Ok(found.map(|(at, _)| corner.set(at)).is_some())
                },
                &closes,
            ],
        )
    })
}
