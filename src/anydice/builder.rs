//! The grammar's actions: they number the names and put the tree together.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::tree::{
    Action, Block, Element, Expression, Form, Function, Kind, Operator, Parameter, Prefix, Signature,
    TitlePiece, Tree, Variable,
};
use crate::error::{Code, Error, Result, excerpt};
use crate::limits;
use crate::source::{Source, Span};
use crate::syntax::clean;
use crate::syntax::reading::syntax_error;
use crate::value::End;

const ORDER: &str = "position order";
const EXPLODE_DEPTH: &str = "explode depth";
const FUNCTION_DEPTH: &str = "maximum function depth";

/// One part of a function's heading or of a call.
pub(crate) enum Part<T> {
    Word(Span),
    /// A parameter or an argument.
    Slot(T),
}

impl<T> Part<T> {
    pub(crate) fn after(self, mut earlier: Vec<Self>) -> Vec<Self> {
        earlier.push(self);
        earlier
    }
}

/// Names, each numbered by its place in the order that they were met.
type Names = IndexSet<String, FxBuildHasher>;

pub(crate) struct Builder<'a> {
    source: &'a Arc<Source>,
    variables: Names,
    signatures: Names,
}

impl<'a> Builder<'a> {
    pub(super) fn new(source: &'a Arc<Source>) -> Self {
        Self { source, variables: Names::default(), signatures: Names::default() }
    }

    pub(super) fn finish(self, statements: Block) -> Tree {
        Tree {
            statements,
            variables: Vec::from_iter(self.variables),
            signatures: Vec::from_iter(self.signatures),
        }
    }

