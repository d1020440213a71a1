//! The library's modules that read GLSL and need no device.

#![allow(dead_code, unused_imports, reason = "each target uses a part")]

#[path = "../src/effects/glsl/declarations.rs"]
pub mod declarations;
#[path = "../src/effects/glsl/guard/mod.rs"]
pub mod guard;
#[path = "../src/effects/glsl/lines.rs"]
mod lines;
#[path = "../src/effects/glsl/preprocess/mod.rs"]
mod preprocess;
#[path = "../src/effects/glsl/syntax/mod.rs"]
pub mod syntax;

/// The compiler defines each extension of the ARB's, and nothing else.
pub fn expanded(source: &str) -> preprocess::Preprocessed {
    let lines = lines::split(source, true);
    let text: String = lines.iter().flat_map(|line| [line.text.as_str(), "\n"]).collect();
    preprocess::preprocess(&text, &|index| index + 1, &mut |_, asked| asked.contains("(GL_ARB_"))
}
