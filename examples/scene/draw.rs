//! Draws a scene.

use anyhow::{Context, Result, ensure};
use cna_llgl::bytemuck::{self, Pod};
use cna_llgl::glam::{UVec2, Vec2, Vec3};
use cna_llgl::*;

use super::effect::effect;
use super::format::{Scene, byte, color, color_of, exactly, numbers, rectangle, rectangle_of};

/// Draws the scene in `text` on a device of its own, which `open` makes at the scene's size.
pub fn render(
    text: &str,
    open: impl FnOnce(UVec2) -> cna_llgl::Result<GraphicsDevice>,
) -> Result<image::RgbaImage> {
    let scene = Scene::parse(text)?;
    let (width, height) = (scene.number("width", 256)?, scene.number("height", 256)?);
    ensure!(width > 0 && height > 0, "a frame of {width}x{height} has no pixels");
    let device = &mut open(UVec2::new(width, height))?;
    device.clear(scene.get("clearcolor", color)?.unwrap_or(Color::CORNFLOWER_BLUE))?;
    let textures = [texture(device, &scene, "texture")?, texture(device, &scene, "texture2")?];
    if scene.switch("spritebatchmode")? {
        draw_sprites(device, &scene, &textures)?;
    } else {
        draw_primitives(device, &scene, textures)?;
    }
    let bytes = bytemuck::cast_vec(device.back_buffer_data()?);
    image::RgbaImage::from_raw(width, height, bytes).context("the back buffer has another size")
}

fn texture(device: &mut GraphicsDevice, scene: &Scene<'_>, key: &str) -> Result<Option<Texture2D>> {
    let pixels = scene.all(&format!("{key}pixel"), color)?;
    let (width, height) =
        (scene.number(&format!("{key}width"), 1)?, scene.number(&format!("{key}height"), 1)?);
    let texture = (!pixels.is_empty()).then(|| Texture2D::new(device, width, height, &pixels));
    texture.transpose().with_context(|| format!("{key}pixel"))
}

fn draw_sprites(
    device: &mut GraphicsDevice,
    scene: &Scene<'_>,
    textures: &[Option<Texture2D>; 2],
) -> Result<()> {
    let mirror = SamplerState::new(TextureFilter::Point, TextureAddressMode::Mirror);
    let sampler = scene.choice(
        "spritesampler",
        &[
            ("LinearClamp", SamplerState::LINEAR_CLAMP),
            ("LinearWrap", SamplerState::LINEAR_WRAP),
            ("PointClamp", SamplerState::POINT_CLAMP),
            ("PointWrap", SamplerState::POINT_WRAP),
            ("PointMirror", mirror),
        ],
    )?;
    let sort_mode = scene.choice(
        "spritesortmode",
        &[
            ("Deferred", SpriteSortMode::Deferred),
            ("Immediate", SpriteSortMode::Immediate),
            ("Texture", SpriteSortMode::Texture),
            ("BackToFront", SpriteSortMode::BackToFront),
            ("FrontToBack", SpriteSortMode::FrontToBack),
        ],
    )?;
    let mut sprites = scene.all("spritedraw", |value| {
        let n = numbers(value)?;
        ensure!(n.len() == 9 || n.len() == 10, "expected 9 or 10 numbers, not {}", n.len());
        let sprite = Sprite::in_rectangle(rectangle_of(&n)?).with_color(color_of(&n[4..])?);
        Ok((sprite.with_depth(n[8]), byte(n.get(9).copied().unwrap_or(0.0))?))
    })?;
    let mut blend = BlendState::NON_PREMULTIPLIED;
    if sprites.is_empty() {
        (sprites, blend) = (vec![(single_sprite(scene)?, 0)], BlendState::ALPHA_BLEND);
    }

    let options =
        SpriteOptions::new().with_sort_mode(sort_mode).with_blend(blend).with_sampler(sampler);
    let mut batch = SpriteBatch::begin(device, options)?;
    for (sprite, index) in sprites {
        let texture = textures.get(usize::from(index)).and_then(Option::as_ref);
        batch.draw(
            texture
                .with_context(|| format!("a sprite needs texture {index}, which has no pixels"))?,
            sprite,
        )?;
    }
    Ok(batch.end()?)
}

