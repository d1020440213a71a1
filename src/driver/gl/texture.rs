//! Textures and samplers. Uploads bind to the active unit, which no program samples.

use glow::{CompressedPixelUnpackData, HasContext, PixelUnpackData};

use super::{conv, created};
use crate::descriptor::{Format, SamplerDescriptor, TextureDescriptor, TextureRegion, TextureType};
use crate::error::Result;
use crate::opengl::{Gl, internal_format, texture_target, transfer_format};

pub(super) struct Texture {
    pub name: glow::Texture,
    pub descriptor: TextureDescriptor,
}

impl Texture {
    pub fn new(gl: &Gl, descriptor: &TextureDescriptor) -> Result<Self> {
        let target = texture_target(descriptor.texture_type);
        let format = internal_format(descriptor.format);
        let [width, height, depth] = descriptor.extent.map(|side| side as i32);
        let (levels, samples) = (descriptor.mip_levels as i32, descriptor.samples as i32);
        let api = &gl.api;
        // SAFETY: the context is current, and a swizzle is four values.
        let name = unsafe {
            let name = created(api.create_texture())?;
            api.bind_texture(target, Some(name));
            match descriptor.texture_type {
                TextureType::Texture3D => {
                    api.tex_storage_3d(target, levels, format, width, height, depth);
                }
                TextureType::Texture2DArray => {
                    let layers = descriptor.array_layers as i32;
                    api.tex_storage_3d(target, levels, format, width, height, layers);
                }
                TextureType::Texture2DMS => {
                    api.tex_storage_2d_multisample(target, samples, format, width, height, true);
                }
                _ => api.tex_storage_2d(target, levels, format, width, height),
            }
            let swizzle = match descriptor.format {
                Format::A8UNorm => Some([glow::ZERO, glow::ZERO, glow::ZERO, glow::RED]),
                Format::BC4UNorm => Some([glow::RED, glow::RED, glow::RED, glow::ONE]),
                _ => None,
            };
            if let Some(swizzle) = swizzle {
                api.tex_parameter_i32_slice(
                    target,
                    glow::TEXTURE_SWIZZLE_RGBA,
                    &swizzle.map(|c| c as i32),
                );
            }
            name
        };
        Ok(Self { name, descriptor: *descriptor })
    }

    pub fn srgb_view(&self, gl: &Gl) -> Result<Self> {
        let descriptor =
            TextureDescriptor { format: self.descriptor.format.as_srgb(), ..self.descriptor };
        let (format, levels) = (internal_format(descriptor.format), descriptor.mip_levels);
        // SAFETY: the context is current, and the calls take no pointer of ours.
        unsafe {
            let name = created(gl.api.create_texture())?;
            (gl.texture_view)(
                name.0.get(),
                glow::TEXTURE_2D,
                self.name.0.get(),
                format,
                0,
                levels,
                0,
                1,
            );
            Ok(Self { name, descriptor })
        }
    }

    pub fn write(&self, gl: &Gl, region: &TextureRegion, data: &[u8]) {
        let TextureDescriptor { texture_type, format, .. } = self.descriptor;
        assert_eq!(data.len(), region.size_bytes(format));
        let image = conv::image_target(texture_type, region.array_layer);
        let level = region.mip_level as i32;
        let [x, y, z] = region.offset.map(|value| value as i32);
        let [w, h, d] = region.extent.map(|value| value as i32);
        let z = z + region.array_layer as i32;
        let is_deep = matches!(texture_type, TextureType::Texture3D | TextureType::Texture2DArray);
        // SAFETY: the context is current, rows are unpadded, and `data` has the region's length.
        unsafe {
            gl.api.bind_texture(texture_target(texture_type), Some(self.name));
            if format.is_compressed() {
                let (format, data) =
                    (internal_format(format), CompressedPixelUnpackData::Slice(data));
                return if is_deep {
                    gl.api
                        .compressed_tex_sub_image_3d(image, level, x, y, z, w, h, d, format, data);
                } else {
                    gl.api.compressed_tex_sub_image_2d(image, level, x, y, w, h, format, data);
                };
            }
            let ((channels, kind), data) =
                (transfer_format(format), PixelUnpackData::Slice(Some(data)));
            if is_deep {
                gl.api.tex_sub_image_3d(image, level, x, y, z, w, h, d, channels, kind, data);
            } else {
                gl.api.tex_sub_image_2d(image, level, x, y, w, h, channels, kind, data);
            }
        }
    }

