//! The game loop's window.

use std::cell::RefCell;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use glam::{IVec2, UVec2};
use winit::window::{CustomCursorSource, Window as NativeWindow, WindowAttributes};

use super::desktop::{Desktop, NativeEvent, WindowSystem};
use super::system::{self, BorrowedLoop, WindowSurface};
use crate::descriptor::Extent2D;
use crate::error::{Error, Result, error};

pub(crate) struct Window {
    // These drop in this order.
    desktop: RefCell<Box<dyn Desktop>>,
    native: Guarded,
    events: BorrowedLoop,
}

/// Catches winit's panics on a window that another program has destroyed. `None` only during `drop`.
struct Guarded(Option<NativeWindow>);

impl Guarded {
    fn get(&self) -> &NativeWindow {
        self.0.as_ref().expect("only dropping takes the window")
    }

    fn request<T>(&self, request: impl FnOnce(&NativeWindow) -> T) -> Result<T> {
        catch_unwind(AssertUnwindSafe(|| request(self.get()))).map_err(|_| self.destroyed())
    }

    fn destroyed(&self) -> Error {
        error!(Surface, "window {:#x} has been destroyed", u64::from(self.get().id()))
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        // After one panic about a window, winit panics again on its poisoned lock, but frees it.
        let native = self.0.take();
        let _ = catch_unwind(AssertUnwindSafe(|| drop(native)));
    }
}

impl Window {
    pub fn open(attributes: WindowAttributes, wanted: WindowSystem) -> Result<Self> {
        let mut events = BorrowedLoop::take(wanted)?;
        let native = Guarded(Some(events.create_window(system::adjust(attributes.clone()))?));
        let desktop =
            native.request(|window| system::desktop_of(window, &attributes, &events))??;
        Ok(Self { desktop: RefCell::new(desktop), native, events })
    }

    /// `samples` is a request, and the closest supported count is used.
    pub fn surface(&self, size: Extent2D, samples: u32) -> Result<WindowSurface> {
        system::surface_of(self.native.get(), size, samples)
    }

    /// Waits up to `timeout` for events, and passes this window's events and all device events to `handle`.
    pub fn pump(&mut self, timeout: Duration, mut handle: impl FnMut(NativeEvent)) -> Result<()> {
        while let Some(event) = self.desktop(|desktop, window| desktop.synthetic_event(window))? {
            handle(NativeEvent::Window(event));
        }
        let desktop = self.desktop.get_mut();
        self.events.pump(timeout, Some(self.native.get().id()), |mut event| {
            if desktop.filter_event(&mut event) {
                handle(event);
            }
        })
    }

    /// Runs a read-only query that is the same on every system.
    pub fn query<T>(&self, query: impl FnOnce(&NativeWindow) -> T) -> Result<T> {
        self.native.request(query)
    }

    /// Makes a change that is the same on every system. It takes effect before any later one.
    pub fn request(&self, request: impl FnOnce(&NativeWindow)) -> Result<()> {
        self.native.request(request).map(|()| self.events.finish_requests())
    }

    /// Runs a query or a change that differs between systems.
    pub fn desktop<T>(
        &self,
        request: impl FnOnce(&mut dyn Desktop, &NativeWindow) -> T,
    ) -> Result<T> {
        self.query(|window| request(&mut **self.desktop.borrow_mut(), window))
    }

    /// Queries the current size in pixels.
    pub fn size(&self) -> Result<UVec2> {
        self.query(|window| <[u32; 2]>::from(window.inner_size()).into())
    }

    /// Queries the current position of the frame's top left corner.
    pub fn position(&self) -> Result<IVec2> {
        self.desktop(|desktop, window| desktop.position(window))?
    }

    pub fn set_position(&self, position: IVec2) -> Result<()> {
        self.desktop(|desktop, window| desktop.set_position(window, position))?
    }

    pub fn is_fullscreen(&self) -> bool {
        self.desktop(|desktop, window| desktop.is_fullscreen(window)).unwrap_or(false)
    }

    pub fn has_focus(&self) -> bool {
        self.desktop(|desktop, window| desktop.has_focus(window)).unwrap_or(false)
    }

    pub fn pointer_position(&self) -> Option<IVec2> {
        self.desktop.borrow().pointer_position()
    }

    pub fn set_custom_cursor(&self, source: CustomCursorSource) -> Result<()> {
        let cursor = self.events.create_cursor(source)?;
        self.request(|window| window.set_cursor(cursor))
    }

    /// The error for a window that has been destroyed from outside.
    pub fn destroyed(&self) -> Error {
        self.native.destroyed()
    }
}

impl fmt::Debug for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Window").field(&self.native.get().id()).finish()
    }
}
