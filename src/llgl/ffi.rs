//! The bridge to `cpp/`. Each function is one LLGL call; enums travel as LLGL's numbers.
//!
//! Every function needs live objects of one render system, on its thread, and arguments that
//! the safe wrappers have checked. cxx turns an exception into `Err` where a function returns
//! `Result`, and into an abort elsewhere, so nothing unwinds across.

#![allow(clippy::missing_safety_doc, clippy::missing_errors_doc, clippy::too_many_arguments)]

pub(super) use bridge::*;

use super::logging::forward_log;

#[cxx::bridge(namespace = "cna")]
mod bridge {
    struct Info {
        renderer_name: String,
        device_name: String,
        vendor_name: String,
        shading_language_name: String,
        extension_names: Vec<String>,
    }

    struct Caps {
        has_render_targets: bool,
        has_3d_textures: bool,
        has_cube_textures: bool,
        has_array_textures: bool,
        has_multi_sample_textures: bool,
        has_storage_buffers: bool,
        has_compute_shaders: bool,
        has_offset_instancing: bool,
        has_viewport_arrays: bool,
        has_cube_array_textures: bool,
        has_geometry_shaders: bool,
        has_tessellation_shaders: bool,
        has_indirect_drawing: bool,
        has_stream_outputs: bool,
        has_conservative_rasterization: bool,
        has_pipeline_caching: bool,
        has_pipeline_statistics: bool,
        max_line_width: f32,
        max_no_attachment_samples: u32,
        max_texture_array_layers: u32,
        max_color_attachments: u32,
        max_2d_texture_size: u32,
        max_3d_texture_size: u32,
        max_cube_texture_size: u32,
        max_anisotropy: u32,
        max_compute_shader_work_groups: [u32; 3],
        max_constant_buffer_size: u64,
        min_constant_buffer_alignment: u64,
        min_storage_buffer_alignment: u64,
    }

    struct NativeWindow {
        display: usize,
        window: u64,
        visual: usize,
        width: u32,
        height: u32,
    }

    #[derive(Clone, Copy)]
    struct SwapChainInfo {
        is_presentable: bool,
        current_swap_index: u32,
        num_swap_buffers: u32,
        color_format: u32,
        depth_stencil_format: u32,
    }

    struct Attribute {
        name: String,
        format: u32,
        location: u32,
        offset: u32,
        stride: u32,
        divisor: u32,
    }

    struct TextureDesc {
        kind: u32,
        format: u32,
        extent: [u32; 3],
        array_layers: u32,
        mip_levels: u32,
        samples: u32,
        bind_flags: i64,
        misc_flags: i64,
    }

    struct Region {
        mip_level: u32,
        array_layer: u32,
        offset: [u32; 3],
        extent: [u32; 3],
    }

    struct SamplerDesc {
        address_modes: [u32; 3],
        min_filter: u32,
        mag_filter: u32,
        mip_map_filter: u32,
        mip_map_lod_bias: f32,
        min_lod: f32,
        max_lod: f32,
        max_anisotropy: u32,
        compare_enabled: bool,
        compare_op: u32,
        border_color: [f32; 4],
    }

    struct Report {
        text: String,
        has_errors: bool,
    }

    struct Binding {
        name: String,
        resource_type: u32,
        bind_flags: i64,
        slot: u32,
    }

    struct Uniform {
        name: String,
        kind: u32,
        array_size: u32,
    }

    struct StaticSampler {
        name: String,
        slot: u32,
        sampler: SamplerDesc,
    }

    struct Combined {
        name: String,
        texture: String,
        sampler: String,
        slot: u32,
    }

    struct Layout {
        heap_bindings: Vec<Binding>,
        bindings: Vec<Binding>,
        uniforms: Vec<Uniform>,
        static_samplers: Vec<StaticSampler>,
        combined: Vec<Combined>,
        barrier_flags: i64,
    }

    struct Stages {
        vertex: *mut Shader,
        tess_control: *mut Shader,
        tess_evaluation: *mut Shader,
        geometry: *mut Shader,
        fragment: *mut Shader,
    }

