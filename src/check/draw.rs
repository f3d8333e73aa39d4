//! Draws: which of them spend a deck, and which would put their cards back unnoticed.

use super::flow::Place;
use super::kind::Kind;
use super::origin::Origin;
use super::shape::Shape;
use super::{Checker, refusal};
use crate::error::Error;
use crate::ir::{Modifier, Node, NodeId, Pool, PoolSource, Word};
use crate::name::Name;
use crate::source::Span;

impl Checker<'_> {
    /// `draw N LIST`, where the list is no global variable.
    pub(super) fn draw(&mut self, id: NodeId, list: NodeId, count: NodeId) -> Kind {
        if let Some(rows) = self.draw_rows(id, list, count) {
            return rows;
        }
        self.refuse_list_as_count(count);
        let kind = self.list_operand(id, list);
        self.refuse_fillers(id, &kind);
        if let Origin::SometimesDeck(deck) = &kind.origin {
            self.refuse(list, |_| {
                refusal(format!("this is the deck ${deck} only in some cases, so no card would leave it"))
                    .with_help(
                        "draw in each branch, as in `if $is_near then draw $woods else draw $hills end`",
                    )
            });
        }
        match (kind.origin.deck(), self.place_read_by(list)) {
            (Some(deck), _) => {
                let mut deal = Node::Deal(deck.clone(), count);
                // A working shows the list, so that has to be evaluated too.
                if matches!(self.frame.program[list], Node::Marked(..)) {
                    deal = Node::Sequence(vec![list, self.add(deal, id)]);
                }
                self.replace(id, deal);
            }
            (None, Some(place)) => self.draw_from_list(id, place, self.span(list)),
            (None, None) => self.note_draw_from_copy(id, list),
        }
        self.hand(&kind, count)
    }

    /// `draw $pack 2` and `draw $pack adv`
    fn refuse_list_as_count(&mut self, count: NodeId) {
        if self.kind_read_by(self.early_operand(count)).is_some_and(|kind| kind.shape == Shape::WRITTEN) {
            self.refuse(count, |this| {
                let list = this.text(count);
                refusal("the number of cards comes first, and this is a list").with_help(format!(
                    "`draw 2 {list}` draws two, and `max(draw 2 {list})` gives the better of them"
                ))
            });
        }
    }

    /// `draw keep above 2 $pack` spends no card, so a `-=` has to follow. Under `odds` it is a fair question as it is.
    fn note_draw_from_copy(&mut self, id: NodeId, list: NodeId) {
        let (program, mut waiting) = (self.frame.program.clone(), vec![list]);
        while let Some(part) = waiting.pop().filter(|_| !self.frame.setting.is_unrolled) {
            if let Node::Pool(Pool { source: PoolSource::Elements(lists), modifiers, .. }) =
                &program[program.bare(part)]
            {
                waiting.extend(lists.iter().filter(|_| !matches!(modifiers[..], [Modifier::Draw(_)])));
            } else if let Node::Chain(..) = program[program.bare(part)] {
                waiting.extend(program.children(program.bare(part)));
            } else if let Some(Origin::Deck(deck)) = self.kind_read_by(part).map(|it| it.origin) {
                return self.frame.reads.write(id, Place::Spent(deck));
            }
        }
    }

    pub(super) fn draw_from_copy(deck: &Name) -> Error {
        refusal(format!("this draws from a new list, so no card would leave the deck ${deck}"))
            .with_help(format!("`draw ${deck} given TEST` spends a card for which a test of `$_` holds; or name the card with `let`, and take it out with `-=`"))
    }

    pub(super) fn deal(&mut self, id: NodeId, name: &Name, count: NodeId) -> Kind {
        let kind = self.global(name);
        self.refuse_fillers(id, &kind);
        if kind.origin.deck().is_none() {
            // The list is the last word of the draw, within any parentheses.
            let text = self.text(id).trim_end_matches([')', ' ']);
            let start = text.rfind([' ', '(']).map_or(0, |space| space + 1);
            let list = Span::new(self.span(id).start() + start, self.span(id).start() + text.len());
            self.draw_from_list(id, Place::Global(name.clone()), list);
        }
        self.hand(&kind, count)
    }

    /// A verb's word, or the deck's own name if the word is a parameter that was given one.
    pub(super) fn with_name_of_deck(&mut self, word: &Word) -> Word {
        let slot = self.local_named(&Name::new(word.text.trim_start_matches('$')));
        match slot.map(|slot| self.get(&self.place_of(slot)).origin) {
            Some(Origin::Deck(deck)) => Word { text: deck.to_string(), span: word.span },
            _ => word.clone(),
        }
    }

    /// Notes a deck that the statement makes. In `$who.pile`, only the roll can tell whose it is.
    pub(super) fn note_deck(&mut self, name: Name, cards: &Kind) {
        if name.owner().is_none() {
            let Kind { types, scale, .. } = *cards;
            let kind = Kind {
                shape: Shape::WRITTEN,
                types,
                scale,
                fields: cards.fields.clone(),
                origin: Origin::Deck(name.clone()),
                ..Kind::default()
            };
            self.set(Place::Global(name), kind);
        }
    }

    fn hand(&mut self, list: &Kind, count: NodeId) -> Kind {
        self.total(count);
        self.frame.counts.rolls += 1;
        self.frame.counts.effects += u64::from(list.origin.deck().is_some());
        let size = self.written_size(count);
        let shape = if list.has_dice() { Shape::DICE } else { Shape::HAND };
        if list.shape == Shape::Never { Kind::default() } else { list.listed(shape, size) }
    }

    /// A plain list keeps its cards, so a second draw from it could take the same ones again.
    fn draw_from_list(&mut self, id: NodeId, place: Place, list: Span) {
        let kind = self.get(&place);
        // Each attacker may well pick any creature.
        if !kind.is_list() || kind.is_creatures() {
            return;
        }
        if kind.is_drawn_from {
            self.refuse(id, |this| {
                let (span, name) = (this.span(id), this.slice(list));
                refusal(format!("{name} is a plain list, so the cards of an earlier draw are back in it"))
                    .with_fix(
                        span,
                        this.text_with(span, [(list, format!("shuffle {name}"))]),
                        "to draw afresh",
                    )
                    .with_help(format!(
                        "a deck keeps drawn cards out: `deck pile {name}`, and then `draw pile`"
                    ))
            });
        }
        self.set(place, Kind { is_drawn_from: true, ..kind });
    }
}
