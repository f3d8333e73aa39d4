//! Runs the grammar over a scanned line.

use std::sync::Arc;

use lalrpop_util::{ParseError, lalrpop_mod};

use super::Options;
use super::diagnosis::Diagnosis;
use super::embedded::Notation;
use super::lower::Lowering;
use super::scanner::{Line, Scanner};
use super::token::{Spanned, Token};
use super::tree::{Body, Syntax, Tree};
use crate::error::{Code, Result};
use crate::ir::Builder;
use crate::reply::Note;
use crate::source::{Origin, Source, Span};
use crate::syntax::Cleaned;

lalrpop_mod!(
    #[allow(clippy::all, unreachable_pub, unused_imports)]
    grammar,
    "/shell.rs"
);

#[derive(Default)]
pub(crate) struct Parsed {
    pub(super) tree: Tree,
    pub(super) statements: Body,
    tokens: Vec<Spanned>,
    comments: Vec<Span>,
    pub(super) note: Option<Note>,
}

pub(super) struct Comment<'a> {
    pub(super) span: Span,
    /// Without any `#`.
    pub(super) text: &'a str,
    pub(super) has_hash: bool,
}

impl Parsed {
    /// A line that is all in another notation.
    pub(super) fn embedded(notation: &'static Notation, span: Span) -> Self {
        let mut tree = Tree::default();
        let only = tree.add(span.start() as u32, Syntax::Embedded(notation, span), span.end() as u32);
        Self { tree, statements: vec![only], ..Self::default() }
    }

    pub(super) fn tokens_in(&self, span: Span) -> &[Spanned] {
        let rest = &self.tokens[self.tokens.partition_point(|it| it.span.start() < span.start())..];
        &rest[..rest.partition_point(|it| it.span.start() < span.end())]
    }

    /// The comment that directly follows `span`.
    pub(super) fn comment_after<'a>(&self, span: Span, source: &'a Source) -> Option<Comment<'a>> {
        let comment = *self.comments.get(self.comments.partition_point(|it| it.start() < span.end()))?;
        let between = source.slice(Span::new(span.end(), comment.start()));
        let typed = source.slice(comment);
        let text = typed.trim_start_matches(['#', '＃']).trim();
        (!text.is_empty() && between.chars().all(|c| c != '\n' && (c.is_whitespace() || ".])".contains(c))))
            .then(|| Comment { span: comment, text, has_hash: typed.starts_with(['#', '＃']) })
    }
}

/// Parses a stretch of one line.
pub(super) fn parse_range(source: &Arc<Source>, span: Span) -> Result<Parsed> {
    let cleaned = Cleaned::within(&source.text, span);
    parse(Scanner::new(&source.text[..span.end()], &cleaned).next_line().unwrap_or_default(), source)
}

/// Whether the shell would take `text`, as far as can be told without running it.
pub(super) fn is_valid(text: &str) -> bool {
    let source = Source::new(Origin::Typed, text);
    let cleaned = Cleaned::new(text);
    let Line { tokens, comments, problem: None } =
        Scanner::new(text, &cleaned).next_line().unwrap_or_default()
    else {
        return false;
    };
    let Ok((tree, statements)) = run_grammar(&tokens) else { return false };
    let parsed = Parsed { tree, statements, tokens, comments, note: None };
    let mut builder = Builder::default();
    let mut lowering = Lowering::new(&parsed, &source, Options::default(), &mut builder);
    parsed.statements.iter().all(|&statement| lowering.top_statement(statement).is_ok())
}

/// Fails with the index of the token that cannot stand where it does, or `None` at the end.
fn run_grammar(tokens: &[Spanned]) -> Result<(Tree, Body), Option<usize>> {
    let mut tree = Tree::with_capacity(tokens.len() + 1);
    let stream = tokens.iter().map(|it| Ok((it.span.start() as u32, it.token, it.span.end() as u32)));
    match grammar::LineParser::new().parse(&mut tree, stream) {
        Ok(statements) => Ok((tree, statements)),
        Err(
            ParseError::UnrecognizedToken { token: (start, token, _), .. }
            | ParseError::ExtraToken { token: (start, token, _) },
        ) => Err(tokens.iter().position(|it| it.span.start() == start as usize && it.token == token)),
        Err(_) => Err(None),
    }
}

pub(super) fn parse(line: Line, source: &Arc<Source>) -> Result<Parsed> {
    let Line { mut tokens, comments, problem } = line;
    if let Some((error, span)) = problem.as_ref().filter(|(error, _)| error.code() == Code::Limit) {
        return Err(error.clone().at(source, *span));
    }
    let stuck_at = match run_grammar(&tokens) {
        Ok((tree, statements)) if problem.is_none() => {
            return Ok(Parsed { tree, statements, tokens, comments, note: None });
        }
        parsed => parsed.err().flatten(),
    };
    // The marks before sets have no text, so a message cannot name them.
    let is_typed = |it: &Spanned| it.token != Token::Set;
    let stuck_at = stuck_at.map(|index| tokens[..index].iter().filter(|it| is_typed(it)).count());
    tokens.retain(is_typed);
    // Of two faults the earlier is reported, but an unclosed bracket is only a guess at the cause.
    let is_earlier = |span: Span| {
        stuck_at.is_some_and(|index| {
            tokens[index].span.end() <= span.start() && !tokens[index].span.range().is_empty()
        })
    };
    let (error, span) = match problem {
        Some((error, span)) if !is_earlier(span) => (error, span),
        _ => Diagnosis::new(source, &tokens, stuck_at.unwrap_or(tokens.len())).explain(),
    };
    Err(error.at(source, span))
}
