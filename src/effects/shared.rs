//! Matrices, lights, fog and bones: the uniform values of the shared shader includes.

use glam::{Mat4, Vec3, Vec4};

use super::custom::Element;
use super::stock::Name;
use crate::error::{Result, ensure};
use crate::graphics::{FingerprintWriter, Fingerprinted, Parameters, UniformGroup};

/// The maximum number of bones in one draw with a skinned effect.
pub const MAX_BONES: usize = 72;

/// Receives the values of stock uniforms: a draw, or a `ShaderEffect` that stores them for later draws.
pub(super) trait Sink {
    /// Whether the uniform is used, and so worth computing.
    fn wants(&self, name: Name) -> bool;
    fn put<T: Element + bytemuck::Pod>(&mut self, name: Name, values: &[T]) -> Result<()>;
}

impl Sink for Parameters<'_> {
    #[inline]
    fn wants(&self, name: Name) -> bool {
        self.reads(name)
    }

    #[inline]
    fn put<T: Element + bytemuck::Pod>(&mut self, name: Name, values: &[T]) -> Result<()> {
        self.set(name, values)
    }
}

#[inline]
pub(super) fn put_transforms(
    sink: &mut impl Sink,
    world: Mat4,
    view: Mat4,
    projection: Mat4,
) -> Result<()> {
    sink.put(Name::World, &[world])?;
    put_camera(sink, view, projection)
}

fn put_camera(sink: &mut impl Sink, view: Mat4, projection: Mat4) -> Result<()> {
    sink.put(Name::ViewProjection, &[projection * view])?;
    sink.put(Name::ViewDepth, &[-view.row(2)])?;
    if sink.wants(Name::EyePosition) {
        // A singular view matrix, as for a planar shadow, has no eye position.
        let eye = view.try_inverse().map_or(Vec3::ZERO, |inverse| inverse.w_axis.truncate());
        sink.put(Name::EyePosition, &[eye])?;
    }
    Ok(())
}

/// The fields of a stock effect that most draws of a frame share.
pub(super) struct Camera<'a> {
    pub view: &'a Mat4,
    pub projection: &'a Mat4,
    pub fog: &'a Option<Fog>,
}

impl Camera<'_> {
    #[inline(always)]
    pub fn apply(&self, parameters: &mut Parameters<'_>) -> Result<()> {
        parameters.set_group(UniformGroup::Camera, self, |parameters| {
            put_camera(parameters, *self.view, *self.projection)?;
            put_fog(parameters, *self.fog)
        })
    }
}

impl Fingerprinted for Camera<'_> {
    #[inline(always)]
    fn write_to(&self, writer: &mut FingerprintWriter<'_>) {
        self.view.write_to(writer);
        self.projection.write_to(writer);
        self.fog.is_some().write_to(writer);
        if let Some(Fog { color, start, end }) = self.fog {
            color.write_to(writer);
            start.write_to(writer);
            end.write_to(writer);
        }
    }
}

/// A light that is infinitely far away, so that its rays are parallel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DirectionalLight {
    /// Whether the light is on.
    pub enabled: bool,
    /// The direction in which the light travels. It need not be normalised.
    pub direction: Vec3,
    /// The diffuse colour. `PbrEffect` also uses it for specular highlights.
    pub diffuse_color: Vec3,
    /// The colour of specular highlights.
    pub specular_color: Vec3,
}

impl DirectionalLight {
    /// A disabled black light that points down −Z.
    pub const OFF: Self = Self { enabled: false, ..Self::new(Vec3::NEG_Z, Vec3::ZERO, Vec3::ZERO) };

    /// Creates an enabled light.
    pub const fn new(direction: Vec3, diffuse_color: Vec3, specular_color: Vec3) -> Self {
        Self { enabled: true, direction, diffuse_color, specular_color }
    }

    pub(super) fn has_highlight(&self) -> bool {
        self.enabled && self.specular_color != Vec3::ZERO
    }
}

/// An ambient light and three directional lights. The default is [`DEFAULT`](Self::DEFAULT).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias("EnableDefaultLighting", "LightingEnabled"))]
pub struct Lighting {
    /// The ambient light, which reaches every surface equally.
    pub ambient_color: Vec3,
    /// The directional lights: XNA's `DirectionalLight0` to `DirectionalLight2`.
    pub lights: [DirectionalLight; 3],
}

impl Lighting {
    /// Black ambient light with all three lights off, as a starting point for your own lighting.
    pub const DARK: Self = Self { ambient_color: Vec3::ZERO, lights: [DirectionalLight::OFF; 3] };

