//! `StyledModel`: per-character overrides of a model's appearance.

use std::cell::OnceCell;
use std::rc::Rc;

use glam::{Mat4, Vec3};

use super::draw::ModelEffect;
use super::handle::{Model, Shared, find};
use super::material::{Material, MaterialDigest, MaterialMap};
use super::part::{ModelMesh, ModelMeshPart};
use super::pick::ModelHit;
use super::pose::Pose;
use super::rig::Rig;
use crate::error::{Result, ensure};
use crate::graphics::{Effect, GraphicsDevice, Texture2D};
use crate::math::Ray;
use crate::math::bounds::BoundingBox;

/// A [`Model`] with its own tint, material overrides, variant and node visibility. It shares the model's buffers
/// and textures, and uses the model's poses and clips.
///
/// ```
/// use cna_llgl::glam::{Vec3, Vec4};
/// use cna_llgl::model::{MaterialData, ModelData, PrimitiveData, StyledModel};
/// use cna_llgl::*;
///
/// # let device = &mut GraphicsDevice::hidden(DeviceOptions::new(1, 1))?;
/// # let ball = ModelData::from_shape(PrimitiveData::sphere(0.9, 8)?, MaterialData::matte(Vec4::ONE));
/// # let (soldier, effect) = (Model::new(device, &ball)?, ModelEffect::default());
/// let mut enemy = StyledModel::new(&soldier);
/// enemy.set_tint(Vec3::new(1.0, 0.2, 0.2))?;
/// enemy.material_mut(0)?.roughness = 0.3;
/// enemy.draw(device, &soldier.rest_pose(), &effect)?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct StyledModel {
    model: Model,
    style: Style,
}

#[derive(Clone, Debug)]
pub(crate) struct Style {
    pub tint: Vec3,
    pub variant: Option<usize>,
    /// The material overrides, each with its index and digest. An override is a one-element slice, so that a batch
    /// can reference it in the same way as a model's material list.
    materials: Vec<(usize, Rc<[Material]>, OnceCell<MaterialDigest>)>,
    /// For each node, whether it is hidden itself, and whether it or an ancestor is.
    hidden: Rc<[Vec<bool>; 2]>,
}

impl Style {
    pub(super) fn new(rig: &Rig, hidden: impl Iterator<Item = bool>) -> Self {
        let own: Vec<bool> = hidden.collect();
        let mut inherited = own.clone();
        rig.mark_descendants(&mut inherited);
        Self {
            tint: Vec3::ONE,
            variant: None,
            materials: Vec::new(),
            hidden: Rc::new([own, inherited]),
        }
    }

    pub(super) fn with_all_shown(&self) -> Self {
        let none: Vec<bool> = vec![false; self.hidden[0].len()];
        Self { hidden: Rc::new([none.clone(), none]), ..self.clone() }
    }

    #[inline]
    pub fn shows(&self, node: usize) -> bool {
        !self.hidden[1][node]
    }
}

/// A borrowed model and the style to draw it with.
#[derive(Clone, Copy)]
pub(crate) struct StyledView<'a> {
    pub model: &'a Shared,
    pub style: &'a Style,
}

impl<'a> StyledView<'a> {
    /// The visible meshes, with their indices.
    #[inline]
    pub fn meshes(self) -> impl Iterator<Item = (usize, &'a ModelMesh)> {
        self.model.meshes.iter().enumerate().filter(|(_, mesh)| self.style.shows(mesh.node()))
    }

    /// The list that contains the part's material, and the material's index in that list.
    #[inline]
    pub fn material(self, part: &ModelMeshPart) -> (&'a Rc<[Material]>, usize) {
        self.material_at(part.material_in(self.style.variant))
    }

    #[inline]
    pub fn material_digest(self, index: usize) -> MaterialDigest {
        match self.style.materials.iter().find(|pair| pair.0 == index) {
            Some((_, own, digest)) => *digest.get_or_init(|| own[0].digest()),
            None => self.model.material_digests[index],
        }
    }

    #[inline]
    pub fn material_at(self, index: usize) -> (&'a Rc<[Material]>, usize) {
        let own = self.style.materials.iter().find(|pair| pair.0 == index);
        own.map_or((&self.model.materials, index), |pair| (&pair.1, 0))
    }
}

impl StyledModel {
    /// A styled model with no overrides, which looks the same as `model`.
    pub fn new(model: &Model) -> Self {
        Self { model: model.clone(), style: model.shared.style.clone() }
    }

    /// The model, for its clips, nodes and poses.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The linear colour that multiplies every material's base colour; white by default.
    pub fn tint(&self) -> Vec3 {
        self.style.tint
    }

