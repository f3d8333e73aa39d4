//! Operators: when `+` joins dice or lists, and when it adds numbers.

use super::kind::{D20, Kind, sum_of_bounds};
use super::lists::VerbList;
use super::shape::{Shape, Types};
use super::summands::Summands;
use super::{Checker, Want, refusal};
use crate::ir::{Node, NodeId, Pool, PoolSource, Tally, TallyUse};
use crate::source::Span;
use crate::value::{BinaryOp, UnaryOp, Value};

/// An operator with its right operand.
pub(super) type Operation = (BinaryOp, NodeId);

impl Kind {
    /// The result of an operator on two values that are no lists.
    pub(super) fn combined(&self, operator: BinaryOp, right: &Self) -> Self {
        let (is_rolled, types) = (self.is_rolled || right.is_rolled, self.types | right.types);
        let totals = self.totals.zip(right.totals);
        let (totals, d20) = match operator {
            BinaryOp::Compare(_) | BinaryOp::Match(_) => return Self::truth(is_rolled),
            BinaryOp::Add | BinaryOp::Increase if self.is_text() || right.is_text() => {
                return Self { is_rolled, ..Self::one(Types::TEXT) };
            }
            BinaryOp::Add | BinaryOp::Increase => {
                (totals.map(|(left, right)| sum_of_bounds(left, right)), self.d20.max(right.d20))
            }
            BinaryOp::Subtract => {
                let negated =
                    |(least, greatest): (i128, i128)| (greatest.saturating_neg(), least.saturating_neg());
                (totals.map(|(left, right)| sum_of_bounds(left, negated(right))), self.d20)
            }
            BinaryOp::Multiply => {
                let positive = totals.filter(|(a, b)| a.0 > 0 && b.0 > 0);
                (positive.map(|(a, b)| (a.0.saturating_mul(b.0), a.1.saturating_mul(b.1))), D20::Absent)
            }
            _ => (None, D20::Absent),
        };
        let is_sum = matches!(operator, BinaryOp::Add | BinaryOp::Increase);
        let types = if is_sum || types.has(Types::RECORD) { types } else { Types::NUMBER };
        let scale = self.scale.combined(operator, right.scale);
        let summands = Summands::combined(self, operator, right);
        Self { scale, totals, is_rolled, d20, summands, is_total: is_rolled, ..Self::one(types) }
    }
}

