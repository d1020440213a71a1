// Command buffers.
#include <LLGL/Backend/OpenGL/NativeCommand.h>

#include <algorithm>

#include "cna-llgl/src/llgl/ffi.rs.h"

namespace cna {
namespace {

LLGL::ClearValue clear_value(const ClearValue& value) { return {value.color.data(), value.depth, value.stencil}; }

LLGL::TextureLocation location(const Region& region) {
    return {to_llgl(region).offset, region.array_layer, region.mip_level};
}

}  // namespace

Commands create_command_buffer(System* system, int64_t flags) { return system->llgl->CreateCommandBuffer({flags}); }

void begin(Commands commands) { commands->Begin(); }

void end(Commands commands) { commands->End(); }

void execute(Commands commands, Commands secondary) { commands->Execute(*secondary); }

void clear_cache(Commands commands) {
    const LLGL::OpenGL::NativeCommand command{LLGL::OpenGL::NativeCommandType::ClearCache};
    commands->DoNativeCommand(&command, sizeof(command));
}

void update_buffer(Commands commands, LLGL::Buffer* buffer, size_t offset, Slice<uint8_t> data) {
    commands->UpdateBuffer(*buffer, offset, data.data(), data.size());
}

void copy_buffer(Commands commands, LLGL::Buffer* dst, size_t dst_offset, LLGL::Buffer* src, size_t src_offset,
                 size_t size) {
    commands->CopyBuffer(*dst, dst_offset, *src, src_offset, size);
}

void copy_texture(Commands commands, LLGL::Texture* dst, const Region& dst_region, LLGL::Texture* src,
                  const Region& src_region) {
    commands->CopyTexture(*dst, location(dst_region), *src, location(src_region), to_llgl(src_region).extent);
}

void copy_texture_from_framebuffer(Commands commands, LLGL::Texture* dst, const Region& region, int32_t x, int32_t y) {
    commands->CopyTextureFromFramebuffer(*dst, to_llgl(region), {x, y});
}

void fill_buffer(Commands commands, LLGL::Buffer* buffer, size_t offset, uint32_t value, size_t size) {
    commands->FillBuffer(*buffer, offset, value, size);
}

void copy_buffer_from_texture(Commands commands, LLGL::Buffer* dst, size_t offset, LLGL::Texture* src,
                              const Region& region) {
    commands->CopyBufferFromTexture(*dst, offset, *src, to_llgl(region));
}

void copy_texture_from_buffer(Commands commands, LLGL::Texture* dst, const Region& region, LLGL::Buffer* src,
                              size_t offset) {
    commands->CopyTextureFromBuffer(*dst, to_llgl(region), *src, offset);
}

void generate_mips_in(Commands commands, LLGL::Texture* texture, uint32_t layers, uint32_t first_level,
                      uint32_t levels) {
    commands->GenerateMips(*texture, {0, layers, first_level, levels});
}

void generate_mips(Commands commands, LLGL::Texture* texture) { commands->GenerateMips(*texture); }

void buffer_barrier(Commands commands, LLGL::Buffer* buffer) { commands->ResourceBarrier(1, &buffer, 0, nullptr); }

void texture_barrier(Commands commands, LLGL::Texture* texture) { commands->ResourceBarrier(0, nullptr, 1, &texture); }

void begin_render_pass(Commands commands, LLGL::RenderTarget* target, LLGL::RenderPass* pass, Slice<ClearValue> values) {
    // Never null: a deferred buffer copies from it even when there are no values.
    LLGL::ClearValue converted[LLGL_MAX_NUM_COLOR_ATTACHMENTS];
    std::transform(values.begin(), values.end(), converted, clear_value);
    commands->BeginRenderPass(*target, pass, values.size(), converted);
}

void end_render_pass(Commands commands) { commands->EndRenderPass(); }

void clear(Commands commands, int64_t flags, const ClearValue& value) { commands->Clear(flags, clear_value(value)); }

void clear_attachments(Commands commands, Slice<AttachmentClear> clears) {
    std::vector<LLGL::AttachmentClear> converted;
    for (const AttachmentClear& in : clears) {
        LLGL::AttachmentClear& out = converted.emplace_back();
        out.flags = in.flags;
        out.colorAttachment = in.color_attachment;
        out.clearValue = clear_value(in.value);
    }
    commands->ClearAttachments(converted.size(), converted.data());
}

void set_viewports(Commands commands, Slice<Viewport> viewports) {
    LLGL::Viewport converted[LLGL_MAX_NUM_VIEWPORTS_AND_SCISSORS];
    std::transform(viewports.begin(), viewports.end(), converted, [](const Viewport& v) {
        return LLGL::Viewport{v.x, v.y, v.width, v.height, v.min_depth, v.max_depth};
    });
    commands->SetViewports(viewports.size(), converted);
}

void set_scissors(Commands commands, Slice<Scissor> scissors) {
    LLGL::Scissor converted[LLGL_MAX_NUM_VIEWPORTS_AND_SCISSORS];
    std::transform(scissors.begin(), scissors.end(), converted,
                   [](const Scissor& s) { return LLGL::Scissor{s.x, s.y, s.width, s.height}; });
    commands->SetScissors(scissors.size(), converted);
}

void set_pipeline_state(Commands commands, LLGL::PipelineState* pipeline) { commands->SetPipelineState(*pipeline); }

void set_blend_factor(Commands commands, std::array<float, 4> factor) { commands->SetBlendFactor(factor.data()); }

void set_stencil_reference(Commands commands, uint32_t reference, uint32_t face) {
    commands->SetStencilReference(reference, LLGL::StencilFace(face));
}

void set_uniforms(Commands commands, uint32_t first, const uint32_t* data, uint16_t size_bytes) {
    commands->SetUniforms(first, data, size_bytes);
}

void set_resource(Commands commands, uint32_t descriptor, LLGL::Resource* resource) {
    commands->SetResource(descriptor, *resource);
}

void set_resource_heap(Commands commands, LLGL::ResourceHeap* heap, uint32_t set) {
    commands->SetResourceHeap(*heap, set);
}

void set_vertex_buffer(Commands commands, LLGL::Buffer* buffer) { commands->SetVertexBuffer(*buffer); }

void set_vertex_buffer_array(Commands commands, LLGL::BufferArray* array) { commands->SetVertexBufferArray(*array); }

void set_index_buffer(Commands commands, LLGL::Buffer* buffer) { commands->SetIndexBuffer(*buffer); }

void draw(Commands commands, uint32_t count, uint32_t first, uint32_t instances, uint32_t first_instance) {
    commands->DrawInstanced(count, first, instances, first_instance);
}

void draw_indexed(Commands commands, uint32_t count, uint32_t first, int32_t vertex_offset, uint32_t instances,
                  uint32_t first_instance) {
    commands->DrawIndexedInstanced(count, instances, first, vertex_offset, first_instance);
}

void dispatch(Commands commands, std::array<uint32_t, 3> groups) { commands->Dispatch(groups[0], groups[1], groups[2]); }

void draw_indirect(Commands commands, LLGL::Buffer* buffer, size_t offset, uint32_t count, uint32_t stride) {
    commands->DrawIndirect(*buffer, offset, count, stride);
}

void draw_indexed_indirect(Commands commands, LLGL::Buffer* buffer, size_t offset, uint32_t count, uint32_t stride) {
    commands->DrawIndexedIndirect(*buffer, offset, count, stride);
}

void dispatch_indirect(Commands commands, LLGL::Buffer* buffer, size_t offset) {
    commands->DispatchIndirect(*buffer, offset);
}

void begin_stream_output(Commands commands, LLGL::Buffer* const* buffers, uint32_t count) {
    commands->BeginStreamOutput(count, buffers);
}

void end_stream_output(Commands commands) { commands->EndStreamOutput(); }

void draw_stream_output(Commands commands) { commands->DrawStreamOutput(); }

void begin_render_condition(Commands commands, LLGL::QueryHeap* heap, uint32_t query, uint32_t mode) {
    commands->BeginRenderCondition(*heap, query, LLGL::RenderConditionMode(mode));
}

void end_render_condition(Commands commands) { commands->EndRenderCondition(); }

// The debugger would keep a dangling pointer to the name, after both a push and a pop.
void push_debug_group(System* system, Commands commands, rust::Str name) {
    commands->PushDebugGroup(std::string(name).c_str());
    if (system->debugger) system->debugger->SetDebugGroup(nullptr);
}

void pop_debug_group(System* system, Commands commands) {
    commands->PopDebugGroup();
    if (system->debugger) system->debugger->SetDebugGroup(nullptr);
}

void begin_query(Commands commands, LLGL::QueryHeap* heap, uint32_t query) { commands->BeginQuery(*heap, query); }

void end_query(Commands commands, LLGL::QueryHeap* heap, uint32_t query) { commands->EndQuery(*heap, query); }

}  // namespace cna
