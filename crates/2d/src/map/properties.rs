//! Custom properties of maps, layers, tiles and objects.

use std::collections::BTreeMap;

use cna_llgl::Color;
use cna_llgl::glam::Vec2;

/// Tiled's custom properties, or LDtk's fields, by name.
///
/// The typed getters return `None` for a property that is missing or has another type.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties(pub(crate) BTreeMap<String, Property>);

/// One value of [`Properties`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Property {
    /// A boolean.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// A floating-point number.
    Float(f64),
    /// A string, or the name of an enum value.
    String(String),
    /// A colour, with straight alpha.
    Color(Color),
    /// A file path relative to the content root, ready for `Content::load`.
    File(String),
    /// The [`id`](crate::MapObject::id) of an object.
    Object(String),
    /// An LDtk point: the centre of a cell, in the map's pixels.
    Point(Vec2),
    /// A list of values.
    List(Vec<Property>),
    /// A value of a custom class. It contains only the members that the file sets.
    Class(Properties),
}

impl Properties {
    /// Returns a property of any type.
    pub fn get(&self, name: &str) -> Option<&Property> {
        self.0.get(name)
    }

    /// Iterates over all properties, sorted by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Property)> {
        self.0.iter().map(|(name, value)| (&**name, value))
    }

    /// Returns a boolean property.
    pub fn bool(&self, name: &str) -> Option<bool> {
        if let Property::Bool(value) = self.get(name)? { Some(*value) } else { None }
    }

    /// Returns an integer property.
    pub fn int(&self, name: &str) -> Option<i64> {
        if let Property::Int(value) = self.get(name)? { Some(*value) } else { None }
    }

    /// Returns a float or integer property as an `f32`.
    pub fn float(&self, name: &str) -> Option<f32> {
        match self.get(name)? {
            Property::Float(value) => Some(*value as f32),
            Property::Int(value) => Some(*value as f32),
            _ => None,
        }
    }

    /// Returns a string property, the path of a file property, or the ID of an object property.
    pub fn string(&self, name: &str) -> Option<&str> {
        match self.get(name)? {
            Property::String(text) | Property::File(text) | Property::Object(text) => Some(text),
            _ => None,
        }
    }

    /// Returns a colour property, with straight alpha.
    pub fn color(&self, name: &str) -> Option<Color> {
        if let Property::Color(value) = self.get(name)? { Some(*value) } else { None }
    }

    /// Copies missing properties from `defaults`, recursing into classes.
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
