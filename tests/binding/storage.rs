//! Storage in graphics shaders, and texel buffers.

use BindingType::*;

use crate::compute::compute;
use crate::conditions::bare;
use crate::resources::heap_layout;
use crate::rig::*;

fn binding(name: &str, binding_type: BindingType, slot: u32) -> BindingDescriptor {
    BindingDescriptor::new(name, binding_type, slot)
}

#[test]
fn later_draws_see_what_a_fragment_shader_stores() -> Result<()> {
    run(|rig| {
        let layout = rig.layout(
            &[binding("Data", StorageBuffer, 1), binding("image", StorageTexture, 1)],
            &[],
        )?;
        let vertex = rig.shader(ShaderType::Vertex, COVER)?;
        let body = "buffer Data { uint count; }; layout(rgba8) uniform image2D image;
            void main() { atomicAdd(count, 1u); imageStore(image, ivec2(gl_FragCoord), vec4(0, 1, 0, 1)); }";
        let fragment = rig.shader(ShaderType::Fragment, body)?;
        let mut descriptor = GraphicsPipelineDescriptor::new(&vertex, Some(&fragment));
        descriptor.pipeline_layout = Some(&layout);
        // SAFETY: the buffer has its one number, and the image is RGBA8.
        let store = unsafe { rig.create_graphics_pipeline_state_with_storage(&descriptor) }?;
        refused(
            rig.create_graphics_pipeline_state(&descriptor),
            Unsupported,
            "\"Data\" is storage",
        );
        let fetch =
            "uniform sampler2D t; void main() { pixel = texelFetch(t, ivec2(gl_FragCoord), 0); }";
        let show = rig.cover(fetch, &rig.layout(&sampled("t", 0), &[])?)?;
        for mode in MODES {
            let (count, image) = (rig.buffer(BufferUsage::Storage, &[0u32])?, rig.row(&[BLUE; 3])?);
            let shown = rig.row(&[CLEAR; 3])?;
            rig.submit(mode, |commands| {
                let pass = commands.begin_render_pass(&rig.create_render_target(&bare(2, 1))?)?;
                pass.set_pipeline_state(&store)?;
                pass.set_resource(0, &count)?;
                pass.set_resource(1, &image)?;
                pass.draw(0..3, 0..3)?;
                pass.end_render_pass();
                let pass = commands.begin_render_pass(&rig.target(&[&shown], None)?)?;
                pass.set_pipeline_state(&show)?;
                pass.set_resource(0, &image)?;
                pass.set_resource(1, &rig.nearest()?)?;
                pass.draw(0..3, 0..1)
            })?;
            assert_eq!(rig.contents::<u32>(&count)?, [6]);
            assert_eq!(rig.read::<Pixel>(&shown, 0, 0)?, [GREEN, GREEN, BLUE]);
        }
        Ok(())
    })
}

#[test]
fn values_pass_between_texel_buffers_and_storage() -> Result<()> {
    run(|rig| {
        let body = "uniform isamplerBuffer source; layout(rg32f) uniform imageBuffer copy;
            layout(std430) buffer Data { int sums[]; };
            void main() {
                int i = int(gl_WorkGroupID.x);
                ivec2 pair = texelFetch(source, i).xy;
                sums[i] = pair.x + pair.y;
                imageStore(copy, i, vec4(pair.yx, 0, 0));
            }";
        let bindings = [
            binding("copy", StorageTexelBuffer, 1),
            binding("Data", StorageBuffer, 2),
            binding("source", TexelBuffer, 5),
        ];
        for (mode, heaped) in MODES.into_iter().flat_map(|mode| [(mode, false), (mode, true)]) {
            let layout =
                if heaped { heap_layout(rig, &bindings) } else { rig.layout(&bindings, &[]) }?;
            let copy = rig.buffer(BufferUsage::Texel(Format::RG32Float), &[0f32; 4])?;
            let sums = rig.buffer(BufferUsage::Storage, &[0i32; 2])?;
            let source = rig.buffer(BufferUsage::Texel(Format::RG16SInt), &[1i16, -4, 10, 20])?;
            let buffers = [&copy, &sums, &source];
            rig.submit(mode, |commands| {
                commands.set_pipeline_state(&compute(rig, body, &layout)?)?;
                if heaped {
                    let views = buffers.map(ResourceViewDescriptor::new);
                    commands.set_resource_heap(&rig.create_resource_heap(&layout, &views)?, 0)?;
                } else {
                    refused(commands.set_resource(2, &copy), InvalidArgument, "reads integers");
                    refused(
                        commands.set_resource(2, &sums),
                        InvalidArgument,
                        "takes a TexelBuffer",
                    );
                    (0..)
                        .zip(buffers)
                        .try_for_each(|(index, buffer)| commands.set_resource(index, buffer))?;
                }
                commands.dispatch([2, 1, 1])
            })?;
            assert_eq!(rig.contents::<i32>(&sums)?, [-3, 30]);
            assert_eq!(rig.contents::<f32>(&copy)?, [-4.0, 1.0, 20.0, 10.0]);
        }
        Ok(())
    })
}

