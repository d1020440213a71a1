//! Splits a line into names, numbers and operators.

use std::rc::Rc;

/// The multi-character operators. Each comes before any operator that is its prefix.
const OPERATORS: [&str; 22] = [
    "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "++", "--", "+=", "-=",
    "*=", "/=", "%=", "&=", "|=", "^=", "##",
];

#[derive(Clone)]
pub(super) struct Token {
    pub text: Rc<str>,
    pub follows_space: bool,
    /// The value of `__LINE__` at this token, or at the macro call that produced it.
    pub line: i64,
    /// Whether the token came from the expansion of the macro that it names, and so must never be expanded.
    pub is_unexpandable: bool,
}

impl Token {
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), follows_space: false, line: 0, is_unexpandable: false }
    }

    /// Pastes two tokens as `##` does, if the result is one token. A bracket must not hide inside a name.
    pub fn joined(&self, next: &Self) -> Option<Self> {
        let text = format!("{}{}", self.text, next.text);
        (first_length(&text) == text.len()).then(|| Self { line: self.line, ..Self::new(&text) })
    }

    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }
}

pub(super) fn tokens(mut text: &str, line: i64) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    while let trimmed = text.trim_start()
        && !trimmed.is_empty()
    {
        let (word, rest) = trimmed.split_at(first_length(trimmed));
        tokens.push(Token { follows_space: trimmed.len() < text.len(), line, ..Token::new(word) });
        text = rest;
    }
    tokens
}

fn first_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_number = matches!(bytes, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]);
    let is_decimal = is_number && !matches!(bytes, [b'0', b'x' | b'X', ..]);
    let belongs = |&at: &usize| match bytes[at] {
        b'.' => is_number,
        b'+' | b'-' => is_decimal && matches!(bytes[at - 1], b'e' | b'E'),
        byte => byte == b'_' || byte.is_ascii_alphanumeric(),
    };
    match (0..bytes.len()).take_while(belongs).count() {
        0 => (OPERATORS.iter().find(|operator| text.starts_with(**operator)))
            .map_or(text.ceil_char_boundary(1), |operator| operator.len()),
        length => length,
    }
}

/// The value of a decimal, octal or hexadecimal literal.
pub fn integer(text: &str) -> Option<i64> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    i64::from_str_radix(digits.trim_end_matches(['u', 'U']), radix).ok()
}
