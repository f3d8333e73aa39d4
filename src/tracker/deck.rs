//! Cards that stay drawn until the deck is reset.

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::limits;
use crate::pool::NamedCards;
use crate::value::{Item, List, Value};

/// A deck has no order: each draw takes cards at random.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Deck {
    /// The cards that it was declared with.
    pub(super) full: List,
    /// Those of them that have not been drawn.
    pub(super) undrawn: Vec<Item>,
    /// Cards put in since. Each stays through resets, and is gone once it is drawn.
    pub(super) added: Vec<Item>,
}

impl Deck {
    pub(crate) fn new(cards: &List) -> Self {
        let undrawn = as_cards(cards);
        Self { full: List::new(undrawn.clone()), undrawn, added: Vec::new() }
    }

    /// The cards that can be drawn.
    pub(crate) fn cards(&self) -> List {
        List::new(self.undrawn.iter().chain(&self.added).cloned().collect())
    }

    pub(crate) fn left(&self) -> usize {
        self.undrawn.len() + self.added.len()
    }

    /// How many cards it would have after a reset.
    pub(crate) fn size(&self) -> usize {
        self.full.items().len() + self.added.len()
    }

    pub(crate) fn has_added_cards(&self) -> bool {
        !self.added.is_empty()
    }

    pub(crate) fn reset(&mut self) {
        self.undrawn = self.full.items().to_vec();
    }

    /// A card of its own that is out is put back, and any other is added.
    pub(crate) fn add(&mut self, cards: &List) -> Result<()> {
        let mut out = FxHashMap::<&Value, usize>::default();
        self.full.iter().for_each(|card| *out.entry(card).or_default() += 1);
        for card in &self.undrawn {
            out.entry(&card.value).and_modify(|count| *count = count.saturating_sub(1));
        }
        let is_out = |card: &Item| {
            out.get_mut(&card.value).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
        };
        let (returned, new): (Vec<_>, Vec<_>) = self.as_own_cards(cards).into_iter().partition(is_out);
        if (self.size() + new.len()) as u64 > limits::DICE {
            return Err(limits::too_many_dice());
        }
        self.undrawn.extend(returned);
        self.added.extend(new);
        Ok(())
    }

    /// A text such as `"A♠"` stands for the card of its own that has that label.
    fn as_own_cards(&self, cards: &List) -> Vec<Item> {
        let added = self.added.iter().map(|card| &card.value);
        let named = NamedCards::among(self.full.iter().chain(added).chain(cards.iter()));
        cards.iter().map(|card| Item { value: named.resolve(card).clone(), die: None }).collect()
    }

    /// Takes out the cards at these positions of [`Self::cards`].
    pub(crate) fn take(&mut self, positions: &[usize]) {
        let mut is_taken = vec![false; self.left()];
        positions.iter().for_each(|&position| is_taken[position] = true);
        let mut is_taken = is_taken.into_iter();
        self.undrawn.retain(|_| is_taken.next() == Some(false));
        self.added.retain(|_| is_taken.next() == Some(false));
    }

    /// Takes out one equal card for each of `cards`, added ones first. Gives those that it lacked.
    pub(crate) fn remove(&mut self, cards: &List) -> Vec<Value> {
        let cards = List::new(self.as_own_cards(cards));
        let mut due = FxHashMap::<&Value, usize>::default();
        cards.iter().for_each(|card| *due.entry(card).or_default() += 1);
        let mut strike =
            |card: &Value| due.get_mut(card).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
        self.added.retain(|card| !strike(&card.value));
        self.undrawn.retain(|card| !strike(&card.value));
        cards.iter().filter(|card| strike(card)).cloned().collect()
    }
}

/// A die that becomes a card keeps only its face.
fn as_cards(list: &List) -> Vec<Item> {
    list.iter().map(|value| Item { value: value.clone(), die: None }).collect()
}
