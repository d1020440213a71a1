//! Queries the `PlacementSet`s that are drawn in a batch.
//!
//! The batch copies only the items that a view needs into its queue, and then treats them like any other item.

use std::rc::Rc;

use foldhash::HashMap;

use super::bvh::Bvh;
use super::frustum::{Aabb, Extent, Frustum};
use super::group::{Group, GroupKey};
use super::light::Light;
use super::lod::LodView;
use super::placed_part::{check_pose_count, header};
use super::queue::{Item, MAX_ITEMS, Queue, push_item};
use super::set_storage::{Casting, SetItem, SetStorage};
use super::surface::Binding;
use crate::effects::DrawValues;
use crate::error::Result;
use crate::graphics::{GraphicsDevice, next_revision};

/// Above this count, the boxes of level-of-detail changes are merged into one.
const MAX_LEVEL_CHANGES: usize = 4096;

#[derive(Default)]
pub(super) struct DrawnSets {
    /// Each set, with the unique stamp of its `draw_set` call.
    sets: Vec<(Rc<SetStorage>, u64)>,
    /// Each shader's values at a `draw_set`, keyed by the call's stamp and the shader's address.
    bindings: HashMap<(u64, u64), (Binding, Rc<DrawValues>)>,
    pub view: LodView,
    /// The bounds of the casters whose level of detail has changed since shadows were last drawn.
    pub level_changes: Vec<Aabb>,
    numbers: Vec<u32>,
    ordered: Vec<(u64, u32)>,
}

/// After an error from any of these methods, the queue must be rolled back.
impl DrawnSets {
    pub fn clear(&mut self) {
        self.sets.clear();
        self.bindings.clear();
    }

    pub fn iter(&self) -> impl Iterator<Item = &SetStorage> {
        self.sets.iter().map(|(set, _)| &**set)
    }

    /// Lists the leaves of `trees` that intersect a frustum, in insertion order.
    fn find_in_order(&mut self, trees: &[Bvh], view: &Frustum, sort_key: impl Fn(usize) -> u64) {
        self.numbers.clear();
        trees.iter().for_each(|tree| tree.find(view, &mut self.numbers));
        self.ordered.clear();
        self.ordered.extend(self.numbers.iter().map(|&number| (sort_key(number as usize), number)));
        sort_by_insertion(&mut self.ordered);
    }

