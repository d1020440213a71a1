//! Displays that fail, and what repeated loading leaves in the process and in the X server.

use std::fs;

use x11rb::protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt};
use x11rb::protocol::xproto::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;

use crate::rig::*;

const SIZE: Extent2D = Extent2D::new(4, 4);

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
            // LLGL creates a colormap with each swap chain, and never frees it.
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

/// LLGL opens `$DISPLAY` whatever the surface. The test changes it in a process of its own.
#[test]
fn an_unusable_default_display_is_an_error() -> Result<()> {
    if passed_in_child(&[]) {
        return Ok(());
    }
    let surface = Surface::hidden(SIZE, 1)?;
    // SAFETY: this process runs no other test, and has made no context whose threads could read
    // the environment.
    unsafe { std::env::remove_var("DISPLAY") };
    let system = RenderSystem::load(&RenderSystemDescriptor::default())?;
    refused(system.create_swap_chain(&surface), ErrorKind::Surface, "DISPLAY is not set");
    Ok(())
}

#[test]
fn a_display_that_refuses_a_context_is_an_error() -> Result<()> {
    // Xvfb, like a desktop's server, gives no indirect contexts.
    if passed_in_child(&[("LIBGL_ALWAYS_INDIRECT", "1"), ("__GL_FORCE_INDIRECT", "1")]) {
        return Ok(());
    }
    let system = RenderSystem::load(&RenderSystemDescriptor::default())?;
    for _ in 0..2 {
        let outcome = Surface::hidden(SIZE, 1).and_then(|s| system.create_swap_chain(&s));
        refused(outcome, ErrorKind::Surface, "X display");
    }
    Ok(())
}
