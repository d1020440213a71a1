//! Aseprite's blend modes, on 8-bit colours with straight alpha.
//!
//! The blend functions are those of the W3C's Compositing and Blending, plus addition, subtract and divide.

use cna_llgl::Color;
use cna_llgl::glam::{DVec3, IVec3, dvec3};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BlendMode {
    Normal,
    Multiply,
    Screen,
    Overlay,
    Darken,
    Lighten,
    ColorDodge,
    ColorBurn,
    HardLight,
    SoftLight,
    Difference,
    Exclusion,
    Hue,
    Saturation,
    Color,
    Luminosity,
    Addition,
    Subtract,
    Divide,
}

/// The rounded product, where 255 stands for 1.
pub(super) fn multiply(a: i32, b: i32) -> i32 {
    let product = a * b + 128;
    (product + (product >> 8)) >> 8
}

/// The rounded quotient, clamped to 255. 0 / 0 is 0.
fn divide(a: i32, b: i32) -> i32 {
    match a {
        0 => 0,
        _ if a >= b => 255,
        _ => (a * 255 + b / 2) / b,
    }
}

fn channels(color: Color) -> IVec3 {
    IVec3::new(color.r.into(), color.g.into(), color.b.into())
}

fn color_of(channels: IVec3, alpha: i32) -> Color {
    Color::rgba(channels.x as u8, channels.y as u8, channels.z as u8, alpha as u8)
}

impl BlendMode {
    pub fn from_number(number: u16) -> Option<Self> {
        use BlendMode::*;
        #[rustfmt::skip]
        let modes = [
            Normal, Multiply, Screen, Overlay, Darken, Lighten, ColorDodge, ColorBurn, HardLight, SoftLight,
            Difference, Exclusion, Hue, Saturation, Color, Luminosity, Addition, Subtract, Divide,
        ];
        modes.get(usize::from(number)).copied()
    }

    pub fn blend(self, backdrop: Color, source: Color, opacity: i32) -> Color {
        if source.a == 0 {
            return backdrop;
        }
        let normal = over(backdrop, source, opacity);
        if self == Self::Normal || backdrop.a == 0 {
            return normal;
        }
        let mixed = color_of(self.mix(channels(backdrop), channels(source)), source.a.into());
        let blended = channels(over(backdrop, mixed, opacity));
        // Interpolate towards the blended colour by the backdrop's alpha, and then again by the product of both alphas.
        let overlap = multiply(backdrop.a.into(), multiply(source.a.into(), opacity));
        let toward =
            |from: IVec3, amount: i32| from + (blended - from).map(|c| multiply(c, amount));
        color_of(toward(toward(channels(normal), backdrop.a.into()), overlap), normal.a.into())
    }

    fn mix(self, backdrop: IVec3, source: IVec3) -> IVec3 {
        let each = |mix: fn(i32, i32) -> i32| {
            IVec3::from_array([0, 1, 2].map(|channel| mix(backdrop[channel], source[channel])))
        };
        let (below, above) = (backdrop.as_dvec3() / 255.0, source.as_dvec3() / 255.0);
        match self {
            Self::Normal => source,
            Self::Multiply => each(multiply),
            Self::Screen => each(screen),
            Self::Overlay => each(|b, s| hard_light(s, b)),
            Self::Darken => backdrop.min(source),
            Self::Lighten => backdrop.max(source),
            Self::ColorDodge => each(|b, s| divide(b, 255 - s)),
            Self::ColorBurn => each(|b, s| 255 - divide(255 - b, s)),
            Self::HardLight => each(hard_light),
            Self::SoftLight => each(soft_light),
            Self::Difference => (backdrop - source).abs(),
            Self::Exclusion => each(|b, s| b + s - 2 * multiply(b, s)),
            Self::Hue => with_luminosity(with_saturation_of(above, below), below),
            Self::Saturation => with_luminosity(with_saturation_of(below, above), below),
            Self::Color => with_luminosity(above, below),
            Self::Luminosity => with_luminosity(below, above),
            Self::Addition => (backdrop + source).min(IVec3::splat(255)),
            Self::Subtract => (backdrop - source).max(IVec3::ZERO),
            Self::Divide => each(divide),
        }
    }
}

fn over(backdrop: Color, source: Color, opacity: i32) -> Color {
    let alpha = multiply(source.a.into(), opacity);
    if backdrop.a == 0 || alpha == 255 {
        return Color { a: alpha as u8, ..source };
    }
    let (below, below_alpha) = (channels(backdrop), i32::from(backdrop.a));
    let total = screen(below_alpha, alpha);
    color_of(below + (channels(source) - below) * alpha / total, total)
}

fn screen(backdrop: i32, source: i32) -> i32 {
    backdrop + source - multiply(backdrop, source)
}

fn hard_light(backdrop: i32, source: i32) -> i32 {
    if source < 128 { multiply(backdrop, 2 * source) } else { screen(backdrop, 2 * source - 255) }
}

fn soft_light(backdrop: i32, source: i32) -> i32 {
    let (b, s) = (f64::from(backdrop) / 255.0, f64::from(source) / 255.0);
    let lightened = if b <= 0.25 { ((16.0 * b - 12.0) * b + 4.0) * b } else { b.sqrt() };
    let reach = if s <= 0.5 { b * (1.0 - b) } else { lightened - b };
    ((b + (2.0 * s - 1.0) * reach) * 255.0).round() as i32
}

fn luminosity(color: DVec3) -> f64 {
    color.dot(dvec3(0.3, 0.59, 0.11))
}

/// Returns `color` with the luminosity of `model`, desaturated until it is in gamut.
fn with_luminosity(color: DVec3, model: DVec3) -> IVec3 {
    let grey = luminosity(model);
    let chroma = color - luminosity(color);
    let room = (grey / -chroma.min_element().min(-1e-9))
        .min((1.0 - grey) / chroma.max_element().max(1e-9));
    ((grey + chroma * room.min(1.0)) * 255.0).as_ivec3().clamp(IVec3::ZERO, IVec3::splat(255))
}

fn with_saturation_of(mut color: DVec3, model: DVec3) -> DVec3 {
    // Where channels are equal, Aseprite gives one channel two of these ranks and leaves another unchanged. That is
    // visible in its exports, so ties are broken in the same way here.
    let [r, g, b] = color.to_array();
    let least = if r < g.min(b) { 0 } else { 2 - usize::from(g < b) };
    let most = if r > g.max(b) { 0 } else { 2 - usize::from(g > b) };
    let middle = match (r > g, g > b) {
        (true, true) | (false, false) => 1,
        (true, false) => 2 * usize::from(r > b),
        (false, true) => 2 * usize::from(b > r),
    };
    let (range, saturation) =
        (color[most] - color[least], model.max_element() - model.min_element());
    color[middle] =
        if range > 0.0 { (color[middle] - color[least]) * saturation / range } else { 0.0 };
    color[most] = if range > 0.0 { saturation } else { 0.0 };
    color[least] = 0.0;
    color
}
