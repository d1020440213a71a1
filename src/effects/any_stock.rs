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

/// Any of XNA's five stock effects. Its methods do what XNA's `IEffectMatrices`, `IEffectLights` and
/// `IEffectFog` do.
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
    /// Sets its three matrices.
    pub fn set_transforms(&mut self, world: Mat4, view: Mat4, projection: Mat4) {
        with_each!(self, e => (e.world, e.view, e.projection) = (world, view, projection));
    }

    /// From its vertices to clip space.
    pub(crate) fn world_view_projection(&self) -> DMat4 {
        with_each!(self, e => e.projection.as_dmat4() * e.view.as_dmat4() * e.world.as_dmat4())
    }

    /// Sets its fog.
    pub fn set_fog(&mut self, fog: Option<Fog>) {
        with_each!(self, effect => effect.fog = fog);
    }

    /// Lights it. Returns false for `AlphaTestEffect` and `DualTextureEffect`, which have no lights.
    pub fn set_lighting(&mut self, lighting: Lighting) -> bool {
        match self {
            Self::Basic(effect) => effect.lighting = Some(lighting),
            Self::EnvironmentMap(effect) => effect.lighting = lighting,
            Self::Skinned(effect) => effect.lighting = lighting,
            Self::AlphaTest(_) | Self::DualTexture(_) => return false,
        }
        true
    }

    /// Its first texture.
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
