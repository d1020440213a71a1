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

/// One texture of a [`PbrEffect`], and how it lies on the surface: the coordinates are scaled,
/// then turned, then moved, as in glTF's `KHR_texture_transform`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PbrMap {
    /// `None` leaves the factors, or the normal, as they are.
    pub texture: Option<Texture2D>,
    /// Texture coordinate 0 or 1.
    pub uv_set: u8,
    /// 1 by default.
    pub scale: Vec2,
    /// In radians.
    pub rotation: f32,
    /// 0 by default.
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
    /// What U and V take from the two sets of coordinates.
    pub(crate) fn rows(uv_set: u8, scale: Vec2, rotation: f32) -> [Vec4; 2] {
        let (sin, cos) = if rotation == 0.0 { (0.0, 1.0) } else { rotation.sin_cos() };
        [Vec2::new(cos, sin), Vec2::new(-sin, cos)].map(|row| match uv_set {
            0 => (row * scale, Vec2::ZERO).into(),
            _ => (Vec2::ZERO, row * scale).into(),
        })
    }

    /// 1 if the shader is to decode the texels. An sRGB format has done so already.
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
    /// glTF's metallic-roughness material under three lights, as CNA draws it.
    ///
    /// Factors are linear, there is no tone mapping, and the result is not premultiplied. It
    /// reads normals, and tangents too if there is a normal map. The fog's colour is encoded as the
    /// result is, so that full fog shows that very colour.
    PbrEffect, Pbr {
        separate {
            /// [`Lighting::DEFAULT`] by default. Specular colours are not used.
            lighting: Lighting = Lighting::DEFAULT,
            /// The base colour; white by default.
            diffuse_color: Vec3 = Vec3::ONE,
            /// Opacity; 1 by default.
            alpha: f32 = 1.0,
        }
        material {
            /// From 0 to 1, the default.
            metallic_factor: f32 = 1.0,
            /// From 0 to 1, the default.
            roughness_factor: f32 = 1.0,
            /// Added whatever the light; black by default.
            emissive_color: Vec3 = Vec3::ZERO,
            /// Scales the normal map's tilt; 1 by default.
            normal_scale: f32 = 1.0,
            /// How far the occlusion map dims ambient light; 1 by default.
            occlusion_strength: f32 = 1.0,
            /// The index of refraction; 1.5 by default.
            ior: f32 = 1.5,
            /// Scales what a non-metal reflects; 1 by default.
            specular_factor: f32 = 1.0,
            /// Tints what a non-metal reflects head on; white by default.
            specular_color: Vec3 = Vec3::ONE,
            /// Colour and alpha. Sampler slot 0.
            base_color_map: PbrMap = PbrMap::default(),
            /// In tangent space. Sampler slot 1.
            normal_map: PbrMap = PbrMap::default(),
            /// Green is roughness and blue is metalness. Sampler slot 2.
            metallic_roughness_map: PbrMap = PbrMap::default(),
            /// Red is the share of ambient light that arrives. Sampler slot 3.
            occlusion_map: PbrMap = PbrMap::default(),
            /// Multiplies `emissive_color`. Sampler slot 4.
            emissive_map: PbrMap = PbrMap::default(),
            /// Alpha multiplies `specular_factor`. Sampler slot 5.
            specular_map: PbrMap = PbrMap::default(),
            /// Multiplies `specular_color`. Sampler slot 6.
            specular_color_map: PbrMap = PbrMap::default(),
            /// Whether the vertices' colour 0 multiplies the base colour.
            vertex_color_enabled: bool = false,
            /// Pixels with less alpha are not drawn. glTF's mask mode uses 0.5.
            alpha_cutoff: Option<f32> = None,
            /// Writes an alpha of 1, as glTF's opaque and mask modes do.
            opaque: bool = false,
            /// Turns the normal round on back faces. Culling is the rasterizer state's business.
            double_sided: bool = false,
            /// Lights each triangle by its own plane, on the side that is seen, and reads no normals.
            flat_shading: bool = false,
            /// Draws the base colour with no lighting, and reads no normals.
            unlit: bool = false,
            /// Takes the material as `KHR_materials_pbrSpecularGlossiness` does: `specular_color` and
            /// its map are the whole reflectance, and the glossiness is 1 − `roughness_factor`, times
            /// that map's alpha. Metalness, `ior` and `specular_factor` are not used.
            specular_glossiness: bool = false,
            /// Whether the base colour map holds sRGB; on by default.
            base_color_is_srgb: bool = true,
            /// Whether the emissive map holds sRGB; on by default.
            emissive_is_srgb: bool = true,
            /// Whether the specular colour map holds sRGB; on by default.
            specular_color_is_srgb: bool = true,
            /// Whether the result is encoded as sRGB; on by default.
            output_is_srgb: bool = true,
        }
    }
}

impl PbrEffect {
    /// In the order of their sampler slots.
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

    /// A mirror in the world or the view turns front faces counter-clockwise. So does one that comes
    /// before them, whose determinant is `placement`.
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
        // The normals' signs go by the world matrix.
        self.placement_if_held(program, Some(&self.lighting)).filter(|_| !self.double_sided)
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

/// A [`PbrEffect`] whose vertices follow bones. It also reads blend weights and blend indices.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SkinnedPbrEffect {
    /// The matrices, the lights and the material.
    pub pbr: PbrEffect,
    /// At most [`MAX_BONES`](crate::MAX_BONES); the rest are the identity. They apply before
    /// `world`.
    pub bones: Vec<Mat4>,
    /// Four by default.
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
