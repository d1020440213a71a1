//! The path of one draw call: validate it, bind the state that has changed, and record it in the backlog.

use std::rc::Rc;

use glam::{DVec2, Vec4};

use super::GraphicsDevice;
use crate::descriptor::{self, Scissor};
use crate::driver::Id;
use crate::error::Result;
use crate::graphics::backlog::{Merge, State};
use crate::graphics::geometry::VertexData;
use crate::graphics::{
    Apply, Effect, Inputs, Parameters, PixelCenter, Placement, PrimitiveType, Primitives, Program,
    Rectangle, SamplerState, Viewport,
};

/// Dropped objects are released at the next present, clear or resource creation, or once this many are queued.
const MAX_PENDING_RELEASES: usize = 64;

/// Direct3D 9's top-left fill rule includes a pixel centre on a top edge, and OpenGL's may not. Shifting by one
/// subpixel step less than half a pixel removes the tie.
pub(super) const DIRECT3D9_SHIFT: f64 = 0.5 - 1.0 / 256.0;

impl GraphicsDevice {
    /// Draws `primitives` with `effect`, using the device's current render states.
    ///
    /// ```
    /// use cna_llgl::glam::vec3;
    /// use cna_llgl::*;
    ///
    /// let mut device = GraphicsDevice::hidden(DeviceOptions::new(1, 1))?;
    /// let mut effect = BasicEffect::default();
    /// effect.vertex_color_enabled = true;
    /// let clockwise = [vec3(0.0, 1.0, 0.0), vec3(1.0, -1.0, 0.0), vec3(-1.0, -1.0, 0.0)];
    /// let triangle = clockwise.map(|position| VertexPositionColor::new(position, Color::RED));
    /// device.draw_primitives(&effect, Primitives::new(PrimitiveType::TriangleList, &triangle))?;
    /// assert_eq!(device.back_buffer_data()?, [Color::RED]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a range, an index or the instance count is out of bounds.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the vertex count does not form whole primitives,
    ///   the vertices lack an attribute that the effect reads, or an effect parameter is not finite.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if the effect samples a bound render target, or
    ///   the stencil test is enabled and the target has no stencil buffer.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if the draw needs an unsupported capability.
    #[doc(alias(
        "DrawIndexedPrimitives",
        "DrawInstancedPrimitives",
        "DrawUserPrimitives",
        "DrawUserIndexedPrimitives",
        "SetVertexBuffer"
    ))]
    pub fn draw_primitives(
        &mut self,
        effect: &dyn Effect,
        primitives: Primitives<'_>,
    ) -> Result<()> {
        if self.continue_run(effect, &primitives) {
            return Ok(());
        }
        effect
            .draw_passes(self, &primitives, None)
            .unwrap_or_else(|| self.draw(effect, &primitives, self.options.pixel_center))
    }

    pub(crate) fn draw(
        &mut self,
        effect: &dyn Apply,
        primitives: &Primitives<'_>,
        center: PixelCenter,
    ) -> Result<()> {
        let (checked, kind, placement) =
            (primitives.check(self)?, primitives.primitive_type, &mut None);
        let program = self.bind_effect(effect, checked.inputs, kind, placement)?;
        if checked.range.is_empty() || checked.instances == 0 || self.is_back_buffer_empty() {
            return Ok(());
        }
        self.bind_viewport_and_scissor(center)?;
        let draw = self.upload(primitives, &checked, &program)?;
        let is_plain = !program.reads_vertex_id
            && primitives.streams().len() == 1
            && checked.instances == 1
            && !matches!(primitives.streams()[0].data, VertexData::Pooled(mesh) if !mesh.feeds(program.inputs));
        let merge = if is_plain && kind.is_list() { Merge::Range } else { Merge::Never };
        match placement {
            Some(placement) if self.is_repeated(&draw, is_plain && program.takes_placements)? => {
                self.draw_instance(&program, placement, primitives, draw)?;
                self.start_run(effect, primitives, program);
            }
            Some(placement) => {
                self.set_placement(&program, Some(placement))?;
                self.backlog.draw(draw, merge)?;
            }
            None => self.backlog.draw(draw, merge)?,
        }
        self.track_reads(primitives);
        Ok(())
    }

    /// Binds the effect's program and parameters, for vertices that supply `inputs`.
    #[inline(always)]
    pub(super) fn bind_effect(
        &mut self,
        effect: &dyn Apply,
        inputs: Inputs,
        kind: PrimitiveType,
        placement: &mut Option<Placement>,
    ) -> Result<Rc<Program>> {
        self.instance_run = None;
        if self.queue.len() >= MAX_PENDING_RELEASES {
            self.release_dropped()?;
        }
        let program = effect.program(self, inputs)?;
        inputs.check_supplies(program.inputs)?;
        self.bind_pipeline(&program, kind)?;
        let parameters = &mut Parameters { device: self, program: &program, placement };
        effect.apply(parameters)?;
        if let Some(index) = program.rows_uniform {
            parameters.set_uniform(index, &parameters.device().rows().map(f32::to_bits))?;
        }
        Ok(program)
    }

    /// The value of [`Program::Y_FLIP_UNIFORM`].
    fn rows(&self) -> [f32; 2] {
        if self.targets.is_empty() {
            [-1.0, self.back_buffer.physical.y as f32]
        } else {
            [1.0, 0.0]
        }
    }

    #[inline(always)]
    fn bind_pipeline(&mut self, program: &Program, primitive_type: PrimitiveType) -> Result<()> {
        let name = (self.queue.id_of(&program.handle, "effect")?, primitive_type);
        if self.begin_pass()?.pipeline == Some(name) {
            return Ok(());
        }
        self.change_pipeline(program, primitive_type)
    }

    #[inline(never)]
    fn change_pipeline(&mut self, program: &Program, primitive_type: PrimitiveType) -> Result<()> {
        let has_stencil = self.state.depth_stencil.stencil_enable;
        if has_stencil {
            self.check_has_stencil()?;
        }
        let depth = &self.state.depth_stencil;
        if depth.depth_buffer_enable && depth.depth_buffer_write_enable {
            self.note_depth_write();
        }
        let pipeline = self.pipeline(program, primitive_type)?;
        self.invalidate_pipeline();
        self.backlog.set(State::Pipeline(pipeline))?;
        if has_stencil {
            self.backlog
                .set(State::StencilReference(self.state.depth_stencil.reference_stencil))?;
        }
        if self.state.blend.uses_blend_factor() {
            self.backlog
                .set(State::BlendFactor(Vec4::from(self.state.blend.blend_factor).to_array()))?;
        }
        self.send_bias(program, primitive_type)?;
        self.frame().state_changes += 1;
        let pass = self.begin_pass()?;
        pass.pipeline = Some((program.handle.id(), primitive_type));
        if pass.program.replace(program.handle.id()) != Some(program.handle.id()) {
            (pass.textures, pass.blocks) = Default::default();
        }
        Ok(())
    }

    /// The viewport's origin and size in physical pixels.
    pub(super) fn physical_viewport(&self) -> (DVec2, DVec2) {
        let (canvas, bounds) = (self.canvas(), self.state.viewport.bounds);
        let start = canvas.physical_point(bounds.position().as_dvec2());
        (start, canvas.physical_point((bounds.position() + bounds.size()).as_dvec2()) - start)
    }

    /// The scale (xy) and offset (zw) from normalised device coordinates to physical pixels.
    pub(crate) fn pixel_grid(&self) -> Vec4 {
        let (start, size) = self.physical_viewport();
        ((size * DVec2::new(0.5, -0.5)).as_vec2(), (start + size / 2.0).as_vec2()).into()
    }

    #[inline(always)]
    pub(super) fn bind_viewport_and_scissor(&mut self, center: PixelCenter) -> Result<()> {
        if self.begin_pass()?.rectangles == Some(center) {
            Ok(())
        } else {
            self.send_viewport_and_scissor(center)
        }
    }

    #[inline(never)]
    fn send_viewport_and_scissor(&mut self, center: PixelCenter) -> Result<()> {
        let Viewport { min_depth, max_depth, .. } = self.state.viewport;
        let shift = if center == PixelCenter::Direct3D9 { DIRECT3D9_SHIFT } else { 0.0 };
        let (start, size) = self.physical_viewport();
        let ([x, y], [width, height]) =
            ((start + shift).as_vec2().to_array(), size.as_vec2().to_array());
        self.backlog.set(State::Viewport(descriptor::Viewport {
            x,
            y,
            width,
            height,
            min_depth,
            max_depth,
        }))?;

        let scissor =
            if self.state.is_preparing { Rectangle::default() } else { self.state.scissor };
        let pixels = self.canvas().pixels(scissor);
        let [x, y, width, height] =
            [pixels.x, pixels.y, pixels.width, pixels.height].map(|n| n as u16);
        self.backlog.set(State::Scissor(Scissor { x, y, width, height }))?;
        self.frame().state_changes += 1;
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
            self.backlog.set(State::Texture(index, texture, sampler))?;
            self.frame().state_changes += 1;
            self.begin_pass()?.textures[index] = Some((texture, sampler));
        }
        Ok(())
    }

    pub(in crate::graphics) fn bind_block(&mut self, index: usize, buffer: Id) -> Result<()> {
        if self.begin_pass()?.blocks >> index & 1 == 0 {
            self.backlog.set(State::ConstantBuffer(index, buffer))?;
            self.begin_pass()?.blocks |= 1 << index;
        }
        Ok(())
    }
}
