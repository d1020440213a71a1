//! One layer of a map.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;

use cna_llgl::glam::{IVec2, Vec2, Vec4, ivec2};
use cna_llgl::{Color, Rectangle};

use super::cells::Cells;
use super::tileset::TilesetParts;
use super::{Grid, MapObject, Orientation, Properties, Tile};

/// What a [`Layer`] contains.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LayerKind {
    /// Tiles, LDtk IntGrid values, or both.
    Tiles,
    /// Objects or entities.
    Objects,
    /// One image, which may repeat.
    Image,
    /// A group with no content of its own. Its children follow it, and refer to it by [`Layer::group`].
    Group,
}

/// A layer of a [`TileMap`](crate::TileMap).
#[derive(Clone)]
pub struct Layer {
    pub(crate) name: String,
    pub(crate) class: String,
    pub(crate) kind: LayerKind,
    pub(crate) properties: Properties,
    pub(crate) group: Option<usize>,
    pub(crate) is_visible: bool,
    /// The layer's own tint, from 0 to 1 with straight alpha. The groups' tints are multiplied in when it is drawn.
    pub(crate) tint: Vec4,
    pub(crate) blend_mode: String,
    /// Includes the groups' offsets. It is already applied to the grid and the objects.
    pub(crate) offset: Vec2,
    pub(crate) parallax: Vec2,
    /// Added to the view's centre before parallax is computed.
    pub(crate) parallax_origin: Vec2,
    /// LDtk's parallax scaling, which shrinks distant layers. It is already applied to the grid.
    pub(crate) scale: f32,
    pub(crate) grid: Grid,
    /// The render order: whether tiles are drawn right to left, and bottom to top.
    pub(crate) backwards: [bool; 2],
    pub(crate) tiles: Cells<Option<Tile>>,
    /// Keyed by the cell's y, its x, and the draw order.
    pub(crate) stacked: BTreeMap<StackKey, StackedTile>,
    pub(crate) values: Cells<u16>,
    /// The bounding box of every tile's image relative to its cell's top left, for culling.
    pub(crate) tile_bounds: [Vec2; 2],
    pub(crate) objects: Vec<MapObject>,
    pub(crate) sorts_objects: bool,
    pub(crate) image: Option<LayerImage>,
}

pub(crate) type StackKey = (i32, i32, u32);

/// An LDtk tile that does not fit the cell grid, because it overlaps another, is off the grid or is translucent.
/// Stacked tiles are drawn after the grid's tiles.
#[derive(Clone, Copy)]
pub(crate) struct StackedTile {
    pub tile: Tile,
    pub offset: Vec2,
    pub opacity: f32,
}

#[derive(Clone, Copy)]
pub(crate) struct LayerImage {
    /// The index into the map's images.
    pub bitmap: usize,
    /// The top left and bottom right of the visible part, in the image's pixels.
    pub crop: [Vec2; 2],
    pub scale: Vec2,
    pub repeats: [bool; 2],
}

pub(crate) fn stack_at(cell: IVec2) -> RangeInclusive<StackKey> {
    (cell.y, cell.x, 0)..=(cell.y, cell.x, u32::MAX)
}

impl Layer {
    pub(crate) fn new(name: &str, kind: LayerKind, grid: Grid) -> Self {
        Self {
            name: name.to_owned(),
            class: String::new(),
            kind,
            properties: Properties::default(),
            group: None,
            is_visible: true,
            tint: Vec4::ONE,
            blend_mode: "normal".to_owned(),
            offset: Vec2::ZERO,
            parallax: Vec2::ONE,
            parallax_origin: Vec2::ZERO,
            scale: 1.0,
            grid,
            backwards: [false; 2],
            tiles: Cells::default(),
            stacked: BTreeMap::new(),
            values: Cells::default(),
            tile_bounds: [Vec2::ZERO, grid.cell_size()],
            objects: Vec::new(),
            sorts_objects: false,
            image: None,
        }
    }

    /// Grows [`tile_bounds`](Self::tile_bounds) to contain a tile whose image is at most `size`.
    pub(crate) fn grow_tile_bounds(
        &mut self,
        tile: Tile,
        tileset: &TilesetParts,
        size: Vec2,
        offset: Vec2,
    ) {
        let cell = self.grid.cell_size();
        let stretch = if tileset.fills_cells { cell / size } else { Vec2::splat(self.scale) };
        let (size, moved) = (size * stretch, tileset.offset * stretch);
        let (mut min, mut max) = (Vec2::new(0.0, cell.y - size.y), Vec2::new(size.x, cell.y));
        if tile.is_rotated() {
            let growth = match self.grid.orientation() {
                Orientation::Hexagonal { .. } => (size.length() - size) / 2.0,
                _ => Vec2::splat(size.max_element() - size.min_element()),
            };
            (min, max) = (min - growth, max + growth);
        }
        let (least, most) = (offset + moved.min(Vec2::ZERO), offset + moved.max(Vec2::ZERO));
        self.tile_bounds =
            [self.tile_bounds[0].min(min + least), self.tile_bounds[1].max(max + most)];
    }

