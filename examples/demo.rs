//! Lanterns over a lake at night: sprites, blending, transforms and text, with art made by code.
//! The lanterns shy away from the mouse, and a click sets off a firework.

mod common;

use std::f32::consts::TAU;
use std::process::ExitCode;

use cna_llgl::anyhow::Result;
use cna_llgl::game::{Context, Game, GameOptions, GameTime, MouseButton};
use cna_llgl::glam::{Mat4, Vec2, Vec3, Vec4, vec2, vec3};
use cna_llgl::*;
use fastrand::Rng;

const SIZE: Vec2 = vec2(1280.0, 720.0);
const SHORE: f32 = 500.0;
const ART_CENTER: Vec2 = Vec2::splat(32.0);

/// Creates a texture from a function of position, with each coordinate from −1 to 1.
fn paint(
    device: &mut GraphicsDevice,
    width: u32,
    height: u32,
    color: impl Fn(Vec2) -> Vec4,
) -> Result<Texture2D> {
    let size = vec2(width as f32, height as f32);
    let texel = |i: u32| {
        color((vec2((i % width) as f32, (i / width) as f32) + 0.5) / size * 2.0 - 1.0).into()
    };
    let texels: Vec<Color> = (0..width * height).map(texel).collect();
    Ok(Texture2D::new(device, width, height, &texels)?)
}

/// Antialiased coverage from a signed distance: 1 well inside the edge, and 0 outside it.
fn coverage(distance: f32, sharpness: f32) -> f32 {
    (-distance * sharpness).clamp(0.0, 1.0)
}

struct Lantern {
    position: Vec2,
    velocity: Vec2,
    /// From 0, the nearest, to 1.
    depth: f32,
    phase: f32,
    tint: Color,
}

struct Spark {
    position: Vec2,
    velocity: Vec2,
    life: f32,
    tint: Color,
}

struct Demo {
    sky: Texture2D,
    hills: Texture2D,
    lantern: Texture2D,
    glow: Texture2D,
    moon: Texture2D,
    font: SpriteFont,
    stars: Vec<Vec3>,
    lanterns: Vec<Lantern>,
    sparks: Vec<Spark>,
    next_firework: f32,
    random: Rng,
}

impl Demo {
    fn load(device: &mut GraphicsDevice) -> Result<Self> {
        let mut random = Rng::with_seed(7);
        let sky = paint(device, 1, 256, |p| {
            let low = (p.y * 0.5 + 0.5).powi(3);
            vec3(0.02, 0.03, 0.12).lerp(vec3(0.55, 0.22, 0.38), low).extend(1.0)
        })?;
        let hills = paint(device, 1280, 160, |p| {
            let ridge = |f: f32, lift: f32| {
                lift + 0.3 * (p.x * f + f).sin()
                    + 0.12 * (p.x * f * 3.1).sin()
                    + 0.04 * (p.x * f * 9.7).sin()
            };
            let [far, near] =
                [ridge(4.0, -0.3), ridge(2.7, 0.35)].map(|top| coverage(top - p.y, 80.0));
            (vec3(0.17, 0.09, 0.24).extend(1.0) * far)
                .lerp(vec3(0.04, 0.03, 0.11).extend(1.0), near)
        })?;
        let lantern = paint(device, 64, 64, |p| {
            let half_width = 0.52 - 0.14 * p.y;
            let edge = ((p.x / half_width).powi(4) + (p.y / 0.85).powi(6)).sqrt() - 1.0;
            let flame = (1.0 - p.distance(vec2(0.0, 0.6)) * 0.6).max(0.0).powi(2);
            let ribs = 0.93 + 0.07 * (p.x / half_width * 9.0).cos();
            (vec3(0.8, 0.45, 0.3).lerp(Vec3::ONE, flame) * ribs).extend(1.0) * coverage(edge, 6.0)
        })?;
        let glow = paint(device, 64, 64, |p| {
            Vec3::splat((1.0 - p.length()).max(0.0).powi(3)).extend(1.0)
        })?;
        let moon = paint(device, 64, 64, |p| {
            Vec4::ONE
                * coverage(p.length() - 0.95, 30.0)
                * coverage(0.85 - p.distance(vec2(-0.4, -0.2)), 20.0)
        })?;
        let stars = (0..260)
            .map(|_| vec3(random.f32() * SIZE.x, random.f32().powi(2) * SHORE, random.f32()))
            .collect();
        let tints = [
            Color::rgb(255, 190, 90),
            Color::rgb(255, 140, 80),
            Color::rgb(255, 220, 140),
            Color::rgb(255, 130, 160),
        ];
        let lanterns = (0..150).map(|i| Lantern {
            position: vec2(random.f32() * SIZE.x, random.f32() * SHORE),
            velocity: Vec2::ZERO,
            depth: random.f32().sqrt().sqrt(),
            phase: random.f32() * TAU,
            tint: tints[i % tints.len()],
        });
        let (lanterns, font) = (lanterns.collect(), SpriteFont::built_in(20.0)?);
        Ok(Self {
            sky,
            hills,
            lantern,
            glow,
            moon,
            font,
            stars,
            lanterns,
            sparks: Vec::new(),
            next_firework: 0.0,
            random,
        })
    }

