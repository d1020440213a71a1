//! An editable text field.

use std::ops::{Range, RangeBounds};

use glam::{IVec2, Vec2};
use unicode_segmentation::UnicodeSegmentation;

use super::{Context, Event, Key, KeyEvent, MouseButton};
use crate::error::{Result, ensure};
use crate::graphics::{Color, Rectangle};
use crate::sprite::{Sprite, SpriteBatch};
use crate::text::font::SpriteFont;
use crate::text::unicode::is_line_end;
use crate::text::{LayoutOptions, TextLayout};

const MAX_LENGTH: usize = 65_536;
const BLINK_SECONDS: f32 = 1.0;

/// An editable text box for a name or a chat line, with a caret, selection, clipboard and input method (IME)
/// support.
///
/// It draws no background or border.
///
/// Needs the feature `font`.
///
/// The text wraps at the field's width and does not scroll: the user can type until the field is full. A click
/// inside focuses it, and a click outside unfocuses it. It leaves Enter, Tab and Escape to the game.
///
/// ```no_run
/// # use cna_llgl::{game::*, *};
/// # fn example(context: &mut Context, batch: &mut SpriteBatch, font: &SpriteFont) -> Result<()> {
/// let mut name = TextField::new(font, Rectangle::new(40, 40, 300, 30))?;
///
/// // In each update:
/// name.update(context)?;
/// if context.keyboard().was_pressed(Key::Enter) {
///     name.set_focused(context, false)?;
///     println!("Hello, {}", name.text());
/// }
///
/// // In each draw:
/// name.draw(batch, Color::WHITE)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct TextField {
    layout: TextLayout,
    bounds: Rectangle,
    line_spacing: f32,
    max_length: usize,
    caret: usize,
    /// The other end of the selection.
    anchor: usize,
    /// The layout with an input method's composition inserted, and the composition's byte range.
    composed: Option<(TextLayout, Range<usize>)>,
    is_focused: bool,
    is_dragging: bool,
    /// The time since the caret last moved, for blinking.
    blink_seconds: f32,
}

impl TextField {
    /// Creates an empty, unfocused field.
    ///
    /// `bounds` is in logical coordinates, like the mouse position. One line always fits, whatever the height.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if the width or height of `bounds` is below 1.
    pub fn new(font: &SpriteFont, bounds: Rectangle) -> Result<Self> {
        ensure!(
            bounds.size().min_element() > 0,
            OutOfRange,
            "{bounds:?} has a width or height below the limit of 1"
        );
        let options = LayoutOptions::new().with_width(Some(bounds.width as f32));
        Ok(Self {
            layout: TextLayout::new(font, "", options)?,
            bounds,
            line_spacing: font.line_spacing(),
            max_length: 256,
            caret: 0,
            anchor: 0,
            composed: None,
            is_focused: false,
            is_dragging: false,
            blink_seconds: 0.0,
        })
    }

    /// The field's text, without an input method's uncommitted composition.
    pub fn text(&self) -> &str {
        self.layout.text()
    }

    /// Replaces the text, even if it does not fit, and moves the caret to its end.
    ///
    /// # Errors
    ///
    /// As for [`TextLayout::set_text`].
    pub fn set_text(&mut self, text: &str) -> Result<()> {
        self.layout.set_text(text)?;
        self.select(text.len()..)
    }

    /// The selected byte range. With no selection, it is an empty range at the caret.
    pub fn selection(&self) -> Range<usize> {
        self.caret.min(self.anchor)..self.caret.max(self.anchor)
    }

    /// Selects a byte range of the text, and moves the caret to its end.
    ///
    /// # Errors
    ///
    /// As for [`TextLayout::selection`].
    pub fn select(&mut self, range: impl RangeBounds<usize>) -> Result<()> {
        let range = self.layout.checked(range)?;
        (self.anchor, self.caret, self.composed, self.blink_seconds) =
            (range.start, range.end, None, 0.0);
        Ok(())
    }

    /// The field's rectangle, in logical coordinates.
    pub fn bounds(&self) -> Rectangle {
        self.bounds
    }

    /// Moves the field's top left corner, in logical coordinates.
    pub fn set_position(&mut self, position: IVec2) {
        (self.bounds.x, self.bounds.y) = position.into();
    }

    /// The maximum number of `char`s that the user can enter. The default is 256.
    pub fn max_length(&self) -> usize {
        self.max_length
    }

