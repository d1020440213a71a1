//! Loading a render system. Each `create_` method is in the module of the type that it creates.

use std::fmt;
use std::rc::Rc;
use std::sync::OnceLock;

use super::capabilities::{RendererInfo, RenderingCapabilities};
use super::context::SystemState;
use super::ffi;
use super::object::caught;
use crate::descriptor::{Format, llgl_enum};
use crate::error::{Result, ensure, error};
use crate::opengl::Claim;

/// `LLGL::Version::GetID` of Release-v0.04b.
const PINNED_VERSION: u32 = 400;

/// A nonexistent core profile version, which the binding requests on purpose.
///
/// LLGL gates features on extension names. In a real core profile it misses cubes, blend factors
/// and S3TC; when asked for compatibility it ignores `uint` and non-square matrix uniforms. After
/// this request fails it keeps its compatibility context and assumes core features too.
/// On Linux LLGL refuses any version below 3 itself, and WGL must refuse one that was never defined.
const CONTEXT_VERSION: [i32; 2] = [2, 9];

/// The version string of the linked LLGL.
pub fn version() -> String {
    ffi::version_string()
}

/// One of LLGL's rendering back ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RendererModule {
    /// OpenGL 4.5 through GLX or WGL.
    #[default]
    OpenGL,
    /// A back end that stores the contents of buffers and textures, but compiles no shaders, draws nothing, and
    /// never completes a query or a fence.
    Null,
}

impl RendererModule {
    /// LLGL's name for the module.
    pub const fn name(self) -> &'static str {
        match self {
            Self::OpenGL => "OpenGL",
            Self::Null => "Null",
        }
    }
}

llgl_enum! {
    /// The depth range of normalised device coordinates.
    ClippingRange { MinusOneToOne, ZeroToOne }
}

/// Describes a render system. The default is OpenGL, with a depth range of −1 to 1 and no debugging.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenderSystemDescriptor {
    /// The rendering back end.
    pub module: RendererModule,
    /// Whether to log OpenGL's debug output, and LLGL's debug layer if the install has one.
    pub debug: bool,
    /// The depth range of normalised device coordinates, for every target.
    pub clipping_range: ClippingRange,
}

impl Default for RenderSystemDescriptor {
    fn default() -> Self {
        let clipping_range = ClippingRange::MinusOneToOne;
        Self { module: RendererModule::OpenGL, debug: false, clipping_range }
    }
}

/// A loaded rendering back end, which creates all other objects.
///
/// Besides their listed errors, all methods but [`create_swap_chain`](Self::create_swap_chain) return
/// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) until a swap chain exists, and any may return
/// [`Driver`](crate::ErrorKind::Driver) for a failure inside LLGL or OpenGL.
#[derive(Clone)]
pub struct RenderSystem(pub(super) Rc<SystemState>);

impl RenderSystem {
    /// Lists the modules of the LLGL install, including any that the binding does not support.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if a shared module cannot be opened.
    pub fn find_modules() -> Result<Vec<String>> {
        preload_modules()?;
        // SAFETY: this only looks for libraries, and touches none of LLGL's globals.
        caught(unsafe { ffi::find_modules() }, "looking for modules")
    }

    /// Loads a module. No display is needed until the first swap chain.
    ///
    /// # Errors
    ///
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) while another render system or graphics device,
    ///   or any object created by one, is alive.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if the linked LLGL is of another version
    ///   or lacks the module.
    pub fn load(descriptor: &RenderSystemDescriptor) -> Result<Self> {
        ensure!(
            ffi::version_id() == PINNED_VERSION,
            Unsupported,
            "the linked LLGL is version {}; the binding needs 0.04b",
            version()
        );
        let claim = Claim::take()?;
        let (name, modules) = (descriptor.module.name(), Self::find_modules()?);
        ensure!(
            modules.iter().any(|module| module == name),
            Unsupported,
            "the linked LLGL has no {name} module, only {modules:?}"
        );
        // SAFETY: the claim keeps every other thread out of LLGL.
        let system = unsafe { ffi::load(name, descriptor.debug, true, CONTEXT_VERSION) };
        let system = caught(system, "loading its module")?;
        // SAFETY: the system is new, and was loaded under this claim.
        Ok(Self(Rc::new(unsafe { SystemState::new(system, *descriptor, claim) })))
    }

    /// The descriptor that the system was loaded with.
    pub fn descriptor(&self) -> &RenderSystemDescriptor {
        &self.0.descriptor
    }

    /// The names of the graphics API, device and vendor.
    ///
    /// # Errors
    ///
    /// Only [the errors common to all methods](Self).
    pub fn renderer_info(&self) -> Result<&RendererInfo> {
        Ok(&self.0.ready()?.info)
    }

    /// The device's features and limits.
    ///
    /// # Errors
    ///
    /// Only [the errors common to all methods](Self).
    pub fn rendering_caps(&self) -> Result<&RenderingCapabilities> {
        Ok(&self.0.ready()?.caps)
    }

    /// The MSAA sample counts above 1 that a texture of `format` supports, in ascending order.
    ///
    /// # Errors
    ///
    /// Only [the errors common to all methods](Self).
    pub fn sample_counts(&self, format: Format) -> Result<Vec<u32>> {
        let attachable = format.is_color_renderable() || format.is_depth();
        let gl = self.0.ready()?.gl.as_ref().filter(|_| attachable);
        let mut counts = gl.map_or_else(Vec::new, |gl| gl.sample_counts(format));
        counts.sort_unstable();
        Ok(counts)
    }
}

impl fmt::Debug for RenderSystem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RenderSystem").field(self.descriptor()).finish()
    }
}

/// A shared LLGL opens its modules by bare name, which finds them only if they are on the loader's path or already
/// loaded. This loads them permanently, from where the build found them.
fn preload_modules() -> Result<()> {
    const PATHS: [Option<&str>; 2] =
        [option_env!("CNA_LLGL_MODULE_OpenGL"), option_env!("CNA_LLGL_MODULE_Null")];
    static MODULES: OnceLock<Result<Vec<libloading::Library>>> = OnceLock::new();

    let load = |path: &str| {
        // SAFETY: the module is of the install that the shim was compiled against, and LLGL would
        // run its initialisers anyway.
        unsafe { libloading::Library::new(path) }
            .map_err(|e| error!(Unsupported, "cannot open LLGL's module: {e}"))
    };
    // A program that has been moved to another machine relies on the loader's path.
    let present = PATHS.into_iter().flatten().filter(|path| std::path::Path::new(path).exists());
    MODULES.get_or_init(|| present.map(load).collect()).as_ref().map(drop).map_err(Clone::clone)
}
