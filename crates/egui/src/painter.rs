//! Draws egui's meshes.

use std::mem::offset_of;

use cna_llgl::anyhow::{Result, bail, ensure};
use cna_llgl::bytemuck::{self, Pod, Zeroable};
use cna_llgl::glam::{Mat4, UVec2, Vec2};
use cna_llgl::{
    BasicEffect, BlendState, DepthStencilState, GraphicsDevice, PixelCenter, PresentationMode,
    PrimitiveType, Primitives, RasterizerState, Rectangle, SamplerState, Texture2D, Vertex,
    VertexDeclaration, VertexElement, VertexElementFormat as Format, VertexElementUsage as Usage,
    Viewport,
};
use egui::epaint::{self, Primitive};
use egui::{ClippedPrimitive, Color32, Mesh, TextureId, TexturesDelta};

use crate::area::Area;
use crate::textures::Textures;

#[derive(Clone, Copy, Pod, Zeroable)]
#[bytemuck(crate = "cna_llgl::bytemuck")]
#[repr(transparent)]
struct GuiVertex(epaint::Vertex);

impl Vertex for GuiVertex {
    const DECLARATION: VertexDeclaration = VertexDeclaration::new(&[
        VertexElement::new(offset_of!(epaint::Vertex, pos), Format::Vector2, Usage::Position),
        VertexElement::new(
            offset_of!(epaint::Vertex, uv),
            Format::Vector2,
            Usage::TextureCoordinate(0),
        ),
        VertexElement::new(offset_of!(epaint::Vertex, color), Format::Color, Usage::Color(0)),
    ]);
}

/// The render states that painting changes.
struct States {
    mode: PresentationMode,
    blend: BlendState,
    depth_stencil: DepthStencilState,
    rasterizer: RasterizerState,
    sampler: SamplerState,
    viewport: Viewport,
    scissor: Rectangle,
}

impl States {
    fn of(device: &GraphicsDevice) -> Self {
        Self {
            mode: device.presentation_mode(),
            blend: device.blend_state(),
            depth_stencil: device.depth_stencil_state(),
            rasterizer: device.rasterizer_state(),
            sampler: device.sampler_states()[0],
            viewport: device.viewport(),
            scissor: device.scissor_rectangle(),
        }
    }

    fn set(&self, device: &mut GraphicsDevice) -> Result<()> {
        device.set_presentation_mode(self.mode);
        device.set_blend_state(self.blend)?;
        device.set_depth_stencil_state(self.depth_stencil)?;
        device.set_rasterizer_state(self.rasterizer)?;
        device.set_sampler_state(0, self.sampler)?;
        device.set_viewport(self.viewport)?;
        Ok(device.set_scissor_rectangle(self.scissor)?)
    }
}

/// The renderer of [`Egui`](crate::Egui), for a game that has its own window and passes input to egui itself.
#[derive(Debug, Default)]
pub struct Painter {
    textures: Textures,
}

impl Painter {
    /// Creates a painter with no textures.
    pub fn new() -> Self {
        Self::default()
    }

    /// Registers a texture or render target for egui to display, as in `ui.image((id, size))`.
    ///
    /// The texture is sampled when the UI is painted, and must have premultiplied alpha.
    pub fn register_texture(&mut self, texture: &Texture2D, sampler: SamplerState) -> TextureId {
        self.textures.register(texture, sampler)
    }

    /// Unregisters a texture once the current frame has been painted. Returns whether it was registered.
    pub fn unregister_texture(&mut self, id: TextureId) -> bool {
        self.textures.unregister(id)
    }

    /// Applies and empties the texture changes of one egui frame.
    ///
    /// Call it for every frame, even one that is not painted. A texture that the frame frees is kept until the
    /// frame has been painted.
    ///
    /// # Errors
    ///
    /// The errors of creating and writing a [`Texture2D`], or a partial update of an unknown texture.
    pub fn update_textures(
        &mut self,
        device: &mut GraphicsDevice,
        delta: &mut TexturesDelta,
    ) -> Result<()> {
        self.textures.update(device, delta)
    }