    /// Sets [`max_length`](Self::max_length). Existing text is not truncated.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) unless it is 1 to 65,536.
    pub fn set_max_length(&mut self, length: usize) -> Result<()> {
        let fits = (1..=MAX_LENGTH).contains(&length);
        ensure!(
            fits,
            OutOfRange,
            "a maximum length of {length} is outside the limit of 1 to {MAX_LENGTH}"
        );
        self.max_length = length;
        Ok(())
    }

    /// Whether the field has keyboard focus.
    pub fn is_focused(&self) -> bool {
        self.is_focused
    }

    /// Focuses or unfocuses the field, which enables or disables the input method.
    ///
    /// Unfocus a field before you stop updating it, or the input method keeps consuming the game's keys.
    ///
    /// # Errors
    ///
    /// As for [`Context::set_text_input`].
    pub fn set_focused(&mut self, context: &mut Context, focused: bool) -> Result<()> {
        if focused != self.is_focused {
            context.set_text_input(focused.then(|| self.caret_rectangle()).transpose()?)?;
            (self.is_focused, self.is_dragging, self.composed, self.blink_seconds) =
                (focused, false, None, 0.0);
        }
        Ok(())
    }

    /// Processes this update's typing and clicks, and returns whether the text changed.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the display fails.
    pub fn update(&mut self, context: &mut Context) -> Result<bool> {
        self.blink_seconds += context.time().elapsed_seconds();
        let mut has_changed = false;
        for index in 0..context.events().len() {
            match context.events()[index].clone() {
                Event::MouseButton { button: MouseButton::Left, down, window_position } => {
                    let point = context.device().window_to_logical(window_position);
                    let inside = point
                        .filter(|point| down && self.bounds.contains(point.floor().as_ivec2()));
                    self.set_focused(
                        context,
                        if down { inside.is_some() } else { self.is_focused },
                    )?;
                    self.is_dragging = inside.is_some();
                    inside.into_iter().for_each(|point| self.move_to(self.index_at(point), false));
                }
                Event::MouseMoved { window_position } if self.is_dragging => {
                    let point = context.device().window_to_logical(window_position);
                    point.into_iter().for_each(|point| self.move_to(self.index_at(point), true));
                }
                Event::Focus(false) => self.is_dragging = false,
                _ if !self.is_focused => {}
                Event::Text(typed) => has_changed |= self.replace_selection(&typed)?,
                Event::Composition { text, .. } => self.compose(&text),
                Event::Key(key) if key.down => has_changed |= self.press(context, key)?,
                _ => {}
            }
        }
        if self.is_focused {
            context.set_text_input(Some(self.caret_rectangle()?))?;
        }
        Ok(has_changed)
    }

    /// Draws the text and, if the field is focused, the selection and the caret.
    ///
    /// # Errors
    ///
    /// As for [`SpriteBatch::draw_layout`].
    pub fn draw(&self, batch: &mut SpriteBatch<'_>, color: Color) -> Result<()> {
        let (corner, (layout, _)) = (self.bounds.position(), self.shown());
        let marked = self.composed.as_ref().map_or(self.selection(), |(_, range)| range.clone());
        for area in layout.selection(marked)?.into_iter().filter(|_| self.is_focused) {
            let underline = Rectangle::new(area.x, area.bottom() - 2, area.width, 2);
            let (area, color) =
                if self.composed.is_some() { (underline, color) } else { (area, color * 0.3) };
            batch.fill_rectangle(area.offset(corner), color)?;
        }
        batch.draw_layout(layout, Sprite::at(corner.as_vec2()).with_color(color))?;
        if self.is_focused && self.blink_seconds % BLINK_SECONDS < BLINK_SECONDS / 2.0 {
            batch.fill_rectangle(self.caret_rectangle()?, color)?;
        }
        Ok(())
    }

    /// The displayed layout, and the caret's byte index in it.
    fn shown(&self) -> (&TextLayout, usize) {
        self.composed
            .as_ref()
            .map_or((&self.layout, self.caret), |(layout, range)| (layout, range.end))
    }

    fn caret_rectangle(&self) -> Result<Rectangle> {
        let (layout, caret) = self.shown();
        let top = layout.caret(caret)?.round().as_ivec2();
        Ok(Rectangle::new(top.x - 1, top.y, 2, self.line_spacing as i32)
            .offset(self.bounds.position()))
    }

    fn index_at(&self, point: Vec2) -> usize {
        self.layout.index_at(point - self.bounds.position().as_vec2())
    }

