//! Parses Tiled's maps, tilesets and templates, as XML or JSON in any mixture.
//!
//! The `tiled` crate reads no JSON, and rejects some files from older editors.

mod encoding;
mod ids;
mod layers;
mod objects;
mod properties;
mod tileset;
mod xml;

use cna_llgl::Color;
use cna_llgl::anyhow::{Context, Result, bail, ensure};
use cna_llgl::content::AssetFile;
use cna_llgl::glam::{Affine2, IVec2, Mat2, Vec2, ivec2, vec2};

use self::ids::TileIds;
use self::layers::LayerReader;
use crate::bitmap::{Bitmap, MAX_SIDE};
use crate::document::{Node, text_of};
use crate::map::cells::MAX_CELL;
use crate::map::data::{Header, LevelData, MapData};
use crate::map::{Grid, Layer, LayerKind, Orientation, StaggerAxis, StaggerIndex};

pub(crate) fn read_document(file: &AssetFile<'_>) -> Result<Node> {
    let text = text_of(file)?;
    if text.trim_start().starts_with('<') { xml::parse(&text) } else { Node::from_json(&text) }
}

/// The attribute is `class` in Tiled 1.9, and `type` in every other version.
fn class_of(node: &Node) -> &str {
    node.text(if node.text("type").is_empty() { "class" } else { "type" })
}

/// The image of a tileset, a tile or a layer, if it has one.
fn read_image(file: &AssetFile<'_>, node: &Node) -> Result<Option<Bitmap>> {
    let embedded = |text: &str| {
        encoding::from_base64(text)
            .and_then(|bytes| Bitmap::decode(&bytes))
            .context("the embedded image")
    };
    let mut bitmap = match (node.text("image"), node.text("imagedata").trim()) {
        ("", "") => return Ok(None),
        ("", data) => embedded(data)?,
        (name, _) => match name.strip_prefix("data:").and_then(|url| url.split_once(";base64,")) {
            Some((_, data)) => embedded(data)?,
            None => Bitmap::read(file, name)?,
        },
    };
    if let Some(key) = node.get("transparentcolor").to_color()? {
        bitmap.make_transparent(Color { a: u8::MAX, ..key });
    }
    Ok(Some(bitmap))
}

fn read_grid(map: &Node, rows: i32) -> Result<Grid> {
    let side = |key: &str| map.integer(key, 1..=MAX_SIDE);
    let cell_size = ivec2(side("tilewidth")?, side("tileheight")?).as_vec2();
    let stagger_axis = if map.text("staggeraxis") == "x" { StaggerAxis::X } else { StaggerAxis::Y };
    let stagger_index =
        if map.text("staggerindex") == "even" { StaggerIndex::Even } else { StaggerIndex::Odd };
    let orientation = match map.text("orientation") {
        "orthogonal" | "" => Orientation::Orthogonal,
        "isometric" => Orientation::Isometric,
        "oblique" => Orientation::Oblique { skew: map.vector_or(["skewx", "skewy"], Vec2::ZERO)? },
        "staggered" => Orientation::Staggered { stagger_axis, stagger_index },
        "hexagonal" => {
            let side_length = map.integer_or("hexsidelength", 0..=MAX_SIDE, 0)? as f32;
            Orientation::Hexagonal { stagger_axis, stagger_index, side_length }
        }
        other => bail!("the orientation {other:?} is unknown"),
    };
    let grid = Grid::new(orientation, rounded_cell_size(map, orientation, cell_size), rows);
    ensure!(grid.axes().determinant() != 0.0, "the map's skew gives its cells an area of 0");
    Ok(grid)
}

/// Tiled rounds a staggered cell down to even sizes. Since 1.10.1, it rounds the two tips of a hexagon instead, so an
/// odd side gives an odd size. A map is laid out as the version that saved it did.
fn rounded_cell_size(map: &Node, orientation: Orientation, size: Vec2) -> Vec2 {
    let version = map.text("tiledversion").split('.').map_while(|part| part.parse::<u32>().ok());
    let side = match orientation {
        Orientation::Hexagonal { stagger_axis, side_length, .. } if version.ge([1, 10, 1]) => {
            side_length * if stagger_axis == StaggerAxis::X { Vec2::X } else { Vec2::Y }
        }
        Orientation::Hexagonal { .. } | Orientation::Staggered { .. } => Vec2::ZERO,
        _ => return size,
    };
    (((size - side) / 2.0).trunc() * 2.0 + side).max(Vec2::splat(2.0))
}

/// The transform from Tiled's object coordinates to the map's pixels.
fn object_projection(grid: &Grid) -> Affine2 {
    let size = grid.cell_size();
    match grid.orientation() {
        // Both axes are measured in a cell's height.
        Orientation::Isometric => Affine2::from_mat2_translation(
            grid.axes() / size.y,
            grid.origin() + vec2(size.x / 2.0, 0.0),
        ),
        Orientation::Oblique { skew } => Affine2::from_mat2(Mat2::from_cols(
            vec2(1.0, skew.y / size.x),
            vec2(skew.x / size.y, 1.0),
        )),
        _ => Affine2::IDENTITY,
    }
}

pub(crate) fn read_map(file: &AssetFile<'_>, map: &Node) -> Result<MapData> {
    match map.text("type") {
        "map" => {}
        "" if map.has("layers") && map.has("tilewidth") => {}
        "" => bail!("the file is neither a Tiled map nor an LDtk project"),
        other => bail!("the file contains a {other:?}, not a map"),
    }
    let is_infinite = map.flag_or("infinite", false)?;
    let size = ivec2(map.integer("width", 0..=MAX_CELL)?, map.integer("height", 0..=MAX_CELL)?);
    let grid = read_grid(map, size.y)?;
    let has_order =
        matches!(grid.orientation(), Orientation::Orthogonal | Orientation::Oblique { .. });
    let order = if has_order { map.text("renderorder") } else { "" };
    let model = Layer {
        backwards: [order.starts_with("left"), order.ends_with("up")],
        parallax_origin: map.vector_or(["parallaxoriginx", "parallaxoriginy"], Vec2::ZERO)?,
        ..Layer::new("", LayerKind::Group, grid)
    };
    let mut reader = LayerReader {
        file,
        ids: TileIds::read(file, map)?,
        projection: object_projection(&grid),
        map_size: size,
        layers: Vec::new(),
        images: Default::default(),
        objects: Default::default(),
        budget: Default::default(),
    };
    reader.read_all(map, &model)?;

    let used = reader.layers.iter().filter_map(|(layer, _)| layer.cell_bounds());
    let cells = match used.reduce(|all, area| all.union(area)).filter(|_| is_infinite) {
        Some(area) => [area.position(), area.position() + area.size() - 1],
        None => [IVec2::ZERO, (size - 1).max(IVec2::ZERO)],
    };
    let id = file.name();
    let name = id.rsplit('/').next().unwrap_or(&id);
    let header = Header {
        name: name.rsplit_once('.').map_or(name, |parts| parts.0).to_owned(),
        class: map.text("class").to_owned(),
        properties: properties::read(file, map)?,
        background: map.get("backgroundcolor").to_color()?,
        bounds: grid.bounds_of(cells),
        id,
        size,
        is_infinite,
        grid,
    };
    let levels = vec![LevelData { header, world_position: Vec2::ZERO, layers: reader.layers }];
    Ok(MapData { levels, tilesets: reader.ids.tilesets, images: reader.images.pack() })
}
