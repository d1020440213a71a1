//! One draw: check it, bind what has changed, and submit it.

use glam::{DVec2, Vec4};

use super::GraphicsDevice;
use crate::descriptor::{self, Scissor};
use crate::driver::Id;
use crate::error::Result;
use crate::graphics::{
    Apply, Effect, Parameters, PixelCenter, PrimitiveType, Primitives, Program, SamplerState,
    Viewport,
};

/// Dropped objects wait for the next present, clear or new resource, unless there are this many.
const MAX_WAITING: usize = 64;

/// Direct3D 9 gives a pixel centre on a top edge to the triangle, and OpenGL may not. Stopping one
/// step of the rasterizer's grid short of half a pixel settles that.
const DIRECT3D9_SHIFT: f64 = 0.5 - 1.0 / 256.0;

impl GraphicsDevice {
    /// Draws `primitives` with `effect` and the device's states.
    ///
    /// ```
    /// use cna_llgl::glam::vec3;
    /// use cna_llgl::*;
    ///
    /// let mut device = GraphicsDevice::hidden(DeviceOptions::new(1, 1))?;
    /// let mut effect = BasicEffect::default();
    /// effect.vertex_color_enabled = true;
    /// let clockwise = [vec3(0.0, 1.0, 0.0), vec3(1.0, -1.0, 0.0), vec3(-1.0, -1.0, 0.0)];
    /// let triangle = clockwise.map(|corner| VertexPositionColor::new(corner, Color::RED));
    /// device.draw_primitives(&effect, Primitives::new(PrimitiveType::TriangleList, &triangle))?;
    /// assert_eq!(device.back_buffer_data()?, [Color::RED]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a range, an index or an instance lies
    ///   outside its data.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the vertices make no whole
    ///   primitives or lack what the effect reads, or one of the effect's values is not finite.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if the effect samples a bound
    ///   target, or the stencil test is on and the target has no stencil.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if it needs a capability that is refused.
    pub fn draw_primitives(
        &mut self,
        effect: &dyn Effect,
        primitives: Primitives<'_>,
    ) -> Result<()> {
        self.draw(effect, &primitives, self.options.pixel_center)
    }

    pub(crate) fn draw(
        &mut self,
        effect: &dyn Apply,
        primitives: &Primitives<'_>,
        center: PixelCenter,
    ) -> Result<()> {
        if self.queue.len() >= MAX_WAITING {
            self.release_dropped()?;
        }
        let extent = primitives.check(self)?;
        let program = effect.program(self)?;
        extent.inputs.check_feeds(program.inputs)?;
        self.bind_pipeline(&program, primitives.primitive_type)?;
        effect.apply(&mut Parameters { device: self, program: &program })?;
        if extent.range.is_empty() || extent.instances == 0 || self.is_blind() {
            return Ok(());
        }
        if self.begin_pass()?.rectangles != Some(center) {
            self.bind_rectangles(center)?;
        }
        let draw = self.upload(primitives, &extent)?;
        self.frame.draws += 1;
        self.driver.draw(&draw)
    }

    #[inline]
    fn bind_pipeline(&mut self, program: &Program, primitive_type: PrimitiveType) -> Result<()> {
        let name = Some((self.queue.id_of(&program.handle, "effect")?, primitive_type));
        if self.begin_pass()?.pipeline == name {
            return Ok(());
        }
        let (blend, depth_stencil) = (self.state.blend, self.state.depth_stencil);
        if depth_stencil.stencil_enable {
            self.check_has_stencil()?;
        }
        let pipeline = self.pipeline(program, primitive_type)?;
        self.forget_pipeline();
        self.driver.set_pipeline(pipeline)?;
        if depth_stencil.stencil_enable {
            self.driver.set_stencil_reference(depth_stencil.reference_stencil)?;
        }
        if blend.uses_blend_factor() {
            self.driver.set_blend_factor(Vec4::from(blend.blend_factor).to_array())?;
        }
        self.frame.state_changes += 1;
        let pass = self.begin_pass()?;
        (pass.pipeline, pass.textures) = (name, Default::default());
        Ok(())
    }

    /// The viewport's corner and size in the target's real pixels.
    fn physical_viewport(&self) -> (DVec2, DVec2) {
        let (canvas, bounds) = (self.canvas(), self.state.viewport.bounds);
        let start = canvas.physical_point(bounds.position().as_dvec2());
        (start, canvas.physical_point((bounds.position() + bounds.size()).as_dvec2()) - start)
    }

    /// The scale and then the offset from normalised device coordinates to real pixels.
    pub(crate) fn pixel_grid(&self) -> Vec4 {
        let (start, size) = self.physical_viewport();
        ((size * DVec2::new(0.5, -0.5)).as_vec2(), (start + size / 2.0).as_vec2()).into()
    }

    fn bind_rectangles(&mut self, center: PixelCenter) -> Result<()> {
        let Viewport { min_depth, max_depth, .. } = self.state.viewport;
        let shift = if center == PixelCenter::Direct3D9 { DIRECT3D9_SHIFT } else { 0.0 };
        let (start, size) = self.physical_viewport();
        let ([x, y], [width, height]) =
            ((start + shift).as_vec2().to_array(), size.as_vec2().to_array());
        self.driver.set_viewport(descriptor::Viewport {
            x,
            y,
            width,
            height,
            min_depth,
            max_depth,
        })?;

        let pixels = self.canvas().pixels(self.state.scissor);
        let [x, y, width, height] =
            [pixels.x, pixels.y, pixels.width, pixels.height].map(|n| n as u16);
        self.driver.set_scissor(Scissor { x, y, width, height })?;
        self.frame.state_changes += 1;
        self.begin_pass()?.rectangles = Some(center);
        Ok(())
    }

    #[inline]
    pub(in crate::graphics) fn bind_texture(
        &mut self,
        index: usize,
        texture: Id,
        sampler: &SamplerState,
    ) -> Result<()> {
        let sampler = self.sampler(index, sampler)?;
        if self.begin_pass()?.textures[index] != Some((texture, sampler)) {
            self.driver.set_texture(index, texture, sampler)?;
            self.frame.state_changes += 1;
            self.begin_pass()?.textures[index] = Some((texture, sampler));
        }
        Ok(())
    }
}
