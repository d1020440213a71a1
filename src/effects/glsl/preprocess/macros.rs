//! `#define` and macro expansion.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::tokens::{Token, tokens};

/// The limit on token bytes that macro expansion may process for one source. A few lines could otherwise expand
/// without bound.
pub(super) const MAX_WORK: usize = 1 << 24;
/// The nesting limit for macros in macro arguments.
const MAX_DEPTH: usize = 64;

struct Macro {
    /// `None` for an object-like macro.
    parameters: Option<HashMap<Rc<str>, usize>>,
    body: Vec<Token>,
    is_expanding: Cell<bool>,
}

/// The remaining input as a stack, with the next item on top.
struct Input(Vec<Item>);

enum Item {
    Token(Token),
    EndOf(Rc<Macro>),
}

impl Input {
    fn next(&mut self) -> Option<Token> {
        loop {
            match self.0.pop()? {
                Item::Token(token) => return Some(token),
                Item::EndOf(ended) => ended.is_expanding.set(false),
            }
        }
    }

    fn put_back(&mut self, tokens: Vec<Token>) {
        self.0.extend(tokens.into_iter().rev().map(Item::Token));
    }
}

#[derive(Default)]
pub(super) struct Macros {
    all: HashMap<Rc<str>, Rc<Macro>>,
    /// The undefined `GL_` and `__` names seen so far, which only a driver may define.
    pub reserved: BTreeSet<Rc<str>>,
    /// Whether an `#if` is being expanded, where `defined` is an operator.
    pub is_in_condition: bool,
    pub has_read_line: bool,
    work: usize,
    depth: usize,
}

impl Macros {
    fn has(&mut self, name: &Rc<str>) -> bool {
        let has = self.all.contains_key(name) || &**name == "__LINE__";
        if !has && (name.starts_with("GL_") || name.starts_with("__")) {
            self.reserved.insert(name.clone());
        }
        has
    }

    pub fn forget(&mut self, name: &str) {
        self.all.remove(name);
    }

    pub fn predefine(&mut self, name: &str, body: &str) {
        self.define(&tokens(&format!("{name} {body}"), 0));
    }

    /// Defines a macro from the tokens that follow `#define`.
    pub fn define(&mut self, tokens: &[Token]) -> Option<()> {
        let (name, mut body) = tokens.split_first()?;
        let mut parameters: Option<HashMap<Rc<str>, usize>> = None;
        if body.first().is_some_and(|token| token.is("(") && !token.follows_space) {
            let end = body.iter().position(|token| token.is(")"))?;
            let names = body[1..end].iter().step_by(2).map(|token| token.text.clone());
            (parameters, body) = (Some(names.zip(0..).collect()), &body[end + 1..]);
        }
        let defined = Macro { parameters, body: body.to_vec(), is_expanding: false.into() };
        self.all.insert(name.text.clone(), Rc::new(defined));
        Some(())
    }

    pub fn expand(&mut self, tokens: Vec<Token>) -> Option<Vec<Token>> {
        self.spend(&tokens)?;
        let (mut input, mut output): (Input, Vec<Token>) = (Input(Vec::new()), Vec::new());
        input.put_back(tokens);
        while let Some(mut token) = input.next() {
            let Some(found) = self.live(&mut token) else {
                output.push(self.plain(token, &mut input)?);
                continue;
            };
            let mut arguments: Vec<Vec<Token>> = Vec::new();
            if let Some(parameters) = &found.parameters {
                let next = input.next();
                if !next.as_ref().is_some_and(|next| next.is("(")) {
                    input.put_back(next.into_iter().collect());
                    output.push(token);
                    continue;
                }
                arguments = self.arguments(&mut input)?;
                (arguments.len() == parameters.len().max(1)).then_some(())?;
            }
            let body = self.filled(&found, &arguments, token.line)?;
            found.is_expanding.set(true);
            input.0.push(Item::EndOf(found));
            input.put_back(body);
        }
        Some(output)
    }

    /// Expands a token that is not a macro: `__LINE__`, `defined`, or the token itself.
    fn plain(&mut self, token: Token, input: &mut Input) -> Option<Token> {
        if token.is("__LINE__") {
            self.has_read_line = true;
            return Some(Token::new(&token.line.to_string()));
        }
        if !(self.is_in_condition && token.is("defined")) {
            self.has(&token.text);
            return Some(token);
        }
        let mut name = input.next()?;
        if name.is("(") {
            name = input.next()?;
            input.next().filter(|next| next.is(")"))?;
        }
        Some(Token::new(if self.has(&name.text) { "1" } else { "0" }))
    }

    /// The macro that a token names, unless the token came from that macro's own expansion.
    fn live(&self, token: &mut Token) -> Option<Rc<Macro>> {
        let found = self.all.get(&token.text)?;
        token.is_unexpandable |= found.is_expanding.get();
        (!token.is_unexpandable).then(|| found.clone())
    }

    fn spend(&mut self, tokens: &[Token]) -> Option<()> {
        self.work += tokens.iter().map(|token| token.text.len() + 1).sum::<usize>() + 1;
        (self.work <= MAX_WORK).then_some(())
    }

    /// Reads a macro's arguments, up to the closing bracket. The opening bracket has been consumed.
    fn arguments(&mut self, input: &mut Input) -> Option<Vec<Vec<Token>>> {
        let (mut arguments, mut open): (Vec<Vec<Token>>, usize) = (vec![Vec::new()], 0);
        loop {
            let mut token = input.next()?;
            self.spend(std::slice::from_ref(&token))?;
            self.live(&mut token);
            match (&*token.text, open) {
                (")", 0) => return Some(arguments),
                (",", 0) => arguments.push(Vec::new()),
                (text, _) => {
                    open = open + usize::from(text == "(") - usize::from(text == ")");
                    arguments.last_mut()?.push(token);
                }
            }
        }
    }

    /// Substitutes arguments into a macro's body. An argument next to `##` is not expanded first.
    fn filled(&mut self, found: &Macro, arguments: &[Vec<Token>], line: i64) -> Option<Vec<Token>> {
        self.spend(&found.body)?;
        let (mut output, mut can_join): (Vec<Token>, bool) = (Vec::new(), false);
        let joins = |at: usize| found.body.get(at).is_some_and(|token| token.is("##"));
        for (at, token) in found.body.iter().enumerate().filter(|&(at, _)| !joins(at)) {
            let is_joined = joins(at.wrapping_sub(1));
            let mut piece = match found.parameters.as_ref().and_then(|all| all.get(&token.text)) {
                None => vec![Token { line, ..token.clone() }],
                Some(&index) if is_joined || joins(at + 1) => arguments.get(index)?.clone(),
                Some(&index) => self.expand_argument(arguments.get(index)?)?,
            };
            if is_joined
                && can_join
                && let Some(first) = piece.first_mut()
            {
                *first = output.pop()?.joined(first)?;
            }
            can_join = !piece.is_empty() || is_joined && can_join;
            self.spend(&piece)?;
            output.append(&mut piece);
        }
        Some(output)
    }

    fn expand_argument(&mut self, argument: &[Token]) -> Option<Vec<Token>> {
        (self.depth < MAX_DEPTH).then_some(())?;
        self.depth += 1;
        let expanded = self.expand(argument.to_vec());
        self.depth -= 1;
        expanded
    }
}
