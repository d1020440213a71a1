//! The order of sprites, however they are sorted and merged.

use cna_llgl::SpriteSortMode::*;
use cna_llgl::glam::{Vec2, vec2};
use cna_llgl::*;

use crate::common::*;
use crate::*;

#[test]
fn every_sort_mode_is_stable_over_many_textures_of_all_sizes() -> Result<()> {
    const SIDE: i32 = 48;
    let mut device = device(SIDE as u32, SIDE as u32);
    let mut random = fastrand::Rng::with_seed(3);
    let textures: Vec<Texture2D> =
        (0..40).map(|i| solid(&mut device, Color::rgb(6 * i, 255, 255))).collect();
    for mode in [Deferred, Immediate, Texture, BackToFront, FrontToBack] {
        for texture_count in [1, 2, 3, 5, 11, 40] {
            let mut sprites: Vec<(usize, Rectangle, f32, u8)> = (0..=255)
                .map(|number| {
                    let side = if random.u8(..20) == 0 { 36 } else { 6 };
                    let place =
                        Rectangle::new(random.i32(-4..SIDE), random.i32(-4..SIDE), side, side);
                    (
                        random.usize(..texture_count),
                        place,
                        [0.0, -0.0, 0.25, 1.0][random.usize(..4)],
                        number,
                    )
                })
                .collect();
            device.clear(BLACK)?;
            let mut batch =
                SpriteBatch::begin(&mut device, SpriteOptions::new().with_sort_mode(mode))?;
            for &(texture, place, depth, number) in &sprites {
                batch.draw(
                    &textures[texture],
                    Sprite::from(place).with_depth(depth).with_color(Color::rgb(255, number, 0)),
                )?;
            }
            batch.end()?;

            let arrival: Vec<usize> = sprites.iter().map(|sprite| sprite.0).collect();
            match mode {
                Texture => sprites
                    .sort_by_key(|sprite| arrival.iter().position(|&texture| texture == sprite.0)),
                BackToFront => sprites.sort_by(|a, b| b.2.partial_cmp(&a.2).unwrap()),
                FrontToBack => sprites.sort_by(|a, b| a.2.partial_cmp(&b.2).unwrap()),
                _ => {}
            }
            let expected = (0..SIDE * SIDE).map(|i| {
                let top =
                    sprites.iter().rfind(|sprite| sprite.1.contains((i % SIDE, i / SIDE).into()));
                top.map_or(BLACK, |sprite| Color::rgb(6 * sprite.0 as u8, sprite.3, 0))
            });
            assert!(
                device.back_buffer_data()?.into_iter().eq(expected),
                "{mode:?}, {texture_count} textures"
            );
        }
    }
    Ok(())
}

#[test]
fn a_batch_has_no_limit() -> Result<()> {
    let mut device = device(400, 300);
    let white = solid(&mut device, WHITE);
    let color = |i: u32| Color::rgb(i as u8, (i >> 8) as u8, (i >> 16) as u8);
    let mut batch = SpriteBatch::begin(&mut device, sharp())?;
    for i in 0..120_000 {
        batch.draw(
            &white,
            Sprite::at(vec2((i % 400) as f32, (i / 400) as f32)).with_color(color(i)),
        )?;
    }
    batch.end()?;
    assert!(device.back_buffer_data()?.into_iter().eq((0..120_000).map(color)));
    Ok(())
}

#[test]
fn a_long_batch_keeps_its_order_and_its_textures_in_every_sort_mode() -> Result<()> {
    let mut device = device(64, 64);
    let textures: Vec<Texture2D> =
        (0..20).map(|i| solid(&mut device, Color::rgb(255, 255, i))).collect();
    let mut random = fastrand::Rng::with_seed(5);
    let sprites: Vec<(u16, usize, usize, f32)> = (0..20_000)
        .map(|number| {
            (number, random.usize(..4096), usize::from(number) % 20, random.f32().powi(4))
        })
        .collect();
    for mode in [Deferred, Texture, BackToFront, FrontToBack] {
        device.clear(BLACK)?;
        let mut batch = SpriteBatch::begin(&mut device, sharp().with_sort_mode(mode))?;
        for &(number, pixel, texture, depth) in &sprites {
            let [r, g] = number.to_le_bytes();
            let sprite =
                Sprite::at(vec2((pixel % 64) as f32, (pixel / 64) as f32)).with_depth(depth);
            batch.draw(&textures[texture], sprite.with_color(Color::rgb(r, g, 255)))?;
        }
        batch.end()?;

        let (mut sorted, mut expected) = (sprites.clone(), [BLACK; 4096]);
        match mode {
            Texture => sorted.sort_by_key(|sprite| sprite.2),
            BackToFront => sorted.sort_by(|a, b| b.3.total_cmp(&a.3)),
            FrontToBack => sorted.sort_by(|a, b| a.3.total_cmp(&b.3)),
            _ => {}
        }
        for (number, pixel, texture, _) in sorted {
            expected[pixel] = Color::rgb(number as u8, (number >> 8) as u8, texture as u8);
        }
        assert!(device.back_buffer_data()? == expected, "{mode:?}");
    }
    Ok(())
}

