//! The thread that owns the games' windows.
//!
//! While the user drags or resizes a window, holds one of its buttons or has its menu open, Windows blocks the
//! window's thread in a modal loop. So the game runs on another thread, which receives the events over a channel.
//! It keeps updating and drawing meanwhile, and a long load never makes the window look hung.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::Graphics::Gdi::{BLACKNESS, GetDC, PatBlt, ReleaseDC};
use windows_sys::Win32::UI::WindowsAndMessaging::MSG;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, RawKeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy};
use winit::keyboard::{Key, KeyCode, NamedKey, PhysicalKey};
use winit::platform::windows::EventLoopBuilderExtWindows;
use winit::window::WindowId;

use super::queries;
use super::raw_input::RawMouse;
use crate::error::{Result, error};
use crate::platform::desktop::NativeEvent;
use crate::platform::event_loop;

/// How long the game waits for the window thread, which the user may be blocking.
const PATIENCE: Duration = Duration::from_millis(250);

/// An event and its window, which is `None` for a device event.
pub(super) type Message = (Option<WindowId>, NativeEvent);
type Task = Box<dyn FnOnce(&ActiveEventLoop, &Sender<Message>) + Send>;

#[derive(Clone)]
pub(super) struct WindowThread {
    tasks: EventLoopProxy<Task>,
    /// How many of the tasks of [`run_in_turn`](Self::run_in_turn) have not ended.
    unfinished: Arc<AtomicUsize>,
}

impl WindowThread {
    /// Starts the thread, which runs until the process ends.
    pub fn start() -> Result<(Self, Receiver<Message>)> {
        let ((messages, receiver), (report, started)) = (mpsc::channel(), mpsc::channel());
        let run = move || match build(messages.clone()) {
            Ok(event_loop) => {
                let _ = report.send(Ok(event_loop.create_proxy()));
                // If it ends, the channel closes, which the game reports.
                let _ = event_loop.run_app(&mut Forwarder::new(messages));
            }
            Err(error) => drop(report.send(Err(error))),
        };
        let thread = std::thread::Builder::new().name("window".to_owned()).spawn(run);
        thread.map_err(|cause| error!(OutOfMemory, "cannot start the window's thread: {cause}"))?;
        let tasks = started.recv().map_err(|_| ended())??;
        Ok((Self { tasks, unfinished: Arc::default() }, receiver))
    }

    /// Waits for the task, however long that takes.
    pub fn run<T: Send + 'static>(
        &self,
        task: impl FnOnce(&ActiveEventLoop) -> T + Send + 'static,
    ) -> Result<T> {
        let (sender, result) = mpsc::channel();
        let task: Task = Box::new(move |event_loop, _| drop(sender.send(task(event_loop))));
        self.tasks.send_event(task).map_err(|_| ended())?;
        result.recv().map_err(|_| ended())
    }

    /// Runs the task after all earlier requests to winit. The game does not wait if the thread is known to be
    /// blocked, as it is while the mouse is down on a title bar button.
    pub fn run_in_turn(&self, task: impl FnOnce(&Sender<Message>) + Send + 'static) {
        let ((sender, done), unfinished) = (mpsc::channel::<()>(), self.unfinished.clone());
        let is_held_up = unfinished.fetch_add(1, Ordering::Relaxed) > 0;
        // If the thread has ended, reading the events reports that.
        let _ = self.tasks.send_event(Box::new(move |_, messages| {
            task(messages);
            unfinished.fetch_sub(1, Ordering::Relaxed);
            drop(sender);
        }));
        if !is_held_up {
            let _ = done.recv_timeout(PATIENCE);
        }
    }

    /// winit only posts a request from another thread. This waits until those so far are carried out.
    pub fn finish_requests(&self) {
        self.run_in_turn(|_| {});
    }
}

pub(super) fn ended() -> crate::error::Error {
    error!(Surface, "the window's thread has failed")
}

