//! Does all with an effect that needs no device. The fuzzer and the `compiled` suite share it.

use cna_llgl_d3d9::{Effect, LinkOptions, Program, Result, SlotState, Values, link};

/// Returns each pass's GLSL.
pub fn exercise(bytes: &[u8]) -> Result<Vec<Program>> {
    let effect = &Effect::read(bytes)?;
    let (mut values, mut programs) = (Values::new(effect), Vec::new());
    for variable in effect.variables.iter().filter(|variable| variable.kind.is_number()).take(256) {
        let words = values.words(variable).to_vec();
        assert_eq!(words.len(), variable.word_count());
        values.set_words(variable, &words);
    }
    for pass in effect.passes.iter().take(16) {
        let mut shaders = [None; 2];
        for (shader, choice) in shaders.iter_mut().zip(pass.shaders) {
            let object = choice.map(|choice| values.choose(effect, choice)).transpose()?;
            if let Some(found) = object.and_then(|object| Some((object, effect.shader(object)?))) {
                values.registers(effect, pass, found);
                *shader = Some(found.1);
            }
        }
        let program = link(shaders[0], shaders[1], &LinkOptions::default())?;
        let samplers = program.samplers.iter().filter_map(|sampler| sampler.object);
        let own = samplers.flat_map(|object| effect.sampler_states(object));
        for state in own.chain(pass.slot_states.iter().map(|entry| &entry.1)) {
            match *state {
                SlotState::State(_, value) => _ = values.number(effect, value),
                SlotState::Texture(choice) | SlotState::Sampler(choice) => {
                    values.choose(effect, choice)?;
                }
            }
        }
        pass.render_states.iter().for_each(|&(_, value)| _ = values.number(effect, value));
        programs.push(program);
    }
    Ok(programs)
}
