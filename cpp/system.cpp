// The render system, swap chains and the command queue.
#include <cstring>
#include <stdexcept>

#include "cna-llgl/src/llgl/ffi.rs.h"
#include "pin.h"

// Last, because the macros of Xlib and of Windows clash with ordinary names.
#include <LLGL/Platform/NativeHandle.h>

namespace cna {
namespace {

// The numbers of Rust's `log::Level`.
enum Level : uint8_t { error = 1, warn = 2, info = 3 };

void log_text(Level level, const char* text) {
    forward_log(level, {reinterpret_cast<const uint8_t*>(text), std::strlen(text)});
}

class Debugger final : public LLGL::RenderingDebugger {
    void OnError(LLGL::ErrorType, Message& message) override { report(error, message); }
    void OnWarning(LLGL::WarningType, Message& message) override { report(warn, message); }

    static void report(Level level, Message& message) {
        log_text(level, message.ToReportString().c_str());
        message.Block();
    }
};

// A window that Rust owns and keeps alive.
class ForeignSurface final : public LLGL::Surface {
   public:
    explicit ForeignSurface(const NativeWindow& window) : window_(window) {}

    bool GetNativeHandle(void* out, size_t size) override {
        if (out == nullptr || size != sizeof(LLGL::NativeHandle)) return false;
        auto* handle = static_cast<LLGL::NativeHandle*>(out);
#ifdef _WIN32
        handle->window = reinterpret_cast<HWND>(window_.window);
#else
        auto* visual = reinterpret_cast<XVisualInfo*>(window_.visual);
        handle->type = LLGL::NativeType::X11;
        handle->x11 = {reinterpret_cast<::Display*>(window_.display), window_.window, visual, 0, visual->screen};
#endif
        return true;
    }
    LLGL::Extent2D GetContentSize() const override { return {window_.width, window_.height}; }
    bool AdaptForVideoMode(LLGL::Extent2D*, bool*) override { return false; }
    LLGL::Display* FindResidentDisplay() const override { return nullptr; }

