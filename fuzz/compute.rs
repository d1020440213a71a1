//! Any text is refused, or rewritten into a shader in which no variable is an unclamped array index.

#![no_main]

mod glsl;

use std::collections::HashSet;

use glsl::syntax::is_name;

/// What is between the bracket that `tokens` start with and its partner.
fn inside(tokens: &[String]) -> &[String] {
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        depth += i32::from(token == "[" || token == "(") - i32::from(token == "]" || token == ")");
        depth == 0
    });
    &tokens[1..end.expect("each bracket is closed")]
}

/// It goes by the tokens alone, and so shares no mistake with the rewriting.
fn is_checked(index: &[String], constants: &HashSet<&str>) -> bool {
    let is_constant = |at: usize| {
        let (token, next) = (index[at].as_str(), index.get(at + 1).map_or("", String::as_str));
        let is_field = at > 0 && index[at - 1] == ".";
        let is_built_in = matches!(token, "true" | "false") || token.starts_with("gl_");
        // An index inside this one is judged on its own, and a name before it may be a type.
        let is_type = next == "(" || next == "[" && !token.starts_with("cna_Safe");
        let is_struct = token.starts_with("cna_SafeStruct");
        !is_name(token)
            || is_field
            || is_built_in
            || is_type
            || is_struct
            || constants.contains(token)
    };
    match index {
        [call, rest @ ..] if call == "cna_SafeIndex" => inside(rest).len() + 2 == rest.len(),
        // The index of a temporary.
        [.., comma, zero, end] if [comma, zero, end] == [",", "0", ")"] && index[0] == "(" => true,
        _ => index.iter().any(|token| token == "length") || (0..index.len()).all(is_constant),
    }
}

libfuzzer_sys::fuzz_target!(|source: &str| {
    let Ok(guarded) = glsl::guard::Guarded::new(&glsl::expanded(source)) else { return };
    let (text, result) = (&guarded.text, glsl::expanded(&guarded.text));
    if result.fault.is_some() {
        return;
    }
    let declarations = text.lines().filter(|line| line.contains("const "));
    let constants: HashSet<&str> = declarations
        .flat_map(|line| line.split(|c: char| c != '_' && !c.is_alphanumeric()))
        .collect();
    for at in (0..result.tokens.len()).filter(|&at| result.tokens[at] == "[") {
        let index = inside(&result.tokens[at..]);
        assert!(is_checked(index, &constants), "[{}] in\n{text}", index.join(" "));
    }
});
