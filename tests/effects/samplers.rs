//! Every field of `SamplerState` that the `Cna` profile allows, switched in mid-frame.

use cna_llgl::glam::{Vec2, vec2};
use cna_llgl::*;

use crate::common;
use crate::probes::{check_columns, column, sample};

/// Each filter, and whether its minification, magnification and mip filters are linear.
const FILTERS: [(TextureFilter, [bool; 3]); 9] = [
    (TextureFilter::Linear, [true, true, true]),
    (TextureFilter::Point, [false, false, false]),
    (TextureFilter::Anisotropic, [true, true, true]),
    (TextureFilter::LinearMipPoint, [true, true, false]),
    (TextureFilter::PointMipLinear, [false, false, true]),
    (TextureFilter::MinLinearMagPointMipLinear, [true, false, true]),
    (TextureFilter::MinLinearMagPointMipPoint, [true, false, false]),
    (TextureFilter::MinPointMagLinearMipLinear, [false, true, true]),
    (TextureFilter::MinPointMagLinearMipPoint, [false, true, false]),
];

/// 64×64 texels, whose red is 40 times their level.
fn levels(device: &mut GraphicsDevice) -> Result<Texture2D> {
    let texture = Texture2D::empty(device, 64, 64, TextureOptions::new().with_mipmaps(true))?;
    for level in 0..7 {
        let texels = vec![Color::rgb(40 * level as u8, 0, 0); 4096 >> (2 * level)];
        texture.set_region(device, level, None, &texels)?;
    }
    Ok(texture)
}

/// The level that each sampler reads, when a pixel spans this many texels.
fn levels_read(
    device: &mut GraphicsDevice,
    samplers: &[SamplerState],
    texels: Vec2,
) -> Result<Vec<f32>> {
    let texture = levels(device)?;
    for (x, &sampler) in samplers.iter().enumerate() {
        column(device, x)?;
        device.set_sampler_state(0, sampler)?;
        sample(device, &texture, Vec2::splat(0.4), texels / 64.0)?;
    }
    let pixels = device.back_buffer_data()?;
    Ok(pixels[..samplers.len()].iter().map(|pixel| f32::from(pixel.r) / 40.0).collect())
}

#[test]
fn each_of_the_nine_filters_shrinks_and_enlarges_as_named() -> Result<()> {
    let mut device = common::device(18, 1);
    let texture = Texture2D::new(&mut device, 2, 1, &[Color::BLACK, Color::rgb(200, 0, 0)])?;
    // A quarter of the way from the first texel's centre to the second's.
    let cases = FILTERS.map(|(filter, [min, mag, _])| {
        [(4.0, min), (0.1, mag)]
            .map(|(texels, linear)| ((filter, texels), Color::rgb(50 * u8::from(linear), 0, 0)))
    });
    check_columns(&mut device, cases.as_flattened(), |device, &(filter, texels)| {
        // An anisotropic filter's footprint depends on the driver, so here it has one tap.
        let sampler = SamplerState::POINT_CLAMP.with_filter(filter).with_max_anisotropy(1);
        device.set_sampler_state(0, sampler)?;
        sample(device, &texture, vec2(0.375, 0.5), vec2(0.5, 1.0) * texels)
    });
    Ok(())
}

#[test]
fn each_of_the_nine_filters_passes_between_levels_as_named() -> Result<()> {
    let samplers = FILTERS
        .map(|(filter, _)| SamplerState::POINT_WRAP.with_filter(filter).with_max_anisotropy(1));
    let read = levels_read(&mut common::device(9, 1), &samplers, Vec2::splat(1.375f32.exp2()))?;
    for ((filter, [.., linear]), level) in FILTERS.into_iter().zip(read) {
        // OpenGL lets a driver approximate the logarithm.
        let expected = if linear { 1.2..=1.5 } else { 1.0..=1.0 };
        assert!(expected.contains(&level), "{filter:?} read level {level}");
    }
    Ok(())
}

#[test]
fn more_anisotropy_reads_sharper_levels_of_a_slanted_surface() -> Result<()> {
    let with = |taps| SamplerState::ANISOTROPIC_WRAP.with_max_anisotropy(taps);
    let plain = SamplerState::LINEAR_WRAP.with_max_anisotropy(16);
    let samplers = [plain, with(1), with(2), with(4), with(16), with(1000)];
    let mut device = common::device(6, 1);
    let read = levels_read(&mut device, &samplers, vec2(32.0, 2.0))?;
    // The level is log₂(32 / taps). OpenGL 4.6 §8.14 leaves the scheme to the driver. Given more than one tap,
    // llvmpipe's sampler takes as many as it wants, also when zink drives it.
    let generous = device.adapter_name().contains("llvmpipe");
    for (&level, expected) in read.iter().zip([5.0, 5.0, 4.0, 3.0, 1.0, 1.0]) {
        let least = if generous && expected < 5.0 { 1.0 } else { expected };
        assert!(least - 0.5 < level && level < expected + 0.5, "{read:?}");
    }
    Ok(())
}

#[test]
fn the_bias_and_the_largest_level_move_the_level_that_is_read() -> Result<()> {
    let point = SamplerState::POINT_CLAMP;
    let samplers = [
        point,
        point.with_mip_map_level_of_detail_bias(1.0),
        point.with_mip_map_level_of_detail_bias(-2.0),
        point.with_max_mip_level(1),
        point.with_max_mip_level(4),
        point.with_max_mip_level(u32::MAX),
        point,
    ];
    let read = levels_read(&mut common::device(7, 1), &samplers, Vec2::splat(4.0))?;
    assert_eq!(read, [2.0, 3.0, 0.0, 2.0, 4.0, 6.0, 2.0]);
    Ok(())
}

#[test]
fn each_address_mode_works_on_each_axis_alone() -> Result<()> {
    use TextureAddressMode::*;
    let mut device = common::device(18, 1);
    let texel = |x: u8, y: u8| Color::rgb(60 * x, 60 * y, 0);
    let texels: Vec<Color> = (0..16).map(|i| texel(i % 4, i / 4)).collect();
    let texture = Texture2D::new(&mut device, 4, 4, &texels)?;
    let mut cases = Vec::new();
    // The second texel past each end.
    for (at, modes) in [
        (1.375, [(Wrap, 1), (Clamp, 3), (Mirror, 2)]),
        (-0.375, [(Wrap, 2), (Clamp, 0), (Mirror, 1)]),
    ] {
        for (u, x) in modes {
            cases.extend(modes.map(|(v, y)| ((at, u, v), texel(x, y))));
        }
    }
    check_columns(&mut device, &cases, |device, &(at, u, v)| {
        device
            .set_sampler_state(0, SamplerState::POINT_CLAMP.with_address_u(u).with_address_v(v))?;
        sample(device, &texture, Vec2::splat(at), Vec2::ZERO)
    });
    Ok(())
}

#[test]
fn a_texture_without_mips_is_sampled_whatever_level_is_asked_for() -> Result<()> {
    let mut device = common::device(9, 1);
    let texture = Texture2D::new(&mut device, 4, 4, &[Color::ORANGE; 16])?;
    check_columns(
        &mut device,
        &FILTERS.map(|(filter, _)| (filter, Color::ORANGE)),
        |device, &filter| {
            device.set_sampler_state(
                0,
                SamplerState::POINT_WRAP.with_filter(filter).with_max_mip_level(2),
            )?;
            sample(device, &texture, Vec2::splat(0.4), Vec2::ONE)
        },
    );
    Ok(())
}
