//! Draws the world.

use cna_llgl::glam::camera::rh::proj::directx::perspective;
use cna_llgl::glam::{Mat4, vec3};
use cna_llgl::scene::{
    AmbientOcclusion, Finish, Light, ModelBatch, ModelPlacement, PrepareOptions, SceneOptions,
    ShadowOptions,
};
use cna_llgl::{Color, Fog, GraphicsDevice, Result};

use crate::art::Art;
use crate::art::sky::{SUN, SUNLIGHT};
use crate::effects;
use crate::settings::{QUALITIES, Settings};
use crate::world::World;

/// The number of [`prepare`] steps: four for the initial quality, and four for each lower one.
pub fn preparations(device: &GraphicsDevice) -> usize {
    4 * (Settings::new(device).quality + 1)
}

/// Precompiles one step's shaders, so that none is compiled in the middle of the game.
pub fn prepare(device: &mut GraphicsDevice, art: &Art, step: usize) -> Result<()> {
    let mut settings = Settings::new(device);
    settings.quality = step / 4;
    let finish = finish(&settings);
    let light = finish.target(device)?;
    device.set_render_target(&light)?;
    let options = PrepareOptions::new(options(device, art, Mat4::IDENTITY, &settings));
    let (robot, sheet) = (robot_placement(art, Mat4::IDENTITY), &art.sheet);
    match step % 4 {
        0 => ModelBatch::prepare(device, options.with_fading(false), &art.stage, Mat4::IDENTITY),
        1 => ModelBatch::prepare(device, options, &art.hero, robot),
        2 => ModelBatch::prepare(device, options, &art.foe, robot),
        _ => [&sheet.fire, &sheet.smoke, &sheet.trail]
            .into_iter()
            .try_for_each(|material| ModelBatch::prepare_billboards(device, options, material)),
    }?;
    device.set_back_buffer()?;
    // Alternate, so that `Finish` is prepared both with and without bloom.
    if step.is_multiple_of(2) { finish } else { finish.with_bloom(0.0) }.prepare(device)
}

pub fn draw(
    device: &mut GraphicsDevice,
    art: &Art,
    world: &World,
    settings: &Settings,
) -> Result<()> {
    let finish = finish(settings);
    let light = finish.target(device)?;
    device.set_render_target(&light)?;
    device.clear(Color::BLACK)?;
    let options = options(device, art, world.view(), settings);
    let mut batch = ModelBatch::begin(device, options)?;
    batch.add_light(Light::directional(-SUN, SUNLIGHT, 4.5).with_shadows(settings.shadows > 0))?;
    batch.draw(&art.stage, &art.stage.rest_pose(), Mat4::IDENTITY)?;
    for robot in world.foes.iter().chain([&world.hero]) {
        art.sheet.flash.set("flash", robot.flash)?;
        let placement = robot_placement(art, robot.world()).with_opacity(robot.opacity());
        batch.draw(&robot.model, robot.player.pose(), placement)?;
    }
    effects::draw(&mut batch, &art.sheet, world)?;
    batch.end()?;
    device.set_back_buffer()?;
    finish.draw(device, &light)
}

fn robot_placement(art: &Art, world: Mat4) -> ModelPlacement<'_> {
    ModelPlacement::new(world).with_shader(&art.sheet.flash)
}

fn finish(settings: &Settings) -> Finish {
    let (_, resolution, samples, _) = QUALITIES[settings.quality];
    let finish =
        Finish::new().with_resolution(resolution).with_samples(samples).with_fxaa(samples == 1);
    finish.with_bloom(if settings.bloom { 0.08 } else { 0.0 })
}

fn options<'a>(
    device: &GraphicsDevice,
    art: &'a Art,
    view: Mat4,
    settings: &Settings,
) -> SceneOptions<'a> {
    let (_, resolution, _, anisotropy) = QUALITIES[settings.quality];
    let projection = perspective(0.95, device.viewport().aspect_ratio(), 0.2, 400.0);
    let shadows = ShadowOptions::new().with_distance(Some(45.0));
    SceneOptions::new(view, projection)
        .with_environment(&art.sky)
        .with_sky(true)
        .with_environment_intensity(0.75)
        .with_ambient_occlusion(
            (resolution == 1.0).then(|| AmbientOcclusion::new().with_strength(2.0)),
        )
        .with_max_anisotropy(anisotropy)
        .with_fog(Some(Fog::new(vec3(0.8, 0.6, 0.58), 25.0, 260.0)))
        .with_shadows(shadows.with_cascades(if settings.shadows < 2 { 1 } else { 3 }))
}
