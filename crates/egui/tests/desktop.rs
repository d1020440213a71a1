//! egui in a real window under a window manager, with real input.

#![allow(dead_code, reason = "the library's own tests use the rest of their helpers")]

#[path = "../../../tests/common/child.rs"]
mod child;
#[cfg_attr(target_os = "linux", path = "../../../tests/game/x11_user.rs")]
#[cfg_attr(windows, path = "../../../tests/game/win32_user.rs")]
mod native_user;
#[cfg_attr(target_os = "linux", path = "../../../tests/game/x11_server.rs")]
#[cfg_attr(windows, path = "../../../tests/game/wine.rs")]
mod server;
#[cfg(windows)]
#[path = "../../../tests/common/tool.rs"]
mod tool;
#[path = "../../../tests/game/user.rs"]
mod user;
#[cfg(windows)]
#[path = "../../../tests/common/win32_window.rs"]
mod window;

use std::time::Duration;

use cna_llgl::anyhow::{Result, ensure};
use cna_llgl::game::{self, Context, Game, GameOptions, GameTime, PointerMode, TimeStep};
use cna_llgl::{Color, GraphicsDevice, PresentationMode};
use cna_llgl_egui::{Egui, egui};
use server::*;
use user::*;

/// It is called at each update until it returns `true`.
type Step<'a> = &'a dyn Fn(&mut Form<'_>, &mut Context) -> Result<bool>;

/// A text field at (10, 10), a red button at (10, 50), and a scrolling list at (10, 90).
struct Form<'a> {
    gui: Egui,
    name: String,
    clicks: u32,
    scrolled: f32,
    steps: &'a [Step<'a>],
    done: usize,
    /// Updates since the step began.
    waited: u32,
}

impl Game for Form<'_> {
    fn update(&mut self, context: &mut Context) -> Result<()> {
        self.gui.run(context, |ui| {
            let at = |y: f32| {
                egui::Area::new(egui::Id::unique(y as u32)).fixed_pos([10.0, y]).fade_in(false)
            };
            at(10.0).show(ui, |ui| {
                ui.add(egui::TextEdit::singleline(&mut self.name).desired_width(80.0))
            });
            let button =
                egui::Button::new("").min_size([40.0, 20.0].into()).fill(egui::Color32::RED);
            self.clicks += u32::from(at(50.0).show(ui, |ui| ui.add(button)).inner.clicked());
            let list = egui::ScrollArea::vertical().max_height(30.0).min_scrolled_height(30.0);
            self.scrolled = at(90.0)
                .show(ui, |ui| list.show(ui, |ui| ui.allocate_space([60.0, 500.0].into())))
                .inner
                .state
                .clamped_offset()
                .y;
        })?;
        self.waited += 1;
        ensure!(
            self.waited < 2000,
            "step {} never finished, with the name {:?}",
            self.done,
            self.name
        );
        match self.steps.get(self.done) {
            Some(step) if step(self, context)? => (self.done, self.waited) = (self.done + 1, 0),
            Some(_) => {}
            None => context.exit(),
        }
        Ok(())
    }

    fn draw(&mut self, device: &mut GraphicsDevice, _: GameTime) -> Result<()> {
        device.clear(Color::BLUE)?;
        self.gui.paint(device)
    }
}

