//! The GPUs and software renderers that a headless device can choose from.

use super::system::headless;
use crate::error::Result;
use crate::opengl::{Identity, Rasterizer};

/// A GPU or software renderer that a [headless](crate::GraphicsDevice::headless) device can run on.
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
    /// The index among the system's adapters.
    pub(crate) number: usize,
    name: String,
    version: (u32, u32),
}

impl GraphicsAdapter {
    /// Lists every adapter that can be opened, GPUs first.
    ///
    /// It needs no display, and may be called while a device exists. Each adapter is opened briefly, so cache the
    /// list. Windows lists only the adapter that it has chosen for the program.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if OpenGL is not installed. The message says
    /// what to install.
    pub fn all() -> Result<Vec<Self>> {
        let describe =
            |(number, Identity { adapter_name: name, version, .. })| Self { number, name, version };
        let all = headless::adapters()?.into_iter().map(describe);
        let (software, cards): (Vec<Self>, _) = all.partition(Self::is_software);
        Ok([cards, software].concat())
    }

    /// OpenGL's renderer string, as [`adapter_name`](crate::GraphicsDevice::adapter_name) returns it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The major and minor OpenGL version. A device needs at least `(4, 5)`.
    pub fn opengl_version(&self) -> (u32, u32) {
        self.version
    }

    /// Whether this is a software renderer, which runs on the CPU.
    pub fn is_software(&self) -> bool {
        Rasterizer::of(&self.name).is_software()
    }
}

/// Requests the discrete GPU on a laptop with switchable graphics. Invoke it once, in the game's `main.rs`.
///
/// On Windows it exports the two symbols that NVIDIA's and AMD's drivers look for in a program. The
/// player's own choice in Windows's graphics settings still wins. On Linux the desktop chooses, by
/// `PrefersNonDefaultGPU=true` in the game's `.desktop` file, and this expands to nothing.
///
/// ```
/// cna_llgl::prefer_discrete_gpu!();
///
/// fn main() {}
/// ```
#[macro_export]
#[doc(alias("Optimus", "PowerXpress"))]
macro_rules! prefer_discrete_gpu {
    () => {
        $crate::__discrete_gpu_symbols!();
    };
}
