//! OpenGL's enums for formats and texture types.

use crate::descriptor::{Encoding, Format, TextureType};

pub(crate) fn texture_target(texture_type: TextureType) -> u32 {
    match texture_type {
        TextureType::Texture1D => glow::TEXTURE_1D,
        TextureType::Texture2D => glow::TEXTURE_2D,
        TextureType::Texture3D => glow::TEXTURE_3D,
        TextureType::TextureCube => glow::TEXTURE_CUBE_MAP,
        TextureType::Texture1DArray => glow::TEXTURE_1D_ARRAY,
        TextureType::Texture2DArray => glow::TEXTURE_2D_ARRAY,
        TextureType::TextureCubeArray => glow::TEXTURE_CUBE_MAP_ARRAY,
        TextureType::Texture2DMS => glow::TEXTURE_2D_MULTISAMPLE,
        TextureType::Texture2DMSArray => glow::TEXTURE_2D_MULTISAMPLE_ARRAY,
    }
}

pub(crate) fn internal_format(format: Format) -> u32 {
    match format {
        Format::A8UNorm | Format::R8UNorm => glow::R8,
        Format::R8SNorm => glow::R8_SNORM,
        Format::R8UInt => glow::R8UI,
        Format::R8SInt => glow::R8I,
        Format::R16UNorm => glow::R16,
        Format::R16SNorm => glow::R16_SNORM,
        Format::R16UInt => glow::R16UI,
        Format::R16SInt => glow::R16I,
        Format::R16Float => glow::R16F,
        Format::R32UInt => glow::R32UI,
        Format::R32SInt => glow::R32I,
        Format::R32Float => glow::R32F,
        Format::RG8UNorm => glow::RG8,
        Format::RG8SNorm => glow::RG8_SNORM,
        Format::RG8UInt => glow::RG8UI,
        Format::RG8SInt => glow::RG8I,
        Format::RG16UNorm => glow::RG16,
        Format::RG16SNorm => glow::RG16_SNORM,
        Format::RG16UInt => glow::RG16UI,
        Format::RG16SInt => glow::RG16I,
        Format::RG16Float => glow::RG16F,
        Format::RG32UInt => glow::RG32UI,
        Format::RG32SInt => glow::RG32I,
        Format::RG32Float => glow::RG32F,
        Format::RGB8UNorm => glow::RGB8,
        Format::RGB8UNorm_sRGB => glow::SRGB8,
        Format::RGB8SNorm => glow::RGB8_SNORM,
        Format::RGB8UInt => glow::RGB8UI,
        Format::RGB8SInt => glow::RGB8I,
        Format::RGB16UNorm => glow::RGB16,
        Format::RGB16SNorm => glow::RGB16_SNORM,
        Format::RGB16UInt => glow::RGB16UI,
        Format::RGB16SInt => glow::RGB16I,
        Format::RGB16Float => glow::RGB16F,
        Format::RGB32UInt => glow::RGB32UI,
        Format::RGB32SInt => glow::RGB32I,
        Format::RGB32Float => glow::RGB32F,
        Format::RGBA8UNorm => glow::RGBA8,
        Format::RGBA8UNorm_sRGB => glow::SRGB8_ALPHA8,
        Format::RGBA8SNorm => glow::RGBA8_SNORM,
        Format::RGBA8UInt => glow::RGBA8UI,
        Format::RGBA8SInt => glow::RGBA8I,
        Format::RGBA16UNorm => glow::RGBA16,
        Format::RGBA16SNorm => glow::RGBA16_SNORM,
        Format::RGBA16UInt => glow::RGBA16UI,
        Format::RGBA16SInt => glow::RGBA16I,
        Format::RGBA16Float => glow::RGBA16F,
        Format::RGBA32UInt => glow::RGBA32UI,
        Format::RGBA32SInt => glow::RGBA32I,
        Format::RGBA32Float => glow::RGBA32F,
        Format::D16UNorm => glow::DEPTH_COMPONENT16,
        Format::D24UNormS8UInt => glow::DEPTH24_STENCIL8,
        Format::D32Float => glow::DEPTH_COMPONENT32F,
        Format::D32FloatS8X24UInt => glow::DEPTH32F_STENCIL8,
        Format::BC1UNorm => glow::COMPRESSED_RGBA_S3TC_DXT1_EXT,
        Format::BC1UNorm_sRGB => glow::COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT,
        Format::BC2UNorm => glow::COMPRESSED_RGBA_S3TC_DXT3_EXT,
        Format::BC2UNorm_sRGB => glow::COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT,
        Format::BC3UNorm => glow::COMPRESSED_RGBA_S3TC_DXT5_EXT,
        Format::BC3UNorm_sRGB => glow::COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT,
        Format::BC4UNorm => glow::COMPRESSED_RED_RGTC1,
        Format::BC4SNorm => glow::COMPRESSED_SIGNED_RED_RGTC1,
        Format::BC5UNorm => glow::COMPRESSED_RG_RGTC2,
        Format::BC5SNorm => glow::COMPRESSED_SIGNED_RG_RGTC2,
    }
}

/// The channels and the component type of uncompressed data. Vertex attributes use the latter too.
pub(crate) fn transfer_format(format: Format) -> (u32, u32) {
    if format.is_depth() {
        return (glow::DEPTH_COMPONENT, glow::FLOAT);
    }
    let channels = if format.is_integer() {
        [glow::RED_INTEGER, glow::RG_INTEGER, glow::RGB_INTEGER, glow::RGBA_INTEGER]
    } else {
        [glow::RED, glow::RG, glow::RGB, glow::RGBA]
    };
    let component = match (format.encoding(), format.size_bytes() / format.components()) {
        (Encoding::Float, 2) => glow::HALF_FLOAT,
        (Encoding::Float, _) => glow::FLOAT,
        (Encoding::SNorm | Encoding::SInt, 1) => glow::BYTE,
        (Encoding::SNorm | Encoding::SInt, 2) => glow::SHORT,
        (Encoding::SNorm | Encoding::SInt, _) => glow::INT,
        (_, 1) => glow::UNSIGNED_BYTE,
        (_, 2) => glow::UNSIGNED_SHORT,
        (_, _) => glow::UNSIGNED_INT,
    };
    (channels[format.components() as usize - 1], component)
}
