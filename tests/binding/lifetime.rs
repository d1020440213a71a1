//! Drop order, and what repeated loading leaves behind. `ci/valgrind` watches the former.

use std::any::Any;
use std::fs;

use x11rb::protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt};
use x11rb::protocol::xproto::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;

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
    // Older Mesa gives a name out again only when told to.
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

#[derive(Debug)]
struct Usage {
    heap_bytes: usize,
    descriptors: usize,
    x_resources: u32,
}

/// The bytes that glibc's allocator has handed out, to Rust, LLGL and Mesa alike.
fn heap_bytes() -> usize {
    #[repr(C)]
    struct Mallinfo2([usize; 10]);
    unsafe extern "C" {
        safe fn mallinfo2() -> Mallinfo2;
    }
    let Mallinfo2([_, _, _, _, mapped, _, _, in_use, _, _]) = mallinfo2();
    mapped + in_use
}

fn usage(x: &RustConnection) -> Usage {
    let all = [ClientIdSpec { client: 0, mask: ClientIdMask::LOCAL_CLIENT_PID }];
    let clients = x.res_query_client_ids(&all).unwrap().reply().unwrap().ids;
    let ours = clients.iter().filter(|client| client.value == [std::process::id()]);
    let resources = |client| x.res_query_client_resources(client).unwrap().reply().unwrap().types;
    Usage {
        x_resources: ours
            .flat_map(|client| resources(client.spec.client))
            // LLGL makes a colormap with each swap chain, and keeps no note of it.
            .filter(|kind| {
                x.get_atom_name(kind.resource_type).unwrap().reply().unwrap().name != b"COLORMAP"
            })
            .map(|kind| kind.count)
            .sum(),
        descriptors: fs::read_dir("/proc/self/fd").unwrap().count(),
        heap_bytes: heap_bytes(),
    }
}

/// What a context costs with no LLGL, and the list of visuals that LLGL loses with each swap chain.
/// Both are up to the OpenGL driver: 640 bytes on Mesa, and several thousand on NVIDIA's.
fn bare_cycle(display: *mut x11_dl::xlib::Display, glx: &x11_dl::glx::Glx) -> Result<()> {
    use x11_dl::glx::*;
    let options = cna_llgl::DeviceOptions::new(4, 4).with_driver(cna_llgl::DriverKind::BuiltIn);
    cna_llgl::GraphicsDevice::hidden(options)?.present()?;
    let mut wanted = [GLX_RGBA, GLX_DOUBLEBUFFER, GLX_DEPTH_SIZE, 24, GLX_STENCIL_SIZE, 8, 0];
    // SAFETY: the display is open, and the list ends in 0.
    unsafe { (glx.glXChooseVisual)(display, 0, wanted.as_mut_ptr()) };
    Ok(())
}

#[test]
fn five_hundred_cycles_hold_steady() -> Result<()> {
    let _turn = turn();
    let (x, _) = x11rb::connect(None).unwrap();
    let (xlib, glx) = (x11_dl::xlib::Xlib::open().unwrap(), x11_dl::glx::Glx::open().unwrap());
    // SAFETY: null is the default display. It stays open, as closing it under Mesa crashes.
    let display = unsafe { (xlib.XOpenDisplay)(std::ptr::null()) };
    assert!(!display.is_null());
    let cycle = || -> Result<()> {
        let rig = Rig::new(&RenderSystemDescriptor::default(), 1)?;
        let solid = rig.solid(|_| {})?;
        assert_eq!(rig.render_row(1, |pass| fill(pass, &solid, RED, 0.0))?, [RED]);
        rig.swap_chain.present()
    };
    let after = |count: u32, cycle: &dyn Fn() -> Result<()>| -> Result<Usage> {
        (0..count).try_for_each(|_| cycle().inspect(|()| drop(take_log())))?;
        Ok(usage(&x))
    };
    let bare = || bare_cycle(display, &glx);
    let (bare_before, bare_after) = (after(20, &bare)?, after(100, &bare)?);
    let bare_bytes = bare_after.heap_bytes.saturating_sub(bare_before.heap_bytes) / 100;
    let (before, after) = (after(20, &cycle)?, after(500, &cycle)?);
    println!("before: {before:?}\nafter: {after:?}\na bare cycle: {bare_bytes} bytes");
    assert!(before.x_resources > 0, "the server does not tell which clients are ours");
    assert_eq!((after.descriptors, after.x_resources), (before.descriptors, before.x_resources));
    let allowed = before.heap_bytes + 500 * (bare_bytes + 1024);
    assert!(after.heap_bytes < allowed, "{before:?} grew to {after:?}");
    Ok(())
}

#[test]
fn opengl_keeps_no_name_of_what_has_been_dropped() -> Result<()> {
    // With names that are given out again, a stale one in LLGL's caches would show too.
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
        // The binding's spare vertex array is made when it is first needed.
        drop(rig.indices(&[0])?);
        let before = crate::names::census();
        assert_eq!([round()?, round()?], [before; 2], "see src/llgl/spare.rs and program.rs");
        Ok(())
    })
}
