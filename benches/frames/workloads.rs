//! The workloads, through the public API. Each draws one frame, without the clear or the present.

use cna_llgl::anyhow::{Result, bail};
use cna_llgl::glam::{Mat4, Vec2, Vec3, vec2, vec3};
use cna_llgl::*;

use super::{effects, levels, lit, scene, shapes};

pub const NAMES: [&str; 16] = [
    "empty",
    "sprites",
    "switch",
    "cubes",
    "text",
    "skinned",
    "sorted",
    "batches",
    "slices",
    "refill",
    "textures",
    "new-text",
    "circles",
    "polygons",
    "chart",
    "triangles",
];

pub type Workload = Box<dyn FnMut(&mut GraphicsDevice) -> cna_llgl::Result<()>>;

pub fn load(device: &mut GraphicsDevice, name: &str, scale: usize) -> Result<Workload> {
    let small = scene::small_count(name).unwrap_or_default() * scale;
    Ok(match (name, scene::sprite_counts(name)) {
        (_, Some((count, textures))) => {
            sprites(device, count * scale, textures, SpriteSortMode::Deferred)?
        }
        ("sorted", _) => sprites(device, scene::SPRITES * scale, 1, SpriteSortMode::BackToFront)?,
        ("cubes", _) => cubes(device, scene::CUBES * scale)?,
        ("text" | "new-text", _) => text(60 * scale, name == "new-text")?,
        ("skinned", _) => skinned(device, 200 * scale)?,
        ("batches", _) => batches(device, small)?,
        ("slices", _) => triangles(small, None),
        ("refill", _) => triangles(small, Some(VertexBuffer::empty(device, 3)?)),
        ("textures", _) => sprites(device, small, 256, SpriteSortMode::Deferred)?,
        ("circles", _) => shapes::circles(scene::CIRCLES * scale),
        ("polygons", _) => shapes::polygons(200 * scale),
        ("chart", _) => shapes::chart(1000 * scale),
        ("triangles", _) => shapes::triangles(scene::SPRITES * scale),
        ("crowd", _) => lit::crowd(device, 2000 * scale)?,
        ("lights", _) => lit::lights(device, 256 * scale)?,
        ("few-lights", _) => lit::lights(device, 8 * scale)?,
        _ if levels::NAMES.contains(&name) => levels::load(device, name, scale)?,
        _ if effects::NAMES.contains(&name) => effects::load(device, name, scale)?,
        _ => bail!(
            "there is no workload {name:?}, only {:?}",
            [&NAMES[..], &lit::NAMES, &levels::NAMES, &effects::NAMES].concat()
        ),
    })
}

fn texture(device: &mut GraphicsDevice, index: usize) -> cna_llgl::Result<Texture2D> {
    let (side, texels) = (scene::SPRITE_SIDE, scene::sprite_texels(index, true));
    Texture2D::new(device, side, side, bytemuck::cast_slice(&texels))
}

fn sprites(
    device: &mut GraphicsDevice,
    count: usize,
    textures: usize,
    mode: SpriteSortMode,
) -> Result<Workload> {
    let textures = (0..textures).map(|index| texture(device, index));
    let textures = textures.collect::<cna_llgl::Result<Vec<Texture2D>>>()?;
    let sorted = mode != SpriteSortMode::Deferred;
    Ok(Box::new(move |device| {
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new().with_sort_mode(mode))?;
        for (number, texture) in (0..count).zip(textures.iter().cycle()) {
            let depth = if sorted { (7919 * number % 10_007) as f32 / 10_007.0 } else { 0.0 };
            batch.draw(texture, Sprite::at(scene::sprite_position(number)).with_depth(depth))?;
        }
        batch.end()
    }))
}

fn batches(device: &mut GraphicsDevice, count: usize) -> Result<Workload> {
    let texture = texture(device, 0)?;
    Ok(Box::new(move |device| {
        let blends = [BlendState::ALPHA_BLEND, BlendState::ADDITIVE].into_iter().cycle();
        (0..count).step_by(scene::BATCH).zip(blends).try_for_each(|(first, blend)| {
            let mut batch = SpriteBatch::begin(device, SpriteOptions::new().with_blend(blend))?;
            for number in first..first + scene::BATCH {
                batch.draw(&texture, scene::sprite_position(number))?;
            }
            batch.end()
        })
    }))
}

