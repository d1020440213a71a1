//! Shapes, triangles, nine-slices and a layer of pixel art. The up and down arrow keys zoom the shapes.

mod common;

use std::f32::consts::{PI, TAU};
use std::process::ExitCode;

use cna_llgl::anyhow::Result;
use cna_llgl::game::{Context, Game, GameOptions, GameTime, Key};
use cna_llgl::glam::{Affine2, Mat4, Vec2, ivec2, vec2, vec3};
use cna_llgl::*;

/// The virtual size. Only the pixel art is rendered at this resolution.
const SIZE: Vec2 = vec2(320.0, 180.0);

struct Shapes {
    camera: Camera2D,
    gear: Path2D,
    panel: Texture2D,
    font: SpriteFont,
}

impl Shapes {
    fn load(device: &mut GraphicsDevice) -> Result<Self> {
        let tooth = |i: u8| {
            Vec2::from_angle(f32::from(i) * TAU / 40.0) * [24.0, 18.0][usize::from(i / 2 % 2)]
        };
        let mut gear = Path2D::new();
        gear.polygon(&(0..40).map(tooth).collect::<Vec<Vec2>>()).circle(Vec2::ZERO, 8.0);

        let texel = |i: i32| {
            let at = ivec2(i % 12, i / 12);
            let inset = at.min(11 - at);
            match (inset.min_element(), inset.max_element()) {
                (_, 0) => Color::TRANSPARENT,
                (0 | 3, _) => Color::SADDLE_BROWN,
                (_, 1..=3) => Color::GOLD,
                (1 | 2, _) => Color::PERU,
                _ if (at / 2).element_sum() % 2 == 0 => Color::rgb(40, 60, 90),
                _ => Color::rgb(50, 80, 110),
            }
        };
        let panel = Texture2D::new(device, 12, 12, &(0..144).map(texel).collect::<Vec<Color>>())?;
        Ok(Self { camera: Camera2D::at(SIZE / 2.0), gear, panel, font: SpriteFont::built_in(7.0)? })
    }

    fn draw_shapes(&self, batch: &mut SpriteBatch<'_>, seconds: f32) -> Result<()> {
        batch.fill_shape(Shape2D::circle(vec2(32.0, 34.0), 22.0), Color::TOMATO)?;
        batch.draw_shape(
            Shape2D::ellipse(vec2(50.0, 34.0), vec2(28.0, 12.0)),
            4.0,
            Color::WHITE * 0.5,
        )?;

        let (dial, sweep) = (vec2(112.0, 34.0), PI * (1.4 + 0.5 * seconds.sin()));
        let round = StrokeStyle::new(5.0).with_cap(LineCap::Round).with_join(LineJoin::Round);
        batch.fill_shape(Shape2D::sector(dial, 15.0, -PI / 2.0, sweep), Color::SEA_GREEN)?;
        batch.draw_shape(Shape2D::arc(dial, 21.0, -PI / 2.0, sweep), round, Color::SPRING_GREEN)?;

        let turned = Affine2::from_angle_translation(seconds / 2.0, vec2(172.0, 34.0));
        let gear = Shape2D::path(&self.gear).with_transform(turned);
        batch.fill_shape(gear, Color::STEEL_BLUE)?;
        batch.draw_shape(gear, 1.0, Color::WHITE)?;

        let button = Shape2D::rounded_rectangle(vec2(206.0, 18.0), vec2(48.0, 32.0), 9.0);
        batch.fill_shape(button, Color::SLATE_BLUE)?;
        batch.draw_shape(button, 1.5, Color::LAVENDER)?;

        let corners =
            [(288.0, 12.0, Color::RED), (312.0, 56.0, Color::LIME), (264.0, 56.0, Color::BLUE)];
        batch.draw_mesh(Mesh2D::new(
            &corners.map(|(x, y, color)| Vertex2D::new(vec2(x, y), color)),
        ))?;

        let zigzag = [vec2(0.0, 30.0), vec2(16.0, 0.0), vec2(36.0, 30.0), vec2(4.0, 14.0)];
        let bevelled = round.with_cap(LineCap::Square).with_join(LineJoin::Bevel);
        for (x, style) in [(14.0, StrokeStyle::new(5.0)), (68.0, round), (122.0, bevelled)] {
            let placed = Affine2::from_translation(vec2(x, 74.0));
            batch.draw_shape(
                Shape2D::polyline(&zigzag).with_transform(placed),
                style,
                Color::GOLD * 0.6,
            )?;
        }
        let mut curve = Path2D::new();
        curve.move_to(vec2(180.0, 102.0)).cubic_to(
            vec2(300.0, 56.0),
            vec2(150.0, 56.0),
            vec2(244.0, 102.0),
        );
        batch.draw_shape(&curve, round, Color::HOT_PINK * 0.6)?;
        for step in (0..12).map(|step| step as f32) {
            let end = vec2(262.0, 70.0) + 44.0 * Vec2::from_angle(step * 0.09);
            batch.draw_shape(
                Shape2D::line(vec2(262.0, 70.0), end),
                0.05 + 0.04 * step,
                Color::WHITE,
            )?;
        }
        Ok(())
    }

