//! The table in which a driver keeps its objects.

use std::num::NonZeroU32;

/// Identifies one of a driver's objects. Released ids are reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id(NonZeroU32);

impl Id {
    /// Ids are small and dense, so this can index a table.
    #[inline]
    pub fn number(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Debug)]
pub(super) struct Slab<T> {
    entries: Vec<Option<T>>,
    free: Vec<Id>,
}

impl<T> Slab<T> {
    pub const fn new() -> Self {
        Self { entries: Vec::new(), free: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.entries.len() - self.free.len()
    }

    pub fn insert(&mut self, object: T) -> Id {
        let id = self.free.pop().unwrap_or_else(|| {
            self.entries.push(None);
            Id(NonZeroU32::MIN.saturating_add(self.entries.len() as u32 - 1))
        });
        self.entries[id.number()] = Some(object);
        id
    }

    pub fn remove(&mut self, id: Id) -> T {
        self.free.push(id);
        self.entries[id.number()].take().expect("an id is released once")
    }

    pub fn into_objects(self) -> impl Iterator<Item = T> {
        self.entries.into_iter().flatten()
    }
}

impl<T> std::ops::Index<Id> for Slab<T> {
    type Output = T;

    fn index(&self, id: Id) -> &T {
        self.entries[id.number()].as_ref().expect("a released id is not used")
    }
}

impl<T> std::ops::IndexMut<Id> for Slab<T> {
    fn index_mut(&mut self, id: Id) -> &mut T {
        self.entries[id.number()].as_mut().expect("a released id is not used")
    }
}
