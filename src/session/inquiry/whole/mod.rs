//! A whole text as one question, as an editor beside a chart asks it.
//!
//! The text is an AnyDice program, a Dice Language program or a script. A script's last statement may
//! be whatever follows `odds`, with or without that word, and its other statements are part of each roll.
//! An earlier line that only rolls, and whose result nothing reads, is answered as well.

mod contest;
mod lines;
mod statements;

use std::sync::Arc;

pub(super) use self::lines::apply_settings;
use self::lines::lines;
use self::statements::{is_command, is_plain_roll, reads_stack, statements};
use super::{Asker, OnProgress};
use crate::budget::Budget;
use crate::check::{self, Want};
use crate::distribution::{Contest, Odds};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Inquiry, Program, Series};
use crate::limits;
use crate::reply::Reply;
use crate::roller::Site;
use crate::session::scope::Scope;
use crate::session::sources::Sources;
use crate::session::{Session, is_anydice};
use crate::source::{Origin, Source, Span};
use crate::store::Draft;
use crate::syntax::{dice_language, shell};

const VERB: &str = "odds ";

/// A text, as it was understood.
pub(super) struct Whole {
    /// The program before it was checked, whose statements are those of the text.
    written: Program,
    pub(super) program: Arc<Program>,
    /// `None` asks for the odds of the program's own value.
    pub(super) inquiry: Option<Inquiry>,
    /// Where [`VERB`] was put in, if the text needed it.
    verb_at: Option<usize>,
}

impl Session {
    /// The odds of a whole text. No name changes.
    pub(crate) fn answer_whole(&mut self, text: &str, report: OnProgress<'_>) -> Result<Reply> {
        limits::check_file("the program", text.len())?;
        let mut scope = Scope::new(&self.memory, Draft::new(self.store.read()));
        let text = &apply_settings(text, &mut scope.settings)?;
        let source = Source::new(Origin::Typed, text);
        if is_anydice(text) {
            return scope.anydice_outputs(&source, report);
        }
        let budget = scope.timed_budget();
        let whole = Whole::read(&scope, &source)?;
        let mut replies = Vec::new();
        for end in whole.ends_of_earlier_rolls(text) {
            let start = Source::new(Origin::Typed, &text[..end]);
            replies.push(Whole::read(&scope, &start)?.answer(
                &start,
                &scope,
                &mut self.sources,
                &budget,
                report,
            )?);
        }
        if statements(&whole.written).last().is_some_and(|&last| !is_command(&whole.written, last)) {
            replies.push(whole.answer(&source, &scope, &mut self.sources, &budget, report)?);
        }
        together(replies)
    }
}

/// One chart for the answers to several lines.
fn together(mut replies: Vec<Reply>) -> Result<Reply> {
    let Some(mut last) = replies.pop() else {
        return Err(
            Error::new(Code::EmptyRoll, "there is no roll to chart").with_help("add a line such as `3d6`")
        );
    };
    if replies.is_empty() {
        return Ok(last);
    }
    if replies.iter().chain([&last]).any(|reply| matches!(reply, Reply::Sweep(_))) {
        remark(last.series_mut(), "Only the last roll is charted, since a sweep shares no chart.");
        return Ok(last);
    }
    Ok(Reply::Outputs(replies.iter().chain([&last]).flat_map(Reply::series).cloned().collect()))
}

fn remark(series: &mut [Odds], sentence: &str) {
    series.iter_mut().for_each(|odds| odds.remarks.push(sentence.to_owned()));
}

