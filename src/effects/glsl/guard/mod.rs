//! Adds a bounds check to every array, vector and matrix index in a compute shader.
//!
//! OpenGL does not check indices, and on a software rasteriser a shader's memory is this process's memory. So
//! the shader is parsed, and the compiler gets only what is printed from the syntax tree. Three things make
//! that sound:
//!
//! - One function prints every index, whatever is indexed. It clamps all but those that GLSL requires the
//!   compiler to check, which are constants within a length known at compile time.
//! - Each local variable, struct and array length gets a unique name, so the compiler cannot resolve a name
//!   differently from this module.
//! - Only declared types are used. Where a type would have to be inferred, the compiler picks among generated
//!   overloads that each clamp to their own length.
//!
//! An out-of-bounds read therefore returns the last element. A write goes to a temporary, and is stored only if
//! clamping changed no index. Images need no check, because OpenGL ignores out-of-bounds image accesses.

mod calls;
mod declarations;
mod expressions;
mod memory;
mod statements;
mod types;

use std::collections::HashMap;
use std::rc::Rc;

use self::calls::Signature;
use self::memory::MemoryCounter;
pub use self::memory::{MAX_PRIVATE_BYTES, PrivateMemory};
use self::types::{Access, Base, Length, Numeric, Type};
use super::preprocess::Preprocessed;
use super::syntax::{Result, parse};

/// The prefix of every generated name.
const PREFIX: &str = "cna_Safe";
/// The clamp function. It calls no built-in function, because a shader may shadow any of them.
const CLAMP: &str = "highp uint cna_SafeIndex(highp uint index, highp int count) {
    return count < 1 ? 0u : index < uint(count) ? index : uint(count - 1);
}
";
/// The limit on bytes printed plus items visited. A short source could otherwise cause unbounded work.
const MAX_WORK: usize = 1 << 25;

#[derive(Debug)]
pub struct Guarded {
    pub text: String,
    /// The format in each image's layout qualifier, by the image's name.
    pub image_formats: HashMap<String, String>,
    /// The caller must check `bytes` against [`MAX_PRIVATE_BYTES`]. `text` fails to compile if the variables of
    /// unknown size exceed the rest of that limit.
    pub memory: PrivateMemory,
}

impl Guarded {
    /// Rewrites `source`. The error describes the construct that could not be checked.
    pub fn new(source: &Preprocessed) -> Result<Self> {
        source.fault.clone().map_or(Ok(()), Err)?;
        if source.head.contains("bindless") {
            return Err("a bindless texture's handle cannot be checked".to_owned());
        }
        if let Some(name) = source.tokens.iter().find(|token| token.starts_with(PREFIX)) {
            return Err(format!("the name `{name:.200}` is reserved"));
        }
        let mut guard = Guard {
            is_es: source.version.is_es,
            numerics: Numeric::available(source),
            scopes: vec![HashMap::new()],
            ..Guard::default()
        };
        let mut text = String::new();
        for statement in &parse(&source.tokens)? {
            let printed = guard.statement(statement)?;
            text.extend([std::mem::take(&mut guard.helpers), printed]);
        }
        let memory = guard.memory_counter.total();
        let text = [&source.head, CLAMP, &memory.declaration(), &text].concat();
        Ok(Self { text, image_formats: guard.image_formats, memory })
    }
}

#[derive(Clone)]
struct Variable<'a> {
    /// The printed name.
    name: Rc<str>,
    kind: Type<'a>,
    access: Access,
}

#[derive(Clone)]
enum Symbol<'a> {
    Variable(Variable<'a>),
    Struct(usize),
}

