//! `Billboard`.

use glam::{IVec2, IVec4, Vec2, Vec3, Vec3A};

use super::list::{Billboards, ListedMaterial};
use super::quad::{Quad, QuadKind};
use crate::error::{Result, bail, ensure};
use crate::graphics::{Color, Rectangle};
use crate::scene::camera::Camera;
use crate::scene::frustum::Aabb;
use crate::scene::tone::{check_opacity, check_strength};

/// An image in the world that turns to the camera: a puff of smoke, a spark, a far tree.
///
/// It is sorted with all else that is blended, and gets the scene's fog, exposure and tone mapping. It writes
/// no depth and casts no shadow.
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
    position: Vec3,
    rotation: f32,
    axis: Vec3,
    opacity: f32,
    size: Vec2,
    intensity: f32,
    color: Color,
    source: Option<Rectangle>,
    kind: QuadKind,
}

impl Billboard {
    /// One that is upright on the screen. Its size is in the world, and a negative side mirrors it.
    #[inline]
    pub const fn new(position: Vec3, size: Vec2) -> Self {
        Self {
            position,
            rotation: 0.0,
            axis: Vec3::ZERO,
            opacity: 1.0,
            size,
            intensity: 1.0,
            color: Color::WHITE,
            source: None,
            kind: QuadKind::Facing,
        }
    }

    /// Multiplies the texture, as a sprite's colour does.
    #[inline]
    pub const fn with_color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// From 0 to 1, the default.
    #[inline]
    pub const fn with_opacity(self, opacity: f32) -> Self {
        Self { opacity, ..self }
    }

    /// Multiplies its material's intensity.
    #[inline]
    pub const fn with_intensity(self, intensity: f32) -> Self {
        Self { intensity, ..self }
    }

    /// Turns it clockwise in its plane, in radians.
    #[inline]
    pub const fn with_rotation(self, rotation: f32) -> Self {
        Self { rotation, ..self }
    }

    /// The part of the texture that it shows, in texels.
    #[inline]
    pub const fn with_source(self, source: Rectangle) -> Self {
        Self { source: Some(source), ..self }
    }

    /// Keeps the image's top along an axis, and turns only about that, as a tree or a beam does.
    #[inline]
    pub const fn with_axis(self, axis: Vec3) -> Self {
        Self { axis, kind: QuadKind::Axial, ..self }
    }

    /// Points the image's top along a stretch of its way, such as its velocity times a few hundredths of a
    /// second, and makes it taller by as much of that as the camera sees.
    #[inline]
    #[doc(alias = "velocity")]
    pub const fn with_stretch(self, stretch: Vec3) -> Self {
        Self { axis: stretch, kind: QuadKind::Stretched, ..self }
    }

    #[inline(always)]
    fn is_valid(&self, texture_size: IVec2) -> bool {
        let sum = self.position.extend(self.rotation) * 0.0
            + self.axis.extend(self.opacity) * 0.0
            + self.size.extend(self.intensity).extend(0.0) * 0.0;
        !sum.is_nan()
            && (0.0..=1.0).contains(&self.opacity)
            && self.intensity >= 0.0
            && self.source.is_none_or(|source| is_inside(source, texture_size))
            && (self.kind != QuadKind::Axial || self.axis != Vec3::ZERO)
    }

    /// Says why it is not valid.
    #[cold]
    fn refuse(self, texture_size: IVec2) -> Result<()> {
        let Self { position, rotation, axis, size, .. } = self;
        ensure!(position.is_finite(), InvalidArgument, "a position of {position} is not finite");
        ensure!(size.is_finite(), InvalidArgument, "a size of {size} is not finite");
        ensure!(rotation.is_finite(), InvalidArgument, "a rotation of {rotation} is not finite");
        check_opacity(self.opacity)?;
        check_strength("an intensity", self.intensity)?;
        self.source.map_or(Ok(()), |source| check_source(source, texture_size))?;
        match self.kind {
            QuadKind::Axial => bail!(InvalidArgument, "an axis of {axis} gives no direction"),
            _ => bail!(InvalidArgument, "a stretch of {axis} is not finite"),
        }
    }
}

#[inline(always)]
fn is_inside(Rectangle { x, y, width, height }: Rectangle, size: IVec2) -> bool {
    (x | y) >= 0 && width.min(height) > 0 && width <= size.x - x && height <= size.y - y
}

pub(in crate::scene) fn check_source(source: Rectangle, size: IVec2) -> Result<()> {
    ensure!(
        is_inside(source, size),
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
        if !billboard.is_valid(material.texture_size) {
            return billboard.refuse(material.texture_size);
        }
        let Billboard { position, rotation, axis, opacity, size, intensity, color, source, kind } =
            billboard;
        let stretch = if kind == QuadKind::Stretched { axis.abs().element_sum() } else { 0.0 };
        let radius = (size.abs().element_sum() + stretch) * material.reach;
        let Rectangle { x, y, width, height } = source.unwrap_or_default();
        let quad = Quad {
            position_and_rotation: position.extend(rotation),
            axis_and_opacity: axis.extend(opacity),
            size_and_intensity: size.extend(intensity),
            color,
            source: IVec4::new(x, y, width, height).as_i16vec4().into(),
            material: material.number,
            kind: kind as u16,
            slot: 0,
            unused: 0,
        };
        self.push(
            camera,
            material,
            quad,
            Aabb { center: position.into(), half: Vec3A::splat(radius) },
        )
    }
}
