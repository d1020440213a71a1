//! The graphics cards and software renderers that EGL offers.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;
use std::ptr::null_mut;

use super::{ADVICE, EglContext, library, proc_address};
use crate::error::{Result, ensure, error};

/// An `EGLDeviceEXT`, which is valid for the life of the process.
#[derive(Clone, Copy)]
pub(super) struct Device {
    pub handle: *mut c_void,
    pub is_software: bool,
}

/// Cards first. Not every one can be opened: some have no driver, or may not be read.
pub(super) fn devices() -> Result<Vec<Device>> {
    type QueryDevices = unsafe extern "C" fn(i32, *mut *mut c_void, *mut i32) -> u32;
    type QueryString = unsafe extern "C" fn(*mut c_void, i32) -> *const c_char;
    let lists = |extensions: &CStr, name: &str| {
        extensions.to_string_lossy().split(' ').any(|entry| entry == name)
    };

    let offered = library()?.query_string(None, khronos_egl::EXTENSIONS).unwrap_or_default();
    let can_list = lists(offered, "EGL_EXT_device_base")
        || lists(offered, "EGL_EXT_device_enumeration") && lists(offered, "EGL_EXT_device_query");
    ensure!(
        can_list && lists(offered, "EGL_EXT_platform_device"),
        Unsupported,
        "EGL has no driver that works without a display; {ADVICE}"
    );
    // SAFETY: both functions belong to the extensions that are listed, and have these types. EGL
    // is told the length of `handles`, and describes a device with null or a C string.
    let mut devices: Vec<Device> = unsafe {
        let query_devices: QueryDevices = transmute(proc_address(c"eglQueryDevicesEXT"));
        let query_string: QueryString = transmute(proc_address(c"eglQueryDeviceStringEXT"));
        let mut count: i32 = 0;
        query_devices(0, null_mut(), &mut count);
        let mut handles: Vec<*mut c_void> = vec![null_mut(); count as usize];
        query_devices(count, handles.as_mut_ptr(), &mut count);
        let describe = |handle: *mut c_void| {
            let extensions = query_string(handle, khronos_egl::EXTENSIONS).as_ref();
            let is_software = extensions
                .is_some_and(|text| lists(CStr::from_ptr(text), "EGL_MESA_device_software"));
            Device { handle, is_software }
        };
        handles.into_iter().take(count as usize).map(describe).collect()
    };
    devices.sort_by_key(|device| device.is_software);
    Ok(devices)
}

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
    /// Its place among [`devices`].
    pub(crate) number: usize,
    name: String,
    version: (u32, u32),
    is_software: bool,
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
            let describe = |(number, device): (usize, Device)| {
                let context = EglContext::on_device(device).ok()?;
                let identity = context.identity().ok()?;
                let (name, version) = (identity.adapter_name, identity.version);
                Some(Self { number, name, version, is_software: device.is_software })
            };
            Ok(devices()?.into_iter().enumerate().filter_map(describe).collect())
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
        self.is_software
    }
}
