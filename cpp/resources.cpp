// Buffers, textures, samplers, render passes and render targets.
#include <algorithm>

#include "cna-llgl/src/llgl/ffi.rs.h"

// Last, because Xlib's macros clash with ordinary names.
#include <LLGL/Backend/OpenGL/NativeHandle.h>

namespace cna {

LLGL::TextureRegion to_llgl(const Region& region) {
    const auto [x, y, z] = region.offset;
    const auto [width, height, depth] = region.extent;
    return {{region.array_layer, region.mip_level}, {int32_t(x), int32_t(y), int32_t(z)}, {width, height, depth}};
}

// Here and elsewhere a name goes in as a std::string, which LLGL copies. It would only borrow a
// C string.
std::vector<LLGL::VertexAttribute> to_llgl(Slice<Attribute> attributes) {
    std::vector<LLGL::VertexAttribute> out;
    for (const Attribute& a : attributes)
        out.emplace_back(std::string(a.name), LLGL::Format(a.format), a.location, a.offset, a.stride, 0, a.divisor);
    return out;
}

LLGL::Buffer* create_buffer(System* system, Slice<uint8_t> data, int64_t bind_flags, int64_t cpu_access_flags,
                            uint32_t format, Slice<Attribute> attributes) {
    const std::vector<LLGL::VertexAttribute> vertex_attribs = to_llgl(attributes);
    LLGL::BufferDescriptor desc;
    desc.size = data.size();
    desc.format = LLGL::Format(format);
    desc.bindFlags = bind_flags;
    desc.cpuAccessFlags = cpu_access_flags;
    desc.vertexAttribs = vertex_attribs;
    return system->llgl->CreateBuffer(desc, data.data());
}

void write_buffer(System* system, LLGL::Buffer* buffer, size_t offset, Slice<uint8_t> data) {
    system->llgl->WriteBuffer(*buffer, offset, data.data(), data.size());
}

void read_buffer(System* system, LLGL::Buffer* buffer, size_t offset, rust::Slice<uint8_t> data) {
    system->llgl->ReadBuffer(*buffer, offset, data.data(), data.size());
}

uint8_t* map_buffer(System* system, LLGL::Buffer* buffer, size_t offset, size_t length) {
    return static_cast<uint8_t*>(system->llgl->MapBuffer(*buffer, LLGL::CPUAccess::ReadWrite, offset, length));
}

void unmap_buffer(System* system, LLGL::Buffer* buffer) { system->llgl->UnmapBuffer(*buffer); }

LLGL::BufferArray* create_buffer_array(System* system, LLGL::Buffer* const* buffers, uint32_t count) {
    return system->llgl->CreateBufferArray(count, buffers);
}

LLGL::Texture* create_texture(System* system, const TextureDesc& in) {
    LLGL::TextureDescriptor desc;
    desc.type = LLGL::TextureType(in.kind);
    desc.format = LLGL::Format(in.format);
    desc.extent = {in.extent[0], in.extent[1], in.extent[2]};
    desc.arrayLayers = in.array_layers;
    desc.mipLevels = in.mip_levels;
    desc.samples = in.samples;
    desc.bindFlags = in.bind_flags;
    desc.miscFlags = in.misc_flags;
    return system->llgl->CreateTexture(desc);
}

void write_texture(System* system, LLGL::Texture* texture, const Region& region, uint32_t format, Slice<uint8_t> data,
                   uint32_t row_stride) {
    const LLGL::FormatAttributes& image = LLGL::GetFormatAttribs(LLGL::Format(format));
    system->llgl->WriteTexture(*texture, to_llgl(region),
                               {image.format, image.dataType, data.data(), data.size(), row_stride});
}

void read_texture(System* system, LLGL::Texture* texture, const Region& region, uint32_t format,
                  rust::Slice<uint8_t> data) {
    const LLGL::FormatAttributes& image = LLGL::GetFormatAttribs(LLGL::Format(format));
    system->llgl->ReadTexture(*texture, to_llgl(region), {image.format, image.dataType, data.data(), data.size()});
}

LLGL::SamplerDescriptor to_llgl(const SamplerDesc& in) {
    LLGL::SamplerDescriptor desc;
    desc.addressModeU = LLGL::SamplerAddressMode(in.address_modes[0]);
    desc.addressModeV = LLGL::SamplerAddressMode(in.address_modes[1]);
    desc.addressModeW = LLGL::SamplerAddressMode(in.address_modes[2]);
    desc.minFilter = LLGL::SamplerFilter(in.min_filter);
    desc.magFilter = LLGL::SamplerFilter(in.mag_filter);
    desc.mipMapFilter = LLGL::SamplerFilter(in.mip_map_filter);
    desc.mipMapLODBias = in.mip_map_lod_bias;
    desc.minLOD = in.min_lod;
    desc.maxLOD = in.max_lod;
    desc.maxAnisotropy = in.max_anisotropy;
    desc.compareEnabled = in.compare_enabled;
    desc.compareOp = LLGL::CompareOp(in.compare_op);
    std::copy(in.border_color.begin(), in.border_color.end(), desc.borderColor);
    return desc;
}

LLGL::Sampler* create_sampler(System* system, const SamplerDesc& in) { return system->llgl->CreateSampler(to_llgl(in)); }

uint32_t native_handle(LLGL::Resource* resource) {
    LLGL::OpenGL::ResourceNativeHandle handle{};
    return resource->GetNativeHandle(&handle, sizeof(handle)) ? handle.id : 0;
}

LLGL::RenderPass* create_render_pass(System* system, Slice<PassAttachment> colors, const PassAttachment& depth,
                                     const PassAttachment& stencil) {
    const auto convert = [](const PassAttachment& in) {
        return LLGL::AttachmentFormatDescriptor{LLGL::Format(in.format), LLGL::AttachmentLoadOp(in.load_op)};
    };
    LLGL::RenderPassDescriptor desc;
    std::transform(colors.begin(), colors.end(), desc.colorAttachments, convert);
    desc.depthAttachment = convert(depth);
    desc.stencilAttachment = convert(stencil);
    return system->llgl->CreateRenderPass(desc);
}

LLGL::RenderTarget* create_render_target(System* system, std::array<uint32_t, 2> resolution, uint32_t samples,
                                         Slice<Attachment> colors, Slice<Attachment> resolves,
                                         const Attachment& depth_stencil) {
    const auto convert = [](const Attachment& in) {
        return LLGL::AttachmentDescriptor{in.texture, in.mip_level, in.array_layer};
    };
    LLGL::RenderTargetDescriptor desc;
    desc.resolution = {resolution[0], resolution[1]};
    desc.samples = samples;
    std::transform(colors.begin(), colors.end(), desc.colorAttachments, convert);
    std::transform(resolves.begin(), resolves.end(), desc.resolveAttachments, convert);
    desc.depthStencilAttachment = convert(depth_stencil);
    return system->llgl->CreateRenderTarget(desc);
}

}  // namespace cna
