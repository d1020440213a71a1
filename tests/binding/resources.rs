//! Textures, samplers, constant buffers and heaps, as shaders see them.

use crate::rig::*;

const BLOCK: &str = "uniform Tint { vec4 tint; }; void main() { pixel = tint; }";

fn block(slot: u32) -> BindingDescriptor {
    BindingDescriptor::new("Tint", BindingType::ConstantBuffer, slot)
}

pub fn heap_layout(rig: &Rig, bindings: &[BindingDescriptor]) -> Result<PipelineLayout> {
    let descriptor =
        with(|layout: &mut PipelineLayoutDescriptor| layout.heap_bindings = bindings.into());
    rig.create_pipeline_layout(&descriptor)
}

#[test]
fn each_slot_has_its_own_texture_and_sampler() -> Result<()> {
    run(|rig| {
        let layout = rig.layout(&[sampled("t[0]", 31), sampled("t[1]", 2)].concat(), &[])?;
        let fragment = "uniform sampler2D t[2]; const vec2 at = vec2(1.25, 0.5);
            void main() { pixel = gl_FragCoord.x < 1 ? texture(t[0], at) : texture(t[1], at); }";
        let (pipeline, texture) = (rig.cover(fragment, &layout)?, rig.row(&[RED, GREEN])?);
        for mode in MODES {
            for (address_mode, expected) in [
                (SamplerAddressMode::Mirror, GREEN),
                (SamplerAddressMode::Clamp, GREEN),
                (SamplerAddressMode::Border, BLUE),
            ] {
                let sampler = rig.create_sampler(&with(|sampler: &mut SamplerDescriptor| {
                    (sampler.address_modes, sampler.border_color) =
                        ([address_mode; 3], floats(BLUE));
                }))?;
                let pixels = rig.render(mode, [2, 1], |pass| {
                    pass.set_pipeline_state(&pipeline)?;
                    pass.set_resource(0, &texture)?;
                    pass.set_resource(1, &rig.nearest()?)?;
                    pass.set_resource(2, &texture)?;
                    pass.set_resource(3, &sampler)?;
                    pass.draw(0..3, 0..1)
                })?;
                assert_eq!(pixels, [RED, expected], "{address_mode:?}");
            }
        }
        Ok(())
    })
}

#[test]
fn a_comparison_sampler_compares_depth() -> Result<()> {
    run(|rig| {
        let depth = rig.create_texture(&flat(Format::D16UNorm, 1, 1))?;
        let target = rig.target(&[], Some(&depth))?;
        let half = ClearValue { depth: Some(0.5), ..ClearValue::default() };
        rig.submit(MODES[0], |commands| commands.begin_render_pass(&target)?.clear(half))?;
        let less =
            with(|sampler: &mut SamplerDescriptor| sampler.compare_op = Some(CompareOp::Less));
        let fragment = "uniform sampler2DShadow t;
            void main() { pixel = vec4(texture(t, vec3(0.5, 0.5, gl_FragCoord.x / 2))); }";
        let pixels = rig.render_row(2, |pass| {
            pass.set_pipeline_state(&rig.cover(fragment, &rig.layout(&sampled("t", 0), &[])?)?)?;
            refused(pass.set_resource(0, &rig.row(&[RED])?), InvalidArgument, "of depth");
            pass.set_resource(0, &depth)?;
            pass.set_resource(1, &rig.create_sampler(&less)?)?;
            pass.draw(0..3, 0..1)
        })?;
        assert_eq!(pixels, [[255; 4], CLEAR]);
        Ok(())
    })
}

#[test]
fn a_draw_keeps_the_constants_that_it_was_made_with() -> Result<()> {
    run(|rig| {
        let pipeline = rig.cover(BLOCK, &rig.layout(&[block(5)], &[])?)?;
        for mode in MODES {
            let constants = rig.buffer(BufferUsage::Constant, &floats(RED))?;
            let pixels = rig.render(mode, [2, 1], |pass| {
                pass.set_pipeline_state(&pipeline)?;
                pass.set_resource(0, &constants)?;
                pass.draw(0..3, 0..1)?;
                pass.update_buffer(&constants, 0, bytemuck::cast_slice(&floats(BLUE)))?;
                columns(pass, 1, 1)?;
                pass.draw(0..3, 0..1)
            })?;
            assert_eq!(pixels, [RED, BLUE]);
        }
        Ok(())
    })
}

#[test]
fn each_set_of_a_heap_binds_its_own_range_and_texture() -> Result<()> {
    run(|rig| {
        let step = (rig.rendering_caps()?.limits.min_constant_buffer_alignment as usize).max(16);
        let constants = rig.buffer(BufferUsage::Constant, &vec![0u8; step + 16])?;
        rig.write_buffer(&constants, 0, bytemuck::cast_slice(&floats([1, 0, 0, 0])))?;
        rig.write_buffer(&constants, step, bytemuck::cast_slice(&floats([2, 0, 0, 0])))?;
        let layout = heap_layout(rig, &[&[block(3)], &sampled("t", 4)[..]].concat())?;
        let set = |start: usize, tint: Pixel| -> Result<_> {
            Ok([
                ResourceViewDescriptor::buffer_range(&constants, start..start + 16),
                ResourceViewDescriptor::new(&rig.row(&[tint])?),
                ResourceViewDescriptor::new(&rig.nearest()?),
            ])
        };
        let heap =
            rig.create_resource_heap(&layout, &[set(0, GREEN)?, set(step, BLUE)?].concat())?;
        assert_eq!(heap.num_descriptor_sets(), 2);
        let fragment = "uniform Tint { vec4 tint; }; uniform sampler2D t;
            void main() { pixel = tint + texture(t, vec2(0.5)); }";
        for mode in MODES {
            let pixels = rig.render(mode, [2, 1], |pass| {
                pass.set_pipeline_state(&rig.cover(fragment, &layout)?)?;
                (0..2).try_for_each(|set| {
                    pass.set_resource_heap(&heap, set.into())?;
                    columns(pass, set, 1)?;
                    pass.draw(0..3, 0..1)
                })
            })?;
            assert_eq!(pixels, [[1, 255, 0, 255], [2, 0, 255, 255]]);
        }
        Ok(())
    })
}

