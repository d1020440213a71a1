//! Compute pipelines.

use crate::rig::*;

pub fn compute(rig: &Rig, body: &str, layout: &PipelineLayout) -> Result<PipelineState> {
    let shader =
        rig.shader(ShaderType::Compute, &format!("layout(local_size_x = 1) in; {body}"))?;
    // SAFETY: each test dispatches no more groups than its storage has elements, and declares the
    // format of its images.
    unsafe { rig.create_compute_pipeline_state(&shader, Some(layout)) }
}

const COUNT_UP: &str = "layout(std430) buffer Data { float xs[]; };
    void main() { xs[gl_GlobalInvocationID.x] += 1; }";

fn data() -> [BindingDescriptor; 1] {
    [BindingDescriptor::new("Data", BindingType::StorageBuffer, 7)]
}

#[test]
fn later_dispatches_and_draws_see_what_was_stored() -> Result<()> {
    run(|rig| {
        let pipeline = compute(rig, COUNT_UP, &rig.layout(&data(), &[])?)?;
        for mode in MODES {
            let xs = rig.buffer(
                BufferUsage::StorageVertex(stream(0, Format::R32Float, 0)),
                &[-1f32, 1.0],
            )?;
            // OpenGL leaves an input that nothing supplies unspecified, so the colour needs a buffer.
            let colors =
                rig.buffer(BufferUsage::Vertex(stream(1, Format::RGBA8UNorm, 0)), &[RED; 2])?;
            let texture = rig.row(&[CLEAR; 4])?;
            rig.submit(mode, |commands| {
                commands.set_pipeline_state(&pipeline)?;
                commands.set_resource(0, &xs)?;
                commands.dispatch([2, 1, 1])?;
                commands.dispatch([2, 1, 1])?;
                let pass = commands.begin_render_pass(&rig.target(&[&texture], None)?)?;
                pass.set_pipeline_state(&rig.plot()?)?;
                pass.set_vertex_buffer_array(&rig.create_buffer_array(&[&xs, &colors])?)?;
                pass.draw(0..2, 0..1)
            })?;
            assert_eq!(rig.contents::<f32>(&xs)?, [1.0, 3.0]);
            assert_eq!(rig.read::<Pixel>(&texture, 0, 0)?, [CLEAR, RED, CLEAR, RED]);
        }
        Ok(())
    })
}

#[test]
fn a_heap_supplies_storage_buffers_and_textures() -> Result<()> {
    run(|rig| {
        let body =
            "layout(std430) buffer Data { vec4 tints[]; }; layout(rgba8) uniform image2D image;
            void main() { imageStore(image, ivec2(gl_WorkGroupID), tints[gl_WorkGroupID.x]); }";
        let image = BindingDescriptor::new("image", BindingType::StorageTexture, 3);
        let layout = crate::resources::heap_layout(rig, &[&data()[..], &[image]].concat())?;
        for mode in MODES {
            let tints = rig.buffer(BufferUsage::Storage, &[RED, BLUE].map(floats))?;
            let texture = rig.row(&[CLEAR; 2])?;
            let views =
                [ResourceViewDescriptor::new(&tints), ResourceViewDescriptor::new(&texture)];
            rig.submit(mode, |commands| {
                commands.set_pipeline_state(&compute(rig, body, &layout)?)?;
                commands.set_resource_heap(&rig.create_resource_heap(&layout, &views)?, 0)?;
                commands.dispatch([2, 1, 1])
            })?;
            assert_eq!(rig.read::<Pixel>(&texture, 0, 0)?, [RED, BLUE]);
        }
        Ok(())
    })
}

#[test]
fn misused_dispatches_are_refused() -> Result<()> {
    run(|rig| {
        let pipeline = compute(rig, COUNT_UP, &rig.layout(&data(), &[])?)?;
        let xs = rig.buffer(BufferUsage::Storage, &[0f32])?;
        rig.submit(CommandBufferMode::Deferred, |commands| {
            refused(commands.dispatch([1; 3]), InvalidOperation, "no compute pipeline");
            commands.set_pipeline_state(&pipeline)?;
            refused(commands.dispatch([1; 3]), InvalidOperation, "the StorageBuffer \"Data\"");
            commands.set_resource(0, &xs)?;
            refused(commands.dispatch([1, u32::MAX, 1]), OutOfRange, "4294967295");
            commands.dispatch([1; 3])?;
            refused(commands.update_buffer(&xs, 0, &[0]), Unsupported, "after a dispatch");
            let pass = commands.begin_render_pass(&rig.swap_chain)?;
            refused(pass.draw(0..3, 0..1), InvalidOperation, "no graphics pipeline");
            refused(pass.dispatch([1; 3]), InvalidOperation, "in a render pass");
            refused(pass.set_pipeline_state(&pipeline), InvalidOperation, "in a render pass");
            Ok(())
        })?;
        assert_eq!(rig.contents::<f32>(&xs)?, [1.0]);
        Ok(())
    })
}
