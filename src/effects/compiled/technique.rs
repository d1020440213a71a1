//! Handles to techniques and passes.

use std::fmt;
use std::rc::Rc;

use cna_llgl_d3d9::{Pass, Stage, Technique};

use super::{EffectAnnotation, Instance, missing};
use crate::error::Result;
use crate::graphics::GraphicsDevice;

/// A technique of a [`CompiledEffect`](super::CompiledEffect): a named sequence of passes.
#[derive(Clone)]
#[doc(alias = "EffectTechniqueCollection")]
pub struct EffectTechnique {
    instance: Rc<Instance>,
    index: usize,
}

impl EffectTechnique {
    pub(super) fn new(instance: &Rc<Instance>, index: usize) -> Self {
        Self { instance: instance.clone(), index }
    }

    fn technique(&self) -> &Technique {
        &self.instance.effect().techniques[self.index]
    }

    /// The technique's name, which may be empty.
    pub fn name(&self) -> &str {
        &self.technique().name
    }

    /// The technique's annotations.
    pub fn annotations(&self) -> impl ExactSizeIterator<Item = EffectAnnotation> {
        EffectAnnotation::all(&self.instance, &self.technique().annotations)
    }

    /// The technique's passes, in drawing order.
    pub fn passes(&self) -> impl ExactSizeIterator<Item = EffectPass> + use<> {
        let instance = self.instance.clone();
        self.technique()
            .passes
            .clone()
            .map(move |index| EffectPass { instance: instance.clone(), index })
    }

    /// Finds the first pass with this name.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for an unknown name. The message lists the valid
    /// names.
    pub fn pass(&self, name: &str) -> Result<EffectPass> {
        self.passes().find(|pass| pass.name() == name).ok_or_else(|| {
            let passes = &self.instance.effect().passes[self.technique().passes.clone()];
            missing("pass", name, passes.iter().map(|pass| &*pass.name))
        })
    }

    /// Makes this the current technique of its effect.
    pub fn make_current(&self) {
        self.instance.state.borrow_mut().technique = self.index;
    }
}

/// One pass of an [`EffectTechnique`]: the shaders and states for one draw call.
///
/// A pass is itself an [`Effect`](crate::Effect), and draws with its effect's current parameter values.
#[derive(Clone)]
#[doc(alias("EffectPassCollection", "Apply"))]
pub struct EffectPass {
    pub(super) instance: Rc<Instance>,
    pub(super) index: usize,
}

impl EffectPass {
    fn pass(&self) -> &Pass {
        &self.instance.effect().passes[self.index]
    }

    /// The pass's name, which may be empty.
    pub fn name(&self) -> &str {
        &self.pass().name
    }

    /// The pass's annotations.
    pub fn annotations(&self) -> impl ExactSizeIterator<Item = EffectAnnotation> {
        EffectAnnotation::all(&self.instance, &self.pass().annotations)
    }

    /// Whether the pass sets a vertex shader or inherits one from an earlier pass. Without one it can only draw
    /// sprites.
    pub fn has_vertex_shader(&self) -> bool {
        self.pass().shaders[Stage::Vertex as usize].is_some()
    }

    /// Translates and compiles the pass's shaders ahead of its first draw. From an array of shaders, it
    /// compiles the one that the current parameter values select.
    ///
    /// It assumes float vertex attributes, with bytes for blend indices. Other integer attributes need another
    /// program, which is compiled at the first draw that uses them.
    ///
    /// # Errors
    ///
    /// - [`Content`](crate::ErrorKind::Content) if a shader's bytecode is invalid.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if it exceeds a limit, or the index into an array of
    ///   shaders is out of bounds.
    /// - [`Shader`](crate::ErrorKind::Shader) if OpenGL rejects the generated GLSL.
    pub fn prepare(&self, device: &mut GraphicsDevice) -> Result<()> {
        self.instance.prepare(device, self.index)
    }
}

impl fmt::Debug for EffectTechnique {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EffectTechnique({:?})", self.name())
    }
}

impl fmt::Debug for EffectPass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EffectPass({:?})", self.name())
    }
}
