//! An equirectangular HDR image as plain data.

use std::f32::consts::{PI, TAU};
use std::fmt;

use glam::{UVec2, Vec3, Vec4, uvec2, vec3};

use crate::error::{Result, bail, ensure};
use crate::fallible::try_collect;

const MAX_SIDE: u32 = 16384;

/// An equirectangular HDR image of linear light. It needs no device; [`Environment::new`](super::Environment::new)
/// prefilters it.
///
/// The top row is +Y. The middle column faces +X, and +Z is to its right.
#[derive(Clone, PartialEq)]
#[doc(alias("equirectangular", "HDRI"))]
pub struct Panorama {
    size: UVec2,
    pixels: Vec<Vec3>,
}

impl Panorama {
    /// Creates a panorama from linear pixels in row order, top row first.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for a side of 0 or above 16384.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) unless there are `width * height`
    ///   pixels, all finite and none negative.
    pub fn new(width: u32, height: u32, pixels: Vec<Vec3>) -> Result<Self> {
        let count = pixels.len();
        ensure!(
            count == pixel_count(width, height)?,
            InvalidArgument,
            "a panorama of {width}x{height} needs width × height pixels, but got {count} pixels"
        );
        if let Some(index) =
            pixels.iter().position(|pixel| !pixel.is_finite() || pixel.min_element() < 0.0)
        {
            bail!(
                InvalidArgument,
                "pixel {index} is {}, which is negative or not finite",
                pixels[index]
            );
        }
        Ok(Self { size: uvec2(width, height), pixels })
    }

    /// Creates a panorama by calling `light` with each pixel's unit direction.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn from_fn(width: u32, height: u32, mut light: impl FnMut(Vec3) -> Vec3) -> Result<Self> {
        let pixel = |index: usize| {
            let (column, row) = (index as u32 % width, index as u32 / width);
            let (sin, cos) = (((column as f32 + 0.5) / width as f32 - 0.5) * TAU).sin_cos();
            let (across, up) = ((row as f32 + 0.5) / height as f32 * PI).sin_cos();
            Ok(light(vec3(cos * across, up, sin * across)))
        };
        Self::new(width, height, try_collect((0..pixel_count(width, height)?).map(pixel))?)
    }

    /// The width and height, in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The pixels in row order, top row first.
    pub fn pixels(&self) -> &[Vec3] {
        &self.pixels
    }

    /// A bright day under thin cloud. Its three soft highlights give metal something to reflect.
    pub(super) fn built_in() -> Result<Self> {
        let patches = [
            (vec3(0.5, 0.7, 0.55), 0.07, vec3(9.0, 8.5, 7.7)),
            (vec3(-0.85, 0.3, 0.4), 0.1, vec3(1.6, 1.75, 2.0)),
            (vec3(0.1, 0.45, -0.9), 0.05, vec3(3.6, 3.7, 4.0)),
        ];
        let smooth = |t: f32| t.clamp(0.0, 1.0).powi(2) * (3.0 - 2.0 * t.clamp(0.0, 1.0));
        Self::from_fn(256, 128, |direction| {
            let sky = vec3(0.72, 0.74, 0.78).lerp(vec3(0.3, 0.38, 0.54), direction.y.abs().sqrt());
            let ground =
                vec3(0.36, 0.35, 0.33).lerp(vec3(0.2, 0.19, 0.175), direction.y.abs().sqrt());
            let glow = |(center, width, light): (Vec3, f32, Vec3)| {
                light * smooth(1.0 - (1.0 - direction.dot(center.normalize())) / width)
            };
            ground.lerp(sky, smooth(direction.y * 8.0 + 0.5))
                + patches.into_iter().map(glow).sum::<Vec3>()
        })
    }

    /// The size and texels of a box-filtered copy, with neither side above `most`.
    pub(super) fn reduced(&self, most: u32) -> Result<(UVec2, Vec<Vec4>)> {
        let size = self.size / (self.size + most - 1).saturating_div(UVec2::splat(most));
        let texel = |index: usize| {
            let at = uvec2(index as u32 % size.x, index as u32 / size.x);
            let [from, to] = [at, at + 1].map(|corner| corner * self.size / size);
            let share = 1.0 / (to - from).element_product() as f32;
            let row =
                |y: u32| &self.pixels[(y * self.size.x) as usize..][from.x as usize..to.x as usize];
            Ok((from.y..to.y).flat_map(row).map(|&pixel| pixel * share).sum::<Vec3>().extend(1.0))
        };
        Ok((size, try_collect((0..size.element_product() as usize).map(texel))?))
    }
}

fn pixel_count(width: u32, height: u32) -> Result<usize> {
    ensure!(
        width.min(height) > 0 && width.max(height) <= MAX_SIDE,
        OutOfRange,
        "a panorama of {width}x{height} is outside the range of 1 to {MAX_SIDE} pixels a side"
    );
    Ok(width as usize * height as usize)
}

impl fmt::Debug for Panorama {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Panorama({}x{})", self.size.x, self.size.y)
    }
}
