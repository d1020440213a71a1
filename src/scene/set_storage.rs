//! The storage of a `PlacementSet`. Its items are those that a batch would have made from the same draws.

use std::cell::Cell;
use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use glam::Vec4;
use slab::Slab;

use super::bvh::Bvh;
use super::frustum::{Aabb, Extent};
use super::group::{Group, GroupKey};
use super::light::Light;
use super::lod::{LodGroup, LodSizes, LodState};
use super::placed_part::{Instance, PlacedModel};
use super::placement::ModelPlacement;
use super::queue::MAX_ITEMS;
use super::set::PlacementId;
use super::surface::SurfaceShader;
use crate::error::{Result, ensure};
use crate::graphics::next_revision;
use crate::model::deformation::Matrices;
use crate::model::pose::Pose;
use crate::model::style::StyledView;

/// After more edits than this between two frames, all of the set's shadows are redrawn.
const LOGGED_EDITS: usize = 4096;
/// The half extent of a light with no range. Sums of it stay finite.
const EVERYWHERE: f32 = 1e30;

/// Which of the three trees an item is in.
#[derive(Clone, Copy)]
pub(super) enum Casting {
    No,
    Solid,
    /// A flat caster may be the ground, which the cascade fit ignores.
    Flat,
}

#[derive(Clone)]
pub(super) struct SetItem {
    pub instance: Instance,
    pub aabb: Aabb,
    pub kind: u32,
    casting: Casting,
    /// The sort key for insertion order: the placement's serial number, then the item's index in the placement.
    pub sort_key: u64,
    pub opacity: f32,
    pub order: i16,
    pub pose: Option<Rc<[Vec4]>>,
    /// The placement's slot and the item's level, if the placement has levels of detail.
    pub level: Option<(u32, u8)>,
    /// The stamp of the `draw_set` that last queued the item, and its index in that batch.
    pub taken: Cell<(u64, u32)>,
}

/// The addresses of a part and a material, which the kind keeps alive, and the rest of its state.
type KindKey = ([usize; 2], GroupKey);

/// One part with one material. Equal kinds are not merged, since that would keep removed models alive.
#[derive(Clone)]
pub(super) struct Kind {
    pub group: Group,
    item_count: usize,
    /// The bounds of all the casters that the kind has ever had.
    extent: Extent,
}

#[derive(Clone, Default)]
pub(super) struct Placement {
    serial: u64,
    pub lod: Option<Box<SetLod>>,
    items: Vec<u32>,
    lights: Vec<u32>,
}

/// A placement's level-of-detail selection. The set stores the items of all its levels.
#[derive(Clone)]
pub(super) struct SetLod {
    pub sizes: LodSizes,
    pub sphere: Vec4,
    pub state: Cell<LodState>,
    /// The level that was last picked, in any view.
    pub level: Cell<usize>,
    /// The bounds of the casters of all the levels.
    pub casters: Extent,
}

/// What a placement draws.
#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    Model(StyledView<'a>),
    Levels(&'a LodGroup),
}

#[derive(Clone, Default)]
pub(super) struct SetStorage {
    pub placements: Slab<Placement>,
    pub items: Slab<SetItem>,
    pub trees: [Bvh; 3],
    pub kinds: Slab<Kind>,
    /// The surface shaders by address, each with the number of kinds that use it.
    pub shaders: HashMap<u64, (SurfaceShader, usize)>,
    kind_numbers: HashMap<KindKey, u32>,
    /// The kinds whose shadows can change without an edit to the set.
    watched: HashSet<u32>,
    /// Whether any kind has been added since the set was last drawn.
    pub has_new_kinds: Cell<bool>,
    /// Each light, with its sort key for insertion order.
    pub lights: Slab<(u64, Light)>,
    pub light_tree: Bvh,
    /// The revision of the casters; 0 until the set has had any.
    pub revision: u64,
    /// For each recent edit, the previous revision and the bounds of the affected casters.
    edits: VecDeque<(u64, Aabb)>,
}

fn key_of(group: &Group) -> KindKey {
    (
        [std::ptr::from_ref(group.part()).addr(), std::ptr::from_ref(group.material()).addr()],
        group.key,
    )
}

fn reach_of(light: &Light) -> Aabb {
    Aabb::of_sphere(
        light
            .reach()
            .filter(|sphere| sphere.1 < EVERYWHERE)
            .unwrap_or((glam::Vec3::ZERO, EVERYWHERE)),
    )
}

impl SetStorage {
    pub fn len(&self) -> usize {
        self.placements.len()
    }

    pub fn check_has(&self, id: PlacementId) -> Result<()> {
        let is_held =
            self.placements.get(id.slot as usize).is_some_and(|own| own.serial == id.serial);
        ensure!(is_held, InvalidArgument, "{id:?} has been removed, or belongs to another set");
        Ok(())
    }

