//! Levels of detail.

use std::cell::RefCell;

use glam::{Mat4, Vec3, Vec4};

use super::camera::Camera;
use crate::error::{Result, ensure};
use crate::graphics::Rectangle;
use crate::model::handle::Model;
use crate::model::pose::Pose;
use crate::model::style::StyledView;
use crate::model::{PoseFollower, StyledModel};

/// Each boundary takes one bit of a [`LodState`].
const MAX_BOUNDARIES: usize = 8;
const MAX_VIEWS: usize = 8;
/// A level is kept until the screen size is this fraction past the boundary.
const HYSTERESIS: f32 = 0.05;

/// The levels of detail (LOD) of one object. A batch draws the model that suits the object's screen size.
///
/// The screen size is the diameter of the most detailed model's bounding sphere at rest, as a fraction of the
/// viewport's height. Switching has 5% hysteresis, so that levels do not flicker at a boundary.
///
/// Always pass a pose of the most detailed model. The other levels follow it by node name. Only the most detailed
/// model's lights are used.
///
/// ```
/// use cna_llgl::glam::{Mat4, Vec3, Vec4, camera::rh};
/// use cna_llgl::model::{MaterialData, ModelData, PrimitiveData};
/// use cna_llgl::scene::{LodGroup, LodState, ModelBatch, SceneOptions};
/// use cna_llgl::*;
///
/// let device = &mut GraphicsDevice::hidden(DeviceOptions::new(64, 64).with_profile(Profile::Extended))?;
/// let mut ball = |segments| {
///     let shape = PrimitiveData::sphere(0.5, segments)?;
///     Model::new(device, &ModelData::from_shape(shape, MaterialData::matte(Vec4::ONE)))
/// };
/// let (fine, coarse) = (ball(64)?, ball(8)?);
/// let rock = LodGroup::new(&fine)?.with_level(0.1, &coarse)?.with_cutoff(0.005)?;
/// let (pose, mut state) = (fine.rest_pose(), LodState::new());
///
/// // Each frame:
/// let projection = rh::proj::directx::perspective(0.8, 1.0, 0.1, 100.0);
/// let mut batch = ModelBatch::begin(device, SceneOptions::new(Mat4::IDENTITY, projection))?;
/// let level = batch.draw_lod(&rock, &mut state, &pose, Mat4::from_translation(Vec3::Z * -40.0))?;
/// assert_eq!(level, Some(1));
/// batch.end()?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "LevelOfDetail")]
pub struct LodGroup {
    finest: StyledModel,
    coarser: Vec<(StyledModel, RefCell<PoseFollower>)>,
    pub(super) sizes: LodSizes,
    /// The centre and radius of the bounding sphere.
    sphere: (Vec3, f32),
}

impl From<&Model> for StyledModel {
    fn from(model: &Model) -> Self {
        Self::new(model)
    }
}

impl LodGroup {
    /// A group with only level 0, the most detailed: a [`Model`] or a [`StyledModel`].
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the model's bounds are empty.
    pub fn new(finest: impl Into<StyledModel>) -> Result<Self> {
        let finest: StyledModel = finest.into();
        let bounds = finest.bounds(&finest.model().rest_pose())?;
        let radius = bounds.size().length() / 2.0;
        ensure!(
            radius > 0.0 && radius.is_finite() && bounds.min.cmple(bounds.max).all(),
            InvalidArgument,
            "the finest level must have a non-zero, finite size, but its bounds are {bounds:?}"
        );
        let (coarser, sizes) = Default::default();
        Ok(Self { finest, coarser, sizes, sphere: (bounds.center(), radius) })
    }

    /// Adds a coarser level, which is drawn when the screen size is under `below`.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) unless `below` is above 0 and under the previous
    ///   level's.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) above 8 thresholds, including the cutoff.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) after [`with_cutoff`](Self::with_cutoff).
    pub fn with_level(self, below: f32, model: impl Into<StyledModel>) -> Result<Self> {
        let (mut this, model): (Self, StyledModel) = (self.with_cutoff(below)?, model.into());
        let follower = PoseFollower::new(this.finest.model(), model.model());
        this.coarser.push((model, follower.into()));
        Ok(this)
    }

