//! Geometry and tessellation shaders, and the viewports that they pick.

use PrimitiveTopology::*;
use ShaderType::*;

use crate::rig::*;

pub const ORIGIN: (ShaderType, &str) = (Vertex, "void main() { gl_Position = vec4(0, 0, 0, 1); }");
const SHADE: (ShaderType, &str) =
    (Fragment, "in vec4 shade; out vec4 pixel; void main() { pixel = shade; }");

/// Makes a point into a triangle over each of two viewports.
const SPREAD: (ShaderType, &str) = (
    Geometry,
    "layout(points, invocations = 2) in; layout(triangle_strip, max_vertices = 3) out; out vec4 shade;
    void main() {
        for (int i = 0; i < 3; i++) {
            gl_ViewportIndex = gl_InvocationID;
            shade = vec4(1 - gl_InvocationID, gl_InvocationID, 0, 1);
            gl_Position = vec4(i == 2 ? 3 : -1, i == 1 ? 3 : -1, 0, 1);
            EmitVertex();
        }
    }",
);

/// Cuts a patch into one line of four parts.
pub const CUT: (ShaderType, &str) = (
    TessControl,
    "layout(vertices = 1) out; void main() { gl_TessLevelOuter[0] = 1; gl_TessLevelOuter[1] = 4; }",
);

#[test]
fn a_geometry_shader_picks_among_viewports_and_scissors() -> Result<()> {
    run(|rig| {
        let mut state = topology(PointList);
        state.rasterizer.scissor_test_enabled = true;
        let pipeline = rig.staged(&[ORIGIN, SPREAD, SHADE], &[], state)?;
        let draw = |pass: &RenderPassEncoder| {
            pass.set_pipeline_state(&pipeline)?;
            pass.set_viewports(&[
                Viewport::new(0.0, 0.0, 4.0, 1.0),
                Viewport::new(1.0, 2.0, 3.0, 2.0),
            ])?;
            let scissor = |x, y, width| Scissor { x, y, width, height: 1 };
            pass.set_scissors(&[scissor(1, 0, 1), scissor(0, 3, 3)])?;
            let one = Viewport::new(0.0, 0.0, 1.0, 1.0);
            refused(pass.set_viewports(&[one; 17]), OutOfRange, "17 viewports");
            refused(
                pass.set_viewports(&[one, Viewport { width: -1.0, ..one }]),
                OutOfRange,
                "-1.0",
            );
            refused(pass.set_scissors(&[]), OutOfRange, "0 scissors");
            // This makes the binding enter the pass again.
            rig.target(&[&rig.row(&[CLEAR])?], None)?;
            pass.draw(0..1, 0..1)
        };
        let mut expected = [CLEAR; 16];
        (expected[1], expected[13], expected[14]) = (RED, GREEN, GREEN);
        for mode in MODES {
            assert_eq!(rig.render(mode, [4, 4], draw)?, expected);
            assert_eq!(rig.render_window(mode, &rig.swap_chain, draw)?, expected);
        }
        Ok(())
    })
}

#[test]
fn a_geometry_shader_sees_adjacent_vertices() -> Result<()> {
    run(|rig| {
        let last = "layout(lines_adjacency) in; layout(points, max_vertices = 1) out; out vec4 shade;
            void main() { gl_Position = gl_in[3].gl_Position; shade = vec4(0, 0, 1, 1); EmitVertex(); }";
        let place = "void main() { gl_Position = vec4((gl_VertexID + 0.5) / 3 - 1, 0, 0, 1); }";
        let pipeline = rig.staged(
            &[(Vertex, place), (Geometry, last), SHADE],
            &[],
            topology(LineStripAdjacency),
        )?;
        let pixels = rig.render_row(6, |pass| {
            pass.set_pipeline_state(&pipeline)?;
            pass.draw(0..5, 0..1)
        })?;
        assert_eq!(pixels, [CLEAR, CLEAR, CLEAR, BLUE, BLUE, CLEAR]);
        Ok(())
    })
}

#[test]
fn a_patch_is_tessellated() -> Result<()> {
    run(|rig| {
        // The five points land in every other one of nine columns.
        let place = "layout(isolines, point_mode) in; out vec4 shade;
            void main() {
                gl_Position = vec4((gl_TessCoord.x * 8 + 0.5) / 4.5 - 1, 0, 0, 1);
                shade = vec4(0, 1, 0, 1);
            }";
        let pipeline =
            rig.staged(&[ORIGIN, CUT, (TessEvaluation, place), SHADE], &[], topology(Patches2))?;
        for mode in MODES {
            let pixels = rig.render(mode, [9, 1], |pass| {
                pass.set_pipeline_state(&pipeline)?;
                pass.draw(0..2, 0..1)
            })?;
            assert_eq!(pixels, Vec::from_iter((0..9).map(|x| [GREEN, CLEAR][x % 2])));
        }
        Ok(())
    })
}

#[test]
fn stages_that_opengl_would_not_draw_with_are_refused() -> Result<()> {
    run(|rig| {
        let lines = (TessEvaluation, "layout(isolines) in; void main() { gl_Position = vec4(1); }");
        for (stages, list, words) in [
            (&[ORIGIN][..], Patches3, "Patches3"),
            (&[ORIGIN, CUT, lines], TriangleList, "require each other"),
            (&[ORIGIN, CUT], Patches1, "needs a TessEvaluation"),
            (&[ORIGIN, SPREAD], TriangleStrip, "takes a PointList, but would get a TriangleList"),
            (&[ORIGIN, CUT, lines, SPREAD], Patches1, "would get a LineList"),
            (&[SPREAD], PointList, "expected a Vertex"),
        ] {
            refused(rig.staged(stages, &[], topology(list)), InvalidArgument, words);
        }
        Ok(())
    })
}
