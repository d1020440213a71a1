//! The options for creating a device.

use glam::UVec2;

use super::{PresentationMode, Profile};
use crate::error::{Result, bail};
use crate::platform::GraphicsAdapter;

/// The backend that translates draws into OpenGL calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DriverKind {
    /// LLGL, through the `llgl` module. It needs the `llgl` feature.
    Llgl,
    /// The built-in driver, which needs no C++.
    BuiltIn,
}

/// The graphics API that a driver renders with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Renderer {
    /// OpenGL 4.5.
    OpenGl,
    /// Accepts every call and draws nothing; readbacks return zeros. It is used only if requested.
    Null,
}

/// The pixel centre convention of the rasterizer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PixelCenter {
    /// Pixel centres are at half-integer coordinates, as in CNA, FNA and MonoGame.
    #[default]
    OpenGl,
    /// Pixel centres are at integer coordinates, as in Microsoft's XNA: geometry shifts half a pixel right and
    /// down. Sprites do not shift, unless they have a custom vertex shader, and they follow the top-left fill rule.
    Direct3D9,
}

settings! {
    /// The options for creating a [`GraphicsDevice`](super::GraphicsDevice).
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[doc(alias = "PresentationParameters")]
    DeviceOptions {
        /// The back buffer's size in physical pixels, at most 16384 per side.
        size, with_size: UVec2;
        /// The profile, which decides the features that are allowed; [`Profile::Cna`] by default.
        profile, with_profile: Profile;
        /// The pixel centre convention; [`PixelCenter::OpenGl`] by default.
        pixel_center, with_pixel_center: PixelCenter;
        /// Whether `present` waits for the vertical blank; on by default.
        #[doc(alias("SynchronizeWithVerticalRetrace", "PresentInterval"))]
        vsync, with_vsync: bool;
        /// The requested MSAA sample count of the back buffer; 1 by default. [`Profile::Cna`] clamps it to 1, and
        /// logs a warning.
        #[doc(alias("MultiSampleCount", "PreferMultiSampling"))]
        samples, with_samples: u32;
        /// How the virtual resolution is scaled to the back buffer; [`PresentationMode::FixedHeightDynamicWidth`]
        /// by default.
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
    /// The default options, with a back buffer of this size in physical pixels.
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

    /// The virtual resolution that the game draws at. `None`, the default, uses the back buffer's size.
    pub const fn virtual_size(&self) -> Option<UVec2> {
        self.virtual_size
    }

    /// Sets [`virtual_size`](Self::virtual_size). Each side must be from 1 to 16384.
    pub const fn with_virtual_size(mut self, width: u32, height: u32) -> Self {
        self.virtual_size = Some(UVec2::new(width, height));
        self
    }

    /// Selects the driver, overriding `CNA_LLGL_DRIVER` (`llgl` or `builtin`). The default is LLGL if it is
    /// compiled in and the device is not headless, and otherwise the built-in driver.
    pub const fn with_driver(mut self, driver: DriverKind) -> Self {
        self.driver = Some(driver);
        self
    }

    /// Selects the renderer, overriding `CNA_LLGL_RENDERER` (`auto`, `opengl` or `null`). The default is OpenGL.
    pub const fn with_renderer(mut self, renderer: Renderer) -> Self {
        self.renderer = Some(renderer);
        self
    }

    /// Sends LLGL's debug layer, or OpenGL's debug output, to the `log` crate, overriding `CNA_LLGL_DEBUG` (`1` or
    /// `0`). It is off by default.
    pub const fn with_debug(mut self, debug: bool) -> Self {
        self.debug = Some(debug);
        self
    }

    /// Selects the adapter of a [headless](super::GraphicsDevice::headless) device. Other devices use the display's
    /// adapter, and fail to open if this is set.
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

/// Parses an environment variable, ignoring case. An empty value counts as unset.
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
    /// The default for a device with a display.
    pub(crate) const DEFAULT: Self =
        if cfg!(feature = "llgl") { Self::Llgl } else { Self::BuiltIn };
}