fn build(messages: Sender<Message>) -> Result<EventLoop<Task>> {
    let (mut builder, mut mouse) = (EventLoop::with_user_event(), RawMouse::default());
    builder.with_any_thread(true).with_msg_hook(move |message| {
        // SAFETY: winit passes the `MSG` that it has just been given.
        if let Some(motion) = mouse.motion_in(unsafe { &*message.cast::<MSG>() }) {
            let event = DeviceEvent::MouseMotion { delta: motion.into() };
            let _ = messages.send((None, NativeEvent::Device(event)));
        }
        false
    });
    event_loop::build(&mut builder, "the desktop")
}

struct Forwarder {
    messages: Sender<Message>,
    /// The last window to have been painted.
    window: HWND,
    /// The Shift keys that are down.
    shifts: Vec<PhysicalKey>,
    /// winit reports new modifiers before the key that changed them. They are delayed until after it.
    modifiers: Option<Message>,
}

impl Forwarder {
    fn new(messages: Sender<Message>) -> Self {
        Self { messages, window: 0, shifts: Vec::new(), modifiers: None }
    }

    fn send(&mut self, window: Option<WindowId>, event: NativeEvent) {
        self.send_modifiers();
        // It fails only once the games' thread has ended.
        let _ = self.messages.send((window, event));
    }

    fn send_modifiers(&mut self) {
        if let Some(modifiers) = self.modifiers.take() {
            let _ = self.messages.send(modifiers);
        }
    }

    /// Whether this is a release for which the window gets no event. The modal loop consumes those during it, and
    /// with both Shift keys down, Windows reports only the last release.
    fn is_missed_release(&mut self, &RawKeyEvent { physical_key, state }: &RawKeyEvent) -> bool {
        let is_shift = physical_key == KeyCode::ShiftLeft || physical_key == KeyCode::ShiftRight;
        self.shifts.retain(|&key| key != physical_key);
        self.shifts.extend((is_shift && state.is_pressed()).then_some(physical_key));
        !state.is_pressed()
            && (is_shift && !self.shifts.is_empty() || queries::is_in_modal_loop(self.window))
    }
}

impl ApplicationHandler<Task> for Forwarder {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn user_event(&mut self, event_loop: &ActiveEventLoop, task: Task) {
        task(event_loop, &self.messages);
    }

    fn window_event(&mut self, _: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let window = u64::from(id) as HWND;
        match event {
            WindowEvent::RedrawRequested if self.window != window => {
                self.window = window;
                paint_black(window);
            }
            WindowEvent::RedrawRequested => {}
            WindowEvent::ModifiersChanged(_) => {
                self.send_modifiers();
                self.modifiers = Some((Some(id), NativeEvent::Window(event)));
            }
            WindowEvent::KeyboardInput { event: ref key, .. } if is_modifier(&key.logical_key) => {
                let modifiers = self.modifiers.take();
                self.send(Some(id), NativeEvent::Window(event));
                self.modifiers = modifiers;
                self.send_modifiers();
            }
            WindowEvent::Focused(_) => {
                self.shifts.clear();
                self.send(Some(id), NativeEvent::Window(event));
            }
            _ => self.send(Some(id), NativeEvent::Window(event)),
        }
    }

    fn about_to_wait(&mut self, _: &ActiveEventLoop) {
        self.send_modifiers();
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        match &event {
            DeviceEvent::Key(key) if self.is_missed_release(key) => {
                self.send(None, NativeEvent::MissedRelease(key.physical_key));
            }
            DeviceEvent::Button { .. } => self.send(None, NativeEvent::Device(event)),
            _ => {}
        }
    }
}

fn is_modifier(key: &Key) -> bool {
    matches!(key, Key::Named(NamedKey::Shift | NamedKey::Control | NamedKey::Alt | NamedKey::Super))
}

/// A window is otherwise white until the game has loaded and drawn its first frame.
fn paint_black(window: HWND) {
    let [first, end] = queries::client_area(window);
    // SAFETY: the calls take no pointer, and only fail for a dead window.
    unsafe {
        let device_context = GetDC(window);
        PatBlt(device_context, 0, 0, end.x - first.x, end.y - first.y, BLACKNESS);
        ReleaseDC(window, device_context);
    }
}
