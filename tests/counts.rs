//! Counts what the benchmarks' frames cost: allocations, draws and memory. Nothing is timed.

#![cfg(feature = "font")]

mod common;
#[path = "../benches/frames/effects.rs"]
mod effects;
#[path = "common/heap.rs"]
mod heap;
#[path = "../benches/frames/levels.rs"]
mod levels;
#[path = "../benches/frames/lit.rs"]
mod lit;
#[path = "../benches/frames/scene.rs"]
mod scene;
#[path = "../benches/frames/shapes.rs"]
mod shapes;
#[path = "../benches/frames/workloads.rs"]
mod workloads;

use cna_llgl::glam::Vec2;
use cna_llgl::*;
use common::*;
use heap::HEAP;

/// Returns the statistics of a steady-state frame, and asserts that it does not allocate.
fn steady(
    device: &mut GraphicsDevice,
    mut draw: impl FnMut(&mut GraphicsDevice) -> Result<()>,
) -> FrameStatistics {
    let mut allocations = || {
        let before = HEAP.get().0;
        device
            .clear(Color::BLACK)
            .and_then(|()| draw(device))
            .and_then(|()| device.present())
            .unwrap();
        HEAP.get().0 - before
    };
    let _warm_up = [(); 3].map(|()| allocations());
    assert_eq!([allocations(), allocations()], [0, 0]);
    device.statistics()
}

#[test]
fn no_workload_allocates_and_each_has_the_fewest_draws_and_uploads() {
    let mut device = device(scene::WIDTH, scene::HEIGHT);
    for name in workloads::NAMES {
        let workload = workloads::load(&mut device, name, 1).unwrap();
        let FrameStatistics { draws, requested_draws, uploads, .. } = steady(&mut device, workload);
        // Sprites are uploaded 8,192 at a time. The first three cubes are drawn singly, and so is
        // the first refill, whose buffer is written before it and after the last.
        let expected = match name {
            "empty" => (0, 0, 0),
            "sprites" | "sorted" => (3, 1, 3),
            "switch" => (1, 1, 1),
            "cubes" => (2000, 4, 1),
            "text" | "new-text" => (2, 1, 2),
            "skinned" => (200, 200, 0),
            "batches" => (5000, 5000, 3),
            "slices" => (10_000, 1, 1),
            "refill" => (2000, 2, 3),
            "textures" => (6250, 6250, 13),
            "circles" | "polygons" | "chart" | "triangles" => {
                assert_eq!(draws, 1, "{name}");
                continue;
            }
            _ => panic!("{name} has no counts"),
        };
        assert_eq!((requested_draws, draws, uploads), expected, "{name}");
    }
}

#[test]
fn a_level_takes_one_draw_for_each_material_and_shadow_map() {
    let mut device = extended_device(32, 18);
    // The level has 192 different textures and a floor.
    for (name, first_draws, steady_draws) in [
        ("level", 193, 193),
        ("level-sun", 193 + 4, 193),
        ("level-point-lights", 193 + 4 + 16 * 6, 193),
    ] {
        let mut workload = workloads::load(&mut device, name, 1).unwrap();
        workload(&mut device).and_then(|()| device.present()).unwrap();
        let first = device.statistics().draws;
        assert_eq!(steady(&mut device, workload).draws, steady_draws, "{name}");
        // The very first frame also prepares the environment.
        assert!(name == "level" || first <= first_draws, "{name}: {first}");
    }
}

#[test]
fn billboards_decals_and_values_of_each_copy_take_few_draws() {
    let mut device = extended_device(32, 18);
    for (name, draws) in
        [("billboards", 1), ("copies", 1), ("fading", 1), ("decals", 1), ("lod", 1)]
    {
        let workload = workloads::load(&mut device, name, 1).unwrap();
        assert_eq!(steady(&mut device, workload).draws, draws, "{name}");
    }
}

/// Sprites take a special path on llvmpipe. Overriding the renderer's name selects the GPU path.
#[test]
fn so_it_is_for_graphics_cards() -> Result<()> {
    if child::passed_in_child(&[("force_gl_renderer", "a graphics card")]) {
        return Ok(());
    }
    assert!(!device(1, 1).adapter_name().contains("llvmpipe"));
    no_workload_allocates_and_each_has_the_fewest_draws_and_uploads();
    only_what_changes_is_sent()
}

