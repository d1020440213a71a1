//! What a `PlacementSet` holds, and how a batch takes from it.
//!
//! Its items are those that a batch would have made of the same draws. A batch copies only the ones that a
//! view needs into its own queue, and from there on treats them as any others.

use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use glam::Vec4;
use slab::Slab;

use super::bvh::Bvh;
use super::frustum::{Aabb, Extent, Frustum};
use super::group::{Group, GroupKey};
use super::light::Light;
use super::placed_part::{Instance, PlacedModel, check_pose_count};
use super::placement::ModelPlacement;
use super::queue::{Item, MAX_ITEMS, Queue, push_item};
use super::set::PlacementId;
use crate::error::{Result, ensure};
use crate::graphics::{GraphicsDevice, next_revision};
use crate::model::deformation::Matrices;
use crate::model::pose::Pose;
use crate::model::style::StyledView;

/// After more edits than this between two frames, all the shadows of the set are drawn again.
const LOGGED_EDITS: usize = 4096;
/// The box of a light that has no range. Sums of it stay finite.
const EVERYWHERE: f32 = 1e30;

/// Which of the three trees an item is in.
#[derive(Clone, Copy)]
enum Casting {
    No,
    Solid,
    /// It may be the ground, which the fit of the cascades leaves out.
    Flat,
}

#[derive(Clone)]
struct KeptItem {
    instance: Instance,
    aabb: Aabb,
    kind: u32,
    casting: Casting,
    /// The placement's serial number, and then the item's place among its others.
    order: u64,
    pose: Option<Rc<[Vec4]>>,
    /// The revision of the catalog that last took it, and its number in that batch.
    taken: Cell<(u64, u32)>,
}

/// The addresses of a part and a material, which the kind holds, and the rest of its state.
type KindKey = ([usize; 2], GroupKey);

/// One part with one material. It is not shared with equal ones, which would keep their models alive.
#[derive(Clone)]
struct Kind {
    group: Group,
    item_count: usize,
    /// Around all the casters that it has had.
    extent: Extent,
}

#[derive(Clone, Default)]
struct Placement {
    serial: u64,
    items: Vec<u32>,
    lights: Vec<u32>,
}

#[derive(Clone, Default)]
pub(super) struct Kept {
    placements: Slab<Placement>,
    items: Slab<KeptItem>,
    trees: [Bvh; 3],
    kinds: Slab<Kind>,
    kind_numbers: HashMap<KindKey, u32>,
    /// The kinds whose shadows can change with no edit.
    watched: HashSet<u32>,
    /// Whether it has kinds that no batch has seen.
    has_new_kinds: Cell<bool>,
    /// Each with its order.
    lights: Slab<(u64, Light)>,
    light_tree: Bvh,
    /// Of its casters. It is 0 until it has had any.
    pub revision: u64,
    /// For each of the last edits, the revision before it and a box around the casters that it touched.
    edits: VecDeque<(u64, Aabb)>,
}

fn key_of(group: &Group) -> KindKey {
    (
        [std::ptr::from_ref(group.part()).addr(), std::ptr::from_ref(group.material()).addr()],
        group.key,
    )
}

fn reach_of(light: &Light) -> Aabb {
    Aabb::of_ball(
        light.reach().filter(|ball| ball.1 < EVERYWHERE).unwrap_or((glam::Vec3::ZERO, EVERYWHERE)),
    )
}

impl Kept {
    pub fn len(&self) -> usize {
        self.placements.len()
    }

    pub fn check_has(&self, id: PlacementId) -> Result<()> {
        let is_held =
            self.placements.get(id.slot as usize).is_some_and(|own| own.serial == id.serial);
        ensure!(is_held, InvalidArgument, "{id:?} has been removed, or is another set's");
        Ok(())
    }

