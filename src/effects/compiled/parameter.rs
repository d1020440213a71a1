//! A handle on one parameter.

use std::fmt;
use std::rc::Rc;

use cna_llgl_d3d9::{ParameterClass, ParameterType, TextureShape};

use super::annotation::variable_getters;
use super::numbers::hlsl_type;
use super::slots::texture_type;
use super::{EffectAnnotation, Instance};
use crate::effects::UniformValue;
use crate::error::{Result, bail};
use crate::graphics::Texture;

/// A parameter of a [`CompiledEffect`](super::CompiledEffect), or an element or a member of one. Keep
/// it to set a value without looking its name up.
#[derive(Clone)]
#[doc(alias = "EffectParameterCollection")]
pub struct EffectParameter {
    instance: Rc<Instance>,
    index: usize,
}

impl EffectParameter {
    variable_getters!();

    /// Its members, if it is one struct.
    #[doc(alias = "StructureMembers")]
    pub fn members(&self) -> impl ExactSizeIterator<Item = Self> {
        self.variable().members.iter().map(|&index| Self::new(&self.instance, index))
    }

    /// Its annotations.
    pub fn annotations(&self) -> impl ExactSizeIterator<Item = EffectAnnotation> {
        EffectAnnotation::all(&self.instance, &self.variable().annotations)
    }

    /// Sets its numbers. Floats, integers and booleans are converted to its type.
    ///
    /// | Parameter | Takes |
    /// |---|---|
    /// | A vector | A vector of its length. A [`Color`](crate::Color) has four numbers |
    /// | A matrix | A matrix that is at least as large. A `float4x3` takes a `Mat4`, as in XNA |
    /// | An array | A slice of those, for its first elements. The rest keep their values |
    /// | Any of them | A slice of plain numbers, row by row and element by element |
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for a value of another shape, or if it
    ///   is a struct or an object.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for no elements or too many.
    #[inline]
    #[doc(alias = "SetValue")]
    pub fn set<T: UniformValue>(&self, value: T) -> Result<()> {
        self.instance.set(self.index, &value)
    }

    /// Sets a texture parameter. On a sampler, it sets what that reads in place of its own texture.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it is neither, or is declared with
    /// another shape.
    pub fn set_texture(&self, texture: impl Into<Texture>) -> Result<()> {
        self.instance.set_texture(self.index, Some(texture.into()))
    }

    /// Takes its texture away.
    ///
    /// # Errors
    ///
    /// As for [`set_texture`](Self::set_texture).
    pub fn clear_texture(&self) -> Result<()> {
        self.instance.set_texture(self.index, None)
    }

    /// The texture that it has been given.
    #[doc(alias = "GetValueTexture2D")]
    pub fn texture(&self) -> Option<Texture> {
        self.instance.state.borrow().textures.get(self.instance.object(self.index)?)?.clone()
    }
}

/// The shape that a texture's or a sampler's type declares.
pub(super) fn shape_of(kind: ParameterType) -> Option<TextureShape> {
    use ParameterType::*;
    match kind {
        Texture1D | Texture2D | Sampler1D | Sampler2D => Some(TextureShape::Plane),
        Texture3D | Sampler3D => Some(TextureShape::Volume),
        TextureCube | SamplerCube => Some(TextureShape::Cube),
        _ => None,
    }
}

impl Instance {
    /// The object of a variable that is exactly one.
    pub(super) fn object(&self, index: usize) -> Option<usize> {
        let variable = &self.effect().variables[index];
        (variable.class == ParameterClass::Object && variable.elements.is_empty())
            .then_some(variable.start)
    }

    pub(super) fn set_texture(&self, index: usize, texture: Option<Texture>) -> Result<()> {
        let variable = &self.effect().variables[index];
        let (name, kind) = (&variable.name, variable.kind);
        let Some(object) = self.object(index).filter(|_| kind.is_texture() || kind.is_sampler())
        else {
            bail!(InvalidArgument, "`{name}` is a {}, and takes no texture", hlsl_type(variable));
        };
        // MonoGame's compiler may call any texture a 2D one. A draw checks what the shader samples.
        if let (Some(shape @ (TextureShape::Cube | TextureShape::Volume)), Some(texture)) =
            (shape_of(kind), &texture)
            && let given = texture.0.descriptor.texture_type
            && given != texture_type(shape)
        {
            bail!(InvalidArgument, "`{name}` is a {kind:?}, but was given a {given:?}");
        }
        self.state.borrow_mut().textures[object] = texture;
        Ok(())
    }
}

impl fmt::Debug for EffectParameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EffectParameter({} {})", hlsl_type(self.variable()), self.name())
    }
}
