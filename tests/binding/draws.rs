//! Vertices, indices and instances.

use crate::rig::*;

const COLORS: [Pixel; 4] = [RED, GREEN, BLUE, [255; 4]];

#[test]
fn a_draw_takes_its_range_of_vertices() -> Result<()> {
    run(|rig| {
        for mode in MODES {
            let pixels = rig.render(mode, [4, 1], |pass| {
                pass.set_pipeline_state(&rig.plot()?)?;
                pass.set_vertex_buffer(&rig.points(&COLORS)?)?;
                pass.draw(1..3, 0..1)?;
                pass.draw(0..0, 0..1)?;
                pass.draw(0..4, 0..0)
            })?;
            assert_eq!(pixels, [CLEAR, GREEN, BLUE, CLEAR]);
        }
        Ok(())
    })
}

#[test]
fn indices_of_both_widths_are_offset_and_the_largest_names_no_vertex() -> Result<()> {
    run(|rig| {
        let short = rig.indices(&[0, 5, 0xFFFF, 7])?;
        let long = rig.buffer(BufferUsage::Index(Format::R32UInt), &[0, 0xFFFF, !0, 0x10001u32])?;
        for mode in MODES {
            for (indices, vertex_offset) in [(&short, -4), (&long, -0xFFFE)] {
                let pixels = rig.render(mode, [4, 1], |pass| {
                    pass.set_pipeline_state(&rig.plot()?)?;
                    pass.set_index_buffer(indices)?;
                    pass.set_vertex_buffer(&rig.points(&COLORS)?)?;
                    pass.draw_indexed(1..4, vertex_offset, 0..1)
                })?;
                assert_eq!(pixels, [CLEAR, GREEN, CLEAR, [255; 4]]);
            }
        }
        Ok(())
    })
}

#[test]
fn a_buffer_array_steps_each_buffer_by_its_own_divisor() -> Result<()> {
    run(|rig| {
        let xs =
            rig.buffer(BufferUsage::Vertex(stream(0, Format::R32Float, 1)), &[0f32, 1., 2., 3.])?;
        let colors =
            rig.buffer(BufferUsage::Vertex(stream(1, Format::RGBA8UNorm, 2)), &COLORS[..3])?;
        let array = rig.create_buffer_array(&[&xs, &colors])?;
        for mode in MODES {
            let pixels = rig.render(mode, [4, 1], |pass| {
                pass.set_pipeline_state(&rig.plot()?)?;
                pass.set_vertex_buffer_array(&array)?;
                refused(pass.draw(0..1, 0..5), OutOfRange, "5 elements of a vertex buffer of 4");
                refused(pass.draw(0..1, 3..4), OutOfRange, "4 elements of a vertex buffer of 3");
                pass.draw(0..1, 1..4)
            })?;
            assert_eq!(pixels, [CLEAR, GREEN, GREEN, BLUE]);
        }
        Ok(())
    })
}

#[test]
fn every_vertex_format_reaches_the_shader() -> Result<()> {
    run(|rig| {
        let reader = |kind: &str, scale: &str| {
            let vertex = format!(
                "layout(location = 3) in {kind} value; out float shade;
                void main() {{ gl_Position = vec4(0, 0, 0, 1); shade = value * {scale}; }}"
            );
            let state =
                with(|s: &mut GraphicsState| s.primitive_topology = PrimitiveTopology::PointList);
            rig.pipeline(
                [&vertex, "in float shade; void main() { pixel = vec4(shade); }"],
                None,
                state,
            )
        };
        let (float, uint, int) =
            (reader("float", "0.2")?, reader("uint", "0.2")?, reader("int", "0.2")?);
        for &format in Format::ALL.iter().filter(|format| format.is_vertex_format()) {
            let name = format!("{format:?}");
            // The value 1 in each encoding, little-endian.
            let (pipeline, one) = match name.trim_start_matches(['R', 'G', 'B', 'A']) {
                "8UNorm" | "16UNorm" => (&float, 0xFFFF),
                "8SNorm" => (&float, 0x7F),
                "16SNorm" => (&float, 0x7FFF),
                "16Float" => (&float, 0x3C00),
                "32Float" => (&float, 1f32.to_bits()),
                _ if name.ends_with("UInt") => (&uint, 1),
                _ => (&int, 1),
            };
            let buffer = rig.buffer(BufferUsage::Vertex(stream(3, format, 0)), &[one, 0, 0, 0])?;
            let pixels = rig.render_row(1, |pass| {
                pass.set_pipeline_state(pipeline)?;
                pass.set_vertex_buffer(&buffer)?;
                pass.draw(0..1, 0..1)
            })?;
            assert_eq!(pixels, [[51; 4]], "{name}");
        }
        Ok(())
    })
}

