//! Each variant of the sprite shader: every number of texture slots, clamped to the source or not,
//! with seamless tiles or not, in short batches and long ones.

use cna_llgl::*;

use crate::common::*;

fn check_every_variant(device: &mut GraphicsDevice) -> Result<()> {
    let color = |texture: usize| Color::rgb(15 * texture as u8, 255, 0);
    let textures = (0..17)
        .map(|i| Texture2D::new(device, 2, 1, &[Color::BLUE, color(i)]))
        .collect::<Result<Vec<_>>>()?;
    let samplers = [SamplerState::LINEAR_CLAMP, SamplerState::POINT_CLAMP];
    for (sampler, is_seamless) in samplers.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        for (count, layers) in (1..=textures.len()).flat_map(|count| [(count, 1), (count, 257)]) {
            device.clear(Color::BLACK)?;
            let mut batch = SpriteBatch::begin(device, SpriteOptions::new().with_sampler(sampler))?;
            for (x, texture) in (0..).zip(&textures[..count]) {
                let sprite = Sprite::from(Rectangle::new(x, 0, 1, 1));
                let sprite = sprite.with_source(Rectangle::new(1, 0, 1, 1));
                (1..layers).try_for_each(|_| batch.draw(texture, sprite.with_color(Color::RED)))?;
                match is_seamless {
                    true => batch.draw_seamless(texture, sprite)?,
                    false => batch.draw(texture, sprite)?,
                }
            }
            batch.end()?;
            let expected: Vec<Color> =
                (0..17).map(|x| if x < count { color(x) } else { Color::BLACK }).collect();
            assert_eq!(
                device.back_buffer_data()?,
                expected,
                "{count} textures in {layers} layers, {sampler:?}"
            );
            device.present()?;
            assert_eq!(device.statistics().draws as usize, count.div_ceil(16));
        }
    }
    Ok(())
}

#[test]
fn every_variant_draws_each_sprite_from_its_own_texture() -> Result<()> {
    check_every_variant(&mut device(17, 1))
}

/// llvmpipe gets shaders of its own. Under another name it gets those that graphics cards do.
#[test]
fn so_does_every_variant_for_graphics_cards() -> Result<()> {
    if child::passed_in_child(&[("force_gl_renderer", "a graphics card")]) {
        return Ok(());
    }
    let mut device = device(17, 1);
    assert!(!device.adapter_name().contains("llvmpipe"));
    check_every_variant(&mut device)
}
