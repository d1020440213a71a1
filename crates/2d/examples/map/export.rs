//! Draws a file at its own scale into a target of the size that its editor exports.

use std::path::Path;

use cna_llgl::anyhow::{Context, Result, bail};
use cna_llgl::content::Content;
use cna_llgl::glam::{IVec2, Vec2, Vec2Swizzles, ivec2};
use cna_llgl::*;
use cna_llgl_2d::*;

#[derive(Default)]
pub struct Request {
    hidden: Vec<String>,
    level: Option<String>,
    frame: usize,
}

impl Request {
    pub fn parse(flags: &[String]) -> Result<Self> {
        let mut request = Self::default();
        for flag in flags.chunks(2) {
            match (&*flag[0], flag.get(1)) {
                ("--hide", Some(name)) => request.hidden.push(name.clone()),
                ("--level", Some(name)) => request.level = Some(name.clone()),
                ("--frame", Some(number)) => {
                    request.frame = number.parse().with_context(|| format!("--frame {number}"))?;
                }
                _ => bail!("{flag:?} is not --hide LAYER, --level NAME or --frame N"),
            }
        }
        Ok(request)
    }

    fn hides(&self, name: &str) -> bool {
        self.hidden.iter().any(|hidden| hidden.to_lowercase() == name.to_lowercase())
    }
}

pub fn draw(device: &mut GraphicsDevice, file: &Path, request: &Request) -> Result<RenderTarget2D> {
    // A map's images may lie anywhere, so the whole drive is the content.
    let file = std::path::absolute(file)?;
    let root = file.ancestors().last().context("the path is empty")?;
    let name = file.strip_prefix(root)?.to_str().context("the path is not Unicode")?;
    let mut content = Content::new(root)?;
    let extension = file.extension().unwrap_or_default().to_ascii_lowercase();

    if extension == "ase" || extension == "aseprite" {
        let mut sprite: Aseprite = content.load(device, name)?;
        for name in &request.hidden {
            sprite = sprite.with_layer_visible(name, false)?;
        }
        let atlas = Atlas::pack(device, [("frame", sprite.frame_image(request.frame)?)])?;
        return render(device, sprite.size().as_ivec2(), Color::TRANSPARENT, |batch| {
            atlas.frame("frame")?.draw(batch, Vec2::ZERO)
        });
    }

    let mut background = Color::TRANSPARENT;
    let (mut map, [corner, size]) = if extension == "ldtk" || request.level.is_some() {
        let world: MapWorld = content.load(device, name)?;
        let mut map = match &request.level {
            Some(level) => world.map(level)?.clone(),
            None => world.maps().first().context("the project has no level")?.clone(),
        };
        // Only the export uses this setting, so the crate does not read it.
        let project = content.read_file(name)?;
        let project = project.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&project);
        if serde_json::from_slice::<serde_json::Value>(project)?["exportLevelBg"] == true {
            background = map.background().unwrap_or_default();
        } else if let Ok(image) = map.layer_mut("__background") {
            image.set_visible(false);
        }
        let size = map.bounds()[1].as_ivec2();
        (map, [IVec2::ZERO, size])
    } else {
        let map: TileMap = content.load(device, name)?;
        let area = tiled_area(&map);
        (map, area)
    };
    for index in 0..map.layers().len() {
        let layer = map.layer_mut(index)?;
        if layer.kind() != LayerKind::Group && request.hides(layer.name()) {
            layer.set_visible(false);
        }
    }
    let options = MapOptions::new().with_parallax(false).with_position(-corner.as_vec2());
    render(device, size, background, |batch| map.draw(batch, options))
}

fn render(
    device: &mut GraphicsDevice,
    size: IVec2,
    background: Color,
    draw: impl FnOnce(&mut SpriteBatch<'_>) -> Result<()>,
) -> Result<RenderTarget2D> {
    let target =
        RenderTarget2D::new(device, size.x as u32, size.y as u32, RenderTargetOptions::new())?;
    device.set_render_target(&target)?;
    device.clear(background)?;
    let options = SpriteOptions::new().with_sampler(SamplerState::POINT_CLAMP);
    let mut batch = SpriteBatch::begin(device, options)?;
    draw(&mut batch)?;
    batch.end()?;
    device.set_back_buffer()?;
    Ok(target)
}

/// The top left and the size of what Tiled 1.8 exports.
fn tiled_area(map: &TileMap) -> [IVec2; 2] {
    let (mut first, mut count) = (IVec2::ZERO, map.size());
    if map.is_infinite() {
        let used = map.layers().iter().filter_map(Layer::cell_bounds);
        count = IVec2::ONE;
        if let Some(used) = used.reduce(|all, area| all.union(area)) {
            first = used.position() & !15;
            count = ((used.position() + used.size() + 15) & !15) - first;
        }
    }
    let cell = map.grid().cell_size().as_ivec2();
    let staggered = |axis: StaggerAxis, side: i32| {
        let (tip, half) = ((cell - side) / 2, cell / 2 * (count - 1).min(IVec2::ONE).yx());
        let (pitch, rest) = match axis {
            StaggerAxis::X => (cell.with_x(tip.x + side), ivec2(tip.x, half.y)),
            StaggerAxis::Y => (cell.with_y(tip.y + side), ivec2(half.x, tip.y)),
        };
        [first * pitch, count * pitch + rest]
    };
    let [corner, size] = match map.grid().orientation() {
        Orientation::Orthogonal => [first * cell, count * cell],
        Orientation::Isometric => [first, count].map(|cells| cells.element_sum() * cell / 2),
        Orientation::Staggered { stagger_axis, .. } => staggered(stagger_axis, 0),
        Orientation::Hexagonal { stagger_axis, side_length, .. } => {
            staggered(stagger_axis, side_length as i32)
        }
        _ => [map.bounds()[0], map.bounds()[1] - map.bounds()[0]].map(|at| at.as_ivec2()),
    };
    let layers = map.layers().iter().filter(|layer| layer.kind() != LayerKind::Group);
    let offsets = layers.map(Layer::offset);
    let before = offsets.clone().fold(Vec2::ZERO, Vec2::min).floor().as_ivec2();
    let after = offsets.fold(Vec2::ZERO, Vec2::max).ceil().as_ivec2();
    [corner + before, size - before + after]
}
