//! One row of a table of test cases, and the code that draws it.
//!
//! The table is tab-separated, with the column names in its first line and `-` for an empty cell.
//!
//! | Column | Contents |
//! |---|---|
//! | `name` | The case's name |
//! | `effect` | The effect's file, relative to the table's folder |
//! | `technique`, `pass` | Their indices |
//! | `draw` | `sprite`, `mesh`, or `mesh-pixels` for a mesh whose positions are in pixels |
//! | `inputs` | The mesh's vertex semantics, separated by commas |
//! | `textures` | `Parameter=image`, or `@p1=image` for slot 1, separated by spaces |
//! | `values` | `Parameter=1,2,3`, separated by spaces |
//!
//! The table's folder also contains `mesh.tsv`, with a column of four floats for each semantic, and the images
//! in `textures/`. `cube.png` and `volume.png` stack their faces and slices from top to bottom.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use cna_llgl::anyhow::{Context, Result, bail, ensure};
use cna_llgl::*;

pub const SIDE: u32 = 64;
const BACKGROUND: Color = Color { r: 40, g: 60, b: 90, a: 200 };
const TINT: Color = Color { r: 255, g: 230, b: 204, a: 240 };
const TRIANGLES: [[u16; 3]; 9] = [
    [0, 1, 4],
    [0, 4, 3],
    [1, 2, 4],
    [2, 5, 4],
    [3, 4, 6],
    [4, 7, 6],
    [4, 5, 8],
    [4, 8, 7],
    [9, 10, 11],
];

pub type Row = HashMap<String, String>;

pub fn read_table(path: &Path) -> Result<Vec<Row>> {
    let text =
        std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut lines = text.lines().map(|line| line.split('\t').map(str::to_owned));
    let names = lines.next().with_context(|| format!("{} is empty", path.display()))?;
    Ok(lines.map(|cells| names.clone().zip(cells).collect()).collect())
}

fn cell<'a>(row: &'a Row, column: &str) -> Result<&'a str> {
    let text = row.get(column).with_context(|| format!("a line has no column {column:?}"))?;
    Ok(if text == "-" { "" } else { text })
}

fn numbers(text: &str) -> Result<Vec<f32>> {
    text.split(',')
        .map(|number| number.parse().with_context(|| format!("{number:?} is not a number")))
        .collect()
}

pub struct Case {
    pub name: String,
    pub effect: PathBuf,
    folder: PathBuf,
    row: Row,
}

pub fn read_cases(table: &Path) -> Result<Vec<Case>> {
    let folder = table.parent().unwrap_or(Path::new(""));
    let case = |row: Row| {
        let (name, effect) = (cell(&row, "name")?.to_owned(), folder.join(cell(&row, "effect")?));
        Ok(Case { name, effect, folder: folder.to_owned(), row })
    };
    read_table(table)?.into_iter().map(case).collect()
}

impl Case {
    /// Each `name=value` of a column.
    pub fn assignments(&self, column: &str) -> Result<Vec<(&str, &str)>> {
        let words = cell(&self.row, column)?.split_whitespace();
        words
            .map(|word| word.split_once('=').with_context(|| format!("{word:?} has no `=`")))
            .collect()
    }

    /// Sets the case's values and textures on the effect, and draws its pass.
    pub fn draw(&self, device: &mut GraphicsDevice, effect: &CompiledEffect) -> Result<Vec<Color>> {
        for (name, value) in self.assignments("values")? {
            effect.set(name, &numbers(value)?)?;
        }
        for (name, image) in self.assignments("textures")? {
            let texture = self.texture(device, image)?;
            match name.strip_prefix("@p") {
                Some(slot) => effect.set_slot_texture(slot.parse()?, texture)?,
                None => effect.set_texture(name, texture)?,
            }
        }
        self.draw_as_it_stands(device, effect)
    }

    pub fn draw_as_it_stands(
        &self,
        device: &mut GraphicsDevice,
        effect: &CompiledEffect,
    ) -> Result<Vec<Color>> {
        let technique = effect.techniques().nth(cell(&self.row, "technique")?.parse()?);
        let pass = technique
            .context("there is no such technique")?
            .passes()
            .nth(cell(&self.row, "pass")?.parse()?);
        let pass = pass.context("there is no such pass")?;

        let options = RenderTargetOptions::new().with_depth_format(DepthFormat::Depth24Stencil8);
        let target = RenderTarget2D::new(device, SIDE, SIDE, options)?;
        device.set_render_target(&target)?;
        device.clear(BACKGROUND)?;
        device.set_blend_state(BlendState::OPAQUE)?;
        device.set_depth_stencil_state(DepthStencilState::DEFAULT)?;
        device.set_rasterizer_state(RasterizerState::CULL_NONE)?;
        (0..16).try_for_each(|slot| device.set_sampler_state(slot, SamplerState::LINEAR_WRAP))?;
        match cell(&self.row, "draw")? {
            "sprite" => self.draw_sprite(device, &pass)?,
            "mesh" => self.draw_mesh(device, &pass, false)?,
            "mesh-pixels" => self.draw_mesh(device, &pass, true)?,
            other => bail!("{other:?} is not sprite, mesh or mesh-pixels"),
        }
        device.set_back_buffer()?;
        Ok(target.data(device)?)
    }

