//! Draws the world.

use cna_llgl::glam::camera::rh::proj::directx::perspective;
use cna_llgl::glam::{Mat4, vec3};
use cna_llgl::scene::{
    AmbientOcclusion, Finish, Light, ModelBatch, ModelPlacement, SceneOptions, ShadowOptions,
};
use cna_llgl::{Color, Fog, GraphicsDevice, Result};

use crate::art::Art;
use crate::art::sky::{SUN, SUNLIGHT};
use crate::effects;
use crate::settings::{QUALITIES, Settings};
use crate::world::World;

/// Compiles the shaders of every setting, so that none has to be in the middle of the game.
pub fn warm_up(
    device: &mut GraphicsDevice,
    art: &Art,
    world: &World,
    settings: &Settings,
) -> Result<()> {
    for (shadows, quality) in [(0, 0), (0, 2), (2, 0), (2, 2)] {
        let mut other = *settings;
        (other.shadows, other.quality, other.bloom) = (shadows, quality, shadows > 0);
        draw_with(device, art, world, &other, |batch| {
            // Robots fade only later.
            [&art.hero, &art.foe].into_iter().try_for_each(|model| {
                let placement = robot_placement(art, Mat4::IDENTITY).with_opacity(0.5);
                batch.draw(model, &model.rest_pose(), placement)
            })
        })?;
    }
    Ok(())
}

fn robot_placement(art: &Art, world: Mat4) -> ModelPlacement<'_> {
    ModelPlacement::new(world).with_shader(&art.sheet.flash).with_decals(false)
}

pub fn draw(
    device: &mut GraphicsDevice,
    art: &Art,
    world: &World,
    settings: &Settings,
) -> Result<()> {
    draw_with(device, art, world, settings, |_| Ok(()))
}

fn draw_with(
    device: &mut GraphicsDevice,
    art: &Art,
    world: &World,
    settings: &Settings,
    more: impl FnOnce(&mut ModelBatch<'_>) -> Result<()>,
) -> Result<()> {
    let (_, resolution, samples, anisotropy) = QUALITIES[settings.quality];
    let finish =
        Finish::new().with_resolution(resolution).with_samples(samples).with_fxaa(samples == 1);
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
        .with_ambient_occlusion(
            (resolution == 1.0).then(|| AmbientOcclusion::new().with_strength(2.0)),
        )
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
        art.sheet.flash.set("flash", robot.flash)?;
        let placement = robot_placement(art, robot.world()).with_opacity(robot.opacity());
        batch.draw(&robot.model, robot.player.pose(), placement)?;
    }
    effects::draw(&mut batch, &art.sheet, world)?;
    more(&mut batch)?;
    batch.end()?;
    device.set_back_buffer()?;
    finish.draw(device, &light)
}
