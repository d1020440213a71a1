//! Compiled effects as assets, and as the materials of a model.

use std::collections::HashMap;

use cna_llgl_d3d9::SamplerType;
use glam::{Mat4, Quat, Vec2, Vec3, Vec4};

use super::textures::IMAGES;
use crate::content::manager::file::Contents;
use crate::content::xnb::{XnbObject, XnbReference};
use crate::content::{Asset, AssetFile, Content, Dependencies};
use crate::effects::{CompiledEffect, CompiledEffectData, EffectParameter, EffectParameterClass};
use crate::error::{Result, bail};
use crate::graphics::{Color, GraphicsDevice, Texture, Texture2D, Texture3D, TextureCube};

const EFFECTS: &[&str] = &["xnb", "fxb", "mgfxo", "mgfx"];

fn read_effect(file: &mut AssetFile<'_>) -> Result<CompiledEffectData> {
    match file.contents()? {
        Contents::Xnb(xnb) => xnb.asset().get(),
        Contents::Other(bytes) => CompiledEffectData::from_bytes(&bytes),
    }
}

impl Asset for CompiledEffect {
    const EXTENSIONS: &[&str] = EFFECTS;
    type Data = CompiledEffectData;

    fn read(file: &mut AssetFile<'_>) -> anyhow::Result<CompiledEffectData> {
        Ok(read_effect(file)?)
    }

    fn upload(
        data: CompiledEffectData,
        _: &mut GraphicsDevice,
        _: &mut Dependencies<'_>,
    ) -> anyhow::Result<Self> {
        Ok(Self::new(data))
    }
}

/// Requests a material's effect and textures as dependencies of its model. Missing or unsupported files are
/// skipped, so that the model still loads and the game can assign another effect.
pub(super) fn request_material(
    model: &AssetFile<'_>,
    name: &str,
    values: &HashMap<String, XnbObject>,
) {
    let Ok(data) = model.find(name, EFFECTS).and_then(|mut file| read_effect(&mut file)) else {
        return;
    };
    model.request::<CompiledEffect>(name);
    for (parameter, value) in values {
        if let (Ok(XnbReference(name)), Some(shape)) = (value.get(), data.texture_shape(parameter))
            && model.find(&name, IMAGES).is_ok()
        {
            match shape {
                SamplerType::Texture2D => drop(model.request::<Texture2D>(&name)),
                SamplerType::Cube => drop(model.request::<TextureCube>(&name)),
                SamplerType::Volume => drop(model.request::<Texture3D>(&name)),
            }
        }
    }
}

/// Loads a clone of the effect that `owner` refers to, and sets a material's values on it. As in XNA, a value with
/// no matching parameter is ignored.
pub(super) fn load_material(
    content: &mut Content,
    device: &mut GraphicsDevice,
    owner: &str,
    name: &str,
    values: &HashMap<String, XnbObject>,
) -> Result<CompiledEffect> {
    let effect: CompiledEffect =
        content.load(device, &XnbReference(name.into()).name_from(owner))?;
    for (name, value) in values.iter().filter(|(_, value)| !value.is_null()) {
        let Ok(parameter) = effect.parameter(name) else { continue };
        let Ok(reference) = value.get::<XnbReference>() else {
            if let Err(error) = set_value(&parameter, value) {
                log::warn!("a material parameter of {owner} is ignored: {error}");
            }
            continue;
        };
        let file = &reference.name_from(owner);
        parameter.set_texture(match effect.data().texture_shape(name) {
            Some(SamplerType::Texture2D) => {
                Texture::from(&content.load::<Texture2D>(device, file)?)
            }
            Some(SamplerType::Cube) => Texture::from(&content.load::<TextureCube>(device, file)?),
            Some(SamplerType::Volume) => Texture::from(&content.load::<Texture3D>(device, file)?),
            None => continue,
        })?;
    }
    Ok(effect)
}

fn set_value(parameter: &EffectParameter, value: &XnbObject) -> Result<()> {
    // Modelling programs give a colour three or four components, whatever the effect declares.
    let vector = (value.get::<Vec4>().or(value.get::<Color>().map(Vec4::from)))
        .or(value.get::<Quat>().map(Vec4::from))
        .or(value.get::<Vec3>().map(|vector| vector.extend(1.0)))
        .or(value.get::<Vec2>().map(|vector| vector.extend(0.0).extend(1.0)));
    if let (Ok(vector), EffectParameterClass::Scalar | EffectParameterClass::Vector) =
        (vector, parameter.class())
    {
        return parameter.set(&vector.to_array()[..parameter.column_count()]);
    }
    macro_rules! set_as {
        ($($type:ty),+) => {$(
            if let Ok(one) = value.get::<$type>() {
                return parameter.set(one);
            }
            if let Ok(several) = value.get::<Vec<$type>>() {
                return parameter.set(&several);
            }
        )+};
    }
    set_as!(f32, i32, bool, Vec2, Vec3, Vec4, Mat4);
    bail!(Content, "`{}` cannot be set to an {value:?}", parameter.name())
}
