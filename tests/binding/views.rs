//! Texture views, rewritten heaps, the array types, and samplers that a layout pairs or holds.

use TextureType::*;

use crate::compute::compute;
use crate::resources::heap_layout;
use crate::rig::*;

const FETCH: &str = "uniform sampler2D t; void main() { pixel = texelFetch(t, ivec2(0), 0); }";

fn set_of(rig: &Rig, view: ResourceViewDescriptor) -> Result<[ResourceViewDescriptor; 2]> {
    Ok([view, ResourceViewDescriptor::new(&rig.nearest()?)])
}

fn show(
    pass: &RenderPassEncoder,
    pipeline: &PipelineState,
    heap: &ResourceHeap,
    set: u32,
) -> Result<()> {
    pass.set_pipeline_state(pipeline)?;
    pass.set_resource_heap(heap, set)?;
    pass.draw(0..3, 0..1)
}

/// Each texel of level `l` of layer `n` is `[n, l, 128, 255]`.
fn numbered(rig: &Rig, shape: TextureType, extent: [u32; 3], layers: u32) -> Result<Texture> {
    let mut descriptor = TextureDescriptor::new(shape, Format::RGBA8UNorm, extent);
    (descriptor.array_layers, descriptor.mip_levels) = (layers, 2);
    let texture = rig.create_texture(&descriptor)?;
    for (layer, level) in (0..layers).flat_map(|layer| [(layer, 0), (layer, 1)]) {
        let region = descriptor.region(level, layer);
        let texels = [layer as u8, level as u8, 128, 255]
            .repeat(region.extent.iter().product::<u32>() as usize);
        rig.write_texture(&texture, &region, &texels)?;
    }
    Ok(texture)
}

fn one_image(texture: &Texture, layer: u32, level: u32) -> TextureViewDescriptor {
    let mut view = TextureViewDescriptor::new(texture);
    view.texture_type = Texture2D;
    view.subresource = TextureSubresource {
        base_array_layer: layer,
        num_array_layers: 1,
        base_mip_level: level,
        num_mip_levels: 1,
    };
    view
}

#[test]
fn a_view_is_bound_as_a_texture_is_and_filters_its_mips_in_its_own_format() -> Result<()> {
    run(|rig| {
        let layout = rig.layout(&sampled("t", 3), &[])?;
        let pipeline = rig.cover(
            "uniform sampler2D t; void main() { pixel = texelFetch(t, ivec2(0), 1); }",
            &layout,
        )?;
        let mut descriptor = flat(Format::RGBA8UNorm, 2, 1);
        descriptor.mip_levels = 2;
        let texture = rig.create_texture(&descriptor)?;
        rig.write_texture(&texture, &descriptor.region(0, 0), &[[0, 0, 0, 255], RED].concat())?;
        let mut srgb = TextureViewDescriptor::new(&texture);
        srgb.format = Format::RGBA8UNorm_sRGB;
        let view = rig.create_texture_view(&texture, &srgb)?;
        rig.generate_view_mips(&view)?;
        let sampler = rig.create_sampler(&SamplerDescriptor::default())?;
        let show = |pass: &RenderPassEncoder, resource: Resource| {
            pass.set_pipeline_state(&pipeline)?;
            pass.set_resource(0, resource)?;
            pass.set_resource(1, &sampler)?;
            // This changes OpenGL's bindings.
            rig.row(&[GREEN])?;
            pass.draw(0..3, 0..1)
        };
        let pixels = rig.render_row(3, |pass| {
            let resources = [Resource::from(&view), (&texture).into(), (&view).into()];
            (0..).zip(resources).try_for_each(|(x, resource)| {
                columns(pass, x, 1).and_then(|()| show(pass, resource))
            })
        })?;
        // Half the light of white is 188 in sRGB.
        assert!(
            pixels.iter().zip([128, 188, 128]).all(|(pixel, red)| pixel[0].abs_diff(red) <= 1),
            "{pixels:?}"
        );
        let deferred =
            rig.render(CommandBufferMode::Deferred, [1, 1], |pass| show(pass, (&view).into()));
        refused(deferred, Unsupported, "only an immediate");
        Ok(())
    })
}

