//! Tile maps: the one model that Tiled's and LDtk's files are read into.
//!
//! A layer keeps its tiles in chunks of 32×32, four bytes each, and each frame hands those in view to a
//! `SpriteBatch`. Nothing is cached on the GPU, so a changed tile costs nothing, and a game's sprites sort
//! and merge with the map's.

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
pub use self::grid::{Grid, Orientation};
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

/// A map of Tiled, or a level of LDtk.
///
/// `Content` loads one from TMX, from Tiled's JSON, or from an LDtk project that has one level. A clone is
/// cheap, and changing it leaves the others as they were, so loading a map again restarts a level.
#[derive(Clone)]
#[doc(alias("Tiled", "TiledMap", "TMX", "tilemap", "level"))]
pub struct TileMap {
    header: Rc<Header>,
    world_position: Vec2,
    layers: Rc<Vec<Layer>>,
    tilesets: Rc<[Tileset]>,
    images: Rc<[Frame]>,
}

/// A layer's name, or its index in [`TileMap::layers`]. A name means the first layer that has it.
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
    /// A level's identifier, or the name of a Tiled map's file without its folder and extension.
    pub fn name(&self) -> &str {
        &self.header.name
    }

    /// A level's `iid`, or the name of a Tiled map's file from the content's root.
    pub fn id(&self) -> &str {
        &self.header.id
    }

    /// Its class in Tiled, or the identifier of its world in an LDtk project that has several.
    pub fn class(&self) -> &str {
        &self.header.class
    }

    /// Its own properties.
    pub fn properties(&self) -> &Properties {
        &self.header.properties
    }

    /// Its columns and rows, as its file gives them. The tiles of an infinite map may lie anywhere.
    pub fn size(&self) -> IVec2 {
        self.header.size
    }

    /// Whether Tiled lets it grow in every direction.
    pub fn is_infinite(&self) -> bool {
        self.header.is_infinite
    }

    /// Where its cells lie. A layer that is moved, or has cells of another size, has [its own](Layer::grid).
    pub fn grid(&self) -> Grid {
        self.header.grid
    }

    /// The top left and the bottom right of its cells in pixels, which is what a camera should stay within.
    /// Of an infinite map, they are those of the tiles in its file.
    pub fn bounds(&self) -> [Vec2; 2] {
        self.header.bounds
    }

    /// The colour to clear to, with straight alpha. The map does not draw it.
    pub fn background(&self) -> Option<Color> {
        self.header.background
    }

    /// Where it lies in its [`MapWorld`]. Pass this to [`MapOptions::with_position`] to draw it there.
    pub fn world_position(&self) -> Vec2 {
        self.world_position
    }

    /// Its tilesets.
    pub fn tilesets(&self) -> &[Tileset] {
        &self.tilesets
    }

    /// A tile's class, properties and shapes, or `None` if this map has no such tileset.
    pub fn tile_info(&self, tile: Tile) -> Option<&TileInfo> {
        Some(self.tilesets.get(tile.tileset())?.info(tile.id()))
    }

    /// The first tile of a class, to put into a cell.
    ///
    /// # Errors
    ///
    /// If there is none. The message lists the classes that there are.
    pub fn find_tile(&self, class: &str) -> Result<Tile> {
        let tilesets = self.tilesets.iter().enumerate();
        let infos = tilesets.flat_map(|(index, tileset)| {
            tileset.parts.infos.iter().map(move |(&id, info)| (index, id, &*info.class))
        });
        let classes = infos.filter(|info| !info.2.is_empty());
        match classes.clone().find(|info| info.2 == class) {
            Some((tileset, id, _)) => Tile::new(tileset, id),
            None => Err(unknown("class of tile", class, classes.map(|info| info.2))),
        }
    }

    /// Its layers from the bottom. A group comes just before its layers.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// The index of a layer.
    ///
    /// # Errors
    ///
    /// If there is no such layer. The message lists the names that there are.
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

    /// A layer by its name or index.
    ///
    /// # Errors
    ///
    /// As for [`layer_index`](Self::layer_index).
    pub fn layer<'a>(&self, layer: impl Into<LayerKey<'a>>) -> Result<&Layer> {
        Ok(&self.layers[self.layer_index(layer)?])
    }

    /// A layer to hide or tint, or to change the objects of.
    ///
    /// # Errors
    ///
    /// As for [`layer_index`](Self::layer_index).
    pub fn layer_mut<'a>(&mut self, layer: impl Into<LayerKey<'a>>) -> Result<&mut Layer> {
        let index = self.layer_index(layer)?;
        Ok(&mut Rc::make_mut(&mut self.layers)[index])
    }

    /// The objects of all layers.
    pub fn objects(&self) -> impl Iterator<Item = &MapObject> {
        self.layers.iter().flat_map(Layer::objects)
    }

    /// Puts a tile into a cell in place of all that it had, or empties it. The cell may lie outside the map's
    /// size.
    ///
    /// # Errors
    ///
    /// If there is no such tile layer or tile, or the cell is over 1,048,576 from the origin.
    pub fn set_tile<'a>(
        &mut self,
        layer: impl Into<LayerKey<'a>>,
        cell: IVec2,
        tile: Option<Tile>,
    ) -> Result<()> {
        let index = self.tile_layer_index(layer.into(), cell)?;
        let layer = &mut Rc::make_mut(&mut self.layers)[index];
        if let Some(tile) = tile {
            data::admit(layer, &self.tilesets, tile, Vec2::ZERO)?;
        }
        layer.stacked.extract_if(layer::stack_at(cell), |_, _| true).for_each(drop);
        layer.tiles.set_row(cell, &[tile]);
        Ok(())
    }

    /// Sets a cell's [value](Layer::value). The tiles stay, since LDtk applies its rules only in the editor.
    ///
    /// # Errors
    ///
    /// If there is no such tile layer, or the cell is over 1,048,576 from the origin.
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
        ensure!(*kind == LayerKind::Tiles, "the layer {name:?} is of the kind {kind:?}, not Tiles");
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
        data.upload(device, loaded)?.pop().context("it has no map")
    }
}

impl fmt::Debug for TileMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TileMap({:?}, {} cells, {:?})", self.name(), self.size(), self.layers)
    }
}
