//! Counts the private memory that one invocation needs, because a driver crashes if that overflows its stack.
//!
//! Compilers inline every call, so a function's variables count once for each call site. An array length that
//! is too complex to evaluate here is left to the compiler: such variables share the remaining budget equally,
//! and a static assertion checks each against its share.

use std::collections::HashMap;
use std::rc::Rc;

use super::super::preprocess::integer;
use super::super::syntax::{Expression, Qualifiers};
use super::types::{Base, Length, Type};
use super::{Guard, Symbol};

/// The limit on the arrays and structs of one invocation.
pub const MAX_PRIVATE_BYTES: u64 = 64 << 10;
/// A constant table up to this size is not counted. Invocations share it, but the compiler must still store it.
const LARGEST_FREE_TABLE_BYTES: u64 = 1 << 20;
/// A variable no larger than a `mat4` is assumed to live in registers, and is not counted.
const LARGEST_FREE_BYTES: u64 = 64;
/// The name of the GLSL constant that limits the bytes of each variable of unknown size.
const SHARE: &str = "cna_SafeShare";

#[derive(Clone)]
pub(super) enum Size {
    Bytes(u64),
    /// A constant float expression.
    Unknown(String),
}

impl Size {
    fn combined(self, other: Self, operator: char) -> Self {
        match (self, other, operator) {
            (Self::Bytes(a), Self::Bytes(b), '+') => Self::Bytes(a.saturating_add(b)),
            (Self::Bytes(a), Self::Bytes(b), _) => Self::Bytes(a.saturating_mul(b)),
            (a, b, _) => Self::Unknown(a.text() + &format!(" {operator} {}", b.text())),
        }
    }

    fn text(self) -> String {
        match self {
            Self::Bytes(bytes) => format!("{bytes}.0"),
            Self::Unknown(text) => text,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct PrivateMemory {
    pub bytes: u64,
    /// How many variables have a size that only the compiler knows.
    pub unknown: u64,
}

impl PrivateMemory {
    fn plus(self, other: Self) -> Self {
        let bytes = self.bytes.saturating_add(other.bytes);
        Self { bytes, unknown: self.unknown.saturating_add(other.unknown) }
    }

    /// Declares the constant that the static assertions compare with.
    pub(super) fn declaration(self) -> String {
        let share = MAX_PRIVATE_BYTES.saturating_sub(self.bytes) / self.unknown.max(1);
        format!("const highp float {SHARE} = {share}.0;\n")
    }
}

#[derive(Default)]
pub(super) struct MemoryCounter<'a> {
    /// The function that is being printed, or the empty string at global scope.
    pub function: &'a str,
    /// The variables and the calls of each function. Overloads count as one.
    functions: HashMap<&'a str, (PrivateMemory, Vec<&'a str>)>,
    structs: HashMap<usize, Size>,
    /// The values of integer constants and array lengths, by printed name.
    values: HashMap<Rc<str>, u64>,
    /// For each unsized array, the largest constant index so far.
    implicit_lengths: HashMap<String, u64>,
}

impl<'a> MemoryCounter<'a> {
    pub fn record_call(&mut self, name: &'a str) {
        self.functions.entry(self.function).or_default().1.push(name);
    }

    /// The memory of the globals, and of `main` with everything that it calls.
    pub fn total(&self) -> PrivateMemory {
        let mut totals: HashMap<&str, PrivateMemory> = HashMap::new();
        // Iterate, because a long call chain could overflow the stack.
        let mut pending: Vec<(&str, bool)> = vec![("", false), ("main", false)];
        while let Some((name, has_callees)) = pending.pop() {
            let Some((own, calls)) = self.functions.get(name) else { continue };
            if has_callees {
                let callees = calls.iter().filter_map(|call| totals.get(call).copied());
                totals.insert(name, callees.fold(*own, PrivateMemory::plus));
            } else if !totals.contains_key(name) {
                totals.insert(name, PrivateMemory::default());
                pending.push((name, true));
                pending.extend(calls.iter().map(|&call| (call, false)));
            }
        }
        let total = |name: &str| totals.get(name).copied().unwrap_or_default();
        total("").plus(total("main"))
    }

    fn length(&self, text: &str) -> Size {
        let literal = integer(text).and_then(|number| u64::try_from(number).ok());
        let known = literal.or_else(|| self.values.get(text).copied());
        known.map_or_else(|| Size::Unknown(format!("float({text})")), Size::Bytes)
    }

    fn size_of(&self, kind: &Type<'_>) -> Size {
        let element = match kind.base {
            Base::Numeric(numeric) => Size::Bytes(numeric.size_bytes()),
            Base::Struct(index) => self.structs.get(&index).cloned().unwrap_or(Size::Bytes(0)),
            Base::Opaque(_) => Size::Bytes(0),
        };
        kind.lengths.iter().fold(element, |size, length| match length {
            Length::Fixed(count) => size.combined(self.length(count), '*'),
            Length::Runtime(_) | Length::Implicit => size,
        })
    }
}

/// Whether each invocation has its own copy of a variable with these qualifiers.
pub(super) fn is_private(qualifiers: &Qualifiers<'_>) -> bool {
    !["uniform", "buffer", "shared"].iter().any(|word| qualifiers.has(word))
}

impl<'a> Guard<'a> {
    /// Counts a variable. Its lengths must have been declared.
    pub(super) fn count_variable(&mut self, kind: &Type<'_>) {
        self.count(self.memory_counter.size_of(kind));
    }