#[test]
fn a_view_picks_a_layer_a_level_a_format_and_channels() -> Result<()> {
    use TextureSwizzle::*;
    run(|rig| {
        let layout = heap_layout(rig, &sampled("t", 4))?;
        let (pipeline, cube) =
            (rig.cover(FETCH, &layout)?, numbered(rig, TextureCube, [2, 2, 1], 6)?);
        let mut views = [one_image(&cube, 5, 1), one_image(&cube, 3, 0), one_image(&cube, 0, 0)];
        views[1].swizzle = [Blue, One, Red, Zero];
        views[2].format = Format::RGBA8UNorm_sRGB;
        let mut all = Vec::new();
        for view in views {
            all.extend(set_of(rig, ResourceViewDescriptor::texture_view(&cube, view))?);
        }
        all.extend(set_of(rig, ResourceViewDescriptor::new(&rig.row(&[GREEN])?))?);
        let (first, heap) = (
            rig.create_resource_heap(&layout, &all[..2])?,
            rig.create_resource_heap(&layout, &all)?,
        );
        // This is where LLGL's own views are lost.
        drop((first, all, cube, rig.row(&[RED])?));
        let pixels = rig.render_row(4, |pass| {
            (0..4).try_for_each(|set| {
                columns(pass, set, 1)?;
                show(pass, &pipeline, &heap, set.into())
            })
        })?;
        // 128 in sRGB is 0.2159 of white.
        assert_eq!(pixels, [[5, 1, 128, 255], [128, 255, 3, 0], [0, 0, 55, 255], GREEN]);
        let deferred =
            rig.render(CommandBufferMode::Deferred, [1, 1], |pass| show(pass, &pipeline, &heap, 0));
        refused(deferred, Unsupported, "only an immediate");
        Ok(())
    })
}

#[test]
fn a_shader_stores_into_a_lower_level_through_a_view() -> Result<()> {
    run(|rig| {
        let layout =
            heap_layout(rig, &[BindingDescriptor::new("t", BindingType::StorageTexture, 2)])?;
        let body = "layout(r32ui) uniform uimage2D t; void main() { imageStore(t, ivec2(0), uvec4(0x04030201u)); }";
        let texture = numbered(rig, Texture2DArray, [2, 2, 1], 2)?;
        let mut view = one_image(&texture, 1, 1);
        view.format = Format::R32UInt;
        let before = crate::names::census().textures;
        rig.submit(CommandBufferMode::Immediate, |commands| {
            let heap = rig.create_resource_heap(
                &layout,
                &[ResourceViewDescriptor::texture_view(&texture, view)],
            )?;
            commands.set_pipeline_state(&compute(rig, body, &layout)?)?;
            commands.set_resource_heap(&heap, 0)?;
            commands.dispatch([1; 3])
        })?;
        assert_eq!(
            [rig.read::<Pixel>(&texture, 1, 0)?, rig.read(&texture, 1, 1)?],
            [[[0, 1, 128, 255]], [[1, 2, 3, 4]]]
        );
        assert_eq!(crate::names::census().textures, before);
        Ok(())
    })
}

#[test]
fn every_format_can_be_viewed_as_itself() -> Result<()> {
    run(|rig| {
        let layout = heap_layout(rig, &sampled("t", 0))?;
        for &format in Format::ALL {
            let texture = rig.create_texture(&flat(format, 4, 4))?;
            let view = ResourceViewDescriptor::texture_view(
                &texture,
                TextureViewDescriptor::new(&texture),
            );
            assert_eq!(
                rig.create_resource_heap(&layout, &set_of(rig, view)?)?.num_descriptor_sets(),
                1
            );
        }
        Ok(())
    })
}

#[test]
fn views_that_opengl_would_not_make_are_refused() -> Result<()> {
    run(|rig| {
        let (layout, texture) =
            (heap_layout(rig, &sampled("t", 0))?, numbered(rig, Texture2DArray, [2, 2, 1], 6)?);
        let refuses = |change: fn(&mut TextureViewDescriptor), kind, words| {
            let mut view = TextureViewDescriptor::new(&texture);
            change(&mut view);
            let set = set_of(rig, ResourceViewDescriptor::texture_view(&texture, view)).unwrap();
            refused(rig.create_resource_heap(&layout, &set), kind, words);
        };
        refuses(|view| view.texture_type = TextureCube, InvalidArgument, "viewed as a TextureCube");
        refuses(|view| view.texture_type = Texture2D, InvalidArgument, "6 layers");
        refuses(|view| view.format = Format::R8UNorm, InvalidArgument, "viewed as R8UNorm");
        refuses(|view| view.format = Format::D32Float, InvalidArgument, "viewed as D32Float");
        refuses(|view| view.subresource.base_mip_level = 1, OutOfRange, "2 levels");
        refuses(|view| view.subresource.num_array_layers = 0, OutOfRange, "is empty");
        Ok(())
    })
}

