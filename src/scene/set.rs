//! `PlacementSet`.

use std::fmt;
use std::rc::Rc;

use super::kept::{Kept, Subject};
use super::lod::LodGroup;
use super::placement::{AnyModel, ModelPlacement};
use crate::error::Result;
use crate::model::pose::Pose;

/// Models that stay where they are from frame to frame, which a batch draws with one call of
/// [`draw_set`](super::ModelBatch::draw_set).
///
/// It draws what the same calls of [`ModelBatch::draw`](super::ModelBatch::draw) would, in the order of
/// their insertion. But matrices, poses and bounds are worked out once, and a spatial index finds what is in
/// view, so the rest costs next to nothing. It keeps its models' meshes and materials alive.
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
/// A clone is a set of its own, in which the same ids name the same placements. It shares its memory until
/// one of the two is changed. So does a batch until it ends, so change a set before you draw it.
#[derive(Clone, Default)]
pub struct PlacementSet(pub(super) Rc<Kept>);

/// Names one placement of a [`PlacementSet`]. No later one gets the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlacementId {
    pub(super) serial: u64,
    pub(super) slot: u32,
}

impl PlacementSet {
    /// An empty one.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many placements it has.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether it has this one.
    pub fn contains(&self, id: PlacementId) -> bool {
        self.0.check_has(id).is_ok()
    }

    /// Adds a model, and its lights. The pose, the look and a shader's reach are taken as they are now.
    /// A shader's values are those that stand at each `draw_set`.
    ///
    /// # Errors
    ///
    /// A refused call changes nothing.
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the pose is another model's, or the
    ///   placement, a material or a light is not finite.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for an opacity or a depth layer past its limit, if a
    ///   shader is given for a material that the model lacks, or past 4,194,304 primitives or lights in the set.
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

    /// Gives a placement another model, pose or place. It keeps its id and its turn in the order.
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

    /// Adds a model with levels of detail, among which each batch then picks as
    /// [`draw_lod`](super::ModelBatch::draw_lod) does.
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

    /// As [`replace`](Self::replace), with levels of detail.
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
        let kept = Rc::make_mut(&mut self.0);
        kept.place(Some(id), Subject::Levels(group), pose, &placement.into()).map(drop)
    }

    /// Takes a placement out.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it has been removed, or is another set's.
    pub fn remove(&mut self, id: PlacementId) -> Result<()> {
        self.0.check_has(id).map(|()| Rc::make_mut(&mut self.0).remove(id))
    }

    /// Takes all out, and frees the memory.
    pub fn clear(&mut self) {
        *self = Self::new();
    }
}

impl fmt::Debug for PlacementSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PlacementSet").field("len", &self.len()).finish_non_exhaustive()
    }
}
