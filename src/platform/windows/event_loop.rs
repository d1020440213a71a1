//! The game's side of the [window thread](super::window_thread), which each game borrows in turn.

use std::cell::RefCell;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::Duration;

use winit::window::{CustomCursor, CustomCursorSource, Window, WindowAttributes, WindowId};

use super::window_thread::{Message, WindowThread, ended};
use crate::error::Result;
use crate::platform::desktop::{NativeEvent, WindowSystem};
use crate::platform::event_loop;

/// Even with a long time step, a game notices within this time that its window has been closed.
const LONGEST_SLEEP: Duration = Duration::from_millis(50);

thread_local! {
    /// The event loop is stored here between games.
    static IDLE_LOOP: RefCell<Option<(WindowThread, Receiver<Message>)>> = const { RefCell::new(None) };
}

/// Returns the event loop to `IDLE_LOOP` when dropped.
pub(in crate::platform) struct BorrowedLoop {
    pub(super) thread: WindowThread,
    /// It is `None` only while this is dropped.
    messages: Option<Receiver<Message>>,
}

impl BorrowedLoop {
    pub fn take(_: WindowSystem) -> Result<Self> {
        let (thread, messages) = IDLE_LOOP.take().map_or_else(WindowThread::start, Ok)?;
        Ok(Self { thread, messages: Some(messages) })
    }

    pub fn create_window(&mut self, attributes: WindowAttributes) -> Result<Window> {
        self.thread.run(|active| event_loop::create_window(active, attributes))?
    }

    pub fn create_cursor(&self, source: CustomCursorSource) -> Result<CustomCursor> {
        self.thread.run(|active| active.create_custom_cursor(source))
    }

    pub fn finish_requests(&self) {
        self.thread.finish_requests();
    }

    /// Waits up to `timeout`, and passes one window's events and all device events to `handle`.
    pub fn pump(
        &mut self,
        timeout: Duration,
        window: Option<WindowId>,
        mut handle: impl FnMut(NativeEvent),
    ) -> Result<()> {
        // A wait on the channel would end only at a tick of the system, every 15.6 ms. Rust's sleep has a
        // high-resolution timer.
        if !timeout.is_zero() {
            std::thread::sleep(timeout.min(LONGEST_SLEEP));
        }
        let messages = self.messages.as_ref().expect("only dropping gives the loop back");
        loop {
            match messages.try_recv() {
                Ok((id, event)) if id.is_none() || id == window => handle(event),
                Ok(_) => {}
                Err(TryRecvError::Empty) => return Ok(()),
                Err(TryRecvError::Disconnected) => return Err(ended()),
            }
        }
    }
}

impl Drop for BorrowedLoop {
    fn drop(&mut self) {
        // The window is gone once this returns.
        self.finish_requests();
        let _ = self.pump(Duration::ZERO, None, |_| {});
        IDLE_LOOP.set(self.messages.take().map(|messages| (self.thread.clone(), messages)));
    }
}
