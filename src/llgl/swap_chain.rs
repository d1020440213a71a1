//! Swap chains, and the OpenGL context that the first one creates.

use std::cell::Cell;
use std::rc::Rc;

use super::capabilities::{RendererInfo, RenderingCapabilities};
use super::context::{Current, Device};
use super::dummy::Dummies;
use super::object::{Object, caught};
use super::{ClippingRange, RenderSystem, ffi};
use crate::descriptor::{Extent2D, Format};
use crate::error::{Result, ensure};
use crate::platform::Surface;

handle! {
    /// The back buffer of a [`Surface`]: RGBA8, with 24 bits of depth and 8 of stencil.
    ///
    /// Only one swap chain is current at a time. Creating one, drawing into it or setting its vsync interval makes
    /// it current, and Mesa may then discard the previous one's back buffer.
    SwapChain(SwapChainData)
}

pub(super) struct SwapChainData {
    pub object: Object<ffi::SwapChain>,
    surface: Surface,
    resolution: Cell<Extent2D>,
}

impl RenderSystem {
    /// Creates a swap chain with the surface's size and sample count. The first one creates the OpenGL context.
    ///
    /// # Errors
    ///
    /// - [`Surface`](crate::ErrorKind::Surface) if the window has been destroyed, or its display cannot create a
    ///   context. On Linux, also if `$DISPLAY` is unusable, since LLGL always opens it.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the surface's display or sample count differs
    ///   from the first surface's. LLGL would create an unshared context for it.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) without OpenGL 4.5.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) inside a render pass.
    pub fn create_swap_chain(&self, surface: &Surface) -> Result<SwapChain> {
        let context = &self.0;
        context.check_outside_pass("creating a swap chain")?;
        if let Some(Current { surface: first, .. }) = &*context.current.borrow() {
            ensure!(
                surface.can_share_context_with(first),
                InvalidArgument,
                "a surface of {} samples cannot share a context with one of {}, or with one on \
                 another display",
                surface.samples(),
                first.samples()
            );
        }
        surface.resize(surface.size())?;
        if !context.is_null() {
            surface.check_for_llgl(context.current.borrow().is_none())?;
        }

        let (Extent2D { width, height }, (display, window, visual)) =
            (surface.size(), surface.native_handle());
        let window = ffi::NativeWindow { display, window, visual, width, height };
        // SAFETY: the window is alive and has this visual, and the swap chain and then the context
        // hold the surface for as long as LLGL uses it. The swap chain is new.
        let object = unsafe {
            let created = ffi::create_swap_chain(context.raw(), &window);
            Object::adopt(context, created, ffi::release_swap_chain, "creating a swap chain")
        }?;
        let resolution = Cell::new(surface.size());
        let swap_chain =
            SwapChain(Rc::new(SwapChainData { object, surface: surface.clone(), resolution }));
        swap_chain.note_current();
        if context.device.get().is_none() {
            self.open_device(surface)?;
        }
        Ok(swap_chain)
    }

    fn open_device(&self, surface: &Surface) -> Result<()> {
        let context = &self.0;
        // SAFETY: LLGL has made its context current, and `SystemState` drops this before it unloads.
        let load = || unsafe { surface.load_gl(context.descriptor.debug) };
        let gl = (!context.is_null()).then(load).transpose()?;
        // SAFETY: the context exists, so these queries do not create a second one.
        let (info, caps) =
            unsafe { (ffi::renderer_info(context.raw()), ffi::rendering_caps(context.raw())) };
        let info = RendererInfo::new(caught(info, "reading the device's name")?);
        let caps = caught(caps, "reading the device's limits")?;
        ensure!(
            caps.has_render_targets && caps.has_offset_instancing && caps.has_viewport_arrays,
            Unsupported,
            "LLGL finds no render targets, offset instancing or viewport arrays on {}",
            info.device_name
        );
        // Every OpenGL 4.5 has cube maps. An LLGL that misses them would trap on blend factors too.
        ensure!(
            caps.has_cube_textures,
            Unsupported,
            "LLGL finds no cube textures on {}: it did not keep a compatibility context",
            info.device_name
        );
        let caps = RenderingCapabilities::new(&caps, gl.as_ref());
        let device = context.device.get_or_init(|| Device { gl, info, caps });

        let Some(gl) = &device.gl else { return Ok(()) };
        let dummies = Dummies::new(self)?;
        context.dummies.get_or_init(|| dummies);
        if context.descriptor.clipping_range == ClippingRange::ZeroToOne {
            // LLGL sets the origin for each target, with the depth mode that it has cached.
            gl.set_clip_control(false, true);
            // SAFETY: the command takes no object.
            context.run_now(|commands| unsafe { ffi::clear_cache(commands) });
        }
        Ok(())
    }
}

fn format_of(number: u32) -> Option<Format> {
    Format::ALL.iter().copied().find(|&format| format as u32 == number)
}

impl SwapChain {
    /// The surface that the swap chain draws into.
    pub fn surface(&self) -> &Surface {
        &self.0.surface
    }