    pub fn lights_in<'a>(
        &'a mut self,
        set: &'a SetStorage,
        view: &Frustum,
    ) -> impl Iterator<Item = Light> + use<'a> {
        self.find_in_order(std::slice::from_ref(&set.light_tree), view, |light| {
            set.lights[light].0
        });
        self.ordered.iter().map(|&(_, number)| set.lights[number as usize].1)
    }

    /// Queues a set's visible items.
    pub fn show(
        &mut self,
        device: &GraphicsDevice,
        queue: &mut Queue,
        set: &Rc<SetStorage>,
        view: &Frustum,
    ) -> Result<()> {
        let stamp = next_revision();
        for (&address, (shader, _)) in &set.shaders {
            let binding = shader.bind(queue.catalog.revision, &mut queue.vectors);
            self.bindings.insert((stamp, address), (binding, shader.draw_values()));
        }
        // Compile a kind's shaders when it is added to the set, and not when it first comes into view.
        let count = if set.has_new_kinds.get() { usize::MAX } else { 0 };
        for (_, kind) in set.kinds.iter().take(count) {
            self.mesh_number(device, queue, stamp, &kind.group)?;
        }
        set.has_new_kinds.set(false);
        self.find_in_order(&set.trees, view, |number| set.items[number].sort_key);
        for place in 0..self.ordered.len() {
            let stored = &set.items[self.ordered[place].1 as usize];
            if self.is_picked(set, stored) {
                let item = self.take(device, queue, (set, stamp), stored)?;
                let is_transparent = queue.drawn(item).mesh.traits.is_transparent;
                if is_transparent { queue.transparent.push(item) } else { queue.opaque.push(item) }
            }
        }
        self.sets.push((set.clone(), stamp));
        Ok(())
    }

    /// Queues the sets' casters that intersect a frustum, and appends their queue indices to `casters`.
    pub fn cast(
        &mut self,
        device: &GraphicsDevice,
        queue: &mut Queue,
        view: &Frustum,
        casters: &mut Vec<u32>,
    ) -> Result<()> {
        for index in 0..self.sets.len() {
            let (set, stamp) = self.sets[index].clone();
            self.numbers.clear();
            let trees = &set.trees[Casting::Solid as usize..];
            trees.iter().for_each(|tree| tree.find(view, &mut self.numbers));
            for place in 0..self.numbers.len() {
                let stored = &set.items[self.numbers[place] as usize];
                if self.is_picked(&set, stored) {
                    casters.push(self.take(device, queue, (&set, stamp), stored)?);
                }
            }
        }
        Ok(())
    }

    /// Whether an item belongs to the level of detail that its placement uses in this view.
    #[inline(always)]
    fn is_picked(&mut self, set: &SetStorage, stored: &SetItem) -> bool {
        let Some((slot, level)) = stored.level else { return true };
        let Some(lod) = &set.placements[slot as usize].lod else { return true };
        let mut state = lod.state.get();
        let picked = lod.sizes.pick(&self.view, lod.sphere, &mut state);
        lod.state.set(state);
        if lod.level.replace(picked) != picked && !lod.casters.is_empty() {
            let mut changed: Extent = lod.casters;
            if self.level_changes.len() == MAX_LEVEL_CHANGES {
                self.level_changes.drain(..).for_each(|aabb| changed.include(&Extent::from(&aabb)));
            }
            self.level_changes.push(changed.aabb());
        }
        picked == usize::from(level)
    }

    #[inline(always)]
    fn mesh_number(
        &self,
        device: &GraphicsDevice,
        queue: &mut Queue,
        stamp: u64,
        group: &Group,
    ) -> Result<(u32, Binding)> {
        let bound = group.shader.as_ref().map(|_| &self.bindings[&(stamp, group.key.shader)]);
        let binding = bound.map_or_else(Binding::default, |bound| bound.0);
        let key = GroupKey { shader: binding.key, ..group.key };
        let with_values =
            || Ok(Group { key, values: bound.map(|bound| bound.1.clone()), ..group.clone() });
        Ok((queue.catalog.mesh_number(device, (group.part(), &key), with_values)?.0, binding))
    }

    #[inline(always)]
    fn take(
        &self,
        device: &GraphicsDevice,
        queue: &mut Queue,
        (set, stamp): (&SetStorage, u64),
        stored: &SetItem,
    ) -> Result<u32> {
        let (last_stamp, item) = stored.taken.get();
        if last_stamp == stamp {
            return Ok(item);
        }
        let group = &set.kinds[stored.kind as usize].group;
        let (mesh, binding) = self.mesh_number(device, queue, stamp, group)?;
        let mut instance = stored.instance;
        if group.has_header || stored.pose.is_some() {
            queue.vectors.extend(group.has_header.then(|| header(stored.opacity, binding)));
            instance = instance.with_pose_start(queue.vectors.len());
            queue.vectors.extend_from_slice(stored.pose.as_deref().unwrap_or_default());
            check_pose_count(&queue.vectors)?;
        }
        // An ordinary draw's placement number is an item index, so setting the top bit avoids a collision.
        let placement = (stored.sort_key / MAX_ITEMS as u64) as u32 | 1 << 31;
        let item = Item { instance, aabb: stored.aabb, mesh, placement, order: stored.order };
        push_item(&mut queue.items, item).inspect(|&item| stored.taken.set((stamp, item)))
    }
}

fn sort_by_insertion(list: &mut [(u64, u32)]) {
    list.sort_unstable_by_key(|pair| pair.0);
}
