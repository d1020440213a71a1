//! Runs a preprocessor of our own over a text, to learn what the compiler will make of it.
//!
//! Only a compute shader is compiled from the result. For the other stages the compiler expands the
//! same text itself, and has the last word.

use glsl_lang_pp::processor::ProcessorState;
use glsl_lang_pp::processor::event::{DirectiveKind, Event};
use glsl_lang_pp::processor::nodes::{Define, DefineObject};

/// The preprocessor recurses once for each nested bracket and macro.
const STACK_BYTES: usize = 64 << 20;

#[derive(Debug, Default)]
pub(super) struct Preprocessed {
    pub tokens: Vec<String>,
    /// Where the first `#version` that is taken starts, in bytes.
    pub version_at: Option<usize>,
    /// The `#extension` lines that are taken.
    pub extensions: Vec<String>,
    /// Whether a `#line` is taken.
    pub renumbers: bool,
    /// Whether the preprocessor understood all of it.
    pub is_whole: bool,
}

pub(super) fn preprocess(text: &str, is_es: bool) -> Preprocessed {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let thread = thread.spawn_scoped(scope, || expand(text, is_es));
        thread.ok().and_then(|thread| thread.join().ok()).unwrap_or_default()
    })
}

fn expand(text: &str, is_es: bool) -> Preprocessed {
    let mut state = ProcessorState::builder().core_profile(!is_es).es_profile(is_es);
    for name in ["GL_ES", "GL_FRAGMENT_PRECISION_HIGH"].into_iter().filter(|_| is_es) {
        state = state.definition(Define::object(name.into(), DefineObject::one(), true));
    }
    let mut result = Preprocessed { is_whole: true, ..Preprocessed::default() };
    for event in glsl_lang_pp::processor::str::process(text, state.finish()) {
        match event {
            Ok(Event::Token { token, masked: false }) if !token.kind().is_whitespace() => {
                result.tokens.push(token.text().to_owned());
            }
            Ok(Event::Directive { directive, masked: false }) => match directive.kind() {
                DirectiveKind::Version(_) => {
                    result.version_at.get_or_insert(directive.text_range().range().start().into());
                }
                DirectiveKind::Line(_) => result.renumbers = true,
                DirectiveKind::Extension(_) => {
                    result.extensions.push(text[directive.text_range().range()].to_owned());
                }
                DirectiveKind::Pragma(_) => {}
                _ => result.is_whole &= directive.errors().is_empty(),
            },
            Ok(Event::Error { masked: false, .. }) | Err(_) => result.is_whole = false,
            Ok(_) => {}
        }
    }
    result
}
