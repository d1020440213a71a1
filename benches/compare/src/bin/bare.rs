//! OpenGL alone, with all geometry uploaded beforehand and all state set once.

use anyhow::{Context as _, Result};
use compare::{ONE_TEXTURE, scene, timing};
use glam::{Mat4, Vec2};
use glow::{Context, HasContext};

const SPRITE_VERTEX: &str = "
    layout(location = 0) in vec2 position;
    layout(location = 1) in vec3 uvAndSlot;
    layout(location = 2) in vec4 color;
    out vec2 uv; out vec4 tint; flat out float slot;
    uniform mat4 projection;
    void main() {
        gl_Position = projection * vec4(position, 0, 1);
        uv = uvAndSlot.xy; slot = uvAndSlot.z; tint = color;
    }";
const FOUR_TEXTURES: &str = "
    layout(binding = 0) uniform sampler2D images[4];
    in vec2 uv; in vec4 tint; flat in float slot; out vec4 color;
    void main() {
        if (slot < 0.5) color = texture(images[0], uv);
        else if (slot < 1.5) color = texture(images[1], uv);
        else if (slot < 2.5) color = texture(images[2], uv);
        else color = texture(images[3], uv);
        color *= tint;
    }";
const CUBE_VERTEX: &str = "
    layout(location = 0) in vec3 position;
    layout(location = 1) in vec3 normal;
    out vec3 point; out vec3 facing;
    uniform mat4 world, projection;
    void main() {
        point = (world * vec4(position, 1)).xyz;
        facing = mat3(world) * normal;
        gl_Position = projection * vec4(point, 1);
    }";

fn sprites(gl: &Context, count: usize, textures: usize) -> impl Fn() {
    let corner = |number: usize, uv: Vec2| {
        let position = scene::sprite_position(number) + uv * scene::SPRITE_SIDE as f32;
        let [x, y, u, v, slot] =
            [position.x, position.y, uv.x, uv.y, (number % textures) as f32].map(f32::to_bits);
        [x, y, u, v, slot, u32::MAX]
    };
    let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];
    let vertices: Vec<[u32; 6]> =
        (0..count).flat_map(|number| corners.map(|uv| corner(number, uv))).collect();
    let indices: Vec<u32> =
        (0..count as u32).flat_map(|quad| [0, 1, 2, 3, 2, 1].map(|i| 4 * quad + i)).collect();
    let shaders = [SPRITE_VERTEX, if textures == 1 { ONE_TEXTURE } else { FOUR_TEXTURES }];
    let attributes = [(2, glow::FLOAT, 0), (3, glow::FLOAT, 8), (4, glow::UNSIGNED_BYTE, 20)];
    compare::prepare_sprites(gl, shaders, textures);
    compare::upload(gl, glow::ARRAY_BUFFER, bytemuck::cast_slice(&vertices));
    compare::upload(gl, glow::ELEMENT_ARRAY_BUFFER, bytemuck::cast_slice(&indices));
    compare::feed(gl, 0, 24, 0, &attributes);
    // SAFETY: the context is current, and the indices fill their buffer.
    move || unsafe { gl.draw_elements(glow::TRIANGLES, 6 * count as i32, glow::UNSIGNED_INT, 0) }
}

fn cubes(gl: &Context, count: usize) -> impl Fn() {
    let program = compare::prepare_cubes(gl, CUBE_VERTEX);
    let worlds: Vec<Mat4> = (0..count).map(scene::cube_world).collect();
    // SAFETY: the context is current, and the indices fill their buffer.
    unsafe {
        let location = gl.get_uniform_location(program, "world");
        move || {
            for world in &worlds {
                gl.uniform_matrix_4_f32_slice(location.as_ref(), false, world.as_ref());
                gl.draw_elements(glow::TRIANGLES, 36, glow::UNSIGNED_SHORT, 0);
            }
        }
    }
}

fn main() -> Result<()> {
    let mut arguments = timing::Arguments::parse()?;
    let (name, scale) = (arguments.workload.take().context("name a workload")?, arguments.scale);
    let (gl, present) = compare::open()?;
    let draw: Box<dyn Fn()> = match scene::sprite_counts(&name) {
        Some((count, textures)) => Box::new(sprites(&gl, count * scale, textures)),
        None if name == "cubes" => Box::new(cubes(&gl, scene::CUBES * scale)),
        None => anyhow::bail!("no workload {name:?}"),
    };
    compare::time_frames(&gl, &name, arguments, draw, present)
}
