//! Literals, names and operators.

use super::Checker;
use crate::error::{Code, Error, Result};
use crate::ir::{Node, NodeId, Pool, Sides};
use crate::limits::Limits;
use crate::source::Span;
use crate::syntax::dice_language::Type;
use crate::syntax::dice_language::operator::{Infix, Prefix};
use crate::syntax::reading::{self, syntax_error};
use crate::value::{UnaryOp, Value};

#[derive(Clone, Copy)]
pub(crate) struct Expression {
    pub(super) node: NodeId,
    pub(super) kind: Type,
    pub(super) span: Span,
    /// The levels of brackets and signs inside it.
    pub(super) depth: usize,
}

impl Checker<'_> {
    pub(super) fn expression(&mut self, node: Node, kind: Type, span: Span) -> Expression {
        Expression { node: self.builder.add(node, span), kind, span, depth: 0 }
    }

    pub(crate) fn constant(&mut self, value: Value, span: Span) -> Expression {
        let kind = Type::of(&value);
        self.expression(Node::Constant(value), kind, span)
    }

    pub(crate) fn number(&mut self, span: Span) -> Result<Expression> {
        let number = reading::number(&self.word(span), Limits::Default)
            .map_err(|error| error.at(self.source, span))?;
        Ok(self.constant(number.into(), span))
    }

    pub(crate) fn text(&mut self, span: Span) -> Result<Expression> {
        let text = unescape(self.source.slice(span)).map_err(|error| error.at(self.source, span))?;
        Ok(self.constant(text, span))
    }

    pub(crate) fn dice(&mut self, span: Span) -> Result<Expression> {
        let word = self.word(span);
        let (count, sides) = word.split_once(['d', 'D', 'w', 'W']).unwrap_or_default();
        let place = |error: Error| error.at(self.source, span);
        let count = self.builder.constant(reading::dice_count(count, Limits::Default).map_err(place)?, span);
        let sides = self.builder.constant(reading::sides(sides, Limits::Default).map_err(place)?, span);
        let pool = self.builder.add(Node::Pool(Pool::dice(count, Sides::Numbered(sides))), span);
        Ok(self.expression(Node::Unary(UnaryOp::Total, pool), Type::Int, span))
    }

    pub(crate) fn read(&mut self, span: Span) -> Result<Expression> {
        let name = self.word(span);
        let sides = name.strip_prefix(['d', 'w']).unwrap_or_default();
        if !sides.is_empty()
            && sides.bytes().all(|byte| byte.is_ascii_digit())
            && !self.variables.contains_key(&name)
        {
            return self.dice(span);
        }
        let variable = self.variable(span)?;
        Ok(self.expression(Node::Local(variable.slot), variable.kind, span))
    }

    pub(crate) fn bracketed(&self, inside: Expression, span: Span) -> Result<Expression> {
        Ok(Expression { span, depth: self.around(inside.depth, span)?, ..inside })
    }

    pub(crate) fn prefix(&mut self, prefix: Prefix, sign: Span, operand: Expression) -> Result<Expression> {
        let (operator, kind) = prefix.meaning();
        self.require(operand, kind, || format!("`{}` takes", self.word(sign)))?;
        let depth = self.around(operand.depth, sign)?;
        Ok(Expression {
            depth,
            ..self.expression(Node::Unary(operator, operand.node), kind, sign.to(operand.span))
        })
    }

    /// Operators that bind equally tightly, from left to right.
    pub(crate) fn chain(
        &mut self,
        first: Expression,
        rest: Vec<((Infix, Span), Expression)>,
    ) -> Result<Expression> {
        let Some(&((infix, _), last)) = rest.last() else { return Ok(first) };
        let (mut kind, mut depth) = (first.kind, first.depth);
        let mut operations = Vec::new();
        for &((infix, sign), operand) in &rest {
            kind = infix.result(kind, operand.kind).map_err(|takes| {
                let message = format!("`{}` takes {takes}, not {kind} and {}", self.word(sign), operand.kind);
                Error::new(Code::Type, message).at(self.source, sign)
            })?;
            depth = depth.max(operand.depth);
            if let Infix::Binary(operator) = infix {
                operations.push((operator, operand.node));
            }
        }
        let node = match infix {
            Infix::Binary(_) => Node::Chain(first.node, operations),
            Infix::And | Infix::Or => {
                let operands =
                    std::iter::once(first.node).chain(rest.iter().map(|(_, operand)| operand.node));
                Node::Logic { stops_at: infix == Infix::Or, operands: operands.collect() }
            }
        };
        Ok(Expression { depth, ..self.expression(node, kind, first.span.to(last.span)) })
    }

    pub(crate) fn condition(&self, test: Expression) -> Result<Expression> {
        self.require(test, Type::Bool, || "a condition is".to_owned()).map(|()| test)
    }
}

/// What a text holds between its quotes, exactly as typed but for its escapes.
fn unescape(quoted: &str) -> Result<Value> {
    let mut chars = quoted.chars();
    chars.next();
    chars.next_back();
    let mut text = String::new();
    while let Some(c) = chars.next() {
        text.push(match c {
            '\\' => match chars.next() {
                Some('n') => '\n',
                Some('t') => '\t',
                Some(itself @ ('"' | '“' | '”' | '\\' | '{')) => itself,
                other => {
                    let error = syntax_error(format!("`\\{}` is not an escape", other.unwrap_or(' ')));
                    return Err(error.with_help(r#"the escapes are \n, \t, \" and \\"#));
                }
            },
            _ => c,
        });
    }
    Value::text(&text)
}