#[test]
fn a_hundred_thousand_cubes_take_as_few_draws() {
    let mut device = device_with(DeviceOptions::new(1, 1));
    let cubes = workloads::load(&mut device, "cubes", 50).unwrap();
    let FrameStatistics { draws, requested_draws, .. } = steady(&mut device, cubes);
    assert_eq!((requested_draws, draws), (100_000, 4));
}

#[test]
fn only_what_changes_is_sent() -> Result<()> {
    let mut device = device(scene::WIDTH, scene::HEIGHT);
    let cubes = workloads::load(&mut device, "cubes", 1).unwrap();
    let FrameStatistics { bytes_uploaded, state_changes, .. } = steady(&mut device, cubes);
    // A matrix for a single cube, a matrix and a colour for an instance, and the switch between
    // the two each way; the pipeline and the viewport once.
    assert_eq!((bytes_uploaded, state_changes), (3 * 64 + 1997 * 80 + 2 * 4, 2));

    let sprites = workloads::load(&mut device, "sprites", 1).unwrap();
    let FrameStatistics { bytes_uploaded, batches, sprites, .. } = steady(&mut device, sprites);
    assert_eq!((bytes_uploaded, batches, sprites), (20_000 * 48, 1, 20_000));

    let textures = [Color::RED, Color::BLUE].map(|color| solid(&mut device, color));
    let effect = ShaderEffect::fragment(&mut device, "out vec4 c; void main() { c = vec4(1); }")?;
    let sharp = SpriteOptions::new().with_sampler(SamplerState::POINT_WRAP);
    for options in [sharp, SpriteOptions::new().with_effect(&effect)] {
        let statistics = steady(&mut device, |device| {
            let mut batch = SpriteBatch::begin(device, options.clone())?;
            let sprite =
                Sprite::at(Vec2::ONE).with_source(Rectangle::new(0, 0, 3, 3)).with_rotation(1.0);
            textures
                .iter()
                .cycle()
                .take(100)
                .try_for_each(|texture| batch.draw(texture, sprite))?;
            batch.end()
        });
        assert_eq!(statistics.bytes_uploaded, 100 * 48);
    }
    Ok(())
}

#[test]
fn small_indexed_draws_and_equal_batches_merge_too() -> Result<()> {
    let mut device = device(8, 8);
    let (effect, quad, list) =
        (vertex_colors(), full_quad(0.0, Color::RED), PrimitiveType::TriangleList);
    let (white, indices) = (solid(&mut device, Color::WHITE), [0u16, 1, 2, 3, 2, 1]);
    let FrameStatistics { draws, uploads, .. } = steady(&mut device, |device| {
        let primitives = Primitives::new(list, &quad).with_indices(&indices);
        (0..500).try_for_each(|_| device.draw_primitives(&effect, primitives.clone()))?;
        let immediate = SpriteOptions::new().with_sort_mode(SpriteSortMode::Immediate);
        (0..500).try_for_each(|_| draw_sprite(device, immediate.clone(), &white, Vec2::ZERO))
    });
    // Vertices, indices and sprites.
    assert_eq!((draws, uploads), (2, 3));

    let buffers =
        (VertexBuffer::new(&mut device, &quad)?, IndexBuffer::new(&mut device, &indices)?);
    let FrameStatistics { uploads, .. } = steady(&mut device, |device| {
        (0..500).try_for_each(|_| {
            buffers.0.set_data(device, 0, &quad)?;
            buffers.1.set_data(device, 0, &indices)?;
            device.draw_primitives(
                &effect,
                Primitives::new(list, &buffers.0).with_indices(&buffers.1),
            )
        })
    });
    assert_eq!(uploads, 2 * 3);
    Ok(())
}

