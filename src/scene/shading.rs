//! Selects a group's shader variant, and sets its scene and material parameters.

use std::rc::Rc;

use glam::{DMat4, Mat4, Vec2, Vec3, Vec4, vec3, vec4};

use super::backdrop::Backdrop;
use super::camera::Camera;
use super::decals::DecalLists;
use super::group::Group;
use super::lights::Lists;
use super::programs::{Feature, Name, Variant};
use super::shadows::Shadows;
use crate::effects::{PbrMap, ShaderVariant};
use crate::error::Result;
use crate::graphics::{
    Apply, CompareFunction, GraphicsDevice, Inputs, Parameters, Program, SamplerState, Storage,
    Texture2D, TextureCube,
};
use crate::model::triangle_order::Sides;
use crate::model::{AlphaMode, MAP_COUNT, Material, MaterialMap, NORMAL_MAPS};

/// The indices of the maps that contain sRGB colours.
const COLOR_MAPS: [usize; 4] = [0, 4, 6, 10];
/// The alpha at or above which a blended surface casts a shadow.
const SHADOW_CUTOFF: f32 = 0.5;

const COMPARING: SamplerState =
    SamplerState::LINEAR_CLAMP.with_comparison(Some(CompareFunction::GreaterEqual));

#[derive(Clone)]
pub(super) enum Shader {
    Stock(Rc<Program>),
    Own(Rc<ShaderVariant>),
}

/// What all the draws of a batch share.
pub(super) struct Scene<'a> {
    pub camera: &'a Camera,
    /// The world-space origin of the colour pass's shaders. It is near the visible scene, so that floats stay
    /// precise however far that is from the world origin.
    pub origin: Vec3,
    pub table: &'a Texture2D,
    pub lists: Lists,
    pub shadows: &'a Shadows,
    /// The shadow atlas's depth texture, and the start of its views in the table.
    pub atlas: Option<(Texture2D, usize)>,
    pub environment: &'a TextureCube,
    pub environment_setting: Vec3,
    pub brdf_lut: &'a Texture2D,
    pub fog: (Vec3, f32, f32),
    pub max_anisotropy: u32,
    /// The values of `cna_OpaqueDepth` and `cna_ViewportGrid`.
    pub opaque_depth: Option<&'a Texture2D>,
    pub viewport_grid: Vec4,
    /// The values of `cna_Occlusion` and `cna_OcclusionSetting`.
    pub occlusion: Option<(&'a Texture2D, Vec2)>,
    pub decals: Option<DecalLists>,
}

/// The batch-wide features that the colour pass's shaders are compiled for.
#[derive(Clone, Copy)]
pub(super) struct SceneFeatures {
    pub shadows: bool,
    pub decals: bool,
    pub occlusion: bool,
}

/// What all the draws into one view share.
#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    /// The world-space origin of the pass's shaders, and the matrix from there to clip space.
    pub origin: Vec3,
    pub to_clip: Mat4,
    /// The value of `cna_ViewWinding`.
    pub winding: f32,
    /// The value of `cna_Tone`, or `None` for a depth-only pass.
    pub tone: Option<Vec2>,
    pub behind: Option<&'a Backdrop>,
}

impl Pass<'_> {
    /// A depth-only pass. `to_clip` maps world space to clip space.
    pub fn new(origin: Vec3, to_clip: DMat4, winding: f32) -> Self {
        let to_clip = (to_clip * DMat4::from_translation(origin.into())).as_mat4();
        Self { origin, to_clip, winding, tone: None, behind: None }
    }
}

