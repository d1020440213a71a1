//! One set of values for an effect's parameters, and everything that is derived from them.
//!
//! Each change of a parameter advances a clock. A shader's registers record when they were last updated, so
//! only the parameters that have changed since are copied, and a preshader runs only if one of its inputs has
//! changed.

use crate::constants::Binding;
use crate::effect::{Effect, Pass};
use crate::error::{Result, bail};
use crate::parameter::{Parameter, ParameterType};
use crate::preshader::{Preshader, Workspace};
use crate::shader::{RegisterSet, Shader};
use crate::state::{Number, ObjectRef, StateValue};

/// The initial value of an integer register, so that a scalar loop count gets a start of 0 and a step of 1.
const LOOP_DEFAULTS: [u32; 4] = [0, 0, 1, 0];

#[derive(Clone, Debug, Default)]
struct Registers {
    sets: [Vec<u32>; 3],
    workspace: Workspace,
    /// 0 until the first use.
    updated_at: u64,
}

#[derive(Clone, Debug)]
struct Store {
    words: Vec<u32>,
    /// The time of the last change, by the variable index of a top-level parameter.
    changed_at: Vec<u64>,
    clock: u64,
    preshader_runs: u64,
}

/// The values of an effect's parameters. Every method must be given the effect that they were created for.
#[derive(Clone, Debug)]
pub struct Values {
    store: Store,
    /// By object.
    shaders: Vec<Registers>,
    expressions: Vec<Registers>,
}

impl Values {
    /// Creates values with the file's defaults.
    pub fn new(effect: &Effect) -> Self {
        let changed_at = vec![1; effect.variables.len()];
        Self {
            store: Store { words: effect.words.clone(), changed_at, clock: 1, preshader_runs: 0 },
            shaders: vec![Registers::default(); effect.objects.len()],
            expressions: vec![Registers::default(); effect.expressions.len()],
        }
    }

    /// A variable's components, each as the bits of its type.
    pub fn words(&self, variable: &Parameter) -> &[u32] {
        let range = variable.start..variable.start + variable.word_count();
        self.store.words.get(range).unwrap_or_default()
    }

    /// Overwrites a variable's first components. `words` must not be longer than the variable.
    #[inline]
    pub fn set_words(&mut self, variable: &Parameter, words: &[u32]) {
        let store = &mut self.store;
        let old = &mut store.words[variable.start..][..words.len()];
        let mut differences = 0;
        for (old, &new) in old.iter_mut().zip(words) {
            differences |= std::mem::replace(old, new) ^ new;
        }
        if differences != 0 {
            store.clock += 1;
            store.changed_at[variable.root] = store.clock;
        }
    }

    /// The number of times that a preshader or an expression has run.
    pub fn preshader_runs(&self) -> u64 {
        self.store.preshader_runs
    }

    /// Evaluates a state's value.
    #[inline]
    pub fn number(&mut self, effect: &Effect, value: StateValue) -> Number {
        match value {
            StateValue::Constant(number) => number,
            StateValue::Parameter(variable, at) => {
                let variable = &effect.variables[variable];
                match (variable.kind, self.store.words[variable.start + at]) {
                    (ParameterType::Single, word) => Number::Float(f32::from_bits(word)),
                    (_, word) => Number::Integer(word),
                }
            }
            StateValue::Expression(index, at) => Number::Float(self.evaluate(effect, index, at)),
        }
    }

    /// Resolves a choice to an object index.
    ///
    /// # Errors
    ///
    /// Fails if the array index is out of bounds.
    #[inline]
    pub fn choose(&mut self, effect: &Effect, choice: ObjectRef) -> Result<usize> {
        match choice {
            ObjectRef::Fixed(object) => Ok(object),
            ObjectRef::Indexed { array, expression } => {
                let (array, index) =
                    (&effect.variables[array], self.evaluate(effect, expression, 0));
                let (name, count) = (&array.name, array.elements.len());
                if index > -1.0 && (index as usize) < count {
                    return Ok(array.start + index as usize);
                }
                bail!(Limit, "the parameters pick element {index} of `{name}`, which has {count}")
            }
        }
    }

    fn evaluate(&mut self, effect: &Effect, index: usize, at: usize) -> f32 {
        let (registers, expression) = (&mut self.expressions[index], &effect.expressions[index]);
        if registers.updated_at != self.store.clock {
            if registers.updated_at == 0 {
                registers.allocate(expression.output_counts, Some(expression));
            }
            self.store.run(expression, registers);
            registers.updated_at = self.store.clock;
        }
        registers.sets[0].get(at).map_or(0.0, |&word| f32::from_bits(word))
    }

    /// The contents of a shader's float, integer and boolean uniform arrays for a pass. `shader` must be the
    /// effect's object at the index `object`.
    #[inline]
    pub fn registers(
        &mut self,
        effect: &Effect,
        pass: &Pass,
        (object, shader): (usize, &Shader),
    ) -> &[Vec<u32>; 3] {
        let registers = &mut self.shaders[object];
        if registers.updated_at != self.store.clock {
            self.store.update(shader, registers);
        }
        for &(_, set, at, value) in pass.constants.iter().filter(|entry| entry.0 == shader.stage) {
            let number = self.number(effect, value);
            let registers = &mut self.shaders[object];
            if let Some(word) = registers.sets[set as usize].get_mut(at) {
                *word = match set {
                    RegisterSet::Float => number.float().to_bits(),
                    _ => number.integer(),
                };
            }
            registers.define(shader);
        }
        &self.shaders[object].sets
    }
}

impl Registers {
    #[cold]
    fn allocate(&mut self, [floats, ints, bools]: [usize; 3], preshader: Option<&Preshader>) {
        self.sets = [vec![0; 4 * floats], LOOP_DEFAULTS.repeat(ints), vec![0; bools]];
        self.workspace = preshader.map(Preshader::workspace).unwrap_or_default();
    }

    /// A shader's own `def` overrides a value from a parameter or a pass.
    #[inline]
    fn define(&mut self, shader: &Shader) {
        for &(register, value) in &shader.definitions {
            self.sets[0].as_chunks_mut().0[register] = value;
        }
    }
}

impl Store {
    #[inline]
    fn has_changed(&self, binding: &Binding, since: u64) -> bool {
        self.changed_at[binding.root] > since
    }

    #[inline]
    fn update(&mut self, shader: &Shader, registers: &mut Registers) {
        let since = registers.updated_at;
        if since == 0 {
            registers.allocate(shader.register_counts, shader.preshader.as_ref());
        }
        for binding in shader.bindings.iter().filter(|binding| self.has_changed(binding, since)) {
            binding.write(&self.words, &mut registers.sets[binding.set as usize]);
        }
        if let Some(preshader) = &shader.preshader {
            self.run(preshader, registers);
        }
        registers.define(shader);
        registers.updated_at = self.clock;
    }

    /// Runs a preshader, unless its inputs are unchanged.
    fn run(&mut self, preshader: &Preshader, registers: &mut Registers) {
        let since = registers.updated_at;
        let mut is_stale = since == 0;
        for binding in preshader.bindings.iter().filter(|binding| self.has_changed(binding, since))
        {
            binding.write(&self.words, &mut registers.workspace.inputs);
            is_stale = true;
        }
        if is_stale {
            preshader.run(&mut registers.workspace, &mut registers.sets);
            self.preshader_runs += 1;
        }
    }
}
