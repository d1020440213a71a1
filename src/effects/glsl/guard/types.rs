//! The types of variables, as they were declared.

use std::fmt;
use std::rc::Rc;

use super::super::preprocess::Preprocessed;
use super::super::syntax::Qualifiers;
use super::PREFIX;

/// Each scalar type, with the prefix of its vector and matrix types. Every GLSL version has the first four.
const SCALARS: [(&str, &str); 12] = [
    ("float", ""),
    ("int", "i"),
    ("uint", "u"),
    ("bool", "b"),
    ("double", "d"),
    ("float16_t", "f16"),
    ("int64_t", "i64"),
    ("uint64_t", "u64"),
    ("int16_t", "i16"),
    ("uint16_t", "u16"),
    ("int8_t", "i8"),
    ("uint8_t", "u8"),
];

/// A scalar, a vector or a matrix.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Numeric {
    /// An index into [`SCALARS`].
    scalar: usize,
    columns: usize,
    rows: usize,
}

impl Numeric {
    pub const UINT: Self = Self { scalar: 2, columns: 1, rows: 1 };
    pub const BOOL: Self = Self { scalar: 3, columns: 1, rows: 1 };

    pub fn named(name: &str) -> Option<Self> {
        SCALARS.iter().enumerate().find_map(|(scalar, &(scalar_name, prefix))| {
            let size = |digit: u8| usize::from(digit - b'0');
            let (columns, rows) = match *name.strip_prefix(prefix).unwrap_or_default().as_bytes() {
                _ if name == scalar_name => (1, 1),
                [b'v', b'e', b'c', rows @ b'2'..=b'4'] => (1, size(rows)),
                [b'm', b'a', b't', side @ b'2'..=b'4'] => (size(side), size(side)),
                [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => {
                    (size(columns), size(rows))
                }
                _ => return None,
            };
            Some(Self { scalar, columns, rows }).filter(|numeric| numeric.exists())
        })
    }

    /// The types of the source's GLSL version, plus those of each extension scalar type that it uses.
    pub fn available(source: &Preprocessed) -> Vec<Self> {
        let has_doubles = !source.version.is_es && source.version.number >= 400;
        let mut has: [bool; SCALARS.len()] =
            std::array::from_fn(|at| at < 4 || at == 4 && has_doubles);
        if source.head.contains("extension") {
            let named = source.tokens.iter().filter_map(|token| Self::named(token));
            named.for_each(|numeric| has[numeric.scalar] = true);
        }
        let shapes =
            |scalar| (0..16).map(move |at| Self { scalar, columns: at / 4 + 1, rows: at % 4 + 1 });
        let all = (0..has.len()).filter(|&scalar| has[scalar]).flat_map(shapes);
        all.filter(|numeric| numeric.exists()).collect()
    }

    fn exists(self) -> bool {
        self.columns == 1 || self.rows > 1 && matches!(SCALARS[self.scalar].1, "" | "d" | "f16")
    }

    pub fn size_bytes(self) -> u64 {
        let scalar = if matches!(SCALARS[self.scalar].1, "d" | "i64" | "u64") { 8 } else { 4 };
        (scalar * self.columns * self.rows) as u64
    }

    /// Whether it is an `int` or a `uint`.
    pub fn is_integer(self) -> bool {
        self.rows == 1 && matches!(self.scalar, 1 | 2)
    }

    pub fn has_precision(self) -> bool {
        self.scalar < 3
    }

    pub fn swizzled(self, count: usize) -> Self {
        Self { rows: count, ..self }
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (SCALARS[self.scalar], self.columns, self.rows) {
            ((scalar, _), 1, 1) => f.write_str(scalar),
            ((_, prefix), 1, rows) => write!(f, "{prefix}vec{rows}"),
            ((_, prefix), columns, rows) => write!(f, "{prefix}mat{columns}x{rows}"),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Base<'a> {
    Numeric(Numeric),
    /// An index into the guard's structs.
    Struct(usize),
    /// `void`, a sampler or an image.
    Opaque(&'a str),
}

impl fmt::Display for Base<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Numeric(numeric) => numeric.fmt(f),
            Self::Struct(index) => write!(f, "{PREFIX}Struct{index}"),
            Self::Opaque(name) => f.write_str(name),
        }
    }
}

#[derive(Clone)]
pub(super) enum Length {
    /// A literal or a generated constant, of type `int`.
    Fixed(Rc<str>),
    /// A runtime-sized array, with the expression that returns its length.
    Runtime(Rc<str>),
    /// An unsized array. The largest index sets its length, so GLSL allows only constant indices.
    Implicit,
}

#[derive(Clone)]
pub(super) struct Type<'a> {
    pub base: Base<'a>,
    /// Outermost first.
    pub lengths: Vec<Length>,
}

impl Type<'_> {
    pub fn numeric(&self) -> Option<Numeric> {
        match self.base {
            Base::Numeric(numeric) if self.lengths.is_empty() => Some(numeric),
            _ => None,
        }
    }

    /// A struct or an array.
    pub fn is_aggregate(&self) -> bool {
        matches!(self.base, Base::Struct(_)) || !self.lengths.is_empty()
    }

    /// The type that indexing returns, and the number of elements.
    pub fn elements(&self) -> Option<(Self, Length)> {
        if let Some((length, inner)) = self.lengths.split_first() {
            return Some((Self { base: self.base, lengths: inner.to_vec() }, length.clone()));
        }
        let (element, count) = match self.numeric()? {
            Numeric { rows: 1, .. } => return None,
            vector @ Numeric { columns: 1, rows, .. } => (vector.swizzled(1), rows),
            matrix => (Numeric { columns: 1, ..matrix }, matrix.columns),
        };
        Some((element.into(), Length::Fixed(count.to_string().into())))
    }

    /// Whether a call might implicitly convert one type to the other.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        let shape = |kind: &Self| match kind.base {
            Base::Numeric(numeric) => Base::Numeric(Numeric { scalar: 0, ..numeric }),
            base => base,
        };
        shape(self) == shape(other) && self.lengths.len() == other.lengths.len()
    }

    pub fn brackets(&self) -> String {
        let bracket = |length: &Length| match length {
            Length::Fixed(count) => format!("[{count}]"),
            Length::Runtime(_) | Length::Implicit => "[]".to_owned(),
        };
        self.lengths.iter().map(bracket).collect()
    }
}

impl From<Numeric> for Type<'_> {
    fn from(numeric: Numeric) -> Self {
        Self { base: Base::Numeric(numeric), lengths: Vec::new() }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.base, self.brackets())
    }
}

/// Whether a value can be read and written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    /// A constant expression, which must stay constant after rewriting.
    Constant,
    Read,
    Write,
    ReadWrite,
}

impl Access {
    pub fn of(qualifiers: &Qualifiers<'_>) -> Self {
        match ["const", "uniform", "readonly"].iter().any(|word| qualifiers.has(word)) {
            true => Self::Read,
            false if qualifiers.has("writeonly") => Self::Write,
            false => Self::ReadWrite,
        }
    }

    pub fn constant_if(is_constant: bool) -> Self {
        if is_constant { Self::Constant } else { Self::Read }
    }

    pub fn is_writable(self) -> bool {
        matches!(self, Self::Write | Self::ReadWrite)
    }

    /// The access to a member of a variable whose access is `self`.
    pub fn narrowed(self, member: Self) -> Self {
        if self.is_writable() && member != Self::ReadWrite { member } else { self }
    }
}
