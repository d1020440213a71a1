//! Prints expressions, with each array index clamped and each out-of-bounds write skipped.

use std::rc::Rc;

use super::super::preprocess::integer;
use super::super::syntax::{Expression, Result, Selector};
use super::types::{Access, Base, Length, Numeric, Type};
use super::{Guard, Symbol};

/// What is known of a value's type.
#[derive(Clone)]
pub(super) enum Known<'a> {
    Exactly(Type<'a>),
    /// The type is one of these structs and arrays, or a scalar, a vector or a matrix.
    Among(Rc<[Type<'a>]>),
}

impl Known<'_> {
    pub fn numeric() -> Self {
        Self::Among(Rc::new([]))
    }
}

/// A printed expression, which can be the operand of any operator.
pub(super) struct Value<'a> {
    pub text: String,
    pub kind: Known<'a>,
    pub access: Access,
    /// Whether the value is a variable, or a part of one that is selected with constant indices.
    is_static: bool,
}

impl<'a> Value<'a> {
    /// The result of an operator or a call.
    pub fn result(text: String, kind: Known<'a>, is_constant: bool) -> Self {
        Self { text, kind, access: Access::constant_if(is_constant), is_static: false }
    }

    pub fn is_constant(&self) -> bool {
        self.access == Access::Constant
    }
}

/// The array indices of an l-value. The l-value's text refers to temporaries instead, so it has no side effects
/// and can be repeated.
#[derive(Default)]
pub(super) struct Indices {
    /// Code that evaluates the indices into their temporaries. Each part ends with a comma.
    pub setup: String,
    checks: Vec<String>,
}

impl Indices {
    /// A condition that is true if all indices are in bounds, or `None` if no check is needed.
    pub fn in_range(&self) -> Option<String> {
        (!self.checks.is_empty()).then(|| self.checks.join(" && "))
    }
}

/// An expression that assigns `source` to `target` if `condition` is true.
pub(super) fn store(condition: &str, target: &str, source: &str) -> String {
    format!("({condition} && ({target} = {source}, true))")
}

pub(super) fn joined<'a, 'b: 'a>(values: impl IntoIterator<Item = &'a Value<'b>>) -> String {
    values.into_iter().map(|value| value.text.as_str()).collect::<Vec<&str>>().join(", ")
}

