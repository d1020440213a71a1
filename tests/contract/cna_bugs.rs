//! Regression tests for the known bugs of C++ CNA's LLGL renderer, and for similar ones in other libraries.

use cna_llgl::glam::{Vec2, vec2, vec3};
use cna_llgl::*;

use crate::common::*;
use crate::*;

#[test]
fn target_a_then_b_then_a_again_keeps_call_order() -> Result<()> {
    let mut device = device(1, 1);
    let (a, b) = (target_of(&mut device, 2, 1, RED), target_of(&mut device, 2, 1, BLUE));
    device.set_render_target(&b)?;
    draw_sprite(&mut device, copying(), &a, vec2(1.0, 0.0))?;
    device.set_render_target(&a)?;
    device.clear(GREEN)?;
    draw_sprite(&mut device, copying(), &b, vec2(-1.0, 0.0))?;
    device.set_back_buffer()?;
    assert_eq!(b.data::<Color>(&mut device)?, [BLUE, RED]);
    assert_eq!(a.data::<Color>(&mut device)?, [RED, GREEN]);
    Ok(())
}

#[test]
fn the_back_buffer_samples_a_target_as_it_was_before_a_later_rebinding() -> Result<()> {
    let mut device = device(2, 1);
    let target = target_of(&mut device, 1, 1, RED);
    draw_sprite(&mut device, copying(), &target, Vec2::ZERO)?;
    device.set_render_target(&target)?;
    device.clear(GREEN)?;
    device.set_back_buffer()?;
    draw_sprite(&mut device, copying(), &target, vec2(1.0, 0.0))?;
    assert_eq!(device.back_buffer_data()?, [RED, GREEN]);
    Ok(())
}

#[test]
fn a_buffer_refilled_in_a_frame_gives_each_draw_its_own_data() -> Result<()> {
    let mut device = device(3, 1);
    let vertices =
        VertexBuffer::new(&mut device, [full_quad(0.0, RED), full_quad(0.0, BLUE)].as_flattened())?;
    let indices = IndexBuffer::new(&mut device, &[0u32, 1, 2, 3])?;
    let draw = |device: &mut GraphicsDevice, x| {
        device.set_viewport(Viewport::new(x, 0, 1, 1))?;
        let strip = Primitives::new(PrimitiveType::TriangleStrip, &vertices).with_indices(&indices);
        device.draw_primitives(&vertex_colors(), strip)
    };
    draw(&mut device, 0)?;
    vertices.set_data(&mut device, 0, &full_quad(0.0, GREEN))?;
    draw(&mut device, 1)?;
    indices.set_data(&mut device, 0, &[4, 5, 6, 7])?;
    draw(&mut device, 2)?;
    assert_eq!(device.back_buffer_data()?, [RED, GREEN, BLUE]);
    Ok(())
}

#[test]
fn a_texture_refilled_in_a_frame_gives_each_draw_its_own_data() -> Result<()> {
    let mut device = device(2, 1);
    let texture = solid(&mut device, RED);
    draw_sprite(&mut device, copying(), &texture, Vec2::ZERO)?;
    texture.set_data(&mut device, &[GREEN])?;
    draw_sprite(&mut device, copying(), &texture, vec2(1.0, 0.0))?;
    assert_eq!(device.back_buffer_data()?, [RED, GREEN]);
    Ok(())
}

#[test]
fn slot_1_has_its_own_sampler() -> Result<()> {
    let mut device = device(1, 1);
    let mut effect = DualTextureEffect::default();
    effect.texture = Some(Texture2D::new(&mut device, 2, 1, &[BLACK, WHITE])?);
    effect.texture2 = Some(Texture2D::new(&mut device, 2, 1, &[RED, GREEN])?);
    // At u = 1.25, clamping reads the second texel and wrapping the first.
    let uv = vec2(1.25, 0.5);
    let quad = CORNERS.map(|(p, _)| VertexPositionDualTexture::new(p.extend(0.0), uv, uv));
    device.set_sampler_state(0, SamplerState::POINT_CLAMP)?;
    for (sampler, expected) in [(SamplerState::POINT_WRAP, RED), (SamplerState::POINT_CLAMP, GREEN)]
    {
        device.set_sampler_state(1, sampler)?;
        device.draw_primitives(&effect, Primitives::new(PrimitiveType::TriangleStrip, &quad))?;
        assert_eq!(pixel(&mut device, 0, 0), expected);
    }
    Ok(())
}