/// The maps that a group's program reads.
fn maps(group: &Group, is_depth_only: bool) -> impl Iterator<Item = (usize, &MaterialMap)> {
    let material = group.material();
    let has_frame = group.part().has_tangents || group.part().has_triangles();
    let layers = [
        (7..10, material.clearcoat > 0.0),
        (10..12, material.sheen_color != Vec3::ZERO),
        (12..14, material.transmission > 0.0),
        (14..16, material.iridescence > 0.0),
        (16..17, material.anisotropy > 0.0),
        // In glTF, lines and points ignore normal maps unless they have tangents.
        (1..2, has_frame),
        (9..10, has_frame),
    ];
    material.used_maps().filter(move |(position, _)| {
        match is_depth_only && group.depth_shader().is_none() {
            true => *position == 0 && material.alpha_mode != AlphaMode::Opaque,
            false => layers.iter().all(|(maps, is_on)| *is_on || !maps.contains(position)),
        }
    })
}

fn storage(position: usize, map: &MaterialMap) -> &Storage {
    if COLOR_MAPS.contains(&position) { map.texture.for_colors() } else { &map.texture.0 }
}

/// Prepares a group's textures, and returns its shader variant. `scene` is `None` for a depth-only pass.
pub(super) fn variant(
    device: &mut GraphicsDevice,
    group: &Group,
    scene: Option<SceneFeatures>,
) -> Result<Variant> {
    let (material, part, is_depth_only) = (group.material(), group.part(), scene.is_none());
    let mut variant = Variant::default();
    let mut seen: [Option<(*const Storage, SamplerState)>; MAP_COUNT] = [None; MAP_COUNT];
    for (position, map) in maps(group, is_depth_only) {
        map.sampler.check(device)?;
        part.check_uv_set(map)?;
        if COLOR_MAPS.contains(&position) {
            map.texture.prepare_srgb_view(device)?;
            let is_encoded = !map.texture.format().is_float()
                && !map.texture.for_colors().descriptor.format.is_srgb();
            variant.encoded |= u32::from(is_encoded) << position;
        } else if NORMAL_MAPS.contains(&position) {
            variant.encoded |= u32::from(map.texture.format().lacks_normal_z()) << position;
        }
        seen[position] = Some((storage(position, map), map.sampler));
        variant.samplers[position] =
            seen.iter().position(|&other| other == seen[position]).map(|i| i as u8);
    }
    let is_cut = material.alpha_mode == AlphaMode::Mask || is_depth_only && group.is_blended();
    variant = variant
        .with(Feature::DEFORMED, group.layout.is_some())
        .with(Feature::NO_MODEL_DATA, group.layout.is_some() && !part.has_model_data)
        .with(Feature::MASK, is_cut)
        .with(Feature::BLEND, group.is_blended())
        .with(Feature::FADING, group.fades_as_a_whole() || group.key.is_fading && !is_depth_only)
        .with(Feature::DEPTH_ONLY, is_depth_only);
    if is_depth_only && group.depth_shader().is_none() {
        return Ok(variant
            .with(Feature::HEADER, group.is_blended() || group.fades_as_a_whole())
            .with(Feature::POSITION_ONLY, !is_cut)
            .with(Feature::COLORS, is_cut && part.has_colors)
            .with(Feature::SECOND_UV, is_cut && part.has_second_uv));
    }
    Ok(variant
        .with(Feature::COLORS, part.has_colors)
        .with(Feature::SECOND_UV, part.has_second_uv)
        .with(Feature::TANGENTS, part.has_tangents)
        .with(Feature::FLAT, part.is_shaded_flat(group.layout.is_some()))
        .with(Feature::DOUBLE_SIDED, material.double_sided && part.has_triangles())
        .with(Feature::HEADER, group.has_header)
        .with(Feature::ADDITIVE, group.is_additive())
        .with(Feature::DECALS, scene.is_some_and(|scene| scene.decals) && group.key.takes_decals)
        .with(
            Feature::OCCLUDED,
            scene.is_some_and(|scene| scene.occlusion) && group.is_lit() && !group.is_transparent(),
        )
        .with(
            Feature::HALVES,
            !is_depth_only && matches!(group.blended_sides(), Some(Sides::Convex { .. })),
        )
        .with(Feature::UNLIT, !group.is_lit())
        .with(Feature::SHADOWS, scene.is_some_and(|scene| scene.shadows) && group.is_lit())
        .with(Feature::GLOSSY, material.specular_glossiness)
        .with(Feature::CLEARCOAT, material.clearcoat > 0.0)
        .with(Feature::SHEEN, material.sheen_color != Vec3::ZERO)
        .with(Feature::TRANSMISSION, group.is_transmissive())
        .with(Feature::IRIDESCENCE, material.iridescence > 0.0)
        .with(Feature::ANISOTROPY, material.anisotropy > 0.0))
}

