//! A glTF material, with its extensions.

use glam::{Vec2, Vec3, Vec4};

use super::fields::Fields;
use super::texture::Textures;
use crate::error::{Result, bail};
use crate::model::{AlphaMode, ImageData, MaterialData, MaterialMap};

pub(super) fn read(source: Fields<'_>, textures: &mut Textures<'_>) -> Result<MaterialData> {
    let of = |name: &str| source.extension(&format!("KHR_materials_{name}"));
    let (pbr, glossy) = (source.object("pbrMetallicRoughness"), of("pbrSpecularGlossiness"));
    let mut material = MaterialData {
        alpha_mode: match source.text("alphaMode")? {
            None | Some("OPAQUE") => AlphaMode::Opaque,
            Some("MASK") => AlphaMode::Mask,
            Some("BLEND") => AlphaMode::Blend,
            Some(mode) => bail!(Content, "its alphaMode {mode:?} is not one that glTF defines"),
        },
        alpha_cutoff: source.number("alphaCutoff", 0.5)?,
        double_sided: source.flag("doubleSided", false)?,
        unlit: of("unlit").exists(),
        ..MaterialData::default()
    };
    let mut map = |owner: Fields<'_>, key: &str| {
        let info = owner.object(key);
        info.exists().then(|| read_map(info, textures).map_err(|e| e.about(key))).transpose()
    };
    let m = &mut material;
    m.specular_glossiness = glossy.exists() && !m.unlit;
    if m.specular_glossiness {
        m.base_color = glossy.vector("diffuseFactor", Vec4::ONE)?;
        m.base_color_map = map(glossy, "diffuseTexture")?;
        m.specular_color = glossy.vector("specularFactor", Vec3::ONE)?;
        m.specular_color_map = map(glossy, "specularGlossinessTexture")?;
        (m.metallic, m.roughness) = (0.0, 1.0 - glossy.number("glossinessFactor", 1.0)?);
    } else {
        m.base_color = pbr.vector("baseColorFactor", Vec4::ONE)?;
        m.base_color_map = map(pbr, "baseColorTexture")?;
        m.metallic = pbr.number("metallicFactor", 1.0)?;
        m.roughness = pbr.number("roughnessFactor", 1.0)?;
    }
    if m.unlit {
        return Ok(material);
    }

    m.normal_map = map(source, "normalTexture")?;
    m.normal_scale = source.object("normalTexture").number("scale", 1.0)?;
    m.occlusion_map = map(source, "occlusionTexture")?;
    m.occlusion_strength = source.object("occlusionTexture").number("strength", 1.0)?;
    m.emissive = source.vector("emissiveFactor", Vec3::ZERO)?;
    m.emissive_map = map(source, "emissiveTexture")?;
    m.emissive_strength = of("emissive_strength").number("emissiveStrength", 1.0)?;
    // The other extensions all build on the metallic-roughness model.
    if m.specular_glossiness {
        return Ok(material);
    }

    m.metallic_roughness_map = map(pbr, "metallicRoughnessTexture")?;
    m.ior = of("ior").number("ior", 1.5)?;

    let specular = of("specular");
    m.specular = specular.number("specularFactor", 1.0)?;
    m.specular_map = map(specular, "specularTexture")?;
    m.specular_color = specular.vector("specularColorFactor", Vec3::ONE)?;
    m.specular_color_map = map(specular, "specularColorTexture")?;

    let coat = of("clearcoat");
    m.clearcoat = coat.number("clearcoatFactor", 0.0)?;
    m.clearcoat_map = map(coat, "clearcoatTexture")?;
    m.clearcoat_roughness = coat.number("clearcoatRoughnessFactor", 0.0)?;
    m.clearcoat_roughness_map = map(coat, "clearcoatRoughnessTexture")?;
    m.clearcoat_normal_map = map(coat, "clearcoatNormalTexture")?;
    m.clearcoat_normal_scale = coat.object("clearcoatNormalTexture").number("scale", 1.0)?;

    let sheen = of("sheen");
    m.sheen_color = sheen.vector("sheenColorFactor", Vec3::ZERO)?;
    m.sheen_color_map = map(sheen, "sheenColorTexture")?;
    m.sheen_roughness = sheen.number("sheenRoughnessFactor", 0.0)?;
    m.sheen_roughness_map = map(sheen, "sheenRoughnessTexture")?;

    let (transmission, volume) = (of("transmission"), of("volume"));
    m.transmission = transmission.number("transmissionFactor", 0.0)?;
    m.transmission_map = map(transmission, "transmissionTexture")?;
    m.thickness = volume.number("thicknessFactor", 0.0)?;
    m.thickness_map = map(volume, "thicknessTexture")?;
    m.attenuation_distance = volume.number("attenuationDistance", f32::INFINITY)?;
    m.attenuation_color = volume.vector("attenuationColor", Vec3::ONE)?;

    let film = of("iridescence");
    m.iridescence = film.number("iridescenceFactor", 0.0)?;
    m.iridescence_map = map(film, "iridescenceTexture")?;
    m.iridescence_ior = film.number("iridescenceIor", 1.3)?;
    m.iridescence_thickness = Vec2::new(
        film.number("iridescenceThicknessMinimum", 100.0)?,
        film.number("iridescenceThicknessMaximum", 400.0)?,
    );
    m.iridescence_thickness_map = map(film, "iridescenceThicknessTexture")?;

    let anisotropy = of("anisotropy");
    m.anisotropy = anisotropy.number("anisotropyStrength", 0.0)?;
    m.anisotropy_rotation = anisotropy.number("anisotropyRotation", 0.0)?;
    m.anisotropy_map = map(anisotropy, "anisotropyTexture")?;
    Ok(material)
}

fn read_map(info: Fields<'_>, textures: &mut Textures<'_>) -> Result<MaterialMap<ImageData>> {
    let transform = info.extension("KHR_texture_transform");
    Ok(MaterialMap {
        uv_set: transform.index("texCoord")?.or(info.index("texCoord")?).unwrap_or(0),
        scale: transform.vector("scale", Vec2::ONE)?,
        rotation: transform.number("rotation", 0.0)?,
        offset: transform.vector("offset", Vec2::ZERO)?,
        ..textures.map(info.required_index("index")?)?
    })
}
