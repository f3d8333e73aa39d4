//! The shell's language: scanner, grammar, tree and lowering.

mod diagnosis;
mod dialect_verbs;
pub(crate) mod embedded;
mod highlight;
pub(crate) mod housekeeping;
mod lower;
mod modifiers;
mod parse;
mod pending;
mod scanner;
mod token;
mod trailing;
mod traps;
mod tree;
pub(crate) mod vocabulary;

use std::sync::Arc;

use self::embedded::Notation;
pub(crate) use self::highlight::{Shade, highlight, is_statement};
use self::lower::{IsStatistic, Lowering};
pub(crate) use self::parse::Parsed;
pub(crate) use self::pending::Pending;
use self::scanner::Scanner;
pub(crate) use self::traps::traps;
use self::tree::Syntax;
use super::Cleaned;
use crate::error::{Code, Error, Result};
use crate::ir::{Builder, Node, Program, Reading, Word};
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
    scanner: Scanner<'a>,
}

impl<'a> Lines<'a> {
    /// `cleaned` is the source's text.
    pub(crate) fn new(source: &'a Arc<Source>, cleaned: &'a Cleaned<'a>) -> Self {
        Self { source, scanner: Scanner::new(&source.text, cleaned) }
    }

    /// The next line. `dialect` gives that setting, and is asked only if the line may be another tool's.
    pub(crate) fn next_under(
        &mut self,
        dialect: impl FnOnce() -> Option<&'static Notation>,
    ) -> Option<Result<Parsed>> {
        let span = self.scanner.peek_line();
        let typed = self.source.slice(span);
        let is_addressed = typed.starts_with(['/', '!']);
        // A capital marks the `Save` of `Save vs poison [[1d20]]` as prose.
        let may_be_prose =
            has_inline_roll(typed) && (typed.starts_with(char::is_uppercase) || !is_statement(typed));
        if (is_addressed || may_be_prose)
            && let Some(notation) = dialect()
        {
            self.scanner.skip_line();
            return Some(Ok(Parsed::embedded(notation, span)));
        }
        let line = self.scanner.next_line()?;
        let is_one_line = line.tokens.last().is_some_and(|last| last.span.end() <= span.end());
        Some(match parse::parse(line, self.source) {
            Err(_) if may_be_prose && is_one_line => Ok(Parsed::embedded(&super::table::INLINE_ROLLS, span)),
            Ok(mut parsed) if is_addressed => {
                parsed.note = dialect_verbs::note_on(typed);
                Ok(parsed)
            }
            Err(error) if is_one_line => Err(with_dialect_hint(error, typed)),
            parsed => parsed,
        })
    }
}

impl Iterator for Lines<'_> {
    type Item = Result<Parsed>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_under(|| None)
    }
}

/// Names the tool whose notation a line is in. Ours comes first if the line is only to be reworded.
fn with_dialect_hint(error: Error, line: &str) -> Error {
    let Some(theirs) = dialect_verbs::hint(line) else { return error };
    let adds_spelling = |ours: &&str| {
        !ours.contains(['#', ';'])
            && !theirs.starts_with("modifiers")
            && ours.rsplit('`').nth(1).is_some_and(|spelling| !theirs.contains(&format!("`{spelling}`")))
    };
    let help = error.help().filter(adds_spelling).map(|ours| {
        if ours.contains("write `") && !line.trim_start().starts_with(['/', '!']) {
            format!("{ours}; otherwise, {theirs}")
        } else {
            format!("{theirs}; otherwise, {ours}")
        }
    });
    error.with_help(help.unwrap_or(theirs))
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

    /// Each statement is lowered only when its turn comes, since the one before may change a setting.
    /// `character` is `None` if none is active.
    pub(crate) fn statement(
        &self,
        index: usize,
        source: &Arc<Source>,
        options: Options,
        character: Option<IsStatistic<'_>>,
    ) -> Result<Statement> {
        let mut builder = Builder::with_capacity(self.tree.nodes().len() / self.statements.len() * 2 + 2);
        let mut lowering = Lowering::new(self, source, options, &mut builder);
        lowering.is_statistic = character;
        let id = self.statements[index];
        let root = lowering.top_statement(id).map_err(|error| {
            let may_be_theirs =
                matches!(error.code(), Code::BadCount | Code::KeepsTooMany | Code::UnknownOperator);
            let hint = (may_be_theirs && error.help().is_none())
                .then(|| dialect_verbs::hint(source.slice(self.tree.span(id))));
            hint.flatten().into_iter().fold(error, Error::with_help)
        })?;
        let mut notes = lowering.notes;
        notes.extend(self.note.clone().filter(|_| index == 0));
        Ok(Statement { program: builder.finish(source.clone(), root), notes })
    }

    /// The words after `run`, and their place, if that is the whole statement.
    pub(crate) fn script(&self, index: usize, source: &Source) -> Option<(Vec<Word>, Span)> {
        let id = self.statements[index];
        match &self.tree[id] {
            Syntax::Run(words) => Some((lower::words(words, source), self.tree.span(id))),
            _ => None,
        }
    }
}

