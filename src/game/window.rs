//! The window and its events.
//!
//! Events are pumped rather than handed a callback, so that the game runs outside winit's stack:
//! its panics cannot poison the event loop, and winit's can be told from them.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::time::Duration;

use glam::{IVec2, UVec2};
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalPosition};
use winit::error::EventLoopError;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, DeviceEvents, EventLoop};
use winit::platform::pump_events::{EventLoopExtPumpEvents, PumpStatus};
use winit::window::{CustomCursorSource, WindowAttributes, WindowId};

use super::GameOptions;
use crate::error::{Error, Result, bail, ensure, error};
use crate::platform::{MAX_SURFACE_SIDE, desktop};

/// A longer title would not fit in one request to every X server.
const MAX_TITLE_BYTES: usize = 65536;

thread_local! {
    /// winit makes one event loop a process, which cannot change threads. It rests here between
    /// games, and is never dropped because Xlib may be gone by the time that the thread ends.
    static IDLE_LOOP: RefCell<Option<ManuallyDrop<EventLoop<()>>>> = const { RefCell::new(None) };
}

/// The process's event loop, which goes back to its thread when dropped.
#[derive(Debug)]
struct LoopLease(Option<ManuallyDrop<EventLoop<()>>>);

impl LoopLease {
    fn take() -> Result<Self> {
        // winit does not try to connect a second time, so the cause has to be kept.
        static FAILURE: OnceLock<Error> = OnceLock::new();

        if let Some(event_loop) = IDLE_LOOP.take() {
            return Ok(Self(Some(event_loop)));
        }
        if let Some(failure) = FAILURE.get() {
            return Err(failure.clone());
        }
        let display = desktop::default_display_name()?;
        // winit panics when a library that it loads at run time is missing.
        let cause = match catch_unwind(desktop::event_loop) {
            Ok(Ok(event_loop)) => return Ok(Self(Some(ManuallyDrop::new(event_loop)))),
            Ok(Err(EventLoopError::RecreationAttempt)) => bail!(
                InvalidOperation,
                "the event loop is taken: a process runs one game at a time, all on one thread"
            ),
            Ok(Err(cause)) => without_source_path(&cause),
            Err(panic) => panic.downcast_ref::<String>().cloned().unwrap_or_default(),
        };
        let failure = error!(Surface, "cannot open X display {display:?}: {cause}");
        Err(FAILURE.get_or_init(|| failure).clone())
    }

    /// Waits up to `timeout` for events, and hands over all that have come.
    fn pump(&mut self, timeout: Duration, handler: &mut impl ApplicationHandler) -> Result<()> {
        let event_loop = self.0.as_mut().expect("only dropping empties a lease");
        // winit unwraps its questions about a window, which fail if it has just been destroyed.
        let pump = AssertUnwindSafe(|| event_loop.pump_app_events(Some(timeout), handler));
        match catch_unwind(pump) {
            Ok(PumpStatus::Continue) => Ok(()),
            Ok(PumpStatus::Exit(code)) => bail!(Surface, "cannot read X events (error {code})"),
            Err(_) => bail!(Surface, "the window has been destroyed, or its display has failed"),
        }
    }
}

impl Drop for LoopLease {
    fn drop(&mut self) {
        // This sends the request that destroys the window. If it fails, the window is gone anyway.
        let _ = self.pump(Duration::ZERO, &mut Listener(None, |_| {}));
        IDLE_LOOP.set(self.0.take());
    }
}

/// winit starts a message with the file and line that it came from.
fn without_source_path(cause: &dyn std::fmt::Display) -> String {
    let text = cause.to_string();
    let start = text.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
    start.map_or(text.as_str(), |(_, message)| message).to_owned()
}

pub(super) enum NativeEvent {
    Window(WindowEvent),
    /// It comes before the window's event for the same input, if there is one.
    Device(DeviceEvent),
}

/// Hands over the events of one window, and those of devices.
struct Listener<F>(Option<WindowId>, F);

impl<F: FnMut(NativeEvent)> ApplicationHandler for Listener<F> {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, _: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        if self.0 == Some(id) {
            self.1(NativeEvent::Window(event));
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        self.1(NativeEvent::Device(event));
    }
}

/// winit makes windows only inside a callback.
struct Opener {
    attributes: WindowAttributes,
    window: Option<Result<winit::window::Window>>,
}

