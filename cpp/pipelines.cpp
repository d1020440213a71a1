// Shaders, layouts, resource heaps and pipeline states.
#include <algorithm>

#include "cna-llgl/src/llgl/ffi.rs.h"

namespace cna {
namespace {

rust::String text(const LLGL::StringLiteral& name) { return rust::String::lossy(name.c_str()); }

Report from_llgl(const LLGL::Report* report) {
    if (report == nullptr) return {{}, false};
    return {rust::String::lossy(report->GetText()), report->HasErrors()};
}

std::vector<LLGL::BindingDescriptor> to_llgl(const rust::Vec<Binding>& bindings) {
    std::vector<LLGL::BindingDescriptor> out;
    for (const Binding& binding : bindings)
        out.emplace_back(std::string(binding.name), LLGL::ResourceType(binding.resource_type), binding.bind_flags,
                         LLGL::StageFlags::AllStages, LLGL::BindingSlot{binding.slot});
    return out;
}

std::vector<LLGL::ResourceViewDescriptor> to_llgl(Slice<View> views) {
    std::vector<LLGL::ResourceViewDescriptor> out;
    for (const View& view : views)
        out.emplace_back(view.resource).bufferView = {LLGL::Format::Undefined, view.offset, view.size};
    return out;
}

LLGL::StencilFaceDescriptor to_llgl(const StencilFace& in) {
    LLGL::StencilFaceDescriptor face;
    face.stencilFailOp = LLGL::StencilOp(in.stencil_fail_op);
    face.depthFailOp = LLGL::StencilOp(in.depth_fail_op);
    face.depthPassOp = LLGL::StencilOp(in.depth_pass_op);
    face.compareOp = LLGL::CompareOp(in.compare_op);
    face.readMask = in.read_mask;
    face.writeMask = in.write_mask;
    return face;
}

LLGL::BlendTargetDescriptor blend_target(const BlendTarget& in) {
    LLGL::BlendTargetDescriptor target;
    target.blendEnabled = in.enabled;
    target.srcColor = LLGL::BlendOp(in.src_color);
    target.dstColor = LLGL::BlendOp(in.dst_color);
    target.colorArithmetic = LLGL::BlendArithmetic(in.color_arithmetic);
    target.srcAlpha = LLGL::BlendOp(in.src_alpha);
    target.dstAlpha = LLGL::BlendOp(in.dst_alpha);
    target.alphaArithmetic = LLGL::BlendArithmetic(in.alpha_arithmetic);
    target.colorMask = in.color_mask;
    return target;
}

}  // namespace

LLGL::Shader* create_shader(System* system, uint32_t kind, rust::Str source, Slice<Attribute> inputs,
                            Slice<Attribute> outputs) {
    // LLGL ignores sourceSize and reads up to the NUL.
    const std::string terminated(source);
    LLGL::ShaderDescriptor desc{LLGL::ShaderType(kind), terminated.c_str()};
    desc.sourceType = LLGL::ShaderSourceType::CodeString;
    desc.vertex.inputAttribs = to_llgl(inputs);
    desc.vertex.outputAttribs = to_llgl(outputs);
    return system->llgl->CreateShader(desc);
}

Report shader_report(LLGL::Shader* shader) { return from_llgl(shader->GetReport()); }

Reflection reflect_shader(LLGL::Shader* shader) {
    LLGL::ShaderReflection in;
    shader->Reflect(in);
    Reflection out;
    for (const auto& resource : in.resources) {
        const LLGL::BindingDescriptor& binding = resource.binding;
        out.resources.push_back({text(binding.name), uint32_t(binding.type), binding.bindFlags, binding.slot.index});
    }
    for (const auto& uniform : in.uniforms)
        out.uniforms.push_back({text(uniform.name), uint32_t(uniform.type), uniform.arraySize});
    for (const auto& attribute : in.vertex.inputAttribs)
        out.attributes.push_back({text(attribute.name), uint32_t(attribute.format), attribute.location, 0, 0, 0});
    return out;
}

LLGL::PipelineLayout* create_pipeline_layout(System* system, const Layout& in) {
    LLGL::PipelineLayoutDescriptor desc;
    desc.heapBindings = to_llgl(in.heap_bindings);
    desc.bindings = to_llgl(in.bindings);
    for (const Uniform& uniform : in.uniforms)
        desc.uniforms.emplace_back(std::string(uniform.name), LLGL::UniformType(uniform.kind), uniform.array_size);
    for (const StaticSampler& sampler : in.static_samplers)
        desc.staticSamplers.emplace_back(std::string(sampler.name), LLGL::StageFlags::AllStages,
                                         LLGL::BindingSlot{sampler.slot}, to_llgl(sampler.sampler));
    for (const Combined& pair : in.combined)
        desc.combinedTextureSamplers.push_back(
            {std::string(pair.name), std::string(pair.texture), std::string(pair.sampler), pair.slot});
    desc.barrierFlags = in.barrier_flags;
    return system->llgl->CreatePipelineLayout(desc);
}

LLGL::ResourceHeap* create_resource_heap(System* system, LLGL::PipelineLayout* layout, Slice<View> views) {
    return system->llgl->CreateResourceHeap({layout, uint32_t(views.size())}, to_llgl(views));
}

void write_resource_heap(System* system, LLGL::ResourceHeap* heap, uint32_t first, Slice<View> views) {
    system->llgl->WriteResourceHeap(*heap, first, to_llgl(views));
}

LLGL::PipelineCache* create_pipeline_cache(System* system, Slice<uint8_t> blob) {
    return system->llgl->CreatePipelineCache(blob.empty() ? LLGL::Blob{} : LLGL::Blob::CreateCopy(blob.data(), blob.size()));
}

rust::Vec<uint8_t> pipeline_cache_blob(LLGL::PipelineCache* cache) {
    const LLGL::Blob blob = cache->GetBlob();
    rust::Vec<uint8_t> out;
    out.reserve(blob.GetSize());
    std::copy_n(static_cast<const uint8_t*>(blob.GetData()), blob.GetSize(), std::back_inserter(out));
    return out;
}

LLGL::PipelineState* create_graphics_pipeline(System* system, LLGL::PipelineLayout* layout, LLGL::RenderPass* pass,
                                              const Stages& stages, const GraphicsState& in,
                                              LLGL::PipelineCache* cache) {
    LLGL::GraphicsPipelineDescriptor desc;
    desc.pipelineLayout = layout;
    desc.renderPass = pass;
    desc.vertexShader = stages.vertex;
    desc.tessControlShader = stages.tess_control;
    desc.tessEvaluationShader = stages.tess_evaluation;
    desc.geometryShader = stages.geometry;
    desc.fragmentShader = stages.fragment;
    desc.primitiveTopology = LLGL::PrimitiveTopology(in.topology);
    desc.depth.testEnabled = in.depth_test;
    desc.depth.writeEnabled = in.depth_write;
    desc.depth.compareOp = LLGL::CompareOp(in.depth_compare_op);
    desc.stencil.testEnabled = in.stencil_test;
    desc.stencil.referenceDynamic = in.stencil_test;
    desc.stencil.front = to_llgl(in.stencil_faces[0]);
    desc.stencil.back = to_llgl(in.stencil_faces[1]);
    desc.rasterizer.polygonMode = LLGL::PolygonMode(in.polygon_mode);
    desc.rasterizer.cullMode = LLGL::CullMode(in.cull_mode);
    desc.rasterizer.frontCCW = in.front_ccw;
    desc.rasterizer.depthBias.constantFactor = in.depth_bias;
    desc.rasterizer.depthBias.slopeFactor = in.slope_depth_bias;
    desc.rasterizer.depthBias.clamp = in.depth_bias_clamp;
    desc.rasterizer.discardEnabled = in.discard;
    desc.rasterizer.antiAliasedLineEnabled = in.anti_aliased_lines;
    desc.rasterizer.conservativeRasterization = in.conservative;
    desc.rasterizer.lineWidth = in.line_width;
    desc.rasterizer.depthClampEnabled = in.depth_clamp;
    desc.rasterizer.scissorTestEnabled = in.scissor_test;
    desc.rasterizer.multiSampleEnabled = in.multi_sample;
    desc.blend.alphaToCoverageEnabled = in.alpha_to_coverage;
    desc.blend.independentBlendEnabled = in.independent_blend;
    desc.blend.logicOp = LLGL::LogicOp(in.logic_op);
    desc.blend.blendFactorDynamic = true;
    std::transform(in.blend_targets.begin(), in.blend_targets.end(), desc.blend.targets, blend_target);
    return system->llgl->CreatePipelineState(desc, cache);
}

LLGL::PipelineState* create_compute_pipeline(System* system, LLGL::PipelineLayout* layout, LLGL::Shader* shader,
                                             LLGL::PipelineCache* cache) {
    LLGL::ComputePipelineDescriptor desc;
    desc.pipelineLayout = layout;
    desc.computeShader = shader;
    return system->llgl->CreatePipelineState(desc, cache);
}

Report pipeline_report(LLGL::PipelineState* pipeline) { return from_llgl(pipeline->GetReport()); }

}  // namespace cna