#[test]
fn resources_that_are_missing_or_of_the_wrong_kind_are_refused() -> Result<()> {
    run(|rig| {
        let fragment = "uniform Tint { vec4 tint; }; uniform sampler2D t;
            void main() { pixel = tint * texture(t, vec2(0.5)); }";
        let layout = rig.layout(&[&[block(0)], &sampled("t", 0)[..]].concat(), &[])?;
        let (pipeline, texture) = (rig.cover(fragment, &layout)?, rig.row(&[RED])?);
        let cube = TextureDescriptor::new(TextureType::TextureCube, Format::RGBA8UNorm, [1; 3]);
        let integers = rig.create_texture(&flat(Format::R8UInt, 1, 1))?;
        let pixels = rig.render_row(1, |pass| {
            refused(pass.set_resource(0, &texture), InvalidOperation, "no pipeline");
            pass.set_pipeline_state(&pipeline)?;
            refused(pass.set_resource(3, &texture), OutOfRange, "layout of 3");
            refused(pass.set_resource(0, &texture), InvalidArgument, "takes a ConstantBuffer");
            refused(
                pass.set_resource(0, &rig.points(&[RED; 4])?),
                InvalidArgument,
                "ConstantBuffer",
            );
            let small = rig.buffer(BufferUsage::Constant, &[0f32; 3])?;
            refused(pass.set_resource(0, &small), OutOfRange, "16 bytes, but 12");
            refused(pass.set_resource(1, &small), InvalidArgument, "takes a Texture");
            refused(
                pass.set_resource(1, &rig.create_texture(&cube)?),
                InvalidArgument,
                "TextureCube",
            );
            refused(pass.set_resource(1, &integers), InvalidArgument, "R8UInt");
            refused(pass.set_resource(2, &texture), InvalidArgument, "takes a Sampler");

            pass.set_resource(0, &rig.buffer(BufferUsage::Constant, &[1f32; 4])?)?;
            pass.set_resource(1, &texture)?;
            refused(pass.draw(0..3, 0..1), InvalidOperation, "binding 2, the Sampler");
            pass.set_resource(2, &rig.nearest()?)?;
            pass.draw(0..3, 0..1)?;
            // They stay bound for the same shaders, and for no others.
            pass.set_pipeline_state(&pipeline)?;
            pass.draw(0..3, 0..1)?;
            pass.set_pipeline_state(&rig.cover(fragment, &layout)?)?;
            refused(pass.draw(0..3, 0..1), InvalidOperation, "binding 0");
            pass.set_pipeline_state(&rig.pipeline(
                [COVER, BLOCK],
                None,
                GraphicsState::default(),
            )?)?;
            refused(pass.draw(0..3, 0..1), InvalidOperation, "has no layout");
            Ok(())
        })?;
        assert_eq!(pixels, [RED]);
        Ok(())
    })
}

#[test]
fn heaps_that_do_not_suit_their_layout_or_pipeline_are_refused() -> Result<()> {
    run(|rig| {
        let layout = heap_layout(rig, &[block(0)])?;
        let constants = rig.buffer(BufferUsage::Constant, &[0f32; 8])?;
        let range = |bytes| [ResourceViewDescriptor::buffer_range(&constants, bytes)];
        let create = |views: &[_]| rig.create_resource_heap(&layout, views);
        refused(create(&[]), InvalidArgument, "0 views");
        refused(create(&[ResourceViewDescriptor::new(&rig.nearest()?)]), InvalidArgument, "Tint");
        refused(create(&range(0..33)), OutOfRange, "buffer of 32");
        refused(create(&range(1..17)), InvalidArgument, "offset 1");
        let no_bindings = rig.create_resource_heap(&rig.layout(&[], &[])?, &range(0..16));
        refused(no_bindings, InvalidArgument, "sets of 0");

        let (heap, short) = (create(&range(0..16))?, create(&range(0..8))?);
        let drawn = rig.render_row(1, |pass| {
            refused(pass.set_resource_heap(&heap, 0), InvalidOperation, "no pipeline");
            pass.set_pipeline_state(&rig.solid(|_| {})?)?;
            refused(pass.set_resource_heap(&heap, 0), InvalidArgument, "another layout");
            pass.set_pipeline_state(&rig.cover(BLOCK, &layout)?)?;
            refused(pass.set_resource_heap(&heap, 1), OutOfRange, "heap of 1");
            refused(pass.set_resource_heap(&short, 0), OutOfRange, "16 bytes, but 8");
            pass.draw(0..3, 0..1)
        });
        refused(drawn, InvalidOperation, "no resource heap");
        Ok(())
    })
}

#[test]
fn samplers_with_impossible_numbers_are_refused() -> Result<()> {
    run(|rig| {
        let create = |change: fn(&mut SamplerDescriptor)| rig.create_sampler(&with(change));
        refused(create(|sampler| sampler.max_anisotropy = 0), OutOfRange, "anisotropy of 0");
        refused(create(|sampler| sampler.max_anisotropy = 999), OutOfRange, "anisotropy of 999");
        refused(create(|sampler| sampler.min_lod = f32::NAN), InvalidArgument, "NaN");
        Ok(())
    })
}
