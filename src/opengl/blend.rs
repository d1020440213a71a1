//! Blend factors.

use glow::HasContext;

use super::Gl;
use crate::descriptor::{BlendOp, BlendTargetDescriptor};

/// The arguments of `glBlendFuncSeparate`.
pub(crate) fn blend_factors(target: &BlendTargetDescriptor) -> [u32; 4] {
    [target.src_color, target.dst_color, target.src_alpha, target.dst_alpha].map(blend_op)
}

impl Gl {
    #[inline]
    pub fn set_blend_factors(&self, [a, b, c, d]: [u32; 4]) {
        // SAFETY: the context is current, and the call takes no pointer.
        unsafe { self.api.blend_func_separate(a, b, c, d) };
    }
}

fn blend_op(op: BlendOp) -> u32 {
    match op {
        BlendOp::Zero => glow::ZERO,
        BlendOp::One => glow::ONE,
        BlendOp::SrcColor => glow::SRC_COLOR,
        BlendOp::InvSrcColor => glow::ONE_MINUS_SRC_COLOR,
        BlendOp::SrcAlpha => glow::SRC_ALPHA,
        BlendOp::InvSrcAlpha => glow::ONE_MINUS_SRC_ALPHA,
        BlendOp::DstColor => glow::DST_COLOR,
        BlendOp::InvDstColor => glow::ONE_MINUS_DST_COLOR,
        BlendOp::DstAlpha => glow::DST_ALPHA,
        BlendOp::InvDstAlpha => glow::ONE_MINUS_DST_ALPHA,
        BlendOp::SrcAlphaSaturate => glow::SRC_ALPHA_SATURATE,
        BlendOp::BlendFactor => glow::CONSTANT_COLOR,
        BlendOp::InvBlendFactor => glow::ONE_MINUS_CONSTANT_COLOR,
        BlendOp::Src1Color => glow::SRC1_COLOR,
        BlendOp::InvSrc1Color => glow::ONE_MINUS_SRC1_COLOR,
        BlendOp::Src1Alpha => glow::SRC1_ALPHA,
        BlendOp::InvSrc1Alpha => glow::ONE_MINUS_SRC1_ALPHA,
    }
}
