//! The shell's language: scanner, tokenizer, grammar, tree and lowering.

mod diagnosis;
mod embedded;
mod glossary;
mod highlight;
pub(crate) mod housekeeping;
mod lower;
mod modifiers;
mod other_tools;
mod parse;
mod pending;
pub(crate) mod purposes;
mod scanner;
mod signs;
mod token;
mod tokenizer;
mod trailing;
mod tree;
pub(crate) mod vocabulary;

use std::sync::Arc;

use self::embedded::Notation;
pub(crate) use self::glossary::{Glossary, Meanings, NoGlossary};
pub(crate) use self::highlight::{Shade, highlight, is_statement};
pub(crate) use self::parse::Parsed;
pub(crate) use self::pending::Pending;
use self::signs::Signer;
pub(crate) use self::signs::with_update;
use self::token::Token;
use self::tokenizer::Tokenizer;
use self::tree::{Id, Syntax};
use super::{Cleaned, clean};
use crate::error::{Code, Error, Result};
use crate::ir::{Builder, Node, NodeId, Program, Reading, Word};
use crate::limits::Limits;
use crate::reply::Note;
use crate::source::{Source, Span};

/// The settings that decide what a text means.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    pub(crate) reading: Reading,
    pub(crate) limits: Limits,
}

/// Reads a source one line at a time, so that a line can run before a fault in the next is found.
pub(crate) struct Lines<'a> {
    source: &'a Arc<Source>,
    tokenizer: Tokenizer<'a>,
}

impl<'a> Lines<'a> {
    /// `cleaned` is the source's text.
    pub(crate) fn new(source: &'a Arc<Source>, cleaned: &'a Cleaned<'a>) -> Self {
        Self { source, tokenizer: Tokenizer::new(&source.text, cleaned) }
    }

    pub(crate) fn next_under(&mut self, glossary: &dyn Glossary) -> Option<Result<Parsed>> {
        let span = self.tokenizer.peek_line();
        let typed = self.source.slice(span);
        let is_addressed = clean(typed).starts_with(['/', '!']);
        // A capital marks the `Save` of `Save vs poison [[1d20]]` as prose.
        let may_be_prose =
            has_inline_roll(typed) && (typed.starts_with(char::is_uppercase) || !is_statement(typed));
        if (is_addressed || may_be_prose)
            && let Some(dialect) = glossary.dialect()
        {
            self.tokenizer.skip_line();
            return Some(Ok(Parsed::embedded(Notation::Dialect(dialect), span)));
        }
        let line = self.tokenizer.next_line()?;
        let is_one_line = line.tokens.last().is_some_and(|last| last.span.end() <= span.end());
        let starts_with_word =
            line.tokens.first().is_some_and(|first| matches!(first.token, Token::Word { .. }));
        Some(match parse::parse(line, self.source, glossary) {
            parsed if may_be_prose && is_one_line && (starts_with_word || parsed.is_err()) => {
                Ok(Parsed::embedded(Notation::InlineRolls, span))
            }
            Ok(parsed) if is_addressed => {
                other_tools::refuse_if_read_otherwise(self.source, span).map(|()| parsed)
            }
            parsed if is_one_line => parsed.map_err(|error| error.in_statement(self.source, span)),
            parsed => parsed,
        })
    }
}

impl Iterator for Lines<'_> {
    type Item = Result<Parsed>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_under(&NoGlossary)
    }
}

fn has_inline_roll(line: &str) -> bool {
    line.contains('[') && line.split_once("[[").is_some_and(|(_, after)| after.contains("]]"))
}

pub(crate) struct Statement {
    pub(crate) program: Program,
    pub(crate) notes: Vec<Note>,
}

impl Parsed {
    pub(crate) fn statement_count(&self) -> usize {
        self.statements.len()
    }

    /// Each statement is lowered only when its turn comes, since the one before may change a setting or make a name.
    pub(crate) fn statement(
        &self,
        index: usize,
        source: &Arc<Source>,
        options: Options,
        glossary: &dyn Glossary,
    ) -> Result<Statement> {
        let id = self.statements[index];
        let mut signer = Signer::new(source, glossary);
        let lowered = self.with_signs(id, &mut signer, |line, id| line.lower(id, source, options));
        lowered.map_err(|error| {
            let may_be_theirs =
                matches!(error.code(), Code::BadCount | Code::KeepsTooMany | Code::UnknownOperator);
            let span = self.tree.span(id);
            let readings =
                (may_be_theirs && error.help().is_none()).then(|| other_tools::readings(source, span));
            // Where a count is at fault the tools agree, so one reading is enough.
            let most = if error.code() == Code::UnknownOperator { usize::MAX } else { 1 };
            other_tools::with_readings(error, span, readings.into_iter().flatten().take(most).collect())
        })
    }

    /// Hands `lower` the statement `id` with its bare words looked up.
    fn with_signs<T>(
        &self,
        id: Id,
        signer: &mut Signer<'_>,
        lower: impl FnOnce(&Self, Id) -> Result<T>,
    ) -> Result<T> {
        match signer.statement(self, id)? {
            Some(signed) => lower(&signed, signed.statements[0]),
            None => lower(self, id),
        }
    }

