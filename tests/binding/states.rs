//! Fixed-function state, viewports and scissors.

use crate::rig::*;

#[test]
fn the_depth_test_and_the_depth_bias_decide_what_is_in_front() -> Result<()> {
    run(|rig| {
        let tested = |bias: f32| {
            rig.solid(|state| {
                (state.depth.test_enabled, state.depth.write_enabled) = (true, true);
                state.rasterizer.depth_bias_constant_factor = bias;
            })
        };
        for mode in MODES {
            let pixels = rig.render(mode, [4, 1], |pass| {
                fill(pass, &tested(0.0)?, RED, 0.0)?;
                for (x, (bias, z)) in (0..).zip([(0.0, 0.5), (0.0, -0.5), (0.0, 0.0), (-8.0, 0.0)])
                {
                    columns(pass, x, 1)?;
                    fill(pass, &tested(bias)?, GREEN, z)?;
                }
                Ok(())
            })?;
            assert_eq!(pixels, [RED, GREEN, RED, GREEN]);
        }
        Ok(())
    })
}

#[test]
fn the_stencil_reference_comes_from_the_pipeline_until_it_is_replaced() -> Result<()> {
    run(|rig| {
        let equal = |reference: u8| {
            rig.solid(|state| {
                (state.stencil.test_enabled, state.stencil.reference) = (true, reference);
                state.stencil.front.compare_op = CompareOp::Equal;
                state.stencil.back = state.stencil.front;
            })
        };
        for mode in MODES {
            let pixels = rig.render(mode, [3, 1], |pass| {
                pass.clear(ClearValue { stencil: Some(7), ..ClearValue::default() })?;
                columns(pass, 0, 1)?;
                fill(pass, &equal(7)?, RED, 0.0)?;
                columns(pass, 1, 1)?;
                fill(pass, &equal(6)?, GREEN, 0.0)?;
                columns(pass, 2, 1)?;
                pass.set_stencil_reference(7)?;
                pass.draw(0..3, 0..1)
            })?;
            assert_eq!(pixels, [RED, CLEAR, GREEN]);
        }
        Ok(())
    })
}

#[test]
fn blending_uses_the_factor_and_the_colour_mask() -> Result<()> {
    run(|rig| {
        let blend = rig.solid(|state| {
            let target = &mut state.blend.targets[0];
            (target.blend_enabled, target.color_mask) = (true, 0b0011);
            (target.src_color, target.dst_color) = (BlendOp::BlendFactor, BlendOp::One);
            state.blend.blend_factor = [0.2; 4];
        })?;
        for mode in MODES {
            let pixels = rig.render(mode, [2, 1], |pass| {
                pass.clear(color([10, 20, 30, 40]))?;
                columns(pass, 0, 1)?;
                fill(pass, &blend, [255; 4], 0.0)?;
                columns(pass, 1, 1)?;
                pass.set_blend_factor([0.4; 4])?;
                pass.draw(0..3, 0..1)
            })?;
            assert_eq!(pixels, [[61, 71, 30, 40], [112, 122, 30, 40]]);
        }
        Ok(())
    })
}

#[test]
fn pipelines_that_differ_only_in_their_blend_factors_each_keep_their_own() -> Result<()> {
    run(|rig| {
        let layout = rig.layout(&[], &[])?;
        let stages = [
            rig.shader(ShaderType::Vertex, "void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }")?,
            rig.shader(ShaderType::Fragment, "out vec4 color; void main() { color = vec4(0.8, 0, 0, 0.25); }")?,
        ];
        let pipeline = |source: BlendOp, test_enabled: bool| {
            let mut descriptor = GraphicsPipelineDescriptor::new(&stages[0], Some(&stages[1]));
            descriptor.pipeline_layout = Some(&layout);
            let target = &mut descriptor.state.blend.targets[0];
            (target.blend_enabled, target.src_color) = (true, source);
            descriptor.state.depth.test_enabled = test_enabled;
            rig.create_graphics_pipeline_state(&descriptor)
        };
        let (whole, quarter) =
            (pipeline(BlendOp::One, false)?, pipeline(BlendOp::SrcAlpha, false)?);
        // LLGL gives this pipeline the same pooled blend state as the first.
        let tested = pipeline(BlendOp::One, true)?;
        for mode in [CommandBufferMode::Immediate, CommandBufferMode::Deferred] {
            let pixels = rig.render(mode, [6, 1], |pass| {
                for (x, pipeline) in
                    (0..).zip([&whole, &quarter, &tested, &whole, &quarter, &quarter])
                {
                    columns(pass, x, 1)?;
                    pass.set_pipeline_state(pipeline)?;
                    pass.draw(0..3, 0..1)?;
                }
                Ok(())
            })?;
            assert_eq!(
                pixels.iter().map(|pixel| pixel[0]).collect::<Vec<u8>>(),
                [204, 51, 204, 204, 51, 51],
                "{mode:?}"
            );
        }
        Ok(())
    })
}

