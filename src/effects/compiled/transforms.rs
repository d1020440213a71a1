//! Finds an effect's world, view and projection matrices by their semantics or names.

use cna_llgl_d3d9::{Effect, Parameter, ParameterClass, ParameterType};
use glam::Mat4;

use super::{CompiledEffect, Instance};
use crate::error::{Result, bail, ensure};
use crate::graphics::PartPose;

/// A product of the world, view and projection matrices.
#[derive(Clone, Copy, Debug)]
pub(super) struct Transform {
    /// Whether world, view and projection are factors, in that order.
    factors: [bool; 3],
    is_inverse: bool,
    is_transpose: bool,
}

impl Transform {
    pub fn find_all(effect: &Effect) -> Vec<(usize, Self)> {
        let of = |variable: &Parameter| {
            let is_matrix = variable.class == ParameterClass::Matrix
                && variable.kind == ParameterType::Single
                && variable.elements.is_empty();
            let names = [&variable.semantic, &variable.name].into_iter().filter(|_| is_matrix);
            names
                .map(|name| name.to_ascii_lowercase().replace('_', ""))
                .find_map(|name| Self::parse(&name))
        };
        let found =
            effect.parameters.iter().map(|&index| Some((index, of(&effect.variables[index])?)));
        found.flatten().collect()
    }

    /// `name` is in lower case.
    fn parse(name: &str) -> Option<Self> {
        let mut rest = name;
        let mut take = |words: &[&str]| {
            let after = words.iter().find_map(|word| rest.strip_prefix(word));
            after.map(|after| rest = after).is_some()
        };
        let factors = [take(&["world"]), take(&["view"]), take(&["projection", "proj"])];
        let (is_inverse, is_transpose) = (take(&["inverse"]), take(&["transpose"]));
        take(&["matrix"]);
        let is_product = factors.contains(&true) && factors != [true, false, true];
        (is_product && rest.is_empty()).then_some(Self { factors, is_inverse, is_transpose })
    }

    fn of(self, matrices: [Mat4; 3]) -> Mat4 {
        let factors = matrices.into_iter().zip(self.factors).filter(|&(_, is_factor)| is_factor);
        let product = factors.map(|(matrix, _)| matrix).reduce(|first, next| next * first);
        let product = product.unwrap_or_default();
        let product = if self.is_inverse { product.inverse() } else { product };
        if self.is_transpose { product.transpose() } else { product }
    }

    /// Returns `value` with `placement` applied before the world matrix.
    fn placed(self, value: Mat4, placement: Mat4) -> Mat4 {
        let value = if self.is_transpose { value.transpose() } else { value };
        let value = if self.is_inverse { placement.inverse() * value } else { value * placement };
        if self.is_transpose { value.transpose() } else { value }
    }
}

impl Instance {
    /// Draws a `Model` part, with the part's transform multiplied into each matrix that includes the world matrix.
    pub(super) fn placed(
        &self,
        part: &PartPose<'_>,
        draw: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        ensure!(
            part.layout.y + part.layout.z == 0.0,
            Unsupported,
            "a compiled effect cannot draw a part of a Model that is skinned or morphed"
        );
        if part.placement == Mat4::IDENTITY {
            return draw();
        }
        let worlds = self.shared.transforms.iter().filter(|(_, transform)| transform.factors[0]);
        ensure!(
            worlds.clone().next().is_some(),
            InvalidOperation,
            "a part of the Model has its own transform, but the effect has no `World` matrix for it"
        );
        let mut before = std::mem::take(&mut self.state.borrow_mut().world_matrices);
        before.clear();
        before.extend(worlds.clone().map(|&(index, _)| self.matrix(index)));
        let mut each = worlds.zip(&before);
        let placed = each.clone().try_for_each(|(&(index, transform), &value)| {
            self.set(index, &transform.placed(value, part.placement))
        });
        let outcome = placed.and_then(|()| draw());
        let restored = each.try_for_each(|(&(index, _), value)| self.set(index, value));
        self.state.borrow_mut().world_matrices = before;
        outcome.and(restored)
    }

    /// A matrix parameter as a `Mat4`. Missing rows and columns come from the identity.
    fn matrix(&self, index: usize) -> Mat4 {
        let (variable, mut numbers) =
            (&self.effect().variables[index], Mat4::IDENTITY.to_cols_array());
        for (at, &word) in self.state.borrow().values.words(variable).iter().enumerate() {
            numbers[at / variable.columns * 4 + at % variable.columns] = f32::from_bits(word);
        }
        Mat4::from_cols_array(&numbers)
    }
}

impl CompiledEffect {
    /// Sets the effect's world, view and projection matrices and their products, found by semantic or name.
    ///
    /// The recognised names are `World`, `View`, `Projection`, `WorldView`, `ViewProjection` and
    /// `WorldViewProjection`. `Inverse`, `Transpose` and `Matrix` may follow, in that order. `Proj` is accepted
    /// for `Projection`, and case and underscores are ignored.
    ///
    /// # Errors
    ///
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if no recognised matrix includes the projection.
    #[doc(alias = "IEffectMatrices")]
    pub fn set_transforms(&self, world: Mat4, view: Mat4, projection: Mat4) -> Result<()> {
        self.check_takes_transforms()?;
        let mut transforms = self.0.shared.transforms.iter();
        transforms
            .try_for_each(|&(index, each)| self.0.set(index, &each.of([world, view, projection])))
    }

    pub(crate) fn check_takes_transforms(&self) -> Result<()> {
        if !self.0.shared.transforms.iter().any(|(_, transform)| transform.factors[2]) {
            let matrices = self.parameters().filter(|each| each.class() == ParameterClass::Matrix);
            let names: Vec<String> = matrices.map(|matrix| matrix.name().to_owned()).collect();
            bail!(
                InvalidOperation,
                "none of the effect's matrices {names:?} has a projection name or semantic, such as \
                 `WorldViewProjection`; set them by name, and draw a model with draw_mesh"
            );
        }
        Ok(())
    }
}
