//! Prints statements, each after the temporaries that it needs.

use std::mem::take;

use super::super::syntax::{Expression, Loop, Qualifiers, Result, Statement};
use super::Guard;
use super::types::{Access, Numeric};

impl<'a> Guard<'a> {
    /// The result may be several statements.
    pub(super) fn statement(&mut self, statement: &Statement<'a>) -> Result<String> {
        let outer = take(&mut self.hoisted);
        let printed = match statement {
            Statement::Empty => Ok(if self.is_global() { "" } else { ";\n" }.to_owned()),
            Statement::Declaration(declaration) => {
                self.declaration(declaration).map(|()| String::new())
            }
            Statement::Block(block) => self.block(block),
            Statement::Function(function) => self.function(function),
            Statement::Qualification(qualifiers, names) => self.qualification(qualifiers, names),
            Statement::Precision(precision, kind) => Ok(format!("precision {precision} {kind};\n")),
            Statement::Expression(expression) => self.effect(expression).map(|text| text + ";\n"),
            Statement::Compound(statements) => self.compound(statements),
            Statement::If(branches, last) => self.if_statement(branches, last),
            Statement::Switch(selector, statements) => self.switch(selector, statements),
            Statement::Case(None) => Ok("default:\n".to_owned()),
            Statement::Case(value) => self.keyword("case", value.as_ref(), ":\n"),
            Statement::Loop(parts) => self.scoped(|this| this.loop_statement(parts)),
            Statement::DoWhile(body, condition) => self.do_while(body, condition),
            Statement::Jump(keyword, value) => self.keyword(keyword, value.as_ref(), ";\n"),
        }?;
        Ok(std::mem::replace(&mut self.hoisted, outer) + &printed)
    }

    pub(super) fn compound(&mut self, statements: &[Statement<'a>]) -> Result<String> {
        self.scoped(|this| {
            let mut text = "{\n".to_owned();
            for statement in statements {
                text += &this.statement(statement)?;
            }
            Ok(text + "}\n")
        })
    }

    /// Prints the body of an `if` or a loop, always in braces.
    fn body(&mut self, statement: &Statement<'a>) -> Result<String> {
        match statement {
            Statement::Compound(statements) => self.compound(statements),
            _ => self.compound(std::slice::from_ref(statement)),
        }
    }

    fn qualification(&mut self, qualifiers: &Qualifiers<'a>, names: &[&'a str]) -> Result<String> {
        let names: Vec<String> = names.iter().map(|name| self.name(name).text).collect();
        Ok(format!("{}{};\n", self.qualifiers(qualifiers)?, names.join(", ")))
    }

    fn keyword(&mut self, word: &str, value: Option<&Expression<'a>>, end: &str) -> Result<String> {
        let value = value.map(|value| self.value(value)).transpose()?;
        Ok(format!("{word} {}{end}", value.map(|value| value.text).unwrap_or_default()))
    }

    fn if_statement(
        &mut self,
        branches: &[(Expression<'a>, Statement<'a>)],
        last: &Statement<'a>,
    ) -> Result<String> {
        let mut parts: Vec<String> = Vec::new();
        for (condition, body) in branches {
            parts.push(format!("if ({}) {}", self.value(condition)?.text, self.body(body)?));
        }
        if !matches!(last, Statement::Empty) {
            parts.push(self.body(last)?);
        }
        Ok(parts.join("else "))
    }

    fn switch(
        &mut self,
        selector: &Expression<'a>,
        statements: &[Statement<'a>],
    ) -> Result<String> {
        Ok(format!("switch ({}) {}", self.value(selector)?.text, self.compound(statements)?))
    }

    /// The initialiser is printed first in an enclosing block, because the loop's temporaries may need its types.
    fn loop_statement(
        &mut self,
        Loop { start, condition, step, body }: &Loop<'a>,
    ) -> Result<String> {
        let start = self.statement(start)?;
        let condition = match condition {
            None => String::new(),
            Some((None, value)) => self.value(value)?.text,
            Some((Some(name), value)) => {
                let value = self.value(value)?.text;
                let name = self.variable(name, Numeric::BOOL.into(), Access::ReadWrite);
                format!("bool {name} = {value}")
            }
        };
        let step = step.as_ref().map_or(Ok(String::new()), |step| self.effect(step))?;
        let (hoisted, body) = (take(&mut self.hoisted), self.body(body)?);
        Ok(format!("{{\n{start}{hoisted}for (; {condition}; {step}) {body}}}\n"))
    }

    fn do_while(&mut self, body: &Statement<'a>, condition: &Expression<'a>) -> Result<String> {
        Ok(format!("do {} while ({});\n", self.body(body)?, self.value(condition)?.text))
    }
}
