//! Prints declarations, one variable at a time, and records the declared symbols.

use std::collections::HashMap;
use std::rc::Rc;

use super::super::syntax::{
    Block, Declaration, Declarator, Expression, Function, Lengths, Qualifiers, Result, Specifier,
};
use super::calls::{Direction, Signature};
use super::expressions::Known;
use super::memory::is_private;
use super::types::{Access, Base, Length, Numeric, Type};
use super::{Guard, Symbol, Variable};

type Members<'a> = HashMap<&'a str, Variable<'a>>;

impl<'a> Guard<'a> {
    /// Prints qualifiers, with a trailing space.
    pub(super) fn qualifiers(&mut self, qualifiers: &Qualifiers<'a>) -> Result<String> {
        let mut layout: Vec<String> = Vec::new();
        for (name, value) in &qualifiers.layout {
            layout.push(match value {
                Some(value) => format!("{name} = {}", self.value(value)?.text),
                None => (*name).to_owned(),
            });
        }
        let layout = (!layout.is_empty()).then(|| format!("layout({}) ", layout.join(", ")));
        Ok(layout
            .into_iter()
            .chain(qualifiers.words.iter().map(|word| format!("{word} ")))
            .collect())
    }

    pub(super) fn length(&mut self, expression: &Expression<'a>) -> Result<Length> {
        let text = self.value(expression)?.text;
        let length = self.fixed_length(text);
        if let Length::Fixed(name) = &length {
            self.record_value(name, self.evaluate(expression));
        }
        Ok(length)
    }

