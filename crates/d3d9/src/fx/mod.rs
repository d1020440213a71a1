//! The `fx_2_0` container.
//!
//! The file starts with a heap of types, default values and names. Then come the parameters and the techniques,
//! which refer to the heap by offset. Last come the strings and shaders of parameters, and the values of states
//! that are not constants. States are therefore stored raw, and interpreted once the whole file has been read.

mod parameters;
mod states;

use std::collections::HashMap;

use self::states::{RawState, Source};
use crate::bytecode::read_shader;
use crate::effect::{Effect, Object, Pass, Technique};
use crate::error::{Result, bail, item};
use crate::reader::{Budget, Reader};

/// The sentinel for no technique or no element.
const NONE: usize = u32::MAX as usize;

struct Parser<'a> {
    heap: Reader<'a>,
    effect: Effect,
    budget: Budget,
    /// The object index for each of the file's object IDs.
    object_ids: HashMap<u32, usize>,
    /// By pass.
    pass_states: Vec<Vec<RawState<'a>>>,
    /// By sampler object.
    sampler_states: HashMap<usize, Vec<RawState<'a>>>,
}

/// `bytes` follow the signature.
pub(crate) fn read(bytes: &[u8]) -> Result<Effect> {
    let mut header = Reader::new(bytes);
    let heap_size = header.index()?;
    let heap = Reader::new(header.rest());
    let (effect, budget, object_ids, pass_states, sampler_states) = Default::default();
    let mut parser = Parser { heap, effect, budget, object_ids, pass_states, sampler_states };
    let reader = &mut heap.at(heap_size);

    let (parameters, techniques, _counts) = (reader.u32()?, reader.u32()?, reader.bytes(8)?);
    for _ in 0..parameters {
        let (kind, value, _flags) = (reader.index()?, reader.index()?, reader.u32()?);
        let variable = parser.variable(kind, value)?;
        let count = reader.u32()?;
        parser.effect.variables[variable].annotations = parser.annotations(reader, count)?;
        parser.effect.parameters.push(variable);
    }
    (0..techniques).try_for_each(|_| parser.technique(reader))?;
    let (objects, sources) = (reader.u32()?, reader.u32()?);
    (0..objects).try_for_each(|_| parser.object(reader))?;
    (0..sources).try_for_each(|_| parser.state_source(reader))?;
    parser.interpret_states()?;
    Ok(parser.effect)
}

impl<'a> Parser<'a> {
    fn name(&mut self, offset: usize) -> Result<String> {
        self.budget.text(self.heap.at(offset).padded_bytes()?)
    }

    fn annotations(&mut self, reader: &mut Reader<'a>, count: u32) -> Result<Vec<usize>> {
        (0..count).map(|_| self.variable(reader.index()?, reader.index()?)).collect()
    }

    fn technique(&mut self, reader: &mut Reader<'a>) -> Result<()> {
        let (name, annotations, passes) = (reader.index()?, reader.u32()?, reader.u32()?);
        let (name, annotations) = (self.name(name)?, self.annotations(reader, annotations)?);
        let first = self.effect.passes.len();
        for _ in 0..passes {
            let (name, annotations, states) = (reader.index()?, reader.u32()?, reader.u32()?);
            let (name, annotations) = (self.name(name)?, self.annotations(reader, annotations)?);
            let states = self.raw_states(reader, states)?;
            self.budget.spend(32)?;
            self.pass_states.push(states);
            self.effect.passes.push(Pass { name, annotations, ..Pass::default() });
        }
        let passes = first..self.effect.passes.len();
        self.budget.spend(16)?;
        self.effect.techniques.push(Technique { name, annotations, passes });
        Ok(())
    }

    /// Reads the contents of a variable's string or shader.
    fn object(&mut self, reader: &mut Reader<'a>) -> Result<()> {
        let (id, bytes) = (reader.u32()?, reader.padded_bytes()?);
        let Some(&object) = self.object_ids.get(&id) else { return Ok(()) };
        self.effect.objects[object] = match self.effect.objects[object] {
            Object::String(_) => Object::String(self.budget.text(bytes)?),
            Object::Shader(_) if !bytes.is_empty() => {
                Object::Shader(Some(read_shader(bytes, &self.effect, &mut self.budget)?.into()))
            }
            _ => return Ok(()),
        };
        Ok(())
    }

    fn state_source(&mut self, reader: &mut Reader<'a>) -> Result<()> {
        let (technique, owner, element) = (reader.index()?, reader.index()?, reader.index()?);
        let (state, kind, bytes) = (reader.index()?, reader.u32()?, reader.padded_bytes()?);
        let Effect { variables, parameters, techniques, .. } = &self.effect;
        let states = if technique == NONE {
            let mut sampler = &variables[*item(parameters, owner, "parameter")?];
            if element != NONE && !sampler.elements.is_empty() {
                sampler = &variables[*item(&sampler.elements, element, "element")?];
            }
            self.sampler_states.get_mut(&sampler.start).filter(|_| sampler.kind.is_sampler())
        } else {
            let passes = item(techniques, technique, "technique")?.passes.clone();
            self.pass_states[passes].get_mut(owner)
        };
        let Some(state) = states.and_then(|states| states.get_mut(state)) else {
            bail!(Damaged, "a value is given for state {state} of {owner}, which does not exist");
        };
        state.source = match kind {
            0 => Source::Code(bytes),
            1 => Source::Name(bytes),
            2 => Source::Element(bytes),
            _ => bail!(Damaged, "a state's value has kind {kind}; expected 0 to 2"),
        };
        Ok(())
    }
}
