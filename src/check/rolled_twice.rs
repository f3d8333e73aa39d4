//! Dice that are written twice, and so are rolled twice, though they read as one roll.

use rustc_hash::{FxHashMap, FxHashSet};

use super::arithmetic::Operation;
use super::comparison::Tested;
use super::kind::Kind;
use super::written::is_draw;
use super::{Checker, refusal};
use crate::error::{Error, excerpt};
use crate::ir::{Boost, Node, NodeId, Written};
use crate::pool::Measure;
use crate::source::Span;
use crate::value::{BinaryOp, UnaryOp};

/// A test of a roll, such as `1d20 + 5 >= 15`.
struct RollTest {
    /// The `1d20 + 5`.
    roll: NodeId,
    /// The `1d20`.
    dice: NodeId,
    has_arithmetic: bool,
    /// The `>= 15`. A `case` has none, since it makes several.
    test: Option<String>,
    /// The `adv` or `dis` within the roll.
    boost: Option<Boost>,
}

impl Checker<'_> {
    /// `2d6 == 7 or 2d6 == 11` and `1d20 == 20 or 1d20 + 5 >= 15` roll twice, though each reads as one roll.
    /// Equal tests are plainly several rolls, and so are dice that each have their own bonus.
    pub(super) fn refuse_dice_tested_twice(&mut self, id: NodeId, conditions: &[NodeId]) {
        if self.has_two_hurdles(id) {
            return;
        }
        let mut by_dice = FxHashMap::<_, Vec<_>>::default();
        let mut tests = self.roll_tests(conditions);
        // One card cannot equal two things, so `and` asks about two cards.
        if matches!(self.frame.program[id], Node::Logic { stops_at: false, .. }) {
            tests.retain(|it| {
                !(self.is_card(it.roll) && it.test.as_ref().is_some_and(|test| test.starts_with("==")))
            });
        }
        tests
            .iter()
            .for_each(|test| by_dice.entry((self.spelling(test.dice), test.boost)).or_default().push(test));
        let mut groups = Vec::from_iter(by_dice.into_values());
        groups.sort_by_cached_key(|group| group[0].roll.index());
        let places = groups.iter().find_map(|group| {
            let mut by_roll = FxHashMap::default();
            let differing = group
                .iter()
                .filter(|it| {
                    let first = by_roll.entry(self.spelling(it.roll)).or_insert(&it.test);
                    first.as_ref().zip(it.test.as_ref()).is_some_and(|(first, own)| first != own)
                })
                .last();
            if by_roll.len() > 1 && group.iter().any(|it| !it.has_arithmetic) {
                return Some(Vec::from_iter(group.iter().map(|it| it.dice)));
            }
            let roll = self.spelling(differing?.roll);
            Some(group.iter().map(|it| it.roll).filter(|&it| self.spelling(it) == roll).collect())
        });
        if let Some(places) = places {
            let spans = Vec::from_iter(places.iter().map(|&place| (self.span(place), String::new())));
            let rolls = |part| self.frame.program[part].is_dice();
            let is_contest = conditions
                .iter()
                .filter_map(|&it| self.test_at(it))
                .any(|test| self.frame.program.descendants(test.target).into_iter().any(rolls));
            let is_boosted = tests.iter().any(|test| test.boost.is_some() && test.dice == places[0]);
            self.refuse(places[1], |this| {
                let help = match (is_contest, is_boosted) {
                    (true, _) => {
                        "name the roll of each side, as in `let a = 2d6; let b = 2d6`, and compare those"
                    }
                    (_, true) => {
                        "name one roll or each, as in `let x = 1d20 adv`, and test `$x` and `$x + 5`"
                    }
                    _ => return this.rolled_again(id, spans[0].0, &spans, "for each test"),
                };
                refusal(format!("`{}` is rolled again for each test", this.text(places[0]))).with_help(help)
            });
        }
    }

    /// Whether `id` is a chain such as `1d6 >= 3 and 1d6 >= 4`, to hit and to wound. Of one roll, nobody would ask both.
    fn has_two_hurdles(&self, id: NodeId) -> bool {
        let Node::Logic { stops_at: false, operands } = &self.frame.program[id] else { return false };
        let tests = operands.iter().filter_map(|&it| self.test_at(it));
        let mut hurdles = FxHashSet::default();
        tests
            .filter(|it| it.comparison.needs_order() && self.is_dice_term(it.subject))
            .any(|it| !hurdles.insert((self.spelling(it.subject), it.comparison.symbol())))
    }

    /// Whether it is a draw, or a field of one.
    fn is_card(&self, id: NodeId) -> bool {
        match self.bare_node(id) {
            Node::Field(card, _) | Node::Element(card, _) | Node::Unary(_, card) => self.is_card(*card),
            node => is_draw(node),
        }
    }

    /// The tests of rolls among some conditions, however they are joined or negated, in the order written.
    fn roll_tests(&self, conditions: &[NodeId]) -> Vec<RollTest> {
        let (mut tests, mut waiting) = (Vec::new(), Vec::from_iter(conditions.iter().rev().copied()));
        while let Some(id) = waiting.pop().map(|id| self.bare(id)) {
            match (&self.frame.program[id], self.frame.tests.get(&id)) {
                _ if self.has_two_hurdles(id) => {}
                (Node::Logic { operands, .. }, _) => waiting.extend(operands.iter().rev()),
                (Node::Unary(UnaryOp::Not, operand), _) => waiting.push(*operand),
                (_, Some(&Tested { subject, comparison, target, rolls: true, .. })) => {
                    tests.push(self.roll_test(
                        subject,
                        Some(format!("{}{}", comparison.symbol(), self.spelling(target))),
                    ))
                }
                (&Node::Case { subject, .. }, _) if self.frame.program.written(id).is_none() => {
                    let test = self.roll_test(subject, None);
                    tests.extend(self.is_dice_term(test.dice).then_some(test))
                }
                _ => tests.extend(self.roll_test_by_in(id)),
            }
        }
        tests
    }

    fn roll_test(&self, subject: NodeId, test: Option<String>) -> RollTest {
        let roll = match *self.bare_node(subject) {
            Node::Measure(Measure::Sum, dice) => dice,
            _ => subject,
        };
        let (dice, has_arithmetic) = self.dice_within(roll);
        let boost = if let Node::Boosted(boost, _) = *self.bare_node(roll) { Some(boost) } else { None };
        RollTest { roll, dice, has_arithmetic, test, boost }
    }

    /// `2d6 in [7, 11]` or `6 in 3d6`
    fn roll_test_by_in(&self, id: NodeId) -> Option<RollTest> {
        let &Written::Within { value, list } = self.frame.program.written(id)? else { return None };
        let rolls = |&side: &NodeId| self.is_dice_term(self.dice_within(side).0);
        let [subject] = Vec::from_iter([value].into_iter().chain(list).filter(rolls))[..] else {
            return None;
        };
        let test = self.text_with(self.span(id), [(self.span(subject), String::new())]);
        Some(self.roll_test(subject, Some(test.replace(char::is_whitespace, ""))))
    }

    /// Each of the `places` of the `dice` has the text that goes before a name there.
    pub(super) fn rolled_again(
        &self,
        id: NodeId,
        dice: Span,
        places: &[(Span, String)],
        when: &str,
    ) -> Error {
        let (span, dice) = (self.span(id), self.slice(dice));
        let named = |names: Vec<String>| {
            let mut distinct = FxHashSet::default();
            let lets = names
                .iter()
                .filter(|name| distinct.insert(*name))
                .map(|name| format!("let {name} = {dice}; "));
            let reads =
                places.iter().zip(&names).map(|((place, verb), name)| (*place, format!("{verb}${name}")));
            format!("do {}{} end", lets.collect::<String>(), self.text_with(span, reads))
        };
        let name = self.fresh_name("x");
        refusal(format!("`{}` is rolled again {when}", excerpt(dice)))
            .with_fix(span, named(vec![name.to_owned(); places.len()]), "for one roll")
            .with_fix(span, named((1..=places.len()).map(|n| format!("{name}{n}")).collect()), "for several")
    }

    /// A branch that writes the tested roll again, and so was meant to keep it. Plain dice may well be rolled anew,
    /// as for the damage of `if 1d6 >= 4 then 1d6 end`, unless the branches give only those dice, their target or their margin.
    pub(super) fn refuse_tested_roll_in_branch(&mut self, condition: NodeId, bodies: [NodeId; 2]) {
        let [RollTest { roll, dice, has_arithmetic, test: Some(ref test), .. }] =
            self.roll_tests(&[condition])[..]
        else {
            return;
        };
        let (rolled, term) = (self.spelling(roll), self.spelling(dice));
        let target = test.strip_prefix(['<', '>']).map(|rest| rest.trim_start_matches('='));
        let is_plain = match self.bare_node(dice) {
            Node::Pool(pool) => rolled == term && pool.modifiers.is_empty() && pool.tally.is_none(),
            // A `roll` parameter asks to be rolled at each read.
            node => matches!(node, Node::Local(_)),
        };
        let is_roll_or_target = |body| {
            let body = self.spelling(body);
            body == rolled || body == term || Some(&*body) == target
        };
        let is_tested_roll = |&body: &NodeId| {
            let (text, is_test) = (self.spelling(body), self.test_at(body).is_some());
            let rest = text.strip_prefix(&rolled).filter(|rest| !rest.starts_with(char::is_alphanumeric));
            let is_margin = target.is_some() && rest.and_then(|rest| rest.strip_prefix('-')) == target;
            let is_alike = !is_plain && (rest.is_some() || !has_arithmetic);
            let is_margin_below =
                target.is_some() && text.strip_suffix(&rolled).and_then(|it| it.strip_suffix('-')) == target;
            let is_reordered = has_arithmetic && sorted_terms(&text) == sorted_terms(&rolled);
            is_margin_below
                || is_reordered
                || self.spelling(self.dice_within(body).0) == term
                    && !is_test
                    && (is_margin || is_alike || bodies.into_iter().all(is_roll_or_target))
        };
        if let Some(again) = bodies.into_iter().rfind(is_tested_roll).filter(|_| !self.is_card(dice)) {
            self.refuse(again, |this| {
                let dice = this.text(if has_arithmetic { roll } else { dice });
                let name = this.fresh_name("x");
                refusal(format!("this rolls `{dice}` again, and is not the roll that was tested"))
                    .with_fix(this.span(again), format!("do {} end", this.text(again)), "for a new roll")
                    .with_help(format!(
                        "for the tested one, name it with `let {name} = {dice}`, and write `${name}`"
                    ))
            });
        }
    }

    /// `d20 + athletics`, and `1d20 + $bonus` where the parameter was given a whole roll.
    pub(super) fn refuse_second_d20(&mut self, operands: &[Operation], kinds: &[Kind]) {
        let program = self.frame.program.clone();
        let added = || operands.iter().zip(kinds).filter(|((operator, _), _)| *operator == BinaryOp::Add);
        let is_written = |&(&(_, id), kind): &(&Operation, &Kind)| kind.is_check() && self.is_dice_term(id);
        let Some((&(_, die), _)) = added().find(is_written) else { return };
        for (&(_, id), kind) in added() {
            if kind.is_check() && matches!(program[self.bare(id)], Node::Call(..)) {
                self.refuse(id, |this| {
                    let (span, call) = (this.span(id), this.text(id));
                    refusal(format!("`{call}` rolls a d20 of its own"))
                        .with_fix(span, format!("(sum {call})"), "to add both")
                        .with_help(format!("`{call}` alone is the whole roll"))
                });
            } else if kind.is_check() && kind.is_rolled_argument && die == operands[0].1 {
                self.refuse(id, |this| {
                    refusal(format!("`{}` is added to a d20, and was given a d20 of its own", this.text(id)))
                        .with_help(
                            "pass only the bonus; to add a second d20, name that roll with `let` first",
                        )
                });
            }
        }
    }
}

fn sorted_terms(sum: &str) -> Vec<&str> {
    let mut terms = Vec::from_iter(sum.split('+').map(|it| if it.starts_with("1d") { &it[1..] } else { it }));
    terms.sort_unstable();
    terms
}