    /// Sets the [`tint`](Self::tint).
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) unless it is finite.
    pub fn set_tint(&mut self, tint: Vec3) -> Result<()> {
        ensure!(tint.is_finite(), InvalidArgument, "a tint of {tint} is not finite");
        self.style.tint = tint;
        Ok(())
    }

    /// Whether a node is drawn: false if the node or one of its ancestors is hidden.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if the model has no such node.
    pub fn is_visible(&self, node: usize) -> Result<bool> {
        self.model.shared.rig.node(node).map(|_| self.style.shows(node))
    }

    /// Hides or shows a node and its descendants. Hidden nodes are excluded from drawing, bounds and ray casts.
    /// Hiding a joint does not hide the skinned mesh that it deforms.
    ///
    /// # Errors
    ///
    /// As for [`is_visible`](Self::is_visible).
    pub fn set_visible(&mut self, node: usize, visible: bool) -> Result<()> {
        let rig = &self.model.shared.rig;
        rig.node(node)?;
        if self.style.hidden[0][node] == visible {
            let [own, inherited] = Rc::make_mut(&mut self.style.hidden);
            own[node] = !visible;
            inherited.copy_from_slice(own);
            rig.mark_descendants(inherited);
        }
        Ok(())
    }

    /// The name of the selected material variant.
    pub fn variant(&self) -> Option<&str> {
        self.style.variant.map(|index| self.model.variants()[index].as_str())
    }

    /// Selects one of [`Model::variants`] by name, or the default materials with `None`.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if there is no such variant. The message lists the
    /// available names.
    pub fn set_variant(&mut self, name: Option<&str>) -> Result<()> {
        let names = self.model.variants().iter().map(|name| Some(name.as_str()));
        self.style.variant = name.map(|name| find("variant", name, names)).transpose()?;
        Ok(())
    }

    /// The material in use for an index of [`Model::materials`]: the override, or else the model's own.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if the model has no such material.
    pub fn material(&self, index: usize) -> Result<&Material> {
        let count = self.model.materials().len();
        ensure!(index < count, OutOfRange, "there is no material {index}; the model has {count}");
        let (list, place) = self.view().material_at(index);
        Ok(&list[place])
    }

    /// A material to modify for this styled model alone. The next draw rejects a value that is not finite.
    ///
    /// A part has tangents only if its primitive had them, or one of its original materials needed them. Without
    /// tangents, [`draw`](Self::draw) ignores a normal map.
    ///
    /// # Errors
    ///
    /// As for [`material`](Self::material).
    pub fn material_mut(&mut self, index: usize) -> Result<&mut Material> {
        self.material(index)?;
        let own = &mut self.style.materials;
        let place = own.iter().position(|pair| pair.0 == index).unwrap_or_else(|| {
            own.push((index, Rc::new([self.model.materials()[index].clone()]), OnceCell::new()));
            own.len() - 1
        });
        own[place].2.take();
        Ok(&mut Rc::make_mut(&mut own[place].1)[0])
    }

    /// Replaces a material's base colour texture, and keeps its sampler and its transform.
    ///
    /// # Errors
    ///
    /// As for [`material`](Self::material).
    pub fn set_texture(&mut self, material: usize, texture: &Texture2D) -> Result<()> {
        let map = &mut self.material_mut(material)?.base_color_map;
        map.get_or_insert_with(|| MaterialMap::new(texture.clone())).texture = texture.clone();
        Ok(())
    }

    /// Draws as [`Model::draw`] does, with the overrides applied.
    ///
    /// # Errors
    ///
    /// As for [`Model::draw`].
    pub fn draw(
        &self,
        device: &mut GraphicsDevice,
        pose: &Pose,
        effect: &ModelEffect,
    ) -> Result<()> {
        self.view().draw(device, pose, effect)
    }

    /// Draws as [`Model::draw_with`] does, skipping hidden nodes.
    ///
    /// # Errors
    ///
    /// As for [`Model::draw_with`].
    pub fn draw_with(
        &self,
        device: &mut GraphicsDevice,
        pose: &Pose,
        effect: &dyn Effect,
    ) -> Result<()> {
        self.view().draw_with(device, pose, effect, None)
    }

    /// The bounding box as from [`Model::bounds`], excluding hidden nodes.
    ///
    /// # Errors
    ///
    /// As for [`Model::bounds`].
    pub fn bounds(&self, pose: &Pose) -> Result<BoundingBox> {
        self.view().bounds(pose)
    }

    /// Casts a ray as [`Model::intersect`] does, skipping hidden nodes.
    ///
    /// # Errors
    ///
    /// As for [`Model::intersect`].
    pub fn intersect(&self, pose: &Pose, world: Mat4, ray: Ray) -> Result<Option<ModelHit>> {
        self.view().intersect(pose, world, ray)
    }

    #[inline]
    pub(crate) fn view(&self) -> StyledView<'_> {
        StyledView { model: &self.model.shared, style: &self.style }
    }
}