    /// Adds a placement, or replaces one that it has.
    pub fn place(
        &mut self,
        id: Option<PlacementId>,
        model: StyledView<'_>,
        pose: &Pose,
        placement: &ModelPlacement<'_>,
    ) -> Result<PlacementId> {
        let (matrices, mut parts, mut lights) = (&mut Matrices::default(), Vec::new(), Vec::new());
        let placed = PlacedModel::new(model, pose, placement, matrices)?;
        placed.for_each_light(matrices, |light| light.check().map(|()| lights.push(light)))?;
        placed.for_each_part(matrices, &mut Vec::new(), |part| {
            let pose = (!part.pose.is_empty()).then(|| Rc::from(part.pose));
            part.group().map(|group| parts.push((group, part.instance, part.aabb, pose)))
        })?;
        let old = id.map(|id| &self.placements[id.slot as usize]);
        let (old_items, old_lights) = old.map_or((0, 0), |old| (old.items.len(), old.lights.len()));
        let count = (self.items.len() - old_items + parts.len())
            .max(self.lights.len() - old_lights + lights.len());
        ensure!(
            count <= MAX_ITEMS,
            OutOfRange,
            "the set's primitives or lights are past the limit of {MAX_ITEMS}"
        );

        let id = id.unwrap_or_else(|| {
            let serial = next_revision();
            PlacementId {
                serial,
                slot: self.placements.insert(Placement { serial, ..Placement::default() }) as u32,
            }
        });
        let mut own = std::mem::take(&mut self.placements[id.slot as usize]);
        self.empty(&mut own);
        let (first_order, mut changed) = (id.serial * MAX_ITEMS as u64, Extent::EMPTY);
        for (order, (group, instance, aabb, pose)) in (first_order..).zip(parts) {
            let casting = match placement.casts_shadows && group.can_cast() {
                false => Casting::No,
                true if aabb.flat_axes().any() => Casting::Flat,
                true => Casting::Solid,
            };
            let kind = self.kind_number(group);
            self.kinds[kind as usize].item_count += 1;
            if !matches!(casting, Casting::No) {
                self.kinds[kind as usize].extent.include(&Extent::from(&aabb));
                changed.include(&Extent::from(&aabb));
            }
            let item =
                KeptItem { instance, aabb, kind, casting, order, pose, taken: Cell::default() };
            let number = *own.items.push_mut(self.items.insert(item) as u32);
            self.trees[casting as usize].insert(&aabb, number);
        }
        for (order, light) in (first_order..).zip(lights) {
            let number = *own.lights.push_mut(self.lights.insert((order, light)) as u32);
            self.light_tree.insert(&reach_of(&light), number);
        }
        self.placements[id.slot as usize] = own;
        self.log(changed);
        Ok(id)
    }

    fn kind_number(&mut self, group: Group) -> u32 {
        *self.kind_numbers.entry(key_of(&group)).or_insert_with(|| {
            if group.shadow_revision(1) != 0 {
                self.watched.insert(self.kinds.vacant_key() as u32);
            }
            self.has_new_kinds.set(true);
            self.kinds.insert(Kind { group, item_count: 0, extent: Extent::EMPTY }) as u32
        })
    }

    pub fn remove(&mut self, id: PlacementId) {
        let mut placement = self.placements.remove(id.slot as usize);
        self.empty(&mut placement);
    }

    fn empty(&mut self, placement: &mut Placement) {
        let mut changed = Extent::EMPTY;
        for number in placement.items.drain(..) {
            let KeptItem { aabb, kind, casting, .. } = self.items.remove(number as usize);
            self.trees[casting as usize].remove(&aabb, number);
            if !matches!(casting, Casting::No) {
                changed.include(&Extent::from(&aabb));
            }
            self.kinds[kind as usize].item_count -= 1;
            if self.kinds[kind as usize].item_count == 0 {
                self.kind_numbers.remove(&key_of(&self.kinds.remove(kind as usize).group));
                self.watched.remove(&kind);
            }
        }
        for number in placement.lights.drain(..) {
            self.light_tree.remove(&reach_of(&self.lights.remove(number as usize).1), number);
        }
        self.log(changed);
    }

    fn log(&mut self, changed: Extent) {
        if !changed.is_empty() {
            if self.edits.len() == LOGGED_EDITS {
                self.edits.pop_front();
            }
            self.edits.push_back((
                std::mem::replace(&mut self.revision, next_revision()),
                changed.aabb(),
            ));
        }
    }

    /// The boxes in which its casters have changed since it had a revision, if it ever had that lately.
    pub fn edits_since(&self, revision: u64) -> Option<impl Iterator<Item = Aabb>> {
        let first = self.edits.binary_search_by_key(&revision, |edit| edit.0).ok();
        let first = if revision == self.revision { self.edits.len() } else { first? };
        Some(self.edits.range(first..).map(|edit| edit.1))
    }

    /// The boxes in which a texture or a shader has changed its shadows since a revision.
    pub fn reshaped_since(&self, revision: u64) -> impl Iterator<Item = Aabb> {
        let kinds = self.watched.iter().map(|&kind| &self.kinds[kind as usize]);
        let changed = kinds.filter(move |kind| kind.group.shadow_revision(u64::MAX) > revision);
        changed.filter(|kind| !kind.extent.is_empty()).map(|kind| kind.extent.aabb())
    }

