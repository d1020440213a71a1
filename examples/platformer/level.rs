//! The game's queries on `level.tmx`. Open that file in Tiled to change the level.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::Vec2;
use cna_llgl_2d::TileMap;

/// The side of a tile, in pixels.
pub const TILE: f32 = 16.0;

#[derive(Clone)]
pub struct Level {
    pub map: TileMap,
    ground: usize,
}

impl Level {
    pub fn new(map: TileMap) -> Result<Self> {
        Ok(Self { ground: map.layer_index("Ground")?, map })
    }

    pub fn size(&self) -> Vec2 {
        self.map.bounds()[1]
    }

    /// The class of the tile at a point: `ground`, `plank`, `water`, `spikes`, `spring` or none. The map's
    /// edges repeat outwards.
    pub fn class_at(&self, point: Vec2) -> &str {
        let tile =
            self.map.layers()[self.ground].tile_at(point.clamp(Vec2::ZERO, self.size() - 1.0));
        tile.and_then(|tile| self.map.tile_info(tile)).map_or("", |info| &info.class)
    }

    /// The positions of the objects of a class.
    pub fn find(&self, class: &str) -> impl Iterator<Item = Vec2> {
        self.map.objects().filter(move |object| object.class == class).map(|object| object.position)
    }
}
