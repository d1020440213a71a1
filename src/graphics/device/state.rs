//! The states that draws use. Setting one only records it.

use glam::UVec2;

use super::GraphicsDevice;
use crate::driver::MAX_TEXTURE_SLOTS;
use crate::error::{Result, ensure, error};
use crate::graphics::{
    BlendState, DepthStencilState, RasterizerState, Rectangle, SamplerState, Viewport,
};

#[derive(Clone, Copy, Debug)]
pub(super) struct DrawState {
    pub blend: BlendState,
    pub depth_stencil: DepthStencilState,
    pub rasterizer: RasterizerState,
    pub viewport: Viewport,
    pub scissor: Rectangle,
    /// A bias of the library's own in steps of the depth buffer, which for a float one go by the depth.
    pub bias_steps: i8,
    /// Whether draws only compile their shaders, and are scissored away.
    pub is_preparing: bool,
}

impl DrawState {
    /// XNA's defaults, for a target of this size.
    pub fn new(size: UVec2) -> Self {
        let scissor = Rectangle::from_size(size);
        Self {
            blend: BlendState::OPAQUE,
            depth_stencil: DepthStencilState::DEFAULT,
            rasterizer: RasterizerState::CULL_COUNTER_CLOCKWISE,
            viewport: Viewport::new(0, 0, scissor.width, scissor.height),
            scissor,
            bias_steps: 0,
            is_preparing: false,
        }
    }
}

impl GraphicsDevice {
    /// The blend state; at first [`BlendState::OPAQUE`].
    pub fn blend_state(&self) -> BlendState {
        self.state.blend
    }

    /// Sets the blend state.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if it needs a capability that is refused.
    #[inline(always)]
    pub fn set_blend_state(&mut self, state: BlendState) -> Result<()> {
        let old = &self.state.blend;
        if (old.key(), old.blend_factor) != (state.key(), state.blend_factor) {
            state.check(self)?;
            self.state.blend = state;
            self.forget_pipeline();
        }
        Ok(())
    }

    /// The depth and stencil state; at first [`DepthStencilState::DEFAULT`].
    pub fn depth_stencil_state(&self) -> DepthStencilState {
        self.state.depth_stencil
    }

    /// Sets the depth and stencil state.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if it needs a capability that is refused.
    #[inline]
    pub fn set_depth_stencil_state(&mut self, state: DepthStencilState) -> Result<()> {
        let old = &self.state.depth_stencil;
        if (old.key(), old.reference_stencil) != (state.key(), state.reference_stencil) {
            state.check(self)?;
            self.state.depth_stencil = state;
            self.forget_pipeline();
        }
        Ok(())
    }

    /// The rasterizer state; at first [`RasterizerState::CULL_COUNTER_CLOCKWISE`].
    pub fn rasterizer_state(&self) -> RasterizerState {
        self.state.rasterizer
    }

    /// Sets the rasterizer state.
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if it needs a capability that is refused.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for a bias outside its limits.
    #[inline]
    pub fn set_rasterizer_state(&mut self, state: RasterizerState) -> Result<()> {
        if self.state.rasterizer.key() != state.key() {
            state.check(self)?;
            self.state.rasterizer = state;
            self.forget_pipeline();
        }
        Ok(())
    }

    /// The sampler of each of the 16 slots; at first [`SamplerState::LINEAR_WRAP`].
    pub fn sampler_states(&self) -> &[SamplerState] {
        &self.samplers
    }

    /// Sets the sampler of one slot. Each stock effect says which slots its textures use.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for a slot above 15, or no anisotropy at all.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if it needs a capability that is refused.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for a bias that is not finite.
    #[doc(alias = "SamplerStates")]
    pub fn set_sampler_state(&mut self, slot: usize, state: SamplerState) -> Result<()> {
        state.check(self)?;
        let past = || {
            error!(OutOfRange, "sampler slot {slot} is past the limit of {}", MAX_TEXTURE_SLOTS - 1)
        };
        if std::mem::replace(self.samplers.get_mut(slot).ok_or_else(past)?, state) != state {
            self.instance_run = None;
        }
        Ok(())
    }

