//! The rasterizer's and the blender's rarer states, and clearing or drawing into any attachment.

use crate::rig::*;

#[test]
fn a_second_source_scales_what_is_stored() -> Result<()> {
    run(|rig| {
        let fragment = "layout(location = 0, index = 1) out vec4 second;
            void main() { pixel = vec4(0, 0, 0.2, 0); second = vec4(0.2, 0.6, 0, 0.4); }";
        let mut state = with(|state: &mut GraphicsState| {
            let target = &mut state.blend.targets[0];
            (target.blend_enabled, target.src_color, target.src_alpha) =
                (true, BlendOp::One, BlendOp::One);
            (target.dst_color, target.dst_alpha) = (BlendOp::Src1Color, BlendOp::InvSrc1Alpha);
        });
        let pipeline = rig.pipeline([COVER, fragment], None, state)?;
        for mode in MODES {
            let pixels = rig.render(mode, [1, 1], |pass| {
                pass.clear(color([255; 4]))?;
                pass.set_pipeline_state(&pipeline)?;
                pass.draw(0..3, 0..1)
            })?;
            assert_eq!(pixels, [[51, 153, 51, 153]]);
            rig.submit(mode, |commands| {
                let pass = commands.begin_render_pass(
                    &rig.target(&[&rig.row(&[RED])?, &rig.row(&[RED])?], None)?,
                )?;
                pass.set_pipeline_state(&pipeline)?;
                refused(pass.draw(0..3, 0..1), InvalidOperation, "the target has 2");
                Ok(())
            })?;
        }
        state.blend.independent_blend_enabled = true;
        refused(rig.pipeline([COVER, fragment], None, state), InvalidArgument, "independent");
        Ok(())
    })
}

#[test]
fn built_in_variables_get_their_state_and_a_deferred_buffer_runs_without_it() -> Result<()> {
    run(|rig| {
        let shaders = [
            "void main() { gl_Position = vec4(0.01, 0.01, 0, 1); gl_PointSize = 3; }",
            "void main() { pixel = vec4(1); }",
        ];
        let mut state = topology(PrimitiveTopology::PointList);
        let plain = rig.pipeline(shaders, None, state)?;
        state.built_ins.point_size_enabled = true;
        let sized = rig.pipeline(shaders, None, state)?;
        let lit = |mode, pipeline| {
            let pixels = rig.render(mode, [5, 5], |pass| {
                pass.set_pipeline_state(pipeline)?;
                pass.draw(0..1, 0..1)
            });
            pixels.map(|pixels| pixels.iter().filter(|pixel| pixel[0] > 0).count())
        };
        for mode in MODES {
            assert_eq!([lit(CommandBufferMode::Immediate, &sized)?, lit(mode, &plain)?], [9, 1]);
        }
        refused(lit(CommandBufferMode::Deferred, &sized), Unsupported, "point_size_enabled: true");
        Ok(())
    })
}

#[test]
fn every_pair_of_blend_factors_gives_its_sum() -> Result<()> {
    use BlendOp::*;
    run(|rig| {
        let (source, stored) = ([51, 102, 153, 204], [102, 51, 0, 153]);
        let (s, d) = (floats(source), floats(stored));
        let factors = [
            (Zero, [0.0; 4]),
            (One, [1.0; 4]),
            (SrcColor, s),
            (InvSrcColor, s.map(|c| 1.0 - c)),
            (SrcAlpha, [s[3]; 4]),
            (InvSrcAlpha, [1.0 - s[3]; 4]),
            (DstColor, d),
            (InvDstColor, d.map(|c| 1.0 - c)),
            (DstAlpha, [d[3]; 4]),
            (InvDstAlpha, [1.0 - d[3]; 4]),
        ];
        let vertex = rig.shader(ShaderType::Vertex, COVER)?;
        let fragment = rig.shader(
            ShaderType::Fragment,
            "out vec4 p; void main() { p = vec4(0.2, 0.4, 0.6, 0.8); }",
        )?;
        let mut descriptor = GraphicsPipelineDescriptor::new(&vertex, Some(&fragment));
        let _linked = rig.create_graphics_pipeline_state(&descriptor)?;
        for ((from, a), (onto, b)) in
            factors.into_iter().flat_map(|from| factors.map(|onto| (from, onto)))
        {
            let target = &mut descriptor.state.blend.targets[0];
            (target.blend_enabled, target.src_color, target.src_alpha) = (true, from, from);
            (target.dst_color, target.dst_alpha) = (onto, onto);
            let pixel = rig.render_row(1, |pass| {
                pass.clear(color(stored))?;
                pass.set_pipeline_state(&rig.create_graphics_pipeline_state(&descriptor)?)?;
                pass.draw(0..3, 0..1)
            })?[0];
            // Each of the two products may be rounded.
            let is_near = |i: usize| {
                ((s[i] * a[i] + d[i] * b[i]).min(1.0) * 255.0 - f32::from(pixel[i])).abs() <= 1.0
            };
            assert!((0..4).all(is_near), "{from:?}, {onto:?}: {pixel:?}");
        }
        Ok(())
    })
}

