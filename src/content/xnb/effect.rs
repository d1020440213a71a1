//! Compiled effects, and the materials of a model.

use std::collections::HashMap;

use glam::Vec3;

use super::input::XnbInput;
use super::object::{XnbObject, XnbReference, XnbValue};
use crate::effects::{CompiledEffectData, WeightsPerVertex};
use crate::error::{Result, bail};
use crate::graphics::CompareFunction;

/// An effect with the names of its textures, so that it can be sent between threads.
#[derive(Clone)]
pub(in crate::content) struct EffectData {
    pub kind: EffectKind,
    pub texture: Option<XnbReference>,
    pub diffuse: Vec3,
    pub emissive: Vec3,
    pub specular: Vec3,
    pub specular_power: f32,
    pub alpha: f32,
    pub has_vertex_colors: bool,
}

#[derive(Clone)]
pub(in crate::content) enum EffectKind {
    Basic,
    AlphaTest { function: CompareFunction, reference: u8 },
    DualTexture { second: Option<XnbReference> },
    EnvironmentMap { map: Option<XnbReference>, amount: f32, fresnel: f32 },
    Skinned(WeightsPerVertex),
    Compiled { name: String, parameters: HashMap<String, XnbObject> },
}

impl XnbValue for EffectData {}
impl XnbValue for CompiledEffectData {}

impl EffectData {
    pub fn new(kind: EffectKind, texture: Option<XnbReference>) -> Self {
        let (diffuse, emissive, specular) = (Vec3::ONE, Vec3::ZERO, Vec3::ZERO);
        let (specular_power, alpha, has_vertex_colors) = (16.0, 1.0, false);
        Self {
            kind,
            texture,
            diffuse,
            emissive,
            specular,
            specular_power,
            alpha,
            has_vertex_colors,
        }
    }

    fn with_lit_colors(self, input: &mut XnbInput<'_>) -> Result<Self> {
        let (diffuse, emissive, specular) = (input.read()?, input.read()?, input.read()?);
        Ok(Self {
            diffuse,
            emissive,
            specular,
            specular_power: input.read()?,
            alpha: input.read()?,
            ..self
        })
    }

    fn with_unlit_colors(self, input: &mut XnbInput<'_>) -> Result<Self> {
        Ok(Self {
            diffuse: input.read()?,
            alpha: input.read()?,
            has_vertex_colors: input.read()?,
            ..self
        })
    }
}

pub(super) fn read_basic(input: &mut XnbInput<'_>) -> Result<EffectData> {
    let effect = EffectData::new(EffectKind::Basic, input.reference()?).with_lit_colors(input)?;
    Ok(EffectData { has_vertex_colors: input.read()?, ..effect })
}

pub(super) fn read_alpha_test(input: &mut XnbInput<'_>) -> Result<EffectData> {
    use CompareFunction::*;
    let (texture, number) = (input.reference()?, input.read::<u32>()?);
    let functions = [Always, Never, Less, LessEqual, Equal, GreaterEqual, Greater, NotEqual];
    let Some(&function) = functions.get(number as usize) else {
        bail!(Content, "compare function {number} is outside the limit of 0 to 7");
    };
    let reference = input.read::<i32>()?.clamp(0, 255) as u8;
    EffectData::new(EffectKind::AlphaTest { function, reference }, texture).with_unlit_colors(input)
}

pub(super) fn read_dual_texture(input: &mut XnbInput<'_>) -> Result<EffectData> {
    let (texture, second) = (input.reference()?, input.reference()?);
    EffectData::new(EffectKind::DualTexture { second }, texture).with_unlit_colors(input)
}

pub(super) fn read_environment_map(input: &mut XnbInput<'_>) -> Result<EffectData> {
    let (texture, map) = (input.reference()?, input.reference()?);
    let (amount, specular, fresnel) = (input.read()?, input.read()?, input.read()?);
    let effect = EffectData::new(EffectKind::EnvironmentMap { map, amount, fresnel }, texture);
    Ok(EffectData {
        specular,
        diffuse: input.read()?,
        emissive: input.read()?,
        alpha: input.read()?,
        ..effect
    })
}

pub(super) fn read_skinned(input: &mut XnbInput<'_>) -> Result<EffectData> {
    let texture = input.reference()?;
    let weights = match input.read::<i32>()? {
        1 => WeightsPerVertex::One,
        2 => WeightsPerVertex::Two,
        4 => WeightsPerVertex::Four,
        other => bail!(Content, "a SkinnedEffect has 1, 2 or 4 weights for a vertex, not {other}"),
    };
    EffectData::new(EffectKind::Skinned(weights), texture).with_lit_colors(input)
}

pub(super) fn read_material(input: &mut XnbInput<'_>) -> Result<EffectData> {
    let name = input.text()?.to_owned();
    Ok(EffectData::new(EffectKind::Compiled { name, parameters: input.object()? }, None))
}

pub(super) fn read_compiled(input: &mut XnbInput<'_>) -> Result<CompiledEffectData> {
    CompiledEffectData::read(input.counted_bytes()?)
}
