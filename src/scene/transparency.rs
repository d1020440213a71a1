//! Orders blended surfaces relative to glass, and assigns them layers.
//!
//! Glass refracts the render target as it was when the glass's layer began. So anything behind a pane must be drawn
//! before it, in an earlier layer, and anything in front must be drawn after it.

use glam::{Mat3A, Mat4, UVec2, Vec2, Vec3A, Vec4, uvec2};

use super::camera::Camera;
use super::frustum::Aabb;
use super::glass_index::Pane;
use super::queue::{Drawn, Queue};
use super::sorting::Transparent;

/// The size of the screen-space grid that finds overlaps.
pub(super) const CELLS: UVec2 = uvec2(64, 36);
/// The recursion limit of the partition. Beyond it, the order by centre depth is kept.
const MAX_PARTITIONS: u32 = 64;

/// A screen-space bounding rectangle in normalised device coordinates, with the minimum depth of its contents.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    pub min: Vec2,
    pub max: Vec2,
    pub nearest: f32,
}

impl Footprint {
    pub const WHOLE: Self = Self { min: Vec2::NEG_ONE, max: Vec2::ONE, nearest: 0.0 };

    /// Projects a box, given by its centre and its three half-axes.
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

/// The oriented bounding box of a transparent item.
struct OrientedBox {
    entry: Transparent,
    is_glass: bool,
    center: Vec3A,
    axes: Mat3A,
    size: f32,
    depths: [f32; 2],
    footprint: Footprint,
    /// The plane of the face with the largest projected area, or `None` if the camera is inside the box.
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

    /// The signed distance of the centre from a plane, and the box's half extent along the plane's normal.
    fn height_over(&self, plane: Vec4) -> (f32, f32) {
        let reach = (self.axes.transpose() * Vec3A::from_vec4(plane)).abs().element_sum();
        (plane.dot(self.center.extend(1.0)), reach)
    }

    fn contains(&self, point: Vec3A) -> bool {
        faces(self.axes)
            .iter()
            .all(|&(normal, _, half_depth)| normal.dot(point - self.center).abs() <= half_depth)
    }

    /// The tolerance for rounding errors.
    fn slack(&self) -> f32 {
        1e-5 * self.size + 1e-6 * self.center.abs().max_element()
    }

    /// Whether this box must be drawn before `glass`, or `None` if the depths of their centres decide.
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
        // Anything that intersects glass is drawn first, since otherwise the part behind the glass would be hidden.
        (!is_coplanar && (overlaps || height.abs() >= reach)).then_some(if is_smaller {
            height < reach / 2.0
        } else {
            height > -reach / 2.0
        })
    }

    /// Whether two panes are coplanar or coincident, so that neither is seen through the other.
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

/// For each pair of a box's opposite faces: the unit normal, a quarter of the area, and half the distance between them.
fn faces(axes: Mat3A) -> [(Vec3A, f32, f32); 3] {
    [0, 1, 2].map(|axis| {
        let (normal, area) =
            axes.col((axis + 1) % 3).cross(axes.col((axis + 2) % 3)).normalize_and_length();
        (normal, area, normal.dot(axes.col(axis)).abs())
    })
}

/// Kept between frames, so that a steady frame allocates nothing.
#[derive(Default)]
pub(super) struct Layering {
    boxes: Vec<OrientedBox>,
    /// Indices into `boxes`.
    order: Vec<u32>,
    in_front: Vec<u32>,
    /// For each screen cell, the last box that covers it.
    cells: Vec<Option<u32>>,
    /// The camera's depth plane.
    depth: Vec4,
}

impl Layering {
    /// Takes entries sorted back to front by their centres, moves each to the correct side of the glass, and assigns
    /// its `place` and `layer`.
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

    /// The glass from the last [`arrange`](Self::arrange). If the camera is inside a box, its furthest point counts as
    /// its front.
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
            // A blended surface goes after all the glass behind it, which could otherwise refract it into view.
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

/// Moves everything behind the largest glass before it and the rest after it, and recurses on both sides.
fn partition(boxes: &[OrientedBox], order: &mut [u32], in_front: &mut Vec<u32>, levels: u32) {
    let glass = (0..order.len()).filter(|&place| boxes[order[place] as usize].is_glass);
    // Among panes of similar size, the middle one is the pivot that halves the work.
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
