//! A scene's effect.

use anyhow::{Context, Result, bail, ensure};
use cna_llgl::glam::{Mat4, Vec3, vec2};
use cna_llgl::*;

use super::format::{Scene, byte, color, color_of, exactly, numbers};

fn lighting(scene: &Scene<'_>) -> Result<Lighting> {
    let mut lighting = Lighting::DARK;
    lighting.ambient_color = scene.vector("ambientcolor", Vec3::ZERO)?;
    for (index, light) in lighting.lights.iter_mut().enumerate() {
        light.enabled = scene.switch(&format!("light{index}enabled"))?;
        light.diffuse_color = scene.vector(&format!("light{index}diffuse"), Vec3::ZERO)?;
        light.specular_color = scene.vector(&format!("light{index}specular"), Vec3::ZERO)?;
        light.direction = scene.vector(&format!("light{index}direction"), Vec3::NEG_Z)?;
    }
    Ok(lighting)
}

fn environment_map(device: &mut GraphicsDevice, scene: &Scene<'_>) -> Result<Option<TextureCube>> {
    let Some(color) = scene.get("environmentmappixel", color)? else { return Ok(None) };
    let cube =
        TextureCube::empty(device, scene.number("environmentmapsize", 1)?, TextureOptions::new())?;
    let texels = vec![color; (cube.size() * cube.size()) as usize];
    CubeMapFace::ALL.into_iter().try_for_each(|face| cube.set_data(device, face, &texels))?;
    Ok(scene.switch("environmentmap")?.then_some(cube))
}

pub fn effect(
    device: &mut GraphicsDevice,
    scene: &Scene<'_>,
    textures: [Option<Texture2D>; 2],
) -> Result<Box<dyn Effect>> {
    let [first, second] = textures;
    let switched = |key: &str, texture: Option<Texture2D>| match (scene.switch(key)?, texture) {
        (true, None) => bail!("{key}=true, but there is no {key}pixel"),
        (on, texture) => Ok(texture.filter(|_| on)),
    };
    let fog = Fog::new(
        scene.vector("fogcolor", Vec3::ZERO)?,
        scene.number("fogstart", 0.0)?,
        scene.number("fogend", 1.0)?,
    );
    let (fog, texture) = (scene.switch("fogenabled")?.then_some(fog), switched("texture", first)?);
    let (colors, per_pixel) = (scene.switch("vertexcolor")?, scene.switch("preferpixellighting")?);

    /// Makes an effect with what the scene gives every effect, and these fields.
    macro_rules! build {
        ($effect:ident { $($field:ident: $value:expr),+ $(,)? }) => {{
            let mut effect = $effect::default();
            (effect.fog, effect.alpha) = (fog, scene.number("alpha", 1.0)?);
            effect.diffuse_color = scene.vector("diffusecolor", Vec3::ONE)?;
            effect.world = scene.matrix("world")?;
            (effect.view, effect.projection) = (scene.matrix("view")?, scene.matrix("projection")?);
            $(effect.$field = $value;)+
            effect
        }};
    }
    let names = [
        "BasicEffect",
        "AlphaTestEffect",
        "DualTextureEffect",
        "EnvironmentMapEffect",
        "SkinnedEffect",
        "PbrEffect",
        "SkinnedPbrEffect",
    ];
    let emissive = scene.vector("emissivecolor", Vec3::ZERO)?;
    let (specular, power) =
        (scene.vector("specularcolor", Vec3::ONE)?, scene.number("specularpower", 16.0)?);
    let counts =
        [("4", WeightsPerVertex::Four), ("2", WeightsPerVertex::Two), ("1", WeightsPerVertex::One)];
    let weights = scene.choice("weightspervertex", &counts)?;
    Ok(match scene.choice("effect", &names.map(|name| (name, name)))? {
        "BasicEffect" => Box::new(build!(BasicEffect {
            texture: texture,
            vertex_color_enabled: colors,
            prefer_per_pixel_lighting: per_pixel,
            lighting: scene.switch("lighting")?.then_some(lighting(scene)?),
            emissive_color: emissive,
            specular_color: specular,
            specular_power: power,
        })),
        "AlphaTestEffect" => Box::new(build!(AlphaTestEffect {
            texture: texture,
            vertex_color_enabled: colors,
            reference_alpha: scene.number("referencealpha", 0)?,
            alpha_function: alpha_function(scene)?,
        })),
        "DualTextureEffect" => Box::new(build!(DualTextureEffect {
            texture: texture,
            vertex_color_enabled: colors,
            texture2: switched("texture2", second)?,
        })),
        "EnvironmentMapEffect" => Box::new(build!(EnvironmentMapEffect {
            texture: texture,
            lighting: lighting(scene)?,
            emissive_color: emissive,
            environment_map: environment_map(device, scene)?,
            environment_map_amount: scene.number("environmentmapamount", 1.0)?,
            environment_map_specular: scene.vector("environmentmapspecular", Vec3::ZERO)?,
            fresnel_factor: scene.number("fresnelfactor", 1.0)?,
        })),
        "SkinnedEffect" => Box::new(build!(SkinnedEffect {
            texture: texture,
            vertex_color_enabled: colors,
            prefer_per_pixel_lighting: per_pixel,
            lighting: lighting(scene)?,
            emissive_color: emissive,
            specular_color: specular,
            specular_power: power,
            bones: bones(scene)?,
            weights_per_vertex: weights,
        })),
        name => {
            let pbr = build!(PbrEffect {
                base_color_map: base_color_map(scene, texture)?,
                vertex_color_enabled: colors,
                lighting: lighting(scene)?,
                emissive_color: emissive,
                specular_color: specular,
                metallic_factor: scene.number("metallic", 1.0)?,
                roughness_factor: scene.number("roughness", 1.0)?,
                occlusion_strength: scene.number("occlusionstrength", 1.0)?,
                specular_factor: scene.number("specularfactor", 1.0)?,
                normal_scale: scene.number("normalscale", 1.0)?,
                ior: scene.number("ior", 1.5)?,
                normal_map: map(device, scene, "normalmap")?,
                metallic_roughness_map: map(device, scene, "metallicroughnessmap")?,
                emissive_map: map(device, scene, "emissivemap")?,
                occlusion_map: map(device, scene, "occlusionmap")?,
                specular_map: map(device, scene, "specularmap")?,
                specular_color_map: map(device, scene, "specularcolormap")?,
                base_color_is_srgb: scene.choice("srgbtexture", &ON_BY_DEFAULT)?,
                emissive_is_srgb: scene.choice("srgbemissive", &ON_BY_DEFAULT)?,
                output_is_srgb: scene.choice("srgboutput", &ON_BY_DEFAULT)?,
            });
            if name == "PbrEffect" {
                return Ok(Box::new(pbr));
            }
            let mut skinned = SkinnedPbrEffect::default();
            (skinned.pbr, skinned.bones, skinned.weights_per_vertex) =
                (pbr, bones(scene)?, weights);
            Box::new(skinned)
        }
    })
}