    /// The key, fill and back lights of XNA's `EnableDefaultLighting`.
    #[allow(clippy::excessive_precision, reason = "these are XNA's figures")]
    pub const DEFAULT: Self = {
        let key = Vec3::new(1.0, 0.9607844, 0.8078432);
        let fill = Vec3::new(0.9647059, 0.7607844, 0.4078432);
        let back = Vec3::new(0.3231373, 0.3607844, 0.3937255);
        Self {
            ambient_color: Vec3::new(0.05333332, 0.09882354, 0.1819608),
            lights: [
                DirectionalLight::new(Vec3::new(-0.5265408, -0.5735765, -0.6275069), key, key),
                DirectionalLight::new(Vec3::new(0.7198464, 0.3420201, 0.6040227), fill, Vec3::ZERO),
                DirectionalLight::new(Vec3::new(0.4545195, -0.7660444, 0.4545195), back, back),
            ],
        }
    };

    /// The same lights, sorted so that those with a specular colour come first.
    #[inline]
    pub(super) fn highlights_first(mut self) -> Self {
        self.lights.sort_by_key(|light| !light.has_highlight());
        self
    }

    /// Uploads the lights to a stock effect's program in the order that `arrange` returns, unless they are
    /// unchanged.
    #[inline(always)]
    pub(super) fn apply(
        &self,
        parameters: &mut Parameters<'_>,
        arrange: impl FnOnce(Self) -> Self,
    ) -> Result<()> {
        parameters
            .set_group(UniformGroup::Lights, self, |parameters| arrange(*self).put(parameters))
    }

    pub(super) fn put(&self, sink: &mut impl Sink) -> Result<()> {
        let lights =
            self.lights.map(|light| if light.enabled { light } else { DirectionalLight::OFF });
        // A non-finite direction stays non-finite, so that validation reports it.
        let to_light =
            |light: DirectionalLight| -light.direction.normalize_or(light.direction * 0.0);
        sink.put(Name::AmbientLightColor, &[self.ambient_color])?;
        sink.put(Name::ToLight, &lights.map(to_light))?;
        sink.put(Name::LightDiffuseColor, &lights.map(|light| light.diffuse_color))?;
        sink.put(Name::LightSpecularColor, &lights.map(|light| light.specular_color))
    }
}

impl Fingerprinted for Lighting {
    #[inline(always)]
    fn write_to(&self, writer: &mut FingerprintWriter<'_>) {
        self.ambient_color.write_to(writer);
        for DirectionalLight { enabled, direction, diffuse_color, specular_color } in &self.lights {
            enabled.write_to(writer);
            direction.write_to(writer);
            diffuse_color.write_to(writer);
            specular_color.write_to(writer);
        }
    }
}

impl Default for Lighting {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// Linear fog by view-space depth, computed per vertex.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias("FogEnabled", "FogColor", "FogStart", "FogEnd"))]
pub struct Fog {
    /// The fog colour.
    pub color: Vec3,
    /// The view-space depth at which the fog starts.
    pub start: f32,
    /// The view-space depth at which the fog is opaque. If it equals `start`, everything is fully fogged.
    pub end: f32,
}

impl Fog {
    /// Creates fog that goes from clear at the depth `start` to opaque at `end`.
    pub const fn new(color: Vec3, start: f32, end: f32) -> Self {
        Self { color, start, end }
    }

    /// The fog colour, the increase in fog per unit of depth, and the amount of fog at the eye.
    pub(crate) fn ramp(fog: Option<Self>) -> (Vec3, f32, f32) {
        match fog {
            None => (Vec3::ZERO, 0.0, 0.0),
            Some(Self { color, start, end }) if start == end => (color, 0.0, 1.0),
            Some(Self { color, start, end }) => (color, 1.0 / (end - start), start / (start - end)),
        }
    }
}

#[inline]
pub(super) fn put_fog(sink: &mut impl Sink, fog: Option<Fog>) -> Result<()> {
    let (color, per_depth, at_eye) = Fog::ramp(fog);
    sink.put(Name::FogColor, &[color])?;
    sink.put(Name::FogPerDepth, &[per_depth])?;
    sink.put(Name::FogAtEye, &[at_eye])
}

/// How many of a vertex's four bone weights are used. The weights are not renormalised.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WeightsPerVertex {
    /// Only the first bone.
    One,
    /// The first two bones.
    Two,
    /// All four bones.
    #[default]
    Four,
}

/// Bones past the end of `bones` are the identity.
pub(super) fn put_bones(
    sink: &mut impl Sink,
    bones: &[Mat4],
    weights: WeightsPerVertex,
) -> Result<()> {
    let count = bones.len();
    ensure!(count <= MAX_BONES, OutOfRange, "{count} bones are past the limit of {MAX_BONES}");
    let mut rows = [[Vec4::X, Vec4::Y, Vec4::Z]; MAX_BONES];
    for (rows, bone) in rows.iter_mut().zip(bones) {
        let bone = bone.transpose();
        *rows = [bone.x_axis, bone.y_axis, bone.z_axis];
    }
    sink.put(Name::Bones, rows.as_flattened())?;
    let influences = match weights {
        WeightsPerVertex::One => Vec4::X,
        WeightsPerVertex::Two => Vec4::X + Vec4::Y,
        WeightsPerVertex::Four => Vec4::ONE,
    };
    sink.put(Name::Influences, &[influences])
}