    /// The layer's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The layer's class in Tiled. It is empty for LDtk.
    pub fn class(&self) -> &str {
        &self.class
    }

    /// What the layer contains.
    pub fn kind(&self) -> LayerKind {
        self.kind
    }

    /// The layer's custom properties. For an IntGrid layer, they map each value's name to its number.
    pub fn properties(&self) -> &Properties {
        &self.properties
    }

    /// The index in [`TileMap::layers`](crate::TileMap::layers) of the group that contains the layer.
    pub fn group(&self) -> Option<usize> {
        self.group
    }

    /// The layer's own visibility. It is drawn only if all its groups are visible too.
    pub fn is_visible(&self) -> bool {
        self.is_visible
    }

    /// Shows or hides the layer.
    pub fn set_visible(&mut self, is_visible: bool) {
        self.is_visible = is_visible;
    }

    /// The layer's tint and opacity, as one premultiplied colour. Its groups' colours multiply it.
    pub fn color(&self) -> Color {
        (self.tint.with_w(1.0) * self.tint.w).into()
    }

    /// Sets the layer's tint and opacity from a premultiplied colour, such as `Color::WHITE * 0.5`.
    pub fn set_color(&mut self, color: Color) {
        let color = Vec4::from(color);
        self.tint = (color / color.w.max(1e-6)).with_w(color.w.max(1e-6));
    }

    /// The name of the layer's blend mode in Tiled, such as `"normal"` or `"multiply"`.
    pub fn blend_mode(&self) -> &str {
        &self.blend_mode
    }

    /// The layer's offset in pixels, including its groups' offsets. It is already applied to the grid and the objects.
    pub fn offset(&self) -> Vec2 {
        self.offset
    }

    /// The layer's parallax factor, including its groups' factors: 1 scrolls with the map, and 0 is fixed to the
    /// camera.
    pub fn parallax(&self) -> Vec2 {
        self.parallax
    }

    /// The grid of the layer's cells, with its offset but without parallax.
    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// The tile in a cell, or the top one if LDtk has stacked several.
    pub fn tile(&self, cell: IVec2) -> Option<Tile> {
        let top = self.stacked.range(stack_at(cell)).next_back();
        top.map(|(_, top)| top.tile).or_else(|| self.tiles.get(cell))
    }

    /// The tile in the cell that contains a point, given in the map's pixels.
    pub fn tile_at(&self, point: Vec2) -> Option<Tile> {
        self.tile(self.grid.cell_at(point))
    }

    /// Iterates over every tile with its cell, in no particular order.
    pub fn tiles(&self) -> impl Iterator<Item = (IVec2, Tile)> {
        let stacked = self.stacked.iter().map(|(&(y, x, _), stacked)| (ivec2(x, y), stacked.tile));
        self.tiles.iter().filter_map(|(cell, tile)| Some((cell, tile?))).chain(stacked)
    }

    /// The LDtk IntGrid value of a cell, or 0 if the cell is empty.
    #[doc(alias = "IntGrid")]
    pub fn value(&self, cell: IVec2) -> u16 {
        self.values.get(cell)
    }

    /// The IntGrid value of the cell that contains a point, given in the map's pixels.
    pub fn value_at(&self, point: Vec2) -> u16 {
        self.value(self.grid.cell_at(point))
    }

    /// The bounding box, in cells, of all tiles and values. It may still include cells that have been cleared.
    pub fn cell_bounds(&self) -> Option<Rectangle> {
        let stacked = self.stacked.keys().map(|&(y, x, _)| Rectangle::new(x, y, 1, 1));
        let boxes = stacked.chain(self.tiles.bounds()).chain(self.values.bounds());
        boxes.reduce(|all, area| all.union(area))
    }

    /// The layer's objects, in the file's order.
    pub fn objects(&self) -> &[MapObject] {
        &self.objects
    }

    /// Mutable access to the layer's objects, to move, hide, add or remove them.
    pub fn objects_mut(&mut self) -> &mut Vec<MapObject> {
        &mut self.objects
    }
}

impl fmt::Debug for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Layer({:?}, {:?})", self.name, self.kind)
    }
}