    /// Widens `all` by its casters, but for those that are flat and `is_ground`.
    pub fn widen_by_casters(&self, all: &mut Extent, is_ground: &impl Fn(&Aabb) -> bool) {
        all.include(&self.trees[Casting::Solid as usize].extent());
        self.trees[Casting::Flat as usize].widen(all, is_ground);
    }

    pub fn caster_extent(&self) -> Extent {
        let mut all = self.trees[Casting::Solid as usize].extent();
        all.include(&self.trees[Casting::Flat as usize].extent());
        all
    }
}

/// Room for the results of a search.
#[derive(Default)]
pub(super) struct Found {
    numbers: Vec<u32>,
    ordered: Vec<(u64, u32)>,
}

impl Found {
    /// The leaves of some trees that touch a frustum, in their order.
    fn in_order(
        &mut self,
        trees: &[Bvh],
        view: &Frustum,
        order: impl Fn(usize) -> u64,
    ) -> &[(u64, u32)] {
        self.numbers.clear();
        trees.iter().for_each(|tree| tree.find(view, &mut self.numbers));
        self.ordered.clear();
        self.ordered.extend(self.numbers.iter().map(|&number| (order(number as usize), number)));
        sort_by_order(&mut self.ordered);
        &self.ordered
    }
}

fn sort_by_order(list: &mut [(u64, u32)]) {
    list.sort_unstable_by_key(|pair| pair.0);
}

/// After an error from any of these, the queue must be rolled back.
impl Kept {
    pub fn lights_in<'a>(
        &'a self,
        view: &Frustum,
        found: &'a mut Found,
    ) -> impl Iterator<Item = Light> + use<'a> {
        let ordered = found
            .in_order(std::slice::from_ref(&self.light_tree), view, |number| self.lights[number].0);
        ordered.iter().map(|&(_, number)| self.lights[number as usize].1)
    }

    /// Queues what is in view.
    pub fn show(
        &self,
        device: &GraphicsDevice,
        queue: &mut Queue,
        view: &Frustum,
        found: &mut Found,
    ) -> Result<()> {
        // A shader is compiled when its kind is new, and not later, when it first comes into view.
        let count = if self.has_new_kinds.get() { usize::MAX } else { 0 };
        for (_, Kind { group, .. }) in self.kinds.iter().take(count) {
            queue.catalog.mesh_number(device, (group.part(), &group.key), || Ok(group.clone()))?;
        }
        self.has_new_kinds.set(false);
        for &(_, number) in found.in_order(&self.trees, view, |number| self.items[number].order) {
            let item = self.take(device, queue, number)?;
            let is_transparent = queue.drawn(item).mesh.traits.is_transparent;
            if is_transparent { queue.transparent.push(item) } else { queue.opaque.push(item) }
        }
        Ok(())
    }

    /// Queues the casters that touch a frustum, and appends their numbers in the queue.
    pub fn cast(
        &self,
        device: &GraphicsDevice,
        queue: &mut Queue,
        view: &Frustum,
        casters: &mut Vec<u32>,
    ) -> Result<()> {
        let start = casters.len();
        self.trees[Casting::Solid as usize..].iter().for_each(|tree| tree.find(view, casters));
        casters[start..]
            .iter_mut()
            .try_for_each(|number| self.take(device, queue, *number).map(|item| *number = item))
    }

    #[inline(always)]
    fn take(&self, device: &GraphicsDevice, queue: &mut Queue, number: u32) -> Result<u32> {
        let kept = &self.items[number as usize];
        let (revision, item) = kept.taken.get();
        if revision == queue.catalog.revision {
            return Ok(item);
        }
        let group = &self.kinds[kept.kind as usize].group;
        let (mesh, _) =
            queue.catalog.mesh_number(device, (group.part(), &group.key), || Ok(group.clone()))?;
        let mut instance = kept.instance;
        if let Some(pose) = &kept.pose {
            instance = instance.with_pose_start(queue.vectors.len());
            queue.vectors.extend_from_slice(pose);
            check_pose_count(&queue.vectors)?;
        }
        let item = push_item(&mut queue.items, Item { instance, aabb: kept.aabb, mesh })?;
        kept.taken.set((queue.catalog.revision, item));
        Ok(item)
    }
}
