//! .NET's names of types, such as ``List`1[[System.Char, mscorlib, Version=4.0.0.0]], mscorlib``.

use crate::error::{Result, ensure};

const MAX_NESTING: usize = 16;
const MAX_BYTES: usize = 16384;

/// A type's name without its assembly.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct TypeName<'a> {
    /// The name with its namespace, and for a generic type its arity.
    pub base: &'a str,
    pub arguments: Vec<Self>,
    pub is_array: bool,
}

impl<'a> TypeName<'a> {
    pub fn parse(mut text: &'a str) -> Result<Self> {
        let length = text.len();
        ensure!(
            length <= MAX_BYTES,
            OutOfRange,
            "a reader's name of {length} bytes is over the limit of {MAX_BYTES}"
        );
        Self::take(&mut text, 0)
    }

    /// Consumes a name and its assembly, up to the closing bracket.
    fn take(text: &mut &'a str, depth: usize) -> Result<Self> {
        ensure!(
            depth < MAX_NESTING,
            OutOfRange,
            "a type is nested deeper than the limit of {MAX_NESTING}"
        );
        let (base, rest) = text.split_at(text.find([',', '[', ']']).unwrap_or(text.len()));
        let mut name = Self { base: base.trim(), arguments: Vec::new(), is_array: false };
        *text = rest;
        let mut opening = "[[";
        while let Some(rest) = text.strip_prefix(opening) {
            *text = rest;
            name.arguments.push(Self::take(text, depth + 1)?);
            *text = text.strip_prefix(']').unwrap_or(text);
            opening = if text.starts_with(", [") { ", [" } else { ",[" };
        }
        if !name.arguments.is_empty() {
            *text = text.strip_prefix(']').unwrap_or(text);
        }
        while let Some(ranks) = text.strip_prefix('[') {
            (name.is_array, *text) = (true, ranks.split_once(']').map_or("", |pair| pair.1));
        }
        *text = &text[text.find(']').unwrap_or(text.len())..];
        Ok(name)
    }

    /// The unqualified name, if the type is in a .NET or XNA namespace.
    pub fn built_in(&self) -> Option<&'a str> {
        let (namespace, name) = self.base.rsplit_once('.')?;
        let inner = namespace.strip_prefix("Microsoft.Xna.Framework");
        (namespace == "System" || matches!(inner, Some("" | ".Content" | ".Graphics")))
            .then_some(name)
    }
}
