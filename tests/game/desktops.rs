//! Runs one test on each window system.

use cna_llgl::anyhow::Result;

use crate::server::{on_desktop, on_server};
use crate::user::User;
#[cfg(all(target_os = "linux", feature = "wayland"))]
use crate::{child::is_child, server::in_process, sway, sway_user::SwayUser};

/// Under openbox, and under sway.
pub fn on_every_desktop(test: impl Fn(&dyn User) -> Result<()>) -> Result<()> {
    on_both(&test, || on_desktop(|user| test(user)))
}

/// On X with no window manager, and under sway.
pub fn on_every_server(test: impl Fn(&dyn User) -> Result<()>) -> Result<()> {
    on_both(&test, || on_server(&[], |user| test(user)))
}

#[cfg(all(target_os = "linux", feature = "wayland"))]
fn on_both(test: &dyn Fn(&dyn User) -> Result<()>, on_x11: impl Fn() -> Result<()>) -> Result<()> {
    if !sway::is_on_sway() {
        on_x11()?;
    }
    if sway::is_on_sway() || !is_child() { on_sway(|user| test(user)) } else { Ok(()) }
}

#[cfg(not(all(target_os = "linux", feature = "wayland")))]
fn on_both(_: &dyn Fn(&dyn User) -> Result<()>, on_x11: impl Fn() -> Result<()>) -> Result<()> {
    on_x11()
}

/// Runs the calling test in a new process, under a new sway, with no X server.
#[cfg(all(target_os = "linux", feature = "wayland"))]
pub fn on_sway(test: impl FnOnce(&SwayUser) -> Result<()>) -> Result<()> {
    if is_child() {
        return test(&SwayUser::connect()?).map_err(|error| error.context("under sway"));
    }
    in_process(&sway::Sway::start()?.variables(), || unreachable!())
}