    /// The size of the back buffer, in pixels.
    pub fn resolution(&self) -> Extent2D {
        self.0.resolution.get()
    }

    /// The actual number of samples per pixel. LLGL's own getter returns the requested number.
    pub fn samples(&self) -> u32 {
        self.0.surface.samples()
    }

    /// Whether there is a window to present to.
    pub fn is_presentable(&self) -> bool {
        self.info().is_presentable && self.0.surface.check_alive().is_ok()
    }

    /// The index of the current back buffer. With OpenGL it is always 0.
    pub fn current_swap_index(&self) -> u32 {
        self.info().current_swap_index
    }

    /// The number of addressable back buffers. With OpenGL it is always 1.
    pub fn num_swap_buffers(&self) -> u32 {
        self.info().num_swap_buffers
    }

    /// The format of the colour buffer, or `None` if [`Format`] has no variant for it.
    pub fn color_format(&self) -> Option<Format> {
        format_of(self.info().color_format)
    }

    /// The format of the depth-stencil buffer, or `None` if [`Format`] has no variant for it.
    pub fn depth_stencil_format(&self) -> Option<Format> {
        format_of(self.info().depth_stencil_format)
    }

    fn info(&self) -> ffi::SwapChainInfo {
        // SAFETY: the swap chain is alive, and this only reads its fields.
        unsafe { ffi::swap_chain_info(self.0.object.raw()) }
    }

    /// Shows the back buffer, whose contents are unspecified afterwards.
    ///
    /// # Errors
    ///
    /// - [`Surface`](crate::ErrorKind::Surface) if the window has been destroyed.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) inside a render pass, or if
    ///   another swap chain has been used since this one.
    pub fn present(&self) -> Result<()> {
        self.0.object.context.check_outside_pass("presenting")?;
        self.0.surface.check_alive()?;
        ensure!(
            self.is_current(),
            InvalidOperation,
            "another swap chain has been used since this one; present each before using the next"
        );
        // SAFETY: the swap chain and its window are alive.
        unsafe { ffi::present(self.0.object.raw()) };
        self.0.object.context.detach_index_buffers();
        Ok(())
    }

    /// Resizes the surface and its back buffer, whose contents are unspecified afterwards. Until
    /// the next present the window keeps what it shows, and is black where it has grown.
    ///
    /// # Errors
    ///
    /// - [`Surface`](crate::ErrorKind::Surface) if the window has been destroyed.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) inside a render pass.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) unless the width and height are 1 to 16,384.
    pub fn resize_buffers(&self, resolution: Extent2D) -> Result<()> {
        let Extent2D { width, height } = resolution;
        self.0.object.context.check_outside_pass("resizing a swap chain")?;
        self.0.surface.resize(resolution)?;
        // SAFETY: the swap chain is alive, and without flags LLGL leaves the surface alone.
        let resized = unsafe { ffi::resize_buffers(self.0.object.raw(), width, height) };
        ensure!(resized, Driver, "LLGL refused to resize a swap chain to {width}x{height}");
        self.0.resolution.set(resolution);
        Ok(())
    }

    /// Sets how many vertical blanks each present waits for, from 0 to 4. Returns whether the OpenGL driver then
    /// reports that interval.
    ///
    /// # Errors
    ///
    /// As for [`resize_buffers`](Self::resize_buffers); the interval is at most 4.
    pub fn set_vsync_interval(&self, interval: u32) -> Result<bool> {
        ensure!(
            interval <= 4,
            OutOfRange,
            "a vsync interval of {interval} is above the limit of 4"
        );
        self.0.object.context.check_outside_pass("setting the vsync interval")?;
        self.0.surface.check_alive()?;
        // SAFETY: the swap chain and its window are alive.
        unsafe { ffi::set_vsync_interval(self.0.object.raw(), interval) };
        self.note_current();
        // LLGL has made this swap chain current, but has called Mesa's function, even on other drivers.
        self.0.surface.set_swap_interval(interval);
        Ok(self.0.object.context.is_null() || self.vsync_interval() == Some(interval))
    }

    /// The vsync interval that the OpenGL driver reports, which the user's driver settings may override.
    ///
    /// It is `None` if the display has no swap control, the window has been destroyed, or another swap chain has
    /// been used since this one.
    pub fn vsync_interval(&self) -> Option<u32> {
        self.0.surface.check_alive().ok().and_then(|()| self.0.surface.swap_interval())
    }

    fn is_current(&self) -> bool {
        let Object { native, context, .. } = &self.0.object;
        context.current.borrow().as_ref().is_some_and(|current| Rc::ptr_eq(&current.native, native))
    }

    /// Call this after anything that makes LLGL switch to this swap chain.
    pub(super) fn note_current(&self) {
        let SwapChainData { object, surface, .. } = &*self.0;
        let current = Current { native: object.native.clone(), surface: surface.clone() };
        object.context.current.replace(Some(current));
    }
}
