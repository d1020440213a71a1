//! A second X client, which plays the user and the desktop.

use cna_llgl::anyhow::{Context, Result, ensure};
use x11rb::connection::Connection;
use x11rb::protocol::xfixes::ConnectionExt as _;
use x11rb::protocol::xproto::{self, AtomEnum, ConnectionExt as _, ImageFormat, InputFocus};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use crate::server::{OUTER_DISPLAY, run_tool};
use crate::user::User;

pub struct NativeUser {
    pub x: RustConnection,
    pub root: xproto::Window,
    /// The server that takes the input, if that is another one, and its root.
    outer: Option<(RustConnection, xproto::Window)>,
}

impl NativeUser {
    pub fn connect() -> Result<Self> {
        Self::connect_to(None)
    }

    pub fn connect_to(display: Option<&str>) -> Result<Self> {
        let (x, screen) = RustConnection::connect(display)?;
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

    /// The point of the window that the pointer is over.
    pub fn pointer(&self) -> Result<[i16; 2]> {
        let pointer = self.x.query_pointer(self.window()?)?.reply()?;
        Ok([pointer.win_x, pointer.win_y])
    }

    /// A point of the window as a point of the screen.
    pub fn on_screen(&self, x: i16, y: i16) -> Result<(i16, i16)> {
        let Some(window) = self.windows()?.pop() else { return Ok((x, y)) };
        let place = self.x.translate_coordinates(window, self.root, x, y)?.reply()?;
        Ok((place.dst_x, place.dst_y))
    }

    pub fn focus(&self, window: xproto::Window) -> Result<()> {
        Ok(self.x.set_input_focus(InputFocus::NONE, window, x11rb::CURRENT_TIME)?.check()?)
    }

    /// Leaves the game without the focus.
    pub fn take_focus(&self) -> Result<()> {
        self.focus(x11rb::NONE)
    }

    /// Tries to take the pointer. Returns whether no other program had it.
    pub fn grab(&self) -> Result<bool> {
        let (mode, mask) = (xproto::GrabMode::ASYNC, xproto::EventMask::NO_EVENT);
        let grab = self.x.grab_pointer(false, self.root, mask, mode, mode, 0u32, 0u32, 0u32)?;
        Ok(grab.reply()?.status == xproto::GrabStatus::SUCCESS)
    }

    pub fn ungrab(&self) -> Result<()> {
        Ok(self.x.ungrab_pointer(x11rb::CURRENT_TIME)?.check()?)
    }

    /// The hotspot and the pixels of the cursor that the screen shows.
    pub fn cursor(&self) -> Result<([u16; 2], Vec<u32>)> {
        self.x.xfixes_query_version(4, 0)?.reply()?;
        let cursor = self.x.xfixes_get_cursor_image()?.reply()?;
        Ok(([cursor.xhot, cursor.yhot], cursor.cursor_image))
    }

    /// Shows a small window of its own.
    pub fn open_window(&self) -> Result<xproto::Window> {
        let (window, class) = (self.x.generate_id()?, xproto::WindowClass::INPUT_OUTPUT);
        self.x.create_window(
            0,
            window,
            self.root,
            700,
            500,
            50,
            50,
            0,
            class,
            0,
            &Default::default(),
        )?;
        self.x.map_window(window)?.check()?;
        Ok(window)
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

    /// The server that the user sits at, and its root.
    fn screen(&self) -> (&RustConnection, xproto::Window) {
        self.outer.as_ref().map_or((&self.x, self.root), |(x, root)| (x, *root))
    }

    fn fake(&self, kind: u8, detail: u8, x: i16, y: i16) -> Result<()> {
        let (server, root) = self.screen();
        server.xtest_fake_input(kind, detail, x11rb::CURRENT_TIME, root, x, y, 0)?.check()?;
        Ok(server.sync()?)
    }

    pub fn atom(&self, name: &str) -> Result<xproto::Atom> {
        Ok(self.x.intern_atom(false, name.as_bytes())?.reply()?.atom)
    }
}

impl User for NativeUser {
    fn sees_window(&self) -> Result<bool> {
        Ok(!self.windows()?.is_empty())
    }

    fn size(&self) -> Result<[u16; 2]> {
        let geometry = self.x.get_geometry(self.window()?)?.reply()?;
        Ok([geometry.width, geometry.height])
    }

    fn title(&self) -> Result<String> {
        let name = self.atom("_NET_WM_NAME")?;
        let reply =
            self.x.get_property(false, self.window()?, name, AtomEnum::ANY, 0, 99)?.reply()?;
        Ok(String::from_utf8(reply.value)?)
    }

    fn pixel(&self, x: i16, y: i16) -> Result<[u8; 3]> {
        let ((x, y), (server, root)) = (self.on_screen(x, y)?, self.screen());
        let image = server.get_image(ImageFormat::Z_PIXMAP, root, x, y, 1, 1, !0)?.reply()?;
        Ok([image.data[2], image.data[1], image.data[0]])
    }

    fn resize(&self, width: u32, height: u32) -> Result<()> {
        let size = xproto::ConfigureWindowAux::new().width(width).height(height);
        Ok(self.x.configure_window(self.window()?, &size)?.check()?)
    }

    fn close(&self) -> Result<()> {
        let (window, data) = (self.window()?, [self.atom("WM_DELETE_WINDOW")?, 0, 0, 0, 0]);
        let event = xproto::ClientMessageEvent::new(32, window, self.atom("WM_PROTOCOLS")?, data);
        Ok(self.x.send_event(false, window, xproto::EventMask::NO_EVENT, event)?.check()?)
    }

    fn key(&self, symbol: u32, down: bool) -> Result<()> {
        let (first, last) = (self.x.setup().min_keycode, self.x.setup().max_keycode);
        let map = self.x.get_keyboard_mapping(first, last - first + 1)?.reply()?;
        let mut keys = map.keysyms.chunks(map.keysyms_per_keycode.into());
        let index = keys.position(|symbols| symbols[0] == symbol).context("no such key")?;
        let kind = if down { xproto::KEY_PRESS_EVENT } else { xproto::KEY_RELEASE_EVENT };
        self.fake(kind, first + index as u8, 0, 0)
    }

    fn button(&self, button: u8, down: bool) -> Result<()> {
        let kind = if down { xproto::BUTTON_PRESS_EVENT } else { xproto::BUTTON_RELEASE_EVENT };
        self.fake(kind, button, 0, 0)
    }

    fn point(&self, x: i16, y: i16) -> Result<()> {
        let (x, y) = self.on_screen(x, y)?;
        self.fake(xproto::MOTION_NOTIFY_EVENT, 0, x, y)
    }

    fn nudge(&self, x: i16, y: i16) -> Result<()> {
        const RELATIVE: u8 = 1;
        self.fake(xproto::MOTION_NOTIFY_EVENT, RELATIVE, x, y)
    }

    fn set_layout(&self, layout: &str) -> Result<()> {
        run_tool(&format!("setxkbmap {layout}"))
    }

    fn clipboard_tools(&self) -> [&'static str; 2] {
        ["xclip -selection clipboard -quiet", "xclip -selection clipboard -out"]
    }
}
