//! Interprets the raw states of passes and samplers.

use super::Parser;
use super::parameters::TypeRecord;
use crate::bytecode::{bump_register, read_shader};
use crate::effect::{Object, Pass};
use crate::error::{Result, bail, ensure};
use crate::parameter::{ParameterClass, ParameterType};
use crate::preshader::Preshader;
use crate::reader::Reader;
use crate::shader::{FIRST_VERTEX_SLOT, RegisterSet, Stage};
use crate::state::{Number, ObjectRef, RenderState, SamplerState, SlotState, StateValue};

const BUMP_MATRIX: std::ops::RangeInclusive<u32> = 112..=115;
const BUMP_LUMINANCE: std::ops::RangeInclusive<u32> = 117..=118;
const VERTEX_SHADER: u32 = 146;
const PIXEL_SHADER: u32 = 147;
/// Eight states for each stage: floats, booleans, integers, and five more for floats.
const SHADER_CONSTANTS: std::ops::Range<u32> = 148..164;
const TEXTURE: u32 = 164;
const SAMPLER: u32 = 178;
/// `D3DVERTEXTEXTURESAMPLER0`.
const FIRST_VERTEX_SAMPLER: usize = 257;

#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    /// The value in the heap.
    Stored,
    /// A shader, or an expression.
    Code(&'a [u8]),
    /// The name of a parameter.
    Name(&'a [u8]),
    /// The name of an array, and the expression for its index.
    Element(&'a [u8]),
}

#[derive(Clone, Copy)]
pub(super) struct RawState<'a> {
    number: u32,
    index: usize,
    /// The offsets of its type and its stored value.
    offsets: [usize; 2],
    pub source: Source<'a>,
}

impl<'a> Parser<'a> {
    pub(super) fn raw_states(
        &mut self,
        reader: &mut Reader<'a>,
        count: u32,
    ) -> Result<Vec<RawState<'a>>> {
        let mut state = || {
            self.budget.spend(8)?;
            let (number, index) = (reader.u32()?, reader.index()?);
            ensure!(number <= SAMPLER, Damaged, "state {number} is past the limit of {SAMPLER}");
            let offsets = [reader.index()?, reader.index()?];
            Ok(RawState { number, index, offsets, source: Source::Stored })
        };
        (0..count).map(|_| state()).collect()
    }

    pub(super) fn interpret_states(&mut self) -> Result<()> {
        for passes in self.effect.techniques.clone().into_iter().map(|technique| technique.passes) {
            let mut shaders = [None; 2];
            for index in passes {
                let mut pass = Pass { shaders, ..std::mem::take(&mut self.effect.passes[index]) };
                for state in std::mem::take(&mut self.pass_states[index]) {
                    self.add_state(&mut pass, &state)?;
                }
                shaders = pass.shaders;
                self.effect.passes[index] = pass;
            }
        }
        for object in 0..self.effect.objects.len() {
            let Some(raw) = self.sampler_states.remove(&object) else { continue };
            let states = raw.iter().filter_map(|state| self.slot_state(state).transpose());
            self.effect.objects[object] = Object::Sampler(states.collect::<Result<_>>()?);
        }
        Ok(())
    }

    fn add_state(&mut self, pass: &mut Pass, state: &RawState<'a>) -> Result<()> {
        let RawState { number, index, .. } = *state;
        if let Some(known) = RenderState::from_number(number) {
            pass.render_states.push((known, self.numbers(state)?[0]));
        } else if let VERTEX_SHADER | PIXEL_SHADER = number {
            let stage = if number == VERTEX_SHADER { Stage::Vertex } else { Stage::Pixel };
            pass.shaders[stage as usize] = self.shader(state)?;
        } else if SHADER_CONSTANTS.contains(&number) {
            let place = (number - SHADER_CONSTANTS.start) as usize;
            let set = match place % 8 {
                1 => RegisterSet::Bool,
                2 => RegisterSet::Int,
                _ => RegisterSet::Float,
            };
            let stage = [Stage::Vertex, Stage::Pixel][place / 8];
            ensure!(index < 256, Damaged, "constant register {index} is past the limit of 255");
            let words = (index * set.width()..).zip(self.numbers(state)?);
            pass.constants.extend(words.map(|(at, value)| (stage, set, at, value)));
        } else if BUMP_MATRIX.contains(&number) || BUMP_LUMINANCE.contains(&number) {
            ensure!(index < 8, Damaged, "texture stage {index} is past the limit of 7");
            let place = number - BUMP_MATRIX.start() - u32::from(BUMP_LUMINANCE.contains(&number));
            let at = 4 * bump_register(index) + place as usize;
            pass.constants.push((Stage::Pixel, RegisterSet::Float, at, self.numbers(state)?[0]));
        } else if number == SAMPLER {
            let sampler = match self.choice(state, ParameterType::is_sampler)? {
                Some(choice) => choice,
                None => ObjectRef::Fixed(self.sampler(&mut self.heap.at(state.offsets[1]))?),
            };
            pass.slot_states.push((slot(index)?, SlotState::Sampler(sampler)));
        } else if let Some(known) = self.slot_state(state)? {
            pass.slot_states.push((slot(index)?, known));
        } else if number != TEXTURE {
            pass.has_legacy_states = true;
        }
        Ok(())
    }

    fn slot_state(&mut self, state: &RawState<'a>) -> Result<Option<SlotState>> {
        if state.number == TEXTURE {
            return Ok(self.choice(state, ParameterType::is_texture)?.map(SlotState::Texture));
        }
        let known = SamplerState::from_number(state.number);
        known.map(|known| Ok(SlotState::State(known, self.numbers(state)?[0]))).transpose()
    }

    fn shader(&mut self, state: &RawState<'a>) -> Result<Option<ObjectRef>> {
        match state.source {
            Source::Code([]) => Ok(None),
            Source::Code(bytes) => {
                let shader = read_shader(bytes, &self.effect, &mut self.budget)?;
                Ok(Some(ObjectRef::Fixed(
                    self.effect.add_object(Object::Shader(Some(shader.into()))),
                )))
            }
            _ => self.choice(state, |kind| {
                matches!(kind, ParameterType::VertexShader | ParameterType::PixelShader)
            }),
        }
    }

    fn named(&mut self, name: &[u8], suits: fn(ParameterType) -> bool) -> Result<usize> {
        let name = self.budget.text(name)?;
        self.budget.spend(self.effect.parameters.len() / 16)?;
        match self.effect.find(&name) {
            Some(variable) if suits(self.effect.variables[variable].kind) => Ok(variable),
            _ => {
                bail!(Damaged, "a state is set to {name:?}, which is not a parameter of that type")
            }
        }
    }

    fn expression(&mut self, bytes: &[u8]) -> Result<usize> {
        let expression = Preshader::read(bytes, &self.effect, &mut self.budget)?;
        self.effect.expressions.push(expression);
        Ok(self.effect.expressions.len() - 1)
    }

    /// The object that a state refers to, if any.
    fn choice(
        &mut self,
        state: &RawState<'a>,
        suits: fn(ParameterType) -> bool,
    ) -> Result<Option<ObjectRef>> {
        Ok(match state.source {
            Source::Stored | Source::Code(_) => None,
            Source::Name(name) => {
                let variable = self.named(name, suits)?;
                Some(ObjectRef::Fixed(self.effect.variables[variable].start))
            }
            Source::Element(bytes) => {
                let mut reader = Reader::new(bytes);
                let array = self.named(reader.padded_bytes()?, suits)?;
                Some(ObjectRef::Indexed { array, expression: self.expression(reader.rest())? })
            }
        })
    }

    /// The components of a state's value. There is at least one.
    fn numbers(&mut self, state: &RawState<'a>) -> Result<Vec<StateValue>> {
        let record = TypeRecord::read(&mut self.heap.at(state.offsets[0]))?;
        let count = (record.rows * record.columns).saturating_mul(record.elements.max(1));
        self.budget.spend(count.saturating_mul(8))?;
        let numbers: Vec<StateValue> = match state.source {
            Source::Stored => {
                let mut values = self.heap.at(state.offsets[1]);
                let number = |word: u32| match record.kind {
                    ParameterType::Single => Number::Float(f32::from_bits(word)),
                    _ => Number::Integer(word),
                };
                let words = (0..count).map(|_| values.u32().map(number).map(StateValue::Constant));
                words.collect::<Result<_>>()?
            }
            Source::Code(bytes) => {
                let expression = self.expression(bytes)?;
                (0..count).map(|at| StateValue::Expression(expression, at)).collect()
            }
            Source::Name(name) => {
                let index = self.named(name, ParameterType::is_number)?;
                let variable = &self.effect.variables[index];
                // The file does not say whether the registers take the matrix's rows or its columns.
                ensure!(
                    variable.class != ParameterClass::Matrix
                        || !SHADER_CONSTANTS.contains(&state.number),
                    Unsupported,
                    "a pass puts the matrix `{}` in an assembly shader's constants, which is not \
                     supported; write the shader in HLSL",
                    variable.name
                );
                self.budget.spend(8 * variable.word_count())?;
                (0..variable.word_count()).map(|at| StateValue::Parameter(index, at)).collect()
            }
            Source::Element(_) => Vec::new(),
        };
        ensure!(!numbers.is_empty(), Damaged, "state {} has no numeric value", state.number);
        Ok(numbers)
    }
}

fn slot(index: usize) -> Result<usize> {
    match (index, index.wrapping_sub(FIRST_VERTEX_SAMPLER)) {
        (..FIRST_VERTEX_SLOT, _) => Ok(index),
        (_, vertex @ ..4) => Ok(FIRST_VERTEX_SLOT + vertex),
        _ => bail!(Damaged, "a pass sets sampler {index}; expected 0 to 15 or 257 to 260"),
    }
}
