//! A text field with a caret and a selection.

use std::ops::Range;

use cna_llgl::game::{Context, Event, Key, MouseButton};
use cna_llgl::glam::Vec2;
use cna_llgl::text::{LayoutOptions, TextLayout};
use cna_llgl::{Color, Rectangle, Result, SpriteBatch, SpriteFont};

pub struct Field {
    layout: TextLayout,
    corner: Vec2,
    line_height: i32,
    caret: usize,
    /// The other end of the selection.
    anchor: usize,
}

impl Field {
    pub fn new(
        font: &SpriteFont,
        text: &str,
        selected: Range<usize>,
        corner: Vec2,
        width: f32,
    ) -> Result<Self> {
        let layout = TextLayout::new(font, text, LayoutOptions::new().with_width(Some(width)))?;
        let line_height = font.line_spacing() as i32;
        Ok(Self { layout, corner, line_height, anchor: selected.start, caret: selected.end })
    }

    fn selected(&self) -> Range<usize> {
        self.caret.min(self.anchor)..self.caret.max(self.anchor)
    }

    fn replace_selection(&mut self, typed: &str) -> Result<()> {
        let (mut text, selected) = (self.layout.text().to_owned(), self.selected());
        text.replace_range(selected.clone(), typed);
        (self.caret, self.anchor) = (selected.start + typed.len(), selected.start + typed.len());
        self.layout.set_text(&text)
    }

    fn caret_rectangle(&self) -> Result<Rectangle> {
        let top = (self.corner + self.layout.caret(self.caret)?).round().as_ivec2();
        Ok(Rectangle::new(top.x - 1, top.y, 2, self.line_height))
    }

    pub fn update(&mut self, context: &mut Context) -> Result<()> {
        for event in context.events() {
            match event {
                Event::Text(typed) => self.replace_selection(typed)?,
                Event::Key(key) if key.down => {
                    let before = self.layout.previous_index(self.caret)?;
                    match key.meaning {
                        Some(Key::Left) => self.caret = before,
                        Some(Key::Right) => self.caret = self.layout.next_index(self.caret)?,
                        Some(Key::Backspace) => {
                            self.caret =
                                if self.caret == self.anchor { before } else { self.caret };
                            self.replace_selection("")?;
                        }
                        _ => continue,
                    }
                    if !key.modifiers.shift {
                        self.anchor = self.caret;
                    }
                }
                _ => {}
            }
        }
        let mouse = context.mouse();
        // A tap can be over before the update.
        let is_pressed = mouse.was_pressed(MouseButton::Left);
        let is_dragging = is_pressed || mouse.is_down(MouseButton::Left);
        if let Some(pointer) = mouse.position().filter(|_| is_dragging) {
            self.caret = self.layout.index_at(pointer - self.corner);
            if is_pressed {
                self.anchor = self.caret;
            }
        }
        context.set_text_input(Some(self.caret_rectangle()?))
    }

    pub fn draw(&self, batch: &mut SpriteBatch<'_>) -> Result<()> {
        let (corner, size) = (self.corner.as_ivec2(), self.layout.size().as_ivec2());
        let frame = Rectangle::new(corner.x - 10, corner.y - 8, size.x + 20, size.y + 16);
        batch.fill_rectangle(frame, Color::rgb(14, 18, 28))?;
        for Rectangle { x, y, width, height } in self.layout.selection(self.selected())? {
            let covered = Rectangle::new(corner.x + x, corner.y + y, width, height);
            batch.fill_rectangle(covered, Color::rgb(50, 90, 160))?;
        }
        batch.draw_layout(&self.layout, self.corner)?;
        batch.fill_rectangle(self.caret_rectangle()?, Color::GOLD)
    }
}
