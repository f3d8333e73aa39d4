//! Runs the grammar over a scanned line.

use std::sync::Arc;

use lalrpop_util::{ParseError, lalrpop_mod};

use rustc_hash::FxHashMap;

use super::diagnosis::Diagnosis;
use super::embedded::Notation;
use super::glossary::Glossary;
use super::signs::Signer;
use super::token::{Spanned, Token};
use super::tokenizer::{Line, Tokenizer};
use super::tree::{Body, Syntax, Tree};
use super::{Options, other_tools};
use crate::error::{Code, Result};
use crate::source::{Origin, Source, Span};
use crate::syntax::Cleaned;
use crate::syntax::reading::Fault;

lalrpop_mod!(
    #[allow(clippy::all, unreachable_pub, unused_imports)]
    grammar,
    "/shell.rs"
);

#[derive(Default)]
pub(crate) struct Parsed {
    pub(super) tree: Tree,
    pub(super) statements: Body,
    pub(super) tokens: Vec<Spanned>,
    pub(super) comments: Vec<Span>,
    /// The bare words that have been looked up, each as a stored procedure writes it.
    pub(super) spellings: Vec<(Span, String)>,
    /// The tokens within each `{{…}}` of a table or a `read`, by where that starts, if it had bare words.
    pub(super) insertions: FxHashMap<usize, Vec<Spanned>>,
}

pub(super) struct Comment<'a> {
    pub(super) span: Span,
    /// Without any `#`.
    pub(super) text: &'a str,
    pub(super) has_hash: bool,
}

impl Parsed {
    /// A line that is all in another notation.
    pub(super) fn embedded(notation: Notation, span: Span) -> Self {
        let mut tree = Tree::default();
        let only = tree.add(span.start(), Syntax::Embedded(notation, span), span.end());
        Self { tree, statements: vec![only], ..Self::default() }
    }

    pub(super) fn tokens_in(&self, span: Span) -> &[Spanned] {
        let rest = &self.tokens[self.tokens.partition_point(|it| it.span.start() < span.start())..];
        &rest[..rest.partition_point(|it| it.span.start() < span.end())]
    }

    /// Unlike [`Self::tokens_in`], this keeps a last token that has no text, such as the 1 that `4d6kh` leaves out.
    pub(super) fn tokens_of_statement(&self, span: Span) -> &[Spanned] {
        let rest = &self.tokens[self.tokens.partition_point(|it| it.span.start() < span.start())..];
        &rest[..rest.partition_point(|it| it.span.end() <= span.end())]
    }

    /// Those within it, and the next two, which may be its trailing words and its `#` comment.
    pub(super) fn comments_of_statement(&self, span: Span) -> &[Span] {
        let rest = &self.comments[self.comments.partition_point(|it| it.start() < span.start())..];
        &rest[..rest.len().min(rest.partition_point(|it| it.start() < span.end()) + 2)]
    }

    /// The comment that directly follows `span`.
    pub(super) fn comment_after<'a>(&self, span: Span, source: &'a Source) -> Option<Comment<'a>> {
        let comment = *self.comments.get(self.comments.partition_point(|it| it.start() < span.end()))?;
        let between = source.slice(Span::new(span.end(), comment.start()));
        let typed = source.slice(comment);
        let text = typed.trim_start_matches(['#', '＃']).trim();
        (!text.is_empty() && between.chars().all(|c| c != '\n' && (c.is_whitespace() || ".])".contains(c))))
            .then(|| Comment { span: comment, text, has_hash: !is_trailing_words(source, comment) })
    }
}

/// Whether a comment is the words after a roll, without a `#`.
pub(super) fn is_trailing_words(source: &Source, comment: Span) -> bool {
    !source.slice(comment).starts_with(['#', '＃'])
}

/// The tokens of a stretch of one line.
pub(super) fn tokens_of_range(source: &Source, span: Span) -> Line {
    let cleaned = Cleaned::within(&source.text, span);
    Tokenizer::new(&source.text[..span.end()], &cleaned).next_line().unwrap_or_default()
}

/// Whether the shell would take `text`, as far as can be told without running it.
pub(super) fn is_valid(text: &str, glossary: &dyn Glossary) -> bool {
    let source = Source::new(Origin::Typed, text);
    let cleaned = Cleaned::new(text);
    let Line { tokens, comments, fault: None } =
        Tokenizer::new(text, &cleaned).next_line().unwrap_or_default()
    else {
        return false;
    };
    let tokens = Signer::new(&source, glossary).sign_line(&tokens);
    let Ok((tree, statements)) = run_grammar(&tokens) else { return false };
    let parsed = Parsed { tree, statements, tokens, comments, ..Parsed::default() };
    parsed.statements.iter().all(|&statement| parsed.lower(statement, &source, Options::default()).is_ok())
}

/// Fails with the index of the token that cannot stand where it does, or `None` at the end.
fn run_grammar(tokens: &[Spanned]) -> Result<(Tree, Body), Option<usize>> {
    let mut tree = Tree::with_capacity(tokens.len() + 1);
    let stream = tokens.iter().map(|it| Ok((it.span.start(), it.token, it.span.end())));
    match grammar::LineParser::new().parse(&mut tree, stream) {
        Ok(statements) => Ok((tree, statements)),
        Err(
            ParseError::UnrecognizedToken { token: (start, token, _), .. }
            | ParseError::ExtraToken { token: (start, token, _) },
        ) => Err(tokens.iter().position(|it| it.span.start() == start && it.token == token)),
        Err(_) => Err(None),
    }
}

pub(super) fn parse(line: Line, source: &Arc<Source>, glossary: &dyn Glossary) -> Result<Parsed> {
    let Line { tokens, comments, fault } = line;
    if let Some(Fault(error, span)) = &fault
        && error.code() == Code::Limit
    {
        return Err(error.clone().at(source, *span));
    }
    if let (Ok((tree, statements)), None) = (run_grammar(&tokens), &fault) {
        return Ok(Parsed { tree, statements, tokens, comments, ..Parsed::default() });
    }
    // A word that names nothing may be the real fault, though the grammar took it.
    let mut tokens = Signer::new(source, glossary).sign_line(&tokens);
    // A `Token::Set` has no text, so it is left out, and an error points at the dice after it.
    let is_typed = |it: &Spanned| it.token != Token::Set;
    let stuck_at = run_grammar(&tokens)
        .err()
        .flatten()
        .map(|index| tokens[..index].iter().filter(|it| is_typed(it)).count());
    tokens.retain(is_typed);
    // Of two faults the earlier is reported, but an unclosed bracket is only a guess at the cause.
    let is_earlier = |span: Span| {
        stuck_at.is_some_and(|index| {
            let stuck = tokens[index];
            stuck.span.end() <= span.start() && !stuck.span.range().is_empty()
                || stuck.span == span && stuck.token.opens_block()
        })
    };
    Err(match fault {
        Some(Fault(error, span)) if !is_earlier(span) => {
            let at = tokens.partition_point(|it| it.span.start() < span.start());
            if let Some(error) = Diagnosis::new(source, glossary, &tokens, at).word_meant_as_name() {
                return Err(error);
            }
            let line =
                tokens.first().zip(tokens.last()).map_or(span, |(first, last)| first.span.to(last.span));
            other_tools::with_readings(error.at(source, span), line, other_tools::readings(source, line))
        }
        _ => Diagnosis::new(source, glossary, &tokens, stuck_at.unwrap_or(tokens.len())).explain(),
    })
}
