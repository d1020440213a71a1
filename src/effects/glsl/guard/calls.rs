//! Prints calls. An `out` or `inout` argument goes through a temporary, which is stored after the call.

use std::rc::Rc;

use super::super::syntax::{Expression, Lengths, Result};
use super::expressions::{Indices, Known, Value, joined, store};
use super::types::{Access, Base, Length, Numeric, Type};
use super::{Guard, Symbol};

/// The built-in functions whose result is constant if their arguments are.
const FOLDED: &str = "radians degrees sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh pow \
    exp log exp2 log2 sqrt inversesqrt abs sign floor trunc round roundEven ceil fract mod min max clamp \
    mix step smoothstep isnan isinf floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat fma \
    ldexp packUnorm2x16 packSnorm2x16 packUnorm4x8 packSnorm4x8 packHalf2x16 packDouble2x32 \
    unpackUnorm2x16 unpackSnorm2x16 unpackUnorm4x8 unpackSnorm4x8 unpackHalf2x16 unpackDouble2x32 length \
    distance dot cross normalize faceforward reflect refract matrixCompMult outerProduct transpose \
    determinant inverse lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual any all not \
    bitfieldExtract bitfieldInsert bitfieldReverse bitCount findLSB findMSB";

/// Whether a function reads an argument, writes it, or both.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    In,
    Out,
    InOut,
    /// The candidate overloads disagree.
    Unknown,
}

impl Direction {
    fn of_built_in(name: &str, position: usize) -> Self {
        match (name, position) {
            ("modf" | "frexp", 1) | ("uaddCarry" | "usubBorrow", 2) => Self::Out,
            ("umulExtended" | "imulExtended", 2 | 3) => Self::Out,
            _ if name.starts_with("sparse") => Self::Unknown,
            _ => Self::In,
        }
    }

    fn or(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Out, Self::InOut) | (Self::InOut, Self::Out) => Self::InOut,
            _ => Self::Unknown,
        }
    }
}

/// One overload of one of the shader's functions.
pub(super) struct Signature<'a> {
    pub result: Type<'a>,
    pub parameters: Vec<(Direction, Type<'a>)>,
}

impl<'a> Signature<'a> {
    fn may_take(&self, arguments: &[Argument<'a>]) -> bool {
        self.parameters.iter().zip(arguments).all(|((_, wanted), (given, _))| match &given.kind {
            Known::Exactly(given) => given.has_shape_of(wanted),
            Known::Among(aggregates) => !wanted.is_aggregate() || !aggregates.is_empty(),
        })
    }
}

type Argument<'a> = (Value<'a>, Indices);

fn is_atomic(name: &str) -> bool {
    name.starts_with("atomic")
}

impl<'a> Guard<'a> {
    pub(super) fn call(
        &mut self,
        name: &'a str,
        expressions: &[Expression<'a>],
        is_used: bool,
    ) -> Result<Value<'a>> {
        let is_type = match self.find(name) {
            Some(Symbol::Struct(_)) => true,
            _ => !self.functions.contains_key(name) && Numeric::named(name).is_some(),
        };
        if is_type {
            let kind = Type { base: self.base_named(name), lengths: Vec::new() };
            return Ok(constructed(kind, &self.values(expressions)?));
        }
        self.memory_counter.record_call(name);
        let mut overloads = self.functions.get(name).cloned().unwrap_or_default();
        self.spend(overloads.len() * (expressions.len() + 1))?;
        overloads.retain(|overload| overload.parameters.len() == expressions.len());

        let mut arguments: Vec<Argument<'a>> = Vec::new();
        for (at, expression) in expressions.iter().enumerate() {
            let may_write = at == 0 && is_atomic(name)
                || Direction::of_built_in(name, at) != Direction::In
                || overloads.iter().any(|overload| overload.parameters[at].0 != Direction::In);
            arguments.push(match may_write {
                true => self.target(expression)?,
                false => (self.value(expression)?, Indices::default()),
            });
        }
        overloads.retain(|overload| overload.may_take(&arguments));
        self.resolved_call(name, &overloads, &arguments, is_used)
    }

