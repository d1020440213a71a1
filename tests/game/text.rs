//! The clipboard, and a real input method.

use std::io::Write;
use std::process::{Command, Stdio};

use cna_llgl::anyhow::{Context as _, Result};
use cna_llgl::game::{Context, Event, Key};
use cna_llgl::{ErrorKind, Rectangle};

use crate::desktop::{active, large};
use crate::desktops::on_every_desktop;
use crate::events::Log;
use crate::script::*;
use crate::server::{Helper, with_input_method};
use crate::user::*;

#[test]
fn copied_text_outlives_the_call_and_passes_both_ways() -> Result<()> {
    let tool = |line: &str| {
        let mut command = Command::new(line.split(' ').next().unwrap());
        command.args(line.split(' ').skip(1));
        command
    };
    on_every_desktop(|user| {
        let [copy, paste] = user.clipboard_tools();
        let pastes = |text: &str| -> Result<bool> {
            Ok(tool(paste).output().context(paste)?.stdout == text.as_bytes())
        };
        let long = "x".repeat(8 << 20);
        let copier = std::cell::OnceCell::new();
        play(
            large(),
            &[
                &active,
                &pause(25),
                &|context| {
                    assert_eq!(context.clipboard_text()?, None);
                    done(Ok(context.set_clipboard_text("é€😀")?))
                },
                &pause(60),
                &|context| {
                    assert!(pastes("é€😀")? && pastes("é€😀")?);
                    refused(
                        context.set_clipboard_text(&format!("{long}x")),
                        ErrorKind::OutOfRange,
                        "8388608",
                    );
                    assert_eq!(context.clipboard_text()?.as_deref(), Some("é€😀"));
                    done(Ok(context.set_clipboard_text(&long)?))
                },
                &|_| pastes(&long),
                &|_| {
                    let mut copy =
                        Helper(tool(copy).stdin(Stdio::piped()).stderr(Stdio::null()).spawn()?);
                    copy.0.stdin.take().context("no pipe")?.write_all("two\nlinés".as_bytes())?;
                    Ok(copier.set(copy).is_ok())
                },
                &|context| Ok(context.clipboard_text()?.as_deref() == Some("two\nlinés")),
            ],
        )
    })
}

#[test]
fn an_input_method_composes_only_while_a_field_asks_for_it() -> Result<()> {
    with_input_method(|user| {
        let (log, typed) = (Log::default(), std::cell::RefCell::new(String::new()));
        let type_in = |keys: &'static str| {
            move |_: &mut Context| done(keys.chars().try_for_each(|key| user.chord(&[key.into()])))
        };
        let composes = |wanted: &'static str| {
            log.until(
                move |event| matches!(event, Event::Composition { text, .. } if text == wanted),
            )
        };
        let commits = log.until(|event| matches!(event, Event::Text(_)));
        play(
            large(),
            &[
                &active,
                &|context| done(Ok(context.set_text_input(Some(Rectangle::new(4, 4, 1, 8)))?)),
                &pause(50),
                &|_| done(user.chord(&[SHIFT, ' '.into()])),
                &type_in("gk"),
                &composes("하"),
                &type_in("s"),
                &composes("한"),
                &type_in("r"),
                &|context| {
                    *typed.borrow_mut() += context.keyboard().text();
                    commits(context)
                },
                &pause(50),
                &|context| done(Ok(context.set_text_input(None)?)),
                &composes(""),
                &pause(50),
                &type_in("w"),
                &log.until_up(Key::W),
            ],
        )?;
        let text = |event| if let Event::Text(text) = event { Some(text) } else { None };
        assert_eq!(log.take().into_iter().filter_map(text).collect::<Vec<_>>(), ["한", "w"]);
        assert_eq!(typed.take(), "한");
        Ok(())
    })
}