#[test]
fn a_y_offset_viewport_and_scissor_count_from_the_top_of_the_target() -> Result<()> {
    let mut device = device(400, 300);
    let (white, target) = (solid(&mut device, WHITE), target_of(&mut device, 400, 300, BLACK));
    let draw = |device: &mut GraphicsDevice| {
        device.set_viewport(Viewport::new(100, 40, 200, 200))?;
        device.set_scissor_rectangle(Rectangle::new(0, 0, 150, 100))?;
        draw_sprite(
            device,
            copying().with_rasterizer(SCISSORED),
            &white,
            Rectangle::new(0, 0, 200, 200),
        )
    };
    let expected = picture(400, 300, Rectangle::new(100, 40, 50, 60), WHITE, BLACK);
    draw(&mut device)?;
    // The scissor test is still on, and must not confine the readback.
    assert!(device.back_buffer_data()? == expected);
    device.set_render_target(&target)?;
    draw(&mut device)?;
    device.set_back_buffer()?;
    assert!(target.data::<Color>(&mut device)? == expected);
    Ok(())
}

#[test]
fn readback_under_a_scissor_is_whole_and_leaves_the_scissor_on() -> Result<()> {
    let mut device = device(8, 8);
    let scissor = Rectangle::new(1, 5, 3, 2);
    device.clear(RED)?;
    device.set_rasterizer_state(SCISSORED)?;
    device.set_scissor_rectangle(scissor)?;
    for color in [GREEN, BLUE] {
        fill(&mut device, 0.0, color)?;
        assert_eq!(device.back_buffer_data()?, picture(8, 8, scissor, color, RED));
    }
    device.set_scissor_rectangle(Rectangle::new(2, 2, 0, 5))?;
    fill(&mut device, 0.0, WHITE)?;
    assert_eq!(device.back_buffer_data()?, picture(8, 8, scissor, BLUE, RED));
    Ok(())
}

#[test]
fn back_buffers_of_72x36_and_63x17_are_drawn_and_read_to_the_last_pixel() -> Result<()> {
    for (width, height) in [(72, 36), (63, 17), (64, 17), (65, 17), (64, 32)] {
        let mut device =
            device_with(DeviceOptions::new(width, height).with_virtual_size(width, height));
        assert_eq!(device.logical_size(), (width, height).into());
        let texels = pattern(width * height, 9);
        let texture = Texture2D::new(&mut device, width, height, &texels)?;
        draw_sprite(&mut device, copying(), &texture, Vec2::ZERO)?;
        assert!(device.back_buffer_data()? == texels, "{width}x{height}");
    }
    Ok(())
}

#[test]
fn a_target_dropped_while_bound_still_takes_draws_and_harms_no_other() -> Result<()> {
    let mut device = device(1, 1);
    let effect = ShaderEffect::fragment(&mut device, crate::supported_rows::FOUR_OUTPUTS)?;
    let white = solid(&mut device, WHITE);
    for _ in 0..20 {
        let [doomed, kept] = [(); 2]
            .map(|()| RenderTarget2D::new(&mut device, 1, 1, PLAIN.with_samples(4)).unwrap());
        device.set_render_targets(&[(&doomed).into(), (&kept).into()])?;
        drop(doomed);
        let next = RenderTarget2D::new(&mut device, 1, 1, PLAIN)?;
        draw_sprite(&mut device, copying().with_effect(&effect), &white, Vec2::ZERO)?;
        assert_refused(device.present(), ErrorKind::InvalidOperation, &["set_back_buffer"]);
        device.set_back_buffer()?;
        assert_eq!(kept.data::<u8>(&mut device)?, [102; 4]);
        assert_eq!(next.data::<Color>(&mut device)?, [Color::TRANSPARENT]);
    }
    Ok(())
}

