//! Any text is preprocessed, and its declarations are read. What comes out splits into the same tokens.

#![no_main]

mod glsl;

libfuzzer_sys::fuzz_target!(|source: &str| {
    let first = glsl::expanded(source);
    glsl::declarations::Declarations::read(&first);
    // A name that has been spent inside its own macro may be one that is always defined.
    let is_live = |token: &String| token.starts_with("__") || token.starts_with("GL_");
    if first.fault.is_none() && !first.tokens.iter().any(is_live) {
        let again = glsl::expanded(&format!("{}; {} ", first.head, first.tokens.join(" ")));
        assert!(again.fault.is_some() || again.tokens[1..] == first.tokens, "{again:?}");
    }
});
