//! Swap chains on real windows.

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConfigureWindowAux, ConnectionExt, CreateWindowAux, ImageFormat};
use x11rb::rust_connection::RustConnection;

use crate::rig::*;

const SIZE: Extent2D = Extent2D::new(4, 4);

/// Another client's window, in the corner of the screen.
struct Window {
    x: RustConnection,
    id: u32,
}

impl Window {
    fn new() -> Self {
        let (x, screen) = x11rb::connect(None).unwrap();
        let (id, screen) = (x.generate_id().unwrap(), &x.setup().roots[screen]);
        let [left, top] = [screen.width_in_pixels, screen.height_in_pixels].map(|n| n as i16 - 4);
        let unmanaged = CreateWindowAux::new().override_redirect(1);
        x.create_window(0, id, screen.root, left, top, 4, 4, 0, Default::default(), 0, &unmanaged)
            .unwrap();
        x.map_window(id).unwrap().check().unwrap();
        Self { x, id }
    }

    fn surface(&self) -> Result<Surface> {
        Surface::on_window(self.id, SIZE, 1)
    }

    /// The first pixel that the server shows.
    fn shown(&self) -> Pixel {
        let on_top =
            ConfigureWindowAux::new().stack_mode(x11rb::protocol::xproto::StackMode::ABOVE);
        self.x.configure_window(self.id, &on_top).unwrap();
        let image = self.x.get_image(ImageFormat::Z_PIXMAP, self.id, 0, 0, 1, 1, !0).unwrap();
        let data = image.reply().unwrap().data;
        [data[2], data[1], data[0], 255]
    }

    fn destroy(&self) {
        self.x.destroy_window(self.id).unwrap().check().unwrap();
    }
}

/// Waits until the server has seen all that the surfaces' connection has sent, and the reverse.
fn synchronize() -> Result<()> {
    Surface::hidden(SIZE, 1).map(drop)
}

fn show(rig: &Rig, mode: CommandBufferMode, swap_chain: &SwapChain, tint: Pixel) -> Result<()> {
    rig.submit(mode, |commands| commands.begin_render_pass(swap_chain)?.clear(color(tint)))?;
    swap_chain.present()?;
    rig.command_queue().wait_idle()?;
    synchronize()
}

#[test]
fn present_shows_the_back_buffer_in_another_clients_window() -> Result<()> {
    run(|rig| {
        let window = Window::new();
        let swap_chain = rig.create_swap_chain(&window.surface()?)?;
        for (mode, tint) in MODES.into_iter().zip([RED, BLUE]) {
            show(rig, mode, &swap_chain, tint)?;
            assert_eq!(window.shown(), tint);
        }
        Ok(())
    })
}

#[test]
fn two_swap_chains_take_turns() -> Result<()> {
    run(|rig| {
        let (window, hidden) = (Window::new(), &rig.swap_chain);
        let shown = rig.create_swap_chain(&window.surface()?)?;
        for (mode, (tint, side)) in MODES.into_iter().zip([(GREEN, 9), (BLUE, 17)]) {
            show(rig, mode, &shown, tint)?;
            hidden.resize_buffers(Extent2D::new(side, 1))?;
            let pixels = rig.render_window(mode, hidden, |pass| pass.clear(color(RED)))?;
            assert_eq!(pixels, vec![RED; side as usize]);
            refused(shown.present(), InvalidOperation, "present each before using the next");
            hidden.present()?;
            assert_eq!(window.shown(), tint);
        }
        Ok(())
    })
}

#[test]
fn a_swap_chain_that_replaces_a_dropped_one_gets_the_drawing() -> Result<()> {
    run(|rig| {
        let texture = rig.row(&[GREEN])?;
        for tint in [RED, GREEN, BLUE, RED] {
            let window = Window::new();
            show(rig, MODES[0], &rig.create_swap_chain(&window.surface()?)?, tint)?;
            // The swap chain is gone by now, but not the window that the context is on.
            assert_eq!(window.shown(), tint);
        }
        show(rig, MODES[0], &rig.swap_chain, RED)?;
        assert_eq!(rig.read::<Pixel>(&texture, 0, 0)?, [GREEN]);
        Ok(())
    })
}

