//! The kinds of lists, and of what verbs and modifiers make of them.

use super::filler::{measure_notices_zeros, modifier_notices_zeros, tally_notices_zeros};
use super::kind::Kind;
use super::origin::Origin;
use super::scale::Scale;
use super::shape::{Shape, Types};
use super::{Checker, Want, refusal};
use crate::ir::{Explosion, Modifier, Node, NodeId, Pool, PoolSource, TallyUse, Written};
use crate::pool::Measure;
use crate::source::Span;
use crate::value::{BinaryOp, Comparison, Meaning, ReadAs, Selection, Test};

/// The list of a verb, where that is the last thing in the verb's text.
pub(super) struct VerbList {
    pub(super) span: Span,
    pub(super) kind: Kind,
}

impl Checker<'_> {
    pub(super) fn pool(&mut self, id: NodeId, written: &Pool, want: Want) -> Kind {
        match (&written.source, &written.modifiers[..]) {
            (PoolSource::Elements(lists), &[Modifier::Draw(count)]) => return self.draw(id, lists[0], count),
            (PoolSource::Elements(lists), &[Modifier::Select(selection, operand)])
                if self.is_implicit(lists[0]) && self.literal(operand).is_none() =>
            {
                return self.select_with_one_operand(id, selection, operand, lists[0]);
            }
            _ => {}
        }
        let mut pool = written.clone();
        let is_under_verb = self.frame.verb_operand == Some(id);
        let is_printed = self.frame.printed == Some(id) && !self.frame.setting.is_silent;
        let (source, list) = self.source(id, &mut pool, want);
        // Dice that are picked from a named pool, and named again, are most often counted later.
        let is_result = is_printed || !is_under_verb && !self.is_variable(list);
        if (want == Want::Total || is_result && source.has_dice()) && list != id {
            self.refuse_face_as_count(id, written, (list, &source), want);
        }
        if let [Modifier::RerollInPlace(Test::Compare(Comparison::Equal, face))] = written.modifiers[..] {
            self.refuse_ties(id, "reroll", face, list);
        }
        if let [Modifier::SortBy(field, first)] = &written.modifiers[..]
            && source.is_creatures()
        {
            self.sort_creatures(id, list, field, *first);
            return source;
        }
        if matches!(written.modifiers[..], [Modifier::Sort(_)]) && list != id {
            self.refuse_slice_before_sort(id, list);
        }
        let mut kind = source.clone();
        for modifier in &mut pool.modifiers {
            kind = self.modified(id, list, kind, modifier);
        }
        if let Some(tally) = &mut pool.tally {
            if tally_notices_zeros(tally) {
                self.refuse_fillers(id, &kind);
            }
            let tests = tally.success.iter_mut().chain(&mut tally.failure);
            let is_rolled = tests.fold(kind.is_rolled, |any, test| self.test(id, list, &kind, test) | any);
            if tally.usage != TallyUse::MarkOnly {
                let most = kind.size.filter(|_| tally.failure.is_none());
                kind = Kind { is_rolled, totals: most.map(|most| (0, most.into())), ..Kind::number() };
            }
        }
        if pool != *written {
            self.replace(id, Node::Pool(pool.clone()));
        }
        self.note_verb_list(id, list, &source);
        self.term(id, &pool, &source, kind)
    }

    /// The kind of a pool before its modifiers, and the node that gives it: the list of a verb, or else `id`.
    fn source(&mut self, id: NodeId, pool: &mut Pool, want: Want) -> (Kind, NodeId) {
        let is_verb = !pool.modifiers.is_empty() || pool.tally.is_some();
        if let PoolSource::Totals(entries) = &pool.source
            && self.are_creatures(entries)
        {
            pool.source = PoolSource::Elements(entries.clone());
        }
        let kind = match &mut pool.source {
            PoolSource::Dice { count, sides, bonus } => self.dice(*count, sides, *bonus),
            PoolSource::Totals(entries) => self.group(id, entries, want),
            PoolSource::Entries(entries) => self.entries(entries).listed(Shape::WRITTEN, None),
            PoolSource::Elements(lists) if let (&[list], true) = (&lists[..], is_verb) => {
                return (self.list_operand(id, list), list);
            }
            PoolSource::Elements(lists) => lists
                .iter()
                .fold(Kind::empty_list(), |all, &list| all.appended(&self.node(list, Want::Whole))),
        };
        (kind, id)
    }

    /// Whether these name creatures or groups of them. A group has no total, so `[$goblin, $ogre]` lists them all.
    fn are_creatures(&mut self, entries: &[NodeId]) -> bool {
        let places: Option<Vec<_>> = entries.iter().map(|&entry| self.place_read_by(entry)).collect();
        let kinds: Vec<_> = places.iter().flatten().map(|place| self.get(place)).collect();
        kinds.iter().any(Kind::is_creatures)
            && kinds.iter().all(|it| it.is_creatures() || it.shape == Shape::Empty)
    }

    fn note_verb_list(&mut self, verb: NodeId, list: NodeId, kind: &Kind) {
        let (verb, span) = (self.span(verb), self.span(list));
        if span.end() == verb.end() && span != verb {
            self.frame.verb_list = Some(VerbList { span, kind: kind.clone() });
        }
    }

    /// The one operand of `highest 3d6` is its list, and that of `highest $n` or `highest 1d4` the number to keep of `top`.
    fn select_with_one_operand(
        &mut self,
        id: NodeId,
        selection: Selection,
        operand: NodeId,
        top: NodeId,
    ) -> Kind {
        let given = self.operand_of_verb(operand, Want::Whole);
        let is_one_die = given.size == Some(1) && self.is_dice_term(operand);
        let is_number =
            !given.is_list() && (self.is_variable(operand) || given.shape == Shape::One && !given.is_total);
        if is_one_die || is_number {
            let list = self.list_operand(id, top);
            self.note_verb_list(id, operand, &given);
            return Kind { sides: list.sides, ..list.listed(as_sum(list.shape), None) };
        }
        let select = Modifier::Select(selection, self.add(Node::Constant(1.into()), operand));
        self.replace(id, Node::Pool(Pool::modified(operand, select.clone())));
        self.refuse_number_as_list(id, operand, &given);
        self.refuse_keeping_all(id, (operand, &given), (operand, &Kind::of_literal(&1.into())));
        self.refuse_rank_of_texts(operand, &given);
        self.refuse_rule_for_fewer_dice(id, &given);
        if modifier_notices_zeros(&select) {
            self.refuse_fillers(id, &given);
        }
        self.note_verb_list(id, operand, &given);
        after(&given, &select, Some(1), true)
    }

    /// A written list or a group.
    fn group(&mut self, id: NodeId, entries: &[NodeId], want: Want) -> Kind {
        let kinds: Vec<_> = entries.iter().map(|&entry| self.entry(entry)).collect();
        // A group starts with its bracket, and the rolls of `r 1d20+5 1d8+3` with their verb.
        let are_rolls = self.text(id).starts_with(char::is_alphabetic);
        let has_damage = kinds.iter().any(Kind::is_check) && !kinds.iter().all(Kind::is_check);
        if are_rolls && has_damage && want == Want::Total && self.frame.setting.is_silent {
            self.refuse(id, |_| {
                refusal("these rolls would be added up, the roll to hit with the damage")
                    .with_help("a position picks one of them, as in `attack[2]` or `(r 1d20+5 1d8+3)[2]`")
            });
        }
        let element = kinds.iter().fold(Kind::never(), |all, kind| all.join(&kind.total()));
        for (pair, &entry) in kinds.windows(2).zip(entries.iter().skip(1)) {
            self.check_summands(&pair[0], BinaryOp::Max, (entry, &pair[1]));
        }
        // Braces round plain values, as in `4d6r{1, 2}`, are how other tools write a list.
        let is_written = matches!(self.frame.program.written(id), Some(Written::List))
            || !are_rolls
                && kinds.iter().all(|kind| kind.shape == Shape::One && !kind.is_rolled && !kind.is_total);
        let shape = match entries {
            [] => Shape::Empty,
            _ if is_written || are_rolls && has_damage => Shape::WRITTEN,
            _ => Shape::TOTALS,
        };
        // Totals of plain dice keep their sides, since a test that fits one of those dice may be meant for them.
        let are_pools = kinds.iter().all(Kind::is_dice) && kinds.iter().any(|kind| kind.size != Some(1));
        let sides = kinds.iter().filter_map(|kind| kind.sides).max().filter(|_| are_pools);
        Kind { sides, ..element.listed(shape, Some(entries.len() as u64)) }
    }

    /// Checks one modifier of the pool `id`, and gives the kind after it. `list` is the node that gave `kind`.
    fn modified(&mut self, id: NodeId, list: NodeId, kind: Kind, modifier: &mut Modifier) -> Kind {
        let (mut is_rolled, mut count) = (kind.is_rolled || modifier.rolls(), None);
        if let Modifier::Explode(_, Some(test)) = modifier {
            self.refuse_target_as_explosion(id, &kind, test);
        }
        match &mut *modifier {
            Modifier::RerollUntilClear(tests) => {
                tests.iter_mut().for_each(|test| _ = self.test(id, list, &kind, test))
            }
            Modifier::Explode(_, Some(test))
            | Modifier::Reroll(test)
            | Modifier::RerollInPlace(test)
            | Modifier::Keep(test)
            | Modifier::Drop(test) => is_rolled |= self.test(id, list, &kind, test),
            &mut Modifier::Select(selection, number) => {
                let kept = self.summed(number);
                (is_rolled, count) = (is_rolled || kept.is_rolled, self.whole_literal(number));
                self.refuse_rank_of_texts(list, &kind);
                self.refuse_rule_for_fewer_dice(id, &kind);
                if matches!(selection, Selection::Keep(_)) {
                    self.refuse_keeping_all(id, (list, &kind), (number, &kept));
                }
            }
            &mut Modifier::Clamp(end, bound) if let Some(number) = self.whole_literal(bound) => {
                if let Some(top) = kind.sides.and(kind.top_face()).filter(|&top| number > top) {
                    self.refuse_limit_of_total(id, end, number, top);
                }
            }
            &mut Modifier::Remove(others) => {
                let removed = self.node(others, Want::Whole);
                is_rolled |= removed.is_rolled;
                self.refuse_part_as_record((list, &kind), &removed);
                self.refuse_field_as_card(&kind, (others, &removed));
            }
            other => {
                let _ = other.try_map(&mut |&operand, read_as| {
                    is_rolled |= match read_as {
                        ReadAs::Total => self.summed(operand).is_rolled,
                        ReadAs::Elements => self.node(operand, Want::Whole).is_rolled,
                    };
                    Ok::<_, ()>(())
                });
            }
        }
        if matches!(modifier, Modifier::Matched) && kind.types == Types::CARD {
            self.refuse_whole_cards(list, &kind, "whole cards do not match", &["rank", "suit"]);
        }
        if matches!(modifier, Modifier::Slice(..)) {
            self.refuse_place_in_deck(list, &Kind { is_rolled, ..kind.clone() });
        }
        if modifier_notices_zeros(modifier) {
            self.refuse_fillers(id, &kind);
        }
        if matches!(modifier, Modifier::RerollInPlace(_))
            && matches!(kind.shape, Shape::List { has_dice: false, .. })
        {
            self.refuse(list, |_| {
                refusal("only dice can be rerolled, and this list holds totals or plain values")
                    .with_help("roll them as dice, as in `reroll 1 4d6` or `reroll 1 (1d6 + 1d8)`")
            });
        }
        self.frame.counts.rolls += u64::from(modifier.rolls());
        let is_face_down = match *modifier {
            Modifier::Shuffle => true,
            Modifier::Slice(_, last) => kind.is_face_down && self.text(last) == "-1",
            _ => false,
        };
        Kind { is_face_down, ..after(&Kind { is_rolled, ..kind }, modifier, count, list != id) }
    }

    /// `$pack[1]` reads as the top card, and would always be the least. `kind` is rolled if the position is.
    pub(super) fn refuse_place_in_deck(&mut self, list: NodeId, kind: &Kind) {
        if kind.origin.deck().is_some() && !kind.is_rolled && self.is_variable(list) {
            self.refuse(list, |this| {
                let (span, deck) = (this.span(list), this.text(list));
                refusal("a deck has no order, and so no top card")
                    .with_fix(span, format!("(shuffle {deck})"), "to look at random cards")
                    .with_help(format!(
                        "`draw {deck}` takes one out, and `for card in {deck} do … end` goes through them all"
                    ))
            });
        }
    }

    pub(super) fn measure(&mut self, id: NodeId, measure: Measure, list: NodeId) -> Kind {
        if measure == Measure::Sum {
            // After a `sum`, dice that follow are plainly added to a number.
            let kind = self.operand_of_verb(list, Want::Total);
            // A keep or a drop of whole cards has an error of its own.
            let selects = matches!(self.bare_node(list), Node::Pool(pool) if pool.selects());
            if kind.is_hand_of_cards() && !selects {
                self.refuse_whole_cards(list, &kind, "whole cards have no sum", &["rank"]);
            }
            let total = kind.total();
            self.refuse_test_as_list(id, list);
            self.frame.verb_list = None;
            return total;
        }
        let kind = self.list_operand(id, list);
        if kind.types == Types::CARD && matches!(measure, Measure::Matches | Measure::Straight) {
            let fields = if measure == Measure::Matches { &["rank", "suit"][..] } else { &["rank"] };
            self.refuse_whole_cards(list, &kind, "whole cards neither match nor follow each other", fields);
        }
        if measure == Measure::Size {
            self.refuse_text_as_list(list, &kind);
            self.refuse_record_as_list(list, &kind);
        }
        if matches!(measure, Measure::Extreme(_)) {
            self.refuse_rule_for_fewer_dice(id, &kind);
        }
        if measure_notices_zeros(measure) {
            self.refuse_fillers(id, &kind);
        }
        self.note_verb_list(id, list, &kind);
        let (measured, greatest) = match measure {
            Measure::Extreme(_) => {
                (Kind { has_filler: false, ..kind.element() }, kind.top_face().map(i128::from))
            }
            _ => (Kind::number(), kind.size.map(i128::from)),
        };
        let totals =
            kind.fewest_dice().filter(|&fewest| fewest > 0).map(|_| (1, greatest.unwrap_or(i128::MAX)));
        Kind { is_rolled: kind.is_rolled, totals, ..measured }
    }
}