#[test]
fn every_logic_op_follows_its_truth_table() -> Result<()> {
    use LogicOp::*;
    run(|rig| {
        let (s, d) = (0b1100_1100u8, 0b1010_1010u8);
        #[rustfmt::skip]
        let table = [
            (Clear, 0), (Set, 255), (Copy, s), (CopyInverted, !s), (NoOp, d), (Invert, !d),
            (AND, s & d), (ANDReverse, s & !d), (ANDInverted, !s & d), (NAND, !(s & d)),
            (OR, s | d), (ORReverse, s | !d), (ORInverted, !s | d), (NOR, !(s | d)),
            (XOR, s ^ d), (Equiv, !(s ^ d)), (Disabled, s),
        ];
        for (op, expected) in table {
            let pixels = rig.render_row(1, |pass| {
                pass.clear(color([d; 4]))?;
                fill(pass, &rig.solid(|state| state.blend.logic_op = op)?, [s; 4], 0.0)
            })?;
            assert_eq!(pixels, [[expected; 4]], "{op:?}");
        }
        Ok(())
    })
}

#[test]
fn discarding_is_told_apart_from_the_same_state_without_it() -> Result<()> {
    run(|rig| {
        let [plain, discard] = [false, true]
            .map(|on| rig.solid(|state| state.rasterizer.discard_enabled = on).unwrap());
        for mode in MODES {
            let pixels = rig.render(mode, [2, 1], |pass| {
                fill(pass, &discard, RED, 0.0)?;
                pass.clear(color(BLUE))?;
                fill(pass, &discard, RED, 0.0)?;
                columns(pass, 1, 1)?;
                fill(pass, &plain, GREEN, 0.0)
            })?;
            assert_eq!(pixels, [BLUE, GREEN]);
        }
        Ok(())
    })
}

#[test]
fn a_line_has_its_width() -> Result<()> {
    run(|rig| {
        let upright = "void main() { gl_Position = vec4(0, gl_VertexID * 4 - 2, 0, 1); }";
        let line = |width| {
            let mut state = topology(PrimitiveTopology::LineList);
            state.rasterizer.line_width = width;
            rig.pipeline([upright, "void main() { pixel = vec4(1, 0, 0, 1); }"], None, state)
        };
        let pixels = rig.render(MODES[0], [5, 3], |pass| {
            pass.set_pipeline_state(&line(3.0)?)?;
            pass.draw(0..2, 0..1)
        })?;
        assert_eq!(pixels[5..10], [CLEAR, RED, RED, RED, CLEAR]);
        refused(line(f32::NAN), OutOfRange, "NaN");
        let conservative = rig.solid(|state| state.rasterizer.conservative_rasterization = true);
        assert_eq!(
            conservative.is_ok(),
            rig.rendering_caps()?.features.has_conservative_rasterization
        );
        Ok(())
    })
}

#[test]
fn the_depth_bias_stops_at_its_clamp() -> Result<()> {
    run(|rig| {
        let biased = rig.solid(|state| {
            (state.depth.test_enabled, state.depth.write_enabled) = (true, true);
            (state.rasterizer.depth_bias_constant_factor, state.rasterizer.depth_bias_clamp) =
                (1e11, 0.125);
        })?;
        let depth = rig.create_texture(&flat(Format::D32Float, 1, 1))?;
        rig.submit(MODES[0], |commands| {
            fill(&commands.begin_render_pass(&rig.target(&[], Some(&depth))?)?, &biased, RED, 0.0)
        })?;
        assert_eq!(rig.read::<f32>(&depth, 0, 0)?, [0.625]);
        Ok(())
    })
}