/// One small triangle to a draw: from a slice, or from a buffer that is refilled each time.
fn triangles(count: usize, buffer: Option<VertexBuffer<VertexPositionColor>>) -> Workload {
    let mut effect = BasicEffect::default();
    effect.vertex_color_enabled = true;
    Box::new(move |device| {
        (0..count).try_for_each(|number| {
            let cell = vec2((number % 100) as f32, (number / 100 % 100) as f32);
            let place = (cell / 50.0 - 1.0).extend(0.5);
            let triangle = [vec3(0.0, 0.01, 0.0), vec3(0.01, 0.0, 0.0), Vec3::ZERO]
                .map(|corner| VertexPositionColor::new(place + corner, Color::RED));
            let vertices: VertexSource<'_> = match &buffer {
                Some(buffer) => buffer.set_data(device, 0, &triangle).map(|()| buffer)?.into(),
                None => (&triangle).into(),
            };
            device.draw_primitives(&effect, Primitives::new(PrimitiveType::TriangleList, vertices))
        })
    })
}

fn cubes(device: &mut GraphicsDevice, count: usize) -> Result<Workload> {
    let (corners, indices) = scene::cube();
    let vertex = |&[position, normal]: &[_; 2]| {
        VertexPositionNormalTexture::new(position, normal, Vec2::ZERO)
    };
    let vertices = VertexBuffer::new(device, &corners.iter().map(vertex).collect::<Vec<_>>())?;
    let indices = IndexBuffer::new(device, &indices)?;
    let worlds: Vec<Mat4> = (0..count).map(scene::cube_world).collect();
    let mut effect = BasicEffect::default();
    (effect.view, effect.projection) = scene::camera();
    effect.lighting = Some(Lighting::DEFAULT);
    Ok(Box::new(move |device| {
        worlds.iter().try_for_each(|&world| {
            effect.world = world;
            let cube =
                Primitives::new(PrimitiveType::TriangleList, &vertices).with_indices(&indices);
            device.draw_primitives(&effect, cube)
        })
    }))
}

/// Lines of 176 characters at 12 pixels, laid out anew each frame.
/// With `changes`, each line starts with a number that no frame has had before.
fn text(lines: usize, changes: bool) -> Result<Workload> {
    let font = SpriteFont::built_in(12.0)?;
    let mut line = "The quick brown fox jumps over the lazy dog ".repeat(4);
    let mut count: u64 = 0;
    Ok(Box::new(move |device| {
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        for number in 0..lines {
            if changes {
                count += 1;
                let digits = [1_000_000, 100_000, 10_000, 1000, 100, 10, 1]
                    .map(|unit| b'0' + (count / unit % 10) as u8);
                line.replace_range(..digits.len(), str::from_utf8(&digits).expect("digits"));
            }
            batch.draw_string(
                &font,
                &line,
                vec2((number / 60) as f32, (number % 60 * 12) as f32),
            )?;
        }
        batch.end()
    }))
}

/// Rings of 24 cubes, one cube to a bone, each ring with a pose of its own.
fn skinned(device: &mut GraphicsDevice, count: usize) -> Result<Workload> {
    const BONES: u8 = 24;
    let (corners, cube) = scene::cube();
    let vertex = |bone: u8, [position, normal]: [_; 2]| {
        let bones = [0, 1, 2, 3].map(|next| (bone + next) % BONES);
        VertexPositionNormalTextureSkinned::new(
            position,
            normal,
            Vec2::ZERO,
            [0.7, 0.1, 0.1, 0.1],
            bones,
        )
    };
    let vertices: Vec<_> =
        (0..BONES).flat_map(|bone| corners.iter().map(move |&c| vertex(bone, c))).collect();
    let indices: Vec<u16> =
        (0..BONES).flat_map(|bone| cube.iter().map(move |i| 24 * u16::from(bone) + i)).collect();
    let (vertices, indices) =
        (VertexBuffer::new(device, &vertices)?, IndexBuffer::new(device, &indices)?);
    let pose = |step: u16| {
        Mat4::from_rotation_z(f32::from(step) * 0.26) * Mat4::from_translation(Vec3::X * 28.0)
    };
    let poses: Vec<Mat4> = (0..64 + u16::from(BONES)).map(pose).collect();
    let mut effect = SkinnedEffect::default();
    (effect.view, effect.projection) = scene::camera();
    Ok(Box::new(move |device| {
        (0..count).try_for_each(|number| {
            let place =
                vec2((number % 20) as f32, (number / 20 % 10) as f32) * vec2(63.0, 70.0) + 40.0;
            effect.world = Mat4::from_translation(place.extend(0.0));
            poses[number % 64..][..BONES.into()].clone_into(&mut effect.bones);
            let ring =
                Primitives::new(PrimitiveType::TriangleList, &vertices).with_indices(&indices);
            device.draw_primitives(&effect, ring)
        })
    }))
}
