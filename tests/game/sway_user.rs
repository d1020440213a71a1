//! A second client of sway, which plays the user with a virtual mouse, keyboard and input method.

use std::cell::{Cell, RefCell};
use std::os::fd::AsFd;

use cna_llgl::anyhow::{Context, Result};
use wayland_client::globals::{GlobalList, GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_pointer::{Axis, AxisSource, ButtonState};
use wayland_client::protocol::wl_registry::{self, WlRegistry};
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_client::{Connection, Dispatch, EventQueue, QueueHandle, delegate_noop};
use wayland_protocols_misc::zwp_input_method_v2::client::zwp_input_method_manager_v2::ZwpInputMethodManagerV2;
use wayland_protocols_misc::zwp_input_method_v2::client::zwp_input_method_v2::{
    self, ZwpInputMethodV2,
};
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1;
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1;
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1;

use crate::sway;
use crate::user::User;

/// What the input method has been told.
#[derive(Default)]
struct Events {
    is_wanted: bool,
    serial: u32,
}

delegate_noop!(Events: ignore WlSeat);
delegate_noop!(Events: ZwlrVirtualPointerManagerV1);
delegate_noop!(Events: ZwlrVirtualPointerV1);
delegate_noop!(Events: ZwpVirtualKeyboardManagerV1);
delegate_noop!(Events: ZwpVirtualKeyboardV1);
delegate_noop!(Events: ZwpInputMethodManagerV2);

impl Dispatch<WlRegistry, GlobalListContents> for Events {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

impl Dispatch<ZwpInputMethodV2, ()> for Events {
    fn event(
        this: &mut Self,
        _: &ZwpInputMethodV2,
        event: zwp_input_method_v2::Event,
        _: &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        match event {
            zwp_input_method_v2::Event::Activate => this.is_wanted = true,
            zwp_input_method_v2::Event::Deactivate => this.is_wanted = false,
            zwp_input_method_v2::Event::Done => this.serial += 1,
            _ => {}
        }
    }
}

/// evdev's code for the first key of each row of a US keyboard.
const ROWS: [(u32, &str); 4] = [(16, "qwertyuiop"), (30, "asdfghjkl"), (44, "zxcvbnm"), (57, " ")];
/// Each other key's symbol, its code, and its bit among the modifiers.
const OTHER_KEYS: [(u32, u32, u32); 11] = [
    (0xFFE1, 42, 1),
    (0xFFE3, 29, 4),
    (0xFFE9, 56, 8),
    (0xFFEB, 125, 64),
    (0xFE03, 100, 128),
    (0xFF08, 14, 0),
    (0xFF1B, 1, 0),
    (0xFF50, 102, 0),
    (0xFF51, 105, 0),
    (0xFF52, 103, 0),
    (0xFFFF, 111, 0),
];

pub struct SwayUser {
    queue: RefCell<(EventQueue<Events>, Events)>,
    globals: GlobalList,
    seat: WlSeat,
    mouse: ZwlrVirtualPointerV1,
    keyboard: ZwpVirtualKeyboardV1,
    modifiers: Cell<u32>,
}

impl SwayUser {
    pub fn connect() -> Result<Self> {
        let (globals, queue) = registry_queue_init::<Events>(&Connection::connect_to_env()?)?;
        let events = &queue.handle();
        let seat: WlSeat = globals.bind(events, 1..=1, ())?;
        let mice: ZwlrVirtualPointerManagerV1 = globals.bind(events, 1..=1, ())?;
        let keyboards: ZwpVirtualKeyboardManagerV1 = globals.bind(events, 1..=1, ())?;
        let this = Self {
            mouse: mice.create_virtual_pointer(Some(&seat), events, ()),
            keyboard: keyboards.create_virtual_keyboard(&seat, events, ()),
            queue: RefCell::new((queue, Events::default())),
            globals,
            seat,
            modifiers: Cell::new(0),
        };
        this.set_layout("us")?;
        // The cursor is part of a screenshot, so it starts in a corner.
        this.mouse.motion_absolute(0, 799, 599, 800, 600);
        this.end_frame().map(|()| this)
    }

    fn wait_for_sway(&self) -> Result<()> {
        let (queue, events) = &mut *self.queue.borrow_mut();
        Ok(queue.roundtrip(events).map(drop)?)
    }

    fn end_frame(&self) -> Result<()> {
        self.mouse.frame();
        self.wait_for_sway()
    }

    pub fn start_input_method(&self) -> Result<ZwpInputMethodV2> {
        let events = &self.queue.borrow().0.handle();
        let manager: ZwpInputMethodManagerV2 = self.globals.bind(events, 1..=1, ())?;
        let method = manager.get_input_method(&self.seat, events, ());
        self.wait_for_sway().map(|()| method)
    }

    /// Whether the window that has the focus has asked for the input method.
    pub fn is_input_method_wanted(&self) -> Result<bool> {
        self.wait_for_sway().map(|()| self.queue.borrow().1.is_wanted)
    }

    /// Has the input method finish one text, and show another as being composed.
    pub fn compose(&self, method: &ZwpInputMethodV2, finished: &str, composed: &str) -> Result<()> {
        self.wait_for_sway()?;
        if !finished.is_empty() {
            method.commit_string(finished.to_owned());
        }
        method.set_preedit_string(composed.to_owned(), 0, composed.len() as i32);
        method.commit(self.queue.borrow().1.serial);
        self.wait_for_sway()
    }
}

impl User for SwayUser {
    fn sees_window(&self) -> Result<bool> {
        Ok(sway::window()?.is_some_and(|window| window["visible"] == true))
    }

    fn size(&self) -> Result<[u16; 2]> {
        let [_, _, width, height] = sway::window_bounds()?.unwrap_or_default();
        Ok([width as u16, height as u16])
    }

    fn title(&self) -> Result<String> {
        Ok(sway::window()?.context("no window")?["name"].as_str().unwrap_or_default().to_owned())
    }

    fn pixel(&self, x: i16, y: i16) -> Result<[u8; 3]> {
        sway::pixel(x.into(), y.into())
    }

    fn resize(&self, width: u32, height: u32) -> Result<()> {
        let scale = sway::scale()? as u32;
        sway::command(&format!("resize set {} px {} px", width / scale, height / scale))
    }

    fn close(&self) -> Result<()> {
        sway::command("kill")
    }

    fn key(&self, symbol: u32, down: bool) -> Result<()> {
        let in_row = |&(first, row): &(u32, &str)| {
            Some((first + row.find(char::from_u32(symbol)?)? as u32, 0))
        };
        let other = OTHER_KEYS.iter().find(|key| key.0 == symbol).map(|key| (key.1, key.2));
        let (code, bit) = ROWS.iter().find_map(in_row).or(other).context("no such key")?;
        self.keyboard.key(0, code, down.into());
        if bit != 0 {
            self.modifiers.update(|held| if down { held | bit } else { held & !bit });
            self.keyboard.modifiers(self.modifiers.get(), 0, 0, 0);
        }
        self.wait_for_sway()
    }

    fn set_layout(&self, layout: &str) -> Result<()> {
        const XKB_TEXT: u32 = 1;
        let keymap = format!(
            "xkb_keymap {{ xkb_keycodes {{ include \"evdev\" }}; xkb_types {{ include \"complete\" }}; \
             xkb_compat {{ include \"complete\" }}; xkb_symbols {{ include \"pc+{layout}\" }}; }};\0"
        );
        let path = format!("{}/keymap-{layout}", std::env::var("XDG_RUNTIME_DIR")?);
        std::fs::write(&path, &keymap)?;
        self.keyboard.keymap(XKB_TEXT, std::fs::File::open(path)?.as_fd(), keymap.len() as u32);
        self.wait_for_sway()
    }

    fn button(&self, button: u8, down: bool) -> Result<()> {
        let state = if down { ButtonState::Pressed } else { ButtonState::Released };
        match button {
            1..=3 => self.mouse.button(0, [0x110, 0x112, 0x111][usize::from(button) - 1], state),
            _ if down => {
                let axis = if button < 6 { Axis::VerticalScroll } else { Axis::HorizontalScroll };
                let notches = if button.is_multiple_of(2) { -1 } else { 1 };
                self.mouse.axis_discrete(0, axis, 15.0 * f64::from(notches), notches);
                self.mouse.axis_source(AxisSource::Wheel);
            }
            _ => {}
        }
        self.end_frame()
    }

    fn point(&self, x: i16, y: i16) -> Result<()> {
        let [left, top, ..] = sway::window_bounds()?.unwrap_or_default();
        let [x, y] = [left + i64::from(x), top + i64::from(y)].map(|at| at.max(0) as u32);
        self.mouse.motion_absolute(0, x, y, 800, 600);
        self.end_frame()
    }

    fn nudge(&self, x: i16, y: i16) -> Result<()> {
        self.mouse.motion(0, x.into(), y.into());
        self.end_frame()
    }

    fn clipboard_tools(&self) -> [&'static str; 2] {
        ["wl-copy --foreground --type text/plain;charset=utf-8", "wl-paste --no-newline"]
    }
}
