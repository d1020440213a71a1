//! Shader reflection: the interface of a linked program.

use super::TextureType;

llgl_enum! {
    /// The GLSL type of a uniform. `Undefined` stands for those that cannot be set: doubles
    /// and atomic counters.
    UniformType {
        Undefined = 0,
        Float1 = 1, Float2 = 2, Float3 = 3, Float4 = 4,
        Int1 = 9, Int2 = 10, Int3 = 11, Int4 = 12,
        UInt1 = 13, UInt2 = 14, UInt3 = 15, UInt4 = 16,
        Bool1 = 17, Bool2 = 18, Bool3 = 19, Bool4 = 20,
        Float2x2 = 21, Float2x3 = 22, Float2x4 = 23,
        Float3x2 = 24, Float3x3 = 25, Float3x4 = 26,
        Float4x2 = 27, Float4x3 = 28, Float4x4 = 29,
    }
}

impl UniformType {
    /// The number of columns, and of 32-bit words per column.
    pub(crate) const fn shape(self) -> (usize, usize) {
        match self as usize {
            0 => (0, 0),
            vector @ 1..=20 => (1, (vector - 1) % 4 + 1),
            matrix => ((matrix - 21) / 3 + 2, (matrix - 21) % 3 + 2),
        }
    }

    /// The size of one value with no padding. Matrices are column-major and booleans take 4 bytes.
    pub const fn size_bytes(self) -> usize {
        self.shape().0 * self.shape().1 * 4
    }

    pub(crate) const fn glsl_name(self) -> &'static str {
        const VECTORS: [[&str; 4]; 4] = [
            ["float", "vec2", "vec3", "vec4"],
            ["int", "ivec2", "ivec3", "ivec4"],
            ["uint", "uvec2", "uvec3", "uvec4"],
            ["bool", "bvec2", "bvec3", "bvec4"],
        ];
        const MATRICES: [&str; 9] =
            ["mat2", "mat2x3", "mat2x4", "mat3x2", "mat3", "mat3x4", "mat4x2", "mat4x3", "mat4"];
        match self as usize {
            0 => "an unsupported type",
            float @ 1..=4 => VECTORS[0][float - 1],
            other @ 5..=20 => VECTORS[(other - 5) / 4][(other - 1) % 4],
            matrix => MATRICES[matrix - 21],
        }
    }
}

/// A uniform value or array.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UniformReflection {
    /// The name, without a final `[0]`.
    pub name: String,
    /// The type of one element.
    pub uniform_type: UniformType,
    /// The number of active elements; 1 if it is not an array.
    pub array_size: usize,
    /// The value after linking, as 32-bit words with no padding: zeros unless the uniform has an initialiser. It is
    /// empty for a member of a block.
    pub initial_words: Vec<u32>,
}

/// A uniform inside a block.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockMember {
    /// The member's name and type.
    pub uniform: UniformReflection,
    /// The offset from the start of the block.
    pub offset_bytes: usize,
    /// The stride between array elements.
    pub array_stride_bytes: usize,
    /// The stride between a matrix's columns, or its rows if it is row-major.
    pub matrix_stride_bytes: usize,
    /// Whether a matrix is row-major.
    pub row_major: bool,
}

/// A uniform block.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockReflection {
    /// The block's name, not its instance's.
    pub name: String,
    /// The minimum size of a buffer bound to the block.
    pub size_bytes: usize,
    /// The block's members.
    pub members: Vec<BlockMember>,
}

/// The memory layout of a shader storage block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StorageReflection {
    /// The offset of the end of the last member, counting one element for a runtime-sized array.
    pub size_bytes: usize,
    /// The element stride, if the block is only a runtime-sized array.
    pub element_bytes: Option<usize>,
}

/// A sampler or image uniform. Each element of an array has an entry of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextureReflection {
    /// The name, including the array index if it is an element.
    pub name: String,
    /// The texture type, or `None` for a texel buffer and for types that LLGL lacks.
    pub texture_type: Option<TextureType>,
    /// Whether it reads a texel buffer.
    pub buffer: bool,
    /// Whether it is a shadow sampler.
    pub comparison: bool,
    /// Whether it reads integers.
    pub integer: bool,
    /// Whether it is an image rather than a sampler.
    pub storage: bool,
    /// The `binding` that the shader declares, or 0.
    pub slot: u32,
}

/// One location of a vertex input. A matrix has an entry for each column.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AttributeReflection {
    /// The name in the shader.
    pub name: String,
    /// The location.
    pub location: u32,
    /// Whether it reads integers.
    pub integer: bool,
}

/// Everything that is active in a linked program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProgramReflection {
    /// Vertex inputs.
    pub attributes: Vec<AttributeReflection>,
    /// Uniforms outside blocks.
    pub uniforms: Vec<UniformReflection>,
    /// Uniform blocks.
    pub blocks: Vec<BlockReflection>,
    /// Samplers and images.
    pub textures: Vec<TextureReflection>,
    /// The names of shader storage blocks.
    pub storage_blocks: Vec<String>,
    /// The layout of each of `storage_blocks`.
    pub storage_layouts: Vec<StorageReflection>,
    /// The work group size of a compute shader; zeros for other programs.
    pub work_group_size: [u32; 3],
    /// Bit n is set if the fragment shader has an output at location n.
    pub output_mask: u8,
}
