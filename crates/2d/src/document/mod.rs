//! The document tree that JSON and XML files are parsed into, with checked access to its fields.
//!
//! Editors add, drop and retype fields from one version to the next. So a reader asks only for what it
//! needs, and a number may be a string, as it always is in XML.

mod json;

use std::fmt;
use std::ops::RangeInclusive;

use cna_llgl::anyhow::{Context, Result, anyhow, bail, ensure};
use cna_llgl::content::AssetFile;
use cna_llgl::glam::{Vec2, vec2};
use cna_llgl::{Color, Rectangle};

use crate::bitmap::MAX_SIDE;

/// The limit of any number in a file, which keeps sums and products finite.
const MAX_NUMBER: f64 = 1e9;
const MAX_FILE_BYTES: usize = 1 << 29;

#[derive(Clone, Debug, Default)]
pub(crate) enum Node {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Node>),
    /// A layer's cells, in an eighth of the memory that a list takes.
    Cells(Vec<u32>),
    /// In the file's order.
    Record(Vec<(String, Node)>),
}

/// Reads a file's text, and rejects an empty or oversized file.
pub(crate) fn text_of(file: &AssetFile<'_>) -> Result<String> {
    let text = file.text()?;
    let length = text.len();
    ensure!(
        length <= MAX_FILE_BYTES,
        "the file's {length} bytes are over the limit of {MAX_FILE_BYTES}"
    );
    ensure!(!text.trim().is_empty(), "the file is empty");
    let head = &text.as_bytes()[..length.min(4)];
    ensure!(!head.contains(&0), "the file is UTF-16 or is not text; save it as UTF-8");
    Ok(text)
}

