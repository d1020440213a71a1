//! Tile maps: the common data model for Tiled's and LDtk's files.
//!
//! A layer stores its tiles in chunks of 32×32, at four bytes a tile, and submits the visible ones to a `SpriteBatch`
//! in every frame. Nothing is cached on the GPU, so changing a tile costs no upload, and a game's sprites are sorted
//! and batched with the map's.

pub(crate) mod cells;
pub(crate) mod data;
mod draw;
mod grid;
pub(crate) mod layer;
mod object;
mod options;
mod painter;
mod properties;
pub(crate) mod tile;
pub(crate) mod tileset;
mod world;

use std::fmt;
use std::rc::Rc;

use cna_llgl::anyhow::{Context, Result, ensure};
use cna_llgl::content::{Asset, AssetFile, Dependencies};
use cna_llgl::glam::{IVec2, Vec2};
use cna_llgl::{Color, GraphicsDevice};

use self::data::{Header, MapData};
pub use self::grid::{Grid, Orientation, StaggerAxis, StaggerIndex};
pub use self::layer::{Layer, LayerKind};
pub use self::object::{MapObject, ObjectShape};
pub use self::options::MapOptions;
pub use self::properties::{Properties, Property};
pub use self::tile::Tile;
pub use self::tileset::{TileInfo, Tileset};
pub use self::world::MapWorld;
use crate::atlas::Frame;
use crate::document::unknown;
use crate::{ldtk, tiled};

/// A Tiled map or an LDtk level.
///
/// `Content` loads one from TMX, from Tiled's JSON, or from an LDtk project that has one level. Clones are cheap and
/// copy-on-write, so loading a map again restarts a level.
#[derive(Clone)]
#[doc(alias("Tiled", "TiledMap", "TMX", "tilemap", "level"))]
pub struct TileMap {
    header: Rc<Header>,
    world_position: Vec2,
    layers: Rc<Vec<Layer>>,
    tilesets: Rc<[Tileset]>,
    images: Rc<[Frame]>,
}

/// Identifies a layer by name, or by its index in [`TileMap::layers`]. If layers share a name, the first is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayerKey<'a> {
    /// From a `usize`.
    Index(usize),
    /// From a `&str`.
    Name(&'a str),
}

impl From<usize> for LayerKey<'_> {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl<'a> From<&'a str> for LayerKey<'a> {
    fn from(name: &'a str) -> Self {
        Self::Name(name)
    }
}

impl TileMap {
    /// An LDtk level's identifier, or a Tiled map's file name without the folder and extension.
    pub fn name(&self) -> &str {
        &self.header.name
    }

    /// An LDtk level's `iid`, or a Tiled map's path relative to the content root.
    pub fn id(&self) -> &str {
        &self.header.id
    }

    /// The map's class in Tiled, or the identifier of the level's world in a multi-world LDtk project.
    pub fn class(&self) -> &str {
        &self.header.class
    }

    /// The map's custom properties, or the level's fields.
    pub fn properties(&self) -> &Properties {
        &self.header.properties
    }

    /// The number of columns and rows that the file declares. The tiles of an infinite map may lie outside them.
    pub fn size(&self) -> IVec2 {
        self.header.size
    }

    /// Whether this is an infinite Tiled map.
    pub fn is_infinite(&self) -> bool {
        self.header.is_infinite
    }

    /// The grid of the map's cells. A layer with an offset or another cell size has [its own](Layer::grid).
    pub fn grid(&self) -> Grid {
        self.header.grid
    }

    /// The top left and bottom right of the map in pixels, for clamping a camera.
    ///
    /// For an infinite map, these are the bounds of the tiles in its file.
    pub fn bounds(&self) -> [Vec2; 2] {
        self.header.bounds
    }

    /// The background colour, with straight alpha. The map does not draw it, so clear to it yourself.
    pub fn background(&self) -> Option<Color> {
        self.header.background
    }

    /// The map's position in its [`MapWorld`], in pixels. Pass it to [`MapOptions::with_position`] to draw the map
    /// there.
    pub fn world_position(&self) -> Vec2 {
        self.world_position
    }

    /// The map's tilesets, which [`Tile::tileset`] indexes.
    pub fn tilesets(&self) -> &[Tileset] {
        &self.tilesets
    }

    /// A tile's class, properties and collision shapes, or `None` if the map has no such tileset.
    pub fn tile_info(&self, tile: Tile) -> Option<&TileInfo> {
        Some(self.tilesets.get(tile.tileset())?.info(tile.id()))
    }

    /// Finds the first tile of a class, for use with [`set_tile`](Self::set_tile).
    ///
    /// # Errors
    ///
    /// If no tile has that class. The message lists the available classes.
    pub fn find_tile(&self, class: &str) -> Result<Tile> {
        let tilesets = self.tilesets.iter().enumerate();
        let infos = tilesets.flat_map(|(index, tileset)| {
            tileset.parts.infos.iter().map(move |(&id, info)| (index, id, &*info.class))
        });
        let classes = infos.filter(|info| !info.2.is_empty());
        match classes.clone().find(|info| info.2 == class) {
            Some((tileset, id, _)) => Tile::new(tileset, id),
            None => Err(unknown("tile class", class, classes.map(|info| info.2))),
        }
    }

