//! Tracks the live vertex arrays, because a deleted buffer keeps its memory while one of them references it.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use glow::{HasContext, VertexArray};

use super::Gl;

#[derive(Default)]
pub(super) struct VertexArrays {
    live: RefCell<HashSet<VertexArray>>,
    /// Whether any array may reference a deleted index buffer.
    stale: Cell<bool>,
}

impl Gl {
    pub fn note_vertex_array(&self, array: VertexArray) {
        self.vertex_arrays.live.borrow_mut().insert(array);
    }

    pub fn delete_vertex_array(&self, array: VertexArray) {
        self.vertex_arrays.live.borrow_mut().remove(&array);
        // SAFETY: the context is current, and the call takes no pointer of ours.
        unsafe { self.api.delete_vertex_array(array) };
    }

    pub fn note_index_buffer_deleted(&self) {
        self.vertex_arrays.stale.set(true);
    }

    /// If an index buffer has been deleted, unbinds every array's index buffer and returns true. It visits all
    /// arrays, so call it at most once a frame.
    pub fn detach_index_buffers(&self) -> bool {
        let stale = self.vertex_arrays.stale.take();
        if stale {
            for &array in self.vertex_arrays.live.borrow().iter() {
                // SAFETY: the context is current, and the call takes no pointer.
                unsafe { self.api.vertex_array_element_buffer(array, None) };
            }
        }
        stale
    }
}
