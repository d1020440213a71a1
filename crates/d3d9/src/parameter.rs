//! Parameters and annotations, and their types.

/// The shape of a parameter or an annotation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ParameterClass {
    /// One number.
    Scalar,
    /// One row of numbers.
    Vector,
    /// Rows and columns of numbers.
    Matrix,
    /// A string, a texture, a sampler or a shader.
    Object,
    /// It has members.
    Struct,
}

/// What a parameter or an annotation is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the HLSL type of its name")]
pub enum ParameterType {
    /// That of a struct.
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
    /// In the order of their numbers, which MGFX shares as far as it goes.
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

    /// Whether it is `Bool`, `Int32` or `Single`.
    #[inline]
    pub fn is_number(self) -> bool {
        matches!(self, Self::Bool | Self::Int32 | Self::Single)
    }

    /// Whether it is a texture of any shape.
    pub fn is_texture(self) -> bool {
        (Self::Texture as u8..=Self::TextureCube as u8).contains(&(self as u8))
    }

    /// Whether it is a sampler of any shape.
    pub fn is_sampler(self) -> bool {
        (Self::Sampler as u8..=Self::SamplerCube as u8).contains(&(self as u8))
    }

    /// Turns the bits of a number of this type into those of another. A fraction is cut off.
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

/// A parameter, an element or a member of one, or an annotation. Indices are into
/// [`Effect::variables`](crate::Effect::variables).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// An element has its array's.
    pub name: String,
    /// Empty if it has none.
    pub semantic: String,
    /// Of one element.
    pub class: ParameterClass,
    /// Of one element.
    pub kind: ParameterType,
    /// Up to 4, and 0 unless it holds numbers.
    pub rows: usize,
    /// The same.
    pub columns: usize,
    /// Empty unless it is an array.
    pub elements: Vec<usize>,
    /// Empty unless it is one struct.
    pub members: Vec<usize>,
    /// Only a parameter at the top has any.
    pub annotations: Vec<usize>,
    /// Its first word, if it holds numbers, which run row by row and element by element. Otherwise
    /// its first [`Object`](crate::Object).
    pub start: usize,
    /// The parameter at the top that it is a part of, or itself.
    pub root: usize,
}

impl Parameter {
    /// How many numbers it holds, in all its elements.
    #[inline]
    pub fn word_count(&self) -> usize {
        self.rows * self.columns * self.elements.len().max(1)
    }
}