pub(super) struct Shading<'a> {
    pub scene: &'a Scene<'a>,
    pub pass: Pass<'a>,
    pub group: &'a Group,
    pub shader: &'a Shader,
}

impl Apply for Shading<'_> {
    fn program(&self, _: &mut GraphicsDevice, _: Inputs) -> Result<Rc<Program>> {
        Ok(match self.shader {
            Shader::Stock(program) => program.clone(),
            Shader::Own(variant) => variant.program(),
        })
    }

    fn apply(&self, parameters: &mut Parameters<'_>) -> Result<()> {
        let Self { scene, pass, group, shader } = *self;
        if let (Shader::Own(variant), Some(values)) = (shader, &group.values) {
            variant.apply(values, parameters)?;
        }
        scene.apply(pass, parameters)?;
        parameters.set(Name::ViewWinding, &[pass.winding])?;
        parameters.set(Name::ModelLayout, &[group.layout.unwrap_or_default()])?;
        parameters.sample_with(
            Name::ModelData,
            &group.part().table(scene.table).0,
            &SamplerState::POINT_CLAMP,
        )?;
        if let Some(behind) = pass.behind {
            parameters.sample_with(Name::Behind, &behind.texture.0, &SamplerState::LINEAR_CLAMP)?;
            parameters.set(Name::BehindPlace, &[behind.place])?;
            parameters.set(Name::BehindLevel, &[behind.level])?;
        }
        apply_factors(group.material(), parameters)?;
        self.apply_maps(parameters)
    }
}

impl Scene<'_> {
    pub fn apply(&self, pass: Pass<'_>, parameters: &mut Parameters<'_>) -> Result<()> {
        let Camera { eye, depth, .. } = *self.camera;
        parameters.set(Name::ViewProjection, &[pass.to_clip])?;
        parameters.set(Name::Origin, &[pass.origin])?;
        parameters.set(Name::Eye, &[eye - pass.origin.extend(0.0) * eye.w])?;
        let at_origin = depth.as_dvec4().dot(pass.origin.as_dvec3().extend(1.0));
        parameters.set(Name::ViewDepth, &[depth.with_w(at_origin as f32)])?;
        parameters.sample_with(Name::ModelPose, &self.table.0, &SamplerState::POINT_CLAMP)?;
        let Some(tone) = pass.tone else { return Ok(()) };
        parameters.set(Name::Tone, &[tone])?;
        parameters.set(Name::ViewportGrid, &[self.viewport_grid])?;
        let opaque_depth = self.opaque_depth.unwrap_or(self.table);
        parameters.sample_with(Name::OpaqueDepth, &opaque_depth.0, &SamplerState::POINT_CLAMP)?;
        if let Some((texture, setting)) = self.occlusion {
            parameters.set(Name::OcclusionSetting, &[setting])?;
            parameters.sample_with(Name::Occlusion, &texture.0, &SamplerState::POINT_CLAMP)?;
        }
        if let Some(DecalLists { atlas, starts_and_depths }) = &self.decals {
            parameters.set(Name::DecalLists, &[*starts_and_depths])?;
            parameters.sample_with(
                Name::DecalAtlas,
                atlas.for_colors(),
                &SamplerState::LINEAR_CLAMP,
            )?;
        }
        parameters.set(Name::FogColor, &[self.fog.0])?;
        parameters.set(Name::FogRamp, &[self.fog.1, self.fog.2])?;
        parameters.set(Name::LightLists, &[self.lists.starts])?;
        parameters.set(Name::CellDepths, &[self.lists.depths])?;
        parameters.set(Name::EnvironmentSetting, &[self.environment_setting])?;
        parameters.sample_with(
            Name::Environment,
            &self.environment.0,
            &SamplerState::LINEAR_CLAMP,
        )?;
        parameters.sample_with(Name::BrdfLut, &self.brdf_lut.0, &SamplerState::LINEAR_CLAMP)?;
        let Some((atlas, start)) = &self.atlas else { return Ok(()) };
        parameters.set(Name::Shadows, &[*start as f32, self.shadows.options.softness])?;
        parameters.set(Name::CascadeBlends, &[self.shadows.cascades.blends])?;
        parameters.set(Name::CascadeEnds, &[self.shadows.cascades.ends])?;
        parameters.set(Name::Cascades, &[self.shadows.options.cascades as f32])?;
        parameters.sample_with(Name::ShadowAtlas, &atlas.0, &COMPARING)
    }
}

