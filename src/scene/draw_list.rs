//! Groups the items of one view into multi-draws, with a counting sort.

use std::ops::Range;

use bytemuck::Zeroable;

use super::placed_part::Instance;
use super::queue::{Mesh, Queue};
use crate::graphics::MeshRange;

/// One multi-draw: its meshes, each with its instance count, and the instances.
pub(super) type Run<'a> = (&'a [(MeshRange, u32)], &'a [Instance]);

/// Scratch memory, reused so that a steady frame allocates nothing.
#[derive(Default)]
pub(super) struct DrawList {
    meshes: Vec<(MeshRange, u32)>,
    instances: Vec<Instance>,
    /// For each row, its ranges in `meshes` and `instances`.
    rows: Vec<[Range<u32>; 2]>,
    /// For each of the queue's meshes, first its instance count and then its write position. All 0 between uses.
    cursors: Vec<u32>,
    /// The queue's meshes that have instances, each with its row.
    used: Vec<(u32, u32)>,
}

impl DrawList {
    /// The sort is stable: a row's meshes are in order of first use, and a mesh's instances keep their order.
    pub fn sort(
        &mut self,
        queue: &Queue,
        items: &[u32],
        row_count: usize,
        row_of: impl Fn(&Mesh) -> u32,
    ) {
        let Self { meshes, instances, rows, cursors, used } = self;
        let catalog = &queue.catalog.meshes;
        cursors.resize(cursors.len().max(catalog.len()), 0);
        used.clear();
        for mesh in items.iter().map(|&item| queue.items[item as usize].mesh) {
            if cursors[mesh as usize] == 0 {
                used.push((mesh, row_of(&catalog[mesh as usize])));
            }
            cursors[mesh as usize] += 1;
        }
        rows.clear();
        rows.resize(row_count, [0..0, 0..0]);
        for &(mesh, row) in used.iter() {
            let [meshes, instances] = &mut rows[row as usize];
            (meshes.end, instances.end) = (meshes.end + 1, instances.end + cursors[mesh as usize]);
        }
        let mut starts = [0; 2];
        for (range, kind) in rows.iter_mut().flat_map(|row| row.iter_mut().zip(0..2)) {
            (starts[kind], *range) = (starts[kind] + range.end, starts[kind]..starts[kind]);
        }
        if let Some(first) = catalog.first() {
            meshes.resize(used.len(), (first.range, 0));
        }
        for &(mesh, row) in used.iter() {
            let [own, copies] = &mut rows[row as usize];
            let count = std::mem::replace(&mut cursors[mesh as usize], copies.end);
            meshes[own.end as usize] = (catalog[mesh as usize].range, count);
            (own.end, copies.end) = (own.end + 1, copies.end + count);
        }
        instances.resize(instances.len().max(items.len()), Instance::zeroed());
        for item in items.iter().map(|&item| &queue.items[item as usize]) {
            let cursor = &mut cursors[item.mesh as usize];
            instances[*cursor as usize] = item.instance;
            *cursor += 1;
        }
        used.iter().for_each(|&(mesh, _)| cursors[mesh as usize] = 0);
    }

    /// The non-empty rows of the last sort, with their indices.
    pub fn runs(&self) -> impl Iterator<Item = (usize, Run<'_>)> {
        let places = |range: &Range<u32>| range.start as usize..range.end as usize;
        let rows = self.rows.iter().enumerate().filter(|(_, [meshes, _])| !meshes.is_empty());
        rows.map(move |(row, [meshes, copies])| {
            (row, (&self.meshes[places(meshes)], &self.instances[places(copies)]))
        })
    }
}

/// One multi-draw whose items are drawn in the order in which they are pushed.
#[derive(Default)]
pub(super) struct Sequence {
    meshes: Vec<(MeshRange, u32)>,
    instances: Vec<Instance>,
    /// The serial number of the last mesh.
    last: u64,
}

impl Sequence {
    pub fn clear(&mut self) {
        self.meshes.clear();
        self.instances.clear();
    }

    pub fn push(&mut self, mesh: &Mesh, instance: Instance) {
        match self.meshes.last_mut() {
            Some((_, count)) if self.last == mesh.serial => *count += 1,
            _ => self.meshes.push((mesh.range, 1)),
        }
        self.last = mesh.serial;
        self.instances.push(instance);
    }

    pub fn run(&self) -> Run<'_> {
        (&self.meshes, &self.instances)
    }
}
