//! A batch's decals, as `shaders/scene/decals.glsl` reads them.

use glam::{DMat4, Mat4, Vec2, Vec3, Vec3A, Vec4, vec4};

use super::atlas::{DecalAtlas, ImageKind};
use super::decal::Decal;
use crate::error::{Result, ensure};
use crate::graphics::{GraphicsDevice, Rectangle, Texture2D};
use crate::scene::camera::Camera;
use crate::scene::frustum::Aabb;
use crate::scene::light_grid::LightGrid;
use crate::scene::tone::unpremultiplied;

const MAX_DECALS: usize = 1 << 16;

/// A decal that passed frustum culling.
struct Listed {
    /// From world space to the decal's box.
    to_box: DMat4,
    /// The box's bounding sphere.
    sphere: (Vec3, f32),
    tint: Vec4,
    finish: Vec4,
    /// The atlas indices of the colour image and the normal map.
    image: u32,
    normals: Option<u32>,
}

/// The values of `cna_DecalAtlas` and `cna_DecalLists`.
pub(in crate::scene) struct DecalLists {
    pub atlas: Texture2D,
    pub starts_and_depths: Vec4,
}

#[derive(Default)]
pub(in crate::scene) struct Decals {
    /// Whether the batch has any decals, even culled ones, so that its shaders do not change as the camera rotates.
    is_used: bool,
    is_used_since_trim: bool,
    listed: Vec<Listed>,
    atlas: DecalAtlas,
    cells: LightGrid,
}

impl Decals {
    pub fn clear(&mut self) {
        self.is_used = false;
        self.listed.clear();
        self.atlas.clear();
    }

    pub fn trim(&mut self) {
        if !std::mem::take(&mut self.is_used_since_trim) {
            *self = Self::default();
        }
    }

    pub fn push(
        &mut self,
        device: &GraphicsDevice,
        camera: &Camera,
        decal: &Decal<'_>,
    ) -> Result<()> {
        let (world, to_box) = decal.checked_box()?;
        let mut textures = decal.normal_map.into_iter().chain([decal.texture]);
        textures.try_for_each(|texture| texture.0.usable_id(device, "sampled").map(drop))?;
        let aabb = Aabb { center: Vec3A::ZERO, half: Vec3A::splat(0.5) }.transformed(&world);
        if decal.opacity > 0.0 && camera.frustum.touches(&aabb) {
            self.list(decal, world, to_box)?;
        }
        self.is_used = true;
        Ok(())
    }

    fn list(&mut self, decal: &Decal<'_>, world: Mat4, to_box: DMat4) -> Result<()> {
        ensure!(
            self.listed.len() < MAX_DECALS,
            OutOfRange,
            "a batch has a limit of {MAX_DECALS} visible decals"
        );
        let (texture, source) = (decal.texture, decal.source.unwrap_or(decal.texture.bounds()));
        let kind =
            if decal.has_straight_alpha { ImageKind::Straight } else { ImageKind::Premultiplied };
        let image = self.atlas.add(texture, source, kind)?;
        let normals = decal.normal_map.map(|map| {
            // A normal map's size may differ from the colour texture's.
            let scaled =
                |at: glam::IVec2| at.as_vec2() * map.size().as_vec2() / texture.size().as_vec2();
            let start = scaled(source.position()).floor().as_ivec2();
            let end = scaled(source.position() + source.size()).ceil().as_ivec2();
            let size = end.min(map.size().as_ivec2()) - start;
            self.atlas.add(
                map,
                Rectangle::new(start.x, start.y, size.x, size.y),
                ImageKind::Normals,
            )
        });
        let [x, y, z] =
            [world.x_axis, world.y_axis, world.z_axis].map(|axis| axis.truncate() / 2.0);
        let radius = [x + y + z, x + y - z, x - y + z, y + z - x].map(Vec3::length);
        let [roughness, metallic] =
            [decal.roughness, decal.metallic].map(|own| own.unwrap_or(-1.0));
        self.listed.push(Listed {
            to_box,
            sphere: (world.w_axis.truncate(), Vec4::from(radius).max_element()),
            tint: unpremultiplied(decal.color) * Vec3::ONE.extend(decal.opacity),
            finish: vec4(roughness, metallic, decal.emission, decal.max_angle),
            image,
            normals: normals.transpose()?,
        });
        Ok(())
    }

    pub fn append(
        &mut self,
        device: &mut GraphicsDevice,
        (camera, origin): (&Camera, Vec3),
        vectors: &mut Vec<Vec4>,
    ) -> Result<Option<DecalLists>> {
        if !self.is_used {
            return Ok(None);
        }
        self.is_used_since_trim = true;
        self.atlas.update(device)?;
        let first = vectors.len();
        for decal in &self.listed {
            let to_box = decal.to_box * DMat4::from_translation(origin.into());
            let [x, y, z] = [0, 1, 2].map(|row| to_box.row(row).as_vec4());
            let normals = decal.normals.map_or(Vec4::ZERO, |image| self.atlas.place_of(image));
            vectors.extend([
                x,
                y,
                z,
                decal.tint,
                self.atlas.place_of(decal.image),
                normals,
                decal.finish,
            ]);
        }
        let starts = Vec2::new(first as f32, vectors.len() as f32);
        let spheres = self.listed.iter().map(|decal| decal.sphere).enumerate();
        let depths =
            self.cells.append(camera, spheres, vectors).map_err(|e| e.about("the decals"))?;
        let starts_and_depths = (starts, Vec2::from(depths)).into();
        let atlas = self.atlas.target.as_deref().cloned();
        Ok(atlas.map(|atlas| DecalLists { atlas, starts_and_depths }))
    }
}
