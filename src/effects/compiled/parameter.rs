//! A handle to one parameter.

use std::fmt;
use std::rc::Rc;

use cna_llgl_d3d9::{ParameterClass, ParameterType, SamplerType};

use super::annotation::variable_getters;
use super::numbers::hlsl_type;
use super::slots::texture_type;
use super::{EffectAnnotation, Instance};
use crate::effects::UniformValue;
use crate::error::{Result, bail};
use crate::graphics::Texture;

/// A parameter of a [`CompiledEffect`](super::CompiledEffect), or an array element or struct member of one.
///
/// Keep the handle to set a value without a name lookup.
#[derive(Clone)]
#[doc(alias = "EffectParameterCollection")]
pub struct EffectParameter {
    instance: Rc<Instance>,
    index: usize,
}

impl EffectParameter {
    variable_getters!();

    /// The members of a struct. The iterator is empty for any other parameter, including an array of structs.
    #[doc(alias = "StructureMembers")]
    pub fn members(&self) -> impl ExactSizeIterator<Item = Self> {
        self.variable().members.iter().map(|&index| Self::new(&self.instance, index))
    }

    /// The parameter's annotations.
    pub fn annotations(&self) -> impl ExactSizeIterator<Item = EffectAnnotation> {
        EffectAnnotation::all(&self.instance, &self.variable().annotations)
    }

    /// Sets a numeric value. Floats, integers and booleans are converted to the parameter's type.
    ///
    /// | Parameter | Takes |
    /// |---|---|
    /// | A vector | A vector of the same length. A [`Color`](crate::Color) has four components |
    /// | A matrix | A matrix that is at least as large. A `float4x3` takes a `Mat4`, as in XNA |
    /// | An array | A slice, which sets the first elements. The rest keep their values |
    /// | Any of these | A slice of scalars, row by row and element by element |
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for a value with the wrong dimensions, or if
    ///   the parameter is a struct or an object.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for no elements or too many.
    #[inline]
    #[doc(alias = "SetValue")]
    pub fn set<T: UniformValue>(&self, value: T) -> Result<()> {
        self.instance.set(self.index, &value)
    }

    /// Sets a texture parameter. On a sampler parameter, it overrides the texture that the sampler names.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the parameter is not a texture or a sampler,
    /// or is declared as a cube or volume and the texture is of another type.
    pub fn set_texture(&self, texture: impl Into<Texture>) -> Result<()> {
        self.instance.set_texture(self.index, Some(texture.into()))
    }

    /// Unsets the parameter's texture.
    ///
    /// # Errors
    ///
    /// Same as [`set_texture`](Self::set_texture).
    pub fn clear_texture(&self) -> Result<()> {
        self.instance.set_texture(self.index, None)
    }

    /// The texture that has been set, if any.
    #[doc(alias = "GetValueTexture2D")]
    pub fn texture(&self) -> Option<Texture> {
        self.instance.state.borrow().textures.get(self.instance.object(self.index)?)?.clone()
    }
}

/// The texture type that a texture or sampler type declares: 2D, cube or volume.
pub(super) fn shape_of(kind: ParameterType) -> Option<SamplerType> {
    use ParameterType::*;
    match kind {
        Texture1D | Texture2D | Sampler1D | Sampler2D => Some(SamplerType::Texture2D),
        Texture3D | Sampler3D => Some(SamplerType::Volume),
        TextureCube | SamplerCube => Some(SamplerType::Cube),
        _ => None,
    }
}

impl Instance {
    /// The object index of a variable that is a single object, and not an array.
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
            bail!(
                InvalidArgument,
                "`{name}` is a {}, not a texture or a sampler",
                hlsl_type(variable)
            );
        };
        // MonoGame's compiler may record any texture as 2D, so a draw checks what the shader samples.
        if let (Some(shape @ (SamplerType::Cube | SamplerType::Volume)), Some(texture)) =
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
