//! What OpenGL takes for the level: 5,000 different meshes with 200 textures, under one light.
//!
//! `buffers` binds a vertex array, a texture and a matrix for each draw. `level` is the limit: one vertex
//! buffer, one texture array, matrices in mapped memory, and one multi-draw.

use std::f32::consts::TAU;

use anyhow::{Context as _, Result, bail};
use compare::scene::{self, LEVEL_MATERIALS};
use compare::{Ring, timing};
use glam::{Mat4, Vec2, Vec3, vec2, vec3};
use glow::{Context, HasContext};

/// The last number of the matrix's first column holds the layer.
const VERTEX: &str = "
    layout(location = 0) in vec3 position;
    layout(location = 1) in vec3 normal;
    layout(location = 2) in vec2 corner;
    uniform mat4 projection;
    out vec3 facing, uv;
    void main() {
        facing = mat3(world) * normal;
        uv = vec3(corner, world[0].w);
        gl_Position = projection * vec4(mat3(world) * position + world[3].xyz, 1);
    }";
const FRAGMENT: &str = "
    in vec3 facing, uv; out vec4 color;
    void main() { color = TEXEL * (0.3 + max(dot(normalize(facing), vec3(0.53, 0.8, 0.27)), 0.0)); }";

const SEGMENTS: u16 = 25;
const VERTICES: usize = 4 * (SEGMENTS as usize + 1);
const INDICES: usize = 12 * SEGMENTS as usize;

/// Four rings: the top's rim, the side's two, and the bottom's rim. A cap is a fan about its first vertex.
fn cylinder(number: usize) -> impl Iterator<Item = [f32; 8]> {
    let Vec2 { x: radius, y: height } = scene::level_cylinder(number);
    (0..=SEGMENTS).flat_map(move |step| {
        let share = f32::from(step) / f32::from(SEGMENTS);
        let out = vec3((share * TAU).cos(), 0.0, (share * TAU).sin());
        [(0.5, Vec3::Y), (0.5, out), (-0.5, out), (-0.5, Vec3::NEG_Y)].map(|(level, normal)| {
            let (at, uv) = (out * radius + Vec3::Y * level * height, vec2(share, 0.5 - level));
            [at.x, at.y, at.z, normal.x, normal.y, normal.z, uv.x, uv.y]
        })
    })
}

fn triangles() -> impl Iterator<Item = u16> {
    (0..SEGMENTS)
        .map(|step| 4 * step)
        .flat_map(|i| [0, i, i + 4, i + 1, i + 2, i + 5, i + 5, i + 2, i + 6, 3, i + 7, i + 3])
}

/// Binds a new vertex array of these meshes.
fn vertex_array(gl: &Context, meshes: std::ops::Range<usize>) -> Option<glow::VertexArray> {
    // SAFETY: the context is current, and the calls take no pointer.
    let array = unsafe {
        gl.create_vertex_array().ok().inspect(|&array| gl.bind_vertex_array(Some(array)))
    };
    let vertices: Vec<[f32; 8]> = meshes.clone().flat_map(cylinder).collect();
    let indices: Vec<u16> = meshes.flat_map(|_| triangles()).collect();
    compare::upload(gl, glow::ARRAY_BUFFER, bytemuck::cast_slice(&vertices));
    compare::upload(gl, glow::ELEMENT_ARRAY_BUFFER, bytemuck::cast_slice(&indices));
    compare::feed(gl, 0, 32, 0, &[(3, glow::FLOAT, 0), (3, glow::FLOAT, 12), (2, glow::FLOAT, 24)]);
    array
}

/// Binds a new texture: a flat one of one image, or an array.
fn texture(gl: &Context, images: std::ops::Range<usize>) -> Option<glow::Texture> {
    let (layers, texels) =
        (images.len() as i32, images.flat_map(scene::level_texels).flatten().collect::<Vec<u8>>());
    let target = if layers == 1 { glow::TEXTURE_2D } else { glow::TEXTURE_2D_ARRAY };
    let (data, format) = (glow::PixelUnpackData::Slice(Some(&texels)), glow::RGBA8 as i32);
    // SAFETY: the context is current, and the texels fill their texture.
    unsafe {
        let texture = gl.create_texture().ok();
        gl.bind_texture(target, texture);
        match layers {
            1 => {
                gl.tex_image_2d(target, 0, format, 64, 64, 0, glow::RGBA, glow::UNSIGNED_BYTE, data)
            }
            _ => gl.tex_image_3d(
                target,
                0,
                format,
                64,
                64,
                layers,
                0,
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                data,
            ),
        }
        gl.generate_mipmap(target);
        texture
    }
}

