//! Tiled's tilesets.

use std::collections::HashMap;

use cna_llgl::anyhow::{Context, Result, bail, ensure};
use cna_llgl::content::{Asset, AssetFile, Dependencies};
use cna_llgl::glam::{Vec2, ivec2, vec2};
use cna_llgl::{GraphicsDevice, Rectangle};

use super::ids::TileIds;
use super::objects::ObjectReader;
use super::{class_of, properties, read_document, read_image};
use crate::bitmap::{Bitmap, MAX_SIDE};
use crate::document::Node;
use crate::map::tile::MAX_TILES;
use crate::map::tileset::{TilesetBuilder, TilesetData};
use crate::map::{TileInfo, Tileset};

impl Asset for Tileset {
    const EXTENSIONS: &[&str] = &["tsx", "tsj", "json"];
    type Data = TilesetData;

    fn read(file: &mut AssetFile<'_>) -> Result<TilesetData> {
        let root = read_document(file)?;
        ensure!(
            matches!(root.text("type"), "tileset" | "")
                && root.has("tilewidth")
                && !root.has("layers"),
            "the file is not a Tiled tileset"
        );
        read(file, &root)
    }

    fn upload(
        data: TilesetData,
        device: &mut GraphicsDevice,
        _: &mut Dependencies<'_>,
    ) -> Result<Self> {
        data.upload(device)
    }
}

pub(super) fn read(file: &AssetFile<'_>, node: &Node) -> Result<TilesetData> {
    let mut tileset = TilesetBuilder::default();
    let parts = &mut tileset.parts;
    (parts.name, parts.class) = (node.text("name").to_owned(), node.text("class").to_owned());
    parts.properties = properties::read(file, node)?;
    parts.offset = node.get("tileoffset").vector_or(["x", "y"], Vec2::ZERO)?;
    parts.object_origin = read_alignment(node.text("objectalignment"))?;
    parts.fills_cells = node.text("tilerendersize") == "grid";
    parts.keeps_aspect = node.text("fillmode") == "preserve-aspect-fit";

    let sheet = read_image(file, node)?;
    if let Some(sheet) = &sheet {
        let side = |key: &str| node.integer(key, 1..=MAX_SIDE);
        let gap = |key: &str| node.integer_or(key, 0..=MAX_SIDE, 0);
        let (size, margin) = (ivec2(side("tilewidth")?, side("tileheight")?), gap("margin")?);
        // Old files lack the counts, and they are stale once the image has been resized.
        let count = (sheet.size - margin + gap("spacing")?) / (size + gap("spacing")?);
        let first = Rectangle::new(margin, margin, size.x, size.y);
        tileset.add_sheet(sheet, count, first, gap("spacing")?)?;
    }

    let tiles = tiles_of(node)?;
    let about = |id: u32| move || format!("the tile {id}");
    let mut images: HashMap<&str, Bitmap> = HashMap::new();
    for &(id, tile) in tiles.iter().filter(|_| sheet.is_none()) {
        if let Some(bitmap) = read_tile_image(file, tile, &mut images).with_context(about(id))? {
            tileset.add_tile(id, bitmap)?;
        }
    }
    for &(id, tile) in &tiles {
        read_tile(file, &mut tileset, id, tile).with_context(about(id))?;
    }
    for (id, values) in node.get("tileproperties").fields() {
        let types = node.get("tilepropertytypes").get(id);
        tileset.parts.infos.entry(read_id(id)?).or_default().properties =
            properties::read_by_name(file, values, types)?;
    }
    Ok(tileset.finish())
}

fn read_id(key: &str) -> Result<u32> {
    key.parse().with_context(|| format!("{key:?} is not a tile id"))
}

/// Lists the tiles with their IDs. Before version 1.2, JSON stored them as an object keyed by ID.
fn tiles_of(tileset: &Node) -> Result<Vec<(u32, &Node)>> {
    if let Node::Record(tiles) = tileset.get("tiles") {
        return tiles.iter().map(|(id, tile)| Ok((read_id(id)?, tile))).collect();
    }
    let tiles = tileset.list("tiles")?.iter();
    tiles.map(|tile| Ok((tile.integer("id", 0..=MAX_TILES - 1).context("a tile")?, tile))).collect()
}

/// Reads a tile of an image collection. `images` caches decoded images for tiles that are sub-rectangles of one.
fn read_tile_image<'a>(
    file: &AssetFile<'_>,
    tile: &'a Node,
    images: &mut HashMap<&'a str, Bitmap>,
) -> Result<Option<Bitmap>> {
    let name = tile.text("image");
    if !["x", "y", "width", "height"].iter().any(|key| tile.has(key)) {
        return read_image(file, tile);
    }
    if name.is_empty() || !images.contains_key(name) {
        let Some(image) = read_image(file, tile)? else { return Ok(None) };
        // A few are enough, since the tiles of one image are listed together.
        if images.len() >= 8 {
            images.clear();
        }
        images.insert(name, image);
    }
    let image = &images[name];
    let value = |key: &str, default: i32| tile.integer_or(key, 0..=MAX_SIDE, default);
    let (width, height) = (value("width", image.size.x)?, value("height", image.size.y)?);
    image.checked_part(Rectangle::new(value("x", 0)?, value("y", 0)?, width, height)).map(Some)
}

fn read_tile(
    file: &AssetFile<'_>,
    tileset: &mut TilesetBuilder,
    id: u32,
    tile: &Node,
) -> Result<()> {
    let frames = tile.list("animation")?.iter().map(|frame| {
        let milliseconds = frame.integer("duration", 0..=u32::MAX)?;
        Ok((frame.integer("tileid", 0..=u32::MAX)?, milliseconds as f32 / 1000.0))
    });
    tileset.animate(id, &frames.collect::<Result<Vec<_>>>()?)?;
    let ids = &mut TileIds::default();
    let info = TileInfo {
        class: class_of(tile).to_owned(),
        properties: properties::read(file, tile)?,
        shapes: ObjectReader::default().read_all(file, ids, tile.get("objectgroup"))?,
    };
    if info != TileInfo::default() {
        tileset.parts.infos.insert(id, info);
    }
    Ok(())
}

fn read_alignment(name: &str) -> Result<Option<Vec2>> {
    let names = [
        ["topleft", "top", "topright"],
        ["left", "center", "right"],
        ["bottomleft", "bottom", "bottomright"],
    ];
    match names.as_flattened().iter().position(|&known| known == name) {
        Some(at) => Ok(Some(vec2((at % 3) as f32, (at / 3) as f32) / 2.0)),
        None if matches!(name, "" | "unspecified") => Ok(None),
        None => bail!("the object alignment {name:?} is unknown"),
    }
}
