//! The workloads of a real level, in which no two draws are alike, and of a world of props.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::camera::rh::{proj::directx, view};
use cna_llgl::glam::{Mat4, Vec2, Vec3, Vec4, vec2, vec3, vec4};
use cna_llgl::model::*;
use cna_llgl::scene::{Light, ModelBatch, PlacementSet, SceneOptions};
use cna_llgl::*;

use super::scene::{
    self, HEIGHT, LEVEL_MATERIALS, LEVEL_MESHES, WIDTH, level_place, level_texture,
};
use super::workloads::Workload;

pub const NAMES: [&str; 12] = [
    "buffers",
    "custom",
    "level",
    "level-sun",
    "level-point-lights",
    "level-walk",
    "props",
    "props-point-lights",
    "props-walk",
    "overdraw",
    "targets",
    "tiles",
];

const ASPECT_RATIO: f32 = WIDTH as f32 / HEIGHT as f32;
const SUN: Light = Light::directional(vec3(-1.0, -1.5, -0.5), Vec3::ONE, 2.0);

pub fn load(device: &mut GraphicsDevice, name: &str, scale: usize) -> Result<Workload> {
    match name {
        "buffers" | "custom" => buffers(device, LEVEL_MESHES * scale, name == "custom"),
        "level" => level(device, LEVEL_MESHES * scale, &[SUN], false),
        "level-sun" => level(device, LEVEL_MESHES * scale, &[SUN.with_shadows(true)], false),
        "level-point-lights" | "level-walk" => {
            let place =
                |i: u8| vec3(f32::from(i % 4) * 24.0 - 36.0, 3.0, f32::from(i / 4) * 12.0 - 18.0);
            level(
                device,
                LEVEL_MESHES * scale,
                &sun_and_point_lights(16, 10.0, place),
                name == "level-walk",
            )
        }
        "props" => props(device, 100_000 * scale, &[SUN.with_shadows(true)], false),
        "props-point-lights" | "props-walk" => {
            let place =
                |i: u8| vec3(f32::from(i % 2) * 16.0 - 8.0, 3.0, f32::from(i / 2) * -16.0 - 14.0);
            props(
                device,
                100_000 * scale,
                &sun_and_point_lights(8, 15.0, place),
                name == "props-walk",
            )
        }
        "overdraw" => overdraw(device, 2000 * scale),
        "targets" => targets(device, 200 * scale),
        _ => tiles(device, 512 * 512 * scale),
    }
}

fn sun_and_point_lights(count: u8, range: f32, place: impl Fn(u8) -> Vec3) -> Vec<Light> {
    let point_lights =
        (0..count).map(|number| Light::point(place(number), Vec3::ONE, 20.0).with_range(range));
    std::iter::once(SUN).chain(point_lights).map(|light| light.with_shadows(true)).collect()
}

fn texels(number: usize) -> Vec<Color> {
    bytemuck::cast_slice(&scene::level_texels(number)).to_vec()
}

fn textures(device: &mut GraphicsDevice) -> cna_llgl::Result<Vec<Texture2D>> {
    (0..LEVEL_MATERIALS).map(|number| Texture2D::new(device, 64, 64, &texels(number))).collect()
}

fn materials() -> cna_llgl::Result<Vec<MaterialData>> {
    let material = |number: usize| {
        let mut material = MaterialData::matte(Vec4::ONE);
        material.base_color_map = Some(MaterialMap::new(ImageData::new(64, 64, &texels(number))?));
        Ok(material)
    };
    (0..LEVEL_MATERIALS).map(material).collect()
}

fn shape(number: usize) -> cna_llgl::Result<PrimitiveData> {
    let Vec2 { x: radius, y: height } = scene::level_cylinder(number);
    PrimitiveData::cylinder(radius, height, 25)
}

fn model(
    device: &mut GraphicsDevice,
    shape: PrimitiveData,
    color: Vec4,
) -> cna_llgl::Result<Model> {
    Model::new(device, &ModelData::from_shape(shape, MaterialData::matte(color)))
}

/// One model of many meshes. With `walks`, the camera moves and so does a character.
fn level(
    device: &mut GraphicsDevice,
    count: usize,
    lights: &[Light],
    walks: bool,
) -> Result<Workload> {
    let mut data = ModelData::from_shape(
        PrimitiveData::plane(vec2(104.0, 54.0))?,
        MaterialData::matte(Vec4::ONE),
    );
    let materials = materials()?;
    for number in 0..count {
        let node = data.add_shape(shape(number)?, materials[level_texture(number)].clone());
        data.nodes[node].transform.translation = level_place(number);
    }
    let level = Model::new(device, &data)?;
    let (pose, (view, projection)) = (level.rest_pose(), scene::level_camera());
    frames(
        device,
        (view, projection),
        lights,
        walks.then_some(vec3(-10.0, 2.0, -5.0)),
        move |batch| batch.draw(&level, &pose, Mat4::IDENTITY),
    )
}

