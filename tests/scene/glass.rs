//! Glass shows what lies behind it in its own target, and nothing else.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::vec3;

use crate::common::assert_near;
use crate::*;

/// Glass with no reflection, which shows only its colour times the background.
fn glass(color: Vec3) -> MaterialData {
    let mut material = chalk(color);
    (material.transmission, material.roughness) = (1.0, 0.0);
    material
}

fn sized(x: f32, y: f32, z: f32, half: f32) -> Mat4 {
    at(x, y, z) * Mat4::from_scale(Vec3::splat(half))
}

/// Fills the viewport with random colours, from black to white.
fn confetti(device: &mut GraphicsDevice) -> Result<()> {
    let random = &mut fastrand::Rng::with_seed(1);
    let mut channel = || [0, 255, random.u8(..), random.u8(..)][random.usize(..4)];
    let texels: Vec<Color> =
        (0..32 * 32).map(|_| Color::rgb(channel(), channel(), channel())).collect();
    let (texture, size) =
        (Texture2D::new(device, 32, 32, &texels)?, device.viewport().bounds().size());
    let options = SpriteOptions::new().with_sampler(SamplerState::POINT_CLAMP);
    Ok(common::draw_sprite(device, options, &texture, Rectangle::new(0, 0, size.x, size.y))?)
}

/// Draws a scene over sprites, with and without clear panes, and asserts that the two images match.
fn assert_clear_glass_is_unseen(
    device: &mut GraphicsDevice,
    options: SceneOptions<'_>,
    mut picture: impl FnMut(
        &mut GraphicsDevice,
        &dyn Fn(&mut GraphicsDevice) -> Result<()>,
    ) -> Result<Vec<Color>>,
) -> Result<()> {
    let pane = model(device, square(), glass(Vec3::ONE));
    let (wall, mist) = (unlit(Vec4::new(3.0, 0.5, 0.1, 1.0)), unlit(Vec4::new(0.0, 1.0, 1.0, 0.5)));
    let (wall, mist) = (model(device, square(), wall), model(device, square(), mist));
    let scene = [
        (&wall, sized(0.5, 0.5, -2.0, 0.25)),
        (&mist, sized(0.25, 0.25, -1.0, 0.25)),
        (&mist, sized(-0.5, 0.5, 2.0, 0.25)),
        (&pane, sized(0.0, 0.25, 0.0, 0.7)),
        (&pane, sized(0.3, 0.4, 1.0, 0.1)),
    ];
    let mut with = |count: usize| {
        picture(device, &|device| {
            confetti(device)?;
            Ok(draw(device, options, &scene[..count])?)
        })
    };
    let (plain, glazed) = (with(3)?, with(5)?);
    assert!(plain.iter().collect::<std::collections::HashSet<_>>().len() > 100);
    plain.into_iter().zip(glazed).for_each(|(plain, glazed)| assert_near(glazed, plain));
    Ok(())
}

fn back_buffer(
    device: &mut GraphicsDevice,
    work: &dyn Fn(&mut GraphicsDevice) -> Result<()>,
) -> Result<Vec<Color>> {
    device.clear(Color::BLACK)?;
    work(device)?;
    Ok(device.back_buffer_data()?)
}

#[test]
fn clear_glass_changes_no_pixel_under_any_curve_exposure_or_fog() -> Result<()> {
    let device = &mut common::extended_device(64, 64);
    for curve in
        [ToneMapping::None, ToneMapping::Neutral, ToneMapping::Filmic, ToneMapping::Reinhard]
    {
        assert_clear_glass_is_unseen(
            device,
            front().with_tone_mapping(curve).with_exposure(3.0),
            back_buffer,
        )?;
    }
    assert_clear_glass_is_unseen(
        device,
        front().with_fog(Some(Fog::new(Vec3::ONE, 0.0, 8.0))),
        back_buffer,
    )
}

