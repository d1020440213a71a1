//! X11 windows as a caller makes them.

use std::num::NonZeroU32;

use cna_llgl::glam::UVec2;
use cna_llgl::raw_window_handle::*;
use cna_llgl::{Color, DeviceOptions, GraphicsDevice};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    ColormapAlloc, ConfigureWindowAux, ConnectionExt, CreateWindowAux, ImageFormat, StackMode,
    WindowClass,
};
use x11rb::rust_connection::RustConnection;

pub struct Handles(pub RawWindowHandle, pub RawDisplayHandle);

impl HasWindowHandle for Handles {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        // SAFETY: X11 handles are plain numbers, and the others are refused unread.
        Ok(unsafe { WindowHandle::borrow_raw(self.0) })
    }
}

impl HasDisplayHandle for Handles {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        // SAFETY: as above.
        Ok(unsafe { DisplayHandle::borrow_raw(self.1) })
    }
}

pub fn xlib(window: u32) -> Handles {
    Handles(XlibWindowHandle::new(window.into()).into(), XlibDisplayHandle::new(None, 0).into())
}

pub fn xcb(window: u32) -> Handles {
    Handles(
        XcbWindowHandle::new(NonZeroU32::new(window).unwrap()).into(),
        XcbDisplayHandle::new(None, 0).into(),
    )
}

/// A shown window in the top right of the screen. No window manager moves it.
pub struct Window {
    pub x: RustConnection,
    pub id: u32,
}

impl Window {
    /// The window is at least 16x16, so that a back buffer can grow a little.
    pub fn new(size: UVec2) -> Self {
        Self::of_depth(size.max(UVec2::splat(16)), 24).expect("a window should open")
    }

    /// Creates a window with the first visual of this depth.
    pub fn of_depth(size: UVec2, depth: u8) -> anyhow::Result<Self> {
        let (x, screen) = x11rb::connect(None)?;
        let screen = &x.setup().roots[screen];
        let visual =
            screen.allowed_depths.iter().find(|d| d.depth == depth).unwrap().visuals[0].visual_id;
        let (id, colormap) = (x.generate_id()?, x.generate_id()?);
        x.create_colormap(ColormapAlloc::NONE, colormap, screen.root, visual)?;
        let settings =
            CreateWindowAux::new().colormap(colormap).border_pixel(0).override_redirect(1);
        let (left, class) =
            ((screen.width_in_pixels - size.x as u16) as i16, WindowClass::INPUT_OUTPUT);
        let (width, height) = (size.x as u16, size.y as u16);
        x.create_window(
            depth,
            id,
            screen.root,
            left,
            0,
            width,
            height,
            0,
            class,
            visual,
            &settings,
        )?;
        x.map_window(id)?.check()?;
        Ok(Self { x, id })
    }

    pub fn handles(&self) -> Handles {
        xcb(self.id)
    }

    pub fn destroy(&self) {
        self.x.destroy_window(self.id).unwrap().check().unwrap();
    }

    pub fn open(&self, options: DeviceOptions) -> cna_llgl::Result<GraphicsDevice> {
        GraphicsDevice::new(&self.handles(), options.with_vsync(false))
    }

    /// The pixels that the X server shows for the device's window. Covered pixels are undefined, so the window is
    /// raised first.
    pub fn shown(&self, width: u16, height: u16) -> anyhow::Result<Vec<Color>> {
        self.x
            .configure_window(self.id, &ConfigureWindowAux::new().stack_mode(StackMode::ABOVE))?;
        let child = self.x.query_tree(self.id)?.reply()?.children[0];
        let image =
            self.x.get_image(ImageFormat::Z_PIXMAP, child, 0, 0, width, height, !0)?.reply()?;
        Ok(image.data.chunks(4).map(|bgr| Color::rgb(bgr[2], bgr[1], bgr[0])).collect())
    }
}
