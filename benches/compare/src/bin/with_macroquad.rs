//! The workloads of sprites and circles on macroquad, with its default batching.

use anyhow::{Context, Result};
use compare::{scene, timing};
use macroquad::miniquad::conf::Platform;
use macroquad::prelude as mq;

async fn run() -> Result<()> {
    let timing::Arguments { workload, frames, scale, screenshot } = timing::Arguments::parse()?;
    let name = workload.context("name a workload")?;
    let (circles, sprites) =
        if name == "circles" { (scene::CIRCLES, "empty") } else { (0, &name[..]) };
    let (count, textures) =
        scene::sprite_counts(sprites).with_context(|| format!("no workload {name:?}"))?;
    let side = scene::SPRITE_SIDE as u16;
    // macroquad blends straight alpha.
    let texture =
        |index| mq::Texture2D::from_rgba8(side, side, &scene::sprite_texels(index, false));
    let textures: Vec<mq::Texture2D> = (0..textures).map(texture).collect();

    let mut clock = timing::Clock::new(frames);
    while let Some(frame) = clock.tick() {
        mq::clear_background(scene::BACKGROUND.into());
        for (number, texture) in (0..count * scale).zip(textures.iter().cycle()) {
            let position = scene::sprite_position(number);
            mq::draw_texture(texture, position.x, position.y, mq::WHITE);
        }
        for number in 0..circles * scale {
            let (center, color) = (scene::sprite_position(number), scene::shape_color(number));
            mq::draw_circle(center.x, center.y, scene::CIRCLE_RADIUS, color.into());
        }
        if let (0, Some(path)) = (frame, &screenshot) {
            let picture = image::RgbaImage::from_raw(
                scene::WIDTH,
                scene::HEIGHT,
                mq::get_screen_data().bytes,
            );
            image::imageops::flip_vertical(&picture.context("the window has another size")?)
                .save(path)?;
        }
        mq::next_frame().await;
    }
    clock.report(&name);
    Ok(())
}

fn main() {
    let settings = mq::Conf {
        window_width: scene::WIDTH as i32,
        window_height: scene::HEIGHT as i32,
        sample_count: 0,
        platform: Platform { swap_interval: Some(0), ..Platform::default() },
        ..mq::Conf::default()
    };
    macroquad::Window::from_config(settings, async {
        run().await.expect("the workload should run")
    });
}
