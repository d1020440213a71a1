//! `Billboard`.

use glam::{IVec2, Vec2, Vec3, Vec3A, Vec4};

use super::list::{Billboards, ListedMaterial};
use super::quad::{Packed, Quad, QuadKind};
use crate::error::{Result, bail, ensure};
use crate::graphics::{Color, Rectangle};
use crate::scene::camera::Camera;
use crate::scene::frustum::Aabb;
use crate::scene::tone::{check_opacity, check_strength};

/// A camera-facing quad in the world, such as a puff of smoke, a spark or a distant tree.
///
/// Billboards are sorted with all other transparent geometry, and get the scene's fog, exposure and tone mapping. They
/// write no depth and cast no shadows.
///
/// ```
/// use cna_llgl::glam::{Mat4, Vec2, camera::rh, vec3};
/// use cna_llgl::scene::{Billboard, BillboardMaterial, ModelBatch, SceneOptions};
/// use cna_llgl::*;
///
/// let device = &mut GraphicsDevice::hidden(DeviceOptions::new(64, 64).with_profile(Profile::Extended))?;
/// let puff = Texture2D::new(device, 1, 1, &[Color::WHITE])?;
/// let smoke = BillboardMaterial::new(&puff).with_lighting(true).with_softness(0.5);
///
/// // Each frame:
/// let projection = rh::proj::directx::perspective(0.8, 1.0, 0.1, 100.0);
/// let mut batch = ModelBatch::begin(device, SceneOptions::new(Mat4::IDENTITY, projection))?;
/// let ages = [0.1, 0.4, 0.7];
/// batch.draw_billboards(
///     &smoke,
///     ages.map(|age| Billboard::new(vec3(0.0, age, -5.0), Vec2::splat(0.5 + age)).with_opacity(1.0 - age)),
/// )?;
/// batch.end()?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[doc(alias = "Particle")]
pub struct Billboard {
    position_and_rotation: Vec4,
    axis_and_opacity: Vec4,
    size_and_intensity: Vec4,
    color: Color,
    source: Rectangle,
    has_source: bool,
    kind: QuadKind,
}

impl Billboard {
    /// Creates a screen-aligned billboard. The size is in world units, and a negative component mirrors the image.
    #[inline]
    pub const fn new(position: Vec3, size: Vec2) -> Self {
        Self {
            position_and_rotation: Vec4::new(position.x, position.y, position.z, 0.0),
            axis_and_opacity: Vec4::W,
            size_and_intensity: Vec4::new(size.x, size.y, 1.0, 0.0),
            color: Color::WHITE,
            source: Rectangle::new(0, 0, 0, 0),
            has_source: false,
            kind: QuadKind::Facing,
        }
    }

    /// Sets the tint, which multiplies the texture as a sprite's colour does; white by default.
    #[inline]
    pub fn with_color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Sets the opacity, from 0 to 1; 1 by default.
    #[inline]
    pub fn with_opacity(self, opacity: f32) -> Self {
        Self { axis_and_opacity: self.axis_and_opacity.with_w(opacity), ..self }
    }

    /// Sets a multiplier for the material's intensity; 1 by default.
    #[inline]
    pub fn with_intensity(self, intensity: f32) -> Self {
        Self { size_and_intensity: self.size_and_intensity.with_z(intensity), ..self }
    }

    /// Rotates the billboard clockwise in its own plane, in radians.
    #[inline]
    pub fn with_rotation(self, rotation: f32) -> Self {
        Self { position_and_rotation: self.position_and_rotation.with_w(rotation), ..self }
    }

    /// Sets the source rectangle, in texels. By default the whole texture is shown.
    #[inline]
    pub fn with_source(self, source: Rectangle) -> Self {
        Self { source, has_source: true, ..self }
    }

