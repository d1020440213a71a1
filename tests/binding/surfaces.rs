//! Swap chains on real windows.

use crate::rig::*;

const SIZE: Extent2D = Extent2D::new(4, 4);

/// Another program's window, as far as the binding can tell.
struct Window(crate::window::Window);

impl Window {
    fn new() -> Self {
        Self(crate::window::Window::new([4, 4].into()))
    }

    fn surface(&self) -> Result<Surface> {
        Surface::on_window(self.0.id, SIZE, 1)
    }

    /// The first pixel that the screen shows.
    fn shown(&self) -> Pixel {
        bytemuck::cast(self.0.shown(1, 1).unwrap()[0])
    }

    fn destroy(&self) {
        self.0.destroy();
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
