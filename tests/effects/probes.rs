//! Small draws that each test one behaviour of the device.

#![allow(dead_code, reason = "each suite uses a part")]

use std::fmt::Debug;

use cna_llgl::glam::{Vec2, Vec4, vec3};
use cna_llgl::*;

use crate::common::{CORNERS, distance, fill, full_quad, vertex_colors};

/// Each function, and whether it passes a value that is less than, equal to and greater than the other.
pub const COMPARISONS: [(CompareFunction, [bool; 3]); 8] = [
    (CompareFunction::Always, [true, true, true]),
    (CompareFunction::Never, [false, false, false]),
    (CompareFunction::Less, [true, false, false]),
    (CompareFunction::LessEqual, [true, true, false]),
    (CompareFunction::Equal, [false, true, false]),
    (CompareFunction::GreaterEqual, [false, true, true]),
    (CompareFunction::Greater, [false, false, true]),
    (CompareFunction::NotEqual, [true, false, true]),
];

pub fn strip<'a>(vertices: impl Into<VertexSource<'a>>) -> Primitives<'a> {
    Primitives::new(PrimitiveType::TriangleStrip, vertices)
}

pub fn list<'a>(vertices: impl Into<VertexSource<'a>>) -> Primitives<'a> {
    Primitives::new(PrimitiveType::TriangleList, vertices)
}

/// Confines draws to one pixel of the top row.
pub fn column(device: &mut GraphicsDevice, x: usize) -> Result<()> {
    device.set_viewport(Viewport::new(x as i32, 0, 1, 1))
}

/// As `fill`, but counter-clockwise.
pub fn fill_back(device: &mut GraphicsDevice, depth: f32, color: Color) -> Result<()> {
    let [a, b, c, d] = full_quad(depth, color);
    device.draw_primitives(&vertex_colors(), strip(&[b, a, d, c]))
}

/// Draws each case into a pixel of its own, and only then reads them, so that every state is
/// switched in the middle of a pass.
#[track_caller]
pub fn check_columns<C: Debug>(
    device: &mut GraphicsDevice,
    cases: &[(C, Color)],
    mut draw: impl FnMut(&mut GraphicsDevice, &C) -> Result<()>,
) {
    assert!(!cases.is_empty());
    for (x, (case, _)) in cases.iter().enumerate() {
        column(device, x).unwrap();
        draw(device, case).unwrap();
    }
    for ((case, expected), actual) in cases.iter().zip(device.back_buffer_data().unwrap()) {
        assert!(distance(actual, *expected) <= 1, "{case:?} gave {actual:?}, not {expected:?}");
    }
}

/// Fills a one-pixel viewport with the sample at `uv`. The coordinates change by `step` per pixel.
pub fn sample(
    device: &mut GraphicsDevice,
    texture: &Texture2D,
    uv: Vec2,
    step: Vec2,
) -> Result<()> {
    let mut effect = BasicEffect::default();
    effect.texture = Some(texture.clone());
    let quad = CORNERS
        .map(|(p, t)| VertexPositionTexture::new(vec3(p.x, p.y, 0.0), uv + (t - 0.5) * step));
    device.draw_primitives(&effect, strip(&quad))
}

const SOURCE: Color = Color::rgba(150, 60, 110, 90);
const STORED: Color = Color::rgba(70, 130, 40, 200);

/// Each state blends one colour over another as XNA's equation says.
#[track_caller]
pub fn check_blends(device: &mut GraphicsDevice, states: &[BlendState]) {
    device.clear(STORED).unwrap();
    let cases: Vec<_> = states.iter().map(|&state| (state, blended(state))).collect();
    check_columns(device, &cases, |device, &state| {
        device.set_blend_state(state)?;
        fill(device, 0.0, SOURCE)
    });
}

fn blended(state: BlendState) -> Color {
    let [source, stored, constant] = [SOURCE, STORED, state.blend_factor()].map(Vec4::from);
    let factor = |blend| match blend {
        Blend::One => Vec4::ONE,
        Blend::Zero => Vec4::ZERO,
        Blend::SourceColor => source,
        Blend::InverseSourceColor => 1.0 - source,
        Blend::SourceAlpha => Vec4::splat(source.w),
        Blend::InverseSourceAlpha => Vec4::splat(1.0 - source.w),
        Blend::DestinationColor => stored,
        Blend::InverseDestinationColor => 1.0 - stored,
        Blend::DestinationAlpha => Vec4::splat(stored.w),
        Blend::InverseDestinationAlpha => Vec4::splat(1.0 - stored.w),
        Blend::BlendFactor => constant,
        Blend::InverseBlendFactor => 1.0 - constant,
        Blend::SourceAlphaSaturation => Vec4::splat(source.w.min(1.0 - stored.w)).with_w(1.0),
        other => panic!("{other:?} has no formula here"),
    };
    let equation = |from, function, to| match function {
        BlendFunction::Add => source * factor(from) + stored * factor(to),
        BlendFunction::Subtract => source * factor(from) - stored * factor(to),
        BlendFunction::ReverseSubtract => stored * factor(to) - source * factor(from),
        BlendFunction::Min => source.min(stored),
        BlendFunction::Max => source.max(stored),
        other => panic!("{other:?} has no formula here"),
    };
    let s = state;
    let rgb =
        equation(s.color_source_blend(), s.color_blend_function(), s.color_destination_blend());
    let a = equation(s.alpha_source_blend(), s.alpha_blend_function(), s.alpha_destination_blend());
    rgb.with_w(a.w).into()
}

/// The back buffer as one letter a pixel, with a slash between rows.
pub fn letters(device: &mut GraphicsDevice) -> String {
    let width = device.back_buffer_size().x as usize;
    let letter = |color: &Color| match *color {
        Color::BLACK => '.',
        Color::RED => 'R',
        Color::LIME => 'G',
        Color::BLUE => 'B',
        Color::WHITE => 'W',
        _ => '?',
    };
    let pixels = device.back_buffer_data().unwrap();
    let rows: Vec<String> =
        pixels.chunks(width).map(|row| row.iter().map(letter).collect()).collect();
    rows.join("/")
}