#[test]
fn a_long_batch_that_cannot_be_drawn_says_so_at_its_end() -> Result<()> {
    let device = &mut *extended_device(1, 1);
    let (white, target) =
        (solid(device, WHITE), RenderTarget2D::new(device, 1, 1, RenderTargetOptions::new())?);
    device.set_render_target(&target)?;
    let stencil = DepthStencilState::NONE.with_stencil_enable(true);
    let mut batch = SpriteBatch::begin(device, sharp().with_depth_stencil(stencil))?;
    (0..1 << 14).try_for_each(|_| batch.draw(&white, Vec2::ZERO))?;
    assert_refused(batch.end(), ErrorKind::InvalidOperation, &["stencil"]);
    Ok(())
}

#[test]
fn a_nan_depth_is_refused_by_name_and_upsets_no_other_sprite() -> Result<()> {
    let mut device = device(2, 1);
    let white = solid(&mut device, WHITE);
    let mut batch = SpriteBatch::begin(&mut device, sharp().with_sort_mode(BackToFront))?;
    batch.draw(&white, Sprite::at(Vec2::ZERO).with_color(RED).with_depth(0.2))?;
    for _ in 0..50 {
        assert_refused(
            batch.draw(&white, Sprite::at(Vec2::X).with_depth(f32::NAN)),
            ErrorKind::InvalidArgument,
            &["depth NaN"],
        );
    }
    batch.draw(&white, Sprite::at(Vec2::ZERO).with_color(BLUE).with_depth(0.8))?;
    batch.end()?;
    assert_eq!(letters(&mut device), "R.");
    Ok(())
}

#[test]
fn a_dropped_batch_draws_and_its_error_comes_at_present() -> Result<()> {
    let mut device = device(1, 1);
    let white = solid(&mut device, WHITE);
    SpriteBatch::begin(&mut device, sharp())?.draw(&white, Vec2::ZERO)?;
    assert_eq!(letters(&mut device), "W");

    let source =
        "uniform sampler2D noise; out vec4 c; void main() { c = texture(noise, vec2(0)); }";
    let effect = ShaderEffect::fragment(&mut device, source)?;
    SpriteBatch::begin(&mut device, sharp().with_effect(&effect))?.draw(&white, Vec2::ZERO)?;
    assert_refused(device.present(), ErrorKind::InvalidOperation, &["sprite batch", "`noise`"]);
    device.present()
}

#[test]
fn many_sprites_in_one_call_come_out_as_with_a_call_each() -> Result<()> {
    let mut device = device(32, 32);
    let mut random = fastrand::Rng::with_seed(5);
    let sheet = Texture2D::new(&mut device, 2, 2, &[RED, GREEN, BLUE, WHITE])?;
    let textures = [solid(&mut device, WHITE), sheet];
    // The first run is longer than a deferred batch's queue.
    for (mode, count) in [(Deferred, 9000), (Deferred, 60), (Immediate, 60), (BackToFront, 60)] {
        let sprites = (0..count).map(|_| {
            Sprite::at(vec2(random.f32(), random.f32()) * 32.0)
                .with_source(Rectangle::new(random.i32(0..2), 0, 1, 2))
                .with_scale(vec2(if random.u8(..9) == 0 { -3.0 } else { 3.0 }, 2.0))
                .with_color(Color::rgb(255, random.u8(..), 255))
                .with_depth(random.f32())
        });
        let sprites: Vec<Sprite> = sprites.collect();
        let mut picture = |is_one_call: bool| {
            device.clear(BLACK)?;
            let mut batch = SpriteBatch::begin(&mut device, sharp().with_sort_mode(mode))?;
            for (texture, run) in textures.iter().zip(sprites.chunks(count * 19 / 20)) {
                if is_one_call {
                    batch.draw_all(texture, run.iter().copied())?;
                } else {
                    run.iter().try_for_each(|&sprite| batch.draw(texture, sprite))?;
                }
            }
            batch.end()?;
            device.back_buffer_data()
        };
        assert!(picture(true)? == picture(false)?, "{mode:?}");
    }
    device.clear(BLACK)?;
    let mut batch = SpriteBatch::begin(&mut device, sharp())?;
    let sprites = [Vec2::ZERO, Vec2::X, Vec2::NAN, Vec2::X * 2.0].map(Sprite::at);
    assert_refused(batch.draw_all(&textures[0], sprites), ErrorKind::InvalidArgument, &["NaN"]);
    batch.end()?;
    assert!(letters(&mut device).starts_with("WW."));
    Ok(())
}
