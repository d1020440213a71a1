//! A private X server for each test, and a second client that plays the user.
//!
//! winit makes one event loop a process, and real key events go to whichever window has the focus,
//! so each test runs again in a process of its own, on a server of its own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use cna_llgl::anyhow::{Context, Result, ensure};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{self, AtomEnum, ConnectionExt as _, ImageFormat, InputFocus};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use crate::child::{is_child, passed_in_child};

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
    let variables = [&[("WINIT_X11_SCALE_FACTOR", "1")], variables].concat();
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
pub fn on_server(variables: &[(&str, &str)], test: impl FnOnce(&User) -> Result<()>) -> Result<()> {
    if is_child() {
        return test(&User::connect()?);
    }
    with_xvfb(|display| {
        in_process(&[variables, &[("DISPLAY", display)]].concat(), || unreachable!())
    })
}

/// Gives `work` the name of a new Xvfb of 800x600.
pub fn with_xvfb(work: impl FnOnce(&str) -> Result<()>) -> Result<()> {
    let child = Command::new("Xvfb")
        .args(["-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp", "-terminate"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn();
    let mut server = Server(child.context("these tests need Xvfb")?);
    let mut number = String::new();
    BufReader::new(server.0.stdout.take().context("no pipe")?).read_line(&mut number)?;
    let display = format!(":{}", number.trim());
    let _keeps_it_alive = RustConnection::connect(Some(&display))?;
    work(&display)
}

/// Like [`on_server`], under openbox with its default settings.
pub fn on_desktop(test: impl FnOnce(&User) -> Result<()>) -> Result<()> {
    on_server(&[("XDG_CONFIG_HOME", env!("CARGO_TARGET_TMPDIR"))], |user| {
        // It runs this once it is ready. It loses a window that is shown before then.
        let openbox = Command::new("openbox")
            .args(["--sm-disable", "--startup", "echo ready"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut openbox = Helper(openbox.context("these tests need openbox")?);
        let mut lines = BufReader::new(openbox.0.stdout.take().context("no pipe")?).lines();
        lines
            .find(|line| line.as_ref().is_ok_and(|line| line == "ready"))
            .context("no openbox")??;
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

pub struct User {
    pub x: RustConnection,
    root: xproto::Window,
    /// The server that takes the input, if that is another one, and its root.
    outer: Option<(RustConnection, xproto::Window)>,
}

impl User {
    pub fn connect() -> Result<Self> {
        let (x, screen) = RustConnection::connect(None)?;
        let outer =
            std::env::var(OUTER_DISPLAY).ok().map(|name| RustConnection::connect(Some(&name)));
        let outer = outer.transpose()?.map(|(x, screen)| {
            let root = x.setup().roots[screen].root;
            (x, root)
        });
        Ok(Self { root: x.setup().roots[screen].root, x, outer })
    }

    /// The games' windows that are shown, whether or not a window manager has framed them.
    pub fn windows(&self) -> Result<Vec<xproto::Window>> {
        let children = |window| {
            let tree = self.x.query_tree(window).ok().and_then(|tree| tree.reply().ok());
            tree.map_or_else(Vec::new, |tree| tree.children)
        };
        let near_root = children(self.root).into_iter().flat_map(|top| [vec![top], children(top)]);
        let is_ours = |&window: &xproto::Window| {
            self.property(window, "_NET_WM_PID")
                .is_ok_and(|pid| pid == Some(vec![std::process::id()]))
        };
        let mut shown = Vec::new();
        for window in near_root.flatten().filter(is_ours) {
            let attributes = self.x.get_window_attributes(window)?.reply();
            if attributes.is_ok_and(|found| found.map_state == xproto::MapState::VIEWABLE) {
                shown.push(window);
            }
        }
        Ok(shown)
    }

    pub fn window(&self) -> Result<xproto::Window> {
        self.windows()?.pop().context("no window is shown")
    }

    pub fn property(&self, window: xproto::Window, name: &str) -> Result<Option<Vec<u32>>> {
        let name = self.atom(name)?;
        let reply = self.x.get_property(false, window, name, AtomEnum::ANY, 0, 99)?.reply()?;
        Ok(reply.value32().map(Iterator::collect))
    }

    pub fn size(&self) -> Result<[u16; 2]> {
        let geometry = self.x.get_geometry(self.window()?)?.reply()?;
        Ok([geometry.width, geometry.height])
    }

    /// The point of the window that the pointer is over.
    pub fn pointer(&self) -> Result<[i16; 2]> {
        let pointer = self.x.query_pointer(self.window()?)?.reply()?;
        Ok([pointer.win_x, pointer.win_y])
    }

    /// A point of the window as a point of the screen.
    fn on_screen(&self, x: i16, y: i16) -> Result<(i16, i16)> {
        let Some(window) = self.windows()?.pop() else { return Ok((x, y)) };
        let place = self.x.translate_coordinates(window, self.root, x, y)?.reply()?;
        Ok((place.dst_x, place.dst_y))
    }

    pub fn title(&self) -> Result<String> {
        let name = self.atom("_NET_WM_NAME")?;
        let reply =
            self.x.get_property(false, self.window()?, name, AtomEnum::ANY, 0, 99)?.reply()?;
        Ok(String::from_utf8(reply.value)?)
    }

    /// The colour that the screen shows at a point of the window.
    pub fn pixel(&self, x: i16, y: i16) -> Result<[u8; 3]> {
        let ((x, y), (server, root)) = (self.on_screen(x, y)?, self.screen());
        let image = server.get_image(ImageFormat::Z_PIXMAP, root, x, y, 1, 1, !0)?.reply()?;
        Ok([image.data[2], image.data[1], image.data[0]])
    }

    pub fn resize(&self, width: u32, height: u32) -> Result<()> {
        let size = xproto::ConfigureWindowAux::new().width(width).height(height);
        Ok(self.x.configure_window(self.window()?, &size)?.check()?)
    }

    pub fn focus(&self, window: xproto::Window) -> Result<()> {
        Ok(self.x.set_input_focus(InputFocus::NONE, window, x11rb::CURRENT_TIME)?.check()?)
    }

    /// Presses or releases the key that has this symbol. That of a Latin letter is the letter.
    pub fn key(&self, symbol: impl Into<u32>, down: bool) -> Result<()> {
        let symbol = symbol.into();
        let (first, last) = (self.x.setup().min_keycode, self.x.setup().max_keycode);
        let map = self.x.get_keyboard_mapping(first, last - first + 1)?.reply()?;
        let mut keys = map.keysyms.chunks(map.keysyms_per_keycode.into());
        let index = keys.position(|symbols| symbols[0] == symbol).context("no such key")?;
        let kind = if down { xproto::KEY_PRESS_EVENT } else { xproto::KEY_RELEASE_EVENT };
        self.fake(kind, first + index as u8, 0, 0)
    }

    /// Presses the keys in order, and releases them the other way round.
    pub fn chord(&self, symbols: &[u32]) -> Result<()> {
        symbols.iter().try_for_each(|&symbol| self.key(symbol, true))?;
        symbols.iter().rev().try_for_each(|&symbol| self.key(symbol, false))
    }

    pub fn button(&self, button: u8, down: bool) -> Result<()> {
        let kind = if down { xproto::BUTTON_PRESS_EVENT } else { xproto::BUTTON_RELEASE_EVENT };
        self.fake(kind, button, 0, 0)
    }

    pub fn click(&self, button: u8) -> Result<()> {
        self.button(button, true).and_then(|()| self.button(button, false))
    }

    /// Moves the pointer to a point of the window.
    pub fn point(&self, x: i16, y: i16) -> Result<()> {
        let (x, y) = self.on_screen(x, y)?;
        self.fake(xproto::MOTION_NOTIFY_EVENT, 0, x, y)
    }

    /// Asks the window manager to minimise the window, and waits until it has.
    pub fn minimise(&self) -> Result<xproto::Window> {
        const ICONIC: u32 = 3;
        let window = self.window()?;
        self.tell_manager(window, "WM_CHANGE_STATE", ICONIC)?;
        let gone = |_| {
            std::thread::sleep(std::time::Duration::from_millis(5));
            self.windows().is_ok_and(|shown| !shown.contains(&window))
        };
        ensure!((0..2000).any(gone), "the window was not minimised");
        Ok(window)
    }

    /// Asks the window manager to show the window and give it the focus.
    pub fn activate(&self, window: xproto::Window) -> Result<()> {
        const FROM_A_PAGER: u32 = 2;
        self.tell_manager(window, "_NET_ACTIVE_WINDOW", FROM_A_PAGER)
    }

    fn tell_manager(&self, window: xproto::Window, kind: &str, first: u32) -> Result<()> {
        let event =
            xproto::ClientMessageEvent::new(32, window, self.atom(kind)?, [first, 0, 0, 0, 0]);
        let mask =
            xproto::EventMask::SUBSTRUCTURE_REDIRECT | xproto::EventMask::SUBSTRUCTURE_NOTIFY;
        Ok(self.x.send_event(false, self.root, mask, event)?.check()?)
    }

    /// Sends what a window manager sends for a click on the close button.
    pub fn close(&self) -> Result<()> {
        let (window, data) = (self.window()?, [self.atom("WM_DELETE_WINDOW")?, 0, 0, 0, 0]);
        let event = xproto::ClientMessageEvent::new(32, window, self.atom("WM_PROTOCOLS")?, data);
        Ok(self.x.send_event(false, window, xproto::EventMask::NO_EVENT, event)?.check()?)
    }

    /// The server that the user sits at, and its root.
    fn screen(&self) -> (&RustConnection, xproto::Window) {
        self.outer.as_ref().map_or((&self.x, self.root), |(x, root)| (x, *root))
    }

    fn fake(&self, kind: u8, detail: u8, x: i16, y: i16) -> Result<()> {
        let (server, root) = self.screen();
        server.xtest_fake_input(kind, detail, x11rb::CURRENT_TIME, root, x, y, 0)?.check()?;
        Ok(server.sync()?)
    }

    fn atom(&self, name: &str) -> Result<xproto::Atom> {
        Ok(self.x.intern_atom(false, name.as_bytes())?.reply()?.atom)
    }
}
