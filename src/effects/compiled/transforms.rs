//! Finds an effect's world, view and projection matrices by their semantics or names.

use cna_llgl_d3d9::{Effect, Parameter, ParameterClass};
use glam::Mat4;

use super::CompiledEffect;
use crate::error::{Result, bail};

/// A product of the three matrices.
#[derive(Clone, Copy, Debug)]
pub(super) struct Transform {
    /// Whether each is a factor.
    factors: [bool; 3],
    is_inverse: bool,
    is_transpose: bool,
}

impl Transform {
    pub fn find_all(effect: &Effect) -> Vec<(usize, Self)> {
        let of = |variable: &Parameter| {
            let is_matrix =
                variable.class == ParameterClass::Matrix && variable.elements.is_empty();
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
}

impl CompiledEffect {
    /// Sets each matrix whose semantic or name is `World`, `View`, `Projection`, `WorldView`,
    /// `ViewProjection` or `WorldViewProjection`. `Inverse`, `Transpose` and `Matrix` may follow, in that
    /// order. `Proj` stands for `Projection`, and letter case and underscores do not count.
    ///
    /// # Errors
    ///
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if none of them has the projection in it.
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
                "none of the effect's matrices {names:?} is named for a projection, as \
                 `WorldViewProjection` is; set them by name, and draw a model with draw_mesh"
            );
        }
        Ok(())
    }
}
