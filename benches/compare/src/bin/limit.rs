//! The least that OpenGL lets a frame of moving things cost on a graphics card. Each sprite or
//! matrix is written once, as an instance, into persistently mapped memory.
//!
//! A workload of small draws is represented by as many draws of sprites, with the blend state
//! alternating. `sorted` and `textures` are represented by as many plain sprites.

use anyhow::{Context as _, Result, bail};
use compare::{ONE_TEXTURE, Ring, scene, timing};
use glam::Mat4;
use glow::{Context, HasContext};

const SPRITE_VERTEX: &str = "
    layout(location = 0) in vec4 placeAndSize;
    layout(location = 1) in vec4 originTurnAndDepth;
    layout(location = 2) in vec4 source;
    layout(location = 3) in vec4 color;
    out vec2 uv; out vec4 tint;
    uniform mat4 projection;
    void main() {
        bvec2 far = bvec2(gl_VertexID % 2, gl_VertexID / 2);
        vec2 arm = vec2(far) * placeAndSize.zw - originTurnAndDepth.xy;
        float turn = originTurnAndDepth.z;
        arm = arm * cos(turn) + vec2(-arm.y, arm.x) * sin(turn);
        gl_Position = projection * vec4(placeAndSize.xy + arm, originTurnAndDepth.w, 1);
        uv = mix(source.xy, source.zw, far); tint = color;
    }";
const CUBE_VERTEX: &str = "
    layout(location = 0) in vec3 position;
    layout(location = 1) in vec3 normal;
    layout(location = 2) in mat4 world;
    out vec3 point; out vec3 facing;
    uniform mat4 projection;
    void main() {
        point = (world * vec4(position, 1)).xyz;
        facing = mat3(world) * normal;
        gl_Position = projection * vec4(point, 1);
    }";

fn sprites(gl: &Context, count: usize, per_draw: usize) -> Result<impl FnMut()> {
    compare::prepare_sprites(gl, [SPRITE_VERTEX, ONE_TEXTURE], 1);
    let mut ring = Ring::<[u32; 12]>::new(gl, count)?;
    let (float, short, byte) = (glow::FLOAT, glow::UNSIGNED_SHORT, glow::UNSIGNED_BYTE);
    compare::feed(gl, 0, 48, 1, &[(4, float, 0), (4, float, 16), (4, short, 32), (4, byte, 40)]);
    let sprite = |number: usize| {
        let [x, y] = scene::sprite_position(number).to_array().map(f32::to_bits);
        let side = (scene::SPRITE_SIDE as f32).to_bits();
        [x, y, side, side, 0, 0, 0, 0, 0, u32::MAX, u32::MAX, 0]
    };
    let blends = [(glow::ONE, glow::ONE_MINUS_SRC_ALPHA), (glow::SRC_ALPHA, glow::ONE)];
    let draw = move |first: u32| {
        for (start, &(source, target)) in (0..count).step_by(per_draw).zip(blends.iter().cycle()) {
            let (length, base) = (per_draw.min(count - start) as i32, first + start as u32);
            // SAFETY: the context is current, and these instances have been written.
            unsafe {
                gl.blend_func(source, target);
                gl.draw_arrays_instanced_base_instance(glow::TRIANGLE_STRIP, 0, 4, length, base);
            }
        }
    };
    Ok(move || ring.frame(sprite, draw))
}

fn cubes(gl: &Context, count: usize) -> Result<impl FnMut()> {
    compare::prepare_cubes(gl, CUBE_VERTEX);
    let mut ring = Ring::<Mat4>::new(gl, count)?;
    compare::feed(gl, 2, 64, 1, &[0, 16, 32, 48].map(|offset| (4, glow::FLOAT, offset)));
    let worlds: Vec<Mat4> = (0..count).map(scene::cube_world).collect();
    let (mode, kind) = (glow::TRIANGLES, glow::UNSIGNED_SHORT);
    // SAFETY: the context is current, the indices fill their buffer, and the instances are written.
    let draw = move |first: u32| unsafe {
        gl.draw_elements_instanced_base_vertex_base_instance(
            mode,
            36,
            kind,
            0,
            count as i32,
            0,
            first,
        );
    };
    Ok(move || ring.frame(|number| worlds[number], draw))
}

fn main() -> Result<()> {
    let mut arguments = timing::Arguments::parse()?;
    let (name, scale) = (arguments.workload.take().context("name a workload")?, arguments.scale);
    let (gl, present) = compare::open()?;
    let small = scene::small_count(&name).unwrap_or_default() * scale;
    let draw: Box<dyn FnMut()> = match name.as_str() {
        "cubes" => Box::new(cubes(&gl, scene::CUBES * scale)?),
        "sprites" | "sorted" => Box::new(sprites(&gl, scene::SPRITES * scale, usize::MAX)?),
        "batches" => Box::new(sprites(&gl, small, scene::BATCH)?),
        "slices" | "refill" => Box::new(sprites(&gl, small, 1)?),
        "textures" => Box::new(sprites(&gl, small, usize::MAX)?),
        _ => bail!("no workload {name:?}"),
    };
    compare::time_frames(&gl, &name, arguments, draw, present)
}