/// A square of boxes of 50 kinds, 4 units apart, seen from 3 units above its middle.
fn props(
    device: &mut GraphicsDevice,
    count: usize,
    lights: &[Light],
    walks: bool,
) -> Result<Workload> {
    let kind = |number: u8| {
        let (size, color) = (
            Vec3::splat(1.0 + f32::from(number) / 50.0),
            vec3(0.31, 0.47, 0.73) * f32::from(number),
        );
        model(device, PrimitiveData::cuboid(size)?, color.fract().extend(1.0))
    };
    let kinds: Vec<Model> = (0..50).map(kind).collect::<cna_llgl::Result<_>>()?;
    let (side, mut set) = (count.isqrt() / 2 * 2, PlacementSet::new());
    let ground = model(device, PrimitiveData::plane(Vec2::splat(4.0 * side as f32))?, Vec4::ONE)?;
    set.insert(&ground, &ground.rest_pose(), Mat4::IDENTITY)?;
    for number in 0..side * side {
        let cell = vec2((number % side) as f32, (number / side) as f32) - side as f32 / 2.0 + 0.5;
        let kind = &kinds[(cell.dot(vec2(7.0, 13.0)) as i32).rem_euclid(50) as usize];
        set.insert(
            kind,
            &kind.rest_pose(),
            Mat4::from_translation(vec3(4.0 * cell.x, 0.5, 4.0 * cell.y)),
        )?;
    }
    let view = view::look_to_mat4(Vec3::Y * 3.0, vec3(0.0, -0.1, -1.0).normalize(), Vec3::Y);
    let camera = (view, directx::perspective(0.8, ASPECT_RATIO, 0.1, 200.0));
    frames(device, camera, lights, walks.then_some(vec3(-4.0, 1.0, -16.0)), move |batch| {
        batch.draw_set(&set)
    })
}