impl Whole {
    fn answer(
        &self,
        source: &Arc<Source>,
        scope: &Scope<'_>,
        sources: &mut Sources,
        budget: &Budget,
        report: OnProgress<'_>,
    ) -> Result<Reply> {
        let site = Site { program: &self.program, locals: &[], stack: &Default::default() };
        let inquiry = &self.inquiry.clone().unwrap_or_else(|| {
            let whole = Series { title: title_of(&source.text), root: self.program.root, is_listed: false };
            Inquiry { trials: None, series: vec![whole], sweep: Vec::new() }
        });
        let mut asker = Asker { scope, sources, site: &site, budget };
        let trials = inquiry.trials.map(|trials| asker.roll(trials)).transpose();
        let answer = trials.and_then(|trials| asker.answer(inquiry, trials, report));
        match answer.map_err(|error| as_typed(error, source, self.verb_at))? {
            Reply::Comparison(mut versus) if self.compares_linked_rolls() => {
                if let Some(sign) = versus.contest.take().and_then(|_| self.sign_of_difference(scope)) {
                    let signs = sign.answer(source, scope, sources, budget, report)?;
                    versus.contest = signs.series().first().map(Contest::of_signs);
                }
                Ok(Reply::Comparison(versus))
            }
            reply => Ok(reply),
        }
    }

    /// Where each line but the last ends, if it is a roll that no later line reads.
    fn ends_of_earlier_rolls(&self, text: &str) -> Vec<usize> {
        let program = &self.written;
        let all = statements(program);
        let unread = &all[all.iter().rposition(|&statement| reads_stack(program, statement)).unwrap_or(0)..];
        let mut lines = if is_dice_language(text) { Vec::new() } else { lines(text) };
        lines.pop();
        let ends_in_roll = |&end: &usize| {
            let before =
                &unread[..unread.partition_point(|&statement| program.span(statement).start() < end)];
            before.last().is_some_and(|&statement| is_plain_roll(program, statement))
        };
        lines.into_iter().map(|line| line.end).filter(ends_in_roll).collect()
    }

    pub(super) fn read(scope: &Scope<'_>, source: &Arc<Source>) -> Result<Self> {
        let text = &source.text;
        if is_dice_language(text) {
            let written = dice_language::compile(source, &[])?;
            return Ok(Self { program: Arc::new(written.clone()), written, inquiry: None, verb_at: None });
        }
        let script = |source: &Arc<Source>, verb_at| {
            let written = shell::script(source, scope.script_options(), scope)?;
            let mut program = check::statement(written.clone(), Want::Whole, &mut scope.clone())?;
            let inquiry = program.last_inquiry();
            Ok(Self { written, program: Arc::new(program), inquiry, verb_at })
        };
        let mut best = script(source, None);
        for at in last_statement_starts(text) {
            let asked = Source::new(Origin::Typed, [&text[..at], VERB, &text[at..]].concat());
            let other: Result<Self> =
                script(&asked, Some(at)).map_err(|error| as_typed(error, source, Some(at)));
            let reach = |error: &Error| error.place().map(|place| place.span.start());
            // Before a single roll, `odds` would change how `2d6+3` is read, so it is put in only where it is needed.
            let is_better = match (&best, &other) {
                (Ok(best), Ok(other)) => best.inquiry.is_none() && other.needs_verb(),
                (Err(best), Err(other)) => reach(other) > reach(best),
                (best, _) => best.is_err(),
            };
            if is_better {
                best = other;
            }
        }
        best
    }

    /// Whether it asks what only `odds` can: several rolls, a sweep, or lists as outcomes.
    fn needs_verb(&self) -> bool {
        let Some(Inquiry { series, sweep, .. }) = &self.inquiry else { return false };
        series.len() > 1 || !sweep.is_empty() || series.iter().any(|it| it.is_listed)
    }
}

fn is_dice_language(text: &str) -> bool {
    dice_language::is_program(text) || text.lines().any(dice_language::starts_program)
}

/// The last statement as it was typed, on one line.
fn title_of(text: &str) -> String {
    let last = match lines(text).pop() {
        _ if is_dice_language(text) => text.rfind("return").map_or(text, |start| &text[start..]),
        line => &text[line.unwrap_or_default()],
    };
    excerpt(&Vec::from_iter(last.split_whitespace()).join(" ")).into_owned()
}

