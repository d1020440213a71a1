//! The things that a designer places freely.

use cna_llgl::glam::Vec2;

use super::{Properties, Tile};

/// An object of Tiled, or an entity of LDtk. Only one that has a [`tile`](Self::tile) is drawn, and the rest
/// are data for the game.
///
/// It has what it inherits from its template and from its tile.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias("entity"))]
pub struct MapObject {
    /// Tiled's number for it, or LDtk's `iid`.
    pub id: String,
    /// Its name, which may be empty. An entity's is its class.
    pub name: String,
    /// Tiled's class or type, or LDtk's identifier.
    pub class: String,
    /// Where its origin lies in the map's pixels, with its layer's offset and any isometric projection.
    pub position: Vec2,
    /// Its box, in pixels.
    pub size: Vec2,
    /// The point of its box that lies on its position, from (0, 0) at the top left to (1, 1).
    pub origin: Vec2,
    /// Clockwise about its position, in radians.
    pub rotation: f32,
    /// Its shape.
    pub shape: ObjectShape,
    /// The tile that is stretched over its box.
    pub tile: Option<Tile>,
    /// Whether it is drawn.
    pub is_visible: bool,
    /// From 0 to 1.
    pub opacity: f32,
    /// Its properties.
    pub properties: Properties,
}

/// The outline of a [`MapObject`]. On an isometric or oblique map, rectangles and ellipses become polygons.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ObjectShape {
    /// Its box.
    Rectangle,
    /// The ellipse within its box.
    Ellipse,
    /// Its box with the two shorter sides made round.
    Capsule,
    /// Its position.
    Point,
    /// A closed outline, from its position and before its rotation.
    Polygon(Vec<Vec2>),
    /// An open one.
    Polyline(Vec<Vec2>),
    /// Text to be set within its box.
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

    /// The top left and the bottom right of the upright box round it, in the map's pixels.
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
