//! Viewports and scissors.

use super::{PassTarget, Recorder, RenderPassEncoder};
use crate::descriptor::{Scissor, Viewport};
use crate::error::{Result, ensure};
use crate::llgl::ffi;

/// The largest viewport coordinate that OpenGL guarantees.
const MAX_VIEWPORT: f32 = 32767.0;
/// The number that LLGL accepts and OpenGL guarantees.
const MAX_COUNT: usize = 16;

/// The viewports and scissors as passed to LLGL: each is an array and its used length.
pub(super) struct Rectangles {
    viewports: ([ffi::Viewport; MAX_COUNT], usize),
    scissors: ([ffi::Scissor; MAX_COUNT], usize),
}

impl Rectangles {
    pub fn covering(target: &PassTarget) -> Self {
        let whole = target.whole();
        let (width, height) = (whole.width as f32, whole.height as f32);
        let viewport = ffi::Viewport { width, height, max_depth: 1.0, ..Default::default() };
        Self { viewports: ([viewport; MAX_COUNT], 1), scissors: ([whole; MAX_COUNT], 1) }
    }
}

fn check_count(count: usize, what: &str) -> Result<()> {
    ensure!(
        (1..=MAX_COUNT).contains(&count),
        OutOfRange,
        "{count} {what} are outside the limit of 1 to {MAX_COUNT}"
    );
    Ok(())
}

/// The y coordinate to pass to LLGL for a rectangle's top edge.
fn first_row(target: &PassTarget, top: f32, height: f32) -> f32 {
    if target.is_bottom_up() { target.resolution().height as f32 - top - height } else { top }
}

impl RenderPassEncoder {
    /// Sets the viewport, in pixels from the target's top left.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if a size is negative, a number is NaN or
    /// beyond ±32767, or a depth is outside 0…1.
    pub fn set_viewport(&self, viewport: Viewport) -> Result<()> {
        self.set_viewports(&[viewport])
    }

    /// Sets the viewport array that a shader indexes with `gl_ViewportIndex`. Entries beyond it are unspecified.
    ///
    /// # Errors
    ///
    /// As for [`set_viewport`](Self::set_viewport). There must be 1 to 16.
    pub fn set_viewports(&self, viewports: &[Viewport]) -> Result<()> {
        let mut this = self.record_primary()?;
        check_count(viewports.len(), "viewports")?;
        for viewport @ &Viewport { x, y, width, height, min_depth, max_depth } in viewports {
            ensure!(
                [x.abs(), y.abs(), width, height].iter().all(|n| (0.0..=MAX_VIEWPORT).contains(n))
                    && [min_depth, max_depth].iter().all(|n| (0.0..=1.0).contains(n)),
                OutOfRange,
                "{viewport:?} is outside the limits of {MAX_VIEWPORT} pixels and depth 0 to 1"
            );
        }
        let pass = this.open_pass_mut();
        let (held, count) = &mut pass.rectangles.viewports;
        for (held, &Viewport { x, y, width, height, min_depth, max_depth }) in
            held.iter_mut().zip(viewports)
        {
            let y = first_row(&pass.target, y, height);
            *held = ffi::Viewport { x, y, width, height, min_depth, max_depth };
        }
        *count = viewports.len();
        // LLGL truncates a single viewport to integers, but not an array of them.
        let ffi::Viewport { x, y, width, height, .. } = held[0];
        if *count == 1 && [x, y, width, height].iter().any(|n| n.fract() != 0.0) {
            (held[1], *count) = (held[0], 2);
        }
        this.apply_viewports();
        Ok(())
    }

    /// Sets the scissor rectangle of every viewport. It applies to pipelines that enable the scissor test.
    ///
    /// # Errors
    ///
    /// Only [the errors common to all commands](super::CommandBuffer).
    pub fn set_scissor(&self, scissor: Scissor) -> Result<()> {
        self.set_scissors(&[scissor])
    }

    /// Sets one scissor rectangle per viewport. Entries beyond them are unspecified.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) unless there are 1 to 16.
    pub fn set_scissors(&self, scissors: &[Scissor]) -> Result<()> {
        let mut this = self.record_primary()?;
        check_count(scissors.len(), "scissors")?;
        let pass = this.open_pass_mut();
        let (held, count) = &mut pass.rectangles.scissors;
        for (held, &Scissor { x, y, width, height }) in held.iter_mut().zip(scissors) {
            let y = first_row(&pass.target, y.into(), height.into()) as i32;
            *held = ffi::Scissor { x: x.into(), y, width: width.into(), height: height.into() };
        }
        *count = scissors.len();
        this.apply_scissors();
        Ok(())
    }
}

impl Recorder {
    pub(super) fn apply_viewports(&self) {
        let (viewports, count) = &self.open_pass().rectangles.viewports;
        // SAFETY: the buffer is recording, and the device has arrays of 16 viewports.
        unsafe { ffi::set_viewports(self.raw(), &viewports[..*count]) };
    }

    pub(super) fn apply_scissors(&self) {
        let (scissors, count) = &self.open_pass().rectangles.scissors;
        // SAFETY: as above.
        unsafe { ffi::set_scissors(self.raw(), &scissors[..*count]) };
    }

    /// Sets a temporary scissor for internal use. `apply_scissors` restores the user's.
    pub(super) fn set_temporary_scissor(&self, scissor: ffi::Scissor) {
        // SAFETY: the buffer is recording.
        unsafe { ffi::set_scissors(self.raw(), &[scissor]) };
    }
}
