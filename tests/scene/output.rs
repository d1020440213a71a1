//! Exposure, tone mapping, fog and the finishing pass.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::vec3;

use crate::common::assert_near;
use crate::*;

fn finished(device: &mut GraphicsDevice, finish: Finish, pixels: &[Vec4]) -> Vec<Color> {
    let (size, options) =
        (device.back_buffer_size(), TextureOptions::new().with_format(SurfaceFormat::Vector4));
    let texture = Texture2D::empty(device, size.x, size.y, options).unwrap();
    texture.set_data(device, pixels).unwrap();
    finish.draw(device, &texture).unwrap();
    device.back_buffer_data().unwrap()
}

#[test]
fn negative_light_and_nan_count_as_none() {
    let device = &mut common::extended_device(4, 1);
    let pixels = [vec3(-2.0, 0.5, 0.25), Vec3::ZERO, Vec3::splat(65504.0), Vec3::NAN]
        .map(|light| light.extend(1.0));
    for (curve, first) in [
        (ToneMapping::Neutral, Color::rgb(0, 188, 137)),
        (ToneMapping::Reinhard, Color::rgb(0, 156, 124)),
    ] {
        let colors = finished(device, Finish::new().with_tone_mapping(curve), &pixels);
        assert_near(colors[0], first);
        assert_eq!(colors[1..], [Color::BLACK, Color::WHITE, Color::BLACK]);
    }
}

#[test]
fn each_curve_is_its_formula_drawn_directly_or_finished() {
    let device = &mut common::extended_device(1, 1);
    let encoded = |light: Vec3| Color::from(light.map(|c| 1.055 * c.powf(1.0 / 2.4) - 0.055));
    // With an exposure of 2 the light is (2.04, 1.04, 0.24). Neutral takes off 0.04, and squeezes a
    // peak of 2 to 1 - 0.24² / 1.48.
    let (given, exposed, peak) =
        (vec3(1.02, 0.52, 0.12), vec3(2.04, 1.04, 0.24), 1.0 - 0.0576 / 1.48);
    let faded = 1.0 - 1.0 / (0.15 * (2.0 - peak) + 1.0);
    let wall = model(device, square(), unlit(given.extend(1.0)));
    for (curve, mapped) in [
        (ToneMapping::Neutral, (vec3(1.0, 0.5, 0.1) * peak).lerp(Vec3::splat(peak), faded)),
        (
            ToneMapping::Filmic,
            (exposed * 0.6).map(|x| x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14)),
        ),
        (ToneMapping::Reinhard, exposed / (1.0 + exposed)),
        (ToneMapping::None, vec3(1.0, 1.0, 0.24)),
    ] {
        let options = front().with_exposure(2.0).with_tone_mapping(curve);
        assert_near(picture(device, options, &[(&wall, Mat4::IDENTITY)])[0], encoded(mapped));
        let linear = light(device, options, &[(&wall, Mat4::IDENTITY)])[0];
        assert_eq!(linear, given);
        let finish = Finish::new().with_exposure(2.0).with_tone_mapping(curve);
        assert_near(finished(device, finish, &[linear.extend(1.0)])[0], encoded(mapped));
    }
}

#[test]
fn fog_thickens_with_depth_to_its_own_colour() {
    let device = &mut common::extended_device(1, 1);
    let wall = model(device, square(), unlit(Vec4::new(0.0, 0.0, 1.0, 1.0)));
    let options = front().with_fog(Some(Fog::new(Color::rgb(255, 100, 0).into(), 4.0, 8.0)));
    assert_close(
        light(device, options, &[(&wall, Mat4::IDENTITY)])[0],
        vec3(0.25, 0.127_44 / 4.0, 0.75),
        0.001,
    );
    let far = picture(
        device,
        options.with_tone_mapping(ToneMapping::Filmic),
        &[(&wall, at(0.0, 0.0, -4.0))],
    );
    assert_eq!(far, [Color::rgb(255, 100, 0)]);
}

