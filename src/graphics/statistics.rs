//! Counts of a frame's work, and its time on the GPU.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::{GraphicsDevice, Handle};
use crate::descriptor::QueryType;
use crate::error::Result;

/// The work between two presents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStatistics {
    /// Draw calls that reached the driver. A multi-draw of many meshes is one.
    pub draws: u64,
    /// Draws before any were merged: one for each call of `draw_primitives` that drew, for each
    /// run of sprites, and for each mesh of a multi-draw, however many copies it has.
    pub requested_draws: u64,
    /// Sprite batches that were ended.
    pub batches: u64,
    /// Sprites, glyphs and shapes in those batches.
    pub sprites: u64,
    /// Changes of pipeline, texture, viewport or scissor that reached the driver.
    pub state_changes: u64,
    /// Bytes of vertices, indices, texels and uniforms sent.
    pub bytes_uploaded: u64,
    /// Writes of buffers and textures that reached the driver.
    pub uploads: u64,
    /// Shader programs that were compiled and linked. Each is a hitch, which
    /// [preparing](GraphicsDevice::prepare_effect) moves to the loading screen.
    pub compiled_programs: u64,
    /// The driver's objects at the end of the frame, the device's own caches included.
    pub live_resources: u64,
    /// The GPU's time for the latest frame that it has finished, which is a few frames old.
    /// `None` without [`set_gpu_timing`](GraphicsDevice::set_gpu_timing), and until one is in.
    pub gpu_time: Option<Duration>,
}

impl FrameStatistics {
    pub(super) fn count_upload(&mut self, bytes: usize) {
        self.uploads += 1;
        self.bytes_uploaded += bytes as u64;
    }
}

/// Timer queries used in turn, so that reading one never stalls.
#[derive(Debug)]
pub(super) struct GpuTimer {
    queries: Vec<Handle>,
    /// How many frames have been begun, and how many read.
    begun: usize,
    read: usize,
    running: bool,
    latest: Option<Duration>,
}

const TIMER_QUERIES: usize = 4;

/// It runs on from one device to the next, since a cache that ages by it may outlive a device.
static FRAMES_PRESENTED: AtomicU64 = AtomicU64::new(0);

impl GraphicsDevice {
    /// The counts of the frame that was last presented.
    pub fn statistics(&self) -> FrameStatistics {
        self.presented
    }

    /// A number that each `present` raises by one.
    #[cfg(feature = "font")]
    pub(crate) fn frame_number(&self) -> u64 {
        FRAMES_PRESENTED.load(Ordering::Relaxed)
    }

    /// The counts of the frame so far.
    pub(crate) fn frame(&mut self) -> &mut FrameStatistics {
        &mut self.backlog.frame
    }

    /// Switches [`FrameStatistics::gpu_time`] on or off. It is off by default, as timing costs a
    /// little.
    ///
    /// # Errors
    ///
    /// [`Driver`](crate::ErrorKind::Driver) if no timer can be made.
    pub fn set_gpu_timing(&mut self, enabled: bool) -> Result<()> {
        if !enabled {
            self.stop_gpu_timer()?;
            self.timer = None;
        } else if self.timer.is_none() {
            let create = |_| {
                Ok(self.queue.own(self.backlog.unordered().create_query(QueryType::TimeElapsed)?))
            };
            let queries = (0..TIMER_QUERIES).map(create).collect::<Result<_>>()?;
            self.timer =
                Some(GpuTimer { queries, begun: 0, read: 0, running: false, latest: None });
        }
        Ok(())
    }

    pub(super) fn stop_gpu_timer(&mut self) -> Result<()> {
        let Some(timer) = self.timer.as_mut().filter(|timer| timer.running) else { return Ok(()) };
        timer.running = false;
        self.backlog.flushed()?.end_query(timer.queries[(timer.begun - 1) % TIMER_QUERIES].id())
    }

    /// Publishes this frame's counts and starts the next frame's.
    pub(super) fn turn_statistics(&mut self) -> Result<()> {
        FRAMES_PRESENTED.fetch_add(1, Ordering::Relaxed);
        self.presented = self.backlog.turn_frame();
        self.presented.live_resources = self.backlog.driver().live_objects() as u64;
        let Some(timer) = &mut self.timer else { return Ok(()) };
        let query = |frame: usize| timer.queries[frame % TIMER_QUERIES].id();
        while timer.read < timer.begun
            && let Some(nanoseconds) =
                self.backlog.unordered().query_result(query(timer.read), false)?
        {
            timer.latest = Some(Duration::from_nanos(nanoseconds));
            timer.read += 1;
        }
        self.presented.gpu_time = timer.latest;
        if timer.begun - timer.read < TIMER_QUERIES {
            self.backlog.flushed()?.begin_query(query(timer.begun))?;
            (timer.begun, timer.running) = (timer.begun + 1, true);
        }
        Ok(())
    }
}