    struct Reflection {
        resources: Vec<Binding>,
        uniforms: Vec<Uniform>,
        attributes: Vec<Attribute>,
    }

    #[derive(Clone, Copy)]
    struct StencilFace {
        stencil_fail_op: u32,
        depth_fail_op: u32,
        depth_pass_op: u32,
        compare_op: u32,
        read_mask: u32,
        write_mask: u32,
    }

    #[derive(Clone, Copy)]
    struct BlendTarget {
        enabled: bool,
        src_color: u32,
        dst_color: u32,
        color_arithmetic: u32,
        src_alpha: u32,
        dst_alpha: u32,
        alpha_arithmetic: u32,
        color_mask: u8,
    }

    struct GraphicsState {
        topology: u32,
        depth_test: bool,
        depth_write: bool,
        depth_compare_op: u32,
        stencil_test: bool,
        stencil_faces: [StencilFace; 2],
        polygon_mode: u32,
        cull_mode: u32,
        front_ccw: bool,
        depth_bias: f32,
        slope_depth_bias: f32,
        depth_bias_clamp: f32,
        discard: bool,
        anti_aliased_lines: bool,
        conservative: bool,
        line_width: f32,
        depth_clamp: bool,
        scissor_test: bool,
        multi_sample: bool,
        alpha_to_coverage: bool,
        independent_blend: bool,
        logic_op: u32,
        blend_targets: [BlendTarget; 8],
    }

    struct View {
        resource: *mut Resource,
        offset: u64,
        size: u64,
    }

    struct Attachment {
        texture: *mut Texture,
        mip_level: u32,
        array_layer: u32,
    }

    struct PassAttachment {
        format: u32,
        load_op: u32,
    }

    #[derive(Clone, Copy)]
    struct ClearValue {
        color: [f32; 4],
        depth: f32,
        stencil: u32,
    }

    struct AttachmentClear {
        flags: i64,
        color_attachment: u32,
        value: ClearValue,
    }

    #[derive(Clone, Copy, Default)]
    struct Viewport {
        x: f32,
        y: f32,
        width: f32,
        height: f32,
        min_depth: f32,
        max_depth: f32,
    }

    #[derive(Clone, Copy, Default)]
    struct Scissor {
        x: i32,
        y: i32,
        width: i32,
        height: i32,
    }

    extern "Rust" {
        fn forward_log(level: u8, text: &[u8]);
    }

    #[namespace = "LLGL"]
    unsafe extern "C++" {
        include!("shim.h");

        type Buffer;
        type BufferArray;
        type CommandBuffer;
        type Fence;
        type PipelineCache;
        type PipelineLayout;
        type PipelineState;
        type QueryHeap;
        type RenderPass;
        type RenderTarget;
        type Resource;
        type ResourceHeap;
        type Sampler;
        type Shader;
        type SwapChain;
        type Texture;
    }

    // cpp/system.cpp
    unsafe extern "C++" {
        type System;

        fn version_id() -> u32;
        fn version_string() -> String;
        unsafe fn find_modules() -> Result<Vec<String>>;
        unsafe fn load(
            module: &str,
            debug: bool,
            core: bool,
            version: [i32; 2],
        ) -> Result<*mut System>;
        unsafe fn unload(system: *mut System);
        unsafe fn renderer_info(system: *mut System) -> Result<Info>;
        unsafe fn rendering_caps(system: *mut System) -> Result<Caps>;

        unsafe fn create_swap_chain(
            system: *mut System,
            window: &NativeWindow,
        ) -> Result<*mut SwapChain>;
        unsafe fn release_swap_chain(system: *mut System, object: *mut SwapChain);
        unsafe fn swap_chain_target(swap_chain: *mut SwapChain) -> *mut RenderTarget;
        unsafe fn swap_chain_info(swap_chain: *mut SwapChain) -> SwapChainInfo;
        unsafe fn present(swap_chain: *mut SwapChain);
        unsafe fn resize_buffers(swap_chain: *mut SwapChain, width: u32, height: u32) -> bool;
        unsafe fn set_vsync_interval(swap_chain: *mut SwapChain, interval: u32) -> bool;

        unsafe fn create_fence(system: *mut System) -> Result<*mut Fence>;
        unsafe fn release_fence(system: *mut System, object: *mut Fence);
        unsafe fn create_query_heap(
            system: *mut System,
            kind: u32,
            count: u32,
        ) -> Result<*mut QueryHeap>;
        unsafe fn release_query_heap(system: *mut System, object: *mut QueryHeap);
        unsafe fn submit(system: *mut System, commands: *mut CommandBuffer) -> Result<()>;
        unsafe fn submit_fence(system: *mut System, fence: *mut Fence);
        unsafe fn wait_fence(system: *mut System, fence: *mut Fence, nanoseconds: u64) -> bool;
        unsafe fn wait_idle(system: *mut System);
        unsafe fn query_result(
            system: *mut System,
            heap: *mut QueryHeap,
            query: u32,
            result: &mut [u64],
        ) -> bool;
    }

