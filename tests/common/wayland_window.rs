//! A Wayland window as a caller makes it, with a connection of its own.

use std::ptr::NonNull;

use cna_llgl::anyhow::Result;
use cna_llgl::raw_window_handle::*;
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_compositor::WlCompositor;
use wayland_client::protocol::wl_registry::{self, WlRegistry};
use wayland_client::protocol::wl_surface::WlSurface;
use wayland_client::{Connection, Dispatch, Proxy, QueueHandle, delegate_noop};
use wayland_protocols::xdg::shell::client::xdg_surface::{self, XdgSurface};
use wayland_protocols::xdg::shell::client::xdg_toplevel::XdgToplevel;
use wayland_protocols::xdg::shell::client::xdg_wm_base::XdgWmBase;

struct Events;

delegate_noop!(Events: ignore WlCompositor);
delegate_noop!(Events: ignore WlSurface);
delegate_noop!(Events: ignore XdgWmBase);
delegate_noop!(Events: ignore XdgToplevel);

impl Dispatch<WlRegistry, GlobalListContents> for Events {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

impl Dispatch<XdgSurface, ()> for Events {
    fn event(
        _: &mut Self,
        surface: &XdgSurface,
        event: xdg_surface::Event,
        _: &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let xdg_surface::Event::Configure { serial } = event {
            surface.ack_configure(serial);
        }
    }
}

/// Dropping it closes the connection without destroying the surface first.
pub struct WaylandWindow {
    pub connection: Connection,
    pub compositor: WlCompositor,
    surface: WlSurface,
    roles: (XdgToplevel, XdgSurface),
}

impl WaylandWindow {
    pub fn new() -> Result<Self> {
        let connection = Connection::connect_to_env()?;
        let (globals, mut queue) = registry_queue_init::<Events>(&connection)?;
        let events = &queue.handle();
        let compositor: WlCompositor = globals.bind(events, 4..=4, ())?;
        let surface = compositor.create_surface(events, ());
        let shell: XdgWmBase = globals.bind(events, 1..=1, ())?;
        let role = shell.get_xdg_surface(&surface, events, ());
        let toplevel = role.get_toplevel(events, ());
        toplevel.set_title("Own window".to_owned());
        surface.commit();
        // sway sends the first configuration when it is next idle.
        for _ in 0..2 {
            queue.roundtrip(&mut Events)?;
        }
        Ok(Self { connection, compositor, surface, roles: (toplevel, role) })
    }

    /// Destroys the surface, and leaves the connection open.
    pub fn destroy(&self) {
        self.roles.0.destroy();
        self.roles.1.destroy();
        self.surface.destroy();
    }
}

impl HasWindowHandle for WaylandWindow {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        let surface =
            NonNull::new(self.surface.id().as_ptr().cast()).ok_or(HandleError::Unavailable)?;
        // SAFETY: the surface has not been destroyed.
        Ok(unsafe { WindowHandle::borrow_raw(WaylandWindowHandle::new(surface).into()) })
    }
}

impl HasDisplayHandle for WaylandWindow {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        let display = NonNull::new(self.connection.backend().display_ptr().cast()).unwrap();
        // SAFETY: the connection is open for as long as this is borrowed.
        Ok(unsafe { DisplayHandle::borrow_raw(WaylandDisplayHandle::new(display).into()) })
    }
}
