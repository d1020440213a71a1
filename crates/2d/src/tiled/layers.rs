//! Tiled's layers.

use cna_llgl::Color;
use cna_llgl::anyhow::{Context, Result, ensure};
use cna_llgl::content::AssetFile;
use cna_llgl::glam::{Affine2, BVec2, IVec2, Vec2, Vec4, ivec2};

use super::ids::TileIds;
use super::objects::{ObjectReader, project};
use super::{encoding, properties, read_image};
use crate::document::Node;
use crate::map::cells::{MAX_CELL, check_cell};
use crate::map::data::CellBudget;
use crate::map::layer::LayerImage;
use crate::map::{Layer, LayerKind, Tile};
use crate::packer::Packer;

/// A repeating image smaller than this is tiled in its texture too, so that a view needs few sprites.
const LEAST_REPEATED_SIDE: i32 = 128;

pub(super) struct LayerReader<'a, 'f> {
    pub file: &'a AssetFile<'f>,
    pub ids: TileIds,
    /// The transform from object coordinates to the map's pixels.
    pub projection: Affine2,
    pub map_size: IVec2,
    pub layers: Vec<(Layer, Vec<Tile>)>,
    pub images: Packer,
    pub objects: ObjectReader,
    pub budget: CellBudget,
}

impl LayerReader<'_, '_> {
    /// Appends the layers of a map or a group. They inherit their defaults from `model`.
    pub fn read_all(&mut self, parent: &Node, model: &Layer) -> Result<()> {
        parent.list("layers")?.iter().try_for_each(|node| {
            self.read(node, model).with_context(|| format!("the layer {:?}", node.text("name")))
        })
    }

    fn read(&mut self, node: &Node, model: &Layer) -> Result<()> {
        let kind = match node.text("type") {
            "tilelayer" => LayerKind::Tiles,
            "objectgroup" => LayerKind::Objects,
            "imagelayer" => LayerKind::Image,
            // An unknown type from a later editor becomes a group, which keeps its name and properties.
            _ => LayerKind::Group,
        };
        // Before version 0.15, an image layer had a position and no offset.
        let position =
            node.vector_or(["x", "y"], Vec2::ZERO)? * f32::from(kind == LayerKind::Image);
        let offset = node.vector_or(["offsetx", "offsety"], position)?;
        let tint = Vec4::from(node.get("tintcolor").to_color()?.unwrap_or(Color::WHITE));
        let mode = Some(node.text("mode")).filter(|mode| !matches!(*mode, "" | "normal"));
        let mut layer = Layer {
            name: node.text("name").to_owned(),
            class: node.text("class").to_owned(),
            kind,
            properties: properties::read(self.file, node)?,
            is_visible: node.flag_or("visible", true)?,
            tint: tint.with_w(tint.w * node.number_or("opacity", 1.0)?.clamp(0.0, 1.0)),
            blend_mode: mode.unwrap_or("normal").to_owned(),
            offset: model.offset + offset,
            parallax: model.parallax * node.vector_or(["parallaxx", "parallaxy"], Vec2::ONE)?,
            grid: model.grid.moved(offset),
            sorts_objects: node.text("draworder") != "index",
            ..model.clone()
        };
        ensure!(
            layer.parallax.is_finite(),
            "the product of the layer's and its groups' parallax factors is not finite"
        );
        let mut used: Vec<Tile> = Vec::new();
        match kind {
            LayerKind::Tiles => used = self.read_tiles(node, &mut layer)?,
            LayerKind::Image => layer.image = self.read_layer_image(node)?,
            LayerKind::Objects => {
                layer.objects = self.objects.read_all(self.file, &mut self.ids, node)?;
                let projection = Affine2::from_translation(layer.offset) * self.projection;
                layer.objects.iter_mut().for_each(|object| project(object, projection));
            }
            LayerKind::Group => {
                let model = Layer { group: Some(self.layers.len()), ..layer.clone() };
                self.layers.push((layer, used));
                return self.read_all(node, &model);
            }
        }
        self.layers.push((layer, used));
        Ok(())
    }

    /// Reads a layer's cells, and returns the distinct tiles that it uses.
    fn read_tiles(&mut self, node: &Node, layer: &mut Layer) -> Result<Vec<Tile>> {
        let is_blank = |data: &Node| {
            matches!(data, Node::Null | Node::Text(_)) && data.as_text().trim().is_empty()
        };
        let whole = (!is_blank(node.get("data"))).then_some(node);
        let mut used = UsedTiles::default();
        let mut row: Vec<Option<Tile>> = Vec::new();
        for part in whole.into_iter().chain(node.list("chunks")?) {
            let place = |key: &str| part.integer_or(key, -MAX_CELL..=MAX_CELL, 0);
            let side = |key: &str, default: i32| part.integer_or(key, 0..=MAX_CELL, default);
            let corner = ivec2(place("x")?, place("y")?);
            let size = ivec2(side("width", self.map_size.x)?, side("height", self.map_size.y)?);
            check_cell(corner + size - 1)?;
            let count = size.x as u64 * size.y as u64;
            self.budget.check(count)?;
            let ids = encoding::decode(node, part.get("data"), count as usize)?;
            let before = layer.tiles.capacity();
            for (y, ids) in (0..).zip(ids.chunks(size.x.max(1) as usize)) {
                row.clear();
                for (x, &id) in (0..).zip(ids) {
                    let tile = self.ids.tile(id);
                    let tile =
                        tile.with_context(|| format!("the cell {}", corner + ivec2(x, y)))?;
                    row.push(tile.inspect(|&tile| used.insert(tile)));
                }
                layer.tiles.set_row(corner + ivec2(0, y), &row);
                self.budget.check(layer.tiles.capacity() - before)?;
            }
            self.budget.spend(count.max(layer.tiles.capacity() - before))?;
        }
        Ok(used.list)
    }

    fn read_layer_image(&mut self, node: &Node) -> Result<Option<LayerImage>> {
        let Some(mut bitmap) = read_image(self.file, node)? else { return Ok(None) };
        let repeats = [node.flag_or("repeatx", false)?, node.flag_or("repeaty", false)?];
        let times = (LEAST_REPEATED_SIDE / bitmap.size).max(IVec2::ONE);
        let times = IVec2::select(BVec2::from_array(repeats), times, IVec2::ONE);
        if times != IVec2::ONE {
            bitmap = bitmap.repeated(times);
        }
        let crop = [Vec2::ZERO, bitmap.size.as_vec2()];
        let bitmap = self.images.add_shared(bitmap)?;
        Ok(Some(LayerImage { bitmap, crop, scale: Vec2::ONE, repeats }))
    }
}

/// The distinct tiles of a layer. A tile's rotated and unrotated forms count separately.
#[derive(Default)]
struct UsedTiles {
    list: Vec<Tile>,
    /// By tileset and id.
    seen: Vec<Vec<[bool; 2]>>,
}

impl UsedTiles {
    fn insert(&mut self, tile: Tile) {
        if self.seen.len() <= tile.tileset() {
            self.seen.resize(tile.tileset() + 1, Vec::new());
        }
        let (seen, id) = (&mut self.seen[tile.tileset()], tile.id() as usize);
        if seen.len() <= id {
            seen.resize(id + 1, [false; 2]);
        }
        if !std::mem::replace(&mut seen[id][usize::from(tile.is_rotated())], true) {
            self.list.push(tile);
        }
    }
}
