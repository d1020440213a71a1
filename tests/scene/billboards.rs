//! Billboards, ribbons and lines, checked against computed values.

use std::f32::consts::PI;

use cna_llgl::glam::{Mat3, vec2, vec3};

use crate::common::{assert_near, assert_refused, extended_device, solid};
use crate::*;

const BROWN: Color = Color::rgb(128, 64, 32);
const WHOLE: Billboard = Billboard::new(Vec3::ZERO, Vec2::splat(4.0));
const LENS: Lens = Lens { eye: vec3(2.0, 3.0, 4.0), target: Vec3::ZERO };

#[test]
fn a_billboard_gets_the_fog_the_exposure_and_the_curve_of_an_unlit_mesh() -> Result<()> {
    let device = &mut extended_device(2, 2);
    let material = BillboardMaterial::new(&solid(device, BROWN));
    let wall = model(device, square(), unlit(linear(BROWN).extend(1.0)));
    let fog = Some(Fog::new(vec3(0.2, 0.5, 0.9), 0.0, 20.0));
    for curve in [ToneMapping::Neutral, ToneMapping::Filmic] {
        let options = front().with_tone_mapping(curve).with_exposure(3.0).with_fog(fog);
        let expected = picture(device, options, &[(&wall, Mat4::IDENTITY)])[0];
        device.clear(Color::BLACK)?;
        batch(device, options, |batch| batch.draw_billboard(&material, WHOLE))?;
        assert_near(device.back_buffer_data()?[0], expected);
    }

    let finish = Finish::new().with_tone_mapping(ToneMapping::None);
    let target = finish.target(device)?;
    device.set_render_target(&target)?;
    batch(device, front(), |batch| batch.draw_billboard(&material, WHOLE))?;
    device.set_back_buffer()?;
    finish.draw(device, &target)?;
    assert_eq!(device.back_buffer_data()?, [BROWN; 4]);
    Ok(())
}

#[test]
fn each_way_of_facing_shows_its_region_where_rays_meet_it() -> Result<()> {
    const SIDE: usize = 96;
    let device = &mut extended_device(SIDE as u32, SIDE as u32);
    let quarters = [Color::RED, Color::LIME, Color::BLUE, Color::YELLOW];
    let [a, b, c, d] = quarters;
    let texture = Texture2D::new(device, 3, 2, &[Color::WHITE, a, b, Color::WHITE, c, d])?;
    let (position, size, origin) = (vec3(0.5, -0.3, 0.2), vec2(1.5, 1.0), vec2(0.3, 0.8));
    let material = BillboardMaterial::new(&texture)
        .with_sampler(SamplerState::POINT_CLAMP)
        .with_origin(origin);
    let billboard = Billboard::new(position, size).with_source(Rectangle::new(1, 0, 2, 2));

    let (to_eye, camera) = ((LENS.eye - position).normalize(), LENS.view().inverse());
    let (axis, stretch) = (vec3(0.3, 2.0, -0.5), vec3(1.0, 0.5, 1.5));
    let seen = stretch.reject_from(to_eye);
    let about = |up: Vec3| (up.cross(to_eye).normalize(), up.normalize());
    let upright = (camera.x_axis.truncate(), camera.y_axis.truncate());
    let clockwise = Mat3::from_axis_angle(camera.z_axis.truncate(), -0.7);
    for (billboard, (right, up), height) in [
        (billboard, upright, size.y),
        (billboard.with_rotation(0.7), (clockwise * upright.0, clockwise * upright.1), size.y),
        (billboard.with_axis(axis), about(axis), size.y),
        (billboard.with_stretch(stretch), about(seen), size.y + seen.length()),
        (billboard.with_stretch(Vec3::ZERO), upright, size.y),
    ] {
        let pixels =
            light_in(device, LENS.options(), |batch| batch.draw_billboard(&material, billboard));
        let mut shown = 0;
        for (index, &pixel) in pixels.iter().enumerate() {
            let (ray, normal) = (LENS.ray(index, SIDE), right.cross(up));
            let offset =
                LENS.eye + ray * (position - LENS.eye).dot(normal) / ray.dot(normal) - position;
            let uv = vec2(offset.dot(right) / size.x, -offset.dot(up) / height) + origin;
            if (2.0 * uv - (2.0 * uv).round()).abs().min_element() > 0.01 {
                let is_inside = uv.min_element() > 0.0 && uv.max_element() < 1.0;
                let quarter = quarters[usize::from(uv.x > 0.5) + 2 * usize::from(uv.y > 0.5)];
                assert_close(pixel, linear(quarter) * f32::from(is_inside), 1e-3);
                shown += usize::from(is_inside);
            }
        }
        assert!(shown > 250, "{billboard:?} shows {shown} pixels");
    }
    Ok(())
}

