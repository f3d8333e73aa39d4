//! Templates in the JSON of the Dicelette bot, and characters that follow them.

mod api;
mod check;
mod derive;
mod field;
mod index;
mod label;
mod points;
mod problem;
mod read;
mod roll;
mod rules;
mod trial;
mod values;
pub(crate) mod verbs;

pub use api::{Character, Template};
use check::Bonus;
use field::parse_whole;
pub use problem::Problem;
use rules::{Kind, Rules, Statistic};
use values::{Choices, Sheet};

#[cfg(test)]
mod tests;