    /// Prints a call to one of `overloads`, or to a built-in function if that is empty.
    fn resolved_call(
        &mut self,
        name: &str,
        overloads: &[Rc<Signature<'a>>],
        arguments: &[Argument<'a>],
        is_used: bool,
    ) -> Result<Value<'a>> {
        if overloads.is_empty()
            && is_atomic(name)
            && let Some(text) = self.atomic(name, arguments)?
        {
            return Ok(Value::result(text, Known::numeric(), false));
        }
        let (mut passed, mut stores): (Vec<String>, String) = Default::default();
        for (at, argument) in arguments.iter().enumerate() {
            let directions = overloads.iter().map(|overload| overload.parameters[at].0);
            let direction = directions.reduce(Direction::or);
            let direction = direction.unwrap_or_else(|| Direction::of_built_in(name, at));
            passed.push(self.pass(argument, direction, &mut stores)?);
        }
        let results = overloads.iter().map(|overload| overload.result.clone());
        let results: Rc<[Type<'a>]> = results.filter(Type::is_aggregate).collect();
        let mut text = format!("{name}({})", passed.join(", "));
        if !stores.is_empty() && is_used {
            // Arguments are evaluated in order, so this helper preserves the result while the stores run.
            let first = self.overloads(&results, |this, kind| {
                let rest =
                    format!("({} result, bool later) {{ return result; }}", this.full_type(kind));
                Some((kind.clone(), rest))
            })?;
            text = format!("{first}({text}, ({stores}true))");
        } else if !stores.is_empty() {
            text = format!("({text}, {stores}true)");
        }
        let is_constant = overloads.is_empty()
            && arguments.iter().all(|(value, _)| value.is_constant())
            && FOLDED.split(' ').any(|folded| folded == name);
        Ok(Value::result(text, Known::Among(results), is_constant))
    }

    /// Returns the argument's text. Stores that must follow the call are appended to `stores`, each with a comma.
    fn pass(
        &mut self,
        (value, indices): &Argument<'a>,
        direction: Direction,
        stores: &mut String,
    ) -> Result<String> {
        let (Indices { setup, .. }, target) = (indices, &value.text);
        let Some(mut condition) = indices.in_range() else { return Ok(target.clone()) };
        let kind = match &value.kind {
            Known::Exactly(kind) if direction != Direction::In && value.access.is_writable() => {
                kind
            }
            _ => return Ok(format!("({setup}{target})")),
        };
        // The temporary is an array of one element, because an array index is the only place in an l-value
        // where the setup code can be evaluated.
        let lengths = [Length::Fixed("1".into())].into_iter().chain(kind.lengths.clone()).collect();
        let held = self.temporary(&Type { base: kind.base, lengths })?;
        let load = match direction {
            _ if value.access == Access::Write => String::new(),
            Direction::InOut => format!("{held}[0] = {target}, "),
            // Storing back a value that was only read could undo another invocation's write.
            Direction::Unknown => {
                let old = self.temporary(kind)?;
                condition += &format!(" && {held}[0] != {old}");
                format!("{held}[0] = {old} = {target}, ")
            }
            _ => String::new(),
        };
        *stores += &(store(&condition, target, &format!("{held}[0]")) + ", ");
        Ok(format!("{held}[({setup}{load}0)]"))
    }

    /// An atomic function cannot use a temporary. With an out-of-bounds index it is skipped, and the result is
    /// zero.
    fn atomic(&mut self, name: &str, arguments: &[Argument<'a>]) -> Result<Option<String>> {
        let [(memory, indices), operands @ ..] = arguments else { return Ok(None) };
        let (Some(in_range), Known::Exactly(kind)) = (indices.in_range(), &memory.kind) else {
            return Ok(None);
        };
        let (mut setup, mut passed) = (indices.setup.clone(), memory.text.clone());
        for (operand, own) in operands {
            let held = self.temporary(kind)?;
            setup += &format!("{}{held} = {}, ", own.setup, operand.text);
            passed.extend([", ", &held]);
        }
        Ok(Some(format!("({setup}{in_range} ? {name}({passed}) : {kind}(0))")))
    }

    pub(super) fn array_constructor(
        &mut self,
        name: &'a str,
        written: &Lengths<'a>,
        arguments: &[Expression<'a>],
    ) -> Result<Value<'a>> {
        let arguments = self.values(arguments)?;
        let mut lengths = vec![Length::Fixed(arguments.len().to_string().into())];
        for (at, length) in written[1..].iter().enumerate() {
            let given = arguments.iter().find_map(|argument| match &argument.kind {
                Known::Exactly(kind) => kind.lengths.get(at),
                Known::Among(kinds) => kinds.first().filter(|_| kinds.len() == 1)?.lengths.get(at),
            });
            lengths.push(match (given, length) {
                (Some(given @ Length::Fixed(_)), _) => given.clone(),
                (_, Some(length)) => self.length(length)?,
                _ => return Err("an array constructor must state its inner dimensions".to_owned()),
            });
        }
        Ok(constructed(Type { base: self.base_named(name), lengths }, &arguments))
    }

    pub(super) fn base_named(&self, name: &'a str) -> Base<'a> {
        match self.find(name) {
            Some(&Symbol::Struct(index)) => Base::Struct(index),
            _ => Numeric::named(name).map_or(Base::Opaque(name), Base::Numeric),
        }
    }
}

fn constructed<'a>(kind: Type<'a>, arguments: &[Value<'a>]) -> Value<'a> {
    let text = format!("{kind}({})", joined(arguments));
    Value::result(text, Known::Exactly(kind), arguments.iter().all(Value::is_constant))
}
