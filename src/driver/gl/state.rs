//! Fixed-function state, with redundant state changes filtered out.

use glow::HasContext;

use super::conv;
use super::objects::Pipeline;
use crate::descriptor::{
    BlendDescriptor, CullMode, DepthDescriptor, GraphicsState, RasterizerDescriptor,
    StencilDescriptor,
};
use crate::opengl::{Gl, blend_factors};

/// A shadow copy of OpenGL's state. `None` means unknown.
#[derive(Default)]
pub(super) struct StateCache {
    depth: Option<DepthDescriptor>,
    stencil: Option<StencilDescriptor>,
    rasterizer: Option<RasterizerDescriptor>,
    blend: Option<Blending>,
    /// The hash of the depth, stencil, rasterizer and built-in variable states.
    all_but_blend: Option<u64>,
}

fn changes<T: PartialEq + Copy>(held: &mut Option<T>, wanted: &T) -> bool {
    let differs = held.as_ref() != Some(wanted);
    if differs {
        *held = Some(*wanted);
    }
    differs
}

impl StateCache {
    #[inline]
    pub fn apply(&mut self, gl: &Gl, pipeline: &Pipeline) {
        if self.all_but_blend.replace(pipeline.all_but_blend) != Some(pipeline.all_but_blend) {
            self.apply_all_but_blend(gl, &pipeline.state);
        }
        apply_blend(gl, self.blend.as_ref(), &pipeline.blend);
        self.blend = Some(pipeline.blend);
    }

    fn apply_all_but_blend(&mut self, gl: &Gl, state: &GraphicsState) {
        if changes(&mut self.depth, &state.depth) {
            apply_depth(gl, &state.depth);
        }
        if changes(&mut self.stencil, &state.stencil) {
            apply_stencil(gl, &state.stencil);
        }
        if changes(&mut self.rasterizer, &state.rasterizer) {
            apply_rasterizer(gl, &state.rasterizer);
        }
        gl.set_built_ins(state.built_ins);
    }

    pub fn set_stencil_reference(&mut self, gl: &Gl, reference: u8) {
        if let Some(stencil) = &mut self.stencil {
            (stencil.reference, self.all_but_blend) = (reference, None);
            apply_stencil(gl, stencil);
        }
    }

    /// Disables the scissor test and enables all writes, for clears and copies.
    pub fn enable_all_writes(&mut self, gl: &Gl) {
        self.all_but_blend = None;
        if self.rasterizer.is_none_or(|rasterizer| rasterizer.scissor_test_enabled) {
            gl.set_enabled(glow::SCISSOR_TEST, false);
            self.rasterizer = None;
        }
        // SAFETY: the context is current, and the calls take no pointer.
        unsafe {
            if self.depth.is_none_or(|depth| !depth.write_enabled) {
                gl.api.depth_mask(true);
                self.depth = None;
            }
            if self.stencil.is_none_or(|s| s.front.write_mask & s.back.write_mask != u8::MAX) {
                gl.api.stencil_mask(u32::MAX);
                self.stencil = None;
            }
            if self.blend.is_none_or(|blend| blend.color_masks != [0xF; 8]) {
                gl.api.color_mask(true, true, true, true);
                self.blend = None;
            }
        }
    }
}

fn apply_depth(gl: &Gl, depth: &DepthDescriptor) {
    gl.set_enabled(glow::DEPTH_TEST, depth.test_enabled);
    // SAFETY: the context is current, and the calls take no pointer.
    unsafe {
        gl.api.depth_mask(depth.write_enabled);
        gl.api.depth_func(conv::compare(depth.compare_op));
    }
}

