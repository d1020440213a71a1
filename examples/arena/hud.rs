//! The score, the health bars and the crosshair, and the fonts that all screens share.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Vec2, vec2};
use cna_llgl::{Color, GraphicsDevice, Rectangle, Sprite, SpriteBatch, SpriteFont, SpriteOptions};

use crate::world::World;

pub const DUSK: Color = Color::rgb(22, 18, 38);
pub const GOLD: Color = Color::rgb(255, 200, 110);
const CYAN: Color = Color::rgb(110, 225, 255);
const RED: Color = Color::rgb(255, 80, 50);

#[derive(Clone)]
pub struct Hud {
    pub text: SpriteFont,
    pub title: SpriteFont,
    /// The text's size in pixels, which all distances are multiples of.
    pub unit: f32,
}

impl Hud {
    pub fn new(device: &GraphicsDevice) -> Result<Self> {
        let unit = 20.0 * device.display_scale();
        let (mut text, mut title) =
            (SpriteFont::built_in(unit)?, SpriteFont::built_in(2.4 * unit)?);
        text.set_outline(unit / 12.0, DUSK)?;
        title.set_outline(unit / 8.0, DUSK)?;
        Ok(Self { text, title, unit })
    }

    /// A rectangle whose offset from `origin` and size are in multiples of `unit`.
    pub fn area(&self, origin: Vec2, sides: [f32; 4]) -> Rectangle {
        let [x, y, width, height] = sides.map(|side| (side * self.unit) as i32);
        Rectangle::new(x, y, width, height).offset(origin.as_ivec2())
    }

    pub fn centered(
        batch: &mut SpriteBatch<'_>,
        font: &SpriteFont,
        text: &str,
        middle: Vec2,
        color: Color,
    ) -> Result<()> {
        let corner = (middle - font.measure(text)? / 2.0).round();
        Ok(batch.draw_string(font, text, Sprite::at(corner).with_color(color))?)
    }

    pub fn bar(
        batch: &mut SpriteBatch<'_>,
        area: Rectangle,
        share: f32,
        color: Color,
    ) -> Result<()> {
        batch.fill_rectangle(area.inflated([2, 2].into()), Color::BLACK * 0.5)?;
        let width = (area.width as f32 * share.clamp(0.0, 1.0)) as i32;
        Ok(batch.fill_rectangle(Rectangle { width, ..area }, color)?)
    }

    pub fn draw(
        &self,
        device: &mut GraphicsDevice,
        world: &World,
        name: &str,
        is_played: bool,
    ) -> Result<()> {
        let (size, unit) = (device.logical_size().as_vec2(), self.unit);
        let (screen, middle) = (Rectangle::from_size(device.logical_size()), size / 2.0);
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        batch.fill_rectangle(screen, RED * (0.3 * world.hero.flash))?;

        let target = world.target.map(|index| &world.foes[index]);
        for way in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|way| way * unit) {
            let color = if target.is_some() { GOLD } else { Color::WHITE };
            batch.draw_line(middle + way * 0.3, middle + way * 0.7, unit / 10.0, color)?;
        }
        if let Some(foe) = target {
            Self::bar(&mut batch, self.area(middle, [-1.5, 1.3, 3.0, 0.2]), foe.health, RED)?;
        }

        batch.draw_string(&self.text, name, Vec2::splat(unit))?;
        Self::bar(
            &mut batch,
            self.area(Vec2::ZERO, [1.0, 2.5, 12.0, 0.5]),
            world.hero.health,
            CYAN,
        )?;
        let score =
            format!("wave  {:>6}\nscore {:>6}\nbest  {:>6}", world.wave, world.score, world.best);
        let corner = vec2(size.x - unit - self.text.measure(&score)?.x, unit).round();
        batch.draw_string(&self.text, &score, Sprite::at(corner).with_color(GOLD))?;

        if !world.hero.stands() {
            Self::centered(
                &mut batch,
                &self.title,
                &format!("{name} has fallen"),
                middle - Vec2::Y * 4.0 * unit,
                GOLD,
            )?;
        }
        let hint = match (is_played, world.score) {
            (false, _) => "Press any key to play",
            (true, 0) => "W A S D run    mouse aims    click fires    Escape pauses",
            (true, _) => "",
        };
        Self::centered(
            &mut batch,
            &self.text,
            hint,
            vec2(middle.x, size.y - 1.6 * unit),
            Color::WHITE,
        )?;
        Ok(batch.end()?)
    }
}
