//! The graphics cards and software renderers that a headless device can choose from.

use super::system::headless::Adapter;
use crate::error::{Result, error};
use crate::opengl::Rasterizer;

/// A graphics card, or a software renderer, that a [headless](crate::GraphicsDevice::headless)
/// device can run on.
///
/// ```
/// use cna_llgl::{DeviceOptions, GraphicsAdapter, GraphicsDevice};
///
/// let adapters = GraphicsAdapter::all()?;
/// let software = adapters.iter().find(|adapter| adapter.is_software()).expect("Mesa is installed");
/// # let options = DeviceOptions::new(1, 1).with_driver(cna_llgl::DriverKind::BuiltIn);
/// # /*
/// let options = DeviceOptions::new(256, 256);
/// # */
/// let device = GraphicsDevice::headless(options.with_adapter(software))?;
/// assert_eq!(device.adapter_name(), software.name());
/// # Ok::<(), cna_llgl::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GraphicsAdapter {
    /// Its place among the system's adapters.
    pub(crate) number: usize,
    name: String,
    version: (u32, u32),
}

impl GraphicsAdapter {
    /// Every adapter that can be opened, cards first. It needs no display, and may be called while
    /// a device lives. Each adapter is opened for a moment, so keep the list.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if EGL is not installed. The message names
    /// the packages.
    pub fn all() -> Result<Vec<Self>> {
        let list = || {
            let describe = |(number, adapter): (usize, Adapter)| {
                let identity = adapter.open().ok()?.identity().ok()?;
                let (name, version) = (identity.adapter_name, identity.version);
                Some(Self { number, name, version })
            };
            let mut all: Vec<Self> =
                Adapter::all()?.into_iter().enumerate().filter_map(describe).collect();
            all.sort_by_key(Self::is_software);
            Ok(all)
        };
        // On a thread of its own, so that whichever context is current on this one stays so.
        let thread = std::thread::Builder::new().spawn(list);
        let thread = thread.map_err(|e| error!(OutOfMemory, "cannot list the adapters: {e}"))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// OpenGL's name for it, as [`adapter_name`](crate::GraphicsDevice::adapter_name) gives it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The major and minor version of its OpenGL. A device needs at least `(4, 5)`.
    pub fn opengl_version(&self) -> (u32, u32) {
        self.version
    }

    /// Whether it draws on the CPU.
    pub fn is_software(&self) -> bool {
        Rasterizer::of(&self.name).is_software()
    }
}
