//! The stock shaders: their sources, their defines, and the names of their parameters.

use std::rc::Rc;

use super::glsl::{Glsl, Version, explain};
use crate::error::Result;
use crate::graphics::{GraphicsDevice, Program};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shader {
    Basic,
    AlphaTest,
    DualTexture,
    EnvironmentMap,
    Pbr,
    Sprite,
}

impl Shader {
    fn source(self) -> &'static str {
        match self {
            Self::Basic => include_str!("../../shaders/basic.glsl"),
            Self::AlphaTest => include_str!("../../shaders/alpha_test.glsl"),
            Self::DualTexture => include_str!("../../shaders/dual_texture.glsl"),
            Self::EnvironmentMap => include_str!("../../shaders/environment_map.glsl"),
            Self::Pbr => include_str!("../../shaders/pbr.glsl"),
            Self::Sprite => include_str!("../../shaders/sprite.glsl"),
        }
    }
}

macro_rules! defines {
    ($($name:ident)+) => {
        /// What a variant is compiled with, spelt as in the shaders.
        #[derive(Clone, Copy, Debug)]
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        pub(crate) enum Define { $($name),+ }

        const DEFINES: &[&str] = &[$(stringify!($name)),+];
    };
}

defines! {
    TEXTURE TEXTURE2 CUBE VERTEX_COLOR FOG VERTEX_LIGHT PIXEL_LIGHT SKINNED
    CNA_HIGHLIGHTS_0 CNA_HIGHLIGHTS_1 CNA_HIGHLIGHTS_2
    NORMAL_MAP SURFACE_MAPS SPECULAR_MAPS UV0 UV1 MASK FLAT UNLIT
    SLOTS2 SLOTS4 SLOTS8 INDEXED CLAMP TOP_LEFT
}

macro_rules! names {
    ($($name:ident)+; $($slot:ident = $index:literal)+) => {
        /// A uniform or a texture of the stock shaders, which spell it with `cna_` in front.
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum Name { $($name,)+ $($slot),+ }

        pub(super) const NAMES: &[&str] =
            &[$(concat!("cna_", stringify!($name)),)+ $(concat!("cna_Slots[", $index, "]")),+];
    };
}

names! {
    World ViewProjection EyePosition ViewDepth FogPerDepth FogAtEye FogColor
    AmbientLightColor ToLight LightDiffuseColor LightSpecularColor Bones Influences
    DiffuseColor EmissiveColor SpecularColor SpecularPower Alpha Texture Texture2
    ReferenceAlpha AlphaKeeps
    EnvironmentMap EnvironmentMapAmount EnvironmentMapSpecular FresnelFactor
    NormalMap MetallicRoughnessMap OcclusionMap EmissiveMap SpecularMap SpecularColorMap
    MapU MapV MapOffset Metallic Roughness NormalScale OcclusionStrength SpecularFactor AlphaCutoff
    NormalSigns DecodeBaseColor DecodeEmissive DecodeSpecularColor EncodeOutput Opaque
    SpriteMatrix PixelGrid;
    Slot0 = 0 Slot1 = 1 Slot2 = 2 Slot3 = 3 Slot4 = 4 Slot5 = 5 Slot6 = 6 Slot7 = 7
}

impl From<Name> for usize {
    fn from(name: Name) -> Self {
        name as Self
    }
}

/// A stock shader with some defines.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variant(Shader, u32);

impl Variant {
    pub const fn of(shader: Shader) -> Self {
        Self(shader, 0)
    }

    pub const fn with(self, define: Define, on: bool) -> Self {
        Self(self.0, self.1 | (on as u32) << define as u32)
    }

    /// Compiles it on first use.
    #[inline]
    pub fn program(self, device: &mut GraphicsDevice) -> Result<Rc<Program>> {
        device.stock_program((self.0 as u8, self.1), |device| self.link(device))
    }

    #[cold]
    fn link(self, device: &mut GraphicsDevice) -> Result<Rc<Program>> {
        let vertex = self.stage("vertex", None, &["VERTEX", "VARYING out"])?;
        let fragment = self.stage("fragment", None, &["FRAGMENT", "VARYING in"])?;
        let program = device.link(&vertex.text, &fragment.text, NAMES);
        program
            .map_err(|failure| explain(failure, &vertex, &fragment).about(format_args!("{self:?}")))
    }

    pub(super) fn stage(
        self,
        stage: &'static str,
        version: Option<Version>,
        own: &[&str],
    ) -> Result<Glsl> {
        let on =
            (0..).zip(DEFINES).filter(|(bit, _)| self.1 >> bit & 1 != 0).map(|(_, &name)| name);
        Glsl::new(
            stage,
            self.0.source(),
            version,
            &own.iter().copied().chain(on).collect::<Vec<&str>>(),
        )
    }
}
