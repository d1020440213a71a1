//! What lies past a texture's edge, and past the near and far planes.

use cna_llgl::glam::{Vec2, vec3};
use cna_llgl::*;

use crate::common::{self, assert_near, pixel};
use crate::shaders::Reader;

#[test]
fn a_border_has_its_colour_on_its_own_axis() -> Result<()> {
    let device = &mut *common::extended_device(3, 1);
    let (red, reader) = (common::solid(device, Color::RED), Reader::new(device, "sampler2D"));
    let across = SamplerState::LINEAR_CLAMP.with_address_u(TextureAddressMode::Border);
    assert_eq!(reader.bind(&red, across).color(device, vec3(2.0, 0.5, 0.0), 0), Color::WHITE);
    reader.bind(&red, across.with_border_color(Color::rgba(0, 0, 200, 55)));
    assert_near(reader.color(device, vec3(-1.0, 0.5, 0.0), 0), Color::rgba(0, 0, 200, 55));
    assert_near(reader.color(device, vec3(1.0, 0.5, 0.0), 0), Color::rgba(128, 0, 100, 155));
    assert_eq!(reader.color(device, vec3(0.5, 2.0, 0.0), 0), Color::RED);

    let sharp = SamplerState::new(TextureFilter::Point, TextureAddressMode::Border)
        .with_border_color(Color::BLUE);
    let wide = Sprite::at(Vec2::ZERO).with_source(Rectangle::new(-1, 0, 3, 1));
    common::draw_sprite(device, SpriteOptions::new().with_sampler(sharp), &red, wide)?;
    assert_eq!(device.back_buffer_data()?, [Color::BLUE, Color::RED, Color::BLUE]);
    Ok(())
}

#[test]
fn without_depth_clipping_what_is_beyond_a_plane_lies_on_it() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    for (clips, expected) in [
        (false, [Color::RED, Color::LIME, Color::BLUE, Color::BLUE]),
        (true, [Color::BLACK, Color::LIME, Color::LIME, Color::WHITE]),
    ] {
        device.set_rasterizer_state(RasterizerState::default().with_depth_clip_enable(clips))?;
        device.clear(Color::BLACK)?;
        let draws =
            [(1.5, Color::RED), (0.99, Color::LIME), (-3.0, Color::BLUE), (0.01, Color::WHITE)];
        for ((depth, color), expected) in draws.into_iter().zip(expected) {
            common::fill(device, depth, color)?;
            assert_eq!(pixel(device, 0, 0), expected, "at {depth}");
        }
    }
    Ok(())
}
