//! A dynamic bounding volume hierarchy, with insertion and removal.
//!
//! It is a binary radix tree over the Morton codes of the boxes' centres, so it needs no balancing, and its shape
//! does not depend on the order of the edits. Boxes of very different sizes go in different branches, so that a
//! large box cannot enlarge the nodes above small ones.

use slab::Slab;

use super::frustum::{Aabb, Extent, Frustum, Overlap};

/// The low bits of a key, which contain the leaf's number and make the key unique.
const NUMBER_BITS: u32 = 22;
/// Centres are quantised to 1/256 of a unit, within 8 million units of the origin. Beyond that, queries are slower.
const CELLS_PER_UNIT: f32 = 256.0;

#[derive(Clone)]
struct Node {
    extent: Extent,
    link: Link,
}

#[derive(Clone, Copy)]
enum Link {
    Leaf(u32),
    /// `bit` is the highest bit in which the keys of this subtree differ, and it selects the child.
    Branch {
        bit: u8,
        children: [u32; 2],
    },
}

#[derive(Clone, Default)]
pub(super) struct Bvh {
    nodes: Slab<Node>,
    root: Option<u32>,
}

/// A leaf's key: its size class in powers of 8, its Morton code, and its number.
fn key_of(extent: &Extent, number: u32) -> u128 {
    let spread = |value: u32| {
        let by_four = |nibble: u32| {
            let bits = value >> (4 * nibble);
            u128::from(bits & 1 | (bits & 2) << 2 | (bits & 4) << 4 | (bits & 8) << 6)
                << (12 * nibble)
        };
        (0..8).map(by_four).sum::<u128>()
    };
    let Aabb { center, half } = extent.aabb();
    let [x, y, z] = (center * CELLS_PER_UNIT).to_array().map(|at| spread(at as i32 as u32));
    let size = u128::from((half.max_element().to_bits() >> 23) / 3);
    (size << 96 | x << 2 | z << 1 | y) << NUMBER_BITS | u128::from(number)
}

fn side(key: u128, bit: u8) -> usize {
    (key >> bit) as usize & 1
}

impl Bvh {
    /// `number` must be unique and below 2²².
    pub fn insert(&mut self, aabb: &Aabb, number: u32) {
        let extent = Extent::from(aabb);
        let (key, leaf) = (
            key_of(&extent, number),
            self.nodes.insert(Node { extent, link: Link::Leaf(number) }) as u32,
        );
        let Some(root) = self.root else {
            self.root = Some(leaf);
            return;
        };
        let mut nearest = &self.nodes[root as usize];
        let bit = loop {
            match nearest.link {
                Link::Branch { bit, children } => {
                    nearest = &self.nodes[children[side(key, bit)] as usize]
                }
                Link::Leaf(other) => break (key ^ key_of(&nearest.extent, other)).ilog2() as u8,
            }
        };
        let mut place = root as usize;
        while let Link::Branch { bit: own, children } = self.nodes[place].link
            && own > bit
        {
            self.nodes[place].extent.include(&extent);
            place = children[side(key, own)] as usize;
        }
        let mut children = [self.nodes.insert(self.nodes[place].clone()) as u32; 2];
        children[side(key, bit)] = leaf;
        self.nodes[place].extent.include(&extent);
        self.nodes[place].link = Link::Branch { bit, children };
    }

    /// `aabb` must be the box that the leaf was inserted with.
    pub fn remove(&mut self, aabb: &Aabb, number: u32) {
        self.root = self.root.and_then(|root| self.without(root, key_of(&aabb.into(), number)));
    }

    /// Removes the leaf with `key` from a subtree, and returns the subtree's new root.
    fn without(&mut self, node: u32, key: u128) -> Option<u32> {
        let Link::Branch { bit, mut children } = self.nodes[node as usize].link else {
            self.nodes.remove(node as usize);
            return None;
        };
        let side = side(key, bit);
        let Some(rest) = self.without(children[side], key) else {
            self.nodes.remove(node as usize);
            return Some(children[1 - side]);
        };
        children[side] = rest;
        let mut extent = self.nodes[children[0] as usize].extent;
        extent.include(&self.nodes[children[1] as usize].extent);
        self.nodes[node as usize] = Node { extent, link: Link::Branch { bit, children } };
        Some(node)
    }