impl ApplicationHandler for Opener {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        // The wheel turns over a window that has no focus too.
        event_loop.listen_device_events(DeviceEvents::Always);
        self.window.get_or_insert_with(|| {
            event_loop
                .create_window(self.attributes.clone())
                .map_err(|e| error!(Surface, "cannot open a window: {}", without_source_path(&e)))
        });
    }
}

#[derive(Debug)]
pub(super) struct Window {
    /// `None` only while the window is being dropped.
    native: Option<winit::window::Window>,
    events: LoopLease,
}

impl Window {
    /// Opens the window, hidden.
    pub fn open(options: &GameOptions) -> Result<Self> {
        let [width, height] = options.size.to_array();
        check_title(&options.title)?;
        check_size(options.size)?;
        options.position.map_or(Ok(()), check_position)?;
        let mut attributes = WindowAttributes::default()
            .with_title(&options.title)
            .with_inner_size(LogicalSize::new(width, height))
            .with_resizable(options.resizable)
            .with_decorations(!options.borderless)
            .with_visible(false);
        attributes.position = options.position.map(|at| PhysicalPosition::new(at.x, at.y).into());

        let mut events = LoopLease::take()?;
        let mut opener = Opener { attributes, window: None };
        loop {
            events.pump(Duration::ZERO, &mut opener)?;
            if let Some(native) = opener.window {
                return Ok(Self { native: Some(native?), events });
            }
        }
    }

    pub fn native(&self) -> &winit::window::Window {
        self.native.as_ref().expect("only dropping takes the window")
    }

    /// Waits up to `timeout` for events, and hands over all that have come for this window, or from a
    /// device.
    pub fn pump(&mut self, timeout: Duration, handle: impl FnMut(NativeEvent)) -> Result<()> {
        let ours = Some(self.native().id());
        self.events.pump(timeout, &mut Listener(ours, handle))
    }

    /// The size in pixels, as the server has it now.
    pub fn size(&self) -> Result<UVec2> {
        self.request(|window| <[u32; 2]>::from(window.inner_size()).into())
    }

    /// The corner of the frame, as the server has it now.
    pub fn position(&self) -> Result<IVec2> {
        let position = self.request(|window| window.outer_position())?;
        position.map(|at| IVec2::new(at.x, at.y)).map_err(|cause| error!(Surface, "{cause}"))
    }

    pub fn move_to(&self, position: IVec2) -> Result<()> {
        self.request(|window| {
            window.set_outer_position(PhysicalPosition::new(position.x, position.y))
        })
    }

    pub fn set_custom_cursor(&self, source: CustomCursorSource) -> Result<()> {
        let event_loop = self.events.0.as_ref().expect("only dropping empties a lease");
        self.request(|window| window.set_cursor(event_loop.create_custom_cursor(source)))
    }

    pub fn is_fullscreen(&self) -> bool {
        self.request(|window| window.fullscreen().is_some()).unwrap_or(false)
    }

    /// Runs a request that winit would panic on if the window had just been destroyed.
    pub fn request<T>(&self, request: impl FnOnce(&winit::window::Window) -> T) -> Result<T> {
        catch_unwind(AssertUnwindSafe(|| request(self.native()))).map_err(|_| self.destroyed())
    }

    pub fn destroyed(&self) -> Error {
        error!(Surface, "window {:#x} has been destroyed", u64::from(self.native().id()))
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        // After one panic about a window, winit panics again on its poisoned lock, but frees it.
        let native = self.native.take();
        let _ = catch_unwind(AssertUnwindSafe(|| drop(native)));
    }
}

pub(super) fn check_size(UVec2 { x: width, y: height }: UVec2) -> Result<()> {
    ensure!(
        width.min(height) > 0 && width.max(height) <= MAX_SURFACE_SIDE,
        OutOfRange,
        "a window of {width}x{height} is outside the limit of 1 to {MAX_SURFACE_SIDE} a side"
    );
    Ok(())
}

pub(super) fn check_position(position: IVec2) -> Result<()> {
    let fits = position.to_array().iter().all(|&n| i16::try_from(n).is_ok());
    ensure!(fits, OutOfRange, "a window position of {position} is outside -32768 to 32767");
    Ok(())
}

pub(super) fn check_title(title: &str) -> Result<()> {
    ensure!(
        title.len() <= MAX_TITLE_BYTES,
        OutOfRange,
        "a title of {} bytes is over the limit of {MAX_TITLE_BYTES}",
        title.len()
    );
    ensure!(!title.contains('\0'), InvalidArgument, "the title {title:?} holds a NUL character");
    Ok(())
}