    // cpp/resources.cpp
    unsafe extern "C++" {
        unsafe fn create_buffer(
            system: *mut System,
            data: &[u8],
            bind_flags: i64,
            cpu_access_flags: i64,
            format: u32,
            attributes: &[Attribute],
        ) -> Result<*mut Buffer>;
        unsafe fn release_buffer(system: *mut System, object: *mut Buffer);
        unsafe fn buffer_resource(buffer: *mut Buffer) -> *mut Resource;
        unsafe fn write_buffer(
            system: *mut System,
            buffer: *mut Buffer,
            offset: usize,
            data: &[u8],
        );
        unsafe fn read_buffer(
            system: *mut System,
            buffer: *mut Buffer,
            offset: usize,
            data: &mut [u8],
        );
        unsafe fn map_buffer(
            system: *mut System,
            buffer: *mut Buffer,
            offset: usize,
            length: usize,
        ) -> *mut u8;
        unsafe fn unmap_buffer(system: *mut System, buffer: *mut Buffer);
        unsafe fn create_buffer_array(
            system: *mut System,
            buffers: *const *mut Buffer,
            count: u32,
        ) -> Result<*mut BufferArray>;
        unsafe fn release_buffer_array(system: *mut System, object: *mut BufferArray);

        unsafe fn create_texture(system: *mut System, desc: &TextureDesc) -> Result<*mut Texture>;
        unsafe fn release_texture(system: *mut System, object: *mut Texture);
        unsafe fn texture_resource(texture: *mut Texture) -> *mut Resource;
        unsafe fn write_texture(
            system: *mut System,
            texture: *mut Texture,
            region: &Region,
            format: u32,
            data: &[u8],
            row_stride: u32,
        ) -> Result<()>;
        unsafe fn read_texture(
            system: *mut System,
            texture: *mut Texture,
            region: &Region,
            format: u32,
            data: &mut [u8],
        ) -> Result<()>;

        unsafe fn create_sampler(system: *mut System, desc: &SamplerDesc) -> Result<*mut Sampler>;
        unsafe fn release_sampler(system: *mut System, object: *mut Sampler);
        unsafe fn sampler_resource(sampler: *mut Sampler) -> *mut Resource;
        unsafe fn native_handle(resource: *mut Resource) -> u32;

        unsafe fn name_buffer(object: *mut Buffer, text: &str);
        unsafe fn name_render_target(object: *mut RenderTarget, text: &str);
        unsafe fn name_sampler(object: *mut Sampler, text: &str);
        unsafe fn name_shader(object: *mut Shader, text: &str);
        unsafe fn name_texture(object: *mut Texture, text: &str);

        unsafe fn create_render_pass(
            system: *mut System,
            colors: &[PassAttachment],
            depth: &PassAttachment,
            stencil: &PassAttachment,
        ) -> Result<*mut RenderPass>;
        unsafe fn release_render_pass(system: *mut System, object: *mut RenderPass);
        unsafe fn create_render_target(
            system: *mut System,
            resolution: [u32; 2],
            samples: u32,
            colors: &[Attachment],
            resolves: &[Attachment],
            depth_stencil: &Attachment,
        ) -> Result<*mut RenderTarget>;
        unsafe fn release_render_target(system: *mut System, object: *mut RenderTarget);
    }

