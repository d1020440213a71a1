//! Clearing the bound targets.

use glam::Vec4;

use super::GraphicsDevice;
use crate::descriptor::ClearValue;
use crate::error::{Result, ensure};
use crate::graphics::{Color, DepthFormat};

/// The clear values for a target whose contents are discarded.
pub(super) const DISCARDED: ClearValue =
    ClearValue { color: Some([0.0, 0.0, 0.0, 1.0]), depth: Some(1.0), stencil: Some(0) };

/// The buffers that [`GraphicsDevice::clear_with`] clears, and their values.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
#[doc(alias = "ClearOptions")]
pub struct Clear(ClearValue);

impl Clear {
    /// Selects no buffer. Add buffers with the `with_` methods.
    pub const fn new() -> Self {
        Self(ClearValue { color: None, depth: None, stencil: None })
    }

    /// Clears every bound colour target to a [`Color`] or a `Vec4`. The value is not decoded from sRGB, and a float
    /// target does not clamp it.
    pub fn with_color(mut self, color: impl Into<Vec4>) -> Self {
        self.0.color = Some(color.into().to_array());
        self
    }

    /// Clears the depth buffer to a value from 0 to 1.
    pub const fn with_depth(mut self, depth: f32) -> Self {
        self.0.depth = Some(depth);
        self
    }

    /// Clears the stencil buffer.
    pub const fn with_stencil(mut self, stencil: u8) -> Self {
        self.0.stencil = Some(stencil);
        self
    }
}

impl GraphicsDevice {
    /// Clears the bound targets to `color`, depth to the viewport's `max_depth`, and stencil to 0.
    ///
    /// It clears the whole target, ignoring the viewport, scissor and write masks. For a target that stores [linear
    /// light](crate::RenderTargetOptions::linear_light), the colour is decoded from sRGB.
    ///
    /// # Errors
    ///
    /// [`Surface`](crate::ErrorKind::Surface) if the window has been destroyed.
    pub fn clear(&mut self, color: Color) -> Result<()> {
        let all = Clear::new()
            .with_color(self.clear_color(color))
            .with_depth(self.state.viewport.max_depth);
        self.clear_bound(all.with_stencil(0).0)
    }

    /// Clears only the buffers that `clear` selects: colour, depth, stencil or any combination.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if no buffer is selected, the colour is not finite,
    ///   or the depth is outside 0 to 1.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if the target lacks a selected buffer.
    pub fn clear_with(&mut self, clear: Clear) -> Result<()> {
        let (ClearValue { color, depth, stencil }, format) = (clear.0, self.depth_format());
        ensure!(
            clear != Clear::new(),
            InvalidArgument,
            "the clear selects no buffer; add a colour, depth or stencil value"
        );
        let (color, value) = (Vec4::from(color.unwrap_or_default()), depth.unwrap_or_default());
        ensure!(color.is_finite(), InvalidArgument, "a clear colour of {color} is not finite");
        ensure!(
            (0.0..=1.0).contains(&value),
            InvalidArgument,
            "a clear depth of {value} is outside 0 to 1"
        );
        ensure!(
            depth.is_none() || format != DepthFormat::None,
            InvalidOperation,
            "the target has no depth buffer to clear"
        );
        if stencil.is_some() {
            self.check_has_stencil()?;
        }
        self.clear_bound(clear.0)
    }

    pub(super) fn check_has_stencil(&self) -> Result<()> {
        let format = self.depth_format();
        ensure!(
            format == DepthFormat::Depth24Stencil8,
            InvalidOperation,
            "the target has DepthFormat::{format:?}; stencil needs Depth24Stencil8"
        );
        Ok(())
    }

    pub(super) fn clear_bound(&mut self, value: ClearValue) -> Result<()> {
        self.release_dropped()?;
        if let Some(depth) = value.depth {
            self.note_depth_clear(depth);
        }
        if value.color.is_some() {
            self.forget_linear_light();
        }
        let pass = self.begin_pass()?;
        (pass.pipeline, pass.program) = (None, None);
        self.backlog.flushed()?.clear(value)
    }
}
