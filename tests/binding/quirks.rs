//! Behaviour of LLGL 0.04b that the binding relies on or works around. Each failure message says what to change if
//! another LLGL behaves differently.

use crate::rig::*;

#[test]
fn the_failed_context_request_leaves_both_core_and_compatibility_features() -> Result<()> {
    const ADVICE: &str = "LLGL no longer keeps its compatibility context after a failed request \
        for core 2.9. Find a CONTEXT_VERSION (src/llgl/system.rs) that gives cubes, blend factors, \
        S3TC and uint uniforms together, and update EXPECTED in src/llgl/logging.rs";
    run(|rig| {
        let words = if cfg!(windows) {
            "extended OpenGL profile"
        } else {
            "core profile with GL version 2.9"
        };
        let refusal = |(level, text): &(log::Level, String)| {
            *level == log::Level::Debug && text.contains(words)
        };
        assert!(take_log().iter().any(refusal), "{ADVICE}");
        assert!(rig.rendering_caps()?.features.has_cube_textures, "{ADVICE}");
        let fragment = "uniform uint n; uniform mat2x3 m; void main() { pixel = vec4(n, m[1]); }";
        let uniforms = [("n", UniformType::UInt1, 1), ("m", UniformType::Float2x3, 1)];
        let pixels = rig.render_row(1, |pass| {
            pass.set_pipeline_state(&rig.cover(fragment, &rig.layout(&[], &uniforms)?)?)?;
            pass.set_uniforms(0, &[1u32])?;
            pass.set_uniforms(1, &[1f32; 6])?;
            pass.draw(0..3, 0..1)
        })?;
        assert_eq!(pixels, [[255; 4]], "{ADVICE}");
        Ok(())
    })
}

#[test]
fn one_elements_size_sets_a_whole_array_and_nothing_after_it() -> Result<()> {
    run(|rig| {
        let fragment = "uniform float parts[3]; uniform float unused; uniform float after;
            void main() { pixel = vec4(parts[0], parts[1], parts[2], after); }";
        // The layout declares one element more than the shader has.
        let uniforms =
            [("parts", 4), ("unused", 1), ("after", 1)].map(|(n, c)| (n, UniformType::Float1, c));
        let pixels = rig.render_row(1, |pass| {
            pass.set_pipeline_state(&rig.cover(fragment, &rig.layout(&[], &uniforms)?)?)?;
            pass.set_uniforms(2, &[0.8f32])?;
            pass.set_uniforms(0, &[0.2f32, 0.4, 0.6, 1.0, 1.0])?;
            pass.draw(0..3, 0..1)
        })?;
        assert_eq!(
            pixels,
            [[51, 102, 153, 204]],
            "LLGL's SetUniforms no longer steps by one element. Pass the whole array's size in \
             src/llgl/commands/bindings.rs, and allow arrays in deferred buffers"
        );
        Ok(())
    })
}

#[test]
fn the_state_pool_tells_back_faces_apart_by_the_front_masks() -> Result<()> {
    run(|rig| {
        let back_face = |compare_op, read_mask| {
            rig.solid(|state| {
                state.rasterizer.front_ccw = true;
                (state.stencil.test_enabled, state.stencil.reference) = (true, 1);
                state.stencil.front.compare_op = CompareOp::Greater;
                (state.stencil.back.compare_op, state.stencil.back.read_mask) =
                    (compare_op, read_mask);
            })
        };
        let pipelines = [
            back_face(CompareOp::NeverPass, 0xFF)?,
            back_face(CompareOp::AlwaysPass, 0xFF)?,
            back_face(CompareOp::Equal, 0xFF)?,
            back_face(CompareOp::Equal, 0xFE)?,
        ];
        let pixels = rig.render_row(4, |pass| {
            (0..).zip(&pipelines).try_for_each(|(x, pipeline)| {
                columns(pass, x, 1)?;
                fill(pass, pipeline, RED, 0.0)
            })
        })?;
        assert_eq!(
            pixels,
            [CLEAR, RED, CLEAR, RED],
            "pipelines share a stencil state. See what GLDepthStencilState::CompareSWO compares, \
             and change stencil_faces in src/llgl/fixed_state.rs"
        );
        Ok(())
    })
}

