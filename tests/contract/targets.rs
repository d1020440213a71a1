//! `RenderTarget2D`.

use cna_llgl::glam::{Vec2, vec2};
use cna_llgl::*;

use crate::common::*;
use crate::*;

#[test]
fn discard_clears_at_binding_and_preserve_keeps_colour_and_depth_across_presents() -> Result<()> {
    let mut device = device(1, 1);
    for (options, expected) in [(PLAIN, [GREEN, BLACK]), (PRESERVED, [RED, RED])] {
        for samples in [1, 4] {
            let options = options.with_depth_format(DepthFormat::Depth16).with_samples(samples);
            let target = RenderTarget2D::new(&mut device, 2, 1, options)?;
            assert_eq!(target.data::<u8>(&mut device)?, [0; 8]);
            device.set_render_target(&target)?;
            fill(&mut device, 0.25, RED)?;
            device.set_back_buffer()?;
            device.present()?;

            device.set_render_target(&target)?;
            device.set_viewport(Viewport::new(0, 0, 1, 1))?;
            fill(&mut device, 0.5, GREEN)?;
            // Binding it again while it is bound changes nothing.
            device.set_render_target(&target)?;
            device.set_back_buffer()?;
            assert_eq!(target.data::<Color>(&mut device)?, expected);
        }
    }
    Ok(())
}

#[test]
fn each_depth_format_tests_depth_at_its_precision() -> Result<()> {
    let mut device = device(1, 1);
    // 16 bits cannot tell the two near depths apart, and a tie passes.
    let cases = [
        (DepthFormat::None, BLUE),
        (DepthFormat::Depth16, GREEN),
        (DepthFormat::Depth24, RED),
        (DepthFormat::Depth24Stencil8, RED),
    ];
    for (format, expected) in cases {
        let target = RenderTarget2D::new(&mut device, 1, 1, PLAIN.with_depth_format(format))?;
        device.set_render_target(&target)?;
        for (depth, color) in [(0.2, RED), (0.200_002, GREEN), (0.9, BLUE)] {
            fill(&mut device, depth, color)?;
        }
        assert_eq!(
            device.clear_with(Clear::new().with_depth(1.0)).is_ok(),
            format != DepthFormat::None
        );
        device.set_back_buffer()?;
        assert_eq!(target.data::<Color>(&mut device)?, [expected], "{format:?}");
    }
    Ok(())
}

#[test]
fn mips_are_filled_at_unbinding() -> Result<()> {
    let mut device = device(1, 1);
    let blue = solid(&mut device, BLUE);
    for samples in [1, 4] {
        let target =
            RenderTarget2D::new(&mut device, 8, 8, PLAIN.with_mipmaps(true).with_samples(samples))?;
        device.set_render_target(&target)?;
        device.clear(RED)?;
        draw_sprite(&mut device, copying(), &blue, Rectangle::new(0, 0, 4, 4))?;
        device.set_back_buffer()?;
        assert_eq!(target.region::<Color>(&mut device, 2, None)?, [BLUE, RED, RED, RED]);
        assert_near(target.region(&mut device, 3, None)?[0], Color::rgb(191, 0, 64));
        assert_refused(
            target.region::<Color>(&mut device, 4, None),
            ErrorKind::OutOfRange,
            &["level 4"],
        );
    }
    Ok(())
}

#[test]
fn samples_are_resolved_and_their_real_count_is_reported() -> Result<()> {
    let mut device = device(1, 1);
    let white = solid(&mut device, WHITE);
    for wanted in [0, 1, 2, 4, u32::MAX] {
        let target = RenderTarget2D::new(&mut device, 3, 1, PLAIN.with_samples(wanted))?;
        let samples = target.options().samples();
        assert_eq!(samples > 1, wanted > 1);
        let query = OcclusionQuery::new(&mut device)?;
        device.set_render_target(&target)?;
        // The resolve must not be confined by a scissor that is left on.
        query.begin(&mut device)?;
        draw_sprite(&mut device, copying(), &white, Sprite::at(vec2(0.51, 0.0)))?;
        query.end(&mut device)?;
        device.set_scissor_rectangle(Rectangle::new(2, 0, 1, 1))?;
        draw_sprite(
            &mut device,
            copying().with_rasterizer(SCISSORED),
            &white,
            Rectangle::new(0, 0, 3, 1),
        )?;
        device.set_back_buffer()?;

        // The sprite covers one pixel's worth of samples, shared between two pixels.
        assert_eq!(query.pixel_count(&mut device)?, u64::from(samples));
        let [left, right, last] = target.data::<Color>(&mut device)?[..] else { panic!() };
        assert!((u32::from(left.r) + u32::from(right.r)).abs_diff(255) <= 1);
        assert_eq!(((64..=191).contains(&left.r), last), (samples > 1, WHITE));
    }
    Ok(())
}

#[test]
fn binding_resets_the_viewport_and_the_scissor() -> Result<()> {
    let mut device = device(4, 2);
    let target = RenderTarget2D::new(&mut device, 3, 5, PLAIN)?;
    let shrink = |device: &mut GraphicsDevice| {
        device.set_viewport(Viewport::new(1, 1, 1, 1).with_max_depth(0.5))?;
        device.set_scissor_rectangle(Rectangle::new(0, 0, 1, 1))?;
        fill(device, 0.9, BLUE)
    };
    device.set_rasterizer_state(SCISSORED)?;
    shrink(&mut device)?;
    device.set_render_target(&target)?;
    assert_eq!(
        (device.viewport(), device.scissor_rectangle()),
        (Viewport::new(0, 0, 3, 5), target.bounds())
    );
    assert_refused(device.set_viewport(Viewport::new(0, 0, 4, 2)), ErrorKind::OutOfRange, &["3x5"]);
    fill(&mut device, 0.0, RED)?;
    shrink(&mut device)?;
    device.set_back_buffer()?;
    fill(&mut device, 0.0, GREEN)?;
    assert_eq!(
        (target.data(&mut device)?, device.back_buffer_data()?),
        (vec![RED; 15], vec![GREEN; 8])
    );
    Ok(())
}

