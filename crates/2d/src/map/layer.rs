//! One layer of a map.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;

use cna_llgl::glam::{IVec2, Vec2, Vec4, ivec2};
use cna_llgl::{Color, Rectangle};

use super::cells::Cells;
use super::tileset::TilesetParts;
use super::{Grid, MapObject, Orientation, Properties, Tile};

/// What a [`Layer`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LayerKind {
    /// Tiles, or the values of LDtk's IntGrid, or both.
    Tiles,
    /// Objects or entities.
    Objects,
    /// One image, which may repeat.
    Image,
    /// Nothing itself. The layers that follow it name it as their [`group`](Layer::group).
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
    /// Its own, from 0 to 1 and with straight alpha. Its groups' multiply it as it is drawn.
    pub(crate) tint: Vec4,
    pub(crate) blend_mode: String,
    /// With its groups', as the parallax is. The grid and the objects have it already.
    pub(crate) offset: Vec2,
    pub(crate) parallax: Vec2,
    /// Is added to the view's centre.
    pub(crate) parallax_origin: Vec2,
    /// LDtk shrinks far layers. The grid has it already.
    pub(crate) scale: f32,
    pub(crate) grid: Grid,
    /// Whether tiles are drawn from the right, and from the bottom.
    pub(crate) backwards: [bool; 2],
    pub(crate) tiles: Cells<Option<Tile>>,
    /// By their cell's y and x, and then the order in which they are drawn.
    pub(crate) stacked: BTreeMap<StackKey, StackedTile>,
    pub(crate) values: Cells<u16>,
    /// The box that has every tile's picture, from the top left of the tile's cell.
    pub(crate) reach: [Vec2; 2],
    pub(crate) objects: Vec<MapObject>,
    pub(crate) sorts_objects: bool,
    pub(crate) image: Option<LayerImage>,
}

pub(crate) type StackKey = (i32, i32, u32);

/// One of LDtk's tiles that a cell cannot hold, since it lies on another, off the grid, or is translucent.
/// These are drawn after the cells'.
#[derive(Clone, Copy)]
pub(crate) struct StackedTile {
    pub tile: Tile,
    pub offset: Vec2,
    pub opacity: f32,
}

#[derive(Clone, Copy)]
pub(crate) struct LayerImage {
    /// Its number among the map's images.
    pub picture: usize,
    /// The top left and the bottom right of the part that shows, in its pixels.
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
            reach: [Vec2::ZERO, grid.cell_size()],
            objects: Vec::new(),
            sorts_objects: false,
            image: None,
        }
    }

    /// Makes room in [`reach`](Self::reach) for a tile whose picture is at most `size`.
    pub(crate) fn reach_for(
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
        if tile.is_turned() {
            let growth = match self.grid.orientation() {
                Orientation::Hexagonal { .. } => (size.length() - size) / 2.0,
                _ => Vec2::splat(size.max_element() - size.min_element()),
            };
            (min, max) = (min - growth, max + growth);
        }
        let (least, most) = (offset + moved.min(Vec2::ZERO), offset + moved.max(Vec2::ZERO));
        self.reach = [self.reach[0].min(min + least), self.reach[1].max(max + most)];
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its class in Tiled.
    pub fn class(&self) -> &str {
        &self.class
    }

    /// What it holds.
    pub fn kind(&self) -> LayerKind {
        self.kind
    }

    /// Its properties. Those of an IntGrid layer give the number of each named value.
    pub fn properties(&self) -> &Properties {
        &self.properties
    }

    /// The index of the group that it is in.
    pub fn group(&self) -> Option<usize> {
        self.group
    }

    /// Whether it is switched on. It is drawn only if its groups are too.
    pub fn is_visible(&self) -> bool {
        self.is_visible
    }

    /// Switches it on or off.
    pub fn set_visible(&mut self, is_visible: bool) {
        self.is_visible = is_visible;
    }

    /// Its tint and its opacity, as one premultiplied colour. Its groups' colours multiply it.
    pub fn color(&self) -> Color {
        (self.tint.with_w(1.0) * self.tint.w).into()
    }

    /// Tints or fades it, as with `Color::WHITE * 0.5`.
    pub fn set_color(&mut self, color: Color) {
        let color = Vec4::from(color);
        self.tint = (color / color.w.max(1e-6)).with_w(color.w.max(1e-6));
    }

    /// Tiled's name for how it blends, such as `"normal"` or `"multiply"`.
    pub fn blend_mode(&self) -> &str {
        &self.blend_mode
    }

    /// How far it is moved, with its groups. Its grid and its objects include this.
    pub fn offset(&self) -> Vec2 {
        self.offset
    }

    /// How fast it scrolls, with its groups: 1 goes with the map, and 0 stays with the camera.
    pub fn parallax(&self) -> Vec2 {
        self.parallax
    }

    /// Where its cells lie, leaving parallax aside.
    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// The tile in a cell. Where LDtk has stacked several, it is the top one.
    pub fn tile(&self, cell: IVec2) -> Option<Tile> {
        let top = self.stacked.range(stack_at(cell)).next_back();
        top.map(|(_, top)| top.tile).or_else(|| self.tiles.get(cell))
    }

    /// The tile in the cell that a point lies in.
    pub fn tile_at(&self, point: Vec2) -> Option<Tile> {
        self.tile(self.grid.cell_at(point))
    }

    /// Every tile with its cell, in no particular order.
    pub fn tiles(&self) -> impl Iterator<Item = (IVec2, Tile)> {
        let stacked = self.stacked.iter().map(|(&(y, x, _), stacked)| (ivec2(x, y), stacked.tile));
        self.tiles.iter().filter_map(|(cell, tile)| Some((cell, tile?))).chain(stacked)
    }

    /// The value of a cell of LDtk's IntGrid. An empty cell has 0.
    pub fn value(&self, cell: IVec2) -> u16 {
        self.values.get(cell)
    }

    /// The value of the cell that a point lies in.
    pub fn value_at(&self, point: Vec2) -> u16 {
        self.value(self.grid.cell_at(point))
    }

    /// The box round the cells that have or have had a tile or a value.
    pub fn cell_bounds(&self) -> Option<Rectangle> {
        let stacked = self.stacked.keys().map(|&(y, x, _)| Rectangle::new(x, y, 1, 1));
        let boxes = stacked.chain(self.tiles.bounds()).chain(self.values.bounds());
        boxes.reduce(|all, area| all.union(area))
    }

    /// Its objects, in the file's order.
    pub fn objects(&self) -> &[MapObject] {
        &self.objects
    }

    /// Its objects, to move, hide, copy or remove.
    pub fn objects_mut(&mut self) -> &mut Vec<MapObject> {
        &mut self.objects
    }
}

impl fmt::Debug for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Layer({:?}, {:?})", self.name, self.kind)
    }
}
