//! An update's events, in their order.

use std::cell::{Cell, RefCell};

use cna_llgl::anyhow::Result;
use cna_llgl::game::{Context, Event, Key, KeyEvent, MouseButton};
use cna_llgl::glam::vec2;

use crate::desktop::{active, large};
use crate::desktops::on_every_desktop;
use crate::script::*;
use crate::server::on_desktop;
use crate::user::*;

/// Gathers the events of the steps that it makes.
#[derive(Default)]
pub struct Log(RefCell<Vec<Event>>);

impl Log {
    pub fn until<'a>(
        &'a self,
        is_last: impl Fn(&Event) -> bool + 'a,
    ) -> impl Fn(&mut Context) -> Result<bool> + 'a {
        move |context| {
            self.0.borrow_mut().extend_from_slice(context.events());
            Ok(context.events().iter().any(&is_last))
        }
    }

    pub fn until_up(&self, key: Key) -> impl Fn(&mut Context) -> Result<bool> {
        self.until(move |event| matches!(event, Event::Key(event) if event.key == Some(key) && !event.down))
    }

    pub fn take(&self) -> Vec<Event> {
        self.0.take()
    }

    fn presses(&self) -> Vec<KeyEvent> {
        let press = |event| {
            if let Event::Key(key @ KeyEvent { down: true, .. }) = event { Some(key) } else { None }
        };
        self.take().into_iter().filter_map(press).collect()
    }
}

const ESCAPE: u32 = 0xFF1B;

#[test]
fn a_name_field_gets_letters_and_backspaces_in_order() -> Result<()> {
    on_every_desktop(|user| {
        let [a, b, c, d] = ['a', 'b', 'c', 'd'].map(u32::from);
        let chords: [&[u32]; 8] =
            [&[a], &[b], &[BACKSPACE], &[BACKSPACE], &[SHIFT, c], &[CONTROL, a], &[d], &[ESCAPE]];
        let log = Log::default();
        // All are typed within one update.
        let typed = |_: &mut Context| done(chords.iter().try_for_each(|keys| user.chord(keys)));
        play(large(), &[&active, &typed, &log.until_up(Key::Escape)])?;
        let (mut name, mut shortcuts) = (String::new(), Vec::new());
        for event in log.take() {
            match event {
                Event::Text(text) => name += &text,
                Event::Key(KeyEvent { down: true, meaning: Some(Key::Backspace), .. }) => {
                    _ = name.pop()
                }
                Event::Key(key) if key.down && key.modifiers.control => {
                    shortcuts.extend(key.meaning)
                }
                _ => {}
            }
        }
        assert_eq!((&*name, &*shortcuts), ("Cd", &[Key::A][..]));
        Ok(())
    })
}

#[test]
fn a_held_key_repeats_as_events_and_is_pressed_once() -> Result<()> {
    on_every_desktop(|user| {
        let (log, presses) = (Log::default(), Cell::new(0));
        let repeated =
            log.until(|event| matches!(event, Event::Key(KeyEvent { repeat: true, .. })));
        let counted = |context: &mut Context| {
            presses.set(presses.get() + u32::from(context.keyboard().was_pressed(Key::Backspace)));
            repeated(context)
        };
        let shifted = |context: &mut Context| Ok(context.keyboard().modifiers().shift);
        let hold = |key| move |_: &mut Context| done(user.key(key, true));
        play(large(), &[&active, &hold(SHIFT), &shifted, &hold(BACKSPACE), &counted, &counted])?;
        let seen: Vec<_> =
            log.presses().iter().map(|key| (key.key, key.repeat, key.modifiers.shift)).collect();
        assert_eq!(
            seen[..3],
            [false, true, true].map(|repeat| (Some(Key::Backspace), repeat, true))
        );
        assert_eq!(presses.get(), 1);
        Ok(())
    })
}

/// A key's physical key, logical key and symbol.
type Press = (Key, Option<Key>, Option<char>);

/// Each key that goes down, in a layout.
fn pressed(user: &dyn User, layout: &str, chords: &[&[u32]]) -> Result<Vec<Press>> {
    let log = Log::default();
    // The first key that is faked brings a layout of its own.
    user.chord(&[SHIFT])?;
    user.set_layout(layout)?;
    let typed = |_: &mut Context| {
        done(chords.iter().chain([&&[ESCAPE][..]]).try_for_each(|keys| user.chord(keys)))
    };
    play(large(), &[&active, &pause(25), &typed, &log.until_up(Key::Escape)])?;
    Ok(log.presses().iter().map(|key| (key.key.unwrap(), key.meaning, key.symbol)).collect())
}