    /// Draws egui's primitives to the back buffer, inside any letterbox bars, or to the whole of the bound render
    /// target.
    ///
    /// # Errors
    ///
    /// An unregistered texture, a paint callback, a `pixels_per_point` that is not finite and positive, or an error
    /// of [`draw_primitives`](GraphicsDevice::draw_primitives). The render states are restored even then.
    pub fn paint(
        &mut self,
        device: &mut GraphicsDevice,
        primitives: &[ClippedPrimitive],
        pixels_per_point: f32,
    ) -> Result<()> {
        let outcome = self.paint_repeatably(device, primitives, pixels_per_point);
        self.release_freed();
        outcome
    }

    /// Releases the textures that the last frame freed.
    pub(crate) fn release_freed(&mut self) {
        self.textures.release_freed();
    }

    /// As [`paint`](Self::paint), but keeps the frame's textures, so that it can be painted again.
    pub(crate) fn paint_repeatably(
        &self,
        device: &mut GraphicsDevice,
        primitives: &[ClippedPrimitive],
        pixels_per_point: f32,
    ) -> Result<()> {
        ensure!(
            pixels_per_point > 0.0 && pixels_per_point.is_finite(),
            "pixels_per_point must be finite and above 0, not {pixels_per_point}"
        );
        let area = match device.render_targets().first().map(|target| target.size()) {
            Some(UVec2 { x, y }) => {
                Area { pixels: Rectangle::new(0, 0, x as i32, y as i32), pixels_per_point }
            }
            None => Area::of_back_buffer(device, pixels_per_point),
        };
        let states = States::of(device);
        let outcome = self.paint_area(device, &area, primitives);
        outcome.and(states.set(device))
    }

    fn paint_area(
        &self,
        device: &mut GraphicsDevice,
        area: &Area,
        primitives: &[ClippedPrimitive],
    ) -> Result<()> {
        let Rectangle { x, y, width, height } = area.pixels;
        if width.min(height) <= 0 {
            return Ok(());
        }
        States {
            // In this mode rectangles are in physical pixels, so clipping is exact at any scale.
            mode: PresentationMode::NativeBackBuffer,
            blend: BlendState::ALPHA_BLEND,
            depth_stencil: DepthStencilState::NONE,
            rasterizer: RasterizerState::CULL_NONE.with_scissor_test_enable(true),
            sampler: SamplerState::LINEAR_CLAMP,
            viewport: Viewport::new(x, y, width, height),
            scissor: area.pixels,
        }
        .set(device)?;

        let per_pixel = Vec2::new(2.0, -2.0) / area.pixels.size().as_vec2();
        let shift = if device.pixel_center() == PixelCenter::Direct3D9 { -0.5 } else { 0.0 };
        let mut effect = BasicEffect::default();
        effect.vertex_color_enabled = true;
        effect.projection =
            Mat4::from_translation((Vec2::new(-1.0, 1.0) + shift * per_pixel).extend(0.0))
                * Mat4::from_scale((per_pixel * area.pixels_per_point).extend(1.0));

        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let Some(scissor) = area.pixels_of(*clip_rect) else { continue };
            device.set_scissor_rectangle(scissor)?;
            match primitive {
                Primitive::Mesh(mesh) => {
                    let (texture, sampler) = self.textures.get(mesh.texture_id)?;
                    effect.texture = Some(texture.clone());
                    device.set_sampler_state(0, *sampler)?;
                    draw(device, &effect, mesh, BlendState::ALPHA_BLEND)?;
                }
                Primitive::Clear(rectangle) => {
                    let mut mesh = Mesh::default();
                    mesh.add_colored_rect(*rectangle, Color32::TRANSPARENT);
                    effect.texture = None;
                    draw(device, &effect, &mesh, BlendState::OPAQUE)?;
                }
                Primitive::Callback(_) => {
                    bail!(
                        "paint callbacks are not supported; draw into a render target and register that"
                    )
                }
            }
        }
        Ok(())
    }
}

fn draw(
    device: &mut GraphicsDevice,
    effect: &BasicEffect,
    mesh: &Mesh,
    blend: BlendState,
) -> Result<()> {
    let vertices: &[GuiVertex] = bytemuck::cast_slice(&mesh.vertices);
    device.set_blend_state(blend)?;
    Ok(device.draw_primitives(
        effect,
        Primitives::new(PrimitiveType::TriangleList, vertices).with_indices(&mesh.indices),
    )?)
}
