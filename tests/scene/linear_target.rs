//! sRGB colours that are drawn into a target of linear light.

use cna_llgl::glam::vec4;

use crate::common::{assert_near, assert_refused, extended_device, fill, solid};
use crate::*;

const BROWN: Color = Color::rgb(128, 64, 32);

fn sprites(
    device: &mut GraphicsDevice,
    options: SpriteOptions,
    sprites: &[(&Texture2D, Color)],
) -> Result<()> {
    let mut batch = SpriteBatch::begin(device, options)?;
    for (x, &(texture, color)) in (0u8..).zip(sprites) {
        batch.draw(texture, Sprite::at(Vec2::X * f32::from(x)).with_color(color))?;
    }
    batch.end()
}

fn float_texel(device: &mut GraphicsDevice, texel: Vec4) -> Result<Texture2D> {
    let options = TextureOptions::new().with_format(SurfaceFormat::Vector4);
    let texture = Texture2D::empty(device, 1, 1, options)?;
    texture.set_data(device, &[texel]).map(|()| texture)
}

#[test]
fn whatever_draws_a_colour_into_the_target_of_a_finish_gets_that_colour_out() -> Result<()> {
    let device = &mut extended_device(1, 1);
    let (brown, white) = (solid(device, BROWN), solid(device, Color::WHITE));
    let wall = model(device, square(), unlit(linear(BROWN).extend(1.0)));
    let (plain, finish) = (SpriteOptions::new, Finish::new().with_tone_mapping(ToneMapping::None));
    let mut cut_out = AlphaTestEffect::default();
    cut_out.projection = directx::orthographic(0.0, 1.0, 1.0, 0.0, -1.0, 1.0);
    let mut flat = ModelEffect::default();
    flat.world = at(0.0, 0.0, 0.5);
    let ways: [Work<'_>; 6] = [
        &|device| device.clear(BROWN),
        &|device| fill(device, 0.5, BROWN),
        &|device| wall.draw(device, &wall.rest_pose(), &flat),
        &|device| sprites(device, plain(), &[(&brown, Color::WHITE)]),
        &|device| sprites(device, plain(), &[(&white, BROWN)]),
        &|device| {
            sprites(device, plain().with_stock_effect(cut_out.clone()), &[(&brown, Color::WHITE)])
        },
    ];
    for way in ways {
        let light = finish.target(device)?;
        device.set_render_target(&light)?;
        way(device)?;
        device.set_back_buffer()?;
        finish.draw(device, &light)?;
        assert_near(device.back_buffer_data()?[0], BROWN);
    }
    Ok(())
}

#[test]
fn translucent_sprites_blend_in_linear_light_and_float_ones_are_not_decoded() -> Result<()> {
    let device = &mut extended_device(2, 1);
    let bright = vec4(3.0, 0.5, 0.25, 1.0);
    let float = float_texel(device, bright)?;
    let wall = model(device, square(), unlit(vec4(0.0, 0.0, 1.0, 1.0)));
    let (color, alpha) = (Color::rgb(200, 100, 0), 0.6);
    for (blend, texel, below) in [
        (BlendState::ALPHA_BLEND, Color::rgba(120, 60, 0, 153), 1.0 - alpha),
        (BlendState::NON_PREMULTIPLIED, Color::rgba(200, 100, 0, 153), 1.0 - alpha),
        (BlendState::ADDITIVE, Color::rgba(200, 100, 0, 153), 1.0),
    ] {
        let texture = solid(device, texel);
        let pixels = light_of(device, |device| {
            draw(device, front(), &[(&wall, Mat4::IDENTITY)])?;
            let options = SpriteOptions::new().with_blend(blend);
            sprites(device, options, &[(&texture, Color::WHITE), (&float, Color::WHITE)])
        });
        assert_close(pixels[0], linear(color) * alpha + Vec3::Z * below, 2e-3);
        assert_close(pixels[1], bright.truncate() + Vec3::Z * below.floor(), 1e-3);
    }
    Ok(())
}

#[test]
fn a_float_target_of_ones_own_stores_what_it_is_given_unless_it_holds_light() -> Result<()> {
    let device = &mut extended_device(1, 1);
    let (brown, given) = (solid(device, BROWN), Vec4::from(BROWN).truncate());
    let options = RenderTargetOptions::new().with_depth_format(DepthFormat::Depth24);
    let refused = RenderTarget2D::new(device, 1, 1, options.with_linear_light(true));
    assert_refused(refused, ErrorKind::InvalidArgument, &["float format", "Color"]);
    let options = options.with_format(SurfaceFormat::Vector4);
    let copy = ShaderEffect::fragment(
        device,
        "uniform sampler2D colorMap; in vec2 vTexCoord; out vec4 color;
        void main() { color = texture(colorMap, vTexCoord); }",
    )?;
    let stored = |device: &mut GraphicsDevice,
                  target: &RenderTarget2D,
                  has_scene: bool,
                  sprite: SpriteOptions| {
        device.set_render_target(target)?;
        if has_scene {
            draw(device, front(), &[])?;
        }
        sprites(device, sprite, &[(&brown, Color::WHITE)])?;
        device.set_back_buffer()?;
        target.data::<Vec4>(device).map(|texels| texels[0].truncate())
    };
    let (target, plain) = (RenderTarget2D::new(device, 1, 1, options)?, SpriteOptions::new);
    assert_close(stored(device, &target, false, plain())?, given, 1e-4);
    assert_close(stored(device, &target, true, plain())?, linear(BROWN), 1e-3);
    assert_close(stored(device, &target, true, plain().with_effect(&copy))?, given, 1e-4);
    // The target has been cleared since the batch, as a post-processing ping-pong target would be.
    assert_close(stored(device, &target, false, plain())?, given, 1e-4);
    Finish::new().draw(device, &target)?;
    assert_close(stored(device, &target, false, plain())?, linear(BROWN), 1e-3);
    let declared = RenderTarget2D::new(device, 1, 1, options.with_linear_light(true))?;
    assert_close(stored(device, &declared, false, plain())?, linear(BROWN), 1e-3);
    Ok(())
}
