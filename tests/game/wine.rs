//! The desktop that `ci/windows` provides: Wine, under openbox on an X server of 800x600.
//!
//! Wine has one desktop, so the tests take turns. Each runs again in a process of its own, since winit
//! makes one event loop a process.

use std::sync::{Mutex, PoisonError};

use cna_llgl::anyhow::Result;

use crate::child::{is_child, passed_in_child};
use crate::native_user::NativeUser;

pub fn on_desktop(test: impl FnOnce(&NativeUser) -> Result<()>) -> Result<()> {
    on_server(&[], test)
}

/// Of the variables only the scale counts, which becomes the desktop's.
pub fn on_server(
    variables: &[(&str, &str)],
    test: impl FnOnce(&NativeUser) -> Result<()>,
) -> Result<()> {
    static TURN: Mutex<()> = Mutex::new(());
    if is_child() {
        return test(&NativeUser::default());
    }
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    NativeUser::reset()?;
    let scale = variables.iter().find(|(name, _)| *name == "WINIT_X11_SCALE_FACTOR");
    let _scale = scale.map(|(_, scale)| Scale::set(scale.parse().unwrap()));
    passed_in_child(&[]);
    Ok(())
}

/// The desktop's scale, which each new process reads. It goes back to 1 when this is dropped.
struct Scale;

impl Scale {
    fn set(scale: u32) -> Self {
        let (key, dpi) = (r"HKCU\Control Panel\Desktop", (96 * scale).to_string());
        let arguments = ["add", key, "/v", "LogPixels", "/t", "REG_DWORD", "/f", "/d", &dpi];
        assert!(
            std::process::Command::new("reg").args(arguments).output().unwrap().status.success()
        );
        Self
    }
}

impl Drop for Scale {
    fn drop(&mut self) {
        std::mem::forget(Self::set(1));
    }
}