fn apply_stencil(gl: &Gl, stencil: &StencilDescriptor) {
    gl.set_enabled(glow::STENCIL_TEST, stencil.test_enabled);
    for (side, face) in [(glow::FRONT, &stencil.front), (glow::BACK, &stencil.back)] {
        let [fail, depth_fail, pass] =
            [face.stencil_fail_op, face.depth_fail_op, face.depth_pass_op].map(conv::stencil_op);
        let compare = conv::compare(face.compare_op);
        // SAFETY: the context is current, and the calls take no pointer.
        unsafe {
            gl.api.stencil_op_separate(side, fail, depth_fail, pass);
            gl.api.stencil_func_separate(
                side,
                compare,
                stencil.reference.into(),
                face.read_mask.into(),
            );
            gl.api.stencil_mask_separate(side, face.write_mask.into());
        }
    }
}

fn apply_rasterizer(gl: &Gl, rasterizer: &RasterizerDescriptor) {
    let (units, slope) =
        (rasterizer.depth_bias_constant_factor, rasterizer.depth_bias_slope_factor);
    gl.set_enabled(glow::CULL_FACE, rasterizer.cull_mode != CullMode::Disabled);
    gl.set_enabled(glow::SCISSOR_TEST, rasterizer.scissor_test_enabled);
    gl.set_enabled(glow::DEPTH_CLAMP, rasterizer.depth_clamp_enabled);
    gl.set_enabled(glow::MULTISAMPLE, rasterizer.multi_sample_enabled);
    gl.set_enabled(glow::POLYGON_OFFSET_FILL, units != 0.0 || slope != 0.0);
    gl.set_enabled(glow::POLYGON_OFFSET_LINE, units != 0.0 || slope != 0.0);
    let culled = if rasterizer.cull_mode == CullMode::Front { glow::FRONT } else { glow::BACK };
    // SAFETY: the context is current, and the calls take no pointer.
    unsafe {
        gl.api.cull_face(culled);
        gl.api.front_face(if rasterizer.front_ccw { glow::CCW } else { glow::CW });
        gl.api.polygon_mode(glow::FRONT_AND_BACK, conv::polygon_mode(rasterizer.polygon_mode));
        gl.api.polygon_offset(slope, units);
    }
}

/// A blend state as OpenGL's calls take it. Attachments differ in their write masks only.
#[derive(Clone, Copy)]
pub(super) struct Blending {
    factors: [u32; 4],
    equations: [u32; 2],
    color_masks: [u8; 8],
    sample_mask: u32,
    is_enabled: bool,
}

impl From<&BlendDescriptor> for Blending {
    fn from(blend: &BlendDescriptor) -> Self {
        let first = &blend.targets[0];
        Self {
            factors: blend_factors(first),
            equations: [first.color_arithmetic, first.alpha_arithmetic].map(conv::blend_arithmetic),
            color_masks: blend
                .targets
                .map(|own| if blend.independent_blend_enabled { own } else { *first }.color_mask),
            sample_mask: blend.sample_mask,
            is_enabled: first.blend_enabled,
        }
    }
}

#[inline]
fn apply_blend(gl: &Gl, held: Option<&Blending>, wanted: &Blending) {
    let Blending { factors, equations, color_masks, sample_mask, is_enabled } = *wanted;
    if held.is_none_or(|held| held.is_enabled != is_enabled) {
        gl.set_enabled(glow::BLEND, is_enabled);
    }
    if held.is_none_or(|held| held.factors != factors) {
        gl.set_blend_factors(factors);
    }
    if held.is_none_or(|held| held.sample_mask != sample_mask) {
        gl.set_sample_mask(sample_mask);
    }
    // SAFETY: the context is current, and the calls take no pointer.
    unsafe {
        if held.is_none_or(|held| held.equations != equations) {
            gl.api.blend_equation_separate(equations[0], equations[1]);
        }
        if held.is_none_or(|held| held.color_masks != color_masks) {
            let channels = |mask: u8| [1, 2, 4, 8].map(|bit| mask & bit != 0);
            let [r, g, b, a] = channels(color_masks[0]);
            gl.api.color_mask(r, g, b, a);
            for (slot, mask) in (0..).zip(color_masks).filter(|&(_, mask)| mask != color_masks[0]) {
                let [r, g, b, a] = channels(mask);
                gl.api.color_mask_draw_buffer(slot, r, g, b, a);
            }
        }
    }
}
