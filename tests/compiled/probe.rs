//! Runs shaders into a float render target, to read the exact values that they compute.

use cna_llgl::glam::{Vec4, vec4};
use cna_llgl::*;

use crate::builder::{Fx, State, Variable, pixel, vertex};
use crate::common::full_quad;

/// The values of `c0` to `c5`. They are parameters, so that no compiler can constant-fold a result.
pub const C: [Vec4; 6] = [
    vec4(0.5, -1.25, 2.0, 0.75),
    vec4(3.0, 0.25, -0.5, 0.75),
    vec4(-2.0, 1.5, 4.0, -3.5),
    vec4(0.0, 1.0, -1.0, 2.5),
    vec4(0.3, 0.9, 0.6, 0.2),
    vec4(0.7, 0.1, 0.4, 0.8),
];
pub const CONSTANTS: &str = "c=c0:6";

/// Passes the position on, and gives `TEXCOORD0` to `TEXCOORD3` the values `C[4]`, `C[5]`, `C[0]` and `C[1]`.
pub fn plain_vertex() -> State {
    vertex(
        "vs_1_1; dcl_position v0; dcl_color v1; mov oPos, v0; mov oD0, v1; mov oD1, c5;
         mov oT0, c4; mov oT1, c5; mov oT2, c0; mov oT3, c1",
        CONSTANTS,
    )
}

/// Shows `TEXCOORD0`.
pub fn plain_pixel() -> State {
    pixel("ps_2_0; dcl t0; mov oC0, t0", "")
}

/// An effect of one pass, with the parameter `c` and others.
pub fn effect_of(parameters: &[Variable], states: &[State]) -> CompiledEffect {
    let all = [&[Variable::floats("c", 1, 4).times(6)], parameters].concat();
    let effect = Fx::new(&all).pass(states).effect();
    effect.set("c", &C).unwrap();
    effect
}

pub fn pixel_effect(source: &str) -> CompiledEffect {
    effect_of(&[], &[plain_vertex(), pixel(source, CONSTANTS)])
}

/// `body` follows the position, and leaves its result in `oT0`, or in model 3 in `o1`.
pub fn vertex_effect(model: &str, body: &str) -> CompiledEffect {
    let start = match model {
        "vs_3_0" => "dcl_position v0; dcl_position o0; dcl_texcoord o1; mov o0, v0",
        _ => "dcl_position v0; mov oPos, v0",
    };
    effect_of(&[], &[vertex(&format!("{model}; {start}; {body}"), CONSTANTS), plain_pixel()])
}

/// A quad over the whole target, at a depth of ½ and with the colour (0.2, 0.4, 0.6, 0.8).
pub fn draw_quad(device: &mut GraphicsDevice, effect: &dyn Effect) -> Result<()> {
    let quad = full_quad(0.5, Color::rgba(51, 102, 153, 204));
    device.draw_primitives(effect, Primitives::new(PrimitiveType::TriangleStrip, &quad))
}

/// The colours and depths that `draw` writes to a square target that was cleared to zero.
pub fn capture(
    device: &mut GraphicsDevice,
    side: u32,
    draw: impl FnOnce(&mut GraphicsDevice) -> Result<()>,
) -> Result<(Vec<Vec4>, Vec<f32>)> {
    let options = RenderTargetOptions::new()
        .with_format(SurfaceFormat::Vector4)
        .with_depth_format(DepthFormat::Depth32Float);
    let target = RenderTarget2D::new(device, side, side, options)?;
    device.set_render_target(&target)?;
    device.clear(Color::TRANSPARENT)?;
    let outcome = draw(device);
    device.set_back_buffer().and(outcome)?;
    Ok((target.data(device)?, target.depth_texture(device)?.data(device)?))
}

#[track_caller]
pub fn result(device: &mut GraphicsDevice, effect: &dyn Effect) -> Vec4 {
    capture(device, 1, |device| draw_quad(device, effect)).unwrap().0[0]
}

/// GLSL's sine and cosine may be off by 2⁻¹¹, and nothing else here by more.
#[track_caller]
pub fn assert_close(actual: Vec4, expected: Vec4, what: &str) {
    let is_close = (actual - expected).abs().cmple(expected.abs().max(Vec4::ONE) / 2048.0).all();
    assert!(is_close, "{what}: got {actual}, expected {expected}");
}

/// Each source leaves its result in `r0`, which starts as zeros. `start` has the model.
#[track_caller]
pub fn check_pixel_shaders(device: &mut GraphicsDevice, start: &str, cases: &[(&str, Vec4)]) {
    for &(body, expected) in cases {
        let effect = pixel_effect(&format!("{start}; mov r0, c3.x; {body}; mov oC0, r0"));
        assert_close(result(device, &effect), expected, body);
    }
}

#[track_caller]
pub fn check_vertex_shaders(device: &mut GraphicsDevice, model: &str, cases: &[(&str, Vec4)]) {
    for &(body, expected) in cases {
        let effect = vertex_effect(
            model,
            &format!("mov r0, c3.x; {body}; mov o{}, r0", u8::from(model == "vs_3_0")),
        );
        assert_close(result(device, &effect), expected, body);
    }
}

/// The texel at (x, y) of 8 by 8 is (x, y, 0, 8) / 8, so a point sample shows where it was taken.
pub fn ruler(device: &mut GraphicsDevice) -> Texture2D {
    let texels: Vec<Vec4> =
        (0..64).map(|at| vec4((at % 8) as f32, (at / 8) as f32, 0.0, 8.0) / 8.0).collect();
    let texture =
        Texture2D::empty(device, 8, 8, TextureOptions::new().with_format(SurfaceFormat::Vector4))
            .unwrap();
    texture.set_data(device, &texels).unwrap();
    texture
}

/// The `ruler` texel at these coordinates, with wrap addressing.
pub fn ruled(u: f32, v: f32) -> Vec4 {
    let texel = |at: f32| (at.rem_euclid(1.0) * 8.0).floor() / 8.0;
    vec4(texel(u), texel(v), 0.0, 1.0)
}

/// Each face's red is a fifth of its index, in the order +X, −X, +Y, −Y, +Z, −Z.
pub fn numbered_cube(device: &mut GraphicsDevice) -> TextureCube {
    let cube = TextureCube::empty(device, 1, TextureOptions::new()).unwrap();
    for (index, face) in (0..).zip(CubeMapFace::ALL) {
        cube.set_data(device, face, &[Color::rgb(51 * index, 0, 0)]).unwrap();
    }
    cube
}

/// The texel of `numbered_cube` in a direction.
pub fn face_towards(direction: glam::Vec3) -> Vec4 {
    let axis = direction.abs().max_position();
    vec4((2 * axis + usize::from(direction[axis] < 0.0)) as f32 / 5.0, 0.0, 0.0, 1.0)
}

pub fn sample_by_point(device: &mut GraphicsDevice) {
    (0..16).for_each(|slot| device.set_sampler_state(slot, SamplerState::POINT_WRAP).unwrap());
}
