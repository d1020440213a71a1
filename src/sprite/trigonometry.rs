//! Sine and cosine for rotated sprites.

use std::f64::consts::{FRAC_1_PI, PI};

use glam::{DVec2, dvec2};

/// Larger angles, in radians, are rare, and are left to the C library's exact range reduction.
const MAX_ANGLE: f32 = 1024.0;
/// Adding it rounds a number to an integer, which is then the low bits of the sum.
const ROUNDER: f64 = (3u64 << 51) as f64;
/// Pi in two parts, for Cody and Waite's range reduction. The first has few bits, so its multiples are exact.
const PI_HIGH: f64 = PI as f32 as f64;
const PI_LOW: f64 = -8.742_278_000_372_486e-8;

/// As `f32::sin_cos`, to within 1 ULP. The C library's version branches on the quadrant, which is mispredicted for
/// particles and doubles the cost of a sprite.
#[inline(always)]
pub(super) fn sin_cos(angle: f32) -> (f32, f32) {
    if angle.abs() > MAX_ANGLE {
        return angle.sin_cos();
    }
    // The cosine is the sine a quarter turn later. Each lane is reduced to within a quarter turn of a zero.
    let (angle, phase) = (DVec2::splat(angle.into()), dvec2(0.0, 0.5));
    let rounded = angle * FRAC_1_PI + phase + ROUNDER;
    let half_turns = rounded - ROUNDER - phase;
    let x = angle - half_turns * PI_HIGH - half_turns * PI_LOW;
    let (x2, x4) = (x * x, (x * x) * (x * x));
    // The Taylor series up to the 13th power, which is accurate to 7e-10.
    let low = (x2 * (-1.0 / 6.0) + 1.0) + x4 * (x2 * (-1.0 / 5040.0) + 1.0 / 120.0);
    let high = (x2 * (-1.0 / 39_916_800.0) + 1.0 / 362_880.0) + x4 * (1.0 / 6_227_020_800.0);
    let sines = x * (low + high * (x4 * x4));
    let signed =
        |sine: f64, turns: f64| f64::from_bits(sine.to_bits() ^ turns.to_bits() << 63) as f32;
    (signed(sines.x, rounded.x), signed(sines.y, rounded.y))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_within_one_bit_of_the_exact_value_near_the_zeros_too() {
        let mut random = fastrand::Rng::with_seed(1);
        let zeros = (-700..700).map(|quarters| (f64::from(quarters) * PI / 2.0) as f32);
        let near_zeros = zeros.flat_map(|zero| [zero.next_down(), zero, zero.next_up()]);
        let others = (0..100_000).map(|_| (random.f32() - 0.5) * 2e4_f32.powf(random.f32()));
        for angle in near_zeros.chain(others).chain([1e-30, 1e30]) {
            let ((sin, cos), exact) = (sin_cos(angle), f64::from(angle).sin_cos());
            for (got, want) in [(sin, exact.0 as f32), (cos, exact.1 as f32)] {
                assert!(got.to_bits().abs_diff(want.to_bits()) <= 1, "{angle}: {got} for {want}");
            }
        }
        assert!(sin_cos(f32::NAN).0.is_nan() && sin_cos(f32::INFINITY).1.is_nan());
    }
}
