//! `Decal`.

use std::f32::consts::PI;

use glam::{DMat4, Mat4, Vec3};

use crate::error::{Result, ensure};
use crate::graphics::{Color, Rectangle, Texture2D};
use crate::scene::billboards::check_source;
use crate::scene::tone::{check_opacity, check_strength};

/// A projected decal, such as a bullet hole or a scorch mark: an image that is applied to the surfaces inside a
/// box, and lit with them. Later decals cover earlier ones.
///
/// The texture is read like a sprite's: sRGB, with premultiplied alpha.
///
/// ```
/// use cna_llgl::glam::{Vec3, vec3};
/// use cna_llgl::scene::{Decal, ModelBatch};
/// use cna_llgl::{Result, Texture2D};
///
/// fn mark(batch: &mut ModelBatch<'_>, hole: &Texture2D, point: Vec3, normal: Vec3) -> Result<()> {
///     batch.draw_decal(Decal::on_surface(hole, point, normal, vec3(0.2, 0.2, 0.1)).with_roughness(1.0))
/// }
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Decal<'a> {
    pub(super) texture: &'a Texture2D,
    world: Mat4,
    rotation: f32,
    /// The normal passed to [`on_surface`](Self::on_surface), kept for validation.
    normal: Vec3,
    pub(super) source: Option<Rectangle>,
    pub(super) normal_map: Option<&'a Texture2D>,
    pub(super) color: Color,
    pub(super) opacity: f32,
    pub(super) roughness: Option<f32>,
    pub(super) metallic: Option<f32>,
    pub(super) emission: f32,
    pub(super) max_angle: f32,
    pub(super) has_straight_alpha: bool,
}

impl<'a> Decal<'a> {
    /// A decal whose box, from −0.5 to 0.5 on each axis, is transformed by `world`.
    ///
    /// The image is projected along the box's −Z, with +Y up. It fades out over the last 5% of the box's depth at
    /// each end.
    pub const fn new(texture: &'a Texture2D, world: Mat4) -> Self {
        Self {
            texture,
            world,
            rotation: 0.0,
            normal: Vec3::Z,
            source: None,
            normal_map: None,
            color: Color::WHITE,
            opacity: 1.0,
            roughness: None,
            metallic: None,
            emission: 0.0,
            max_angle: 1.4,
            has_straight_alpha: false,
        }
    }

    /// A decal centred on `point`, on a surface with this `normal`. `size` is its width, height and projection
    /// depth. The image's top points up on a wall, and to −Z on a floor.
    pub fn on_surface(texture: &'a Texture2D, point: Vec3, normal: Vec3, size: Vec3) -> Self {
        let outwards = normal.normalize_or_zero();
        let up = if outwards.y.abs() < 0.99 { Vec3::Y } else { Vec3::NEG_Z };
        let right = up.cross(outwards).normalize_or_zero();
        let axes = [right * size.x, outwards.cross(right) * size.y, outwards * size.z];
        let [x, y, z] = axes.map(|axis| axis.extend(0.0));
        Self { normal, ..Self::new(texture, Mat4::from_cols(x, y, z, point.extend(1.0))) }
    }

    /// Rotates the decal clockwise about its projection axis, in radians.
    pub const fn with_rotation(self, rotation: f32) -> Self {
        Self { rotation, ..self }
    }

    /// The source rectangle of the texture and the normal map, in the texture's texels; the whole texture by default.
    pub const fn with_source(self, source: Rectangle) -> Self {
        Self { source: Some(source), ..self }
    }

    /// The colour that multiplies the texture, as for a sprite; white by default.
    pub const fn with_color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// The opacity, from 0 to 1; 1 by default.
    pub const fn with_opacity(self, opacity: f32) -> Self {
        Self { opacity, ..self }
    }

    /// A tangent-space normal map, with green up the image, which replaces the surface's normals.
    pub const fn with_normal_map(self, normal_map: &'a Texture2D) -> Self {
        Self { normal_map: Some(normal_map), ..self }
    }

    /// Overrides the surface's roughness, from 0 to 1. By default the surface keeps its own.
    pub const fn with_roughness(self, roughness: f32) -> Self {
        Self { roughness: Some(roughness), ..self }
    }

    /// Overrides the surface's metalness, from 0 to 1. By default the surface keeps its own.
    pub const fn with_metallic(self, metallic: f32) -> Self {
        Self { metallic: Some(metallic), ..self }
    }

    /// The emissive strength: the decal emits its colour times this; 0 by default.
    pub const fn with_emissive_strength(self, emission: f32) -> Self {
        Self { emission, ..self }
    }

    /// The largest angle between a surface's normal and the decal's at which the decal shows, in radians up to π.
    /// The decal fades out over the last fifth of that. The default, 1.4, keeps it off the sides of a step.
    pub const fn with_max_angle(self, max_angle: f32) -> Self {
        Self { max_angle, ..self }
    }

    /// Whether the texture has straight alpha, as a model's maps do, and not premultiplied; false by default.
    pub const fn with_straight_alpha(self, has_straight_alpha: bool) -> Self {
        Self { has_straight_alpha, ..self }
    }

    /// Validates the decal, and returns its box's matrix and the inverse.
    pub(super) fn checked_box(&self) -> Result<(Mat4, DMat4)> {
        let Self { world, rotation, normal, max_angle, .. } = *self;
        ensure!(
            normal.try_normalize().is_some(),
            InvalidArgument,
            "a normal of {normal} is zero or not finite"
        );
        ensure!(rotation.is_finite(), InvalidArgument, "a rotation of {rotation} is not finite");
        let [x, y, z] = [world.x_axis, world.y_axis, world.z_axis].map(|axis| axis.with_w(0.0));
        let (sine, cosine) = rotation.sin_cos();
        let (right, up) = (x.normalize(), y.normalize());
        let turned = Mat4::from_cols(
            (right * cosine - up * sine) * x.length(),
            (right * sine + up * cosine) * y.length(),
            z,
            world.w_axis.with_w(1.0),
        );
        let inverse = turned.as_dmat4().inverse();
        ensure!(
            turned.is_finite() && inverse.as_mat4().is_finite(),
            InvalidArgument,
            "the box {world} is not finite, or has no volume"
        );
        ensure!(
            max_angle > 0.0 && max_angle <= PI,
            OutOfRange,
            "a max_angle of {max_angle} must be above 0 and at most π"
        );
        for (name, value) in [("roughness", self.roughness), ("metallic", self.metallic)] {
            let value = value.unwrap_or_default();
            ensure!(
                (0.0..=1.0).contains(&value),
                OutOfRange,
                "a {name} of {value} is outside 0 to 1"
            );
        }
        self.source
            .map_or(Ok(()), |source| check_source(source, self.texture.size().as_ivec2()))?;
        check_opacity(self.opacity)?;
        check_strength("an emission", self.emission).map(|()| (turned, inverse))
    }
}
