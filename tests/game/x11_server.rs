//! A private X server for each test.
//!
//! winit makes one event loop a process, and real key events go to whichever window has the focus,
//! so each test runs again in a process of its own, on a server of its own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use cna_llgl::anyhow::{Context, Result, ensure};
use x11rb::protocol::xproto::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;

use crate::child::{is_child, passed_in_child};
use crate::native_user::NativeUser;

/// Names the X display that a nested desktop is shown on, and takes its input from.
pub const OUTER_DISPLAY: &str = "CNA_LLGL_TEST_OUTER_DISPLAY";

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        // With `-terminate` it leaves by itself, and tidily, when its last client has gone.
        let _ = self.0.wait();
    }
}

/// Runs the calling test in a new process, with these environment variables.
pub fn in_process(variables: &[(&str, &str)], test: impl FnOnce() -> Result<()>) -> Result<()> {
    let variables =
        [&[("WINIT_X11_SCALE_FACTOR", "1"), ("WAYLAND_DISPLAY", "")], variables].concat();
    if passed_in_child(&variables) { Ok(()) } else { test() }
}

/// A program that is ended when this is dropped.
pub struct Helper(pub Child);

impl Drop for Helper {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Like [`in_process`], on a new Xvfb with no window manager.
pub fn on_server(
    variables: &[(&str, &str)],
    test: impl FnOnce(&NativeUser) -> Result<()>,
) -> Result<()> {
    if is_child() {
        return test(&NativeUser::connect()?);
    }
    with_xvfb(|display| {
        in_process(&[variables, &[("DISPLAY", display)]].concat(), || unreachable!())
    })
}

/// Gives `work` the name of a new Xvfb of 800x600.
pub fn with_xvfb(work: impl FnOnce(&str) -> Result<()>) -> Result<()> {
    with_server(Command::new("Xvfb").args(["-screen", "0", "800x600x24"]), work)
}

/// Gives `work` the name of the display that `server` starts.
pub fn with_server(server: &mut Command, work: impl FnOnce(&str) -> Result<()>) -> Result<()> {
    let child = server
        .args(["-displayfd", "1", "-nolisten", "tcp", "-terminate"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn();
    let mut server =
        Server(child.with_context(|| format!("these tests need {:?}", server.get_program()))?);
    let mut number = String::new();
    BufReader::new(server.0.stdout.take().context("no pipe")?).read_line(&mut number)?;
    let display = format!(":{}", number.trim());
    let _keeps_it_alive = RustConnection::connect(Some(&display))?;
    work(&display)
}

/// Like [`on_server`], under openbox with its default settings.
pub fn on_desktop(test: impl FnOnce(&NativeUser) -> Result<()>) -> Result<()> {
    on_server(&[], |user| start_openbox().and_then(|_openbox| test(user)))
}

pub fn start_openbox() -> Result<Helper> {
    // It runs this once it is ready. It loses a window that is shown before then.
    let openbox = Command::new("openbox")
        .env("XDG_CONFIG_HOME", env!("CARGO_TARGET_TMPDIR"))
        .args(["--sm-disable", "--startup", "echo ready"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn();
    let mut openbox = Helper(openbox.context("these tests need openbox")?);
    let mut lines = BufReader::new(openbox.0.stdout.take().context("no pipe")?).lines();
    lines.find(|line| line.as_ref().is_ok_and(|line| line == "ready")).context("no openbox")??;
    Ok(openbox)
}

/// Like [`on_desktop`], with uim's Korean input method. Shift+Space switches that on, and the keys
/// G, K and S then make the syllable 한.
pub fn with_input_method(test: impl FnOnce(&NativeUser) -> Result<()>) -> Result<()> {
    // It serves no C locale, and the machine may have no other.
    let folder = env!("CARGO_TARGET_TMPDIR");
    if !is_child() {
        let locale = format!("{folder}/en_US.UTF-8");
        let made = Command::new("localedef").args(["-i", "en_US", "-f", "UTF-8", &locale]).status();
        assert!(made?.success(), "these tests need the package locales");
    }
    let variables = [
        ("XMODIFIERS", "@im=uim"),
        ("LC_ALL", "en_US.UTF-8"),
        ("LOCPATH", folder),
        ("HOME", folder),
    ];
    on_server(&variables, |user| {
        let _openbox = start_openbox()?;
        let mut uim = Command::new("uim-xim");
        uim.arg("--engine=byeoru").stdout(Stdio::null()).stderr(Stdio::null());
        let _uim = Helper(uim.spawn().context("these tests need uim-xim and uim-byeoru")?);
        let server = user.atom("@server=uim")?;
        let is_ready = |_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            user.x.get_selection_owner(server).unwrap().reply().unwrap().owner != 0
        };
        assert!((0..1000).any(is_ready), "uim-xim did not start");

        test(user)
    })
}

/// Runs one of X's own tools to its end.
pub fn run_tool(command: &str) -> Result<()> {
    let mut words = command.split(' ');
    let status = Command::new(words.next().context("no tool")?).args(words).status();
    ensure!(status.with_context(|| command.to_owned())?.success(), "{command} failed");
    Ok(())
}