    fn lower(&self, id: Id, source: &Arc<Source>, options: Options) -> Result<Statement> {
        let mut builder = Builder::with_capacity(self.tree.nodes().len() / self.statements.len() * 2 + 2);
        let mut lowering = self.lowering(source, options, &mut builder);
        let (root, notes) = (lowering.top_statement(id)?, lowering.state.notes);
        Ok(Statement { program: finish(builder, source, root), notes })
    }

    pub(crate) fn span(&self, index: usize) -> Span {
        self.tree.span(self.statements[index])
    }

    /// The words after `run`, if that is the whole statement.
    pub(crate) fn script(&self, index: usize, source: &Source) -> Option<Vec<Word>> {
        match &self.tree[self.statements[index]] {
            Syntax::Run(words) => Some(lower::words(words, source)),
            _ => None,
        }
    }
}

/// The lines of a source that hold a statement.
fn lines_of(source: &Arc<Source>) -> Result<Vec<Parsed>> {
    let cleaned = Cleaned::new(&source.text);
    Lines::new(source, &cleaned)
        .filter(|line| !line.as_ref().is_ok_and(|it| it.statements.is_empty()))
        .collect()
}

/// The program of a source that is one `define` statement. A stored one has its signs already.
/// With a `glossary`, it is to run at once, and its bare words are looked up there.
pub(crate) fn procedure(
    source: &Arc<Source>,
    options: Options,
    glossary: Option<&dyn Glossary>,
) -> Result<Program> {
    let no_definition = || {
        Error::new(Code::Syntax, "a procedure's source has to be one `define` statement")
            .at(source, source.whole())
    };
    let lower = |line: &Parsed, only: Id| {
        let Syntax::Define(_, parameters, body) = &line.tree[only] else { return Err(no_definition()) };
        let mut builder = Builder::default();
        let root = line.lowering(source, options, &mut builder).procedure(parameters, body)?;
        Ok(finish(builder, source, root))
    };
    let lines = lines_of(source)?;
    let (line, only) = only_statement(&lines).ok_or_else(no_definition)?;
    match glossary {
        Some(glossary) => {
            let mut signer = Signer::new(source, glossary);
            signer.runs_now = true;
            line.with_signs(only, &mut signer, lower)
        }
        None => lower(line, only),
    }
}

fn only_statement(lines: &[Parsed]) -> Option<(&Parsed, Id)> {
    let [line] = lines else { return None };
    if let [only] = line.statements[..] { Some((line, only)) } else { None }
}

/// A whole script as one program, whose value is its last statement's. A line `given C` starts it all again.
pub(crate) fn script(source: &Arc<Source>, mut options: Options, glossary: &dyn Glossary) -> Result<Program> {
    let lines = lines_of(source)?;
    let mut all = lines.iter().flat_map(|line| line.statements.iter().map(move |&id| (line, id))).peekable();
    let (mut builder, mut statements, mut has_given) = (Builder::default(), Vec::new(), false);
    let mut signer = Signer::new(source, glossary);
    while let Some((line, id)) = all.next() {
        // The last statement is the script's value, where `2d6+3` adds the 3 once.
        let is_plain = all.peek().is_none() || matches!(line.tree[id], Syntax::Given(_));
        has_given |= matches!(line.tree[id], Syntax::Given(_));
        let node = line.with_signs(id, &mut signer, |line, id| {
            let mut lowering = line.lowering(source, options, &mut builder);
            if is_plain { lowering.statement_of_script(id) } else { lowering.top_statement(id) }
        })?;
        match builder[node].reading_set() {
            Some(reading) => options.reading = reading,
            None => statements.push(node),
        }
    }
    let whole = source.whole();
    let root = builder.add(Node::Sequence(statements), whole);
    let root = if has_given { builder.add(Node::Attempt(root), whole) } else { root };
    Ok(finish(builder, source, root))
}

fn finish(builder: Builder, source: &Arc<Source>, root: NodeId) -> Program {
    let mut program = builder.finish(source.clone(), root);
    program.is_in_shell_language = true;
    program
}

/// Whether a roll is wanted for its working too.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Output {
    Working,
    Value,
}

/// The program of a source that is one expression, read as `roll` reads it.
pub(crate) fn expression(source: &Arc<Source>, output: Output, glossary: &dyn Glossary) -> Result<Program> {
    let lines = lines_of(source)?;
    let Some((line, only)) = only_statement(&lines) else {
        let error = match lines.is_empty() {
            true => Error::new(Code::EmptyRoll, "there is nothing to roll"),
            false => Error::new(Code::Syntax, "only one statement is taken here")
                .with_help("put several in `do … end`"),
        };
        return Err(error.at(source, source.whole()));
    };
    let mut signer = Signer::new(source, glossary);
    line.with_signs(only, &mut signer, |line, only| {
        let mut builder = Builder::with_capacity(line.tree.nodes().len() * 2);
        let root =
            line.lowering(source, Options::default(), &mut builder).attempt(|lowering| match output {
                Output::Working => lowering.rolled(only),
                Output::Value => lowering.value(only),
            })?;
        Ok(finish(builder, source, root))
    })
}
