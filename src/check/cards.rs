//! Playing cards, which are not their ranks or suits.

use std::sync::{Arc, LazyLock};

use super::kind::{Kind, Texts};
use super::scale::Scale;
use super::shape::Types;
use super::{Checker, refusal};
use crate::error::{excerpt, nearest};
use crate::games;
use crate::ir::{Lookup, Node, NodeId};
use crate::name::Name;
use crate::value::{Comparison, Record, Test, Value};

/// Every card there is, since only the built-in lists make cards.
static CARDS: LazyLock<Vec<Record>> = LazyLock::new(|| {
    let lists = games::variable_names().filter_map(|name| games::variable(&Name::new(name)));
    let values = lists.flat_map(|list| list.into_list().iter().cloned().collect::<Vec<_>>());
    values.filter_map(|value| if let Value::Record(card) = value { Some(card) } else { None }).collect()
});

pub(super) static SUITS: LazyLock<Texts> = LazyLock::new(|| {
    let mut suits = Vec::from_iter(CARDS.iter().filter_map(|card| card.get("suit")?.as_text()));
    suits.sort_unstable();
    suits.dedup();
    suits.into_iter().map(Arc::from).collect()
});

impl Kind {
    /// Whether it is a list of cards that may have several.
    pub(super) fn is_hand_of_cards(&self) -> bool {
        self.is_list() && self.types == Types::CARD && self.size != Some(1)
    }
}

impl Checker<'_> {
    /// `$pack -= 14` and `remove "hearts" $hand`
    pub(super) fn refuse_field_as_card(&mut self, list: &Kind, (removed, kind): (NodeId, &Kind)) {
        if list.types != Types::CARD {
            return;
        }
        // An unknown name is let through for a deck, which may hold added cards, and which reports what it lacks.
        let is_no_card = |value: &Value| match value.as_text() {
            Some(text) => {
                SUITS.iter().any(|suit| &**suit == text)
                    || list.origin.deck().is_none() && CARDS.iter().all(|it| it.label() != Some(text))
            }
            None => matches!(value, Value::Number(_)),
        };
        let written = self
            .written_value(removed)
            .and_then(|it| it.into_list().iter().find(|it| is_no_card(it)).cloned());
        if written.is_some() || kind.types == Types::NUMBER || kind.scale == Scale::Suit {
            self.refuse(removed, |this| {
                let value = written.map_or_else(|| this.text(removed).to_owned(), |it| it.to_string());
                refusal(format!("`{}` is no whole card, so this takes nothing out", excerpt(&value)))
                    .with_help("name each card, as in `[\"A♠\", \"A♥\"]`")
            });
        }
    }

    /// In `$pack += "A♠"` the text stands for that card. This makes `texts` give the card for each text that names one.
    pub(super) fn name_cards(&mut self, texts: NodeId, kind: &Kind) {
        if !kind.types.has(Types::TEXT) {
            return;
        } else if let Some(Value::Text(label)) = self.literal(texts) {
            if let Some(card) = CARDS.iter().find(|card| card.label() == Some(label)) {
                self.replace(self.bare(texts), Node::Constant(card.clone().into()));
            } else if let Some(card) = card_in_letters(label) {
                self.refuse(texts, |this| {
                    refusal("this would add a text, and not that card").with_fix(
                        this.span(texts),
                        format!("{card:?}"),
                        "for the card",
                    )
                });
            }
            return;
        }
        let pattern =
            |card: &Record| vec![Test::Compare(Comparison::Equal, card.label().unwrap_or_default().into())];
        let Some(lookup) = Lookup::new(&Vec::from_iter(CARDS.iter().map(pattern))) else { return };
        let list = self.current()[texts].clone();
        let it = self.spelled(texts);
        let each = it.each(it.add(list), |text| {
            let cards = CARDS.iter().map(|card| it.add(Node::Constant(card.clone().into())));
            let arms = cards.chain([it.read(text)]).collect();
            it.add(Node::Case { subject: it.read(text), lookup: Arc::new(lookup), arms })
        });
        self.replace(texts, each);
    }

    /// Refuses a test of whole cards for a value that no card equals.
    pub(super) fn look_for_card(&mut self, value: &Value, kind: &Kind, cards: NodeId) {
        let labels = || CARDS.iter().filter_map(Record::label);
        match value {
            Value::Number(_) => self.refuse_whole_cards(cards, kind, "a card is not a number", &["rank"]),
            Value::Text(text) if labels().any(|label| label == &**text) => {}
            Value::Text(text) if nearest(text, SUITS.iter()).is_some() => {
                self.refuse_whole_cards(cards, kind, "a card is not its suit", &["suit"])
            }
            Value::Text(text) => {
                let cause = format!("no card is called \"{}\"", excerpt(text));
                match nearest(text, labels()) {
                    Some(meant) => self
                        .refuse(cards, |_| refusal(cause).with_help(format!("did you mean `\"{meant}\"`?"))),
                    None => self.refuse(cards, |_| {
                        refusal(cause)
                            .with_help("test its rank, as in `(draw $cards.standard).rank == 14` for an ace")
                    }),
                }
            }
            _ => {}
        }
    }

    /// `count $suit $hand`, where the suit is `sought` through a name or a call.
    pub(super) fn refuse_suit_as_card(&mut self, (cards, kind): (NodeId, &Kind), sought: &Kind) {
        if kind.types == Types::CARD && sought.scale == Scale::Suit {
            self.refuse_whole_cards(cards, kind, "a card is not its suit", &["suit"]);
        }
    }

    /// Refuses `cards` where one of their `fields` was meant.
    pub(super) fn refuse_whole_cards(&mut self, cards: NodeId, kind: &Kind, cause: &str, fields: &[&str]) {
        self.refuse(cards, |this| {
            fields.iter().fold(refusal(cause), |error, field| {
                let text = this.list_text(cards);
                let spelling = if this.is_variable(this.early_operand(cards)) {
                    format!("{text}.{field}")
                } else {
                    format!("({text}).{field}")
                };
                let purpose =
                    if kind.is_list() { format!("for the {field}s") } else { format!("for its {field}") };
                this.with_list(error, cards, spelling, purpose)
            })
        });
    }
}

/// The `J♠` of `JS`.
fn card_in_letters(text: &str) -> Option<String> {
    let text = text.to_uppercase();
    let suits = [('S', '♠'), ('H', '♥'), ('D', '♦'), ('C', '♣')];
    let label =
        suits.iter().find_map(|&(letter, suit)| Some(format!("{}{suit}", text.strip_suffix(letter)?)))?;
    CARDS.iter().any(|card| card.label() == Some(&label)).then_some(label)
}
