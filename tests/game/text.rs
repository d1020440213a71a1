//! The clipboard, and a real input method.

use std::io::Write;
use std::process::{Command, Stdio};

use cna_llgl::anyhow::{Context as _, Result};
use cna_llgl::game::{Context, Event, Key};
use cna_llgl::{ErrorKind, Rectangle};

use crate::desktop::{active, large};
use crate::events::Log;
use crate::script::*;
use crate::server::{Helper, on_desktop, with_input_method};
use crate::user::*;

#[test]
fn copied_text_outlives_the_call_and_passes_both_ways() -> Result<()> {
    let paste = || {
        Command::new("xclip")
            .args(["-selection", "clipboard", "-out"])
            .output()
            .context("these tests need xclip")
    };
    on_desktop(|_| {
        let copier = std::cell::OnceCell::new();
        play(
            large(),
            &[
                &|context| {
                    assert_eq!(context.clipboard_text()?, None);
                    done(Ok(context.set_clipboard_text("é€😀")?))
                },
                &pause(60),
                &|context| {
                    for _twice in 0..2 {
                        assert_eq!(
                            paste()?.stdout,
                            [0xC3, 0xA9, 0xE2, 0x82, 0xAC, 0xF0, 0x9F, 0x98, 0x80]
                        );
                    }
                    let long = "x".repeat(8 << 20);
                    refused(
                        context.set_clipboard_text(&format!("{long}x")),
                        ErrorKind::OutOfRange,
                        "8388608",
                    );
                    assert_eq!(context.clipboard_text()?.as_deref(), Some("é€😀"));
                    context.set_clipboard_text(&long)?;
                    assert!(paste()?.stdout == long.as_bytes());

                    let mut xclip = Command::new("xclip");
                    xclip
                        .args(["-selection", "clipboard", "-quiet"])
                        .stdin(Stdio::piped())
                        .stderr(Stdio::null());
                    let mut xclip = Helper(xclip.spawn()?);
                    xclip.0.stdin.take().context("no pipe")?.write_all("two\nlinés".as_bytes())?;
                    Ok(copier.set(xclip).is_ok())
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
