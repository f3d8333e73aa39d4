//! From tokens to a tree, and what to say when they do not make one.

use std::sync::Arc;

use super::scanner::Scanned;
use super::token::Token;
use super::tree::{Id, Tree};
use crate::error::{Code, Error, Result};
use crate::source::{Source, Span};
use crate::syntax::reading::{Stuck, for_parser, parse_error, syntax_error};

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unreachable_pub)]
    grammar,
    "/formula.rs"
);

pub(super) struct Parsed {
    pub(super) scanned: Scanned,
    pub(super) tree: Tree,
    /// At least one. Only a template's formula has several, with `;` between them.
    pub(super) parts: Vec<Id>,
}

/// `span` is the text that was scanned.
pub(super) fn parse(scanned: Scanned, source: &Arc<Source>, span: Span) -> Result<Parsed> {
    let tokens = match &scanned.tokens[..] {
        [] => return Err(Error::new(Code::EmptyRoll, "there is nothing to roll").at(source, span)),
        [tokens @ .., (Token::Semicolon, _)] | tokens => tokens,
    };
    let mut tree = Tree::default();
    let parts = grammar::PartsParser::new().parse(&mut tree, for_parser(tokens));
    let parts = parts.map_err(|error| parse_error(error, source, explain))?;
    Ok(Parsed { scanned, tree, parts })
}

fn explain(stuck: &Stuck<'_, Token>) -> Error {
    let missing = if stuck.allows("leaf") {
        "a number or dice"
    } else if stuck.allows_only(":") {
        "a `:`"
    } else {
        "an operator"
    };
    match stuck.found {
        Some(_) => stuck.missing(missing),
        None => syntax_error(format!("the formula ends where {missing} should follow")),
    }
}