    // cpp/pipelines.cpp
    unsafe extern "C++" {
        unsafe fn create_shader(
            system: *mut System,
            kind: u32,
            source: &str,
            inputs: &[Attribute],
            outputs: &[Attribute],
        ) -> Result<*mut Shader>;
        unsafe fn release_shader(system: *mut System, object: *mut Shader);
        unsafe fn shader_report(shader: *mut Shader) -> Report;
        unsafe fn reflect_shader(shader: *mut Shader) -> Result<Reflection>;

        unsafe fn create_pipeline_layout(
            system: *mut System,
            layout: &Layout,
        ) -> Result<*mut PipelineLayout>;
        unsafe fn release_pipeline_layout(system: *mut System, object: *mut PipelineLayout);
        unsafe fn create_resource_heap(
            system: *mut System,
            layout: *mut PipelineLayout,
            views: &[View],
        ) -> Result<*mut ResourceHeap>;
        unsafe fn release_resource_heap(system: *mut System, object: *mut ResourceHeap);
        unsafe fn write_resource_heap(
            system: *mut System,
            heap: *mut ResourceHeap,
            first: u32,
            views: &[View],
        ) -> Result<()>;

        unsafe fn create_pipeline_cache(
            system: *mut System,
            blob: &[u8],
        ) -> Result<*mut PipelineCache>;
        unsafe fn release_pipeline_cache(system: *mut System, object: *mut PipelineCache);
        unsafe fn pipeline_cache_blob(cache: *mut PipelineCache) -> Vec<u8>;

        unsafe fn create_graphics_pipeline(
            system: *mut System,
            layout: *mut PipelineLayout,
            pass: *mut RenderPass,
            stages: &Stages,
            state: &GraphicsState,
            cache: *mut PipelineCache,
        ) -> Result<*mut PipelineState>;
        unsafe fn create_compute_pipeline(
            system: *mut System,
            layout: *mut PipelineLayout,
            shader: *mut Shader,
            cache: *mut PipelineCache,
        ) -> Result<*mut PipelineState>;
        unsafe fn release_pipeline(system: *mut System, object: *mut PipelineState);
        unsafe fn pipeline_report(pipeline: *mut PipelineState) -> Report;
    }

