//! `==` and `!=`, where a list, a card or a text may be met that the other side can never equal.

use rustc_hash::FxHashSet;

use super::kind::Kind;
use super::scale::Scale;
use super::shape::{Shape, Types};
use super::{Checker, refusal};
use crate::error::{excerpt, nearest};
use crate::ir::{Modifier, Node, NodeId, Pool, PoolSource};
use crate::pool::{Measure, count_faces, order_from};
use crate::source::Span;
use crate::value::{BinaryOp, Comparison, End, Test, Value};

impl Checker<'_> {
    /// `operator` is the `Compare` or the `Match` of `comparison`.
    pub(super) fn equality(
        &mut self,
        id: NodeId,
        (left, first): (NodeId, &Kind),
        operator: BinaryOp,
        comparison: Comparison,
        (right, second): (NodeId, &Kind),
    ) {
        let is_pattern = matches!(operator, BinaryOp::Match(_));
        let is_listed = |kind: &Kind, other: &Kind| {
            // Two sequences of dice may be meant to tie when their totals do.
            let is_other_listed = other.stands_for_elements()
                || other.is_sequence && !(other.has_dice() && other.types == Types::NUMBER);
            kind.stands_for_elements() || kind.is_sequence && is_other_listed && other.size != Some(1)
        };
        let is_in_order = self.is_reordering(left, right) || self.is_reordering(right, left);
        let is_set = is_pattern && second.is_set_of_faces();
        match (is_in_order || is_listed(first, second), is_in_order || is_set || is_listed(second, first)) {
            (false, true) if is_pattern && second.shape != Shape::Empty => {
                self.match_any(id, (left, first), comparison, right)
            }
            (true, true) => {
                self.refuse_unsorted(left, right);
                self.refuse_unsorted(right, left);
                let [left, right] =
                    [left, right].map(|list| self.add(Node::Measure(Measure::Text, list), list));
                self.replace(id, Node::Chain(left, vec![(operator, right)]));
            }
            (true, false) if !is_pattern => {
                self.compare_with_list(id, (right, second), comparison, (left, first))
            }
            (false, true) => self.compare_with_list(id, (left, first), comparison, (right, second)),
            _ if first.is_sequence && second.is_sequence => self.refuse(id, |this| {
                let sums = [left, right].map(|list| (this.span(list), format!("sum {}", this.text(list))));
                refusal("this could compare the totals of these dice, or each of them")
                    .with_fix(this.span(id), this.text_with(this.span(id), sums), "for the totals")
                    .with_help("lists that are built with `+= sum 1d6` compare place by place")
            }),
            _ => {
                let total = |kind: &Kind| if kind.types == Types::CARD { kind.clone() } else { kind.total() };
                for (list, other) in [((left, first), right), ((right, second), left)] {
                    if let Some(text) = self.literal(other).cloned() {
                        self.refuse_several_as_one(id, list, &text);
                    }
                }
                self.refuse_suit_as_card((left, first), second);
                self.refuse_suit_as_card((right, second), first);
                self.look_for(right, &total(first), left);
                self.look_for(left, &total(second), right);
            }
        }
    }

    /// Whether `list` is a `sort` or a `reverse` of the `variable`, which can differ from it only in its order.
    fn is_reordering(&self, list: NodeId, variable: NodeId) -> bool {
        let is_verb = matches!(self.bare_node(list), Node::Pool(pool) if matches!(pool.modifiers[..], [Modifier::Sort(_) | Modifier::Reverse]));
        let read = self.list_of_verb(list).and_then(|it| self.place_read_by(it));
        is_verb && read.is_some() && read == self.place_read_by(variable)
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

    /// `sort 3d6 == [3, 2, 1]`, which is never so.
    fn refuse_unsorted(&mut self, sorted: NodeId, written: NodeId) {
        let Node::Pool(pool) = self.bare_node(sorted) else { return };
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
        self.replace(id, Node::Pool(Pool::passing(subject, Test::in_list(comparison, list))));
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
                    refusal(format!("`{}` gives a text, and never a number", excerpt(this.text(subject))))
                        .with_help(help_with_texts(kind))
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
                let error =
                    refusal(format!("`{}` never gives {}", excerpt(this.text(subject)), quoted(text)));
                let lower = text.to_lowercase();
                // Every text of one letter is near every other.
                let meant = nearest(text, &texts)
                    .filter(|_| text.chars().nth(1).is_some())
                    .or_else(|| texts.iter().find(|it| it.to_lowercase().starts_with(&lower)));
                match (meant, written) {
                    (Some(meant), Some(span)) => error.with_fix(span, format!("{meant:?}"), ""),
                    _ if texts.is_empty() => {
                        error.with_help("it gives no text; a number has no quotes, as in `1d6 == 6`")
                    }
                    _ => error.with_help(help_with_texts(kind)),
                }
            });
        }
    }
}

/// Lists the texts that a value of this kind can be.
fn help_with_texts(kind: &Kind) -> String {
    let texts = kind.texts.iter().flat_map(|texts| texts.iter()).map(|text| format!("`{}`", quoted(text)));
    format!("it gives {}", Vec::from_iter(texts).join(", "))
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", excerpt(text))
}
