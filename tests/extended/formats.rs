//! Every uncompressed `SurfaceFormat`: stored, read back, sampled and drawn into.

use cna_llgl::SurfaceFormat as F;
use cna_llgl::bytemuck::{Pod, bytes_of};
use cna_llgl::glam::{Vec2, Vec3, Vec4, vec3, vec4};
use cna_llgl::*;

use crate::common::{self, assert_near, assert_refused, draw_sprite, fill};
use crate::probes::letters;
use crate::shaders::{Reader, cover, flat};

struct Texel {
    format: SurfaceFormat,
    bytes: Vec<u8>,
    value: Vec4,
    /// Formats of a few bits may be widened to 8 on the way, and sRGB is decoded by a table.
    error: f32,
    renderable: bool,
}

fn texels() -> Vec<Texel> {
    fn texel(
        format: SurfaceFormat,
        bytes: impl Pod,
        value: Vec4,
        error: f32,
        renderable: bool,
    ) -> Texel {
        Texel { format, bytes: bytes_of(&bytes).to_vec(), value, error, renderable }
    }
    let (exact, byte) = (1e-6, 0.5 / 255.0);
    vec![
        texel(F::Color, [51u8, 102, 153, 204], vec4(0.2, 0.4, 0.6, 0.8), exact, true),
        texel(F::ColorSrgb, [188u8, 10, 255, 102], vec4(0.50289, 0.00304, 1.0, 0.4), byte, false),
        texel(
            F::Bgr565,
            3u16 << 11 | 40 << 5 | 29,
            vec4(3.0 / 31.0, 40.0 / 63.0, 29.0 / 31.0, 1.0),
            byte,
            false,
        ),
        texel(
            F::Bgra5551,
            1u16 << 15 | 7 << 10 | 18 << 5 | 30,
            vec4(7.0, 18.0, 30.0, 31.0) / 31.0,
            byte,
            false,
        ),
        texel(
            F::Bgra5551,
            7u16 << 10 | 18 << 5 | 30,
            vec4(7.0, 18.0, 30.0, 0.0) / 31.0,
            byte,
            false,
        ),
        texel(F::Bgra4444, 0xC369u16, vec4(0.2, 0.4, 0.6, 0.8), exact, false),
        texel(F::NormalizedByte2, [-127i8, 50], vec4(-1.0, 50.0 / 127.0, 0.0, 1.0), 1e-4, false),
        texel(
            F::NormalizedByte4,
            [127i8, -50, 0, -9],
            vec4(127.0, -50.0, 0.0, -9.0) / 127.0,
            1e-4,
            false,
        ),
        texel(
            F::Rgba1010102,
            2u32 << 30 | 1001 << 20 | 500 << 10 | 3,
            vec4(3.0, 500.0, 1001.0, 682.0) / 1023.0,
            1e-5,
            false,
        ),
        texel(
            F::Rg32,
            [1000u16, 60001],
            vec4(1000.0, 60001.0, 0.0, 65535.0) / 65535.0,
            exact,
            true,
        ),
        texel(
            F::Rgba64,
            [1u16, 258, 40000, 65534],
            vec4(1.0, 258.0, 40000.0, 65534.0) / 65535.0,
            exact,
            true,
        ),
        texel(F::Alpha8, 102u8, vec4(0.0, 0.0, 0.0, 0.4), exact, false),
        texel(F::Red8, 102u8, vec4(0.4, 0.0, 0.0, 1.0), exact, true),
        texel(F::Single, -1234.567f32, vec4(-1234.567, 0.0, 0.0, 1.0), 0.0, true),
        texel(F::Vector2, [1e20f32, -0.1], vec4(1e20, -0.1, 0.0, 1.0), 0.0, true),
        texel(F::Vector4, [2.5f32, -3.0, 1e-9, 7.0], vec4(2.5, -3.0, 1e-9, 7.0), 0.0, true),
        texel(F::HalfSingle, 0xC100u16, vec4(-2.5, 0.0, 0.0, 1.0), 0.0, true),
        texel(F::HalfVector2, [0x7BFFu16, 0x3400], vec4(65504.0, 0.25, 0.0, 1.0), 0.0, true),
        texel(
            F::HalfVector4,
            [0x4000u16, 0xB800, 0x3C01, 0x4200],
            vec4(2.0, -0.5, 1025.0 / 1024.0, 3.0),
            0.0,
            true,
        ),
    ]
}

