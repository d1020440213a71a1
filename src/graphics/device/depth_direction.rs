//! Tracks whether a target's depth is reversed-Z. Reversed and conventional depths cannot be compared, and mixing
//! them would hide a whole scene.

use std::cell::Cell;

use super::GraphicsDevice;
#[cfg(feature = "gltf")]
use super::clear::Clear;
#[cfg(feature = "gltf")]
use crate::error::{Result, ensure};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::graphics) enum DepthDirection {
    /// Cleared to the far plane and not written since, so either direction can still be used.
    #[default]
    Blank,
    /// Written with conventional depth since the last clear.
    Forward,
    /// A scene with a reversed projection has been drawn into it.
    #[cfg(feature = "gltf")]
    Reversed,
    /// Cleared by the game to some other depth.
    Unknown,
}

impl GraphicsDevice {
    /// The depth direction of the bound target.
    fn depth_direction(&self) -> &Cell<DepthDirection> {
        self.targets.first().map_or(&self.depth_direction, |target| target.depth_direction())
    }

    pub(super) fn note_depth_clear(&self, depth: f32) {
        let is_far = depth >= self.state.viewport.max_depth;
        self.depth_direction().set(if is_far {
            DepthDirection::Blank
        } else {
            DepthDirection::Unknown
        });
    }

    pub(super) fn note_depth_write(&self) {
        if self.depth_direction().get() == DepthDirection::Blank && !self.state.is_preparing {
            self.depth_direction().set(DepthDirection::Forward);
        }
    }

    /// Checks that a scene's depth direction is compatible with the contents of the bound depth buffer.
    #[cfg(feature = "gltf")]
    pub(crate) fn check_depth_direction(&self, is_reversed: bool) -> Result<()> {
        let (opposite, own, held) = match is_reversed {
            true => (DepthDirection::Forward, "reversed", "been written since it was cleared to 1"),
            false => (DepthDirection::Reversed, "not reversed", "been drawn with a reversed one"),
        };
        ensure!(
            self.depth_direction().get() != opposite || self.state.is_preparing,
            InvalidOperation,
            "the projection is {own}, but the target's depth has {held}, and would hide the scene; \
             clear the depth to {} first",
            u8::from(!is_reversed)
        );
        Ok(())
    }

    /// Prepares the bound target for reversed-Z. If its depth is blank, it is cleared to 0, the reversed far plane.
    #[cfg(feature = "gltf")]
    pub(crate) fn reverse_depth(&mut self) -> Result<()> {
        if self.state.is_preparing {
            return Ok(());
        }
        if self.depth_direction().get() == DepthDirection::Blank {
            self.clear_with(Clear::new().with_depth(0.0))?;
        }
        self.depth_direction().set(DepthDirection::Reversed);
        Ok(())
    }
}
