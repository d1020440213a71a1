//! Draws with the passes of an effect.

use std::ops::Range;
use std::rc::Rc;

use cna_llgl_d3d9::{ObjectRef, Pass, SamplerType, Stage};

use super::data::convert_error;
use super::link::{Linked, PIXEL_GRID, SPRITE_MATRIX, ShaderPair, vertex_semantic};
use super::render_states::RenderStates;
use super::slots::BoundSlot;
use super::{CompiledEffect, EffectPass, Instance, State};
use crate::effects::SpriteInputs;
use crate::error::{Error, Result, ensure};
use crate::graphics::{
    Apply, AttributeKey, Attributes, Capability, Effect, GraphicsDevice, Inputs, Layout,
    Parameters, PartPose, Primitives, Program, VertexPositionColorTexture,
};

/// A pass's bindings from its last draw, cached so that a similar draw needs no lookup.
#[derive(Clone)]
pub(super) struct BoundPass {
    pair: ShaderPair,
    /// `None` if the next draw must bind again, because the program depends on the texture types.
    vertices: Option<AttributeKey>,
    /// Whether `pair` is independent of the parameters.
    is_fixed: bool,
    pub linked: Rc<Linked>,
    /// One for each of the program's samplers.
    pub slots: Vec<BoundSlot>,
}

/// One draw with one pass.
#[derive(Clone, Copy)]
pub(super) struct PassDraw<'a> {
    pub instance: &'a Instance,
    pub index: usize,
    /// Either this or `primitives` is set, unless the pass is only being prepared.
    pub sprite: Option<SpriteInputs<'a>>,
    primitives: Option<&'a Primitives<'a>>,
}

impl PassDraw<'_> {
    #[inline]
    pub fn pass(&self) -> &Pass {
        &self.instance.effect().passes[self.index]
    }

    #[inline]
    fn shaders(&self, state: &mut State) -> Result<ShaderPair> {
        let (effect, mut pair) = (self.instance.effect(), [None; 2]);
        for (shader, choice) in pair.iter_mut().zip(self.pass().shaders) {
            if let Some(choice) = choice {
                let object = state.values.choose(effect, choice).map_err(convert_error)?;
                *shader = effect.shader(object).map(|_| object);
            }
        }
        Ok(pair)
    }

    #[inline]
    fn attribute_key(&self) -> AttributeKey {
        self.primitives.map(Primitives::attribute_key).unwrap_or_default()
    }

    fn attributes(&self, pair: ShaderPair) -> Result<Attributes> {
        let vertex = pair[Stage::Vertex as usize].and_then(|at| self.instance.effect().shader(at));
        let Some(vertex) = vertex else {
            ensure!(
                self.primitives.is_none(),
                InvalidOperation,
                "it has no vertex shader, so it can shade only a SpriteBatch"
            );
            return Ok(Attributes::default());
        };
        match (self.primitives, self.sprite) {
            (Some(primitives), _) => primitives.attributes(),
            (_, Some(_)) => Attributes::of_layouts([Layout::of::<VertexPositionColorTexture>()]),
            _ => {
                let semantics = vertex.inputs.iter().copied().map(vertex_semantic);
                Attributes::assumed(&semantics.collect::<Result<Vec<_>>>()?)
            }
        }
    }

    #[cold]
    fn about(&self, error: Error) -> Error {
        error.about(format_args!("pass {:?}", self.pass().name))
    }

    #[cold]
    fn bind(&self, device: &mut GraphicsDevice, state: &mut State) -> Result<Rc<Program>> {
        let pair = self.shaders(state)?;
        let (effect, mut shapes) = (self.instance.effect(), [SamplerType::Texture2D; 16]);
        let samplers = pair[Stage::Pixel as usize].and_then(|object| effect.shader(object));
        let mut follows_shapes = false;
        for sampler in samplers.iter().flat_map(|shader| &shader.samplers) {
            if let (None, Some(shape)) = (sampler.shape, shapes.get_mut(sampler.slot)) {
                (*shape, follows_shapes) = (self.shape_in_slot(state, sampler)?, true);
            }
        }
        let programs = &mut self.instance.shared.programs.borrow_mut();
        let linked = programs.get(device, (effect, pair), &self.attributes(pair)?, shapes)?;
        let (program, bound) = (linked.program.clone(), &mut state.bound[self.index]);
        let mut slots = bound.take().map(|old| old.slots).unwrap_or_default();
        slots.clear();
        slots.resize(linked.samplers.len(), BoundSlot::default());
        let is_drawn = self.sprite.is_some() || self.primitives.is_some();
        let vertices = (is_drawn && !follows_shapes).then(|| self.attribute_key());
        let is_fixed = !self
            .pass()
            .shaders
            .iter()
            .any(|choice| matches!(choice, Some(ObjectRef::Indexed { .. })));
        *bound = Some(BoundPass { pair, vertices, is_fixed, linked, slots });
        Ok(program)
    }

    /// Sets the pass's render states and draws. As in XNA the states stay set, unless the draw fails.
    #[inline]
    fn with_states(
        &self,
        device: &mut GraphicsDevice,
        draw: impl FnOnce(&mut GraphicsDevice) -> Result<()>,
    ) -> Result<()> {
        let changes = &self.pass().render_states;
        if changes.is_empty() {
            return draw(device);
        }
        let before = RenderStates::of(device);
        let after = {
            let values = &mut self.instance.state.borrow_mut().values;
            let effect = self.instance.effect();
            before.changed(
                changes.iter().map(|&(state, value)| (state, values.number(effect, value))),
            )
        };
        let set = after.and_then(|after| after.set(device)).map_err(|error| self.about(error));
        let outcome = set.and_then(|()| draw(device));
        outcome.or_else(|error| before.set(device).and(Err(error)))
    }
}

