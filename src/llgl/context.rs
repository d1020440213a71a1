//! The state shared by all objects of one render system.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

use super::capabilities::{RendererInfo, RenderingCapabilities};
use super::dummy::Dummies;
use super::ffi;
use super::object::Native;
use super::query::CHANNELS;
use super::system::{RenderSystemDescriptor, RendererModule};
use super::texture::TextureData;
use crate::error::{Result, ensure, error};
use crate::opengl::{Claim, Gl};
use crate::platform::Surface;

bitflags::bitflags! {
    /// Bindings that LLGL has changed without the knowledge of a recording immediate command buffer.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(super) struct DirtyBindings: u8 {
        const TARGET = 1 << 0;
        const PIPELINE = 1 << 1;
        const RESOURCES = 1 << 2;
        const VERTICES = 1 << 3;
        /// A heap has been rewritten.
        const HEAP = 1 << 4;
    }
}

/// The state that exists once the first swap chain has created the OpenGL context.
pub(super) struct Device {
    /// `None` with the Null module.
    pub gl: Option<Gl>,
    pub info: RendererInfo,
    pub caps: RenderingCapabilities,
}

/// The swap chain that the context is current on. LLGL identifies it by address, and would mistake a new one at the
/// same address for it.
pub(super) struct Current {
    pub native: Rc<Native<ffi::SwapChain>>,
    pub surface: Surface,
}

pub(super) struct SystemState {
    system: *mut ffi::System,
    pub descriptor: RenderSystemDescriptor,
    pub device: OnceCell<Device>,
    pub current: RefCell<Option<Current>>,
    /// Created with `device`, unless the module is Null.
    pub dummies: OnceCell<Dummies>,
    pub dirty: Cell<DirtyBindings>,
    /// The placeholder textures of the live texture views.
    pub placeholders: RefCell<Vec<Weak<TextureData>>>,
    /// Whether an immediate command buffer is recording, and whether it is inside a pass.
    pub recording: Cell<bool>,
    pub in_pass: Cell<bool>,
    /// Whether an immediate command buffer has a query running, for each of `query::CHANNELS`.
    pub queries_running: Cell<[bool; CHANNELS.len()]>,
    /// Whether an immediate command buffer has stream output active. OpenGL then rejects a program change.
    pub streaming_out: Cell<bool>,
    /// The number of debug groups that immediate command buffers have open.
    pub debug_groups: Cell<u32>,
    /// Whether a buffer is mapped.
    pub mapped: Cell<bool>,
    _claim: Claim,
}

impl SystemState {
    /// # Safety
    ///
    /// `system` must be newly loaded, under `claim`.
    pub unsafe fn new(
        system: *mut ffi::System,
        descriptor: RenderSystemDescriptor,
        claim: Claim,
    ) -> Self {
        Self {
            system,
            descriptor,
            device: OnceCell::new(),
            current: RefCell::new(None),
            dummies: OnceCell::new(),
            dirty: Cell::new(DirtyBindings::empty()),
            placeholders: RefCell::default(),
            recording: Cell::new(false),
            in_pass: Cell::new(false),
            queries_running: Cell::default(),
            streaming_out: Cell::new(false),
            debug_groups: Cell::new(0),
            mapped: Cell::new(false),
            _claim: claim,
        }
    }

    /// Not null, and valid while `self` lives.
    pub fn raw(&self) -> *mut ffi::System {
        self.system
    }

    pub fn is_null(&self) -> bool {
        self.descriptor.module == RendererModule::Null
    }

    #[inline]
    pub fn gl(&self) -> Option<&Gl> {
        self.device.get()?.gl.as_ref()
    }

    /// The device, if LLGL may be called now.
    pub fn ready(&self) -> Result<&Device> {
        self.check_unmapped()?;
        self.device.get().ok_or_else(|| {
            error!(InvalidOperation, "create a swap chain first: it creates the OpenGL context")
        })
    }

    #[inline]
    pub fn check_unmapped(&self) -> Result<()> {
        ensure!(
            !self.mapped.get(),
            InvalidOperation,
            "LLGL cannot be used while a buffer is mapped"
        );
        Ok(())
    }

    pub fn check_outside_pass(&self, action: &str) -> Result<()> {
        self.check_unmapped()?;
        ensure!(!self.in_pass.get(), InvalidOperation, "end the render pass before {action}");
        Ok(())
    }

    /// During stream output, OpenGL rejects binding a program or declaring its feedback outputs.
    pub fn check_can_link(&self) -> Result<()> {
        ensure!(
            !self.streaming_out.get(),
            InvalidOperation,
            "end the stream output before creating or linking shaders"
        );
        Ok(())
    }

    /// Fails for an action that LLGL's Null module would silently ignore.
    pub fn check_not_null(&self, action: &str) -> Result<()> {
        ensure!(!self.is_null(), Unsupported, "LLGL's Null module cannot {action}");
        Ok(())
    }

    /// Fails if the context's window has been destroyed. Even off-screen drawing queries its size.
    pub fn check_window(&self) -> Result<()> {
        self.current.borrow().as_ref().map_or(Ok(()), |current| current.surface.check_alive())
    }

    pub fn mark_dirty(&self, what: DirtyBindings) {
        self.dirty.set(self.dirty.get() | what);
    }

    /// Runs `work`, and returns any OpenGL error that it raises. LLGL never calls `glGetError`.
    pub fn checked<T>(&self, action: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let Some(gl) = self.gl() else { return work() };
        if let Err(earlier) = gl.check("earlier work") {
            log::error!(target: "llgl", "{earlier}");
        }
        let value = work()?;
        gl.check(action).map(|()| value)
    }
}

impl Drop for SystemState {
    fn drop(&mut self) {
        drop(self.dummies.take());
        drop(self.device.take());
        // The window outlives the context that draws into it.
        let _surface = self.current.take().map(|Current { native, surface }| {
            drop(native);
            surface
        });
        // SAFETY: every other object holds this context, so all have been released.
        unsafe { ffi::unload(self.system) }
    }
}
