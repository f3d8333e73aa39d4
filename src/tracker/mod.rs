//! What the players keep track of during a game: counters, decks, the order of turns, and the log of rolls.

mod counter;
mod deck;
pub(crate) mod initiative;
pub(crate) mod log;
mod variable;

pub(crate) use self::counter::Counter;
pub(crate) use self::deck::Deck;
pub(crate) use self::variable::Variable;
