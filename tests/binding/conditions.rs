//! Render conditions, pipeline statistics, and targets that only count.

use crate::rig::*;

#[test]
fn a_condition_lets_draws_through_by_its_query() -> Result<()> {
    use RenderConditionMode::{Wait, WaitInverted};
    run(|rig| {
        let solid = rig.solid(|_| {})?;
        let kinds = [
            QueryType::SamplesPassed,
            QueryType::AnySamplesPassed,
            QueryType::AnySamplesPassedConservative,
        ];
        for (kind, mode) in kinds.into_iter().flat_map(|kind| MODES.map(|mode| (kind, mode))) {
            let heap = rig.create_query_heap(kind, 2)?;
            let pixels = rig.render(mode, [5, 1], |pass| {
                // The second triangle is beyond the far plane.
                for (query, z) in [(0, 0.0), (1, 2.0)] {
                    pass.begin_query(&heap, query)?;
                    fill(pass, &solid, BLUE, z)?;
                    pass.end_query(&heap, query)?;
                }
                for (column, (query, how)) in
                    (0..).zip([(0, Wait), (1, Wait), (0, WaitInverted), (1, WaitInverted)])
                {
                    columns(pass, column, 1)?;
                    pass.begin_render_condition(&heap, query, how)?;
                    fill(pass, &solid, RED, 0.0)?;
                    pass.end_render_condition()?;
                }
                // The end of the pass ends this one.
                pass.begin_render_condition(&heap, 1, Wait)
            })?;
            assert_eq!(pixels, [RED, BLUE, BLUE, RED, BLUE], "{kind:?}");
        }
        Ok(())
    })
}

#[test]
fn misused_conditions_are_refused() -> Result<()> {
    run(|rig| {
        let heap = rig.create_query_heap(QueryType::SamplesPassed, 2)?;
        let (timer, wait) =
            (rig.create_query_heap(QueryType::TimeElapsed, 1)?, RenderConditionMode::Wait);
        rig.render_row(1, |pass| {
            refused(pass.end_render_condition(), InvalidOperation, "no render condition");
            refused(pass.begin_render_condition(&heap, 2, wait), OutOfRange, "query 2");
            refused(pass.begin_render_condition(&heap, 0, wait), InvalidOperation, "not ended");
            refused(pass.begin_render_condition(&timer, 0, wait), InvalidArgument, "TimeElapsed");
            pass.begin_query(&heap, 0)?;
            pass.end_query(&heap, 0)?;
            pass.begin_render_condition(&heap, 0, wait)?;
            refused(pass.begin_render_condition(&heap, 0, wait), InvalidOperation, "already");
            refused(pass.begin_query(&heap, 0), InvalidOperation, "is the render condition");
            refused(pass.generate_mips(&rig.row(&[RED])?), InvalidOperation, "render condition");
            Ok(())
        })?;
        let never_ran = rig.render(CommandBufferMode::Deferred, [1, 1], |pass| {
            pass.begin_render_condition(&heap, 1, wait)
        });
        refused(never_ran, InvalidOperation, "query 1 has not ended");
        Ok(())
    })
}

#[test]
fn statistics_count_vertices_and_primitives() -> Result<()> {
    run(|rig| {
        for mode in MODES {
            let heap = rig.create_query_heap(QueryType::PipelineStatistics, 2)?;
            rig.render(mode, [4, 4], |pass| {
                pass.set_pipeline_state(&rig.solid(|_| {})?)?;
                pass.begin_query(&heap, 1)?;
                pass.draw(0..3, 0..5)?;
                pass.end_query(&heap, 1)
            })?;
            let queue = rig.command_queue();
            queue.wait_idle()?;
            let counts = queue.query_pipeline_statistics(&heap, 1)?.unwrap();
            assert_eq!((counts.input_assembly_vertices, counts.input_assembly_primitives), (15, 5));
            assert_eq!(
                (counts.geometry_shader_invocations, counts.compute_shader_invocations),
                (0, 0)
            );
            assert!(counts.fragment_shader_invocations >= 5 * 16, "{counts:?}");
            refused(queue.query_result(&heap, 1), InvalidArgument, "query_pipeline_statistics");
            let other = rig.create_query_heap(QueryType::SamplesPassed, 1)?;
            refused(queue.query_pipeline_statistics(&other, 0), InvalidArgument, "query_result");
        }
        Ok(())
    })
}

pub fn bare(width: u32, height: u32) -> RenderTargetDescriptor {
    with(|target: &mut RenderTargetDescriptor| {
        target.resolution = Some(Extent2D::new(width, height))
    })
}

#[test]
fn a_target_with_no_attachment_has_pixels_to_count() -> Result<()> {
    run(|rig| {
        let (heap, solid) =
            (rig.create_query_heap(QueryType::SamplesPassed, 1)?, rig.solid(|_| {})?);
        for mode in MODES {
            let target = rig.create_render_target(&bare(7, 3))?;
            rig.submit(mode, |commands| {
                let pass = commands.begin_render_pass(&target)?;
                pass.begin_query(&heap, 0)?;
                fill(&pass, &solid, RED, 0.0)?;
                pass.end_query(&heap, 0)
            })?;
            assert_eq!(rig.measured(&heap, 0)?, 7 * 3);
        }
        // Making one leaves the pass on its own target.
        let pixels = rig.render_row(1, |pass| {
            let _bare = rig.create_render_target(&bare(1, 1))?;
            fill(pass, &solid, RED, 0.0)
        })?;
        assert_eq!(pixels, [RED]);
        refused(rig.create_render_target(&bare(0, 1)), OutOfRange, "1 to 16384");
        refused(rig.create_render_target(&bare(1, 16385)), OutOfRange, "16385");
        let mut many = bare(1, 1);
        many.samples = 1000;
        refused(rig.create_render_target(&many), OutOfRange, "1000 samples");
        Ok(())
    })
}
