//! Per-frame statistics and GPU timing.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::{GraphicsDevice, Handle};
use crate::descriptor::QueryType;
use crate::error::Result;

/// Counters for the work between two presents, from [`GraphicsDevice::statistics`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStatistics {
    /// Draw calls that reached the driver. A multi-draw of many meshes is one.
    pub draws: u64,
    /// Draws before merging: one for each `draw_primitives` call that drew, each run of sprites, and each mesh of a
    /// multi-draw, whatever its instance count.
    pub requested_draws: u64,
    /// Sprite batches that were ended.
    pub batches: u64,
    /// Sprites, glyphs and shapes in those batches.
    pub sprites: u64,
    /// Changes of pipeline, texture, viewport or scissor that reached the driver.
    pub state_changes: u64,
    /// Bytes of vertices, indices, texels and uniforms uploaded.
    pub bytes_uploaded: u64,
    /// Writes of buffers and textures that reached the driver.
    pub uploads: u64,
    /// Shader programs that were compiled and linked. Each can cause a stutter, which
    /// [`prepare_effect`](GraphicsDevice::prepare_effect) moves to the loading screen.
    pub compiled_programs: u64,
    /// Driver objects alive at the end of the frame, including those in the device's own caches.
    pub live_resources: u64,
    /// The GPU time of the latest finished frame, which is a few frames old. It is `None` unless
    /// [`set_gpu_timing`](GraphicsDevice::set_gpu_timing) is on and a result has arrived.
    pub gpu_time: Option<Duration>,
}

impl FrameStatistics {
    pub(super) fn count_upload(&mut self, bytes: usize) {
        self.uploads += 1;
        self.bytes_uploaded += bytes as u64;
    }
}

/// A ring of timer queries, so that reading one never stalls.
#[derive(Debug)]
pub(super) struct GpuTimer {
    queries: Vec<Handle>,
    /// How many frames have been begun, and how many have had their result read.
    begun: usize,
    read: usize,
    running: bool,
    latest: Option<Duration>,
}

const TIMER_QUERIES: usize = 4;

/// Global and not per device, since a cache that ages its entries by it may outlive a device.
static FRAMES_PRESENTED: AtomicU64 = AtomicU64::new(0);

impl GraphicsDevice {
    /// The statistics of the frame that was last presented.
    pub fn statistics(&self) -> FrameStatistics {
        self.presented
    }

    /// A counter that each `present` increments.
    #[cfg(feature = "font")]
    pub(crate) fn frame_number(&self) -> u64 {
        FRAMES_PRESENTED.load(Ordering::Relaxed)
    }

    /// The statistics of the current frame so far.
    pub(crate) fn frame(&mut self) -> &mut FrameStatistics {
        &mut self.backlog.frame
    }

    /// Enables or disables [`FrameStatistics::gpu_time`]. It is off by default, since timer queries have a small
    /// cost.
    ///
    /// # Errors
    ///
    /// [`Driver`](crate::ErrorKind::Driver) if the timer queries cannot be created.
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

    /// Publishes this frame's statistics and starts the next frame's.
    pub(super) fn publish_statistics(&mut self) -> Result<()> {
        FRAMES_PRESENTED.fetch_add(1, Ordering::Relaxed);
        self.presented = self.backlog.end_frame();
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
