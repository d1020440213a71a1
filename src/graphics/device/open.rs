//! Opening a device: on a window, hidden, or headless.

use glam::UVec2;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::back_buffer::OffScreen;
use super::bias::BiasSteps;
use super::state::DrawState;
use super::{GraphicsDevice, fit};
use crate::descriptor::Extent2D;
use crate::driver::{Driver, GlDriver, MAX_TEXTURE_SLOTS, NullDriver};
use crate::error::{Result, ensure};
use crate::graphics::backlog::Backlog;
use crate::graphics::handle::ReleaseQueue;
use crate::graphics::presentation::{Canvas, check_virtual_size};
use crate::graphics::{
    Capability, Color, DeviceOptions, DriverKind, Profile, Renderer, SamplerState, Texture2D,
};
use crate::opengl::Claim;
use crate::platform::{GlContext, LLGL_RUNS_HEADLESS, WindowSurface};

/// The validated options, with the environment variables applied.
struct Settings {
    options: DeviceOptions,
    driver: DriverKind,
    renderer: Renderer,
    debug: bool,
}

impl Settings {
    fn new(mut options: DeviceOptions, default_driver: DriverKind) -> Result<Self> {
        let (driver, renderer) =
            (options.chosen_driver(default_driver)?, options.chosen_renderer()?);
        let debug = options.chosen_debug()?;
        check_virtual_size(options.virtual_size)?;
        fit::check_size(options.size)?;
        if options.profile == Profile::Cna {
            if options.samples > 1 {
                log::warn!(
                    "Profile::Cna gives the back buffer 1 sample, not {}; Profile::Extended allows more",
                    options.samples
                );
            }
            options.samples = 1;
        }
        Ok(Self { options, driver, renderer, debug })
    }

    fn on_display(options: DeviceOptions) -> Result<Self> {
        ensure!(
            options.adapter.is_none(),
            InvalidArgument,
            "only a headless device can choose its adapter; other devices use the display's adapter"
        );
        Self::new(options, DriverKind::DEFAULT)
    }

    /// The size to allocate for the back buffer: at least 1×1.
    fn size(&self) -> UVec2 {
        self.options.size.max(UVec2::ONE)
    }

    fn extent(&self) -> Extent2D {
        Extent2D::new(self.size().x, self.size().y)
    }

    /// Opens the driver on `surface`, or on a hidden one.
    fn open_driver(&self, surface: Option<WindowSurface>) -> Result<Box<dyn Driver>> {
        match (self.driver, surface) {
            (DriverKind::BuiltIn, None) => self.built_in(|| GlContext::hidden(self.debug)),
            (DriverKind::BuiltIn, Some(surface)) => {
                self.built_in(|| GlContext::on_surface(surface, self.debug))
            }
            #[cfg(feature = "llgl")]
            (DriverKind::Llgl, surface) => {
                let hidden = || crate::platform::Surface::hidden(Extent2D::new(1, 1), 1);
                let surface = surface.map_or_else(hidden, |shown| shown.for_llgl().cloned())?;
                match self.renderer {
                    Renderer::OpenGl => crate::driver::llgl::open(&surface, self.debug),
                    Renderer::Null => crate::driver::llgl::open_null(&surface, self.debug),
                }
            }
            #[cfg(not(feature = "llgl"))]
            (DriverKind::Llgl, _) => crate::error::bail!(
                Unsupported,
                "the llgl driver is not compiled in; build with the `llgl` feature, or use builtin"
            ),
        }
    }

    fn built_in(&self, context: impl FnOnce() -> Result<GlContext>) -> Result<Box<dyn Driver>> {
        Ok(match self.renderer {
            Renderer::OpenGl => Box::new(GlDriver::new(context()?)),
            Renderer::Null => Box::new(NullDriver::new(Claim::take()?)),
        })
    }
}

impl GraphicsDevice {
    /// Creates a device that draws into a window that the caller owns. Call [`resize`](Self::resize) when the
    /// window's size changes. If the window is dropped first, drawing returns an error.
    ///
    /// The window may be Win32 or X11, or Wayland with the `wayland` feature and the built-in driver.
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for another window system, a display without OpenGL 4.5, or
    ///   an unavailable driver or renderer. Also for a window whose destruction cannot be detected, which needs
    ///   [`with_window`](Self::with_window).
    /// - [`Surface`](crate::ErrorKind::Surface) if the display or the window is unusable.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if another device exists.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for a side above 16384.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the options specify an adapter.
    pub fn new(
        window: &(impl HasWindowHandle + HasDisplayHandle + ?Sized),
        options: DeviceOptions,
    ) -> Result<Self> {
        Self::on_surface(options, |size, samples| WindowSurface::borrowing(window, size, samples))
    }

