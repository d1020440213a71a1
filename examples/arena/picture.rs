//! Draws the world.

use std::f32::consts::TAU;

use cna_llgl::glam::camera::rh::proj::directx::perspective;
use cna_llgl::glam::{Mat4, Quat, Vec2, Vec3, vec3};
use cna_llgl::scene::{Finish, Light, ModelBatch, ModelPlacement, SceneOptions, ShadowOptions};
use cna_llgl::{Color, Fog, GraphicsDevice, Result};

use crate::art::sky::{SUN, SUNLIGHT};
use crate::art::stage::{BRAZIERS, FLAME_HEIGHT};
use crate::art::{Art, random};
use crate::settings::{QUALITIES, Settings};
use crate::world::World;

const FIRE: Vec3 = vec3(1.0, 0.32, 0.05);
const WISPS: [Vec3; 3] = [vec3(0.1, 0.6, 1.0), vec3(0.8, 0.2, 1.0), vec3(0.15, 1.0, 0.5)];

/// Compiles the shaders of every setting, so that none has to be in the middle of the game.
pub fn warm_up(
    device: &mut GraphicsDevice,
    art: &Art,
    world: &World,
    settings: &Settings,
) -> Result<()> {
    let mut plain = *settings;
    (plain.shadows, plain.bloom) = (0, false);
    draw(device, art, world, &plain).and(draw(device, art, world, settings))
}

pub fn draw(
    device: &mut GraphicsDevice,
    art: &Art,
    world: &World,
    settings: &Settings,
) -> Result<()> {
    let (_, resolution, samples, anisotropy) = QUALITIES[settings.quality];
    let finish = Finish::new().with_resolution(resolution).with_samples(samples);
    let finish = finish.with_bloom(if settings.bloom { 0.08 } else { 0.0 });
    let light = finish.target(device)?;
    device.set_render_target(&light)?;
    device.clear(Color::BLACK)?;
    let projection = perspective(0.95, device.viewport().aspect_ratio(), 0.2, 400.0);
    let shadows = ShadowOptions::new().with_distance(Some(45.0));
    let options = SceneOptions::new(world.view(), projection)
        .with_environment(&art.sky)
        .with_sky(true)
        .with_environment_intensity(0.75)
        .with_max_anisotropy(anisotropy)
        .with_fog(Some(Fog::new(vec3(0.8, 0.6, 0.58), 25.0, 260.0)))
        .with_shadows(if settings.shadows < 2 {
            shadows.with_cascades(1)
        } else {
            shadows.with_cascades(3)
        });
    let mut batch = ModelBatch::begin(device, options)?;
    batch.add_light(Light::directional(-SUN, SUNLIGHT, 4.5).with_shadows(settings.shadows > 0))?;
    batch.draw(&art.stage, &art.stage.rest_pose(), Mat4::IDENTITY)?;
    for robot in world.foes.iter().chain([&world.hero]) {
        let tint = Vec3::ONE + robot.flash * vec3(2.0, 1.0, 0.5);
        batch.draw(
            &robot.model,
            robot.player.pose(),
            ModelPlacement::new(robot.world()).with_tint(tint),
        )?;
    }
    glows(&mut batch, art, world)?;
    batch.end()?;
    device.set_back_buffer()?;
    finish.draw(device, &light)
}

/// The flames, the wisps that circle the pool, the bolts and the sparks, with their lights.
fn glows(batch: &mut ModelBatch<'_>, art: &Art, world: &World) -> Result<()> {
    let pose = art.orb.rest_pose();
    let orb = |batch: &mut ModelBatch<'_>,
               at: Vec3,
               way: Vec3,
               [radius, length]: [f32; 2],
               light: Vec3| {
        let turn = Quat::from_rotation_arc(Vec3::Y, way.normalize_or(Vec3::Y));
        let place = Mat4::from_scale_rotation_translation(vec3(radius, length, radius), turn, at);
        batch.draw(&art.orb, &pose, ModelPlacement::new(place).with_tint(light).with_shadows(false))
    };
    for (number, at) in (0..).zip(BRAZIERS) {
        let (base, time) = (vec3(at.x, FLAME_HEIGHT, at.y), world.clock + number as f32 * 0.37);
        let flicker = 1.0 + 0.15 * (11.0 * time).sin() * (4.3 * time).cos();
        batch
            .add_light(Light::point(base + Vec3::Y * 0.5, FIRE, 14.0 * flicker).with_range(6.0))?;
        for tongue in 0..14 {
            let risen = (time * 1.3 + tongue as f32 / 14.0).fract();
            let aside = Vec2::from_angle(random(tongue) * TAU + time) * 0.24 * (1.0 - risen);
            let (at, radius) = (base + vec3(aside.x, risen - 0.2, aside.y), 0.17 * (1.02 - risen));
            let light = vec3(3.2, 1.9, 0.15).lerp(vec3(1.3, 0.12, 0.0), risen.sqrt());
            orb(batch, at, Vec3::Y, [radius, radius * 2.2], light)?;
        }
    }
    for (number, color) in (0..).zip(WISPS) {
        let place = |time: f32| {
            let angle = (time / 9.0 + number as f32 / 3.0) * TAU;
            vec3(angle.cos() * 3.6, 1.6 + 0.8 * (angle * 2.0).sin(), angle.sin() * 3.6)
        };
        batch.add_light(Light::point(place(world.clock), color, 10.0).with_range(5.0))?;
        for trail in 0..8 {
            let radius = 0.12 / (1.0 + trail as f32 * 0.6);
            orb(
                batch,
                place(world.clock - trail as f32 * 0.07),
                Vec3::Y,
                [radius; 2],
                color * 6.0,
            )?;
        }
    }
    for spark in &world.sparks {
        let size = if spark.is_bolt {
            [0.05, 0.7]
        } else {
            [0.04, 0.2].map(|side| side * (spark.seconds_left + 0.1))
        };
        orb(batch, spark.at, spark.velocity, size, spark.color * 7.0)?;
        if spark.is_bolt {
            batch.add_light(Light::point(spark.at, spark.color, 12.0).with_range(5.0))?;
        }
    }
    Ok(())
}