    /// Culls the object when its screen size is under `below`. Call it after adding the levels.
    ///
    /// # Errors
    ///
    /// As for [`with_level`](Self::with_level).
    pub fn with_cutoff(mut self, below: f32) -> Result<Self> {
        let LodSizes { sizes, count } = &mut self.sizes;
        let last = sizes[..*count].last().copied().unwrap_or(f32::INFINITY);
        ensure!(
            *count == self.coarser.len(),
            InvalidOperation,
            "no level or cutoff can be added after the cutoff at {last}"
        );
        ensure!(
            0.0 < below && below < last,
            InvalidArgument,
            "a screen size of {below} must be above 0 and below the previous one, {last}"
        );
        ensure!(
            *count < MAX_BOUNDARIES,
            OutOfRange,
            "cannot add the screen size {below}: a LodGroup has a limit of {MAX_BOUNDARIES} sizes"
        );
        (sizes[*count], *count) = (below, *count + 1);
        Ok(self)
    }

    /// The number of levels.
    pub fn level_count(&self) -> usize {
        1 + self.coarser.len()
    }

    /// The world-space centre and radius of the bounding sphere.
    #[inline]
    pub(super) fn sphere_at(&self, world: &Mat4) -> Vec4 {
        let squares =
            [world.x_axis, world.y_axis, world.z_axis].map(|a| a.truncate().length_squared());
        let scale = Vec3::from(squares).max_element().sqrt();
        (*world * self.sphere.0.extend(1.0)).with_w(self.sphere.1 * scale)
    }

    pub(super) fn finest(&self) -> StyledView<'_> {
        self.finest.view()
    }

    /// Calls `visit` with a level's model, and `pose` retargeted to it from level 0.
    #[inline]
    pub(super) fn with_level_posed(
        &self,
        level: usize,
        pose: &Pose,
        visit: impl FnOnce(StyledView<'_>, &Pose) -> Result<()>,
    ) -> Result<()> {
        pose.check_rig(&self.finest().model.rig, "the finest level and the pose")?;
        match level.checked_sub(1).map(|index| &self.coarser[index]) {
            None => visit(self.finest(), pose),
            Some((model, follower)) => visit(model.view(), follower.borrow_mut().follow(pose)),
        }
    }
}

/// One object's hysteresis state for a [`LodGroup`]. Keep one for each object from frame to frame. It tracks up to
/// eight viewports, as for a split screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LodState([u8; MAX_VIEWS]);

impl LodState {
    /// The state of an object that has not been drawn yet.
    pub const fn new() -> Self {
        Self([0; MAX_VIEWS])
    }
}

/// The screen-size thresholds between the levels, largest first.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LodSizes {
    sizes: [f32; MAX_BOUNDARIES],
    count: usize,
}

impl LodSizes {
    /// Selects a level. The state has a bit for each threshold, set if the object was last below it. Only a camera
    /// near the threshold updates the bit, so that a second camera in the same viewport does not disturb the first.
    #[inline]
    pub fn pick(&self, view: &LodView, sphere: Vec4, state: &mut LodState) -> usize {
        let distance = (view.eye.truncate() - sphere.truncate() * view.eye.w).length();
        let (size, bits) = (sphere.w * view.scale / distance, &mut state.0[view.slot]);
        let mut level = 0;
        for (bit, &boundary) in self.sizes[..self.count].iter().enumerate() {
            let past = (size - boundary).abs() / boundary;
            let is_below = if past < HYSTERESIS { *bits >> bit & 1 != 0 } else { size < boundary };
            if past < 5.0 * HYSTERESIS {
                *bits = *bits & !(1 << bit) | u8::from(is_below) << bit;
            }
            level += usize::from(is_below);
        }
        level
    }
}

/// The camera data for selecting a level of detail.
#[derive(Clone, Copy, Default)]
pub(super) struct LodView {
    /// The camera position, or a unit direction for an orthographic camera.
    eye: Vec4,
    /// The screen size of a sphere of radius 1 at a distance of 1.
    scale: f32,
    slot: usize,
}

/// Assigns each recent viewport a slot in a [`LodState`].
#[derive(Default)]
pub(super) struct LodViews {
    viewports: [Rectangle; MAX_VIEWS],
    next: usize,
}

impl LodViews {
    pub fn view(&mut self, camera: &Camera, viewport: Rectangle) -> LodView {
        let slot =
            self.viewports.iter().position(|&known| known == viewport).unwrap_or_else(|| {
                self.next = (self.next + 1) % MAX_VIEWS;
                self.viewports[self.next] = viewport;
                self.next
            });
        let [bottom, _, top, _] = camera.corners_at(1.0);
        let scale = (2.0 / bottom.distance(top)) as f32;
        match camera.is_perspective {
            true => LodView { eye: camera.eye, scale, slot },
            false => {
                LodView { eye: Vec4::X, scale: scale * camera.depth.truncate().length(), slot }
            }
        }
    }
}
