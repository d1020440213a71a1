//! Rewrites a compute shader so that it cannot leave its storage.
//!
//! OpenGL checks no subscript of a buffer or of shared memory, and on a software rasterizer those are
//! this process's memory. So each is clamped to its array's length. Images need nothing: OpenGL
//! ignores an access outside one.

use std::collections::{HashMap, HashSet};

use super::Glsl;
use super::declarations::{Tokens, group, is_name};
use super::preprocess::preprocess;

const CLAMP: &str =
    "uint cna_Within(uint index, int length) { return min(index, uint(max(length, 1) - 1)); }";
/// A name after one of these is used. After any other word it is being declared.
const BEFORE_USE: [&str; 4] = ["return", "else", "do", "case"];
/// The most tokens that may lead up to one subscript, so that the work stays linear.
const MAX_PATH: usize = 256;

#[derive(Debug)]
pub(in crate::effects) struct Guarded {
    pub text: String,
    /// By an image's name, the format that its layout gives.
    pub image_formats: HashMap<String, String>,
}

impl Guarded {
    /// `None` if the source could not be followed.
    pub fn new(source: &Glsl) -> Option<Self> {
        let expanded = preprocess(&source.text, source.version.is_es);
        let tokens: Vec<&str> = expanded.tokens.iter().map(String::as_str).collect();
        let mut text =
            [source.version.line().text, expanded.extensions.join("\n"), CLAMP.into()].join("\n");
        let (mut storage, mut image_formats): (HashSet<&str>, HashMap<String, String>) =
            Default::default();
        for statement in statements(&tokens) {
            let has = |test: fn(&str) -> bool| outermost(statement).any(|part| test(part[0]));
            if has(|word| matches!(word, "buffer" | "shared")) {
                storage.extend(declared(statement));
                text.extend(statement.iter().flat_map(|&token| [" ", token]));
                continue;
            }
            if has(|word| word == "uniform") && has(|word| word.starts_with("image")) {
                let is_format =
                    |word: &&&str| word.starts_with('r') && word.contains(char::is_numeric);
                let formats =
                    declared(statement).zip(statement.iter().find(is_format).into_iter().cycle());
                image_formats.extend(formats.map(|(name, format)| (name.into(), (*format).into())));
            }
            guard(statement, &storage, &mut text)?;
        }
        expanded.is_whole.then_some(Self { text: text + "\n", image_formats })
    }
}

/// Each token that is in no brackets, and each pair of brackets with its contents.
fn outermost<'a>(mut tokens: Tokens<'a>) -> impl Iterator<Item = Tokens<'a>> {
    std::iter::from_fn(move || {
        tokens.split_off(..group(tokens).len()).filter(|part| !part.is_empty())
    })
}

/// The global declarations and functions.
fn statements<'a>(mut tokens: Tokens<'a>) -> impl Iterator<Item = Tokens<'a>> {
    std::iter::from_fn(move || {
        let (mut length, mut before) = (0, "");
        for part in outermost(tokens) {
            length += part.len();
            if part[0] == ";" || (before, part[0]) == ("(", "{") {
                break;
            }
            before = part[0];
        }
        tokens.split_off(..length).filter(|statement| !statement.is_empty())
    })
}

/// The variables and members that a declaration names, and perhaps some other words.
fn declared<'a>(statement: Tokens<'a>) -> impl Iterator<Item = &'a str> {
    let pairs = statement.windows(2);
    pairs.filter(|pair| is_name(pair[0]) && matches!(pair[1], ";" | "," | "[")).map(|pair| pair[0])
}

/// Appends the tokens, with `a[i]` as `a[cna_Within(uint((i)), a.length())]` wherever `a` is storage.
fn guard(tokens: Tokens<'_>, storage: &HashSet<&str>, text: &mut String) -> Option<()> {
    // For each closing bracket, where it opens; for each open one, where it is and what it indexes.
    let mut openers: Vec<usize> = vec![0; tokens.len()];
    let mut open: Vec<(usize, Option<String>)> = Vec::new();
    for (at, &token) in tokens.iter().enumerate() {
        if matches!(token, ")" | "]") {
            let (opener, array) = open.pop()?;
            openers[at] = opener;
            text.extend(array.map(|array| format!(")), {array}.length())")));
        }
        text.extend([" ", token]);
        if matches!(token, "(" | "[") {
            let path = if token == "[" { path(&tokens[..at], &openers)? } else { Vec::new() };
            let array = path.iter().any(|word| storage.contains(word)).then(|| path.join(" "));
            text.extend(array.as_ref().map(|_| "cna_Within(uint(("));
            open.push((at, array));
        }
    }
    Some(())
}

/// The variable or the part of one that `tokens` end with, with 0 for each subscript so that it has
/// no effects. It is empty for a declaration, and for the result of a call, which is a copy.
fn path<'a>(tokens: Tokens<'a>, openers: &[usize]) -> Option<Vec<&'a str>> {
    let is_word = |at: usize| is_name(tokens[at]) && !BEFORE_USE.contains(&tokens[at]);
    let (mut start, mut steps) = (tokens.len(), 0..MAX_PATH);
    loop {
        steps.next()?;
        start = start.checked_sub(1)?;
        match tokens[start] {
            "]" => start = openers[start],
            _ if start > 0 && tokens[start - 1] == "." => start -= 1,
            ")" => break start = openers[start],
            _ => break,
        }
    }
    // A word before a name is its type. One before a bracket is a function, or else a statement
    // such as `if`, which no subscript follows.
    if start > 0 && is_word(start - 1) {
        return Some(Vec::new());
    }
    let (mut path, mut at): (Vec<&str>, usize) = (Vec::new(), tokens.len());
    while at > start {
        steps.next()?;
        at -= 1;
        if tokens[at] == "]" {
            path.extend(["]", "0"]);
            at = openers[at];
        }
        path.push(tokens[at]);
    }
    path.reverse();
    Some(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn body(source: &str) -> String {
        let source =
            format!("buffer B {{ S a[]; }} b; shared int s[4]; void main() {{ {source} }}");
        let text = Guarded::new(&Glsl::new("compute", &source, None, &[]).unwrap()).unwrap().text;
        let text = text.split_once("main ( ) {").unwrap().1.replace([' ', '\n'], "");
        text.replace("cna_Within(uint((", "<").replace(")),", "|").replace(".length())", ">")
    }

    #[test]
    fn every_subscript_of_storage_is_clamped_once_and_no_other() {
        assert_eq!(body("b.a[i++].w[s[j]];"), "b.a[<i++|b.a>].w[<s[<j|s>]|b.a[0].w>];}");
        assert_eq!(body("if (x) ((s))[i]; else s[i];"), "if(x)((s))[<i|((s))>];elses[<i|s>];}");
        assert_eq!(body("return (b.a[i]).w[1];"), "return(b.a[<i|b.a>]).w[<1|(b.a[0]).w>];}");
        assert_eq!(body("int s[2]; f(s)[1]; v[i];"), "ints[2];f(s)[1];v[i];}");
    }
}
