//! A model as XNA keeps and draws it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::Mat4;

use super::xnb::effect::{EffectData, EffectKind, HOW_TO_PORT};
use super::xnb::model::{LinkedModel, Mesh, Part, Uses};
use super::xnb::{XnaVertex, XnbObject, XnbReference};
use crate::effects::{
    AlphaTestEffect, BasicEffect, DualTextureEffect, EnvironmentMapEffect, SkinnedEffect,
    StockEffect,
};
use crate::error::{Result, bail, ensure};
use crate::graphics::{
    GraphicsDevice, IndexBuffer, PrimitiveType, Primitives, Texture2D, TextureCube, VertexBuffer,
};
use crate::math::BoundingSphere;

/// XNA's `Model`: bones, and meshes that are drawn with stock effects. [`Content`](super::Content) loads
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
    /// HLSL, which cannot be drawn. Replace it, or draw the part's
    /// [`primitives`](XnaMeshPart::primitives) with a `ShaderEffect`.
    Compiled {
        /// The effect's asset, from the model's folder.
        name: String,
        /// The material's values. A texture is an [`XnbReference`].
        parameters: HashMap<String, XnbObject>,
    },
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
            XnaEffect::Compiled { .. } => None,
        })
    }

    /// Sets each part's effect to its bone's place, and draws it. As in XNA, the device's states apply
    /// as they are, so set the blend, depth and sampler states back after a `SpriteBatch`.
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if a part's effect is a compiled one.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if a bone or an effect has been set to one that
    ///   the model lacks.
    /// - Those of [`GraphicsDevice::draw_primitives`].
    pub fn draw(
        &mut self,
        device: &mut GraphicsDevice,
        world: Mat4,
        view: Mat4,
        projection: Mat4,
    ) -> Result<()> {
        for part in self.meshes.iter().flat_map(|mesh| &mesh.parts) {
            match self.effects.get(part.effect) {
                Some(XnaEffect::Stock(_)) => {}
                Some(XnaEffect::Compiled { name, .. }) => {
                    bail!(Unsupported, "the model has the compiled effect {name:?}; {HOW_TO_PORT}")
                }
                None => bail!(
                    OutOfRange,
                    "there is no effect {}; the model has {}",
                    part.effect,
                    self.effects.len()
                ),
            }
        }
        for mesh in &self.meshes {
            let place =
                mesh.bone.map_or(Ok(Mat4::IDENTITY), |bone| self.absolute_transform(bone))?;
            for part in &mesh.parts {
                if let XnaEffect::Stock(effect) = &mut self.effects[part.effect] {
                    effect.set_transforms(world * place, view, projection);
                    device.draw_primitives(effect, part.primitives())?;
                }
            }
        }
        Ok(())
    }
}

/// Loads the textures that a model names.
pub(super) trait Textures {
    fn plane(&mut self, device: &mut GraphicsDevice, name: &XnbReference) -> Result<Texture2D>;
    fn cube(&mut self, device: &mut GraphicsDevice, name: &XnbReference) -> Result<TextureCube>;
}

impl LinkedModel {
    pub(super) fn upload(
        self,
        device: &mut GraphicsDevice,
        textures: &mut impl Textures,
    ) -> Result<XnaModel> {
        let effects = self.effects.into_iter().map(|data| effect(device, data, textures));
        let effects = effects.collect::<Result<_>>()?;
        // By address. Each list stays alive in its map, so no address comes twice.
        let (mut vertex_buffers, mut index_buffers) = (HashMap::new(), HashMap::new());
        let mut part = |part: Part<Uses>| {
            let Part { base_vertex, indices, tag, uses } = part;
            Ok(XnaMeshPart {
                vertex_buffer: once(&mut vertex_buffers, uses.vertices.list, |list| {
                    VertexBuffer::new(device, list)
                })?,
                index_buffer: once(&mut index_buffers, uses.indices.0, |list| {
                    IndexBuffer::new(device, list)
                })?,
                base_vertex: base_vertex as i32,
                indices,
                effect: uses.effect,
                tag,
            })
        };
        let mesh = |Mesh { name, bone, bounds, tag, parts }| {
            let parts = parts.into_iter().map(&mut part).collect::<Result<_>>()?;
            Ok(XnaMesh { name, bone, bounding_sphere: bounds, parts, tag })
        };
        let skeleton = self.skeleton;
        let meshes = skeleton.meshes.into_iter().map(mesh).collect::<Result<_>>()?;
        Ok(XnaModel {
            bones: skeleton.bones,
            root: skeleton.root,
            meshes,
            effects,
            tag: skeleton.tag,
        })
    }
}

fn once<T, B: Clone>(
    made: &mut HashMap<*const T, (Arc<T>, B)>,
    list: Arc<T>,
    make: impl FnOnce(&T) -> Result<B>,
) -> Result<B> {
    if let Some((_, buffer)) = made.get(&Arc::as_ptr(&list)) {
        return Ok(buffer.clone());
    }
    let buffer = make(&list)?;
    made.insert(Arc::as_ptr(&list), (list, buffer.clone()));
    Ok(buffer)
}

fn effect(
    device: &mut GraphicsDevice,
    data: EffectData,
    textures: &mut impl Textures,
) -> Result<XnaEffect> {
    let EffectData {
        diffuse: diffuse_color,
        emissive: emissive_color,
        specular: specular_color,
        has_vertex_colors: vertex_color_enabled,
        specular_power,
        alpha,
        ..
    } = data;
    let texture = data.texture.map(|name| textures.plane(device, &name)).transpose()?;
    Ok(XnaEffect::Stock(match data.kind {
        EffectKind::Basic => StockEffect::Basic(BasicEffect {
            texture,
            diffuse_color,
            emissive_color,
            specular_color,
            specular_power,
            alpha,
            vertex_color_enabled,
            ..Default::default()
        }),
        EffectKind::AlphaTest { function, reference } => StockEffect::AlphaTest(AlphaTestEffect {
            texture,
            diffuse_color,
            alpha,
            vertex_color_enabled,
            alpha_function: function,
            reference_alpha: reference,
            ..Default::default()
        }),
        EffectKind::DualTexture { second } => StockEffect::DualTexture(DualTextureEffect {
            texture,
            diffuse_color,
            alpha,
            vertex_color_enabled,
            texture2: second.map(|name| textures.plane(device, &name)).transpose()?,
            ..Default::default()
        }),
        EffectKind::EnvironmentMap { map, amount, fresnel } => {
            StockEffect::EnvironmentMap(EnvironmentMapEffect {
                texture,
                diffuse_color,
                emissive_color,
                alpha,
                environment_map: map.map(|name| textures.cube(device, &name)).transpose()?,
                environment_map_amount: amount,
                environment_map_specular: specular_color,
                fresnel_factor: fresnel,
                ..Default::default()
            })
        }
        EffectKind::Skinned(weights_per_vertex) => StockEffect::Skinned(SkinnedEffect {
            texture,
            diffuse_color,
            emissive_color,
            specular_color,
            specular_power,
            alpha,
            weights_per_vertex,
            ..Default::default()
        }),
        EffectKind::Compiled { name, parameters } => {
            return Ok(XnaEffect::Compiled { name, parameters });
        }
    }))
}