    fn set_off(&mut self, position: Vec2) {
        let tints = [
            Color::rgb(90, 200, 255),
            Color::rgb(255, 110, 200),
            Color::rgb(140, 255, 160),
            Color::GOLD,
        ];
        let tint = tints[self.random.usize(..tints.len())];
        for _ in 0..220 {
            // Uniform over a sphere, projected onto the screen.
            let speed = 230.0 * (1.0 - self.random.f32().powi(2)).sqrt();
            let velocity = Vec2::from_angle(self.random.f32() * TAU) * speed;
            self.sparks.push(Spark { position, velocity, life: 1.2 + self.random.f32(), tint });
        }
    }

    /// Everything above the water. `transform` draws it upright or as its reflection.
    fn draw_world(&self, device: &mut GraphicsDevice, transform: Mat4, time: f32) -> Result<()> {
        let plain = SpriteOptions::new()
            .with_transform(transform)
            .with_rasterizer(RasterizerState::CULL_NONE);
        let lights = plain.clone().with_blend(BlendState::ADDITIVE);
        let centered = |at: Vec2, scale: f32| {
            Sprite::at(at).with_origin(ART_CENTER).with_scale(Vec2::splat(scale))
        };

        let mut batch = SpriteBatch::begin(device, plain.clone())?;
        batch.draw(&self.sky, Sprite::at(Vec2::ZERO).with_size(SIZE.with_y(SHORE)))?;
        batch.draw(
            &self.moon,
            centered(vec2(1080.0, 120.0), 1.3).with_color(Color::rgb(255, 246, 220)),
        )?;
        batch.end()?;

        let mut batch = SpriteBatch::begin(device, lights.clone())?;
        for star in &self.stars {
            let twinkle = 0.6 + 0.4 * (time * (1.0 + 3.0 * star.z) + star.x).sin();
            batch.draw(
                &self.glow,
                centered(star.truncate(), 0.08 + 0.12 * star.z).with_color(Color::WHITE * twinkle),
            )?;
        }
        for spark in &self.sparks {
            let streak = vec2(0.3 + spark.velocity.length() * 0.006, 0.2);
            let sprite = centered(spark.position, 1.0)
                .with_scale(streak)
                .with_rotation(spark.velocity.to_angle());
            batch.draw(&self.glow, sprite.with_color(spark.tint * (spark.life * 1.5)))?;
        }
        batch.end()?;

        let size = |lantern: &Lantern| 0.14 + 1.1 * (1.0 - lantern.depth);
        let mut batch =
            SpriteBatch::begin(device, plain.with_sort_mode(SpriteSortMode::BackToFront))?;
        batch.draw(&self.hills, Sprite::at(vec2(0.0, SHORE - 160.0)).with_depth(1.0))?;
        for lantern in &self.lanterns {
            let sprite = centered(lantern.position, size(lantern))
                .with_rotation(0.15 * (time + lantern.phase).sin());
            batch.draw(&self.lantern, sprite.with_color(lantern.tint).with_depth(lantern.depth))?;
        }
        batch.end()?;

        let mut batch = SpriteBatch::begin(device, lights)?;
        for lantern in &self.lanterns {
            let flicker = 0.8 + 0.08 * (time * 9.0 + lantern.phase).sin();
            batch.draw(
                &self.glow,
                centered(lantern.position, 3.0 * size(lantern)).with_color(lantern.tint * flicker),
            )?;
        }
        Ok(batch.end()?)
    }
}