    fn move_to(&mut self, index: usize, selects: bool) {
        (self.caret, self.blink_seconds) = (index, 0.0);
        self.anchor = if selects { self.anchor } else { index };
    }

    /// Returns whether the text has changed.
    fn press(&mut self, context: &mut Context, key: KeyEvent) -> Result<bool> {
        let (selected, selects, control) =
            (self.selection(), key.modifiers.shift, key.modifiers.control);
        let words = || self.text().unicode_word_indices().map(|(at, word)| at..at + word.len());
        let (before, after) = if control {
            let before = words().map(|word| word.start).rfind(|&at| at < self.caret);
            let after = words().map(|word| word.end).find(|&at| at > self.caret);
            (before.unwrap_or(0), after.unwrap_or(self.text().len()))
        } else {
            (self.layout.previous_index(self.caret)?, self.layout.next_index(self.caret)?)
        };
        let caret = self.layout.caret(self.caret)?;
        let line =
            |lines: f32| self.layout.index_at(caret + Vec2::Y * (lines + 0.5) * self.line_spacing);
        let collapses = !selects && !selected.is_empty();
        match key.meaning.or(key.key) {
            Some(Key::Left) => {
                self.move_to(if collapses { selected.start } else { before }, selects)
            }
            Some(Key::Right) => self.move_to(if collapses { selected.end } else { after }, selects),
            Some(Key::Up) => self.move_to(line(-1.0), selects),
            Some(Key::Down) => self.move_to(line(1.0), selects),
            Some(Key::Home) => self.move_to(0, selects),
            Some(Key::End) => self.move_to(self.text().len(), selects),
            Some(erase @ (Key::Backspace | Key::Delete)) => {
                if selected.is_empty() {
                    self.move_to(if erase == Key::Delete { after } else { before }, true);
                }
                return self.replace_selection("");
            }
            Some(Key::A) if control => self.select(..)?,
            Some(copy @ (Key::C | Key::X)) if control && !selected.is_empty() => {
                context.set_clipboard_text(&self.text()[selected])?;
                return Ok(copy == Key::X && self.replace_selection("")?);
            }
            Some(Key::V) if control => {
                return context
                    .clipboard_text()?
                    .map_or(Ok(false), |text| self.replace_selection(&text));
            }
            _ => {}
        }
        Ok(false)
    }

    /// The layout with the selection replaced by `typed`, or `None` if that cannot be laid out.
    fn with_selection_as(&self, typed: &str) -> Option<TextLayout> {
        let (mut text, mut layout) = (self.text().to_owned(), self.layout.clone());
        text.replace_range(self.selection(), typed);
        layout.set_text(&text).ok().map(|()| layout)
    }

    fn compose(&mut self, text: &str) {
        let start = self.selection().start;
        let layout = self.with_selection_as(text).filter(|_| !text.is_empty());
        (self.composed, self.blink_seconds) =
            (layout.map(|layout| (layout, start..start + text.len())), 0.0);
    }

    /// Inserts as many whole grapheme clusters as fit. Tabs and line breaks become spaces.
    fn replace_selection(&mut self, typed: &str) -> Result<bool> {
        let selected = self.selection();
        let kept = self.text().chars().count() - self.text()[selected.clone()].chars().count();
        let room = self.max_length.saturating_sub(kept);
        let plain = typed.chars().map(|c| if c == '\t' || is_line_end(c) { ' ' } else { c });
        // One `char` more than fits shows whether the last grapheme cluster is complete.
        let plain: String = plain.filter(|c| !c.is_control()).take(room + 1).collect();
        let ends: Vec<usize> =
            plain.grapheme_indices(true).map(|(at, letter)| at + letter.len()).collect();
        let fits = |&end: &usize| {
            let is_inside = |layout: TextLayout| {
                layout.lines().len() == 1 || layout.size().y <= self.bounds.height as f32
            };
            plain[..end].chars().count() <= room
                && self.with_selection_as(&plain[..end]).is_some_and(is_inside)
        };
        let end = ends[..ends.partition_point(fits)].last().copied().unwrap_or(0);
        let Some(layout) =
            self.with_selection_as(&plain[..end]).filter(|_| end > 0 || typed.is_empty())
        else {
            return Ok(false);
        };
        let before = std::mem::replace(&mut self.layout, layout);
        self.select(selected.start + end..selected.start + end)?;
        Ok(before.text() != self.text())
    }
}