const ON_BY_DEFAULT: [(&str, bool); 2] = [("true", true), ("false", false)];

fn base_color_map(scene: &Scene<'_>, texture: Option<Texture2D>) -> Result<PbrMap> {
    let transform = scene.get("texturetransform", exactly)?;
    let [u, v, width, height, rotation] = transform.unwrap_or([0.0, 0.0, 1.0, 1.0, 0.0]);
    let mut map = PbrMap::default();
    // A scene turns its texture as CNA does, which is against glTF and this renderer.
    (map.offset, map.scale, map.rotation) = (vec2(u, v), vec2(width, height), -rotation);
    map.texture = texture;
    Ok(map)
}

fn map(device: &mut GraphicsDevice, scene: &Scene<'_>, key: &str) -> Result<PbrMap> {
    let read = |value: &str| {
        let numbers = numbers(value)?;
        let (size, texels) =
            numbers.split_at_checked(2).context("expected a width and a height")?;
        ensure!(texels.len() % 4 == 0, "{} numbers are not whole texels", texels.len());
        let texels = texels.chunks(4).map(color_of).collect::<Result<Vec<Color>>>()?;
        Ok((byte(size[0])?, byte(size[1])?, texels))
    };
    let Some((width, height, texels)) = scene.get(key, read)? else { return Ok(PbrMap::default()) };
    let texture = Texture2D::new(device, width.into(), height.into(), &texels);
    Ok(PbrMap::from(&texture.with_context(|| key.to_owned())?))
}

fn alpha_function(scene: &Scene<'_>) -> Result<CompareFunction> {
    scene.choice(
        "alphafunction",
        &[
            ("Always", CompareFunction::Always),
            ("Never", CompareFunction::Never),
            ("Less", CompareFunction::Less),
            ("LessEqual", CompareFunction::LessEqual),
            ("Equal", CompareFunction::Equal),
            ("GreaterEqual", CompareFunction::GreaterEqual),
            ("Greater", CompareFunction::Greater),
            ("NotEqual", CompareFunction::NotEqual),
        ],
    )
}

fn bones(scene: &Scene<'_>) -> Result<Vec<Mat4>> {
    let bone = |number: u32| {
        let offset = scene.vector(&format!("bone{number}translate"), Vec3::ZERO)?;
        Ok(Mat4::from_translation(offset) * scene.matrix(&format!("bone{number}"))?)
    };
    (0..4).map(bone).collect()
}
