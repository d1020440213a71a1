//! The options of a sprite batch.

use std::rc::Rc;

use glam::Mat4;

#[cfg(feature = "content")]
use crate::effects::{CompiledEffect, EffectPass, PassSelection};
use crate::effects::{ShaderEffect, StockEffect};
use crate::graphics::{BlendState, DepthStencilState, RasterizerState, SamplerState, settings};

/// Compiled effects need the `content` feature.
#[cfg(not(feature = "content"))]
type PassSelection = std::convert::Infallible;

/// The order in which a batch draws its sprites. Sorting is stable, so ties keep the call order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SpriteSortMode {
    /// Draws in call order, when the batch ends.
    #[default]
    Deferred,
    /// Draws each sprite at once, so that an effect's parameters can change between sprites.
    Immediate,
    /// Groups sprites by texture, in the order of each texture's first use.
    Texture,
    /// Sorts by depth, greatest first.
    BackToFront,
    /// Sorts by depth, least first.
    FrontToBack,
}

settings! {
    /// The arguments of XNA's `SpriteBatch.Begin`. The states stay set on the device afterwards.
    #[derive(Clone, Debug)]
    SpriteOptions {
        /// The sort mode; [`SpriteSortMode::Deferred`] by default.
        sort_mode, with_sort_mode: SpriteSortMode;
        /// The blend state; [`BlendState::ALPHA_BLEND`] by default, which expects premultiplied alpha.
        blend, with_blend: BlendState;
        /// The sampler state of texture slot 0; [`SamplerState::LINEAR_CLAMP`] by default.
        sampler, with_sampler: SamplerState;
        /// The depth-stencil state; [`DepthStencilState::NONE`] by default.
        depth_stencil, with_depth_stencil: DepthStencilState;
        /// The rasterizer state; [`RasterizerState::CULL_COUNTER_CLOCKWISE`] by default.
        rasterizer, with_rasterizer: RasterizerState;
        /// The matrix from each sprite's position and depth to the viewport's pixels; the identity by default.
        transform, with_transform: Mat4;
        @private
        effect: Option<ShaderEffect>;
        stock_effect: Option<Rc<StockEffect>>;
        compiled: Option<PassSelection>;
    }
}

impl SpriteOptions {
    /// Creates options with XNA's defaults.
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
            compiled: None,
        }
    }

    /// The custom shader effect, if any. The default shader multiplies each texel by the tint.
    pub fn effect(&self) -> Option<&ShaderEffect> {
        self.effect.as_ref()
    }

    /// Draws the sprites with a custom shader, replacing any other effect.
    pub fn with_effect(mut self, effect: &ShaderEffect) -> Self {
        (self.effect, self.stock_effect, self.compiled) = (Some(effect.clone()), None, None);
        self
    }

    /// The stock effect that transforms and shades the sprites, if any.
    pub fn stock_effect(&self) -> Option<&StockEffect> {
        self.stock_effect.as_deref()
    }

    /// Draws the sprites with a `BasicEffect` or an `AlphaTestEffect`, replacing any other effect.
    ///
    /// The effect's matrices transform each vertex's x, y and depth, after the batch's [`transform`](Self::transform).
    /// Each sprite's texture replaces the effect's. Tints need `vertex_color_enabled`, and lighting must be off, since
    /// sprites have no normals.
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
        (self.effect, self.stock_effect, self.compiled) =
            (None, Some(Rc::new(effect.into())), None);
        self
    }

    /// Draws the sprites with each pass of a compiled effect's current technique, replacing any other effect.
    ///
    /// Each sprite's texture is bound to slot 0. The batch shares the effect instead of copying it, so it uses the
    /// parameter values at the time that the sprites are drawn.
    ///
    /// A pass with a vertex shader gets positions in pixels. As in XNA, the batch's
    /// [`transform`](Self::transform) is then not applied, so it belongs in the effect's own matrix.
    #[cfg(feature = "content")]
    pub fn with_compiled_effect(mut self, effect: &CompiledEffect) -> Self {
        (self.effect, self.stock_effect, self.compiled) = (None, None, Some(effect.into()));
        self
    }

    /// As [`with_compiled_effect`](Self::with_compiled_effect), but with a single pass.
    #[cfg(feature = "content")]
    pub fn with_effect_pass(mut self, pass: &EffectPass) -> Self {
        (self.effect, self.stock_effect, self.compiled) = (None, None, Some(pass.into()));
        self
    }

    /// Whether an effect's parameters can change while sprites are queued.
    pub(super) fn has_shared_effect(&self) -> bool {
        self.effect.is_some() || self.compiled.is_some()
    }

    /// Whether an effect's own vertex shader transforms the sprites.
    pub(super) fn has_vertex_shader(&self) -> bool {
        #[cfg(feature = "content")]
        if let Some(passes) = &self.compiled {
            return passes.has_vertex_shader();
        }
        self.stock_effect.is_some()
            || self.effect().is_some_and(ShaderEffect::has_own_vertex_shader)
    }
}

impl Default for SpriteOptions {
    fn default() -> Self {
        Self::new()
    }
}
