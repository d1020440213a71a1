//! Counts the private memory that one invocation needs, since a driver crashes when that outgrows its stack.
//!
//! Compilers inline every call, so a function's variables count once for each. A length that is not simple enough to
//! be worked out here is left to the compiler: such variables share the room that the others leave, and a static
//! assertion holds each to its share.

use std::collections::HashMap;
use std::rc::Rc;

use super::super::preprocess::integer;
use super::super::syntax::{Expression, Qualifiers};
use super::types::{Base, Length, Type};
use super::{Guard, Symbol};

/// Of the arrays and structs of one invocation.
pub const MAX_PRIVATE_BYTES: u64 = 64 << 10;
/// A table of constants is shared, but the compiler still has to hold it.
const LARGEST_FREE_TABLE_BYTES: u64 = 1 << 20;
/// What is no larger than a matrix lives in registers.
const LARGEST_FREE_BYTES: u64 = 64;
/// The bytes that a variable of unknown size may have.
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

    /// What the static assertions compare with.
    pub(super) fn declaration(self) -> String {
        let share = MAX_PRIVATE_BYTES.saturating_sub(self.bytes) / self.unknown.max(1);
        format!("const highp float {SHARE} = {share}.0;\n")
    }
}

#[derive(Default)]
pub(super) struct Ledger<'a> {
    /// The one that is being printed, or nothing at the global scope.
    pub function: &'a str,
    /// The variables and the calls of each function. Overloads count as one.
    functions: HashMap<&'a str, (PrivateMemory, Vec<&'a str>)>,
    structs: HashMap<usize, Size>,
    /// Of whole constants and of lengths, by the names that they are printed with.
    values: HashMap<Rc<str>, u64>,
    /// For each array of no length, the length that its subscripts have given it.
    implicit_lengths: HashMap<String, u64>,
}

impl<'a> Ledger<'a> {
    pub fn note_call(&mut self, name: &'a str) {
        self.functions.entry(self.function).or_default().1.push(name);
    }

    /// The globals, and `main` with all that it calls.
    pub fn total(&self) -> PrivateMemory {
        let mut totals: HashMap<&str, PrivateMemory> = HashMap::new();
        // A chain of calls may be too long for recursion.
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

/// Whether each invocation has its own copy of what is declared so.
pub(super) fn is_private(qualifiers: &Qualifiers<'_>) -> bool {
    !["uniform", "buffer", "shared"].iter().any(|word| qualifiers.has(word))
}

impl<'a> Guard<'a> {
    /// Counts a variable. Its lengths must have been declared.
    pub(super) fn count_variable(&mut self, kind: &Type<'_>) {
        self.count(self.ledger.size_of(kind));
    }

    pub(super) fn count_constant(&mut self, kind: &Type<'_>) {
        match self.ledger.size_of(kind) {
            Size::Bytes(..=LARGEST_FREE_TABLE_BYTES) => {}
            size => self.count(size),
        }
    }

    /// Counts what a constant subscript adds to an array of no length.
    pub(super) fn count_subscript(&mut self, array: &str, element: &Type<'_>, index: &str) {
        let added = match self.ledger.length(index) {
            Size::Bytes(index) => {
                let length = self.ledger.implicit_lengths.entry(array.to_owned()).or_default();
                Size::Bytes(index.saturating_sub(std::mem::replace(length, index.max(*length))))
            }
            unknown => unknown,
        };
        self.count(self.ledger.size_of(element).combined(added, '*'));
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
        let own = &mut self.ledger.functions.entry(self.ledger.function).or_default().0;
        *own = own.plus(added);
    }

    pub(super) fn measure_struct(&mut self, index: usize) {
        let mut members: Vec<_> = self.structs[index].iter().collect();
        // The printed text must not depend on a hash.
        members.sort_unstable_by_key(|member| member.0);
        let sizes = members.into_iter().map(|(_, member)| self.ledger.size_of(&member.kind));
        let mut size = sizes.fold(Size::Bytes(0), |sum, size| sum.combined(size, '+'));
        if let Size::Unknown(bytes) = &size {
            let name = self.new_name();
            self.hoisted += &format!("const highp float {name} = {bytes};\n");
            size = Size::Unknown(name.to_string());
        }
        self.ledger.structs.insert(index, size);
    }

    /// Notes the value of a whole constant or a length, if it is known.
    pub(super) fn note_value(&mut self, name: &Rc<str>, value: Option<u64>) {
        self.ledger.values.extend(value.map(|value| (name.clone(), value)));
    }

    /// The value of simple arithmetic on whole numbers, in which nothing is negative or overflows.
    pub(super) fn evaluate(&self, expression: &Expression<'a>) -> Option<u64> {
        let value = match expression {
            Expression::Number(text) => integer(text)?.try_into().ok()?,
            Expression::Name(name) => match self.find(name)? {
                Symbol::Variable(variable) => *self.ledger.values.get(&variable.name)?,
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

/// Applies some operators from the left. Each term has the operator that comes before it.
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
