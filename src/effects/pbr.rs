//! `PbrEffect` and `SkinnedPbrEffect`.

use std::rc::Rc;

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::shared::{Lighting, WeightsPerVertex, put_bones};
use super::stock::{Define, Name, Shader, Variant};
use crate::error::{Result, ensure};
use crate::graphics::{
    Apply, Effect, FingerprintWriter, Fingerprinted, GraphicsDevice, Inputs, Parameters, PartPose,
    Placement, Program, SurfaceFormat, Texture2D,
};

/// One texture of a [`PbrEffect`], with its UV set and UV transform.
///
/// The coordinates are scaled, then rotated, then offset, as in glTF's `KHR_texture_transform`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PbrMap {
    /// The texture. With `None`, the default, the material's factor or the vertex normal is used alone.
    pub texture: Option<Texture2D>,
    /// The texture coordinate set, 0 or 1; 0 by default.
    pub uv_set: u8,
    /// The UV scale; 1 by default.
    pub scale: Vec2,
    /// The UV rotation in radians; 0 by default.
    pub rotation: f32,
    /// The UV offset; 0 by default.
    pub offset: Vec2,
}

impl Default for PbrMap {
    fn default() -> Self {
        Self { texture: None, uv_set: 0, scale: Vec2::ONE, rotation: 0.0, offset: Vec2::ZERO }
    }
}

impl From<&Texture2D> for PbrMap {
    fn from(texture: &Texture2D) -> Self {
        Self { texture: Some(texture.clone()), ..Self::default() }
    }
}

impl PbrMap {
    /// The two matrix rows that compute U and V from both coordinate sets.
    pub(crate) fn rows(uv_set: u8, scale: Vec2, rotation: f32) -> [Vec4; 2] {
        let (sin, cos) = if rotation == 0.0 { (0.0, 1.0) } else { rotation.sin_cos() };
        [Vec2::new(cos, sin), Vec2::new(-sin, cos)].map(|row| match uv_set {
            0 => (row * scale, Vec2::ZERO).into(),
            _ => (Vec2::ZERO, row * scale).into(),
        })
    }

    /// 1 if the shader must decode the texels from sRGB. With an sRGB format the sampler already does.
    fn decodes(&self, wanted: bool) -> f32 {
        let format = self.texture.as_ref().map(Texture2D::format);
        f32::from(wanted && format != Some(SurfaceFormat::ColorSrgb))
    }
}

impl Fingerprinted for PbrMap {
    #[inline]
    fn write_to(&self, writer: &mut FingerprintWriter<'_>) {
        let Self { texture, uv_set, scale, rotation, offset } = self;
        texture.write_to(writer);
        self.decodes(true).write_to(writer);
        uv_set.write_to(writer);
        scale.write_to(writer);
        rotation.write_to(writer);
        offset.write_to(writer);
    }
}

