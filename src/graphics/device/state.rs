//! The render states. Setting one only stores it; the next draw applies it.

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
    /// An internal depth bias, in depth buffer steps. On a float buffer the step depends on the depth.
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
    /// The current blend state. The default is [`BlendState::OPAQUE`].
    pub fn blend_state(&self) -> BlendState {
        self.state.blend
    }

    /// Sets the blend state.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if the state needs an unsupported capability.
    #[inline(always)]
    pub fn set_blend_state(&mut self, state: BlendState) -> Result<()> {
        let old = &self.state.blend;
        if (old.key(), old.blend_factor) != (state.key(), state.blend_factor) {
            state.check(self)?;
            self.state.blend = state;
            self.invalidate_pipeline();
        }
        Ok(())
    }

    /// The current depth and stencil state. The default is [`DepthStencilState::DEFAULT`].
    pub fn depth_stencil_state(&self) -> DepthStencilState {
        self.state.depth_stencil
    }

    /// Sets the depth and stencil state.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if the state needs an unsupported capability.
    #[inline]
    pub fn set_depth_stencil_state(&mut self, state: DepthStencilState) -> Result<()> {
        let old = &self.state.depth_stencil;
        if (old.key(), old.reference_stencil) != (state.key(), state.reference_stencil) {
            state.check(self)?;
            self.state.depth_stencil = state;
            self.invalidate_pipeline();
        }
        Ok(())
    }

    /// The current rasterizer state. The default is [`RasterizerState::CULL_COUNTER_CLOCKWISE`].
    pub fn rasterizer_state(&self) -> RasterizerState {
        self.state.rasterizer
    }

    /// Sets the rasterizer state.
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if the state needs an unsupported capability.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the depth bias is outside −1 to 1, or the
    ///   slope-scale bias is not finite.
    #[inline]
    pub fn set_rasterizer_state(&mut self, state: RasterizerState) -> Result<()> {
        if self.state.rasterizer.key() != state.key() {
            state.check(self)?;
            self.state.rasterizer = state;
            self.invalidate_pipeline();
        }
        Ok(())
    }

    /// The sampler states of the 16 texture slots. Each defaults to [`SamplerState::LINEAR_WRAP`].
    pub fn sampler_states(&self) -> &[SamplerState] {
        &self.samplers
    }

    /// Sets the sampler state of one texture slot. Each stock effect documents the slots that its textures use.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for a slot above 15, or a `max_anisotropy` of 0.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if the state needs an unsupported capability.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the level-of-detail bias is not finite.
    #[doc(alias = "SamplerStates")]
    pub fn set_sampler_state(&mut self, slot: usize, state: SamplerState) -> Result<()> {
        state.check(self)?;
        let past = || {
            error!(OutOfRange, "sampler slot {slot} exceeds the limit of {}", MAX_TEXTURE_SLOTS - 1)
        };
        if std::mem::replace(self.samplers.get_mut(slot).ok_or_else(past)?, state) != state {
            self.instance_run = None;
        }
        Ok(())
    }

    /// The current viewport. Binding a target, or resizing the bound back buffer, resets it to the whole target.
    pub fn viewport(&self) -> Viewport {
        self.state.viewport
    }

    /// Sets a sprite batch's four states, or none of them if one is invalid.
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
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if the viewport is empty or not inside the target, or unless 0
    /// ≤ `min_depth` ≤ `max_depth` ≤ 1.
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
            "a depth range of {min_depth} to {max_depth} is invalid; it needs 0 <= min_depth <= max_depth <= 1"
        );
        self.state.viewport = viewport;
        // A bias that the vertex shader applies is scaled by the depth range.
        if self.state.rasterizer.depth_bias != 0.0 {
            self.invalidate_pipeline();
        }
        self.invalidate_viewport_and_scissor();
        Ok(())
    }

    /// The current scissor rectangle. Binding a target, or resizing the bound back buffer, resets it to the whole
    /// target.
    pub fn scissor_rectangle(&self) -> Rectangle {
        self.state.scissor
    }

    /// Sets the scissor rectangle, which applies while [`RasterizerState::scissor_test_enable`] is on. It is
    /// relative to the target's top left, not the viewport's, and may be empty or extend outside the target.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) for a negative width or height.
    pub fn set_scissor_rectangle(&mut self, scissor: Rectangle) -> Result<()> {
        ensure!(
            scissor.size().min_element() >= 0,
            OutOfRange,
            "a scissor of {scissor:?} has a negative width or height"
        );
        self.state.scissor = scissor;
        self.invalidate_viewport_and_scissor();
        Ok(())
    }

    /// Runs `work`, and then restores the render states, viewport and scissor. Samplers are not restored.
    pub(crate) fn preserving_states<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let state = self.state;
        let outcome = work(self);
        self.state = state;
        self.invalidate_pipeline();
        self.invalidate_viewport_and_scissor();
        outcome
    }

    pub(super) fn reset_viewport_and_scissor(&mut self) {
        let DrawState { viewport, scissor, .. } = DrawState::new(self.canvas().logical);
        (self.state.viewport, self.state.scissor) = (viewport, scissor);
        self.invalidate_pipeline();
        self.invalidate_viewport_and_scissor();
    }
}
