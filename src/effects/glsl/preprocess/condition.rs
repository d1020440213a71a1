//! The arithmetic of `#if` and `#line`.

use super::tokens::{Token, integer};

/// The nesting limit for brackets and unary operators.
const MAX_DEPTH: usize = 256;
/// The binary operators, from lowest to highest precedence.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// Consumes and evaluates the expression at the start of macro-expanded tokens.
pub(super) fn evaluate(tokens: &mut &[Token]) -> Option<i64> {
    binary(tokens, 0, 0)
}

/// Precedence climbing: parses while the operators are of `least_level` or above.
fn binary(tokens: &mut &[Token], least_level: usize, depth: usize) -> Option<i64> {
    let mut left = unary(tokens, depth + 1)?;
    while let Some((operator, rest)) = tokens.split_first()
        && let Some(level) = LEVELS.iter().position(|level| level.contains(&&*operator.text))
        && level >= least_level
    {
        *tokens = rest;
        let right = binary(tokens, level + 1, depth + 1)?;
        left = match &*operator.text {
            "||" => (left != 0 || right != 0).into(),
            "&&" => (left != 0 && right != 0).into(),
            "|" => left | right,
            "^" => left ^ right,
            "&" => left & right,
            "==" => (left == right).into(),
            "!=" => (left != right).into(),
            "<" => (left < right).into(),
            ">" => (left > right).into(),
            "<=" => (left <= right).into(),
            ">=" => (left >= right).into(),
            "<<" => left.wrapping_shl(right as u32),
            ">>" => left.wrapping_shr(right as u32),
            "+" => left.wrapping_add(right),
            "-" => left.wrapping_sub(right),
            "*" => left.wrapping_mul(right),
            // The compiler reports a division by zero where it matters.
            "/" => left.checked_div(right).unwrap_or(0),
            _ => left.checked_rem(right).unwrap_or(0),
        };
    }
    Some(left)
}

fn unary(tokens: &mut &[Token], depth: usize) -> Option<i64> {
    let text = &*tokens.split_off_first().filter(|_| depth < MAX_DEPTH)?.text;
    match text {
        "(" => {
            binary(tokens, 0, depth).filter(|_| tokens.split_off_first().is_some_and(|t| t.is(")")))
        }
        "+" => unary(tokens, depth + 1),
        "-" => unary(tokens, depth + 1).map(i64::wrapping_neg),
        "~" => unary(tokens, depth + 1).map(|value| !value),
        "!" => unary(tokens, depth + 1).map(|value| (value == 0).into()),
        // An undefined name evaluates to 0.
        _ if text.starts_with(|c: char| c == '_' || c.is_ascii_alphabetic()) => Some(0),
        _ => integer(text),
    }
}
