//! Wayland's clipboard. A paste waits for the program that copied, so it runs on a thread of its own.

use std::io;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use crate::error::{Result, error};

/// How long the program that copied has to answer.
const TIMEOUT: Duration = Duration::from_secs(4);

enum Request {
    Copy(String),
    Paste(Sender<io::Result<String>>),
}

pub(super) struct Clipboard(Sender<Request>);

impl Clipboard {
    /// Must be created before the window receives input, since the compositor allows a copy only in response to an
    /// input event.
    pub fn new(native: smithay_clipboard::Clipboard) -> Result<Self> {
        let (sender, requests) = mpsc::channel();
        let serve = move || {
            for request in requests {
                match request {
                    Request::Copy(text) => native.store(text),
                    // The receiver is gone if the paste timed out.
                    Request::Paste(answer) => _ = answer.send(native.load()),
                }
            }
        };
        let thread = std::thread::Builder::new().name("clipboard".to_owned()).spawn(serve);
        thread
            .map(|_| Self(sender))
            .map_err(|cause| error!(OutOfMemory, "cannot start the clipboard's thread: {cause}"))
    }

    /// A window with no focus is offered no text.
    pub fn text(&self) -> Result<Option<String>> {
        let (sender, answer) = mpsc::channel();
        self.send(Request::Paste(sender))?;
        let answer = answer.recv_timeout(TIMEOUT);
        Ok(answer.ok().and_then(io::Result::ok))
    }

    pub fn set_text(&self, text: &str) -> Result<()> {
        self.send(Request::Copy(text.to_owned()))
    }

    fn send(&self, request: Request) -> Result<()> {
        self.0.send(request).map_err(|_| error!(Surface, "the clipboard's thread has ended"))
    }
}
