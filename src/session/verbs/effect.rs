//! Describes the verbs that the odds can follow, without carrying them out.

use super::counter_form::{CounterForm, CounterNumber};
use super::name_in;
use crate::error::{Code, Error, Result};
use crate::ir::{Command, CommandVerb, Effect, Global, Levels, Node, NodeId, Program, Subject, Word};
use crate::session::scope::Scope;
use crate::value::Number;

impl Scope<'_> {
    /// `None` for any other command.
    pub(in crate::session) fn effect_of(
        &self,
        command: &Command,
        program: &Program,
    ) -> Result<Option<Effect>> {
        let Command::Verb(CommandVerb(verb), words, rolls) = command else { return Ok(None) };
        let subject = |word| self.subject(word, program);
        Ok(Some(match (*verb, &words[..], &rolls[..]) {
            ("counter", [word, rest @ ..], _) if !rest.is_empty() || !rolls.is_empty() => {
                let (least, levels) = numbers(&CounterForm::of(rest, rolls, program)?, program)?;
                Effect::Counter(subject(word)?, least, Box::new(levels))
            }
            ("deck", [word], &[cards]) => Effect::Deck(subject(word)?, cards),
            ("reset", [_, ..], []) => Effect::Reset(words.iter().map(subject).collect::<Result<_>>()?),
            ("refuse", [], &[reason]) => {
                Effect::Refuse(Error::new(Code::Arguments, words_of(reason, program)))
            }
            _ => return Ok(None),
        }))
    }

    fn subject(&self, word: &Word, program: &Program) -> Result<Subject> {
        let name = name_in(word)?;
        let owner = name.owner().unwrap_or_else(|| name.clone());
        let local = program.locals_at(word.span).into_iter().rfind(|(local, _)| **local == owner);
        let holder = match local {
            Some((_, slot)) => Some(Node::Local(slot)),
            None if word.text.starts_with('$') || name != owner => {
                self.held_creature(&owner).map(|_| Node::Global(Global::Variable(owner)))
            }
            None => None,
        };
        Ok(Subject { name, holder })
    }
}

/// The bottom of a counter's range, unless it keeps the one that it has, and its other numbers.
fn numbers(form: &CounterForm, program: &Program) -> Result<(Option<Number>, Levels<Node>)> {
    let unreadable = || {
        Error::new(Code::NoOdds, "there are no odds of `counter` with this number worked out in place")
            .with_help("give it a name with `let`, and write a range with plain numbers")
    };
    let least = match (form.least, &form.levels) {
        (Some(least), _) => Some(least.written(program).ok_or_else(unreadable)?),
        (None, Levels::Full(_)) => None,
        (None, _) => Some(Number::ZERO),
    };
    let number = |part: &CounterNumber| {
        let written = part.written(program).map(|number| Node::Constant(number.into()));
        written.or(part.node.map(Node::Operand)).ok_or_else(unreadable)
    };
    Ok((least, form.levels.try_map(number)?))
}

/// A text as it is written, with `…` for each value in it, since the odds have no one roll to take that from.
fn words_of(text: NodeId, program: &Program) -> String {
    let words = program.source.slice(program.span(text)).trim_matches('"').replace("\\\"", "\"");
    let mut pieces = words.split("{{");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |words, piece| words + "…" + piece.split_once("}}").unwrap_or_default().1)
}
