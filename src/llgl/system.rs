//! Loading a render system. The `create_` methods are beside the types that they make.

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

/// The core profile that the binding asks for, knowing that there is none.
///
/// LLGL gates features on extension names. In a real core profile it misses cubes, blend factors
/// and S3TC; when asked for compatibility it ignores `uint` and non-square matrix uniforms. After
/// this request fails it keeps its compatibility context and assumes core features too.
/// On Linux LLGL refuses any version below 3 itself, and WGL must refuse one that was never defined.
const CONTEXT_VERSION: [i32; 2] = [2, 9];

/// The version of the linked LLGL, in its own words.
pub fn version() -> String {
    ffi::version_string()
}

/// One of LLGL's renderers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RendererModule {
    /// OpenGL 4.5 through GLX or WGL.
    #[default]
    OpenGL,
    /// Keeps the contents of buffers and textures, but compiles no shader, draws nothing, and
    /// never answers a query or a fence.
    Null,
}

impl RendererModule {
    /// LLGL's name for it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::OpenGL => "OpenGL",
            Self::Null => "Null",
        }
    }
}

llgl_enum! {
    /// The depths that survive clipping.
    ClippingRange { MinusOneToOne, ZeroToOne }
}

/// Describes a render system. The default is OpenGL with its own clipping range and no debugging.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenderSystemDescriptor {
    /// The renderer.
    pub module: RendererModule,
    /// Logs the findings of LLGL's debug layer, if the install has one, and OpenGL's.
    pub debug: bool,
    /// Holds for every target.
    pub clipping_range: ClippingRange,
}

impl Default for RenderSystemDescriptor {
    fn default() -> Self {
        let clipping_range = ClippingRange::MinusOneToOne;
        Self { module: RendererModule::OpenGL, debug: false, clipping_range }
    }
}

/// A loaded renderer, which makes all other objects.
///
/// Besides the errors that each method lists, all but
/// [`create_swap_chain`](Self::create_swap_chain) give
/// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) until a swap chain has been made, and
/// any may give [`Driver`](crate::ErrorKind::Driver) for a failure inside LLGL or OpenGL.
#[derive(Clone)]
pub struct RenderSystem(pub(super) Rc<SystemState>);

impl RenderSystem {
    /// The names of the modules that the install has, whether or not they are bound.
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
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) while another render system or
    ///   graphics device lives, or anything that one has made.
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

    /// What the system was loaded with.
    pub fn descriptor(&self) -> &RenderSystemDescriptor {
        &self.0.descriptor
    }

    /// Names the device.
    ///
    /// # Errors
    ///
    /// Only [those of every method](Self).
    pub fn renderer_info(&self) -> Result<&RendererInfo> {
        Ok(&self.0.ready()?.info)
    }

    /// The device's features and limits.
    ///
    /// # Errors
    ///
    /// Only [those of every method](Self).
    pub fn rendering_caps(&self) -> Result<&RenderingCapabilities> {
        Ok(&self.0.ready()?.caps)
    }

    /// The sample counts above 1 that a texture of `format` can have, in rising order.
    ///
    /// # Errors
    ///
    /// Only [those of every method](Self).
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

/// A shared LLGL opens its modules by bare name, which finds them only if they are on the loader's
/// path or already loaded. This loads them, for good, from where the build found them.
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
