//! Query heaps.

use std::cell::Cell;
use std::rc::Rc;

use super::object::Object;
use super::{RenderSystem, ffi};
use crate::descriptor::QueryType;
use crate::error::{Result, ensure};

const MAX_QUERIES: u32 = 1 << 16;

/// What OpenGL can measure at the same time. Both occlusion types share the first.
pub(super) const CHANNELS: [&str; 2] = ["an occlusion", "a timer"];

handle! {
    /// Reusable queries of one type.
    QueryHeap(QueryHeapData)
}

pub(super) struct QueryHeapData {
    pub object: Object<ffi::QueryHeap>,
    query_type: QueryType,
    /// For each query, whether it has ended and not begun again.
    pub ended: Vec<Cell<bool>>,
}

impl RenderSystem {
    /// Makes a heap of `num_queries`.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) unless there are 1 to 65536.
    pub fn create_query_heap(&self, query_type: QueryType, num_queries: u32) -> Result<QueryHeap> {
        let context = &self.0;
        context.ready()?;
        ensure!(
            (1..=MAX_QUERIES).contains(&num_queries),
            OutOfRange,
            "a heap of {num_queries} queries is outside the limit of 1 to {MAX_QUERIES}"
        );
        // SAFETY: the context exists, and the heap is new.
        let object = unsafe {
            let created = ffi::create_query_heap(context.raw(), query_type as u32, num_queries);
            Object::adopt(context, created, ffi::release_query_heap, "creating a query heap")
        }?;
        let ended = vec![Cell::new(false); num_queries as usize];
        Ok(QueryHeap(Rc::new(QueryHeapData { object, query_type, ended })))
    }
}

impl QueryHeap {
    /// What the queries measure.
    pub fn query_type(&self) -> QueryType {
        self.0.query_type
    }

    /// How many there are.
    pub fn num_queries(&self) -> u32 {
        self.0.ended.len() as u32
    }

    /// An index into [`CHANNELS`].
    pub(super) fn channel(&self) -> usize {
        usize::from(self.query_type() == QueryType::TimeElapsed)
    }

    pub(super) fn check_index(&self, query: u32) -> Result<()> {
        let count = self.num_queries();
        ensure!(query < count, OutOfRange, "query {query} is not in a heap of {count}");
        Ok(())
    }
}