#[test]
fn layouts_that_the_pool_takes_for_equal_keep_their_own_slots() -> Result<()> {
    run(|rig| {
        let as_texture = "uniform sampler2D Same; void main() { pixel = texture(Same, vec2(0)); }";
        let _first = rig.cover(as_texture, &rig.layout(&sampled("Same", 6), &[])?)?;
        let as_block = "uniform Same { vec4 tint; }; void main() { pixel = tint; }";
        let block = BindingDescriptor::new("Same", BindingType::ConstantBuffer, 6);
        let pixels = rig.render_row(1, |pass| {
            pass.set_pipeline_state(&rig.cover(as_block, &rig.layout(&[block], &[])?)?)?;
            pass.set_resource(0, &rig.buffer(BufferUsage::Constant, &floats(GREEN))?)?;
            pass.draw(0..3, 0..1)
        })?;
        assert_eq!(pixels, [GREEN], "see LinkedShaders::assign_slots in src/llgl/interface.rs");
        Ok(())
    })
}

#[test]
fn a_pass_of_cleared_attachments_gives_each_its_own_blend_state() -> Result<()> {
    run(|rig| {
        let fragment =
            "layout(location = 1) out vec4 second; void main() { pixel = second = vec4(1); }";
        let state = with(|state: &mut GraphicsState| {
            state.blend.independent_blend_enabled = true;
            (state.blend.targets[0].color_mask, state.blend.targets[1].color_mask) =
                (0b0001, 0b0110);
        });
        let pipeline = rig.pipeline([COVER, fragment], None, state)?;
        let (first, second) = (rig.row(&[[9; 4]])?, rig.row(&[[9; 4]])?);
        rig.submit(MODES[0], |commands| {
            let pass = commands.begin_render_pass(&rig.target(&[&first, &second], None)?)?;
            pass.set_pipeline_state(&pipeline)?;
            pass.draw(0..3, 0..1)
        })?;
        assert_eq!(
            [rig.read::<Pixel>(&first, 0, 0)?, rig.read(&second, 0, 0)?],
            [[[255, 9, 9, 9]], [[9, 255, 255, 9]]],
            "see how GLRenderPass counts attachments, and change blend_pass in src/llgl/pipeline.rs"
        );
        Ok(())
    })
}

#[test]
fn a_clear_leaves_each_attachment_its_own_write_mask() -> Result<()> {
    run(|rig| {
        let fragment = "uniform sampler2D t; layout(location = 1) out vec4 second;
            void main() { pixel = second = texture(t, vec2(0)); }";
        let state = with(|state: &mut GraphicsState| {
            state.blend.independent_blend_enabled = true;
            (state.blend.targets[0].color_mask, state.blend.targets[1].color_mask) = (0b01, 0b10);
        });
        let layout = rig.layout(&sampled("t", 0), &[])?;
        let pipeline = rig.pipeline([COVER, fragment], Some(&layout), state)?;
        let cleared = AttachmentFormatDescriptor::new(Format::RGBA8UNorm, AttachmentLoadOp::Clear);
        let clearing =
            with(|pass: &mut RenderPassDescriptor| pass.color_attachments = vec![cleared; 2]);
        let clearing = rig.create_render_pass(&clearing)?;
        for (mode, clears_again) in MODES.into_iter().flat_map(|mode| [(mode, false), (mode, true)])
        {
            let (first, second) = (rig.row(&[RED])?, rig.row(&[RED])?);
            rig.submit(mode, |commands| {
                commands.set_pipeline_state(&pipeline)?;
                commands.set_resource(0, &rig.row(&[[255; 4]])?)?;
                commands.set_resource(1, &rig.nearest()?)?;
                commands.begin_render_pass(&rig.swap_chain)?.clear(color(BLUE))?;
                let target = rig.target(&[&first, &second], None)?;
                let pass =
                    commands.begin_render_pass_with(&target, &clearing, &[color([9; 4]); 2])?;
                if clears_again {
                    pass.clear(color([9; 4]))?;
                }
                pass.draw(0..3, 0..1)
            })?;
            assert_eq!(
                [rig.read::<Pixel>(&first, 0, 0)?, rig.read(&second, 0, 0)?],
                [[[255, 9, 9, 9]], [[9, 255, 9, 9]]],
                "see unbind_independent_blend in src/llgl/commands/bindings.rs"
            );
        }
        Ok(())
    })
}

