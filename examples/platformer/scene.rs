//! Draws the world: the map's background layers, the characters, the foreground layers, and then the lights.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Mat4, Vec2, vec2};
use cna_llgl::{Color, GraphicsDevice, SamplerState, Sprite, SpriteBatch, SpriteOptions};
use cna_llgl_2d::{Atlas, Frame, MapOptions};

use crate::effects::Effects;
use crate::world::World;

/// `camera` is the top left corner of the view.
pub fn draw(
    device: &mut GraphicsDevice,
    world: &World,
    (atlas, effects): (&Atlas, &Effects),
    camera: Vec2,
) -> Result<()> {
    let options = SpriteOptions::new()
        .with_sampler(SamplerState::POINT_CLAMP)
        .with_transform(Mat4::from_translation(-camera.extend(0.0)));
    let mut batch = SpriteBatch::begin(device, options)?;
    let (map, now) = (&world.level.map, MapOptions::new().with_time(world.seconds));
    let things = map.layer_index("Things")?;
    map.draw_layers(&mut batch, ..things, now)?;
    draw_figures(&mut batch, world, atlas)?;
    map.draw_layers(&mut batch, things.., now)?;
    effects.draw(&mut batch)?;
    draw_lights(&mut batch, world, atlas.frame("glow")?)?;
    Ok(batch.end()?)
}

fn draw_figures(batch: &mut SpriteBatch, world: &World, atlas: &Atlas) -> Result<()> {
    let World { seconds, player, .. } = world;
    let mut draw = |frame: &Frame, feet: Vec2, direction: f32| {
        let sprite = Sprite::at(feet.round()).with_origin(vec2(8.0, 16.0));
        frame.draw(batch, sprite.with_scale(vec2(direction, 1.0)))
    };
    for lantern in world.level.find("lantern") {
        let is_lit = lantern.x <= world.checkpoint.x;
        draw(atlas.frame(if is_lit { "lantern_lit" } else { "lantern" })?, lantern, 1.0)?;
    }
    for &coin in &world.coins {
        let bob = Vec2::Y * ((seconds * 3.0 + coin.x * 0.06).sin() * 1.5 - 1.0);
        draw(atlas.animation("coin")?.frame_at(seconds + coin.x / 144.0), coin + bob, 1.0)?;
    }
    for slime in &world.slimes {
        draw(atlas.animation("slime")?.frame_at(*seconds), slime.position, slime.direction)?;
    }
    let pose = match (player.on_ground, player.velocity.x.abs() > 5.0) {
        (false, _) => "fox_jump",
        (true, true) => "fox_run",
        (true, false) => "fox_stand",
    };
    let direction = if player.faces_left { -1.0 } else { 1.0 };
    draw(atlas.animation(pose)?.frame_at(*seconds), player.position, direction)
}

fn draw_lights(batch: &mut SpriteBatch, world: &World, glow: &Frame) -> Result<()> {
    let lanterns = world.level.find("lantern").filter(|at| at.x <= world.checkpoint.x);
    let flames = lanterns.map(|foot| foot - Vec2::Y * 11.0).chain(world.level.find("window"));
    let flames = flames.map(|at| (at, 68.0 + 2.0 * (world.seconds * 11.0 + at.x).sin(), 0.6));
    let coins = world.coins.iter().map(|&foot| (foot - Vec2::Y * 9.0, 28.0, 0.3));
    flames.chain(coins).try_for_each(|(at, size, strength)| {
        // A premultiplied colour with an alpha of 0 blends additively.
        let sprite = Sprite::at(at).with_color(Color::rgba(255, 170, 64, 0) * strength);
        glow.draw(batch, sprite.with_origin(glow.size() / 2.0).with_size(Vec2::splat(size)))
    })
}
