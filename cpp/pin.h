// Rust passes enums and flags as numbers. These assertions check its numbers against the installed headers, at each
// gap and end of an enum.
#pragma once

#include <LLGL/LLGL.h>

#define CNA_PIN(value, number) \
    static_assert(static_cast<long>(LLGL::value) == (number), "these are not the headers of LLGL 0.04b")

CNA_PIN(Format::A8UNorm, 1);
CNA_PIN(Format::R32Float, 13);
CNA_PIN(Format::RG32SInt, 25);
CNA_PIN(Format::RG32Float, 26);
CNA_PIN(Format::RGB32UInt, 38);
CNA_PIN(Format::RGB32Float, 40);
CNA_PIN(Format::RGBA8UNorm, 42);
CNA_PIN(Format::RGBA32Float, 54);
CNA_PIN(Format::D16UNorm, 66);
CNA_PIN(Format::BC5SNorm, 79);
CNA_PIN(TextureType::Texture2DMSArray, 8);
CNA_PIN(SamplerAddressMode::MirrorOnce, 4);
CNA_PIN(SamplerFilter::Linear, 1);
CNA_PIN(PrimitiveTopology::TriangleStrip, 6);
CNA_PIN(PrimitiveTopology::Patches32, 40);
CNA_PIN(CompareOp::AlwaysPass, 7);
CNA_PIN(StencilOp::DecWrap, 7);
CNA_PIN(BlendOp::InvSrc1Alpha, 16);
CNA_PIN(LogicOp::Equiv, 16);
CNA_PIN(BlendArithmetic::Max, 4);
CNA_PIN(PolygonMode::Points, 2);
CNA_PIN(CullMode::Back, 2);
CNA_PIN(QueryType::PipelineStatistics, 6);
CNA_PIN(RenderConditionMode::ByRegionNoWaitInverted, 7);
CNA_PIN(StencilFace::Back, 2);
CNA_PIN(UniformType::Int1, 9);
CNA_PIN(UniformType::Float4x4, 29);
CNA_PIN(ShaderType::Vertex, 1);
CNA_PIN(ShaderType::Fragment, 5);
CNA_PIN(ShaderType::Compute, 6);
CNA_PIN(ResourceType::Sampler, 3);
CNA_PIN(AttachmentLoadOp::Clear, 2);
CNA_PIN(BindFlags::ConstantBuffer, 1 << 2);
CNA_PIN(BindFlags::StreamOutputBuffer, 1 << 3);
CNA_PIN(BindFlags::IndirectBuffer, 1 << 4);
CNA_PIN(BindFlags::Sampled, 1 << 5);
CNA_PIN(BindFlags::DepthStencilAttachment, 1 << 8);
CNA_PIN(BindFlags::CopySrc, 1 << 10);
CNA_PIN(BindFlags::CopyDst, 1 << 11);
CNA_PIN(CPUAccessFlags::ReadWrite, 3);
CNA_PIN(MiscFlags::FixedSamples, 1 << 1);
CNA_PIN(MiscFlags::NoInitialData, 1 << 3);
CNA_PIN(BarrierFlags::Storage, 3);
CNA_PIN(ClearFlags::Stencil, 1 << 2);
CNA_PIN(CommandBufferFlags::Secondary, 1 << 0);
CNA_PIN(CommandBufferFlags::ImmediateSubmit, 1 << 2);

#undef CNA_PIN
