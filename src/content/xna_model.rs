//! A model as XNA keeps and draws it.

use std::collections::HashMap;
use std::ops::Range;

use glam::Mat4;

use super::xnb::{XnaVertex, XnbObject};
use crate::effects::{CompiledEffect, StockEffect};
use crate::error::{Result, bail, ensure, error};
use crate::graphics::{
    Effect, GraphicsDevice, IndexBuffer, PrimitiveType, Primitives, VertexBuffer,
};
use crate::math::BoundingSphere;

/// XNA's `Model`: bones, and meshes that are drawn with stock or compiled effects. [`Content`](super::Content) loads
/// it from an XNB file.
///
/// A clone shares the buffers and textures, and has bones and effects of its own.
///
/// ```no_run
/// # use cna_llgl::{content::*, glam::Mat4, *};
/// # let device = &mut GraphicsDevice::hidden(DeviceOptions::new(64, 64))?;
/// # let (world, view, projection) = (Mat4::IDENTITY, Mat4::IDENTITY, Mat4::IDENTITY);
/// let mut ship: XnaModel = Content::new("Content")?.load(device, "Models/Ship")?;
/// for effect in ship.stock_effects_mut() {
///     effect.set_lighting(Lighting::DEFAULT);
/// }
/// ship.draw(device, world, view, projection)?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(alias = "Model")]
pub struct XnaModel {
    /// Each comes after its parent.
    pub bones: Vec<XnaBone>,
    /// The bone at the top.
    pub root: Option<usize>,
    /// In the order in which they are drawn.
    pub meshes: Vec<XnaMesh>,
    /// Parts may share one.
    pub effects: Vec<XnaEffect>,
    /// What the content's processor attached, such as skinning data.
    pub tag: XnbObject,
    /// For each [`XnaEffect::Compiled`] of the file, its name, and the effect or why there is none.
    pub(super) loaded: Vec<Option<(String, Result<CompiledEffect>)>>,
}

/// A place in an [`XnaModel`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "ModelBone")]
pub struct XnaBone {
    /// Its name.
    pub name: Option<String>,
    /// From its space to its parent's.
    pub transform: Mat4,
    /// The bone that it moves with.
    pub parent: Option<usize>,
    /// The bones that move with it.
    pub children: Vec<usize>,
}

/// Parts that move with one bone.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(alias = "ModelMesh")]
pub struct XnaMesh {
    /// Its name.
    pub name: Option<String>,
    /// XNA's `ParentBone`.
    pub bone: Option<usize>,
    /// In its bone's space.
    pub bounding_sphere: BoundingSphere,
    /// One for each effect.
    pub parts: Vec<XnaMeshPart>,
    /// What the content's processor attached.
    pub tag: XnbObject,
}

/// Triangles of one effect.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(alias = "ModelMeshPart")]
pub struct XnaMeshPart {
    /// Other parts may share it.
    pub vertex_buffer: VertexBuffer<XnaVertex>,
    /// Other parts may share it.
    pub index_buffer: IndexBuffer<u32>,
    /// What is added to each index.
    pub base_vertex: i32,
    /// Its own indices in the buffer.
    pub indices: Range<u32>,
    /// Its index in [`XnaModel::effects`].
    pub effect: usize,
    /// What the content's processor attached.
    pub tag: XnbObject,
}

/// What a part was built to be drawn with.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "nearly all are the large one")]
#[doc(alias = "EffectMaterial")]
pub enum XnaEffect {
    /// With its textures loaded.
    Stock(StockEffect),
    /// The game's own effect, as the file names it. [`XnaModel::compiled_effect`] gives the effect
    /// itself, which was given the material's values and textures when the model was loaded.
    Compiled {
        /// The effect's asset, from the model's folder.
        name: String,
        /// The material's values. A texture is an [`XnbReference`](super::XnbReference).
        parameters: HashMap<String, XnbObject>,
    },
    /// One that the game has put in place of the file's.
    Custom(CompiledEffect),
}

impl XnaMeshPart {
    /// Its triangles, for [`GraphicsDevice::draw_primitives`].
    pub fn primitives(&self) -> Primitives<'_> {
        Primitives::new(PrimitiveType::TriangleList, &self.vertex_buffer)
            .with_indices(&self.index_buffer)
            .with_range(self.indices.clone())
            .with_base_vertex(self.base_vertex)
    }
}

impl XnaModel {
    /// The index of the first bone of this name.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument), with the names that there are.
    pub fn bone_index(&self, name: &str) -> Result<usize> {
        crate::model::handle::find("bone", name, self.bones.iter().map(|bone| bone.name.as_deref()))
    }

    /// From a bone's space to the model's, as the bones now stand.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if there is no such bone, or one has been given a
    /// parent that does not come before it.
    #[doc(alias = "CopyAbsoluteBoneTransformsTo")]
    pub fn absolute_transform(&self, bone: usize) -> Result<Mat4> {
        let (mut matrix, mut next, mut limit) = (Mat4::IDENTITY, Some(bone), self.bones.len());
        while let Some(bone) = next {
            ensure!(bone < limit, OutOfRange, "bone {bone} is not below the limit of {limit}");
            (matrix, next, limit) =
                (self.bones[bone].transform * matrix, self.bones[bone].parent, bone);
        }
        Ok(matrix)
    }