#[test]
fn the_back_buffer_follows_a_resize_at_once() -> Result<()> {
    run(|rig| {
        for (width, height) in [(300, 2), (3, 200), (1, 1)] {
            rig.swap_chain.resize_buffers(Extent2D::new(width, height))?;
            let solid = rig.solid(|_| {})?;
            let pixels =
                rig.render_window(MODES[0], &rig.swap_chain, |p| fill(p, &solid, RED, 0.0))?;
            assert_eq!(pixels, vec![RED; (width * height) as usize]);
        }
        refused(rig.swap_chain.resize_buffers(Extent2D::new(0, 4)), OutOfRange, "0x4");
        assert_eq!(rig.swap_chain.resolution(), Extent2D::new(1, 1));
        refused(rig.swap_chain.set_vsync_interval(5), OutOfRange, "limit of 4");
        rig.swap_chain.set_vsync_interval(0).map(drop)
    })
}

#[test]
fn a_multisampled_back_buffer_has_the_samples_that_it_reports() -> Result<()> {
    run_with(RenderSystemDescriptor::default(), 4, |rig| {
        assert_eq!(rig.swap_chain.samples(), 4);
        let one_sample = rig.solid(|state| {
            (state.rasterizer.multi_sample_enabled, state.blend.sample_mask) = (true, 0b0001);
        })?;
        let draw = |pass: &RenderPassEncoder| fill(pass, &one_sample, [200, 100, 40, 0], 0.0);
        assert_eq!(rig.render_window(MODES[0], &rig.swap_chain, draw)?, [[50, 25, 10, 0]; 16]);
        refused(rig.create_swap_chain(&Surface::hidden(SIZE, 1)?), InvalidArgument, "one of 4");
        Ok(())
    })
}

#[test]
fn a_window_that_does_not_exist_is_an_error() -> Result<()> {
    run(|rig| {
        refused(Surface::on_window(0, SIZE, 1), ErrorKind::Surface, "window 0x0");
        let window = Window::new();
        let surface = window.surface()?;
        window.destroy();
        refused(window.surface(), ErrorKind::Surface, "cannot draw into window");
        refused(rig.create_swap_chain(&surface), ErrorKind::Surface, "has been destroyed");
        Ok(())
    })
}

#[test]
fn a_window_that_is_destroyed_between_frames_is_an_error() -> Result<()> {
    run(|rig| {
        let window = Window::new();
        let swap_chain = rig.create_swap_chain(&window.surface()?)?;
        let deferred = rig.create_command_buffer(MODES[1])?;
        deferred.begin()?;
        deferred.begin_render_pass(&swap_chain)?.clear(color(RED))?;
        deferred.end()?;
        show(rig, MODES[0], &swap_chain, RED)?;
        window.destroy();
        synchronize()?;

        let (kind, words) = (ErrorKind::Surface, "has been destroyed");
        refused(show(rig, MODES[0], &swap_chain, RED), kind, words);
        refused(rig.command_queue().submit(&deferred), kind, words);
        refused(swap_chain.present(), kind, words);
        refused(swap_chain.resize_buffers(SIZE), kind, words);
        refused(swap_chain.set_vsync_interval(1), kind, words);
        for mode in MODES {
            refused(rig.render(mode, [1, 1], |pass| pass.clear(color(RED))), kind, words);
        }
        let other = rig.render_window(MODES[0], &rig.swap_chain, |pass| pass.clear(color(BLUE)))?;
        assert_eq!(other, [BLUE; 16]);
        Ok(())
    })
}

#[test]
fn a_window_that_is_destroyed_inside_a_pass_is_an_error_at_present() -> Result<()> {
    run(|rig| {
        let (window, solid) = (Window::new(), rig.solid(|_| {})?);
        let swap_chain = rig.create_swap_chain(&window.surface()?)?;
        show(rig, MODES[0], &swap_chain, RED)?;
        rig.submit(MODES[0], |commands| {
            let pass = commands.begin_render_pass(&swap_chain)?;
            window.destroy();
            synchronize()?;
            pass.clear(color(BLUE))?;
            fill(&pass, &solid, GREEN, 0.0)
        })?;
        refused(swap_chain.present(), ErrorKind::Surface, "has been destroyed");
        Ok(())
    })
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
