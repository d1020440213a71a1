//! Tiled's custom properties.

use cna_llgl::anyhow::{Context, Result};
use cna_llgl::content::AssetFile;

use crate::document::{Node, content_name};
use crate::map::{Properties, Property};

/// Reads the custom properties of any element.
pub(super) fn read(file: &AssetFile<'_>, owner: &Node) -> Result<Properties> {
    // Before version 1.2, JSON stored properties as an object, with their types in a second object.
    if let Node::Record(_) = owner.get("properties") {
        return read_by_name(file, owner.get("properties"), owner.get("propertytypes"));
    }
    let properties = owner.list("properties")?.iter();
    collect(properties.map(|item| (item.text("name"), typed(file, item.text("type"), item))))
}

pub(super) fn read_by_name(
    file: &AssetFile<'_>,
    values: &Node,
    types: &Node,
) -> Result<Properties> {
    let values = values.fields().iter();
    collect(values.map(|(name, value)| (&**name, plain(file, types.text(name), value))))
}

/// Collects properties, omitting those that have no value.
fn collect<'a>(
    properties: impl Iterator<Item = (&'a str, Result<Option<Property>>)>,
) -> Result<Properties> {
    let properties = properties.filter_map(|(name, value)| {
        let value = value.with_context(|| format!("the property {name:?}")).transpose()?;
        Some(value.map(|value| (name.to_owned(), value)))
    });
    properties.collect::<Result<_>>().map(Properties)
}

/// XML stores a class's members and a list's items as child elements, and JSON stores them in `value`.
fn typed(file: &AssetFile<'_>, kind: &str, item: &Node) -> Result<Option<Property>> {
    match (kind, item.get("value")) {
        ("class", Node::Text(_) | Node::Null) => Ok(Some(Property::Class(read(file, item)?))),
        ("list", Node::Text(_) | Node::Null) => list(file, item.list("items")?),
        (_, value) => plain(file, kind, value),
    }
}

fn list(file: &AssetFile<'_>, items: &[Node]) -> Result<Option<Property>> {
    let items = items.iter().map(|item| {
        if item.has("value") { typed(file, item.text("type"), item) } else { plain(file, "", item) }
    });
    Ok(Some(Property::List(items.filter_map(Result::transpose).collect::<Result<_>>()?)))
}

fn plain(file: &AssetFile<'_>, kind: &str, value: &Node) -> Result<Option<Property>> {
    let not_of_kind = || format!("{value} is not a valid `{kind}`");
    let whole =
        value.as_number().filter(|number| number.fract() == 0.0).map(|number| number as i64);
    Ok(Some(match (kind, value) {
        (_, Node::Null) => return Ok(None),
        ("bool", _) => Property::Bool(value.as_flag().with_context(not_of_kind)?),
        ("int", _) => Property::Int(whole.with_context(not_of_kind)?),
        ("float", _) => Property::Float(value.as_number().with_context(not_of_kind)?),
        ("color", _) => return Ok(value.to_color()?.map(Property::Color)),
        ("file", _) => Property::File(content_name(file, value.as_text())),
        ("object", _) => match whole.with_context(not_of_kind)? {
            0 => return Ok(None),
            id => Property::Object(id.to_string()),
        },
        // The members of a class have no types in JSON.
        (_, Node::Bool(flag)) => Property::Bool(*flag),
        (_, Node::Number(number)) => whole.map_or(Property::Float(*number), Property::Int),
        (_, Node::Text(text)) => Property::String(text.clone()),
        (_, Node::List(items)) => return list(file, items),
        (_, Node::Cells(items)) => {
            Property::List(items.iter().map(|&item| Property::Int(item.into())).collect())
        }
        (_, Node::Record(_)) => Property::Class(read_by_name(file, value, &Node::Null)?),
    }))
}
