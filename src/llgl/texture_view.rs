//! Views of a texture's levels, layers and channels.
//!
//! LLGL's view pool cannot be used: once one view has been released, releasing any texture deletes another view
//! that is still in use. So views are created with OpenGL. LLGL binds a one-texel placeholder, which keeps its
//! state cache consistent, and the view is then bound over that.

use std::fmt;
use std::rc::{Rc, Weak};

use glow::HasContext;

use super::commands::check_filterable;
use super::{RenderSystem, Resource, Texture};
use crate::descriptor::{Format, TextureDescriptor, TextureType, llgl_enum};
use crate::error::{Result, ensure, error};
use crate::opengl::{internal_format, texture_target};

llgl_enum! {
    /// The source of one channel of a texture view.
    TextureSwizzle { Zero, One, Red, Green, Blue, Alpha }
}

/// A range of a texture's mip levels and array layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureSubresource {
    /// The first layer.
    pub base_array_layer: u32,
    /// The number of layers. A cube map has 6.
    pub num_array_layers: u32,
    /// The first mip level.
    pub base_mip_level: u32,
    /// The number of mip levels.
    pub num_mip_levels: u32,
}

impl TextureSubresource {
    /// Checks that the range is inside `texture`, and that its layer count is valid for `texture_type`.
    fn check(&self, texture: &TextureDescriptor, texture_type: TextureType) -> Result<()> {
        use TextureType::*;
        let inside =
            |first: u32, count: u32, all: u32| count > 0 && first.saturating_add(count) <= all;
        let (layers, levels) = (texture.array_layers, texture.mip_levels);
        ensure!(
            inside(self.base_array_layer, self.num_array_layers, layers)
                && inside(self.base_mip_level, self.num_mip_levels, levels),
            OutOfRange,
            "{self:?} is empty or not in a texture of {layers} layers and {levels} levels"
        );
        let count = self.num_array_layers;
        let suits = match texture_type {
            Texture1D | Texture2D | Texture3D | Texture2DMS => count == 1,
            TextureCube => count == 6,
            TextureCubeArray => count.is_multiple_of(6),
            Texture1DArray | Texture2DArray | Texture2DMSArray => true,
        };
        ensure!(suits, InvalidArgument, "{count} layers are invalid for a {texture_type:?}");
        Ok(())
    }
}

/// Describes a texture view, which shares a texture's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextureViewDescriptor {
    /// The view's type: the texture's own, or its array or non-array counterpart. A cube map can also be viewed as
    /// 2D.
    pub texture_type: TextureType,
    /// The view's format: the texture's own, its sRGB counterpart, or any colour format with the same texel size.
    pub format: Format,
    /// The mip levels and layers in the view.
    pub subresource: TextureSubresource,
    /// The sources of the sampled red, green, blue and alpha channels.
    pub swizzle: [TextureSwizzle; 4],
}

impl TextureViewDescriptor {
    /// Describes a view of a whole texture, in its own type and format.
    pub fn new(texture: &Texture) -> Self {
        use TextureSwizzle::*;
        let TextureDescriptor { texture_type, format, array_layers, mip_levels, .. } =
            *texture.descriptor();
        let subresource = TextureSubresource {
            base_array_layer: 0,
            num_array_layers: array_layers,
            base_mip_level: 0,
            num_mip_levels: mip_levels,
        };
        Self { texture_type, format, subresource, swizzle: [Red, Green, Blue, Alpha] }
    }

    fn check(&self, texture: &TextureDescriptor) -> Result<()> {
        use TextureType::*;
        let view_class = |texture_type: TextureType| match texture_type {
            Texture1D | Texture1DArray => Texture1D,
            Texture2D | Texture2DArray | TextureCube | TextureCubeArray => Texture2D,
            Texture2DMS | Texture2DMSArray => Texture2DMS,
            Texture3D => Texture3D,
        };
        let (to, from) = (self.texture_type, texture.texture_type);
        ensure!(
            view_class(to) == view_class(from) && (from.is_cube() || !to.is_cube()),
            InvalidArgument,
            "a {from:?} cannot be viewed as a {to:?}"
        );
        let (to, from) = (self.format, texture.format);
        // In LLGL's enum, each compressed format is next to its sRGB or signed counterpart.
        let class = |format: Format| match format {
            _ if format.is_depth() => (0, format as u32),
            _ if format.is_compressed() => (1, format as u32 / 2),
            _ => (2, format.size_bytes()),
        };
        ensure!(class(to) == class(from), InvalidArgument, "{from:?} cannot be viewed as {to:?}");
        self.subresource.check(texture, self.texture_type)
    }

    /// OpenGL's names for the swizzle. `A8UNorm` is kept in the red channel.
    fn channels(&self) -> [i32; 4] {
        use glow::{ALPHA, BLUE, GREEN, ONE, RED, ZERO};
        let names = match self.format {
            Format::A8UNorm => [ZERO, ONE, ZERO, ZERO, ZERO, RED],
            _ => [ZERO, ONE, RED, GREEN, BLUE, ALPHA],
        };
        self.swizzle.map(|channel| names[channel as usize] as i32)
    }
}

/// A view of part of a texture, or of a texture in another format.
///
/// It keeps the texture alive, and is bound like a texture, but only in an immediate command buffer. Switching
/// between views of the same type and format takes one OpenGL call, where a texture takes two.
#[derive(Clone)]
pub struct TextureView(Rc<ViewData>);

