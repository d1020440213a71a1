//! The crate's one error type.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The result of a fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused or failed. A refused call has changed nothing.
///
/// The message tells the whole story, and [`path`](Self::path) and [`line`](Self::line) repeat parts of
/// it for a program. Where reading or decoding failed,
/// [`source`](std::error::Error::source) also gives the cause, such as an [`std::io::Error`]. Two
/// errors are equal if their kinds and messages are.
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

/// Nothing changes a cause once it is kept, so a panic cannot leave one half changed.
type Cause = AssertUnwindSafe<Box<dyn std::error::Error + Send + Sync>>;

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        (self.0.kind, &self.0.message) == (other.0.kind, &other.0.message)
    }
}

impl Eq for Error {}

/// The class of an [`Error`], for programs that react to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A value makes no sense: it is NaN, of the wrong type or length, or names nothing.
    InvalidArgument,
    /// A size, range or index passes a limit.
    OutOfRange,
    /// The call is not allowed in the current state.
    InvalidOperation,
    /// The profile, the device or the build does not offer the feature.
    Unsupported,
    /// The resource was made by a device that has since been dropped.
    WrongDevice,
    /// The display or the window is missing or unusable.
    Surface,
    /// A shader failed to compile or link.
    Shader,
    /// A file could not be read, written or understood.
    Content,
    /// The graphics driver could not allocate a resource.
    OutOfMemory,
    /// OpenGL, LLGL, or the system's sound or gamepads had a failure that no check could foresee.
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

    /// Keeps the code for a string out of each place that can fail.
    #[cold]
    pub(crate) fn formatted(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        Self::new(kind, fmt::format(message))
    }

    /// Puts `subject` in front of the message.
    pub(crate) fn about(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {self}");
        self
    }

    /// The same error with another message.
    #[cfg(any(feature = "font", feature = "gltf"))]
    pub(crate) fn reworded(mut self, message: String) -> Self {
        self.0.message = message;
        self
    }

    /// Starts the message with the path of the file that was being read or written.
    #[cfg(any(feature = "audio", feature = "image", feature = "storage"))]
    pub(crate) fn in_file(self, path: &Path) -> Self {
        self.with_path(path).about(path.display())
    }

    /// An error in a file that this one refers to keeps that file's path.
    #[cfg(any(feature = "audio", feature = "image", feature = "storage"))]
    pub(crate) fn with_path(mut self, path: &Path) -> Self {
        self.0.path.get_or_insert_with(|| path.to_owned());
        self
    }

    pub(crate) fn with_line(mut self, line: impl Into<Option<usize>>) -> Self {
        self.0.line = line.into();
        self
    }

    /// A fault in data that came from a file is the file's, and not the caller's.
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

    /// Whether its only cause is that there is no such file.
    #[cfg(any(feature = "content", feature = "storage"))]
    pub(crate) fn is_not_found(&self) -> bool {
        let cause = self.0.cause.as_ref().and_then(|cause| cause.downcast_ref::<std::io::Error>());
        cause.is_some_and(|cause| cause.kind() == std::io::ErrorKind::NotFound)
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file that could not be found, read, understood or written.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// The line of a shader's first error, counted from 1 in the source that was given.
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

/// A game's error with its causes, but for those that the message has already.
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

/// Makes an [`Error`] of the named kind from a format string.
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
