//! The device's identity, features and limits.

use super::ffi;
use crate::descriptor::Format;
use crate::opengl::Gl;

/// The names of the graphics API, device and vendor.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RendererInfo {
    /// The API and its version.
    pub renderer_name: String,
    /// `GL_RENDERER`.
    pub device_name: String,
    /// `GL_VENDOR`.
    pub vendor_name: String,
    /// The shading language and its version.
    pub shading_language_name: String,
    /// The extensions that LLGL has loaded.
    pub extension_names: Vec<String>,
}

/// The device's features and limits, as far as the binding covers them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenderingCapabilities {
    /// The optional features.
    pub features: RenderingFeatures,
    /// The size and count limits.
    pub limits: RenderingLimits,
}

/// The optional features that the device supports.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenderingFeatures {
    /// Rendering to textures.
    pub has_render_targets: bool,
    /// Volume textures.
    pub has_3d_textures: bool,
    /// Cube textures.
    pub has_cube_textures: bool,
    /// Array textures.
    pub has_array_textures: bool,
    /// Multisampled textures.
    pub has_multi_sample_textures: bool,
    /// BC1 to BC3 (S3TC). LLGL's own list omits BC1, so this is queried from OpenGL.
    pub has_compressed_formats: bool,
    /// Shader storage blocks.
    pub has_storage_buffers: bool,
    /// Compute shaders.
    pub has_compute_shaders: bool,
    /// Draws with a base instance.
    pub has_offset_instancing: bool,
    /// Viewport arrays, which fractional viewports need.
    pub has_viewport_arrays: bool,
    /// Cube map arrays.
    pub has_cube_array_textures: bool,
    /// Geometry shaders.
    pub has_geometry_shaders: bool,
    /// Tessellation shaders, with patches of up to 32 vertices.
    pub has_tessellation_shaders: bool,
    /// Indirect draws, whose arguments are in a buffer.
    pub has_indirect_drawing: bool,
    /// Stream output (transform feedback).
    pub has_stream_outputs: bool,
    /// Queries of whether stream output has overflowed.
    pub has_stream_out_overflow: bool,
    /// Conservative rasterization.
    pub has_conservative_rasterization: bool,
    /// Depth bias clamping.
    pub has_depth_bias_clamp: bool,
    /// Pipeline caches. Mesa has none while its own shader cache is switched off.
    pub has_pipeline_caching: bool,
    /// Queries of pipeline statistics.
    pub has_pipeline_statistics: bool,
}

/// The device's limits.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenderingLimits {
    /// The maximum number of layers in an array texture.
    pub max_texture_array_layers: u32,
    /// The maximum number of colour attachments in a render target.
    pub max_color_attachments: u32,
    /// The maximum width and height of a 1D or 2D texture, in texels.
    pub max_2d_texture_size: u32,
    /// The maximum width, height and depth of a volume texture, in texels.
    pub max_3d_texture_size: u32,
    /// The maximum width of a cube map face, in texels.
    pub max_cube_texture_size: u32,
    /// The maximum anisotropy of a sampler; at least 1.
    pub max_anisotropy: u32,
    /// The maximum number of work groups in one dispatch, per axis.
    pub max_compute_shader_work_groups: [u32; 3],
    /// The maximum size of a uniform block, in bytes.
    pub max_constant_buffer_size: u64,
    /// The maximum size of a buffer range bound to a storage block, in bytes.
    pub max_storage_buffer_size: u64,
    /// The required alignment of a constant buffer range's offset, in bytes.
    pub min_constant_buffer_alignment: u64,
    /// The required alignment of a storage buffer range's offset, in bytes.
    pub min_storage_buffer_alignment: u64,
    /// The maximum number of texels in a texel buffer.
    pub max_texel_buffer_size: u32,
    /// The maximum line width, in pixels.
    pub max_line_width: u32,
    /// The maximum sample count of a render target with no attachments.
    pub max_no_attachment_samples: u32,
}

impl RendererInfo {
    pub(super) fn new(info: ffi::Info) -> Self {
        Self {
            renderer_name: info.renderer_name,
            device_name: info.device_name,
            vendor_name: info.vendor_name,
            shading_language_name: info.shading_language_name,
            extension_names: info.extension_names,
        }
    }
}

impl RenderingCapabilities {
    pub(super) fn new(caps: &ffi::Caps, gl: Option<&Gl>) -> Self {
        // LLGL reports the largest size with all dimensions equal, which a non-square texture may exceed.
        let side = |parameter: u32, llgl: u32| gl.map_or(llgl, |gl| gl.integer(parameter));
        let has = |extension: &str| gl.is_some_and(|gl| gl.has_extension(extension));
        let features = RenderingFeatures {
            has_render_targets: caps.has_render_targets,
            has_3d_textures: caps.has_3d_textures,
            has_cube_textures: caps.has_cube_textures,
            has_array_textures: caps.has_array_textures,
            has_multi_sample_textures: caps.has_multi_sample_textures,
            has_compressed_formats: gl.is_some_and(|gl| gl.supports(Format::BC1UNorm)),
            has_storage_buffers: caps.has_storage_buffers,
            has_compute_shaders: caps.has_compute_shaders,
            has_offset_instancing: caps.has_offset_instancing,
            has_viewport_arrays: caps.has_viewport_arrays,
            has_cube_array_textures: caps.has_cube_array_textures,
            has_geometry_shaders: caps.has_geometry_shaders,
            has_tessellation_shaders: caps.has_tessellation_shaders,
            has_indirect_drawing: caps.has_indirect_drawing,
            has_stream_outputs: caps.has_stream_outputs,
            has_stream_out_overflow: has("GL_ARB_transform_feedback_overflow_query"),
            has_conservative_rasterization: caps.has_conservative_rasterization,
            has_depth_bias_clamp: has("GL_ARB_polygon_offset_clamp"),
            has_pipeline_caching: caps.has_pipeline_caching,
            has_pipeline_statistics: caps.has_pipeline_statistics,
        };
        let limits = RenderingLimits {
            max_texture_array_layers: caps.max_texture_array_layers,
            max_color_attachments: caps.max_color_attachments.min(8),
            max_2d_texture_size: side(glow::MAX_TEXTURE_SIZE, caps.max_2d_texture_size),
            max_3d_texture_size: side(glow::MAX_3D_TEXTURE_SIZE, caps.max_3d_texture_size),
            max_cube_texture_size: side(
                glow::MAX_CUBE_MAP_TEXTURE_SIZE,
                caps.max_cube_texture_size,
            ),
            max_anisotropy: caps.max_anisotropy.max(1),
            max_compute_shader_work_groups: caps.max_compute_shader_work_groups,
            max_constant_buffer_size: caps.max_constant_buffer_size,
            max_storage_buffer_size: gl.map_or(u64::MAX, Gl::max_storage_block_bytes),
            min_constant_buffer_alignment: caps.min_constant_buffer_alignment.max(1),
            min_storage_buffer_alignment: caps.min_storage_buffer_alignment.max(1),
            max_texel_buffer_size: side(glow::MAX_TEXTURE_BUFFER_SIZE, u32::MAX),
            max_line_width: (caps.max_line_width as u32).max(1),
            max_no_attachment_samples: caps.max_no_attachment_samples.max(1),
        };
        Self { features, limits }
    }
}
