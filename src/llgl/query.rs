//! Query heaps.

use std::cell::Cell;
use std::rc::Rc;

use super::object::Object;
use super::{RenderSystem, ffi};
use crate::descriptor::QueryType;
use crate::error::{Result, ensure};

const MAX_QUERIES: u32 = 1 << 16;

/// The kinds of query that OpenGL can run at the same time. All occlusion types share the first.
pub(super) const CHANNELS: [&str; 5] =
    ["an occlusion", "a timer", "a stream-output", "an overflow", "a statistics"];

/// The result of a [`QueryType::PipelineStatistics`] query.
///
/// A driver may invoke a shader more or less often than the primitives need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct QueryPipelineStatistics {
    /// Vertices that draws submitted.
    pub input_assembly_vertices: u64,
    /// Primitives that draws submitted.
    pub input_assembly_primitives: u64,
    /// Vertex shader invocations.
    pub vertex_shader_invocations: u64,
    /// Geometry shader invocations.
    pub geometry_shader_invocations: u64,
    /// Primitives that geometry shaders emitted.
    pub geometry_shader_primitives: u64,
    /// Primitives that reached clipping.
    pub clipping_invocations: u64,
    /// Primitives that left clipping.
    pub clipping_primitives: u64,
    /// Fragment shader invocations.
    pub fragment_shader_invocations: u64,
    /// Patches processed by tessellation control shaders. OpenGL does not count their invocations.
    pub tess_control_shader_invocations: u64,
    /// Tessellation evaluation shader invocations.
    pub tess_evaluation_shader_invocations: u64,
    /// Compute shader invocations.
    pub compute_shader_invocations: u64,
}

impl QueryPipelineStatistics {
    pub(super) fn new(counts: [u64; 11]) -> Self {
        Self {
            input_assembly_vertices: counts[0],
            input_assembly_primitives: counts[1],
            vertex_shader_invocations: counts[2],
            geometry_shader_invocations: counts[3],
            geometry_shader_primitives: counts[4],
            clipping_invocations: counts[5],
            clipping_primitives: counts[6],
            fragment_shader_invocations: counts[7],
            tess_control_shader_invocations: counts[8],
            tess_evaluation_shader_invocations: counts[9],
            compute_shader_invocations: counts[10],
        }
    }
}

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
    /// Creates a heap of `num_queries` queries.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) unless there are 1 to 65536.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if the device lacks the type.
    pub fn create_query_heap(&self, query_type: QueryType, num_queries: u32) -> Result<QueryHeap> {
        let context = &self.0;
        let has = &context.ready()?.caps.features;
        let offered = match query_type {
            QueryType::StreamOutPrimitivesWritten => has.has_stream_outputs,
            QueryType::StreamOutOverflow => has.has_stream_out_overflow,
            QueryType::PipelineStatistics => has.has_pipeline_statistics,
            _ => true,
        };
        ensure!(offered, Unsupported, "the device has no {query_type:?} queries");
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

pub(super) fn can_be_condition(query_type: QueryType) -> bool {
    use QueryType::*;
    matches!(
        query_type,
        SamplesPassed | AnySamplesPassed | AnySamplesPassedConservative | StreamOutOverflow
    )
}

impl QueryHeap {
    /// The type of the heap's queries.
    pub fn query_type(&self) -> QueryType {
        self.0.query_type
    }

    /// The number of queries.
    pub fn num_queries(&self) -> u32 {
        self.0.ended.len() as u32
    }

    /// An index into [`CHANNELS`].
    pub(super) fn channel(&self) -> usize {
        (self.query_type() as usize)
            .saturating_sub(QueryType::AnySamplesPassedConservative as usize)
    }

    /// `query` must be in range.
    pub(super) fn check_ended(&self, query: u32) -> Result<()> {
        ensure!(
            self.0.ended[query as usize].get(),
            InvalidOperation,
            "query {query} has not ended"
        );
        Ok(())
    }

    pub(super) fn check_index(&self, query: u32) -> Result<()> {
        let count = self.num_queries();
        ensure!(
            query < count,
            OutOfRange,
            "query {query} is out of range for a heap of {count} queries"
        );
        Ok(())
    }
}
