//! `PlacementSet`.

use std::fmt;
use std::rc::Rc;

use super::lod::LodGroup;
use super::placement::{AnyModel, ModelPlacement};
use super::set_storage::{SetStorage, Subject};
use crate::error::Result;
use crate::model::pose::Pose;

/// A persistent set of static models with a spatial index, which a batch draws with one call of
/// [`draw_set`](super::ModelBatch::draw_set).
///
/// The result is the same as calling [`ModelBatch::draw`](super::ModelBatch::draw) for each, in insertion order.
/// But matrices, poses and bounds are computed once, and culling is hierarchical, so models out of view cost almost
/// nothing. The set keeps its models' meshes and materials alive.
///
/// ```
/// use cna_llgl::glam::{Mat4, Vec3, Vec4, camera::rh, vec3};
/// use cna_llgl::model::{MaterialData, ModelData, PrimitiveData};
/// use cna_llgl::scene::{ModelBatch, PlacementSet, SceneOptions};
/// use cna_llgl::*;
///
/// let device = &mut GraphicsDevice::hidden(DeviceOptions::new(64, 64).with_profile(Profile::Extended))?;
/// let rock = ModelData::from_shape(PrimitiveData::sphere(0.5, 8)?, MaterialData::matte(Vec4::ONE));
/// let rock = Model::new(device, &rock)?;
/// let (mut props, pose) = (PlacementSet::new(), rock.rest_pose());
/// let first = props.insert(&rock, &pose, Mat4::IDENTITY)?;
/// for x in 1..1000 {
///     props.insert(&rock, &pose, Mat4::from_translation(Vec3::X * x as f32))?;
/// }
/// props.remove(first)?;
///
/// // Each frame:
/// let view = rh::view::look_at_mat4(vec3(0.0, 2.0, 5.0), Vec3::ZERO, Vec3::Y);
/// let projection = rh::proj::directx::perspective(0.8, 1.0, 0.1, 100.0);
/// let mut batch = ModelBatch::begin(device, SceneOptions::new(view, projection))?;
/// batch.draw_set(&props)?;
/// batch.end()?;
/// # Ok::<(), Error>(())
/// ```
///
/// A clone is an independent set in which the same ids are valid. Its memory is copy-on-write. A batch shares the
/// set in the same way until it ends, so edit a set before drawing it, to avoid a copy.
#[derive(Clone, Default)]
pub struct PlacementSet(pub(super) Rc<SetStorage>);

/// Identifies one placement in a [`PlacementSet`]. Ids are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlacementId {
    pub(super) serial: u64,
    pub(super) slot: u32,
}

impl PlacementSet {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of placements.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether the set has no placements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the set contains this placement.
    pub fn contains(&self, id: PlacementId) -> bool {
        self.0.check_has(id).is_ok()
    }

    /// Adds a model and its lights. The pose, the overrides and a shader's [reach](super::SurfaceShader::set_reach)
    /// are captured by this call. A shader's values are read at each `draw_set`.
    ///
    /// # Errors
    ///
    /// A failed call changes nothing.
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the pose belongs to another model, or the
    ///   placement, a material or a light is not finite.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the opacity or depth layer is outside its range, a shader
    ///   is assigned to a material that the model lacks, or the set would exceed 4,194,304 primitives or lights.
    pub fn insert<'m, 'p>(
        &mut self,
        model: impl Into<AnyModel<'m>>,
        pose: &Pose,
        placement: impl Into<ModelPlacement<'p>>,
    ) -> Result<PlacementId> {
        Rc::make_mut(&mut self.0).place(
            None,
            Subject::Model(model.into().0),
            pose,
            &placement.into(),
        )
    }

    /// Replaces a placement's model, pose and options. It keeps its id and its position in the draw order.
    ///
    /// # Errors
    ///
    /// As for [`insert`](Self::insert) and [`remove`](Self::remove).
    pub fn replace<'m, 'p>(
        &mut self,
        id: PlacementId,
        model: impl Into<AnyModel<'m>>,
        pose: &Pose,
        placement: impl Into<ModelPlacement<'p>>,
    ) -> Result<()> {
        self.0.check_has(id)?;
        Rc::make_mut(&mut self.0)
            .place(Some(id), Subject::Model(model.into().0), pose, &placement.into())
            .map(drop)
    }

    /// Adds a model with levels of detail. Each batch selects a level as [`draw_lod`](super::ModelBatch::draw_lod)
    /// does, and the set keeps the hysteresis state.
    ///
    /// # Errors
    ///
    /// As for [`insert`](Self::insert), for each level.
    pub fn insert_lod<'p>(
        &mut self,
        group: &LodGroup,
        pose: &Pose,
        placement: impl Into<ModelPlacement<'p>>,
    ) -> Result<PlacementId> {
        Rc::make_mut(&mut self.0).place(None, Subject::Levels(group), pose, &placement.into())
    }

    /// Replaces a placement with a model that has levels of detail. See [`replace`](Self::replace).
    ///
    /// # Errors
    ///
    /// As for [`insert_lod`](Self::insert_lod) and [`remove`](Self::remove).
    pub fn replace_lod<'p>(
        &mut self,
        id: PlacementId,
        group: &LodGroup,
        pose: &Pose,
        placement: impl Into<ModelPlacement<'p>>,
    ) -> Result<()> {
        self.0.check_has(id)?;
        let storage = Rc::make_mut(&mut self.0);
        storage.place(Some(id), Subject::Levels(group), pose, &placement.into()).map(drop)
    }

    /// Removes a placement.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the placement was already removed, or belongs to
    /// another set.
    pub fn remove(&mut self, id: PlacementId) -> Result<()> {
        self.0.check_has(id).map(|()| Rc::make_mut(&mut self.0).remove(id))
    }

    /// Removes all placements, and frees the memory.
    pub fn clear(&mut self) {
        *self = Self::new();
    }
}

impl fmt::Debug for PlacementSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PlacementSet").field("len", &self.len()).finish_non_exhaustive()
    }
}