#[test]
fn a_key_has_its_place_and_its_meaning_in_the_layout() -> Result<()> {
    on_desktop(|user| {
        let french = pressed(user, "fr", &[&[SHIFT, 'a'.into()], &['&'.into()]])?;
        assert_eq!(french[1..3], [(Key::Q, Some(Key::A), Some('a')), (Key::D1, None, Some('&'))]);
        Ok(())
    })
}

/// Wine gives a dead key to the input method, and does not follow a change of layout.
#[cfg(target_os = "linux")]
#[test]
fn so_have_dead_keys_cyrillic_letters_and_the_number_pad() -> Result<()> {
    const CYRILLIC_ES: u32 = 0x6D3;
    const DEAD_CIRCUMFLEX: u32 = 0xFE52;
    const PAD_LEFT: u32 = 0xFF96;
    const NUM_LOCK: u32 = 0xFF7F;
    on_desktop(|user| {
        let french = pressed(user, "fr", &[&[DEAD_CIRCUMFLEX], &[' '.into()]])?;
        assert_eq!(french[0], (Key::LeftBracket, None, Some('^')));
        let russian =
            pressed(user, "ru", &[&[CYRILLIC_ES], &[PAD_LEFT], &[NUM_LOCK], &[PAD_LEFT]])?;
        assert_eq!(
            russian[..2],
            [(Key::C, None, Some('с')), (Key::NumPad4, Some(Key::Left), None)]
        );
        assert_eq!(russian[3], (Key::NumPad4, Some(Key::NumPad4), Some('4')));
        Ok(())
    })
}

#[test]
fn a_click_has_the_place_where_it_happened_and_the_focus_is_told() -> Result<()> {
    on_desktop(|user| {
        let (log, other) = (Log::default(), user.open_window()?);
        play(
            large(),
            &[
                &active,
                &|context| user.point(1, 1).map(|()| context.mouse().position().is_some()),
                &pause(25),
                &|_| {
                    done(
                        user.point(40, 20)
                            .and(user.click(1))
                            .and(user.point(90, 30))
                            .and(user.click(5)),
                    )
                },
                &log.until(|event| matches!(event, Event::MouseWheel(_))),
                &|_| done(user.point(-40, 20)),
                &log.until(|event| *event == Event::MouseLeft),
                &|_| done(user.activate(other)),
                &log.until(|event| *event == Event::Focus(false)),
            ],
        )?;
        let describe = |event| match event {
            Event::MouseMoved { window_position, .. } => format!("to {window_position}"),
            Event::MouseButton { button: MouseButton::Left, down, window_position, .. } => {
                format!("{down} at {window_position}")
            }
            Event::MouseWheel(notches) if notches == vec2(0.0, -1.0) => "notch".to_owned(),
            other => format!("{other:?}"),
        };
        let seen: Vec<String> =
            log.take().into_iter().map(describe).skip_while(|event| event == "to [1, 1]").collect();
        assert_eq!(
            seen,
            [
                "to [40, 20]",
                "true at [40, 20]",
                "false at [40, 20]",
                "to [90, 30]",
                "notch",
                "MouseLeft",
                "Focus(false)"
            ]
        );
        Ok(())
    })
}

#[test]
fn a_game_can_refuse_to_close() -> Result<()> {
    on_every_desktop(|user| {
        let (asked, ended) = (Cell::new(0), Cell::new(false));
        let count = |context: &mut Context| {
            asked.set(
                asked.get()
                    + context
                        .events()
                        .iter()
                        .filter(|&event| *event == Event::CloseRequested)
                        .count(),
            );
        };
        play(
            large(),
            &[
                &active,
                &|context| {
                    context.set_exit_on_close(false);
                    done(user.close())
                },
                &during(50, count),
                &|context| {
                    context.set_exit_on_close(true);
                    ended.set(true);
                    done(user.close())
                },
                &|_| Ok(false),
            ],
        )?;
        assert_eq!((asked.get(), ended.get()), (1, true));
        Ok(())
    })
}
