//! Divides the view frustum into clusters, and lists the lights or decals that reach each cluster.

use glam::{Vec3, Vec4};

use super::camera::Camera;
use crate::error::{Result, ensure};

/// These must match `cna_Cells` in `shaders/scene/lights.glsl`.
const COLUMNS: usize = 64;
const ROWS: usize = 36;
const SLICES: usize = 12;
const COUNT: usize = COLUMNS * ROWS * SLICES;
/// Small enough that a float represents any entry's index exactly.
const MAX_ENTRIES: usize = 600 * COUNT;

#[derive(Default)]
pub(super) struct LightGrid {
    /// Pairs of a cluster and a light that reaches it.
    pairs: Vec<(u16, u16)>,
    ends: Vec<u32>,
}

impl LightGrid {
    /// Appends each cluster's first entry and entry count, and then the entries. Returns the value of
    /// `cna_CellDepths`. Each bounding sphere comes with its light's index.
    pub fn append(
        &mut self,
        camera: &Camera,
        spheres: impl Iterator<Item = (usize, (Vec3, f32))> + Clone,
        vectors: &mut Vec<Vec4>,
    ) -> Result<[f32; 2]> {
        let per_unit = camera.depth.truncate().length();
        let depths = |(center, radius): (Vec3, f32)| {
            [-radius, radius].map(|offset| camera.depth.dot(center.extend(1.0)) + offset * per_unit)
        };
        let all = spheres.clone().map(|(_, sphere)| depths(sphere));
        let Some([near, far]) = all.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]) else {
            return Ok([0.0; 2]);
        };
        let near = near.max(camera.depth_at(0.0) as f32);
        let scale = (SLICES as f32 / (far - near).max(0.0).sqrt()).clamp(1e-30, 1e30);
        let slice_at =
            |depth: f32| (((depth - near).max(0.0).sqrt() * scale) as usize).min(SLICES - 1);

        let (columns, rows) =
            (borders::<{ COLUMNS + 1 }>(camera, 0), borders::<{ ROWS + 1 }>(camera, 1));
        // Away from the centre, perspective makes the column and row planes non-perpendicular.
        let tilt = |a: &Vec4| [rows[0], rows[ROWS]].map(|b| a.truncate().dot(b.truncate()).abs());
        let skew = 1.0 + [columns[0], columns[COLUMNS]].iter().flat_map(tilt).fold(0.0, f32::max);
        self.pairs.clear();
        for (light, sphere @ (center, radius)) in spheres {
            let [first, last] = depths(sphere).map(slice_at);
            let (across, down) = (gaps::<COLUMNS>(&columns, center), gaps::<ROWS>(&rows, center));
            let squared = radius * radius;
            for (row, down) in down.into_iter().enumerate().filter(|&(_, down)| down <= squared) {
                let is_reached = |&(_, across): &(usize, f32)| {
                    across <= squared && across + down <= squared * skew
                };
                for (column, _) in across.into_iter().enumerate().filter(is_reached) {
                    let cell = |slice: usize| ((slice * ROWS + row) * COLUMNS + column) as u16;
                    self.pairs.extend((first..=last).map(|slice| (cell(slice), light as u16)));
                }
            }
            ensure!(
                self.pairs.len() <= MAX_ENTRIES,
                OutOfRange,
                "their bounding spheres cover the view more than the limit of {} times",
                MAX_ENTRIES / COUNT
            );
        }
        self.write(vectors);
        Ok([near, scale])
    }

    fn write(&mut self, vectors: &mut Vec<Vec4>) {
        self.ends.clear();
        self.ends.resize(COUNT, 0);
        self.pairs.iter().for_each(|&(cell, _)| self.ends[usize::from(cell)] += 1);
        let start = vectors.len();
        vectors.resize(start + (2 * COUNT + self.pairs.len()) / 4 + 1, Vec4::ZERO);
        let numbers: &mut [f32] = bytemuck::cast_slice_mut(&mut vectors[start..]);
        let mut next = 2 * COUNT as u32;
        for (end, header) in self.ends.iter_mut().zip(numbers.as_chunks_mut().0) {
            *header = [next as f32, *end as f32];
            (*end, next) = (next, next + *end);
        }
        for &(cell, light) in &self.pairs {
            let end = &mut self.ends[usize::from(cell)];
            numbers[*end as usize] = light.into();
            *end += 1;
        }
    }
}

/// The planes between the columns or the rows. Each has a unit normal that points towards the higher indices.
fn borders<const N: usize>(camera: &Camera, axis: usize) -> [Vec4; N] {
    std::array::from_fn(|index| {
        let at = index as f64 / (N - 1) as f64 * 2.0 - 1.0;
        let plane = camera.view_projection.row(axis) - camera.view_projection.row(3) * at;
        (plane / plane.truncate().length()).as_vec4()
    })
}

/// The squared distance from a point to each column or row.
fn gaps<const N: usize>(borders: &[Vec4], point: Vec3) -> [f32; N] {
    let side = |border: usize| borders[border].dot(point.extend(1.0));
    std::array::from_fn(|index| (-side(index)).max(side(index + 1)).max(0.0).powi(2))
}