/// The program of a source that is one `define` statement.
pub(crate) fn procedure(source: &Arc<Source>, options: Options) -> Result<Program> {
    let cleaned = Cleaned::new(&source.text);
    let lines =
        Lines::new(source, &cleaned).filter(|line| !line.as_ref().is_ok_and(|it| it.statements.is_empty()));
    let lines = lines.collect::<Result<Vec<_>>>()?;
    if let [line] = &lines[..]
        && let [only] = line.statements[..]
        && let Syntax::Define(_, parameters, body) = &line.tree[only]
    {
        let mut builder = Builder::default();
        let root = Lowering::new(line, source, options, &mut builder).procedure(parameters, body)?;
        return Ok(builder.finish(source.clone(), root));
    }
    let whole = Span::new(0, source.text.len());
    Err(Error::new(Code::Syntax, "a procedure's source has to be one `define` statement").at(source, whole))
}

/// A whole script as one program, whose value is its last statement's. A line `given C` starts it all again.
pub(crate) fn script(source: &Arc<Source>, mut options: Options) -> Result<Program> {
    let cleaned = Cleaned::new(&source.text);
    let mut builder = Builder::default();
    let (mut statements, mut has_given) = (Vec::new(), false);
    for line in Lines::new(source, &cleaned) {
        let line = line?;
        for &statement in &line.statements {
            let mut lowering = Lowering::new(&line, source, options, &mut builder);
            let node = match line.tree[statement] {
                Syntax::Given(_) => {
                    has_given = true;
                    lowering.statement(statement)?
                }
                _ => lowering.top_statement(statement)?,
            };
            match builder[node].reading_set() {
                Some(reading) => options.reading = reading,
                None => statements.push(node),
            }
        }
    }
    let whole = Span::new(0, source.text.len());
    let root = builder.add(Node::Sequence(statements), whole);
    let root = if has_given { builder.add(Node::Attempt(root), whole) } else { root };
    Ok(builder.finish(source.clone(), root))
}

/// The note on a doubtful spelling that `span` is part of, or holds.
pub(crate) fn doubt_at(source: &Arc<Source>, span: Span) -> Option<String> {
    let options = Options::default();
    let program = procedure(source, options).or_else(|_| script(source, options)).ok()?;
    let overlaps = |at: &Span| at.start() < span.end() && span.start() < at.end();
    program.doubts.into_iter().find(|(at, _)| overlaps(at)).map(|(_, note)| note)
}

/// Whether a roll is wanted for its working too.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    Working,
    Value,
}

/// The program of a source that is one expression, read as `roll` reads it.
pub(crate) fn expression(source: &Arc<Source>, wanted: Wanted) -> Result<Program> {
    let cleaned = Cleaned::new(&source.text);
    let mut lines = Lines::new(source, &cleaned);
    let whole = Span::new(0, source.text.len());
    let line = lines.next().transpose()?;
    let Some((line, only)) = line.as_ref().and_then(|line| Some((line, *line.statements.first()?))) else {
        return Err(Error::new(Code::EmptyRoll, "there is nothing to roll").at(source, whole));
    };
    if line.statements.len() > 1 || lines.any(|later| !later.is_ok_and(|it| it.statements.is_empty())) {
        let error = Error::new(Code::Syntax, "only one statement is taken here")
            .with_help("put several in `do … end`");
        return Err(error.at(source, whole));
    }
    let mut builder = Builder::with_capacity(line.tree.nodes().len() * 2);
    let mut lowering = Lowering::new(line, source, Options::default(), &mut builder);
    let root = lowering.attempt(|lowering| match wanted {
        Wanted::Working => lowering.rolled(only),
        Wanted::Value => lowering.value(only),
    })?;
    Ok(builder.finish(source.clone(), root))
}