    fn draw_sprite(&self, device: &mut GraphicsDevice, pass: &EffectPass) -> Result<()> {
        let (side, texels) = self.image("a")?;
        let texture = Texture2D::new(device, side, side, &texels)?;
        let options = SpriteOptions::new()
            .with_blend(BlendState::OPAQUE)
            .with_rasterizer(RasterizerState::CULL_NONE)
            .with_effect_pass(pass);
        let mut batch = SpriteBatch::begin(device, options)?;
        let whole = Rectangle::new(0, 0, SIDE as i32, SIDE as i32);
        batch.draw(&texture, Sprite::from(whole).with_color(TINT))?;
        Ok(batch.end()?)
    }

    fn draw_mesh(
        &self,
        device: &mut GraphicsDevice,
        pass: &EffectPass,
        in_pixels: bool,
    ) -> Result<()> {
        let semantics: Vec<&str> = cell(&self.row, "inputs")?.split(',').collect();
        let elements = semantics.iter().enumerate().map(|(place, name)| element(16 * place, name));
        let layout =
            VertexLayout::new(16 * semantics.len(), &elements.collect::<Result<Vec<_>>>()?, 0)?;
        let mut floats: Vec<f32> = Vec::new();
        for vertex in read_table(&self.folder.join("mesh.tsv"))? {
            for &semantic in &semantics {
                let mut value = numbers(cell(&vertex, semantic)?)?;
                ensure!(
                    value.len() == 4,
                    "a vertex's {semantic} has {} numbers; expected 4",
                    value.len()
                );
                if in_pixels && semantic == "POSITION0" {
                    let half = SIDE as f32 / 2.0;
                    (value[0], value[1]) = ((value[0] + 1.0) * half, (1.0 - value[1]) * half);
                }
                floats.extend(value);
            }
        }
        let triangles = Primitives::new(PrimitiveType::TriangleList, layout.vertices(&floats)?);
        Ok(device.draw_primitives(pass, triangles.with_indices(TRIANGLES.as_flattened()))?)
    }

    /// Returns an image's width and its pixels, without premultiplying.
    fn image(&self, name: &str) -> Result<(u32, Vec<Color>)> {
        let path = self.folder.join(format!("textures/{name}.png"));
        let image =
            image::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok((image.width(), bytemuck::pod_collect_to_vec(&image.into_rgba8())))
    }

    pub fn texture(&self, device: &mut GraphicsDevice, name: &str) -> Result<Texture> {
        let ((side, texels), options) = (self.image(name)?, TextureOptions::new());
        Ok(match name {
            "cube" => {
                let cube = TextureCube::empty(device, side, options)?;
                let faces = CubeMapFace::ALL.into_iter().zip(texels.chunks((side * side) as usize));
                faces
                    .into_iter()
                    .try_for_each(|(face, texels)| cube.set_data(device, face, texels))?;
                Texture::from(&cube)
            }
            "volume" => {
                let volume = Texture3D::empty(device, side, side, side, options)?;
                volume.set_data(device, &texels)?;
                Texture::from(&volume)
            }
            _ => Texture::from(&Texture2D::new(device, side, side, &texels)?),
        })
    }
}

/// A `Vector4` vertex element for a semantic such as `NORMAL1`.
fn element(offset_bytes: usize, semantic: &str) -> Result<VertexElement> {
    use VertexElementUsage::*;
    let name = semantic.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let usage = match name {
        "POSITION" => Position,
        "NORMAL" => Normal,
        "TANGENT" => Tangent,
        "BINORMAL" => Binormal,
        "COLOR" => Color(0),
        "TEXCOORD" => TextureCoordinate(0),
        "BLENDWEIGHT" => BlendWeight,
        "BLENDINDICES" => BlendIndices,
        "PSIZE" => PointSize,
        "FOG" => Fog,
        "DEPTH" => Depth,
        _ => bail!("{semantic:?} is not a semantic"),
    };
    let index =
        semantic[name.len()..].parse().with_context(|| format!("{semantic:?} has no index"))?;
    Ok(VertexElement::new(offset_bytes, VertexElementFormat::Vector4, usage)
        .with_usage_index(index))
}
