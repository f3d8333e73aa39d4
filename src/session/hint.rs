//! The prompt, and the hint after the line being typed. Neither rolls or changes anything.

use std::sync::Arc;
use std::time::Duration;

use super::memory::FileAccess;
use super::scope::Scope;
use super::{Session, inquiry};
use crate::budget::Cancel;
use crate::check::{self, Want};
use crate::distribution::Odds;
use crate::ir::{Node, Program};
use crate::reply::trimmed;
use crate::source::{Origin, Source};
use crate::syntax::Cleaned;
use crate::syntax::shell::Lines;
use crate::value::Value;

const HINT_TIME: Duration = Duration::from_millis(20);
const HINT_BYTES: usize = 16 << 20;
const HINT_LINE: usize = 500;

impl Session {
    /// The dice that verbs will act on, or `roll`.
    pub(crate) fn prompt(&self) -> String {
        match self.campaign() {
            super::campaign::MAIN => self.dice_prompt(),
            campaign => format!("{campaign}: {}", self.dice_prompt()),
        }
    }

    fn dice_prompt(&self) -> String {
        const MOST_KINDS: usize = 3;
        let Some((_, Value::List(list))) = self.memory.stack.top_list() else { return "roll".to_owned() };
        let runs = list
            .items()
            .chunk_by(|a, b| a.die == b.die)
            .filter_map(|run| Some((run.len(), run[0].die.as_ref()?)));
        let mut kinds: Vec<_> = runs
            .take(MOST_KINDS + 1)
            .map(|(count, die)| match die.faces.run() {
                Some(_) => format!("{count}{}{:+}", die.faces, die.bonus),
                None => format!("{count}d[…]{:+}", die.bonus),
            })
            .collect();
        if let Some(more) = kinds.get_mut(MOST_KINDS) {
            *more = "…".to_owned();
        }
        if kinds.is_empty() { "roll".to_owned() } else { kinds.join(" ") }
    }

    /// The range and mean of the roll typed so far, if they can be had at once.
    pub(crate) fn hint(&mut self, line: &str) -> Option<String> {
        let source = Source::new(Origin::Typed, Some(line).filter(|line| line.len() <= HINT_LINE)?);
        let cleaned = Cleaned::new(line);
        let mut lines = Lines::new(&source, &cleaned);
        let last = std::iter::from_fn(|| lines.next_under(&self.scope())).last()?;
        let parsed = last.ok().filter(|parsed| parsed.statement_count() == 1)?;
        let access = std::mem::replace(&mut self.memory.file_access, FileAccess::Refused);
        let mut scope = self.scope();
        scope.settings.accuracy = crate::odds::Accuracy { exact: false, epsilon: 1e-6 };
        let statement = parsed.statement(0, &source, scope.options(), &scope);
        let checked = statement.and_then(|it| check::statement(it.program, Want::Whole, &mut scope));
        let hint = checked.ok().and_then(|program| describe(scope, program));
        self.memory.file_access = access;
        hint
    }
}

fn describe(scope: Scope<'_>, program: Program) -> Option<String> {
    let rolls = |node: &Node| node.is_dice() || matches!(node, Node::Call(..));
    let root = match program.unprinted(program.root) {
        Node::Inquiry(inquiry) if inquiry.series.len() == 1 && inquiry.sweep.is_empty() => {
            inquiry.series[0].root
        }
        _ => program.root,
    };
    let program = Arc::new(Some(program).filter(|program| program.nodes().any(rolls))?);
    let each_die = if program.has_set() { ", modifier on each die" } else { "" };
    // The session's own handle stays cancelled from a Ctrl-C until the next input runs.
    let budget =
        scope.budget().cancelled_by(&Cancel::new()).with_timeout(Some(HINT_TIME)).with_byte_limit(HINT_BYTES);
    let odds = inquiry::calculate(scope, &program, root, &budget, &mut |_| {}).ok()?;
    let (least, greatest) = (odds.outcomes.first()?, odds.outcomes.last()?);
    if matches!(least.value, Value::Truth(_)) && matches!(greatest.value, Value::Truth(_)) {
        return Some(format!("{} success{each_die}", chance_of_success(&odds)));
    }
    let mean = trimmed(odds.mean()?, 2);
    let range = if odds.unexplored > 0.0 { "or more".to_owned() } else { format!("to {}", greatest.value) };
    // An endless space may be open downwards, and chances too small for a float are not listed.
    let is_sure =
        least.chance > 1e-5 || (odds.unexplored == 0.0 && least.chance.min(greatest.chance) > 1e-250);
    Some(if is_sure {
        format!("{} {range}, mean {mean}{each_die}", least.value)
    } else {
        format!("mean {mean}{each_die}")
    })
}

/// It reads 0% or 100% only if nothing else can happen.
fn chance_of_success(odds: &Odds) -> String {
    let is_certain = odds.outcomes.len() == 1 && odds.unexplored == 0.0;
    match 100.0 * odds.chance(true) {
        ..0.05 if !is_certain => "<0.1%".to_owned(),
        99.95.. if !is_certain => ">99.9%".to_owned(),
        percent => format!("{percent:.1}%"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::shell::highlight;

    #[test]
    fn a_hint_rounds_nothing_to_a_certainty_or_to_zero() {
        for (line, hint) in [
            ("1d10000 > 1", ">99.9% success"),
            ("1d10000 == 1", "<0.1% success"),
            ("1d6 > 0", "100.0% success"),
            ("1d4 > 1", "75.0% success"),
            ("1d3 / 1000", "0.001 to 0.003, mean 2.00e-3"),
            ("1d6 - 1d6", "-5 to 5, mean 0"),
        ] {
            assert_eq!(Session::in_memory().hint(line).as_deref(), Some(hint), "{line}");
        }
    }

    /// The shell reads the line again at every key, so each start of a line is an input too.
    #[test]
    fn a_half_typed_line_is_coloured_and_is_read_or_refused_at_a_place() {
        let rows =
            [include_str!("../../tests/cases/meanings.tsv"), include_str!("../../tests/cases/refusals.tsv")];
        let lines = rows.into_iter().flat_map(str::lines).flat_map(|row| row.split(['\t', '⏎']));
        let mut session = Session::in_memory();
        for typed in lines.flat_map(|line| line.char_indices().map(|(end, _)| &line[..end])) {
            assert!(highlight(typed).iter().all(|(range, _)| typed.get(range.clone()).is_some()), "{typed}");
            let source = Source::new(Origin::Typed, typed);
            let (cleaned, scope) = (Cleaned::new(typed), session.scope());
            let first = Lines::new(&source, &cleaned).next_under(&scope).transpose();
            let lowered = first.and_then(|parsed| {
                let parsed = parsed.filter(|parsed| parsed.statement_count() > 0);
                parsed.map(|parsed| parsed.statement(0, &source, scope.options(), &scope)).transpose()
            });
            assert!(lowered.err().is_none_or(|error| error.place().is_some()), "{typed}");
        }
    }
}