#[test]
fn a_rewritten_heap_is_checked_again() -> Result<()> {
    run(|rig| {
        let layout = heap_layout(rig, &sampled("t", 0))?;
        let (pipeline, view) = (rig.cover(FETCH, &layout)?, |pixel| {
            ResourceViewDescriptor::new(&rig.row(&[pixel]).unwrap())
        });
        let heap = rig.create_resource_heap(
            &layout,
            &[set_of(rig, view(RED))?, set_of(rig, view(RED))?].concat(),
        )?;
        for mode in MODES {
            let pixels = rig.render(mode, [1, 1], |pass| {
                pass.set_pipeline_state(&pipeline)?;
                pass.set_resource_heap(&heap, 1)?;
                rig.write_resource_heap(&heap, 0, &[view(BLUE)])?;
                pass.draw(0..3, 0..1)?;
                rig.write_resource_heap(&heap, 2, &[view(GREEN)])?;
                refused(pass.draw(0..3, 0..1), InvalidOperation, "rewritten");
                show(pass, &pipeline, &heap, 1)
            })?;
            assert_eq!(pixels, [GREEN]);
        }

        let (texture, commands) =
            (rig.row(&[CLEAR])?, rig.create_command_buffer(CommandBufferMode::Deferred)?);
        commands.begin()?;
        show(&commands.begin_render_pass(&rig.target(&[&texture], None)?)?, &pipeline, &heap, 1)?;
        commands.end()?;
        rig.write_resource_heap(&heap, 2, &[view(BLUE)])?;
        refused(
            rig.write_resource_heap(&heap, 2, &[view(RED), view(RED)]),
            InvalidArgument,
            "a Sampler",
        );
        refused(rig.write_resource_heap(&heap, 4, &[view(RED)]), OutOfRange, "a heap of 4");
        rig.command_queue().submit(&commands)?;
        assert_eq!(rig.read::<Pixel>(&texture, 0, 0)?, [BLUE]);
        let cube = numbered(rig, TextureCube, [2, 2, 1], 6)?;
        rig.write_resource_heap(&heap, 2, &[ResourceViewDescriptor::new(&cube)])?;
        refused(rig.command_queue().submit(&commands), InvalidArgument, "not a TextureCube");
        Ok(())
    })
}

#[test]
fn every_array_type_is_sampled_by_layer() -> Result<()> {
    run(|rig| {
        let mut descriptor = TextureDescriptor::new(Texture2DMSArray, Format::RGBA8UNorm, [1; 3]);
        (descriptor.array_layers, descriptor.samples) = (2, 4);
        let multisampled = rig.create_texture(&descriptor)?;
        for (layer, pixel) in [(0, RED), (1, BLUE)] {
            let target =
                rig.create_render_target(&with(|target: &mut RenderTargetDescriptor| {
                    target.color_attachments =
                        vec![AttachmentDescriptor::new(&multisampled, 0, layer)];
                }))?;
            rig.submit(MODES[0], |commands| {
                commands.begin_render_pass(&target)?.clear(color(pixel))
            })?;
        }
        let lines = numbered(rig, Texture1DArray, [2, 1, 1], 3)?;
        let cubes = numbered(rig, TextureCubeArray, [2, 2, 1], 12)?;
        for (texture, kind, read, expected) in [
            (&lines, "sampler1DArray", "textureLod(t, vec2(0, 2), 1)", [2, 1, 128, 255]),
            // The second cube's -Y face is layer 9.
            (&cubes, "samplerCubeArray", "textureLod(t, vec4(0, -1, 0, 1), 0)", [9, 0, 128, 255]),
            (&multisampled, "sampler2DMSArray", "texelFetch(t, ivec3(0, 0, 1), 3)", BLUE),
        ] {
            let layout = heap_layout(rig, &sampled("t", 0))?;
            let pipeline = rig
                .cover(&format!("uniform {kind} t; void main() {{ pixel = {read}; }}"), &layout)?;
            let heap = rig.create_resource_heap(
                &layout,
                &set_of(rig, ResourceViewDescriptor::new(texture))?,
            )?;
            assert_eq!(
                rig.render_row(1, |pass| show(pass, &pipeline, &heap, 0))?,
                [expected],
                "{kind}"
            );
        }
        refused(numbered(rig, TextureCubeArray, [2, 2, 1], 7), InvalidArgument, "7 layers");
        Ok(())
    })
}