fn empty(
    device: &mut GraphicsDevice,
    width: u32,
    height: u32,
    format: SurfaceFormat,
) -> Result<Texture2D> {
    Texture2D::empty(device, width, height, TextureOptions::new().with_format(format))
}

#[test]
fn every_format_is_sampled_as_its_layout_says_and_read_back_whole() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let reader = Reader::new(device, "sampler2D");
    for Texel { format, bytes, value, error, .. } in texels() {
        // The fifth of 3×2, so that a padded row would move it.
        let mut image = vec![0; 6 * bytes.len()];
        image[4 * bytes.len()..][..bytes.len()].copy_from_slice(&bytes);
        let texture = empty(device, 3, 2, format)?;
        assert!(texture.data::<u8>(device)?.iter().all(|&byte| byte == 0), "a new {format:?}");
        texture.set_data(device, &image)?;
        assert_eq!(texture.data::<u8>(device)?, image, "{format:?}");
        assert_eq!(
            texture.region::<u8>(device, 0, Rectangle::new(1, 1, 1, 1))?,
            bytes,
            "{format:?}"
        );
        let sampled =
            reader.bind(&texture, SamplerState::POINT_CLAMP).read(device, vec3(0.5, 0.75, 0.0), 0);
        assert!(sampled.abs_diff_eq(value, error), "{format:?} gave {sampled}, not {value}");
    }
    Ok(())
}

#[test]
fn every_format_takes_a_region_of_a_mip_level_and_a_cube_face() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let reader = Reader::new(device, "samplerCube");
    for Texel { format, bytes, value, error, .. } in texels() {
        let cube = TextureCube::empty(
            device,
            6,
            TextureOptions::new().with_format(format).with_mipmaps(true),
        )?;
        let (face, column) = (CubeMapFace::NegativeY, Rectangle::new(1, 1, 1, 2));
        cube.set_region(device, face, 1, column, &bytes.repeat(2))?;
        let zero = vec![0; bytes.len()];
        let expected: Vec<u8> =
            (0..9).flat_map(|i| if i == 4 || i == 7 { &bytes } else { &zero }).copied().collect();
        assert_eq!(cube.region::<u8>(device, face, 1, None)?, expected, "{format:?}");
        let sampled = reader.bind(&cube, SamplerState::POINT_CLAMP).read(device, Vec3::NEG_Y, 1);
        assert!(sampled.abs_diff_eq(value, error), "{format:?} gave {sampled}, not {value}");
    }
    Ok(())
}

#[test]
fn a_format_is_drawn_into_and_cleared_exactly_or_refused_by_name() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let effect = flat(device, "uniform vec4 value; out vec4 color; void main() { color = value; }");
    for Texel { format, bytes, value, renderable, .. } in texels() {
        let target =
            RenderTarget2D::new(device, 3, 2, RenderTargetOptions::new().with_format(format));
        if !renderable {
            assert_refused(target, ErrorKind::Unsupported, &[&format!("{format:?}")]);
            continue;
        }
        let target = target?;
        effect.set("value", value)?;
        for drawn in [true, false] {
            device.set_render_target(&target)?;
            if drawn {
                cover(device, &effect)?
            } else {
                device.clear_with(Clear::new().with_color(value))?
            }
            device.set_back_buffer()?;
            assert_eq!(target.data::<u8>(device)?, bytes.repeat(6), "{format:?}, drawn: {drawn}");
        }
    }
    Ok(())
}

#[test]
fn every_word_of_the_packed_formats_comes_back() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let words: Vec<u16> = (0..=u16::MAX).collect();
    for format in [F::Bgr565, F::Bgra5551, F::Bgra4444] {
        let texture = empty(device, 256, 256, format)?;
        texture.set_data(device, &words)?;
        assert!(texture.data::<u16>(device)? == words, "{format:?}");
    }
    let words: Vec<u32> =
        (0..1024).map(|n| n << 30 | (1023 - n) << 20 | (n ^ 341) << 10 | n).collect();
    let texture = empty(device, 32, 32, F::Rgba1010102)?;
    texture.set_data(device, &words)?;
    assert!(texture.data::<u32>(device)? == words);
    Ok(())
}

