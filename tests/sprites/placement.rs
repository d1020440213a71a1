//! Where a sprite lands, and which texels it shows.

use std::f32::consts::FRAC_PI_2;

use cna_llgl::glam::{Mat4, Vec2, vec2, vec3};
use cna_llgl::*;

use crate::common::*;
use crate::*;

#[test]
fn every_way_to_draw_lands_where_xna_puts_it() -> Result<()> {
    let mut device = device(4, 4);
    let texture = Texture2D::new(&mut device, 2, 2, &[RED, GREEN, BLUE, WHITE])?;
    let at = Sprite::at(Vec2::ONE);
    let centered = Sprite::at(vec2(2.0, 2.0));
    for (sprite, expected) in [
        (at, ".... .RG. .BW. ...."),
        (Sprite::at(vec2(1.6, -0.6)), "..BW .... .... ...."),
        (Rectangle::new(0, 1, 4, 2).into(), ".... RRGG BBWW ...."),
        (at.with_source(Rectangle::new(1, 0, 1, 2)), ".... .G.. .W.. ...."),
        (at.with_color(Color::CYAN), ".... ..G. .B?. ...."),
        (at.with_origin(vec2(1.0, 0.0)), ".... RG.. BW.. ...."),
        (centered.with_origin(Vec2::ONE).with_scale(vec2(1.0, 2.0)), ".RG. .RG. .BW. .BW."),
        (Sprite::from(Rectangle::new(2, 2, 4, 2)).with_origin(Vec2::ONE), ".... RRGG BBWW ...."),
        (centered.with_rotation(FRAC_PI_2), ".... .... BR.. WG.."),
        (centered.with_origin(Vec2::ONE).with_rotation(-FRAC_PI_2), ".... .GW. .RB. ...."),
        (
            at.with_effects(SpriteEffects::FlipHorizontally).with_origin(Vec2::X),
            ".... GR.. WB.. ....",
        ),
        (at.with_effects(SpriteEffects::FlipVertically), ".... .BW. .RG. ...."),
        (at.with_effects(SpriteEffects::FlipBoth), ".... .WB. .GR. ...."),
        (centered.with_scale(vec2(-1.0, 1.0)), ".... .... GR.. WB.."),
        (centered.with_scale(vec2(-1.0, -1.0)), "WB.. GR.. .... ...."),
        (
            at.with_size(vec2(2.0, 2.0)).with_source(Rectangle::new(2, 0, -2, 2)),
            ".... .GR. .WB. ....",
        ),
        (at.with_depth(1.0), ".... .RG. .BW. ...."),
        (at.with_depth(-0.1), ".... .... .... ...."),
    ] {
        device.clear(BLACK)?;
        draw_sprite(&mut device, sharp(), &texture, sprite)?;
        assert_eq!(letters(&mut device), expected, "{sprite:?}");
    }
    Ok(())
}

