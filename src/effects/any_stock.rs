//! One type for all five of XNA's stock effects.

use std::rc::Rc;

use glam::{DMat4, Mat4};

use super::{
    AlphaTestEffect, BasicEffect, DualTextureEffect, EnvironmentMapEffect, Fog, Lighting,
    SkinnedEffect,
};
use crate::error::Result;
use crate::graphics::{
    Apply, Effect, GraphicsDevice, Inputs, Parameters, Placement, Program, Texture2D,
};

/// Any one of XNA's five stock effects. Its methods replace XNA's `IEffectMatrices`, `IEffectLights` and
/// `IEffectFog`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant is named for what it holds")]
#[doc(alias("IEffectMatrices", "IEffectLights", "IEffectFog"))]
pub enum StockEffect {
    Basic(BasicEffect),
    AlphaTest(AlphaTestEffect),
    DualTexture(DualTextureEffect),
    EnvironmentMap(EnvironmentMapEffect),
    Skinned(SkinnedEffect),
}

macro_rules! with_each {
    ($any:expr, $effect:ident => $work:expr) => {
        match $any {
            StockEffect::Basic($effect) => $work,
            StockEffect::AlphaTest($effect) => $work,
            StockEffect::DualTexture($effect) => $work,
            StockEffect::EnvironmentMap($effect) => $work,
            StockEffect::Skinned($effect) => $work,
        }
    };
}

impl StockEffect {
    /// Sets the world, view and projection matrices.
    pub fn set_transforms(&mut self, world: Mat4, view: Mat4, projection: Mat4) {
        with_each!(self, e => (e.world, e.view, e.projection) = (world, view, projection));
    }

    /// The transform from model space to clip space.
    pub(crate) fn world_view_projection(&self) -> DMat4 {
        with_each!(self, e => e.projection.as_dmat4() * e.view.as_dmat4() * e.world.as_dmat4())
    }

    /// Sets the fog. `None` disables it.
    pub fn set_fog(&mut self, fog: Option<Fog>) {
        with_each!(self, effect => effect.fog = fog);
    }

    /// Sets and enables the lights. Returns false for `AlphaTestEffect` and `DualTextureEffect`, which are unlit.
    pub fn set_lighting(&mut self, lighting: Lighting) -> bool {
        match self {
            Self::Basic(effect) => effect.lighting = Some(lighting),
            Self::EnvironmentMap(effect) => effect.lighting = lighting,
            Self::Skinned(effect) => effect.lighting = lighting,
            Self::AlphaTest(_) | Self::DualTexture(_) => return false,
        }
        true
    }

    /// The effect's `texture` field, which is the texture of sampler slot 0.
    pub fn texture_mut(&mut self) -> &mut Option<Texture2D> {
        with_each!(self, effect => &mut effect.texture)
    }
}

impl Effect for StockEffect {}

impl Apply for StockEffect {
    fn program(&self, device: &mut GraphicsDevice, inputs: Inputs) -> Result<Rc<Program>> {
        with_each!(self, effect => effect.program(device, inputs))
    }

    fn apply(&self, parameters: &mut Parameters<'_>) -> Result<()> {
        with_each!(self, effect => effect.apply(parameters))
    }

    fn placement_alone(&self, program: &Program) -> Option<Placement> {
        with_each!(self, effect => effect.placement_alone(program))
    }
}

macro_rules! from_each {
    ($($variant:ident: $effect:ty),+) => {$(
        impl From<$effect> for StockEffect {
            fn from(effect: $effect) -> Self {
                Self::$variant(effect)
            }
        }
    )+};
}

from_each! {
    Basic: BasicEffect,
    AlphaTest: AlphaTestEffect,
    DualTexture: DualTextureEffect,
    EnvironmentMap: EnvironmentMapEffect,
    Skinned: SkinnedEffect
}
