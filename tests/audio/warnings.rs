//! What the library logs about a file.

use std::path::Path;
use std::sync::Mutex;

static LINES: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.level() <= log::Level::Warn
    }

    fn log(&self, record: &log::Record<'_>) {
        LINES.lock().unwrap().push(record.args().to_string());
    }

    fn flush(&self) {}
}

/// Returns the result of `work`, and the warnings that name `path` meanwhile.
pub fn warnings_of<T>(path: &Path, work: impl FnOnce() -> T) -> (T, Vec<String>) {
    // Only the first call sets it.
    let _ = log::set_logger(&Logger);
    log::set_max_level(log::LevelFilter::Warn);
    let (value, name) = (work(), format!("{}: ", path.display()));
    (value, LINES.lock().unwrap().extract_if(.., |line| line.starts_with(&name)).collect())
}
