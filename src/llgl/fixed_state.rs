//! Converts fixed-function state for the bridge.

use super::{RenderingCapabilities, ffi};
use crate::descriptor::{
    BlendDescriptor, BlendOp, BlendTargetDescriptor, GraphicsState, RasterizerDescriptor,
    StencilDescriptor, StencilFaceDescriptor,
};
use crate::error::{Result, ensure};

pub(super) fn check_supported(
    state: &RasterizerDescriptor,
    caps: &RenderingCapabilities,
) -> Result<()> {
    let (has, width, widest) = (&caps.features, state.line_width, caps.limits.max_line_width);
    ensure!(
        (1.0..=widest as f32).contains(&width),
        OutOfRange,
        "a line width of {width} is outside the limit of 1 to {widest}"
    );
    ensure!(
        has.has_conservative_rasterization || !state.conservative_rasterization,
        Unsupported,
        "the device has no conservative rasterization"
    );
    ensure!(
        has.has_depth_bias_clamp || state.depth_bias_clamp == 0.0,
        Unsupported,
        "the device has no clamp for the depth bias"
    );
    Ok(())
}

/// Whether blending reads the fragment shader's second output.
pub(super) fn is_dual_source(blend: &BlendDescriptor) -> bool {
    let used = if blend.independent_blend_enabled { blend.targets.len() } else { 1 };
    let enabled = blend.targets[..used].iter().filter(|target| target.blend_enabled);
    let mut factors = enabled.flat_map(|t| [t.src_color, t.dst_color, t.src_alpha, t.dst_alpha]);
    factors.any(|factor| factor as u32 >= BlendOp::Src1Color as u32)
}

pub(super) fn native_state(state: &GraphicsState) -> Result<ffi::GraphicsState> {
    let GraphicsState { primitive_topology, depth, stencil, rasterizer, blend, built_ins: _ } =
        state;
    let bias = [
        rasterizer.depth_bias_constant_factor,
        rasterizer.depth_bias_slope_factor,
        rasterizer.depth_bias_clamp,
    ];
    // LLGL sorts its state pool by these values, and a NaN would break the ordering.
    ensure!(
        bias.iter().all(|n| n.is_finite()),
        InvalidArgument,
        "depth bias {bias:?} is not finite"
    );
    check_blend_factor(blend.blend_factor)?;
    ensure!(
        !(blend.independent_blend_enabled && is_dual_source(blend)),
        InvalidArgument,
        "dual-source blending allows one attachment, so it cannot be independent"
    );
    for mask in blend.targets.map(|target| target.color_mask) {
        ensure!(mask <= 0xF, OutOfRange, "colour mask {mask:#x} has bits above 0xf");
    }
    Ok(ffi::GraphicsState {
        topology: *primitive_topology as u32,
        depth_test: depth.test_enabled,
        depth_write: depth.write_enabled,
        depth_compare_op: depth.compare_op as u32,
        stencil_test: stencil.test_enabled,
        stencil_faces: stencil_faces(stencil),
        polygon_mode: rasterizer.polygon_mode as u32,
        cull_mode: rasterizer.cull_mode as u32,
        front_ccw: rasterizer.front_ccw,
        depth_bias: bias[0],
        slope_depth_bias: bias[1],
        depth_bias_clamp: bias[2],
        discard: rasterizer.discard_enabled,
        anti_aliased_lines: rasterizer.anti_aliased_line_enabled,
        conservative: rasterizer.conservative_rasterization,
        // LLGL's state pool ignores `discard`, so such a state gets a line width that no other has.
        line_width: if rasterizer.discard_enabled { 0.5 } else { rasterizer.line_width },
        depth_clamp: rasterizer.depth_clamp_enabled,
        scissor_test: rasterizer.scissor_test_enabled,
        multi_sample: rasterizer.multi_sample_enabled,
        alpha_to_coverage: blend.alpha_to_coverage_enabled,
        independent_blend: blend.independent_blend_enabled,
        logic_op: blend.logic_op as u32,
        blend_targets: blend.targets.each_ref().map(blend_target),
    })
}

pub(super) fn check_blend_factor(factor: [f32; 4]) -> Result<()> {
    let finite = factor.iter().all(|n| n.is_finite());
    ensure!(finite, InvalidArgument, "blend factor {factor:?} is not finite");
    Ok(())
}

/// LLGL's state pool treats two-sided states as equal if their front faces are. So the front masks also encode the
/// back face, in bits that an 8-bit stencil buffer ignores.
fn stencil_faces(stencil: &StencilDescriptor) -> [ffi::StencilFace; 2] {
    let [mut front, back] = [&stencil.front, &stencil.back].map(stencil_face);
    if stencil.front != stencil.back {
        let ops = [back.stencil_fail_op, back.depth_fail_op, back.depth_pass_op, back.compare_op];
        front.read_mask |= ops.into_iter().fold(0, |bits, op| bits << 3 | op) << 8;
        front.write_mask |= back.read_mask << 16 | back.write_mask << 8;
    }
    [front, back]
}

fn stencil_face(face: &StencilFaceDescriptor) -> ffi::StencilFace {
    ffi::StencilFace {
        stencil_fail_op: face.stencil_fail_op as u32,
        depth_fail_op: face.depth_fail_op as u32,
        depth_pass_op: face.depth_pass_op as u32,
        compare_op: face.compare_op as u32,
        read_mask: face.read_mask.into(),
        write_mask: face.write_mask.into(),
    }
}

fn blend_target(target: &BlendTargetDescriptor) -> ffi::BlendTarget {
    ffi::BlendTarget {
        enabled: target.blend_enabled,
        src_color: target.src_color as u32,
        dst_color: target.dst_color as u32,
        color_arithmetic: target.color_arithmetic as u32,
        src_alpha: target.src_alpha as u32,
        dst_alpha: target.dst_alpha as u32,
        alpha_arithmetic: target.alpha_arithmetic as u32,
        color_mask: target.color_mask,
    }
}