    /// Makes an axis-aligned billboard, as for a tree or a beam.
    ///
    /// The image's top points along `axis`, and the quad rotates only about that axis to face the camera.
    #[inline]
    pub fn with_axis(self, axis: Vec3) -> Self {
        Self { kind: QuadKind::Axial, ..self.with_stretch(axis) }
    }

    /// Stretches the billboard along a world-space vector, such as its velocity times a few hundredths of a second.
    ///
    /// The image's top points along the vector, and the height grows by the vector's length perpendicular to the view
    /// direction.
    #[inline]
    #[doc(alias = "velocity")]
    pub fn with_stretch(self, stretch: Vec3) -> Self {
        let axis_and_opacity = stretch.extend(self.axis_and_opacity.w);
        Self { axis_and_opacity, kind: QuadKind::Stretched, ..self }
    }

    #[inline(always)]
    fn is_valid(&self, texture_size: IVec2) -> bool {
        let Self { position_and_rotation, axis_and_opacity, size_and_intensity, .. } = *self;
        !(position_and_rotation * 0.0 + axis_and_opacity * 0.0 + size_and_intensity * 0.0).is_nan()
            && (0.0..=1.0).contains(&axis_and_opacity.w)
            && size_and_intensity.z >= 0.0
            && (!self.has_source || self.source.is_region_of(texture_size))
            && (self.kind != QuadKind::Axial || axis_and_opacity.truncate() != Vec3::ZERO)
    }

    /// Returns the error for an invalid billboard.
    #[cold]
    #[inline(never)]
    fn validation_error(self, texture_size: IVec2) -> Result<()> {
        let [(position, rotation), (axis, opacity)] =
            [self.position_and_rotation, self.axis_and_opacity].map(|own| (own.truncate(), own.w));
        let size = self.size_and_intensity.truncate().truncate();
        ensure!(position.is_finite(), InvalidArgument, "a position of {position} is not finite");
        ensure!(size.is_finite(), InvalidArgument, "a size of {size} is not finite");
        ensure!(rotation.is_finite(), InvalidArgument, "a rotation of {rotation} is not finite");
        check_opacity(opacity)?;
        check_strength("an intensity", self.size_and_intensity.z)?;
        if self.has_source {
            check_source(self.source, texture_size)?;
        }
        match self.kind {
            QuadKind::Axial => {
                bail!(InvalidArgument, "an axis of {axis} must be finite and not zero")
            }
            _ => bail!(InvalidArgument, "a stretch of {axis} is not finite"),
        }
    }
}

pub(in crate::scene) fn check_source(source: Rectangle, size: IVec2) -> Result<()> {
    ensure!(
        source.is_region_of(size),
        OutOfRange,
        "a source of {source:?} is empty or not inside the texture's {}x{}",
        size.x,
        size.y
    );
    Ok(())
}

impl Billboards {
    #[inline(always)]
    pub fn push_billboard(
        &mut self,
        camera: &Camera,
        material: &ListedMaterial,
        billboard: Billboard,
    ) -> Result<()> {
        let Billboard {
            position_and_rotation,
            axis_and_opacity,
            size_and_intensity,
            color,
            source,
            has_source,
            kind,
        } = billboard;
        if !billboard.is_valid(material.texture_size) {
            // Passing a copy lets a valid billboard stay in registers.
            let copy = Billboard {
                position_and_rotation,
                axis_and_opacity,
                size_and_intensity,
                color,
                source,
                has_source,
                kind,
            };
            return copy.validation_error(material.texture_size);
        }
        let mut length = size_and_intensity.x.abs() + size_and_intensity.y.abs();
        if kind == QuadKind::Stretched {
            length += Vec3A::from_vec4(axis_and_opacity).abs().element_sum();
        }
        let (center, half) =
            (Vec3A::from_vec4(position_and_rotation), Vec3A::splat(length * material.reach));
        let packed = Packed::new(kind, material.number, color, source);
        let quad = Quad { position_and_rotation, axis_and_opacity, size_and_intensity, packed };
        self.push(camera, material, quad, Aabb { center, half })
    }
}