    /// Like [`new`](Self::new), but takes ownership of the window, so that the window outlives the device. Pass an
    /// `Rc` or an `Arc` to keep using it. A Wayland window from SDL, GLFW or GTK needs this.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn with_window(
        window: impl HasWindowHandle + HasDisplayHandle + 'static,
        options: DeviceOptions,
    ) -> Result<Self> {
        Self::on_surface(options, |size, samples| WindowSurface::owning(window, size, samples))
    }

    /// `open` receives the requested size and sample count.
    pub(crate) fn on_surface(
        options: DeviceOptions,
        open: impl FnOnce(Extent2D, u32) -> Result<WindowSurface>,
    ) -> Result<Self> {
        let mut settings = Settings::on_display(options)?;
        let surface = open(settings.extent(), settings.options.samples)?;
        settings.options.samples = surface.samples();
        let mut driver = settings.open_driver(Some(surface))?;
        settings.options.vsync = driver.set_vsync(settings.options.vsync);
        Self::from_driver(driver, &settings).prepare()
    }

    /// Creates an off-screen device on the desktop's display, with either driver, for tests and tools. Use
    /// [`headless`](Self::headless) where there is no display.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new) and [`resize`](Self::resize).
    pub fn hidden(options: DeviceOptions) -> Result<Self> {
        let settings = Settings::on_display(options)?;
        Self::off_screen(settings.open_driver(None)?, settings)
    }

    /// Creates an off-screen device that needs no display, for tests, thumbnails and servers.
    ///
    /// It uses the adapter that the options [specify](DeviceOptions::with_adapter), or else the first GPU that has
    /// OpenGL 4.5, or else Mesa's software renderer. On Linux it runs only on [`DriverKind::BuiltIn`], because LLGL
    /// needs an X server. On Windows it is a hidden device on the system's default adapter, and needs a desktop
    /// session.
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) without OpenGL 4.5, where the message says what
    ///   to install, or if the options or `CNA_LLGL_DRIVER` ask for LLGL on Linux.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if another device exists.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) as for [`resize`](Self::resize).
    pub fn headless(options: DeviceOptions) -> Result<Self> {
        let settings = Settings::new(options, DriverKind::BuiltIn)?;
        ensure!(
            settings.driver == DriverKind::BuiltIn || LLGL_RUNS_HEADLESS,
            Unsupported,
            "{} asks for LLGL, which needs an X server; a headless device runs on the builtin driver",
            if options.driver.is_some() { "DeviceOptions::with_driver" } else { "CNA_LLGL_DRIVER" }
        );
        let context = || GlContext::headless(options.adapter, settings.debug);
        let driver = match settings.driver {
            DriverKind::BuiltIn => settings.built_in(context)?,
            DriverKind::Llgl => settings.open_driver(None)?,
        };
        Self::off_screen(driver, settings)
    }

    fn off_screen(mut driver: Box<dyn Driver>, mut settings: Settings) -> Result<Self> {
        // With vsync on, a window that is never shown might block for ever.
        driver.set_vsync(false);
        settings.options.samples = OffScreen::samples(&*driver, settings.options.samples);
        settings.options.vsync = false;
        let mut device = Self::from_driver(driver, &settings);
        device.off_screen = Some(OffScreen::new(&mut device, settings.size())?);
        device.prepare()
    }

    fn from_driver(driver: Box<dyn Driver>, settings: &Settings) -> Self {
        let Settings { options, driver: driver_kind, renderer, .. } = *settings;
        let adapter = &driver.info().device_name;
        log::info!("{driver_kind:?} driver, {renderer:?} renderer, on {adapter}");
        let back_buffer =
            Canvas::new(options.presentation_mode, options.virtual_size, settings.size());
        let queue = ReleaseQueue::default();
        Self {
            backlog: Backlog::new(driver, queue.clone()),
            queue,
            driver_kind,
            renderer,
            options,
            display_scale: 1.0,
            back_buffer,
            off_screen: None,
            depth_direction: Default::default(),
            bias_steps: BiasSteps::NOMINAL,
            state: DrawState::new(back_buffer.logical),
            samplers: [SamplerState::LINEAR_WRAP; MAX_TEXTURE_SLOTS],
            targets: Vec::new(),
            pass: None,
            instance_run: None,
            running_query: None,
            debug_groups: 0,
            caches: Default::default(),
            mesh_pool: Default::default(),
            white: None,
            unreported_error: None,
            #[cfg(feature = "gltf")]
            spare_targets: Vec::new(),
            scratches: Default::default(),
            presented: Default::default(),
            timer: None,
        }
    }

    /// Creates the white texture, calibrates the depth bias and clears the back buffer.
    fn prepare(mut self) -> Result<Self> {
        self.white = Some(Texture2D::new(&mut self, 1, 1, &[Color::WHITE])?);
        if self.supports(Capability::DepthBias) {
            self.measure_bias_steps()?;
        }
        self.clear(Color::BLACK).map(|()| self)
    }
}