#[test]
fn a_region_takes_nothing_from_its_neighbours() -> Result<()> {
    let device = &mut extended_device(8, 8);
    let texture = Texture2D::new(device, 3, 1, &[Color::RED, Color::LIME, Color::BLUE])?;
    let billboard =
        Billboard::new(Vec3::ZERO, Vec2::splat(2.0)).with_source(Rectangle::new(1, 0, 1, 1));
    let material = BillboardMaterial::new(&texture);
    for pixel in light_in(device, front(), |batch| batch.draw_billboard(&material, billboard)) {
        assert_close(pixel, Vec3::Y, 1e-3);
    }
    Ok(())
}

#[test]
fn alpha_covers_and_additive_light_adds_and_fades_to_nothing_in_fog() -> Result<()> {
    let device = &mut extended_device(1, 1);
    let (behind, own, alpha) = (vec3(0.2, 0.4, 0.6), linear(Color::rgb(200, 100, 0)), 0.6);
    let wall = model(device, square(), unlit(behind.extend(1.0)));
    let premultiplied = BillboardMaterial::new(&solid(device, Color::rgba(120, 60, 0, 153)));
    let straight = BillboardMaterial::new(&solid(device, Color::rgba(200, 100, 0, 153)));
    let (plain, tinted) =
        (BillboardMaterial::plain(), WHOLE.with_color(Color::rgba(120, 60, 0, 153)));
    let glowing = premultiplied.clone().with_additive(true).with_intensity(4.0);
    let fog = Fog::new(Vec3::ONE, 0.0, 10.0);
    for (material, billboard, fog, expected) in [
        (&premultiplied, WHOLE, None, behind.lerp(own, alpha)),
        (&straight.with_straight_alpha(true), WHOLE, None, behind.lerp(own, alpha)),
        (&plain, tinted.with_opacity(0.5), None, behind.lerp(own, alpha / 2.0)),
        (&glowing, WHOLE.with_intensity(2.0), None, behind + own * alpha * 8.0),
        (&glowing, WHOLE, Some(fog), behind.lerp(Vec3::ONE, 0.6) + own * alpha * 2.0),
        (&plain, WHOLE.with_color(Color::rgba(255, 0, 0, 0)), None, behind + Vec3::X),
    ] {
        let pixels = light_in(device, front().with_fog(fog), |batch| {
            batch.draw_billboard(material, billboard)?;
            put(batch, &wall, at(0.0, 0.0, -1.0))
        });
        assert_close(pixels[0], expected, 2e-3);
    }
    Ok(())
}

#[test]
fn a_lit_billboard_takes_the_environment_the_lights_and_their_shadows() -> Result<()> {
    let device = &mut extended_device(16, 16);
    let environment = Environment::uniform(device, vec3(0.25, 0.0, 0.0))?;
    let roof = model(device, PrimitiveData::cuboid(vec3(2.0, 0.1, 4.0)), chalk(Vec3::ONE));
    let lamp = vec3(0.0, 0.0, -2.0);
    let lights = [
        Light::directional(Vec3::NEG_Y, Vec3::Y, PI).with_shadows(true),
        Light::point(lamp, Vec3::Z, PI),
    ];
    let options = front().with_environment(&environment).with_environment_intensity(1.0);
    let material = BillboardMaterial::plain().with_lighting(true);
    let pixels = light_in(device, options.with_lights(&lights), |batch| {
        batch.draw_billboard(&material, WHOLE.with_color(Color::GRAY))?;
        put(batch, &roof, at(-1.0, 3.0, 0.0))
    });
    for (index, &pixel) in pixels.iter().enumerate() {
        let point = place(index, 16).extend(0.0);
        let arriving = vec3(0.25, f32::from(point.x > 0.0), point.distance_squared(lamp).recip());
        assert_close(pixel, linear(Color::GRAY) * arriving, 5e-3);
    }
    Ok(())
}

