//! What a designer has attached to a map's parts.

use std::collections::BTreeMap;

use cna_llgl::Color;
use cna_llgl::glam::Vec2;

/// Tiled's custom properties, or LDtk's fields, by name.
///
/// The typed getters give `None` for a property that is missing or of another type.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties(pub(crate) BTreeMap<String, Property>);

/// One value of [`Properties`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Property {
    /// A boolean.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// Any number.
    Float(f64),
    /// Text, or the name of an enum's value.
    String(String),
    /// A colour, with straight alpha.
    Color(Color),
    /// A file, by the name that `Content` would load it by.
    File(String),
    /// The [`id`](crate::MapObject::id) of an object.
    Object(String),
    /// The middle of a cell, in the map's pixels.
    Point(Vec2),
    /// Several values.
    List(Vec<Property>),
    /// The members of a class that have been set.
    Class(Properties),
}

impl Properties {
    /// A property of any type.
    pub fn get(&self, name: &str) -> Option<&Property> {
        self.0.get(name)
    }

    /// All of them, in the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Property)> {
        self.0.iter().map(|(name, value)| (&**name, value))
    }

    /// A boolean.
    pub fn bool(&self, name: &str) -> Option<bool> {
        if let Property::Bool(value) = self.get(name)? { Some(*value) } else { None }
    }

    /// A whole number.
    pub fn int(&self, name: &str) -> Option<i64> {
        if let Property::Int(value) = self.get(name)? { Some(*value) } else { None }
    }

    /// A number, whole or not.
    pub fn float(&self, name: &str) -> Option<f32> {
        match self.get(name)? {
            Property::Float(value) => Some(*value as f32),
            Property::Int(value) => Some(*value as f32),
            _ => None,
        }
    }

    /// Text, a file's name or an object's id.
    pub fn string(&self, name: &str) -> Option<&str> {
        match self.get(name)? {
            Property::String(text) | Property::File(text) | Property::Object(text) => Some(text),
            _ => None,
        }
    }

    /// A colour, with straight alpha.
    pub fn color(&self, name: &str) -> Option<Color> {
        if let Property::Color(value) = self.get(name)? { Some(*value) } else { None }
    }

    /// Adds what `defaults` has and this lacks, within classes too.
    pub(crate) fn inherit(&mut self, defaults: &Self) {
        for (name, default) in &defaults.0 {
            match (self.0.get_mut(name), default) {
                (None, _) => drop(self.0.insert(name.clone(), default.clone())),
                (Some(Property::Class(own)), Property::Class(default)) => own.inherit(default),
                _ => {}
            }
        }
    }
}