    /// The viewport. Binding a target, or resizing the bound back buffer, makes it cover all.
    pub fn viewport(&self) -> Viewport {
        self.state.viewport
    }

    /// Sets the four states of a sprite batch, or none if one is refused.
    #[inline(always)]
    pub(crate) fn set_states(
        &mut self,
        blend: &BlendState,
        depth_stencil: &DepthStencilState,
        rasterizer: &RasterizerState,
        sampler: &SamplerState,
    ) -> Result<()> {
        let old = &self.state;
        let keeps_others = (old.depth_stencil.key(), old.rasterizer.key(), self.samplers[0].key())
            == (depth_stencil.key(), rasterizer.key(), sampler.key())
            && old.depth_stencil.reference_stencil == depth_stencil.reference_stencil;
        if keeps_others {
            self.set_blend_state(*blend)
        } else {
            self.change_states(blend, depth_stencil, rasterizer, sampler)
        }
    }

    #[inline(never)]
    fn change_states(
        &mut self,
        blend: &BlendState,
        depth_stencil: &DepthStencilState,
        rasterizer: &RasterizerState,
        sampler: &SamplerState,
    ) -> Result<()> {
        depth_stencil.check(self).and(rasterizer.check(self)).and(sampler.check(self))?;
        self.set_blend_state(*blend)?;
        self.set_depth_stencil_state(*depth_stencil)?;
        self.set_rasterizer_state(*rasterizer)?;
        self.set_sampler_state(0, *sampler)
    }

    /// Sets the viewport.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if it is empty or not inside the target, or
    /// unless 0 ≤ `min_depth` ≤ `max_depth` ≤ 1.
    pub fn set_viewport(&mut self, viewport: Viewport) -> Result<()> {
        let (Viewport { bounds, min_depth, max_depth }, size) = (viewport, self.canvas().logical);
        ensure!(
            Rectangle::from_size(size).intersection(bounds) == Some(bounds),
            OutOfRange,
            "a viewport of {bounds:?} is empty or not inside the target's {}x{}",
            size.x,
            size.y
        );
        ensure!(
            0.0 <= min_depth && min_depth <= max_depth && max_depth <= 1.0,
            OutOfRange,
            "a depth range of {min_depth} to {max_depth} does not run upwards within 0 to 1"
        );
        self.state.viewport = viewport;
        // A shader's bias is measured by the range of depth.
        if self.state.rasterizer.depth_bias != 0.0 {
            self.forget_pipeline();
        }
        self.forget_rectangles();
        Ok(())
    }

    /// The scissor rectangle. It is reset whenever the viewport is.
    pub fn scissor_rectangle(&self) -> Rectangle {
        self.state.scissor
    }

    /// Sets the scissor rectangle, which [`RasterizerState::scissor_test_enable`] switches on.
    /// It counts from the target's corner, not the viewport's, and may be empty or stick out.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) for a negative width or height.
    pub fn set_scissor_rectangle(&mut self, scissor: Rectangle) -> Result<()> {
        ensure!(
            scissor.size().min_element() >= 0,
            OutOfRange,
            "a scissor of {scissor:?} has a side below the limit of 0"
        );
        self.state.scissor = scissor;
        self.forget_rectangles();
        Ok(())
    }

    /// Puts the states and the viewport back after `work`.
    pub(crate) fn preserving_states<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let state = self.state;
        let outcome = work(self);
        self.state = state;
        self.forget_pipeline();
        self.forget_rectangles();
        outcome
    }

    pub(super) fn reset_rectangles(&mut self) {
        let DrawState { viewport, scissor, .. } = DrawState::new(self.canvas().logical);
        (self.state.viewport, self.state.scissor) = (viewport, scissor);
        self.forget_pipeline();
        self.forget_rectangles();
    }
}
