//! The process's one event loop, which each game borrows in turn.
//!
//! Events are pumped instead of delivered to a callback, so the game runs outside winit's stack. Its panics then
//! cannot poison the event loop, and can be distinguished from winit's.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, DeviceEvents, EventLoop};
use winit::platform::pump_events::{EventLoopExtPumpEvents, PumpStatus};
use winit::window::{CustomCursor, CustomCursorSource, Window, WindowAttributes, WindowId};

use super::desktop::choose_display;
use crate::error::{Result, bail};
use crate::platform::desktop::{NativeEvent, WindowSystem};
use crate::platform::event_loop;

thread_local! {
    /// winit allows one event loop per process, which cannot change threads. It is stored here between games, and
    /// never dropped, since OpenGL may use its connection until the process ends.
    static IDLE_LOOP: RefCell<Option<ManuallyDrop<EventLoop<()>>>> = const { RefCell::new(None) };
}

/// Returns the event loop to `IDLE_LOOP` when dropped.
pub(in crate::platform) struct BorrowedLoop(Option<ManuallyDrop<EventLoop<()>>>);

impl BorrowedLoop {
    /// The first game of a process decides its window system.
    pub fn take(wanted: WindowSystem) -> Result<Self> {
        if let Some(event_loop) = IDLE_LOOP.take() {
            return Ok(Self(Some(event_loop)));
        }
        let mut builder = EventLoop::builder();
        let display = choose_display(&mut builder, wanted)?;
        Ok(Self(Some(ManuallyDrop::new(event_loop::build(&mut builder, &display)?))))
    }

    pub fn create_window(&mut self, attributes: WindowAttributes) -> Result<Window> {
        let mut opener = Opener { attributes, window: None };
        loop {
            self.run_once(Duration::ZERO, &mut opener)?;
            if let Some(window) = opener.window {
                return window;
            }
        }
    }

    pub fn create_cursor(&self, source: CustomCursorSource) -> Result<CustomCursor> {
        let event_loop = self.0.as_ref().expect("only dropping gives the loop back");
        Ok(event_loop.create_custom_cursor(source))
    }

    /// Requests reach the server in order, so none needs waiting for.
    pub fn finish_requests(&self) {}

    /// Waits up to `timeout` for events, and passes one window's events and all device events to `handle`.
    pub fn pump(
        &mut self,
        timeout: Duration,
        window: Option<WindowId>,
        handle: impl FnMut(NativeEvent),
    ) -> Result<()> {
        self.run_once(timeout, &mut Listener { window, handle })
    }

    fn run_once(
        &mut self,
        timeout: Duration,
        mut handler: &mut dyn ApplicationHandler,
    ) -> Result<()> {
        let event_loop = self.0.as_mut().expect("only dropping gives the loop back");
        // winit unwraps its queries about a window, which fail if it has just been destroyed.
        let pump = AssertUnwindSafe(|| event_loop.pump_app_events(Some(timeout), &mut handler));
        match catch_unwind(pump) {
            Ok(PumpStatus::Continue) => Ok(()),
            Ok(PumpStatus::Exit(code)) => {
                bail!(Surface, "the connection to the display has failed (error {code})")
            }
            Err(_) => bail!(Surface, "the window has been destroyed, or its display has failed"),
        }
    }
}

impl Drop for BorrowedLoop {
    fn drop(&mut self) {
        // winit may queue the request that destroys the window in one iteration, and flush it only in the next. If
        // that fails, the window is gone anyway.
        let _ = (0..2).try_for_each(|_| self.pump(Duration::ZERO, None, |_| {}));
        IDLE_LOOP.set(self.0.take());
    }
}

struct Listener<F> {
    window: Option<WindowId>,
    handle: F,
}

impl<F: FnMut(NativeEvent)> ApplicationHandler for Listener<F> {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, _: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        if self.window == Some(id) {
            (self.handle)(NativeEvent::Window(event));
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        (self.handle)(NativeEvent::Device(event));
    }
}

/// winit creates windows only inside a callback.
struct Opener {
    attributes: WindowAttributes,
    window: Option<Result<Window>>,
}

impl ApplicationHandler for Opener {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}

    fn about_to_wait(&mut self, active: &ActiveEventLoop) {
        // An unfocused window receives wheel events too.
        active.listen_device_events(DeviceEvents::Always);
        self.window
            .get_or_insert_with(|| event_loop::create_window(active, self.attributes.clone()));
    }
}