/// The window is 200x130 points. The game's image is a small square, between letterbox bars of 35 points.
fn fill_in(steps: &[Step<'_>]) -> Result<()> {
    let options = GameOptions::new("Form", 200, 130)
        .with_time_step(TimeStep::Fixed(Duration::from_millis(4)))
        .with_device(|device| {
            device.with_virtual_size(10, 10).with_presentation_mode(PresentationMode::Letterbox)
        });
    game::run(options, |_| {
        Ok(Form {
            gui: Egui::new(),
            name: String::new(),
            clicks: 0,
            scrolled: 0.0,
            steps,
            done: 0,
            waited: 0,
        })
    })
}

fn done(action: Result<()>) -> Result<bool> {
    action.map(|()| true)
}

fn settle(form: &mut Form<'_>, context: &mut Context) -> Result<bool> {
    Ok(context.is_active() && form.waited > 25)
}

#[test]
fn a_field_takes_typing_editing_and_the_clipboard() -> Result<()> {
    const LEFT: u32 = 0xFF51;
    const ENTER: u32 = 0xFF0D;
    on_desktop(|user| {
        let [a, b, c, v, x] = ['a', 'b', 'c', 'v', 'x'].map(u32::from);
        let typed = |chords: &[&[u32]]| done(chords.iter().try_for_each(|keys| user.chord(keys)));
        let arrow = std::cell::OnceCell::new();
        fill_in(&[
            &settle,
            &|_, _| done(user.point(35 + 120, 60)),
            &settle,
            &|form, _| {
                Ok(!form.gui.wants_pointer()
                    && !form.gui.wants_keyboard()
                    && arrow.set(user.cursor()?).is_ok())
            },
            &|_, _| done(user.point(35 + 40, 18)),
            &|form, _| Ok(form.gui.wants_pointer() && Some(&user.cursor()?) != arrow.get()),
            &|_, _| done(user.click(1)),
            &|form, _| Ok(form.gui.wants_keyboard()),
            &settle,
            &|_, _| typed(&[&[SHIFT, a], &[b], &[x], &[BACKSPACE], &[LEFT], &[c]]),
            &|form, _| Ok(form.name == "Acb"),
            &|_, _| typed(&[&[CONTROL, a], &[CONTROL, x]]),
            &|form, context| {
                Ok(form.name.is_empty() && context.clipboard_text()?.as_deref() == Some("Acb"))
            },
            &|_, context| done(Ok(context.set_clipboard_text("é€")?)),
            &|_, _| typed(&[&[CONTROL, v], &[v], &[ENTER]]),
            &|form, _| Ok(form.name == "é€v" && !form.gui.wants_keyboard()),
        ])
    })
}

#[cfg(target_os = "linux")]
#[test]
fn a_field_takes_text_from_an_input_method() -> Result<()> {
    with_input_method(|user| {
        fill_in(&[
            &settle,
            &|_, _| done(user.point(35 + 40, 18)),
            &settle,
            &|_, _| done(user.click(1)),
            &|form, _| Ok(form.gui.wants_keyboard() && form.waited > 50),
            &|_, _| done(user.chord(&[SHIFT, ' '.into()])),
            // At a person's pace. winit loses the order of a composition and its end in a burst.
            &|form, _| match "gksrmf 1".chars().nth(form.waited as usize / 25) {
                Some(key) if form.waited % 25 == 1 => user.chord(&[key.into()]).map(|()| false),
                key => Ok(key.is_none()),
            },
            &|form, _| Ok(form.name == "한글 1"),
        ])
    })
}

#[test]
fn at_twice_the_scale_a_button_is_drawn_where_it_is_clicked_and_a_list_scrolls() -> Result<()> {
    on_server(&[("WINIT_X11_SCALE_FACTOR", "2")], |user| {
        #[cfg(target_os = "linux")]
        let _openbox = start_openbox()?;
        let pixel = |x: i16, y: i16| user.pixel(2 * (35 + x), 2 * y);
        let point = |x: i16, y: i16| done(user.point(2 * (35 + x), 2 * y));
        fill_in(&[
            &settle,
            &|_, _| {
                Ok([pixel(13, 53)?, pixel(46, 66)?, pixel(53, 60)?, pixel(30, 73)?]
                    == [[255, 0, 0], [255, 0, 0], [0, 0, 255], [0, 0, 255]])
            },
            &|_, _| point(70, 60),
            &settle,
            &|_, _| done(user.click(1)),
            // egui gives a click to what is under the pointer at the end of that frame's events.
            &|_, context| Ok(context.mouse().was_released(game::MouseButton::Left)),
            &settle,
            &|_, _| point(46, 66),
            &settle,
            &|form, _| Ok(form.clicks == 0 && done(user.click(1))?),
            &|form, _| Ok(form.clicks == 1),
            // A locked pointer is the game's.
            &|_, context| done(Ok(context.set_pointer_mode(PointerMode::Locked)?)),
            &|_, _| done(user.click(1)),
            &settle,
            &|form, _| Ok(form.clicks == 1 && !form.gui.wants_pointer()),
            &|_, context| done(Ok(context.set_pointer_mode(PointerMode::Free)?)),
            &|_, _| point(30, 100),
            &settle,
            &|_, _| done(user.click(5)),
            &|form, _| Ok(form.scrolled > 10.0),
        ])
    })
}

#[cfg(target_os = "linux")]
#[test]
fn a_cursor_image_is_shown_and_copying_an_image_is_an_error() -> Result<()> {
    on_desktop(|user| {
        let rgba = [255, 0, 0, 255, 0, 255, 0, 128].into();
        let image = egui::CustomCursorImage { rgba, size: [2, 1], hotspot: [1, 0] };
        let outcome = fill_in(&[
            &settle,
            &|_, _| done(user.point(150, 60)),
            &|form, _| {
                form.gui.context().set_cursor_image(Some(image.clone()));
                Ok(user.cursor()? == ([1, 0], vec![0xFFFF_0000, 0x8000_8000]))
            },
            &|form, _| {
                form.gui.context().copy_image(egui::ColorImage::example());
                Ok(false)
            },
        ]);
        let message = outcome.unwrap_err().to_string();
        ensure!(message.contains("copy an image"), "{message}");
        Ok(())
    })
}

#[cfg(target_os = "linux")]
#[test]
fn a_link_is_handed_to_the_desktop() -> Result<()> {
    use std::os::unix::fs::PermissionsExt;

    // A script stands in for the desktop, and writes down what it is given.
    let folder = format!("{}/links", env!("CARGO_TARGET_TMPDIR"));
    let (script, opened) = (format!("{folder}/xdg-open"), format!("{folder}/xdg-open.txt"));
    if !child::is_child() {
        std::fs::create_dir_all(&folder)?;
        std::fs::write(&opened, "")?;
        std::fs::write(&script, "#!/bin/sh\nprintf %s \"$1\" > \"$0.txt\"\n")?;
        std::fs::set_permissions(&script, PermissionsExt::from_mode(0o755))?;
    }
    on_server(&[("PATH", &folder)], |_| {
        fill_in(&[
            &|form, _| {
                form.gui.context().open_url(egui::OpenUrl::same_tab("file:///read me.html"));
                Ok(true)
            },
            &|_, _| Ok(std::fs::read_to_string(&opened)? == "file:///read me.html"),
        ])
    })
}

/// Shows a red square in its first two updates, and records whether each draw has it.
struct Blink<'a> {
    gui: Egui,
    updates: usize,
    draws: &'a mut Vec<(usize, bool)>,
}

