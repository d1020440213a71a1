//! XNA's mutable model type, with its bones, meshes and effects.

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
/// A clone shares the buffers and textures, and has its own bones and effects.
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
    /// The bones. Each comes after its parent.
    pub bones: Vec<XnaBone>,
    /// The index of the root bone.
    pub root: Option<usize>,
    /// The meshes, in drawing order.
    pub meshes: Vec<XnaMesh>,
    /// The effects that the mesh parts refer to by index. Parts may share an effect.
    pub effects: Vec<XnaEffect>,
    /// XNA's `Tag`: the object that the content processor attached, such as skinning data.
    pub tag: XnbObject,
    /// For each [`XnaEffect::Compiled`] in the file, its name and the result of loading it.
    pub(super) loaded: Vec<Option<(String, Result<CompiledEffect>)>>,
}

/// A node in an [`XnaModel`]'s transform hierarchy: XNA's `ModelBone`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "ModelBone")]
pub struct XnaBone {
    /// The bone's name.
    pub name: Option<String>,
    /// The local transform, from the bone's space to its parent's.
    pub transform: Mat4,
    /// The index of the parent bone.
    pub parent: Option<usize>,
    /// The indices of the child bones.
    pub children: Vec<usize>,
}

/// A mesh of an [`XnaModel`], attached to one bone: XNA's `ModelMesh`.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(alias = "ModelMesh")]
pub struct XnaMesh {
    /// The mesh's name.
    pub name: Option<String>,
    /// The index of the bone that the mesh is attached to: XNA's `ParentBone`.
    pub bone: Option<usize>,
    /// The bounding sphere, in the space of the mesh's bone.
    pub bounding_sphere: BoundingSphere,
    /// The mesh's parts, each drawn with one effect.
    pub parts: Vec<XnaMeshPart>,
    /// XNA's `Tag`: the object that the content processor attached.
    pub tag: XnbObject,
}

/// A range of a mesh's triangles that is drawn with one effect: XNA's `ModelMeshPart`.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(alias = "ModelMeshPart")]
pub struct XnaMeshPart {
    /// The vertex buffer, which other parts may share.
    pub vertex_buffer: VertexBuffer<XnaVertex>,
    /// The index buffer, which other parts may share.
    pub index_buffer: IndexBuffer<u32>,
    /// The offset that is added to each index.
    pub base_vertex: i32,
    /// The part's range in the index buffer.
    pub indices: Range<u32>,
    /// The index of the part's effect in [`XnaModel::effects`].
    pub effect: usize,
    /// XNA's `Tag`: the object that the content processor attached.
    pub tag: XnbObject,
}

/// The effect that a mesh part is drawn with.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "nearly all are the large one")]
#[doc(alias = "EffectMaterial")]
pub enum XnaEffect {
    /// A stock effect, with its textures loaded.
    Stock(StockEffect),
    /// A reference to one of the game's compiled effects, with the material's parameters.
    ///
    /// [`XnaModel::compiled_effect`] returns the effect itself, on which the material's values and textures were
    /// set when the model was loaded.
    Compiled {
        /// The effect's asset name, relative to the model's folder.
        name: String,
        /// The material's parameters by name. A texture is an [`XnbReference`](super::XnbReference).
        parameters: HashMap<String, XnbObject>,
    },
    /// A compiled effect that the game has assigned in place of the file's.
    Custom(CompiledEffect),
}

impl XnaMeshPart {
    /// The part's triangles, for [`GraphicsDevice::draw_primitives`].
    pub fn primitives(&self) -> Primitives<'_> {
        Primitives::new(PrimitiveType::TriangleList, &self.vertex_buffer)
            .with_indices(&self.index_buffer)
            .with_range(self.indices.clone())
            .with_base_vertex(self.base_vertex)
    }
}

impl XnaModel {
    /// The index of the first bone with this name.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if no bone has the name. The message lists the bones.
    pub fn bone_index(&self, name: &str) -> Result<usize> {
        crate::model::handle::find("bone", name, self.bones.iter().map(|bone| bone.name.as_deref()))
    }

    /// The transform from a bone's space to model space, computed from the current bone transforms.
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

    /// Iterates over the stock effects, for example to set their lighting or fog.
    pub fn stock_effects_mut(&mut self) -> impl Iterator<Item = &mut StockEffect> {
        self.effects.iter_mut().filter_map(|effect| match effect {
            XnaEffect::Stock(effect) => Some(effect),
            _ => None,
        })
    }

    /// Returns the compiled effect at `index` in [`effects`](Self::effects). Each material has its own parameter
    /// values.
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

    /// Iterates over the compiled effects that loaded, for example to set their parameters or technique.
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

    /// Draws the model, setting each part's matrices from its bone, `world`, `view` and `projection`.
    ///
    /// As in XNA, the device's current states apply, so restore the blend, depth and sampler states after a
    /// `SpriteBatch`.
    ///
    /// A compiled effect gets the matrices through [`CompiledEffect::set_transforms`]. If it uses other parameter
    /// names, set them yourself and call [`draw_mesh`](Self::draw_mesh).
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if a part's compiled effect could not be loaded.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a bone or effect index is out of range.
    /// - The errors of [`CompiledEffect::set_transforms`] and [`GraphicsDevice::draw_primitives`].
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
            let transform =
                mesh.bone.map_or(Ok(Mat4::IDENTITY), |bone| self.absolute_transform(bone))?;
            for part in &mesh.parts {
                match &mut self.effects[part.effect] {
                    XnaEffect::Stock(effect) => {
                        effect.set_transforms(world * transform, view, projection)
                    }
                    _ => {
                        self.compiled_effect(part.effect)?.set_transforms(
                            world * transform,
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

    /// Draws one of [`meshes`](Self::meshes) without setting its effects' matrices, as XNA's `ModelMesh.Draw` does.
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
