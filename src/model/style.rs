//! One character's look.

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

/// A [`Model`] with a look of its own: a tint, other materials, a variant, or hidden nodes. It shares
/// the model's buffers and textures, and takes the model's poses and clips.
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
    /// Each is a list of one, so that a batch can hold it as it holds a model's list, and comes with its
    /// digest.
    materials: Vec<(usize, Rc<[Material]>, OnceCell<MaterialDigest>)>,
    /// For each node, whether it is hidden itself, and whether it or an ancestor is.
    hidden: Rc<[Vec<bool>; 2]>,
}

impl Style {
    pub(super) fn new(rig: &Rig, hidden: impl Iterator<Item = bool>) -> Self {
        let own: Vec<bool> = hidden.collect();
        let mut inherited = own.clone();
        rig.spread(&mut inherited);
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

/// A model, and the look to give it.
#[derive(Clone, Copy)]
pub(crate) struct StyledView<'a> {
    pub model: &'a Shared,
    pub style: &'a Style,
}

impl<'a> StyledView<'a> {
    /// Those that are not hidden, with their indices.
    #[inline]
    pub fn meshes(self) -> impl Iterator<Item = (usize, &'a ModelMesh)> {
        self.model.meshes.iter().enumerate().filter(|(_, mesh)| self.style.shows(mesh.node()))
    }

    /// A list, and the place of the part's material in it.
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
    /// One that looks just as `model` does.
    pub fn new(model: &Model) -> Self {
        Self { model: model.clone(), style: model.shared.style.clone() }
    }

    /// The model, for its clips, nodes and poses.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// What every material's base colour is multiplied by. It is linear, and white by default.
    pub fn tint(&self) -> Vec3 {
        self.style.tint
    }

    /// Replaces [`tint`](Self::tint).
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) unless it is finite.
    pub fn set_tint(&mut self, tint: Vec3) -> Result<()> {
        ensure!(tint.is_finite(), InvalidArgument, "a tint of {tint} is not finite");
        self.style.tint = tint;
        Ok(())
    }

    /// Whether a node is drawn, which it is unless it or one of its ancestors is hidden.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if the model has no such node.
    pub fn is_visible(&self, node: usize) -> Result<bool> {
        self.model.shared.rig.node(node).map(|_| self.style.shows(node))
    }

    /// Hides or shows a node, and with it all that is below it. What is hidden is not drawn, has no
    /// bounds and stops no ray. Hiding a joint does not hide the skin that it moves.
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
            rig.spread(inherited);
        }
        Ok(())
    }

    /// The name of the variant that is chosen.
    pub fn variant(&self) -> Option<&str> {
        self.style.variant.map(|index| self.model.variants()[index].as_str())
    }

    /// Chooses one of [`Model::variants`] by name, or with `None` the model's own materials.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument), with the names that there are.
    pub fn set_variant(&mut self, name: Option<&str>) -> Result<()> {
        let names = self.model.variants().iter().map(|name| Some(name.as_str()));
        self.style.variant = name.map(|name| find("variant", name, names)).transpose()?;
        Ok(())
    }

    /// What stands for one of [`Model::materials`] here.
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

    /// The same, to change or replace for this character alone. A number in it that is not finite
    /// is refused by the next draw.
    ///
    /// A part has tangents only if its primitive had them, or one of its own materials needed them.
    /// Without them, [`draw`](Self::draw) leaves a normal map out.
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

    /// As [`Model::draw`], with this look.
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

    /// As [`Model::draw_with`], without the hidden nodes.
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

    /// As [`Model::bounds`], without the hidden nodes.
    ///
    /// # Errors
    ///
    /// As for [`Model::bounds`].
    pub fn bounds(&self, pose: &Pose) -> Result<BoundingBox> {
        self.view().bounds(pose)
    }

    /// As [`Model::intersect`], without the hidden nodes.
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