    pub fn read(&self, gl: &Gl, region: &TextureRegion, data: &mut [u8]) {
        // SAFETY: no buffer is bound for packing, and this is the length of `data`.
        unsafe { self.get(gl, region, data.len(), data.as_mut_ptr()) };
    }

    /// Copies a region of `source` to the same position in this 2D texture.
    pub fn copy_from(&self, gl: &Gl, source: &Self, region: &TextureRegion) {
        let ([x, y, _], [w, h, _]) =
            (region.offset.map(|n| n as i32), region.extent.map(|n| n as i32));
        let (shape, layer) =
            (texture_target(source.descriptor.texture_type), region.array_layer as i32);
        // SAFETY: the context is current, and the call takes no pointer.
        unsafe {
            gl.api.copy_image_sub_data(
                source.name,
                shape,
                0,
                x,
                y,
                layer,
                self.name,
                glow::TEXTURE_2D,
                0,
                x,
                y,
                0,
                w,
                h,
                1,
            );
        }
    }

    pub fn copy_into(&self, gl: &Gl, region: &TextureRegion, buffer: glow::Buffer) {
        // SAFETY: the context is current. With a buffer bound, the pointer is an offset into it.
        unsafe {
            gl.api.bind_buffer(glow::PIXEL_PACK_BUFFER, Some(buffer));
            self.get(gl, region, region.size_bytes(self.descriptor.format), std::ptr::null_mut());
            gl.api.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
        }
    }

    /// # Safety
    ///
    /// `data` must have room for `length` bytes, unless a buffer is bound for packing.
    unsafe fn get(&self, gl: &Gl, region: &TextureRegion, length: usize, data: *mut u8) {
        let (name, level) = (self.name.0.get(), region.mip_level as i32);
        let [x, y, z] = region.offset.map(|value| value as i32);
        let z = z + region.array_layer as i32;
        let [w, h, d] = region.extent.map(|value| value as i32);
        let (channels, kind) = transfer_format(self.descriptor.format);
        let (length, data) = (length as i32, data.cast());
        // SAFETY: the context is current, and OpenGL is told the length of `data`.
        unsafe {
            (gl.get_texture_sub_image)(name, level, x, y, z, w, h, d, channels, kind, length, data);
        }
    }
}

pub(super) fn sampler(gl: &Gl, descriptor: &SamplerDescriptor) -> Result<glow::Sampler> {
    // SAFETY: the context is current, and a border colour is four values.
    unsafe {
        let name = created(gl.api.create_sampler())?;
        let set =
            |parameter, value: u32| gl.api.sampler_parameter_i32(name, parameter, value as i32);
        let set_float =
            |parameter, value: f32| gl.api.sampler_parameter_f32(name, parameter, value);
        let axes = [glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T, glow::TEXTURE_WRAP_R];
        for (axis, mode) in axes.into_iter().zip(descriptor.address_modes) {
            set(axis, conv::address_mode(mode));
        }
        let min_filter = conv::min_filter(descriptor.min_filter, descriptor.mip_map_filter);
        set(glow::TEXTURE_MIN_FILTER, min_filter);
        set(glow::TEXTURE_MAG_FILTER, conv::mag_filter(descriptor.mag_filter));
        set_float(glow::TEXTURE_LOD_BIAS, descriptor.mip_map_lod_bias);
        set_float(glow::TEXTURE_MIN_LOD, descriptor.min_lod);
        set_float(glow::TEXTURE_MAX_LOD, descriptor.max_lod);
        gl.api.sampler_parameter_f32_slice(
            name,
            glow::TEXTURE_BORDER_COLOR,
            &descriptor.border_color,
        );
        if descriptor.max_anisotropy > 1 {
            set_float(glow::TEXTURE_MAX_ANISOTROPY, descriptor.max_anisotropy as f32);
        }
        if let Some(op) = descriptor.compare_op {
            set(glow::TEXTURE_COMPARE_MODE, glow::COMPARE_REF_TO_TEXTURE);
            set(glow::TEXTURE_COMPARE_FUNC, conv::compare(op));
        }
        Ok(name)
    }
}
