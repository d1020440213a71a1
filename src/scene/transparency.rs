//! Puts blended surfaces and glass on their sides of each other, and gives them layers.
//!
//! Glass shows what its target holds when its layer begins. So whatever lies behind a pane must come
//! before it, in an earlier layer, and whatever lies in front must come after.

use glam::{Mat3A, Mat4, UVec2, Vec2, Vec3A, Vec4, uvec2};

use super::camera::Camera;
use super::frustum::Aabb;
use super::glass_index::Pane;
use super::queue::{Drawn, Queue};
use super::sorting::Transparent;

/// The picture is cut into this many cells, to find what overlaps.
pub(super) const CELLS: UVec2 = uvec2(64, 36);
/// Past this depth of partitions, the order of the middles stands.
const MAX_PARTITIONS: u32 = 64;

/// A part of the picture, in normalised device coordinates, and the least depth of what covers it.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    pub min: Vec2,
    pub max: Vec2,
    pub nearest: f32,
}

impl Footprint {
    pub const WHOLE: Self = Self { min: Vec2::NEG_ONE, max: Vec2::ONE, nearest: 0.0 };

    /// Of a box, given by its middle and its three half edges.
    pub fn new(to_clip: Mat4, center: Vec3A, axes: Mat3A) -> Self {
        let corners = (0..8).map(|bits: u32| {
            let signs = Vec3A::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
            let clip = to_clip * (center + axes * signs).extend(1.0);
            let at = clip.truncate() / clip.w;
            let point = Self { min: at.truncate(), max: at.truncate(), nearest: at.z };
            if clip.w > 0.0 { point } else { Self::WHOLE }
        });
        corners.reduce(Self::merged).unwrap_or(Self::WHOLE)
    }

    pub fn merged(self, other: Self) -> Self {
        let nearest = self.nearest.min(other.nearest);
        Self { min: self.min.min(other.min), max: self.max.max(other.max), nearest }
    }

    fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// The first and the last cell that it covers.
    #[inline]
    pub fn corner_cells(&self) -> [UVec2; 2] {
        [self.min, self.max]
            .map(|at| ((at + 1.0) / 2.0 * CELLS.as_vec2()).as_uvec2().min(CELLS - 1))
    }

    pub fn cells(&self) -> impl Iterator<Item = usize> + use<> {
        let [first, last] = self.corner_cells();
        (first.y..=last.y)
            .flat_map(move |y| (first.x..=last.x).map(move |x| (y * CELLS.x + x) as usize))
    }
}

/// The box around a transparent item, turned with it.
struct OrientedBox {
    entry: Transparent,
    is_glass: bool,
    center: Vec3A,
    axes: Mat3A,
    size: f32,
    depths: [f32; 2],
    footprint: Footprint,
    /// The plane of the face that the eye sees most of. There is none if the eye is inside.
    front: Option<Vec4>,
}

impl OrientedBox {
    fn new(entry: Transparent, Drawn { item, mesh, group }: Drawn<'_>, camera: &Camera) -> Self {
        let Aabb { center, half } = item.aabb;
        let axes = match group.layout.is_none() && !group.moves_vertices() {
            true => item.instance.linear() * Mat3A::from_diagonal(mesh.size / 2.0),
            false => Mat3A::from_diagonal(half.into()),
        };
        let to_eye = camera.way_to_eye(center);
        let faces = faces(axes).map(|(normal, area, half_depth)| {
            let normal = normal * normal.dot(to_eye).signum();
            let seen = area * (normal.dot(to_eye) - half_depth * camera.eye.w);
            (seen, normal.extend(-normal.dot(center) - half_depth))
        });
        let front =
            faces.into_iter().filter(|face| face.0 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0));
        Self {
            entry,
            is_glass: entry.is_glass,
            center,
            axes,
            size: (0..3).map(|axis| axes.col(axis).length_squared()).sum::<f32>().sqrt(),
            depths: item.aabb.range_along(camera.depth),
            footprint: Footprint::new(camera.view_projection.as_mat4(), center, axes),
            front: front.map(|face| face.1),
        }
    }

    /// How far its middle lies in front of a plane, and how far it reaches to each side of its middle.
    fn height_over(&self, plane: Vec4) -> (f32, f32) {
        let reach = (self.axes.transpose() * Vec3A::from_vec4(plane)).abs().element_sum();
        (plane.dot(self.center.extend(1.0)), reach)
    }

    fn contains(&self, point: Vec3A) -> bool {
        faces(self.axes)
            .iter()
            .all(|&(normal, _, half_depth)| normal.dot(point - self.center).abs() <= half_depth)
    }

    /// What rounding can move it by.
    fn slack(&self) -> f32 {
        1e-5 * self.size + 1e-6 * self.center.abs().max_element()
    }

    /// Whether it must be drawn before `glass`, or `None` if their middles decide.
    fn is_behind(&self, glass: &Self) -> Option<bool> {
        if self.depths[0] > glass.depths[1] || self.depths[1] < glass.depths[0] {
            return None;
        }
        let (is_smaller, overlaps) =
            (self.size <= glass.size, self.footprint.overlaps(&glass.footprint));
        let (small, large) = if is_smaller { (self, glass) } else { (glass, self) };
        let Some(plane) = large.front else {
            return Some(large.contains(small.center) != is_smaller);
        };
        let (height, reach) = small.height_over(plane);
        let is_coplanar = height.abs() + reach <= large.slack();
        // What goes through glass comes first, since otherwise the part behind would be hidden.
        (!is_coplanar && (overlaps || height.abs() >= reach)).then_some(if is_smaller {
            height < reach / 2.0
        } else {
            height > -reach / 2.0
        })
    }

    /// Panes in one plane, and copies in one place, show nothing of each other.
    fn is_beside(&self, other: &Self) -> bool {
        let (Some(plane), Some(others)) = (self.front, other.front) else { return false };
        let [(height, reach), (other_height, other_reach)] =
            [self, other].map(|obb| obb.height_over(plane));
        let are_thin = reach <= 0.05 * self.size && other_reach <= 0.05 * other.size;
        plane.truncate().dot(others.truncate()) > 0.9999
            && (height - other_height).abs() + (reach - other_reach).abs() <= self.slack()
            && (are_thin || self.center == other.center)
    }
}

