//! A display whose scale changes while the game runs, and one with no window manager.

use cna_llgl::anyhow::Result;
use cna_llgl::game::Context;
use cna_llgl::glam::{ivec2, uvec2};
use x11rb::properties::WmSizeHints;
use x11rb::protocol::xproto::{AtomEnum, PropMode};
use x11rb::wrapper::ConnectionExt as _;

use crate::desktop::{active, has_size, large};
use crate::native_user::NativeUser;
use crate::script::*;
use crate::server::{on_server, start_openbox};

/// With no XSETTINGS daemon, winit looks again only when it hears of this on its own window.
fn set_dpi(user: &NativeUser, dpi: u32) -> Result<bool> {
    let (name, text) = (AtomEnum::RESOURCE_MANAGER, format!("Xft.dpi:\t{dpi}\n"));
    for window in [vec![user.root], user.windows()?].concat() {
        user.x
            .change_property8(PropMode::REPLACE, window, name, AtomEnum::STRING, text.as_bytes())?
            .check()?;
    }
    Ok(true)
}

fn on_scalable_desktop(test: impl FnOnce(&NativeUser) -> Result<()>) -> Result<()> {
    on_server(&[("WINIT_X11_SCALE_FACTOR", "")], |user| {
        set_dpi(user, 96).and_then(|_| start_openbox()).and_then(|_openbox| test(user))
    })
}

/// A step that waits for this size in pixels, and this minimum size.
fn becomes(
    user: &NativeUser,
    size: [u16; 2],
    least: (i32, i32),
) -> impl Fn(&mut Context) -> Result<bool> {
    move |context| {
        let hints = WmSizeHints::get_normal_hints(&user.x, user.window()?)?.reply()?;
        Ok(has_size(user, context, size)? && hints.and_then(|hints| hints.min_size) == Some(least))
    }
}

#[test]
fn a_fixed_size_follows_the_scale_also_through_full_screen() -> Result<()> {
    on_scalable_desktop(|user| {
        play(
            large().with_resizable(false),
            &[
                &active,
                &|_| set_dpi(user, 192),
                &becomes(user, [512, 256], (512, 256)),
                &|_| set_dpi(user, 120),
                &becomes(user, [320, 160], (320, 160)),
                &|context| done(Ok(context.set_fullscreen(true)?)),
                &|context| has_size(user, context, [800, 600]),
                &|_| set_dpi(user, 96),
                &|context| Ok(context.device().display_scale() == 1.0),
                &during(20, |context| assert!(has_size(user, context, [800, 600]).unwrap())),
                &|context| done(Ok(context.set_fullscreen(false)?)),
                &becomes(user, [256, 128], (256, 128)),
            ],
        )
    })
}

#[test]
fn a_least_size_follows_the_scale() -> Result<()> {
    on_scalable_desktop(|user| {
        play(
            large(),
            &[
                &active,
                &|context| done(Ok(context.set_min_window_size(Some(uvec2(200, 100)))?)),
                &|_| set_dpi(user, 192),
                &becomes(user, [512, 256], (400, 200)),
                &|_| set_dpi(user, 96),
                &becomes(user, [256, 128], (200, 100)),
            ],
        )
    })
}

#[test]
fn full_screen_needs_no_window_manager() -> Result<()> {
    on_server(&[], |user| {
        let is_at = |size: [u16; 2], corner: (i16, i16)| {
            move |context: &mut Context| {
                Ok(has_size(user, context, size)? && user.on_screen(0, 0)? == corner)
            }
        };
        [true, false].into_iter().try_for_each(|resizable| {
            play(
                large()
                    .with_position(ivec2(30, 40))
                    .with_resizable(resizable)
                    .with_fullscreen(true),
                &[
                    &is_at([800, 600], (0, 0)),
                    &|context| done(Ok(context.set_fullscreen(false)?)),
                    &is_at([256, 128], (30, 40)),
                ],
            )
        })
    })
}
