//! Tells the forms of `counter NAME …` apart, and finds their numbers.

use std::ops::Range;

use crate::error::{Code, Error, Result};
use crate::ir::{CommandVerb, Levels, NodeId, Program, Word};
use crate::source::Span;
use crate::value::Number;

/// What follows the name.
pub(super) struct CounterForm {
    /// The `-6` of `-6..10`.
    pub(super) least: Option<CounterNumber>,
    pub(super) levels: Levels<CounterNumber>,
}

/// Where one of the numbers stands.
#[derive(Clone, Copy)]
pub(super) struct CounterNumber {
    pub(super) span: Span,
    /// The ends of a range have none, since the tokenizer takes a range as a raw word.
    pub(super) node: Option<NodeId>,
}

impl CounterNumber {
    fn of(node: NodeId, program: &Program) -> Self {
        Self { span: program.span(node), node: Some(node) }
    }

    /// Its value, if it is a plain whole number.
    pub(super) fn written(self, program: &Program) -> Option<Number> {
        program.source.slice(self.span).trim().parse::<i64>().ok().map(Number::from)
    }
}

impl CounterForm {
    pub(super) fn of(words: &[Word], rolls: &[NodeId], program: &Program) -> Result<Self> {
        let (words, rolls, start) = match (words, rolls) {
            ([words @ .., from], [rolls @ .., start]) if from.text.eq_ignore_ascii_case("from") => {
                (words, rolls, Some(CounterNumber::of(*start, program)))
            }
            _ => (words, rolls, None),
        };
        match (words, rolls) {
            ([], &[operand])
                if CounterNumber::of(operand, program).written(program) == Some(Number::ZERO) =>
            {
                let error =
                    Error::new(Code::Ambiguous, "a counter that is full at 0 could never hold anything")
                        .with_fix(program.span(operand), "0/10", "for one that fills up to 10")
                        .with_help(
                            "`save persist NAME 0` keeps a number without a top, or empties a counter",
                        );
                Err(program.blame(operand, error))
            }
            ([], &[operand]) => Ok(Self::level(operand, start, program)?.unwrap_or_else(|| {
                let full = CounterNumber::of(operand, program);
                let levels = if start.is_some() { Levels::Range { full, start } } else { Levels::Full(full) };
                Self { least: None, levels }
            })),
            ([word], []) if let Some(ends) = split(word.span, "..", program) => {
                let [least, full] = ends.map(|span| CounterNumber { span, node: None });
                Ok(Self { least: Some(least), levels: Levels::Range { full, start } })
            }
            _ => Err(super::misused(CommandVerb("counter"))),
        }
    }

    /// `30/44` and `$a/$b` are levels, and `$hp / 2` is a division. `1d6/6` could be either.
    pub(super) fn level(
        operand: NodeId,
        start: Option<CounterNumber>,
        program: &Program,
    ) -> Result<Option<Self>> {
        let span = program.span(operand);
        let Some(sides) = split(span, "/", program) else { return Ok(None) };
        let [left_text, full_text] = sides.map(|span| program.source.slice(span).trim());
        let is_written = |text: &str| Number::parse(text).is_some() && !text.contains('/');
        let is_one_word = !program.source.slice(span).contains(' ');
        if is_one_word && is_written(full_text) && !is_written(left_text) {
            let error = Error::new(Code::Ambiguous, "this could be what is left of so many, or a division")
                .with_fix(span, format!("{left_text}/({full_text})"), "for a level")
                .with_fix(span, format!("{left_text} / {full_text}"), "to divide");
            return Err(program.blame(operand, error));
        }
        let is_level =
            !full_text.starts_with('/') && (is_one_word || is_written(left_text) && is_written(full_text));
        let nodes = program.descendants(operand);
        let [left, full] = sides.map(|span| CounterNumber {
            span,
            node: nodes.iter().copied().rfind(|&it| program.span(it) == span),
        });
        Ok(is_level.then_some(Self { least: None, levels: Levels::Part { left, full, start } }))
    }

    /// Whether all its numbers are plain whole numbers.
    pub(super) fn is_written(&self, program: &Program) -> bool {
        self.try_map(|number| number.written(program).ok_or(())).is_ok()
    }

    /// The bottom of the range and the other numbers, as `number` reads them from left to right.
    pub(super) fn try_map<T, E>(
        &self,
        mut number: impl FnMut(&CounterNumber) -> Result<T, E>,
    ) -> Result<(Option<T>, Levels<T>), E> {
        Ok((self.least.as_ref().map(&mut number).transpose()?, self.levels.try_map(number)?))
    }
}

/// What stands before and after the first `separator` outside brackets.
fn split(span: Span, separator: &str, program: &Program) -> Option<[Span; 2]> {
    let (text, Range { start, end }) = (program.source.slice(span), span.range());
    let mut depth = 0_isize;
    let (at, _) = text.char_indices().find(|&(at, c)| {
        depth += isize::from("([{".contains(c)) - isize::from(")]}".contains(c));
        depth == 0 && text[at..].starts_with(separator)
    })?;
    Some([Span::new(start, start + at), Span::new(start + at + separator.len(), end)])
}