impl Shading<'_> {
    fn apply_maps(&self, parameters: &mut Parameters<'_>) -> Result<()> {
        let ([mut us, mut vs], mut offsets) =
            ([[Vec4::ZERO; MAP_COUNT]; 2], [Vec2::ZERO; MAP_COUNT]);
        for (position, map) in maps(self.group, self.pass.tone.is_none()) {
            let slot = self.group.part().uv_slot(map.uv_set);
            [us[position], vs[position]] = PbrMap::rows(slot, map.scale, map.rotation);
            offsets[position] = map.offset;
            let sampler = map.sampling(self.scene.max_anisotropy);
            parameters.sample_with(
                Name::Map as usize + position,
                storage(position, map),
                &sampler,
            )?;
        }
        parameters.set(Name::MapU, &us)?;
        parameters.set(Name::MapV, &vs)?;
        parameters.set(Name::MapOffset, &offsets)
    }
}

fn apply_factors(m: &Material, parameters: &mut Parameters<'_>) -> Result<()> {
    let (metallic, specular) = match m.specular_glossiness {
        true => (0.0, m.specular_color.extend(1.0)),
        false => (
            m.metallic,
            (m.specular_color * ((m.ior - 1.0) / (m.ior + 1.0)).powi(2)).extend(m.specular),
        ),
    };
    let emissive = if m.unlit { Vec3::ZERO } else { m.emissive * m.emissive_strength };
    let cutoff = if m.alpha_mode == AlphaMode::Mask { m.alpha_cutoff } else { SHADOW_CUTOFF };
    let film = m.iridescence_thickness;
    for (name, value) in [
        (Name::BaseColor, m.base_color),
        (Name::Finish, vec4(metallic, m.roughness, m.normal_scale, m.occlusion_strength)),
        (Name::EmissiveAndCutoff, emissive.extend(cutoff)),
        (Name::Specular, specular),
        (Name::Sheen, m.sheen_color.extend(m.sheen_roughness)),
        (Name::Iridescence, vec4(m.iridescence, m.iridescence_ior, film.x, film.y)),
    ] {
        parameters.set(name, &[value])?;
    }
    parameters.set(
        Name::Clearcoat,
        &[vec3(m.clearcoat, m.clearcoat_roughness, m.clearcoat_normal_scale)],
    )?;
    parameters.set(Name::Transmission, &[vec3(m.transmission, m.thickness, m.ior)])?;
    if parameters.reads(Name::Absorption) {
        let lost = -m.attenuation_color.clamp(Vec3::splat(1e-30), Vec3::ONE).ln();
        parameters.set(Name::Absorption, &[lost / m.attenuation_distance.max(1e-30)])?;
    }
    if parameters.reads(Name::Anisotropy) {
        parameters.set(
            Name::Anisotropy,
            &[Vec2::from_angle(m.anisotropy_rotation).extend(m.anisotropy)],
        )?;
    }
    Ok(())
}
