//! The built-in lists of cards.

use crate::error::Result;
use crate::name::Name;
use crate::value::{List, Record, Value};

type MakeCards = fn() -> Result<Vec<Value>>;

const LISTS: [(&str, MakeCards); 3] = [
    ("cards.standard", || standard().collect()),
    ("cards.jokers", || standard().chain(jokers()).collect()),
    ("cards.tarot", || major_arcana().chain(minor_arcana()).collect()),
];
const SUITS: [(&str, char); 4] = [("clubs", '♣'), ("diamonds", '♦'), ("hearts", '♥'), ("spades", '♠')];

/// The names of the built-in variables, without their `$`.
pub(crate) fn variable_names() -> impl Iterator<Item = &'static str> {
    LISTS.into_iter().map(|(name, _)| name)
}

pub(crate) fn variable(name: &Name) -> Option<Value> {
    let (_, cards) = LISTS.into_iter().find(|&(own, _)| own == name.key())?;
    Some(Value::List(List::of(cards().ok()?)))
}

/// Whether a card is from the standard pack or its jokers, and not from the tarot.
pub(crate) fn has_high_aces(card: &Record) -> bool {
    matches!(card.get("suit"), Some(Value::Text(suit)) if &**suit == "jokers" || SUITS.iter().any(|(own, _)| *own == &**suit))
}

fn card(label: &str, rank: i64, suit: &str) -> Result<Value> {
    let fields = vec![(Name::new("rank"), rank.into()), (Name::new("suit"), Value::Text(suit.into()))];
    Ok(Value::Record(Record::new(fields)?.labelled(label)))
}

/// Aces are high, as in most games that compare ranks.
fn standard() -> impl Iterator<Item = Result<Value>> {
    const RANKS: [&str; 13] = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"];
    SUITS.into_iter().flat_map(|(suit, sign)| {
        RANKS.into_iter().zip(2..).map(move |(index, rank)| card(&format!("{index}{sign}"), rank, suit))
    })
}

fn jokers() -> impl Iterator<Item = Result<Value>> {
    ["Black Joker", "Red Joker"].into_iter().map(|label| card(label, 15, "jokers"))
}

/// In the Rider–Waite order, from 0.
fn major_arcana() -> impl Iterator<Item = Result<Value>> {
    const TRUMPS: &str = "The Fool, The Magician, The High Priestess, The Empress, The Emperor, The Hierophant, \
        The Lovers, The Chariot, Strength, The Hermit, Wheel of Fortune, Justice, The Hanged Man, Death, \
        Temperance, The Devil, The Tower, The Star, The Moon, The Sun, Judgement, The World";
    TRUMPS.split(", ").zip(0..).map(|(label, rank)| card(label, rank, "major"))
}

fn minor_arcana() -> impl Iterator<Item = Result<Value>> {
    const RANKS: &str = "Ace Two Three Four Five Six Seven Eight Nine Ten Page Knight Queen King";
    ["Wands", "Cups", "Swords", "Pentacles"].into_iter().flat_map(|suit| {
        let ranks = RANKS.split(' ').zip(1..);
        ranks.map(move |(word, rank)| card(&format!("{word} of {suit}"), rank, &suit.to_lowercase()))
    })
}
