//! Which dice a `crit` doubles: those whose amount reaches the roll's value or a change, or is printed and not tested.
//!
//! One round of the check notes where each value comes from. Dice that are not found by following that
//! back only decide something, such as a branch or a number of dice. The next round of the check spares them.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::amounts::{Inputs, Source};
use super::flow::Place;
use super::kind::Kind;
use super::summands::{DAMAGE, DOUBLED, ONE_DIE};
use super::{Checker, Want, refusal};
use crate::error::{Code, Error};
use crate::ir::{Boost, Callee, Node, NodeId, Pool, PoolSource, Program, Written};

/// What counts as damage where a `crit` is in force.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Crit {
    /// Only what is changed or printed, as in a procedure whose value the caller merely tests.
    Effects,
    /// The value too.
    Value,
    /// The dice of the value's tests too, since it has no others: `if 2d6 >= $hp then "slain" end`.
    Tests,
}

/// What the earlier rounds have found.
#[derive(Default)]
pub(super) struct Findings {
    /// The dice terms and calls that only decide something, and so are not doubled.
    spared: FxHashSet<NodeId>,
    /// The `crit`s that need [`Crit::Tests`].
    without_damage: FxHashSet<NodeId>,
    is_starting_over: bool,
}

impl Checker<'_> {
    /// Checks `BODY crit`.
    pub(super) fn critical(&mut self, id: NodeId, body: NodeId, want: Want) -> Kind {
        let crit = if self.frame.findings.without_damage.contains(&id) { Crit::Tests } else { Crit::Value };
        let outer = self.frame.setting.crit.replace(crit);
        let kind = self.node(body, want);
        self.frame.setting.crit = outer;
        self.frame.amounts.effects.push(Source::Node(body));
        kind
    }

    /// Checks the argument of a `roll` parameter of `callee`, which may put a `crit` on some of its reads.
    pub(super) fn rolled_argument(
        &mut self,
        argument: NodeId,
        callee: &Callee,
        program: &Arc<Program>,
    ) -> Kind {
        if self.frame.setting.crit.is_some() || !self.has_crit(callee, program) {
            return self.node(argument, Want::Whole);
        }
        // A procedure that hands its own argument on has rolled it already.
        let first = self.first_operand(argument);
        if self.kind_read_by(first).is_some_and(|it| it.is_rolled_argument && !it.is_check()) {
            self.refuse_boost_of_variable(argument);
        }
        self.frame.setting.is_crit_uncertain = true;
        let kind = self.critical(argument, argument, Want::Whole);
        self.frame.setting.is_crit_uncertain = false;
        kind
    }

    /// Whether there is a `crit` in a procedure, or in one that it calls.
    fn has_crit(&mut self, callee: &Callee, program: &Arc<Program>) -> bool {
        *self.have_crits.entry(callee.clone()).or_insert_with(|| {
            let mut is_found = false;
            let _ = program.walk(program.root, self.context, &mut |program, id, _| {
                is_found |= matches!(program[id], Node::Boosted(Boost::Critical, _));
                Ok(())
            });
            is_found
        })
    }

    /// The first refusal of a `crit` only starts another round, in which the dice of its tests count as damage too.
    pub(super) fn refuse_crit_without_damage(&mut self, id: NodeId) {
        self.frame.findings.is_starting_over |= self.frame.findings.without_damage.insert(id);
        self.refuse(id, |_| {
            Error::new(Code::AdvantageOnOne, "`crit` doubles the dice other than a d20, and this rolls none")
                .with_help("what is added to a d20 is part of the roll to hit; roll the damage apart, as in `r 2d6 + 3 crit`")
        });
    }

    /// Checks a node that a `crit` is in force for.
    pub(super) fn under_crit(&mut self, id: NodeId, want: Want, crit: Crit) -> Kind {
        let program = self.frame.program.clone();
        let (is_spared, damage) = (self.frame.findings.spared.contains(&id), self.frame.counts.damage);
        let effects = self.frame.counts.outer_effects();
        let is_checked_call = matches!(&program[id], Node::Call(callee, _) if self.load(callee).is_some());
        if is_spared && !is_checked_call {
            self.frame.setting.crit = None;
        }
        let top = self.frame.amounts.top;
        let mut kind = self.dispatch(id, want);
        self.frame.setting.crit = Some(crit);
        let rolls = rolls_itself(&program, id) || self.frame.calls_by_creature.contains(&id);
        if is_spared || self.frame.counts.damage > damage && rolls {
            self.frame.amounts.rolls.push(id);
            let is_one_die = matches!(program[id], Node::Pool(Pool { source: PoolSource::Dice { count, .. }, .. })
                if self.whole_literal(count) == Some(1));
            // A procedure may only take dice off.
            let is_taken_off = kind.summands.subtracted & !kind.summands.added & DAMAGE != 0;
            *if is_taken_off { &mut kind.summands.subtracted } else { &mut kind.summands.added } |=
                DAMAGE | if is_spared { 0 } else { DOUBLED } | if is_one_die { ONE_DIE } else { 0 };
        }
        if is_spared && !is_checked_call {
            self.frame.counts.damage = damage;
            let spared = self.current()[id].clone();
            let spared = self.add(spared, id);
            self.replace(id, Node::Boosted(Boost::Uncritical, spared));
        }
        let is_statement =
            want == Want::Nothing && matches!(program[id], Node::Push(_) | Node::Print(_) | Node::Display(_));
        if is_statement
            && !kind.is_truth
            && !kind.is_percentile()
            && self.frame.counts.outer_effects() > effects
        {
            self.frame.amounts.shown.push(Source::Node(id));
        }
        self.note_amounts(id, &kind, crit);
        let amounts = &mut self.frame.amounts;
        match program[id] {
            Node::Push(_) => amounts.top = Some(id),
            Node::If { .. } | Node::Case { .. } if amounts.top != top => amounts.top = Some(id),
            Node::Operand(_) | Node::Repeat { .. } | Node::For(_) => amounts.top = top,
            _ => {}
        }
        kind
    }

    /// What a `crit` in force at the call `id` counts as damage in the procedure.
    pub(super) fn crit_in_call(&self, id: NodeId) -> Option<Crit> {
        let crit = self.frame.setting.crit?;
        Some(match crit {
            _ if self.frame.findings.spared.contains(&id) => Crit::Effects,
            // A call that is not spared feeds a change or a printed line.
            Crit::Effects => Crit::Value,
            _ => crit,
        })
    }

    /// Follows the amounts back at the end of a round, and asks for another if that spares other dice.
    pub(super) fn settle_crits(&mut self) -> Inputs {
        let frame = &mut self.frame;
        let (program, amounts) = (&frame.program, &mut frame.amounts);
        if frame.setting.crit.is_none() && amounts.effects.is_empty() {
            return Inputs::default();
        }
        for parameter in &program.parameters {
            parameter
                .default
                .iter()
                .for_each(|&it| amounts.add(Source::Local(parameter.slot), Source::Node(it)));
        }
        let mut of_effects = amounts.damage(program, &[]);
        let mut of_value = amounts.damage(program, &[Source::Node(program.root)]);
        let damage =
            if frame.setting.crit.is_some_and(|it| it != Crit::Effects) { &of_value } else { &of_effects };
        let is_starting_over = std::mem::take(&mut frame.findings.is_starting_over);
        let rolls = amounts.rolls.iter().copied();
        let spared = rolls.filter(|&id| !is_starting_over && !damage.contains(&Source::Node(id))).collect();
        frame.needs_another_round |= is_starting_over || spared != frame.findings.spared;
        frame.findings.spared = spared;
        let is_input = |source: &Source| match source {
            Source::Node(_) => false,
            Source::Local(slot) => program.parameters.iter().any(|parameter| parameter.slot == *slot),
            Source::Global(name) => frame.outer_reads.contains_key(&Place::Global(name.clone())),
            Source::Stack => true,
        };
        of_effects.retain(is_input);
        of_value.retain(is_input);
        Inputs { of_effects, of_value }
    }

    /// `if $die <= 2 then 1d6 else $die end` and `max(3, 1d6)`, which would compare the total of two dice with a face.
    pub(super) fn refuse_face_of_doubled_die(&mut self, id: NodeId, dice: &Kind, other: &Kind) {
        let is_face = |(least, most): (i128, i128)| {
            least == most && dice.top_face().is_some_and(|top| most <= top.into())
        };
        if dice.summands.added & ONE_DIE != 0 && other.totals.is_some_and(is_face) {
            self.refuse_rule_for_fewer_dice(id, dice);
        }
    }

    /// `highest 2 3d6`, which would keep two of six.
    pub(super) fn refuse_rule_for_fewer_dice(&mut self, id: NodeId, dice: &Kind) {
        if self.frame.setting.crit.is_none() || !dice.has_dice() || dice.summands.added & DOUBLED == 0 {
            return;
        }
        self.refuse(id, |this| {
            let error = refusal("a `crit` would double these dice, and this would treat them as one roll");
            error.with_help(match this.frame.setting.is_crit_uncertain {
                true => "the procedure may make a critical hit; write it as in `2d6ro<3`, `1d6min3` or `max(1d6, 1d6)`",
                false => "roll the damage twice, as in `.sword + .sword`; or use a modifier, as in `2d6ro<3`, `1d6min3` or `3d6kh2`",
            })
        });
    }

    /// Under `crit`, `2d6kh1` is rolled twice. With twice the dice, it would still keep only one.
    pub(super) fn roll_twice(&mut self, id: NodeId, term: &Pool) {
        if self.frame.setting.is_crit_uncertain {
            return self.refuse(id, |_| {
                refusal("a `crit` in the procedure would double these dice, and keep no more of them")
                    .with_help("write the choice with `max` or `min`, as in `max(1d6, 1d6)` for `2d6kh1`")
            });
        }
        let copies = [(); 2].map(|()| self.add(Node::Pool(Pool { tally: None, ..term.clone() }), id));
        let both = Pool { tally: term.tally.clone(), ..Pool::of(PoolSource::Elements(copies.into())) };
        let both = self.add(Node::Pool(both), id);
        self.replace(id, Node::Boosted(Boost::Uncritical, both));
    }
}

/// Whether a node rolls dice other than those of its operands.
fn rolls_itself(program: &Program, id: NodeId) -> bool {
    match &program[id] {
        Node::Call(..) => true,
        Node::Local(slot) => program.roll_parameter(*slot).is_some(),
        node => node.is_dice() || matches!(program.written(id), Some(Written::InOtherNotation { .. })),
    }
}
