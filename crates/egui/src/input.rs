//! Converts an update's events to egui's.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cna_llgl::anyhow::Result;
use cna_llgl::game::{Context, Event, Key, KeyEvent, Modifiers, MouseButton, PointerMode};
use egui::{ImeEvent, PointerButton, RawInput};

use crate::area::Area;

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|cause| format!("{}: {cause}", self.0.display()))
    }
}

/// The input state last reported to egui.
#[derive(Debug, Default)]
pub(crate) struct Input {
    modifiers: egui::Modifiers,
    buttons: Vec<PointerButton>,
    /// Whether an input method has composed text since the last key.
    composed: bool,
}

impl Input {
    pub fn take(&mut self, context: &mut Context, area: &Area) -> Result<RawInput> {
        let (time, scale) = (context.time(), context.device().display_scale());
        let mut input = RawInput {
            screen_rect: Some(area.screen()),
            max_texture_side: Some(context.device().max_texture_size() as usize),
            time: Some(time.total().as_secs_f64()),
            predicted_dt: time.elapsed_seconds(),
            focused: context.is_active(),
            ..RawInput::default()
        };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(scale);
        let is_locked = context.pointer_mode() == PointerMode::Locked;
        let events = &mut input.events;
        for event in context.events().to_vec() {
            match event {
                Event::Key(key) => self.key(context, key, events)?,
                Event::Text(text) if self.composed => {
                    events.push(egui::Event::Ime(ImeEvent::Commit(text)))
                }
                Event::Text(text) => events.push(egui::Event::Text(text)),
                Event::Composition { text, selection, .. } => {
                    self.composed = true;
                    let chars = |bytes: usize| text[..bytes].chars().count();
                    let active_range_chars =
                        selection.map(|range| chars(range.start)..chars(range.end));
                    events.push(egui::Event::Ime(ImeEvent::Preedit { text, active_range_chars }));
                }
                Event::Modifiers(held) => self.set_modifiers(held, events),
                Event::Focus(focused) => events.push(egui::Event::WindowFocused(focused)),
                Event::FileDropped(path) => input.dropped_files.push(Arc::new(Dropped(path))),
                _ if is_locked => {}
                Event::MouseMoved { window_position, .. } => {
                    events.push(egui::Event::PointerMoved(area.point_at(window_position * scale)));
                }
                Event::MouseButton { button, down, window_position, .. } => {
                    let Some(&(_, button)) = BUTTONS.iter().find(|(ours, _)| *ours == button)
                    else {
                        continue;
                    };
                    self.button(button, down, area.point_at(window_position * scale), events);
                }
                Event::MouseWheel(notches) => events.push(egui::Event::MouseWheel {
                    unit: egui::MouseWheelUnit::Line,
                    // egui's delta is the direction in which content should move.
                    delta: egui::vec2(-notches.x, notches.y),
                    phase: egui::TouchPhase::Move,
                    source: egui::MouseWheelSource::Unknown,
                    modifiers: self.modifiers,
                }),
                Event::MouseLeft => events.push(egui::Event::PointerGone),
                _ => {}
            }
        }
        self.catch_up(context, is_locked, events);
        Ok(input)
    }

    /// Reports the changes that egui missed, in updates that skipped `run` or while the window had no focus.
    fn catch_up(&mut self, context: &Context, is_locked: bool, events: &mut Vec<egui::Event>) {
        self.set_modifiers(context.keyboard().modifiers(), events);
        let mut is_gone = is_locked;
        for (ours, button) in BUTTONS {
            let mouse = context.mouse();
            let is_in_use = mouse.is_down(ours) || mouse.was_pressed(ours);
            if self.buttons.contains(&button) && (is_locked || !is_in_use) {
                // Release the button far off screen, so that it clicks nothing.
                events.push(egui::Event::PointerGone);
                self.button(button, false, egui::pos2(-1e4, -1e4), events);
                is_gone = true;
            }
        }
        events.extend(is_gone.then_some(egui::Event::PointerGone));
    }