#[test]
fn a_bound_target_cannot_be_sampled_read_or_presented() -> Result<()> {
    let mut device = device(1, 1);
    device.clear(BLUE)?;
    let target = target_of(&mut device, 1, 1, RED);
    device.set_render_target(&target)?;
    let refused =
        |outcome: Result<()>| assert_refused(outcome, ErrorKind::InvalidOperation, &["bound"]);
    refused(draw_sprite(&mut device, copying(), &target, Vec2::ZERO));
    let mut effect = BasicEffect::default();
    effect.texture = Some(Texture2D::clone(&target));
    let quad = CORNERS.map(|(p, uv)| VertexPositionTexture::new(p.extend(0.0), uv));
    refused(device.draw_primitives(&effect, Primitives::new(PrimitiveType::TriangleStrip, &quad)));
    refused(target.data::<Color>(&mut device).map(drop));
    refused(target.set_data(&mut device, &[GREEN]));
    refused(device.present());
    assert_eq!(device.back_buffer_data()?, [BLUE]);
    device.set_back_buffer()?;
    assert_eq!(target.data::<Color>(&mut device)?, [RED]);
    Ok(())
}

#[test]
fn a_set_of_targets_that_does_not_agree_is_refused_and_the_old_one_stays() -> Result<()> {
    let mut device = device(1, 1);
    let mut make = |width, options| {
        RenderTargetBinding::from(&RenderTarget2D::new(&mut device, width, 1, options).unwrap())
    };
    let five = [(); 5].map(|()| make(1, PLAIN));
    let (wide, sampled) = (make(2, PLAIN), make(1, PLAIN.with_samples(4)));
    device.set_render_targets(&five[..2])?;
    assert_refused(device.set_render_targets(&five), ErrorKind::OutOfRange, &["5", "limit of 4"]);
    for other in [wide, sampled, five[0].clone()] {
        assert_refused(
            device.set_render_targets(&[five[0].clone(), other]),
            ErrorKind::InvalidArgument,
            &["target 1"],
        );
    }
    assert_eq!(device.render_targets(), &five[..2]);
    Ok(())
}

#[test]
fn a_slot_that_the_shader_does_not_write_keeps_its_contents() -> Result<()> {
    let mut device = device(1, 1);
    let (first, second) = (target_of(&mut device, 1, 1, RED), target_of(&mut device, 1, 1, BLUE));
    device.set_render_targets(&[(&first).into(), (&second).into()])?;
    fill(&mut device, 0.0, GREEN)?;
    device.set_back_buffer()?;
    assert_eq!([first.data::<Color>(&mut device)?, second.data(&mut device)?], [[GREEN], [BLUE]]);
    Ok(())
}

#[test]
fn a_clear_leaves_each_target_its_own_write_mask() -> Result<()> {
    use ColorWriteChannels as Channels;
    let device = &mut *device(1, 1);
    let [a, b] = [(); 2].map(|()| target_of(device, 1, 1, BLACK));
    let source = "layout(location = 0) out vec4 a; layout(location = 1) out vec4 b;
        void main() { a = b = vec4(1); }";
    let both = ShaderEffect::fragment(device, source)?;
    let masks = [Channels::RED, Channels::GREEN, Channels::NONE, Channels::NONE];
    let masked = copying()
        .with_effect(&both)
        .with_blend(BlendState::OPAQUE.with_color_write_channels(masks));
    let white = device.white_texture().clone();
    for (options, expected) in [(copying(), [WHITE, BLUE]), (masked, [Color::MAGENTA, Color::CYAN])]
    {
        for _ in 0..3 {
            device.set_render_targets(&[(&a).into(), (&b).into()])?;
            device.clear(BLUE)?;
            draw_sprite(device, options.clone(), &white, glam::Vec2::ZERO)?;
            device.set_back_buffer()?;
            device.clear(BLACK)?;
            assert_eq!([a.data::<Color>(device)?[0], b.data::<Color>(device)?[0]], expected);
        }
    }
    Ok(())
}

#[test]
fn gl_frag_coord_runs_from_the_top_whatever_was_drawn_before() -> Result<()> {
    for open in [device_with, shown_device] {
        let device = &mut *open(DeviceOptions::new(1, 8));
        let source =
            "out vec4 c; void main() { c = vec4(floor(gl_FragCoord.y) / 255.0, 0, 0, 1); }";
        let (rows, white) = (ShaderEffect::fragment(device, source)?, solid(device, WHITE));
        let targets = [8, 5].map(|height| target_of(device, 1, height, BLACK));
        let draw = |device: &mut GraphicsDevice| {
            draw_sprite(device, copying().with_effect(&rows), &white, Rectangle::new(0, 0, 1, 16))
        };
        for step in "tbbtubrbtrb".chars() {
            if step == 'r' {
                device.resize(1, device.back_buffer_size().y + 3)?;
            } else if step == 'b' {
                draw(device)?;
                assert_eq!(pixel(device, 0, 1).r, 1);
            } else {
                let target = &targets[usize::from(step == 'u')];
                device.set_render_target(target)?;
                draw(device)?;
                device.set_back_buffer()?;
                assert_eq!(target.data::<Color>(device)?[1].r, 1);
            }
        }
    }
    Ok(())
}
