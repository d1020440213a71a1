//! The window's size, place, border and icon, and the monitors.

use std::process::Command;

use cna_llgl::anyhow::Result;
use cna_llgl::game::{Context, Event};
use cna_llgl::glam::{IVec2, UVec2, ivec2, uvec2};
use cna_llgl::{Color, ErrorKind};

use crate::child::is_child;
use crate::desktop::{active, has_size, large};
use crate::native_user::NativeUser;
use crate::script::*;
use crate::server::*;
use crate::user::User;

/// Where the server has the corner of the window's frame.
fn frame_corner(user: &NativeUser) -> Result<IVec2> {
    let (x, y) = user.on_screen(0, 0)?;
    let [left, _, top, _] = extents(user)?;
    Ok(ivec2(i32::from(x) - left as i32, i32::from(y) - top as i32))
}

fn extents(user: &NativeUser) -> Result<[u32; 4]> {
    let extents = user.property(user.window()?, "_NET_FRAME_EXTENTS")?;
    Ok(extents.unwrap_or_default().try_into().unwrap_or_default())
}

fn is_at(user: &NativeUser, context: &Context, place: IVec2) -> Result<bool> {
    Ok(frame_corner(user)? == place && context.window_position()? == place)
}

#[test]
fn the_position_does_not_drift_by_the_title_bar() -> Result<()> {
    on_desktop(|user| {
        let place = ivec2(200, 150);
        let settled = |context: &mut Context| {
            Ok(is_at(user, context, place)? && has_size(user, context, [400, 300])?)
        };
        let stays = during(20, |context| {
            let read = context.window_position().unwrap();
            assert!(settled(context).unwrap(), "it is at {read}");
            context.set_window_position(read).unwrap();
        });
        play(
            options_of_size(400, 300).with_position(ivec2(30, 40)),
            &[
                &active,
                &|context| Ok(is_at(user, context, ivec2(30, 40))? && extents(user)?[2] > 0),
                &|context| done(Ok(context.set_window_position(place)?)),
                &settled,
                &stays,
                &|context| done(Ok(context.set_fullscreen(true)?)),
                &|context| has_size(user, context, [800, 600]),
                &|context| done(Ok(context.set_fullscreen(false)?)),
                &settled,
                &stays,
                &|context| {
                    refused(
                        context.set_window_position(ivec2(0, 40_000)),
                        ErrorKind::OutOfRange,
                        "32767",
                    );
                    Ok(true)
                },
            ],
        )
    })
}

#[test]
fn a_game_can_open_in_full_screen_and_choose_where_it_comes_back_to() -> Result<()> {
    on_desktop(|user| {
        play(
            large().with_fullscreen(true),
            &[
                &active,
                &|context| Ok(context.is_fullscreen() && has_size(user, context, [800, 600])?),
                &|context| done(Ok(context.set_fullscreen(false)?)),
                &|context| has_size(user, context, [256, 128]),
                &|context| done(Ok(context.set_fullscreen(true)?)),
                &|context| has_size(user, context, [800, 600]),
                &|context| done(Ok(context.set_window_position(ivec2(60, 70))?)),
                &|context| done(Ok(context.set_window_size(uvec2(320, 200))?)),
                &during(20, |context| assert!(has_size(user, context, [800, 600]).unwrap())),
                &|context| done(Ok(context.set_fullscreen(false)?)),
                &|context| {
                    Ok(has_size(user, context, [320, 200])? && is_at(user, context, ivec2(60, 70))?)
                },
            ],
        )
    })
}

#[test]
fn sizes_are_in_points_and_keep_to_their_limits() -> Result<()> {
    on_server(&[("WINIT_X11_SCALE_FACTOR", "2")], |user| {
        let _openbox = start_openbox()?;
        let resize = |width, height| move |_: &mut Context| done(user.resize(width, height));
        play(
            options_of_size(128, 64),
            &[
                &active,
                &|context| {
                    refused(context.set_window_size(uvec2(0, 5)), ErrorKind::OutOfRange, "0x5");
                    refused(
                        context.set_min_window_size(Some(uvec2(5, 20_000))),
                        ErrorKind::OutOfRange,
                        "16384",
                    );
                    context.set_window_size(uvec2(150, 100))?;
                    Ok(true)
                },
                &|context| Ok(context.events().contains(&Event::Resized(uvec2(300, 200)))),
                &|context| {
                    Ok(context.window_size() == uvec2(150, 100)
                        && has_size(user, context, [300, 200])?)
                },
                &|context| done(Ok(context.set_min_window_size(Some(uvec2(160, 80)))?)),
                &|context| has_size(user, context, [320, 200]),
                &resize(100, 100),
                &|context| has_size(user, context, [320, 160]),
                &|context| done(Ok(context.set_resizable(false)?)),
                &pause(20),
                &resize(500, 400),
                &during(40, |context| {
                    assert!(!context.is_resizable() && has_size(user, context, [320, 160]).unwrap())
                }),
                &|context| done(Ok(context.set_window_size(uvec2(170, 90))?)),
                &|context| has_size(user, context, [340, 180]),
                &|context| {
                    done(Ok(context.set_resizable(true).and(context.set_min_window_size(None))?))
                },
                &|context| user.resize(200, 120).and_then(|()| has_size(user, context, [200, 120])),
            ],
        )
    })
}

