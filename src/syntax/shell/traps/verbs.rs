//! List verbs that act on something other than what was probably meant.

use super::Search;
use crate::ir::{Global, Holding, Modifier, Node, NodeId, Pool, PoolSource, TallyUse};
use crate::pool::Measure;
use crate::reply::{Note, Topic};
use crate::source::Span;
use crate::value::{Comparison, Selection, Test, Value};

impl Search<'_> {
    /// `count $faces 6d6` and `reroll (lowest 2 $p) $p`
    pub(super) fn in_test(&mut self, pool: &Pool) -> Option<Note> {
        let test = pool.tally.as_ref().and_then(|tally| tally.success.as_ref()).or(rerolled(pool))?;
        let &Test::Compare(Comparison::Equal, target) = test else { return None };
        let name = self.text(target);
        let is_selection = match &self.program[self.origin(target)] {
            Node::Pool(Pool { source: PoolSource::Elements(_), modifiers, tally: None }) => {
                match modifiers[..] {
                    [Modifier::Select(Selection::Keep(_), count)] => {
                        self.program.as_constant(count) != Some(&1.into())
                    }
                    [ref only] => only.filters(),
                    _ => false,
                }
            }
            _ => false,
        };
        (is_selection || name.starts_with('$') && self.holds_several(target)).then(|| {
            let text = format!("`{name}` has several elements, and the test is for their sum; to test for each as a face, write `(unique {name})`");
            Note::new(Topic::SumAsFace, text)
        })
    }

    /// `reroll 1 (4#1d6)`, whose elements are totals and not dice
    pub(super) fn in_reroll(&mut self, pool: &Pool) -> Option<Note> {
        let list = only_list(pool).filter(|_| rerolled(pool).is_some())?;
        let remedy = match &self.program[self.listed(list)] {
            Node::Repeat { .. } | Node::For(_) => {
                "roll them again in a loop, as in `for x in LIST do if $x < 8 then 3d6 else $x end end`"
            }
            Node::Pool(Pool { source: PoolSource::Totals(entries), .. })
                if entries.iter().any(|&it| self.rolls(it)) =>
            {
                "dice stay dice in `{1d6 + 1d8}` and in `append 1d6 1d8`"
            }
            Node::Deal(..) => "to replace cards, `drop` them and `draw` others",
            Node::Pool(drawn)
                if matches!(drawn.modifiers[..], [Modifier::Draw(_)])
                    && self.is_written_list(only_list(drawn)?) =>
            {
                "to replace cards, `drop` them and `draw` others"
            }
            _ => return None,
        };
        let text = format!("`reroll` rolls only dice again, and `{}` holds none; {remedy}", self.text(list));
        Some(Note::new(Topic::NoDiceToReroll, text))
    }

    /// `draw 3 shuffle $deck`
    pub(super) fn in_draw(&mut self, pool: &Pool) -> Option<Note> {
        let from = only_list(pool).filter(|_| matches!(pool.modifiers[..], [Modifier::Draw(_)]))?;
        let Node::Pool(shuffled) = self.unmarked(from) else { return None };
        let deck = only_list(shuffled).filter(|_| shuffled.modifiers == [Modifier::Shuffle])?;
        let Node::Global(Global::Variable(name)) = &self.program[self.origin(deck)] else { return None };
        (self.names.holding(name) == Holding::Deck).then(|| {
            let text = format!("this draws from a copy, so `${name}` loses no cards; a deck needs no shuffling: write `draw N ${name}`");
            Note::new(Topic::Always, text)
        })
    }

    /// `matches draw 5 $cards.standard`
    pub(super) fn in_matches(&mut self, list: NodeId) -> Option<Note> {
        let Node::Deal(name, _) = &self.program[self.listed(list)] else { return None };
        let Value::List(cards) = self.names.find(&Global::Variable(name.clone()))? else { return None };
        cards.iter().all(Value::is_card).then(|| {
            let text = format!(
                "`matches` compares whole cards; for ranks, write `matches for card in {} do $card.rank end`",
                self.text(list)
            );
            Note::new(Topic::WholeCards, text)
        })
    }

    /// `count 6 5d6 + 1d6`
    pub(super) fn in_dice_after_count(&self, first: NodeId, second: NodeId) -> Option<Note> {
        let list = match self.unmarked(first) {
            Node::Pool(pool) if pool.tally.as_ref()?.usage == TallyUse::Count => only_list(pool)?,
            &Node::Measure(Measure::Matches | Measure::Straight, list) => list,
            _ => return None,
        };
        let are_dice = [list, second].iter().all(
            |&id| matches!(self.unmarked(id), node @ Node::Pool(Pool { tally: None, .. }) if node.is_dice()),
        );
        // Parentheses round the count show that it is meant.
        let between = Span::new(self.program.span(list).end(), self.program.span(second).start());
        let is_bare = self.program.source.slice(between).trim() == "+";
        (are_dice && is_bare).then(|| {
            let text = format!(
                "the verb takes only `{}`, and the total of `{}` is added to its result; {}",
                self.text(list),
                self.text(second),
                self.all_dice(&[list, second])
            );
            Note::new(Topic::DiceAfterCount, text)
        })
    }

    /// What makes the list of `id`, seen through names, and through what only wraps a loop.
    fn listed(&self, id: NodeId) -> NodeId {
        let mut id = self.origin(id);
        while let Node::Operand(inner) | Node::Push(inner) | Node::Marked(_, inner) = self.program[id] {
            id = inner;
        }
        self.printed(id)
    }

    fn is_written_list(&self, id: NodeId) -> bool {
        matches!(
            self.program[self.origin(id)],
            Node::Pool(Pool { source: PoolSource::Totals(_) | PoolSource::Entries(_), .. })
        )
    }
}

fn only_list(pool: &Pool) -> Option<NodeId> {
    let PoolSource::Elements(lists) = &pool.source else { return None };
    if let [list] = lists[..] { Some(list) } else { None }
}

fn rerolled(pool: &Pool) -> Option<&Test<NodeId>> {
    pool.modifiers
        .iter()
        .find_map(|it| if let Modifier::RerollInPlace(test) = it { Some(test) } else { None })
}
