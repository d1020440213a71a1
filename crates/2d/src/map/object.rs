//! Map objects: Tiled's objects and LDtk's entities.

use cna_llgl::glam::Vec2;

use super::{Properties, Tile};

/// A Tiled object or an LDtk entity.
///
/// Only objects with a [`tile`](Self::tile) are drawn, and the rest are data for the game. The fields include the
/// values inherited from the object's template and tile.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias("entity"))]
pub struct MapObject {
    /// Tiled's object ID, or LDtk's `iid`.
    pub id: String,
    /// The object's name, which may be empty. An entity's name is its class.
    pub name: String,
    /// Tiled's class or type, or LDtk's identifier.
    pub class: String,
    /// The position of the origin in the map's pixels, after the layer's offset and any isometric projection.
    pub position: Vec2,
    /// The width and height, in pixels.
    pub size: Vec2,
    /// The pivot that is placed at `position`, from (0, 0) at the top left to (1, 1) at the bottom right.
    pub origin: Vec2,
    /// The clockwise rotation about `position`, in radians.
    pub rotation: f32,
    /// The object's shape.
    pub shape: ObjectShape,
    /// The tile that is drawn, stretched to `size`.
    pub tile: Option<Tile>,
    /// Whether the object is drawn.
    pub is_visible: bool,
    /// The opacity, from 0 to 1.
    pub opacity: f32,
    /// The object's custom properties, or the entity's fields.
    pub properties: Properties,
}

/// The outline of a [`MapObject`]. On an isometric or oblique map, rectangles and ellipses become polygons.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ObjectShape {
    /// A rectangle of the object's size.
    Rectangle,
    /// The ellipse inscribed in the object's rectangle.
    Ellipse,
    /// The object's rectangle with its two shorter sides rounded.
    Capsule,
    /// A point at the object's position.
    Point,
    /// A closed polygon. Its vertices are relative to the object's position, before its rotation.
    Polygon(Vec<Vec2>),
    /// An open polyline, with vertices as for `Polygon`.
    Polyline(Vec<Vec2>),
    /// Text to be laid out in the object's rectangle.
    Text(String),
}

impl MapObject {
    pub(crate) fn at(position: Vec2) -> Self {
        Self {
            id: String::new(),
            name: String::new(),
            class: String::new(),
            position,
            size: Vec2::ZERO,
            origin: Vec2::ZERO,
            rotation: 0.0,
            shape: ObjectShape::Rectangle,
            tile: None,
            is_visible: true,
            opacity: 1.0,
            properties: Properties::default(),
        }
    }

    /// The top left and bottom right of the object's axis-aligned bounding box, in the map's pixels.
    pub fn bounds(&self) -> [Vec2; 2] {
        let corners =
            [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|at| (at - self.origin) * self.size);
        let points: &[Vec2] = match &self.shape {
            ObjectShape::Polygon(points) | ObjectShape::Polyline(points) if !points.is_empty() => {
                points
            }
            _ => &corners,
        };
        let turn = Vec2::from_angle(self.rotation);
        let points = points.iter().map(|&point| self.position + turn.rotate(point));
        points
            .fold([Vec2::INFINITY, Vec2::NEG_INFINITY], |[min, max], at| [min.min(at), max.max(at)])
    }
}
