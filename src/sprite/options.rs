//! What a batch is begun with.

use std::rc::Rc;

use glam::Mat4;

use crate::effects::{ShaderEffect, StockEffect};
use crate::graphics::{BlendState, DepthStencilState, RasterizerState, SamplerState, settings};

/// The order in which a batch draws its sprites. Ties keep the order of the calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SpriteSortMode {
    /// In the order of the calls, when the batch ends.
    #[default]
    Deferred,
    /// Each at its call, so that an effect's parameters can change between them.
    Immediate,
    /// Grouped by texture, in the order in which the textures first came.
    Texture,
    /// The greatest depth first.
    BackToFront,
    /// The least depth first.
    FrontToBack,
}

settings! {
    /// The arguments of XNA's `SpriteBatch.Begin`. The states stay set on the device afterwards.
    #[derive(Clone, Debug)]
    SpriteOptions {
        /// [`SpriteSortMode::Deferred`] by default.
        sort_mode, with_sort_mode: SpriteSortMode;
        /// [`BlendState::ALPHA_BLEND`] by default, which is for premultiplied colours.
        blend, with_blend: BlendState;
        /// For slot 0; [`SamplerState::LINEAR_CLAMP`] by default.
        sampler, with_sampler: SamplerState;
        /// [`DepthStencilState::NONE`] by default.
        depth_stencil, with_depth_stencil: DepthStencilState;
        /// [`RasterizerState::CULL_COUNTER_CLOCKWISE`] by default.
        rasterizer, with_rasterizer: RasterizerState;
        /// Applied to every sprite's corners and depth, in the viewport's pixels.
        transform, with_transform: Mat4;
        @private
        effect: Option<ShaderEffect>;
        stock_effect: Option<Rc<StockEffect>>;
    }
}

impl SpriteOptions {
    /// XNA's defaults.
    pub const fn new() -> Self {
        Self {
            sort_mode: SpriteSortMode::Deferred,
            blend: BlendState::ALPHA_BLEND,
            sampler: SamplerState::LINEAR_CLAMP,
            depth_stencil: DepthStencilState::NONE,
            rasterizer: RasterizerState::CULL_COUNTER_CLOCKWISE,
            transform: Mat4::IDENTITY,
            effect: None,
            stock_effect: None,
        }
    }

    /// What shades the sprites; `None` is texel times tint.
    pub fn effect(&self) -> Option<&ShaderEffect> {
        self.effect.as_ref()
    }

    /// Sets [`effect`](Self::effect), in place of any stock effect.
    pub fn with_effect(mut self, effect: &ShaderEffect) -> Self {
        (self.effect, self.stock_effect) = (Some(effect.clone()), None);
        self
    }

    /// The stock effect that places and shades the sprites, if there is one.
    pub fn stock_effect(&self) -> Option<&StockEffect> {
        self.stock_effect.as_deref()
    }

    /// Draws the sprites through a `BasicEffect` or an `AlphaTestEffect`, in place of any
    /// [`effect`](Self::effect). Its matrices then take each corner's x, y and depth, after the batch's
    /// [`transform`](Self::transform), and its texture is each sprite's own. It must have
    /// `vertex_color_enabled` for tints to count, and no lighting, since sprites have no normals.
    ///
    /// ```
    /// use cna_llgl::glam::{Mat4, Vec2, camera::rh, vec3};
    /// use cna_llgl::*;
    ///
    /// # let device = &mut GraphicsDevice::hidden(DeviceOptions::new(64, 64))?;
    /// # let sign = device.white_texture().clone();
    /// let mut effect = BasicEffect::default();
    /// // A sprite's y runs down and the world's up. A hundred pixels are one unit here.
    /// effect.world = Mat4::from_translation(vec3(0.0, 1.0, -5.0)) * Mat4::from_scale(vec3(0.01, -0.01, 1.0));
    /// effect.projection = rh::proj::directx::perspective(1.0, 1.0, 0.1, 100.0);
    /// effect.vertex_color_enabled = true;
    /// let options = SpriteOptions::new().with_depth_stencil(DepthStencilState::DEPTH_READ);
    /// let mut batch = SpriteBatch::begin(device, options.with_stock_effect(effect))?;
    /// batch.draw(&sign, Vec2::ZERO)?;
    /// batch.end()?;
    /// # Ok::<(), Error>(())
    /// ```
    pub fn with_stock_effect(mut self, effect: impl Into<StockEffect>) -> Self {
        (self.effect, self.stock_effect) = (None, Some(Rc::new(effect.into())));
        self
    }

    /// Whether an effect's values can change while sprites wait.
    pub(super) fn has_shared_effect(&self) -> bool {
        self.effect.is_some()
    }

    /// Whether an effect's own vertex shader places the sprites.
    pub(super) fn has_vertex_shader(&self) -> bool {
        self.stock_effect.is_some()
            || self.effect().is_some_and(ShaderEffect::has_own_vertex_shader)
    }
}

impl Default for SpriteOptions {
    fn default() -> Self {
        Self::new()
    }
}
