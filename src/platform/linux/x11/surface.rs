//! The window that OpenGL draws into.

use std::any::Any;
use std::cell::{Cell, OnceCell};
use std::ffi::c_int;
use std::fmt;
use std::mem::MaybeUninit;
use std::ptr::null;
use std::rc::Rc;
use std::sync::OnceLock;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use x11_dl::xlib::{self, Colormap, Window};

use super::connection::Connection;
use super::handle;
use super::visual::{self, Visual};
use crate::descriptor::Extent2D;
use crate::error::{Result, ensure, error};
use crate::platform::check_surface_size;
use crate::platform::system::no_handle;

/// An X11 window with a GLX visual of RGBA8, 24 bits of depth and 8 of stencil.
///
/// A toolkit's own visual may lack any of those, so the surface is a child window that covers the toolkit's, on a
/// separate X connection. Input passes through to the toolkit. The surface does not borrow the window: if the
/// window is destroyed first, drawing returns an error.
#[derive(Clone)]
pub struct Surface(Rc<SurfaceWindow>);

struct SurfaceWindow {
    connection: &'static Connection,
    visual: Visual,
    colormap: Colormap,
    window: Window,
    parent: Window,
    size: Cell<Extent2D>,
    destroyed: Cell<bool>,
    sibling: OnceCell<Surface>,
    /// The toolkit's window, if it was handed over.
    owner: OnceCell<Box<dyn Any>>,
}

impl Surface {
    /// Creates a surface that covers an Xlib or XCB window from its top left corner.
    ///
    /// The supported sample count closest to `samples` is used; see [`samples`](Self::samples). An XCB window must
    /// be on `$DISPLAY`.
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for a window of any other system.
    /// - [`Surface`](crate::ErrorKind::Surface) if the display or the window is unusable.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) unless the width and height are 1 to 16,384.
    pub fn new(
        window: &(impl HasWindowHandle + HasDisplayHandle + ?Sized),
        size: Extent2D,
        samples: u32,
    ) -> Result<Self> {
        let parent = handle::window_id(window.window_handle().map_err(no_handle)?)?;
        check_surface_size(size)?;
        let display_name = handle::synchronize(window.display_handle().map_err(no_handle)?)?;
        let connection = Connection::open(display_name)?;
        let cover = || {
            let surface = Self::create(connection, parent, size, samples)?;
            surface.set_empty_input_shape()?;
            // SAFETY: the display is open, and a dead window is only a recorded error.
            let map = || unsafe { (connection.xlib.XMapWindow)(connection.display, surface.id()) };
            connection.checked(map).1.map(|()| surface)
        };
        cover().map_err(|e| e.about(format_args!("cannot draw into window {parent:#x}")))
    }

