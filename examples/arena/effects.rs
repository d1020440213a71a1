//! Draws the fire and the smoke, the wisps, the bolts and the sparks, with their lights, and the scorch marks.

use std::f32::consts::TAU;

use cna_llgl::glam::{Vec2, Vec3, vec2, vec3};
use cna_llgl::scene::{Billboard, Decal, Light, ModelBatch, RibbonPoint};
use cna_llgl::{Color, Result};

use crate::art::random;
use crate::art::sheet::{GLOW, PUFF, SCORCH, Sheet};
use crate::art::stage::{BRAZIERS, FLAME_HEIGHT};
use crate::world::{SCORCH_SECONDS, World};

const FIRE: Vec3 = vec3(1.0, 0.32, 0.05);
const WISPS: [Vec3; 3] = [vec3(0.1, 0.6, 1.0), vec3(0.8, 0.2, 1.0), vec3(0.15, 1.0, 0.5)];

/// Approximately converts a linear colour to sRGB.
fn color_of(light: Vec3) -> Color {
    let [r, g, b] = (light.powf(0.45) * 255.0).as_u8vec3().into();
    Color::rgb(r, g, b)
}

pub fn draw(batch: &mut ModelBatch<'_>, sheet: &Sheet, world: &World) -> Result<()> {
    for (number, at) in (0..).zip(BRAZIERS) {
        brazier(batch, sheet, vec3(at.x, FLAME_HEIGHT, at.y), world.clock + number as f32 * 0.37)?;
    }
    for (number, light) in (0..).zip(WISPS) {
        wisp(batch, sheet, light, world.clock + number as f32 * 3.0)?;
    }
    for spark in &world.sparks {
        let (size, seconds) = if spark.is_bolt { (0.3, 0.05) } else { (0.07, 0.04) };
        let billboard =
            Billboard::new(spark.at, Vec2::splat(size)).with_stretch(spark.velocity * seconds);
        let brightness = if spark.is_bolt { 14.0 } else { 4.0 + 30.0 * spark.seconds_left };
        let billboard = billboard.with_source(GLOW).with_color(color_of(spark.color));
        batch.draw_billboard(&sheet.fire, billboard.with_intensity(brightness))?;
        if spark.is_bolt {
            batch.add_light(Light::point(spark.at, spark.color, 12.0).with_range(5.0))?;
        }
    }
    scorches(batch, sheet, world)
}

/// The particles are stateless: each position is a function of the time.
fn brazier(batch: &mut ModelBatch<'_>, sheet: &Sheet, base: Vec3, time: f32) -> Result<()> {
    let flicker = 1.0 + 0.15 * (11.0 * time).sin() * (4.3 * time).cos();
    batch.add_light(Light::point(base + Vec3::Y * 0.5, FIRE, 14.0 * flicker).with_range(6.0))?;
    // Each particle's age from 0 to 1, and a random direction.
    let particles = |count: u32, seconds: f32| {
        (0..count).map(move |number| {
            let way = Vec2::from_angle(random(number) * TAU);
            ((time / seconds + number as f32 / count as f32).fract(), vec3(way.x, 0.0, way.y))
        })
    };
    let flames = particles(22, 0.8).map(|(age, way)| {
        let at = base + way * 0.2 * (1.0 - age) + Vec3::Y * (1.1 * age - 0.1);
        Billboard::new(at, vec2(0.55, 0.85) * (1.1 - age))
            .with_source(PUFF)
            .with_rotation(way.x * 0.4)
            .with_color(color_of(vec3(1.0, 0.5, 0.02).lerp(vec3(0.9, 0.1, 0.0), age.sqrt())))
            .with_intensity(0.9)
            .with_opacity((8.0 * age).min(1.0))
    });
    let embers = particles(9, 1.9).map(|(age, way)| {
        let at = base + way * age * (0.6 + 0.2 * (9.0 * age).sin()) + Vec3::Y * 2.6 * age;
        let ember =
            Billboard::new(at, Vec2::splat(0.05)).with_stretch((way * 0.3 + Vec3::Y) * 0.08);
        ember.with_source(GLOW).with_color(color_of(FIRE)).with_intensity(30.0 * (1.0 - age))
    });
    batch.draw_billboards(&sheet.fire, flames.chain(embers))?;
    let smoke = particles(16, 5.0).map(|(age, way)| {
        let at = base + (way * 0.35 + Vec3::X * 1.4 * age) * age + Vec3::Y * (0.9 + 4.5 * age);
        Billboard::new(at, Vec2::splat(0.7 + 2.4 * age))
            .with_source(PUFF)
            .with_rotation(way.x * 3.0 + way.z * age * 2.0)
            .with_color(Color::rgb(64, 62, 66))
            .with_opacity((8.0 * age).min(1.0) * (1.0 - age) * 0.8)
    });
    batch.draw_billboards(&sheet.smoke, smoke)
}

/// Draws a wisp, which circles the pool in nine seconds.
fn wisp(batch: &mut ModelBatch<'_>, sheet: &Sheet, light: Vec3, time: f32) -> Result<()> {
    let place = |time: f32| {
        let angle = time / 9.0 * TAU;
        vec3(angle.cos() * 3.6, 1.6 + 0.8 * (angle * 2.0).sin(), angle.sin() * 3.6)
    };
    batch.add_light(Light::point(place(time), light, 10.0).with_range(5.0))?;
    let head = Billboard::new(place(time), Vec2::splat(0.45)).with_source(GLOW);
    batch.draw_billboard(&sheet.fire, head.with_color(color_of(light)).with_intensity(12.0))?;
    let trail = (0..=20u8).map(|step| {
        let left = 1.0 - f32::from(step) / 20.0;
        let point = RibbonPoint::new(place(time - f32::from(step) * 0.06), 0.25 * left);
        point.with_color(color_of(light)).with_opacity(left)
    });
    batch.draw_ribbon(&sheet.trail, trail)
}

fn scorches(batch: &mut ModelBatch<'_>, sheet: &Sheet, world: &World) -> Result<()> {
    for scorch in world.scorches.iter().filter(|scorch| scorch.age >= 0.0) {
        let mark = |share: f32| {
            let size = Vec2::splat(scorch.size * share).extend(0.5);
            Decal::on_surface(&sheet.texture, scorch.at, scorch.normal, size)
                .with_rotation(scorch.at.x * 9.0)
        };
        let left = ((SCORCH_SECONDS - scorch.age) / 3.0).min(1.0);
        let soot = mark(1.0).with_source(SCORCH).with_color(Color::rgb(14, 11, 10));
        batch.draw_decal(soot.with_roughness(1.0).with_opacity(0.92 * left))?;
        let heat = (1.0 - scorch.age / 2.5).max(0.0);
        let embers = mark(0.5).with_source(PUFF).with_color(color_of(FIRE));
        batch.draw_decal(embers.with_emissive_strength(5.0).with_opacity(heat * heat))?;
    }
    Ok(())
}
