//! Handles on techniques and passes.

use std::fmt;
use std::rc::Rc;

use cna_llgl_d3d9::{Pass, Stage, Technique};

use super::{EffectAnnotation, Instance, missing};
use crate::error::Result;
use crate::graphics::GraphicsDevice;

/// One way to draw with a [`CompiledEffect`](super::CompiledEffect).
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

    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        &self.technique().name
    }

    /// Its annotations.
    pub fn annotations(&self) -> impl ExactSizeIterator<Item = EffectAnnotation> {
        EffectAnnotation::all(&self.instance, &self.technique().annotations)
    }

    /// Its passes, in the order in which they are drawn.
    pub fn passes(&self) -> impl ExactSizeIterator<Item = EffectPass> + use<> {
        let instance = self.instance.clone();
        self.technique()
            .passes
            .clone()
            .map(move |index| EffectPass { instance: instance.clone(), index })
    }

    /// The first pass of this name.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument), with the names that there are.
    pub fn pass(&self, name: &str) -> Result<EffectPass> {
        self.passes().find(|pass| pass.name() == name).ok_or_else(|| {
            let passes = &self.instance.effect().passes[self.technique().passes.clone()];
            missing("pass", name, passes.iter().map(|pass| &*pass.name))
        })
    }

    /// Makes it the technique that its effect draws with.
    pub fn make_current(&self) {
        self.instance.state.borrow_mut().technique = self.index;
    }
}

/// The shaders and states of one draw. It is an [`Effect`](crate::Effect) itself, which draws with its
/// effect's values as they then stand.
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

    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        &self.pass().name
    }

    /// Its annotations.
    pub fn annotations(&self) -> impl ExactSizeIterator<Item = EffectAnnotation> {
        EffectAnnotation::all(&self.instance, &self.pass().annotations)
    }

    /// Whether it, or an earlier pass of its technique, sets a vertex shader. Without one it can shade
    /// only sprites.
    pub fn has_vertex_shader(&self) -> bool {
        self.pass().shaders[Stage::Vertex as usize].is_some()
    }

    /// Translates and compiles its shaders now, and not at its first draw. From an array of shaders it
    /// takes the one that the parameters now pick.
    ///
    /// It expects vertices of floats, with bytes as blend indices. Other integers need another program,
    /// which the first such draw compiles.
    ///
    /// # Errors
    ///
    /// - [`Content`](crate::ErrorKind::Content) if a shader's instructions make no sense.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if they pass a limit, or a subscript lies outside
    ///   its array of shaders.
    /// - [`Shader`](crate::ErrorKind::Shader) if OpenGL refuses them.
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
