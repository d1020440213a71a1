//! The tilesets of an LDtk project. Only those that a layer uses are loaded.

use std::collections::HashMap;

use cna_llgl::Rectangle;
use cna_llgl::anyhow::{Context, Result, ensure};
use cna_llgl::content::AssetFile;
use cna_llgl::glam::IVec2;

use super::definition;
use crate::bitmap::{Bitmap, MAX_SIDE};
use crate::document::Node;
use crate::map::data::TilesetSource;
use crate::map::tileset::TilesetBuilder;
use crate::map::{Property, Tile};

/// Where a tileset's tiles lie in its image.
#[derive(Clone, Copy)]
pub(super) struct Sheet {
    index: usize,
    pub tile_size: i32,
    padding: i32,
    spacing: i32,
    count: IVec2,
}

impl Sheet {
    /// Returns `None` for a tile outside an image that has shrunk, where LDtk draws nothing either.
    pub fn tile_at(&self, source: IVec2) -> Result<Option<Tile>> {
        let cell = (source - self.padding).div_euclid(IVec2::splat(self.tile_size + self.spacing));
        let is_inside = cell.cmpge(IVec2::ZERO).all() && cell.cmplt(self.count).all();
        is_inside
            .then(|| Tile::new(self.index, (cell.y * self.count.x + cell.x) as u32))
            .transpose()
    }
}

#[derive(Default)]
pub(super) struct Tilesets {
    pub list: Vec<TilesetSource>,
    by_uid: HashMap<i32, Sheet>,
}

impl Tilesets {
    pub fn sheet(
        &mut self,
        project: &AssetFile<'_>,
        definitions: &Node,
        uid: i32,
    ) -> Result<Sheet> {
        if let Some(&sheet) = self.by_uid.get(&uid) {
            return Ok(sheet);
        }
        let node = definition(definitions, "tilesets", uid)?;
        let node = node.with_context(|| format!("there is no tileset with the uid {uid}"))?;
        let about = || format!("the tileset {:?}", node.text("identifier"));
        let sheet = self.read(project, node).with_context(about)?;
        self.by_uid.insert(uid, sheet);
        Ok(sheet)
    }

    fn read(&mut self, project: &AssetFile<'_>, node: &Node) -> Result<Sheet> {
        ensure!(
            !node.text("relPath").is_empty(),
            "the tileset has no image file; LDtk's built-in icons are not stored in a project"
        );
        let image = Bitmap::read(project, node.text("relPath"))?;
        let gap = |key: &str| node.integer_or(key, 0..=MAX_SIDE, 0);
        let (padding, spacing) = (gap("padding")?, gap("spacing")?);
        let tile_size = node.integer("tileGridSize", 1..=MAX_SIDE)?;
        // Partial tiles at the image's edge are included.
        let count = (image.size - 2 * padding + tile_size + spacing - 1) / (tile_size + spacing);

        let mut tileset = TilesetBuilder::default();
        tileset.parts.name = node.text("identifier").to_owned();
        let first = Rectangle::new(padding, padding, tile_size, tile_size);
        tileset.add_sheet(&image, count, first, spacing)?;
        let mut set = |id: &Node, name: &str, value: Property| {
            let id = id.as_number().with_context(|| format!("{id} is not a tile id"))?;
            let info = tileset.parts.infos.entry(id as u32).or_default();
            info.properties.0.insert(name.to_owned(), value);
            cna_llgl::anyhow::Ok(())
        };
        for tag in node.list("enumTags")? {
            for id in tag.list("tileIds")? {
                set(id, tag.text("enumValueId"), Property::Bool(true))?;
            }
        }
        for custom in node.list("customData")? {
            set(custom.get("tileId"), "data", Property::String(custom.text("data").to_owned()))?;
        }
        self.list.push(TilesetSource::Embedded(Box::new(tileset.finish())));
        Ok(Sheet { index: self.list.len() - 1, tile_size, padding, spacing, count })
    }
}