    /// Creates a surface on `$DISPLAY` that is never shown, for tests and tools.
    ///
    /// OpenGL leaves a hidden window's pixels undefined, so use a render target for anything that you read back.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn hidden(size: Extent2D, samples: u32) -> Result<Self> {
        check_surface_size(size)?;
        let connection = Connection::open(None)?;
        // SAFETY: the display is open.
        let root = unsafe { (connection.xlib.XDefaultRootWindow)(connection.display) };
        Self::create(connection, root, size, samples)
    }

    fn create(
        connection: &'static Connection,
        parent: Window,
        size: Extent2D,
        samples: u32,
    ) -> Result<Self> {
        let visual = visual::choose(connection, screen_of(connection, parent)?, samples)?;
        Self::with_visual(connection, parent, size, visual)
    }

    /// Keeps the toolkit's window for as long as any clone of this surface lives.
    pub(in crate::platform) fn keeping(self, window: Box<dyn Any>) -> Self {
        self.0.owner.get_or_init(|| window);
        self
    }

    /// A window of the same visual that is never shown.
    pub(super) fn sibling(&self) -> Result<&Self> {
        let SurfaceWindow { connection, visual, sibling, .. } = &*self.0;
        if let Some(sibling) = sibling.get() {
            return Ok(sibling);
        }
        // SAFETY: the display is open, and has the visual's screen.
        let root = unsafe { (connection.xlib.XRootWindow)(connection.display, visual.info.screen) };
        let made = Self::with_visual(connection, root, Extent2D::new(1, 1), *visual)?;
        Ok(sibling.get_or_init(|| made))
    }

    fn with_visual(
        connection: &'static Connection,
        parent: Window,
        size: Extent2D,
        visual: Visual,
    ) -> Result<Self> {
        let Connection { xlib, display, .. } = *connection;
        // SAFETY: the display is open, the visual is one of its own, and all-zero window attributes
        // are valid. Whatever the server refuses is a recorded error.
        let ((colormap, window), outcome) = connection.checked(|| unsafe {
            let root = (xlib.XRootWindow)(display, visual.info.screen);
            let mut attributes: xlib::XSetWindowAttributes = std::mem::zeroed();
            attributes.colormap =
                (xlib.XCreateColormap)(display, root, visual.info.visual, xlib::AllocNone);
            attributes.event_mask = xlib::StructureNotifyMask;
            // Until the next present, a resized window keeps its contents, and new areas are black.
            attributes.bit_gravity = xlib::NorthWestGravity;
            attributes.background_pixel =
                !(visual.info.red_mask | visual.info.green_mask | visual.info.blue_mask)
                    & 0xFFFF_FFFF;
            let window = (xlib.XCreateWindow)(
                display,
                parent,
                0,
                0,
                size.width,
                size.height,
                0,
                visual.info.depth,
                xlib::InputOutput as u32,
                visual.info.visual,
                xlib::CWColormap
                    | xlib::CWBorderPixel
                    | xlib::CWEventMask
                    | xlib::CWBitGravity
                    | xlib::CWBackPixel,
                &mut attributes,
            );
            (attributes.colormap, window)
        });
        let (size, destroyed, sibling) = (Cell::new(size), Cell::new(false), OnceCell::new());
        let window = SurfaceWindow {
            connection,
            visual,
            colormap,
            window,
            parent,
            size,
            destroyed,
            sibling,
            owner: OnceCell::new(),
        };
        outcome.map(|()| Self(Rc::new(window)))
    }

    /// Sets an empty input shape. Otherwise the pointer is in this window and not in the toolkit's, which then gets
    /// a leave event at each button release.
    fn set_empty_input_shape(&self) -> Result<()> {
        type CombineRectangles = unsafe extern "C" fn(
            *mut xlib::Display,
            Window,
            c_int,
            c_int,
            c_int,
            *const xlib::XRectangle,
            c_int,
            c_int,
            c_int,
        );
        const SHAPE_INPUT: c_int = 2;
        const SHAPE_SET: c_int = 0;
        const UNSORTED: c_int = 0;
        // It is never unloaded, because it leaves hooks in the display.
        static XEXT: OnceLock<Result<libloading::Library>> = OnceLock::new();
        let failed = |e: libloading::Error| error!(Surface, "cannot use libXext: {e}");
        // SAFETY: the type is that of `shape.h`. The display is open, no rectangle is read, and a
        // dead window is only a recorded error.
        unsafe {
            let xext =
                XEXT.get_or_init(|| libloading::Library::new("libXext.so.6").map_err(failed));
            let combine = xext.as_ref().map_err(Clone::clone)?.get(b"XShapeCombineRectangles");
            let combine: CombineRectangles = *combine.map_err(failed)?;
            let display = self.0.connection.display;
            combine(display, self.id(), SHAPE_INPUT, 0, 0, null(), 0, SHAPE_SET, UNSORTED);
        }
        Ok(())
    }

    /// The size in pixels.
    pub fn size(&self) -> Extent2D {
        self.0.size.get()
    }

    /// The actual number of samples per pixel; 1 without multisampling.
    pub fn samples(&self) -> u32 {
        self.0.visual.samples
    }

    /// Resizes the window and its back buffer, without presenting. It makes a round trip to the server, so it
    /// detects a window that has only just been destroyed.
    pub(crate) fn resize(&self, size: Extent2D) -> Result<()> {
        check_surface_size(size)?;
        let Connection { xlib, display, .. } = *self.0.connection;
        // SAFETY: the display is open, and a dead window is only a recorded error.
        unsafe { (xlib.XResizeWindow)(display, self.id(), size.width, size.height) };
        self.0.connection.sync();
        self.check_alive()?;
        if self.0.size.replace(size) == size { Ok(()) } else { self.rebind_context() }
    }

    /// Fails once the window has been destroyed from outside. It does not wait for the server.
    pub(crate) fn check_alive(&self) -> Result<()> {
        self.0.read_events();
        let SurfaceWindow { parent, connection, destroyed, .. } = &*self.0;
        ensure!(
            !destroyed.get(),
            Surface,
            "window {parent:#x} on X display {:?} has been destroyed",
            connection.name
        );
        Ok(())
    }

    pub(super) fn id(&self) -> Window {
        self.0.window
    }

    pub(super) fn visual(&self) -> &Visual {
        &self.0.visual
    }

    pub(super) fn connection(&self) -> &'static Connection {
        self.0.connection
    }
}

impl SurfaceWindow {
    fn read_events(&self) {
        let Connection { xlib, display, .. } = *self.connection;
        let mut event = xlib::XEvent { pad: [0; 24] };
        let mask = xlib::StructureNotifyMask;
        // SAFETY: the display is open, and `event` has room for any event.
        while unsafe { (xlib.XCheckWindowEvent)(display, self.window, mask, &mut event) } != 0 {
            if event.get_type() == xlib::DestroyNotify {
                self.destroyed.set(true);
            }
        }
    }
}

impl Drop for SurfaceWindow {
    fn drop(&mut self) {
        let Connection { xlib, display, .. } = *self.connection;
        // SAFETY: the display is open, and a dead window is only a recorded error. Every context
        // holds the surfaces that it draws into, so none uses this one any more.
        unsafe {
            (xlib.XDestroyWindow)(display, self.window);
            (xlib.XFreeColormap)(display, self.colormap);
        }
        self.connection.sync();
        self.read_events();
    }
}

impl fmt::Debug for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Surface")
            .field("window", &self.id())
            .field("size", &self.size())
            .field("samples", &self.samples())
            .finish()
    }
}

fn screen_of(connection: &Connection, window: Window) -> Result<c_int> {
    let Connection { xlib, display, .. } = *connection;
    let mut attributes = MaybeUninit::<xlib::XWindowAttributes>::uninit();
    // SAFETY: the display is open, and Xlib fills `attributes` whenever it returns non-zero.
    let (screen, outcome) = connection.checked(|| unsafe {
        ((xlib.XGetWindowAttributes)(display, window, attributes.as_mut_ptr()) != 0)
            .then(|| (xlib.XScreenNumberOfScreen)(attributes.assume_init().screen))
    });
    outcome?;
    screen.ok_or_else(|| error!(Surface, "X display {:?} has no such window", connection.name))
}
