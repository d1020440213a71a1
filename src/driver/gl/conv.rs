//! Converts LLGL's enums to OpenGL's.

use crate::descriptor::{
    BlendArithmetic, CompareOp, PolygonMode, PrimitiveTopology, QueryType, SamplerAddressMode,
    SamplerFilter, StencilOp, TextureType,
};
use crate::opengl::texture_target;

pub(super) fn topology(topology: PrimitiveTopology) -> u32 {
    match topology {
        PrimitiveTopology::PointList => glow::POINTS,
        PrimitiveTopology::LineList => glow::LINES,
        PrimitiveTopology::LineStrip => glow::LINE_STRIP,
        PrimitiveTopology::TriangleList => glow::TRIANGLES,
        PrimitiveTopology::TriangleStrip => glow::TRIANGLE_STRIP,
        _ => unreachable!("XNA has no adjacency and no patches"),
    }
}

/// LLGL and OpenGL list the comparisons in the same order.
pub(super) fn compare(op: CompareOp) -> u32 {
    glow::NEVER + op as u32
}

pub(super) fn stencil_op(op: StencilOp) -> u32 {
    match op {
        StencilOp::Keep => glow::KEEP,
        StencilOp::Zero => glow::ZERO,
        StencilOp::Replace => glow::REPLACE,
        StencilOp::IncClamp => glow::INCR,
        StencilOp::DecClamp => glow::DECR,
        StencilOp::Invert => glow::INVERT,
        StencilOp::IncWrap => glow::INCR_WRAP,
        StencilOp::DecWrap => glow::DECR_WRAP,
    }
}

pub(super) fn blend_arithmetic(arithmetic: BlendArithmetic) -> u32 {
    match arithmetic {
        BlendArithmetic::Add => glow::FUNC_ADD,
        BlendArithmetic::Subtract => glow::FUNC_SUBTRACT,
        BlendArithmetic::RevSubtract => glow::FUNC_REVERSE_SUBTRACT,
        BlendArithmetic::Min => glow::MIN,
        BlendArithmetic::Max => glow::MAX,
    }
}

pub(super) fn polygon_mode(mode: PolygonMode) -> u32 {
    match mode {
        PolygonMode::Fill => glow::FILL,
        PolygonMode::Wireframe => glow::LINE,
        PolygonMode::Points => glow::POINT,
    }
}

pub(super) fn query_target(query_type: QueryType) -> u32 {
    match query_type {
        QueryType::SamplesPassed => glow::SAMPLES_PASSED,
        QueryType::TimeElapsed => glow::TIME_ELAPSED,
        _ => unreachable!("the renderer counts only samples and time"),
    }
}

/// The OpenGL target for one layer's image: a cube map has one per face.
pub(super) fn image_target(texture_type: TextureType, layer: u32) -> u32 {
    match texture_type {
        TextureType::TextureCube => glow::TEXTURE_CUBE_MAP_POSITIVE_X + layer,
        other => texture_target(other),
    }
}

pub(super) fn address_mode(mode: SamplerAddressMode) -> u32 {
    match mode {
        SamplerAddressMode::Repeat => glow::REPEAT,
        SamplerAddressMode::Mirror => glow::MIRRORED_REPEAT,
        SamplerAddressMode::Clamp => glow::CLAMP_TO_EDGE,
        SamplerAddressMode::Border => glow::CLAMP_TO_BORDER,
        SamplerAddressMode::MirrorOnce => glow::MIRROR_CLAMP_TO_EDGE,
    }
}

pub(super) fn mag_filter(filter: SamplerFilter) -> u32 {
    match filter {
        SamplerFilter::Nearest => glow::NEAREST,
        SamplerFilter::Linear => glow::LINEAR,
    }
}

pub(super) fn min_filter(filter: SamplerFilter, between_levels: SamplerFilter) -> u32 {
    match (filter, between_levels) {
        (SamplerFilter::Nearest, SamplerFilter::Nearest) => glow::NEAREST_MIPMAP_NEAREST,
        (SamplerFilter::Nearest, SamplerFilter::Linear) => glow::NEAREST_MIPMAP_LINEAR,
        (SamplerFilter::Linear, SamplerFilter::Nearest) => glow::LINEAR_MIPMAP_NEAREST,
        (SamplerFilter::Linear, SamplerFilter::Linear) => glow::LINEAR_MIPMAP_LINEAR,
    }
}
