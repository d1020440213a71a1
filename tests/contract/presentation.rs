//! Virtual resolution, resizing, and the mapping between window and logical coordinates.

use cna_llgl::PresentationMode::*;
use cna_llgl::glam::{UVec2, Vec2, uvec2, vec2};
use cna_llgl::*;

use crate::common::*;
use crate::*;

fn fitted(mode: PresentationMode, width: u32, height: u32) -> TestDevice {
    device_with(
        DeviceOptions::new(width, height).with_virtual_size(800, 480).with_presentation_mode(mode),
    )
}

/// The smallest rectangle around the back buffer's pixels of one colour, which must fill it.
fn area_of(device: &mut GraphicsDevice, color: Color) -> Rectangle {
    let (width, pixels) =
        (device.back_buffer_size().x as usize, device.back_buffer_data().unwrap());
    let first = pixels.iter().position(|&c| c == color).unwrap();
    let last = pixels.iter().rposition(|&c| c == color).unwrap();
    let [x, y, right, bottom] =
        [first % width, first / width, last % width + 1, last / width + 1].map(|n| n as i32);
    assert_eq!(pixels.iter().filter(|&&c| c == color).count() as i32, (right - x) * (bottom - y));
    Rectangle::new(x, y, right - x, bottom - y)
}

#[test]
fn each_mode_places_the_picture_and_maps_points_both_ways() -> Result<()> {
    let cases = [
        (Letterbox, uvec2(800, 480), vec2(40.0, 0.0), Vec2::splat(1.5)),
        (Overscan, uvec2(800, 480), vec2(0.0, -24.0), Vec2::splat(1.6)),
        (Stretch, uvec2(800, 480), Vec2::ZERO, vec2(1.6, 1.5)),
        (NativeBackBuffer, uvec2(1280, 720), Vec2::ZERO, Vec2::ONE),
        (FixedHeightDynamicWidth, uvec2(853, 480), vec2(0.25, 0.0), Vec2::splat(1.5)),
        (IntegerScale, uvec2(800, 480), vec2(240.0, 120.0), Vec2::ONE),
    ];
    let mut device = fitted(Letterbox, 1280, 720);
    device.set_display_scale(2.0)?;
    let white = solid(&mut device, WHITE);
    for (mode, logical, corner, scale) in cases {
        device.set_presentation_mode(mode);
        assert_eq!(
            (device.logical_size(), device.viewport().bounds()),
            (logical, Rectangle::from_size(logical))
        );
        let real = |x, y, width, height| {
            let (at, size) =
                ((corner + vec2(x, y) * scale).round(), (vec2(width, height) * scale).round());
            Rectangle::new(at.x as i32, at.y as i32, size.x as i32, size.y as i32)
        };
        device.clear(BLUE)?;
        let whole = real(0.0, 0.0, logical.x as f32, logical.y as f32);
        assert_eq!(
            Some(area_of(&mut device, BLUE)),
            whole.intersection(Rectangle::new(0, 0, 1280, 720)),
            "{mode:?}"
        );

        // The viewport and the scissor are logical too.
        device.set_viewport(Viewport::new(100, 50, 200, 200))?;
        device.set_scissor_rectangle(Rectangle::new(0, 0, 150, 400))?;
        draw_sprite(
            &mut device,
            copying().with_rasterizer(SCISSORED),
            &white,
            Rectangle::new(10, 20, 100, 30),
        )?;
        assert_eq!(area_of(&mut device, WHITE), real(110.0, 70.0, 40.0, 30.0), "{mode:?}");

        let (position, point) = (vec2(300.0, 200.0), (corner + vec2(300.0, 200.0) * scale) / 2.0);
        assert!(device.logical_to_window(position).abs_diff_eq(point, 1e-3));
        assert!(device.window_to_logical(point).unwrap().abs_diff_eq(position, 1e-3));
    }
    Ok(())
}

#[test]
fn the_bars_and_the_right_and_bottom_edges_are_outside() {
    let device = fitted(Letterbox, 1280, 720);
    assert_eq!(device.window_to_logical(vec2(40.0, 0.0)), Some(Vec2::ZERO));
    for point in [vec2(39.9, 9.0), vec2(1240.0, 9.0), vec2(99.0, 720.0), Vec2::NAN] {
        assert_eq!(device.window_to_logical(point), None, "{point}");
    }
}

#[test]
fn integer_scale_gives_every_texel_the_same_pixels_and_leaves_targets_unscaled() -> Result<()> {
    let mut device = device_with(
        DeviceOptions::new(14, 9).with_virtual_size(4, 2).with_presentation_mode(IntegerScale),
    );
    let texels = pattern(8, 5);
    let (texture, target) =
        (Texture2D::new(&mut device, 4, 2, &texels)?, target_of(&mut device, 4, 2, RED));
    device.set_render_target(&target)?;
    draw_sprite(&mut device, copying(), &texture, Vec2::ZERO)?;
    device.set_back_buffer()?;
    draw_sprite(&mut device, copying(), &target, Vec2::ZERO)?;
    for (index, &texel) in (0..).zip(&texels) {
        assert_eq!(
            area_of(&mut device, texel),
            Rectangle::new(1 + index % 4 * 3, 1 + index / 4 * 3, 3, 3)
        );
    }
    Ok(())
}

#[test]
fn a_window_of_no_size_draws_nothing_and_recovers() -> Result<()> {
    let mut device = fitted(Letterbox, 800, 480);
    for (width, height) in [(0, 0), (800, 0)] {
        device.resize(width, height)?;
        device.clear(RED)?;
        fill(&mut device, 0.0, GREEN)?;
        assert_eq!((device.back_buffer_data()?, device.logical_size()), (vec![], uvec2(800, 480)));
        assert_eq!(device.window_to_logical(Vec2::ONE), None);
        device.present()?;
    }
    device.resize(1280, 720)?;
    fill(&mut device, 0.0, GREEN)?;
    assert_eq!(area_of(&mut device, GREEN), Rectangle::new(40, 0, 1200, 720));
    Ok(())
}

#[test]
fn a_resize_is_right_in_its_first_frame() -> Result<()> {
    let mut device = device(0, 0);
    let target = target_of(&mut device, 2, 2, RED);
    for (width, height) in [(63, 17), (200, 150), (5, 300), (1, 1), (200, 150)] {
        // A resize may happen while a target is bound.
        device.set_render_target(&target)?;
        device.resize(width, height)?;
        assert_eq!(device.viewport(), Viewport::new(0, 0, 2, 2));
        device.set_back_buffer()?;
        assert!(device.back_buffer_data()? == vec![BLACK; (width * height) as usize]);
        let texels = pattern(width * height, 3);
        let texture = Texture2D::new(&mut device, width, height, &texels)?;
        draw_sprite(
            &mut device,
            copying().with_depth_stencil(DepthStencilState::DEFAULT),
            &texture,
            Vec2::ZERO,
        )?;
        assert!(device.back_buffer_data()? == texels, "{width}x{height}");
        device.present()?;
    }
    assert_refused(device.resize(16385, 0), ErrorKind::OutOfRange, &["16385x0", "16384"]);
    assert_refused(device.set_virtual_size(Some(UVec2::X)), ErrorKind::OutOfRange, &["1x0"]);
    assert_eq!(device.logical_size(), uvec2(200, 150));
    Ok(())
}