    /// The array type with the dimensions `written` and elements of type `element`.
    fn array_of(&mut self, element: &Type<'a>, written: &Lengths<'a>) -> Result<Type<'a>> {
        let mut lengths: Vec<Length> = Vec::new();
        for length in written {
            lengths
                .push(length.as_ref().map_or(Ok(Length::Implicit), |length| self.length(length))?);
        }
        lengths.extend_from_slice(&element.lengths);
        Ok(Type { base: element.base, lengths })
    }

    /// The type before the declarators. A struct that it defines is hoisted.
    fn specified(&mut self, declaration: &Declaration<'a>) -> Result<Type<'a>> {
        let base = match &declaration.specifier {
            Specifier::Named(name) => self.base_named(name),
            Specifier::Struct(name, members) => {
                let (text, members) = self.members(members, None)?;
                let index = self.structs.len();
                self.structs.push(members);
                self.hoisted += &format!("struct {} {text};\n", Base::Struct(index));
                self.measure_struct(index);
                if let Some(name) = name {
                    self.declare(name, Symbol::Struct(index));
                }
                Base::Struct(index)
            }
        };
        self.array_of(&Type { base, lengths: Vec::new() }, &declaration.lengths)
    }

    /// Prints a member list in braces. In a storage block, `path` is the prefix that accesses a member.
    fn members(
        &mut self,
        declarations: &[Declaration<'a>],
        path: Option<&str>,
    ) -> Result<(String, Members<'a>)> {
        let (mut text, mut members) = ("{\n".to_owned(), Members::new());
        for declaration in declarations {
            let qualifiers = self.qualifiers(&declaration.qualifiers)?;
            let element = self.specified(declaration)?;
            for &Declarator { name, ref lengths, .. } in &declaration.declarators {
                let mut kind = self.array_of(&element, lengths)?;
                if let (Some(path), Some(first @ Length::Implicit)) =
                    (path, kind.lengths.first_mut())
                {
                    *first = Length::Runtime(format!("{path}{name}.length()").into());
                }
                let line = format!("{qualifiers}{} {name}{};\n", kind.base, kind.brackets());
                self.spend(line.len() + path.map_or(0, str::len))?;
                text += &line;
                let access = Access::of(&declaration.qualifiers);
                members.insert(name, Variable { name: name.into(), kind, access });
            }
        }
        Ok((text + "}", members))
    }

    pub(super) fn block(&mut self, block: &Block<'a>) -> Result<String> {
        let Block { qualifiers, name, members, instance } = block;
        if !self.is_global() {
            return Err(format!("the block `{name:.200}` is inside a function"));
        }
        let is_storage = qualifiers.has("buffer");
        if is_storage && instance.as_ref().is_some_and(|instance| !instance.lengths.is_empty()) {
            return Err(format!("`{name:.200}`: arrays of storage blocks are not supported"));
        }
        let path =
            instance.as_ref().map_or_else(String::new, |instance| format!("{}.", instance.name));
        let head = self.qualifiers(qualifiers)?;
        let (body, members) = self.members(members, is_storage.then_some(&path))?;
        let access = Access::of(qualifiers);
        let Some(instance) = instance else {
            for (name, member) in members {
                let access = access.narrowed(member.access);
                self.declare(name, Symbol::Variable(Variable { access, ..member }));
            }
            return Ok(format!("{head}{name} {body};\n"));
        };
        let whole = Type { base: Base::Struct(self.structs.len()), lengths: Vec::new() };
        self.structs.push(members);
        let kind = self.array_of(&whole, &instance.lengths)?;
        let brackets = kind.brackets();
        self.variable(instance.name, kind, access);
        Ok(format!("{head}{name} {body} {}{brackets};\n", instance.name))
    }

    /// Declares a variable and returns its printed name. A global keeps its name, so that it can be set by name.
    pub(super) fn variable(&mut self, name: &'a str, kind: Type<'a>, access: Access) -> Rc<str> {
        let printed = if self.is_global() { name.into() } else { self.new_name() };
        self.declare(name, Symbol::Variable(Variable { name: Rc::clone(&printed), kind, access }));
        printed
    }

    /// The whole declaration is hoisted, because code hoisted for one declarator may refer to the previous one.
    pub(super) fn declaration(&mut self, declaration: &Declaration<'a>) -> Result<()> {
        let qualifiers = &declaration.qualifiers;
        let (head, element) = (self.qualifiers(qualifiers)?, self.specified(declaration)?);
        let format = image_format(qualifiers).filter(|_| self.is_global());
        for Declarator { name, lengths, initializer } in &declaration.declarators {
            let mut kind = self.array_of(&element, lengths)?;
            // A name is not in scope in its own initialiser.
            let value = initializer.as_ref().map(|value| self.value(value)).transpose()?;
            let access = match &value {
                Some(value) if qualifiers.has("const") => Access::constant_if(value.is_constant()),
                _ => Access::of(qualifiers),
            };
            let is_whole =
                access == Access::Constant && kind.numeric().is_some_and(Numeric::is_integer);
            let number =
                initializer.as_ref().filter(|_| is_whole).and_then(|own| self.evaluate(own));
            let printed = self.variable(name, kind.clone(), access);
            self.record_value(&printed, number);
            let declared = format!("{head}{} {printed}{}", kind.base, kind.brackets());
            self.spend(declared.len())?;
            self.image_formats.extend(format.clone().map(|format| ((*name).to_owned(), format)));
            let Some(value) = value else {
                self.hoisted.extend([&declared, ";\n"]);
                if is_private(qualifiers) {
                    self.count_variable(&kind);
                }
                continue;
            };
            self.hoisted.extend([&declared, " = ", &value.text, ";\n"]);
            for (depth, length) in kind.lengths.iter_mut().enumerate() {
                if matches!(length, Length::Implicit) {
                    *length =
                        self.fixed_length(format!("{printed}{}.length()", "[0]".repeat(depth)));
                }
            }
            // An initialiser list or an array constructor supplies a length that the declaration omits.
            if let (Some(Expression::List(items)), Some(Length::Fixed(length))) =
                (initializer, kind.lengths.first())
            {
                self.record_value(length, Some(items.len() as u64));
            }
            let whole = match &value.kind {
                Known::Exactly(given) if given.is_aggregate() => given,
                _ => &kind,
            };
            if access == Access::Constant {
                self.count_constant(whole);
            } else if is_private(qualifiers) {
                self.count_variable(whole);
            }
            self.declare(name, Symbol::Variable(Variable { name: printed, kind, access }));
        }
        Ok(())
    }

    pub(super) fn function(&mut self, function: &Function<'a>) -> Result<String> {
        let Function { result, name, parameters, body } = function;
        if !self.is_global() {
            return Err(format!("the function `{name:.200}` is declared inside another"));
        }
        let head = self.qualifiers(&result.qualifiers)?;
        let mut signature = Signature { result: self.specified(result)?, parameters: Vec::new() };
        let mut heads: Vec<String> = Vec::new();
        for parameter in parameters {
            heads.push(self.qualifiers(&parameter.qualifiers)?);
            let element = self.specified(parameter)?;
            let kind = self.array_of(&element, &parameter.declarators[0].lengths)?;
            signature.parameters.push((direction(&parameter.qualifiers), kind));
        }
        let signature = Rc::new(signature);
        self.functions.entry(name).or_default().push(signature.clone());
        self.memory_counter.function = name;
        if body.is_some() {
            let copies = signature.parameters.iter().map(|parameter| &parameter.1);
            copies.chain([&signature.result]).for_each(|kind| self.count_variable(kind));
        }
        // The body's helpers may need the structs and the lengths that the signature has hoisted.
        self.helpers += &std::mem::take(&mut self.hoisted);

        let text = self.scoped(|this| {
            for ((head, parameter), (_, kind)) in
                heads.iter_mut().zip(parameters).zip(&signature.parameters)
            {
                let access = Access::of(&parameter.qualifiers);
                let printed = this.variable(parameter.declarators[0].name, kind.clone(), access);
                *head += &format!("{} {printed}{}", kind.base, kind.brackets());
            }
            let body = body.as_ref().map_or(Ok(";\n".to_owned()), |body| this.compound(body))?;
            Ok(format!("{head}{} {name}({}) {body}", signature.result, heads.join(", ")))
        });
        self.memory_counter.function = "";
        text
    }
}

fn direction(qualifiers: &Qualifiers<'_>) -> Direction {
    match qualifiers.has("out") {
        _ if qualifiers.has("inout") => Direction::InOut,
        true if qualifiers.has("in") => Direction::InOut,
        true => Direction::Out,
        false => Direction::In,
    }
}

/// An image format is channel letters followed by a bit count, and no other layout qualifier has that form.
fn image_format(qualifiers: &Qualifiers<'_>) -> Option<String> {
    let mut names = qualifiers.layout.iter().rev().map(|(name, _)| name.to_ascii_lowercase());
    names.find(|name| {
        let size = name.trim_start_matches(['r', 'g', 'b', 'a']);
        name.starts_with('r') && size.starts_with(|c: char| c.is_ascii_digit())
    })
}
