//! What a device is opened with.

use glam::UVec2;

use super::{PresentationMode, Profile};
use crate::error::{Result, bail};
use crate::platform::GraphicsAdapter;

/// The code that turns draws into OpenGL calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DriverKind {
    /// LLGL, through the `llgl` module. It needs the `llgl` feature.
    Llgl,
    /// The built-in driver, which needs no C++.
    BuiltIn,
}

/// What a driver draws with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Renderer {
    /// OpenGL 4.5.
    OpenGl,
    /// Accepts everything and draws nothing; readbacks give zeros. Never chosen unasked.
    Null,
}

/// Where in a pixel geometry is sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PixelCenter {
    /// At halves, as in CNA, FNA and MonoGame.
    #[default]
    OpenGl,
    /// At whole numbers, as in real XNA: geometry moves half a pixel right and down. Sprites
    /// stay, unless they have a vertex shader of their own, and their top and left edges own the
    /// pixel centres that lie on them.
    Direct3D9,
}

settings! {
    /// What a [`GraphicsDevice`](super::GraphicsDevice) is opened with.
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[doc(alias = "PresentationParameters")]
    DeviceOptions {
        /// The back buffer's size in pixels, at most 16384 a side.
        size, with_size: UVec2;
        /// The features that are allowed; [`Profile::Cna`] by default.
        profile, with_profile: Profile;
        /// [`PixelCenter::OpenGl`] by default.
        pixel_center, with_pixel_center: PixelCenter;
        /// Whether `present` waits for the display; on by default.
        #[doc(alias("SynchronizeWithVerticalRetrace", "PresentInterval"))]
        vsync, with_vsync: bool;
        /// The back buffer's wished-for samples a pixel; 1 by default. [`Profile::Cna`] clamps it
        /// to 1, and logs a warning.
        #[doc(alias("MultiSampleCount", "PreferMultiSampling"))]
        samples, with_samples: u32;
        /// How the virtual size is fitted to the back buffer.
        presentation_mode, with_presentation_mode: PresentationMode;
        @private
        virtual_size: Option<UVec2>;
        driver: Option<DriverKind>;
        renderer: Option<Renderer>;
        debug: Option<bool>;
        adapter: Option<usize>;
    }
}

impl DeviceOptions {
    /// The defaults, for a back buffer of this many pixels.
    pub const fn new(width: u32, height: u32) -> Self {
        Self {
            size: UVec2::new(width, height),
            profile: Profile::Cna,
            pixel_center: PixelCenter::OpenGl,
            vsync: true,
            samples: 1,
            presentation_mode: PresentationMode::FixedHeightDynamicWidth,
            virtual_size: None,
            driver: None,
            renderer: None,
            debug: None,
            adapter: None,
        }
    }

    /// The size that the game draws for. Unset, it follows the back buffer.
    pub const fn virtual_size(&self) -> Option<UVec2> {
        self.virtual_size
    }

    /// Sets [`virtual_size`](Self::virtual_size): 1 to 16384 a side.
    pub const fn with_virtual_size(mut self, width: u32, height: u32) -> Self {
        self.virtual_size = Some(UVec2::new(width, height));
        self
    }

    /// Overrides `CNA_LLGL_DRIVER` (`llgl` or `builtin`). With neither, LLGL serves whenever it
    /// is compiled in and the device is not headless.
    pub const fn with_driver(mut self, driver: DriverKind) -> Self {
        self.driver = Some(driver);
        self
    }

    /// Overrides `CNA_LLGL_RENDERER` (`auto`, `opengl` or `null`). With neither, OpenGL serves.
    pub const fn with_renderer(mut self, renderer: Renderer) -> Self {
        self.renderer = Some(renderer);
        self
    }

    /// Overrides `CNA_LLGL_DEBUG` (`1` or `0`), which sends LLGL's debug layer, or OpenGL's debug
    /// output, to the `log` crate.
    pub const fn with_debug(mut self, debug: bool) -> Self {
        self.debug = Some(debug);
        self
    }

    /// Chooses what a [headless](super::GraphicsDevice::headless) device runs on. Any other device
    /// runs on its display's adapter, and refuses this.
    pub const fn with_adapter(mut self, adapter: &GraphicsAdapter) -> Self {
        self.adapter = Some(adapter.number);
        self
    }

    pub(crate) fn chosen_driver(&self, default: DriverKind) -> Result<DriverKind> {
        let names = [("llgl", DriverKind::Llgl), ("builtin", DriverKind::BuiltIn)];
        self.driver.map_or_else(|| from_environment("CNA_LLGL_DRIVER", &names, default), Ok)
    }

    pub(super) fn chosen_renderer(&self) -> Result<Renderer> {
        let names =
            [("auto", Renderer::OpenGl), ("opengl", Renderer::OpenGl), ("null", Renderer::Null)];
        self.renderer
            .map_or_else(|| from_environment("CNA_LLGL_RENDERER", &names, Renderer::OpenGl), Ok)
    }

    pub(super) fn chosen_debug(&self) -> Result<bool> {
        let names = [("0", false), ("1", true)];
        self.debug.map_or_else(|| from_environment("CNA_LLGL_DEBUG", &names, false), Ok)
    }
}

/// An empty variable counts as unset, and letter case does not matter.
fn from_environment<T: Copy>(variable: &str, names: &[(&str, T)], default: T) -> Result<T> {
    let Some(value) = std::env::var_os(variable).filter(|value| !value.is_empty()) else {
        return Ok(default);
    };
    match names.iter().find(|(name, _)| value.eq_ignore_ascii_case(name)) {
        Some(&(_, choice)) => Ok(choice),
        None => {
            let names: Vec<&str> = names.iter().map(|&(name, _)| name).collect();
            bail!(Unsupported, "{variable}={value:?} is not supported; use {}", names.join(" or "))
        }
    }
}

impl DriverKind {
    /// For a device on a desktop, unless its options or the environment choose.
    pub(crate) const DEFAULT: Self =
        if cfg!(feature = "llgl") { Self::Llgl } else { Self::BuiltIn };
}
