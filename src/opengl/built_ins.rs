//! The OpenGL state that GLSL's built-in variables depend on.

use super::Gl;
use crate::descriptor::BuiltInDescriptor;

/// Compatibility profile enums, which glow does not define. Both drivers use that profile.
const POINT_SPRITE: u32 = 0x8861;
const VERTEX_PROGRAM_TWO_SIDE: u32 = 0x8643;

impl Gl {
    /// Sets the state until the next call. Clears and copies do not depend on it.
    #[inline]
    pub fn set_built_ins(&self, wanted: BuiltInDescriptor) {
        if self.built_ins.get() != wanted {
            self.change_built_ins(wanted);
        }
    }

    fn change_built_ins(&self, wanted: BuiltInDescriptor) {
        self.built_ins.set(wanted);
        for plane in 0..u8::BITS {
            let is_enabled = wanted.clip_distance_mask >> plane & 1 != 0;
            self.set_enabled(glow::CLIP_DISTANCE0 + plane, is_enabled);
        }
        self.set_enabled(glow::PROGRAM_POINT_SIZE, wanted.point_size_enabled);
        self.set_enabled(POINT_SPRITE, wanted.point_coord_enabled);
        self.set_enabled(VERTEX_PROGRAM_TWO_SIDE, wanted.back_color_enabled);
    }
}