#[test]
fn a_sprite_at_any_angle_covers_its_rectangle_with_either_kind_of_vertex_shader() -> Result<()> {
    let mut device = device(64, 64);
    let texture = Texture2D::new(&mut device, 2, 2, &[RED, GREEN, BLUE, WHITE])?;
    let vertex = "uniform mat4 cna_SpriteMatrix; in vec3 cna_Position; in vec2 cna_TexCoord0; out vec2 uv;
        void main() { gl_Position = cna_SpriteMatrix * vec4(cna_Position, 1); uv = cna_TexCoord0; }";
    let fragment = "uniform sampler2D colorMap; in vec2 uv; out vec4 c;
        void main() { c = texture(colorMap, uv); }";
    let own = sharp().with_effect(&ShaderEffect::new(&mut device, vertex, fragment)?);
    let mut random = fastrand::Rng::with_seed(6);
    for step in -40..40 {
        // Right angles, where the slope is at its extremes, and any others.
        let angle = if step % 2 == 0 { FRAC_PI_2 * (step / 2) as f32 } else { 1.37 * step as f32 };
        let long = [30.0, 3000.0][random.usize(..2)];
        let size = vec2(long * (0.2 + random.f32()), 4.0 + 20.0 * random.f32());
        let (at, origin) = (vec2(random.f32(), random.f32()) + 32.0, vec2(0.8, 1.1));
        let sprite = Sprite::at(at).with_size(size).with_origin(origin).with_rotation(angle);
        // The colour at a point, found from the point's place in the texture.
        let seen = |point: Vec2| {
            let texel = Vec2::from_angle(-angle).rotate(point - at) / size * 2.0 + origin;
            let inside = texel.min_element() >= 0.0 && texel.max_element() < 2.0;
            if inside {
                [RED, GREEN, BLUE, WHITE][texel.y as usize * 2 + texel.x as usize]
            } else {
                BLACK
            }
        };
        // llvmpipe draws a long batch in another way.
        for (options, unseen) in [(sharp(), 0), (sharp(), random.u32(300..304)), (own.clone(), 0)] {
            device.clear(BLACK)?;
            let mut batch = SpriteBatch::begin(&mut device, options)?;
            (0..unseen).try_for_each(|_| batch.draw(&texture, vec2(-9.0, 0.0)))?;
            batch.draw(&texture, sprite)?;
            batch.end()?;
            for (index, pixel) in (0..).zip(device.back_buffer_data()?) {
                // A rasterizer snaps each vertex to a grid of 1/256 pixel.
                let center = vec2((index % 64) as f32, (index / 64) as f32) + 0.5;
                let near = CORNERS.iter().any(|(corner, _)| seen(center + corner / 128.0) == pixel);
                assert!(near, "{sprite:?} has {pixel:?} at {center}");
            }
        }
    }
    Ok(())
}

#[test]
fn the_transform_moves_corners_and_depth_within_the_viewport() -> Result<()> {
    let mut device = device(4, 3);
    let white = solid(&mut device, WHITE);
    fill(&mut device, 0.5, BLUE)?;
    device.set_viewport(Viewport::new(1, 1, 3, 2))?;
    let transform =
        Mat4::from_translation(vec3(1.0, 0.0, 0.3)) * Mat4::from_scale(vec3(2.0, 1.0, 1.0));
    let options = sharp().with_transform(transform).with_depth_stencil(DepthStencilState::DEFAULT);
    let mut batch = SpriteBatch::begin(&mut device, options)?;
    batch.draw(&white, Sprite::at(Vec2::ZERO).with_depth(0.1))?;
    batch.draw(&white, Sprite::at(Vec2::Y).with_depth(0.3))?;
    batch.end()?;
    assert_eq!(letters(&mut device), "BBBB BBWW BBBB");
    let states = (device.blend_state(), device.depth_stencil_state(), device.sampler_states()[0]);
    assert_eq!(
        states,
        (BlendState::ALPHA_BLEND, DepthStencilState::DEFAULT, SamplerState::POINT_CLAMP)
    );
    Ok(())
}