impl Checker<'_> {
    pub(super) fn unary(&mut self, operator: UnaryOp, operand: NodeId) -> Kind {
        // Braces say to add their contents up.
        let has_braces = self.slice(Span::new(0, self.span(operand).start())).trim_end().ends_with('{');
        let kind = if has_braces { self.total(operand) } else { self.summed(operand).total() };
        match operator {
            UnaryOp::Total => kind,
            UnaryOp::Plus => Kind { types: Types::NUMBER, ..kind },
            UnaryOp::Negate => Kind::of_literal(&Value::ZERO).combined(BinaryOp::Subtract, &kind),
            _ => Kind { is_rolled: kind.is_rolled, is_total: kind.is_total, ..Kind::number() },
        }
    }

    pub(super) fn chain(&mut self, id: NodeId, first: NodeId, links: &[Operation], want: Want) -> Kind {
        if let [(BinaryOp::Compare(comparison) | BinaryOp::Match(comparison), right)] = *links {
            return self.comparison(id, first, links[0].0, comparison, right);
        }
        let is_sum = links.iter().all(|&(operator, _)| operator == BinaryOp::Add);
        let want = if is_sum && want == Want::Whole { Want::Whole } else { Want::Total };
        let is_for_verb = self.frame.verb_operand == Some(id) && want == Want::Whole;
        let is_modified_table = self.is_table_of_texts(first);
        let mut kinds = vec![if is_modified_table { Kind::one(Types::TEXT) } else { self.node(first, want) }];
        let (mut previous, mut are_dice_so_far) = (first, true);
        for &(operator, operand) in links {
            let taken =
                self.frame.verb_list.take().filter(|list| list.span.end() == self.span(previous).end());
            let kind = self.node(operand, want);
            if let Some(list) = taken.filter(|_| operator == BinaryOp::Add) {
                self.refuse_dice_after_verb(id, previous, &list, operand, &kind);
            }
            are_dice_so_far &= operator == BinaryOp::Add && kinds.last().is_some_and(Kind::is_dice);
            if are_dice_so_far {
                self.refuse_count_of_last_term(self.span(first).to(self.span(previous)), operand);
            }
            kinds.push(kind);
            previous = operand;
        }
        let mut operands: Vec<Operation> =
            [(BinaryOp::Add, first)].into_iter().chain(links.iter().copied()).collect();
        if is_modified_table {
            let count = self.modify_table_roll(first, links, &kinds[1..]);
            operands.drain(1..=count);
            kinds.drain(1..=count);
            kinds[0] = Kind { is_result: false, ..self.node(first, Want::Total) };
        }
        self.note_dice_taken_off(&operands, &kinds);
        self.refuse_second_d20(&operands, &kinds);
        self.refuse_arithmetic_on_columns(id, &kinds);
        let are_dice = kinds.iter().any(Kind::is_dice)
            && kinds.iter().all(|it| it.is_dice() && it.types == Types::NUMBER || it.shape == Shape::Empty);
        // Single texts are joined, as the syllables of a name are, unless a verb wants a list.
        let are_pools = kinds.iter().all(|it| it.is_list() && [Types::TEXT, Types::CARD].contains(&it.types))
            && (kinds.iter().any(Kind::is_hand_of_cards) || is_for_verb);
        let are_lists = are_pools || kinds.iter().all(Kind::stands_for_elements);
        if is_sum && (are_lists || are_dice && want == Want::Whole) {
            let lists = operands.iter().map(|&(_, operand)| operand).collect();
            self.replace(id, Node::Pool(Pool::of(PoolSource::Elements(lists))));
            let all = kinds.iter().fold(Kind::empty_list(), |all, kind| all.appended(kind));
            let mut sum = kinds[0].total();
            for (&(_, operand), kind) in operands.iter().zip(&kinds).skip(1) {
                self.check_summands(&sum, BinaryOp::Add, (operand, kind));
                sum = sum.combined(BinaryOp::Add, &kind.total());
            }
            return Kind {
                is_sum_of_dice: are_dice,
                totals: sum.totals,
                d20: sum.d20,
                summands: sum.summands,
                ..all
            };
        }
        let (mut result, edited) = self.fold(id, &operands, &kinds);
        // Until there is a call, a parameter may be dice too.
        let may_be_dice = |(&(_, operand), kind): (&Operation, &Kind)| {
            kind.is_dice() || self.parameter_read_by(operand).is_some()
        };
        if is_sum
            && want == Want::Whole
            && self.frame.depth == 0
            && operands.iter().zip(&kinds).all(may_be_dice)
        {
            (result.shape, result.is_total) = (Shape::Unknown, false);
        }
        if edited[0].1 != first || edited[1..] != *links {
            let node = match edited[..] {
                [(_, only)] => Node::Unary(UnaryOp::Total, only),
                _ => Node::Chain(edited[0].1, edited[1..].to_vec()),
            };
            self.replace(id, node);
        }
        result
    }

    /// The kind of the result, and the operands with others in the places of those that have to be read in another way.
    /// Those are only in the edited copy of the program, so no rule may look at them.
    fn fold(&mut self, id: NodeId, operands: &[Operation], kinds: &[Kind]) -> (Kind, Vec<Operation>) {
        let mut edited = operands.to_vec();
        let mut left = kinds[0].clone();
        for index in 1..operands.len() {
            let (operator, mut right) = (operands[index].0, kinds[index].clone());
            // A list that is added to a roll is its bonuses.
            let is_bonus =
                matches!(operator, BinaryOp::Add | BinaryOp::Subtract) && (left.is_rolled || right.is_rolled);
            if operator == BinaryOp::Divide && self.starts_with(operands[index].1, &['+']) {
                self.refuse(operands[index].1, |_| {
                    refusal("this would divide, and not make another attack")
                        .with_help("each attack is a roll, as in `r 1d20+7 1d20+2`")
                });
            }
            if operator == BinaryOp::Multiply && index == 1 {
                self.refuse_product_as_copies(operands[0].1, operands[1].1);
                self.refuse_product_as_copies(operands[1].1, operands[0].1);
            }
            self.check_summands(&left, operator, (operands[index].1, &right));
            if matches!(operator, BinaryOp::Min | BinaryOp::Max) {
                if index == 1 {
                    self.refuse_list_among_extremes(operator, operands[0].1, &left);
                }
                self.refuse_list_among_extremes(operator, operands[index].1, &right);
                for (dice, limit) in [(&left, &right), (&right, &left)] {
                    // A limit of 1 or less changes no die, however many are rolled.
                    if limit.totals.is_some_and(|(least, _)| least > 1) {
                        self.refuse_face_of_doubled_die(id, dice, limit);
                    }
                }
            } else if !is_bonus {
                if index == 1 {
                    self.refuse_arithmetic_on_list(id, operands[0].1, &left, &right);
                }
                self.refuse_arithmetic_on_list(id, operands[index].1, &right, &left);
            }
            // Two variables may well hold the same d20, with and without its bonus.
            if operator == BinaryOp::Subtract
                && left.d20.min(right.d20) == D20::WithEdge
                && (self.frame.counts.edges > 1
                    || !operands[index - 1..=index].iter().all(|it| self.is_variable(it.1)))
            {
                let before = self.span(operands[0].1).to(self.span(operands[index - 1].1));
                self.refuse_edge_for_both(id, before, self.span(operands[index].1));
            }
            self.refuse_percentage_of(id, &left, operator, (operands[index].1, &right));
            if index == 1 {
                self.refuse_percentage_of(id, &right, operator, (operands[0].1, &left));
            }
            if index == 1 && left.is_truth && matches!(operator, BinaryOp::Add | BinaryOp::Subtract) {
                self.refuse_bonus_to_truth(operands[0].1, operands[1].1);
            }
            if operator == BinaryOp::Add {
                if index > 1 && left.is_text() && right.is_numeric() && kinds[index - 1].is_numeric() {
                    self.refuse_digits_run_together(operands[index - 1].1, operands[index].1);
                }
                // After the first operator, the left side is a result and no longer an operand.
                if index == 1 {
                    self.add_to_text(id, &mut edited[0].1, &mut left, &right);
                }
                self.add_to_text(id, &mut edited[index].1, &mut right, &left);
            }
            left = left.total().combined(operator, &right.total());
        }
        (left, edited)
    }

    /// In `max($scores, 10)`, a list could take part with each element or with its sum. Numbers that are written
    /// there need no brackets to take part one by one, so in brackets they are added up.
    fn refuse_list_among_extremes(&mut self, operator: BinaryOp, operand: NodeId, kind: &Kind) {
        let is_listed = (kind.stands_for_elements() || kind.shape == Shape::HAND)
            && !kind.has_dice()
            && kind.shape != Shape::Empty;
        if is_listed && kind.size != Some(1) && !self.starts_with(operand, &['[', '{']) {
            self.refuse(operand, |this| {
                let (span, list) = (this.span(operand), this.text(operand));
                let function = if operator == BinaryOp::Max { "max" } else { "min" };
                refusal("this list could take part with each element, or with its sum")
                    .with_fix(span, format!("{function}({list})"), "for each element")
                    .with_fix(span, format!("sum {}", this.operand_text(operand)), "for the sum")
            });
        }
    }

    /// `["land"] * 24`, as Python repeats a list.
    fn refuse_product_as_copies(&mut self, list: NodeId, copies: NodeId) {
        let is_one_entry =
            matches!(self.written_value(list), Some(Value::List(values)) if values.items().len() == 1);
        if is_one_entry && self.starts_with(list, &['[']) {
            self.refuse(list, |this| {
                let (first, second) = (this.span(list), this.span(copies));
                let span = Span::new(first.start().min(second.start()), first.end().max(second.end()));
                let entry = this.text(list).trim_matches(['[', ']']);
                refusal("`*` does not repeat a list").with_fix(
                    span,
                    format!("[{entry}: {}]", this.text(copies)),
                    "for copies",
                )
            });
        }
    }

    /// `[1, 2, 3] * 10`
    pub(super) fn refuse_arithmetic_on_list(&mut self, id: NodeId, list: NodeId, kind: &Kind, other: &Kind) {
        if kind.is_written_numbers() && other.types == Types::NUMBER {
            self.refuse(list, |this| {
                let (span, text) = (this.span(id), this.text(list));
                let with = |operand: String| this.text_with(span, [(this.span(list), operand)]);
                let error = refusal("this could work on each element of the list, or on their sum");
                if other.shape == Shape::WRITTEN && !other.is_rolled {
                    return error.with_help(
                        "lists have no arithmetic: take the `sum` of each, go through one with `for`, or take elements out with `remove`",
                    );
                }
                let name = this.fresh_name("x");
                error
                    .with_fix(
                        span,
                        format!("for {name} in {text} do {} end", with(format!("${name}"))),
                        "for each",
                    )
                    .with_fix(span, with(format!("(sum {text})")), "for the sum")
            });
        }
    }

    /// `count 6 5d6 + 1d6`
    fn refuse_dice_after_verb(
        &mut self,
        id: NodeId,
        verb: NodeId,
        list: &VerbList,
        added: NodeId,
        kind: &Kind,
    ) {
        let is_more_dice = match self.bare_node(added) {
            Node::Local(_) | Node::Global(_) | Node::Call(..) => {
                kind.size != Some(1) || kind.sides == list.kind.sides
            }
            node => node.is_dice(),
        };
        let is_closed = self.slice(Span::new(list.span.end(), self.span(added).start())).contains([')', '}']);
        if list.kind.has_dice() && kind.is_dice() && is_more_dice && !is_closed {
            self.refuse(added, |this| {
                // The pool takes in all the dice that follow.
                let later = this.frame.program.children(id).into_iter().skip_while(|&it| it != added).skip(1);
                let last = later.take_while(|&it| this.is_dice_term(it)).last().unwrap_or(added);
                let (whole, both) = (this.span(id), list.span.to(this.span(last)));
                let in_brackets = |part| this.text_with(whole, [(part, format!("({})", this.slice(part)))]);
                refusal("these dice could belong to the verb before them, or be added to its result")
                    .with_fix(whole, in_brackets(both), "for one pool")
                    .with_fix(whole, in_brackets(this.span(verb)), "to add them afterwards")
            });
        }
    }

    /// `3d6+2d6cs6`, which would add the total of the `earlier` dice to a count of the last.
    fn refuse_count_of_last_term(&mut self, earlier: Span, last: NodeId) {
        let program = &self.frame.program;
        let is_count = matches!(
            program[self.bare(last)],
            Node::Pool(Pool {
                source: PoolSource::Dice { .. },
                tally: Some(Tally { usage: TallyUse::Count, .. }),
                ..
            })
        );
        let both = earlier.to(self.span(last));
        if is_count
            && let Some((dice, test)) = self.slice(both).rsplit_once("cs").filter(|it| !it.0.contains('('))
        {
            let (pool, apart) =
                (format!("{{{dice}}}cs{test}"), format!("{} + ({})", self.slice(earlier), self.text(last)));
            self.refuse(last, |_| {
                refusal("this could count among all the dice, or only the last")
                    .with_fix(both, pool, "for them all")
                    .with_fix(both, apart, "to add a total to a count")
            });
        }
    }
}
