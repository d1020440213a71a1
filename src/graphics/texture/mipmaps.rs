//! Alpha-aware mipmap generation for images with straight alpha.
//!
//! OpenGL's filter averages each channel independently. The colour of transparent texels then bleeds into treceiver
//! neighbours, and the alpha of thin alpha-tested detail falls below the cutoff, so that it vanishes.

use glam::{UVec2, Vec3, uvec2};

use crate::error::Result;
use crate::fallible::try_with_capacity;
use crate::graphics::{Color, srgb};

/// An alpha-tested chain stops before a level with fewer texels, which could not represent partial coverage.
const MIN_CUT_OUT_TEXELS: u32 = 16;

/// What a texture's alpha is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AlphaUse {
    Blend,
    /// Alpha testing, with the cutoff: the lowest alpha that is drawn.
    #[cfg_attr(not(feature = "gltf"), allow(dead_code))]
    CutOut(u8),
}

/// The averages over the level-0 texels that one texel covers.
#[derive(Clone, Copy, Default)]
struct Texel {
    /// Linear, and multiplied by `coverage`.
    color: Vec3,
    alpha: f32,
    /// The visible fraction, from 0 to 1.
    coverage: f32,
}

/// The mip levels below `pixels`, which are sRGB. Empty if OpenGL's filter would do as well.
pub(super) fn lower_levels(size: UVec2, pixels: &[Color], usage: AlphaUse) -> Result<Vec<Vec<u8>>> {
    let coverage = |alpha: u8| match usage {
        AlphaUse::Blend => f32::from(alpha) / 255.0,
        AlphaUse::CutOut(cutoff) => f32::from(alpha >= cutoff),
    };
    if pixels.iter().all(|pixel| coverage(pixel.a) == coverage(pixels[0].a)) {
        return Ok(Vec::new());
    }
    let linear: [f32; 256] = std::array::from_fn(|byte| decoded(byte as f32));
    let top = |index: usize| {
        let Color { r, g, b, a } = pixels[index];
        let color = Vec3::from([r, g, b].map(|byte| linear[usize::from(byte)]));
        Texel { color: color * coverage(a), alpha: a.into(), coverage: coverage(a) }
    };
    let mut chain: Vec<(UVec2, Vec<Texel>)> = vec![halved(size, top)?];
    while let Some((size, texels)) = chain.last().filter(|(size, _)| *size != UVec2::ONE) {
        chain.push(halved(*size, |index| texels[index])?);
    }

    // A transparent texel is still filtered with its neighbours, so it takes the colour of the next coarser level.
    let steps: [f32; 255] = std::array::from_fn(|byte| decoded(byte as f32 + 0.5));
    let encoded = |linear: f32| steps.partition_point(|&step| step < linear) as u8;
    let mut levels: Vec<(UVec2, Vec<Color>)> = Vec::new();
    for (size, texels) in chain.iter().rev() {
        let mut colors: Vec<Color> = try_with_capacity(texels.len())?;
        colors.extend(texels.iter().zip(0..).map(|(texel, index)| {
            let color = match levels.last().filter(|_| texel.coverage == 0.0) {
                Some((coarse, colors)) => {
                    let at = uvec2(index % size.x, index / size.x) * *coarse / *size;
                    colors[(at.y * coarse.x + at.x) as usize]
                }
                None => {
                    let [r, g, b] = (texel.color / texel.coverage).to_array().map(encoded);
                    Color::rgb(r, g, b)
                }
            };
            Color { a: texel.alpha.round() as u8, ..color }
        }));
        if let AlphaUse::CutOut(cutoff) = usage {
            preserve_coverage(*size, texels, cutoff, &mut colors);
        }
        levels.push((*size, colors));
    }
    let is_kept = |(number, (size, _)): &(usize, (UVec2, Vec<Color>))| {
        usage == AlphaUse::Blend || *number == 0 || size.element_product() >= MIN_CUT_OUT_TEXELS
    };
    let kept = levels.into_iter().rev().enumerate().filter(is_kept);
    Ok(kept.map(|(_, (_, colors))| bytemuck::cast_slice(&colors).to_vec()).collect())
}