    fn draw_panels(&self, batch: &mut SpriteBatch<'_>) -> Result<()> {
        for (x, fill, label) in
            [(8, SliceFill::Stretch, "Stretched"), (88, SliceFill::Tile, "Tiled")]
        {
            let slices = NineSlice::uniform(4).with_fill(fill, fill);
            batch.draw_nine_slice(&self.panel, slices, Rectangle::new(x, 122, 72, 48))?;
            batch.draw_string(&self.font, label, vec2(x as f32 + 8.0, 128.0))?;
        }
        Ok(())
    }

    fn draw_pixel_art(&self, device: &mut GraphicsDevice, seconds: f32) -> Result<()> {
        let drift = Mat4::from_translation(vec3(6.0 * (seconds / 2.0).sin(), 0.0, 0.0));
        let mut canvas = PixelCanvas::begin(device, drift)?;
        let mut batch =
            canvas.batch(SpriteOptions::new().with_sampler(SamplerState::POINT_CLAMP))?;
        let sprite = Sprite::at(vec2(200.0, 146.0))
            .with_origin(Vec2::splat(6.0))
            .with_rotation(seconds + 0.4);
        batch.draw(&self.panel, sprite.with_scale(Vec2::splat(3.0)))?;
        let placed = Affine2::from_angle_translation(-seconds / 2.0, vec2(268.0, 146.0));
        let gear = Shape2D::path(&self.gear).with_transform(placed).with_antialiasing(false);
        batch.fill_shape(gear, Color::STEEL_BLUE)?;
        batch.draw_shape(gear, 1.0, Color::WHITE)?;
        batch.end()?;
        Ok(canvas.end()?)
    }
}

impl Game for Shapes {
    fn update(&mut self, context: &mut Context) -> Result<()> {
        let held = |key| f32::from(context.keyboard().is_down(key));
        let growth = ((held(Key::Up) - held(Key::Down)) * context.time().elapsed_seconds()).exp();
        self.camera.zoom = (self.camera.zoom * growth).clamp(0.05, 100.0);
        Ok(())
    }

    fn draw(&mut self, device: &mut GraphicsDevice, time: GameTime) -> Result<()> {
        device.clear(Color::rgb(24, 26, 38))?;
        let options = SpriteOptions::new().with_transform(self.camera.matrix(device.viewport()));
        let mut batch = SpriteBatch::begin(device, options)?;
        self.draw_shapes(&mut batch, time.total_seconds())?;
        batch.end()?;

        let mut batch = SpriteBatch::begin(
            device,
            SpriteOptions::new().with_sampler(SamplerState::POINT_CLAMP),
        )?;
        self.draw_panels(&mut batch)?;
        batch.end()?;
        self.draw_pixel_art(device, time.total_seconds())
    }
}

fn main() -> ExitCode {
    let options = GameOptions::new("Shapes", 1280, 720).with_device(|device| {
        let device = device.with_virtual_size(SIZE.x as u32, SIZE.y as u32);
        device.with_presentation_mode(PresentationMode::IntegerScale)
    });
    common::run(options, Shapes::load)
}