struct ViewData {
    texture: Texture,
    /// A one-texel texture of the view's type and format, which also represents the view in every check.
    placeholder: Texture,
    /// `None` with the Null module.
    name: Option<glow::Texture>,
    /// Whether the view is identical to the texture. It then uses the texture's own OpenGL name.
    is_whole: bool,
}

/// Returns the placeholder texture, which views of one type and format share.
fn placeholder(system: &RenderSystem, descriptor: &TextureDescriptor) -> Result<Texture> {
    let known = &system.0.placeholders;
    known.borrow_mut().retain(|texture| texture.strong_count() > 0);
    let found = known
        .borrow()
        .iter()
        .filter_map(Weak::upgrade)
        .map(Texture)
        .find(|own| own.descriptor() == descriptor);
    found.map_or_else(
        || {
            system
                .create_texture(descriptor)
                .inspect(|new| known.borrow_mut().push(Rc::downgrade(&new.0)))
        },
        Ok,
    )
}

impl RenderSystem {
    /// Creates a view of a texture.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the texture cannot be viewed as that type or
    ///   format.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the levels or layers are not in it.
    pub fn create_texture_view(
        &self,
        texture: &Texture,
        view: &TextureViewDescriptor,
    ) -> Result<TextureView> {
        ViewData::new(self, texture, view).map(|data| TextureView(Rc::new(data)))
    }

    /// Generates a view's mip levels from its first, immediately. An sRGB view is filtered in linear space.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if the view is multisampled, or has a compressed, depth or
    /// integer format.
    pub fn generate_view_mips(&self, view: &TextureView) -> Result<()> {
        self.0.ready()?;
        check_filterable(view.placeholder())?;
        let samples = view.placeholder().descriptor().samples;
        ensure!(samples == 1, Unsupported, "a view of {samples} samples has no mips");
        let (Some(gl), Some(name)) = (self.0.gl(), view.0.name) else { return Ok(()) };
        self.0.checked("generating a view's mips", || {
            // SAFETY: the context is current, and the call takes no pointer.
            unsafe { gl.api.generate_texture_mipmap(name) };
            Ok(())
        })
    }
}

impl ViewData {
    fn new(system: &RenderSystem, texture: &Texture, view: &TextureViewDescriptor) -> Result<Self> {
        view.check(texture.descriptor())?;
        let texel = TextureDescriptor::new(view.texture_type, view.format, [1; 3]);
        let samples = texture.descriptor().samples;
        let placeholder =
            placeholder(system, &TextureDescriptor { samples, no_initial_data: true, ..texel })?;
        let is_whole = *view == TextureViewDescriptor::new(texture);
        let mut this = Self { texture: texture.clone(), placeholder, name: None, is_whole };
        let (Some(gl), Some(viewed)) = (system.0.gl(), Resource::from(texture).native_handle())
        else {
            return Ok(this);
        };
        if is_whole {
            this.name = Some(glow::NativeTexture(viewed));
            return Ok(this);
        }
        let TextureSubresource {
            base_array_layer,
            num_array_layers,
            base_mip_level,
            num_mip_levels,
        } = view.subresource;
        // LLGL stores this format as fixed point.
        let format = match view.format {
            Format::D32Float => glow::DEPTH_COMPONENT32,
            other => internal_format(other),
        };
        // SAFETY: the context is current, and the calls take no pointer of ours.
        system.0.checked("creating a texture view", || unsafe {
            let name = gl.api.create_texture().map_err(|text| error!(Driver, "{text}"))?;
            this.name = Some(name);
            (gl.texture_view)(
                name.0.get(),
                texture_target(view.texture_type),
                viewed.get(),
                format,
                base_mip_level,
                num_mip_levels,
                base_array_layer,
                num_array_layers,
            );
            for (parameter, channel) in (glow::TEXTURE_SWIZZLE_R..).zip(view.channels()) {
                gl.api.texture_parameter_i32(name, parameter, channel);
            }
            Ok(())
        })?;
        Ok(this)
    }
}

impl TextureView {
    /// The texture that it views.
    pub fn texture(&self) -> &Texture {
        &self.0.texture
    }

    #[inline]
    pub(super) fn placeholder(&self) -> &Texture {
        &self.0.placeholder
    }

    /// Binds the view over the placeholder that LLGL has just bound to `slot`.
    #[inline]
    pub(super) fn bind(&self, slot: u32, as_image: bool) {
        let (Some(gl), Some(name)) = (self.placeholder().0.object.context.gl(), self.0.name) else {
            return;
        };
        if as_image {
            gl.bind_image(slot, name, self.placeholder().descriptor().format);
        } else {
            // SAFETY: the context is current, and the call takes no pointer.
            unsafe { gl.api.bind_texture_unit(slot, Some(name)) };
        }
    }
}

/// Handles are equal when they refer to the same view.
impl PartialEq for TextureView {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for TextureView {}

impl fmt::Debug for TextureView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TextureView").field(self.texture()).finish()
    }
}

impl Drop for ViewData {
    fn drop(&mut self) {
        let context = &self.placeholder.0.object.context;
        if let (Some(gl), Some(name)) = (context.gl(), self.name.filter(|_| !self.is_whole)) {
            // SAFETY: the context is current, and the call takes no pointer of ours.
            unsafe { gl.api.delete_texture(name) };
        }
    }
}
