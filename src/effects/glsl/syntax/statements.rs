//! Parses declarations and statements.

use super::{
    Block, Declaration, Declarator, Expression, Function, Loop, Parser, Qualifiers, Result,
    Specifier, Statement, is_name,
};

/// Every qualifier keyword except `layout`.
#[rustfmt::skip]
pub const QUALIFIERS: [&str; 25] = [
    "const", "uniform", "buffer", "shared", "in", "out", "inout", "attribute", "varying", "centroid",
    "sample", "patch", "flat", "smooth", "noperspective", "invariant", "precise", "highp", "mediump",
    "lowp", "coherent", "volatile", "restrict", "readonly", "writeonly",
];

impl<'a> Parser<'a> {
    fn statement(&mut self) -> Result<Statement<'a>> {
        self.nested(|this| {
            let parse: fn(&mut Self) -> Result<Statement<'a>> = match this.peek(0) {
                "{" => |this| this.compound().map(Statement::Compound),
                "if" => Self::if_statement,
                "switch" => Self::switch,
                "case" | "default" => Self::label,
                "for" | "while" => Self::loop_statement,
                "do" => Self::do_while,
                "return" | "break" | "continue" | "discard" => {
                    |this| Ok(Statement::Jump(this.name()?, this.optional_expression(";")?))
                }
                _ => Self::simple_statement,
            };
            parse(this)
        })
    }

    fn simple_statement(&mut self) -> Result<Statement<'a>> {
        if self.is_at_declaration() {
            return self.declaration();
        }
        Ok(self.optional_expression(";")?.map_or(Statement::Empty, Statement::Expression))
    }

    /// A name followed by a name, with or without square brackets between them, can only start a declaration.
    fn is_at_declaration(&self) -> bool {
        let (mut ahead, mut open): (usize, usize) = (1, 0);
        loop {
            match self.peek(ahead) {
                "[" => open += 1,
                "]" if open > 0 => open -= 1,
                token if open == 0 || token.is_empty() => break,
                _ => {}
            }
            ahead += 1;
        }
        matches!(self.peek(0), "struct" | "layout")
            || is_name(self.peek(0)) && is_name(self.peek(ahead))
    }

    fn compound(&mut self) -> Result<Vec<Statement<'a>>> {
        self.expect("{")?;
        let mut statements: Vec<Statement<'a>> = Vec::new();
        while !self.eat("}") {
            statements.push(self.statement()?);
        }
        Ok(statements)
    }

    /// The expression in brackets after `keyword`.
    fn head(&mut self, keyword: &str) -> Result<Expression<'a>> {
        self.expect(keyword)?;
        self.expect("(")?;
        let expression = self.expression()?;
        self.expect(")").map(|()| expression)
    }

    fn if_statement(&mut self) -> Result<Statement<'a>> {
        let mut branches: Vec<(Expression<'a>, Statement<'a>)> = Vec::new();
        loop {
            branches.push((self.head("if")?, self.statement()?));
            if !self.eat("else") {
                return Ok(Statement::If(branches, Box::new(Statement::Empty)));
            } else if self.peek(0) != "if" {
                return Ok(Statement::If(branches, Box::new(self.statement()?)));
            }
        }
    }

    fn switch(&mut self) -> Result<Statement<'a>> {
        Ok(Statement::Switch(self.head("switch")?, self.compound()?))
    }

    fn label(&mut self) -> Result<Statement<'a>> {
        self.at += 1;
        self.optional_expression(":").map(Statement::Case)
    }

    fn do_while(&mut self) -> Result<Statement<'a>> {
        self.expect("do")?;
        let statement = Statement::DoWhile(Box::new(self.statement()?), self.head("while")?);
        self.expect(";").map(|()| statement)
    }

    fn loop_statement(&mut self) -> Result<Statement<'a>> {
        let is_for = self.name()? == "for";
        self.expect("(")?;
        let start = if is_for { self.simple_statement()? } else { Statement::Empty };
        let condition = self.condition(if is_for { ";" } else { ")" })?;
        let step = if is_for { self.optional_expression(")")? } else { None };
        Ok(Statement::Loop(Box::new(Loop { start, condition, step, body: self.statement()? })))
    }

    fn condition(&mut self, end: &str) -> Result<Option<(Option<&'a str>, Expression<'a>)>> {
        if !self.is_at_declaration() {
            return Ok(self.optional_expression(end)?.map(|expression| (None, expression)));
        }
        self.qualifiers()?;
        self.expect("bool")?;
        let name = self.name()?;
        self.expect("=")?;
        let value = self.initializer()?;
        self.expect(end).map(|()| Some((Some(name), value)))
    }

    /// A declaration of any kind, or a function.
    pub(super) fn declaration(&mut self) -> Result<Statement<'a>> {
        if self.eat("precision") {
            let statement = Statement::Precision(self.name()?, self.name()?);
            return self.expect(";").map(|()| statement);
        }
        let qualifiers = self.qualifiers()?;
        if self.peek(0) == "subroutine" {
            return Err("it has subroutines, which are not supported".to_owned());
        }
        if !qualifiers.is_empty() && (self.peek(0) == ";" || matches!(self.peek(1), ";" | ",")) {
            return Ok(Statement::Qualification(qualifiers, self.list(";", Self::name)?));
        }
        if self.peek(0) != "struct" && self.peek(1) == "{" {
            return self.block(qualifiers);
        }
        let mut declaration = self.typed(qualifiers)?;
        if self.peek(1) == "(" && is_name(self.peek(0)) {
            return self.function(declaration);
        }
        declaration.declarators = self.list(";", Self::declarator)?;
        Ok(Statement::Declaration(Box::new(declaration)))
    }

    fn qualifiers(&mut self) -> Result<Qualifiers<'a>> {
        let mut qualifiers = Qualifiers::default();
        loop {
            // In older versions, some of these words are ordinary identifiers.
            let is_followed = is_name(self.peek(1)) || !qualifiers.layout.is_empty();
            if let Some(word) = self.next_if(|word| is_followed && QUALIFIERS.contains(&word)) {
                if !qualifiers.has(word) {
                    qualifiers.words.push(word);
                }
            } else if self.eat("layout") {
                self.expect("(")?;
                qualifiers.layout.extend(self.list(")", |this| {
                    Ok((this.name()?, this.eat("=").then(|| this.assignment()).transpose()?))
                })?);
            } else {
                return Ok(qualifiers);
            }
        }
    }

    /// Parses a declaration up to its first declarator.
    fn typed(&mut self, qualifiers: Qualifiers<'a>) -> Result<Declaration<'a>> {
        let specifier = match self.name()? {
            "struct" => Specifier::Struct(self.next_if(is_name), self.nested(Self::members)?),
            name => Specifier::Named(name),
        };
        Ok(Declaration { qualifiers, specifier, lengths: self.lengths()?, declarators: Vec::new() })
    }

    fn declarator(&mut self) -> Result<Declarator<'a>> {
        let (name, lengths) = (self.name()?, self.lengths()?);
        let initializer = self.eat("=").then(|| self.initializer()).transpose()?;
        Ok(Declarator { name, lengths, initializer })
    }

    fn members(&mut self) -> Result<Vec<Declaration<'a>>> {
        self.expect("{")?;
        let mut members: Vec<Declaration<'a>> = Vec::new();
        while !self.eat("}") {
            let qualifiers = self.qualifiers()?;
            let typed = self.typed(qualifiers)?;
            members.push(Declaration { declarators: self.list(";", Self::declarator)?, ..typed });
        }
        Ok(members)
    }

    fn block(&mut self, qualifiers: Qualifiers<'a>) -> Result<Statement<'a>> {
        let (name, members) = (self.name()?, self.members()?);
        let instance = (self.peek(0) != ";").then(|| self.declarator()).transpose()?;
        self.expect(";")?;
        Ok(Statement::Block(Box::new(Block { qualifiers, name, members, instance })))
    }

    fn function(&mut self, result: Declaration<'a>) -> Result<Statement<'a>> {
        let (name, parameters) = (self.name()?, self.parameter_list(Self::parameter)?);
        let body = if self.eat(";") { None } else { Some(self.compound()?) };
        Ok(Statement::Function(Box::new(Function { result, name, parameters, body })))
    }

    fn parameter(&mut self) -> Result<Declaration<'a>> {
        let qualifiers = self.qualifiers()?;
        let (typed, name) = (self.typed(qualifiers)?, self.next_if(is_name).unwrap_or_default());
        let declarator = Declarator { name, lengths: self.lengths()?, initializer: None };
        Ok(Declaration { declarators: vec![declarator], ..typed })
    }
}