#[test]
fn rows_of_an_odd_length_are_not_skewed() -> Result<()> {
    let device = &mut *common::extended_device(3, 2);
    let words = [0xF800u16, 0x07E0, 0x001F, 0xFFFF, 0x0000, 0xF800];
    let packed = empty(device, 3, 2, F::Bgr565)?;
    packed.set_data(device, &words)?;
    assert_eq!(packed.data::<u16>(device)?, words);
    draw_sprite(device, SpriteOptions::new(), &packed, Vec2::ZERO)?;
    assert_eq!(letters(device), "RGB/W.R");

    let alpha = empty(device, 3, 2, F::Alpha8)?;
    alpha.set_data(device, &[1u8, 2, 3, 4, 5, 6])?;
    assert_eq!(alpha.data::<u8>(device)?, [1, 2, 3, 4, 5, 6]);

    for (format, pixel) in [(F::Color, &[255u8; 4][..]), (F::Red8, &[255])] {
        let target =
            RenderTarget2D::new(device, 63, 17, RenderTargetOptions::new().with_format(format))?;
        device.set_render_target(&target)?;
        device.clear(Color::TRANSPARENT)?;
        device.set_viewport(Viewport::new(0, 1, 1, 1))?;
        fill(device, 0.0, Color::WHITE)?;
        device.set_back_buffer()?;
        let mut expected = vec![0; 63 * 17 * pixel.len()];
        expected[63 * pixel.len()..][..pixel.len()].copy_from_slice(pixel);
        assert!(target.data::<u8>(device)? == expected, "{format:?}");
    }
    Ok(())
}

#[test]
fn a_float_target_adds_light_past_1() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let reader = Reader::new(device, "sampler2D");
    let mut effect = BasicEffect::default();
    // Only a colour that is computed per pixel can exceed 1.
    effect.lighting = Some(Lighting::DARK);
    effect.emissive_color = vec3(3.0, 0.25, -1.0);
    let quad = common::full_quad(0.0, Color::WHITE)
        .map(|corner| VertexPositionNormalTexture::new(corner.position, Vec3::Z, Vec2::ZERO));
    for (format, samples) in [(F::HalfVector4, 1), (F::Vector4, 1), (F::HalfVector4, 4)] {
        let options = RenderTargetOptions::new().with_format(format).with_samples(samples);
        let target = RenderTarget2D::new(device, 1, 1, options)?;
        device.set_render_target(&target)?;
        device.set_blend_state(BlendState::ADDITIVE)?;
        for _ in 0..2 {
            device.draw_primitives(&effect, crate::probes::strip(&quad))?;
        }
        device.set_blend_state(BlendState::OPAQUE)?;
        device.set_back_buffer()?;
        let sum = reader.bind(&target, SamplerState::LINEAR_CLAMP).read(device, Vec3::ZERO, 0);
        assert_eq!(sum, vec4(6.0, 0.5, -2.0, 3.0), "{format:?} with {samples} samples");
    }
    Ok(())
}

#[test]
fn srgb_is_decoded_before_it_is_filtered() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let options = TextureOptions::new().with_format(F::ColorSrgb).with_mipmaps(true);
    let texture = Texture2D::empty(device, 2, 1, options)?;
    texture.set_data(device, &[Color::BLACK, Color::WHITE])?;
    let reader = Reader::new(device, "sampler2D");
    let middle =
        reader.bind(&texture, SamplerState::LINEAR_CLAMP).color(device, Vec3::splat(0.5), 0);
    assert_near(middle, Color::GRAY);
    texture.generate_mips(device)?;
    assert_near(texture.region(device, 1, None)?[0], Color::rgb(188, 188, 188));
    Ok(())
}

#[test]
fn pbr_decodes_an_srgb_texture_only_once() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let (texture, color) = (empty(device, 1, 1, F::ColorSrgb)?, Color::rgb(188, 120, 230));
    texture.set_data(device, &[color])?;
    let mut effect = PbrEffect::default();
    (effect.base_color_map, effect.unlit) = (PbrMap::from(&texture), true);
    let quad = common::CORNERS.map(|(p, t)| VertexPositionTexture::new(p.extend(0.0), t));
    device.draw_primitives(&effect, crate::probes::strip(&quad))?;
    assert_near(common::pixel(device, 0, 0), color);
    Ok(())
}