#[test]
fn a_draw_samples_the_texels_that_a_chain_of_dispatches_has_passed_on() -> Result<()> {
    run(|rig| {
        let pass_on = "layout(rgba8) uniform imageBuffer t; uniform int i;
            void main() { imageStore(t, i + 1, imageLoad(t, i).brga); }";
        let layout =
            rig.layout(&[binding("t", StorageTexelBuffer, 0)], &[("i", UniformType::Int1, 1)])?;
        let pass_on = compute(rig, pass_on, &layout)?;
        let fetch =
            "uniform samplerBuffer t; void main() { pixel = texelFetch(t, int(gl_FragCoord.x)); }";
        let show = rig.cover(fetch, &rig.layout(&[binding("t", TexelBuffer, 0)], &[])?)?;
        for mode in MODES {
            let texels =
                rig.buffer(BufferUsage::Texel(Format::RGBA8UNorm), &[RED, CLEAR, CLEAR, CLEAR])?;
            let shown = rig.row(&[CLEAR; 4])?;
            rig.submit(mode, |commands| {
                commands.set_pipeline_state(&pass_on)?;
                commands.set_resource(0, &texels)?;
                for i in 0..3 {
                    commands.set_uniforms(0, &[i])?;
                    commands.dispatch([1; 3])?;
                }
                let pass = commands.begin_render_pass(&rig.target(&[&shown], None)?)?;
                pass.set_pipeline_state(&show)?;
                pass.set_resource(0, &texels)?;
                pass.draw(0..3, 0..1)
            })?;
            assert_eq!(rig.read::<Pixel>(&shown, 0, 0)?, [RED, GREEN, BLUE, RED]);
        }
        Ok(())
    })
}

#[test]
fn a_layout_of_a_buffer_is_not_taken_for_one_of_a_texture() -> Result<()> {
    run(|rig| {
        let image = "layout(rgba8) uniform image2D Data; void main() { imageStore(Data, ivec2(0), vec4(1)); }";
        let _first = compute(rig, image, &rig.layout(&[binding("Data", StorageTexture, 0)], &[])?)?;
        let layout = rig.layout(&[binding("Data", StorageBuffer, 0)], &[])?;
        let number = rig.buffer(BufferUsage::Storage, &[0u32])?;
        rig.submit(CommandBufferMode::Immediate, |commands| {
            commands.set_pipeline_state(&compute(
                rig,
                "buffer Data { uint n; }; void main() { n = 7u; }",
                &layout,
            )?)?;
            commands.set_resource(0, &number)?;
            commands.dispatch([1; 3])
        })?;
        assert_eq!(rig.contents::<u32>(&number)?, [7]);
        Ok(())
    })
}

#[test]
fn texel_buffers_that_llgl_would_trap_on_or_mix_up_are_refused() -> Result<()> {
    run(|rig| {
        refused(
            rig.buffer(BufferUsage::Texel(Format::RG8SNorm), &[0u16]),
            InvalidArgument,
            "RG8SNorm",
        );
        refused(
            rig.buffer(BufferUsage::Texel(Format::R32Float), &[0u16]),
            InvalidArgument,
            "2 bytes",
        );
        let texels = binding("t", TexelBuffer, 3);
        for other in [Texture, StorageBuffer] {
            refused(
                rig.layout(&[texels.clone(), binding("u", other, 3)], &[]),
                InvalidArgument,
                "slot 3",
            );
        }
        refused(rig.layout(&[binding("t[1]", TexelBuffer, 0)], &[]), Unsupported, "array of texel");
        refused(
            heap_layout(rig, &[texels.clone(), binding("u", StorageBuffer, 0)]),
            Unsupported,
            "order",
        );
        let buffer = rig.buffer(BufferUsage::Texel(Format::R8UNorm), &[0u8; 4])?;
        let part = ResourceViewDescriptor::buffer_range(&buffer, 0..2);
        refused(
            rig.create_resource_heap(&heap_layout(rig, &[texels])?, &[part]),
            Unsupported,
            "any range",
        );
        Ok(())
    })
}