fn single_sprite(scene: &Scene<'_>) -> Result<Sprite> {
    let sprite = scene
        .get("spritedestrect", rectangle)?
        .map_or(Sprite::at(Vec2::ZERO), Sprite::in_rectangle);
    let sprite = sprite
        .with_color(scene.get("spritecolor", color)?.unwrap_or(Color::WHITE))
        .with_rotation(scene.number("spriterotation", 0.0)?)
        .with_origin(scene.get("spriteorigin", exactly)?.map_or(Vec2::ZERO, Vec2::from_array))
        .with_effects(scene.choice(
            "spriteeffects",
            &[
                ("None", SpriteEffects::None),
                ("FlipHorizontally", SpriteEffects::FlipHorizontally),
                ("FlipVertically", SpriteEffects::FlipVertically),
            ],
        )?);
    Ok(scene
        .get("spritesourcerect", rectangle)?
        .map_or(sprite, |source| sprite.with_source(source)))
}

fn draw_primitives(
    device: &mut GraphicsDevice,
    scene: &Scene<'_>,
    textures: [Option<Texture2D>; 2],
) -> Result<()> {
    device.set_rasterizer_state(scene.choice(
        "cullmode",
        &[
            ("CullCounterClockwiseFace", RasterizerState::CULL_COUNTER_CLOCKWISE),
            ("CullClockwiseFace", RasterizerState::CULL_CLOCKWISE),
            ("None", RasterizerState::CULL_NONE),
        ],
    )?)?;
    let filters = [("Point", SamplerState::POINT_CLAMP), ("Linear", SamplerState::LINEAR_CLAMP)];
    device.set_sampler_state(0, scene.choice("texturefilter", &filters)?)?;
    let effect = effect(device, scene, textures)?;

    type Draw = fn(&mut GraphicsDevice, &Scene<'_>, &dyn Effect) -> Result<()>;
    let formats: [(&str, Draw); 7] = [
        ("PositionColor", |device, scene, effect| {
            draw_vertices(device, scene, effect, |value| {
                let n = exactly::<7>(value)?;
                Ok(VertexPositionColor::new(Vec3::from_slice(&n), color_of(&n[3..])?))
            })
        }),
        ("PositionTexture", |d, s, e| draw_vertices(d, s, e, floats::<5, VertexPositionTexture>)),
        ("PositionDualTexture", |d, s, e| {
            draw_vertices(d, s, e, floats::<7, VertexPositionDualTexture>)
        }),
        ("PositionNormalTexture", |d, s, e| {
            draw_vertices(d, s, e, floats::<8, VertexPositionNormalTexture>)
        }),
        ("PositionNormalTextureWeights", |d, s, e| {
            draw_vertices(d, s, e, weighted::<8, VertexPositionNormalTextureSkinned>)
        }),
        ("PositionNormalTangentTexture", |d, s, e| {
            draw_vertices(d, s, e, floats::<12, VertexPositionNormalTangentTexture>)
        }),
        ("PositionNormalTangentTextureWeights", |d, s, e| {
            draw_vertices(d, s, e, weighted::<12, VertexPositionNormalTangentTextureSkinned>)
        }),
    ];
    scene.choice("vertexformat", &formats)?(device, scene, &*effect)
}

fn floats<const N: usize, V: Pod>(value: &str) -> Result<V> {
    Ok(bytemuck::pod_read_unaligned(bytemuck::cast_slice(&exactly::<N>(value)?)))
}

/// A vertex of `N` floats, four weights and four bones.
fn weighted<const N: usize, V: Pod>(value: &str) -> Result<V> {
    let (n, counts) = (numbers(value)?, [N + 2, N + 4, N + 8]);
    let [one, two, four] = counts;
    ensure!(counts.contains(&n.len()), "expected {one}, {two} or {four} numbers, not {}", n.len());
    let (mut bones, mut weights) = ([0u8; 4], [0f32; 4]);
    for (index, pair) in n[N..].chunks(2).enumerate() {
        let (bone, last) = (pair[0], MAX_BONES - 1);
        ensure!(bone <= last as f32, "bone {bone} is past the limit of {last}");
        (bones[index], weights[index]) = (byte(bone)?, pair[1]);
    }
    let floats = [&n[..N], &weights].concat();
    Ok(bytemuck::pod_read_unaligned(&[bytemuck::cast_slice(&floats), &bones[..]].concat()))
}

fn draw_vertices<V: Vertex>(
    device: &mut GraphicsDevice,
    scene: &Scene<'_>,
    effect: &dyn Effect,
    read: impl Fn(&str) -> Result<V>,
) -> Result<()> {
    let primitive = scene.choice(
        "primitive",
        &[
            ("TriangleList", PrimitiveType::TriangleList),
            ("TriangleStrip", PrimitiveType::TriangleStrip),
            ("LineList", PrimitiveType::LineList),
            ("LineStrip", PrimitiveType::LineStrip),
        ],
    )?;
    Ok(device.draw_primitives(effect, Primitives::new(primitive, &scene.all("vertex", read)?))?)
}