#[test]
fn an_array_of_viewports_keeps_fractions() -> Result<()> {
    run(|rig| {
        let vertex = COVER.replace("z, 1);", "z, 1); across = gl_Position.x / 2 + 0.5;");
        let shaders = [
            &format!("out float across; {vertex}"),
            "in float across; void main() { pixel = vec4(across); }",
        ];
        let pipeline = rig.pipeline(shaders, None, GraphicsState::default())?;
        for mode in MODES {
            let pixels = rig.render(mode, [1, 1], |pass| {
                pass.set_viewport(Viewport::new(-0.25, 0.0, 3.75, 1.0))?;
                pass.set_pipeline_state(&pipeline)?;
                pass.draw(0..3, 0..1)
            })?;
            // The pixel's centre is 0.75 / 3.75 of the way across.
            assert_eq!(pixels, [[51; 4]], "see set_viewports in src/llgl/commands/rectangles.rs");
        }
        Ok(())
    })
}

#[test]
fn making_objects_inside_a_pass_leaves_it_as_it_was() -> Result<()> {
    run(|rig| {
        let fragment = "uniform sampler2D t; in vec4 shade;
            void main() { pixel = shade * texture(t, vec2(0)); }";
        let state = with(|state: &mut GraphicsState| {
            state.primitive_topology = PrimitiveTopology::PointList;
            (state.rasterizer.scissor_test_enabled, state.stencil.test_enabled) = (true, true);
            state.stencil.front.compare_op = CompareOp::Greater;
        });
        let pipeline =
            rig.pipeline([POINTS, fragment], Some(&rig.layout(&sampled("t", 0), &[])?), state)?;
        let disturbances: [&dyn Fn() -> Result<()>; 5] = [
            &|| rig.row(&[BLUE]).map(drop),
            &|| rig.target(&[&rig.row(&[BLUE])?], None).map(drop),
            &|| rig.solid(|_| {}).map(drop),
            &|| rig.create_buffer_array(&[&rig.points(&[BLUE])?]).map(drop),
            &|| rig.indices(&[0, 0]).map(drop),
        ];
        for (index, disturb) in disturbances.iter().enumerate() {
            let pixels = rig.render_row(6, |pass| {
                columns(pass, 2, 4)?;
                pass.set_scissor(Scissor { x: 0, y: 0, width: 5, height: 1 })?;
                pass.set_pipeline_state(&pipeline)?;
                pass.set_stencil_reference(1)?;
                let (texture, points) = (rig.row(&[GREEN])?, rig.points(&[[255; 4]; 4])?);
                let (sampler, indices) = (rig.nearest()?, rig.indices(&[1, 3])?);
                pass.set_resource(0, &texture)?;
                pass.set_resource(1, &sampler)?;
                pass.set_vertex_buffer(&points)?;
                pass.set_index_buffer(&indices)?;
                disturb()?;
                pass.draw_indexed(0..2, 0, 0..1)
            })?;
            assert_eq!(
                pixels,
                [CLEAR, CLEAR, CLEAR, GREEN, CLEAR, CLEAR],
                "call {index} disturbs more than it tells Context::disturb"
            );
        }
        Ok(())
    })
}
