//! Tiled's objects and templates.

use std::collections::HashMap;
use std::f32::consts::TAU;

use cna_llgl::anyhow::{Context, Result, ensure};
use cna_llgl::content::AssetFile;
use cna_llgl::glam::{Affine2, Mat2, Vec2};

use super::ids::TileIds;
use super::{class_of, properties, read_document};
use crate::document::Node;
use crate::map::{MapObject, ObjectShape};

/// Reads the objects of one file.
#[derive(Default)]
pub(super) struct ObjectReader {
    templates: HashMap<String, MapObject>,
}

impl ObjectReader {
    pub fn read_all(
        &mut self,
        file: &AssetFile<'_>,
        ids: &mut TileIds,
        layer: &Node,
    ) -> Result<Vec<MapObject>> {
        let objects = layer.list("objects")?.iter().map(|node| {
            let object = self.read(file, ids, node);
            object.with_context(|| format!("the object {}", node.get("id").to_text()))
        });
        objects.collect()
    }

    fn read(&mut self, file: &AssetFile<'_>, ids: &mut TileIds, node: &Node) -> Result<MapObject> {
        let name = node.text("template");
        if !name.is_empty() && !self.templates.contains_key(name) {
            let template = read_template(file, ids, name);
            let template = template.with_context(|| format!("the template {name:?}"))?;
            self.templates.insert(name.to_owned(), template);
        }
        let mut object = read_over(file, node, self.templates.get(name))?;
        if node.has("gid") {
            object.tile =
                ids.tile(node.integer("gid", i32::MIN.into()..=i64::from(u32::MAX))? as u32)?;
        }
        Ok(object)
    }
}

fn read_template(map: &AssetFile<'_>, ids: &mut TileIds, name: &str) -> Result<MapObject> {
    let file = map.open(name)?;
    let template = read_document(&file)?;
    ensure!(template.has("object"), "the file is not a template: it has no object");
    let (node, tileset) = (template.get("object"), template.get("tileset"));
    let mut object = read_over(&file, node, None)?;
    if node.has("gid") {
        object.tile = ids.template_tile(&file, tileset, node.integer("gid", 0..=u32::MAX)?)?;
    }
    Ok(object)
}

/// Reads an object. Fields that `node` omits are inherited from the template.
fn read_over(file: &AssetFile<'_>, node: &Node, template: Option<&MapObject>) -> Result<MapObject> {
    let base = template.cloned().unwrap_or_else(|| MapObject::at(Vec2::ZERO));
    let mut properties = properties::read(file, node)?;
    properties.inherit(&base.properties);
    let or_inherited = |own: &str, base: String| if own.is_empty() { base } else { own.to_owned() };
    Ok(MapObject {
        id: node.get("id").to_text(),
        name: or_inherited(node.text("name"), base.name),
        class: or_inherited(class_of(node), base.class),
        position: node.vector_or(["x", "y"], Vec2::ZERO)?,
        size: node.vector_or(["width", "height"], base.size)?,
        rotation: match node.has("rotation") {
            true => node.number_or("rotation", 0.0)?.to_radians(),
            false => base.rotation,
        },
        shape: read_shape(node)?.unwrap_or(base.shape),
        is_visible: node.flag_or("visible", base.is_visible)?,
        opacity: node.number_or("opacity", base.opacity)?.clamp(0.0, 1.0),
        properties,
        ..base
    })
}

fn read_shape(node: &Node) -> Result<Option<ObjectShape>> {
    let points = |key: &str| -> Result<Vec<Vec2>> {
        let points = node.list(key)?.iter().map(|point| point.vector_or(["x", "y"], Vec2::ZERO));
        points.collect::<Result<_>>().with_context(|| format!("the {key}"))
    };
    Ok(Some(match () {
        () if node.flag_or("ellipse", false)? => ObjectShape::Ellipse,
        () if node.flag_or("capsule", false)? => ObjectShape::Capsule,
        () if node.flag_or("point", false)? => ObjectShape::Point,
        () if node.has("polygon") => ObjectShape::Polygon(points("polygon")?),
        () if node.has("polyline") => ObjectShape::Polyline(points("polyline")?),
        () if node.has("text") => ObjectShape::Text(node.get("text").text("text").to_owned()),
        () => return Ok(None),
    }))
}

/// Transforms an object from Tiled's object coordinates to the map's pixels.
pub(super) fn project(object: &mut MapObject, projection: Affine2) {
    object.position = projection.transform_point2(object.position);
    if projection.matrix2 == Mat2::IDENTITY || object.tile.is_some() {
        return;
    }
    let half = object.size / 2.0;
    let rim = (0..32).map(|step| Vec2::from_angle((step as f32 + 0.5) / 32.0 * TAU));
    let outline: Option<Vec<Vec2>> = match object.shape {
        ObjectShape::Rectangle => {
            Some([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|at| at * object.size).into())
        }
        ObjectShape::Ellipse => Some(rim.map(|way| half + way * half).collect()),
        ObjectShape::Capsule => {
            let radius = half.min_element();
            Some(rim.map(|way| half + way.signum() * (half - radius) + way * radius).collect())
        }
        _ => None,
    };
    if let Some(outline) = outline {
        object.shape = ObjectShape::Polygon(outline);
    }
    if let ObjectShape::Polygon(points) | ObjectShape::Polyline(points) = &mut object.shape {
        points.iter_mut().for_each(|point| *point = projection.matrix2 * *point);
    }
}