impl Game for Blink<'_> {
    fn update(&mut self, context: &mut Context) -> Result<()> {
        self.updates += 1;
        if self.draws.last().is_some_and(|draw| draw.0 > 2) {
            context.exit();
        }
        if self.updates > 2 {
            return Ok(());
        }
        self.gui.run(context, |ui| {
            ui.painter().rect_filled(ui.max_rect(), 0.0, egui::Color32::RED);
        })
    }

    fn draw(&mut self, device: &mut GraphicsDevice, _: GameTime) -> Result<()> {
        // Twice, as when no update comes between two frames.
        for _ in 0..2 {
            device.clear(Color::BLUE)?;
            self.gui.paint(device)?;
            self.draws.push((self.updates, device.back_buffer_data()?.contains(&Color::RED)));
        }
        Ok(())
    }
}

#[test]
fn the_ui_shows_in_every_draw_until_an_update_skips_it() -> Result<()> {
    on_desktop(|_| {
        let mut draws = Vec::new();
        let step = TimeStep::Unpaced(Duration::from_millis(4));
        game::run(GameOptions::new("Blink", 64, 64).with_time_step(step), |_| {
            Ok(Blink { gui: Egui::new(), updates: 0, draws: &mut draws })
        })?;
        assert_eq!(draws, [(1, true), (1, true), (2, true), (2, true), (3, false), (3, false)]);
        Ok(())
    })
}
