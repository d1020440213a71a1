//! The pause menu, for the keyboard, the mouse or a pad.

use cna_llgl::anyhow::Result;
use cna_llgl::game::{Context, MouseButton, TextField};
use cna_llgl::glam::{Vec2, vec2};
use cna_llgl::{GraphicsDevice, Rectangle, Sprite, SpriteBatch, SpriteOptions};

use crate::controls::Controls;
use crate::hud::{DUSK, GOLD, Hud};
use crate::settings::{QUALITIES, SHADOWS, Settings};

#[derive(Clone, Copy, PartialEq)]
enum Row {
    Resume,
    Name,
    Quality,
    Shadows,
    Bloom,
    LookSpeed,
    Volume,
    FullScreen,
    Quit,
}

const ROWS: [(Row, &str); 9] = [
    (Row::Resume, "Resume"),
    (Row::Name, "Name"),
    (Row::Quality, "Quality"),
    (Row::Shadows, "Shadows"),
    (Row::Bloom, "Bloom"),
    (Row::LookSpeed, "Look speed"),
    (Row::Volume, "Volume"),
    (Row::FullScreen, "Full screen"),
    (Row::Quit, "Quit"),
];

pub struct Menu {
    pub is_open: bool,
    pub settings: Settings,
    name: TextField,
    selected: usize,
    is_fullscreen: bool,
}

fn row_area(hud: &Hud, middle: Vec2, index: usize) -> Rectangle {
    hud.area(middle, [-11.0, -6.5 + 1.8 * index as f32, 22.0, 1.8])
}

/// Where a row's label starts, and its value.
fn columns(hud: &Hud, row: Rectangle) -> [Vec2; 2] {
    [1.0, 11.0].map(|x| (row.position().as_vec2() + vec2(x, 0.3) * hud.unit).round())
}

impl Menu {
    pub fn new(hud: &Hud, settings: Settings) -> Result<Self> {
        let mut name = TextField::new(&hud.text, hud.area(Vec2::ZERO, [0.0, 0.0, 10.5, 1.3]))?;
        name.set_text("Unit 7")?;
        Ok(Self { is_open: false, settings, name, selected: 0, is_fullscreen: false })
    }

    pub fn name(&self) -> &str {
        self.name.text()
    }

    pub fn update(&mut self, context: &mut Context, hud: &Hud, controls: &Controls) -> Result<()> {
        let middle = context.device().logical_size().as_vec2() / 2.0;
        let (mouse, mut choose) = (context.mouse(), controls.choose);
        self.selected =
            (self.selected as i32 + controls.step.y).rem_euclid(ROWS.len() as i32) as usize;
        let is_under =
            |point: Vec2, index: usize| row_area(hud, middle, index).contains(point.as_ivec2());
        if let Some(index) =
            mouse.position().and_then(|point| (0..ROWS.len()).find(|&i| is_under(point, i)))
            && mouse.was_pressed(MouseButton::Left)
        {
            (self.selected, choose) = (index, true);
        }

        // Activating a row advances its value, which wraps around.
        let (row, step) = (ROWS[self.selected].0, controls.step.x + i32::from(choose));
        let stepped = |value: f32, size: f32, least: i32, most: i32| {
            (((value / size).round() as i32 + step - least).rem_euclid(most - least + 1) + least)
                as f32
                * size
        };
        let settings = &mut self.settings;
        match row {
            Row::Resume if choose => self.is_open = false,
            Row::Quit if choose => context.exit(),
            Row::Quality if step != 0 => {
                settings.choose_quality(stepped(settings.quality as f32, 1.0, 0, 3) as usize)
            }
            Row::Shadows => settings.shadows = stepped(settings.shadows as f32, 1.0, 0, 2) as usize,
            Row::Bloom => settings.bloom ^= step != 0,
            Row::LookSpeed => settings.look_speed = stepped(settings.look_speed, 0.25, 1, 12),
            Row::Volume => settings.volume = stepped(settings.volume, 0.1, 0, 10),
            Row::FullScreen if step != 0 => context.set_fullscreen(!context.is_fullscreen())?,
            _ => {}
        }
        self.is_open &= !controls.pause;
        self.is_fullscreen = context.is_fullscreen();

        self.name
            .set_position(columns(hud, row_area(hud, middle, Row::Name as usize))[1].as_ivec2());
        self.name.update(context)?;
        Ok(self.name.set_focused(context, self.is_open && row == Row::Name)?)
    }

    fn value(&self, row: Row) -> String {
        let switch = |is_on: bool| if is_on { "on" } else { "off" }.to_owned();
        match row {
            Row::Resume | Row::Name | Row::Quit => String::new(),
            Row::Quality => QUALITIES[self.settings.quality].0.to_owned(),
            Row::Shadows => SHADOWS[self.settings.shadows].to_owned(),
            Row::Bloom => switch(self.settings.bloom),
            Row::LookSpeed => format!("{:.2}", self.settings.look_speed),
            Row::Volume if cfg!(feature = "audio") => {
                format!("{:.0}%", self.settings.volume * 100.0)
            }
            Row::Volume => "no audio feature".to_owned(),
            Row::FullScreen => switch(self.is_fullscreen),
        }
    }

    pub fn draw(&self, device: &mut GraphicsDevice, hud: &Hud) -> Result<()> {
        let (screen, middle) =
            (Rectangle::from_size(device.logical_size()), device.logical_size().as_vec2() / 2.0);
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        batch.fill_rectangle(screen, DUSK * 0.4)?;
        batch.fill_rectangle(hud.area(middle, [-12.0, -11.0, 24.0, 21.7]), DUSK * 0.95)?;
        Hud::centered(&mut batch, &hud.title, "Paused", middle - Vec2::Y * 8.8 * hud.unit, GOLD)?;
        for (index, (row, label)) in ROWS.into_iter().enumerate() {
            let area = row_area(hud, middle, index);
            if index == self.selected {
                batch.fill_rectangle(area, GOLD * 0.2)?;
            }
            let [left, right] = columns(hud, area);
            batch.draw_string(&hud.text, label, left)?;
            batch.draw_string(&hud.text, &self.value(row), Sprite::at(right).with_color(GOLD))?;
        }
        self.name.draw(&mut batch, GOLD)?;
        Ok(batch.end()?)
    }
}
