//! The shaders of models: their sources, their defines, and the names of their parameters.

use std::rc::Rc;

use crate::effects::glsl::{Glsl, explain};
use crate::error::Result;
use crate::graphics::{GraphicsDevice, Program};
use crate::model::MAP_COUNT;

/// Concatenates files from `shaders/scene`.
macro_rules! sources {
    ($($file:literal),+) => {
        concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/scene/", $file, ".glsl"))),+)
    };
}

pub(super) use sources;

const VERTEX: &str = sources!("color", "view", "place");
const FRAGMENT: &str = sources!(
    "color",
    "view",
    "place",
    "surface",
    "microfacets",
    "lights",
    "decals",
    "shade",
    "fragment"
);

macro_rules! features {
    ($($name:ident)+) => {
        /// A compile-time feature of a shader variant. Its define has the prefix `CNA_`.
        #[derive(Clone, Copy)]
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        pub(super) enum Feature { $($name),+ }

        const FEATURES: &[&str] = &[$(stringify!($name)),+];
    };
}

features! {
    DEFORMED NO_MODEL_DATA COLORS TANGENTS FLAT DOUBLE_SIDED MASK BLEND UNLIT DEPTH_ONLY SHADOWS HALVES
    SECOND_UV POSITION_ONLY GLOSSY CLEARCOAT SHEEN TRANSMISSION IRIDESCENCE ANISOTROPY
    HEADER FADING ADDITIVE DECALS OCCLUDED
}

/// In the order of a material's maps.
const MAPS: [&str; MAP_COUNT] = [
    "BASE_COLOR",
    "NORMAL",
    "METALLIC_ROUGHNESS",
    "OCCLUSION",
    "EMISSIVE",
    "SPECULAR",
    "SPECULAR_COLOR",
    "CLEARCOAT",
    "CLEARCOAT_ROUGHNESS",
    "CLEARCOAT_NORMAL",
    "SHEEN_COLOR",
    "SHEEN_ROUGHNESS",
    "TRANSMISSION",
    "THICKNESS",
    "IRIDESCENCE",
    "IRIDESCENCE_THICKNESS",
    "ANISOTROPY",
];

macro_rules! names {
    ($($name:ident)+; $($index:literal)+) => {
        /// A uniform or sampler of the scene's shaders. Its GLSL name has the prefix `cna_`.
        #[derive(Clone, Copy)]
        pub(super) enum Name {
            $($name,)+
            /// The first of a material's samplers. The others follow it.
            Map,
        }

        pub(super) const NAMES: &[&str] =
            &[$(concat!("cna_", stringify!($name)),)+ $(concat!("cna_Map", $index)),+];
    };
}

names! {
    Tone Values Source Second Third Fourth Samples Cube
    Origin ViewProjection Eye ViewWinding ViewDepth FogColor FogRamp
    ModelPose ModelData ModelLayout LightLists CellDepths
    ShadowAtlas Shadows CascadeBlends CascadeEnds Cascades
    Environment BrdfLut EnvironmentSetting Behind BehindPlace BehindLevel
    OpaqueDepth ViewportGrid Occlusion OcclusionSetting DecalAtlas DecalLists
    BaseColor Finish EmissiveAndCutoff Specular Clearcoat Sheen Transmission Absorption Iridescence
    Anisotropy MapU MapV MapOffset;
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16
}

impl From<Name> for usize {
    fn from(name: Name) -> Self {
        name as Self
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Variant {
    features: u32,
    /// For each map, the index of the first map with the same texture and sampler state.
    pub samplers: [Option<u8>; MAP_COUNT],
    /// A bit for each colour map that the shader must decode from sRGB, and for each normal map that lacks Z.
    pub encoded: u32,
}

impl Variant {
    pub fn with(self, feature: Feature, on: bool) -> Self {
        Self { features: self.features | u32::from(on) << feature as u32, ..self }
    }

    /// The GLSL of both stages. `own` is the user's code for each.
    pub fn stages(&self, own: [Option<&str>; 2]) -> Result<[Glsl; 2]> {
        let on = FEATURES.iter().enumerate().filter(|(bit, _)| self.features >> bit & 1 != 0);
        let mut defines: Vec<String> = on.map(|(_, name)| format!("CNA_{name}")).collect();
        let maps = MAPS.iter().zip(self.samplers);
        defines.extend(
            maps.filter_map(|(name, sampler)| Some(format!("CNA_{name}_MAP cna_Map{}", sampler?))),
        );
        defines.push(format!("CNA_ENCODED {}", self.encoded));
        let hooks = ["CNA_OWN_VERTEX", "CNA_OWN_SURFACE"].into_iter().zip(own);
        defines.extend(hooks.filter(|(_, code)| code.is_some()).map(|(name, _)| name.to_owned()));
        let [vertex, fragment] = stages([VERTEX, FRAGMENT], &defines)?;
        // The user's code comes last, so that its macros cannot affect ours.
        let [first, second] = own.map(Option::unwrap_or_default);
        Ok([vertex.followed_by(first)?, fragment.followed_by(second)?])
    }
}

pub(super) fn stages([vertex, fragment]: [&str; 2], defines: &[String]) -> Result<[Glsl; 2]> {
    let with = |own: &[&'static str]| -> Vec<&str> {
        own.iter().copied().chain(defines.iter().map(String::as_str)).collect()
    };
    Ok([
        Glsl::new("vertex", vertex, None, &with(&["CNA_VERTEX", "CNA_VARYING out"]))?,
        Glsl::new("fragment", fragment, None, &with(&["CNA_VARYING in"]))?,
    ])
}

pub(super) fn link(
    device: &mut GraphicsDevice,
    [vertex, fragment]: [Glsl; 2],
) -> Result<Rc<Program>> {
    device
        .link(&vertex.text, &fragment.text, NAMES, false)
        .map_err(|e| explain(e, &vertex, &fragment))
}