impl<'a> Guard<'a> {
    pub(super) fn value(&mut self, expression: &Expression<'a>) -> Result<Value<'a>> {
        match expression {
            Expression::Number(text) => Ok(Value::result((*text).into(), Known::numeric(), true)),
            Expression::Name(name) => Ok(self.name(name)),
            Expression::Call(name, arguments) => self.call(name, arguments, true),
            Expression::ArrayConstructor(name, lengths, arguments) => {
                self.array_constructor(name, lengths, arguments)
            }
            Expression::List(items) => self.list(items),
            Expression::Selection(base, selectors) => self.selection(base, selectors, None),
            Expression::Unary(operator, operand) => self.unary(operator, operand),
            Expression::Step { operator, is_prefix, operand } => {
                self.step(operator, *is_prefix, operand)
            }
            Expression::Binary(first, rest) => self.binary(first, rest),
            Expression::Conditional(parts) => self.conditional(parts),
            Expression::Assignment(operator, sides) => self.assignment(operator, sides),
            Expression::Sequence(parts) => self.sequence(parts),
        }
    }

    pub(super) fn values(&mut self, expressions: &[Expression<'a>]) -> Result<Vec<Value<'a>>> {
        let mut values: Vec<Value<'a>> = Vec::new();
        for expression in expressions {
            values.push(self.value(expression)?);
        }
        Ok(values)
    }

    /// Prints an expression whose value is unused. Only such an expression can be `void`.
    pub(super) fn effect(&mut self, expression: &Expression<'a>) -> Result<String> {
        match expression {
            Expression::Call(name, arguments) => Ok(self.call(name, arguments, false)?.text),
            Expression::Sequence(parts) => Ok(format!("({}true)", self.effects(parts)?)),
            Expression::Conditional(parts) => {
                let condition = self.value(&parts[0])?.text;
                let (first, second) = (self.effect(&parts[1])?, self.effect(&parts[2])?);
                Ok(format!("({condition} ? ({first}, true) : ({second}, true))"))
            }
            _ => Ok(self.value(expression)?.text),
        }
    }

    /// Prints expressions for their side effects, each followed by a comma.
    fn effects(&mut self, expressions: &[Expression<'a>]) -> Result<String> {
        let mut text = String::new();
        for expression in expressions {
            text += &(self.effect(expression)? + ", ");
        }
        Ok(text)
    }

    /// Prints an expression that may be assigned to.
    pub(super) fn target(&mut self, expression: &Expression<'a>) -> Result<(Value<'a>, Indices)> {
        let mut indices = Indices::default();
        Ok((self.operand(expression, Some(&mut indices))?, indices))
    }

    fn operand(
        &mut self,
        expression: &Expression<'a>,
        written: Option<&mut Indices>,
    ) -> Result<Value<'a>> {
        match expression {
            Expression::Selection(base, selectors) => self.selection(base, selectors, written),
            _ => self.value(expression),
        }
    }

    pub(super) fn name(&self, name: &str) -> Value<'a> {
        match self.find(name) {
            Some(Symbol::Variable(variable)) => Value {
                text: variable.name.to_string(),
                kind: Known::Exactly(variable.kind.clone()),
                access: variable.access,
                is_static: true,
            },
            Some(&Symbol::Struct(index)) => {
                Value::result(Base::Struct(index).to_string(), Known::numeric(), false)
            }
            None => {
                let is_constant = matches!(name, "true" | "false" | "gl_WorkGroupSize")
                    || name.starts_with("gl_Max")
                    || name.starts_with("gl_Min");
                Value {
                    is_static: true,
                    ..Value::result(name.into(), Known::numeric(), is_constant)
                }
            }
        }
    }

    fn selection(
        &mut self,
        base: &Expression<'a>,
        selectors: &[Selector<'a>],
        mut written: Option<&mut Indices>,
    ) -> Result<Value<'a>> {
        let mut value = self.operand(base, written.as_deref_mut())?;
        if let Expression::Number(number) = base {
            value.text = format!("({number})");
        }
        for selector in selectors {
            value = match selector {
                Selector::Index(index) => {
                    let index = self.value(index)?;
                    self.checked_index(value, index, written.as_deref_mut())?
                }
                Selector::Field(name) => self.field(value, name)?,
                Selector::Length => length_of(value),
            };
        }
        Ok(value)
    }

    fn field(&mut self, mut base: Value<'a>, name: &str) -> Result<Value<'a>> {
        if let Known::Among(kinds) = &base.kind {
            self.spend(kinds.len())?;
        }
        let member = |kind: &Type<'a>| match kind.base {
            Base::Struct(index) if kind.lengths.is_empty() => self.structs[index].get(name),
            _ => None,
        };
        base.kind = match &base.kind {
            Known::Exactly(kind) => match (member(kind), kind.numeric()) {
                (Some(member), _) => {
                    base.access = base.access.narrowed(member.access);
                    Known::Exactly(member.kind.clone())
                }
                (_, Some(numeric)) => Known::Exactly(numeric.swizzled(name.len()).into()),
                _ => return Err(format!("the member `{name:.200}` was not found")),
            },
            Known::Among(kinds) => {
                let members = kinds.iter().filter_map(member).map(|member| member.kind.clone());
                Known::Among(members.filter(Type::is_aggregate).collect())
            }
        };
        base.text.extend([".", name]);
        Ok(base)
    }

    /// Prints `base[index]`. Every array index in the source goes through this function.
    fn checked_index(
        &mut self,
        base: Value<'a>,
        index: Value<'a>,
        written: Option<&mut Indices>,
    ) -> Result<Value<'a>> {
        let (element, length) = match &base.kind {
            Known::Exactly(kind) => {
                kind.elements().ok_or_else(|| format!("a {kind:.200} cannot be indexed"))?
            }
            Known::Among(kinds) => return self.inferred_index(kinds.clone(), base, index),
        };
        let (is_constant, index) = (index.is_constant(), index.text);
        let written = written.filter(|_| base.access.is_writable());
        let clamped = match (&length, written) {
            (Length::Fixed(_), _) if integer(&index).is_some() => index,
            (Length::Implicit, _) if is_constant => {
                self.count_constant_index(&base.text, &element, &index);
                index
            }
            (Length::Implicit, _) => {
                return Err("an unsized array has an index that is not constant".to_owned());
            }
            // A function call would not be a constant expression.
            (Length::Fixed(count), None) if is_constant => {
                self.spend(index.len())?;
                format!("uint({index}) < uint({count}) ? uint({index}) : uint({count} - 1)")
            }
            (Length::Fixed(count) | Length::Runtime(count), None) => {
                self.spend(count.len())?;
                format!("cna_SafeIndex(uint({index}), {count})")
            }
            (Length::Fixed(count) | Length::Runtime(count), Some(written)) => {
                self.spend(count.len())?;
                let held = self.temporary(&Numeric::UINT.into())?;
                let clamped = format!("cna_SafeIndex({held}, {count})");
                written.setup += &format!("{held} = uint({index}), ");
                written.checks.push(format!("{clamped} == {held}"));
                clamped
            }
        };
        let access = if base.is_constant() && !is_constant { Access::Read } else { base.access };
        Ok(Value {
            text: base.text + "[" + &clamped + "]",
            kind: Known::Exactly(element),
            access,
            is_static: base.is_static && is_constant && !matches!(length, Length::Runtime(_)),
        })
    }

    /// Indexes a call result or a built-in variable, which is read-only and has a fixed length.
    fn inferred_index(
        &mut self,
        kinds: Rc<[Type<'a>]>,
        base: Value<'a>,
        index: Value<'a>,
    ) -> Result<Value<'a>> {
        self.spend(kinds.len())?;
        let is_constant = base.is_constant() && index.is_constant();
        let text = if is_constant || integer(&index.text).is_some() {
            base.text + "[" + &index.text + "]"
        } else {
            let element_at = self.overloads(&kinds, |this, kind| {
                let (element, Length::Fixed(count)) = kind.elements()? else { return None };
                let body = format!("return whole[cna_SafeIndex(index, {count})];");
                Some((
                    element,
                    format!("({} whole, highp uint index) {{ {body} }}", this.full_type(kind)),
                ))
            })?;
            self.spend(base.text.len() / 16)?;
            format!("{element_at}({}, uint({}))", base.text, index.text)
        };
        let elements = kinds.iter().filter_map(Type::elements).map(|(element, _)| element);
        Ok(Value::result(
            text,
            Known::Among(elements.filter(Type::is_aggregate).collect()),
            is_constant,
        ))
    }

    fn list(&mut self, items: &[Expression<'a>]) -> Result<Value<'a>> {
        let items = self.values(items)?;
        let text = format!("{{ {} }}", joined(&items));
        Ok(Value::result(text, Known::numeric(), items.iter().all(Value::is_constant)))
    }

    fn unary(&mut self, operator: &str, operand: &Expression<'a>) -> Result<Value<'a>> {
        let operand = self.value(operand)?;
        let text = format!("({operator}{})", operand.text);
        Ok(Value::result(text, Known::numeric(), operand.is_constant()))
    }

    fn binary(
        &mut self,
        first: &Expression<'a>,
        rest: &[(&str, Expression<'a>)],
    ) -> Result<Value<'a>> {
        let first = self.value(first)?;
        let (mut is_constant, mut text) = (first.is_constant(), format!("({}", first.text));
        for (operator, operand) in rest {
            let operand = self.value(operand)?;
            is_constant &= operand.is_constant();
            text.extend([" ", operator, " ", &operand.text]);
        }
        Ok(Value::result(text + ")", Known::numeric(), is_constant))
    }

    fn conditional(&mut self, parts: &[Expression<'a>; 3]) -> Result<Value<'a>> {
        let parts = self.values(parts)?;
        let text = format!("({} ? {} : {})", parts[0].text, parts[1].text, parts[2].text);
        // The two sides have one shape, though one may be converted to the other's scalar.
        let kind = copied(&parts[2]).and(copied(&parts[1]))?;
        Ok(Value::result(text, kind, parts.iter().all(Value::is_constant)))
    }

    fn sequence(&mut self, parts: &[Expression<'a>]) -> Result<Value<'a>> {
        let (last, first) = parts.split_last().expect("a sequence has two parts");
        let (effects, last) = (self.effects(first)?, self.value(last)?);
        Ok(Value::result(format!("({effects}{})", last.text), last.kind, false))
    }

    fn assignment(&mut self, operator: &str, sides: &[Expression<'a>; 2]) -> Result<Value<'a>> {
        let (target, indices) = self.target(&sides[0])?;
        let source = self.value(&sides[1])?.text;
        self.write(&target, &indices, operator != "=", |held| format!("{held} {operator} {source}"))
    }

    fn step(
        &mut self,
        operator: &str,
        is_prefix: bool,
        operand: &Expression<'a>,
    ) -> Result<Value<'a>> {
        let (target, indices) = self.target(operand)?;
        let (before, after) = if is_prefix { (operator, "") } else { ("", operator) };
        self.write(&target, &indices, true, |held| format!("{before}{held}{after}"))
    }

    /// Prints a bounds-checked write. `change` prints the operator applied to the l-value that it is given.
    fn write(
        &mut self,
        target: &Value<'a>,
        indices: &Indices,
        reads: bool,
        change: impl FnOnce(&str) -> String,
    ) -> Result<Value<'a>> {
        let text = match (indices.in_range(), &target.kind) {
            (Some(in_range), Known::Exactly(kind)) => {
                let (held, result) = (self.temporary(kind)?, self.temporary(kind)?);
                let load =
                    if reads { format!("{held} = {}, ", target.text) } else { String::new() };
                let store = store(&in_range, &target.text, &held);
                format!("({}{load}{result} = {}, {store}, {result})", indices.setup, change(&held))
            }
            _ => format!("({}{})", indices.setup, change(&target.text)),
        };
        Ok(Value::result(text, copied(target)?, false))
    }
}

fn length_of(base: Value<'_>) -> Value<'_> {
    let is_runtime = matches!(&base.kind, Known::Exactly(kind) if matches!(kind.lengths[..], [Length::Runtime(_), ..]));
    let is_constant = (base.is_static || base.is_constant()) && !is_runtime;
    Value::result(base.text + ".length()", Known::numeric(), is_constant)
}

/// The type of a copy of `value`. A runtime-sized array is rejected, because a copy would lose its length.
fn copied<'a>(value: &Value<'a>) -> Result<Known<'a>> {
    match &value.kind {
        Known::Exactly(kind) if kind.numeric().is_some() => Ok(Known::numeric()),
        Known::Exactly(kind) if !kind.lengths.iter().all(|n| matches!(n, Length::Fixed(_))) => {
            Err("an unsized array is copied".to_owned())
        }
        kind => Ok(kind.clone()),
    }
}