impl Apply for PassDraw<'_> {
    #[inline]
    fn program(&self, device: &mut GraphicsDevice, _: Inputs) -> Result<Rc<Program>> {
        if self.sprite.is_none() {
            device.require(Capability::CustomEffects3D)?;
        }
        let state = &mut *self.instance.state.borrow_mut();
        let is_fixed = state.bound[self.index].as_ref().is_none_or(|bound| bound.is_fixed);
        let chosen = if is_fixed { None } else { Some(self.shaders(state)?) };
        match &state.bound[self.index] {
            Some(bound)
                if bound.vertices == Some(self.attribute_key())
                    && chosen.is_none_or(|pair| pair == bound.pair) =>
            {
                Ok(bound.linked.program.clone())
            }
            _ => self.bind(device, state).map_err(|error| self.about(error)),
        }
    }

    #[inline]
    fn apply(&self, parameters: &mut Parameters<'_>) -> Result<()> {
        let (effect, state) = (self.instance.effect(), &mut *self.instance.state.borrow_mut());
        let bound = state.bound[self.index].as_ref().expect("`program` has bound it");
        let (pair, has_samplers) = (bound.pair, !bound.slots.is_empty());
        for (stage, object) in pair.into_iter().enumerate() {
            if !(0..3).any(|set| parameters.reads(3 * stage + set)) {
                continue;
            }
            let Some(shader) = object.and_then(|object| Some((object, effect.shader(object)?)))
            else {
                continue;
            };
            for (set, words) in
                state.values.registers(effect, self.pass(), shader).iter().enumerate()
            {
                parameters.set_words(3 * stage + set, words)?;
            }
        }
        if let (Some(sprite), None) = (self.sprite, pair[Stage::Vertex as usize]) {
            parameters.set(SPRITE_MATRIX, &[sprite.matrix])?;
            if parameters.reads(PIXEL_GRID) {
                parameters.set(PIXEL_GRID, &[parameters.device().pixel_grid()])?;
            }
        }
        if has_samplers { self.bind_slots(state, parameters) } else { Ok(()) }
    }
}

impl Instance {
    #[inline]
    fn current_passes(&self) -> Result<Range<usize>> {
        let technique = self.effect().techniques.get(self.state.borrow().technique);
        let passes = technique.map_or(0..0, |technique| technique.passes.clone());
        ensure!(!passes.is_empty(), InvalidOperation, "the effect's current technique has no pass");
        Ok(passes)
    }

