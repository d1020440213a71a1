//! Parses LDtk projects.
//!
//! The existing crates require fields that only some versions of the editor write.

mod fields;
mod layers;
mod tilesets;

use std::collections::HashMap;

use cna_llgl::anyhow::{Context, Result, ensure};
use cna_llgl::content::AssetFile;
use cna_llgl::glam::{Vec2, ivec2, vec2};

use self::tilesets::Tilesets;
use crate::bitmap::{Bitmap, MAX_SIDE};
use crate::document::Node;
use crate::map::data::{CellBudget, Header, LevelData, MapData};
use crate::map::layer::LayerImage;
use crate::map::{Grid, Layer, LayerKind, Orientation, Tile};
use crate::packer::Packer;

struct Project<'a, 'f> {
    file: &'a AssetFile<'f>,
    definitions: &'a Node,
    default_grid: Grid,
    tilesets: Tilesets,
    images: Packer,
    /// The index and size of each background image, by its path.
    backgrounds: HashMap<String, (usize, Vec2)>,
    budget: CellBudget,
}

pub(crate) fn is_project(root: &Node) -> bool {
    root.has("defs") && (root.has("levels") || root.has("worlds"))
}

fn definition<'a>(definitions: &'a Node, kind: &str, uid: i32) -> Result<Option<&'a Node>> {
    Ok(definitions.list(kind)?.iter().find(|node| node.get("uid").as_number() == Some(uid.into())))
}

pub(crate) fn read(file: &AssetFile<'_>, root: &Node) -> Result<MapData> {
    let side = root.integer_or("defaultGridSize", 1..=MAX_SIDE, 16)? as f32;
    let mut project = Project {
        file,
        definitions: root.get("defs"),
        default_grid: Grid::new(Orientation::Orthogonal, Vec2::splat(side), 0),
        tilesets: Tilesets::default(),
        images: Packer::default(),
        backgrounds: HashMap::new(),
        budget: CellBudget::default(),
    };
    let mut levels: Vec<LevelData> = Vec::new();
    for world in [root].into_iter().chain(root.list("worlds")?) {
        // The levels of a linear layout have no positions of their own.
        let (mut next, along) = match world.text("worldLayout") {
            "LinearHorizontal" => (Some(Vec2::ZERO), Vec2::X),
            "LinearVertical" => (Some(Vec2::ZERO), Vec2::Y),
            _ => (None, Vec2::ZERO),
        };
        for node in world.list("levels")? {
            let about = || format!("the level {:?}", node.text("identifier"));
            let mut level = project.read_level(node).with_context(about)?;
            level.header.class = world.text("identifier").to_owned();
            level.world_position = next.unwrap_or(level.world_position);
            next = next.map(|next| next + along * level.header.bounds[1]);
            levels.push(level);
        }
    }
    Ok(MapData { levels, tilesets: project.tilesets.list, images: project.images.pack() })
}

impl Project<'_, '_> {
    fn read_level(&mut self, node: &Node) -> Result<LevelData> {
        let path = node.text("externalRelPath");
        if path.is_empty() || node.has("layerInstances") {
            return self.read_whole_level(node);
        }
        let mut read = || {
            let level = Node::read_json(&self.file.open(path)?)?;
            self.read_whole_level(&level)
        };
        read().with_context(|| format!("the file {path:?}"))
    }

    fn read_whole_level(&mut self, node: &Node) -> Result<LevelData> {
        let side = |key: &str| node.integer(key, 1..=1 << 24);
        let size = ivec2(side("pxWid")?, side("pxHei")?).as_vec2();
        let mut layers: Vec<(Layer, Vec<Tile>)> = Vec::new();
        layers.extend(self.read_background(node)?.map(|layer| (layer, Vec::new())));
        for layer in node.list("layerInstances")?.iter().rev() {
            let about = || format!("the layer {:?}", layer.text("__identifier"));
            layers.push(self.read_layer(layer, size).with_context(about)?);
        }
        let header = Header {
            name: node.text("identifier").to_owned(),
            id: node.get(if node.has("iid") { "iid" } else { "uid" }).to_text(),
            class: String::new(),
            properties: fields::read(self.file, &self.default_grid, node)?,
            size: (size / self.default_grid.cell_size()).ceil().as_ivec2(),
            is_infinite: false,
            grid: self.default_grid,
            bounds: [Vec2::ZERO, size],
            background: node.get("__bgColor").to_color()?,
        };
        let world_position = node.vector_or(["worldX", "worldY"], Vec2::ZERO)?;
        Ok(LevelData { header, world_position, layers })
    }

    fn read_background(&mut self, level: &Node) -> Result<Option<Layer>> {
        let (path, place) = (level.text("bgRelPath"), level.get("__bgPos"));
        if path.is_empty() || !level.has("__bgPos") {
            return Ok(None);
        }
        if !self.backgrounds.contains_key(path) {
            let bitmap = Bitmap::read(self.file, path)?;
            let size = bitmap.size.as_vec2();
            self.backgrounds.insert(path.to_owned(), (self.images.add(bitmap)?, size));
        }
        let (bitmap, size) = self.backgrounds[path];
        let [x, y, width, height] = place.numbers("cropRect")?;
        let crop = [vec2(x, y), vec2(x + width, y + height)].map(|at| at.clamp(Vec2::ZERO, size));
        let scale = Vec2::from(place.numbers("scale")?);
        ensure!(scale.min_element() > 0.0, "the background's scale {scale} must be greater than 0");
        Ok(Some(Layer {
            offset: place.numbers("topLeftPx")?.into(),
            image: Some(LayerImage { bitmap, crop, scale, repeats: [false; 2] }),
            ..Layer::new("__background", LayerKind::Image, self.default_grid)
        }))
    }
}
