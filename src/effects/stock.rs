//! The stock shaders: their sources, their defines, and the names of their parameters.

use std::rc::Rc;

use super::glsl::{Glsl, Version, explain};
use crate::error::Result;
use crate::graphics::{Decoding, GraphicsDevice, Inputs, Placement, Program, Texture2D};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shader {
    Basic,
    AlphaTest,
    DualTexture,
    EnvironmentMap,
    Pbr,
    Sprite,
}

/// A source that starts with `placement.glsl`.
macro_rules! placed {
    ($file:literal) => {
        concat!(
            include_str!("../../shaders/placement.glsl"),
            include_str!(concat!("../../shaders/", $file))
        )
    };
}

impl Shader {
    fn source(self) -> &'static str {
        match self {
            Self::Basic => placed!("basic.glsl"),
            Self::AlphaTest => placed!("alpha_test.glsl"),
            Self::DualTexture => placed!("dual_texture.glsl"),
            Self::EnvironmentMap => placed!("environment_map.glsl"),
            Self::Pbr => placed!("pbr.glsl"),
            Self::Sprite => include_str!("../../shaders/sprite.glsl"),
        }
    }
}

macro_rules! defines {
    ($($name:ident)+) => {
        /// A preprocessor define of a shader variant, spelt as in the shaders.
        #[derive(Clone, Copy, Debug)]
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        pub(crate) enum Define { $($name),+ }

        const DEFINES: &[&str] = &[$(stringify!($name)),+];
        const _: () = assert!(DEFINES.len() <= 32, "a variant has one bit for each");
    };
}

defines! {
    TEXTURE TEXTURE2 CUBE VERTEX_COLOR FOG VERTEX_LIGHT PIXEL_LIGHT SKINNED DEFORMED PLACED
    CNA_HIGHLIGHTS_0 CNA_HIGHLIGHTS_1 CNA_HIGHLIGHTS_2 CNA_NO_MODEL_DATA
    NORMAL_MAP SURFACE_MAPS SPECULAR_MAPS UV0 UV1 MASK FLAT UNLIT GLOSSY
    SLOTS2 SLOTS4 SLOTS8 SLOTS16 INDEXED FOURS CLAMP TOP_LEFT BOXES
}

macro_rules! names {
    ($($name:ident)+; $($index:literal)+) => {
        /// A uniform or a texture of the stock shaders, where its name has the prefix `cna_`.
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum Name {
            $($name,)+
            /// The first of the sprites' textures. The others follow it.
            Slots,
        }

        pub(super) const NAMES: &[&str] =
            &[$(concat!("cna_", stringify!($name)),)+ $(concat!("cna_Slots[", $index, "]")),+];
    };
}

names! {
    World ViewProjection EyePosition ViewDepth FogPerDepth FogAtEye FogColor
    AmbientLightColor ToLight LightDiffuseColor LightSpecularColor Bones Influences
    EmissiveColor SpecularColor SpecularPower Texture Texture2
    ReferenceAlpha AlphaKeeps
    EnvironmentMap EnvironmentMapAmount EnvironmentMapSpecular FresnelFactor
    NormalMap MetallicRoughnessMap OcclusionMap EmissiveMap SpecularMap SpecularColorMap
    MapU MapV MapOffset Metallic Roughness NormalScale NormalLacksZ OcclusionStrength SpecularFactor AlphaCutoff
    NormalSigns DecodeBaseColor DecodeEmissive DecodeSpecularColor EncodeOutput Opaque
    SpriteMatrix PixelGrid HalfTexels;
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15
}

impl From<Name> for usize {
    fn from(name: Name) -> Self {
        name as Self
    }
}

/// A stock shader, a bit mask of its defines, and whether its output is linear instead of sRGB.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variant(Shader, u32, bool);

impl Variant {
    pub const fn of(shader: Shader) -> Self {
        Self(shader, 0, false)
    }

    pub const fn with(self, define: Define, on: bool) -> Self {
        Self(self.0, self.1 | (on as u32) << define as u32, self.2)
    }

    pub const fn with_linear_output(self, is_linear: bool) -> Self {
        Self(self.0, self.1, is_linear)
    }

    /// Makes the output linear if the texture samples as linear.
    #[inline(always)]
    pub fn sampling(self, texture: Option<&Texture2D>) -> Self {
        self.with_linear_output(texture.is_some_and(|texture| texture.format().samples_linear()))
    }

    /// The variant's program, compiled on first use.
    #[inline(always)]
    pub fn program(self, device: &mut GraphicsDevice) -> Result<Rc<Program>> {
        let decoding = if self.2 { Decoding::None } else { device.decoding() };
        let source = self.0 as u8 | (decoding as u8) << 4;
        device.stock_program((source, self.1), |device| self.link(device, decoding))
    }

    /// The program of a 3D effect, for vertices that supply `inputs`.
    #[inline(always)]
    pub fn placed_program(
        self,
        device: &mut GraphicsDevice,
        inputs: Inputs,
    ) -> Result<Rc<Program>> {
        // A model's skin replaces the effect's bones.
        let skinned = u32::from(inputs.is_deformed) << Define::SKINNED as u32;
        let variant = Self(self.0, self.1 & !skinned, self.2)
            .with(Define::DEFORMED, inputs.is_deformed)
            .with(Define::CNA_NO_MODEL_DATA, inputs.is_deformed && !inputs.has_model_data);
        variant.with(Define::PLACED, !inputs.overlaps(Placement::INPUTS)).program(device)
    }

    #[cold]
    fn link(self, device: &mut GraphicsDevice, decoding: Decoding) -> Result<Rc<Program>> {
        // Draws are not merged if the source mentions `gl_VertexID`, so only this variant defines it.
        let in_fours = self.1 >> Define::FOURS as u32 & 1;
        let own = &["VERTEX", "VARYING out", "VERTEX_ID gl_VertexID"][..2 + in_fours as usize];
        let vertex = self.stage("vertex", None, own)?;
        // Each successive `Decoding` value needs one more of these defines.
        let own =
            &["FRAGMENT", "VARYING in", "main cna_Shade", "PREMULTIPLIED"][..2 + decoding as usize];
        let mut fragment = self.stage("fragment", None, own)?;
        if decoding != Decoding::None {
            fragment = fragment.followed_by(include_str!("../../shaders/linear_target.glsl"))?;
        }
        let is_placed = self.1 >> Define::PLACED as u32 & 1 != 0;
        let program = device.link(&vertex.text, &fragment.text, NAMES, is_placed);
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
