//! Finds the shadow casters that have changed since the last batch that had shadows.

use foldhash::HashMap;

use super::cache::SuspendDetector;
use super::drawn_sets::DrawnSets;
use super::frustum::{Aabb, Extent};
use super::queue::{Drawn, Queue};
use crate::graphics::{GraphicsDevice, digest, next_revision};

/// A hash of everything that a caster's shadow depends on, and its bounds.
type Caster = (u64, Aabb);

/// A special hash that always counts as changed.
const MOVING: u64 = 0;

#[derive(Default)]
pub(super) struct CasterHistory {
    /// The casters that are not in a set, for the last batch and for this one.
    casters: [Vec<Caster>; 2],
    /// Each set's revision, and the bounds of its casters.
    sets: Vec<(u64, Extent)>,
    revision: u64,
    sleep: SuspendDetector,
    /// For each group, a hash of everything that its shadow depends on, except the placement.
    shapes: Vec<u64>,
    /// The casters that are no longer at the same index in the list, and whether each was found at another.
    displaced: HashMap<u64, bool>,
    changes: Vec<Aabb>,
}

impl CasterHistory {
    /// Returns boxes around every added, removed or changed caster, or `None` if all shadows must be redrawn.
    pub fn advance(
        &mut self,
        device: &GraphicsDevice,
        queue: &Queue,
        sets: &mut DrawnSets,
    ) -> Option<&[Aabb]> {
        let last = std::mem::replace(&mut self.revision, next_revision());
        self.changes.clear();
        self.list_casters(queue);
        self.compare_casters();
        self.compare_sets(sets, last);
        self.changes.append(&mut sets.level_changes);
        (!self.sleep.was_suspended() && device.last_mesh_edit() < last).then_some(&self.changes)
    }

    fn list_casters(&mut self, queue: &Queue) {
        let groups = queue.catalog.groups.iter();
        self.shapes.clear();
        self.shapes.extend(
            groups
                .map(|group| digest((group.depth_digest(), group.shadow_revision(self.revision)))),
        );
        self.casters.reverse();
        let [before, now] = &mut self.casters;
        now.clear();
        now.extend(queue.casters.iter().enumerate().map(|(index, &number)| {
            let Drawn { item, mesh, group } = queue.drawn(number);
            let [x, y, z]: [u128; 3] = bytemuck::cast(item.instance.rows);
            let opacity = match group.has_header {
                true => queue.vectors[item.instance.pose_start() - 1].x.to_bits(),
                false => 0,
            };
            let placed =
                (mesh.serial ^ u64::from(opacity) << 32, self.shapes[mesh.group as usize], x, y, z);
            let pose: &[u8] = match group.pose_length {
                0 => return (digest(placed), item.aabb),
                // Hashing a crowd's poses is slow, and a changed box already proves a change.
                _ if before.get(index).is_some_and(|old| old.1 != item.aabb) => {
                    return (MOVING, item.aabb);
                }
                length => {
                    bytemuck::cast_slice(&queue.vectors[item.instance.pose_start()..][..length])
                }
            };
            (digest((placed, pose)), item.aabb)
        }));
    }

    fn compare_casters(&mut self) {
        /// The casters of `list` that `other` does not have at the same index.
        fn displaced<'a>(
            list: &'a [Caster],
            other: &'a [Caster],
        ) -> impl Iterator<Item = &'a Caster> {
            let stays = |index: usize, own: u64| {
                own != MOVING && other.get(index).is_some_and(|other| other.0 == own)
            };
            list.iter()
                .enumerate()
                .filter(move |(index, own)| !stays(*index, own.0))
                .map(|pair| pair.1)
        }
        let [before, now] = &self.casters;
        self.displaced.clear();
        self.displaced
            .extend(displaced(before, now).filter(|old| old.0 != MOVING).map(|old| (old.0, false)));
        for (digest, aabb) in displaced(now, before) {
            match self.displaced.get_mut(digest) {
                Some(is_elsewhere) => *is_elsewhere = true,
                None => self.changes.push(*aabb),
            }
        }
        let gone = displaced(before, now).filter(|old| self.displaced.get(&old.0) != Some(&true));
        self.changes.extend(gone.map(|old| old.1));
    }

    fn compare_sets(&mut self, sets: &DrawnSets, last: u64) {
        let boxed = |extent: Extent| (!extent.is_empty()).then(|| extent.aabb());
        for set in sets.iter() {
            let known = self
                .sets
                .iter()
                .enumerate()
                .find_map(|(index, old)| Some((index, set.edits_since(old.0)?)));
            match known {
                Some((index, edits)) => {
                    self.changes.extend(edits.chain(set.reshaped_since(last)));
                    self.sets.swap_remove(index);
                }
                None => self.changes.extend(boxed(set.caster_extent())),
            }
        }
        self.changes.extend(self.sets.drain(..).filter_map(|gone| boxed(gone.1)));
        self.sets.extend(sets.iter().map(|set| (set.revision, set.caster_extent())));
    }
}