    fn set_modifiers(&mut self, held: Modifiers, events: &mut Vec<egui::Event>) {
        let Modifiers { shift, control, alt, .. } = held;
        let modifiers =
            egui::Modifiers { alt, ctrl: control, shift, mac_cmd: false, command: control };
        if std::mem::replace(&mut self.modifiers, modifiers) != modifiers {
            events.push(egui::Event::ModifiersChanged(modifiers));
        }
    }

    fn button(
        &mut self,
        button: PointerButton,
        pressed: bool,
        pos: egui::Pos2,
        events: &mut Vec<egui::Event>,
    ) {
        self.buttons.retain(|&held| held != button);
        self.buttons.extend(pressed.then_some(button));
        events.push(egui::Event::PointerButton { pos, button, pressed, modifiers: self.modifiers });
    }

    fn key(
        &mut self,
        context: &mut Context,
        event: KeyEvent,
        events: &mut Vec<egui::Event>,
    ) -> Result<()> {
        self.composed &= !event.down;
        self.set_modifiers(event.modifiers, events);
        let Some(meaning) = event.meaning.or(event.key) else { return Ok(()) };
        let Modifiers { control, shift, .. } = event.modifiers;
        match (meaning, control, shift) {
            (Key::C | Key::Insert, true, false) if event.down => events.push(egui::Event::Copy),
            (Key::X, true, false) | (Key::Delete, false, true) if event.down => {
                events.push(egui::Event::Cut)
            }
            (Key::V, true, _) | (Key::Insert, false, true) if event.down => {
                let text = context.clipboard_text()?;
                events.extend(text.map(|text| egui::Event::Paste(text.replace("\r\n", "\n"))));
            }
            _ => events.extend(key(meaning).map(|meaning| egui::Event::Key {
                key: meaning,
                physical_key: event.key.and_then(key),
                pressed: event.down,
                repeat: event.repeat,
                modifiers: self.modifiers,
            })),
        }
        Ok(())
    }
}

const BUTTONS: [(MouseButton, PointerButton); 5] = [
    (MouseButton::Left, PointerButton::Primary),
    (MouseButton::Right, PointerButton::Secondary),
    (MouseButton::Middle, PointerButton::Middle),
    (MouseButton::Back, PointerButton::Extra1),
    (MouseButton::Forward, PointerButton::Extra2),
];

/// Maps the keys that have the same name in egui, followed by those that do not.
macro_rules! keys {
    ($key:expr; $($same:ident)+; $($ours:ident = $theirs:ident,)+) => {
        match $key {
            $(Key::$same => Some(egui::Key::$same),)+
            $(Key::$ours => Some(egui::Key::$theirs),)+
            _ => None,
        }
    };
}

fn key(key: Key) -> Option<egui::Key> {
    keys! {
        key;
        Enter Escape Tab Backspace Space Insert Delete Home End PageUp PageDown Minus Backslash
        Semicolon Quote Comma Period Slash F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 A B C D E F G H
        I J K L M N O P Q R S T U V W X Y Z;
        Left = ArrowLeft, Right = ArrowRight, Up = ArrowUp, Down = ArrowDown, NumPadEnter = Enter,
        Backquote = Backtick, NumPadSubtract = Minus, NumPadAdd = Plus, Equal = Equals,
        LeftBracket = OpenBracket, RightBracket = CloseBracket, NumPadDecimal = Period,
        NumPadDivide = Slash, D0 = Num0, D1 = Num1, D2 = Num2, D3 = Num3, D4 = Num4, D5 = Num5,
        D6 = Num6, D7 = Num7, D8 = Num8, D9 = Num9, NumPad0 = Num0, NumPad1 = Num1,
        NumPad2 = Num2, NumPad3 = Num3, NumPad4 = Num4, NumPad5 = Num5, NumPad6 = Num6,
        NumPad7 = Num7, NumPad8 = Num8, NumPad9 = Num9,
    }
}
