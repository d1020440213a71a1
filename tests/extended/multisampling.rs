//! A multisampled back buffer, the sample mask, and the switch in the rasterizer state.

use cna_llgl::glam::vec3;
use cna_llgl::*;

use crate::common::{CORNERS, TestDevice, fill, vertex_colors};
use crate::probes::{column, strip};

fn device(width: u32, height: u32) -> TestDevice {
    let options = DeviceOptions::new(width, height).with_profile(Profile::Extended);
    let device = crate::multisampled_device(options.with_samples(4));
    assert!(device.samples() > 1, "the display has no multisampled visual");
    device
}

/// Covers the left of a viewport of one pixel, up to just past its centre. Every standard pattern
/// has half of its samples there.
pub fn cover_half(device: &mut GraphicsDevice, color: Color) -> Result<()> {
    let quad = CORNERS.map(|(p, _)| VertexPositionColor::new(vec3(p.x.min(0.04), p.y, 0.5), color));
    device.draw_primitives(&vertex_colors(), strip(&quad))
}

#[track_caller]
fn assert_reds(pixels: &[Color], shares: &[f32]) {
    assert_eq!(pixels.len(), shares.len());
    for (pixel, share) in pixels.iter().zip(shares) {
        assert!((f32::from(pixel.r) - 255.0 * share).abs() <= 1.0, "{pixels:?} is not {shares:?}");
    }
}

/// Runs `draw` on a multisampled back buffer and target. It returns each pixel's share of red.
#[track_caller]
fn check_both(
    width: u32,
    draw: impl Fn(&mut GraphicsDevice, u32) -> Result<Vec<f32>>,
) -> Result<()> {
    let device = &mut *device(width, 1);
    let options =
        RenderTargetOptions::new().with_samples(4).with_depth_format(DepthFormat::Depth24Stencil8);
    let target = RenderTarget2D::new(device, width, 1, options)?;
    device.set_render_target(&target)?;
    let shares = draw(device, target.options().samples())?;
    device.set_back_buffer()?;
    assert_reds(&target.data(device)?, &shares);

    let shares = draw(device, device.samples())?;
    assert_reds(&device.back_buffer_data()?, &shares);
    Ok(())
}

#[test]
fn an_edge_covers_half_a_pixel_unless_antialiasing_is_switched_off() -> Result<()> {
    check_both(3, |device, _| {
        for (x, on) in [true, false, true].into_iter().enumerate() {
            column(device, x)?;
            device.set_rasterizer_state(
                RasterizerState::default().with_multi_sample_anti_alias(on),
            )?;
            cover_half(device, Color::RED)?;
        }
        Ok(vec![0.5, 1.0, 0.5])
    })
}

#[test]
fn the_mask_picks_the_samples_that_are_written() -> Result<()> {
    check_both(5, |device, samples| {
        let masks = [0b1, u32::MAX, 0, 0x5555_5555, !0b1];
        for (x, mask) in masks.into_iter().enumerate() {
            column(device, x)?;
            device.set_blend_state(BlendState::OPAQUE.with_multi_sample_mask(mask))?;
            fill(device, 0.0, Color::RED)?;
        }
        Ok(vec![1.0 / samples as f32, 1.0, 0.0, 0.5, 1.0 - 1.0 / samples as f32])
    })
}

#[test]
fn a_clear_ignores_the_mask() -> Result<()> {
    check_both(1, |device, _| {
        device.set_blend_state(BlendState::OPAQUE.with_multi_sample_mask(1))?;
        fill(device, 0.0, Color::BLUE)?;
        device.clear(Color::RED).map(|()| vec![1.0])
    })
}

#[test]
fn depth_is_kept_for_each_sample() -> Result<()> {
    check_both(1, |device, _| {
        cover_half(device, Color::BLUE)?;
        fill(device, 0.9, Color::RED).map(|()| vec![0.5])
    })
}

#[test]
fn reading_the_back_buffer_keeps_its_rows_and_its_samples() -> Result<()> {
    let device = &mut *device(2, 2);
    device.set_viewport(Viewport::new(1, 0, 1, 1))?;
    cover_half(device, Color::RED)?;
    assert_reds(&device.back_buffer_data()?, &[0.0, 0.5, 0.0, 0.0]);
    cover_half(device, Color::BLACK)?;
    assert_reds(&device.back_buffer_data()?, &[0.0; 4]);

    device.resize(1, 3)?;
    device.set_viewport(Viewport::new(0, 2, 1, 1))?;
    cover_half(device, Color::RED)?;
    assert_reds(&device.back_buffer_data()?, &[0.0, 0.0, 0.5]);
    Ok(())
}

#[test]
fn reading_the_back_buffer_ignores_the_scissor() -> Result<()> {
    let device = &mut *device(2, 1);
    fill(device, 0.5, Color::RED)?;
    device.set_scissor_rectangle(Rectangle::new(0, 0, 1, 1))?;
    device.set_rasterizer_state(RasterizerState::default().with_scissor_test_enable(true))?;
    fill(device, 0.5, Color::BLACK)?;
    assert_reds(&device.back_buffer_data()?, &[0.0, 1.0]);
    Ok(())
}