#[test]
fn bloom_spreads_its_share_of_the_light_evenly_and_loses_none() -> Result<()> {
    let device = &mut common::extended_device(128, 128);
    let mut pixels = vec![Vec4::W; 128 * 128];
    [0, 1, 128, 129].into_iter().for_each(|offset| pixels[63 * 129 + offset] = Vec4::splat(1000.0));
    let spot = Texture2D::empty(
        device,
        128,
        128,
        TextureOptions::new().with_format(SurfaceFormat::Vector4),
    )?;
    spot.set_data(device, &pixels)?;
    let finish =
        Finish::new().with_tone_mapping(ToneMapping::None).with_exposure(0.001).with_bloom(0.25);
    let encoded = light_of(device, |device| finish.draw(device, &spot));
    let decode = |c: f32| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    let glow: Vec<f32> = encoded.iter().map(|pixel| decode(pixel.x)).collect();
    assert!(
        (glow.iter().sum::<f32>() - 4.0).abs() < 0.02 && (0.75..0.77).contains(&glow[63 * 129])
    );
    let outwards = &glow[64 * 129..][..30];
    assert!(outwards.is_sorted_by(|a, b| a > b) && outwards[29] > 0.0, "{outwards:?}");
    assert!((glow[64 * 128 + 74] / glow[53 * 128 + 63] - 1.0).abs() < 0.02);
    Ok(())
}

#[test]
fn a_finish_keeps_a_target_that_fits_the_viewport() -> Result<()> {
    let device = &mut common::extended_device(8, 4);
    let wall = model(device, square(), unlit(Vec4::new(0.5, 0.0, 2.0, 1.0)));
    let finish = Finish::new().with_tone_mapping(ToneMapping::None).with_resolution(0.5);
    let light = finish.target(device)?;
    assert_eq!(light.size(), glam::uvec2(4, 2));
    device.set_render_target(&light)?;
    draw(device, front(), &[(&wall, Mat4::from_scale(Vec3::splat(9.0)))])?;
    device.set_back_buffer()?;
    // A second call returns the same target.
    let light = finish.target(device)?;
    finish.draw(device, &light)?;
    device
        .back_buffer_data()?
        .into_iter()
        .for_each(|color| assert_near(color, Color::rgb(188, 0, 255)));

    assert_eq!(finish.with_samples(4).target(device)?.options().samples(), 4);
    device.set_viewport(Viewport::new(0, 0, 4, 4))?;
    assert_eq!(finish.with_resolution(2.0).target(device)?.size(), glam::uvec2(8, 8));
    common::assert_refused(
        finish.with_resolution(f32::NAN).target(device),
        ErrorKind::OutOfRange,
        &["NaN", "0.125"],
    );
    assert_eq!(device.is_software(), device.adapter_name().contains("llvmpipe"));
    Ok(())
}

#[test]
fn fxaa_brings_edges_near_their_true_coverage_and_leaves_the_rest() -> Result<()> {
    const SIDE: usize = 64;
    let device = &mut common::extended_device(SIDE as u32, SIDE as u32);
    let wall = model(device, square(), unlit(Vec4::ONE));
    for angle in [0.06, 0.2, 0.5, 1.4] {
        let covers = |at: Vec2| Vec2::from_angle(-angle).rotate(at).y.abs() < 0.6;
        let mut error = |finish: Finish| -> Result<f32> {
            let finish = finish.with_tone_mapping(ToneMapping::None);
            let target = finish.target(device)?;
            device.set_render_target(&target)?;
            draw(
                device,
                front(),
                &[(
                    &wall,
                    Mat4::from_rotation_z(angle) * Mat4::from_scale(Vec3::new(3.0, 0.6, 1.0)),
                )],
            )?;
            device.set_back_buffer()?;
            finish.draw(device, &target)?;
            let mut sum = 0.0;
            for (index, pixel) in device.back_buffer_data()?.into_iter().enumerate() {
                let share = |reach: f32| {
                    let taps = (0..256)
                        .map(|tap| place(index, SIDE) + place(tap, 16) * reach / SIDE as f32);
                    taps.filter(|&at| covers(at)).count() as f32 / 256.0
                };
                if share(8.0).fract() == 0.0 {
                    assert_eq!(f32::from(pixel.r), share(8.0) * 255.0);
                }
                sum += (f32::from(pixel.r) / 255.0 - share(1.0)).powi(2);
            }
            Ok(sum)
        };
        let [plain, smooth] = [false, true].map(|fxaa| error(Finish::new().with_fxaa(fxaa)));
        let [coarse, coarse_smooth] =
            [false, true].map(|fxaa| error(Finish::new().with_resolution(0.5).with_fxaa(fxaa)));
        let errors = [plain?, smooth?, coarse?, coarse_smooth?];
        println!("{angle}: {errors:?}");
        assert!(errors[1] < errors[0] / 3.0 && errors[3] < errors[2]);
    }
    Ok(())
}