/// Resolves `path`, which is relative to `file`, to a name from the content root. The file need not exist.
pub(crate) fn content_name(file: &AssetFile<'_>, path: &str) -> String {
    if path.is_empty() || path.starts_with('/') || path.contains(':') {
        return path.to_owned();
    }
    let own = file.name();
    let mut steps: Vec<&str> = own.split('/').collect();
    steps.pop();
    for step in path.split(['/', '\\']) {
        match step {
            "" | "." => {}
            ".." if steps.last().is_some_and(|&last| last != "..") => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

/// The error for a name that is not among `names`.
pub(crate) fn unknown<'a>(
    what: &str,
    name: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> cna_llgl::anyhow::Error {
    let mut names = names.into_iter();
    let first: Vec<&str> = names.by_ref().take(20).collect();
    let more = if names.next().is_some() { " and more" } else { "" };
    anyhow!("there is no {what} named {name:?}; the available names are {first:?}{more}")
}

impl Node {
    pub fn read_json(file: &AssetFile<'_>) -> Result<Self> {
        Self::from_json(&text_of(file)?)
    }

    pub fn fields(&self) -> &[(String, Self)] {
        if let Self::Record(fields) = self { fields } else { &[] }
    }

    /// A missing field is `Null`.
    pub fn get(&self, key: &str) -> &Self {
        self.fields().iter().find(|field| field.0 == key).map_or(&Self::Null, |field| &field.1)
    }

    pub fn has(&self, key: &str) -> bool {
        !matches!(self.get(key), Self::Null)
    }

    /// Returns an empty string for a node that is not text.
    pub fn as_text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    pub fn text(&self, key: &str) -> &str {
        self.get(key).as_text()
    }

    /// Text or a number, as text.
    pub fn to_text(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            other => other.as_text().to_owned(),
        }
    }

    pub fn list(&self, key: &str) -> Result<&[Self]> {
        match self.get(key) {
            Self::Null => Ok(&[]),
            Self::List(items) => Ok(items),
            other => bail!("`{key}` is {other}, not a list"),
        }
    }

    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.trim().parse().ok(),
            _ => None,
        }
    }

    fn to_f32(&self, key: &str) -> Result<f32> {
        let number = self.as_number().filter(|number| number.abs() <= MAX_NUMBER);
        number
            .map(|number| number as f32)
            .with_context(|| format!("`{key}` is {self}, not a number within ±{MAX_NUMBER}"))
    }

    pub fn number_or(&self, key: &str, default: f32) -> Result<f32> {
        match self.get(key) {
            Self::Null => Ok(default),
            value => value.to_f32(key),
        }
    }

    pub fn vector_or(&self, [x, y]: [&str; 2], default: Vec2) -> Result<Vec2> {
        Ok(vec2(self.number_or(x, default.x)?, self.number_or(y, default.y)?))
    }

    /// A list of exactly `N` numbers.
    pub fn numbers<const N: usize>(&self, key: &str) -> Result<[f32; N]> {
        let (items, mut numbers) = (self.list(key)?, [0.0; N]);
        ensure!(items.len() == N, "`{key}` has {} numbers, not {N}", items.len());
        for (number, item) in numbers.iter_mut().zip(items) {
            *number = item.to_f32(key)?;
        }
        Ok(numbers)
    }

    pub fn integer<T: Integer>(&self, key: &str, limits: RangeInclusive<T>) -> Result<T> {
        ensure!(self.has(key), "`{key}` is missing");
        let (value, (least, most)) = (self.get(key), limits.into_inner());
        let number = value.as_number().filter(|number| number.fract() == 0.0);
        let number = number.and_then(|number| T::try_from(number as i64).ok());
        number
            .filter(|number| (least..=most).contains(number))
            .with_context(|| format!("`{key}` is {value}, not an integer from {least} to {most}"))
    }

    pub fn integer_or<T: Integer>(
        &self,
        key: &str,
        limits: RangeInclusive<T>,
        default: T,
    ) -> Result<T> {
        if self.has(key) { self.integer(key, limits) } else { Ok(default) }
    }

    pub fn as_flag(&self) -> Option<bool> {
        match self {
            Self::Bool(flag) => Some(*flag),
            Self::Text(text) if text.trim().eq_ignore_ascii_case("true") => Some(true),
            Self::Text(text) if text.trim().eq_ignore_ascii_case("false") => Some(false),
            other => other.as_number().map(|number| number != 0.0),
        }
    }

    pub fn flag_or(&self, key: &str, default: bool) -> Result<bool> {
        match self.get(key) {
            Self::Null => Ok(default),
            value => value.as_flag().with_context(|| format!("`{key}` is {value}, not a boolean")),
        }
    }

    /// Parses `RRGGBB` or `AARRGGBB`, with straight alpha. The `#` is optional.
    pub fn to_color(&self) -> Result<Option<Color>> {
        let digits = self.as_text().trim().trim_start_matches('#');
        let bytes = u32::from_str_radix(digits, 16).map(u32::to_be_bytes);
        match (digits.len(), bytes) {
            (0, _) => Ok(None),
            (6, Ok([_, r, g, b])) => Ok(Some(Color::rgb(r, g, b))),
            (8, Ok([a, r, g, b])) => Ok(Some(Color::rgba(r, g, b, a))),
            _ => bail!("{self} is not a colour such as #RRGGBB or #AARRGGBB"),
        }
    }

    /// Reads the fields `x`, `y`, `w` and `h`.
    pub fn to_rectangle(&self) -> Result<Rectangle> {
        let place = |key: &str| self.integer(key, -MAX_SIDE..=MAX_SIDE);
        let side = |key: &str| self.integer(key, 0..=MAX_SIDE);
        Ok(Rectangle::new(place("x")?, place("y")?, side("w")?, side("h")?))
    }
}

pub(crate) trait Integer: TryFrom<i64> + Copy + PartialOrd + fmt::Display {}

impl<T: TryFrom<i64> + Copy + PartialOrd + fmt::Display> Integer for T {}

/// Short enough for a message.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("missing"),
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Number(number) if number.abs() < 1e15 => write!(f, "{number}"),
            Self::Number(number) => write!(f, "{number:e}"),
            Self::Text(text) => write!(f, "{:?}", text.chars().take(40).collect::<String>()),
            Self::List(_) | Self::Cells(_) => f.write_str("a list"),
            Self::Record(_) => f.write_str("an object"),
        }
    }
}
