//! The syntax tree of a shader, and its parser.
//!
//! The parser takes preprocessed tokens. It follows the grammar of GLSL 4.60 and ES 3.20 without subroutines,
//! and leaves semantic checks to the compiler. Constructs that repeat without nesting are stored as lists, so
//! that the tree's depth is bounded.

mod expressions;
mod statements;

pub use self::statements::QUALIFIERS;

/// The nesting limit for brackets, blocks and right-associative operators.
const MAX_DEPTH: usize = 128;
/// The maximum number of dimensions of one array.
const MAX_DIMENSIONS: usize = 32;

/// The error describes what could not be parsed.
pub type Result<T> = std::result::Result<T, String>;

/// An array's dimensions, outermost first. `None` is `[]`.
pub type Lengths<'a> = Vec<Option<Expression<'a>>>;

#[derive(Debug)]
pub enum Expression<'a> {
    Number(&'a str),
    Name(&'a str),
    /// A function call or a constructor.
    Call(&'a str, Vec<Self>),
    ArrayConstructor(&'a str, Lengths<'a>, Vec<Self>),
    /// An initialiser in braces.
    List(Vec<Self>),
    Selection(Box<Self>, Vec<Selector<'a>>),
    Unary(&'a str, Box<Self>),
    /// `++` or `--`.
    Step {
        operator: &'a str,
        is_prefix: bool,
        operand: Box<Self>,
    },
    /// A chain of binary operators of any precedence, in source order.
    Binary(Box<Self>, Vec<(&'a str, Self)>),
    Conditional(Box<[Self; 3]>),
    Assignment(&'a str, Box<[Self; 2]>),
    Sequence(Vec<Self>),
}

#[derive(Debug)]
pub enum Selector<'a> {
    Index(Expression<'a>),
    /// A member or a swizzle.
    Field(&'a str),
    Length,
}

#[derive(Debug, Default)]
pub struct Qualifiers<'a> {
    pub layout: Vec<(&'a str, Option<Expression<'a>>)>,
    pub words: Vec<&'a str>,
}

impl Qualifiers<'_> {
    pub fn has(&self, word: &str) -> bool {
        self.words.contains(&word)
    }

    fn is_empty(&self) -> bool {
        self.layout.is_empty() && self.words.is_empty()
    }
}

#[derive(Debug)]
pub enum Specifier<'a> {
    Named(&'a str),
    Struct(Option<&'a str>, Vec<Declaration<'a>>),
}

#[derive(Debug)]
pub struct Declarator<'a> {
    /// Empty for an unnamed parameter.
    pub name: &'a str,
    pub lengths: Lengths<'a>,
    pub initializer: Option<Expression<'a>>,
}

#[derive(Debug)]
pub struct Declaration<'a> {
    pub qualifiers: Qualifiers<'a>,
    pub specifier: Specifier<'a>,
    /// The dimensions written after the type, which are inner to each declarator's dimensions.
    pub lengths: Lengths<'a>,
    pub declarators: Vec<Declarator<'a>>,
}

#[derive(Debug)]
pub struct Block<'a> {
    pub qualifiers: Qualifiers<'a>,
    pub name: &'a str,
    pub members: Vec<Declaration<'a>>,
    pub instance: Option<Declarator<'a>>,
}

#[derive(Debug)]
pub struct Function<'a> {
    /// The return type, as a declaration with no declarators.
    pub result: Declaration<'a>,
    pub name: &'a str,
    /// Each has one declarator.
    pub parameters: Vec<Declaration<'a>>,
    /// `None` for a prototype.
    pub body: Option<Vec<Statement<'a>>>,
}

/// A `for` or a `while`.
#[derive(Debug)]
pub struct Loop<'a> {
    pub start: Statement<'a>,
    /// The condition, with the name of the `bool` that it declares, if any.
    pub condition: Option<(Option<&'a str>, Expression<'a>)>,
    pub step: Option<Expression<'a>>,
    pub body: Statement<'a>,
}

#[derive(Debug)]
pub enum Statement<'a> {
    Empty,
    Declaration(Box<Declaration<'a>>),
    Block(Box<Block<'a>>),
    Function(Box<Function<'a>>),
    /// Sets default qualifiers, or adds qualifiers to variables that are already declared.
    Qualification(Qualifiers<'a>, Vec<&'a str>),
    /// The precision and the type.
    Precision(&'a str, &'a str),
    Expression(Expression<'a>),
    Compound(Vec<Self>),
    /// The `if` and each `else if`, and then the `else`.
    If(Vec<(Expression<'a>, Self)>, Box<Self>),
    Switch(Expression<'a>, Vec<Self>),
    /// `None` is `default`.
    Case(Option<Expression<'a>>),
    Loop(Box<Loop<'a>>),
    DoWhile(Box<Self>, Expression<'a>),
    Jump(&'a str, Option<Expression<'a>>),
}

/// Parses the global declarations and the functions.
pub fn parse(tokens: &[String]) -> Result<Vec<Statement<'_>>> {
    let (mut parser, mut statements) = (Parser { tokens, at: 0, depth: 0 }, Vec::new());
    while parser.at < tokens.len() {
        statements.push(if parser.eat(";") { Statement::Empty } else { parser.declaration()? });
    }
    Ok(statements)
}

pub fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

struct Parser<'a> {
    tokens: &'a [String],
    at: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// Returns the empty string past the end.
    fn peek(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.at + ahead).map_or("", String::as_str)
    }

    fn next_if(&mut self, test: impl FnOnce(&str) -> bool) -> Option<&'a str> {
        let token = Some(self.peek(0)).filter(|token| test(token))?;
        self.at += 1;
        Some(token)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.next_if(|next| next == token).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn name(&mut self) -> Result<&'a str> {
        self.next_if(is_name).ok_or_else(|| self.expected("a name"))
    }

    fn expected(&self, what: &str) -> String {
        let near = &self.tokens[self.at.saturating_sub(6)..self.tokens.len().min(self.at + 1)];
        format!("{what} was expected at the end of `{:.200}`", near.join(" "))
    }

    fn nested<T>(&mut self, parse: fn(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(format!("it nests deeper than the limit of {MAX_DEPTH}"));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Parses a comma-separated list, and consumes `end`.
    fn list<T>(&mut self, end: &str, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items: Vec<T> = Vec::new();
        while !self.eat(end) {
            items.push(item(self)?);
            if self.peek(0) != end {
                self.expect(",")?;
            }
        }
        Ok(items)
    }

    /// Parses a list in round brackets, where `void` means no items.
    fn parameter_list<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("(")?;
        self.at += usize::from([self.peek(0), self.peek(1)] == ["void", ")"]);
        self.list(")", item)
    }

    fn lengths(&mut self) -> Result<Lengths<'a>> {
        let mut lengths = Lengths::new();
        while self.eat("[") {
            lengths.push(self.optional_expression("]")?);
        }
        checked(lengths)
    }
}

fn checked(lengths: Lengths<'_>) -> Result<Lengths<'_>> {
    match lengths.len() {
        ..=MAX_DIMENSIONS => Ok(lengths),
        count => Err(format!("an array has {count} dimensions; the limit is {MAX_DIMENSIONS}")),
    }
}
