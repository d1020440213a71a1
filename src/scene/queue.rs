//! A batch's draw queue. An item is an instance of a mesh, and each mesh belongs to a group.

use foldhash::HashMap;
use glam::{Vec3, Vec4};

use super::frustum::{Aabb, Frustum};
use super::group::{Group, GroupKey};
use super::placed_part::{Instance, PlacedModel};
use super::placement::ModelPlacement;
use crate::error::{Result, ensure};
use crate::graphics::{GraphicsDevice, MeshRange, next_revision};
use crate::model::ModelMeshPart;
use crate::model::deformation::Matrices;

pub(super) const MAX_ITEMS: usize = 1 << 22;

#[derive(Clone, Copy)]
pub(super) struct Item {
    pub instance: Instance,
    pub aabb: Aabb,
    pub mesh: u32,
    /// An id that all the parts of one placement share, and that differs from the next placement's in the queue.
    pub placement: u32,
    pub order: i16,
}

/// A part within one group. Its items are the instances of one command of a multi-draw.
pub(super) struct Mesh {
    pub group: u32,
    pub range: MeshRange,
    pub serial: u64,
    /// The size of the part's bounds at rest.
    pub size: Vec3,
    pub traits: Traits,
}

/// A group's properties that are needed for every item, cached.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    pub is_lit: bool,
    pub is_transparent: bool,
    pub is_plain: bool,
    pub can_cast: bool,
}

/// An item with its mesh and group.
#[derive(Clone, Copy)]
pub(super) struct Drawn<'a> {
    pub item: &'a Item,
    pub mesh: &'a Mesh,
    pub group: &'a Group,
}

/// A batch's distinct groups and meshes.
pub(super) struct Catalog {
    pub groups: Vec<Group>,
    pub meshes: Vec<Mesh>,
    /// A part or a set's item may cache its index with this value. The index is valid until the revision changes.
    pub revision: u64,
    group_numbers: HashMap<GroupKey, (u32, Traits)>,
    /// The additional meshes of parts that are in several groups, keyed by serial number and group.
    further_meshes: HashMap<(u64, u32), u32>,
}

impl Default for Catalog {
    fn default() -> Self {
        let (groups, meshes, group_numbers, further_meshes) = Default::default();
        Self { groups, meshes, revision: next_revision(), group_numbers, further_meshes }
    }
}

impl Catalog {
    /// Finds or adds a part's mesh in the group of `key`, and returns its index. `group` creates a new group.
    #[inline(always)]
    pub fn mesh_number(
        &mut self,
        device: &GraphicsDevice,
        (part, key): (&ModelMeshPart, &GroupKey),
        group: impl FnOnce() -> Result<Group>,
    ) -> Result<(u32, Traits)> {
        let (revision, first) = part.last_drawn.get();
        let is_known = revision == self.revision;
        if is_known
            && let mesh = &self.meshes[first as usize]
            && self.groups[mesh.group as usize].key == *key
        {
            return Ok((first, mesh.traits));
        }
        let (group, traits) = match self.group_numbers.get(key) {
            Some(&known) => known,
            None => self.add_group(device, group()?)?,
        };
        let (pooled, next) = (part.mesh(), self.meshes.len() as u32);
        let number = if is_known {
            *self.further_meshes.entry((pooled.serial, group)).or_insert(next)
        } else {
            part.last_drawn.set((self.revision, next));
            next
        };
        if number == next {
            let size = part.bounds().size();
            self.meshes.push(Mesh {
                group,
                range: pooled.range,
                serial: pooled.serial,
                size,
                traits,
            });
        }
        Ok((number, traits))
    }

    #[inline(never)]
    fn add_group(&mut self, device: &GraphicsDevice, group: Group) -> Result<(u32, Traits)> {
        group.part().mesh().check_device(device)?;
        let traits = Traits {
            is_lit: group.is_lit(),
            is_transparent: group.is_transparent(),
            is_plain: group.is_plain() && group.part().has_triangles(),
            can_cast: group.can_cast(),
        };
        let entry = (self.groups.len() as u32, traits);
        self.group_numbers.insert(group.key, entry);
        self.groups.push(group);
        Ok(entry)
    }
}

