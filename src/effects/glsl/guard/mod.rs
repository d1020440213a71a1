//! Rewrites a compute shader so that no subscript leaves its array, vector or matrix.
//!
//! OpenGL checks no subscript, and on a software rasterizer a shader's memory is this process's. So the
//! shader is parsed, and the compiler gets only what is printed from the tree. Three things make that
//! sound:
//!
//! - One function prints every subscript, whatever it is applied to. It clamps all but those that
//!   GLSL has the compiler check, which are constants within a length that is known when compiling.
//! - Each local variable, struct and array length gets a name of its own. So the compiler cannot take
//!   a name for anything but what it was taken for here.
//! - A type is used only if it was declared. Where it would have to be inferred, the compiler picks
//!   among overloads that each clamp to their own length.
//!
//! A read past the end therefore gives the last element. A write goes to a temporary, and is stored
//! only if clamping changed no subscript. Images need nothing: OpenGL ignores an access outside one.

mod calls;
mod declarations;
mod expressions;
mod memory;
mod statements;
mod types;

use std::collections::HashMap;
use std::rc::Rc;

use self::calls::Signature;
use self::memory::Ledger;
pub use self::memory::{MAX_PRIVATE_BYTES, PrivateMemory};
use self::types::{Access, Base, Length, Numeric, Type};
use super::preprocess::Preprocessed;
use super::syntax::{Result, parse};

/// Starts each name that is made here.
const PREFIX: &str = "cna_Safe";
/// It calls no built-in function, as a shader may hide any of those.
const CLAMP: &str = "highp uint cna_SafeIndex(highp uint index, highp int count) {
    return count < 1 ? 0u : index < uint(count) ? index : uint(count - 1);
}
";
/// In bytes that are printed and items that are visited. A short source can ask for any number.
const MAX_WORK: usize = 1 << 25;

#[derive(Debug)]
pub struct Guarded {
    pub text: String,
    /// By an image's name, the format that its layout gives.
    pub image_formats: HashMap<String, String>,
    /// The caller must hold its bytes to [`MAX_PRIVATE_BYTES`]. The text fails to compile if the rest passes that.
    pub memory: PrivateMemory,
}

impl Guarded {
    /// The error says what could not be followed.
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
        let memory = guard.ledger.total();
        let text = [&source.head, CLAMP, &memory.declaration(), &text].concat();
        Ok(Self { text, image_formats: guard.image_formats, memory })
    }
}

#[derive(Clone)]
struct Variable<'a> {
    /// As it is printed.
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
    /// The scalars, vectors and matrices that the shader may have.
    numerics: Vec<Numeric>,
    /// The global one comes first.
    scopes: Vec<HashMap<&'a str, Symbol<'a>>>,
    /// The members of each struct, and of each block that has an instance name.
    structs: Vec<HashMap<&'a str, Variable<'a>>>,
    functions: HashMap<&'a str, Vec<Rc<Signature<'a>>>>,
    /// The constant for each expression that has been a global array's length.
    global_lengths: HashMap<String, Rc<str>>,
    /// Declarations that must come before the statement that is being printed.
    hoisted: String,
    /// Functions that must come before the global declaration that is being printed.
    helpers: String,
    /// The name of each set of those, by their text without it.
    helper_names: HashMap<String, Rc<str>>,
    image_formats: HashMap<String, String>,
    ledger: Ledger<'a>,
    names: usize,
    work: usize,
}

impl<'a> Guard<'a> {
    fn spend(&mut self, work: usize) -> Result<()> {
        self.work += work;
        if self.work > MAX_WORK {
            return Err(format!("its checks would pass the limit of {MAX_WORK} bytes"));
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

    /// A type as a declaration of ours has it, with all the precision that a value can have.
    fn full_type(&self, kind: &Type<'_>) -> String {
        let has_precision = matches!(kind.base, Base::Numeric(numeric) if numeric.has_precision());
        format!("{}{kind}", if self.is_es && has_precision { "highp " } else { "" })
    }

    /// GLSL has no recursion, so nothing else uses it while its expression is being evaluated.
    fn temporary(&mut self, kind: &Type<'_>) -> Result<Rc<str>> {
        let name = self.new_name();
        let declaration = format!("{} {name};\n", self.full_type(kind));
        self.hoisted += &declaration;
        self.count_variable(kind);
        self.spend(declaration.len()).map(|()| name)
    }

    /// A length that means the same wherever the array can be named.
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

    /// The name of a function with an overload for each of `aggregates`, and for each scalar, vector
    /// and matrix. `define` gives an overload's result, and all that follows its name.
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