    pub fn extent(&self) -> Extent {
        self.root.map_or(Extent::EMPTY, |root| self.nodes[root as usize].extent)
    }

    /// Appends the numbers of the leaves that intersect a frustum.
    pub fn find(&self, frustum: &Frustum, found: &mut Vec<u32>) {
        self.root.inspect(|&root| self.find_below(root, frustum, found));
    }

    fn find_below(&self, node: u32, frustum: &Frustum, found: &mut Vec<u32>) {
        let Node { extent, link } = &self.nodes[node as usize];
        match (frustum.overlap(extent), *link) {
            (Overlap::None, _) => {}
            (Overlap::Part, Link::Branch { children, .. }) => {
                children.into_iter().for_each(|child| self.find_below(child, frustum, found));
            }
            _ => self.list(node, found),
        }
    }

    fn list(&self, mut node: u32, found: &mut Vec<u32>) {
        loop {
            match self.nodes[node as usize].link {
                Link::Leaf(number) => return found.push(number),
                Link::Branch { children: [first, second], .. } => {
                    self.list(first, found);
                    node = second;
                }
            }
        }
    }

    /// Expands `all` to include every leaf that is not ignored. An ignored node's whole subtree is skipped.
    pub fn widen(&self, all: &mut Extent, is_ignored: &impl Fn(&Aabb) -> bool) {
        self.root.inspect(|&root| self.widen_below(root, all, is_ignored));
    }

    fn widen_below(&self, node: u32, all: &mut Extent, is_ignored: &impl Fn(&Aabb) -> bool) {
        let Node { extent, link } = &self.nodes[node as usize];
        match *link {
            _ if all.contains(extent) || is_ignored(&extent.aabb()) => {}
            Link::Leaf(_) => all.include(extent),
            Link::Branch { children, .. } => {
                children.into_iter().for_each(|child| self.widen_below(child, all, is_ignored));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{DMat4, Vec3A, camera::rh::proj::directx};

    use super::*;

    #[test]
    fn it_finds_what_a_scan_finds_after_any_edits() {
        let random = &mut fastrand::Rng::with_seed(3);
        let (mut bvh, mut boxes) = (Bvh::default(), [None::<Aabb>; 300]);
        let mut seen = 0;
        for _ in 0..3000 {
            let number = random.usize(..boxes.len());
            boxes[number].take().inspect(|old| bvh.remove(old, number as u32));
            if random.u8(..4) > 0 {
                // Many boxes share a position, and some lie outside the quantisation range.
                let scale = [0.25, 1.0, 1e7][random.usize(..3)];
                let center = Vec3A::from([(); 3].map(|()| random.i8(-8..8) as f32 + 0.125)) * scale;
                let half = Vec3A::splat([0.0, 0.5, 16.0][random.usize(..3)]);
                bvh.insert(boxes[number].insert(Aabb { center, half }), number as u32);
            }
            let view = DMat4::from_rotation_y(random.f64() * 7.0);
            let frustum = Frustum::new(directx::perspective(0.9, 1.3, 0.1, 7.0).as_dmat4() * view);
            let mut found = Vec::new();
            bvh.find(&frustum, &mut found);
            found.sort_unstable();
            let scanned = (0..)
                .zip(&boxes)
                .filter(|(_, aabb)| aabb.is_some_and(|aabb| frustum.touches(&aabb)));
            assert_eq!(found, scanned.map(|pair| pair.0).collect::<Vec<u32>>());
            seen += found.len();
            assert_eq!(bvh.nodes.len(), (2 * boxes.iter().flatten().count()).saturating_sub(1));
        }
        assert!(seen > 50_000, "{seen}");
    }
}