/// The lengths of a queue's lists, to roll back to.
#[derive(Clone, Copy, Default)]
pub(super) struct Checkpoint([usize; 7]);

#[derive(Default)]
pub(super) struct Queue {
    pub catalog: Catalog,
    /// All items, in submission order.
    pub items: Vec<Item>,
    /// The indices of the items that passed frustum culling.
    pub opaque: Vec<u32>,
    pub transparent: Vec<u32>,
    /// The items that cast shadows, excluding those of sets.
    pub casters: Vec<u32>,
    /// The table that `cna_Listed` reads: poses, headers, shader values and ribbons, and then what `end` appends.
    pub vectors: Vec<Vec4>,
    pub matrices: Matrices,
}

impl Queue {
    #[inline]
    pub fn checkpoint(&self) -> Checkpoint {
        let Self {
            catalog: Catalog { groups, meshes, .. },
            items,
            opaque,
            transparent,
            casters,
            vectors,
            ..
        } = self;
        Checkpoint([
            groups.len(),
            meshes.len(),
            items.len(),
            opaque.len(),
            transparent.len(),
            casters.len(),
            vectors.len(),
        ])
    }

    /// Removes everything added after the checkpoint. The default checkpoint empties the queue.
    pub fn roll_back(&mut self, Checkpoint(lengths): Checkpoint) {
        let [groups, meshes, items, opaque, transparent, casters, vectors] = lengths;
        let catalog = &mut self.catalog;
        catalog.revision = next_revision();
        catalog.groups.truncate(groups);
        catalog.meshes.truncate(meshes);
        if groups == 0 {
            catalog.group_numbers.clear();
        }
        catalog.group_numbers.retain(|_, (number, _)| (*number as usize) < groups);
        catalog.further_meshes.clear();
        self.items.truncate(items);
        self.opaque.truncate(opaque);
        self.transparent.truncate(transparent);
        self.casters.truncate(casters);
        self.vectors.truncate(vectors);
    }

    /// The used bytes and the capacity of the largest lists.
    pub fn bytes(&self) -> [usize; 2] {
        fn of<T>(list: &Vec<T>) -> [usize; 2] {
            [list.len(), list.capacity()].map(|count| count * size_of::<T>())
        }
        let lists = [of(&self.items), of(&self.catalog.groups), of(&self.vectors)];
        [0, 1].map(|kind| lists.iter().map(|bytes| bytes[kind]).sum())
    }

    #[inline]
    pub fn drawn(&self, item: u32) -> Drawn<'_> {
        let item = &self.items[item as usize];
        let mesh = &self.catalog.meshes[item.mesh as usize];
        Drawn { item, mesh, group: &self.catalog.groups[mesh.group as usize] }
    }

    /// `matrices` must contain the pose's absolute transforms. After an error, the queue must be rolled back.
    #[inline]
    pub fn push(
        &mut self,
        device: &GraphicsDevice,
        model: PlacedModel<'_>,
        view: &Frustum,
    ) -> Result<()> {
        let Self { catalog, items, opaque, transparent, casters, vectors, matrices } = self;
        let (&ModelPlacement { casts_shadows, order, .. }, placement) =
            (model.placement, items.len() as u32);
        model.for_each_part(matrices, (Some(catalog.revision), vectors), |placed| {
            let (mesh, traits) =
                catalog.mesh_number(device, (placed.part, &placed.key), || placed.group())?;
            let number = push_item(
                items,
                Item { instance: placed.instance, aabb: placed.aabb, mesh, placement, order },
            )?;
            if view.touches(&placed.aabb) {
                if traits.is_transparent { transparent.push(number) } else { opaque.push(number) }
            }
            if casts_shadows && traits.can_cast {
                casters.push(number);
            }
            Ok(())
        })
    }
}

/// Appends an item, and returns its index.
#[inline(always)]
pub(super) fn push_item(items: &mut Vec<Item>, item: Item) -> Result<u32> {
    ensure!(items.len() < MAX_ITEMS, OutOfRange, "a batch has a limit of {MAX_ITEMS} primitives");
    items.push(item);
    Ok(items.len() as u32 - 1)
}
