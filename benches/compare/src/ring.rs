//! Instances in persistently mapped memory.

use anyhow::{Result, ensure};
use glow::{Context, HasContext};

/// How many frames the GPU may lag behind.
pub const PARTS: usize = 3;

/// A mapped buffer with a part for each frame in flight.
pub struct Ring<'a, T> {
    gl: &'a Context,
    memory: *mut T,
    count: usize,
    fences: [Option<glow::Fence>; PARTS],
    part: usize,
}

impl<'a, T: bytemuck::Pod> Ring<'a, T> {
    /// Leaves the buffer bound, for its attributes.
    pub fn new(gl: &'a Context, count: usize) -> Result<Self> {
        let bytes = i32::try_from(PARTS * count.max(1) * size_of::<T>())?;
        let flags = glow::MAP_WRITE_BIT | glow::MAP_PERSISTENT_BIT | glow::MAP_COHERENT_BIT;
        // SAFETY: the context is current, and the calls take no pointer.
        let memory: *mut T = unsafe {
            gl.bind_buffer(glow::ARRAY_BUFFER, gl.create_buffer().ok());
            gl.buffer_storage(glow::ARRAY_BUFFER, bytes, None, flags);
            gl.map_buffer_range(glow::ARRAY_BUFFER, 0, bytes, flags).cast()
        };
        ensure!(!memory.is_null(), "OpenGL cannot map {bytes} bytes");
        Ok(Self { gl, memory, count, fences: [None; PARTS], part: 0 })
    }

    /// Fills the next part, and has `draw` draw from the instance at which that starts.
    pub fn frame(&mut self, item: impl Fn(usize) -> T, draw: impl FnOnce(u32)) {
        self.part = (self.part + 1) % PARTS;
        let (gl, first) = (self.gl, self.part * self.count);
        // SAFETY: the context is current. The part lies in the mapping, which OpenGL aligns to 64
        // bytes, and once its fence has passed the GPU no longer reads it.
        unsafe {
            if let Some(fence) = self.fences[self.part] {
                let wait = || gl.client_wait_sync(fence, glow::SYNC_FLUSH_COMMANDS_BIT, i32::MAX);
                while wait() == glow::TIMEOUT_EXPIRED {}
                gl.delete_sync(fence);
            }
            (0..self.count).for_each(|number| self.memory.add(first + number).write(item(number)));
            draw(first as u32);
            self.fences[self.part] = gl.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0).ok();
        }
    }
}
