//! Draws and dispatches whose arguments are in a buffer.

use crate::compute::compute;
use crate::rig::*;

#[test]
fn draws_take_their_ranges_from_a_buffer() -> Result<()> {
    run(|rig| {
        let one = |first_vertex| DrawIndirectArguments {
            num_vertices: 1,
            num_instances: 1,
            first_vertex,
            first_instance: 0,
        };
        let plain = rig.buffer(BufferUsage::Indirect, &[0, 1, 2, 3].map(one))?;
        let arguments = DrawIndexedIndirectArguments {
            num_indices: 2,
            num_instances: 1,
            first_index: 1,
            vertex_offset: -1,
            first_instance: 0,
        };
        let indexed = rig.buffer(BufferUsage::Indirect, &[arguments])?;
        for mode in MODES {
            let drawn = |draw: &dyn Fn(&RenderPassEncoder) -> Result<()>| {
                rig.render(mode, [4, 1], |pass| {
                    pass.set_pipeline_state(&rig.plot()?)?;
                    pass.set_vertex_buffer(&rig.points(&[RED, GREEN, BLUE, RED])?)?;
                    pass.set_index_buffer(&rig.indices(&[2, 1, 3])?)?;
                    draw(pass)
                })
            };
            // SAFETY: the arguments name vertices below 4, and indices that do.
            unsafe {
                assert_eq!(
                    drawn(&|pass| pass.draw_indirect(&plain, 16, 2, 32))?,
                    [CLEAR, GREEN, CLEAR, RED]
                );
                assert_eq!(
                    drawn(&|pass| pass.draw_indirect(&plain, 0, 2, 0))?,
                    [RED, GREEN, CLEAR, CLEAR]
                );
                assert_eq!(
                    drawn(&|pass| pass.draw_indexed_indirect(&indexed, 0, 1, 0))?,
                    [RED, CLEAR, BLUE, CLEAR]
                );
            }
        }
        Ok(())
    })
}

#[test]
fn a_dispatch_writes_the_arguments_of_the_next() -> Result<()> {
    run(|rig| {
        let layout =
            rig.layout(&[BindingDescriptor::new("Data", BindingType::StorageBuffer, 0)], &[])?;
        let body = "layout(std430) buffer Data { uint n[]; }; void main() { atomicAdd(n[0], 3u); }";
        let add = compute(rig, body, &layout)?;
        for mode in MODES {
            let arguments = rig.buffer(BufferUsage::Indirect, &[1u32, 2, 1])?;
            let total = rig.buffer(BufferUsage::Storage, &[0u32])?;
            let second = |commands: &CommandBuffer| {
                commands.set_pipeline_state(&add)?;
                commands.set_resource(0, &total)?;
                // SAFETY: there are 4 by 2 groups.
                unsafe { commands.dispatch_indirect(&arguments, 0) }
            };
            rig.submit(mode, |commands| {
                commands.set_pipeline_state(&add)?;
                commands.set_resource(0, &arguments)?;
                commands.dispatch([1; 3])?;
                if mode == CommandBufferMode::Deferred {
                    refused(second(commands), Unsupported, "that its shaders wrote");
                }
                Ok(())
            })?;
            rig.submit(mode, second)?;
            assert_eq!(rig.contents::<u32>(&total)?, [4 * 2 * 3]);
        }
        Ok(())
    })
}

#[test]
fn arguments_outside_their_buffer_are_refused() -> Result<()> {
    run(|rig| {
        let (zeros, other) =
            (rig.buffer(BufferUsage::Indirect, &[0u32; 8])?, rig.indices(&[0; 16])?);
        rig.render_row(1, |pass| {
            // SAFETY: arguments of zero draw nothing.
            let draw = |buffer, offset, count, stride| unsafe {
                pass.draw_indirect(buffer, offset, count, stride)
            };
            refused(draw(&zeros, 0, 1, 0), InvalidOperation, "no graphics pipeline");
            pass.set_pipeline_state(&rig.solid(|_| {})?)?;
            refused(draw(&other, 0, 1, 0), InvalidArgument, "not an Indirect");
            refused(draw(&zeros, 2, 1, 0), InvalidArgument, "offset 2 and");
            refused(draw(&zeros, 0, 2, 8), InvalidArgument, "stride 8 must");
            refused(draw(&zeros, 0, 0, 0), OutOfRange, "0 commands");
            refused(draw(&zeros, 4, 2, 0), OutOfRange, "32 bytes at offset 4");
            refused(draw(&zeros, 0, u32::MAX, 1 << 30), OutOfRange, "a buffer of 32");
            // SAFETY: as above.
            refused(
                unsafe { pass.draw_indexed_indirect(&zeros, 0, 1, 0) },
                InvalidOperation,
                "an index buffer",
            );
            Ok(())
        })
        .map(drop)
    })
}
