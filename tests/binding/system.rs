//! Loading, and what a system says of itself.

use crate::rig::*;

#[test]
fn the_system_names_its_version_modules_and_device() -> Result<()> {
    run(|rig| {
        assert!(version().starts_with("0.04"), "{}", version());
        assert!(RenderSystem::find_modules()?.iter().any(|name| name == "OpenGL"));
        let info = rig.renderer_info()?;
        assert!(info.renderer_name.starts_with("OpenGL 4."), "{info:?}");
        assert!(info.extension_names.iter().any(|name| name == "GL_ARB_clip_control"));

        // These are the least that OpenGL 4.5 allows.
        let limits = &rig.rendering_caps()?.limits;
        assert!(limits.max_2d_texture_size >= 16384 && limits.max_3d_texture_size >= 2048);
        assert_eq!(limits.max_color_attachments, 8);
        assert!(rig.sample_counts(Format::RGBA8UNorm)?.contains(&4));
        assert!(rig.sample_counts(Format::BC1UNorm)?.is_empty());
        Ok(())
    })
}

#[test]
fn nothing_can_be_made_before_the_swap_chain() -> Result<()> {
    let _turn = turn();
    let system = RenderSystem::load(&RenderSystemDescriptor::default())?;
    let words = "create a swap chain first";
    refused(system.rendering_caps(), InvalidOperation, words);
    refused(system.create_query_heap(QueryType::SamplesPassed, 1), InvalidOperation, words);
    refused(system.create_texture(&flat(Format::R8UNorm, 1, 1)), InvalidOperation, words);
    refused(system.create_command_buffer(MODES[0]), InvalidOperation, words);
    refused(system.create_fence(), InvalidOperation, words);
    refused(system.command_queue().wait_idle(), InvalidOperation, words);
    Ok(())
}

#[test]
fn a_second_system_is_refused_until_all_of_the_first_is_gone() -> Result<()> {
    let _turn = turn();
    let descriptor = RenderSystemDescriptor::default();
    let texture = Rig::new(&descriptor, 1)?.row(&[RED])?;
    refused(RenderSystem::load(&descriptor), InvalidOperation, "one graphics device");
    let elsewhere = std::thread::spawn(move || RenderSystem::load(&descriptor).map(drop));
    refused(elsewhere.join().unwrap(), InvalidOperation, "one graphics device");
    drop(texture);
    Rig::new(&descriptor, 1).map(drop)
}

#[test]
fn successive_threads_can_each_load_and_draw() -> Result<()> {
    let _turn = turn();
    for tint in [RED, GREEN] {
        let draw = move || {
            let rig = Rig::new(&RenderSystemDescriptor::default(), 1)?;
            rig.render_row(1, |pass| fill(pass, &rig.solid(|_| {})?, tint, 0.0))
        };
        assert_eq!(std::thread::spawn(draw).join().unwrap()?, [tint]);
    }
    Ok(())
}

#[test]
fn the_debug_layer_reports_to_the_log_only_when_asked() -> Result<()> {
    run(|rig| {
        rig.render_row(1, |pass| pass.set_viewport(Viewport::new(0.0, 0.0, 0.0, 0.0)))?;
        let warned = take_log().iter().any(|(level, text)| {
            *level == log::Level::Warn && text.contains("viewport of empty size")
        });
        assert_eq!(warned, rig.descriptor().debug);
        Ok(())
    })
}

#[test]
fn the_clipping_range_holds_for_targets_and_the_back_buffer() -> Result<()> {
    for (range, at_minus_half, depth_of_half) in
        [(ClippingRange::MinusOneToOne, RED, 0.75), (ClippingRange::ZeroToOne, CLEAR, 0.5)]
    {
        run_with(
            with(|system: &mut RenderSystemDescriptor| system.clipping_range = range),
            1,
            |rig| {
                let solid = rig.solid(|state| {
                    (state.depth.test_enabled, state.depth.write_enabled) = (true, true);
                })?;
                let near = |pass: &RenderPassEncoder| fill(pass, &solid, RED, -0.5);
                assert_eq!(rig.render_row(1, near)?, [at_minus_half]);
                assert_eq!(
                    rig.render_window(MODES[0], &rig.swap_chain, near)?,
                    [at_minus_half; 16]
                );

                let depth = rig.create_texture(&flat(Format::D32Float, 1, 1))?;
                let target = rig.target(&[], Some(&depth))?;
                rig.submit(MODES[0], |c| fill(&c.begin_render_pass(&target)?, &solid, RED, 0.5))?;
                // OpenGL promises its arithmetic to one part in 100,000, and no more.
                let stored = rig.read::<f32>(&depth, 0, 0)?[0];
                assert!((stored / depth_of_half - 1.0).abs() <= 1e-5, "{stored}");
                Ok(())
            },
        )?;
    }
    Ok(())
}
