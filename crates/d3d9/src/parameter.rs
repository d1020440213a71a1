//! Parameters and annotations, and their types.

/// The class of an effect parameter or annotation: scalar, vector, matrix, object or struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ParameterClass {
    /// A single number.
    Scalar,
    /// A row of up to four numbers.
    Vector,
    /// A matrix of up to four rows and columns.
    Matrix,
    /// A string, a texture, a sampler or a shader.
    Object,
    /// A struct, which has members.
    Struct,
}

/// The base type of an effect parameter or annotation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the HLSL type of its name")]
pub enum ParameterType {
    /// The type of a struct.
    Void,
    Bool,
    Int32,
    Single,
    String,
    Texture,
    Texture1D,
    Texture2D,
    Texture3D,
    TextureCube,
    Sampler,
    Sampler1D,
    Sampler2D,
    Sampler3D,
    SamplerCube,
    PixelShader,
    VertexShader,
}

impl ParameterType {
    /// In the order of their values in a file. MGFX uses the first ten.
    pub(crate) const ALL: [Self; 17] = {
        use ParameterType::*;
        [
            Void,
            Bool,
            Int32,
            Single,
            String,
            Texture,
            Texture1D,
            Texture2D,
            Texture3D,
            TextureCube,
            Sampler,
            Sampler1D,
            Sampler2D,
            Sampler3D,
            SamplerCube,
            PixelShader,
            VertexShader,
        ]
    };

    /// Whether the type is `Bool`, `Int32` or `Single`.
    #[inline]
    pub fn is_number(self) -> bool {
        matches!(self, Self::Bool | Self::Int32 | Self::Single)
    }

    /// Whether the type is a texture of any dimension.
    pub fn is_texture(self) -> bool {
        (Self::Texture as u8..=Self::TextureCube as u8).contains(&(self as u8))
    }

    /// Whether the type is a sampler of any dimension.
    pub fn is_sampler(self) -> bool {
        (Self::Sampler as u8..=Self::SamplerCube as u8).contains(&(self as u8))
    }

    /// Converts the bits of a number from this type to `to`. A float is truncated to an integer.
    #[doc(hidden)]
    #[inline]
    pub fn convert(self, word: u32, to: Self) -> u32 {
        match (self, to) {
            (Self::Single, Self::Single) | (Self::Int32, Self::Int32) => word,
            (Self::Single, Self::Int32) => f32::from_bits(word) as i32 as u32,
            (Self::Single, _) => u32::from(f32::from_bits(word) != 0.0),
            (Self::Int32, Self::Single) => (word as i32 as f32).to_bits(),
            (_, Self::Single) => f32::from(word != 0).to_bits(),
            _ => u32::from(word != 0),
        }
    }
}

/// A parameter, one of its elements or members, or an annotation. Its indices point into
/// [`Effect::variables`](crate::Effect::variables).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// The declared name. An array element has the name of its array.
    pub name: String,
    /// The HLSL semantic, or the empty string.
    pub semantic: String,
    /// The class, or for an array the class of its elements.
    pub class: ParameterClass,
    /// The base type, or for an array the type of its elements.
    pub kind: ParameterType,
    /// The number of rows: 1 to 4 for a numeric type, and otherwise 0.
    pub rows: usize,
    /// The number of columns: 1 to 4 for a numeric type, and otherwise 0.
    pub columns: usize,
    /// The elements of an array, or empty.
    pub elements: Vec<usize>,
    /// The members of a single struct, or empty.
    pub members: Vec<usize>,
    /// The annotations, which only a top-level parameter has.
    pub annotations: Vec<usize>,
    /// For a numeric type, the index of the first word; the words run row by row and element by element.
    /// Otherwise the index of the first [`Object`](crate::Object).
    pub start: usize,
    /// The top-level parameter that contains this variable, or the variable itself.
    pub root: usize,
}

impl Parameter {
    /// The number of numeric components in all elements together.
    #[inline]
    pub fn word_count(&self) -> usize {
        self.rows * self.columns * self.elements.len().max(1)
    }
}
