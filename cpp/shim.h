// The C++ half of src/llgl/ffi.rs. It converts arguments and calls LLGL; every check is in Rust.
#pragma once

#include <LLGL/LLGL.h>

#include <array>
#include <cstdint>
#include <memory>

#include "rust/cxx.h"

namespace cna {

using std::int32_t, std::int64_t, std::size_t, std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;
template <typename T>
using Slice = rust::Slice<const T>;

// Defined by the bridge.
struct Attachment;
struct AttachmentClear;
struct Attribute;
struct Caps;
struct ClearValue;
struct GraphicsState;
struct Info;
struct Layout;
struct PassAttachment;
struct Reflection;
struct Region;
struct Report;
struct SamplerDesc;
struct Scissor;
struct Stages;
struct SwapChainInfo;
struct TextureDesc;
struct View;
struct Viewport;
struct NativeWindow;

// A render system, with the objects that must outlive it.
struct System {
    std::unique_ptr<LLGL::RenderingDebugger> debugger;
    LLGL::Log::LogHandle log = nullptr;
    LLGL::RenderSystemPtr llgl;
    ~System();
};

LLGL::TextureRegion to_llgl(const Region& region);
std::vector<LLGL::VertexAttribute> to_llgl(Slice<Attribute> attributes);
LLGL::SamplerDescriptor to_llgl(const SamplerDesc& sampler);

// system.cpp
uint32_t version_id();
rust::String version_string();
rust::Vec<rust::String> find_modules();
System* load(rust::Str module, bool debug, bool core, std::array<int32_t, 2> version);
void unload(System*);
Info renderer_info(System*);
Caps rendering_caps(System*);
LLGL::SwapChain* create_swap_chain(System*, const NativeWindow&);
inline LLGL::RenderTarget* swap_chain_target(LLGL::SwapChain* swap_chain) { return swap_chain; }
SwapChainInfo swap_chain_info(LLGL::SwapChain*);
void present(LLGL::SwapChain*);
bool resize_buffers(LLGL::SwapChain*, uint32_t width, uint32_t height);
bool set_vsync_interval(LLGL::SwapChain*, uint32_t interval);
LLGL::Fence* create_fence(System*);
LLGL::QueryHeap* create_query_heap(System*, uint32_t kind, uint32_t count);
void submit(System*, LLGL::CommandBuffer*);
void submit_fence(System*, LLGL::Fence*);
bool wait_fence(System*, LLGL::Fence*, uint64_t nanoseconds);
void wait_idle(System*);
bool query_result(System*, LLGL::QueryHeap*, uint32_t query, rust::Slice<uint64_t> result);

// resources.cpp
LLGL::Buffer* create_buffer(System*, Slice<uint8_t> data, int64_t bind_flags, int64_t cpu_access_flags,
                            uint32_t format, Slice<Attribute>);
inline LLGL::Resource* buffer_resource(LLGL::Buffer* buffer) { return buffer; }
void write_buffer(System*, LLGL::Buffer*, size_t offset, Slice<uint8_t> data);
void read_buffer(System*, LLGL::Buffer*, size_t offset, rust::Slice<uint8_t> data);
uint8_t* map_buffer(System*, LLGL::Buffer*, size_t offset, size_t length);
void unmap_buffer(System*, LLGL::Buffer*);
LLGL::BufferArray* create_buffer_array(System*, LLGL::Buffer* const* buffers, uint32_t count);
LLGL::Texture* create_texture(System*, const TextureDesc&);
inline LLGL::Resource* texture_resource(LLGL::Texture* texture) { return texture; }
void write_texture(System*, LLGL::Texture*, const Region&, uint32_t format, Slice<uint8_t> data, uint32_t row_stride);
void read_texture(System*, LLGL::Texture*, const Region&, uint32_t format, rust::Slice<uint8_t> data);
LLGL::Sampler* create_sampler(System*, const SamplerDesc&);
inline LLGL::Resource* sampler_resource(LLGL::Sampler* sampler) { return sampler; }
uint32_t native_handle(LLGL::Resource*);
LLGL::RenderPass* create_render_pass(System*, Slice<PassAttachment> colors, const PassAttachment& depth,
                                     const PassAttachment& stencil);
LLGL::RenderTarget* create_render_target(System*, std::array<uint32_t, 2> resolution, uint32_t samples,
                                         Slice<Attachment> colors, Slice<Attachment> resolves,
                                         const Attachment& depth_stencil);

// pipelines.cpp
LLGL::Shader* create_shader(System*, uint32_t kind, rust::Str source, Slice<Attribute> inputs,
                            Slice<Attribute> outputs);
Report shader_report(LLGL::Shader*);
Reflection reflect_shader(LLGL::Shader*);
LLGL::PipelineLayout* create_pipeline_layout(System*, const Layout&);
LLGL::ResourceHeap* create_resource_heap(System*, LLGL::PipelineLayout*, Slice<View> views);
void write_resource_heap(System*, LLGL::ResourceHeap*, uint32_t first, Slice<View> views);
LLGL::PipelineCache* create_pipeline_cache(System*, Slice<uint8_t> blob);
rust::Vec<uint8_t> pipeline_cache_blob(LLGL::PipelineCache*);
LLGL::PipelineState* create_graphics_pipeline(System*, LLGL::PipelineLayout*, LLGL::RenderPass*, const Stages&,
                                              const GraphicsState&, LLGL::PipelineCache*);
LLGL::PipelineState* create_compute_pipeline(System*, LLGL::PipelineLayout*, LLGL::Shader*, LLGL::PipelineCache*);
Report pipeline_report(LLGL::PipelineState*);

// commands.cpp
using Commands = LLGL::CommandBuffer*;
Commands create_command_buffer(System*, int64_t flags);
void begin(Commands);
void end(Commands);
void execute(Commands, Commands secondary);
void clear_cache(Commands);
void update_buffer(Commands, LLGL::Buffer*, size_t offset, Slice<uint8_t> data);
void copy_buffer(Commands, LLGL::Buffer* dst, size_t dst_offset, LLGL::Buffer* src, size_t src_offset, size_t size);
void copy_texture(Commands, LLGL::Texture* dst, const Region& dst_region, LLGL::Texture* src, const Region& src_region);
void copy_texture_from_framebuffer(Commands, LLGL::Texture* dst, const Region&, int32_t x, int32_t y);
void fill_buffer(Commands, LLGL::Buffer*, size_t offset, uint32_t value, size_t size);
void copy_buffer_from_texture(Commands, LLGL::Buffer* dst, size_t offset, LLGL::Texture* src, const Region&);
void copy_texture_from_buffer(Commands, LLGL::Texture* dst, const Region&, LLGL::Buffer* src, size_t offset);
void generate_mips(Commands, LLGL::Texture*);
void generate_mips_in(Commands, LLGL::Texture*, uint32_t layers, uint32_t first_level, uint32_t levels);
void buffer_barrier(Commands, LLGL::Buffer*);
void texture_barrier(Commands, LLGL::Texture*);
void begin_render_pass(Commands, LLGL::RenderTarget*, LLGL::RenderPass*, Slice<ClearValue> values);
void end_render_pass(Commands);
void clear(Commands, int64_t flags, const ClearValue&);
void clear_attachments(Commands, Slice<AttachmentClear>);
void set_viewports(Commands, Slice<Viewport>);
void set_scissors(Commands, Slice<Scissor>);
void set_pipeline_state(Commands, LLGL::PipelineState*);
void set_blend_factor(Commands, std::array<float, 4> factor);
void set_stencil_reference(Commands, uint32_t reference, uint32_t face);
void set_uniforms(Commands, uint32_t first, const uint32_t* data, uint16_t size_bytes);
void set_resource(Commands, uint32_t descriptor, LLGL::Resource*);
void set_resource_heap(Commands, LLGL::ResourceHeap*, uint32_t set);
void set_vertex_buffer(Commands, LLGL::Buffer*);
void set_vertex_buffer_array(Commands, LLGL::BufferArray*);
void set_index_buffer(Commands, LLGL::Buffer*);
void draw(Commands, uint32_t count, uint32_t first, uint32_t instances, uint32_t first_instance);
void draw_indexed(Commands, uint32_t count, uint32_t first, int32_t vertex_offset, uint32_t instances,
                  uint32_t first_instance);
void dispatch(Commands, std::array<uint32_t, 3> groups);
void draw_indirect(Commands, LLGL::Buffer*, size_t offset, uint32_t count, uint32_t stride);
void draw_indexed_indirect(Commands, LLGL::Buffer*, size_t offset, uint32_t count, uint32_t stride);
void dispatch_indirect(Commands, LLGL::Buffer*, size_t offset);
void begin_stream_output(Commands, LLGL::Buffer* const* buffers, uint32_t count);
void end_stream_output(Commands);
void draw_stream_output(Commands);
void begin_render_condition(Commands, LLGL::QueryHeap*, uint32_t query, uint32_t mode);
void end_render_condition(Commands);
void push_debug_group(System*, Commands, rust::Str name);
void pop_debug_group(System*, Commands);
void begin_query(Commands, LLGL::QueryHeap*, uint32_t query);
void end_query(Commands, LLGL::QueryHeap*, uint32_t query);

#define CNA_RELEASE(name, Type) \
    inline void release_##name(System* system, LLGL::Type* object) { system->llgl->Release(*object); }
CNA_RELEASE(buffer, Buffer)
CNA_RELEASE(buffer_array, BufferArray)
CNA_RELEASE(command_buffer, CommandBuffer)
CNA_RELEASE(fence, Fence)
CNA_RELEASE(pipeline, PipelineState)
CNA_RELEASE(pipeline_cache, PipelineCache)
CNA_RELEASE(pipeline_layout, PipelineLayout)
CNA_RELEASE(query_heap, QueryHeap)
CNA_RELEASE(render_pass, RenderPass)
CNA_RELEASE(render_target, RenderTarget)
CNA_RELEASE(resource_heap, ResourceHeap)
CNA_RELEASE(sampler, Sampler)
CNA_RELEASE(shader, Shader)
CNA_RELEASE(swap_chain, SwapChain)
CNA_RELEASE(texture, Texture)
#undef CNA_RELEASE

#define CNA_NAME(name, Type) \
    inline void name_##name(LLGL::Type* object, rust::Str text) { object->SetDebugName(std::string(text).c_str()); }
CNA_NAME(buffer, Buffer)
CNA_NAME(render_target, RenderTarget)
CNA_NAME(sampler, Sampler)
CNA_NAME(shader, Shader)
CNA_NAME(texture, Texture)
#undef CNA_NAME

}  // namespace cna
