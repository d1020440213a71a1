//! A message box that is drawn with X11's core requests and fonts, which every server has.

use x11rb::connection::Connection;
use x11rb::properties::WmSizeHints;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::*;
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// In order of preference. All are monospaced, and the last is built into the server.
const FONTS: [&str; 3] = [
    "-misc-fixed-medium-r-normal--20-*-iso10646-1",
    "-misc-fixed-medium-r-*--13-*-iso10646-1",
    "fixed",
];
const COLUMNS: usize = 72;
/// The keysyms of Return, keypad Enter and Escape. Space is left out, since a player may still be pressing it.
const CLOSING_KEYS: [Keysym; 3] = [0xFF0D, 0xFF8D, 0xFF1B];

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        WM_PROTOCOLS, WM_DELETE_WINDOW, UTF8_STRING, _NET_WM_NAME, _NET_WM_PID, _NET_WM_STATE, _NET_WM_STATE_ABOVE,
        _NET_WM_WINDOW_TYPE, _NET_WM_WINDOW_TYPE_DIALOG,
    }
}

/// Breaks lines at spaces, or inside a word that is longer than a line.
fn wrapped(text: &str) -> Vec<Vec<char>> {
    let mut lines: Vec<Vec<char>> = Vec::new();
    for paragraph in text.lines() {
        let mut rest: Vec<char> = paragraph.chars().collect();
        while rest.len() > COLUMNS {
            let end =
                rest[..=COLUMNS].iter().rposition(|&c| c == ' ').map_or(COLUMNS, |space| space + 1);
            lines.push(rest.drain(..end).collect());
        }
        lines.push(rest);
    }
    lines
}

struct MessageBox {
    x: RustConnection,
    window: Window,
    pen: Gcontext,
    /// The width and height of a character cell.
    cell: [i16; 2],
    /// The last character that the font has.
    last_character: u16,
    lines: Vec<Vec<char>>,
    button: Rectangle,
}

pub fn show(title: &str, text: &str) -> Outcome<()> {
    let (x, screen) = x11rb::connect(None)?;
    let screen: Screen = x.setup().roots[screen].clone();
    let [window, pen, font] = [x.generate_id()?, x.generate_id()?, x.generate_id()?];
    let opens =
        |name: &&str| x.open_font(font, name.as_bytes()).is_ok_and(|sent| sent.check().is_ok());
    FONTS.into_iter().find(opens).ok_or("the X server has no font")?;
    let metrics = x.query_font(font)?.reply()?;
    let cell = [metrics.max_bounds.character_width, metrics.font_ascent + metrics.font_descent + 2];
    let lines = wrapped(text);
    let [width, height] = [(COLUMNS as i16 + 6) * cell[0], (lines.len() as i16 + 5) * cell[1]];
    let button = Rectangle {
        x: width / 2 - 5 * cell[0],
        y: height - 3 * cell[1],
        width: 10 * cell[0] as u16,
        height: 2 * cell[1] as u16,
    };
    let centred =
        |outer: u16, inner: i16| ((i32::from(outer) - i32::from(inner)) / 2).max(0) as i16;
    let events = EventMask::EXPOSURE
        | EventMask::KEY_PRESS
        | EventMask::BUTTON_PRESS
        | EventMask::STRUCTURE_NOTIFY;
    x.create_window(
        x11rb::COPY_DEPTH_FROM_PARENT,
        window,
        screen.root,
        centred(screen.width_in_pixels, width),
        centred(screen.height_in_pixels, height),
        width as u16,
        height as u16,
        0,
        WindowClass::INPUT_OUTPUT,
        x11rb::COPY_FROM_PARENT,
        &CreateWindowAux::new().background_pixel(screen.white_pixel).event_mask(events),
    )?
    .check()?;
    let ink =
        CreateGCAux::new().foreground(screen.black_pixel).background(screen.white_pixel).font(font);
    x.create_gc(pen, window, &ink)?;

    let atoms = Atoms::new(&x)?.reply()?;
    for property in [AtomEnum::WM_NAME.into(), atoms._NET_WM_NAME] {
        x.change_property8(
            PropMode::REPLACE,
            window,
            property,
            atoms.UTF8_STRING,
            title.as_bytes(),
        )?;
    }
    for (property, value) in [
        (atoms.WM_PROTOCOLS, atoms.WM_DELETE_WINDOW),
        (atoms._NET_WM_WINDOW_TYPE, atoms._NET_WM_WINDOW_TYPE_DIALOG),
        (atoms._NET_WM_STATE, atoms._NET_WM_STATE_ABOVE),
    ] {
        x.change_property32(PropMode::REPLACE, window, property, AtomEnum::ATOM, &[value])?;
    }
    x.change_property32(
        PropMode::REPLACE,
        window,
        atoms._NET_WM_PID,
        AtomEnum::CARDINAL,
        &[std::process::id()],
    )?;
    let size = Some((width.into(), height.into()));
    WmSizeHints { min_size: size, max_size: size, ..WmSizeHints::new() }
        .set_normal_hints(&x, window)?;
    x.map_window(window)?;
    let last_character = u16::from(metrics.max_byte1) << 8 | metrics.max_char_or_byte2;
    MessageBox { x, window, pen, cell, last_character, lines, button }.run(&atoms)
}

impl MessageBox {
    fn run(&self, atoms: &Atoms) -> Outcome<()> {
        loop {
            self.x.flush()?;
            let is_closed = match self.x.wait_for_event()? {
                Event::Expose(event) if event.count == 0 => self.draw().map(|()| false)?,
                Event::KeyPress(event) => {
                    let symbols = self.x.get_keyboard_mapping(event.detail, 1)?.reply()?.keysyms;
                    symbols.first().is_some_and(|key| CLOSING_KEYS.contains(key))
                }
                Event::ButtonPress(event) => {
                    let Rectangle { x, y, width, height } = self.button;
                    (x..x + width as i16).contains(&event.event_x)
                        && (y..y + height as i16).contains(&event.event_y)
                }
                Event::ClientMessage(event) => event.data.as_data32()[0] == atoms.WM_DELETE_WINDOW,
                Event::DestroyNotify(_) => true,
                _ => false,
            };
            if is_closed {
                return Ok(());
            }
        }
    }

    fn draw(&self) -> Outcome<()> {
        let [width, height] = self.cell;
        for (row, line) in (2..).zip(&self.lines) {
            self.draw_text(3 * width, row * height - height / 4, line)?;
        }
        self.x.poly_rectangle(self.window, self.pen, &[self.button])?;
        self.draw_text(self.button.x + 4 * width, self.button.y + height + height / 4, &['O', 'K'])
    }

    fn draw_text(&self, x: i16, y: i16, text: &[char]) -> Outcome<()> {
        let letter = |&character: &char| {
            let code = u16::try_from(character).ok().filter(|&code| code <= self.last_character);
            let [byte1, byte2] = code.unwrap_or(b'?'.into()).to_be_bytes();
            Char2b { byte1, byte2 }
        };
        let letters: Vec<Char2b> = text.iter().map(letter).collect();
        self.x.image_text16(self.window, self.pen, x, y, &letters)?;
        Ok(())
    }
}