#[test]
fn the_border_comes_and_goes_and_the_icon_reaches_the_desktop() -> Result<()> {
    on_desktop(|user| {
        play(
            large().with_borderless(true),
            &[
                &active,
                &|context| Ok(context.is_borderless() && extents(user)? == [0; 4]),
                &|context| done(Ok(context.set_borderless(false)?)),
                &|context| Ok(!context.is_borderless() && extents(user)?[2] > 0),
                &|context| done(Ok(context.set_borderless(true)?)),
                &|context| Ok(extents(user)? == [0; 4] && has_size(user, context, [256, 128])?),
                &|context| {
                    refused(
                        context.set_icon(2, 2, &[Color::RED]),
                        ErrorKind::InvalidArgument,
                        "4 pixels, not 1",
                    );
                    refused(context.set_icon(0, 2, &[]), ErrorKind::OutOfRange, "1024");
                    context.set_icon(1024, 1024, &vec![Color::RED; 1 << 20])?;
                    done(Ok(context.set_icon(
                        2,
                        1,
                        &[Color::rgb(1, 2, 3), Color::rgba(64, 0, 128, 128)],
                    )?))
                },
                &|_| {
                    Ok(user.property(user.window()?, "_NET_WM_ICON")?
                        == Some(vec![2, 1, 0xFF01_0203, 0x8080_00FF]))
                },
            ],
        )
    })
}

const TWO_MONITORS: &str = r#"
Section "ServerFlags"
    Option "AutoAddDevices" "false"
    Option "AutoAddGPU" "false"
EndSection
Section "Device"
    Identifier "none"
    Driver "dummy"
    VideoRam 32768
EndSection
Section "Screen"
    Identifier "both"
    Device "none"
    DefaultDepth 24
    SubSection "Display"
        Virtual 1440 600
    EndSubSection
EndSection
"#;

/// Xvfb has one monitor, so this runs on Xorg with its dummy driver.
#[test]
fn full_screen_goes_to_the_chosen_monitor_and_back() -> Result<()> {
    if !is_child() {
        let folder = env!("CARGO_TARGET_TMPDIR");
        std::fs::write(format!("{folder}/monitors.conf"), TWO_MONITORS)?;
        let mut xorg = Command::new("/usr/lib/xorg/Xorg");
        xorg.current_dir(folder).args([
            "-config",
            "monitors.conf",
            "-logfile",
            "monitors.log",
            "-novtswitch",
            "-sharevts",
        ]);
        return with_server(&mut xorg, |display| {
            in_process(&[("DISPLAY", display)], || unreachable!())
        });
    }
    // The clock, in MHz, over the two totals is the rate: 60 and 75 Hz.
    run_tool("xrandr --newmode wide 42 800 840 900 1000 600 610 620 700")?;
    run_tool("xrandr --newmode fast 30 640 660 700 800 480 485 490 500")?;
    run_tool("xrandr --addmode DUMMY0 wide --addmode DUMMY1 fast")?;
    run_tool(
        "xrandr --output DUMMY0 --mode wide --primary --output DUMMY1 --mode fast --pos 800x0",
    )?;
    let (user, _openbox) = (&NativeUser::connect()?, start_openbox()?);
    let fill = |index: usize| {
        move |context: &mut Context| {
            done(Ok(context.set_fullscreen_on(&context.monitors()?[index])?))
        }
    };
    let fills = |context: &mut Context, x: i16, size: [u16; 2], name: &str| {
        let is_on = context.current_monitor()?.is_some_and(|monitor| monitor.name == name);
        Ok(is_on && user.on_screen(0, 0)? == (x, 0) && has_size(user, context, size)?)
    };
    play(
        large().with_position(ivec2(100, 120)),
        &[
            &active,
            &|context| {
                let mut monitors = context.monitors()?;
                let facts = monitors
                    .iter()
                    .map(|m| (&*m.name, m.position.x, m.size, m.refresh_rate, m.is_primary));
                let expected = [
                    ("DUMMY0", 0, uvec2(800, 600), Some(60.0), true),
                    ("DUMMY1", 800, UVec2::new(640, 480), Some(75.0), false),
                ];
                assert_eq!(facts.collect::<Vec<_>>(), expected);
                monitors[0].name = "HDMI-9".to_owned();
                refused(
                    context.set_fullscreen_on(&monitors[0]),
                    ErrorKind::InvalidArgument,
                    "HDMI-9",
                );
                is_at(user, context, ivec2(100, 120))
            },
            &fill(1),
            &|context| fills(context, 800, [640, 480], "DUMMY1"),
            &fill(0),
            &|context| fills(context, 0, [800, 600], "DUMMY0"),
            &fill(1),
            &|context| fills(context, 800, [640, 480], "DUMMY1"),
            &|context| done(Ok(context.set_fullscreen(false)?)),
            &|context| {
                Ok(is_at(user, context, ivec2(100, 120))? && has_size(user, context, [256, 128])?)
            },
        ],
    )
}