    /// A token as the lexer saw it.
    fn spelling(&self, span: Span) -> Cow<'a, str> {
        clean(self.source.slice(span))
    }

    pub(crate) fn variable(&mut self, name: Span) -> Variable {
        Variable(self.variables.insert_full(self.spelling(name).into_owned()).0)
    }

    pub(crate) fn reading(&mut self, name: Span) -> Expression {
        Expression { form: Form::Variable(self.variable(name)), span: name, height: 0 }
    }

    pub(crate) fn number(&self, span: Span) -> Result<Expression> {
        let digits = self.spelling(span);
        digits.parse().map(|number| Expression::number(number, span)).map_err(|_| {
            Error::new(Code::NumberTooLarge, format!("{} does not fit in 64 bits", excerpt(&digits)))
                .at(self.source, span)
        })
    }

    fn expression(&self, form: Form, span: Span, tallest_part: usize) -> Result<Expression> {
        if tallest_part >= limits::DEPTH {
            return Err(limits::too_deep().at(self.source, span));
        }
        Ok(Expression { form, span, height: tallest_part + 1 })
    }

    pub(crate) fn prefix(&self, prefix: Prefix, sign: Span, operand: Expression) -> Result<Expression> {
        let (span, height) = (sign.to(operand.span), operand.height);
        match (prefix, &operand.form) {
            (Prefix::Negate, Form::Number(number)) => Ok(Expression::number(-number, span)),
            _ => self.expression(Form::Prefix(prefix, Box::new(operand)), span, height),
        }
    }

    pub(crate) fn infix(
        &self,
        left: Expression,
        operator: Operator,
        right: Expression,
    ) -> Result<Expression> {
        let span = left.span.to(right.span);
        let (tallest, first, mut rest) = match left.form {
            Form::Chain(first, rest) => (left.height - 1, first, rest),
            _ => (left.height, Box::new(left), Vec::with_capacity(1)),
        };
        let tallest = tallest.max(right.height);
        rest.push((operator, right));
        self.expression(Form::Chain(first, rest), span, tallest)
    }

    pub(crate) fn sequence(&self, elements: Vec<Element>, span: Span) -> Result<Expression> {
        let parts = || elements.iter().flat_map(Element::parts);
        let tallest = parts().map(|part| part.height).max().unwrap_or(0);
        let is_constant = parts().all(|part| matches!(part.form, Form::Number(_) | Form::Constant(..)));
        let form =
            if is_constant { Form::Constant(elements, OnceCell::new()) } else { Form::Sequence(elements) };
        self.expression(form, span, tallest)
    }

    pub(crate) fn call(&mut self, parts: Vec<Part<Expression>>, span: Span) -> Result<Expression> {
        let (signature, arguments) = self.signature(parts);
        let tallest = arguments.iter().map(|argument| argument.height).max().unwrap_or(0);
        self.expression(Form::Call(signature, arguments), span, tallest)
    }

    pub(crate) fn definition(&mut self, parts: Vec<Part<Parameter>>, body: Block) -> Action {
        let (signature, parameters) = self.signature(parts);
        Action::Define(Function { signature, parameters, body })
    }

    fn signature<T>(&mut self, parts: Vec<Part<T>>) -> (Signature, Vec<T>) {
        let (mut words, mut slots) = (Vec::new(), Vec::new());
        for part in parts {
            match part {
                Part::Word(word) => words.push(self.spelling(word)),
                Part::Slot(slot) => {
                    words.push("_".into());
                    slots.push(slot);
                }
            }
        }
        (Signature(self.signatures.insert_full(words.join(" ")).0), slots)
    }

    pub(crate) fn kind(&self, word: Span) -> Result<Kind> {
        match &*self.spelling(word) {
            "n" => Ok(Kind::Number),
            "s" => Ok(Kind::Sequence),
            other => Err(syntax_error(format!("`{}` is not a type", excerpt(other)))
                .with_help("a parameter takes `:n` for a number, `:s` for a sequence or `:d` for dice")
                .at(self.source, word)),
        }
    }

    /// An output's name. It stays as typed, but for the spaces and line ends of other systems.
    pub(crate) fn title(&mut self, text: Span) -> Vec<TitlePiece> {
        let plain = |text: &str| {
            let text = text.replace('\r', "").replace(|c: char| c.is_whitespace() && !c.is_ascii(), " ");
            TitlePiece::Text(text)
        };
        let (typed, mut pieces, mut done) = (unquoted(self.source.slice(text)), Vec::new(), 0);
        for (open, _) in typed.match_indices('[') {
            let rest = &typed[open + 1..];
            let name = &rest[..rest.find(|c: char| !c.is_ascii_uppercase() && c != '_').unwrap_or(0)];
            if !name.is_empty() && rest[name.len()..].starts_with(']') {
                pieces.push(plain(&typed[done..open]));
                pieces.push(TitlePiece::Variable(
                    Variable(self.variables.insert_full(name.to_owned()).0),
                    text,
                ));
                done = open + name.len() + 2;
            }
        }
        pieces.push(plain(&typed[done..]));
        pieces
    }

    pub(crate) fn depth_setting(&self, name: Span, value: Expression) -> Result<Action> {
        match self.option(name)? {
            EXPLODE_DEPTH => Ok(Action::SetExplodeDepth(value)),
            FUNCTION_DEPTH => Ok(Action::SetFunctionDepth(value)),
            _ => Err(unknown_order().at(self.source, value.span)),
        }
    }

    pub(crate) fn order_setting(&self, name: Span, value: Span) -> Result<Action> {
        let error = match (self.option(name)?, unquoted(&self.spelling(value))) {
            (ORDER, "highest first") => return Ok(Action::SetOrder(End::Highest)),
            (ORDER, "lowest first") => return Ok(Action::SetOrder(End::Lowest)),
            (ORDER, _) => unknown_order(),
            (option, _) => Error::new(Code::Setting, format!("\"{option}\" takes a number, without quotes")),
        };
        Err(error.at(self.source, value))
    }

    fn option(&self, name: Span) -> Result<&'static str> {
        let (spelling, options) = (self.spelling(name), [ORDER, EXPLODE_DEPTH, FUNCTION_DEPTH]);
        let typed = unquoted(&spelling);
        options.into_iter().find(|&option| option == typed).ok_or_else(|| {
            Error::new(Code::Setting, format!("there is no option \"{}\"", excerpt(typed)))
                .with_help(format!(
                    "the options are \"{ORDER}\", \"{EXPLODE_DEPTH}\" and \"{FUNCTION_DEPTH}\""
                ))
                .suggesting(typed, options)
                .at(self.source, name)
        })
    }
}

fn unknown_order() -> Error {
    Error::new(Code::Setting, format!("\"{ORDER}\" is \"highest first\" or \"lowest first\""))
}

fn unquoted(text: &str) -> &str {
    let mut characters = text.chars();
    characters.next();
    characters.next_back();
    characters.as_str()
}