    /// The map's layers, from bottom to top. A group comes just before its children.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// Finds a layer's index in [`layers`](Self::layers).
    ///
    /// # Errors
    ///
    /// If there is no such layer. The message lists the available names.
    pub fn layer_index<'a>(&self, layer: impl Into<LayerKey<'a>>) -> Result<usize> {
        let (names, count) = (self.layers.iter().map(Layer::name), self.layers.len());
        match layer.into() {
            LayerKey::Index(index) => (index < count)
                .then_some(index)
                .with_context(|| format!("there is no layer {index} in a map of {count} layers")),
            LayerKey::Name(name) => {
                let index = names.clone().position(|own| own == name);
                index.ok_or_else(|| unknown("layer", name, names))
            }
        }
    }

    /// Finds a layer by name or index.
    ///
    /// # Errors
    ///
    /// As for [`layer_index`](Self::layer_index).
    pub fn layer<'a>(&self, layer: impl Into<LayerKey<'a>>) -> Result<&Layer> {
        Ok(&self.layers[self.layer_index(layer)?])
    }

    /// Finds a layer by name or index, to change its visibility, tint or objects.
    ///
    /// # Errors
    ///
    /// As for [`layer_index`](Self::layer_index).
    pub fn layer_mut<'a>(&mut self, layer: impl Into<LayerKey<'a>>) -> Result<&mut Layer> {
        let index = self.layer_index(layer)?;
        Ok(&mut Rc::make_mut(&mut self.layers)[index])
    }

    /// Iterates over the objects of all layers.
    pub fn objects(&self) -> impl Iterator<Item = &MapObject> {
        self.layers.iter().flat_map(Layer::objects)
    }

    /// Replaces all tiles in a cell with one tile, or clears the cell. The cell may be outside the map's size.
    ///
    /// # Errors
    ///
    /// If there is no such tile layer or tile, or a coordinate is outside −1,048,576 to 1,048,575.
    pub fn set_tile<'a>(
        &mut self,
        layer: impl Into<LayerKey<'a>>,
        cell: IVec2,
        tile: Option<Tile>,
    ) -> Result<()> {
        let index = self.tile_layer_index(layer.into(), cell)?;
        let layer = &mut Rc::make_mut(&mut self.layers)[index];
        if let Some(tile) = tile {
            data::register_tile(layer, &self.tilesets, tile, Vec2::ZERO)?;
        }
        layer.stacked.extract_if(layer::stack_at(cell), |_, _| true).for_each(drop);
        layer.tiles.set_row(cell, &[tile]);
        Ok(())
    }

    /// Sets a cell's [IntGrid value](Layer::value). No tile changes, since LDtk applies auto-layer rules only in the
    /// editor.
    ///
    /// # Errors
    ///
    /// If there is no such tile layer, or a coordinate is outside −1,048,576 to 1,048,575.
    pub fn set_value<'a>(
        &mut self,
        layer: impl Into<LayerKey<'a>>,
        cell: IVec2,
        value: u16,
    ) -> Result<()> {
        let index = self.tile_layer_index(layer.into(), cell)?;
        self.layer_mut(index)?.values.set_row(cell, &[value]);
        Ok(())
    }

    fn tile_layer_index(&self, layer: LayerKey<'_>, cell: IVec2) -> Result<usize> {
        let index = self.layer_index(layer)?;
        let Layer { name, kind, .. } = &self.layers[index];
        ensure!(*kind == LayerKind::Tiles, "the layer {name:?} has the kind {kind:?}, not Tiles");
        cells::check_cell(cell).map(|()| index)
    }
}

impl Asset for TileMap {
    const EXTENSIONS: &[&str] = &["tmx", "tmj", "json", "ldtk"];
    type Data = MapData;

    fn read(file: &mut AssetFile<'_>) -> Result<MapData> {
        let root = tiled::read_document(file)?;
        if !ldtk::is_project(&root) {
            return tiled::read_map(file, &root);
        }
        let data = ldtk::read(file, &root)?;
        let count = data.levels.len();
        ensure!(count == 1, "this LDtk project has {count} levels, so load it as a `MapWorld`");
        Ok(data)
    }

    fn upload(
        data: MapData,
        device: &mut GraphicsDevice,
        loaded: &mut Dependencies<'_>,
    ) -> Result<Self> {
        data.upload(device, loaded)?.pop().context("the file contains no map")
    }
}

impl fmt::Debug for TileMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TileMap({:?}, {} cells, {:?})", self.name(), self.size(), self.layers)
    }
}