/// If there is a `walker`, that goes round its place while the camera sways.
fn frames(
    device: &mut GraphicsDevice,
    (view, projection): (Mat4, Mat4),
    lights: &[Light],
    walker: Option<Vec3>,
    draw: impl Fn(&mut ModelBatch<'_>) -> cna_llgl::Result<()> + 'static,
) -> Result<Workload> {
    let character =
        model(device, PrimitiveData::cylinder(0.4, 1.8, 12)?, vec4(0.8, 0.1, 0.1, 1.0))?;
    let (pose, lights, mut seconds) = (character.rest_pose(), lights.to_vec(), 0.0f32);
    Ok(Box::new(move |device| {
        seconds += if walker.is_some() { 1.0 / 60.0 } else { 0.0 };
        let view = view * Mat4::from_translation(Vec3::X * 8.0 * seconds.sin());
        let mut batch =
            ModelBatch::begin(device, SceneOptions::new(view, projection).with_lights(&lights))?;
        draw(&mut batch)?;
        if let Some(place) = walker {
            batch.draw(
                &character,
                &pose,
                Mat4::from_translation(place + vec3(seconds.cos(), 0.0, seconds.sin())),
            )?;
        }
        batch.end()
    }))
}

/// A town of houses with 200 materials, seen from its street in no useful order.
fn overdraw(device: &mut GraphicsDevice, count: usize) -> Result<Workload> {
    let mut data = ModelData::from_shape(
        PrimitiveData::plane(Vec2::splat(800.0))?,
        MaterialData::matte(Vec4::ONE),
    );
    let materials = materials()?;
    for number in (0..count).map(|turn| turn * 7919 % count) {
        let (column, row) = ((number % 40) as f32 - 19.5, (number / 40) as f32);
        let size = vec3(6.0, 10.0 + (number * 13 % 17) as f32 + row, 4.0);
        let node =
            data.add_shape(PrimitiveData::cuboid(size)?, materials[level_texture(number)].clone());
        data.nodes[node].transform.translation =
            vec3(8.0 * column + row % 3.0 * 2.0, size.y / 2.0, -25.0 - 6.0 * row);
    }
    let town = Model::new(device, &data)?;
    let (pose, view) = (
        town.rest_pose(),
        view::look_to_mat4(Vec3::Y * 2.0, vec3(0.0, 0.2, -1.0).normalize(), Vec3::Y),
    );
    let camera = (view, directx::perspective(0.8, ASPECT_RATIO, 0.5, 1000.0));
    frames(device, camera, &[SUN], None, move |batch| batch.draw(&town, &pose, Mat4::IDENTITY))
}

/// The level's meshes in buffers of their own, with `BasicEffect` or with a shader of the game's.
fn buffers(device: &mut GraphicsDevice, count: usize, is_custom: bool) -> Result<Workload> {
    let textures = textures(device)?;
    let mut meshes: Vec<(VertexBuffer<VertexPositionNormalTexture>, IndexBuffer<u16>)> = Vec::new();
    for number in 0..count {
        let data = shape(number)?;
        let vertex = |i: usize| {
            VertexPositionNormalTexture::new(data.positions[i], data.normals[i], data.uvs[0][i])
        };
        let vertices: Vec<_> = (0..data.positions.len()).map(vertex).collect();
        let indices: Vec<u16> = data.indices.iter().map(|&index| index as u16).collect();
        meshes.push((VertexBuffer::new(device, &vertices)?, IndexBuffer::new(device, &indices)?));
    }
    let mut basic = BasicEffect::default();
    ((basic.view, basic.projection), basic.lighting) =
        (scene::level_camera(), Some(Lighting::DEFAULT));
    let vertex =
        "uniform mat4 world, camera; in vec3 cna_Position; in vec2 cna_TexCoord0; out vec2 uv;
        void main() { uv = cna_TexCoord0; gl_Position = camera * world * vec4(cna_Position, 1); }";
    let fragment = "uniform sampler2D map; uniform vec4 tint; in vec2 uv; out vec4 color;
        void main() { color = texture(map, uv) * tint; }";
    let custom = ShaderEffect::new(device, vertex, fragment)?;
    custom.set("camera", basic.projection * basic.view)?;
    Ok(Box::new(move |device| {
        meshes.iter().enumerate().try_for_each(|(number, (vertices, indices))| {
            let (world, texture) =
                (Mat4::from_translation(level_place(number)), &textures[level_texture(number)]);
            let mesh = Primitives::new(PrimitiveType::TriangleList, vertices).with_indices(indices);
            if !is_custom {
                (basic.world, basic.texture) = (world, Some(texture.clone()));
                return device.draw_primitives(&basic, mesh);
            }
            custom.set("world", world)?;
            custom.set("tint", vec4(1.0, 0.5 + (number % 5) as f32 * 0.1, 1.0, 1.0))?;
            custom.set_texture("map", texture, SamplerState::LINEAR_WRAP)?;
            device.draw_primitives(&custom, mesh)
        })
    }))
}

/// Many small targets, each drawn into and then shown.
fn targets(device: &mut GraphicsDevice, count: usize) -> Result<Workload> {
    let textures = textures(device)?;
    let targets =
        (0..count).map(|_| RenderTarget2D::new(device, 64, 64, RenderTargetOptions::new()));
    let targets: Vec<RenderTarget2D> = targets.collect::<cna_llgl::Result<_>>()?;
    Ok(Box::new(move |device| {
        for (target, texture) in targets.iter().zip(textures.iter().cycle()) {
            device.set_render_target(target)?;
            device.clear(Color::BLACK)?;
            let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
            batch.draw(texture, Vec2::ZERO)?;
            batch.end()?;
        }
        device.set_back_buffer()?;
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        for (number, target) in targets.iter().enumerate() {
            batch.draw(target, vec2((number % 20) as f32, (number / 20 % 10) as f32) * 64.0)?;
        }
        batch.end()
    }))
}

/// A scrolling map, most of which is out of view, with a sprite for each tile.
fn tiles(device: &mut GraphicsDevice, count: usize) -> Result<Workload> {
    let (texture, mut scroll) = (Texture2D::new(device, 64, 64, &texels(0))?, 0.0);
    Ok(Box::new(move |device| {
        scroll = (scroll + 1.0) % 1024.0;
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        for i in 0..count as i32 {
            let at = vec2((i % 512 * 16) as f32 - scroll, (i / 512 * 16) as f32);
            batch.draw(
                &texture,
                Sprite::at(at).with_source(Rectangle::new(i % 4 * 16, i / 7 % 4 * 16, 16, 16)),
            )?;
        }
        batch.end()
    }))
}
