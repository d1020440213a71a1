//! Worlds: several maps, each with a position.

use std::rc::Rc;

use cna_llgl::GraphicsDevice;
use cna_llgl::anyhow::{Result, ensure};
use cna_llgl::content::{Asset, AssetFile, Dependencies, Dependency};
use cna_llgl::glam::Vec2;

use super::TileMap;
use super::data::MapData;
use crate::document::{Node, unknown};
use crate::ldtk;

/// The levels of an LDtk project, or the maps of a Tiled world. Clones share them.
#[derive(Clone, Debug)]
#[doc(alias("LDtk", "project"))]
pub struct MapWorld(Rc<[TileMap]>);

impl MapWorld {
    /// All maps, in the file's order. Each has a [`world_position`](TileMap::world_position).
    pub fn maps(&self) -> &[TileMap] {
        &self.0
    }

    /// Finds the first map with this [`name`](TileMap::name) or [`id`](TileMap::id). Clone it to modify it.
    ///
    /// # Errors
    ///
    /// If there is no such map. The message lists the available names.
    pub fn map(&self, name: &str) -> Result<&TileMap> {
        let found = self.0.iter().find(|map| map.name() == name || map.id() == name);
        found.ok_or_else(|| unknown("map", name, self.0.iter().map(TileMap::name)))
    }
}

/// A parsed world, ready to upload.
#[derive(Debug)]
pub struct WorldData(Contents);

#[derive(Debug)]
enum Contents {
    Ldtk(MapData),
    Tiled(Vec<(Dependency<TileMap>, Vec2)>),
}

impl Asset for MapWorld {
    const EXTENSIONS: &[&str] = &["ldtk", "world"];
    type Data = WorldData;

    fn read(file: &mut AssetFile<'_>) -> Result<WorldData> {
        let root = Node::read_json(file)?;
        if ldtk::is_project(&root) {
            return Ok(WorldData(Contents::Ldtk(ldtk::read(file, &root)?)));
        }
        ensure!(
            root.list("patterns")?.is_empty(),
            "a world that finds its maps by `patterns` is not supported; list them under `maps`"
        );
        ensure!(root.has("maps"), "the file is neither an LDtk project nor a Tiled world");
        let maps = root.list("maps")?.iter().map(|map| {
            Ok((file.request(map.text("fileName")), map.vector_or(["x", "y"], Vec2::ZERO)?))
        });
        Ok(WorldData(Contents::Tiled(maps.collect::<Result<_>>()?)))
    }

    fn upload(
        data: WorldData,
        device: &mut GraphicsDevice,
        loaded: &mut Dependencies<'_>,
    ) -> Result<Self> {
        Ok(Self(match data.0 {
            Contents::Ldtk(data) => data.upload(device, loaded)?.into(),
            Contents::Tiled(maps) => maps
                .into_iter()
                .map(|(map, world_position)| Ok(TileMap { world_position, ..loaded.get(&map)? }))
                .collect::<Result<_>>()?,
        }))
    }
}