/// Where the last statement may start: at the last line that is not inside a block, or after its last `;`.
fn last_statement_starts(text: &str) -> Vec<usize> {
    let start = lines(text).last().map_or(0, |line| line.start);
    let after_semicolon = text[start..].trim_end().trim_end_matches(';').rfind(';').map(|at| start + at + 1);
    std::iter::once(start).chain(after_semicolon).collect()
}

/// Points an error at the text as it was typed, without the verb that was put in.
fn as_typed(error: Error, typed: &Arc<Source>, verb_at: Option<usize>) -> Error {
    let place = error.place().filter(|place| place.origin().is_none());
    let (Some(place), Some(verb_at)) = (place, verb_at) else { return error };
    let back = |offset: usize| {
        if offset <= verb_at { offset } else { offset.saturating_sub(VERB.len()).max(verb_at) }
    };
    let span = Span::new(back(place.span.start()), back(place.span.end()));
    error.moved_to(typed, span)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::distribution::{RowLimit, View};

    fn answer(text: &str) -> Result<Reply> {
        Session::in_memory().answer_whole(text, &mut |_| {})
    }

    fn titles(text: &str) -> Vec<String> {
        answer(text).unwrap().series().iter().map(|odds| odds.title.clone()).collect()
    }

    #[test]
    fn each_roll_that_nothing_reads_is_charted() {
        assert_eq!(titles("3d6\n# a comment\n1d20\n\n2d10"), ["3d6", "1d20", "2d10"]);
        assert_eq!(titles("define f(n) ($n)d4\n.f(1)\n.f(2) vs 1d8"), [".f(1)", ".f(2)", "1d8"]);
        assert_eq!(titles("1d4\ndefine f 3"), ["1d4"]);
        assert_eq!(titles("let a = 1d4\n$a + 1"), ["$a + 1"]);
        assert_eq!(titles("3d6\nsum"), ["sum"]);
        assert_eq!(titles("var a: int = D6\nreturn a"), ["return a"]);
    }

    #[test]
    fn a_sorted_list_is_an_outcome_as_it_is_after_odds() {
        assert_eq!(answer("sort 2d3").unwrap().series()[0].outcomes.len(), 6);
    }

    #[test]
    fn a_text_without_a_roll_has_no_odds() {
        for text in ["help", "# 3d6", "define f 1d6", "set view atleast"] {
            assert_eq!(answer(text).unwrap_err().code(), Code::EmptyRoll, "{text}");
        }
    }

    #[test]
    fn a_text_may_make_settings_in_any_language() {
        for roll in ["1d4", "output d4", "return D4"] {
            let reply = answer(&format!("set view at least; set rows all\nset exact on # fractions\n{roll}"));
            let odds = &reply.unwrap().series()[0].clone();
            assert_eq!((odds.layout.view, odds.layout.rows), (View::AtLeast, RowLimit::All));
            assert!(odds.is_exact(), "{roll}");
        }
        assert_eq!(answer("1d4\nset view up").unwrap_err().place().unwrap().line(), 2);
    }

    #[test]
    fn a_contest_takes_account_of_shared_dice() {
        for (text, contest) in [
            ("let a = 1d20\n$a + 1 vs $a", "A > B 100.00%  A = B 0%  A < B 0%"),
            ("let a = 1d4\n$a + 1d2 vs $a * 2", "A > B 12.50%  A = B 25.00%  A < B 62.50%"),
            ("let a = 1d4\n$a vs 1d4", "A > B 37.50%  A = B 25.00%  A < B 37.50%"),
            ("let n = 3\n1d2 + $n vs 1d2 + $n", "A > B 25.00%  A = B 50.00%  A < B 25.00%"),
        ] {
            let answer = answer(text).unwrap().to_string();
            assert!(answer.ends_with(contest), "{answer}");
        }
        let changing = answer("let a = sum 1d4\ndo $a += 1; $a end vs $a").unwrap().to_string();
        assert!(!changing.contains("A = B"), "{changing}");
    }
}
