//! Stream output.

use PrimitiveTopology::*;
use ShaderType::*;

use crate::rig::*;
use crate::stages::{CUT, ORIGIN};

const NEXT: (ShaderType, &str) = (
    Vertex,
    "layout(location = 0) in float x; out float y; out vec2 z; void main() { y = x + 1; z = vec2(x, -x); }",
);

fn numbers(rig: &Rig, format: Format, count: usize) -> Result<Buffer> {
    rig.buffer(BufferUsage::StreamOutput(stream(0, format, 0)), &vec![9f32; count])
}

fn unseen(list: PrimitiveTopology) -> GraphicsState {
    let mut state = topology(list);
    state.rasterizer.discard_enabled = true;
    state
}

#[test]
fn what_was_streamed_out_is_drawn_and_streamed_again() -> Result<()> {
    run(|rig| {
        let next = rig.staged(&[NEXT], &["y"], unseen(PointList))?;
        let start =
            rig.buffer(BufferUsage::Vertex(stream(0, Format::R32Float, 0)), &[-2f32, 1.0])?;
        let shown = "layout(location = 0) in float x; void main() { gl_Position = vec4((x + 0.5) / 2 - 1, 0, 0, 1); }";
        let plot = rig.pipeline(
            [shown, "void main() { pixel = vec4(1, 0, 0, 1); }"],
            None,
            topology(PointList),
        )?;
        for mode in MODES {
            let [first, second] = [0; 2].map(|_| {
                rig.buffer(BufferUsage::StreamOutput(stream(0, Format::R32Float, 0)), &[1f32; 3])
                    .unwrap()
            });
            let pixels = rig.render(mode, [4, 1], |pass| {
                pass.set_pipeline_state(&next)?;
                pass.set_vertex_buffer(&start)?;
                pass.begin_stream_output(&[&first])?;
                pass.draw(0..2, 0..1)?;
                pass.end_stream_output()?;
                pass.set_vertex_buffer(&first)?;
                pass.begin_stream_output(&[&second])?;
                pass.draw_stream_output()?;
                pass.end_stream_output()?;
                pass.set_pipeline_state(&plot)?;
                pass.set_vertex_buffer(&second)?;
                pass.draw_stream_output()
            })?;
            assert_eq!(rig.contents::<f32>(&second)?, [0.0, 3.0, 1.0]);
            assert_eq!(pixels, [RED, CLEAR, CLEAR, RED]);
        }
        Ok(())
    })
}

#[test]
fn two_buffers_fill_until_one_is_full() -> Result<()> {
    run(|rig| {
        let next = rig.staged(&[NEXT], &["y", "gl_NextBuffer", "z"], unseen(PointList))?;
        let start =
            rig.buffer(BufferUsage::Vertex(stream(0, Format::R32Float, 0)), &[1f32, 2.0, 3.0])?;
        for mode in MODES {
            let (ys, zs) =
                (numbers(rig, Format::R32Float, 3)?, numbers(rig, Format::RG32Float, 4)?);
            let kinds = [QueryType::StreamOutPrimitivesWritten, QueryType::StreamOutOverflow];
            let [written, overflow] = kinds.map(|kind| rig.create_query_heap(kind, 1).unwrap());
            rig.render(mode, [1, 1], |pass| {
                pass.set_pipeline_state(&next)?;
                pass.set_vertex_buffer(&start)?;
                pass.begin_query(&written, 0)?;
                pass.begin_query(&overflow, 0)?;
                pass.begin_stream_output(&[&ys, &zs])?;
                pass.draw(0..3, 0..1)?;
                pass.end_stream_output()?;
                pass.end_query(&overflow, 0)?;
                pass.end_query(&written, 0)
            })?;
            assert_eq!(rig.contents::<f32>(&ys)?, [2.0, 3.0, 9.0]);
            assert_eq!(rig.contents::<f32>(&zs)?, [1.0, -1.0, 2.0, -2.0]);
            assert_eq!([rig.measured(&written, 0)?, rig.measured(&overflow, 0)?], [2, 1]);
        }
        Ok(())
    })
}

