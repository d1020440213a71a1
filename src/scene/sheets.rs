//! Sorts blended objects against the planes of sheets: large, flat, blended meshes, such as a lake.
//!
//! The depth of a sheet's centre says nothing about what is in front of it. So a sheet is sorted by its far edge,
//! which draws it before everything above it. Objects seen through it are then moved to just before it. Everything
//! else keeps its order, which would not be so if the plane split the whole scene.

use glam::{Affine3A, Mat3A, Vec2, Vec3A, Vec3Swizzles, Vec4};

use super::camera::Camera;
use super::queue::{Drawn, Queue};
use super::sorting::Transparent;

/// Each sheet costs a test for every blended object. Those that span the most depth are chosen.
const MAX_SHEETS: usize = 32;
/// A mesh is sorted by its centre if its depth range is below this fraction of half the frustum's diagonal there.
const MIN_DEPTH_SPAN: f32 = 0.1;
/// A sheet's maximum thickness, as a fraction of its width.
const MAX_THICKNESS: f32 = 0.15;

#[derive(Clone, Copy)]
struct Sheet {
    /// The sheet's index among the entries.
    entry: usize,
    center: Vec3A,
    radius: f32,
    /// To a local space in which the sheet spans −1 to 1 in X and Y, and Z is the height above its face.
    to_local: Affine3A,
    /// The local X and Y length of one world unit.
    scale: Vec2,
    /// The camera in local space. W is 0 for an orthographic camera.
    eye: Vec4,
    /// The height that rounding error can give to a point in the plane.
    slack: f32,
    nearest: f32,
    /// The sort depth, which is at least the depth of the far edge.
    sort_depth: f32,
}

impl Sheet {
    /// Returns `None` unless the part is flat.
    fn new(entry: usize, Drawn { item, group, .. }: Drawn<'_>, camera: &Camera) -> Option<Self> {
        let (bounds, linear) = (group.part().oriented_bounds(), item.instance.linear());
        let center = linear * bounds.center + Vec3A::from(item.instance.rows.map(|row| row.w));
        let axes = linear * bounds.axes * Mat3A::from_diagonal(bounds.half.into());
        // A placement's scale may have flattened an axis other than the mesh's thinnest.
        let lengths = Vec3A::from([0, 1, 2].map(|axis| axes.col(axis).length()));
        let thinnest = lengths.min_position();
        let [x, y, z] = [1, 2, 0].map(|next| axes.col((thinnest + next) % 3));
        let normal = x.cross(y).try_normalize()?;
        let to_eye = normal.dot(camera.way_to_eye(center));
        let (normal, half_thickness) = (normal * to_eye.signum(), normal.dot(z).abs());
        if half_thickness > MAX_THICKNESS * x.length().min(y.length()) {
            return None;
        }
        // A point inside a slab is behind its near face. An open surface, such as waves, uses its middle plane.
        let has_face = bounds.is_closed && to_eye.abs() > half_thickness * camera.eye.w;
        let face = center + normal * if has_face { half_thickness } else { 0.0 };
        let to_local = Affine3A::from_cols(x, y, normal, face).inverse();
        let eye =
            to_local.matrix3 * Vec3A::from_vec4(camera.eye) + to_local.translation * camera.eye.w;
        let reach = axes.transpose_mul_vec3a(Vec3A::from_vec4(camera.depth)).abs().element_sum();
        Some(Self {
            entry,
            center,
            radius: lengths.length(),
            to_local,
            scale: Vec2::from([0, 1].map(|row| to_local.matrix3.row(row).length())),
            eye: eye.extend(camera.eye.w),
            slack: 1e-5 * lengths.length() + 1e-6 * center.abs().max_element(),
            nearest: camera.depth_of(center) - reach,
            sort_depth: camera.depth_of(center) + reach,
        })
    }

    #[inline]
    fn is_behind(&self, point: Vec3A) -> bool {
        self.to_local.transform_point3a(point).z < -self.slack
    }