    // cpp/commands.cpp
    unsafe extern "C++" {
        unsafe fn create_command_buffer(
            system: *mut System,
            flags: i64,
        ) -> Result<*mut CommandBuffer>;
        unsafe fn release_command_buffer(system: *mut System, object: *mut CommandBuffer);
        unsafe fn begin(commands: *mut CommandBuffer);
        unsafe fn end(commands: *mut CommandBuffer);
        unsafe fn execute(commands: *mut CommandBuffer, secondary: *mut CommandBuffer);
        unsafe fn clear_cache(commands: *mut CommandBuffer);

        unsafe fn update_buffer(
            commands: *mut CommandBuffer,
            buffer: *mut Buffer,
            offset: usize,
            data: &[u8],
        );
        unsafe fn copy_buffer(
            commands: *mut CommandBuffer,
            dst: *mut Buffer,
            dst_offset: usize,
            src: *mut Buffer,
            src_offset: usize,
            size: usize,
        );
        unsafe fn copy_texture(
            commands: *mut CommandBuffer,
            dst: *mut Texture,
            dst_region: &Region,
            src: *mut Texture,
            src_region: &Region,
        );
        unsafe fn copy_texture_from_framebuffer(
            commands: *mut CommandBuffer,
            dst: *mut Texture,
            region: &Region,
            x: i32,
            y: i32,
        );
        unsafe fn fill_buffer(
            commands: *mut CommandBuffer,
            buffer: *mut Buffer,
            offset: usize,
            value: u32,
            size: usize,
        );
        unsafe fn copy_buffer_from_texture(
            commands: *mut CommandBuffer,
            dst: *mut Buffer,
            offset: usize,
            src: *mut Texture,
            region: &Region,
        );
        unsafe fn copy_texture_from_buffer(
            commands: *mut CommandBuffer,
            dst: *mut Texture,
            region: &Region,
            src: *mut Buffer,
            offset: usize,
        );
        unsafe fn generate_mips_in(
            commands: *mut CommandBuffer,
            texture: *mut Texture,
            layers: u32,
            first_level: u32,
            levels: u32,
        );
        unsafe fn generate_mips(commands: *mut CommandBuffer, texture: *mut Texture);
        unsafe fn buffer_barrier(commands: *mut CommandBuffer, buffer: *mut Buffer);
        unsafe fn texture_barrier(commands: *mut CommandBuffer, texture: *mut Texture);

        unsafe fn begin_render_pass(
            commands: *mut CommandBuffer,
            target: *mut RenderTarget,
            pass: *mut RenderPass,
            values: &[ClearValue],
        );
        unsafe fn end_render_pass(commands: *mut CommandBuffer);
        unsafe fn clear(commands: *mut CommandBuffer, flags: i64, value: &ClearValue);
        unsafe fn clear_attachments(commands: *mut CommandBuffer, clears: &[AttachmentClear]);
        unsafe fn set_viewports(commands: *mut CommandBuffer, viewports: &[Viewport]);
        unsafe fn set_scissors(commands: *mut CommandBuffer, scissors: &[Scissor]);

        unsafe fn set_pipeline_state(commands: *mut CommandBuffer, pipeline: *mut PipelineState);
        unsafe fn set_blend_factor(commands: *mut CommandBuffer, factor: [f32; 4]);
        unsafe fn set_stencil_reference(commands: *mut CommandBuffer, reference: u32, face: u32);
        unsafe fn set_uniforms(
            commands: *mut CommandBuffer,
            first: u32,
            data: *const u32,
            size_bytes: u16,
        );
        unsafe fn set_resource(
            commands: *mut CommandBuffer,
            descriptor: u32,
            resource: *mut Resource,
        );
        unsafe fn set_resource_heap(
            commands: *mut CommandBuffer,
            heap: *mut ResourceHeap,
            set: u32,
        );
        unsafe fn set_vertex_buffer(commands: *mut CommandBuffer, buffer: *mut Buffer);
        unsafe fn set_vertex_buffer_array(commands: *mut CommandBuffer, array: *mut BufferArray);
        unsafe fn set_index_buffer(commands: *mut CommandBuffer, buffer: *mut Buffer);

        unsafe fn draw(
            commands: *mut CommandBuffer,
            count: u32,
            first: u32,
            instances: u32,
            first_instance: u32,
        );
        unsafe fn draw_indexed(
            commands: *mut CommandBuffer,
            count: u32,
            first: u32,
            vertex_offset: i32,
            instances: u32,
            first_instance: u32,
        );
        unsafe fn dispatch(commands: *mut CommandBuffer, groups: [u32; 3]);
        unsafe fn draw_indirect(
            commands: *mut CommandBuffer,
            buffer: *mut Buffer,
            offset: usize,
            count: u32,
            stride: u32,
        );
        unsafe fn draw_indexed_indirect(
            commands: *mut CommandBuffer,
            buffer: *mut Buffer,
            offset: usize,
            count: u32,
            stride: u32,
        );
        unsafe fn dispatch_indirect(
            commands: *mut CommandBuffer,
            buffer: *mut Buffer,
            offset: usize,
        );
        unsafe fn begin_stream_output(
            commands: *mut CommandBuffer,
            buffers: *const *mut Buffer,
            count: u32,
        );
        unsafe fn end_stream_output(commands: *mut CommandBuffer);
        unsafe fn draw_stream_output(commands: *mut CommandBuffer);

        unsafe fn begin_render_condition(
            commands: *mut CommandBuffer,
            heap: *mut QueryHeap,
            query: u32,
            mode: u32,
        );
        unsafe fn end_render_condition(commands: *mut CommandBuffer);
        unsafe fn push_debug_group(system: *mut System, commands: *mut CommandBuffer, name: &str);
        unsafe fn pop_debug_group(system: *mut System, commands: *mut CommandBuffer);
        unsafe fn begin_query(commands: *mut CommandBuffer, heap: *mut QueryHeap, query: u32);
        unsafe fn end_query(commands: *mut CommandBuffer, heap: *mut QueryHeap, query: u32);
    }
}