#[test]
fn targets_effects_bars_and_timing_allocate_nothing() -> Result<()> {
    let options = DeviceOptions::new(64, 16).with_virtual_size(16, 16);
    let mut device = device_with(options.with_presentation_mode(PresentationMode::Letterbox));
    let target = RenderTarget2D::new(
        &mut device,
        16,
        16,
        RenderTargetOptions::new().with_samples(4).with_mipmaps(true),
    )?;
    let source = "uniform B { float time; }; uniform sampler2D extra; out vec4 c; void main() { c = texture(extra, vec2(time)); }";
    let effect = ShaderEffect::fragment(&mut device, source)?;
    assert_eq!(device.statistics().gpu_time, None);
    device.set_gpu_timing(true)?;
    let mut time = 0.0;
    let mut draw = |device: &mut GraphicsDevice| {
        time += 0.1;
        device.set_render_target(&target)?;
        fill(device, 0.0, Color::RED)?;
        device.set_back_buffer()?;
        effect.set("time", time)?;
        effect.set_texture("extra", &target, SamplerState::POINT_WRAP)?;
        draw_sprite(device, SpriteOptions::new().with_effect(&effect), &target, Vec2::ZERO)
    };
    steady(&mut device, &mut draw);
    // A readback waits for the GPU, so an earlier frame's timer query has finished by then.
    device.back_buffer_data()?;
    device.present()?;
    assert!(device.statistics().gpu_time.is_some());
    device.set_gpu_timing(false)?;
    assert_eq!(steady(&mut device, &mut draw).gpu_time, None);
    Ok(())
}

#[test]
fn memory_is_flat_with_ever_new_states_and_resources_and_no_present() -> Result<()> {
    let mut device = extended_device(8, 8);
    fill(&mut device, 0.5, Color::BLUE)?;
    let mut peak = |steps: std::ops::Range<u32>| {
        let mut peak = 0;
        for step in steps {
            let texture = solid(&mut device, Color::RED);
            let sampler =
                SamplerState::POINT_WRAP.with_mip_map_level_of_detail_bias(step as f32 * 1e-4);
            let blend = BlendState::OPAQUE.with_multi_sample_mask(step);
            let options = SpriteOptions::new().with_sampler(sampler).with_blend(blend);
            draw_sprite(&mut device, options, &texture, Vec2::ZERO).unwrap();
            peak = peak.max(HEAP.get().1);
        }
        peak
    };
    let (early, late) = (peak(0..2500), peak(2500..5000));
    assert!(late <= early + 4096, "the heap grew from {early} to {late} bytes");
    device.present()?;
    // Two caches of at most 1,024 each.
    assert!(device.statistics().live_resources < 2100);

    // The first program has lost all its pipelines, and must still hold its uniforms.
    device.clear(Color::BLACK)?;
    device.set_blend_state(BlendState::OPAQUE)?;
    fill(&mut device, 0.5, Color::BLUE)?;
    assert_eq!(pixel(&mut device, 4, 4), Color::BLUE);
    Ok(())
}

#[test]
fn the_memory_of_one_large_frame_comes_back() -> Result<()> {
    let mut device = device(8, 8);
    let (white, effect) = (solid(&mut device, Color::WHITE), vertex_colors());
    let mut held_after = |count: usize, frames: u32| -> Result<isize> {
        for _ in 0..frames {
            let sorted = SpriteOptions::new().with_sort_mode(SpriteSortMode::BackToFront);
            let mut batch = SpriteBatch::begin(&mut device, sorted)?;
            (0..count).try_for_each(|index| {
                batch.draw(&white, Sprite::at(Vec2::splat(-9.0)).with_depth((index % 2) as f32))
            })?;
            batch.end()?;
            let vertices = vec![VertexPositionColor::new(glam::Vec3::ZERO, Color::RED); 3 * count];
            device.draw_primitives(
                &effect,
                Primitives::new(PrimitiveType::TriangleList, &vertices),
            )?;
            device.present()?;
        }
        Ok(HEAP.get().1)
    };
    let before = held_after(10, 3)?;
    assert!(held_after(200_000, 1)? > before + (10 << 20));
    let after = held_after(10, 256)?;
    assert!(after < before + (1 << 20), "the heap went from {before} to {after} bytes");
    Ok(())
}