   private:
    NativeWindow window_;
};

}  // namespace

System::~System() {
    LLGL::RenderSystem::Unload(std::move(llgl));
    LLGL::Log::UnregisterCallback(log);
}

uint32_t version_id() { return LLGL::Version::GetID(); }

rust::String version_string() { return rust::String::lossy(LLGL::Version::GetString()); }

rust::Vec<rust::String> find_modules() {
    rust::Vec<rust::String> names;
    for (const std::string& name : LLGL::RenderSystem::FindModules()) names.push_back(rust::String::lossy(name));
    return names;
}

System* load(rust::Str module, bool debug, bool core, std::array<int32_t, 2> version) {
    auto system = std::make_unique<System>();
    system->log = LLGL::Log::RegisterCallback([](LLGL::Log::ReportType type, const char* text, void*) {
        log_text(type == LLGL::Log::ReportType::Error ? error : info, text);
    });
    if (debug) system->debugger = std::make_unique<Debugger>();

    LLGL::RendererConfigurationOpenGL config;
    config.contextProfile =
        core ? LLGL::OpenGLContextProfile::CoreProfile : LLGL::OpenGLContextProfile::CompatibilityProfile;
    config.majorVersion = version[0];
    config.minorVersion = version[1];
    config.suppressFailedExtensions = true;

    LLGL::RenderSystemDescriptor desc{std::string(module)};
    desc.debugger = system->debugger.get();
    desc.rendererConfig = &config;
    desc.rendererConfigSize = sizeof(config);
    LLGL::Report report;
    system->llgl = LLGL::RenderSystem::Load(desc, &report);
    if (!system->llgl) throw std::runtime_error(report.GetText());
    return system.release();
}

void unload(System* system) { delete system; }

Info renderer_info(System* system) {
    const LLGL::RendererInfo& info = system->llgl->GetRendererInfo();
    const auto text = [](const LLGL::UTF8String& string) { return rust::String::lossy(string.c_str()); };
    Info out{text(info.rendererName), text(info.deviceName), text(info.vendorName), text(info.shadingLanguageName), {}};
    for (const auto& name : info.extensionNames) out.extension_names.push_back(text(name));
    return out;
}

Caps rendering_caps(System* system) {
    const LLGL::RenderingFeatures& has = system->llgl->GetRenderingCaps().features;
    const LLGL::RenderingLimits& limits = system->llgl->GetRenderingCaps().limits;
    const uint32_t* groups = limits.maxComputeShaderWorkGroups;
    return {
        has.hasRenderTargets,
        has.has3DTextures,
        has.hasCubeTextures,
        has.hasArrayTextures,
        has.hasMultiSampleTextures,
        has.hasStorageBuffers,
        has.hasComputeShaders,
        has.hasOffsetInstancing,
        has.hasViewportArrays,
        has.hasCubeArrayTextures,
        has.hasGeometryShaders,
        has.hasTessellationShaders,
        has.hasIndirectDrawing,
        has.hasStreamOutputs,
        has.hasConservativeRasterization,
        has.hasPipelineCaching,
        has.hasPipelineStatistics,
        limits.lineWidthRange[1],
        limits.maxNoAttachmentSamples,
        limits.maxTextureArrayLayers,
        limits.maxColorAttachments,
        limits.max2DTextureSize,
        limits.max3DTextureSize,
        limits.maxCubeTextureSize,
        limits.maxAnisotropy,
        {groups[0], groups[1], groups[2]},
        limits.maxConstantBufferSize,
        limits.minConstantBufferAlignment,
        limits.minStorageBufferAlignment,
    };
}

// The descriptor keeps the default bit depths and sample count for every surface. The window's visual or pixel
// format decides the real ones, and equal descriptors make LLGL reuse one context.
LLGL::SwapChain* create_swap_chain(System* system, const NativeWindow& window) {
    LLGL::SwapChainDescriptor desc;
    desc.resolution = {window.width, window.height};
    return system->llgl->CreateSwapChain(desc, std::make_shared<ForeignSurface>(window));
}

SwapChainInfo swap_chain_info(LLGL::SwapChain* swap_chain) {
    return {swap_chain->IsPresentable(), swap_chain->GetCurrentSwapIndex(), swap_chain->GetNumSwapBuffers(),
            uint32_t(swap_chain->GetColorFormat()), uint32_t(swap_chain->GetDepthStencilFormat())};
}

void present(LLGL::SwapChain* swap_chain) { swap_chain->Present(); }

bool resize_buffers(LLGL::SwapChain* swap_chain, uint32_t width, uint32_t height) {
    return swap_chain->ResizeBuffers({width, height});
}

bool set_vsync_interval(LLGL::SwapChain* swap_chain, uint32_t interval) {
    return swap_chain->SetVsyncInterval(interval);
}

LLGL::Fence* create_fence(System* system) { return system->llgl->CreateFence(); }

LLGL::QueryHeap* create_query_heap(System* system, uint32_t kind, uint32_t count) {
    LLGL::QueryHeapDescriptor desc;
    desc.type = LLGL::QueryType(kind);
    desc.numQueries = count;
    return system->llgl->CreateQueryHeap(desc);
}

void submit(System* system, LLGL::CommandBuffer* commands) { system->llgl->GetCommandQueue()->Submit(*commands); }

void submit_fence(System* system, LLGL::Fence* fence) { system->llgl->GetCommandQueue()->Submit(*fence); }

bool wait_fence(System* system, LLGL::Fence* fence, uint64_t nanoseconds) {
    return system->llgl->GetCommandQueue()->WaitFence(*fence, nanoseconds);
}

void wait_idle(System* system) { system->llgl->GetCommandQueue()->WaitIdle(); }

bool query_result(System* system, LLGL::QueryHeap* heap, uint32_t query, rust::Slice<uint64_t> result) {
    return system->llgl->GetCommandQueue()->QueryResult(*heap, query, 1, result.data(), result.size() * sizeof(uint64_t));
}

}  // namespace cna
