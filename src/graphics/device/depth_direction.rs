//! Which way the depths in a target run. Reversed depths and ordinary ones cannot be compared, and a mix
//! would hide a whole scene.

use std::cell::Cell;

use super::GraphicsDevice;
#[cfg(feature = "gltf")]
use super::clear::Clear;
#[cfg(feature = "gltf")]
use crate::error::{Result, ensure};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::graphics) enum DepthDirection {
    /// It stands as an ordinary clear left it, and so can still become either.
    #[default]
    Blank,
    /// It has been written since an ordinary clear.
    Forward,
    /// A scene with a reversed projection has been drawn into it.
    #[cfg(feature = "gltf")]
    Reversed,
    /// The game has cleared it to a depth of its own choice.
    Unknown,
}

impl GraphicsDevice {
    /// Of the bound target.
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

    /// Checks that a scene's depths can be compared with those that the bound target holds.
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

    /// Readies the bound target for reversed depths. If it is blank, it is cleared to 0, their far plane.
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
