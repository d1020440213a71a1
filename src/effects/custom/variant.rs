//! Variants of a stock shader that all hold the same code of a user's, and share its parameters' values.

use std::cell::RefCell;
use std::rc::Rc;

use super::linked::Linked;
use super::{ShaderEffect, Shared};
use crate::effects::glsl::Glsl;
use crate::error::Result;
use crate::graphics::{GraphicsDevice, Parameters, Program};

impl ShaderEffect {
    /// An effect that is never drawn with. It holds the variants' parameters, and checks their names and types.
    pub(crate) fn for_parameters(
        device: &mut GraphicsDevice,
        [vertex, fragment]: [Glsl; 2],
    ) -> Result<Self> {
        let linked = Linked::of_stages(device, vertex, fragment, &[])?;
        Ok(Self(Rc::new(RefCell::new(Shared::new(device, linked)))))
    }
}

pub(crate) struct ShaderVariant(RefCell<Linked>);

impl ShaderVariant {
    /// `names` are the parameters that the caller sets itself.
    pub fn new(
        device: &mut GraphicsDevice,
        [vertex, fragment]: [Glsl; 2],
        names: &[&str],
    ) -> Result<Self> {
        Linked::of_stages(device, vertex, fragment, names).map(RefCell::new).map(Self)
    }

    pub fn program(&self) -> Rc<Program> {
        self.0.borrow().program.clone()
    }

    /// Sets all that is not ours, from the values that `values` has now.
    pub fn apply(&self, values: &ShaderEffect, parameters: &mut Parameters<'_>) -> Result<()> {
        let (linked, values) = (&mut *self.0.borrow_mut(), values.0.borrow());
        for (name, (kind, words)) in &values.values {
            if linked.is_active(name) {
                linked.set(name, *kind, words)?;
            }
        }
        for (index, words) in
            linked.uniforms.iter().enumerate().filter(|(_, words)| !words.is_empty())
        {
            parameters.set_uniform(index, words)?;
        }
        for (index, words) in linked.blocks.iter().enumerate() {
            parameters.set_block(index, words)?;
        }
        let wanted = linked.program.reflection.textures.iter().enumerate();
        for (index, wanted) in wanted.filter(|(_, wanted)| !wanted.name.starts_with("cna_")) {
            let Some((texture, sampler)) = values.textures.get(&wanted.name) else {
                crate::error::bail!(InvalidOperation, "texture `{}` has not been set", wanted.name);
            };
            sampler.check(parameters.device())?;
            parameters.set_texture(index, &texture.0, sampler)?;
        }
        Ok(())
    }
}
