//! LDtk's entities, and the fields of entities and levels.

use cna_llgl::anyhow::{Context, Result};
use cna_llgl::content::AssetFile;
use cna_llgl::glam::{Vec2, ivec2};

use crate::document::{Node, content_name};
use crate::map::cells::MAX_CELL;
use crate::map::{Grid, Layer, MapObject, Properties, Property};

pub(super) fn read_entity(
    project: &AssetFile<'_>,
    layer: &Layer,
    node: &Node,
) -> Result<MapObject> {
    let class = node.text("__identifier");
    let read = || {
        let position = Vec2::from(node.numbers("px")?) * layer.scale + layer.offset;
        let mut properties = read(project, &layer.grid, node)?;
        let tags = node.list("__tags")?.iter().map(|tag| Property::String(tag.to_text()));
        if tags.len() > 0 {
            properties.0.insert("__tags".to_owned(), Property::List(tags.collect()));
        }
        let pivot = node.has("__pivot").then(|| node.numbers("__pivot")).transpose()?;
        cna_llgl::anyhow::Ok(MapObject {
            id: node.text("iid").to_owned(),
            name: class.to_owned(),
            class: class.to_owned(),
            size: node.vector_or(["width", "height"], Vec2::ZERO)? * layer.scale,
            origin: pivot.map_or(Vec2::ZERO, Vec2::from),
            properties,
            ..MapObject::at(position)
        })
    };
    read().with_context(|| format!("the entity {class:?}"))
}

/// Reads the fields of an entity or a level. Null fields are omitted.
pub(super) fn read(project: &AssetFile<'_>, grid: &Grid, owner: &Node) -> Result<Properties> {
    let mut properties = Properties::default();
    for field in owner.list("fieldInstances")? {
        let (name, kind) = (field.text("__identifier"), field.text("__type"));
        let kind = kind.trim_start_matches("Array<").trim_end_matches('>');
        let value = read_value(project, grid, kind, field.get("__value"));
        let value = value.with_context(|| format!("the field {name:?}"))?;
        properties.0.extend(value.map(|value| (name.to_owned(), value)));
    }
    Ok(properties)
}

fn read_value(
    project: &AssetFile<'_>,
    grid: &Grid,
    kind: &str,
    value: &Node,
) -> Result<Option<Property>> {
    Ok(Some(match (kind, value) {
        (_, Node::Null | Node::Cells(_)) => return Ok(None),
        (_, Node::List(items)) => {
            let items = items.iter().map(|item| read_value(project, grid, kind, item));
            Property::List(items.filter_map(Result::transpose).collect::<Result<_>>()?)
        }
        (_, Node::Bool(flag)) => Property::Bool(*flag),
        (_, Node::Number(number)) if kind == "Float" || number.fract() != 0.0 => {
            Property::Float(*number)
        }
        (_, Node::Number(number)) => Property::Int(*number as i64),
        ("Color", Node::Text(_)) => return Ok(value.to_color()?.map(Property::Color)),
        ("FilePath", Node::Text(path)) => Property::File(content_name(project, path)),
        (_, Node::Text(text)) => Property::String(text.clone()),
        ("EntityRef", _) => Property::Object(value.text("entityIid").to_owned()),
        ("Point", _) => {
            let place = |key: &str| value.integer(key, -MAX_CELL..=MAX_CELL);
            Property::Point(grid.cell_center(ivec2(place("cx")?, place("cy")?)))
        }
        (_, Node::Record(fields)) => {
            let mut members = Properties::default();
            for (name, member) in fields {
                let member = read_value(project, grid, "", member)?;
                members.0.extend(member.map(|member| (name.clone(), member)));
            }
            Property::Class(members)
        }
    }))
}