fn decoded(byte: f32) -> f32 {
    srgb::decode(byte / 255.0)
}

/// A box filter. Along an odd side, each new texel covers parts of three old ones.
fn halved(size: UVec2, texel: impl Fn(usize) -> Texel) -> Result<(UVec2, Vec<Texel>)> {
    let half = (size / 2).max(UVec2::ONE);
    let taps = |at: u32, old: u32, new: u32| {
        let (start, end) = (at * old, (at + 1) * old);
        (start / new..end.div_ceil(new)).map(move |source| {
            let overlap = end.min((source + 1) * new) - start.max(source * new);
            (source, overlap as f32 / old as f32)
        })
    };
    let mut texels: Vec<Texel> = try_with_capacity(half.element_product() as usize)?;
    for (x, y) in (0..half.y).flat_map(|y| (0..half.x).map(move |x| (x, y))) {
        let mut mean = Texel::default();
        for (row, height) in taps(y, size.y, half.y) {
            for (column, width) in taps(x, size.x, half.x) {
                let (source, share) = (texel((row * size.x + column) as usize), width * height);
                mean.color += source.color * share;
                mean.alpha += source.alpha * share;
                mean.coverage += source.coverage * share;
            }
        }
        texels.push(mean);
    }
    Ok((half, texels))
}

/// Preserves alpha test coverage: moves alphas across the cutoff until each region passes as much as at level 0.
///
/// An edge between an opaque and a transparent area stays smooth. Sub-texel detail is dithered, with
/// Floyd-Steinberg error diffusion among those texels only.
fn preserve_coverage(size: UVec2, texels: &[Texel], cutoff: u8, colors: &mut [Color]) {
    let neighbor = |index: usize, [right, down]: [i32; 2]| {
        let x = (index as u32 % size.x).checked_add_signed(right).filter(|&x| x < size.x)?;
        let y = (index as u32 / size.x).checked_add_signed(down).filter(|&y| y < size.y)?;
        Some((y * size.x + x) as usize)
    };
    let is_fine = |index: usize| {
        let near = (0..9).filter_map(|tap| neighbor(index, [tap % 3 - 1, tap / 3 - 1]));
        let mut near = near.map(|index| texels[index].coverage);
        (1e-4..0.9999).contains(&texels[index].coverage)
            && !(near.clone().any(|coverage| coverage > 0.9) && near.any(|coverage| coverage < 0.1))
    };
    let fine: Vec<bool> = (0..texels.len()).map(is_fine).collect();
    // Filtering shrinks an isolated texel, unless its alpha is 1.6 times as far from the cutoff as its neighbours'.
    let swings = |coverage: f32| {
        let (swing, ratio) =
            (f32::from(cutoff.min(255 - cutoff)), 1.6f32.powf(1.0 - 2.0 * coverage));
        [ratio, ratio.recip()].map(|share| (swing * share.min(1.0)) as u8)
    };
    let (mut errors, mut carry) = (vec![0.0f32; texels.len()], 0.0);
    for (index, (texel, color)) in texels.iter().zip(colors).enumerate() {
        if !fine[index] {
            let passes = texel.coverage >= 0.5;
            color.a = if passes { color.a.max(cutoff) } else { color.a.min(cutoff - 1) };
            continue;
        }
        let wanted = texel.coverage + errors[index] + std::mem::take(&mut carry);
        let [up, down] = swings(texel.coverage);
        color.a = if wanted >= 0.5 { cutoff + up } else { cutoff - down.max(1) };
        let error = wanted - f32::from(wanted >= 0.5);
        let receivers = [([1, 0], 7.0), ([-1, 1], 3.0), ([0, 1], 5.0), ([1, 1], 1.0)].into_iter();
        let receivers =
            receivers.filter_map(|(offset, weight)| Some((neighbor(index, offset)?, weight)));
        let receivers = receivers.filter(|&(receiver, _)| fine[receiver]);
        let total: f32 = receivers.clone().map(|(_, weight)| weight).sum();
        receivers.for_each(|(receiver, weight)| errors[receiver] += error * weight / total);
        if total == 0.0 {
            carry = error;
        }
    }
}
