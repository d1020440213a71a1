//! Drop order, which `ci/valgrind` watches, and the names that OpenGL keeps.

use std::any::Any;

use crate::rig::*;

/// One of every object, each in use by another where it can be.
fn everything(rig: Rig) -> Result<Vec<Box<dyn Any>>> {
    let (points, indices) = (rig.points(&[RED])?, rig.indices(&[0])?);
    let (array, sampler) = (rig.create_buffer_array(&[&points])?, rig.nearest()?);
    let (source, canvas) = (rig.row(&[GREEN])?, rig.row(&[CLEAR; 4])?);
    let layout = crate::resources::heap_layout(&rig, &sampled("t", 0))?;
    let views = [ResourceViewDescriptor::new(&source), ResourceViewDescriptor::new(&sampler)];
    let heap = rig.create_resource_heap(&layout, &views)?;
    let fragment = "uniform sampler2D t; void main() { pixel = texture(t, vec2(0)); }";
    let state = with(|s: &mut GraphicsState| s.primitive_topology = PrimitiveTopology::PointList);
    let pipeline = rig.pipeline([POINTS, fragment], Some(&layout), state)?;
    let (target, query) =
        (rig.target(&[&canvas], None)?, rig.create_query_heap(QueryType::SamplesPassed, 1)?);
    let commands = rig.create_command_buffer(CommandBufferMode::Immediate)?;
    commands.begin()?;
    let pass = commands.begin_render_pass(&target)?;
    pass.set_pipeline_state(&pipeline)?;
    pass.set_resource_heap(&heap, 0)?;
    pass.set_vertex_buffer_array(&array)?;
    pass.set_index_buffer(&indices)?;
    pass.begin_query(&query, 0)?;
    pass.draw_indexed(0..1, 0, 0..1)?;
    assert_eq!(rig.read::<Pixel>(&canvas, 0, 0)?, [GREEN, CLEAR, CLEAR, CLEAR]);

    let (fence, queue) = (rig.create_fence()?, rig.command_queue());
    let Rig { system, swap_chain } = rig;
    macro_rules! boxed {
        ($($object:ident),+) => { vec![$(Box::new($object) as Box<dyn Any>),+] };
    }
    let mut objects = boxed![system, swap_chain, queue, fence, points, indices, array, sampler];
    objects.extend(boxed![source, canvas, layout, heap, pipeline, target, query, commands, pass]);
    Ok(objects)
}

#[test]
fn any_drop_order_unloads_the_system_with_the_last_object() -> Result<()> {
    let _turn = turn();
    let mut random = fastrand::Rng::with_seed(5);
    for round in 0..12 {
        let descriptor = with(|system: &mut RenderSystemDescriptor| system.debug = round % 2 == 1);
        let mut objects = everything(Rig::new(&descriptor, 1)?)?;
        random.shuffle(&mut objects);
        while let Some(_next) = objects.pop() {
            refused(RenderSystem::load(&descriptor), InvalidOperation, "one graphics device");
        }
    }
    assert!(take_log().iter().all(|(level, _)| *level != log::Level::Error));
    RenderSystem::load(&RenderSystemDescriptor::default()).map(drop)
}

#[test]
fn a_deleted_index_buffer_is_not_taken_for_a_new_one_of_its_name() -> Result<()> {
    // Older Mesa reuses OpenGL names only when told to.
    if passed_in_child(&[("force_gl_names_reuse", "true")]) {
        return Ok(());
    }
    run(|rig| {
        for mode in MODES {
            let (plot, points) = (rig.plot()?, rig.points(&[RED, GREEN])?);
            rig.submit(mode, |commands| commands.set_index_buffer(&rig.indices(&[0])?))?;
            let pixels = rig.render_row(4, |pass| {
                pass.set_pipeline_state(&plot)?;
                let same_name = rig.buffer(BufferUsage::Constant, &[0u32])?;
                pass.set_vertex_buffer(&points)?;
                drop(same_name);
                pass.set_index_buffer(&rig.indices(&[1])?)?;
                pass.draw_indexed(0..1, 0, 0..1)
            })?;
            assert_eq!(pixels, [CLEAR, GREEN, CLEAR, CLEAR]);
        }
        Ok(())
    })
}

#[test]
fn opengl_keeps_no_name_of_what_has_been_dropped() -> Result<()> {
    // With names reused, a stale one in LLGL's caches would show too.
    if passed_in_child(&[("force_gl_names_reuse", "true")]) {
        return Ok(());
    }
    run(|rig| {
        let round = || {
            let sibling = Rig { system: rig.system.clone(), swap_chain: rig.swap_chain.clone() };
            drop(everything(sibling)?);
            for mode in MODES {
                let (plot, points, indices) =
                    (rig.plot()?, rig.points(&[RED])?, rig.indices(&[0])?);
                let pixels = rig.render(mode, [4, 1], |pass| {
                    pass.set_pipeline_state(&plot)?;
                    pass.set_vertex_buffer(&points)?;
                    pass.set_index_buffer(&indices)?;
                    pass.draw_indexed(0..1, 0, 0..1)
                })?;
                assert_eq!(pixels, [RED, CLEAR, CLEAR, CLEAR]);
            }
            Ok(crate::names::census())
        };
        // The binding's dummy vertex array is made when it is first needed.
        drop(rig.indices(&[0])?);
        let before = crate::names::census();
        assert_eq!([round()?, round()?], [before; 2], "see src/llgl/dummy.rs and program.rs");
        Ok(())
    })
}