#[test]
fn atlas_neighbours_never_bleed_in_under_a_fractional_camera() -> Result<()> {
    let mut device = device(80, 20);
    let texels: Vec<Color> = (0..48 * 48)
        .map(|i| if i % 48 / 16 == 1 && i / 48 / 16 == 1 { GREEN } else { Color::MAGENTA })
        .collect();
    let atlas = Texture2D::new(&mut device, 48, 48, &texels)?;
    let mut draw = |sampler, effects, at: Vec2| {
        device.clear(BLACK).unwrap();
        let mut batch = SpriteBatch::begin(&mut device, sharp().with_sampler(sampler)).unwrap();
        for tile in 0..4 {
            let sprite = Sprite::at(at + vec2(16.0 * tile as f32, 0.0)).with_effects(effects);
            batch.draw(&atlas, sprite.with_source(Rectangle::new(16, 16, 16, 16))).unwrap();
        }
        batch.end().unwrap();
        device.back_buffer_data().unwrap()
    };
    for effects in [SpriteEffects::None, SpriteEffects::FlipBoth] {
        for k in 0..16 {
            let pixels =
                draw(SamplerState::POINT_CLAMP, effects, vec2(10.0, 1.0) + k as f32 / 16.0);
            let count = |color| pixels.iter().filter(|&&pixel| pixel == color).count();
            assert_eq!((count(GREEN), count(Color::MAGENTA)), (64 * 16, 0), "k = {k}");
        }
    }
    // A linear filter rightly takes a quarter of the neighbour.
    let pixels = draw(SamplerState::LINEAR_CLAMP, SpriteEffects::None, vec2(10.25, 0.0));
    assert_near(pixels[8 * 80 + 10], Color::rgb(64, 191, 64));
    Ok(())
}

#[test]
fn shapes_cover_each_of_their_pixels_once() -> Result<()> {
    let mut device = device(6, 5);
    let mut batch = SpriteBatch::begin(&mut device, sharp())?;
    batch.draw_rectangle(Rectangle::new(0, 0, 5, 4), 1.0, RED)?;
    batch.fill_rectangle(Rectangle::new(1, 1, 2, 1), GREEN)?;
    batch.draw_line(vec2(5.5, 4.0), vec2(5.5, 1.0), 1.0, BLUE)?;
    batch.draw_line(vec2(1.0, 4.5), vec2(4.0, 4.5), 1.0, WHITE)?;
    assert_refused(
        batch.draw_line(Vec2::ZERO, Vec2::X, 0.0, RED),
        ErrorKind::OutOfRange,
        &["thickness of 0"],
    );
    assert_refused(
        batch.fill_rectangle(Rectangle::new(0, 0, -3, 1), RED),
        ErrorKind::OutOfRange,
        &["-3"],
    );
    batch.end()?;
    assert_eq!(letters(&mut device), "RRRRR. RGG.RB R...RB RRRRRB .WWW..");

    device.clear(BLACK)?;
    let mut batch = SpriteBatch::begin(&mut device, sharp().with_blend(BlendState::ADDITIVE))?;
    batch.draw_rectangle(Rectangle::new(0, 0, 6, 5), 9.0, Color::rgb(100, 0, 0))?;
    batch.end()?;
    assert_eq!(device.back_buffer_data()?, [Color::rgb(100, 0, 0); 30]);
    Ok(())
}

#[test]
fn with_direct3d9_centres_the_top_and_left_edges_own_the_centres_on_them() -> Result<()> {
    let device =
        &mut *device_with(DeviceOptions::new(4, 4).with_pixel_center(PixelCenter::Direct3D9));
    let texture = Texture2D::new(device, 2, 2, &[RED, GREEN, BLUE, WHITE])?;
    let source = "uniform sampler2D colorMap; in vec2 vTexCoord; out vec4 c;
        void main() { c = texture(colorMap, vTexCoord); }";
    let plain = ShaderEffect::fragment(device, source)?;
    let target = RenderTarget2D::new(device, 4, 4, RenderTargetOptions::new())?;
    for options in [sharp(), sharp().with_effect(&plain)] {
        device.clear(BLACK)?;
        draw_sprite(device, options.clone(), &texture, vec2(1.5, 1.5))?;
        assert_eq!(letters(device), ".... .RG. .BW. ....");

        device.set_render_target(&target)?;
        draw_sprite(device, options, &texture, vec2(0.5, 1.5))?;
        device.set_back_buffer()?;
        // At whole positions, filtering still takes each texel as it is.
        draw_sprite(device, SpriteOptions::new(), &target, Vec2::ZERO)?;
        assert_eq!(letters(device), ".... RG.. BW.. ....");
    }
    Ok(())
}