stock_effect! {
    /// A physically based effect: glTF's metallic-roughness material under three directional lights, as CNA
    /// draws it.
    ///
    /// Factors are linear, there is no tone mapping, and the output is not premultiplied. The vertices need
    /// normals, and also tangents if there is a normal map. The fog colour is in the output's colour space, so
    /// that full fog shows exactly that colour.
    PbrEffect, Pbr {
        separate {
            /// The lights; [`Lighting::DEFAULT`] by default. Their specular colours are not used.
            lighting: Lighting = Lighting::DEFAULT,
            /// The base colour factor; white by default.
            diffuse_color: Vec3 = Vec3::ONE,
            /// The opacity, from 0 to 1; 1 by default.
            alpha: f32 = 1.0,
        }
        material {
            /// The metalness, from 0 to 1; 1 by default.
            metallic_factor: f32 = 1.0,
            /// The roughness, from 0 to 1; 1 by default.
            roughness_factor: f32 = 1.0,
            /// The emissive colour, which is added regardless of the lights; black by default.
            emissive_color: Vec3 = Vec3::ZERO,
            /// The strength of the normal map, which scales its X and Y; 1 by default.
            normal_scale: f32 = 1.0,
            /// How strongly the occlusion map darkens ambient light, from 0 to 1; 1 by default.
            occlusion_strength: f32 = 1.0,
            /// The index of refraction; 1.5 by default.
            ior: f32 = 1.5,
            /// The strength of a non-metal's specular reflection; 1 by default.
            specular_factor: f32 = 1.0,
            /// The tint of a non-metal's specular reflection at normal incidence (F0); white by default.
            specular_color: Vec3 = Vec3::ONE,
            /// The base colour and alpha map, in sampler slot 0.
            base_color_map: PbrMap = PbrMap::default(),
            /// The tangent-space normal map, in sampler slot 1.
            normal_map: PbrMap = PbrMap::default(),
            /// The map with roughness in green and metalness in blue, in sampler slot 2.
            metallic_roughness_map: PbrMap = PbrMap::default(),
            /// The ambient occlusion map, read from red, in sampler slot 3.
            occlusion_map: PbrMap = PbrMap::default(),
            /// The map that multiplies `emissive_color`, in sampler slot 4.
            emissive_map: PbrMap = PbrMap::default(),
            /// The map whose alpha multiplies `specular_factor`, in sampler slot 5.
            specular_map: PbrMap = PbrMap::default(),
            /// The map that multiplies `specular_color`, in sampler slot 6.
            specular_color_map: PbrMap = PbrMap::default(),
            /// Whether vertex colour 0 multiplies the base colour; off by default.
            vertex_color_enabled: bool = false,
            /// The alpha below which pixels are discarded; `None` by default. glTF's mask mode defaults to 0.5.
            alpha_cutoff: Option<f32> = None,
            /// Whether the output alpha is forced to 1, as in glTF's opaque and mask modes; off by default.
            opaque: bool = false,
            /// Whether the normal is flipped on back faces; off by default. Culling is set in the rasteriser state.
            double_sided: bool = false,
            /// Whether triangles are lit with their face normal, on the visible side; off by default. The
            /// vertices then need no normals.
            flat_shading: bool = false,
            /// Whether the base colour is drawn without lighting; off by default. The vertices then need no
            /// normals.
            unlit: bool = false,
            /// Whether to use the `KHR_materials_pbrSpecularGlossiness` model; off by default.
            ///
            /// `specular_color` and its map are then the whole reflectance, and the glossiness is 1 −
            /// `roughness_factor`, times that map's alpha. Metalness, `ior` and `specular_factor` are not used.
            specular_glossiness: bool = false,
            /// Whether the base colour map is sRGB-encoded; on by default.
            base_color_is_srgb: bool = true,
            /// Whether the emissive map is sRGB-encoded; on by default.
            emissive_is_srgb: bool = true,
            /// Whether the specular colour map is sRGB-encoded; on by default.
            specular_color_is_srgb: bool = true,
            /// Whether the output is encoded as sRGB; on by default.
            output_is_srgb: bool = true,
        }
    }
}

impl PbrEffect {
    /// The maps in the order of their sampler slots.
    fn maps(&self) -> [(Name, &PbrMap); 7] {
        [
            (Name::Texture, &self.base_color_map),
            (Name::NormalMap, &self.normal_map),
            (Name::MetallicRoughnessMap, &self.metallic_roughness_map),
            (Name::OcclusionMap, &self.occlusion_map),
            (Name::EmissiveMap, &self.emissive_map),
            (Name::SpecularMap, &self.specular_map),
            (Name::SpecularColorMap, &self.specular_color_map),
        ]
    }

    fn variant(&self) -> Result<Variant> {
        use Define::{NORMAL_MAP, SPECULAR_MAPS as SPECULAR, SURFACE_MAPS as SURFACE, TEXTURE};
        let mut variant = Variant::of(Shader::Pbr)
            .with(Define::VERTEX_COLOR, self.vertex_color_enabled)
            .with(Define::MASK, self.alpha_cutoff.is_some())
            .with(Define::FLAT, self.flat_shading)
            .with(Define::GLOSSY, self.specular_glossiness)
            .with(Define::UNLIT, self.unlit)
            .with_linear_output(!self.output_is_srgb);
        let groups = [TEXTURE, NORMAL_MAP, SURFACE, SURFACE, SURFACE, SPECULAR, SPECULAR];
        let maps = self.maps().into_iter().zip(groups).take(if self.unlit { 1 } else { 7 });
        for ((name, map), group) in maps.filter(|((_, map), _)| map.texture.is_some()) {
            let set = map.uv_set;
            ensure!(set <= 1, OutOfRange, "the effect's {name:?} has uv_set {set}; the limit is 1");
            variant =
                variant.with(group, true).with(Define::UV0, set == 0).with(Define::UV1, set == 1);
        }
        Ok(variant)
    }

