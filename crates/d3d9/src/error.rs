//! The crate's one error type.

use std::fmt;

/// The result of a fallible call in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Why an effect cannot be read, translated or applied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, String)>);

/// The category of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The bytes are truncated or invalid.
    Damaged,
    /// The format or a feature of the effect is not supported.
    Unsupported,
    /// A size or an index exceeds a limit.
    Limit,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        Self(Box::new((kind, message.to_string())))
    }

    /// The category of this error.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.kind() == ErrorKind::Damaged {
            f.write_str("the effect is damaged: ")?;
        }
        f.write_str(&self.0.1)
    }
}

impl std::error::Error for Error {}

macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)+))
    };
}

macro_rules! bail {
    ($($error:tt)+) => {
        return Err($crate::error::error!($($error)+))
    };
}

macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            $crate::error::bail!($($error)+);
        }
    };
}

pub(crate) use {bail, ensure, error};

/// Looks up an index that was read from a file, with a bounds check.
pub(crate) fn item<'a, T>(items: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    let count = items.len();
    items
        .get(index)
        .ok_or_else(|| error!(Damaged, "there is no {what} {index}; the count is {count}"))
}
