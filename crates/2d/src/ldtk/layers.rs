//! The layers of an LDtk level.

use std::collections::HashSet;

use cna_llgl::anyhow::{Context, Result, bail, ensure};
use cna_llgl::glam::{IVec2, Vec2, Vec4, ivec2, vec2};

use super::{Project, definition, fields};
use crate::bitmap::MAX_SIDE;
use crate::document::Node;
use crate::map::cells::{Cells, MAX_CELL, check_cell};
use crate::map::layer::StackedTile;
use crate::map::{Grid, Layer, LayerKind, Orientation, Property, Tile};

impl Project<'_, '_> {
    /// Reads a layer, and returns it with the distinct tiles that it uses.
    pub(super) fn read_layer(
        &mut self,
        node: &Node,
        level_size: Vec2,
    ) -> Result<(Layer, Vec<Tile>)> {
        let uid = node.integer_or("layerDefUid", 0..=i32::MAX, -1)?;
        let declared = definition(self.definitions, "layers", uid)?.unwrap_or(&Node::Null);
        let side = node.integer("__gridSize", 1..=MAX_SIDE)?;
        let factor = declared.vector_or(["parallaxFactorX", "parallaxFactorY"], Vec2::ZERO)?;
        let shrinks = declared.flag_or("parallaxScaling", true)?;
        // Neighbours meet exactly if a cell's size has few fractional bits.
        let scale = if shrinks { (1.0 - factor.x).clamp(0.01, 2.0) } else { 1.0 };
        let cell_size = (side as f32 * scale * 256.0).round() / 256.0;
        let offset = node.vector_or(["__pxTotalOffsetX", "__pxTotalOffsetY"], Vec2::ZERO)?;
        let grid = Grid::new(Orientation::Orthogonal, Vec2::splat(cell_size), 0).moved(offset);
        let kind =
            if node.text("__type") == "Entities" { LayerKind::Objects } else { LayerKind::Tiles };
        let mut layer = Layer {
            is_visible: node.flag_or("visible", true)?,
            tint: Vec4::ONE.with_w(node.number_or("__opacity", 1.0)?.clamp(0.0, 1.0)),
            offset,
            parallax: 1.0 - factor,
            parallax_origin: if shrinks { Vec2::ZERO } else { -level_size / 2.0 },
            scale: cell_size / side as f32,
            ..Layer::new(node.text("__identifier"), kind, grid)
        };
        for (number, value) in (1..).zip(declared.list("intGridValues")?) {
            let number = Property::Int(value.integer_or("value", 0..=u16::MAX.into(), number)?);
            let name = Some(value.text("identifier")).filter(|name| !name.is_empty());
            layer.properties.0.extend(name.map(|name| (name.to_owned(), number)));
        }
        let entities = node.list("entityInstances")?.iter();
        let entities = entities.map(|entity| fields::read_entity(self.file, &layer, entity));
        layer.objects = entities.collect::<Result<_>>()?;
        self.read_values(node, &mut layer)?;
        let used = self.read_tiles(node, declared, side, &mut layer)?;
        Ok((layer, used))
    }

    fn read_values(&mut self, node: &Node, layer: &mut Layer) -> Result<()> {
        let columns = node.integer_or("__cWid", 0..=MAX_CELL, 1)?.max(1);
        match node.get("intGridCsv") {
            // Before version 1.0, the file listed only non-empty cells, with values from 0.
            _ if !node.list("intGrid")?.is_empty() => {
                for cell in node.list("intGrid")? {
                    let index = cell.integer("coordId", 0..=i32::MAX)?;
                    let at = ivec2(index % columns, index / columns);
                    check_cell(at)?;
                    layer.values.set_row(at, &[cell.integer("v", 0..=u16::MAX - 1)? + 1]);
                    self.budget.check(layer.values.capacity())?;
                }
            }
            Node::Cells(values) => {
                let values = values.iter().map(|&value| {
                    let about = || format!("the value {value} is over the limit of {}", u16::MAX);
                    u16::try_from(value).with_context(about)
                });
                let values: Vec<u16> = values.collect::<Result<_>>()?;
                for (y, row) in (0..).zip(values.chunks(columns as usize)) {
                    check_cell(ivec2(0, y))?;
                    layer.values.set_row(ivec2(0, y), row);
                }
            }
            Node::Null => {}
            // Version 0.8.0 has -1 in an empty cell.
            Node::List(values) if values.iter().all(|value| value.as_number() == Some(-1.0)) => {}
            _ => bail!("`intGridCsv` is not a list of integers"),
        }
        self.budget.spend(layer.values.capacity())
    }

    fn read_tiles(
        &mut self,
        node: &Node,
        declared: &Node,
        side: i32,
        layer: &mut Layer,
    ) -> Result<Vec<Tile>> {
        let tiles = node.list("gridTiles")?.iter().chain(node.list("autoLayerTiles")?);
        let owners = [
            (node, "__tilesetDefUid"),
            (declared, "tilesetDefUid"),
            (declared, "autoTilesetDefUid"),
        ];
        let owner = owners.into_iter().find(|(owner, key)| owner.has(key));
        // Auto-layer rules leave their tiles in the file when their tileset is removed.
        let Some((owner, key)) = owner.filter(|_| tiles.clone().next().is_some()) else {
            return Ok(Vec::new());
        };
        let sheet =
            self.tilesets.sheet(self.file, self.definitions, owner.integer(key, 0..=i32::MAX)?)?;
        ensure!(
            sheet.tile_size <= 256 * side,
            "the tile size of {} pixels is over the limit of 256 times the cell size of {side}",
            sheet.tile_size
        );

        // A tile is stored in the grid if it is opaque, fills its cell exactly and covers no earlier tile. The others
        // are drawn afterwards in their order, which gives the same result.
        let (mut covered, mut used) = (Cells::<bool>::default(), HashSet::<Tile>::new());
        let mut list: Vec<Tile> = Vec::new();
        for (order, entry) in (0..).zip(tiles) {
            let position = Vec2::from(entry.numbers("px")?).as_ivec2();
            let Some(tile) = sheet.tile_at(Vec2::from(entry.numbers("src")?).as_ivec2())? else {
                continue;
            };
            let (flips, opacity) = (entry.integer_or("f", 0..=3, 0)?, entry.number_or("a", 1.0)?);
            let tile = tile.with_horizontal_flip(flips & 1 != 0).with_vertical_flip(flips & 2 != 0);
            let cell = position.div_euclid(IVec2::splat(side));
            let last = (position + sheet.tile_size - 1).div_euclid(IVec2::splat(side));
            check_cell(cell).and(check_cell(last))?;
            let fills = position == cell * side && sheet.tile_size == side;
            if fills && opacity >= 1.0 && !covered.get(cell) {
                layer.tiles.set_row(cell, &[Some(tile)]);
                list.extend(used.insert(tile).then_some(tile));
            } else {
                // LDtk aligns a tile to its top left, but the painter aligns it to the cell's bottom left.
                let offset =
                    (position - cell * side).as_vec2() + vec2(0.0, (sheet.tile_size - side) as f32);
                let stacked = StackedTile {
                    tile,
                    offset: offset * layer.scale,
                    opacity: opacity.clamp(0.0, 1.0),
                };
                layer.stacked.insert((cell.y, cell.x, order), stacked);
            }
            let row = &[true; 257][..=(last.x - cell.x) as usize];
            (cell.y..=last.y).for_each(|y| covered.set_row(cell.with_y(y), row));
            self.budget.check(covered.capacity())?;
        }
        self.budget.spend(layer.tiles.capacity())?;
        Ok(list)
    }
}
