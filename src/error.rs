//! The crate's one error type.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

/// The result of a fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused or failed. A refused call has changed nothing.
///
/// The message tells the whole story. Where reading or decoding failed,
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
        Self(Box::new(Details { kind, message: message.into(), cause: None }))
    }

    /// Puts `subject` in front of the message.
    pub(crate) fn about(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {self}");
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

    pub(crate) fn caused_by(
        mut self,
        cause: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        self.0.cause = Some(Arc::new(AssertUnwindSafe(Box::new(cause))));
        self
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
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

/// Makes an [`Error`] of the named kind from a format string.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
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

fn no_memory<T>(count: usize) -> Error {
    error!(OutOfMemory, "there is no memory for {} bytes", count.saturating_mul(size_of::<T>()))
}

/// `count` zeros, for a length that a user has chosen: no room is an error, not an abort.
pub(crate) fn zeros<T: bytemuck::Zeroable>(count: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(count).map_err(|()| no_memory::<T>(count))
}

/// An empty list with room for `count`, in the same way.
pub(crate) fn with_room<T>(count: usize) -> Result<Vec<T>> {
    let mut items: Vec<T> = Vec::new();
    items.try_reserve_exact(count).map_err(|e| no_memory::<T>(count).caused_by(e))?;
    Ok(items)
}

/// A copy of `bytes`, in the same way.
#[cfg(feature = "image")]
pub(crate) fn copy_of(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut copy: Vec<u8> = with_room(bytes.len())?;
    copy.extend_from_slice(bytes);
    Ok(copy)
}

/// Collects into a list that is allocated once, in the same way.
#[cfg(any(feature = "font", feature = "gltf"))]
pub(crate) fn collect_exact<T>(items: impl ExactSizeIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut list: Vec<T> = with_room(items.len())?;
    for item in items {
        list.push(item?);
    }
    Ok(list)
}

/// Checks that this much could be allocated now, before a call into a crate that would abort.
#[cfg(feature = "image")]
pub(crate) fn check_room(bytes: usize) -> Result<()> {
    with_room::<u8>(bytes).map(|room| drop(std::hint::black_box(room)))
}

/// Runs a crate's decoder, or a game's reader, which may assert what a damaged file makes untrue.
#[cfg(any(feature = "audio", feature = "content"))]
pub(crate) fn guarded<T>(fault: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let owned = panic.downcast_ref::<String>().map(String::as_str);
        let reason = owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(error!(Content, "{fault} ({reason})"))
    })
}