    /// Adds a placement, or replaces the one with `id`.
    pub fn place(
        &mut self,
        id: Option<PlacementId>,
        subject: Subject<'_>,
        pose: &Pose,
        placement: &ModelPlacement<'_>,
    ) -> Result<PlacementId> {
        let (matrices, mut parts, mut lights) = (&mut Matrices::default(), Vec::new(), Vec::new());
        let mut add = |level: usize, model: StyledView<'_>, pose: &Pose| {
            let placed = PlacedModel::new(model, pose, placement, matrices)?;
            if level == 0 {
                placed
                    .for_each_light(matrices, |light| light.check().map(|()| lights.push(light)))?;
            }
            placed.for_each_part(matrices, (None, &mut Vec::new()), |part| {
                let pose = (!part.pose.is_empty()).then(|| Rc::from(part.pose));
                let group = Group { values: None, ..part.group()? };
                parts.push((group, part.instance, part.aabb, pose, level as u8));
                Ok(())
            })
        };
        let lod = match subject {
            Subject::Model(model) => add(0, model, pose).map(|()| None)?,
            Subject::Levels(group) => {
                (0..group.level_count()).try_for_each(|level| {
                    group.with_level_posed(level, pose, |model, pose| add(level, model, pose))
                })?;
                Some(group)
            }
        };
        let old = id.map(|id| &self.placements[id.slot as usize]);
        let (old_items, old_lights) = old.map_or((0, 0), |old| (old.items.len(), old.lights.len()));
        let count = (self.items.len() - old_items + parts.len())
            .max(self.lights.len() - old_lights + lights.len());
        ensure!(
            count <= MAX_ITEMS,
            OutOfRange,
            "the set would have {count} primitives or lights, over the limit of {MAX_ITEMS}"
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
        let (first_key, mut changed) = (id.serial * MAX_ITEMS as u64, Extent::EMPTY);
        for (sort_key, (group, instance, aabb, pose, level)) in (first_key..).zip(parts) {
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
            let item = SetItem {
                instance,
                aabb,
                kind,
                casting,
                sort_key,
                opacity: placement.opacity,
                order: placement.order,
                pose,
                level: lod.map(|_| (id.slot, level)),
                taken: Cell::default(),
            };
            let number = *own.items.push_mut(self.items.insert(item) as u32);
            self.trees[casting as usize].insert(&aabb, number);
        }
        for (sort_key, light) in (first_key..).zip(lights) {
            let number = *own.lights.push_mut(self.lights.insert((sort_key, light)) as u32);
            self.light_tree.insert(&reach_of(&light), number);
        }
        own.lod = lod.map(|group| {
            let (state, level) =
                own.lod.take().map(|old| (old.state, old.level)).unwrap_or_default();
            let (sizes, sphere) = (group.sizes, group.sphere_at(&placement.world));
            Box::new(SetLod { sizes, sphere, state, level, casters: changed })
        });
        self.placements[id.slot as usize] = own;
        self.log(changed);
        Ok(id)
    }

    fn kind_number(&mut self, group: Group) -> u32 {
        *self.kind_numbers.entry(key_of(&group)).or_insert_with(|| {
            if group.shadow_revision(1) != 0 {
                self.watched.insert(self.kinds.vacant_key() as u32);
            }
            if let Some(shader) = &group.shader {
                self.shaders.entry(group.key.shader).or_insert_with(|| (shader.clone(), 0)).1 += 1;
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
            let SetItem { aabb, kind, casting, .. } = self.items.remove(number as usize);
            self.trees[casting as usize].remove(&aabb, number);
            if !matches!(casting, Casting::No) {
                changed.include(&Extent::from(&aabb));
            }
            self.kinds[kind as usize].item_count -= 1;
            if self.kinds[kind as usize].item_count == 0 {
                let group = self.kinds.remove(kind as usize).group;
                self.kind_numbers.remove(&key_of(&group));
                if let Entry::Occupied(mut users) = self.shaders.entry(group.key.shader) {
                    users.get_mut().1 -= 1;
                    if users.get().1 == 0 {
                        users.remove();
                    }
                }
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

    /// The boxes in which casters have changed since `revision`, or `None` if the log does not reach that revision.
    pub fn edits_since(&self, revision: u64) -> Option<impl Iterator<Item = Aabb>> {
        let first = self.edits.binary_search_by_key(&revision, |edit| edit.0).ok();
        let first = if revision == self.revision { self.edits.len() } else { first? };
        Some(self.edits.range(first..).map(|edit| edit.1))
    }

    /// The boxes in which a texture or a shader has changed the shadows since `revision`.
    pub fn reshaped_since(&self, revision: u64) -> impl Iterator<Item = Aabb> {
        let kinds = self.watched.iter().map(|&kind| &self.kinds[kind as usize]);
        let changed = kinds.filter(move |kind| kind.group.shadow_revision(u64::MAX) > revision);
        changed.filter(|kind| !kind.extent.is_empty()).map(|kind| kind.extent.aabb())
    }

    /// Expands `all` to include the casters, except for flat ones that satisfy `is_ground`.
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