#[test]
fn origin_and_winding_are_the_same_on_targets_and_the_back_buffer() -> Result<()> {
    run(|rig| {
        let culling = |cull_mode| {
            rig.solid(|state| {
                (state.rasterizer.cull_mode, state.rasterizer.scissor_test_enabled) =
                    (cull_mode, true);
            })
        };
        let scene = |pass: &RenderPassEncoder| {
            fill(pass, &culling(CullMode::Front)?, BLUE, 0.0)?;
            pass.set_viewport(Viewport::new(1.0, 0.0, 2.0, 3.0))?;
            pass.set_scissor(Scissor { x: 0, y: 1, width: 2, height: 3 })?;
            fill(pass, &culling(CullMode::Back)?, RED, 0.0)
        };
        let mut expected = [CLEAR; 16];
        (expected[4 + 1], expected[8 + 1]) = (RED, RED);
        for mode in MODES {
            assert_eq!(rig.render(mode, [4, 4], scene)?, expected);
            assert_eq!(rig.render_window(mode, &rig.swap_chain, scene)?, expected);
        }
        Ok(())
    })
}

#[test]
fn a_clear_ignores_the_scissor_and_the_masks_and_leaves_them_set() -> Result<()> {
    run(|rig| {
        let masked = rig.solid(|state| {
            (state.rasterizer.scissor_test_enabled, state.blend.targets[0].color_mask) = (true, 1);
        })?;
        for mode in MODES {
            let pixels = rig.render(mode, [2, 1], |pass| {
                pass.set_scissor(Scissor { x: 1, y: 0, width: 1, height: 1 })?;
                fill(pass, &masked, [255; 4], 0.0)?;
                pass.clear(color(BLUE))?;
                pass.draw(0..3, 0..1)
            })?;
            assert_eq!(pixels, [BLUE, [255, 0, 255, 255]]);
        }
        Ok(())
    })
}

#[test]
fn numbers_that_are_out_of_range_are_refused() -> Result<()> {
    run(|rig| {
        let nan = f32::NAN;
        refused(rig.solid(|s| s.rasterizer.depth_bias_slope_factor = nan), InvalidArgument, "NaN");
        refused(rig.solid(|s| s.blend.targets[7].color_mask = 0x10), OutOfRange, "0x10");
        let pixels = rig.render(MODES[1], [1, 1], |pass| {
            refused(pass.set_stencil_reference(1), InvalidOperation, "no graphics pipeline");
            refused(pass.set_viewport(Viewport::new(0.0, 0.0, -1.0, 1.0)), OutOfRange, "-1.0");
            refused(pass.set_viewport(Viewport::new(nan, 0.0, 1.0, 1.0)), OutOfRange, "NaN");
            refused(
                pass.clear(ClearValue { depth: Some(2.0), ..color(BLUE) }),
                OutOfRange,
                "depth 2",
            );
            refused(
                pass.set_pipeline_state(&rig.solid(|s| s.blend.sample_mask = 1)?),
                Unsupported,
                "mask",
            );
            fill(pass, &rig.solid(|_| {})?, RED, 0.0)?;
            refused(pass.set_blend_factor([nan; 4]), InvalidArgument, "NaN");
            Ok(())
        })?;
        assert_eq!(pixels, [RED]);
        Ok(())
    })
}