impl Game for Demo {
    fn update(&mut self, context: &mut Context) -> Result<()> {
        let (step, time) = (context.time().elapsed_seconds(), context.time().total_seconds());
        let mouse = context.mouse().position();
        if let Some(position) = mouse.filter(|_| context.mouse().was_pressed(MouseButton::Left)) {
            self.set_off(position);
        }
        if time >= self.next_firework {
            self.next_firework = time + 0.7;
            let position =
                vec2(0.1 + 0.8 * self.random.f32(), 0.12 + 0.25 * self.random.f32()) * SIZE;
            self.set_off(position);
        }
        for lantern in &mut self.lanterns {
            let drift = vec2(14.0 * (time * 0.6 + lantern.phase).sin(), -22.0)
                * (2.0 - 1.6 * lantern.depth);
            let away = mouse.map_or(Vec2::ZERO, |mouse| lantern.position - mouse);
            let push = away.normalize_or_zero() * (160.0 - away.length()).max(0.0) * 4.0;
            lantern.velocity = lantern.velocity.lerp(drift + push, 2.0 * step);
            lantern.position += lantern.velocity * step;
            if lantern.position.y < -60.0 {
                lantern.position = vec2(self.random.f32() * SIZE.x, SHORE + 40.0);
            }
        }
        self.sparks.retain_mut(|spark| {
            spark.velocity += (vec2(0.0, 45.0) - spark.velocity * 1.7) * step;
            spark.position += spark.velocity * step;
            spark.life -= step;
            spark.life > 0.0
        });
        Ok(())
    }

    fn draw(&mut self, device: &mut GraphicsDevice, time: GameTime) -> Result<()> {
        let time = time.total_seconds();
        device.clear(Color::BLACK)?;
        // Each half has a viewport of its own, which keeps the other half's sprites out.
        let whole = device.viewport();
        let (width, shore, lake) = (SIZE.x as i32, SHORE as i32, (SIZE.y - SHORE) as i32);
        device.set_viewport(Viewport::new(0, 0, width, shore))?;
        self.draw_world(device, Mat4::IDENTITY, time)?;
        device.set_viewport(Viewport::new(0, shore, width, lake))?;
        let mirror = Mat4::from_scale(vec3(1.0, -lake as f32 / SHORE, 1.0))
            * Mat4::from_translation(Vec3::Y * -SHORE);
        self.draw_world(device, mirror, time)?;
        device.set_viewport(whole)?;

        let FrameStatistics { sprites, draws, .. } = device.statistics();
        let caption = format!(
            "{sprites} sprites in {draws} draws, {:?} driver. Click for a firework.",
            device.driver()
        );
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        batch.fill_rectangle(Rectangle::new(0, shore, width, lake), Color::rgba(2, 8, 24, 110))?;
        for star in &self.stars {
            let at =
                vec2(star.x + 20.0 * (time + star.y).sin(), SHORE + 2.0 + star.z * lake as f32);
            let ripple = Color::rgba(30, 26, 46, 40) * (0.6 + 0.4 * (time * 2.0 + star.x).sin());
            batch.draw_line(at, at + Vec2::X * (20.0 + 70.0 * star.z), 1.5, ripple)?;
        }
        batch.draw_string(&self.font, &caption, vec2(20.0, SIZE.y - 36.0))?;
        Ok(batch.end()?)
    }
}

fn main() -> ExitCode {
    let options = GameOptions::new("Lanterns", SIZE.x as u32, SIZE.y as u32);
    common::run(
        options.with_device(|d| d.with_presentation_mode(PresentationMode::Letterbox)),
        Demo::load,
    )
}