    /// Whether the line of sight to a sphere's centre hits the sheet, or passes within `radius` of it.
    fn overlaps(&self, center: Vec3A, radius: f32) -> bool {
        let local = self.to_local.transform_point3a(center);
        let way = Vec3A::from_vec4(self.eye) - local * self.eye.w;
        let hit = local.xy() - way.xy() * (local.z / way.z);
        way.z > 0.0 && hit.abs().cmple(1.0 + radius * self.scale).all()
    }
}

/// Scratch memory, reused so that a steady frame allocates nothing.
#[derive(Default)]
pub(super) struct Sheets {
    found: Vec<Sheet>,
    /// The sheets in draw order.
    ordered: Vec<Sheet>,
}

impl Sheets {
    pub fn is_empty(&self) -> bool {
        self.ordered.is_empty()
    }

    /// Finds the sheets among `entries`, and sorts them.
    pub fn find(&mut self, entries: &[Transparent], camera: &Camera, queue: &Queue) {
        let Self { found, ordered } = self;
        found.clear();
        ordered.clear();
        if entries.is_empty() {
            return;
        }
        let (at_eye, widening) = (camera.radius_at(0.0) as f32, camera.widening() as f32);
        for (number, entry) in
            entries.iter().enumerate().filter(|(_, own)| !own.is_fading && !own.is_glass)
        {
            let (drawn, least) = (
                queue.drawn(entry.item),
                MIN_DEPTH_SPAN * (at_eye + widening * entry.depth.max(0.0)),
            );
            let [nearest, furthest] = drawn.item.aabb.range_along(camera.depth);
            if furthest - nearest > least
                && drawn.group.layout.is_none()
                && drawn.group.part().has_triangles()
            {
                let sheet = Sheet::new(number, drawn, camera);
                found.extend(sheet.filter(|sheet| sheet.sort_depth - sheet.nearest > least));
            }
        }
        let depth = |sheet: &Sheet| sheet.sort_depth - sheet.nearest;
        found.sort_unstable_by(|a, b| depth(b).total_cmp(&depth(a)).then(a.entry.cmp(&b.entry)));
        found.truncate(MAX_SHEETS);

        // Of two sheets, the larger one's plane decides. Equal, coplanar sheets stay in submission order.
        found.sort_unstable_by(|a, b| b.radius.total_cmp(&a.radius).then(a.entry.cmp(&b.entry)));
        for sheet in found.iter() {
            let is_on_side = |other: &Sheet, behind: bool| {
                other.is_behind(sheet.center) == behind
                    && other.overlaps(sheet.center, sheet.radius)
            };
            let earliest = ordered.iter().rposition(|other| is_on_side(other, false));
            let latest = ordered.iter().position(|other| is_on_side(other, true));
            let by_depth = ordered.iter().rposition(|other| other.sort_depth >= sheet.sort_depth);
            let place = by_depth.max(earliest).map_or(0, |before| before + 1);
            ordered.insert(place.min(latest.unwrap_or(place)), *sheet);
        }
        let mut next = f32::NEG_INFINITY;
        for sheet in ordered.iter_mut().rev() {
            sheet.sort_depth = sheet.sort_depth.max(next.next_up());
            next = sheet.sort_depth;
        }
    }

    /// The depth by which to sort a sphere whose centre lies at `depth`.
    #[inline]
    pub fn sort_depth(&self, center: Vec3A, depth: f32, radius: impl Fn() -> f32) -> f32 {
        let mut further = self.ordered.iter().take_while(|sheet| sheet.sort_depth > depth);
        let covers = |sheet: &&Sheet| {
            depth >= sheet.nearest && sheet.is_behind(center) && sheet.overlaps(center, radius())
        };
        further.find(covers).map_or(depth, |sheet| sheet.sort_depth)
    }

    /// Sets the sort keys of the sheets' own entries, so that each follows the objects that were moved behind it.
    pub fn place(&self, entries: &mut [Transparent]) {
        for sheet in &self.ordered {
            let entry = &mut entries[sheet.entry];
            (entry.sort_depth, entry.depth) = (sheet.sort_depth, f32::MIN);
        }
    }
}