    pub(super) fn count_constant(&mut self, kind: &Type<'_>) {
        match self.memory_counter.size_of(kind) {
            Size::Bytes(..=LARGEST_FREE_TABLE_BYTES) => {}
            size => self.count(size),
        }
    }

    /// Counts the growth of an unsized array that a constant index implies.
    pub(super) fn count_constant_index(&mut self, array: &str, element: &Type<'_>, index: &str) {
        let added = match self.memory_counter.length(index) {
            Size::Bytes(index) => {
                let length =
                    self.memory_counter.implicit_lengths.entry(array.to_owned()).or_default();
                Size::Bytes(index.saturating_sub(std::mem::replace(length, index.max(*length))))
            }
            unknown => unknown,
        };
        self.count(self.memory_counter.size_of(element).combined(added, '*'));
    }

    fn count(&mut self, size: Size) {
        let added = match size {
            Size::Bytes(..=LARGEST_FREE_BYTES) => return,
            Size::Bytes(bytes) => PrivateMemory { bytes, unknown: 0 },
            Size::Unknown(bytes) => {
                let name = self.new_name();
                self.hoisted +=
                    &format!("struct {name} {{ highp int fits[{bytes} <= {SHARE} ? 1 : -1]; }};\n");
                PrivateMemory { bytes: 0, unknown: 1 }
            }
        };
        let own =
            &mut self.memory_counter.functions.entry(self.memory_counter.function).or_default().0;
        *own = own.plus(added);
    }

    pub(super) fn measure_struct(&mut self, index: usize) {
        let mut members: Vec<_> = self.structs[index].iter().collect();
        // Sort, so that the printed text does not depend on hash order.
        members.sort_unstable_by_key(|member| member.0);
        let sizes =
            members.into_iter().map(|(_, member)| self.memory_counter.size_of(&member.kind));
        let mut size = sizes.fold(Size::Bytes(0), |sum, size| sum.combined(size, '+'));
        if let Size::Unknown(bytes) = &size {
            let name = self.new_name();
            self.hoisted += &format!("const highp float {name} = {bytes};\n");
            size = Size::Unknown(name.to_string());
        }
        self.memory_counter.structs.insert(index, size);
    }

    /// Records the value of an integer constant or an array length, if it is known.
    pub(super) fn record_value(&mut self, name: &Rc<str>, value: Option<u64>) {
        self.memory_counter.values.extend(value.map(|value| (name.clone(), value)));
    }

    /// Evaluates simple integer arithmetic. Returns `None` if any step is negative or overflows.
    pub(super) fn evaluate(&self, expression: &Expression<'a>) -> Option<u64> {
        let value = match expression {
            Expression::Number(text) => integer(text)?.try_into().ok()?,
            Expression::Name(name) => match self.find(name)? {
                Symbol::Variable(variable) => *self.memory_counter.values.get(&variable.name)?,
                Symbol::Struct(_) => return None,
            },
            Expression::Call("int" | "uint", arguments) => self.evaluate(arguments.first()?)?,
            Expression::Binary(first, rest) => {
                let mut terms: Vec<(&str, u64)> = vec![("", self.evaluate(first)?)];
                for (operator, operand) in rest {
                    terms.push((operator, self.evaluate(operand)?));
                }
                let precedence: [&[&str]; 3] = [&["*", "/", "%"], &["+", "-"], &["<<", ">>"]];
                let [(_, value)] = precedence.into_iter().try_fold(terms, applied)?[..] else {
                    return None;
                };
                value
            }
            _ => return None,
        };
        fitting(value)
    }
}

fn fitting(value: u64) -> Option<u64> {
    (value <= i32::MAX as u64).then_some(value)
}

/// Applies `operators` from left to right. Each term is paired with the operator that precedes it.
fn applied<'t>(terms: Vec<(&'t str, u64)>, operators: &[&str]) -> Option<Vec<(&'t str, u64)>> {
    let mut left: Vec<(&str, u64)> = Vec::new();
    for (operator, b) in terms {
        let Some((_, a)) = left.last_mut().filter(|_| operators.contains(&operator)) else {
            left.push((operator, b));
            continue;
        };
        *a = fitting(match operator {
            "*" => *a * b,
            "/" => a.checked_div(b)?,
            "%" => a.checked_rem(b)?,
            "+" => *a + b,
            "-" => a.checked_sub(b)?,
            _ if b >= 32 => return None,
            "<<" => *a << b,
            _ => *a >> b,
        })?;
    }
    Some(left)
}