    fn apply_material(&self, parameters: &mut Parameters<'_>) -> Result<()> {
        let ior = if self.specular_glossiness { 0.0 } else { self.ior };
        let reflectance = ((ior - 1.0) / (ior + 1.0)).powi(2);
        parameters.set(Name::EmissiveColor, &[self.emissive_color])?;
        parameters.set(Name::SpecularColor, &[self.specular_color * reflectance])?;
        for (name, value) in [
            (Name::Metallic, self.metallic_factor),
            (Name::Roughness, self.roughness_factor),
            (Name::NormalScale, self.normal_scale),
            (
                Name::NormalLacksZ,
                self.normal_map
                    .texture
                    .as_ref()
                    .is_some_and(|map| map.format().lacks_normal_z())
                    .into(),
            ),
            (Name::OcclusionStrength, self.occlusion_strength),
            (Name::SpecularFactor, self.specular_factor),
            (Name::AlphaCutoff, self.alpha_cutoff.unwrap_or_default()),
            (Name::DecodeBaseColor, self.base_color_map.decodes(self.base_color_is_srgb)),
            (Name::DecodeEmissive, self.emissive_map.decodes(self.emissive_is_srgb)),
            (
                Name::DecodeSpecularColor,
                self.specular_color_map.decodes(self.specular_color_is_srgb),
            ),
            (Name::EncodeOutput, self.output_is_srgb.into()),
            (Name::Opaque, self.opaque.into()),
        ] {
            parameters.set(name, &[value])?;
        }
        let maps = self.maps();
        let rows = maps.map(|(_, map)| PbrMap::rows(map.uv_set, map.scale, map.rotation));
        parameters.set(Name::MapU, &rows.map(|rows| rows[0]))?;
        parameters.set(Name::MapV, &rows.map(|rows| rows[1]))?;
        parameters.set(Name::MapOffset, &maps.map(|(_, map)| map.offset))
    }

    /// The normal's sign on clockwise and counter-clockwise triangles. A mirroring world or view matrix
    /// reverses the winding, and so does a mirroring part transform, whose determinant is `placement`.
    fn normal_signs(&self, placement: f32) -> Vec2 {
        if !self.double_sided {
            return Vec2::ONE;
        }
        let mirrored = (self.view * self.world).determinant() * placement < 0.0;
        if mirrored { Vec2::new(-1.0, 1.0) } else { Vec2::new(1.0, -1.0) }
    }
}

impl Apply for PbrEffect {
    fn placement_alone(&self, program: &Program) -> Option<Placement> {
        // The normal's signs depend on the world matrix.
        self.placement_if_unchanged(program, Some(&self.lighting)).filter(|_| !self.double_sided)
    }

    fn program(&self, device: &mut GraphicsDevice, inputs: Inputs) -> Result<Rc<Program>> {
        self.variant()?.placed_program(device, inputs)
    }

    fn apply(&self, parameters: &mut Parameters<'_>) -> Result<()> {
        self.apply_fields(parameters, |parameters| self.apply_material(parameters))?;
        self.lighting.apply(parameters, std::convert::identity)?;
        parameters.set(Name::NormalSigns, &[self.normal_signs(1.0)])?;
        for (slot, (name, map)) in self.maps().into_iter().enumerate() {
            parameters.sample(name, map.texture.as_ref().map(|t| &*t.0), slot)?;
        }
        Ok(())
    }

    fn apply_to_part(&self, parameters: &mut Parameters<'_>, part: &PartPose<'_>) -> Result<()> {
        self.apply(parameters)?;
        parameters.set(Name::NormalSigns, &[self.normal_signs(part.placement.determinant())])?;
        part.apply(parameters)
    }
}

/// A [`PbrEffect`] with GPU skinning. The vertices also need blend weights and blend indices.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SkinnedPbrEffect {
    /// The matrices, the lights and the material.
    pub pbr: PbrEffect,
    /// The bone matrices, at most [`MAX_BONES`](crate::MAX_BONES), applied before `world`. Bones that are not
    /// in the list are the identity.
    pub bones: Vec<Mat4>,
    /// How many bones influence each vertex; four by default.
    pub weights_per_vertex: WeightsPerVertex,
}

impl Effect for SkinnedPbrEffect {}

impl Apply for SkinnedPbrEffect {
    fn program(&self, device: &mut GraphicsDevice, inputs: Inputs) -> Result<Rc<Program>> {
        self.pbr.variant()?.with(Define::SKINNED, true).placed_program(device, inputs)
    }

    fn apply(&self, parameters: &mut Parameters<'_>) -> Result<()> {
        self.pbr.apply(parameters)?;
        put_bones(parameters, &self.bones, self.weights_per_vertex)
    }

    fn apply_to_part(&self, parameters: &mut Parameters<'_>, part: &PartPose<'_>) -> Result<()> {
        self.pbr.apply_to_part(parameters, part)?;
        put_bones(parameters, &self.bones, self.weights_per_vertex)
    }
}