#[test]
fn the_last_stage_may_give_another_primitive_than_the_topology() -> Result<()> {
    run(|rig| {
        let line = "layout(points) in; layout(line_strip, max_vertices = 2) out; layout(xfb_offset = 0) out float y;
            void main() { y = 4; EmitVertex(); y = 5; EmitVertex(); }";
        let points =
            "layout(isolines, point_mode) in; out float y; void main() { y = gl_TessCoord.x * 4; }";
        let cases = [
            (
                rig.staged(&[ORIGIN, (Geometry, line)], &[], unseen(PointList))?,
                [4.0, 5.0, 9.0, 9.0, 9.0],
            ),
            (
                rig.staged(&[ORIGIN, CUT, (TessEvaluation, points)], &["y"], unseen(Patches1))?,
                [0.0, 1.0, 2.0, 3.0, 4.0],
            ),
        ];
        for ((pipeline, expected), mode) in
            cases.iter().flat_map(|case| MODES.map(|mode| (case, mode)))
        {
            let ys = numbers(rig, Format::R32Float, 5)?;
            // The end of the pass ends the stream output.
            rig.render(mode, [1, 1], |pass| {
                pass.set_pipeline_state(pipeline)?;
                pass.begin_stream_output(&[&ys])?;
                pass.draw(0..1, 0..1)
            })?;
            let mut ys = rig.contents::<f32>(&ys)?;
            ys.sort_by(f32::total_cmp);
            assert_eq!(ys, expected);
        }
        Ok(())
    })
}

#[test]
fn misused_stream_output_is_refused() -> Result<()> {
    run(|rig| {
        let (next, solid) = (rig.staged(&[NEXT], &["y"], unseen(PointList))?, rig.solid(|_| {})?);
        let (ys, wide) = (numbers(rig, Format::R32Float, 2)?, numbers(rig, Format::RG32Float, 2)?);
        let instanced = BufferUsage::StreamOutput(stream(0, Format::R32Float, 1));
        refused(rig.buffer(instanced, &[0f32]), InvalidArgument, "per-vertex");
        refused(rig.staged(&[NEXT], &["w"], unseen(PointList)), ErrorKind::Shader, "w");
        let adjacent = rig.staged(&[NEXT], &["y"], unseen(LineListAdjacency))?;
        rig.render_row(1, |pass| {
            refused(pass.end_stream_output(), InvalidOperation, "no stream output");
            pass.set_pipeline_state(&solid)?;
            refused(pass.begin_stream_output(&[&ys]), InvalidOperation, "no pipeline with outputs");
            pass.set_pipeline_state(&adjacent)?;
            refused(pass.begin_stream_output(&[&ys]), Unsupported, "LineListAdjacency");
            pass.set_pipeline_state(&next)?;
            refused(pass.begin_stream_output(&[]), InvalidArgument, "[[0, 4]]");
            refused(pass.begin_stream_output(&[&wide]), InvalidArgument, "[[0, 8]]");
            refused(
                pass.begin_stream_output(&[&rig.points(&[RED])?]),
                InvalidArgument,
                "not a StreamOutput",
            );
            pass.set_vertex_buffer(&ys)?;
            refused(pass.draw_stream_output(), InvalidOperation, "have been the first");
            pass.begin_stream_output(&[&ys])?;
            refused(pass.draw(0..1, 0..1), InvalidOperation, "stream output writes");
            refused(pass.begin_stream_output(&[&ys]), InvalidOperation, "end the stream output");
            refused(pass.set_pipeline_state(&solid), InvalidOperation, "end the stream output");
            refused(pass.update_buffer(&ys, 0, &[0]), InvalidOperation, "end the stream output");
            refused(rig.plot(), InvalidOperation, "end the stream output");
            Ok(())
        })
        .map(drop)
    })
}
