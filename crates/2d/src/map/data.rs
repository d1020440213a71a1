//! The device-independent map data that the Tiled and LDtk parsers produce.

use std::rc::Rc;

use cna_llgl::anyhow::{Context, Result, ensure};
use cna_llgl::content::{Dependencies, Dependency};
use cna_llgl::glam::{IVec2, Vec2, vec2};
use cna_llgl::{Color, GraphicsDevice};

use super::tileset::TilesetData;
use super::{Grid, Layer, MapObject, Orientation, Properties, Tile, TileMap, Tileset};
use crate::atlas::Frame;
use crate::packer::{Packed, Region};

/// The limit for all layers of all maps in one file. That many cells take 1 GiB.
pub(crate) const MAX_CELLS: u64 = 1 << 28;

/// A map's metadata: everything except its layers and images.
#[derive(Debug)]
pub(crate) struct Header {
    pub name: String,
    pub id: String,
    pub class: String,
    pub properties: Properties,
    pub size: IVec2,
    pub is_infinite: bool,
    pub grid: Grid,
    pub bounds: [Vec2; 2],
    pub background: Option<Color>,
}

#[derive(Debug)]
pub(crate) struct LevelData {
    pub header: Header,
    pub world_position: Vec2,
    /// Each layer with the distinct tiles that it uses, which are validated once the tilesets have loaded.
    pub layers: Vec<(Layer, Vec<Tile>)>,
}

#[derive(Debug)]
pub(crate) enum TilesetSource {
    Embedded(Box<TilesetData>),
    File(Dependency<Tileset>),
}

/// Parsed maps with their shared tilesets and images, ready to upload.
#[derive(Debug)]
pub struct MapData {
    pub(crate) levels: Vec<LevelData>,
    pub(crate) tilesets: Vec<TilesetSource>,
    pub(crate) images: Packed,
}

/// Counts the cells of a file against their limit.
#[derive(Default)]
pub(crate) struct CellBudget(u64);

impl CellBudget {
    pub fn check(&self, more: u64) -> Result<()> {
        let total = self.0 + more;
        ensure!(total <= MAX_CELLS, "a total of {total} cells is over the limit of {MAX_CELLS}");
        Ok(())
    }

    pub fn spend(&mut self, cells: u64) -> Result<()> {
        self.check(cells).map(|()| self.0 += cells)
    }
}

impl MapData {
    pub(crate) fn upload(
        self,
        device: &mut GraphicsDevice,
        loaded: &Dependencies<'_>,
    ) -> Result<Vec<TileMap>> {
        let tilesets = self.tilesets.into_iter().map(|source| match source {
            TilesetSource::Embedded(data) => data.upload(device),
            TilesetSource::File(dependency) => Ok(loaded.get(&dependency)?),
        });
        let tilesets: Rc<[Tileset]> = tilesets.collect::<Result<_>>()?;
        let textures = self.images.upload(device)?;
        let frame = |region: &Region| Frame::of_region(&textures[region.page], region.source);
        let images: Rc<[Frame]> = self.images.regions.iter().map(frame).collect();

        let maps = self.levels.into_iter().map(|LevelData { header, world_position, layers }| {
            let layers = layers.into_iter().map(|(mut layer, used)| {
                let linked = link(&mut layer, &used, &tilesets);
                linked.with_context(|| format!("the layer {:?}", layer.name)).map(|()| layer)
            });
            Ok(TileMap {
                layers: Rc::new(layers.collect::<Result<_>>()?),
                header: Rc::new(header),
                world_position,
                tilesets: tilesets.clone(),
                images: images.clone(),
            })
        });
        maps.collect()
    }
}

#[inline]
pub(super) fn tileset_of(tilesets: &[Tileset], tile: Tile) -> Result<&Tileset> {
    let (index, count) = (tile.tileset(), tilesets.len());
    tilesets.get(index).with_context(|| format!("there is no tileset {index}; the map has {count}"))
}

/// Checks that a tile exists, and grows the layer's culling bounds to contain it.
pub(super) fn register_tile(
    layer: &mut Layer,
    tilesets: &[Tileset],
    tile: Tile,
    offset: Vec2,
) -> Result<()> {
    let tileset = tileset_of(tilesets, tile)?;
    let size = tileset.parts.largest_size(tileset.image(tile.id())?);
    layer.grow_tile_bounds(tile, &tileset.parts, size, offset);
    Ok(())
}

/// Validates a layer's tiles and resolves its tile objects, once the external tilesets have loaded.
fn link(layer: &mut Layer, used: &[Tile], tilesets: &[Tileset]) -> Result<()> {
    used.iter().try_for_each(|&tile| register_tile(layer, tilesets, tile, Vec2::ZERO))?;
    let stacked = std::mem::take(&mut layer.stacked);
    stacked.values().try_for_each(|top| register_tile(layer, tilesets, top.tile, top.offset))?;
    layer.stacked = stacked;
    let is_isometric = layer.grid.orientation() == Orientation::Isometric;
    layer.objects.iter_mut().try_for_each(|object| {
        let inherited = inherit_from_tile(object, tilesets, is_isometric);
        inherited.with_context(|| format!("the object {}", object.id))
    })
}

fn inherit_from_tile(
    object: &mut MapObject,
    tilesets: &[Tileset],
    is_isometric: bool,
) -> Result<()> {
    let Some(tile) = object.tile else { return Ok(()) };
    let tileset = tileset_of(tilesets, tile)?;
    let (size, info) = (tileset.image(tile.id())?.source.size().as_vec2(), tileset.info(tile.id()));
    object.size = Vec2::select(object.size.cmpeq(Vec2::ZERO), size, object.size);
    let usual = vec2(if is_isometric { 0.5 } else { 0.0 }, 1.0);
    object.origin = tileset.parts.object_origin.unwrap_or(usual);
    if object.class.is_empty() {
        object.class.clone_from(&info.class);
    }
    object.properties.inherit(&info.properties);
    Ok(())
}