#[test]
fn nor_in_any_kind_of_target() -> Result<()> {
    let device = &mut common::extended_device(8, 8);
    let plain = RenderTargetOptions::new().with_depth_format(DepthFormat::Depth16);
    for options in [
        plain,
        plain.with_samples(4).with_depth_format(DepthFormat::Depth24Stencil8),
        plain.with_mipmaps(true),
    ] {
        let (flat, cube) = (
            RenderTarget2D::new(device, 192, 128, options)?,
            RenderTargetCube::new(device, 64, options)?,
        );
        assert_clear_glass_is_unseen(device, front(), |device, work| {
            device.set_render_target(&flat)?;
            device.set_viewport(Viewport::new(40, 8, 128, 96).with_min_depth(0.25))?;
            work(device)?;
            device.set_back_buffer()?;
            Ok(flat.data(device)?)
        })?;
        assert_clear_glass_is_unseen(device, front(), |device, work| {
            device.set_render_target(cube.face(CubeMapFace::NegativeY))?;
            work(device)?;
            device.set_back_buffer()?;
            Ok(cube.data(device, CubeMapFace::NegativeY)?)
        })?;
    }
    Ok(())
}

#[test]
fn nor_in_any_kind_of_back_buffer() -> Result<()> {
    let plain = DeviceOptions::new(160, 128).with_profile(Profile::Extended);
    let boxed = plain.with_virtual_size(32, 32).with_presentation_mode(PresentationMode::Letterbox);
    for options in [plain.with_samples(4), plain.with_pixel_center(PixelCenter::Direct3D9), boxed] {
        // With no display, no window can be shown.
        for open in [common::device_with, common::shown_device]
            .into_iter()
            .take(1 + usize::from(common::has_display()))
        {
            let device = &mut open(options);
            if device.presentation_mode() == PresentationMode::Letterbox {
                device.set_viewport(Viewport::new(8, 0, 24, 24))?;
            }
            assert_clear_glass_is_unseen(device, front(), back_buffer)?;
            assert_nothing_in_front_shows(device, false)?;
        }
    }
    Ok(())
}

/// A red post stands before frosted or thick glass and a green wall. No red may come through.
fn assert_nothing_in_front_shows(device: &mut GraphicsDevice, is_earlier: bool) -> Result<()> {
    let [post, wall] =
        [Vec3::X, Vec3::Y].map(|color| model(device, square(), unlit(color.extend(1.0))));
    let smoke = model(device, square(), unlit(Vec4::new(1.0, 0.0, 0.0, 0.9)));
    let (mut frosted, mut thick) = (glass(Vec3::ONE), glass(Vec3::ONE));
    (frosted.roughness, thick.thickness) = (0.8, 1.0);
    // The post is further than the pane's near edge, and taller than the pane.
    let (turned, upright) =
        (Mat4::from_rotation_y(0.8), at(0.4, 0.3, 0.0) * Mat4::from_scale(vec3(0.125, 0.375, 1.0)));
    for material in [frosted, thick] {
        let pane = model(device, square(), material);
        let scene = [
            (&post, upright),
            (&smoke, sized(-0.25, -0.5, 2.0, 0.125)),
            (&wall, sized(0.0, 0.0, -4.0, 9.0)),
            (&pane, turned),
        ];
        let [plain, glazed] = [3, 4].map(|count| {
            device.clear(Color::BLACK).unwrap();
            let (first, second) = scene[..count].split_at(usize::from(is_earlier));
            [first, second]
                .into_iter()
                .try_for_each(|models| draw(device, front(), models))
                .unwrap();
            device.back_buffer_data().unwrap()
        });
        assert!(plain.contains(&Color::RED) && plain.contains(&Color::LIME));
        plain.into_iter().zip(glazed).for_each(|(plain, glazed)| assert_near(glazed, plain));
    }
    Ok(())
}

#[test]
fn what_stands_in_front_is_neither_bent_nor_blurred_into_it() -> Result<()> {
    let device = &mut common::extended_device(64, 64);
    assert_nothing_in_front_shows(device, false)?;
    assert_nothing_in_front_shows(device, true)
}

