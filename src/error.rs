//! The crate's error type.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The result of a fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The error type of this crate. A call that fails validation has no effect.
///
/// The message is complete; [`path`](Self::path) and [`line`](Self::line) expose parts of it to programs. For an
/// I/O or decoding failure, [`source`](std::error::Error::source) also returns the cause, such as an
/// [`std::io::Error`]. Two errors are equal if their kinds and messages are.
#[derive(Clone)]
#[doc(alias("ContentLoadException", "NoSuitableGraphicsDeviceException"))]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    cause: Option<Arc<Cause>>,
    path: Option<PathBuf>,
    line: Option<usize>,
}

/// A stored cause is never mutated, so it is unwind safe.
type Cause = AssertUnwindSafe<Box<dyn std::error::Error + Send + Sync>>;

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        (self.0.kind, &self.0.message) == (other.0.kind, &other.0.message)
    }
}

impl Eq for Error {}

/// The category of an [`Error`], for programs to match on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument is invalid: it is NaN, has the wrong type or length, or is an unknown name.
    InvalidArgument,
    /// A size, range or index exceeds a limit.
    OutOfRange,
    /// The call is not allowed in the current state.
    InvalidOperation,
    /// The profile, the device or the build does not support the feature.
    Unsupported,
    /// The resource was created by a device that has since been dropped.
    WrongDevice,
    /// The display or the window is missing or unusable.
    Surface,
    /// A shader failed to compile or link.
    Shader,
    /// A file could not be read, written or parsed.
    Content,
    /// The graphics driver or the system could not allocate memory.
    OutOfMemory,
    /// OpenGL, LLGL, or the system's audio or gamepad backend failed in a way that validation cannot predict.
    Driver,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            cause: None,
            path: None,
            line: None,
        }))
    }

    /// Formats out of line, to keep the code at each call site small.
    #[cold]
    pub(crate) fn formatted(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        Self::new(kind, fmt::format(message))
    }

    /// Prefixes the message with `subject`.
    pub(crate) fn about(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {self}");
        self
    }

    /// Replaces the message, and keeps the kind, cause, path and line.
    #[cfg(any(feature = "font", feature = "gltf"))]
    pub(crate) fn reworded(mut self, message: String) -> Self {
        self.0.message = message;
        self
    }

    /// Prefixes the message with the path of the file that was being read or written.
    #[cfg(any(feature = "audio", feature = "image", feature = "storage"))]
    pub(crate) fn in_file(self, path: &Path) -> Self {
        self.with_path(path).about(path.display())
    }

    /// Sets the path unless one is set, so an error in a referenced file keeps that file's path.
    #[cfg(any(feature = "audio", feature = "image", feature = "storage"))]
    pub(crate) fn with_path(mut self, path: &Path) -> Self {
        self.0.path.get_or_insert_with(|| path.to_owned());
        self
    }

    pub(crate) fn with_line(mut self, line: impl Into<Option<usize>>) -> Self {
        self.0.line = line.into();
        self
    }

    /// Turns `InvalidArgument` into `Content`, for invalid data that came from a file and not from the caller.
    #[cfg(any(feature = "font", feature = "gltf"))]
    pub(crate) fn in_content(mut self) -> Self {
        if self.0.kind == ErrorKind::InvalidArgument {
            self.0.kind = ErrorKind::Content;
        }
        self
    }

    pub(crate) fn caused_by(self, cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.caused_by_boxed(Box::new(cause))
    }

    pub(crate) fn caused_by_boxed(
        mut self,
        cause: Box<dyn std::error::Error + Send + Sync>,
    ) -> Self {
        self.0.cause = Some(Arc::new(AssertUnwindSafe(cause)));
        self
    }

    /// Whether the cause is an I/O error of kind `NotFound`.
    #[cfg(any(feature = "content", feature = "storage"))]
    pub(crate) fn is_not_found(&self) -> bool {
        let cause = self.0.cause.as_ref().and_then(|cause| cause.downcast_ref::<std::io::Error>());
        cause.is_some_and(|cause| cause.kind() == std::io::ErrorKind::NotFound)
    }

    /// The category of this error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file that could not be found, read, parsed or written.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// The 1-based line number of the error, if it has one: the first error in a shader, or a fault in a text
    /// asset.
    ///
    /// ```
    /// # use cna_llgl::*;
    /// # let device = &mut GraphicsDevice::hidden(DeviceOptions::new(1, 1))?;
    /// let source = "out vec4 color;\nvoid main() { color = missing; }";
    /// assert_eq!(ShaderEffect::fragment(device, source).unwrap_err().line(), Some(2));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&*self.0.cause.as_ref()?.0)
    }
}

/// Formats a game's error with its chain of causes, omitting those that the message already contains.
#[cfg(any(feature = "content", feature = "game"))]
pub(crate) fn chain_of(error: &anyhow::Error) -> String {
    let mut message = error.to_string();
    let mut is_whole = error.chain().next().is_some_and(<dyn std::error::Error>::is::<Error>);
    for cause in error.chain().skip(1) {
        let text = cause.to_string();
        if !is_whole && !message.contains(&text) {
            message = format!("{message}: {text}");
        }
        is_whole |= cause.is::<Error>();
    }
    message
}

/// Creates an [`Error`] of the named kind from a format string.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::formatted($crate::ErrorKind::$kind, format_args!($($message)+))
    };
}

/// Returns an [`Error`] of the named kind.
macro_rules! bail {
    ($($error:tt)+) => {
        return Err($crate::error::error!($($error)+))
    };
}

/// Returns an [`Error`] of the named kind unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            $crate::error::bail!($($error)+);
        }
    };
}

pub(crate) use {bail, ensure, error};