/// What a modifier makes of a list. `count` is the number that a keep or a drop is written with.
fn after(list: &Kind, modifier: &Modifier, count: Option<i64>, is_verb: bool) -> Kind {
    let (shape, size) = match modifier {
        Modifier::Sort(_) | Modifier::SortBy(..) if is_verb && list.shape != Shape::WRITTEN => (
            Shape::List { has_dice: list.has_dice() || !list.is_list(), stands_for: Meaning::Results },
            list.size,
        ),
        Modifier::Sort(_) | Modifier::SortBy(..) | Modifier::Reverse | Modifier::Shuffle => {
            (list.shape, list.size)
        }
        Modifier::Select(Selection::Keep(_), _) => (as_sum(list.shape), (count == Some(1)).then_some(1)),
        Modifier::RerollInPlace(_) => (as_sum(list.shape), list.size),
        _ if list.is_rolled => (as_sum(list.shape), None),
        _ => (list.shape, None),
    };
    let faces = match modifier {
        Modifier::Explode(Explosion::Compound, _) => list.top_face().and(Some((1, i64::MAX))),
        Modifier::Explode(style, _) if style.penetrates() => None,
        Modifier::Clamp(..) | Modifier::Pick { .. } => None,
        _ => list.faces,
    };
    let (fewest, count) = (faces.and(list.fewest_dice()), count.map(i128::from));
    let fewest = match modifier {
        Modifier::Select(Selection::Keep(_), _) => fewest.zip(count).map(|(had, kept)| had.min(kept)),
        Modifier::Select(Selection::Drop(_), _) => fewest.zip(count).map(|(had, lost)| (had - lost).max(0)),
        Modifier::Slice(..) | Modifier::Beaten(_) | Modifier::Draw(_) => None,
        _ => fewest.filter(|_| !modifier.filters()),
    };
    let most = match modifier {
        Modifier::Select(Selection::Keep(_), _) => count,
        Modifier::Select(Selection::Drop(_), _) => {
            list.size.zip(count).map(|(had, lost)| i128::from(had) - lost)
        }
        _ => size.map(i128::from),
    };
    let greatest =
        most.zip(faces).map_or(i128::MAX, |(most, (_, top))| most.max(0).saturating_mul(top.into()));
    Kind {
        totals: fewest.map(|fewest| (fewest, greatest)),
        faces,
        sides: list.sides,
        scale: if modifier.filters() && list.scale.is_amount() { Scale::Amount } else { list.scale },
        origin: match (modifier, &list.origin) {
            (Modifier::Shuffle, Origin::Deck(_)) => list.origin.clone(),
            _ => Origin::None,
        },
        is_filtered: modifier.filters(),
        is_sequence: matches!(modifier, Modifier::Slice(..) | Modifier::Reverse)
            && (list.stands_for_elements() || list.is_sequence),
        size_before_filter: list.size.or(list.size_before_filter).filter(|_| modifier.filters()),
        has_filler: list.has_filler
            && !matches!(modifier, Modifier::Keep(_) | Modifier::Drop(_) | Modifier::Remove(_)),
        ..list.listed(if shape == Shape::One { Shape::TOTALS } else { shape }, size)
    }
}

/// A part of a list that was picked by a roll stands for its sum, whatever the whole did.
pub(super) fn as_sum(shape: Shape) -> Shape {
    match shape {
        Shape::HAND => shape,
        Shape::List { has_dice, .. } => Shape::List { has_dice, stands_for: Meaning::Sum },
        Shape::Empty | Shape::One => Shape::TOTALS,
        _ => Shape::DICE,
    }
}