#[test]
fn panes_multiply_in_any_order_and_so_does_glass_within_glass() {
    let device = &mut common::extended_device(1, 1);
    let wall = model(device, square(), unlit(Vec4::ONE));
    let tints = [vec3(0.5, 1.0, 1.0), vec3(1.0, 0.25, 1.0), vec3(1.0, 1.0, 0.75)];
    let panes = tints.map(|tint| model(device, square(), glass(tint)));
    let cubes = tints.map(|tint| model(device, PrimitiveData::cuboid(Vec3::ONE), glass(tint)));
    for order in [[0, 1, 2], [2, 0, 1], [1, 2, 0]] {
        let behind = [(&wall, at(0.0, 0.0, -4.0))];
        let stack = order.map(|index| (&panes[index], at(0.0, 0.0, index as f32 * 0.01)));
        // The inner cubes' centres are nearer than the outer one's.
        let nest = order
            .map(|index| (&cubes[index], sized(0.0, 0.0, index as f32 * 0.1, 3.0 - index as f32)));
        for scene in [stack, nest] {
            assert_close(
                light(device, front(), &[&behind[..], &scene].concat())[0],
                vec3(0.5, 0.25, 0.75),
                0.003,
            );
        }
    }
    let forty: Vec<_> =
        (0..40).map(|index| (&panes[2], at(0.0, 0.0, index as f32 * 0.01))).collect();
    let bright = model(device, square(), unlit(Vec4::new(1.0, 1.0, 60_000.0, 1.0)));
    let seen = light(device, front(), &[&forty[..], &[(&bright, at(0.0, 0.0, -1.0))]].concat())[0];
    assert_close(seen, vec3(1.0, 1.0, 60_000.0 * 0.75f32.powi(40)), 0.02);
}

#[test]
fn a_lake_shows_what_is_under_its_near_end_and_not_what_floats_over_its_far_end() {
    let device = &mut common::extended_device(1, 1);
    let tile = model(device, PrimitiveData::plane(Vec2::splat(40.0)), glass(vec3(0.5, 1.0, 1.0)));
    let bubble = model(device, square(), unlit(Vec4::new(1.0, 1.0, 1.0, 0.5)));
    for (target, expected) in
        [(vec3(5.0, -1.0, 12.0), vec3(0.25, 0.5, 0.5)), (vec3(5.0, 1.0, -12.0), Vec3::splat(0.5))]
    {
        let eye = view::look_at_mat4(vec3(0.0, 6.0, 19.0), target, Vec3::Y);
        let options = SceneOptions::new(eye, directx::perspective(0.01, 1.0, 0.1, 100.0))
            .with_environment_intensity(0.0);
        let mut scene: Vec<_> = (0..9)
            .map(|i| (&tile, at((i % 3 - 1) as f32 * 40.0, 0.0, (i / 3 - 1) as f32 * 40.0)))
            .collect();
        scene.push((&bubble, Mat4::from_translation(target) * Mat4::from_scale(Vec3::splat(0.5))));
        assert_close(light(device, options, &scene)[0], expected, 0.003);
    }
}

#[test]
fn dark_glass_dims_a_bright_surface_by_its_light_and_a_white_background_by_its_colour() {
    let device = &mut common::extended_device(1, 1);
    let (pane, wall) = (glass(Vec3::splat(0.25)), unlit(Vec3::splat(1.87).extend(1.0)));
    let (pane, wall) = (model(device, square(), pane), model(device, square(), wall));
    let options = front().with_tone_mapping(ToneMapping::Neutral);
    // The wall shows as just 250. The curve takes 0.04 off a quarter of its light, which sRGB makes 175.
    let seen = picture(device, options, &[(&pane, Mat4::IDENTITY), (&wall, at(0.0, 0.0, -1.0))])[0];
    assert_near(seen, Color::rgb(175, 175, 175));
    // White is a light of 1 and 0.13 besides, so a quarter shows as 0.24.
    device.clear(Color::WHITE).unwrap();
    draw(device, options, &[(&pane, Mat4::IDENTITY)]).unwrap();
    assert_near(common::pixel(device, 0, 0), Color::rgb(135, 135, 135));
}

#[test]
fn a_wall_of_panes_or_a_field_of_marbles_takes_few_draws() -> Result<()> {
    let device = &mut common::extended_device(16, 16);
    let (pane, marble) = (
        model(device, square(), glass(Vec3::ONE)),
        model(device, PrimitiveData::sphere(1.0, 4), glass(Vec3::ONE)),
    );
    for (shape, half, turn) in [(&pane, 1.0 / 8.0, 0.5), (&marble, 0.02, 0.0)] {
        let placed = |index: usize| {
            Mat4::from_rotation_y(turn) * sized(place(index, 8).x, place(index, 8).y, 0.0, half)
        };
        let [one, all] = [1, 64].map(|count| {
            (0..2).for_each(|_| {
                picture(
                    device,
                    front(),
                    &Vec::from_iter((0..count).map(|index| (shape, placed(index)))),
                );
                device.present().unwrap();
            });
            device.statistics().draws
        });
        assert_eq!(all, one);
    }
    Ok(())
}
