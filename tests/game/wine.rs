//! The desktop that `ci/windows` provides: Wine, under openbox on an X server of 800x600.
//!
//! Wine has one desktop, so the tests take turns. Each runs again in a process of its own, since winit
//! makes one event loop a process.
//!
//! Most of them have Wine move its windows itself, at once, as Windows does. Wine 8 takes a window manager's
//! late answer to one change for a new change, and so on a busy machine undoes the next.

use std::sync::{Mutex, PoisonError};

use cna_llgl::anyhow::Result;

use crate::child::{is_child, passed_in_child};
use crate::native_user::NativeUser;

pub fn on_desktop(test: impl FnOnce(&NativeUser) -> Result<()>) -> Result<()> {
    on_server(&[], test)
}

/// For minimising, menus and Alt+F4, which under Wine need the window manager.
pub fn on_managed_desktop(test: impl FnOnce(&NativeUser) -> Result<()>) -> Result<()> {
    in_turn(true, &[], test)
}

/// Of the variables only the scale counts, which becomes the desktop's.
pub fn on_server(
    variables: &[(&str, &str)],
    test: impl FnOnce(&NativeUser) -> Result<()>,
) -> Result<()> {
    in_turn(false, variables, test)
}

fn in_turn(
    is_managed: bool,
    variables: &[(&str, &str)],
    test: impl FnOnce(&NativeUser) -> Result<()>,
) -> Result<()> {
    static TURN: Mutex<()> = Mutex::new(());
    if is_child() {
        return test(&NativeUser::default());
    }
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    NativeUser::reset()?;
    let program = std::env::current_exe()?;
    let key = format!(
        r"HKCU\Software\Wine\AppDefaults\{}\X11 Driver",
        program.file_name().unwrap().display()
    );
    set_in_registry(&key, "Managed", "REG_SZ", if is_managed { "Y" } else { "N" });
    let scale = variables.iter().find(|(name, _)| *name == "WINIT_X11_SCALE_FACTOR");
    let _scale = scale.map(|(_, scale)| Scale::set(scale.parse().unwrap()));
    passed_in_child(&[]);
    Ok(())
}

fn set_in_registry(key: &str, name: &str, kind: &str, value: &str) {
    let arguments = ["add", key, "/v", name, "/t", kind, "/f", "/d", value];
    assert!(std::process::Command::new("reg").args(arguments).output().unwrap().status.success());
}

/// The desktop's scale, which each new process reads. It goes back to 1 when this is dropped.
struct Scale;

impl Scale {
    fn set(scale: u32) -> Self {
        set_in_registry(
            r"HKCU\Control Panel\Desktop",
            "LogPixels",
            "REG_DWORD",
            &(96 * scale).to_string(),
        );
        Self
    }
}

impl Drop for Scale {
    fn drop(&mut self) {
        std::mem::forget(Self::set(1));
    }
}