#[test]
fn each_face_has_its_own_stencil_reference() -> Result<()> {
    run(|rig| {
        for (front_ccw, mode) in [false, true].into_iter().zip(MODES) {
            let equal = rig.solid(|state| {
                (state.stencil.test_enabled, state.rasterizer.front_ccw) = (true, front_ccw);
                (state.stencil.front.compare_op, state.stencil.back.compare_op) =
                    (CompareOp::Equal, CompareOp::Equal);
            })?;
            let pixels = rig.render(mode, [2, 1], |pass| {
                pass.clear_attachments(&[AttachmentClear::Stencil(7)])?;
                for (column, face) in [(0, StencilFace::Front), (1, StencilFace::Back)] {
                    columns(pass, column, 1)?;
                    fill(pass, &equal, RED, 0.0)?;
                    pass.set_stencil_face_reference(7, face)?;
                    pass.draw(0..3, 0..1)?;
                }
                Ok(())
            })?;
            assert_eq!(pixels, if front_ccw { [CLEAR, RED] } else { [RED, CLEAR] });
        }
        Ok(())
    })
}

#[test]
fn each_attachment_is_cleared_to_its_own_value() -> Result<()> {
    use AttachmentClear::*;
    run(|rig| {
        for mode in MODES {
            let colors = [0; 3].map(|_| rig.row(&[BLUE]).unwrap());
            let depth = rig.create_texture(&flat(Format::D32FloatS8X24UInt, 1, 1))?;
            rig.submit(mode, |commands| {
                let pass =
                    commands.begin_render_pass(&rig.target(&colors.each_ref(), Some(&depth))?)?;
                pass.clear_attachments(&[
                    Color(2, floats(RED)),
                    DepthStencil(0.25, 1),
                    Color(0, floats(GREEN)),
                ])?;
                refused(
                    pass.clear_attachments(&[Color(1, [0.0; 4]), Color(3, [0.0; 4])]),
                    OutOfRange,
                    "Color(3",
                );
                refused(pass.clear_attachments(&[Depth(2.0)]), OutOfRange, "depth 2");
                refused(pass.clear_attachments(&[]), OutOfRange, "0 clears");
                Ok(())
            })?;
            assert_eq!(
                colors.map(|texture| rig.read::<Pixel>(&texture, 0, 0).unwrap()[0]),
                [GREEN, BLUE, RED]
            );
            assert_eq!(rig.read::<f32>(&depth, 0, 0)?, [0.25]);
        }
        Ok(())
    })
}

#[test]
fn a_line_of_texels_and_a_slice_of_a_volume_are_drawn_into() -> Result<()> {
    use TextureType::*;
    run(|rig| {
        let cleared = |shape, extent, layer| {
            let texture =
                rig.create_texture(&TextureDescriptor::new(shape, Format::RGBA8UNorm, extent))?;
            let target =
                rig.create_render_target(&with(|target: &mut RenderTargetDescriptor| {
                    target.color_attachments = vec![AttachmentDescriptor::new(&texture, 0, layer)];
                }))?;
            rig.submit(MODES[0], |commands| {
                commands.begin_render_pass(&target)?.clear(color(RED))
            })?;
            rig.read::<Pixel>(&texture, 0, 0)
        };
        assert_eq!(cleared(Texture1D, [2, 1, 1], 0)?, [RED; 2]);
        assert_eq!(cleared(Texture3D, [1, 1, 3], 1)?, [CLEAR, RED, CLEAR]);
        refused(cleared(Texture3D, [1, 1, 3], 3), OutOfRange, "z range 3..4");
        refused(cleared(Texture1DArray, [2, 1, 1], 0), Unsupported, "Texture1DArray");
        Ok(())
    })
}

#[test]
fn a_strip_is_cut_at_the_largest_index() -> Result<()> {
    run(|rig| {
        let vertex = "layout(location = 0) in vec2 at; void main() { gl_Position = vec4(at.x / 1.5 - 1, at.y, 0, 1); }";
        let fragment = "void main() { pixel = vec4(1, 0, 0, 1); }";
        let pipeline =
            rig.pipeline([vertex, fragment], None, topology(PrimitiveTopology::TriangleStrip))?;
        let corners: Vec<[f32; 2]> =
            (0..8u8).map(|i| [f32::from(i / 2), f32::from(i % 2) * 2.0 - 1.0]).collect();
        let corners = rig.buffer(BufferUsage::Vertex(stream(0, Format::RG32Float, 0)), &corners)?;
        let wide = [0, 1, 2, 3, u32::MAX, 4, 5, 6, 7];
        for indices in [
            rig.indices(&wide.map(|i| i as u16))?,
            rig.buffer(BufferUsage::Index(Format::R32UInt), &wide)?,
        ] {
            let pixels = rig.render_row(3, |pass| {
                pass.set_pipeline_state(&pipeline)?;
                pass.set_vertex_buffer(&corners)?;
                pass.set_index_buffer(&indices)?;
                pass.draw_indexed(0..9, 0, 0..1)
            })?;
            assert_eq!(pixels, [RED, CLEAR, RED]);
        }
        Ok(())
    })
}
