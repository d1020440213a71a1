//! Sprites that interlock.

use cna_llgl::glam::{Vec2, vec2};
use cna_llgl::*;

use crate::common::*;
use crate::*;

fn drawn(
    device: &mut GraphicsDevice,
    options: SpriteOptions,
    draw: impl FnOnce(&mut SpriteBatch<'_>) -> Result<()>,
) -> Result<Vec<Color>> {
    device.clear(BLUE)?;
    let mut batch = SpriteBatch::begin(device, options)?;
    draw(&mut batch)?;
    batch.end()?;
    device.back_buffer_data()
}

#[test]
fn at_its_own_size_a_seamless_sprite_is_an_ordinary_one() -> Result<()> {
    let device = &mut device(12, 12);
    let mut random = fastrand::Rng::with_seed(1);
    let colors = [Color::TRANSPARENT, RED, GREEN * 0.5, Color::rgba(90, 0, 0, 0)];
    let texels: Vec<Color> = (0..7 * 7).map(|_| colors[random.usize(0..4)]).collect();
    let texture = Texture2D::new(device, 7, 7, &texels)?;
    let plain = Sprite::at(vec2(6.0, 6.0)).with_source(Rectangle::new(1, 2, 5, 3));
    let sprites = [
        plain,
        plain.with_color(WHITE * 0.5).with_effects(SpriteEffects::FlipHorizontally),
        plain.with_scale(vec2(1.0, -1.0)),
        plain.with_scale(Vec2::NEG_ONE),
        plain.with_rotation(std::f32::consts::FRAC_PI_2),
    ];
    for options in [sharp(), SpriteOptions::new(), sharp().with_blend(BlendState::OPAQUE)] {
        for sprite in sprites {
            let want = drawn(device, options.clone(), |batch| batch.draw(&texture, sprite))?;
            assert!(want.contains(&RED) || want.iter().any(|pixel| pixel.r > 100));
            let got = drawn(device, options.clone(), |batch| batch.draw_seamless(&texture, sprite));
            assert_eq!(got?, want, "{sprite:?}");
        }
    }
    Ok(())
}

#[test]
fn two_that_interlock_hide_the_background_among_sprites_and_shapes() -> Result<()> {
    let device = &mut device(4, 1);
    let left = Texture2D::new(device, 3, 1, &[RED, RED, Color::TRANSPARENT])?;
    let right = Texture2D::new(device, 3, 1, &[Color::TRANSPARENT, RED, RED])?;
    let tiles = [(&left, vec2(-0.5, 0.0)), (&right, vec2(0.5, 0.0))];
    let plain = drawn(device, SpriteOptions::new(), |batch| {
        tiles.iter().try_for_each(|&(texture, position)| batch.draw(texture, position))
    })?;
    assert!(plain[1].b.abs_diff(64) <= 1, "a half of a half shows in {plain:?}");
    let seamless = drawn(device, SpriteOptions::new(), |batch| {
        tiles.iter().try_for_each(|&(texture, position)| batch.draw_seamless(texture, position))?;
        batch.fill_shape(Shape2D::ellipse(vec2(30.0, 0.0), vec2(26.9, 40.0)), GREEN)?;
        batch.fill_rectangle(Rectangle::new(3, 0, 1, 1), WHITE)
    })?;
    assert!(seamless[..3].iter().all(|pixel| pixel.r >= 254 && pixel.b <= 1), "{seamless:?}");
    assert_eq!(seamless[3], WHITE);
    Ok(())
}

#[test]
fn a_source_outside_the_texture_is_refused() -> Result<()> {
    let device = &mut device(1, 1);
    let white = device.white_texture().clone();
    let mut batch = SpriteBatch::begin(device, sharp())?;
    for source in [[-1, 0, 1, 1], [0, 0, 0, 1], [0, 1, 1, 1], [i32::MAX; 4]] {
        let [x, y, width, height] = source;
        let sprite = Sprite::at(Vec2::ZERO).with_source(Rectangle::new(x, y, width, height));
        let error = batch.draw_seamless(&white, sprite).unwrap_err();
        assert!(error.kind() == ErrorKind::OutOfRange && error.to_string().contains("1x1"));
    }
    Ok(())
}

#[test]
fn prepared_tiles_compile_nothing() -> Result<()> {
    let device = &mut device(8, 8);
    let (texture, other) = (solid(device, RED), solid(device, GREEN));
    SpriteBatch::prepare_seamless(device, sharp())?;
    device.present()?;
    assert!(device.statistics().compiled_programs > 0);
    drawn(device, sharp(), |batch| {
        batch.draw_seamless(&texture, Vec2::ZERO)?;
        batch.draw(&other, Vec2::ONE)
    })?;
    device.present()?;
    assert_eq!(device.statistics().compiled_programs, 0);
    Ok(())
}