    #[inline]
    fn draw_primitives(
        &self,
        device: &mut GraphicsDevice,
        mut passes: Range<usize>,
        primitives: &Primitives<'_>,
    ) -> Result<()> {
        passes.try_for_each(|index| {
            let pass =
                PassDraw { instance: self, index, sprite: None, primitives: Some(primitives) };
            pass.with_states(device, |device| device.draw(&pass, primitives, device.pixel_center()))
        })
    }

    pub(super) fn prepare(&self, device: &mut GraphicsDevice, index: usize) -> Result<()> {
        let pass = PassDraw { instance: self, index, sprite: None, primitives: None };
        let outcome = pass.bind(device, &mut self.state.borrow_mut());
        outcome.map(drop).map_err(|error| pass.about(error))
    }
}

/// Implements `Effect` for a type that draws as a sequence of [`PassDraw`]s.
macro_rules! drawn_by_passes {
    ($type:ty, |$this:ident| $instance:expr, $passes:expr) => {
        impl Effect for $type {}

        impl Apply for $type {
            fn program(&self, _: &mut GraphicsDevice, _: Inputs) -> Result<Rc<Program>> {
                unreachable!("`draw_passes` draws it")
            }

            fn apply(&self, _: &mut Parameters<'_>) -> Result<()> {
                unreachable!("`draw_passes` draws it")
            }

            fn draw_passes(
                &self,
                device: &mut GraphicsDevice,
                primitives: &Primitives<'_>,
                part: Option<&PartPose<'_>>,
            ) -> Option<Result<()>> {
                let $this = self;
                let mut draw = || $instance.draw_primitives(device, $passes?, primitives);
                Some(match part {
                    Some(part) => $instance.placed(part, draw),
                    None => draw(),
                })
            }
        }
    };
}

drawn_by_passes!(CompiledEffect, |effect| effect.0, effect.0.current_passes());
drawn_by_passes!(EffectPass, |pass| pass.instance, Result::<_>::Ok(pass.index..pass.index + 1));

/// The passes that a sprite batch draws with.
#[derive(Clone)]
pub(crate) struct PassSelection {
    instance: Rc<Instance>,
    /// `None` selects all passes of the current technique.
    only: Option<u32>,
}

impl From<&CompiledEffect> for PassSelection {
    fn from(effect: &CompiledEffect) -> Self {
        Self { instance: effect.0.clone(), only: None }
    }
}

impl From<&EffectPass> for PassSelection {
    fn from(pass: &EffectPass) -> Self {
        Self { instance: pass.instance.clone(), only: Some(pass.index as u32) }
    }
}

impl PassSelection {
    fn passes(&self) -> Result<Range<usize>> {
        let alone = |index: u32| Ok(index as usize..index as usize + 1);
        self.only.map_or_else(|| self.instance.current_passes(), alone)
    }

    pub fn has_vertex_shader(&self) -> bool {
        let passes = &self.instance.effect().passes[self.passes().unwrap_or_default()];
        passes.iter().any(|pass| pass.shaders[Stage::Vertex as usize].is_some())
    }

    /// Calls `draw` for each pass. The last argument is whether the pass has a vertex shader.
    pub fn draw_sprites(
        &self,
        device: &mut GraphicsDevice,
        sprite: SpriteInputs<'_>,
        mut draw: impl FnMut(&mut GraphicsDevice, &dyn Apply, bool) -> Result<()>,
    ) -> Result<()> {
        self.passes()?.try_for_each(|index| {
            let pass = PassDraw {
                instance: &self.instance,
                index,
                sprite: Some(sprite),
                primitives: None,
            };
            let [vertex, _] = pass.shaders(&mut self.instance.state.borrow_mut())?;
            pass.with_states(device, |device| draw(device, &pass, vertex.is_some()))
        })
    }
}

impl std::fmt::Debug for PassSelection {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "PassSelection({:?})", self.passes().unwrap_or_default())
    }
}