#[test]
fn textures_and_samplers_are_combined_in_pairs() -> Result<()> {
    run(|rig| {
        let fragment = "uniform sampler2D a, b, c; const vec2 at = vec2(-1.75, 0.5);
            void main() { pixel = gl_FragCoord.x < 1 ? texture(a, at) : gl_FragCoord.x < 2 ? texture(b, at) : texture(c, at); }";
        let mirrored = with(|sampler: &mut SamplerDescriptor| {
            sampler.address_modes = [SamplerAddressMode::MirrorOnce; 3]
        });
        let kinds = [
            ("two", BindingType::Texture),
            ("one", BindingType::Texture),
            ("wrap", BindingType::Sampler),
        ];
        let bindings = kinds.map(|(name, kind)| BindingDescriptor::new(name, kind, 0)).to_vec();
        let pairs = [("a", "one", "wrap", 3), ("b", "one", "mirror", 1), ("c", "two", "wrap", 9)];
        let resources: [Resource; 3] = [
            (&rig.row(&[BLUE, RED])?).into(),
            (&rig.row(&[RED, GREEN])?).into(),
            (&rig.nearest()?).into(),
        ];
        let mut descriptor = with(|layout: &mut PipelineLayoutDescriptor| {
            layout.static_samplers = vec![StaticSamplerDescriptor::new("mirror", 0, mirrored)];
            let pair = |(name, texture, sampler, slot)| {
                CombinedTextureSamplerDescriptor::new(name, texture, sampler, slot)
            };
            layout.combined_texture_samplers = pairs.map(pair).to_vec();
        });
        refused(
            rig.create_pipeline_layout(&descriptor),
            InvalidArgument,
            "a Texture named \"one\"",
        );
        descriptor.heap_bindings = bindings.clone();
        refused(rig.create_pipeline_layout(&descriptor), Unsupported, "is in a heap");
        for (mode, heaped) in MODES.into_iter().flat_map(|mode| [(mode, 0), (mode, 1)]) {
            (descriptor.heap_bindings, descriptor.bindings) =
                (bindings[..heaped].to_vec(), bindings[heaped..].to_vec());
            let layout = rig.create_pipeline_layout(&descriptor)?;
            let pixels = rig.render(mode, [3, 1], |pass| {
                pass.set_pipeline_state(&rig.cover(fragment, &layout)?)?;
                if heaped > 0 {
                    let views = [ResourceViewDescriptor::new(resources[0].clone())];
                    pass.set_resource_heap(&rig.create_resource_heap(&layout, &views)?, 0)?;
                }
                for (index, resource) in (0..).zip(&resources[heaped..]) {
                    pass.set_resource(index, resource.clone())?;
                }
                pass.draw(0..3, 0..1)
            })?;
            assert_eq!(pixels, [RED, GREEN, BLUE]);
        }
        Ok(())
    })
}

#[test]
fn the_other_compressed_formats_are_sampled() -> Result<()> {
    run(|rig| {
        // In each block, every texel takes the first of the two values.
        let half = |value: u8| [value, 0, 0, 0, 0, 0, 0, 0];
        for (format, block, expected) in [
            (Format::BC4UNorm, half(200).to_vec(), [200, 0, 0, 255]),
            (Format::BC4SNorm, half(127).to_vec(), RED),
            (Format::BC5UNorm, [half(10), half(20)].concat(), [10, 20, 0, 255]),
            (Format::BC5SNorm, [half(0), half(127)].concat(), GREEN),
            // 16 of 31 is 132, which in sRGB is 0.231 of white.
            (Format::BC1UNorm_sRGB, half(16).to_vec(), [0, 0, 59, 255]),
            (Format::BC2UNorm_sRGB, [half(15), half(16)].concat(), [0, 0, 59, 255]),
            (Format::BC3UNorm_sRGB, [half(7), half(16)].concat(), [0, 0, 59, 7]),
        ] {
            let (texture, layout) =
                (rig.create_texture(&flat(format, 4, 4))?, heap_layout(rig, &sampled("t", 0))?);
            rig.write_texture(&texture, &texture.descriptor().region(0, 0), &block)?;
            let heap = rig.create_resource_heap(
                &layout,
                &set_of(rig, ResourceViewDescriptor::new(&texture))?,
            )?;
            let pixels =
                rig.render_row(1, |pass| show(pass, &rig.cover(FETCH, &layout)?, &heap, 0))?;
            assert_eq!(pixels, [expected], "{format:?}");
        }
        Ok(())
    })
}
