//! Compiles the shaders of a model that draws itself, ahead of their first use.

use super::draw::ModelEffect;
use super::handle::Model;
use super::pose::Pose;
use super::style::{StyledModel, StyledView};
use crate::error::Result;
use crate::graphics::{Effect, GraphicsDevice};

impl Model {
    /// Compiles the shaders that [`draw`](Self::draw) needs with this effect's lights and fog, so that the model's
    /// first frame has no hitch. Call it while loading. No pixel and no state changes.
    ///
    /// # Errors
    ///
    /// As for [`draw`](Self::draw).
    #[doc(alias("warm_up", "precompile"))]
    pub fn prepare(&self, device: &mut GraphicsDevice, effect: &ModelEffect) -> Result<()> {
        self.view().prepare(device, effect)
    }

    /// As [`prepare`](Self::prepare), for [`draw_with`](Self::draw_with) and [`draw_part`](Self::draw_part).
    ///
    /// # Errors
    ///
    /// As for [`draw_with`](Self::draw_with).
    pub fn prepare_with(&self, device: &mut GraphicsDevice, effect: &dyn Effect) -> Result<()> {
        self.view().with_all_shown(|model, pose| {
            device.preparing(|device| model.draw_with(device, pose, effect, None))
        })
    }
}

impl StyledModel {
    /// As [`Model::prepare`], with this look. That covers its hidden nodes too.
    ///
    /// # Errors
    ///
    /// As for [`Model::draw`].
    pub fn prepare(&self, device: &mut GraphicsDevice, effect: &ModelEffect) -> Result<()> {
        self.view().prepare(device, effect)
    }
}

impl StyledView<'_> {
    fn prepare(self, device: &mut GraphicsDevice, effect: &ModelEffect) -> Result<()> {
        self.with_all_shown(|model, pose| {
            device.preparing(|device| model.draw(device, pose, effect))
        })
    }

    /// Gives `work` the model at rest, with the nodes that are hidden now and may be shown later.
    pub(crate) fn with_all_shown<T>(self, work: impl FnOnce(StyledView<'_>, &Pose) -> T) -> T {
        let style = &self.style.with_all_shown();
        work(StyledView { model: self.model, style }, &Pose::rest(&self.model.rig))
    }
}