    /// Every effect but the compiled ones, to light them or give them fog.
    pub fn stock_effects_mut(&mut self) -> impl Iterator<Item = &mut StockEffect> {
        self.effects.iter_mut().filter_map(|effect| match effect {
            XnaEffect::Stock(effect) => Some(effect),
            _ => None,
        })
    }

    /// The compiled effect that stands at this index of [`effects`](Self::effects). Each material has
    /// values of its own.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if there is no such index.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it is a stock effect.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported), with the reason, if the effect or one of its
    ///   textures could not be loaded with the model.
    pub fn compiled_effect(&self, index: usize) -> Result<&CompiledEffect> {
        let name = match self.effects.get(index) {
            Some(XnaEffect::Custom(effect)) => return Ok(effect),
            Some(XnaEffect::Compiled { name, .. }) => name,
            Some(XnaEffect::Stock(_)) => bail!(InvalidArgument, "effect {index} is a stock effect"),
            None => {
                bail!(
                    OutOfRange,
                    "there is no effect {index}; the model has {}",
                    self.effects.len()
                )
            }
        };
        let loaded =
            self.loaded.get(index).and_then(Option::as_ref).filter(|entry| entry.0 == *name);
        let cause = match loaded {
            Some((_, Ok(effect))) => return Ok(effect),
            Some((_, Err(cause))) => cause.clone(),
            None => error!(InvalidOperation, "the file has another effect at index {index}"),
        };
        bail!(
            Unsupported,
            "the model lacks its compiled effect {name:?}; port it, or put another in its place: {cause}"
        )
    }

    /// Every compiled effect that can be drawn, to set its parameters or its technique.
    pub fn compiled_effects(&self) -> impl Iterator<Item = &CompiledEffect> {
        let is_compiled = |&index: &usize| !matches!(self.effects[index], XnaEffect::Stock(_));
        (0..self.effects.len()).filter(is_compiled).filter_map(|at| self.compiled_effect(at).ok())
    }

    fn effect(&self, index: usize) -> Result<&dyn Effect> {
        match self.effects.get(index) {
            Some(XnaEffect::Stock(effect)) => Ok(effect),
            _ => Ok(self.compiled_effect(index)?),
        }
    }

    /// Sets each part's effect to its bone's place, and draws it. As in XNA, the device's states apply
    /// as they are, so set the blend, depth and sampler states back after a `SpriteBatch`.
    ///
    /// A compiled effect gets the matrices through [`CompiledEffect::set_transforms`]. If it has
    /// other names for them, set them yourself and call [`draw_mesh`](Self::draw_mesh).
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if a part's compiled effect could not be loaded.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a bone or an effect has been set to one that
    ///   the model lacks.
    /// - Those of [`CompiledEffect::set_transforms`] and [`GraphicsDevice::draw_primitives`].
    pub fn draw(
        &mut self,
        device: &mut GraphicsDevice,
        world: Mat4,
        view: Mat4,
        projection: Mat4,
    ) -> Result<()> {
        for part in self.meshes.iter().flat_map(|mesh| &mesh.parts) {
            if !matches!(self.effects.get(part.effect), Some(XnaEffect::Stock(_))) {
                self.compiled_effect(part.effect)?.check_takes_transforms()?;
            }
        }
        for mesh in &self.meshes {
            let place =
                mesh.bone.map_or(Ok(Mat4::IDENTITY), |bone| self.absolute_transform(bone))?;
            for part in &mesh.parts {
                match &mut self.effects[part.effect] {
                    XnaEffect::Stock(effect) => {
                        effect.set_transforms(world * place, view, projection)
                    }
                    _ => {
                        self.compiled_effect(part.effect)?.set_transforms(
                            world * place,
                            view,
                            projection,
                        )?;
                    }
                }
                device.draw_primitives(self.effect(part.effect)?, part.primitives())?;
            }
        }
        Ok(())
    }

    /// Draws one of [`meshes`](Self::meshes) with its effects as they stand, as XNA's `ModelMesh.Draw`
    /// does.
    ///
    /// # Errors
    ///
    /// As for [`draw`](Self::draw), and [`OutOfRange`](crate::ErrorKind::OutOfRange) if there is no
    /// such mesh.
    pub fn draw_mesh(&self, device: &mut GraphicsDevice, index: usize) -> Result<()> {
        let Some(XnaMesh { parts, .. }) = self.meshes.get(index) else {
            bail!(OutOfRange, "there is no mesh {index}; the model has {}", self.meshes.len());
        };
        parts.iter().try_for_each(|part| self.effect(part.effect).map(drop))?;
        parts.iter().try_for_each(|part| {
            device.draw_primitives(self.effect(part.effect)?, part.primitives())
        })
    }
}
