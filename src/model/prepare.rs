//! Precompiles the shaders of `Model::draw` and `Model::draw_with`.

use super::draw::ModelEffect;
use super::handle::Model;
use super::pose::Pose;
use super::style::{StyledModel, StyledView};
use crate::error::Result;
use crate::graphics::{Effect, GraphicsDevice};

impl Model {
    /// Precompiles the shaders that [`draw`](Self::draw) needs with this effect's lights and fog, so that the
    /// model's first frame has no hitch. Call it while loading. It changes no pixels and no device state.
    ///
    /// # Errors
    ///
    /// As for [`draw`](Self::draw).
    #[doc(alias("warm_up", "precompile"))]
    pub fn prepare(&self, device: &mut GraphicsDevice, effect: &ModelEffect) -> Result<()> {
        self.view().prepare(device, effect)
    }

    /// Precompiles the shaders that [`draw_with`](Self::draw_with) and [`draw_part`](Self::draw_part) need with
    /// this effect.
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
    /// Precompiles shaders as [`Model::prepare`] does, with this model's overrides. Hidden nodes are included.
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

    /// Calls `work` with the rest pose and with every node visible, since hidden nodes may be shown later.
    pub(crate) fn with_all_shown<T>(self, work: impl FnOnce(StyledView<'_>, &Pose) -> T) -> T {
        let style = &self.style.with_all_shown();
        work(StyledView { model: self.model, style }, &Pose::rest(&self.model.rig))
    }
}
