//! Maps Tiled's global tile IDs to tilesets and local IDs.

use std::collections::HashMap;

use cna_llgl::anyhow::{Context, Result, ensure};
use cna_llgl::content::AssetFile;

use super::tileset;
use crate::document::Node;
use crate::map::Tile;
use crate::map::data::TilesetSource;
use crate::map::tile::{FLIPS, MAX_TILESETS};

/// A map's tilesets.
#[derive(Default)]
pub(super) struct TileIds {
    pub tilesets: Vec<TilesetSource>,
    /// The `firstgid` and index of each tileset that the map lists, sorted by `firstgid`.
    first_ids: Vec<(u32, usize)>,
    /// The index of each external tileset, by its file name.
    files: HashMap<String, usize>,
}

impl TileIds {
    pub fn read(file: &AssetFile<'_>, map: &Node) -> Result<Self> {
        let mut ids = Self::default();
        for node in map.list("tilesets")? {
            let mut add = || {
                let first = node.integer_or("firstgid", 1..=!FLIPS, 1)?;
                let index = ids.add(file, node)?;
                ids.first_ids.push((first, index));
                Ok::<(), cna_llgl::anyhow::Error>(())
            };
            let name = node.text(if node.has("source") { "source" } else { "name" });
            add().with_context(|| format!("the tileset {name:?}"))?;
        }
        ids.first_ids.sort_unstable();
        Ok(ids)
    }

    fn add(&mut self, file: &AssetFile<'_>, node: &Node) -> Result<usize> {
        let index = self.tilesets.len();
        let source = if node.has("source") {
            let name = file.open(node.text("source"))?.name();
            if let Some(&known) = self.files.get(&name) {
                return Ok(known);
            }
            self.files.insert(name.clone(), index);
            TilesetSource::File(file.request(&format!("/{name}")))
        } else {
            TilesetSource::Embedded(Box::new(tileset::read(file, node)?))
        };
        ensure!(index < MAX_TILESETS, "the map is over the limit of {MAX_TILESETS} tilesets");
        self.tilesets.push(source);
        Ok(index)
    }

    pub fn tile(&self, global_id: u32) -> Result<Option<Tile>> {
        let id = global_id & !FLIPS;
        if id == 0 {
            return Ok(None);
        }
        let before = &self.first_ids[..self.first_ids.partition_point(|first| first.0 <= id)];
        let &(first, index) =
            before.last().with_context(|| format!("no tileset has the id {id}"))?;
        Ok(Some(Tile::new(index, id - first)?.with_bits(global_id & FLIPS, true)))
    }

    /// A template's tile ID refers to the template's own tileset, which the map need not list.
    pub fn template_tile(
        &mut self,
        template: &AssetFile<'_>,
        tileset: &Node,
        global_id: u32,
    ) -> Result<Option<Tile>> {
        ensure!(tileset.has("source"), "the template has a tile but no tileset");
        let first = tileset.integer_or("firstgid", 1..=!FLIPS, 1)?;
        let first_ids = vec![(first, self.add(template, tileset)?)];
        Self { first_ids, ..Self::default() }.tile(global_id)
    }
}
