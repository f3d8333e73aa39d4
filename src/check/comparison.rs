//! Comparisons, where a list, a card or a text may be met that the other side can never equal.

use rustc_hash::FxHashSet;

use super::edge::edge_test;
use super::kind::{D20, Kind};
use super::scale::Scale;
use super::shape::{Shape, Types};
use super::summands::AFTER_CHECK;
use super::{Checker, Want, refusal};
use crate::error::{excerpt, nearest};
use crate::ir::{Modifier, Node, NodeId, Pool, PoolSource, Tally, TallyUse};
use crate::pool::{Measure, count_faces, order_from};
use crate::source::Span;
use crate::value::{BinaryOp, Comparison, End, Test, Value};

/// A comparison, written with the side that varies first.
#[derive(Clone, Copy)]
pub(super) struct Tested {
    pub(super) subject: NodeId,
    pub(super) comparison: Comparison,
    pub(super) target: NodeId,
    /// Whether the subject rolls dice. If not, it is the same each time, and so is the target.
    pub(super) rolls: bool,
    /// Whether the subject is several dice, whose total is tested.
    pub(super) is_pool: bool,
}

impl Checker<'_> {
    /// `operator` is `Match` for a pattern of `case`, and otherwise `Compare`.
    pub(super) fn comparison(
        &mut self,
        id: NodeId,
        left: NodeId,
        operator: BinaryOp,
        comparison: Comparison,
        right: NodeId,
    ) -> Kind {
        let (before, mut sides_with_edge) = (self.frame.counts, 0);
        let [(first, left_rolls), (second, right_rolls)] = [left, right].map(|side| {
            let (counts, kind) = (self.frame.counts, self.node(side, Want::Total));
            sides_with_edge += u8::from(kind.d20 == D20::WithEdge || self.frame.counts.edges > counts.edges);
            // From now on, `-=` on that hand could be meant for its total.
            if let Some(place) = self.place_read_by(side).filter(|_| kind.shape == Shape::HAND) {
                let hand = self.get(&place);
                self.set(place, Kind { is_total: true, ..hand });
            }
            (kind, self.frame.counts.rolls > counts.rolls)
        });
        self.refuse_fraction_against_dice((left, &first), &second);
        self.refuse_fraction_against_dice((right, &second), &first);
        for (list, other, comparison) in
            [((left, &first), right, comparison), ((right, &second), left, comparison.mirrored())]
        {
            if let Some(target) = self.whole_literal(other) {
                self.refuse_elements_as_total(list, comparison, target);
            }
        }
        self.refuse_count_as_truth(id, (left, &first), right);
        self.refuse_truth_as_total((left, &first), comparison, (right, &second));
        self.refuse_truth_as_total((right, &second), comparison, (left, &first));
        if sides_with_edge == 2 {
            self.refuse_edge_for_both(id, self.span(left), self.span(right));
        }
        self.refuse_edge_on_roll_under((left, &first), comparison);
        self.refuse_damage_as_check(left, &first);
        self.refuse_damage_as_check(right, &second);
        let (rolls, is_pattern) = (left_rolls || right_rolls, matches!(operator, BinaryOp::Match(_)));
        if !rolls {
            self.refuse_one_check_each_round(id, left);
        }
        if self.is_variable(left) {
            self.refuse_face_of_doubled_die(id, &first, &second);
        }
        if first.is_percentile() && first.is_dice() && self.text(right) == "00" {
            self.refuse(right, |this| {
                refusal("a d100 counts its 00 as 100").with_fix(this.span(right), "100", "")
            });
        }
        if first.is_percentile() {
            self.frame.amounts.deciding.insert(left);
        }
        // A parameter that is tested for its range, as in a table of costs, is meant to be one roll.
        if let Some(place) = self
            .place_read_by(left)
            .filter(|_| first.is_rolled_argument && self.literal(right).is_some() && !self.frame.is_in_rounds)
        {
            let held = self.get(&place);
            self.set(place, Kind { summands: held.summands.keeping(0), ..held });
        }
        let is_pure = self.frame.counts == before && !is_pattern;
        let is_pool = |kind: &Kind| kind.is_dice() && kind.size != Some(1);
        let is_mirrored = if rolls { !left_rolls } else { self.literal(left).is_some() };
        let tested = match is_mirrored {
            false => Tested { subject: left, comparison, target: right, rolls, is_pool: is_pool(&first) },
            true => Tested {
                subject: right,
                comparison: comparison.mirrored(),
                target: left,
                rolls,
                is_pool: is_pool(&second),
            },
        };
        if rolls || is_pure {
            self.frame.tests.insert(id, tested);
        }
        if matches!(comparison, Comparison::Equal | Comparison::Unequal) {
            let is_listed = |kind: &Kind, other: &Kind| {
                // Two sequences of dice may be meant to tie when their totals do.
                let is_other_listed = other.stands_for_elements()
                    || other.is_sequence && !(other.has_dice() && other.types == Types::NUMBER);
                kind.stands_for_elements() || kind.is_sequence && is_other_listed && other.size != Some(1)
            };
            let is_in_order = self.is_reordering(left, right) || self.is_reordering(right, left);
            let is_set = is_pattern && second.is_set_of_faces();
            match (
                is_in_order || is_listed(&first, &second),
                is_in_order || is_set || is_listed(&second, &first),
            ) {
                (false, true) if is_pattern && second.shape != Shape::Empty => {
                    self.match_any(id, (left, &first), comparison, right)
                }
                (true, true) => {
                    self.refuse_unsorted(left, right);
                    self.refuse_unsorted(right, left);
                    let [left, right] =
                        [left, right].map(|list| self.add(Node::Measure(Measure::Text, list), list));
                    self.replace(id, Node::Chain(left, vec![(operator, right)]));
                }
                (true, false) if !is_pattern => {
                    self.compare_with_list(id, (right, &second), comparison, (left, &first))
                }
                (false, true) => self.compare_with_list(id, (left, &first), comparison, (right, &second)),
                _ if first.is_sequence && second.is_sequence => self.refuse(id, |this| {
                    let sums =
                        [left, right].map(|list| (this.span(list), format!("sum {}", this.text(list))));
                    refusal("this could compare the totals of these dice, or each of them")
                        .with_fix(this.span(id), this.text_with(this.span(id), sums), "for the totals")
                        .with_help("lists that are built with `+= sum 1d6` compare place by place")
                }),
                _ => {
                    let total =
                        |kind: &Kind| if kind.types == Types::CARD { kind.clone() } else { kind.total() };
                    for (list, other) in [((left, &first), right), ((right, &second), left)] {
                        if let Some(text) = self.literal(other).cloned() {
                            self.refuse_several_as_one(id, list, &text);
                        }
                    }
                    self.refuse_suit_as_card((left, &first), &second);
                    self.refuse_suit_as_card((right, &second), &first);
                    self.look_for(right, &total(&first), left);
                    self.look_for(left, &total(&second), right);
                }
            }
        } else if is_pattern {
            for (side, kind, other) in [(left, &first, &second), (right, &second, &first)] {
                if kind.is_written_numbers() && other.types == Types::NUMBER {
                    self.refuse_list_as_number(side);
                }
            }
        } else {
            self.refuse_order_of_texts(left, &first);
            self.refuse_arithmetic_on_list(id, left, &first, &second);
            self.refuse_arithmetic_on_list(id, right, &second, &first);
        }
        let are_apart = first.totals.zip(second.totals).is_some_and(|(roll, target)| {
            roll.1 < target.0 || roll.1 == target.0 && comparison == Comparison::Greater
        });
        let summands = edge_test(&first, comparison, &second);
        Kind { is_out_of_reach: are_apart, summands, ..Kind::truth(first.is_rolled || second.is_rolled) }
    }

    /// Whether `list` is a `sort` or a `reverse` of the `variable`, which can differ from it only in its order.
    fn is_reordering(&self, list: NodeId, variable: NodeId) -> bool {
        let is_verb = matches!(&self.frame.program[self.bare(list)], Node::Pool(pool) if matches!(pool.modifiers[..], [Modifier::Sort(_) | Modifier::Reverse]));
        let read = self.list_of_verb(list).and_then(|it| self.place_read_by(it));
        is_verb && read.is_some() && read == self.place_read_by(variable)
    }

    /// `.pf2.check(7, 18) >= "success"`
    fn refuse_order_of_texts(&mut self, call: NodeId, kind: &Kind) {
        if let Some(texts) = kind.texts.clone().filter(|_| kind.is_text() && kind.is_result) {
            self.refuse(call, |this| {
                let (call, texts) =
                    (excerpt(this.text(call)), Vec::from_iter(texts.iter().map(|text| format!("{text:?}"))));
                refusal(format!("`{call}` gives a text, and none is above another"))
                    .with_help(format!("list those that count, out of `{call} in [{}]`", texts.join(", ")))
            });
        }
    }

    /// `.sword >= 15`, where the procedure rolls to hit and then gives its damage.
    fn refuse_damage_as_check(&mut self, mut call: NodeId, kind: &Kind) {
        while let Node::Boosted(_, first) | Node::Chain(first, _) = self.frame.program[self.bare(call)] {
            call = first;
        }
        if kind.summands.added & AFTER_CHECK != 0
            && matches!(self.frame.program[self.bare(call)], Node::Call(..))
        {
            self.refuse(call, |this| {
                refusal(format!("`{}` gives its last roll, and not its d20", excerpt(this.text(call))))
                    .with_fix(this.span(call), format!("(sum {})", this.text(call)), "to test that")
                    .with_help("to test the d20, give it a procedure of its own")
            });
        }
    }

    /// `2d["heads", "tails"] == "heads"`. Several texts are joined with commas, so they never equal one.
    pub(super) fn refuse_several_as_one(
        &mut self,
        id: NodeId,
        (subject, kind): (NodeId, &Kind),
        target: &Value,
    ) {
        let Some(text) = target.as_text().filter(|text| !text.contains(", ") && kind.is_several_texts())
        else {
            return;
        };
        self.refuse(id, |this| {
            let (span, list) = (this.span(id), this.operand_text(subject));
            let error = refusal(format!("`{}` gives several, which are never one text", excerpt(&list)));
            if kind.never_gives(text) || id == subject {
                return error.with_help(format!(
                    "`count TEXT {list}` tells how many, and `sort {list} == [TEXT, TEXT]` tests them all"
                ));
            }
            error
                .with_fix(span, format!("{text:?} in {list}"), "for any of them")
                .with_help(format!("`count {text:?} …` tells how many"))
        });
    }

    /// `keep [5, 6] 5d6 >= 2` and `$hand.rank == 14`, which test a sum against a number that fits a count or one card.
    pub(super) fn refuse_elements_as_total(
        &mut self,
        (list, kind): (NodeId, &Kind),
        comparison: Comparison,
        target: i64,
    ) {
        // Whether there are any is the same question for their number and for their sum.
        let asks_for_any = target == 1 && matches!(comparison, Comparison::AtLeast | Comparison::Less);
        let fits_count =
            kind.size_before_filter.is_some_and(|size| (1..=size as i64).contains(&target)) && !asks_for_any;
        let is_ranks = kind.size > Some(1) && (kind.scale, kind.types) == (Scale::Rank, Types::NUMBER);
        // Written out, `3#1d20 >= 15` tests each roll, and a procedure's name must not change that silently.
        let fits_one_roll = kind.is_result
            && kind.shape == Shape::TOTALS
            && kind.totals.zip(kind.size.map(i128::from)).is_some_and(|((least, most), size)| {
                size > 1 && (least / size + 1..=most / size).contains(&target.into())
            });
        let (cause, verb, purpose) = match kind.types {
            Types::NUMBER if fits_one_roll => {
                ("this could test each roll, or their sum", "max", "for the highest")
            }
            Types::NUMBER if fits_count => {
                ("this could test how many there are, or their sum", "size", "for how many")
            }
            _ if is_ranks && (2..=14).contains(&target) => {
                ("this could test each card's rank, or their sum", "max", "for the highest")
            }
            _ => return,
        };
        self.refuse(list, |this| {
            let (span, text) = (this.span(list), this.text(list));
            let error = refusal(cause).with_fix(span, format!("{verb}({text})"), purpose).with_fix(
                span,
                format!("sum({text})"),
                "for the sum",
            );
            match is_ranks || fits_one_roll {
                true => {
                    error.with_help(format!("`count {} {target} …` tells how many pass", comparison.symbol()))
                }
                false => error,
            }
        });
    }

    /// `sort 3d6 == [3, 2, 1]`, which is never so.
    fn refuse_unsorted(&mut self, sorted: NodeId, written: NodeId) {
        let Node::Pool(pool) = &self.frame.program[self.bare(sorted)] else { return };
        if let (PoolSource::Elements(whole), [Modifier::Slice(..)]) = (&pool.source, &pool.modifiers[..]) {
            return self.refuse_unsorted(whole[0], written);
        }
        let (Some(&Modifier::Sort(first)), Some(Value::List(list))) =
            (pool.modifiers.last(), self.written_value(written))
        else {
            return;
        };
        if !list.iter().is_sorted_by(|a, b| order_from(first, a, b).is_le()) {
            self.refuse(written, |this| {
                let verb = if first == End::Lowest { "sort" } else { "sort desc" };
                refusal("this list is in another order, so the sorted one never equals it").with_fix(
                    this.span(written),
                    format!("{verb} {}", this.text(written)),
                    "",
                )
            });
        }
    }

    /// A list as a pattern of `case` matches each of its elements.
    fn match_any(
        &mut self,
        id: NodeId,
        (subject, kind): (NodeId, &Kind),
        comparison: Comparison,
        list: NodeId,
    ) {
        if let (Some(Value::List(values)), Some((least, _))) = (self.written_value(list), kind.totals)
            && kind.size == Some(values.items().len() as u64)
            && kind.size != Some(1)
        {
            // Nobody lists a total twice, or one that is too low, so `when [6, 6]` and `when [1, 2]` are about faces.
            let totals: FxHashSet<_> =
                values.iter().filter_map(|it| it.scalar_number()?.to_integer()).collect();
            if totals.len() < values.items().len() || totals.iter().any(|&total| i128::from(total) < least) {
                self.refuse(list, |this| {
                    refusal("this list would be totals to match, and not the faces of the dice").with_fix(
                        this.span(subject),
                        format!("sort {}", this.operand_text(subject)),
                        "to match the faces, from the lowest",
                    )
                });
            }
        }
        let test = if comparison == Comparison::Equal {
            Test::Among(list)
        } else {
            Test::Not(Box::new(Test::Among(list)))
        };
        let tally = Tally { success: Some(test), failure: None, usage: TallyUse::Count };
        self.replace(
            id,
            Node::Pool(Pool { tally: Some(tally), ..Pool::of(PoolSource::Totals(vec![subject])) }),
        );
    }

    /// `2d6 == [7, 11]`
    fn compare_with_list(
        &mut self,
        id: NodeId,
        (other, other_kind): (NodeId, &Kind),
        comparison: Comparison,
        (list, list_kind): (NodeId, &Kind),
    ) {
        // `$hand == []` asks whether a list is empty, and a list of one is its element.
        if list_kind.shape == Shape::Empty && other_kind.shape != Shape::One {
            let [size, none] = [other, list].map(|list| self.add(Node::Measure(Measure::Size, list), list));
            return self.replace(id, Node::Chain(size, vec![(BinaryOp::Compare(comparison), none)]));
        }
        let is_one = |kind: &Kind| !kind.is_list() || kind.size == Some(1);
        if is_one(list_kind) && is_one(other_kind) || other_kind.shape == Shape::Never {
            return;
        }
        // What a parameter holds is known only once there is a call.
        if self.frame.depth == 0 && self.parameter_read_by(other).is_some() {
            return;
        }
        let has_repeats =
            |list: Value| count_faces(list.into_list().iter()).into_values().any(|count| count > 1);
        self.refuse(id, |this| {
            let (span, sign, written) = (this.span(id), comparison.symbol(), list);
            let (roll, list) = (this.operand_text(other), this.operand_text(list));
            let any =
                format!("{roll} {} {list}", if comparison == Comparison::Equal { "in" } else { "not in" });
            let mut error = refusal("this could test for any element of the list, or for all of it");
            let may_be_faces =
                other_kind.size > Some(1) && this.written_value(written).is_some_and(has_repeats);
            let are_texts =
                other_kind.is_list() && other_kind.size != Some(1) && !other_kind.types.has(Types::NUMBER);
            if !are_texts && !other_kind.is_several_texts() && !may_be_faces {
                error = error.with_fix(span, any, "for any element");
            }
            if other_kind.is_list() {
                let list = list.trim_start_matches("sort ");
                error = error.with_fix(span, format!("sort {roll} {sign} sort {list}"), "for the same faces");
            }
            match list_kind.types {
                Types::NUMBER => error.with_fix(span, format!("{roll} {sign} sum {list}"), "for its total"),
                _ => error,
            }
        });
    }

    /// Refuses a written `target` that a value of this kind, or its elements, can never equal. `subject` gives them.
    pub(super) fn look_for(&mut self, target: NodeId, kind: &Kind, subject: NodeId) {
        if let Some(value) = self.literal(target).cloned() {
            self.look_for_value(&value, target, Some(self.span(target)), kind, subject);
        }
    }

    /// `written` is where the value stands, if that is known. The refusal is blamed on the node `at`.
    pub(super) fn look_for_value(
        &mut self,
        value: &Value,
        at: NodeId,
        written: Option<Span>,
        kind: &Kind,
        subject: NodeId,
    ) {
        if kind.types == Types::CARD {
            return self.look_for_card(value, kind, subject);
        }
        if kind.scale == Scale::Rank && *value == 1.into() {
            return self.refuse(at, |_| {
                let error = refusal("no card of this pack has the rank 1");
                match written {
                    Some(span) => error.with_fix(span, "14", "for an ace"),
                    None => error.with_help("an ace is 14"),
                }
            });
        }
        let Value::Text(text) = value else {
            if kind.is_text() && kind.is_rolled && kind.texts.is_some() && matches!(value, Value::Number(_)) {
                self.refuse(at, |this| {
                    let texts = Vec::from_iter(
                        kind.texts
                            .iter()
                            .flat_map(|it| it.iter())
                            .map(|text| format!("`\"{}\"`", excerpt(text))),
                    );
                    refusal(format!("`{}` gives a text, and never a number", excerpt(this.text(subject))))
                        .with_help(format!("it gives {}", texts.join(", ")))
                });
            }
            return;
        };
        self.refuse_row_as_written(at, subject, value);
        if let Some(meant) = kind.other_case_of(text) {
            self.refuse(at, |this| {
                let (subject, text) = (excerpt(this.text(subject)), excerpt(text));
                let error = refusal(format!("`{subject}` has \"{text}\" only in another case"));
                match written {
                    Some(span) => error.with_fix(span, format!("{meant:?}"), ""),
                    None => error.with_help(format!("it has `{meant:?}`")),
                }
            });
        } else if kind.never_gives(text) {
            self.refuse(at, |this| {
                let texts: Vec<_> = kind.texts.iter().flat_map(|texts| texts.iter()).collect();
                let quoted = |text: &str| format!("\"{}\"", excerpt(text));
                let error =
                    refusal(format!("`{}` never gives {}", excerpt(this.text(subject)), quoted(text)));
                let lower = text.to_lowercase();
                // Every text of one letter is near every other.
                let meant = nearest(text, &texts)
                    .filter(|_| text.chars().nth(1).is_some())
                    .or_else(|| texts.iter().find(|it| it.to_lowercase().starts_with(&lower)));
                let all: Vec<_> = texts.iter().map(|text| format!("`{}`", quoted(text))).collect();
                match (meant, written) {
                    (Some(meant), Some(span)) => error.with_fix(span, format!("{meant:?}"), ""),
                    _ if texts.is_empty() => {
                        error.with_help("it gives no text; a number has no quotes, as in `1d6 == 6`")
                    }
                    _ => error.with_help(format!("it gives {}", all.join(", "))),
                }
            });
        }
    }
}
