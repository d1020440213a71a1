//! Bindable resources.

use super::{BindingDescriptor, BindingType, Buffer, Sampler, Texture, TextureView, ffi};
use crate::descriptor::BufferUsage;
use crate::error::{Result, ensure};

/// A resource that can be bound to a pipeline's binding.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resource {
    /// A constant, storage or texel buffer.
    Buffer(Buffer),
    /// A texture.
    Texture(Texture),
    /// A sampler.
    Sampler(Sampler),
    /// A view of a texture.
    TextureView(TextureView),
}

macro_rules! resources {
    ($($name:ident),+) => {$(
        impl From<&$name> for Resource {
            fn from(resource: &$name) -> Self {
                Self::$name(resource.clone())
            }
        }
    )+};
}

resources!(Buffer, Texture, Sampler, TextureView);

impl Resource {
    pub(super) fn raw(&self) -> *mut ffi::Resource {
        // SAFETY: these only cast the pointer of a live object.
        unsafe {
            match self {
                Self::Buffer(buffer) => ffi::buffer_resource(buffer.raw()),
                Self::Texture(texture) => ffi::texture_resource(texture.raw()),
                Self::TextureView(view) => ffi::texture_resource(view.placeholder().raw()),
                Self::Sampler(sampler) => ffi::sampler_resource(sampler.0.object.raw()),
            }
        }
    }

    /// 0 unless it is a buffer.
    pub(super) fn size_bytes(&self) -> usize {
        if let Self::Buffer(buffer) = self { buffer.descriptor().size_bytes } else { 0 }
    }

    /// LLGL casts a resource to its binding's type without checking.
    pub(super) fn check_kind(&self, binding: &BindingDescriptor) -> Result<()> {
        let BindingDescriptor { ref name, binding_type, .. } = *binding;
        let suits = match (self, binding_type) {
            (Self::Buffer(buffer), _) => match buffer.descriptor().usage {
                BufferUsage::Constant => binding_type == BindingType::ConstantBuffer,
                BufferUsage::Storage | BufferUsage::StorageVertex(_) | BufferUsage::Indirect => {
                    binding_type == BindingType::StorageBuffer
                }
                BufferUsage::Texel(format) => {
                    binding_type == BindingType::TexelBuffer
                        || binding_type == BindingType::StorageTexelBuffer
                            && format.is_color_renderable()
                }
                BufferUsage::Vertex(_) | BufferUsage::Index(_) | BufferUsage::StreamOutput(_) => {
                    false
                }
            },
            (Self::Texture(texture), BindingType::StorageTexture) => {
                let descriptor = texture.descriptor();
                descriptor.format.is_color_renderable() && descriptor.samples == 1
            }
            (Self::Texture(_), _) => binding_type == BindingType::Texture,
            (Self::TextureView(view), _) => {
                return Self::from(view.placeholder()).check_kind(binding);
            }
            (Self::Sampler(_), _) => binding_type == BindingType::Sampler,
        };
        ensure!(suits, InvalidArgument, "{name:?} takes a {binding_type:?}, which {self:?} is not");
        Ok(())
    }
}
