//! The Rust values that a uniform can be set to.

use glam::{IVec2, IVec3, IVec4, Mat2, Mat3, Mat4, UVec2, UVec3, UVec4, Vec2, Vec3, Vec4};

use crate::descriptor::UniformType;
use crate::graphics::Color;

/// A Rust value that can be passed to a uniform, as with [`ShaderEffect::set`](crate::ShaderEffect::set).
///
/// It is implemented for `f32`, `i32`, `u32` and their glam vectors, `bool`, `Mat2`, `Mat3`, `Mat4`, and
/// [`Color`], which is a `vec4`. For an array uniform, pass a reference to a slice, array or `Vec` of one of
/// these.
#[allow(private_bounds, reason = "only this crate knows how values are laid out")]
pub trait UniformValue: Words {}

pub(crate) trait Words {
    const TYPE: UniformType;

    fn append_to(&self, words: &mut Vec<u32>);

    /// Borrows the words of a single value that needs no conversion.
    #[cfg(feature = "content")]
    fn as_words(&self) -> Option<&[u32]> {
        None
    }
}

/// A value that is not an array.
pub(crate) trait Element: Words {}

macro_rules! elements {
    ($($type:ty => $uniform:ident $(as $convert:ty)?,)+) => {$(
        impl UniformValue for $type {}
        impl Element for $type {}

        impl Words for $type {
            const TYPE: UniformType = UniformType::$uniform;

            fn append_to(&self, words: &mut Vec<u32>) {
                let value = *self;
                $(let value = <$convert>::from(value);)?
                words.extend_from_slice(bytemuck::cast_slice(&[value]));
            }

            #[cfg(feature = "content")]
            #[inline]
            fn as_words(&self) -> Option<&[u32]> {
                let is_as_sent = size_of::<Self>() == Self::TYPE.size_bytes();
                is_as_sent.then(|| bytemuck::cast_slice(std::slice::from_ref(self)))
            }
        }
    )+};
}

elements! {
    f32 => Float1, Vec2 => Float2, Vec3 => Float3, Vec4 => Float4,
    i32 => Int1, IVec2 => Int2, IVec3 => Int3, IVec4 => Int4,
    u32 => UInt1, UVec2 => UInt2, UVec3 => UInt3, UVec4 => UInt4,
    Mat2 => Float2x2, Mat3 => Float3x3, Mat4 => Float4x4,
    bool => Bool1 as u32,
    Color => Float4 as Vec4,
}

macro_rules! arrays {
    ($([$($generics:tt)+] $type:ty,)+) => {$(
        impl<$($generics)+> UniformValue for $type {}

        impl<$($generics)+> Words for $type {
            const TYPE: UniformType = T::TYPE;

            fn append_to(&self, words: &mut Vec<u32>) {
                self.iter().for_each(|element| element.append_to(words));
            }
        }
    )+};
}

arrays! {
    [T: Element] &[T],
    [T: Element] &Vec<T>,
    [T: Element, const N: usize] &[T; N],
}