#[test]
fn a_draw_that_would_read_outside_its_buffers_is_refused() -> Result<()> {
    run(|rig| {
        let (points, indices) = (rig.points(&COLORS)?, rig.indices(&[0, 3, 4])?);
        let integers = rig.buffer(BufferUsage::Vertex(stream(0, Format::R32UInt, 0)), &[0u32])?;
        for mode in MODES {
            let pixels = rig.render(mode, [4, 1], |pass| {
                refused(pass.draw(0..1, 0..1), InvalidOperation, "no graphics pipeline");
                pass.set_pipeline_state(&rig.plot()?)?;
                refused(pass.draw(0..1, 0..1), InvalidOperation, "no vertex buffer");
                refused(pass.set_vertex_buffer(&indices), InvalidArgument, "not a vertex buffer");
                refused(pass.set_index_buffer(&points), InvalidArgument, "not an index buffer");
                pass.set_vertex_buffer(&integers)?;
                refused(pass.draw(0..1, 0..1), InvalidOperation, "location 0 is an integer");

                pass.set_vertex_buffer(&points)?;
                refused(pass.draw(0..5, 0..1), OutOfRange, "0..5 are not among the 4");
                refused(pass.draw(0..1, 0..u32::MAX), OutOfRange, "past 2147483647");
                refused(pass.draw_indexed(0..1, 0, 0..1), InvalidOperation, "an index buffer");
                pass.set_index_buffer(&indices)?;
                refused(pass.draw_indexed(0..4, 0, 0..1), OutOfRange, "0..4 are not among the 3");
                refused(
                    pass.draw_indexed(0..3, 0, 0..1),
                    OutOfRange,
                    "index 4 with base vertex 0 is outside the 4",
                );
                refused(pass.draw_indexed(0..2, 1, 0..1), OutOfRange, "index 3 with base vertex 1");
                refused(
                    pass.draw_indexed(0..2, -1, 0..1),
                    OutOfRange,
                    "index 0 with base vertex -1",
                );
                Ok(())
            })?;
            assert_eq!(pixels, [CLEAR; 4]);
        }
        Ok(())
    })
}

#[test]
fn rewritten_indices_are_checked_again() -> Result<()> {
    run(|rig| {
        let (texture, indices) = (rig.row(&[CLEAR; 4])?, rig.indices(&[0])?);
        let target = rig.target(&[&texture], None)?;
        let draw = |commands: &CommandBuffer| {
            let pass = commands.begin_render_pass(&target)?;
            pass.set_pipeline_state(&rig.plot()?)?;
            pass.set_vertex_buffer(&rig.points(&COLORS)?)?;
            pass.set_index_buffer(&indices)?;
            pass.draw_indexed(0..1, 0, 0..1)
        };
        let deferred = rig.create_command_buffer(MODES[1])?;
        deferred.begin()?;
        draw(&deferred)?;
        deferred.end()?;

        rig.submit(MODES[0], |commands| commands.update_buffer(&indices, 0, &4u16.to_ne_bytes()))?;
        refused(rig.command_queue().submit(&deferred), OutOfRange, "index 4 with");
        refused(rig.submit(MODES[0], draw), OutOfRange, "index 4 with");
        rig.write_buffer(&indices, 0, &2u16.to_ne_bytes())?;
        rig.command_queue().submit(&deferred)?;
        assert_eq!(rig.read::<Pixel>(&texture, 0, 0)?, [CLEAR, CLEAR, BLUE, CLEAR]);
        Ok(())
    })
}
