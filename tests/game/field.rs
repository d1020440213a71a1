//! `TextField`, under real keys, clicks and an input method.

use std::cell::RefCell;
use std::ops::Range;

use cna_llgl::anyhow::Result;
use cna_llgl::game::{Context, TextField};
use cna_llgl::*;

use crate::desktop::{active, large};
use crate::desktops::on_every_desktop;
use crate::script::*;
#[cfg(target_os = "linux")]
use crate::server::with_input_method;
use crate::user::*;

const HOME: u32 = 0xFF50;
const LEFT: u32 = 0xFF51;
const UP: u32 = 0xFF52;
const DELETE: u32 = 0xFFFF;

/// Each letter is 6 wide, so a line holds eight. The window shows a pixel as four.
fn field(lines: i32) -> Result<RefCell<TextField>> {
    let font = SpriteFont::built_in(10.0)?;
    let bounds = Rectangle::new(4, 4, 50, lines * font.line_spacing() as i32);
    Ok(RefCell::new(TextField::new(&font, bounds)?))
}

/// A step that acts once, and then updates the field until it is as expected.
fn after<'a>(
    field: &'a RefCell<TextField>,
    act: impl Fn(&mut Context) -> Result<()> + 'a,
    text: &'a str,
    selection: Range<usize>,
) -> impl Fn(&mut Context) -> Result<bool> + 'a {
    let updates = std::cell::Cell::new(0);
    move |context| {
        let before = field.borrow().text().to_owned();
        let has_changed = field.borrow_mut().update(context)?;
        assert!(has_changed || before == field.borrow().text());
        if updates.replace(updates.get() + 1) == 0 {
            act(context)?;
        }
        let field = field.borrow();
        assert!(
            updates.get() < MAX_UPDATES / 2,
            "{:?} {:?}, not {text:?}",
            field.text(),
            field.selection()
        );
        Ok(updates.get() > 25 && (field.text(), field.selection()) == (text, selection.clone()))
    }
}

fn type_in(user: &dyn User, text: &str) -> Result<()> {
    text.chars().try_for_each(|key| user.chord(&[key.into()]))
}

#[test]
fn typing_selecting_erasing_and_pasting() -> Result<()> {
    on_every_desktop(|user| {
        let field = &field(2)?;
        let keys = |keys: &'static [u32]| move |_: &mut Context| user.chord(keys);
        let click = |x, y| move |_: &mut Context| user.point(x, y).and(user.click(1));
        let paste = |text: &'static str| {
            move |context: &mut Context| {
                context.set_clipboard_text(text)?;
                user.chord(&[CONTROL, b'v'.into()])
            }
        };
        let until_focus_is = |wanted: bool| {
            move |context: &mut Context| {
                field.borrow_mut().update(context)?;
                Ok(field.borrow().is_focused() == wanted)
            }
        };
        let drag = |_: &mut Context| {
            user.point(4 * 10, 30).and(user.button(1, true))?;
            user.point(4 * 22, 30).and(user.button(1, false))
        };
        play(
            large(),
            &[
                &active,
                &after(field, |_| type_in(user, "no"), "", 0..0),
                // The window manager holds a click back for a moment, and keys would pass it.
                &after(field, click(40, 30), "", 0..0),
                &until_focus_is(true),
                &after(field, |_| type_in(user, "one two"), "one two", 7..7),
                &after(field, keys(&[CONTROL, SHIFT, LEFT]), "one two", 4..7),
                &after(field, keys(&[CONTROL, b'x' as u32]), "one ", 4..4),
                &after(
                    field,
                    |c| keys(&[HOME])(c).and(keys(&[CONTROL, b'v' as u32])(c)),
                    "twoone ",
                    3..3,
                ),
                &after(field, |c| keys(&[BACKSPACE])(c).and(keys(&[DELETE])(c)), "twne ", 2..2),
                &after(field, drag, "twne ", 1..3),
                &after(field, paste("e\u{301}\r\n"), "te\u{301} e ", 5..5),
                &after(field, |c| keys(&[LEFT])(c).and(keys(&[BACKSPACE])(c)), "t e ", 1..1),
                &after(field, keys(&[CONTROL, b'a' as u32]), "t e ", 0..4),
                // Two lines of eight are all that fits.
                &after(field, paste("0123456789abcdefghij"), "0123456789abcdef", 16..16),
                &after(
                    field,
                    |c| type_in(user, "z").and(keys(&[LEFT])(c)).and(keys(&[SHIFT, UP])(c)),
                    "0123456789abcdef",
                    7..15,
                ),
                &|_| done(Ok(field.borrow_mut().set_max_length(10)?)),
                &after(field, paste("xe\u{301}"), "0123456xf", 8..8),
                &after(field, click(250, 120), "0123456xf", 8..8),
                &until_focus_is(false),
                &after(field, |_| type_in(user, "no"), "0123456xf", 8..8),
            ],
        )?;
        let mut field = field.borrow_mut();
        refused(field.set_max_length(0), ErrorKind::OutOfRange, "65536");
        refused(field.select(..10), ErrorKind::OutOfRange, "9 bytes");
        Ok(())
    })
}

#[cfg(target_os = "linux")]
#[test]
fn a_composition_is_drawn_underlined_and_counts_once_it_is_finished() -> Result<()> {
    with_input_method(|user| {
        let field = &field(1)?;
        let bottom = field.borrow().bounds().bottom() - 1;
        // Whether the lowest row of the first letter's place is lit.
        let is_marked = |context: &mut Context| -> Result<bool> {
            field.borrow_mut().update(context)?;
            context.device().clear(Color::BLACK)?;
            let mut batch = SpriteBatch::begin(context.device(), SpriteOptions::new())?;
            field.borrow().draw(&mut batch, Color::LIME)?;
            batch.end()?;
            Ok(context.device().back_buffer_data()?[(4 * bottom as usize + 2) * 256 + 4 * 7]
                == Color::LIME)
        };
        play(
            large(),
            &[
                &active,
                &|context| done(Ok(field.borrow_mut().set_focused(context, true)?)),
                &pause(50),
                &|context| Ok(!is_marked(context)?),
                &after(
                    field,
                    |_| user.chord(&[SHIFT, ' '.into()]).and(type_in(user, "gks")),
                    "",
                    0..0,
                ),
                &is_marked,
                &after(field, |_| type_in(user, "r"), "한", 3..3),
                &|context| done(Ok(field.borrow_mut().set_focused(context, false)?)),
                &|context| Ok(!is_marked(context)?),
            ],
        )
    })
}