fn use_program(gl: &Context, world: &str, sampler: &str, coordinates: &str) -> glow::Program {
    let (view, projection) = scene::level_camera();
    let vertex = format!("{world} mat4 world;{VERTEX}");
    let fragment = format!(
        "uniform {sampler} map;{}",
        FRAGMENT.replace("TEXEL", &format!("texture(map, {coordinates})"))
    );
    // SAFETY: the context is current.
    unsafe { gl.enable(glow::DEPTH_TEST) };
    compare::use_program(gl, [&vertex, &fragment], projection * view)
}

fn world(number: usize) -> Mat4 {
    let mut world = Mat4::from_translation(scene::level_place(number));
    world.x_axis.w = scene::level_texture(number) as f32;
    world
}

fn plain(gl: &Context, count: usize) -> impl FnMut() {
    let program = use_program(gl, "uniform", "sampler2D", "uv.xy");
    let arrays: Vec<_> = (0..count).map(|number| vertex_array(gl, number..number + 1)).collect();
    let textures: Vec<_> =
        (0..LEVEL_MATERIALS).map(|number| texture(gl, number..number + 1)).collect();
    // SAFETY: the context is current.
    let location = unsafe { gl.get_uniform_location(program, "world") };
    move || {
        for (number, &array) in arrays.iter().enumerate() {
            // SAFETY: the context is current, and the indices fill their buffer.
            unsafe {
                gl.bind_vertex_array(array);
                gl.bind_texture(glow::TEXTURE_2D, textures[scene::level_texture(number)]);
                gl.uniform_matrix_4_f32_slice(location.as_ref(), false, world(number).as_ref());
                gl.draw_elements(glow::TRIANGLES, INDICES as i32, glow::UNSIGNED_SHORT, 0);
            }
        }
    }
}

fn indirect(gl: &Context, count: usize) -> Result<impl FnMut()> {
    use_program(gl, "layout(location = 3) in", "sampler2DArray", "uv");
    vertex_array(gl, 0..count);
    texture(gl, 0..LEVEL_MATERIALS);
    let mut ring = Ring::<Mat4>::new(gl, count)?;
    compare::feed(gl, 3, 64, 1, &[0, 16, 32, 48].map(|offset| (4, glow::FLOAT, offset)));
    // Each instance of the ring has a command of its own.
    let command = |instance: usize| {
        [INDICES, 1, instance % count * INDICES, instance % count * VERTICES, instance]
    };
    let commands: Vec<u32> =
        (0..compare::PARTS * count).flat_map(command).map(|value| value as u32).collect();
    compare::upload(gl, glow::DRAW_INDIRECT_BUFFER, bytemuck::cast_slice(&commands));
    let multi_draw = compare::multi_draw_elements_indirect()?;
    // SAFETY: the context is current, and each command names a whole mesh and an instance that is written.
    let draw = move |first: u32| unsafe {
        multi_draw(glow::TRIANGLES, glow::UNSIGNED_SHORT, 20 * first as usize, count as i32, 0);
    };
    Ok(move || ring.frame(world, draw))
}

fn main() -> Result<()> {
    let mut arguments = timing::Arguments::parse()?;
    let (name, count) = (
        arguments.workload.take().context("name a workload")?,
        scene::LEVEL_MESHES * arguments.scale,
    );
    let (gl, present) = compare::open()?;
    let draw: Box<dyn FnMut()> = match name.as_str() {
        "buffers" | "custom" => Box::new(plain(&gl, count)),
        "level" => Box::new(indirect(&gl, count)?),
        _ => bail!("no workload {name:?}"),
    };
    compare::time_frames(&gl, &name, arguments, draw, present)
}
