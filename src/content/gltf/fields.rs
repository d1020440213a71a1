//! Reads the members of a JSON object that the `gltf` crate has no struct for.

use gltf::json::Value;

use super::container::EXTRAS;
use crate::error::{Result, error};

/// An object. One that is missing has no members, so that each takes its default.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a>(&'a Value);

impl<'a> Fields<'a> {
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

    pub fn extras(self) -> Option<String> {
        self.0[EXTRAS].as_str().map(str::to_owned)
    }

    fn get<T>(
        self,
        key: &str,
        kind: &str,
        read: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<Option<T>> {
        let value = &self.0[key];
        let wrong = || error!(Content, "its {key} of {:.80} is not {kind}", value.to_string());
        if value.is_null() { Ok(None) } else { read(value).map(Some).ok_or_else(wrong) }
    }

    pub fn list(self, key: &str) -> Result<impl Iterator<Item = Self> + use<'a>> {
        Ok(self.get(key, "a list", Value::as_array)?.into_iter().flatten().map(Self))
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

    pub fn index(self, key: &str) -> Result<Option<u32>> {
        self.get(key, "a whole number of 0 or more", whole)
    }

    pub fn required_index(self, key: &str) -> Result<u32> {
        self.index(key)?.ok_or_else(|| error!(Content, "it has no {key}"))
    }

    pub fn indices(self, key: &str) -> Result<Vec<u32>> {
        let read = |list: &Value| list.as_array()?.iter().map(whole).collect();
        Ok(self.get(key, "a list of indices", read)?.unwrap_or_default())
    }

    pub fn optional_number(self, key: &str) -> Result<Option<f32>> {
        self.get(key, "a number", |value| Some(value.as_f64()? as f32))
    }

    pub fn number(self, key: &str, default: f32) -> Result<f32> {
        Ok(self.optional_number(key)?.unwrap_or(default))
    }

    pub fn vector<const N: usize, T: From<[f32; N]>>(self, key: &str, default: T) -> Result<T> {
        let read = |list: &Value| {
            let numbers = list.as_array()?.iter().map(|number| Some(number.as_f64()? as f32));
            <[f32; N]>::try_from(numbers.collect::<Option<Vec<f32>>>()?).ok()
        };
        Ok(self.get(key, &format!("{N} numbers"), read)?.map_or(default, T::from))
    }
}

fn whole(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}
