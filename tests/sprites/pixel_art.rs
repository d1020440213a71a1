//! `PixelCanvas`: the virtual grid, and a camera that moves between its lines.

use cna_llgl::glam::{Mat4, Vec2, vec2, vec3};
use cna_llgl::*;

use crate::common::{self, assert_refused};
use crate::{BLACK, BLUE, GREEN, RED, WHITE, letters, sharp};

const SCALE: usize = 4;
const SIDE: usize = 16 * SCALE;

fn scene(device: &mut GraphicsDevice, texture: &Texture2D, camera: Vec2) -> Result<Vec<Color>> {
    device.clear(GREEN)?;
    let transform = Camera2D::at(camera).matrix(device.viewport());
    let mut canvas = PixelCanvas::begin(device, transform)?;
    canvas.device().clear(BLACK)?;
    let mut batch = canvas.batch(sharp())?;
    let turned = Sprite::at(vec2(0.3, -0.6)).with_origin(Vec2::ONE).with_rotation(0.5);
    batch.draw(texture, turned.with_scale(Vec2::splat(4.0)))?;
    batch.draw_shape(Shape2D::circle(Vec2::ZERO, 7.9).with_antialiasing(false), 1.0, WHITE)?;
    batch.end()?;
    canvas.end()?;
    device.back_buffer_data()
}

#[test]
fn a_turned_sprite_lands_on_the_grid_and_the_camera_moves_by_real_pixels() -> Result<()> {
    let options = DeviceOptions::new(SIDE as u32, SIDE as u32).with_virtual_size(16, 16);
    let device =
        &mut *common::device_with(options.with_presentation_mode(PresentationMode::IntegerScale));
    let texture = Texture2D::new(device, 2, 2, &[RED, BLUE, BLUE, RED])?;
    let still = scene(device, &texture, Vec2::ZERO)?;
    for (x, y) in (0..SIDE * SIDE).map(|index| (index % SIDE, index / SIDE)) {
        assert_eq!(
            still[y * SIDE + x],
            still[y / SCALE * SCALE * SIDE + x / SCALE * SCALE],
            "{x},{y}"
        );
        // The texel under the logical pixel's centre.
        let point = vec2((x / SCALE) as f32, (y / SCALE) as f32) - 7.5 - vec2(0.3, -0.6);
        let texel = Vec2::from_angle(-0.5).rotate(point) / 4.0;
        if texel.abs().max_element() < 0.99 && texel.abs().min_element() > 0.01 {
            assert_eq!(
                still[y * SIDE + x],
                if texel.x * texel.y > 0.0 { RED } else { BLUE },
                "{x},{y}"
            );
        }
    }
    for step in 1..=2 * SCALE {
        let moved =
            scene(device, &texture, vec2(step as f32 + 0.3, step as f32 - 0.3) / SCALE as f32)?;
        assert!(!moved.contains(&GREEN), "the layer leaves a gap at step {step}");
        for y in 0..SIDE - step {
            let (row, earlier) = (&moved[y * SIDE..], &still[(y + step) * SIDE + step..]);
            assert_eq!(row[..SIDE - step], earlier[..SIDE - step], "row {y} at step {step}");
        }
    }
    Ok(())
}

#[test]
fn layers_blend_into_a_target_that_keeps_its_picture_and_viewport() -> Result<()> {
    let device = &mut *common::device(4, 1);
    let target = RenderTarget2D::new(device, 4, 1, RenderTargetOptions::new())?;
    device.set_render_target(&target)?;
    device.clear(BLUE)?;
    let viewport = Viewport::new(1, 0, 3, 1);
    device.set_viewport(viewport)?;
    for (shift, color) in [(0.0, RED), (2.0, WHITE)] {
        // It ends when it is dropped.
        let mut canvas = PixelCanvas::begin(device, Mat4::from_translation(vec3(shift, 0.0, 0.0)))?;
        canvas.batch(sharp())?.fill_rectangle(Rectangle::new(0, 0, 1, 1), color)?;
    }
    assert_eq!(device.viewport(), viewport);
    assert_refused(PixelCanvas::begin(device, Mat4::NAN), ErrorKind::InvalidArgument, &["NaN"]);
    device.set_back_buffer()?;
    common::draw_sprite(device, sharp(), &target, Vec2::ZERO)?;
    assert_eq!(letters(device), "BRBW");
    Ok(())
}
