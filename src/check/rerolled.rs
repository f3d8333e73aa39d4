//! One roll or two: dice that are written twice but read as one roll, and one roll that is read as several.

use rustc_hash::{FxHashMap, FxHashSet};

use super::comparison::Tested;
use super::flow::Place;
use super::kind::Kind;
use super::{Checker, refusal};
use crate::error::{Error, excerpt};
use crate::ir::{Modifier, Node, NodeId, Written};
use crate::pool::Measure;
use crate::sort;
use crate::source::Span;
use crate::value::UnaryOp;

/// A test of a roll, such as `1d20 + 5 >= 15`.
struct RollTest {
    /// The `1d20 + 5`.
    roll: NodeId,
    /// The `1d20`.
    dice: NodeId,
    has_arithmetic: bool,
    /// The `>= 15`.
    test: String,
}

pub(super) fn is_draw(node: &Node) -> bool {
    match node {
        Node::Pool(pool) => matches!(pool.modifiers[..], [Modifier::Draw(_)]),
        _ => matches!(node, Node::Deal(..)),
    }
}

impl Checker<'_> {
    /// `2d6 == 7 or 2d6 == 11` and `1d20 == 20 or 1d20 + 5 >= 15` roll twice, though each reads as one roll.
    /// Equal tests are plainly several rolls, and so are dice that each have their own bonus.
    pub(super) fn refuse_dice_tested_twice(&mut self, id: NodeId, conditions: &[NodeId]) {
        let mut by_dice = FxHashMap::<_, Vec<_>>::default();
        let tests = self.roll_tests(conditions);
        tests.iter().for_each(|test| by_dice.entry(self.spelling(test.dice)).or_default().push(test));
        let mut groups: Vec<_> = by_dice.into_values().collect();
        sort::by_key(&mut groups, |group| group[0].roll);
        let places = groups.iter().find_map(|group| {
            let mut by_roll = FxHashMap::default();
            let differing = group
                .iter()
                .filter(|it| *by_roll.entry(self.spelling(it.roll)).or_insert(&it.test) != &it.test)
                .last();
            if by_roll.len() > 1 && group.iter().any(|it| !it.has_arithmetic) {
                return Some(Vec::from_iter(group.iter().map(|it| it.dice)));
            }
            let roll = self.spelling(differing?.roll);
            Some(group.iter().map(|it| it.roll).filter(|&it| self.spelling(it) == roll).collect())
        });
        if let Some(places) = places {
            let spans = Vec::from_iter(places.iter().map(|&place| (self.span(place), String::new())));
            self.refuse(places[1], |this| this.rolled_again(id, spans[0].0, &spans, "for each test"));
        }
    }

    /// The tests of rolls among some conditions, however they are joined or negated, in the order written.
    fn roll_tests(&self, conditions: &[NodeId]) -> Vec<RollTest> {
        let (mut tests, mut waiting) = (Vec::new(), Vec::from_iter(conditions.iter().rev().copied()));
        while let Some(id) = waiting.pop().map(|id| self.bare(id)) {
            match (&self.frame.program[id], self.frame.tests.get(&id)) {
                (Node::Logic { operands, .. }, _) => waiting.extend(operands.iter().rev()),
                (Node::Unary(UnaryOp::Not, operand), _) => waiting.push(*operand),
                (_, Some(&Tested { subject, comparison, target, rolls: true, .. })) => tests.push(
                    self.roll_test(subject, format!("{}{}", comparison.symbol(), self.spelling(target))),
                ),
                _ => tests.extend(self.roll_test_by_in(id)),
            }
        }
        tests
    }

    fn roll_test(&self, subject: NodeId, test: String) -> RollTest {
        let roll = match self.frame.program[self.bare(subject)] {
            Node::Measure(Measure::Sum, dice) => dice,
            _ => subject,
        };
        let (dice, has_arithmetic) = self.dice_within(roll);
        RollTest { roll, dice, has_arithmetic, test }
    }

    /// `2d6 in [7, 11]` or `6 in 3d6`
    fn roll_test_by_in(&self, id: NodeId) -> Option<RollTest> {
        let &Written::Within { value, list } = self.frame.program.written(id)? else { return None };
        let rolls = |&side: &NodeId| self.frame.program[self.bare(self.dice_within(side).0)].is_dice();
        let [subject] = Vec::from_iter([value].into_iter().chain(list).filter(rolls))[..] else {
            return None;
        };
        let test = self.text_with(self.span(id), [(self.span(subject), String::new())]);
        Some(self.roll_test(subject, test.replace(char::is_whitespace, "")))
    }

    /// The one part of a roll that its verbs and arithmetic act on, and whether there is any arithmetic.
    pub(super) fn dice_within(&self, mut id: NodeId) -> (NodeId, bool) {
        let (program, mut has_arithmetic) = (&self.frame.program, false);
        loop {
            let node = &program[self.bare(id)];
            let acts_on_part =
                matches!(node, Node::Chain(..) | Node::Unary(..) | Node::Measure(..) | Node::Pool(_));
            let mut parts = program.children(self.bare(id));
            parts.retain(|&mut part| {
                self.written_value(part).is_none() && !self.is_variable(part) && !self.is_implicit(part)
            });
            match parts[..] {
                [part]
                    if acts_on_part
                        && !node.is_dice()
                        && !is_draw(node)
                        && self.span(part) != self.span(id) =>
                {
                    id = part
                }
                _ => return (id, has_arithmetic || matches!(node, Node::Chain(..))),
            }
            has_arithmetic |= matches!(node, Node::Chain(..));
        }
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
        refusal(format!("`{}` is rolled again {when}", excerpt(dice)))
            .with_fix(span, named(vec!["x".to_owned(); places.len()]), "for one roll")
            .with_fix(span, named((1..=places.len()).map(|n| format!("x{n}")).collect()), "for several")
    }

    /// `if 1d6 == 1 then 1d6 else 1d6 end` and `if 1d20 < 10 then 10 else 1d20 end`, whose branches give only the
    /// tested dice or their target. A branch was meant to keep the tested roll.
    pub(super) fn refuse_same_dice_either_way(&mut self, condition: NodeId, bodies: [NodeId; 2]) {
        let [RollTest { roll, dice, ref test, .. }] = self.roll_tests(&[condition])[..] else { return };
        let is_roll = |body| [roll, dice].map(|it| self.spelling(it)).contains(&self.spelling(body));
        let is_target =
            |body| self.spelling(body) == test.trim_start_matches(['<', '>', '=']) && !test.starts_with("==");
        let again = bodies.into_iter().rfind(|&body| is_roll(body));
        if let Some(again) = again.filter(|_| bodies.into_iter().all(|body| is_roll(body) || is_target(body)))
        {
            self.refuse(again, |this| {
                let dice = this.text(again);
                refusal(format!("this rolls `{dice}` again, and is not the roll that was tested")).with_help(
                    format!("name the tested roll with `let x = {dice}`, and write `$x` where it is kept"),
                )
            });
        }
    }

    /// `3#$damage`, where nothing in the `body` rolls, and the variable holds one roll.
    pub(super) fn refuse_repeat_of_one_roll(&mut self, body: NodeId) {
        let first = match self.frame.program[self.bare(body)] {
            Node::Chain(first, _) => first,
            _ => body,
        };
        if self.kind_read_by(first).is_some_and(|kind| kind.is_rolled || kind.has_dice()) {
            self.refuse(first, |this| this.rolled_once(first));
        }
    }

    /// `mean($damage)`, where the parameter was given dice, which were rolled before the call.
    pub(super) fn refuse_odds_of_parameter(&mut self, asked: NodeId) {
        if self.is_parameter(asked) && self.kind_read_by(asked).is_some_and(|kind| kind.is_rolled_argument) {
            self.refuse(asked, |this| this.rolled_once(asked));
        }
    }

    /// `max($attack, $attack)`, likewise.
    pub(super) fn refuse_parameter_against_itself(&mut self, first: NodeId, second: NodeId) {
        if self.place_read_by(first) == self.place_read_by(second) {
            self.refuse_odds_of_parameter(second);
        }
    }

    fn kind_read_by(&mut self, id: NodeId) -> Option<Kind> {
        self.place_read_by(id).map(|place| self.get(&place))
    }

    fn is_parameter(&self, id: NodeId) -> bool {
        matches!(self.place_read_by(id), Some(Place::Local(_, slot))
            if self.frame.program.parameters.iter().any(|parameter| parameter.slot == slot))
    }

    fn rolled_once(&self, variable: NodeId) -> Error {
        let name = self.text(variable).trim_start_matches('$');
        refusal(format!("${name} holds one roll, and reading it again rolls nothing")).with_help(
            match self.is_parameter(variable) {
                true => format!("write `roll {name}` among the parameters, and its argument is rolled at each read"),
                false => format!("a procedure such as `define {name} 1d6` is rolled at each use; `[${name}: 3]` is three copies"),
            },
        )
    }
}
