//! The message box and the log of an error that ends the game.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use cna_llgl::anyhow::{Context as _, Result, anyhow};
use cna_llgl::storage::Storage;

use crate::script::*;
use crate::server::on_server;

fn storage(test: &str) -> Result<Storage> {
    let storage =
        Storage::in_folder(Path::new(env!("CARGO_TARGET_TMPDIR")).join("reports").join(test))?;
    storage.remove("errors.log")?;
    Ok(storage)
}

/// Presses Enter in the box if it is shown, and gives its title.
#[cfg(target_os = "linux")]
fn close_box() -> Result<String> {
    use crate::native_user::NativeUser;
    use crate::user::User;

    let user = NativeUser::connect()?;
    let title = user.title()?;
    user.focus(user.window()?)?;
    user.chord(&[0xFF0D]).map(|()| title)
}

#[cfg(windows)]
fn close_box() -> Result<String> {
    use windows_sys::Win32::UI::WindowsAndMessaging::{FindWindowW, PostMessageW, WM_CLOSE};
    use windows_sys::w;

    // SAFETY: both names are static wide strings, and the message has no pointer.
    let is_closed = unsafe {
        let dialog = FindWindowW(w!("#32770"), w!("Test"));
        dialog != 0 && PostMessageW(dialog, WM_CLOSE, 0, 0) != 0
    };
    is_closed.then(|| "Test".to_owned()).context("no box is shown")
}

/// Runs `game`, which must wait for a box. Gives what it returned, and the log.
fn reported<T>(storage: &Storage, game: impl FnOnce() -> T) -> Result<(T, String)> {
    let (has_ended, before) = (AtomicBool::new(false), storage.read("errors.log")?);
    let (outcome, title) = std::thread::scope(|scope| {
        let player = scope.spawn(|| {
            let (mut title, start) = (None, Instant::now());
            while !has_ended.load(Ordering::Relaxed) {
                if start.elapsed() > Duration::from_secs(60) {
                    eprintln!("the box could not be closed");
                    std::process::exit(1);
                }
                if storage.read("errors.log").is_ok_and(|log| log != before) {
                    title = close_box().ok().or(title);
                }
                std::thread::sleep(Duration::from_millis(50));
            }
            title
        });
        let outcome = game();
        has_ended.store(true, Ordering::Relaxed);
        (outcome, player.join().unwrap())
    });
    assert_eq!(title.as_deref(), Some("Test"));
    Ok((outcome, String::from_utf8(storage.read("errors.log")?.context("no log")?)?))
}

#[track_caller]
fn assert_holds(log: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| log.contains(part)), "{parts:?} in {log}");
}

#[test]
fn an_error_and_then_a_panic_are_shown_and_logged() -> Result<()> {
    // With no programs to be found, the box is the library's own.
    on_server(if cfg!(windows) { &[] } else { &[("PATH", "")] }, |_| {
        let storage = &storage("both")?;
        let options = || options().with_error_report(storage);
        play(options(), &[])?;
        assert_eq!(storage.read("errors.log")?, None);

        let adapter = std::cell::Cell::new(String::new());
        let fail: Step<'_> = &|context| {
            adapter.set(format!("Adapter: {}\nOpenGL driver: 4.", context.device().adapter_name()));
            Err(anyhow!("<b>no\0 ключ</b> {}", "x".repeat(9000))).context("--level 2")
        };
        let (outcome, log) = reported(storage, || play(options(), &[fail]))?;
        assert_eq!(outcome.unwrap_err().to_string(), "--level 2");
        assert_holds(
            &log,
            &["== Test, 20", "\n--level 2: <b>no\0 ключ</b> xxx", &adapter.take(), "Cna profile"],
        );

        let game =
            || catch_unwind(AssertUnwindSafe(|| play(options(), &[&|_| panic!("index {}", 7)])));
        let (outcome, both) = reported(storage, game)?;
        assert!(outcome.is_err());
        assert_holds(
            both.strip_prefix(&log).unwrap(),
            &["\nindex 7\n", "Panicked at tests", "report.rs:"],
        );
        Ok(())
    })
}

#[cfg(target_os = "linux")]
#[test]
fn an_opengl_that_is_too_old_is_shown_and_logged_with_its_adapter() -> Result<()> {
    on_server(&[("MESA_GL_VERSION_OVERRIDE", "3.3"), ("PATH", "")], |_| {
        let storage = &storage("old")?;
        let (outcome, log) = reported(storage, || play(options().with_error_report(storage), &[]))?;
        assert_holds(
            &log,
            &[&outcome.unwrap_err().to_string(), "OpenGL 3.3", "OpenGL driver: 3.3"],
        );
        Ok(())
    })
}
