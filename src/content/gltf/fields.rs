//! Reads the members of a JSON object, with errors that name them.

use serde_json::Value;

use super::container::EXTRAS;
use crate::error::{Result, error};

/// A JSON object. A missing object has no members, so that each takes its default.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a>(&'a Value);

impl<'a> Fields<'a> {
    pub const NONE: Self = Self(&Value::Null);

    pub fn new(value: &'a Value) -> Self {
        Self(value)
    }

    pub fn exists(self) -> bool {
        self.0.is_object()
    }

    pub fn object(self, key: &str) -> Self {
        Self(&self.0[key])
    }

    pub fn extension(self, name: &str) -> Self {
        self.object("extensions").object(name)
    }

    pub fn first_extension(self, names: &[&'static str]) -> Option<(&'static str, Self)> {
        names.iter().map(|&name| (name, self.extension(name))).find(|(_, fields)| fields.exists())
    }

    pub fn keys(self) -> impl Iterator<Item = &'a str> {
        self.0.as_object().into_iter().flatten().map(|(key, _)| key.as_str())
    }

    /// Each member's name, and its value as an index.
    pub fn named_indices(self) -> Result<Vec<(&'a str, usize)>> {
        self.keys().map(|key| Ok((key, self.required_index(key)?))).collect()
    }

    pub fn extras(self) -> Option<String> {
        self.0[EXTRAS].as_str().map(str::to_owned)
    }

    fn get<T>(
        self,
        key: &str,
        kind: impl std::fmt::Display,
        read: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<Option<T>> {
        let value = &self.0[key];
        let wrong = || error!(Content, "its {key} of {:.80} is not {kind}", value.to_string());
        if value.is_null() { Ok(None) } else { read(value).map(Some).ok_or_else(wrong) }
    }

    pub fn list(self, key: &str) -> Result<impl Iterator<Item = Self> + use<'a>> {
        let read =
            |list: &'a Value| list.as_array().filter(|list| list.iter().all(Value::is_object));
        Ok(self.get(key, "a list of objects", read)?.into_iter().flatten().map(Self))
    }

    /// Returns the item at `index` in the array `list`.
    pub fn item(self, list: &str, index: usize, kind: &str) -> Result<Self> {
        let items: &[Value] = self.0[list].as_array().map_or(&[], Vec::as_slice);
        let missing =
            || error!(Content, "there is no {kind} {index}; the file has {}", items.len());
        items.get(index).map(Self).ok_or_else(missing)
    }

    /// Whether the string array `key` contains `name`.
    pub fn names(self, key: &str, name: &str) -> bool {
        self.0[key].as_array().is_some_and(|list| list.iter().any(|item| item == name))
    }

    /// Reads a glTF enum, which is stored as a number or a string.
    pub fn choice<K, T: Copy>(self, key: &str, choices: &[(K, T)]) -> Result<Option<T>>
    where
        Value: PartialEq<K>,
    {
        let read = |value: &Value| Some(choices.iter().find(|choice| *value == choice.0)?.1);
        self.get(key, "one that glTF defines", read)
    }

    pub fn text(self, key: &str) -> Result<Option<&'a str>> {
        self.get(key, "a string", Value::as_str)
    }

    pub fn name(self) -> Result<Option<String>> {
        Ok(self.text("name")?.map(str::to_owned))
    }

    pub fn flag(self, key: &str, default: bool) -> Result<bool> {
        Ok(self.get(key, "true or false", Value::as_bool)?.unwrap_or(default))
    }

    pub fn index(self, key: &str) -> Result<Option<usize>> {
        self.get(key, "a non-negative integer", whole)
    }

    pub fn required_index(self, key: &str) -> Result<usize> {
        required(key, self.index(key))
    }

    pub fn indices(self, key: &str) -> Result<Vec<usize>> {
        let read = |list: &Value| list.as_array()?.iter().map(whole).collect();
        Ok(self.get(key, "a list of indices", read)?.unwrap_or_default())
    }

    pub fn optional_number(self, key: &str) -> Result<Option<f32>> {
        self.get(key, "a number", |value| Some(value.as_f64()? as f32))
    }

    pub fn number(self, key: &str, default: f32) -> Result<f32> {
        Ok(self.optional_number(key)?.unwrap_or(default))
    }

    pub fn numbers(self, key: &str) -> Result<Vec<f32>> {
        Ok(self.get(key, "a list of numbers", floats)?.unwrap_or_default())
    }

    pub fn array<const N: usize>(self, key: &str) -> Result<Option<[f32; N]>> {
        self.get(key, format_args!("{N} numbers"), |list| floats(list)?.try_into().ok())
    }

    pub fn vector<const N: usize, T: From<[f32; N]>>(self, key: &str, default: T) -> Result<T> {
        Ok(self.array(key)?.map_or(default, T::from))
    }
}

pub(super) fn required<T>(key: &str, member: Result<Option<T>>) -> Result<T> {
    member?.ok_or_else(|| error!(Content, "it has no {key}"))
}

fn floats(list: &Value) -> Option<Vec<f32>> {
    list.as_array()?.iter().map(|number| Some(number.as_f64()? as f32)).collect()
}

fn whole(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}
