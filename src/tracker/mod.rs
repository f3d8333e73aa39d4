//! What the players keep track of during a game: counters, decks, the order of turns, and the log of rolls.

mod counter;
mod deck;
pub(crate) mod initiative;
pub(crate) mod log;
mod variable;

pub(crate) use counter::Counter;
pub(crate) use deck::Deck;
pub(crate) use variable::Variable;