/// For each pair of a box's faces, their unit normal, a quarter of their area, and half the way between.
fn faces(axes: Mat3A) -> [(Vec3A, f32, f32); 3] {
    [0, 1, 2].map(|axis| {
        let (normal, area) =
            axes.col((axis + 1) % 3).cross(axes.col((axis + 2) % 3)).normalize_and_length();
        (normal, area, normal.dot(axes.col(axis)).abs())
    })
}

/// Kept between frames, so that a steady one allocates nothing.
#[derive(Default)]
pub(super) struct Layering {
    boxes: Vec<OrientedBox>,
    /// Places in `boxes`.
    order: Vec<u32>,
    in_front: Vec<u32>,
    /// For each cell, the last solid that covers it.
    cells: Vec<Option<u32>>,
    /// The camera's.
    depth: Vec4,
}

impl Layering {
    /// Takes entries from far to near by their middles. Puts each on its side of the glass, and gives it
    /// its place and its layer.
    pub fn arrange(&mut self, entries: &mut Vec<Transparent>, camera: &Camera, queue: &Queue) {
        self.boxes.clear();
        self.boxes.extend(
            entries.iter().map(|entry| OrientedBox::new(*entry, queue.drawn(entry.item), camera)),
        );
        self.order.clear();
        self.order.extend(0..entries.len() as u32);
        partition(&self.boxes, &mut self.order, &mut self.in_front, MAX_PARTITIONS);
        self.number_layers();

        entries.clear();
        let sorted = (0..).zip(&self.order);
        entries.extend(
            sorted.map(|(place, &index)| Transparent { place, ..self.boxes[index as usize].entry }),
        );
        self.depth = camera.depth;
    }

    /// The glass that was last arranged. With the eye inside its box, its furthest point counts as its front.
    pub fn panes(&self) -> impl Iterator<Item = Pane> {
        self.boxes.iter().filter(|obb| obb.is_glass).map(|obb| Pane {
            layer: obb.entry.layer,
            footprint: obb.footprint,
            front: obb.front.unwrap_or(Vec4::W * obb.depths[1] - self.depth),
        })
    }

    fn number_layers(&mut self) {
        let Self { boxes, order, cells, .. } = self;
        cells.clear();
        cells.resize(CELLS.element_product() as usize, None);
        let mut highest = 0;
        for &index in order.iter() {
            let obb = &boxes[index as usize];
            // What is blended waits for all the glass behind it, which might bend it into view.
            let mut layer = if obb.is_glass { 1 } else { highest };
            let mut last_seen = None;
            for cell in obb.footprint.cells() {
                let under = cells[cell].replace(index).filter(|_| obb.is_glass);
                if let Some(under) = under.filter(|&under| last_seen.replace(under) != Some(under))
                {
                    let under = &boxes[under as usize];
                    let is_beside = under.is_glass && obb.is_beside(under);
                    layer = layer.max(under.entry.layer + u32::from(!is_beside));
                }
            }
            (boxes[index as usize].entry.layer, highest) = (layer, highest.max(layer));
        }
    }
}

/// Moves what is behind the largest glass before it, and the rest after it; then the same on each side.
fn partition(boxes: &[OrientedBox], order: &mut [u32], in_front: &mut Vec<u32>, levels: u32) {
    let glass = (0..order.len()).filter(|&place| boxes[order[place] as usize].is_glass);
    // Of those of about one size, the middle one halves the work.
    let rank = |&place: &usize| {
        (
            boxes[order[place] as usize].size.to_bits() >> 22,
            std::cmp::Reverse(place.abs_diff(order.len() / 2)),
        )
    };
    let Some(pivot) = glass.max_by_key(rank).filter(|_| levels > 0 && order.len() > 1) else {
        return;
    };
    let (glass, mut behind) = (order[pivot], 0);
    in_front.clear();
    for place in (0..order.len()).filter(|&place| place != pivot) {
        let index = order[place];
        if boxes[index as usize].is_behind(&boxes[glass as usize]).unwrap_or(place < pivot) {
            order[behind] = index;
            behind += 1;
        } else {
            in_front.push(index);
        }
    }
    order[behind] = glass;
    order[behind + 1..].copy_from_slice(in_front);
    partition(boxes, &mut order[..behind], in_front, levels - 1);
    partition(boxes, &mut order[behind + 1..], in_front, levels - 1);
}