#[derive(Default)]
struct Guard<'a> {
    is_es: bool,
    /// The scalar, vector and matrix types available to the shader.
    numerics: Vec<Numeric>,
    /// The scope stack, with the global scope first.
    scopes: Vec<HashMap<&'a str, Symbol<'a>>>,
    /// The members of each struct, and of each block that has an instance name.
    structs: Vec<HashMap<&'a str, Variable<'a>>>,
    functions: HashMap<&'a str, Vec<Rc<Signature<'a>>>>,
    /// The generated constant for each expression that is used as a global array's length.
    global_lengths: HashMap<String, Rc<str>>,
    /// Declarations that must come before the statement that is being printed.
    hoisted: String,
    /// Functions that must come before the global declaration that is being printed.
    helpers: String,
    /// The name of each set of helper overloads, keyed by its text with a placeholder for the name.
    helper_names: HashMap<String, Rc<str>>,
    image_formats: HashMap<String, String>,
    memory_counter: MemoryCounter<'a>,
    names: usize,
    work: usize,
}

impl<'a> Guard<'a> {
    fn spend(&mut self, work: usize) -> Result<()> {
        self.work += work;
        if self.work > MAX_WORK {
            return Err(format!("its bounds checks would exceed the limit of {MAX_WORK} bytes"));
        }
        Ok(())
    }

    fn new_name(&mut self) -> Rc<str> {
        self.names += 1;
        format!("{PREFIX}{}", self.names).into()
    }

    fn is_global(&self) -> bool {
        self.scopes.len() == 1
    }

    fn find(&self, name: &str) -> Option<&Symbol<'a>> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    fn declare(&mut self, name: &'a str, symbol: Symbol<'a>) {
        self.scopes.last_mut().expect("the global scope stays").insert(name, symbol);
    }

    fn scoped<T>(&mut self, print: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(HashMap::new());
        let printed = print(self);
        self.scopes.pop();
        printed
    }

    /// A type as written in a generated declaration, with `highp` in GLSL ES.
    fn full_type(&self, kind: &Type<'_>) -> String {
        let has_precision = matches!(kind.base, Base::Numeric(numeric) if numeric.has_precision());
        format!("{}{kind}", if self.is_es && has_precision { "highp " } else { "" })
    }

    /// Declares a temporary. GLSL has no recursion, so nothing else uses it while its expression is evaluated.
    fn temporary(&mut self, kind: &Type<'_>) -> Result<Rc<str>> {
        let name = self.new_name();
        let declaration = format!("{} {name};\n", self.full_type(kind));
        self.hoisted += &declaration;
        self.count_variable(kind);
        self.spend(declaration.len()).map(|()| name)
    }

    /// An array length as a literal or a generated constant, which is valid wherever the array is in scope.
    fn fixed_length(&mut self, expression: String) -> Length {
        if super::preprocess::integer(&expression).is_some() {
            let number = expression.trim_end_matches(['u', 'U']);
            return Length::Fixed(number.into());
        }
        if let Some(name) = self.global_lengths.get(&expression) {
            return Length::Fixed(name.clone());
        }
        let name = self.new_name();
        self.hoisted += &format!("const highp int {name} = int({expression});\n");
        if self.is_global() {
            self.global_lengths.insert(expression, name.clone());
        }
        Length::Fixed(name)
    }

    /// Generates a function with an overload for each of `aggregates` and for each scalar, vector and matrix
    /// type, and returns its name. `define` returns an overload's result type and the text that follows its
    /// name.
    fn overloads(
        &mut self,
        aggregates: &[Type<'a>],
        define: fn(&Self, &Type<'a>) -> Option<(Type<'a>, String)>,
    ) -> Result<Rc<str>> {
        let numerics: Vec<Type<'a>> = self.numerics.iter().copied().map(Type::from).collect();
        let defined = numerics.iter().chain(aggregates).filter_map(|kind| define(self, kind));
        let mut texts: Vec<String> = defined
            .map(|(result, rest)| format!("{} @{rest}\n", self.full_type(&result)))
            .collect();
        texts.sort();
        texts.dedup();
        let text = texts.concat();
        self.spend(text.len() / 16 + aggregates.len())?;
        if let Some(name) = self.helper_names.get(&text) {
            return Ok(name.clone());
        }
        self.spend(text.len())?;
        let name = self.new_name();
        self.helpers += &text.replace('@', &name);
        self.helper_names.insert(text, name.clone());
        Ok(name)
    }
}
