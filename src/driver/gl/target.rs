//! Render targets.

use glow::HasContext;

use super::objects::Object;
use super::texture::Texture;
use super::{conv, created};
use crate::descriptor::{Extent2D, Format, TextureDescriptor, TextureType};
use crate::driver::{TargetDescriptor, flip_rows};
use crate::error::{Result, ensure};
use crate::opengl::Gl;

/// A texture and one of its layers.
pub(super) type Image<'a> = (&'a Texture, u32);

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub framebuffer: glow::Framebuffer,
    pub resolve: Option<glow::Framebuffer>,
    pub size: Extent2D,
    pub bottom_up: bool,
    color_count: u32,
}

impl Target {
    /// Changes the read framebuffer binding.
    pub fn new(
        gl: &Gl,
        &TargetDescriptor { size, bottom_up, .. }: &TargetDescriptor,
        colors: &[Image<'_>],
        resolves: &[Image<'_>],
        depth: Option<&Texture>,
    ) -> Result<Self> {
        let resolve =
            (!resolves.is_empty()).then(|| framebuffer(gl, resolves, None)).transpose()?;
        let framebuffer = framebuffer(gl, colors, depth)?;
        Ok(Self { framebuffer, resolve, size, bottom_up, color_count: colors.len() as u32 })
    }

    /// Resolves the multisampled attachments. The scissor test must be off. Changes both framebuffer bindings.
    pub fn resolve(&self, gl: &Gl) {
        let (w, h) = (self.size.width as i32, self.size.height as i32);
        let (bits, filter) = (glow::COLOR_BUFFER_BIT, glow::NEAREST);
        // SAFETY: the context is current, and the calls take no pointer.
        unsafe {
            gl.api.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(self.framebuffer));
            gl.api.bind_framebuffer(glow::DRAW_FRAMEBUFFER, self.resolve);
            for attachment in glow::COLOR_ATTACHMENT0..glow::COLOR_ATTACHMENT0 + self.color_count {
                gl.api.read_buffer(attachment);
                gl.api.draw_buffer(attachment);
                gl.api.blit_framebuffer(0, 0, w, h, 0, 0, w, h, bits, filter);
            }
        }
    }
}

fn framebuffer(
    gl: &Gl,
    colors: &[Image<'_>],
    depth: Option<&Texture>,
) -> Result<glow::Framebuffer> {
    const READ: u32 = glow::READ_FRAMEBUFFER;
    let api = &gl.api;
    let points: Vec<u32> = (glow::COLOR_ATTACHMENT0..).take(colors.len()).collect();
    let depth = depth.map(|texture| match texture.descriptor.format {
        Format::D24UNormS8UInt => (glow::DEPTH_STENCIL_ATTACHMENT, (texture, 0)),
        _ => (glow::DEPTH_ATTACHMENT, (texture, 0)),
    });
    // SAFETY: the context is current, and OpenGL is told the length of `points`.
    unsafe {
        let name = created(api.create_framebuffer())?;
        api.bind_framebuffer(READ, Some(name));
        for (point, (texture, layer)) in
            points.iter().copied().zip(colors.iter().copied()).chain(depth)
        {
            let (shape, name) = (texture.descriptor.texture_type, Some(texture.name));
            if shape == TextureType::Texture2DArray {
                api.framebuffer_texture_layer(READ, point, name, 0, layer as i32);
            } else {
                api.framebuffer_texture_2d(READ, point, conv::image_target(shape, layer), name, 0);
            }
        }
        api.named_framebuffer_draw_buffers(Some(name), &points);
        let status = api.check_framebuffer_status(READ);
        if status != glow::FRAMEBUFFER_COMPLETE {
            api.delete_framebuffer(name);
        }
        ensure!(
            status == glow::FRAMEBUFFER_COMPLETE,
            Unsupported,
            "OpenGL cannot render into these attachments (status {status:#x})"
        );
        Ok(name)
    }
}

/// Reads the window by a copy into a texture, as LLGL does.
pub(super) fn read_back_buffer(gl: &Gl, size: Extent2D, data: &mut [u8]) -> Result<()> {
    let extent = [size.width, size.height, 1];
    let descriptor = TextureDescriptor::new(TextureType::Texture2D, Format::RGBA8UNorm, extent);
    let copy = Texture::new(gl, &descriptor)?;
    let outcome = gl.check("allocating a texture to read the back buffer").and_then(|()| {
        gl.copy_window(copy.name, size.height, &descriptor.region(0, 0));
        copy.read(gl, &descriptor.region(0, 0), data);
        gl.check("reading the back buffer")
    });
    Object::Texture(copy).delete(gl);
    flip_rows(data, size.width as usize * 4);
    outcome
}
