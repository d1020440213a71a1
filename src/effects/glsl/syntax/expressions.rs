//! Parses expressions.

use super::{Expression, Lengths, Parser, Result, Selector, checked};

const ASSIGNMENTS: [&str; 11] = ["=", "+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "^=", "|="];
const BINARY: [&str; 19] = [
    "*", "/", "%", "+", "-", "<<", ">>", "<", ">", "<=", ">=", "==", "!=", "&", "^", "|", "&&",
    "^^", "||",
];

/// To the preprocessor `1e+a` is one number, but the compiler would find a name in it.
fn is_number(token: &str) -> bool {
    let starts_with_digit = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    token.strip_prefix('.').unwrap_or(token).split(['+', '-']).all(starts_with_digit)
}

impl<'a> Parser<'a> {
    pub(super) fn expression(&mut self) -> Result<Expression<'a>> {
        let mut parts = vec![self.assignment()?];
        while self.eat(",") {
            parts.push(self.assignment()?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { Expression::Sequence(parts) })
    }

    /// Parses an expression, if there is one, and consumes `end`.
    pub(super) fn optional_expression(&mut self, end: &str) -> Result<Option<Expression<'a>>> {
        let expression = if self.peek(0) == end { None } else { Some(self.expression()?) };
        self.expect(end).map(|()| expression)
    }

    pub(super) fn initializer(&mut self) -> Result<Expression<'a>> {
        if !self.eat("{") {
            return self.assignment();
        }
        self.nested(|this| this.list("}", Self::initializer).map(Expression::List))
    }

    /// Parses an expression with no top-level comma operator.
    pub(super) fn assignment(&mut self) -> Result<Expression<'a>> {
        self.nested(|this| {
            let first = this.binary()?;
            this.after_operand(first)
        })
    }

    fn after_operand(&mut self, first: Expression<'a>) -> Result<Expression<'a>> {
        if self.eat("?") {
            let second = self.expression()?;
            self.expect(":")?;
            return Ok(Expression::Conditional(Box::new([first, second, self.assignment()?])));
        }
        Ok(match self.next_if(|token| ASSIGNMENTS.contains(&token)) {
            Some(operator) => {
                Expression::Assignment(operator, Box::new([first, self.assignment()?]))
            }
            None => first,
        })
    }

    fn binary(&mut self) -> Result<Expression<'a>> {
        let (first, mut rest) = (self.unary()?, Vec::new());
        while let Some(operator) = self.next_if(|token| BINARY.contains(&token)) {
            rest.push((operator, self.unary()?));
        }
        Ok(if rest.is_empty() { first } else { Expression::Binary(Box::new(first), rest) })
    }

    fn unary(&mut self) -> Result<Expression<'a>> {
        let is_prefix = |token: &str| matches!(token, "+" | "-" | "!" | "~" | "++" | "--");
        let Some(operator) = self.next_if(is_prefix) else {
            let primary = self.primary()?;
            return self.postfix(primary);
        };
        let operand = Box::new(self.nested(Self::unary)?);
        Ok(match operator {
            "++" | "--" => Expression::Step { operator, is_prefix: true, operand },
            _ => Expression::Unary(operator, operand),
        })
    }

    fn postfix(&mut self, primary: Expression<'a>) -> Result<Expression<'a>> {
        let operand = self.selection(primary)?;
        let Some(operator) = self.next_if(|token| matches!(token, "++" | "--")) else {
            return Ok(operand);
        };
        // The result is not an l-value, so a second `++` or `--` cannot follow.
        self.selection(Expression::Step { operator, is_prefix: false, operand: Box::new(operand) })
    }

    fn selection(&mut self, base: Expression<'a>) -> Result<Expression<'a>> {
        let mut selectors: Vec<Selector<'a>> = Vec::new();
        loop {
            if self.eat("[") {
                selectors.push(Selector::Index(self.expression()?));
                self.expect("]")?;
            } else if self.eat(".") {
                selectors.push(self.field()?);
            } else if selectors.is_empty() {
                return Ok(base);
            } else {
                return Ok(Expression::Selection(Box::new(base), selectors));
            }
        }
    }

    fn field(&mut self) -> Result<Selector<'a>> {
        let name = self.name()?;
        if name != "length" || !self.eat("(") {
            return Ok(Selector::Field(name));
        }
        self.eat("void");
        self.expect(")").map(|()| Selector::Length)
    }

    fn primary(&mut self) -> Result<Expression<'a>> {
        if let Some(number) = self.next_if(is_number) {
            return Ok(Expression::Number(number));
        }
        if self.eat("(") {
            let inner = self.expression()?;
            return self.expect(")").map(|()| inner);
        }
        self.named()
    }

    /// Only the token after the brackets distinguishes an array constructor from indexing.
    fn named(&mut self) -> Result<Expression<'a>> {
        let (name, mut lengths) = (self.name()?, Lengths::new());
        while self.eat("[") {
            lengths.push(self.optional_expression("]")?);
        }
        if self.peek(0) != "(" {
            return self.indexed(name, lengths);
        }
        let arguments = self.parameter_list(Self::assignment)?;
        if lengths.is_empty() {
            return Ok(Expression::Call(name, arguments));
        }
        Ok(Expression::ArrayConstructor(name, checked(lengths)?, arguments))
    }

    fn indexed(&self, name: &'a str, indices: Lengths<'a>) -> Result<Expression<'a>> {
        let selectors = indices.into_iter().map(|index| index.map(Selector::Index));
        match selectors.collect::<Option<Vec<Selector<'a>>>>() {
            None => Err(self.expected("`(`")),
            Some(none) if none.is_empty() => Ok(Expression::Name(name)),
            Some(all) => Ok(Expression::Selection(Box::new(Expression::Name(name)), all)),
        }
    }
}
