//! Reports a fatal error or panic in a message box and a log file.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, Once, PoisonError};
use std::thread::{self, ThreadId};
use std::time::SystemTime;

use crate::error::chain_of;
use crate::graphics::GraphicsDevice;
use crate::opengl::Identity;
use crate::platform::message_box;
use crate::storage::Storage;
use crate::unwind::message_of;

const LOG: &str = "errors.log";
/// Older reports are dropped beyond this.
const MAX_LOG_BYTES: usize = 256 << 10;
const REPORT_START: &str = "== ";
/// How much of a message the box shows. The log has all of it.
const MAX_SHOWN_LINES: usize = 12;
const MAX_SHOWN_CHARACTERS: usize = 800;

/// The running game's reporter.
static REPORTER: Mutex<Option<Arc<Reporter>>> = Mutex::new(None);

thread_local! {
    /// The game thread's last panic: its message, and its location and backtrace.
    static LAST_PANIC: RefCell<Option<[String; 2]>> = const { RefCell::new(None) };
}

pub(super) struct Reporter {
    title: String,
    storage: Storage,
    thread: ThreadId,
    /// A description of the adapter and driver, once the device is open.
    graphics: Mutex<Option<String>>,
}

/// Only a panic hook sees a panic's location and stack, or sees it at all under `panic = "abort"`.
fn install_hook() {
    let earlier = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        earlier(info);
        let Some(reporter) = REPORTER.lock().unwrap_or_else(PoisonError::into_inner).clone() else {
            return;
        };
        if cfg!(panic = "unwind") && thread::current().id() != reporter.thread {
            return;
        }
        let place =
            info.location().map_or_else(String::new, |place| format!("Panicked at {place}\n"));
        let (message, details) =
            (message_of(info.payload()), format!("{place}{}", Backtrace::force_capture()));
        if cfg!(panic = "unwind") {
            LAST_PANIC.set(Some([message.to_owned(), details]));
        } else {
            reporter.report(message, &details);
        }
    }));
}

fn describe_opengl() -> String {
    match Identity::last_seen() {
        Some([adapter, version]) => format!("Adapter: {adapter}\nOpenGL driver: {version}"),
        None => "Adapter: none could be opened".to_owned(),
    }
}

impl Reporter {
    /// Runs `game`, which has closed its window by the time that it returns or unwinds.
    pub fn watch(
        title: &str,
        storage: &Storage,
        game: impl FnOnce(&Self) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        static HOOK: Once = Once::new();
        HOOK.call_once(install_hook);
        let (title, storage, thread) = (title.to_owned(), storage.clone(), thread::current().id());
        let reporter = Arc::new(Self { title, storage, thread, graphics: Mutex::new(None) });
        let swap = |new| {
            std::mem::replace(&mut *REPORTER.lock().unwrap_or_else(PoisonError::into_inner), new)
        };
        let outer = swap(Some(reporter.clone()));
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| game(&reporter)));
        swap(outer);
        match outcome {
            Ok(outcome) => outcome.inspect_err(|error| {
                let stack = Some(error.backtrace())
                    .filter(|stack| stack.status() == BacktraceStatus::Captured);
                reporter.report(
                    &chain_of(error),
                    &stack.map_or_else(String::new, Backtrace::to_string),
                );
            }),
            Err(payload) => {
                let message = message_of(&*payload);
                // A panic resumed from another thread has recorded no details.
                let details = LAST_PANIC.take().filter(|[own, _]| own == message);
                reporter.report(message, details.as_ref().map_or("", |[_, details]| details));
                panic::resume_unwind(payload)
            }
        }
    }

    pub fn describe(&self, device: &GraphicsDevice) {
        let (driver, renderer, profile) = (device.driver(), device.renderer(), device.profile());
        let text = format!(
            "{}\nDevice: {driver:?} driver, {renderer:?} renderer, {profile:?} profile",
            describe_opengl()
        );
        *self.graphics.lock().unwrap_or_else(PoisonError::into_inner) = Some(text);
    }

    fn report(&self, message: &str, details: &str) {
        let graphics = self.graphics.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let report = format!(
            "{REPORT_START}{}, {}\n{message}\n\n{}\nSystem: {} on {}, cna-llgl {}\n{details}\n",
            self.title,
            humantime::format_rfc3339_seconds(SystemTime::now().max(SystemTime::UNIX_EPOCH)),
            graphics.unwrap_or_else(describe_opengl),
            std::env::consts::OS,
            std::env::consts::ARCH,
            env!("CARGO_PKG_VERSION"),
        );
        let earlier = self.storage.read(LOG).ok().flatten().unwrap_or_default();
        let place = match self
            .storage
            .write(LOG, newest(&String::from_utf8_lossy(&earlier)).to_owned() + &report)
        {
            Ok(()) => format!("The details are in {}", self.storage.folder().join(LOG).display()),
            Err(error) => format!("No log could be written: {error}"),
        };
        let text = format!("The game cannot continue.\n\n{}\n\n{place}", shortened(message));
        let title = shortened(&self.title);
        if !message_box::show_error(&printable(&title), &printable(&text)) {
            log::error!("no message box could be shown. {text}");
        }
    }
}

/// The newest complete reports of a log that fit in `MAX_LOG_BYTES`.
fn newest(log: &str) -> &str {
    let mut starts = log.match_indices(REPORT_START).map(|(at, _)| at);
    let start = starts
        .find(|&at| log.len() - at <= MAX_LOG_BYTES && (at == 0 || log[..at].ends_with('\n')));
    start.map_or("", |start| &log[start..])
}

fn shortened(message: &str) -> String {
    let lines = message.split_inclusive('\n').take(MAX_SHOWN_LINES);
    let shown: String = lines.flat_map(str::chars).take(MAX_SHOWN_CHARACTERS).collect();
    if shown.len() < message.len() { shown + " ..." } else { shown }
}

fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_log_loses_its_oldest_reports_whole() {
        let report = |number: usize| format!("== {number}\nif a == b\n{}\n", "é".repeat(50_000));
        let log: String = (0..4).map(report).collect();
        assert!(newest(&log) == report(2) + &report(3));
        assert!(newest(&report(0)) == report(0));
    }
}
