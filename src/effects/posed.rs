//! Wraps any effect to draw one part of a posed model.

use std::rc::Rc;

use crate::error::Result;
use crate::graphics::{
    Apply, Effect, GraphicsDevice, Inputs, Parameters, PartPose, Primitives, Program,
};

pub(crate) struct PosedEffect<'a> {
    pub effect: &'a dyn Effect,
    pub pose: PartPose<'a>,
}

impl Effect for PosedEffect<'_> {}

impl Apply for PosedEffect<'_> {
    fn program(&self, device: &mut GraphicsDevice, mut inputs: Inputs) -> Result<Rc<Program>> {
        inputs.is_deformed = self.pose.layout.y + self.pose.layout.z > 0.0;
        inputs.has_model_data = self.pose.has_model_data;
        self.effect.program(device, inputs)
    }

    fn apply(&self, parameters: &mut Parameters<'_>) -> Result<()> {
        self.effect.apply_to_part(parameters, &self.pose)
    }

    fn draw_passes(
        &self,
        device: &mut GraphicsDevice,
        primitives: &Primitives<'_>,
        _: Option<&PartPose<'_>>,
    ) -> Option<Result<()>> {
        self.effect.draw_passes(device, primitives, Some(&self.pose))
    }
}
