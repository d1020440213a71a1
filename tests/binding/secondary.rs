//! Secondary command buffers.

use crate::compute::compute;
use crate::rig::*;

fn record(rig: &Rig, work: impl FnOnce(&CommandBuffer) -> Result<()>) -> Result<CommandBuffer> {
    let secondary = rig.create_command_buffer(CommandBufferMode::Secondary)?;
    secondary.begin()?;
    work(&secondary)?;
    secondary.end().map(|()| secondary)
}

fn second_point(rig: &Rig, indices: &Buffer) -> Result<CommandBuffer> {
    record(rig, |secondary| {
        let pass = secondary.inherit_render_pass()?;
        pass.set_pipeline_state(&rig.plot()?)?;
        pass.set_vertex_buffer(&rig.points(&[GREEN; 2])?)?;
        pass.set_index_buffer(indices)?;
        pass.draw_indexed(0..1, 0, 0..1)
    })
}

#[test]
fn it_draws_into_the_pass_and_leaves_what_is_bound() -> Result<()> {
    run(|rig| {
        let secondary =
            second_point(rig, &rig.buffer(BufferUsage::Index(Format::R32UInt), &[1u32])?)?;
        for mode in MODES {
            let pixels = rig.render(mode, [4, 1], |pass| {
                pass.set_pipeline_state(&rig.plot()?)?;
                pass.set_vertex_buffer(&rig.points(&[RED, RED, RED, BLUE])?)?;
                pass.set_index_buffer(&rig.indices(&[0, 3])?)?;
                pass.execute(&secondary)?;
                pass.draw_indexed(0..2, 0, 0..1)
            })?;
            assert_eq!(pixels, [RED, GREEN, CLEAR, BLUE]);
        }
        Ok(())
    })
}

#[test]
fn it_dispatches_outside_a_pass() -> Result<()> {
    run(|rig| {
        let layout =
            rig.layout(&[BindingDescriptor::new("Data", BindingType::StorageBuffer, 0)], &[])?;
        let double = compute(rig, "buffer Data { uint n; }; void main() { n *= 2u; }", &layout)?;
        let number = rig.buffer(BufferUsage::Storage, &[3u32])?;
        let secondary = record(rig, |secondary| {
            secondary.set_pipeline_state(&double)?;
            secondary.set_resource(0, &number)?;
            secondary.dispatch([1; 3])?;
            refused(
                secondary.inherit_render_pass(),
                InvalidOperation,
                "either draws or dispatches",
            );
            Ok(())
        })?;
        rig.submit(CommandBufferMode::Immediate, |commands| {
            commands.execute(&secondary)?;
            commands.execute(&secondary)?;
            let pass = commands.begin_render_pass(&rig.swap_chain)?;
            refused(pass.execute(&secondary), InvalidOperation, "outside one");
            Ok(())
        })?;
        rig.submit(CommandBufferMode::Deferred, |commands| {
            commands.execute(&secondary)?;
            refused(commands.execute(&secondary), Unsupported, "after a dispatch");
            Ok(())
        })?;
        assert_eq!(rig.contents::<u32>(&number)?, [24]);
        Ok(())
    })
}

#[test]
fn one_that_has_changed_since_is_refused() -> Result<()> {
    run(|rig| {
        let indices = rig.indices(&[1])?;
        let secondary = second_point(rig, &indices)?;
        let primary = rig.create_command_buffer(CommandBufferMode::Deferred)?;
        primary.begin()?;
        refused(primary.execute(&secondary), InvalidOperation, "inside a render pass");
        refused(primary.execute(&primary), InvalidArgument, "only a secondary");
        refused(primary.inherit_render_pass(), InvalidOperation, "only a secondary");
        primary.begin_render_pass(&rig.swap_chain)?.execute(&secondary)?;
        primary.end()?;
        let queue = rig.command_queue();
        queue.submit(&primary)?;
        refused(queue.submit(&secondary), InvalidOperation, "not submitted");
        rig.write_buffer(&indices, 0, &[2, 0])?;
        refused(queue.submit(&primary), OutOfRange, "index 2");
        rig.write_buffer(&indices, 0, &[0, 0])?;
        secondary.begin()?;
        refused(queue.submit(&primary), InvalidOperation, "begun again");

        refused(secondary.begin_render_pass(&rig.swap_chain), InvalidOperation, "can only bind");
        refused(secondary.execute(&secondary), InvalidOperation, "can only bind");
        let pass = secondary.inherit_render_pass()?;
        refused(pass.clear(color(RED)), InvalidOperation, "can only bind");
        refused(columns(&pass, 0, 1), InvalidOperation, "can only bind");
        refused(secondary.end(), InvalidOperation, "end the render pass");
        Ok(())
    })
}
