//! Vsync with a timeout.
//!
//! A compositor sends no frame callback to a window that it does not show, and EGL's own vsync waits for
//! that callback with no limit. So EGL is told never to wait, and the waiting is done here.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, poll};
use wayland_client::backend::WaylandError;
use wayland_client::protocol::wl_callback::{self, WlCallback};
use wayland_client::protocol::wl_surface::WlSurface;
use wayland_client::{Connection, Dispatch, EventQueue, QueueHandle};

use crate::error::{Error, Result, error};

/// No monitor is this slow, so a window whose callback takes longer is hidden.
const HIDDEN_AFTER: Duration = Duration::from_millis(100);
/// The frame time of a hidden window.
const HIDDEN_FRAME: Duration = Duration::from_micros(16_667);

pub(super) struct FramePacer {
    connection: Connection,
    queue: EventQueue<Callback>,
    callback: Callback,
    last_frame: Instant,
}

/// When the pending frame callback was requested.
struct Callback(Option<Instant>);

impl Dispatch<WlCallback, ()> for Callback {
    fn event(
        this: &mut Self,
        _: &WlCallback,
        _: wl_callback::Event,
        _: &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        this.0 = None;
    }
}

fn failed(cause: impl std::fmt::Display) -> Error {
    error!(Surface, "the connection to the Wayland display has failed: {cause}")
}

impl FramePacer {
    pub fn new(connection: &Connection) -> Self {
        let queue = connection.new_event_queue();
        let connection = connection.clone();
        Self { connection, queue, callback: Callback(None), last_frame: Instant::now() }
    }

    /// Waits until the compositor wants a frame. A commit of the surface must follow.
    pub fn wait(&mut self, surface: &WlSurface) -> Result<()> {
        loop {
            self.queue.dispatch_pending(&mut self.callback).map_err(failed)?;
            // That call hides the error of a broken connection. Its events then stay queued, so no read could begin.
            self.connection.backend().last_error().map_or(Ok(()), |cause| Err(failed(cause)))?;
            let Some(asked) = self.callback.0 else { break };
            let deadline = (asked + HIDDEN_AFTER).max(self.last_frame + HIDDEN_FRAME);
            if !self.read_events(deadline.saturating_duration_since(Instant::now()))? {
                break;
            }
        }
        self.last_frame = Instant::now();
        if self.callback.0.is_none() {
            surface.frame(&self.queue.handle(), ());
            self.callback.0 = Some(self.last_frame);
        }
        Ok(())
    }

    /// Returns false if no event arrives within `timeout`.
    fn read_events(&self, timeout: Duration) -> Result<bool> {
        let Some(reader) = self.queue.prepare_read() else { return Ok(true) };
        let socket = reader.connection_fd();
        let timeout = timeout.try_into().map_err(failed)?;
        match poll(&mut [PollFd::new(&socket, PollFlags::IN)], Some(&timeout)) {
            Ok(0) => Ok(false),
            Err(rustix::io::Errno::INTR) => Ok(true),
            Err(cause) => Err(failed(cause)),
            Ok(_) => match reader.read() {
                Err(WaylandError::Io(cause)) if cause.kind() == ErrorKind::WouldBlock => Ok(true),
                outcome => outcome.map(|_| true).map_err(failed),
            },
        }
    }
}