#[test]
fn a_clear_ignores_viewport_scissor_and_masks_and_leaves_them_set() -> Result<()> {
    let mut device = device(1, 1);
    let target =
        RenderTarget2D::new(&mut device, 8, 8, PRESERVED.with_depth_format(DepthFormat::Depth24))?;
    device.set_render_target(&target)?;
    fill(&mut device, 0.0, RED)?;
    let small = Rectangle::new(2, 2, 2, 2);
    device.set_viewport(Viewport::new(2, 2, 2, 2))?;
    device.set_scissor_rectangle(small)?;
    device.set_rasterizer_state(SCISSORED)?;
    device.set_blend_state(
        BlendState::OPAQUE.with_color_write_channels([ColorWriteChannels::NONE; 4]),
    )?;
    device.set_depth_stencil_state(DepthStencilState::DEPTH_READ)?;
    fill(&mut device, 0.0, WHITE)?;

    device.clear(BLUE)?;
    fill(&mut device, 0.0, WHITE)?;
    device.set_blend_state(
        BlendState::OPAQUE.with_color_write_channels([ColorWriteChannels::GREEN; 4]),
    )?;
    fill(&mut device, 0.0, WHITE)?;
    device.set_back_buffer()?;
    assert_eq!(target.data::<Color>(&mut device)?, picture(8, 8, small, Color::CYAN, BLUE));

    // Depth is 1 everywhere, or this would not pass.
    device.set_render_target(&target)?;
    device.set_blend_state(BlendState::OPAQUE)?;
    fill(&mut device, 0.999, GREEN)?;
    device.set_back_buffer()?;
    assert_eq!(target.data::<Color>(&mut device)?, [GREEN; 64]);
    Ok(())
}

#[test]
fn each_of_the_seven_clears_touches_only_its_buffers() -> Result<()> {
    // Only the extended profile can see the stencil buffer.
    let mut device = extended_device(1, 1);
    let stencil_is = |value| {
        DepthStencilState::NONE
            .with_stencil_enable(true)
            .with_stencil_function(CompareFunction::Equal)
            .with_reference_stencil(value)
    };
    for bits in 1..8 {
        let [color, depth, stencil] = [1, 2, 4].map(|bit| bits & bit != 0);
        device.clear_with(Clear::new().with_color(RED).with_depth(0.25).with_stencil(3))?;
        let mut clear = Clear::new();
        clear = if color { clear.with_color(BLUE) } else { clear };
        clear = if depth { clear.with_depth(0.75) } else { clear };
        clear = if stencil { clear.with_stencil(9) } else { clear };
        device.clear_with(clear)?;
        assert_eq!(pixel(&mut device, 0, 0), if color { BLUE } else { RED });

        for (state, passes) in [
            (DepthStencilState::DEPTH_READ, depth),
            (stencil_is(9), stencil),
            (stencil_is(3), !stencil),
        ] {
            device.clear_with(Clear::new().with_color(BLACK))?;
            device.set_depth_stencil_state(state)?;
            fill(&mut device, 0.5, GREEN)?;
            assert_eq!(pixel(&mut device, 0, 0) == GREEN, passes, "{clear:?}");
        }
    }
    assert_refused(
        device.clear_with(Clear::new()),
        ErrorKind::InvalidArgument,
        &["selects no buffer"],
    );
    assert_refused(
        device.clear_with(Clear::new().with_depth(1.5)),
        ErrorKind::InvalidArgument,
        &["1.5"],
    );
    Ok(())
}

#[test]
fn targets_are_upright_and_keep_the_winding() -> Result<()> {
    let mut device = device(1, 2);
    let mut source = Texture2D::new(&mut device, 1, 2, &[RED, BLUE])?;
    for samples in [1, 4] {
        let target = RenderTarget2D::new(&mut device, 1, 2, PLAIN.with_samples(samples))?;
        device.set_render_target(&target)?;
        draw_sprite(&mut device, copying(), &source, Vec2::ZERO)?;
        device.set_back_buffer()?;
        assert_eq!(target.data::<Color>(&mut device)?, [RED, BLUE]);
        draw_sprite(&mut device, copying(), &target, Vec2::ZERO)?;
        assert_eq!(device.back_buffer_data()?, [RED, BLUE]);
        source = Texture2D::clone(&target);
    }

    // Two triangles over the top row: one clockwise, one counter-clockwise.
    let triangle = |xs: [f32; 2], color| {
        [vec3(0.0, 9.0, 0.0), vec3(xs[0], 0.0, 0.0), vec3(xs[1], 0.0, 0.0)]
            .map(|p| VertexPositionColor::new(p, color))
    };
    let both = [triangle([9.0, -9.0], GREEN), triangle([-9.0, 9.0], WHITE)];
    let list = Primitives::new(PrimitiveType::TriangleList, both.as_flattened());
    let target = target_of(&mut device, 1, 2, BLUE);
    device.draw_primitives(&vertex_colors(), list.clone())?;
    device.set_render_target(&target)?;
    device.draw_primitives(&vertex_colors(), list)?;
    device.set_back_buffer()?;
    assert_eq!([device.back_buffer_data()?, target.data(&mut device)?], [[GREEN, BLUE]; 2]);
    Ok(())
}
