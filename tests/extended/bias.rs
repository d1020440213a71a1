//! Depth bias and constant blend factors.

use cna_llgl::glam::vec3;
use cna_llgl::*;

use crate::common::{self, CORNERS, fill, vertex_colors};
use crate::probes::{check_blends, column, letters, strip};

/// A quad 0.0002 behind a red one wins with a bias of −0.0004, and not with −0.0001.
fn draw_biased(device: &mut GraphicsDevice) -> Result<()> {
    device.set_rasterizer_state(RasterizerState::default())?;
    fill(device, 0.5, Color::RED)?;
    for (x, (depth, bias)) in
        [(0.5002, -0.0004), (0.5002, -0.0001), (0.4998, 0.0004), (0.4998, 0.0001)]
            .into_iter()
            .enumerate()
    {
        column(device, x)?;
        device.set_rasterizer_state(RasterizerState::default().with_depth_bias(bias))?;
        fill(device, depth, Color::LIME)?;
    }
    Ok(())
}

#[test]
fn depth_bias_is_in_units_of_depth_whatever_the_format() -> Result<()> {
    let device = &mut *common::extended_device(4, 1);
    draw_biased(device)?;
    assert_eq!(letters(device), "GRRG");
    for format in [DepthFormat::Depth16, DepthFormat::Depth24, DepthFormat::Depth24Stencil8] {
        let target = RenderTarget2D::new(
            device,
            4,
            1,
            RenderTargetOptions::new().with_depth_format(format),
        )?;
        device.set_render_target(&target)?;
        draw_biased(device)?;
        device.set_back_buffer()?;
        let expected = [Color::LIME, Color::RED, Color::RED, Color::LIME];
        assert_eq!(target.data::<Color>(device)?, expected, "{format:?}");
    }
    Ok(())
}

#[test]
fn the_stored_depth_moves_by_the_bias() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    device.set_rasterizer_state(RasterizerState::default().with_depth_bias(-0.01))?;
    for format in [DepthFormat::Depth16, DepthFormat::Depth24, DepthFormat::Depth32Float] {
        for depth in [0.02, 0.1, 0.9] {
            let options = RenderTargetOptions::new().with_depth_format(format);
            let target = RenderTarget2D::new(device, 1, 1, options)?;
            device.set_render_target(&target)?;
            fill(device, depth, Color::RED)?;
            device.set_back_buffer()?;
            let moved = target.depth_texture(device)?.data::<f32>(device)?[0] - depth;
            assert!((moved + 0.01).abs() < 1e-4, "{format:?} at {depth} moved by {moved}");
        }
    }
    Ok(())
}

#[test]
fn a_bias_on_float_depth_is_the_same_at_every_depth_of_a_slope_and_for_any_shader() -> Result<()> {
    let options = DeviceOptions::new(1, 1).with_profile(Profile::Extended);
    let device = &mut *common::device_with(options.with_pixel_center(PixelCenter::OpenGl));
    let options = RenderTargetOptions::new().with_depth_format(DepthFormat::Depth32Float);
    let target = RenderTarget2D::new(device, 4, 1, options)?;
    let own = ShaderEffect::new(
        device,
        "in vec4 cna_Position; float mainly, domain; void main () { gl_Position = cna_Position * 3.0; }",
        "out vec4 color; void main() { color = vec4(1.0); }",
    )?;
    let stock = vertex_colors();
    // The bias, the depths at the left and the right edge, and the viewport's greatest depth.
    for (bias, [left, right], range) in [
        (0.001, [0.001, 0.009], 1.0),
        (-0.01, [0.02, 0.9], 1.0),
        (0.0, [0.02, 0.9], 1.0),
        (0.01, [0.1, 0.2], 0.5),
        (-0.01, [0.0, 0.0], 1.0),
    ] {
        let depth_at = |x: f32| left + (right - left) * (x + 1.0) / 2.0;
        let quad =
            CORNERS.map(|(p, _)| VertexPositionColor::new(p.extend(depth_at(p.x)), Color::RED));
        for effect in [&stock as &dyn Effect, &own] {
            device.set_render_target(&target)?;
            device.set_rasterizer_state(RasterizerState::default().with_depth_bias(bias))?;
            device.set_viewport(device.viewport().with_max_depth(range))?;
            device.draw_primitives(effect, strip(&quad))?;
            device.set_back_buffer()?;
            let stored = target.depth_texture(device)?.data::<f32>(device)?;
            for (stored, x) in stored.into_iter().zip([-0.75, -0.25, 0.25, 0.75]) {
                let expected = (depth_at(x) * range + bias).max(0.0);
                assert!((stored - expected).abs() < 1e-6, "{stored} is not {expected}");
            }
        }
    }
    Ok(())
}

#[test]
fn slope_bias_counts_in_changes_of_depth_across_a_pixel() -> Result<()> {
    let device = &mut *common::extended_device(4, 1);
    fill(device, 0.5, Color::RED)?;
    // The quad is 0.15 behind at the pixel's centre.
    for (x, (slope, bias)) in
        [(0.1, -2.0), (0.1, -1.0), (0.0, -2.0), (-0.2, -1.0)].into_iter().enumerate()
    {
        let quad = CORNERS.map(|(p, _)| {
            VertexPositionColor::new(vec3(p.x, p.y, 0.65 + p.x * slope / 2.0), Color::LIME)
        });
        column(device, x)?;
        device
            .set_rasterizer_state(RasterizerState::default().with_slope_scale_depth_bias(bias))?;
        device.draw_primitives(&vertex_colors(), strip(&quad))?;
    }
    assert_eq!(letters(device), "GRRG");
    Ok(())
}

#[test]
fn a_constant_factor_works_in_each_place_and_can_change_alone() {
    let places = [
        BlendState::with_color_source_blend,
        BlendState::with_color_destination_blend,
        BlendState::with_alpha_source_blend,
        BlendState::with_alpha_destination_blend,
    ];
    let mut states = Vec::new();
    for with in places {
        for factor in [Blend::BlendFactor, Blend::InverseBlendFactor] {
            let state = with(BlendState::NON_PREMULTIPLIED, factor);
            let colors =
                [Color::rgba(30, 220, 100, 60), Color::rgba(200, 10, 170, 190), Color::WHITE];
            states.extend(colors.map(|color| state.with_blend_factor(color)));
        }
    }
    check_blends(&mut common::extended_device(24, 1), &states);
}