#[test]
fn a_soft_billboard_fades_by_its_distance_from_the_surface_behind() -> Result<()> {
    for samples in [1, 4] {
        let options =
            DeviceOptions::new(64, 32).with_profile(Profile::Extended).with_samples(samples);
        let device = &mut common::device_with(options.with_pixel_center(PixelCenter::OpenGl));
        let wall = model(device, square(), unlit(Vec4::W));
        let material = BillboardMaterial::plain().with_softness(0.8);
        device.clear(Color::BLACK)?;
        device.set_viewport(Viewport::new(32, 0, 32, 32))?;
        batch(device, front(), |batch| {
            batch.draw_billboard(&material, WHOLE)?;
            put(batch, &wall, Mat4::from_rotation_y(PI / 4.0) * Mat4::from_scale(Vec3::splat(3.0)))
        })?;
        for (x, pixel) in device.back_buffer_data()?[16 * 64 + 32..][..32].iter().enumerate() {
            let expected = (place(x, 32).x / 0.8).clamp(0.0, 1.0) * 255.0;
            // The depth is that of one sample, which lies an eighth of a pixel off its centre.
            let slack = if samples == 1 { 1.0 } else { 4.0 };
            assert!(
                (f32::from(pixel.r) - expected).abs() <= slack,
                "{pixel:?} at {x}, not {expected}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_ribbon_has_its_width_its_image_and_no_seam_at_a_corner() -> Result<()> {
    const SIDE: usize = 64;
    let device = &mut extended_device(SIDE as u32, SIDE as u32);
    let texture =
        Texture2D::new(device, 2, 2, &[Color::RED, Color::LIME, Color::BLUE, Color::WHITE])?;
    let material = BillboardMaterial::new(&texture).with_sampler(SamplerState::POINT_CLAMP);
    let tapering =
        [RibbonPoint::new(-Vec3::X, 1.6), RibbonPoint::new(Vec3::X, 0.0).with_opacity(0.0)];
    let pixels = light_in(device, front(), |batch| batch.draw_ribbon(&material, tapering));
    for (index, &pixel) in pixels.iter().enumerate() {
        let Vec2 { x, y } = place(index, SIDE);
        let color =
            [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE][usize::from(x > 0.0) + 2 * usize::from(y < 0.0)];
        if (y.abs() - 0.4 * (1.0 - x)).abs() > 1e-3 {
            assert_close(
                pixel,
                color * f32::from(y.abs() < 0.4 * (1.0 - x)) * (1.0 - x) / 2.0,
                2e-3,
            );
        }
    }

    // A trail that has stood still has a duplicate point.
    let corners = [(-0.5, 0.5), (0.5, 0.5), (0.5, 0.5), (0.5, -0.5)];
    let points = corners.map(|(x, y)| RibbonPoint::new(vec3(x, y, 0.0), 0.25).with_opacity(0.5));
    let pixels =
        light_in(device, front(), |batch| batch.draw_ribbon(&BillboardMaterial::plain(), points));
    for (index, &pixel) in pixels.iter().enumerate() {
        let at = place(index, SIDE);
        let is_inside = at.min_element() > -0.5 && (0.375..0.625).contains(&at.max_element());
        assert_close(pixel, Vec3::splat(0.5) * f32::from(is_inside), 1e-3);
    }
    Ok(())
}

#[test]
fn a_line_keeps_its_width_from_behind_the_eye_and_is_hidden_unless_on_top() -> Result<()> {
    let device = &mut extended_device(64, 64);
    let wall = model(device, square(), unlit(Vec4::W));
    let lens = Lens { eye: Vec3::ZERO, target: Vec3::NEG_Z };
    let line =
        Line::new(vec3(0.0, -1.0, 50.0), vec3(0.0, -1.0, -40.0), Color::LIME).with_width(4.0);
    for projection in [directx::perspective(Lens::FIELD, 1.0, 0.1, 99.0), crate::depth::reversed()]
    {
        for is_on_top in [false, true] {
            let pixels = light_in(device, lens.with(projection), |batch| {
                batch.draw_lines([line.with_on_top(is_on_top)])?;
                put(batch, &wall, at(0.0, -1.0, -5.0))
            });
            for (index, &pixel) in pixels.iter().enumerate() {
                let depth = -1.0 / lens.ray(index, 64).y;
                let is_shown = (30..34).contains(&(index % 64))
                    && (0.0..if is_on_top { 40.0 } else { 5.0 }).contains(&depth);
                assert_close(pixel, Vec3::Y * f32::from(is_shown), 1e-3);
            }
        }
    }

    let edges =
        Line::edges(BoundingBox { min: Vec3::splat(-0.5), max: Vec3::splat(0.5) }, Color::RED);
    let pixels =
        light_in(device, front(), |batch| batch.draw_lines(edges.map(|edge| edge.with_width(2.0))));
    // Four sides of 32 by 2 pixels, which overlap in one at each corner.
    assert_eq!(pixels.iter().filter(|pixel| pixel.x > 0.5).count(), 4 * 64 - 4);
    Ok(())
}

#[test]
fn bad_values_are_named_and_leave_the_batch_as_it_was() -> Result<()> {
    use ErrorKind::{InvalidArgument, OutOfRange};
    let device = &mut extended_device(1, 1);
    let material = BillboardMaterial::new(&solid(device, Color::WHITE));
    let pixels = light_in(device, front(), |batch| {
        batch.draw_billboard(&material, WHOLE.with_color(Color::BLUE))?;
        for (billboard, kind, word) in [
            (Billboard::new(Vec3::NAN, Vec2::ONE), InvalidArgument, "position of [NaN"),
            (Billboard::new(Vec3::ZERO, Vec2::INFINITY), InvalidArgument, "size of [inf"),
            (WHOLE.with_rotation(f32::NAN), InvalidArgument, "rotation of NaN"),
            (WHOLE.with_opacity(1.5), OutOfRange, "opacity of 1.5"),
            (WHOLE.with_intensity(-1.0), InvalidArgument, "intensity of -1"),
            (WHOLE.with_axis(Vec3::ZERO), InvalidArgument, "axis of [0, 0, 0]"),
            (WHOLE.with_stretch(Vec3::NAN), InvalidArgument, "stretch of [NaN"),
            (WHOLE.with_source(Rectangle::new(1, 0, i32::MAX, 1)), OutOfRange, "1x1"),
        ] {
            assert_refused(
                batch.draw_billboards(&material, [WHOLE, billboard]),
                kind,
                &["billboard 1", word],
            );
        }
        let soft = material.clone().with_softness(-2.0);
        assert_refused(batch.draw_billboard(&soft, WHOLE), InvalidArgument, &["softness of -2"]);
        let points = [(-1.0, 2.0), (1.0, 2.0), (2.0, -3.0)]
            .map(|(x, width)| RibbonPoint::new(Vec3::X * x, width));
        assert_refused(
            batch.draw_ribbon(&material, points),
            InvalidArgument,
            &["point 2", "width of -3"],
        );
        let line = Line::new(-Vec3::X, Vec3::X, Color::RED).with_width(9.0);
        assert_refused(
            batch.draw_lines([line, line.with_width(300.0)]),
            OutOfRange,
            &["line 1", "300", "256"],
        );
        Ok(())
    });
    assert_close(pixels[0], Vec3::Z, 1e-3);
    Ok(())
}
